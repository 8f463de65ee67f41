#!/bin/sh
# `hardframe get --compressed`, and its limits.
set -eu
nginx_directives='
gzip on;
gzip_types text/plain;
location = /moved { return 302 /numbers; }
location /packed/ { gzip off; add_header Content-Encoding gzip; }'
. tests/cli/get_support.sh
numbers=$NGINX_ROOT/numbers packed=$NGINX_ROOT/packed
mkdir "$packed"
seq 100000 >"$numbers"
size=$(wc -c <"$numbers")

title="nginx's gzip"
get 0 --compressed -v "$nginx/moved"
same_file out "$numbers"
has err '> Accept-Encoding: gzip, deflate'
has err '< Content-Encoding: gzip'
has err "decoded to $size"
reported .body_bytes "$size"
get 0 --compressed -I "$nginx/numbers"
has out 'Content-Encoding: gzip'

title='nothing is asked for or decoded without it'
get 0 -v "$nginx/numbers"
lacks err gzip
get 0 -H 'Accept-Encoding: gzip' "$nginx/numbers"
reported .body_bytes "$(wc -c <out)"
gzip -d <out >unpacked
same_file unpacked "$numbers"

title='deflate, several members and an empty body'
serve "${ok}Content-Encoding: deflate\r\n\r\n" 'printf pear | gzip | tail -c +11 | head -c -8'
get 0 --compressed "$scripted"
is out pear
{ printf pear | gzip && printf plum | gzip; } >"$packed/two"
: >"$packed/empty"
get 0 --compressed "$nginx/packed/two" "$nginx/packed/empty"
is out pearplum
reported .body_bytes '8 0'

title='bytes after the compressed data'
{ gzip <"$numbers" && printf '<!-- cached -->'; } >"$packed/trailed"
get 0 --compressed "$nginx/packed/trailed"
same_file out "$numbers"
has err 'ignored 15 trailing bytes'
get 0 -s --compressed -o saved "$nginx/packed/trailed"
same_file saved "$numbers"
is err ''
reported '[.error, .ignored_bytes, (.message | contains("decoded in full"))]' '[null,15,true]'
serve "${ok}Content-Encoding: none\r\n\r\npear"
get 0 --compressed "$scripted"
is out pear

title='JSON that is called deflate starts with a whole raw stream'
serve "${ok}Content-Encoding: deflate\r\n\r\n{\n  \"fruit\": \"pear\"\n}"
fails decode --compressed "$scripted"
has err 'no checksum'

title='a bad body leaves -o as it was'
echo old >saved
gzip <"$numbers" >"$packed/whole"
head -c -1 "$packed/whole" >"$packed/cut"
echo pear >"$packed/plain"
fails decode --compressed -o saved "$nginx/packed/cut"
fails decode --compressed -o saved "$nginx/packed/plain"
serve "${ok}Content-Encoding: br\r\n\r\npear"
fails decode --compressed -o saved "$scripted"
is saved old

title='one limit before decoding, and one after'
wire=$(wc -c <"$packed/whole")
set -- --compressed "$nginx/packed/whole"
get 0 --max-filesize "$wire" --max-decoded "$size" "$@"
fails too-large --max-filesize $((wire - 1)) "$@"
fails too-large --max-decoded $((size - 1)) "$@"
reported .body_bytes "$(wc -c <out)"
refused '--max-decoded takes a size' --max-decoded much "$@"

title='progress counts what Content-Length counts'
on_terminal "-o saved $*"
has out '100%  received'

title='a 10 GB bomb is refused in under 16 MiB'
head -c 10000000 /dev/zero | gzip >member
yes member | head -n 1000 | xargs cat >"$packed/bomb"
fails too-large --compressed -o /dev/null "$nginx/packed/bomb"
reported '.body_bytes < 80000000' true
status=0
env time -qf %M -o peak "$BUILD/hardframe" get --compressed "$nginx/packed/bomb" >/dev/null 2>err ||
    status=$?
same "$status" 1
has err '[too-large]'
same "$(($(cat peak) < 16384))" 1
get 0 --compressed -I "$nginx/packed/bomb"

title='--max-decoded 0 lifts the limit'
yes member | head -n 10 | xargs cat >"$packed/large"
get 0 --compressed --max-decoded 0 -o /dev/null "$nginx/packed/large"
reported .body_bytes 100000000
finish
