#!/usr/bin/env bash
# Installs those of the named Debian or Ubuntu packages that are missing, and says which.
# Usage: install_packages.sh PACKAGE...
set -euo pipefail

if ! command -v apt-get >/dev/null; then
  echo "This system has no apt; going on as if it had its own versions of: $*" >&2
  exit 0
fi

missing=()
for package in "$@"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}\n' "$package" 2>/dev/null || true)
  grep -qx installed <<<"$status" || missing+=("$package")
done
((${#missing[@]} > 0)) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "Packages are missing, and there is no sudo. As root: apt-get install ${missing[*]}" >&2
    exit 1
  fi
  as_root=(sudo "${as_root[@]}")
fi

echo "Installing with apt: ${missing[*]}"
# One dead third-party source fails the update, and need not stop the installation.
"${as_root[@]}" apt-get -qq update || true
"${as_root[@]}" apt-get -qq -o DPkg::Lock::Timeout=120 install --no-install-recommends "${missing[@]}"
