#!/usr/bin/env bash
# Sourced by the scripts that build for clusters: compiles against glibc 2.28 with conda-forge's GCC.
# The compilers, about 1.5 GB, are kept in the user's cache. The working folder is the checkout.

toolchains=${XDG_CACHE_HOME:-$HOME/.cache}/rdmascope-toolchains

# conda_prefix NAME PACKAGE...: makes sure of $toolchains/NAME.
conda_prefix() {
  [[ -f $toolchains/$1/complete ]] && return
  command -v micromamba >/dev/null ||
    { echo "Portable builds need micromamba, to install conda-forge's compilers." >&2; exit 1; }
  micromamba create -y -q -p "$toolchains/$1" --override-channels -c conda-forge "${@:2}"
  touch "$toolchains/$1/complete"
}

# tool ARCH NAME: the path of gcc, g++ or strip for that architecture.
tool() { echo "$toolchains/$1/bin/$1-conda-linux-gnu-$2"; }
sysroot() { echo "$toolchains/$1/$1-conda-linux-gnu/sysroot"; }

# Debian's header-only libraries, apart from the rest of /usr/include, which belongs to a newer glibc.
gather_headers() {
  local prefix=$1 name entry
  mkdir -p "$prefix"/{include/rdma,lib/cmake,lib/pkgconfig}
  for name in fmt nlohmann tl CLI infiniband rdma/rdma_cma.h; do
    ln -sfn "/usr/include/$name" "$prefix/include/$name"
  done
  for entry in fmt:fmt::fmt-header-only nlohmann_json:nlohmann_json::nlohmann_json tl-expected:tl::expected \
    CLI11:CLI11::CLI11; do
    name=${entry%%:*}
    mkdir -p "$prefix/lib/cmake/$name"
    printf 'if(NOT TARGET %s)\n  add_library(%s INTERFACE IMPORTED)\nendif()\n' "${entry#*:}" "${entry#*:}" \
      >"$prefix/lib/cmake/$name/${name}Config.cmake"
  done
}

# A library with libmpi's name and symbols and no code, to link against. Nodes load their own.
# Objects keep their true sizes, since the linker makes room for copies of them in the program.
make_mpi_stand_in() {
  local arch=$1 prefix=$2
  nm -D --defined-only --print-size "$(pkg-config --variable=libdir ompi-c)/libmpi.so" |
    awk '$4 ~ /^P?MPI_/ && $3 ~ /[TW]/ {print "void " $4 "(void) {}"}
      $4 ~ /^ompi_/ && $3 ~ /[BD]/ {print "_Alignas(64) char " $4 "[0x" $2 "];"}' |
    "$(tool "$arch" gcc)" -x c -shared -fPIC -Wl,-soname,libmpi.so.40 -o "$prefix/lib/libmpi.so" -
  printf 'Name: ompi-c\nDescription: stand-in\nVersion: 4.1\nCflags: %s\nLibs: -L%s -lmpi\n' \
    "$(pkg-config --cflags ompi-c)" "$prefix/lib" >"$prefix/lib/pkgconfig/ompi-c.pc"
}

# configure_portable ARCH BUILD LIBRARIES CMAKE_OPTION...: LIBRARIES is a conda prefix, or "".
configure_portable() {
  local arch=$1 build=$PWD/$2 libraries=$3 platform=${1/x86_64/64}
  conda_prefix "$arch" "gxx_linux-$platform=14" "sysroot_linux-$platform=2.28"
  gather_headers "$build/prefix"
  [[ -f $build/prefix/lib/pkgconfig/ompi-c.pc ]] || make_mpi_stand_in "$arch" "$build/prefix"
  PKG_CONFIG_LIBDIR=$build/prefix/lib/pkgconfig cmake -S . -B "$build" -G Ninja --log-level=WARNING \
    -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR="$arch" -DCMAKE_PREFIX_PATH="$build/prefix;$libraries" \
    -DCMAKE_C_COMPILER="$(tool "$arch" gcc)" -DCMAKE_CXX_COMPILER="$(tool "$arch" g++)" \
    -DCMAKE_CXX_COMPILER_LAUNCHER=ccache -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE='-O2 -DNDEBUG' \
    -DCMAKE_CXX_FLAGS="-w -isystem '$build/prefix/include' -DFMT_HEADER_ONLY" -DCMAKE_SKIP_RPATH=ON \
    -DCMAKE_EXE_LINKER_FLAGS="-s -static-libstdc++ -static-libgcc -pthread -Wl,--as-needed,-z,relro,-z,now${libraries:+,-rpath-link,$libraries/lib}" \
    -DRDMASCOPE_GUI=OFF "${@:4}" >/dev/null
}

# Fails if a file needs a glibc newer than 2.28.
check_glibc() {
  local newest
  newest=$(readelf -V "$1" | sed -n 's/.*Name: GLIBC_2\.\([0-9]*\).*/\1/p' | sort -n | tail -n 1)
  ((${newest:-0} <= 28)) || { echo "$1 needs glibc 2.$newest." >&2; exit 1; }
}

# run_on_old_glibc ARCH LIBRARY_PATH PROGRAM ARG...: runs it under the loader and C library of glibc 2.28.
run_on_old_glibc() {
  local root emulator=()
  root=$(sysroot "$1")
  [[ $1 == "$(uname -m)" ]] || emulator=("qemu-$1")
  "${emulator[@]}" "$root/lib64/ld-2.28.so" --inhibit-cache --library-path "$root/lib64:$2" "${@:3}"
}
