#!/usr/bin/env bash
# Installs the benchmarks' peers: MKL, GraphBLAS, PETSc, NetworKit, igraph, pandas, PyAMG,
# scikit-learn, sparse_dot_topn and, where there is a CUDA toolkit, the newest cuSPARSE.
# Usage: install_peers.sh PREFIX
# PETSc, which brings a BLAS of its own, goes to PREFIX-petsc, and the wheels to PREFIX-python and
# PREFIX-cusparse.
set -euo pipefail
peers=$(realpath -m "$1")

install_into() {
  "$(dirname "$0")"/install_conda.sh "$@"
  # The peers must share the system's OpenMP and C++ libraries with the benchmark.
  rm -f "$1"/lib/{libgomp,libstdc++,libgcc_s}.so*
}

if [[ ! -e $peers-python/installed || ! -e $peers-python/igraph ]]; then
  .venv/bin/pip --quiet --disable-pip-version-check install --upgrade --no-deps --target "$peers-python" \
    suitesparse-graphblas==10.5.1.1 networkit==11.3 pandas==3.1.2 pyarrow==27.0.0 python-dateutil==4.0.0 six \
    sparse_dot_topn==1.2.1 psutil pyamg==5.4.1 scikit-learn==1.9.1 joblib cloudpickle threadpoolctl narwhals \
    igraph==1.0.0 texttable
  touch "$peers-python/installed"
fi

if command -v nvcc >/dev/null && [[ ! -e $peers-cusparse/installed ]]; then
  .venv/bin/pip --quiet --disable-pip-version-check install --upgrade --no-deps --target "$peers-cusparse" \
    nvidia-cusparse==12.9.8.2
  touch "$peers-cusparse/installed"
fi

install_into "$peers" mkl-devel 'graphblas>=9'
# The makers' wheel has GraphBLAS 10, whose 32-bit indices make it faster. It serves conda's header.
if [[ -e $peers/installed && -L $peers/lib/libgraphblas.so ]]; then
  libraries=$peers-python/suitesparse_graphblas.libs
  library=$peers/lib/libgraphblas.so
  cp --remove-destination "$libraries"/libgraphblas* "$library"
  .venv/bin/patchelf --replace-needed "$(basename "$libraries"/libgomp*)" libgomp.so.1 "$library"
  .venv/bin/patchelf --set-soname libgraphblas.so "$library"
fi
install_into "$peers-petsc" 'petsc=*=real*'
