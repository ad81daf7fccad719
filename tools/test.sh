#!/usr/bin/env bash
# Installs missing dependencies, builds every target and runs the tests. Arguments are CMake options.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

install_dependencies "${test_packages[@]}"
build_target build all -DFLITWISE_TESTS=ON "$@"
ctest --test-dir "$root/build" --output-on-failure --parallel "$job_count"
