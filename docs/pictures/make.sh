#!/usr/bin/env bash
# Regenerates the SVG charts in this directory. Usage: make.sh [FLITWISE]
set -euo pipefail
pictures=$(realpath "$(dirname "$0")")
flitwise=$(realpath "${1:-$pictures/../../build/flitwise}")
examples=$pictures/../../examples
temp_directory=$(mktemp -d)
trap 'rm -rf "$temp_directory"' EXIT
cd "$temp_directory"

# save_chart NAME CHART COMMAND...: runs COMMAND and copies its CHART to NAME.svg.
save_chart() {
  "$flitwise" "${@:3}" --quiet --charts charts
  cp "charts/$2.svg" "$pictures/$1.svg"
}

save_chart dgx1 link-load run "$examples/dgx1.yaml"
save_chart mesh-or-switch time-by-workload compare "$examples/mesh-or-switch.yaml"
cp charts/time-of-all-to-all-against-cost.svg "$pictures/mesh-or-switch-front.svg"
save_chart link-length goodput-against-latency sweep "$examples/link-length.yaml" --out length
save_chart marginal-link goodput-against-error-rate \
  stress "$examples/marginal-link.yaml" --link gpu0,gpu4
