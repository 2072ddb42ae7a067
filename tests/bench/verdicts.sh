#!/usr/bin/env bash
# Shows by real runs how far verdicts can be trusted. It needs jq, and a lab with host1 and host2.
#
#   tests/bench/verdicts.sh same [RUNS]     identical set-ups: how often they are called different
#   tests/bench/verdicts.sh change [RUNS]   a rail that carries 20% less: how often that is found
#   tests/bench/verdicts.sh library         the time to list 1,000 stored runs
#
# ROUNDS is the number of interleaved rounds; the default is that of compare --confirm.
set -euo pipefail

root=$(readlink -f "$(dirname "$0")/../..")
build=${BUILD:-$root/build}
rounds=${ROUNDS:-30}
scratch=$(mktemp -d)
throttled=()

lab() { "$root/tests/lab/lab" "$@"; }

clean_up() {
  for port in "${throttled[@]}"; do lab run tc qdisc del dev "$port" root; done
  rm -rf "$scratch"
}
trap clean_up EXIT

throttle() {
  lab run tc qdisc add dev "$1" root tbf rate "$2" burst 64k latency 100ms
  throttled+=("$1")
}

# points RUNS SETTING...: measures and compares that often, and prints each test's points as a JSON array.
points() {
  for _ in $(seq "$1"); do
    lab run "$build/bin/rdmascope" run host1,host2 --rounds "$rounds" "${@:2}" -o "$scratch/a.rdmarun" --force &>/dev/null
    "$build/bin/rdmascope" compare "$scratch/a.rdmarun" --json
  done | jq -s '[.[].points[]] | group_by(.test)[]'
}

share='def share(f): "\(map(select(f)) | length) of \(length) (\((map(select(f)) | length) * 1000 / length | round / 10)%)";'

case ${1:-} in
same)
  # Making one side 20% slower moves each interval by just that factor, so the same points also show how often
  # such a change is found amid this machine's real noise.
  points "${2:-10}" --test tcp.lat,tcp.bw --sizes 1..64K --vary tclass=0,0 | jq -r "$share"'
    "\(.[0].test): called different at \(share(.verdict == "better" or .verdict == "worse")); 20% slower is found at \(
      share(if .unit == "ns" then .interval[0] * 1.2 > 1 and .ratio * 1.2 > 1.031
            else .interval[1] * 0.8 < 1 and .ratio * 0.8 < 0.97 end))"'
  ;;
change)
  throttle host2-1 500mbit
  throttle host2-2 400mbit
  points "${2:-10}" --test tcp.bw --sizes 8K..64K --vary iface=eth1,eth2 | jq -r "$share"'
    "\(.[0].test): worse at \(share(.verdict == "worse")); median ratio \(map(.ratio) | sort | .[length / 2 | floor] * 1000 | round / 1000)"'
  ;;
library)
  "$build/bin/rdmascope" run local --test tcp.lat,tcp.bw -o "$scratch/run" &>/dev/null
  for n in $(seq 1000); do cp "$scratch/run" "$scratch/$n.rdmarun"; done
  echo "$(du -sm "$scratch" | cut -f1) MiB of files"
  "$build/tests/list-runs" "$scratch"
  ;;
*)
  sed -n '2,8s/^# \?//p' "$0" >&2
  exit 2
  ;;
esac
