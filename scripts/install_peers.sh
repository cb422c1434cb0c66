#!/usr/bin/env bash
# Installs MKL and GraphBLAS from conda-forge, for the benchmarks alone.
# Usage: install_peers.sh PREFIX
set -euo pipefail
prefix=$(realpath -m "$1")
[[ ! -e $prefix/installed ]] || exit 0

if ! conda=$(command -v micromamba || command -v mamba || command -v conda); then
  echo "MKL and GraphBLAS need micromamba, mamba or conda. Eigen will be the only CPU peer." >&2
  exit 0
fi
echo "Installing from conda-forge: mkl-devel graphblas"
rm -rf "$prefix"
"$conda" create --yes --quiet --prefix "$prefix" --channel conda-forge mkl-devel 'graphblas>=9'
# The peers must share the system's OpenMP and C++ libraries with the benchmark.
rm -f "$prefix"/lib/{libgomp,libstdc++,libgcc_s}.so*
touch "$prefix/installed"
