#!/bin/sh
# `hardframe get` when one request is not the end: redirects, retries and upgrades.
set -eu
# shellcheck disable=SC2016 # These are nginx's variables.
nginx_directives='
absolute_redirect off;
location = /a/one { return 301 two; }
location = /a/two { return 302 ../hello; }
location = /loop { return 302 /loop; }
location = /to { return 302 $arg_url; }
location = /own { if ($args != "tag[]=1&font=a|b") { return 301 "/own?tag[]=1&font=a|b"; } return 200 own; }
location = /keep { return 307 /upload/kept; }
location = /key { return 200 "key=$http_x_api_key authorization=$http_authorization"; }'
. tests/cli/get_support.sh
secure=https://127.0.0.1:$NGINX_TLS_PORT
statuses() { same "$(grep -ao 'HTTP/1.1 [0-9]\{3\}' "$1" | cut -d ' ' -f 2 | xargs)" "$2"; }

title='a chain is followed'
get 0 "$nginx/a/one"
is out 'hello world'
is err ''
reported '[.url, .final_url]' "[\"$nginx/a/one\",\"$nginx/hello\"]"
reported '[.status, .redirects, .unfollowed, .body_bytes, .reused]' '[200,2,null,12,true]'

title='every head is shown, and only the last body'
get 0 -iv "$nginx/a/one"
statuses out '301 302 200'
statuses err '301 302 200'
lacks out '<html>'
has out 'hello world'
has err "* following the redirect to $nginx/a/two"
reported .body_bytes 12
get 0 -Iv "$nginx/a/one"
has err '> HEAD /hello HTTP/1.1'
statuses out '301 302 200'
same "$("$hardframe" parse --method HEAD out | grep -c '^ok')" 3
attempt -i "$nginx/a/one" >/dev/full
is status 2
reported '[.error, .redirects]' '["io",0]'

# unfollowed STATUS REASON MESSAGE ARGUMENT...
unfollowed() {
    outcome="[$1,null,\"$2\",0]" message=$3
    shift 3
    get 1 "$@"
    reported '[.status, .error, .unfollowed, .body_bytes]' "$outcome"
    has err "$message"
    has report "$message"
    is out ''
}
title='the limit'
get 0 --max-redirs 2 "$nginx/a/one"
unfollowed 302 limit 'too many redirects' --max-redirs 1 "$nginx/a/one"
reported '[.final_url, .redirects]' "[\"$nginx/a/two\",1]"
unfollowed 302 limit 'too many redirects' "$nginx/loop"
reported .redirects 50
get 0 --max-redirs 0 -f "$nginx/a/one"
has out '301 Moved'
reported '[.status, .redirects, .message]' '[301,0,""]'
far=/hello
for _ in $(seq 51); do far="/to?url=$far"; done
get 0 --max-redirs -1 "$nginx$far"
reported .redirects 51
refused '--max-redirs takes a whole number' --max-redirs -2 "$nginx"
fails timeout-total --max-redirs -1 -m 0.2 "$nginx/loop"

title='redirects that cannot be followed'
unfollowed 302 downgrade --allow-downgrade -k "$secure/to?url=$nginx/hello"
get 0 -k --allow-downgrade "$secure/to?url=$nginx/hello"
is out 'hello world'
serve 'HTTP/1.1 302 Found\r\nContent-Length: 0\r\n\r\n'
unfollowed 302 no-location 'no Location' "$scripted"
serve "$(redirect 301 '/a\r\nLocation: /b')"
unfollowed 301 conflicting-locations conflict "$scripted"
serve "$(redirect 303 "ftp://$scripted_host/")"
unfollowed 303 bad-location 'not a valid http' "$scripted"
get 1 -i "$scripted"
statuses out 303
echo pear >fruit
unfollowed 307 body-not-replayable 'cannot be sent again' -T - "$nginx/keep" <fruit
get 0 -T fruit "$nginx/keep"
same_file "$NGINX_ROOT/upload/kept" fruit

title='-o is replaced only at the good end of a chain'
echo old >saved
get 1 -io saved "$nginx/loop"
get 1 -fo saved "$nginx/to?url=/absent"
serve "${ok}Content-Length: 8\r\n\r\npear"
fails truncated -o saved "$nginx/to?url=$scripted/cut"
reported '[.final_url, .redirects]' "[\"$scripted/cut\",1]"
is saved old
same "$(find . -name '.hardframe-*')" ''
get 0 -o saved "$nginx/a/one"
is saved 'hello world'

title='-X names the first method'
while read -r code first second sent; do
    serve "$pear"
    serve_once "$(redirect "$code" /next)"
    get 0 -v -X "$first" -d a=1 "$scripted"
    has err "> $second /next HTTP/1.1"
    has head "$second /next "
    is body "$sent"
    same "$(grep -c Content-Type head)" $((${#sent} > 0))
done <<END
301 POST GET
302 POST GET
302 PUT PUT a=1
303 DELETE GET
307 POST POST a=1
308 PATCH PATCH a=1
END

title='credentials stay with their origin'
set -- -u me:secret -H 'x-API-key: secret'
get 0 "$@" "$nginx/to?url=/key"
is out 'key=secret authorization=Basic bWU6c2VjcmV0'
serve "$(redirect 302 "$nginx/key")"
get 0 "$@" -A me "$nginx/to?url=$scripted/"
is head "$(printf 'GET / HTTP/1.1\nHost: %s\nUser-Agent: me\nAccept: */*' "$scripted_host")"
is out 'key= authorization='

title='URLs are read as browsers read them'
get 0 "$nginx/own"
is out own
reported '[.redirects, .final_url]' "[1,\"$nginx/own?tag[]=1&font=a|b\"]"
port=${scripted_host#*:}
while read -r location target host; do
    serve "$pear"
    serve_once "$(redirect 302 "$location")"
    get 0 --resolve "xn--n3h.test:$port:127.0.0.1" "$scripted/a/b"
    same "$(head -n 2 head)" "$(printf 'GET %s HTTP/1.1\nHost: %s' "$target" "$host:$port")"
done <<END
/docs\\\\page /docs/page 127.0.0.1
http:///$scripted_host/docs /docs 127.0.0.1
http:docs? /a/docs? 127.0.0.1
%2e%2E/\\0351\\tx\\0040y% /%E9x%20y% 127.0.0.1
//☃.test:$port / xn--n3h.test
END
serve "$(redirect 302 "$nginx\\\\@$scripted_host/../key")"
get 0 -v "$@" "$scripted"
is out 'key= authorization='
for start in http:/// http:/ http: "$(printf 'http:/\t/')"; do
    get 0 -v "${start}me:secret@127.0.0.1:$NGINX_PORT/key"
    is out 'key= authorization=Basic bWU6c2VjcmV0'
    lacks report secret
    lacks err secret
done
fails invalid-request "$nginx\\@$scripted_host/"

title='retries'
busy='HTTP/1.1 503 Busy\r\nConnection: close\r\nContent-Length: 4\r\n\r\nbusy'
for first in "$busy" ''; do
    serve "$pear"
    serve_once "$first"
    get 0 --retry 3 -v "$nginx/to?url=$scripted/"
    is out pear
    has err 'on try 2'
    reported '[.status, .retries, .redirects]' '[200,1,1]'
done
serve "$busy"
get 1 -f --retry 2 "$scripted"
reported '[.status, .retries]' '[503,2]'
for options in -L --retry=0 '--retry=2 -d a'; do
    # shellcheck disable=SC2086
    get 0 $options "$scripted"
    reported '[.status, .retries, .body_bytes]' '[503,0,4]'
done
serve "${ok}Content-Length: 8\r\n\r\npear"
fails truncated --retry 2 "$scripted"
is out pear
refused '--retry takes a whole number' --retry often "$scripted"

title='what follows a 101 is the body'
switch='HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: fruit\r\n\r\n'
set -- -H 'Connection: upgrade' -H 'Upgrade: fruit' "$scripted"
serve "${switch}pear" 'until grep -q pear out; do sleep 0.02; done; printf plum'
get 0 -i "$@"
is out "$(printf %b "${switch}pearplum")"
reported '[.status, .body_bytes]' '[101,8]'
serve "${switch}pear" "$hang"
fails protocol "$scripted"
get 0 -I "$@"
is out "$(printf %b "$switch")"
fails timeout-stall --stall-timeout 0.2 "$@"
fails timeout-total --stall-timeout 0 -m 0.2 "$@"
fails too-large --max-filesize 3 "$@"
finish
