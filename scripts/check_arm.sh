#!/usr/bin/env bash
# Builds the library and the tool for aarch64, and runs the CPU's small tests under qemu.
# Usage: check_arm.sh PACKAGE...   (Debian's names for the libraries that the build needs)
set -euo pipefail
cd "$(dirname "$0")/.."
root=$PWD/build/aarch64-root
build=build/aarch64

scripts/unpack_packages.sh "$root" arm64 libc6-dev libgomp1 "$@"
# ccache may make the root's path relative. CMake would then not know its headers for the system's,
# and would put them before the cross compiler's, which are of another build of the C library.
CCACHE_DISABLE=1 cmake --preset aarch64 --log-level=WARNING
cmake --build "$build" --target sparsum_cli sparsum_tests

unset CI # The tests that need OpenCL, NVRTC or the data may skip.
export QEMU_LD_PREFIX=$root SPARSUM_TEST_DEVICES=cpu OMP_WAIT_POLICY=passive
qemu-aarch64 "$build/bin/sparsum" check --device cpu
shards=$(nproc)
seq 0 $((shards - 1)) | xargs -P "$shards" -I {} env GTEST_TOTAL_SHARDS="$shards" GTEST_SHARD_INDEX={} \
  qemu-aarch64 "$build/bin/sparsum_tests" --gtest_brief=1 --gtest_filter='-*Large*:SavedPrograms.*'
