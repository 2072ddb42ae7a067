#!/usr/bin/env bash
# Runs many rounds of the chaos test, each with its own seed. Needs root, and a build with the tests.
# Usage: tests/e2e/chaos/run.sh ROUNDS [FIRST_SEED]
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../../.."
CHAOS_ROUNDS=${1:?how many rounds} CHAOS_SEED=${2:-1} build/tests/e2e-chaos
