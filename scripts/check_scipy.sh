#!/usr/bin/env bash
# Runs SciPy's own tests of scipy.sparse with every size served by sparsum.scipy, for each supported
# SciPy. With the newest, it also runs scikit-learn's tests of sparse input. It prints how many calls
# were served, and keeps the whole reports in build/scipy.
# Usage: check_scipy.sh PYTHON WHEEL
set -euo pipefail
root=$(realpath "$(dirname "$0")/..")
python=$(realpath "$1")
wheel=$(realpath "$2")
versions=(1.16 1.17 1.18)

# Tests that are run from inside the checkout would get its settings for pytest.
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

suite() {
  local log=$root/build/scipy/$version-$1.log
  echo "== $1 with SciPy $version"
  if ! "$venv/bin/python" -m sparsum.scipy --min-entries 0 --report -m pytest -q -m "not slow" \
    --pyargs "$@" >"$log" 2>&1; then
    grep -a '^FAILED\|^ERROR' "$log" || tail "$log"
    status=1
  fi
  awk '/ passed.* in / && !/^sparsum/ { print } / served$/ { calls += $(NF - 2) }
       END { print calls, "calls were served"; exit calls == 0 }' "$log" || status=1
}

status=0
for version in "${versions[@]}"; do
  venv=$root/build/scipy/$version
  "$python" -m venv "$venv"
  pip=("$venv/bin/pip" --quiet --disable-pip-version-check install)
  "${pip[@]}" "scipy==$version.*" scikit-learn pandas pytest hypothesis
  "${pip[@]}" --force-reinstall --no-deps "$wheel"
  "$venv/bin/pytest" -p no:cacheprovider "$root"/tests/python/test_adapter_*.py || status=1
  suite scipy.sparse
done
suite sklearn -k "sparse or csr or csc or coo or spectral"
exit $status
