#!/usr/bin/env bash
# Runs each benchmark once on a tiny problem. They verify their results; the times mean nothing.
# Usage: check_benchmarks.sh BUILD_DIR
set -euo pipefail
bin=$(realpath "$1")/bin
cd "$(dirname "$0")/.."

for suite in spmv spmm assembly spgemm algebra; do
  "$bin"/sparsum-bench-cpu $suite --rounds 1 fem3:12 rmat:12
done
"$bin"/sparsum-bench-cpu galerkin --rounds 1 --small
"$bin"/sparsum-bench-cpu vectors --rounds 1 vectors:10000
.venv/bin/python bench/python/benchmark.py overhead
.venv/bin/python bench/python/everyday.py --rounds 1 --sizes 1e4
.venv/bin/python bench/python/galerkin.py --rounds 1 stencil7:24
PYTHONPATH=build/peers-python .venv/bin/python bench/python/graphs.py --rounds 1 rmat:10
PYTHONPATH=build/peers-python .venv/bin/python bench/python/files.py --rounds 1 --megabytes 1
PYTHONPATH=build/peers-python .venv/bin/python bench/python/top_k.py --rounds 1 --rows 2000
"$bin"/sparsum-bench-cpu solve --rounds 1 poisson:12
.venv/bin/python bench/python/solvers.py scipy poisson:12 --rounds 1
.venv/bin/python bench/python/solve_suite.py real airfoil --rounds 1
.venv/bin/python bench/python/solve_suite.py large {laplace27,anisotropic,jumps,convection}:12 beam:3 --rounds 1
.venv/bin/python bench/python/solve_suite.py columns beam:6 --rounds 1
for suite in times pyamg; do
  PYTHONPATH=build/peers-python .venv/bin/python bench/python/multigrid.py $suite poisson:12 beam:3 --rounds 1
done
PYTHONPATH=build/peers-python .venv/bin/python bench/python/eigen.py largest,4,rmat:10 smallest,4,beam:3 pca,4,counts:2000 --rounds 1
.venv/bin/python bench/python/learning.py rmat:8 --no-compile
.venv/bin/python bench/python/unchanged_scipy.py --size 200 --rounds 1
.venv/bin/python bench/python/growth.py --rows 1000 --rounds 1
.venv/bin/python bench/python/scipy_calls.py 3e3
.venv/bin/python bench/python/tall_arrays.py --rows 1000 --rounds 1
if [[ -x $bin/sparsum-bench-mpi ]]; then
  for suite in spmv cg gmres multigrid traffic spgemm reuse; do
    build/peers-petsc/bin/mpiexec -n 2 "$bin"/sparsum-bench-mpi $suite --rounds 1 poisson:24
  done
fi
