#!/usr/bin/env bash
# Builds a manylinux_2_28 wheel into dist/. For Python 3.12 it uses the stable ABI, and then also
# serves every later Python. The compiler, glibc 2.28's headers and the libraries are conda-forge's.
# Usage: build_wheel.sh CUDA_FOLDER [PYTHON_VERSION]
set -euo pipefail
cd "$(dirname "$0")/.."
cuda=$(realpath "$1")
version=${2:-3.12}
tools=$PWD/build/wheel-tools
python=$PWD/build/python$version/bin/python
work=$PWD/build/wheel

# These builds of libarchive and libxml2 leave out LZO, which is under the GPL, and ICU's 30 MB.
scripts/install_conda.sh "$tools" gxx_linux-64=12 sysroot_linux-64=2.28 'libarchive=3.8.*=lgpl*' \
  'libxml2-16=2.15.4=hbdfff7e*' zlib libpng fmt=9.1 cli11=2.4 nlohmann_json eigen=3.4 opencl-headers
scripts/install_conda.sh "build/python$version" "python=$version" pip
"$python" -m pip --quiet --disable-pip-version-check install --root-user-action ignore \
  --constraint python/requirements-dev.txt auditwheel patchelf nanobind # The last for its licence.

mkdir -p "$work"
strip -o "$work/libgomp.so.1" "$tools/lib/libgomp.so.1"

# An older system's C++ library is too old, so each binary holds a hidden copy of the parts it uses.
export CXX=$tools/bin/x86_64-conda-linux-gnu-g++ CXXFLAGS=-ffile-prefix-map=$PWD=.
export LDFLAGS="-s -static-libstdc++ -Wl,--exclude-libs,libstdc++.a,--as-needed,--gc-sections,-rpath-link,$tools/lib"
rm -rf "$work/made"
# As in a user's `pip install`, the build has only the packages that pyproject.toml asks for.
"$python" -m pip --quiet --disable-pip-version-check wheel --no-deps \
  --build-constraint python/requirements-dev.txt \
  --wheel-dir "$work/made" -C build-dir="$work/$version" \
  -C cmake.define.CMAKE_PREFIX_PATH="$tools" -C cmake.define.SPARSUM_REAL_CUSPARSE= \
  -C cmake.define.SPARSUM_BUILD_CUSPARSE=ON -C cmake.define.SPARSUM_CUSPARSE_HEADERS="$cuda/include" \
  -C cmake.define.SPARSUM_BUNDLED_OPENMP="$work/libgomp.so.1" .

# OpenMP keeps its name, as in PyTorch's wheel, so that the two share one pool of threads.
PATH=$(dirname "$python"):$PATH "$python" -m auditwheel repair --ldpaths "$tools/lib" \
  --exclude libgomp.so.1 --plat manylinux_2_28_x86_64 --only-plat --wheel-dir "$work/made/repaired" \
  "$work"/made/*.whl
"$python" scripts/add_licences.py "$tools" "$work"/made/repaired/*.whl
install -D -m 644 -t dist "$work"/made/repaired/*.whl
