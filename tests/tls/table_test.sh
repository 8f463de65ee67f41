#!/bin/sh
# One table of certificates and handshakes, for the command on each TLS library in $TLS_AT_HAND, and
# for curl. No library may accept what curl refuses. TABLE=1 prints every outcome.
set -eu
# gnutls-serv listens on every address, so it runs only where loopback is the only one.
PATH=$PATH:/usr/sbin:/sbin
if [ "${IN_NAMESPACE:-}" = $$ ]; then
    ip link set lo up
elif unshare --map-root-user --net ip link set lo up 2>/dev/null; then
    IN_NAMESPACE=$$ exec unshare --map-root-user --net "$0"
fi
BUILD=$(cd "$BUILD" && pwd)
. tests/support/servers.sh
. tests/cli/assertions.sh
work=$(mktemp -d)
trap 'stop_servers; rm -rf "$work"' EXIT
cd "$work"
cp "$BUILD"/chains/* .
touch out err
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99
unset CURL_CA_BUNDLE
rows=0 path=hello trust='--cacert trusted.pem'

# A system that allows anything must not lower our floor. curl keeps the system's own settings.
printf '%s\n' 'openssl_conf = a' '[a]' 'ssl_conf = b' '[b]' 'system_default = c' '[c]' \
    'CipherString = ALL:eNULL:@SECLEVEL=0' 'MinProtocol = TLSv1' >lax.conf

# announces PATTERN: whether the server logs that, rather than ending.
announces() {
    until grep -q "$1" log; do
        kill -0 "$server_pid" 2>/dev/null || return 1
        sleep 0.01
    done
}

try_openssl() {
    port=$1 name=$2
    shift 2
    [ ! -e "$name.chain" ] || set -- "$@" -cert_chain "$name.chain"
    OPENSSL_CONF=lax.conf launch_server . log openssl s_server -accept "127.0.0.1:$port" \
        -cert "$name.pem" -key "$name.key" -HTTP "$@" &&
        announces ACCEPT
}

try_gnutls() {
    port=$1
    launch_server . log gnutls-serv --http --port "$port" --x509certfile rsa-2048.pem \
        --x509keyfile rsa-2048.key --dhparams dh-1024.pem --disable-client-cert \
        --priority "NORMAL:-VERS-TLS1.3:$2" &&
        announces 'IPv4.*done'
}

# serve CERTIFICATE [OPTION...]
serve() {
    stop_servers
    served=$*
    on_free_port try_openssl "$@"
}

# expect OUTCOME [HOST]: the outcome is `ok`, or an error kind, a colon and a pattern for the message.
expect() {
    host=${2:-www.site.test}
    title="$served, for $host"
    # shellcheck disable=SC2086 # $trust is split on purpose.
    set -- "$1" $trust --resolve "$host:$port:127.0.0.1" -m 60 -s "https://$host:$port/$path"
    wanted=$1
    shift
    curl -q "$@" >out 2>err && by_curl=ok || by_curl=refused
    outcomes="curl=$by_curl"
    for library in $TLS_AT_HAND; do
        OPENSSL_CONF=lax.conf "$BUILD/tls-$library/hardframe" get --report report "$@" >out 2>err ||
            same "exit $?" 'exit 1'
        got=$(jq -r 'if .error then "\(.error): \(.message)" else "ok" end' report)
        outcomes="$outcomes $library=${got%%:*}"
        echo "$got" | grep -Eqi "^$wanted" || fail "$library gave '$got', not '$wanted'"
        [ "$got" != ok ] || same "$library and curl: $by_curl" "$library and curl: ok"
    done
    [ -z "${TABLE:-}" ] || echo "$title: $outcomes"
    rows=$((rows + 1))
}

# row OUTCOME CERTIFICATE [OPTION...]
row() {
    outcome=$1
    shift
    serve "$@"
    expect "$outcome"
}

# gnutls_row OUTCOME PRIORITIES, in TLS 1.2
gnutls_row() {
    stop_servers
    served="GnuTLS $2"
    on_free_port try_gnutls "$2"
    expect "$1"
}

weak='certificate:.*too weak'

# Keys
row ok rsa-2048
row ok P-256
row ok P-384
row ok P-521
row ok P-521 -tls1_2
row ok ed25519
row ok ed25519 -tls1_2
row ok under-P-521-root
row ok under-ed25519-root
row "$weak" rsa-512 -tls1_2
row "$weak" rsa-1024
row "$weak" under-rsa-512-intermediate
row "$weak" under-rsa-1024-intermediate
row "$weak" under-rsa-1024-root
row '(tls|certificate):' P-192
row '(tls|certificate):' explicit

# Signatures
row ok sha224
row ok sha512
row ok pss-sha256
row ok under-sha1-root
row ok under-sha1-root -cert_chain sha1-root.pem
row 'certificate:.*(too weak|signature failure)' md5
row "$weak" sha1
row "$weak" ecdsa-sha1
row "$weak" under-sha1-intermediate
row 'certificate:.*(too weak|signature failure)' pss-sha1

# Chains
row ok under-intermediate
row 'certificate:.*lacks an intermediate' alone
row 'certificate:.*not trusted' under-stranger
row 'certificate:.*self.signed' under-stranger -cert_chain stranger.pem
row 'certificate:.*self.signed' self-signed
row 'certificate:.*expired' expired
row 'certificate:.*expired' under-expired-intermediate
row 'certificate:.*expired' under-expired-root
row 'certificate:.*not yet valid' premature
row 'certificate:.*purpose' for-clients
row 'certificate:.*critical extension' unknown-extension
row 'certificate:.*(invalid CA|issuer)' under-leaf
row 'certificate:.*(invalid CA|issuer|key usage)' under-non-signer
row 'certificate:.*subtree' under-constrained
row 'certificate:.*path length' under-one-too-many

# Names
mismatch='certificate:.*mismatch'
row 'certificate:.*has no subjectAltName' common-name
row "$mismatch" other-name
row "$mismatch" nul
serve names
for host in www.site.test www.site.test. my_shop.site.test _a.site.test xn--bcher-kva.site.test \
    a_b.exact.test upper.exact.test; do
    expect ok $host
done
for host in site.test a.my_shop.site.test my_shop.other.test my_shop.exact.test a-b.exact.test \
    my_shop.part.test my_shop.test a.b.two.test a.my_site.test www.site.test.test; do
    expect "$mismatch" $host
done

# Handshakes
row ok P-256 -groups P-521
row ok P-256 -groups P-521:P-256 -serverpref -tls1_2
row ok P-256 -groups P-384
row ok rsa-2048 -tls1_2 -sigalgs RSA+SHA256
row ok rsa-2048 -tls1_2 -cipher AES128-SHA
row ok P-256 -verify 1
row tls: rsa-2048 -tls1_2 -cipher ECDHE:@SECLEVEL=0 -sigalgs RSA+SHA1
row tls: P-256 -tls1_2 -sigalgs ECDSA+SHA1
row tls: rsa-2048 -tls1_2 -cipher ECDHE+aRSA:@SECLEVEL=0 -groups P-192
row tls: rsa-2048 -tls1_2 -cipher aNULL:@SECLEVEL=0
row tls: rsa-2048 -tls1_2 -cipher eNULL:@SECLEVEL=0
row tls: P-256 -tls1_2 -cipher AESCCM8
row tls: P-256 -tls1_1
row tls: P-256 -tls1
row tls: P-256 -Verify 1
path=reneg
row 'tls:.*demanded TLS renegotiation' P-256 -tls1_2 -www
path=hello

if [ "${IN_NAMESPACE:-}" = $$ ]; then
    gnutls_row ok -DHE-RSA
    gnutls_row 'tls:.*legacy.renegotiation' -DHE-RSA:%DISABLE_SAFE_RENEGOTIATION
    gnutls_row tls: -KX-ALL:+DHE-RSA:-GROUP-DH-ALL
else
    echo "$0: with no network namespace, the rows for GnuTLS's server are skipped"
fi

# The system's store
trust=
mkdir empty hashed
cp root.pem "hashed/$(openssl x509 -in root.pem -noout -subject_hash).0"
export SSL_CERT_FILE=absent SSL_CERT_DIR=empty
row 'certificate:.*trust store is empty' P-256
row 'certificate:.*trust store is empty' under-stranger -cert_chain stranger.pem
SSL_CERT_DIR=empty:hashed
row 'certificate:.*not trusted' under-stranger
SSL_CERT_FILE=trusted.pem SSL_CERT_DIR=empty
row 'certificate:.*not trusted' under-stranger
unset SSL_CERT_DIR # Or curl would ignore the file.
row ok P-256
row "$weak" sha1

echo "$0: $rows cases passed on each of: $TLS_AT_HAND"
