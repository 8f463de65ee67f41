#!/bin/sh
# Uses an install as a user would, against nginx. Source support.sh first.

good_response() { printf 'HTTP/1.1 200 OK\r\nContent-Length: 3\r\n\r\nhi\n'; }

run_parse() { same "$1" "$(printf 'status 200\nhi')" "$(good_response | "$1")"; }

run_fetch() {
    same "$1" "$(printf 'status 200\nhello world')" \
        "$(SSL_CERT_FILE=$CERTIFICATES/ca.pem "$1" "https://127.0.0.1:$NGINX_TLS_PORT/hello")"
}

run_examples() {
    run_parse "$1/parse"
    run_fetch "$1/fetch"
    shows '^200 12 bytes' "$1/many" "http://127.0.0.1:$NGINX_PORT/hello"
    shows '^hello world$' "$1/event_loop" "http://127.0.0.1:$NGINX_PORT/hello" </dev/null
    shows 'NEEDED.*libhardframe\.so\.1' readelf -d "$1/parse"
    shows 'NEEDED.*libhardframe-client\.so\.1' readelf -d "$1/fetch"
}

# use_from_shell LIBDIR EXAMPLES: eval undoes pkg-config's escaping of spaces.
use_from_shell() {
    eval "gcc \"\$2/fetch.c\" -o fetch $(PKG_CONFIG_PATH=$1/pkgconfig pkg-config --cflags --libs hardframe-client)"
    run_fetch ./fetch
}

# use_libraries LIBDIR EXAMPLES
# shellcheck disable=SC2046 # The flags are split on purpose.
use_libraries() (
    export PKG_CONFIG_PATH="$1/pkgconfig"
    cmake -S "$2" -B by-cmake -DCMAKE_PREFIX_PATH="${1%/*}" -DCMAKE_C_STANDARD=90 >/dev/null
    cmake --build by-cmake --parallel 2 >/dev/null
    run_examples by-cmake
    make -s -j2 -C "$2"
    run_examples "$2"

    gcc -static "$2/parse.c" $(pkg-config --static --cflags --libs hardframe) -o static-parse
    run_parse ./static-parse
    # Debian has no archive of BoringSSL, so only our own libraries are static here.
    flags=$(pkg-config --static --cflags --libs hardframe-client |
        sed -E 's/-l(hardframe[-a-z]*)/-l:lib\1.a/g')
    # shellcheck disable=SC2086
    gcc "$2/fetch.c" $flags -o static-fetch
    lacks 'NEEDED.*hardframe' readelf -d static-fetch
    run_fetch ./static-fetch

    # The archives go into someone else's shared object, every member of them.
    # shellcheck disable=SC2086
    gcc -shared -fPIC -Wl,-z,defs,-z,text "$2/fetch.c" -o libplugin.so \
        -Wl,--whole-archive "$1"/*.a -Wl,--no-whole-archive $flags
    gcc "$PWD/libplugin.so" -o plugin-fetch
    run_fetch ./plugin-fetch
)

use_parse() {
    same 'parse' hi "$(good_response | "$1" parse --body)"
    verdict=$(printf 'HTTP/1.1 200 OK\n' | "$1" parse --json) && status=0 || status=$?
    shows '^1 .*"rule": ?"bare-lf"' echo "$status $verdict"
}

use_get() {
    shows '^hello world$' "$1" get "http://127.0.0.1:$NGINX_PORT/hello"
    shows '^hello world$' "$1" get --cacert "$CERTIFICATES/ca.pem" "https://127.0.0.1:$NGINX_TLS_PORT/hello"
}

use_check() {
    printf '%s\n' "https://127.0.0.1:$NGINX_TLS_PORT/hello" "http://127.0.0.1:$NGINX_PORT/missing" >urls
    rows=$("$1" check urls -s --format jsonl --cacert "$CERTIFICATES/ca.pem") && status=0 || status=$?
    same 'the exit status of check' 1 "$status"
    shows '/hello".*"verdict": ?"alive"' echo "$rows"
    shows '/missing".*"verdict": ?"dead"' echo "$rows"
}
