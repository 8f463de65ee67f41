#!/bin/sh
# What make does with BORINGSSL_DIR, shown on a folder of empty files. Nothing is compiled.
set -eu
unset MAKEFLAGS MAKELEVEL MFLAGS
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

plan() { make -n TLS=boringssl BUILD="$work/out" BORINGSSL_DIR="$work" >"$work/plan" 2>&1; }
fail() {
    echo "BORINGSSL_DIR: $1" >&2
    exit 1
}

mkdir "$work/build"
touch "$work/build/libssl.a" "$work/build/libcrypto.a"
plan || fail "static libraries are refused"
! grep -qF -- "-rpath,$work/build" "$work/plan" || fail "static libraries leave a run path"

touch "$work/build/libssl.so" "$work/build/libcrypto.so"
plan || fail "shared libraries are refused"
grep -qF -- "-rpath,$work/build" "$work/plan" || fail "shared libraries get no run path"
