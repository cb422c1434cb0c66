#!/usr/bin/env bash
# Runs one test program against cuSPARSE and against the drop-in, linked and by name. Without a
# GPU, most of its tests skip.
# Usage: check.sh BUILD_DIR REAL_LIBRARY
set -euo pipefail
build=$(realpath "$1")
real=$2
drop_in=$build/lib/libsparsum_cusparse.so
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

exports() { nm -D --defined-only --without-symbol-versions "$1" | awk '$2 != "A" { print $3 }' | sort; }
if comm -23 <(exports "$real") <(exports "$drop_in") | grep .; then
  echo "The drop-in lacks these names" >&2
  exit 1
fi
if exports "$drop_in" | grep -v '^cusparse'; then
  echo "The drop-in exports these, which are not cuSPARSE's" >&2
  exit 1
fi

status=0
run() {
  echo "== $1"
  env "${@:3}" "$build/bin/cusparse_tests_$2" --gtest_brief=1 || status=1
}
ln -s "$(realpath "$real")" "$scratch/libcusparse.so"
run "cuSPARSE, linked" linked
run "cuSPARSE, by name" by_name LD_LIBRARY_PATH="$scratch:${LD_LIBRARY_PATH:-}"
run "The drop-in, preloaded" linked SPARSUM_CUSPARSE_LOG="$scratch/1.log" LD_PRELOAD="$drop_in"
run "The drop-in, by name, repeatable and at any size" by_name SPARSUM_CUSPARSE_LOG="$scratch/2.log" \
  SPARSUM_CUSPARSE_REPEATABLE=1 SPARSUM_CUSPARSE_ANY_SIZE=1 \
  LD_LIBRARY_PATH="$build/lib/sparsum_cusparse:${LD_LIBRARY_PATH:-}"
run "The drop-in, by the tool" by_name SPARSUM_CUSPARSE_LOG="$scratch/4.log" "$build/bin/sparsum" run
run "The drop-in, by its versioned name" linked SPARSUM_CUSPARSE_LOG="$scratch/3.log" \
  LD_LIBRARY_PATH="$build/lib/sparsum_cusparse:${LD_LIBRARY_PATH:-}"

# On another machine the real library is not where it was at build time.
finds() {
  local folder=$1
  echo "== The drop-in finds cuSPARSE in $folder"
  mkdir -p "$(dirname "$folder")"
  ln -s "$(dirname "$(realpath "$real")")" "$folder"
  env LD_DEBUG=libs SPARSUM_CUSPARSE_LOG="$folder.log" "${@:2}" "$build/bin/cusparse_tests_by_name" \
    --gtest_brief=1 --gtest_filter='WithoutAGpu.*' 2>"$scratch/loader.log" || status=1
  grep -F "calling init: $folder/libcusparse" "$scratch/loader.log" || status=1
}
alias=$build/lib/sparsum_cusparse
finds "$scratch/toolkit" LD_LIBRARY_PATH="$alias:$scratch/toolkit:${LD_LIBRARY_PATH:-}"
# A toolkit would come before the wheel.
if ! compgen -G '/usr/local/cuda*' >/dev/null && [[ $(/sbin/ldconfig -p) != *libcusparse* ]]; then
  finds "$scratch/venv/lib/python3.12/site-packages/nvidia/cu13/lib" VIRTUAL_ENV="$scratch/venv" \
    LD_LIBRARY_PATH="$alias"
fi
exit $status
