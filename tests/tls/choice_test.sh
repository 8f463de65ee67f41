#!/bin/sh
# Which TLS library make chooses, shown on folders of empty files. Nothing is compiled.
# shellcheck disable=SC2015 # Either condition may fail the check.
set -eu
unset MAKEFLAGS MAKELEVEL MFLAGS TLS BORINGSSL_DIR
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "$0: $1" >&2
    exit 1
}
plan() { make -n BUILD="$work/out" "$@" >"$work/plan" 2>&1; }
planned() { grep -qF -- "$1" "$work/plan"; }

plan || fail 'there is no default'
! planned android && ! planned boringssl || fail 'the default is not OpenSSL'
! plan TLS=boringssl && planned 'make boringssl' || fail 'a missing BoringSSL is not reported'
plan TLS=android && planned /usr/include/android || fail "Debian's copy cannot be asked for"

mkdir -p "$work/out/boringssl/lib"
plan && planned "-L$work/out/boringssl/lib" || fail "what 'make boringssl' built is not used"
plan TLS=openssl && ! planned boringssl || fail 'TLS=openssl is ignored'

mkdir "$work/build"
touch "$work/build/libssl.a" "$work/build/libcrypto.a"
plan BORINGSSL_DIR="$work" && planned "-L$work/build" || fail 'BORINGSSL_DIR is not used'
! planned "-rpath,$work/build" || fail 'static libraries leave a run path'

touch "$work/build/libssl.so" "$work/build/libcrypto.so"
plan BORINGSSL_DIR="$work" && planned "-rpath,$work/build" || fail 'shared libraries get no run path'
