#!/bin/sh
# hardframe-diff names each flaw of a toy parser, outlives a broken adapter, and keeps a baseline.
# shellcheck disable=SC2016 # The adapters in quotes expand their own variables.
set -eu

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
tool=$BUILD/hardframe-diff
in_c=$BUILD/asan/toy
child=$BUILD/toy-child

fail() {
    cat "$work/log" >&2
    echo "adapters/diff: $1" >&2
    exit 1
}

# Usage: exits STATUS ARGUMENT...
exits() {
    wanted=$1 status=0
    shift
    "$tool" --json "$work/json" --junit "$work/xml" "$@" >"$work/log" 2>&1 || status=$?
    [ "$status" = "$wanted" ] || fail "$* ended with $status"
}

logged() {
    grep -qE "$1" "$work/log" || fail "expected: $1"
}

json_is() {
    [ "$(jq -r "$1" "$work/json" | paste -sd ' ')" = "$2" ] || fail "expected $1 to be $2"
}

# Usage: finds FLAW CLASS... The inputs are the first of a default run.
finds() {
    export TOY_FLAWS="$1"
    shift
    for toy in "$in_c" "$child"; do
        exits 1 --inputs 1500 --timeout 60 "$toy"
        json_is '[.classes[].wire | length] | max < 90' true
        json_is '.classes[].class' "$*"
    done
}

both=transfer-encoding-with-length
finds length-beats-chunked request/$both response/$both
finds first-length-wins response/content-length-conflict request/content-length-repeated \
    request/content-length-repeated/as-rfc
finds lengths-wrap request/content-length-too-large response/content-length-too-large
finds narrow-length request/cut-short/length response/cut-short/length
finds chunked-beats-length request/$both/as-rfc response/$both/as-rfc
json_is '.classes[].rfc' 'permits permits'

# With default settings, the sound toy passes and the three flaws do not hide each other.
export TOY_FLAWS=
exits 0 --inputs 1500 "$in_c"
exits 0 "$child"
export TOY_FLAWS=length-beats-chunked,first-length-wins,lengths-wrap
exits 1 "$child"
json_is '.classes[] | select(.direction == "response") | .class, .rfc' \
    "response/$both forbids response/content-length-conflict forbids response/content-length-too-large forbids"
json_is '[.classes[].theirs[] | keys[]] | unique[]' 'body verdict'

# From here on the tool runs under the sanitizers.
tool=$BUILD/asan/hardframe-diff

export TOY_FLAWS=chunked-beats-length
baseline=$work/baseline
exits 2 --baseline "$baseline" "$child"
printf '\357\273\277# Mine\r\n\r\n  request/obs-fold\t# with no line ending' >"$baseline"
exits 0 --inputs 1500 --baseline "$baseline" --accept "$child"
exits 0 --inputs 1500 --baseline "$baseline" "$child"
logged 'not seen: request/obs-fold$'
logged ' 0 new and 2 known '
[ "$(xmllint --xpath 'count(//skipped)' "$work/xml")" = 2 ] || fail "known classes are not skipped"
export TOY_FLAWS=length-beats-chunked
exits 1 --inputs 1500 --baseline "$baseline" "$child"
echo 'request/a request/b' >>"$baseline"
exits 2 --baseline "$baseline" "$child"
logged 'baseline:6: expected one class'

# Usage: breaks CLASS CODE [TIMEOUT]. The adapter runs the code for any input with "HTTP/1.1 " in it.
breaks() {
    exits 1 --inputs 3 --timeout "${3:-60}" sh -c 'echo "parser <&\"> no-requests"
        while read -r number _ hex _; do
            case $hex in *485454502f312e3120*) '"$2"' ;; *) echo "$number" ;; esac
        done'
    json_is '.inputs, .classes[].class' "3 response/$1"
    xmllint --noout "$work/xml"
    if LC_ALL=C grep -q '[^ -~]' "$work/log" "$work/json" "$work/xml"; then fail "raw bytes"; fi
}
breaks crash 'printf "]]></failure>\033[2J\377\0" >&2; kill -TERM $$'
json_is '.classes[].wire' 'HTTP/1.1 '
logged 'signal 15'
breaks hang 'sleep 100' 0.1
breaks bad-reply 'echo "$number ok body="'
breaks bad-reply 'echo "$number ok body= end=99999"'
breaks bad-reply 'printf "\377\033<\n"'
breaks bad-reply 'printf "%s\n\n" "$number"'

exits 2 "$work/absent"
logged 'No such file'
exits 2 sh -c 'echo parser a no-such-thing; cat'
exits 2 --inputs 3 sh -c 'echo parser a; while read -r number _; do echo "$number refused"; done'
logged 'shows nothing'

# Each case is exported, and each rule has its row.
"$tool" --cases >"$work/json"
[ "$(jq .name "$work/json" | wc -l)" = "$(cat spec/cases/*.txt | grep -c '^case ')" ] ||
    fail "cases are missing"
jq -r '.ours[].rule // empty' "$work/json" | sort -u >"$work/rules"
sed -n 's/^| `\([^`]*\)`.*/\1/p' spec/choices.md >"$work/rows"
if grep -vxFf "$work/rows" "$work/rules" >"$work/log"; then fail "spec/choices.md lacks these"; fi

echo "adapters/diff: each flaw has its class, and the sound toy passes"
