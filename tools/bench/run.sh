#!/usr/bin/env bash
# Installs the peers, builds them and flitwise, and runs the benchmark. --help lists the cases.
set -euo pipefail
source "$(dirname "$0")/../setup.sh"

install_dependencies libns3-dev libgsl-dev libsimgrid-dev python3 time
build_target build bench -DFLITWISE_BENCH=ON
exec python3 "$root/tools/bench/bench.py" "$@"
