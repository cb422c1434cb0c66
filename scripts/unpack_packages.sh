#!/usr/bin/env bash
# Unpacks Debian packages into a folder, with what they need and the machine lacks. The machine's
# own packages stay as they are. A folder that was filled before is left alone.
# Usage: unpack_packages.sh FOLDER ARCHITECTURE PACKAGE...
set -euo pipefail
root=$(realpath -m "$1")
[[ ! -e $root/unpacked ]] || exit 0

mkdir -p "$root"/apt/{lists,archives}/partial
installed=/dev/null
if [[ $2 == "$(dpkg --print-architecture)" ]]; then installed=/var/lib/dpkg/status; fi
apt=(apt-get -qq -o APT::Architecture="$2" -o APT::Architectures="$2" -o Dir::Cache="$root/apt"
  -o Dir::State="$root/apt" -o Dir::State::status="$installed" -o APT::Sandbox::User="$(id -un)")
# One dead third-party source fails the update, and need not stop the rest.
"${apt[@]}" update || true
"${apt[@]}" install --download-only --reinstall --no-install-recommends "${@:3}"
for package in "$root"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
find "$root" -lname '/*' -printf '%l\0%p\0' |
  while read -rd '' target && read -rd '' link; do ln -sfnr "$root$target" "$link"; done
rm -r "$root/apt"
touch "$root/unpacked"
