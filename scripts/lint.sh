#!/usr/bin/env bash
# Checks formatting, layering, the shell scripts and the Python, the quickest first.
# Usage: lint.sh BUILD_DIR   (which has the extension)
set -euo pipefail
build=$(realpath "$1")
cd "$(dirname "$0")/.."

files() { git ls-files -z --cached --others --exclude-standard -- "$@"; }

files '*.cpp' '*.hpp' '*.c' '*.h' '*.cl' | xargs -0 clang-format-19 --dry-run --Werror
scripts/check_layers.sh
files '*.sh' .ci/run | xargs -0 shellcheck
.venv/bin/ruff format --quiet --check
.venv/bin/ruff check --quiet
# The extension's stub is generated, and mypy wants it among the sources.
cp "$build/python/_core.pyi" python/sparsum/
.venv/bin/mypy
