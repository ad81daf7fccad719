#!/usr/bin/env bash
# Fuzzes the parsers under ASan and UBSan: tools/fuzz.sh [SECONDS_PER_TARGET [TARGET...]]
# FLITWISE_SAMPLES adds real files to the seed corpus. Failing inputs are saved in build-fuzz/findings.
set -euo pipefail
source "$(dirname "$0")/setup.sh"

seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || targets=(yaml topology scenario import chakra msccl nccl-tests)

install_dependencies clang-22 libclang-rt-22-dev "${test_packages[@]}"
# libFuzzer requires Clang, which here uses the standard library of GCC.
gcc_directory=$(dirname "$("$CXX" -print-libgcc-file-name)")
runtime_directory=$(dirname "$(realpath "$("$CXX" -print-file-name=libstdc++.so)")")
build_target build-fuzz fuzz_parsers -DCMAKE_CXX_COMPILER=clang++-22 -DFLITWISE_TESTS=ON \
  "-DCMAKE_CXX_FLAGS=--gcc-install-dir=$gcc_directory" \
  "-DCMAKE_EXE_LINKER_FLAGS=-Wl,-rpath,$runtime_directory" \
  -DFLITWISE_SANITIZE=address,undefined,fuzzer-no-link

seeds=("$root"/{tests/fuzz/seeds,examples,topologies,protocols} ${FLITWISE_SAMPLES:+"$FLITWISE_SAMPLES"})
mkdir -p "$root/build-fuzz/findings"
cd "$root/build-fuzz/findings"
# A dictionary of keys and keywords, which random mutation rarely produces.
grep -rhoE '"[a-z0-9_-]{2,24}"' "$root/sim" | sort -u >../words.dict
for target in "${targets[@]}"; do
  echo "Fuzzing $target for $seconds s" >&2
  mkdir -p "../corpus/$target"
  FLITWISE_FUZZ_TARGET=$target ../tests/fuzz/fuzz_parsers -max_total_time="$seconds" -max_len=8192 \
    -timeout=30 -rss_limit_mb=4096 -verbosity=0 -print_funcs=0 -print_final_stats=1 \
    -artifact_prefix="$target-" -dict=../words.dict "../corpus/$target" "${seeds[@]}"
done
