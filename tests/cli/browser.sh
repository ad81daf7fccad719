#!/usr/bin/env bash
# Loads HTML reports in headless Chromium, and fails on a console error, a resource request, or a
# clipped or overlapping chart label. Exits with status 77 (skipped) if no browser is installed.
# Usage: browser.sh FLITWISE
set -euo pipefail
flitwise=$(realpath "$1")
probe_script=$(realpath "$(dirname "$0")/probe.js")
examples_directory=$(realpath "$(dirname "$0")/../../examples")

if ! browser=$(command -v chromium || command -v google-chrome); then
  echo "Skipped: neither chromium nor google-chrome is on PATH."
  exit 77
fi
temp_directory=$(mktemp -d)
trap 'rm -rf "$temp_directory"' EXIT
cd "$temp_directory"

browser_flags=(--headless --disable-gpu --disable-quic --no-first-run
  --disable-background-networking --disable-component-update --disable-sync
  --user-data-dir=profile --enable-logging=stderr)
((EUID != 0)) || browser_flags+=(--no-sandbox)

# get_console_output HTML_FILE: loads HTML_FILE with probe.js appended, and prints the console log.
get_console_output() {
  { cat "$1" && echo "<script>" && cat "$probe_script" && echo "</script>"; } >probed.html
  timeout 120 "$browser" "${browser_flags[@]}" \
    --dump-dom "file://$temp_directory/probed.html" 2>&1 >/dev/null |
    sed -n 's/^[^"]*CONSOLE[^"]*"\(.*\)/\1/p' | sed 's/", source: .*//'
}

# check_report ARGS...: runs flitwise with ARGS, and fails if its report logs a console error.
check_report() {
  local console_output
  "$flitwise" "$@" --quiet --report page.html >/dev/null
  console_output=$(get_console_output page.html)
  if [[ $console_output != "probe finished" ]]; then
    printf 'flitwise %s:\n%s\n' "$*" "$console_output"
    exit 1
  fi
}

cat >scenario.yaml <<'YAML'
topology: dgx1-p100
workload:
  - {name: traffic, op: traffic, pattern: uniform, rate: 10 GB/s, duration: 2 us}
  - {name: "<script>", op: write, from: gpu0, to: gpu5, size: 64 KiB}
YAML
check_report run scenario.yaml
check_report run scenario.yaml --set topology=gb200-nvl72
check_report run scenario.yaml --set 'topology={generate: cluster, node: dgx-h100, nodes: 128}'
check_report sweep "$examples_directory/link-length.yaml" --out sweep
check_report compare "$examples_directory/mesh-or-switch.yaml" --fidelity flow

# Negative control: the probe must detect a request for an external resource.
echo '<img src="missing.png">' >>page.html
[[ $(get_console_output page.html) == *missing.png* ]]
