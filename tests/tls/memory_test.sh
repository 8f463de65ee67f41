#!/bin/sh
# However little memory there is, a good server is not blamed.
set -eu
. tests/support/servers.sh
. tests/cli/assertions.sh
hardframe=$(cd "$BUILD" && pwd)/hardframe
work=$(mktemp -d)
trap 'stop_servers; rm -rf "$work"' EXIT
start_nginx ''
cd "$work"
# Ours comes last, so that it is the first to be lost.
cat /etc/ssl/certs/ca-certificates.crt "$CERTIFICATES/ca.pem" >store.pem
export SSL_CERT_FILE=store.pem SSL_CERT_DIR=absent

kibibytes=2048 shortages=0
until prlimit --as=$((kibibytes * 1024)) "$hardframe" get "https://127.0.0.1:$NGINX_TLS_PORT/hello" \
    >out 2>err; do
    title="$kibibytes KiB"
    lacks err '[certificate]'
    lacks err '[tls]'
    ! grep -q 'handshake.*\[resources\]' err || shortages=$((shortages + 1))
    [ $((kibibytes += 96)) -lt 100000 ] || fail 'it never succeeds'
done
is out 'hello world'
[ $shortages -gt 0 ] || fail 'no limit was met inside TLS'
finish
