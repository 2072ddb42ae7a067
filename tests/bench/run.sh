#!/usr/bin/env bash
# Runs rdmascope and its peers alternately, on the same lab nodes and CPUs, and prints the ratios.
# Usage, as root and after tests/run.sh: tests/bench/run.sh [loop|tcp|verbs|mpi|sweep|scale]...
# REPEATS is the number of pairs of runs (default 11). OSU takes part where it is on PATH.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/../.."
repeats=${REPEATS:-11}
work=$(mktemp -d)
export LAB=bench$$
trap 'tests/lab/lab down; rm -rf "$work"' EXIT
port=20000

on() { tests/lab/lab run ssh -o ControlMaster=auto -o "ControlPath=$work/ssh-%h" -o ControlPersist=1h "$@"; }
install_on() { on "$1" "cat >${2##*/} && chmod +x ${2##*/}" <"$2"; }
rdmascope() { tests/lab/lab run build/bin/rdmascope "$@"; }
seconds_since() { awk -v start="$1" -v now="$EPOCHREALTIME" 'BEGIN {print now - start}'; }

# ours COLUMNS NODES SETTING...: those columns of the result's rows. The first node has CPU 1, the second CPU 0.
ours() {
  rdmascope run "$2" "${@:3}" --on "${2%,*}:cpu=1" --on "${2#*,}:cpu=0" --csv -o /dev/null 2>"$work/errors" |
    awk -F, -v wanted="$1" '
      NR == 1 {for (i = 1; i <= NF; i++) column[$i] = i; count = split(wanted, names, " "); next}
      {for (i = 1; i <= count; i++) printf "%s%s", $column[names[i]], i < count ? " " : "\n"}' ||
    { cat "$work/errors" >&2; return 1; }
}

# serving NODE SERVER CLIENT_NODE CLIENT: the client's output, while the server runs. A peer that hangs
# prints no figure, and its pair is left out.
serving() {
  local server
  server=$(on "$1" "taskset -c 0 $2 >/dev/null 2>&1 & echo \$!; sleep ${SERVER_START:-0.1}")
  on "$3" "timeout 10 taskset -c 1 $4" || true
  on "$1" "kill $server 2>/dev/null || true"
}

quartiles() { sort -g | awk '{v[NR] = $1} END {print v[int((NR + 3) / 4)], v[int((NR + 1) / 2)], v[NR + 1 - int((NR + 3) / 4)]}'; }
median() { quartiles | cut -d' ' -f2; }

# report TITLE TARGET FILE [OUR_COLUMN PEER_COLUMN]: each line of the file is one pair of neighbouring runs,
# which are the likeliest to have met the machine at the same speed.
report() {
  local low middle high a=${4:-1} b=${5:-2}
  awk -v last="$b" 'NF >= last' "$3" >"$work/pairs"
  set -- "$1" "$2" "$work/pairs"
  read -r low middle high < <(awk -v a="$a" -v b="$b" '{print $a / $b}' "$3" | quartiles)
  printf '%-46s %10.4g %10.4g   %.3f (%.3f to %.3f)   %s, %d pairs\n' "$1" "$(cut -d' ' -f"$a" "$3" | median)" \
    "$(cut -d' ' -f"$b" "$3" | median)" "$middle" "$low" "$high" "${2:-no target}" "$(wc -l <"$3")"
}

figure() { printf '%-46s %10.4g %37s %s\n' "$1" "$2" '' "$3"; }

bench_loop() {
  figure 'timed loop, no transport, ns a sample' \
    "$(build/tests/bench-loop --benchmark_format=csv 2>/dev/null | awk -F, '/timedLoop/ {print $3}')" 'at most 20'
}

bench_tcp() {
  tests/lab/lab up 0 2
  for node in host1 host2; do install_on $node build/tests/bench-bare; done
  local i bare own sockperf
  for ((i = 0; i < repeats; i++)); do
    port=$((port + 3))
    bare=$(serving host2 "./bench-bare serve 10.77.1.12 $port" host1 "./bench-bare call 10.77.1.12 $port")
    own=$(ours 'median_ns mean_ns' host1,host2 --test tcp.lat --iface eth1 --sizes 16 --time 0.5)
    sockperf=$(serving host2 "sockperf sr --tcp -i 10.77.1.12 -p $((port + 1)) --nonblocked" \
      host1 "sockperf pp --tcp -i 10.77.1.12 -p $((port + 1)) --nonblocked -m 16 -t 1" | awk '/percentile 50.000/ {print $NF * 1000}')
    echo "$own $bare $sockperf" >>"$work/tcp.lat"
    echo "$(ours bytes_per_s host1,host2 --test tcp.bw --iface eth1 --sizes 1M --time 1)" \
      "$(serving host2 "qperf -lp $((port + 2))" host1 "qperf 10.77.1.12 -lp $((port + 2)) -t 1 -m 1M -uu tcp_bw" | awk '/bw +=/ {print $3}')" >>"$work/tcp.bw"
  done
  report 'tcp.lat 16 B median, ns / sockperf' 'at most 1.00' "$work/tcp.lat" 1 4
  report 'tcp.lat 16 B median, ns / bare loop' 'at most 1.01' "$work/tcp.lat" 1 3
  report 'tcp.lat 16 B mean, ns / bare loop' '' "$work/tcp.lat" 2 3
  report 'tcp.bw 1 MiB, B/s / qperf' 'at least 1.00' "$work/tcp.bw"
}

# An emulated CPU takes long to wake, and a minimum would tell mostly where Soft-RoCE's kernel work happened to run.
# steer NODE MASK keeps that work on the measuring CPU, for both tools.
steer() {
  tests/lab/lab root "$1" "for f in /sys/devices/virtual/workqueue/cpumask /proc/irq/*/smp_affinity; do
    echo $2 >\$f; done 2>/dev/null; true"
}

bench_verbs() {
  tests/lab/lab up 2
  local i operation command least
  local -x SERVER_START=1
  steer rdma1 2
  steer rdma2 1
  for ((i = 0; i < repeats; i++)); do
    ours 'test min_ns' rdma1,rdma2 --test verbs.send.lat,verbs.write.lat,verbs.read.lat --sizes 8 --iters 1000 >"$work/least"
    for operation in send write read; do
      command="ib_${operation}_lat -F -d rxe0 -x 1 -s 8 -n 1000 -p $((++port))"
      least=$(awk -v test="verbs.$operation.lat" '$1 == test {print $2}' "$work/least")
      echo "$least $(serving rdma2 "$command" rdma1 "$command rdma2 2>&1" | awk '$1 == 8 {print $3 * 1000}')" >>"$work/$operation.lat"
    done
  done
  steer rdma1 3
  steer rdma2 3
  for ((i = 0; i < repeats; i++)); do
    command="ib_write_bw -F -d rxe0 -x 1 -s 65536 -n 600 -p $((++port))"
    echo "$(ours bytes_per_s rdma1,rdma2 --test verbs.write.bw --sizes 64K --iters 600)" \
      "$(serving rdma2 "$command" rdma1 "$command rdma2 2>&1" | awk '$1 == 65536 {print $4 * 1048576}')" >>"$work/write.bw"
  done
  for operation in send write read; do
    report "verbs.$operation.lat 8 B minimum, ns / perftest" 'at most 1.05' "$work/$operation.lat"
  done
  report 'verbs.write.bw 64 KiB, B/s / perftest' 'at least 0.95' "$work/write.bw"

  ours min_ns rdma1,rdma2 --test verbs.send.lat --sizes 8 --time 4 >/dev/null &
  sleep 3.5
  # shellcheck disable=SC2016
  figure 'agent, keeper and worker together, MB' "$(on rdma1 'for p in $(pgrep rdmascope-agent); do cat /proc/$p/status; done' |
    awk '/VmHWM/ {total += $2} END {print total * 1.024 / 1000}')" 'under 16'
  wait $!
}

# mpirun_with tcp|shm PROGRAM ARGUMENT...
mpirun_with() {
  local btl=tcp second=host2
  [[ $1 == tcp ]] || btl=vader second=host1
  on host1 "mpirun --bind-to none --mca pml ob1 --mca btl $btl,self --mca btl_tcp_if_include eth1" \
    "-np 1 -H host1:2 taskset -c 1 ${*:2} : -np 1 -H $second:2 taskset -c 0 ${*:2}" 2>&1
}

start_mpi_hosts() {
  tests/lab/lab up 0 2
  command -v osu_latency >/dev/null || return 0
  for node in host1 host2; do
    for program in osu_latency osu_bw; do install_on $node "$(command -v $program)"; done
  done
}

bench_mpi() {
  start_mpi_hosts
  local i path nodes settings osu
  for path in tcp shm; do
    # Two names for one host let each end have its own CPU.
    nodes=host1,host2 settings=(--mpi-path tcp --iface eth1)
    [[ $path == tcp ]] || nodes=host1,bench@host1 settings=(--mpi-path shm)
    for ((i = 0; i < repeats; i++)); do
      osu=
      command -v osu_latency >/dev/null && osu=$(mpirun_with $path ./osu_latency -m 8:8 -i 30000 | awk '$1 == 8 {print $2 * 1000}')
      echo "$(ours mean_ns $nodes --test mpi.lat "${settings[@]}" --sizes 8 --time 0.5)" \
        "$(mpirun_with $path NPopenmpi -l 8 -u 8 -p 0 -n 10000 -o np.out >/dev/null && on host1 cat np.out | awk '{print 8 * 8 / $2 / 1.048576 * 1000}')" \
        "$osu" >>"$work/mpi-$path.lat"
      [[ -z $osu ]] || echo "$(ours bytes_per_s $nodes --test mpi.bw "${settings[@]}" --sizes 1M --time 0.5)" \
        "$(mpirun_with $path ./osu_bw -m 1048576:1048576 | awk '$1 == 1048576 {print $2 * 1e6}')" >>"$work/mpi-$path.bw"
    done
    report "mpi.lat $path 8 B mean, ns / NetPIPE's best trial" '' "$work/mpi-$path.lat"
    [[ -n $osu ]] || continue
    report "mpi.lat $path 8 B mean, ns / OSU" "at most $([[ $path == tcp ]] && echo 1.00 || echo 1.03)" "$work/mpi-$path.lat" 1 3
    report "mpi.bw $path 1 MiB, B/s / OSU" 'at least 1.00' "$work/mpi-$path.bw"
  done
}

# The coefficient of variation between runs of each "KEY VALUE" line's key, and of those the median, in percent.
variation() {
  awk '{n[$1]++; s[$1] += $2; q[$1] += $2 * $2} END {for (k in n) print 100 * sqrt(q[k] / n[k] - (s[k] / n[k]) ^ 2) / (s[k] / n[k])}' "$1" | median
}

bench_sweep() {
  command -v osu_latency >/dev/null || { echo 'sweep: OSU is not on PATH' && return; }
  start_mpi_hosts
  local i start own
  for ((i = 0; i < (repeats + 1) / 2; i++)); do
    start=$EPOCHREALTIME
    ours 'test bytes mean_ns bytes_per_s' host1,host2 --test mpi.lat,mpi.bw --mpi-path tcp --iface eth1 |
      awk -v to="$work/ours." '{print $2, $3 >>(to $1)}'
    own=$(seconds_since "$start") start=$EPOCHREALTIME
    mpirun_with tcp ./osu_latency | grep '^[0-9]' >>"$work/osu.mpi.lat"
    mpirun_with tcp ./osu_bw | grep '^[0-9]' >>"$work/osu.mpi.bw"
    echo "$own $(seconds_since "$start")" >>"$work/sweep"
  done
  report 'both MPI curves, launch included, s / OSU' 'at most 0.50' "$work/sweep"
  for i in lat bw; do
    echo "$(variation "$work/ours.mpi.$i") $(variation "$work/osu.mpi.$i")" >"$work/spread"
    report "mpi.$i spread between runs, % / OSU" 'at most 1.00' "$work/spread"
  done
}

bench_scale() {
  local seconds kilobytes
  tests/lab/lab up 0 200
  tests/lab/lab run /usr/bin/time -o "$work/time" -f '%e %M' build/bin/rdmascope probe 'host[1-200]' >/dev/null
  read -r seconds kilobytes <"$work/time"
  figure 'connect, deploy and probe 200 hosts, s' "$seconds" 'at most 30'
  figure 'the same, MB' $((kilobytes * 1024 / 1000000)) 'at most 300'
  tests/lab/lab up 0 64
  tests/lab/lab run /usr/bin/time -o "$work/time" -f %e build/bin/rdmascope run 'host[1-64]' --test tcp.lat --iters 500 \
    -o "$work/matrix.rdmarun" >/dev/null
  figure 'all 2,016 pairs of 64 hosts, from cold, s' "$(<"$work/time")" 'at most 60'
}

printf '%-46s %10s %10s   %-24s %s\n' '' ours peer 'ratio (quartiles)' target
(($#)) || set -- loop tcp verbs mpi sweep scale
for part; do "bench_$part"; done
