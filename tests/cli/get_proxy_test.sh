#!/bin/sh
# Where `hardframe get` connects: proxies, and the address policy.
set -eu
# shellcheck disable=SC2016 # These are nginx's variables.
nginx_directives='
location = /to { return 302 $arg_url; }
location = /seen { return 200 "[$http_proxy_authorization$http_authorization]"; }'
. tests/cli/get_support.sh
secure=https://127.0.0.1:$NGINX_TLS_PORT
start_tinyproxy 'BasicAuth me secret' "ConnectPort $NGINX_TLS_PORT"
proxy=127.0.0.1:$TINYPROXY_PORT
login=http://me:secret@$proxy
ca=--cacert=$CERTIFICATES/ca.pem

# proxied LINES: the requests that tinyproxy has had since the last look.
seen=0
proxied() {
    sed -n 's/.*Request ([^)]*): \(.*\) HTTP.*/\1/p' "$TINYPROXY_LOG" >requests
    same "$(tail -n +$((seen + 1)) requests | xargs)" "$1"
    seen=$(wc -l <requests)
}
hidden() {
    cat out err report >shown
    lacks shown secret
    lacks shown bWU6c2VjcmV0
}
tunnel="CONNECT 127.0.0.1:$NGINX_TLS_PORT"

title='absolute form and CONNECT, with credentials for the proxy alone'
get 0 -v -x "$login" "$ca" "$nginx/seen" "$secure/seen" "$secure/seen"
is out '[][][]'
reported .reused 'false false true'
proxied "GET $nginx/seen $tunnel"
hidden
get 0 -v --proxy "$proxy" -U me:secret "$ca" "$nginx/to?url=$secure/seen"
is out '[]'
proxied "GET $nginx/to?url=$secure/seen $tunnel"
hidden
fails certificate -x "$login" "$secure/hello"
proxied "$tunnel"

title="a refusal is the proxy's error, not the URL's status"
for url in "$nginx/hello" "$secure/hello"; do
    for through in "$proxy" "me:not-secret@$proxy"; do
        fails proxy -v -x "$through" "$ca" "$url"
        reported .status null
        is out ''
        hidden
    done
done
proxied "GET $nginx/hello GET $nginx/hello $tunnel $tunnel"
fails proxy -x "$login" "$ca" "https://127.0.0.1:$NGINX_TLS12_PORT/"
has err 403
get 0 -x "$login" "$nginx/absent"
reported .status 404
proxied "CONNECT 127.0.0.1:$NGINX_TLS12_PORT GET $nginx/absent"

title='-U takes any bytes, and replaces those of -x'
serve "$pear"
get 0 -x "http://a:b@$scripted_host" --proxy-user 'me:@/%41:#' "$nginx/a"
has head "GET $nginx/a HTTP/1.1"
has head "Proxy-Authorization: Basic $(printf %s 'me:@/%41:#' | base64)"

title='a redirect to a host that bypasses the proxy takes no credentials along'
get 0 -x "$login" --noproxy "$scripted_host" "$nginx/to?url=$scripted/direct"
has head 'GET /direct '
lacks head authorization
proxied "GET $nginx/to?url=$scripted/direct"

title='the environment'
set -- "$ca" "$nginx/hello" "$secure/hello"
export http_proxy="$login"
get 0 "$@"
proxied "GET $nginx/hello"
unset http_proxy
export https_proxy="$login" HTTP_PROXY="$login"
get 0 "$@"
proxied "$tunnel"
get 0 -x '' "$@"
export no_proxy=a.test,127.0.0.0/8
get 0 "$@"
get 0 -x "$login" "$@"
proxied ''
get 0 --noproxy '' "$@"
proxied "$tunnel"
unset no_proxy HTTP_PROXY https_proxy
export all_proxy="$login" http_proxy=
get 0 "$@"
proxied "GET $nginx/hello $tunnel"
unset all_proxy http_proxy

title='a proxy that cannot be used is not skipped'
export ALL_PROXY="socks5://me:secret@$proxy"
refused 'SOCKS and HTTPS proxies are not supported' "$@"
has err ALL_PROXY
hidden
get 0 -x '' "$@"
export http_proxy="$login" https_proxy="$login"
get 0 "$@"
proxied "GET $nginx/hello $tunnel"
unset ALL_PROXY http_proxy
https_proxy=socks5://me:secret@$proxy
refused 'https_proxy or HTTPS_PROXY: expected a proxy' "$@"
hidden
unset https_proxy
for bad in "https://me:secret@$proxy" "me:secret/x@$proxy"; do
    refused '-x: expected a proxy' -x "$bad" "$@"
    hidden
done
refused 'needs a proxy from -x' -U me:secret "$@"
hidden
refused '-U takes USER:PASSWORD' -x "$proxy" -U me "$@"

title='--public-only'
serve "$pear"
port=${scripted_host#*:}
for host in 127.0.0.1 127.1 2130706433 0x7f.1 '[::ffff:127.0.0.1]' a.test; do
    fails policy --public-only --resolve "a.test:$port:127.0.0.1" "http://$host:$port/"
    has err 'not a public address'
done
fails policy --public-only --allow-public-to-private "$scripted"
fails policy --public-only -x "$login" "$scripted"
has err 'through a proxy'
proxied ''
same "$(find . -name head)" ''

title='a proxy that has gone'
kill -KILL "$server_pid" # tinyproxy, the last to start
wait "$server_pid" 2>/dev/null || true
servers_running=${servers_running% *}
fails proxy -x "$login" "$nginx/hello"
hidden
finish
