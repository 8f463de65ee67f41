#!/bin/sh
# Source this after tests/support/servers.sh, to start the servers that the client is timed against.
# shellcheck disable=SC2034,SC2016,SC2154 # The variables are the caller's, nginx's or servers.sh's.
trap stop_servers EXIT
trap 'exit 1' HUP INT TERM
prlimit --pid $$ --nofile="$(prlimit --nofile --output HARD --noheadings | tr -d ' ')"
MiB=1048576

# With two cores or more, the client keeps one and the servers another.
cores=$(taskset -pc $$ | sed 's/.*: //')
client_core=${cores%%[,-]*}
taskset -pc "${cores##*[,-]}" $$ >/dev/null

# The statuses of /full and /resumed say which kind of handshake the server saw.
site='
    sendfile on;
    ssl_ecdh_curve X25519:P-256;
    ssl_conf_command Ciphersuites TLS_AES_128_GCM_SHA256;
    location = /close { keepalive_timeout 0; return 200 "hello world\n"; }
    location = /full {
        keepalive_timeout 0;
        set $handshake "$ssl_protocol $ssl_curve $ssl_session_reused";
        if ($handshake != "TLSv1.3 X25519 .") { return 500; }
        return 200 "hello world\n";
    }
    location = /resumed {
        keepalive_timeout 0;
        if ($ssl_session_reused != r) { return 203 "hello world\n"; }
        return 200 "hello world\n";
    }
    location = /redirect { return 302 /moved; }
    location = /moved { absolute_redirect off; return 302 /hello; }
    location /text/ { gzip_static always; }
    # A mirror makes nginx read the whole body before it answers.
    location = /sink { client_body_buffer_size 2m; mirror /hello; try_files /none /hello; }'
start_nginx "$site"
plain=http://127.0.0.1:$NGINX_PORT
secure=https://127.0.0.1:$NGINX_TLS_PORT
for size in 1024 65536 $MiB $((1024 * MiB)); do
    truncate -s "$size" "$NGINX_ROOT/$size"
done
# The text to inflate is this project's source, repeated too far apart for gzip to notice.
mkdir "$NGINX_ROOT/text"
for size in 4096 $((4 * MiB)); do
    while cat client/*/*.c; do :; done 2>/dev/null | head -c "$size" | gzip >"$NGINX_ROOT/text/$size.gz"
done

# A second nginx gives no session tickets, and is also 1,000 origins.
addresses=$(awk -v port="$NGINX_PORT" \
    'BEGIN { for (n = 0; n < 1000; n++) printf "127.1.%d.%d:%d\n", n / 250, n % 250 + 1, port }')
start_nginx "$site ssl_session_tickets off; $(echo "$addresses" | sed 's/.*/listen &;/')"
forgetful=https://127.0.0.1:$NGINX_TLS_PORT
many_origins=$(echo "$addresses" | sed 's|.*|http://&/hello|')

start_tinyproxy 'MaxClients 256'

# The system's store, as a new client finds it, with our authority added.
export SSL_CERT_FILE="$servers_home/store.pem"
cat /etc/ssl/certs/ca-certificates.crt "$CERTIFICATES/ca.pem" >"$SSL_CERT_FILE"
