#!/usr/bin/env bash
# Checks the format of every source file and lints it. Any warning fails.
set -euo pipefail
source "$(dirname "$0")/setup.sh"
cd "$root"

install_dependencies git clang-format-22 clang-tidy-22 shellcheck mypy libgtest-dev libgmock-dev \
  libns3-dev libgsl-dev libsimgrid-dev pybind11-dev python3-dev
# Debian does not package ruff.
PATH=$PATH:$tools_directory/ruff/bin
command -v ruff >/dev/null || install_conda_packages ruff ruff

# run_on_files PATTERN... -- COMMAND...: runs COMMAND on the project's files that match a PATTERN.
run_on_files() {
  local patterns=()
  while [[ $1 != -- ]]; do patterns+=("$1") && shift; done
  git ls-files -z --cached --others --exclude-standard "${patterns[@]}" | xargs -0 -r "${@:2}"
}

run_on_files '*.cpp' '*.hpp' -- clang-format-22 --dry-run --Werror
run_on_files '*.sh' .ci/run -- shellcheck --external-sources --source-path=SCRIPTDIR --source-path=tools
run_on_files '*.py' '*.pyi' -- ruff check --no-cache
run_on_files '*.py' '*.pyi' -- ruff format --no-cache --check
run_on_files 'tools/*.py' 'tools/*.pyi' -- mypy --strict --cache-dir=build-lint/mypy

# Configures every optional target without compiling it. The unity build makes clang-tidy parse the
# library headers once per layer instead of once per file.
build_target build-lint flitwise_built_in_files \
  -DFLITWISE_TESTS=ON -DFLITWISE_BENCH=ON -DFLITWISE_PYTHON=ON -DFLITWISE_UNITY=ON
# clang-tidy parses the standard library headers of $CXX, not those of the system's default GCC.
mapfile -t clang_options < <("$CXX" -x c++ -E -v /dev/null 2>&1 |
  sed -n '/^#include </,/^End of search list/s|^ \(.*/c++.*\)|-isystem\1|p')
clang_options+=(-nostdinc++ -Wno-unknown-warning-option)
run-clang-tidy-22 -p build-lint -quiet -j "$job_count" "${clang_options[@]/#/-extra-arg=}"
