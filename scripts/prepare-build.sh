#!/usr/bin/env bash
# Installs the compilers, and gets one static RocksDB for the whole machine. Left to itself, Cargo would
# compile it again for each profile and each checkout, at up to an hour of CPU a time.
set -euo pipefail
source "$(dirname "$0")/lib.sh"
cd "$ROOT"

need_packages g++ libclang-dev curl jq

version=$(grep -A1 '^name = "librocksdb-sys"' Cargo.lock | sed -n 's/^version = ".*+\(.*\)"/\1/p')
library=$CACHE/rocksdb-$version
scratch=$library/scratch

fetch_rocksdb() {
  say "fetching RocksDB $version from conda-forge into $library"
  micromamba create --quiet --yes --prefix "$scratch" --override-channels --channel conda-forge \
    "rocksdb=$version=*default" 'libstdcxx-devel_linux-64>=14' >&2 || return
  # That build needs a newer C++ library than Debian's, and three compressors. This linker script answers
  # `-lstdc++` with all of them, statically, so that the binary does not depend on this folder.
  cp "$scratch"/lib/gcc/*/*/libstdc++.a "$library/libconda-stdc++.a" || return
  echo 'GROUP(-l:libconda-stdc++.a -l:libsnappy.a -l:libzstd.a -l:libz.a)' >"$library/libstdc++.a"
  cp "$scratch/lib/librocksdb.a" "$scratch/"
}

compile_rocksdb() {
  say "compiling RocksDB $version into $library, once for this machine (with micromamba, it is fetched instead)"
  rm -f "$library/libstdc++.a"
  ROCKSDB_COMPILE=1 cargo build --locked --release --package librocksdb-sys --target-dir "$scratch"
  mv "$scratch"/release/build/librocksdb-sys-*/out/librocksdb.a "$scratch/"
}

mkdir -p "$library"
exec 9>"$library/lock"
flock 9
if [[ ! -f $library/librocksdb.a ]]; then
  if ! { [[ $(uname -sm) == "Linux x86_64" ]] && command -v micromamba >/dev/null && fetch_rocksdb; }; then
    compile_rocksdb
  fi
  mv "$scratch/librocksdb.a" "$library/"
  rm -rf "$scratch"
fi
[[ ! -f $library/libstdc++.a ]] || need_packages libsnappy-dev libzstd-dev zlib1g-dev

# Plain `cargo` commands in this checkout, `cargo install --path .` among them, use the same library.
cat >.cargo/machine.toml <<TOML
# Written by scripts/prepare-build.sh.
[env]
ROCKSDB_LIB_DIR = "$library"
ROCKSDB_STATIC = "1"
TOML
