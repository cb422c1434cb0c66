#!/usr/bin/env bash
# Checks that each folder includes only from the layers that it stands on.
# Usage: check_layers.sh [ROOT]
set -euo pipefail
shopt -s extglob globstar nullglob
cd "${1:-$(dirname "$0")/..}"

base='sparsum/*|core/*'
# What a GPU vendor's folder builds on. None of it knows of sparse matrices.
gpu_runtime='gpu/runtime/@(callers_graph|disk_cache|driver|library|machine_lock|program|runtime|sequence).hpp'
device_base="$gpu_runtime|sparsum/@(device|dtype|error|export).hpp"
device_base+='|algebra/semiring.hpp|core/@(alignment|buffer|dtype|error|fork|function_ref|interrupt|machine|math|message|pool|runtime|trace).hpp'

# The project's headers that a file may include, as patterns.
allowed_in() {
  local folder=${1#src/}
  folder=${folder%/*}
  case $1 in
    include/sparsum.h) echo 'stdint.h' ;;
    include/sparsum/mpi.hpp) echo 'mpi.h|sparsum/*' ;;
    include/*) echo 'sparsum/*' ;;
    src/core/* | src/algebra/*) echo "$base|$folder/*" ;;
    src/backend/*) echo "$base|@(algebra|backend)/*" ;;
    src/cpu/*) echo "$base|@(algebra|backend|cpu)/*" ;;
    src/@($gpu_runtime)) echo "$device_base" ;;
    src/gpu/runtime/@(modules|order|runtime).cpp) echo "$device_base|gpu/runtime/capture/recorder.hpp" ;;
    src/gpu/runtime/capture/*) echo "$device_base|$folder/*|sparsum/detail/capture.hpp" ;;
    src/gpu/runtime/*/*) echo "$device_base|$folder/*" ;;
    src/gpu/*) echo "$base|@(algebra|backend)/*|gpu/+([!/])/+([!/])" ;;
    src/ops/*) echo "$base|@(algebra|backend|cpu|gpu|ops)/*" ;;
    src/@(io|graph|solve)/*) echo "$base|@(algebra|backend|ops|${folder%%/*})/*" ;;
    src/mpi/*) echo "$base|@(algebra|backend|ops|io|graph|solve|mpi)/*" ;;
    src/*) ;; # A new folder needs its line here.
    # The drop-in takes arrays that the public interface would have to copy, or wait for.
    cusparse/*) echo "$base|@(algebra|backend|gpu|ops|engine)/*|+([!/])" ;;
    capi/*) echo 'sparsum/*|core/@(dtype|error).hpp|+([!/])' ;;
    *) echo 'sparsum/*|+([!/])' ;;
  esac
}

status=0
for file in {include,src,cli,examples,python,capi,cusparse}/**/*.[ch]?(pp); do
  allowed=$(allowed_in "$file")
  # In the public headers, the only others are the standard library's, whose names have no dot.
  [[ $file == include/* ]] && include='^#include ("|<.*\.)' || include='^#include "'
  while IFS='"<>' read -r place header _; do
    if [[ $header != @($allowed) || $header == *..* ]]; then
      echo "$file:${place%%:*}: this layer may not include $header" >&2
      status=1
    fi
  done < <(grep -nE "$include" "$file")
done
exit $status
