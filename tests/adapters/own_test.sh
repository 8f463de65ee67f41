#!/bin/sh
# One C file outside the checkout is enough to score and to fuzz a parser, and its flaw shows.
set -eu
unset MAKEFLAGS MFLAGS MAKELEVEL

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# Under the loop's name in 0.1.0, which adapters may still use.
sed s/fuzz_read_messages/fuzz_read_responses/ fuzz/adapters/example.c >"$work/my.c"
head='HTTP/1.1 200 OK\r\nContent-Length: '
printf '%b' "${head}2\r\n\r\nhi${head}0\r\n\r\n" >"$work/plain"
printf '%b' "${head}010\r\n\r\n0123456789" >"$work/octal"
printf '%b' "${head}+2\r\n\r\nhi" >"$work/signed"

fail() {
    cat "$work/log" >&2
    echo "adapters/own: $1" >&2
    exit 1
}

build() {
    make -s ADAPTER="$work/my.c" "$@" >"$work/log" 2>&1 || fail "make $* failed"
}

logged() {
    grep -qE "$1" "$work/log" || fail "expected: $1"
}

# The fuzz target, with no engine.
target=$BUILD/fuzz/bin/own.replay
passes() {
    "$target" "$work/$1" >"$work/log" 2>&1 || fail "$1 is a finding"
}
differs() {
    if ("$target" "$work/$1" || exit) >"$work/log" 2>&1; then fail "$1 is not a finding"; fi
    logged "unlisted-difference: message 0 differs in $2"
}

build scoreboard LIST=1
logged '^Parsers: hardframe .*, toy 1$'
logged '^toy: content-length.txt:.*: ok, not refused$'
if grep -q '^Requests' "$work/log"; then fail "the toy is given requests"; fi

build "$target"
passes plain
differs signed response/content-length-syntax
differs octal response/framed-otherwise/length
logged '^  framing \?, '

echo response/content-length-syntax >"$work/baseline"
build "$target" BASELINE="$work/baseline"
passes signed
differs octal response/framed-otherwise/length

build "$target" COMPARE=all
passes plain
differs signed verdict

build "$target" ADAPTER_FLAGS=-DTOY_BASE=10
passes octal

build "$target" ADAPTER="$work/my.c tests/adapters/toy_ledger.c"
passes octal
passes signed

build "$BUILD/adapter"
if "$BUILD/hardframe-diff" --inputs 500 "$BUILD/adapter" >"$work/log"; then fail "it passes"; fi
logged '^response/framed-otherwise/length,'

echo "adapters/own: the example's flaw is found, and can be mended or listed"
