#!/usr/bin/env bash
# Fuzzes our parsers with libFuzzer. Usage: tests/fuzz/run.sh [SECONDS [run|plan|wire|nodes|import...]]
# Each gets SECONDS (default 180). Corpora, and any input that fails, stay in build/fuzz/corpus.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."
seconds=${1:-180}
targets=("${@:2}")
((${#targets[@]})) || targets=(run plan wire nodes import)

installers/dependencies.sh build test fuzz
cmake --preset fuzz --log-level=WARNING >/dev/null
cmake --build --preset fuzz

for target in "${targets[@]}"; do
  corpus=build/fuzz/corpus/$target
  mkdir -p "$corpus"
  FUZZ_TARGET=$target build/fuzz/bin/fuzz -max_total_time="$seconds" -max_len=32768 -timeout=20 \
    -verbosity=0 -print_final_stats=1 -artifact_prefix="$corpus-" "$corpus" "tests/fuzz/seeds/$target"
done
