#!/usr/bin/env bash
# Fuzzes each parser, or those named, for so many seconds. With 0 it only replays their inputs.
# FOLDER keeps each one's corpus, log and findings. `SPARSUM_FUZZ=TARGET FUZZER FINDING` repeats one.
# Usage: run.sh FUZZER SECONDS FOLDER [TARGET...]
set -euo pipefail
fuzzer=$1 seconds=$2 folder=$3
shift 3
(($# > 0)) || mapfile -t all < <("$fuzzer")

# The inputs that reached new code in earlier runs, as TARGET/corpus/*.
mkdir -p "$folder"
tar -xf "$(dirname "$0")/corpus.tar.xz" -C "$folder"

fuzz() {
  local here=$folder/$1 length=(-max_total_time="$seconds")
  ((seconds > 0)) || length=(-runs=0)
  mkdir -p "$here/corpus"
  export SPARSUM_FUZZ=$1
  SPARSUM_FUZZ_SEEDS=$here/corpus "$fuzzer" || return
  if "$fuzzer" "${length[@]}" -max_len=4096 -timeout=20 -rss_limit_mb=2048 -malloc_limit_mb=64 \
    -dict="$words" -artifact_prefix="$here/" "$here/corpus" 2>"$here/log"; then
    echo "$1: $(grep -w DONE "$here/log")"
  else
    echo "$1 has a finding:"
    tail -n 60 "$here/log"
    return 1
  fi
}

export -f fuzz
words=$(dirname "$0")/words.dict
export fuzzer seconds folder words
# shellcheck disable=SC2016 # The inner shell expands it.
printf '%s\n' "${@:-${all[@]}}" | xargs -n 1 -P "$(nproc)" bash -c 'fuzz "$0"'
