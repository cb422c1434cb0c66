#!/usr/bin/env bash
# Runs tests of each kind of collective, with OpenCL sub-groups of each width. The
# driver must be PoCL 7 or later, whose width can be chosen.
# Usage: check_sub_groups.sh BUILD_DIR ICD_FILE
set -euo pipefail
export OCL_ICD_VENDORS=$2 SPARSUM_TEST_DEVICES=opencl:0 POCL_WORK_GROUP_SPECIALIZATION=0
# The default method copies the code after each barrier, and takes many minutes for some kernels.
export POCL_WORK_GROUP_METHOD=cbs
tests='Primitives.*:Spmv.Awkward*:Spmm.OneOfEachKind*:EdgeKernels.SumAnd*:ModestDevice.*'
caches=$(mktemp -d)
trap 'rm -rf "$caches"' EXIT

# The library's cache cannot see PoCL's extra options, so each width has its own.
printf '%s\n' 8 16 32 64 | xargs -P "$(nproc)" -I {} env XDG_CACHE_HOME="$caches/{}" \
  POCL_EXTRA_BUILD_FLAGS="-DSUB_GROUP_SHUFFLE=intel_sub_group_shuffle -DREQUIRED_SUB_GROUP_SIZE={}" \
  "$1/bin/sparsum_tests" --gtest_brief=1 --gtest_filter="$tests-*Large*"
