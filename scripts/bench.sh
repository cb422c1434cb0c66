#!/usr/bin/env bash
# Runs the CPU suite and, where there is a CUDA device and toolkit, the GPU suite.
# Usage: bench.sh BUILD_DIR   (the JSON goes to BUILD_DIR/bench-cpu.json and bench-gpu.json)
set -euo pipefail
bin=$1/bin
commit=$(git describe --always --dirty 2>/dev/null || echo unknown)

# Huge pages and pinned threads for every contender alike, and compile times from an empty cache.
SPARSUM_CACHE_DIR=$(mktemp -d)
trap 'rm -rf "$SPARSUM_CACHE_DIR"' EXIT
export SPARSUM_CACHE_DIR CUDA_CACHE_DISABLE=1 GLIBC_TUNABLES=glibc.malloc.hugetlb=1

OMP_PROC_BIND=true "$bin/sparsum-bench-cpu" --commit "$commit" --json "$1/bench-cpu.json"
if [[ -x $bin/sparsum-bench-gpu && $("$bin/sparsum" devices) == *cuda:0* ]]; then
  "$bin/sparsum-bench-gpu" --commit "$commit" --json "$1/bench-gpu.json"
else
  echo "The GPU suite is skipped: it needs a CUDA device, and the toolkit for cuSPARSE."
fi
