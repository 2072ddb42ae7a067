#!/usr/bin/env bash
# Proves the installation outside the checkout, in a new Debian 12 root. Needs root.
#
#   installers/check-fresh.sh packages   the packages of build/packages install, and measure that root
#   installers/check-fresh.sh source     a clone of this checkout passes the README's two commands
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
[[ ${1:-} == packages || ${1:-} == source ]] || { sed -n '2,5s/^# \?//p' "$0" >&2; exit 2; }
installers/dependencies.sh package

root=$(mktemp -d /var/tmp/rdmascope-fresh-XXXXXX)
trap 'rm -rf --one-file-system "$root"' EXIT
chmod 755 "$root"

# The mounts live in a namespace of their own, and go with it.
inside() {
  # shellcheck disable=SC2016
  unshare --mount sh -ec 'mount --bind "$0" "$0"
    for folder in proc sys dev; do mount --rbind "/$folder" "$0/$folder"; done
    exec chroot "$0" env -u DISPLAY DEBIAN_FRONTEND=noninteractive HOME=/root bash -exc "$1"' "$root" "$1"
}

# shellcheck disable=SC2016 # apt fills it in
mirror_of() { apt-get indextargets --format '$(REPO_URI)' "Codename: $1" | sed -n 1p; }

debootstrap --variant=minbase --include=ca-certificates bookworm "$root" "$(mirror_of bookworm)" >/dev/null
# Debian's installer adds these two, and the lab needs both.
echo "deb $(mirror_of bookworm-security) bookworm-security main" >>"$root/etc/apt/sources.list"
echo '127.0.0.1 localhost' >"$root/etc/hosts"
printf '#!/bin/sh\nexit 101\n' | install /dev/stdin "$root/usr/sbin/policy-rc.d" # start no services

if [[ $1 == packages ]]; then
  cp build/packages/* "$root/root"
  # shellcheck disable=SC2016
  inside 'cd /root
    apt-get update -qq
    apt-get install -y -qq --no-install-recommends openssh-client >/dev/null
    for archive in *.tar.gz; do
      [[ -f $archive ]] && tar xzf "$archive" && "${archive%.tar.gz}/bin/rdmascope" run --test tcp.lat --sizes 8
    done
    apt-get install -y -qq --no-install-recommends ./*.deb openmpi-bin fonts-dejavu-core >/dev/null
    rdmascope run --sizes 8,64K -o local.rdmarun
    rdmascope report local.rdmarun -o local.pdf'
else
  git clone -q . "$root/root/rdmascope"
  inside 'cd /root/rdmascope && installers/quickstart.sh && tests/run.sh'
fi
echo "check-fresh: $1 passed"
