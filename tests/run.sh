#!/usr/bin/env bash
# Installs what the tests need, builds, starts the lab and runs every test. Usage: tests/run.sh [CTEST OPTIONS]
# PRESET chooses the build: test (the default), ci, dev, asan or tsan.
# Where the lab cannot start, its tests are skipped with the reason; with CI=true they fail.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
preset=${PRESET:-test}

installers/dependencies.sh build test
cmake --preset "$preset" --log-level=WARNING
cmake --build --preset "$preset"

# ThreadSanitizer is there for the engine. In an agent it slows the clock enough for a finding, and crashes UCX.
if [[ $preset == tsan ]]; then
  cmake --preset release -B build/tsan/plain -DRDMASCOPE_AGENTS_ONLY=ON --log-level=WARNING
  cmake --build build/tsan/plain --target programs
  cp build/tsan/plain/bin/rdmascope-*agent build/tsan/bin
fi

# The lab is made of network namespaces, and only root can make or enter them.
export LAB=suite$$
as_root=()
((EUID == 0)) || as_root=(sudo --preserve-env)
log=$(mktemp)

finish() {
  "${as_root[@]}" tests/lab/lab down || true
  # CTest and the tests leave files that the next build must be able to replace.
  ((${#as_root[@]} == 0)) || "${as_root[@]}" chown -R "$(id -u):$(id -g)" build
  rm -f "$log"
}

"${as_root[@]}" true 2>"$log" || as_root=()
trap finish EXIT
if ! "${as_root[@]}" tests/lab/lab up 2 4 >>"$log" 2>&1; then
  cat "$log" >&2
  LAB_FAILURE="$(tail -n 1 "$log") (tests/lab/lab up 2 4)"
  export LAB_FAILURE
  "${as_root[@]}" tests/lab/lab down 2>/dev/null || true
fi

"${as_root[@]}" ctest --preset "$preset" "$@" | tee "$log"
if [[ ${CI:-} == true ]] && grep -q '(Skipped)$' "$log"; then
  echo "With CI=true, a skipped test is a failure." >&2
  exit 1
fi
