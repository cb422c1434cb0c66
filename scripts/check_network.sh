#!/usr/bin/env bash
# Runs the MPI tests over TCP between network namespaces, lets ranks die there, and then counts the
# latencies that some jobs wait for.
# Usage: check_network.sh BUILD_DIR
set -euo pipefail
tests=("$1/bin/sparsum_mpi_tests" --gtest_brief=1)
export OMP_NUM_THREADS=1 SPARSUM_TEST_DEVICES=cpu

scripts/on_network.sh 3 0 "${tests[@]}"
# The other tests send too many messages for a slow network.
scripts/on_network.sh 3 2 "${tests[@]}" \
  --gtest_filter='Failures.*:*.MultigridKeeps*:*.TheHalo*-*.OfEachAllocation'

echo "== Ranks die within a solve"
status=0
timeout --signal KILL 60 scripts/on_network.sh 3 2 .venv/bin/python -c '
import os, numpy, sparsum
A = sparsum.mpi.generate("poisson:9")
b = sparsum.mpi.DistributedVector(numpy.ones(len(A.local_rows)))
sparsum.mpi.solve(A, b, callback=lambda *_: A.local_rows.start == 0 or os._exit(42))' || status=$?
((status == 42))

for ranks in 2 4; do
  echo "== $ranks ranks"
  scripts/on_network.sh $ranks 10 .venv/bin/python bench/python/network.py
done
