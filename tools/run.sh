#!/usr/bin/env bash
# Installs missing dependencies, builds flitwise and runs it: tools/run.sh run examples/dgx1.yaml
set -euo pipefail
source "$(dirname "$0")/setup.sh"

# shellcheck disable=SC2119
install_dependencies
build_target build flitwise
exec "$root/build/flitwise" "$@"
