#!/bin/sh
# Each planted bug still applies to exactly one place in the parser.
set -eu

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

fail() {
    echo "planted bugs: $1" >&2
    exit 1
}

plant() {
    awk -v wanted="$1" -v folder="$2" -f fuzz/planted/bugs.awk fuzz/planted/bugs/*.txt \
        >"$scratch/planted"
}

awk -f fuzz/planted/bugs.awk fuzz/planted/bugs/*.txt >"$scratch/list"
count=$(wc -l <"$scratch/list")
[ "$count" -ge 30 ] || fail "there are only $count"

while read -r bug file kernel target; do
    plant "$bug" parser || fail "update $bug in fuzz/planted/bugs/"
    ! cmp -s "$scratch/planted" "parser/$file" || fail "$bug changes nothing"
    [ "$kernel" = portable ] || [ -f "parser/kernel_$kernel.c" ] ||
        fail "$bug needs an unknown kernel, so it would never run"
    [ -f "fuzz/targets/${target%_[s3]*}.c" ] || fail "$bug needs an unknown target"
done <"$scratch/list"

# Planting does fail when the text is missing or ambiguous.
read -r bug file _ <"$scratch/list"
: >"$scratch/$file"
! plant "$bug" "$scratch" 2>/dev/null || fail "$bug applies to an empty file"
cat "parser/$file" "parser/$file" >"$scratch/$file"
! plant "$bug" "$scratch" 2>/dev/null || fail "$bug applies though its text is there twice"

echo "planted bugs: all $count apply"

awk -f fuzz/planted/bugs.awk tests/proofs/bugs/*.txt >"$scratch/list"
while read -r bug _; do
    awk -v wanted="$bug" -v folder=parser -f fuzz/planted/bugs.awk tests/proofs/bugs/*.txt \
        >/dev/null || fail "update $bug in tests/proofs/bugs/"
done <"$scratch/list"
