#!/usr/bin/env bash
# Runs checks under sanitizers: tools/sanitize.sh [debug] [address] [thread]
#   debug    A Debug build of the program without unity, under ASan and UBSan. Its output on short
#            runs must equal the Release build's.
#   address  Every test under ASan and UBSan.
#   thread   The multi-threaded tests under TSan.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

run_debug_checks() {
  local command arguments
  build_target build flitwise
  build_target build-debug flitwise -DCMAKE_BUILD_TYPE=Debug -DFLITWISE_UNITY=OFF \
    -DFLITWISE_WERROR=ON -DFLITWISE_SANITIZE=address,undefined
  cd "$root"
  while read -r command; do
    read -r -a arguments <<<"$command --format json --quiet"
    build-debug/flitwise "${arguments[@]}" >build-debug/actual.json
    build/flitwise "${arguments[@]}" | diff - build-debug/actual.json
    echo "Debug equals Release: $command"
  done <<COMMANDS
run examples/dgx1.yaml
run examples/dgx1.yaml --fidelity flow
run examples/faults.yaml
run examples/kernels.yaml
run examples/silent-corruption.yaml
collective dgx-h100 -b 1K -e 1G -f 1024
collective dgx1-v100 --op all_to_all --nodes 2 -b 64K -e 64K
import examples/nvidia-smi-topo.txt --gpu v100
search --gpus 4 --ports 2 --out build-debug/finalists
topo dgx1-p100
COMMANDS
}

run_address_checks() {
  build_target build-asan all -DFLITWISE_TESTS=ON -DFLITWISE_SANITIZE=address,undefined
  ctest --test-dir "$root/build-asan" --output-on-failure --parallel "$job_count"
}

run_thread_checks() {
  build_target build-tsan study_tests -DFLITWISE_TESTS=ON -DFLITWISE_SANITIZE=thread
  # TSan cannot map its shadow memory under high-entropy address space randomization.
  setarch -R "$root/build-tsan/tests/study_tests" --gtest_brief=1 \
    --gtest_filter='Runner*:Sweep*:Shard*:Stress*:Compare*:Search*'
}

checks=("$@")
((${#checks[@]})) || checks=(debug address thread)
install_dependencies "${test_packages[@]}"
for check in "${checks[@]}"; do "run_${check}_checks"; done
