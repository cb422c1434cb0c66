#!/usr/bin/env bash
# Installs a wheel for some versions of Python, outside the checkout, and runs tests with each.
# Usage: check_wheel.sh WHEEL PYTHON_VERSION...
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
wheel=$(realpath "$1")
shift

most_bytes=15000000
if (($(stat -c %s "$wheel") > most_bytes)); then
  echo "$wheel has more than $most_bytes bytes" >&2
  exit 1
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -r "$root"/tests/{python,pickles} "$scratch"
cd "$scratch"
for version in "$@"; do
  echo "== Python $version"
  "$root/scripts/install_conda.sh" "$root/build/python$version" "python=$version" pip
  "$root/build/python$version/bin/python" -m venv "$version"
  "$version/bin/pip" --quiet --disable-pip-version-check install "$wheel" scipy pytest hypothesis
  "$version/bin/sparsum" run "$version/bin/sparsum" check --device cpu >/dev/null
  SPARSUM_TEST_DEVICES=cpu "$version/bin/pytest" -q -p no:cacheprovider \
    python/test_{against_scipy,errors,objects,process,solve,stored,svd}.py
done
