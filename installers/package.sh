#!/usr/bin/env bash
# Writes two Debian packages and a relocatable archive of the command line to build/packages.
# Usage: installers/package.sh [deb] [archive]    (default: both)
# The packages name DEBFULLNAME and DEBEMAIL as their maintainer, or else the author of the last commit.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."
source installers/portable.sh
umask 022

version=$(sed -n 's/^project(rdmascope VERSION \([0-9.]*\).*/\1/p' CMakeLists.txt)
maintainer="${DEBFULLNAME:-$(git log -1 --format=%an)} <${DEBEMAIL:-$(git log -1 --format=%ae)}>"
output=$PWD/build/packages
stage=$PWD/build/stage

# install_parts PREFIX COMPONENT...
install_parts() {
  local component
  for component in "${@:2}"; do
    cmake --install build --strip --prefix "$1" --component "$component" >/dev/null
  done
}

# make_deb NAME SUMMARY DEPENDS RECOMMENDS: packs $stage/NAME. Its program's libraries are added to DEPENDS.
make_deb() {
  local name=$1 root=$stage/$1 libraries
  install -D -m 644 installers/debian/copyright "$root/usr/share/doc/$name/copyright"
  printf 'rdmascope (%s) stable; urgency=medium\n\n  * Version %s.\n\n -- %s  %s\n' "$version" "$version" \
    "$maintainer" "$(git log -1 --format=%aD)" | gzip -9n >"$root/usr/share/doc/$name/changelog.gz"
  gzip -9n "$root"/usr/share/man/man1/*.1
  strip --remove-section=.comment --remove-section=.note "$root/usr/bin/$name"
  libraries=$(cd "$stage" && dpkg-shlibdeps -O "$root/usr/bin/$name" 2>/dev/null)

  mkdir "$root/DEBIAN"
  (cd "$root" && find usr -type f -print0 | sort -z | xargs -0 md5sum >DEBIAN/md5sums)
  cat >"$root/DEBIAN/control" <<EOF
Package: $name
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: $maintainer
Installed-Size: $(du -sk "$root/usr" | cut -f1)
Depends: ${libraries#shlibs:Depends=}, $3
Recommends: $4
Section: net
Priority: optional
Description: latency explorer for RDMA and MPI networks ($2)
 Measures latency and bandwidth between nodes with verbs, TCP and MPI, and
 shows the path that the bytes really took and what is wrong with it. Nodes
 need only SSH access.
EOF
  dpkg-deb --root-owner-group --build "$root" "$output"
}

make_debs() {
  install_parts "$stage/rdmascope/usr" cli portable-agents
  install_parts "$stage/rdmascope-gui/usr" gui
  install -D -m 644 installers/debian/lintian-overrides "$stage/rdmascope/usr/share/lintian/overrides/rdmascope"
  mkdir "$stage/debian" && touch "$stage/debian/control" # dpkg-shlibdeps wants a source tree
  make_deb rdmascope 'command line' openssh-client 'openmpi-bin, ibverbs-providers, librdmacm1'
  make_deb rdmascope-gui window "rdmascope (= $version), qt6-qpa-plugins, libqt6svg6" fonts-dejavu-core
  desktop-file-validate resources/desktop/rdmascope.desktop
  lintian --allow-root --fail-on error "$output"/*.deb
}

# bundle_libraries PREFIX ROOT: copies what ROOT's program needs from a conda prefix, with the licences.
bundle_libraries() {
  local library record package
  mkdir -p "$2/lib" "$2/share/licenses"
  LD_LIBRARY_PATH=$1/lib ldd "$2/bin/rdmascope" | awk -v from="$1/" 'index($3, from) == 1 {print $1}' |
    while read -r library; do
      cp -L "$1/lib/$library" "$2/lib"
      check_glibc "$2/lib/$library"
      record=$(grep -lF "\"lib/$library\"" "$1"/conda-meta/*.json | head -n 1)
      package=$(sed -n 's/.*"extracted_package_dir": "\(.*\)".*/\1/p' "$record")
      if [[ -d $package/info/licenses ]]; then
        cp -rT "$package/info/licenses" "$2/share/licenses/${package##*/}"
      fi
    done
}

make_archive() {
  local build=build/portable-cli libraries=$toolchains/libraries name=rdmascope-$version-x86_64
  local root=$stage/$name
  conda_prefix libraries libssh=0.11 libhwloc=2.11
  mkdir -p "$build/prefix/lib/pkgconfig"
  sed '/^Requires.private/d' "$libraries/lib/pkgconfig/hwloc.pc" >"$build/prefix/lib/pkgconfig/hwloc.pc"
  sed '/^Requires.private/d' "$libraries/lib/pkgconfig/libssh.pc" >"$build/prefix/lib/pkgconfig/libssh.pc"
  configure_portable x86_64 "$build" "$libraries"
  cmake --build "$build" --target rdmascope

  install_parts "$root" cli portable-agents
  install "$build/bin/rdmascope" "$root/bin"
  install -D -m 644 LICENSE "$root/share/licenses/rdmascope/LICENSE"
  patchelf --remove-rpath "$root/bin/rdmascope"
  bundle_libraries "$libraries" "$root"
  # shellcheck disable=SC2016 # the loader expands it
  patchelf --set-rpath '$ORIGIN/../lib' "$root/bin/rdmascope"
  check_glibc "$root/bin/rdmascope"
  run_on_old_glibc x86_64 '' "$root/bin/rdmascope" --version
  tar -C "$stage" --owner=0 --group=0 -czf "$output/$name.tar.gz" "$name"
}

(($#)) || set -- deb archive
[[ " $* " =~ ^(\ (deb|archive))+\ $ ]] || { sed -n '3s/^# //p' "$0" >&2; exit 2; }
installers/dependencies.sh build portable package
installers/portable-agents.sh
cmake --preset release --log-level=WARNING >/dev/null
cmake --build --preset release --target programs manual
rm -rf "$stage"
mkdir -p "$stage" "$output"
if [[ $* == *deb* ]]; then make_debs; fi
if [[ $* == *archive* ]]; then make_archive; fi
ls -l "$output"
