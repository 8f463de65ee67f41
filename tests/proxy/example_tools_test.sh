#!/bin/sh
# The example proxy, with curl and wrk on one side, and nginx and Node on the other.
set -eu
BUILD=$(cd "${BUILD:-build}" && pwd)
. tests/support/servers.sh
. tests/cli/assertions.sh
back_end=$PWD/tests/proxy/back_end.js
work=$(mktemp -d)
trap 'stop_servers; rm -rf "$work"' EXIT

# start NAME COMMAND...: for a server that logs its port first. Sets $port.
start() {
    mkdir "$1"
    folder=$1
    shift
    launch_server "$folder" "$folder/log" "$@"
    port=$(sed -n 's/^listening on //p' "$folder/log")
}

# fetch ARGUMENT...: leaves the heads and trailers in `out`.
fetch() { curl -q -sS --max-time 120 -D out -o body "$@" 2>err || fail 'curl failed'; }

load() {
    wrk -t 1 -c 20 -d 1s --timeout 60s "$@" >out 2>err
    same "$(awk '/ requests in / { print ($1 > 0) }' out)" 1
    lacks out 'Socket errors'
    lacks out 'Non-2xx'
}

# nginx sends chunks whenever it has a trailer to add.
# shellcheck disable=SC2016 # The variable is nginx's.
start_nginx '
    add_header Connection X-Private always;
    add_header X-Private secret always;
    add_header X-Connection "$connection" always;
    location /chunked/ {
        add_trailer X-Sum 42;
        add_trailer X-Private secret;
        add_header Connection X-Private;
    }
    location /small/ { client_max_body_size 1k; }
    location /brief { keepalive_requests 3; return 200; }'
cd "$work"
seq 1000000 >large
mkdir "$NGINX_ROOT/chunked"
ln -s "$work/large" "$NGINX_ROOT"
ln -s "$work/large" "$NGINX_ROOT/chunked"
start to-nginx "$BUILD/examples/reverse_proxy" 0 "$NGINX_PORT"
nginx=http://127.0.0.1:$port
start node node "$back_end"
start to-node "$BUILD/examples/reverse_proxy" 0 "$port"
node=http://127.0.0.1:$port

title='a counted body'
fetch "http://127.0.0.1:$NGINX_PORT/hello"
has out 'X-Private: secret'
fetch "$nginx/large"
same_file body large
has out 'Via: 1.1 hardframe'
lacks out X-Private

title='HEAD'
fetch --head "$nginx/large"
has out "Content-Length: $(wc -c <large)"

title='chunks and trailers'
fetch "$nginx/chunked/large"
same_file body large
has out 'X-Sum: 42'
lacks out X-Private

title='HTTP/1.0'
fetch --http1.0 "$nginx/chunked/large"
same_file body large
lacks out Transfer-Encoding

title='keep-alive on both sides'
same "$(fetch -w '%{num_connects}' "$nginx/hello" -o body "$nginx/hello")" 10
same "$(grep '^X-Connection' out | uniq -c | awk '{ print $1 }')" 2
same "$(fetch -w '%{num_connects}' "$node" -o body "$node")" 10
same "$(grep '^X-Port' out | uniq -c | awk '{ print $1 }')" 2

for framing in 'X-Counted: yes' 'Transfer-Encoding: chunked'; do
    title="an upload with $framing"
    set -- -T large -H "$framing" -H 'Expect: 100-continue' --expect100-timeout 60
    rm -f "$NGINX_ROOT/upload/large"
    fetch "$@" "$nginx/upload/"
    has out 'HTTP/1.1 100 Continue'
    same_file "$NGINX_ROOT/upload/large" large
    fetch "$@" "$node/"
    has out 'HTTP/1.1 100 Continue'
    has out "X-Size: $(wc -c <large)"
    same_file body large
done

for expectation in Expect: 'Expect: 100-continue'; do
    title="an early refusal, with $expectation"
    fetch -T large -H "$expectation" "$nginx/small/"
    has out 'HTTP/1.1 413'
done

title='an upgrade'
fetch -H 'Connection: upgrade' -H 'Upgrade: fruit' "$node"
has out 'HTTP/1.1 101 Go'
is body tunnelled

title='load, on a back end that keeps closing'
load "$nginx/brief"

title='load, pipelined and with bodies'
echo 'request = function() return wrk.format("PUT", "/", nil, "pear"):rep(4) end' >pipeline.lua
load -s pipeline.lua "$node"

title='the logs'
cat to-nginx/log to-node/log >out
lacks out Sanitizer
lacks out 'runtime error'
finish
