#!/usr/bin/env bash
# Builds both agents for any node with glibc 2.28 or later, into build/bin/agents/ARCH, and checks them.
# Usage: installers/portable-agents.sh [x86_64] [aarch64]    (default: both)
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
source installers/portable.sh

check_agent() {
  local file=$1 needed
  check_glibc "$file"
  needed=$(patchelf --print-needed "$file" | grep -vE '^(lib(c|m|dl|rt|pthread|mpi)\.so|ld-linux)' || true)
  [[ -z $needed ]] || { echo "$file needs $needed." >&2; exit 1; }
  (($(stat -c %s "$file") < 2000000)) || { echo "$file is over 2 MB." >&2; exit 1; }
}

(($#)) || set -- x86_64 aarch64
for arch; do
  [[ $arch == x86_64 || $arch == aarch64 ]] || { sed -n '3s/^# //p' "$0" >&2; exit 2; }
done
installers/dependencies.sh build portable

for arch; do
  build=build/portable-$arch
  configure_portable "$arch" "$build" '' -DRDMASCOPE_AGENTS_ONLY=ON
  cmake --build "$build" --target programs
  ln -sf libmpi.so "$build/prefix/lib/libmpi.so.40"
  for agent in rdmascope-agent rdmascope-mpi-agent; do
    patchelf --remove-rpath "$build/bin/$agent" # these compilers add their own folder
    check_agent "$build/bin/$agent"
  done
  run_on_old_glibc "$arch" '' "$build/bin/rdmascope-agent" --version
  run_on_old_glibc "$arch" "$build/prefix/lib" "$build/bin/rdmascope-mpi-agent" --version
  install -D -t "build/bin/agents/$arch" "$build"/bin/rdmascope-{,mpi-}agent
  ls -l "build/bin/agents/$arch"/*
done
