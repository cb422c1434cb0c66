#!/usr/bin/env bash
# Runs the CPU suites and, where there is a CUDA device and toolkit, the GPU suites.
# Usage: bench.sh BUILD_DIR   (the JSON goes to BUILD_DIR/SUITE-cpu.json and SUITE-gpu.json)
set -euo pipefail
bin=$1/bin
commit=$(git describe --always --dirty 2>/dev/null || echo unknown)

# Huge pages and pinned threads for every contender alike, and compile times from an empty cache.
SPARSUM_CACHE_DIR=$(mktemp -d)
trap 'rm -rf "$SPARSUM_CACHE_DIR"' EXIT
export SPARSUM_CACHE_DIR CUDA_CACHE_DISABLE=1 GLIBC_TUNABLES=glibc.malloc.hugetlb=1

for suite in spmv spmm assembly spgemm galerkin solve algebra vectors; do
  OMP_PROC_BIND=true "$bin/sparsum-bench-cpu" $suite --commit "$commit" --json "$1/$suite-cpu.json"
  OMP_PROC_BIND=true "$bin/sparsum-bench-cpu" $suite --small --commit "$commit" --json "$1/$suite-small-cpu.json"
done
.venv/bin/python bench/python/benchmark.py overhead scipy --json "$1/python.json"
.venv/bin/python bench/python/solvers.py scipy --json "$1/solve-python.json"
for suite in real large columns; do
  .venv/bin/python bench/python/solve_suite.py $suite --json "$1/solve-$suite-cpu.json"
done
.venv/bin/python bench/python/growth.py
.venv/bin/python bench/python/scipy_calls.py
.venv/bin/python bench/python/galerkin.py --json "$1/galerkin-python.json"
# GAP names a folder with the programs of the GAP benchmark suite, if it is set.
PYTHONPATH=build/peers-python .venv/bin/python bench/python/graphs.py ${GAP:+--gap "$GAP"} --json "$1/graphs-cpu.json"
for suite in everyday files top_k tall_arrays learning unchanged_scipy; do
  PYTHONPATH=build/peers-python .venv/bin/python bench/python/$suite.py --json "$1/$suite-cpu.json"
done
for suite in times pyamg; do
  PYTHONPATH=build/peers-python .venv/bin/python bench/python/multigrid.py $suite --json "$1/multigrid-$suite-cpu.json"
done
PYTHONPATH=build/peers-python .venv/bin/python bench/python/eigen.py --json "$1/eigen-cpu.json"
PYTHONPATH=build/peers-python .venv/bin/python bench/python/eigen.py --small --json "$1/eigen-small-cpu.json"
if [[ -x $bin/sparsum-bench-mpi ]]; then
  .venv/bin/python bench/python/multigrid.py save --folder "$1/systems"
  OPENBLAS_NUM_THREADS=1 build/peers-petsc/bin/mpiexec -n "$(nproc)" -bind-to hwthread "$bin/sparsum-bench-mpi" multigrid \
    "$1"/systems/*.npz --commit "$commit" --json "$1/multigrid-mpi.json"
  for suite in spmv cg gmres spgemm reuse; do
    OPENBLAS_NUM_THREADS=1 build/peers-petsc/bin/mpiexec -n "$(nproc)" -bind-to hwthread "$bin/sparsum-bench-mpi" $suite \
      --commit "$commit" --json "$1/$suite-mpi.json"
  done
fi
if [[ -x $bin/sparsum-mpi ]]; then
  mapfile -t ranks < <(for ((n = 1; n <= $(nproc); n *= 4)); do echo $n; done)
  scripts/bench_ranks.sh "$bin" "${ranks[@]}" | tee "$1/ranks.jsonl"
fi
if [[ -x $bin/sparsum-bench-gpu && $("$bin/sparsum" devices) == *cuda:0* ]]; then
  for suite in spmv repeats spmm sddmm assembly spgemm galerkin triangular algebra vectors graphs; do
    "$bin/sparsum-bench-gpu" $suite --commit "$commit" --json "$1/$suite-gpu.json"
    "$bin/sparsum-bench-gpu" $suite --small --commit "$commit" --json "$1/$suite-small-gpu.json"
  done
  "$bin/sparsum-bench-primitives"
  for suite in large columns; do
    .venv/bin/python bench/python/solve_suite.py $suite --device cuda:0 --json "$1/solve-$suite-gpu.json"
  done
  .venv/bin/python bench/python/multigrid.py times --device cuda:0 --json "$1/multigrid-times-gpu.json"
  if .venv/bin/python -c 'import sys, torch; sys.exit(not torch.cuda.is_available())'; then
    .venv/bin/python bench/python/learning.py --device cuda --json "$1/learning-gpu.json"
  fi
  if .venv/bin/python -c 'import cupy' 2>/dev/null; then
    .venv/bin/python bench/python/benchmark.py cupy --json "$1/python-gpu.json"
    .venv/bin/python bench/python/solvers.py cupy --json "$1/solve-gpu.json"
    .venv/bin/python bench/python/eigen.py --device cuda:0 --json "$1/eigen-gpu.json"
    .venv/bin/python bench/python/tall_arrays.py --device cuda:0 --json "$1/tall_arrays-gpu.json"
    .venv/bin/python bench/python/small_calls.py --json "$1/small-calls-gpu.json"
    for suite in drop_in drop_in_calls; do
      .venv/bin/python bench/python/$suite.py "$1/lib/libsparsum_cusparse.so" --json "$1/$suite-gpu.json"
    done
  else
    echo "The suites against CuPy, and those of the drop-in, are skipped: they need CuPy."
  fi
else
  echo "The GPU suites are skipped: they need a CUDA device, and the toolkit for cuSPARSE."
fi
