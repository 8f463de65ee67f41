#!/bin/sh
# What `hardframe get` sends, and what it refuses to.
set -eu
. tests/cli/get_support.sh
agent="hardframe/$("$hardframe" --version | cut -d ' ' -f 2)"

title='defaults'
serve "$pear"
get 0 -L "$scripted/a b?c#d"
is out pear
is err ''
is head "GET /a%20b?c HTTP/1.1
Host: $scripted_host
User-Agent: $agent
Accept: */*"

title='fields are added, removed and sent empty'
get 0 "$scripted_host" -H 'accept:' -H 'Empty;' --header 'A: 1;2' -HA:3 -H 'Host: b.test' -A me
is head "$(printf 'GET / HTTP/1.1\nEmpty: \nA: 1;2\nA: 3\nHost: b.test\nUser-Agent: me')"

title='data'
printf '\357\273\277b=2\r\n3\n' >text
get 0 "$scripted" -d a=1 --data @text --data-raw @c
is body 'a=1&b=23&@c'
has head 'POST / '
has head 'Content-Type: application/x-www-form-urlencoded'
get 0 "$scripted" --data-binary @text -X PATCH -H 'content-type: a/b'
same_file body text
has head 'PATCH / '
lacks head urlencoded
seq 100000 >numbers
seq 100000 | get 0 "$scripted" --data-binary @-
same_file body numbers
get 0 "$scripted" -d ''
has head 'Content-Length: 0'
printf 'a\0=\0' >wide
refused 'holds NUL' "$scripted" -d @wide
refused 'cannot read absent: No such file' "$scripted" -d @absent
refused 'cannot read .: Is a directory' "$scripted" --data-binary @.

title='uploads'
cp numbers 'a #1?%41.txt'
get 0 -T "$work/a #1?%41.txt" "$nginx/upload/" "$nginx/upload/deep/?q" "$nginx/upload/named"
for stored in 'a #1?%41.txt' 'deep/a #1?%41.txt' named; do
    same_file "$NGINX_ROOT/upload/$stored" numbers
done
get 0 -T text "$scripted"
has head 'PUT /text '
get 0 -T - "$scripted/" <numbers
has head 'PUT / '
same_file body numbers
mkfifo pipe
timeout 120 sh -c 'cat numbers >pipe' &
get 0 --upload-file pipe "$nginx/upload/"
same_file "$NGINX_ROOT/upload/pipe" numbers
refused 'cannot read absent' -T absent "$scripted"
refused 'Is a directory' -T . "$scripted"
echo a | refused 'takes one URL' -T - "$scripted" "$scripted"

title='a slow writer is not a stall'
{ echo a && sleep 4 && echo b; } | get 0 -T - --stall-timeout 3 "$nginx/upload/slow"
is "$NGINX_ROOT/upload/slow" "$(printf 'a\nb')"

title='a silent writer neither outlasts -m nor hides an early answer'
exec 3<>pipe
get 1 -T - -m 0.3 "$nginx/upload/never" <pipe
reported .error '"timeout-total"'
get 1 -d @- -m 0.3 "$scripted" <pipe
reported .error '"timeout-total"'
serve 'HTTP/1.1 413 No\r\nContent-Length: 0\r\n\r\n' "$hang"
get 0 -T - "$scripted" <pipe
reported .status 413
has head 'Transfer-Encoding: chunked'
exec 3>&-

title='a yes to part of an upload fails'
serve '' "printf '${ok}Content-Length: 0\r\n\r\n'; head -c 1000000 >/dev/null"
fails io -f -T - "$scripted" </dev/zero
has err 'the upload is cut short'
reported .status 200

title="curl's flags that change nothing, and those that would"
get 0 -gNsSLq1# --globoff --no-buffer --http1.1 --no-progress-meter --tlsv1.2 --basic "$nginx/hello"
is out 'hello world'
on_terminal "--no-progress-meter -o saved $nginx/hello"
is out ''
refused '--http2 is not supported' --http2 "$scripted"
refused '--tlsv1.3 is not supported' --tlsv1.3 "$scripted"
refused '-O is not supported' -sO "$scripted"
refused '-H @FILE is not supported' -H @text "$scripted"
refused '--http1.1 takes no value' --http1.1=yes "$scripted"
refused '--max is short for more than one option' --max 1 "$scripted"

title='credentials are sent, and never shown'
serve "$pear"
hidden() {
    cat err report >shown
    lacks shown secret
    lacks shown bWU6c2VjcmV0
}
get 0 -v -u me:secret "$scripted"
has head 'Authorization: Basic bWU6c2VjcmV0'
has err '> Authorization: [hidden]'
hidden
get 0 -v "http://me:secret@$scripted_host/@a"
has head 'Authorization: Basic bWU6c2VjcmV0'
reported .url "\"$scripted/@a\""
hidden
get 0 -v -u me:other -H 'Authorization: Bearer secret' -H 'Cookie: secret' "$scripted"
has head 'Authorization: Bearer secret'
hidden
get 1 "http://me:secret/x@$scripted_host" "ftp://me:secret@$scripted_host" "me:secret#@$scripted_host"
hidden
for slip in --usr=me:secret -Zsecret '-HAuthorization Bearer secret' '-HBearer secret: a' \
    --cert=absent:secret; do
    get 2 "$scripted" "$slip"
    hidden
done

title='a refused request sends nothing'
serve "$pear"
refused "-H A: the field's value holds CR" "$scripted" -H "$(printf 'A: b\r\nC: d')"
reported .error '"invalid-request"'
refused 'not a token' "$scripted" -H 'A b: c'
refused "the client's to write" "$scripted" -H 'Content-Length: 1'
refused 'cannot remove Host' "$scripted" -H 'Host:'
refused "-H takes 'Name: value'" "$scripted" -H 'A'
refused '-X: the method' "$scripted" -X 'GET /'
refused '-u: the credentials' "$scripted" -u "$(printf 'a:b\nc')"
refused 'USER:PASSWORD' "$scripted" -u me </dev/null
refused 'no URL'
refused '-d and -T' "$scripted" -d a -T text
refused '-I sends no body' "$scripted" -I -d a
refused '-o takes one URL' "$scripted" "$scripted" -o saved
refused '-T takes one FILE' "$scripted" -T text -T text
refused 'same file' "$scripted" -o report
refused '--key needs --cert' "$scripted" --key text
refused '-m needs a value' "$scripted" -m
for seconds in -1 1s 1,5 nan . '' 99999999; do
    refused '--max-time takes seconds' "$scripted" -m "$seconds"
done
for size in 1.5M 1KB -1 99999999999T; do
    refused '--max-filesize takes a size' "$scripted" --max-filesize "$size"
done
same "$(find . -name head)" ''

title='a bad URL does not stop the others'
get 1 "$nginx/hello" "ftp://$scripted_host/" 'http:/' "$(printf '%s/\r\033' "$nginx")" '' "$nginx/hello"
bad='[null,"invalid-request",false]'
reported '[.status, .error, .reused]' "[200,null,false] $bad $bad $bad $bad [200,null,true]"
is out "$(printf 'hello world\nhello world')"
has err '/\r\x1b'

title='the report keeps a URL as it was typed'
get 0 "$(printf '%s/\303\251\360\237\215\220\377"' "$scripted_host")"
reported .url "\"$scripted_host/\\u00e9\\ud83c\\udf50\\u00ff\\\"\""
reported .final_url "\"$scripted/%C3%A9%F0%9F%8D%90%FF%22\""
reported '[.message, .redirects, .body_bytes, .secured_ms, .done_ms >= .head_ms]' '["",0,4,null,true]'

title='help'
get 0 --help
has out 'Usage: hardframe get'
finish
