#!/bin/sh
# With no llhttp, or one that the ledger does not describe, `make test` leaves out what needs it and
# says so. CI does not.
set -eu
# shellcheck source=tests/install/support.sh
. tests/install/support.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset MAKEFLAGS MAKELEVEL MFLAGS REQUIRE_PEERS

plan() { make -n BUILD="$scratch/build" LLHTTP_DIR="$scratch" "$@" checks 2>&1; }

shows 'Not tested.*llhttp is missing' plan
! plan REQUIRE_PEERS=1 >/dev/null || fail 'CI would pass without llhttp'

mkdir "$scratch/include"
printf '#define LLHTTP_VERSION_%s %s\n' MAJOR 99 MINOR 0 PATCH 1 >"$scratch/include/llhttp.h"
shows 'Not tested.*llhttp is 99\.0\.1' plan
shows 'corpus/llhttp' plan REQUIRE_PEERS=1
echo 'peers: a new or missing llhttp is left out, except in CI'
