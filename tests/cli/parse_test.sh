#!/bin/sh
# `hardframe parse` as a user meets it. cases_test.c covers the grammar.
set -eu
build=${BUILD:-build}
hardframe=$build/asan/hardframe
# A sanitizer's exit status must not pass for a refusal's.
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
checks=0

fail() {
    printf 'cli/parse: %s: %s\n' "$title" "$1" >&2
    head -c 2000 "$work/out" "$work/err" >&2
    exit 1
}

# given TITLE BYTES, with printf's escapes
given() {
    title=$1
    printf %b "$2" >"$work/in"
}

same() {
    checks=$((checks + 1))
    [ "$1" = "$2" ] || fail "got '$1', not '$2'"
}

# run EXIT-STATUS ARGUMENT...
run() {
    expected=$1
    shift
    status=0
    "$hardframe" "$@" <"$work/in" >"$work/out" 2>"$work/err" || status=$?
    same "exit $status from $*" "exit $expected from $*"
}

# is out|err TEXT, has out|err TEXT, json FILTER RESULT
is() { same "$(cat "$work/$1")" "$2"; }
has() { same "$(grep -F -m1 -o -- "$2" "$work/$1" | head -n 1)" "$2"; }
json() { same "$(jq -acs "$1" "$work/out")" "$2"; }
quoted() { same "$(sed -n 's/^     | //p' "$work/err")" "$1"; }
repeat() { head -c "$1" /dev/zero | tr '\0' "$2"; }

ok='HTTP/1.1 200 OK\r\n'
pear="${ok}Content-Length: 4\r\n\r\npear"
chunked="${ok}Transfer-Encoding: chunked\r\n\r\n"

# ---- Forms ----

given 'three responses' \
    "HTTP/1.1 100\r\n\r\n${chunked}2\r\nfi\r\n2\r\ng\n\r\n0\r\nSum: 7\r\n\r\nHTTP/1.0 404 Gone\r\n\r\nend"
run 0 parse
is out 'status   HTTP/1.1 100
ok       offsets 0 to 16; interim response

status   HTTP/1.1 200 OK
field    Transfer-Encoding: chunked
body     fig\n
trailer  Sum: 7
ok       offsets 16 to 90; 4-byte body in chunks; connection reusable

status   HTTP/1.0 404 Gone
body     end
ok       offsets 90 to 114; 3-byte body framed by the close; connection not reusable'
is err ''
cp "$work/out" "$work/text"
run 0 parse --list-kernels
kernels=$(cat "$work/out")
same "$(tail -n 1 "$work/out")" portable
for kernel in $kernels; do
    run 0 parse --kernel "$kernel" --split 7 -
    is out "$(cat "$work/text")"
done
run 0 parse --body
is out 'fig
end'
run 0 parse --json --first
json 'map(.status)' '[100,200]'
json '.[1] | [.fields, .trailers]' '[[["Transfer-Encoding","chunked"]],[["Sum","7"]]]'
(
    export POSIXLY_CORRECT=1
    run 0 parse "$work/in" --json
)
json 'map(.end)' '[16,90,114]'
run 0 parse --json -- "$work/in"
json length 3

given 'keys of a failure' ''
keys='"body_bytes","end","fields","framing","keep_alive"'
run 3 parse --json
json 'map(keys)' "[[$keys,\"reason\",\"start\",\"status\",\"trailers\",\"verdict\",\"version\"]]"
run 3 parse
has err 'offset 0: incomplete: the input is empty'

given 'a refused body' "${chunked}4\r\npear\r\nx"
run 1 parse --json
json '.[] | [.status, .framing, .body_bytes, .keep_alive, .end, .rule, .offset, .message > ""]' \
    '[200,"chunked",4,false,null,"chunk-size-syntax",56,true]'
is err ''
run 1 parse --body
is out pear
has err '[chunk-size-syntax]'

given 'a short body' "${ok}Content-Length: 9\r\n\r\npear"
run 3 parse
is err "<stdin>: offset 42: incomplete: the input ends after 4 of the body's 9 bytes"

given 'a protocol switch' 'HTTP/1.1 101 Go\r\nUpgrade: x\r\n\r\nother bytes'
run 0 parse --upgrade --method POST
has out 'offsets 0 to 31; what follows is another protocol'

# ---- Requests ----

get='GET / HTTP/1.1\r\nHost: a\r\n\r\n'
given 'three requests' "\r\nPUT /a\\\\b HTTP/1.1\r\nHost: a:080\r\nExpect: 100-continue\r\n\
Transfer-Encoding: chunked\r\n\r\n3\r\nfig\r\n0\r\nSum: 7\r\n\r\n\
CONNECT [::1]:443 HTTP/1.0\r\n\r\nGET / HTTP/1.0\r\n\r\n\r\n"
for kernel in $kernels; do
    run 0 parse --requests --kernel "$kernel" --split 5
    is out 'request  PUT /a\\b HTTP/1.1
field    Host: a:080
field    Expect: 100-continue
field    Transfer-Encoding: chunked
body     fig
trailer  Sum: 7
ok       offsets 2 to 107; 3-byte body in chunks; connection reusable

request  CONNECT [::1]:443 HTTP/1.0
ok       offsets 107 to 137; no body; connection not reusable

request  GET / HTTP/1.0
ok       offsets 137 to 155; no body; connection not reusable'
done
run 0 parse --requests --json
json 'map([.method, .form, .host, .port, .expects_continue])' \
    '[["PUT","origin","a",80,true],["CONNECT","authority","[::1]",443,false],["GET","origin",null,null,false]]'
run 0 parse --requests --json --first
json 'map(.target)' '["/a\\b"]'
run 0 parse --requests --body
is out fig

given 'a refusal in a later stream' 'GET / HTTP/1.0\r\n\r\nGET / HTTP/1.2\r\n\r\n'
run 1 parse --requests --json
json '.[1] | [.method, .host, .start, .rule, .offset, .answer]' '[null,null,18,"version-unsupported",31,505]'
run 1 parse --requests
has err 'offset 31: refused: '
has err 'send: status 505'
quoted 'GET / HTTP/1.2\r\n
             ^'

given 'no request' '\r\n'
run 3 parse --requests
has err 'offset 2: incomplete: the input holds no request'

# ---- Escaping ----

given 'escaping' 'HTTP/1.1 200 \0233[2J\r\nA: "\\\t\0377\r\n\r\n\033[2J\0\0177'
run 0 parse
has out 'status   HTTP/1.1 200 \x9b[2J'
has out 'field    A: "\\\t\xff'
has out 'body     \x1b[2J\x00\x7f'
run 0 parse --json
json '.[] | [.reason, .fields[0][1]]' '["\u009b[2J","\"\\\t\u00ff"]'

title='an escape at each place in values of each length'
jq -nc '[range(1; 50) as $size | range($size) as $at | ("\"", "\\", "\u00e9")
    | ("x" * $at // "") + . + ("y" * ($size - $at - 1) // "")] + ["\u00ff" * 30000]' >"$work/values"
jq -j '.[] | "HTTP/1.1 204\r\nA: \(.)\r\n\r\n"' "$work/values" | iconv -f utf-8 -t latin1 >"$work/in"
run 0 parse --json
same "$(jq -cs 'map(.fields[0][1])' "$work/out" | cksum)" "$(cksum <"$work/values")"

# ---- Diagnostics ----

given 'a diagnostic' "${ok}A: \0351\033[2J\r\nB: c\r\n\r\n"
run 1 parse "$work/in"
is out ''
has err "$work/in: offset 21: refused: "
has err '[field-value-control]'
has err ' why: '
has err ' see: RFC 911'
quoted 'A: \xe9\x1b[2J\r\n
       ^'

given 'a long line' "${ok}A: $(repeat 500 a)\01$(repeat 500 b)\r\n\r\n"
run 1 parse
quoted "...$(repeat 63 a)\\x01$(repeat 35 b)...
$(repeat 66 ' ')^"

title='a quoted line that straddles two reads of 128 KiB'
for size in 131000 131005 131008 131009 131010 131011 131012 131015; do
    given "$title" "$chunked$(printf %x "$size")\r\n$(repeat "$size" a)\r\n4;abcd\01efgh\r\n"
    run 1 parse --body
    quoted '4;abcd\x01efgh\r\n
      ^'
done

# hinted EXIT-STATUS TEXT BYTES [OPTION]
hinted() {
    given "the hint '$2'" "$3"
    run "$1" parse ${4:+"$4"}
    has err "$2"
}
hinted 1 'byte order mark' "\0357\0273\0277$pear"
hinted 1 'UTF-16' '\0377\0376H\0T\0'
hinted 1 'UTF-16' 'H\0T\0T\0P\0'
hinted 1 'CRLF into LF' 'HTTP/1.1 200 OK\nA: b\n\n'
hinted 1 'final newline' "$pear\n"
hinted 1 'CRLF into LF' 'GET / HTTP/1.1\nHost: a\n\n' --requests
hinted 1 'final newline' "$get\n" --requests
hinted 1 'add --requests' "$get"
hinted 1 'leave out --requests' "$pear" --requests
hinted 1 '--http1.1' 'HTTP/2 200 \r\n\r\n'
hinted 1 'de-chunked' "$chunked<html>"
hinted 3 '--method HEAD' "${ok}Content-Length: 4\r\n\r\n"
hinted 1 '--method HEAD' "$chunked$chunked"
hinted 1 '--method HEAD' "${ok}Content-Length: 9\r\n\r\n$chunked"
run 1 parse --json
json '.[-1].hint | contains("--method HEAD")' true
for bytes in "${ok}A: b\nC: d\r\n\r\n" "$pear\r\n$pear" "${chunked}1\r\na\r\n<"; do
    given 'no hint when the server is at fault' "$bytes"
    run 1 parse --json
    json '.[-1].hint' null
done

# ---- Usage and file errors ----

# trouble TEXT ARGUMENT...
trouble() {
    text=$1
    shift
    run 2 "$@"
    is out ''
    has err "$text"
}
given 'usage' "$pear"
trouble 'Usage:'
trouble "'fetch' is not a command" fetch
trouble 'hardframe parse --help' parse --unknown
trouble 'hardframe parse --help' parse --method
trouble '--unknown is not supported' parse --unknown=secret
trouble '--max-trailers takes a whole number' parse --max-trailers 0
trouble 'cannot be used together' parse --json --body
trouble 'cannot be used with --requests' parse --method GET --requests
trouble 'cannot be used with --requests' parse --requests --upgrade
trouble "no kernel 'mmx'" parse --kernel mmx
trouble 'only one FILE' parse a b
trouble 'write HEAD' parse --method head
trouble 'write CONNECT' parse --method Connect
trouble 'takes a token' parse --method 'G T'
trouble 'takes a token' parse --method ''
trouble '--max-head takes a whole number' parse --max-head 4294967297
for split in 0 -1 +1 ' 1' 1k '' 99999999999999999999; do
    trouble '--split takes a whole number' parse --split "$split"
done
for kernel in avx2 avx512 neon; do
    echo "$kernels" | grep -qx "$kernel" || trouble 'cannot run' parse --kernel "$kernel"
done
trouble "cannot read $work/absent" parse "$work/absent"
trouble "cannot read $work" parse --json "$work"
for command in '' parse; do
    run 0 ${command:+"$command"} --help
    has out "Usage: hardframe $command"
    run 0 ${command:+"$command"} --version
    same "$(sed -E 's/ \((Open|Boring)SSL.+\)$/, on a library/' "$work/out")" \
        "hardframe $(sed -n 's/^#define HF_VERSION "\(.*\)"/\1/p' parser/hardframe.h), on a library"
done

given 'a limit above the default' "${ok}A: $(repeat 300000 a)\r\n\r\n"
run 1 parse
has err '[head-too-large]'
run 0 parse --max-head 400000 --json
json '.[].fields[0][1] | length' 300000

title='a full disk ends even an endless input'
for form in --json --body --split=9 --help; do
    status=0
    yes "$(printf %b "${ok}Content-Length: 2\r\n\r\na")" |
        "$hardframe" parse "$form" >/dev/full 2>"$work/err" || status=$?
    same "$status" 2
    has err 'cannot write to standard output'
done

# ---- Pipes. A timeout only ends a hang. ----

title='results arrive, and a refusal ends the command, while the pipe is open'
mkfifo "$work/to" "$work/from"
timeout 60 "$hardframe" parse --body "$work/to" >"$work/from" 2>"$work/err" &
exec 4<"$work/from" 3>"$work/to"
printf %b "$pear" >&3
same "$(head -c 4 <&4)" pear
printf 'HTTX' >&3
status=0
wait $! || status=$?
exec 3>&- 4<&-
same "$status" 1
quoted 'pearHTTX
       ^'

title='fields of every size are whole, wherever the output buffer ends'
awk 'BEGIN {
    for (n = 0; n < 30000; n++) {
        value = substr("abcdefghijklmnopqrstuvwxyz0123456789", 1, n % 37) (n % 7 ? "" : "\"")
        print "n" n ": " value >"/dev/stderr"
        printf "%sn%d: %s\r\n%s", n % 100 ? "" : "HTTP/1.1 204 \r\n", n, value, n % 100 < 99 ? "" : "\r\n"
    }
}' >"$work/in" 2>"$work/fields"
run 0 parse
same "$(sed -n 's/^field    //p' "$work/out" | cksum)" "$(cksum <"$work/fields")"
run 0 parse --json
same "$(jq -r '.fields[] | join(": ")' "$work/out" | cksum)" "$(cksum <"$work/fields")"

given 'a pipe is widened, so that 200 KB needs no reader' "${ok}\r\n$(repeat 200000 a)"
exec 3<>"$work/from"
timeout 60 "$hardframe" parse --body "$work/in" >&3 || fail 'the pipe filled'
same "$(head -c 200000 <&3 | tr -d a)" ''
exec 3>&-

measured() { env time -f %M -a -o "$work/peaks" "$build/hardframe" parse "$@"; }
# `yes` adds the last LF of each chunk and of each head.
chunks() {
    printf %b "$chunked"
    yes "$(printf '3e8\r\n%s\r' "$(repeat 1000 a)")" | head -c $((1007 * 200000))
    printf '0\r\n\r\n'
}
heads() { yes "$(printf '%s\r\n\r' "$1")" | head -n 2000000; }

title='200 MB of chunks, and a million messages each way, in 8 MiB of memory'
same "$(chunks | measured --body | wc -c)" 200000000
same "$(chunks | measured --json | jq -c '[.verdict, .body_bytes]')" '["ok",200000000]'
same "$(heads 'HTTP/1.1 204' | measured | grep -c '^ok')" 1000000
same "$(heads 'GET / HTTP/1.0' | measured --requests | grep -c '^ok')" 1000000
same "$(awk '/^[0-9]+$/ && $1 < 8192' "$work/peaks" | wc -l)" 4

title='the demo'
same "$(client/cli/demo.sh "$hardframe" | grep -c -e '^ok ' -e ': refused: ')" 2
client/cli/demo.sh true >"$work/out" 2>"$work/err" && fail 'it passes with no refusal'

echo "cli/parse: $checks checks passed"
