#!/bin/sh
# Sourcing this moves the script into namespaces of its own, with only loopback, and to an empty
# folder. There nginx answers at every address of 127.0.0.0/8, dnsmasq is the only resolver, and the
# system's trust store also holds the test authority.
# shellcheck disable=SC2034 # The variables are for the caller.
if [ "${IN_NAMESPACE:-}" != $$ ]; then
    IN_NAMESPACE=$$ exec unshare --map-root-user --net --mount "$0" "$@"
fi
PATH=$PATH:/usr/sbin:/sbin
export LC_ALL=C
ip link set lo up

. tests/support/servers.sh
trap 'umount --quiet --lazy "$servers_home/root" || true; stop_servers' EXIT
trap 'exit 1' HUP INT TERM
nginx=$(realpath "$NGINX")
unset NGINX # It would take that for a list of inherited sockets.
mkdir -p "$servers_home/root" "$servers_home/bin"
PATH=$servers_home/bin:$PATH

# enter NAME PROGRAM: puts it on PATH under that name, if it exists.
enter() { [ ! -x "$2" ] || ln -s "$(realpath "$2")" "$servers_home/bin/$1"; }
enter hardframe "$BUILD/hardframe"
enter hardframe-clang "$BUILD/clang/hardframe"
enter curl-newest "$NEWEST_DIR/bin/curl"
enter lychee "$NEWEST_DIR/bin/lychee"
cd "$servers_home" || exit
mount -t tmpfs none root # Large inputs stay in memory, whatever the page cache does.
export TMPDIR="$servers_home"
prlimit --pid $$ --nofile="$(prlimit --nofile --output HARD --noheadings | tr -d ' ')"

cp -RL /etc/ssl/certs trusted
cp "$CERTIFICATES"/hashed/* trusted
tee authority.pem <"$CERTIFICATES/ca.pem" >>trusted/ca-certificates.crt
mount --bind trusted /etc/ssl/certs
bundle=/etc/ssl/certs/ca-certificates.crt
unset SSL_CERT_FILE SSL_CERT_DIR CURL_CA_BUNDLE

# urls COUNT SCHEME PORT [named]: on 1,000 hosts, in turn.
urls() {
    awk -v count="$1" -v scheme="$2" -v port="$3" -v named="${4:-}" 'BEGIN {
        for (n = 0; n < count; n++) {
            host = named ? "host" n % 1000 ".hardframe.internal" \
                         : "127.1." int(n % 1000 / 250) "." n % 250 + 1
            printf "%s://%s:%d/page/%d\n", scheme, host, port, n
        }
    }'
}

urls 1000 http 0 | cut -d/ -f3 | cut -d: -f1 | awk '{ print $1, "host" NR - 1 ".hardframe.internal" }' >hosts
echo 'nameserver 127.0.0.1' >resolv.conf
echo 'hosts: files dns' >nsswitch.conf
mount --bind resolv.conf /etc/resolv.conf
mount --bind nsswitch.conf /etc/nsswitch.conf
[ ! -d /run/nscd ] || mount -t tmpfs none /run/nscd # It would ask the outside's resolver.
DNSMASQ_LOG=$servers_home/queries
try_dnsmasq 53 --local=/internal/ --addn-hosts="$servers_home/hosts" || { cat log >&2 && exit 1; }

# Not the tests' certificate, because lychee skips names under .test.
openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=benchmark \
    -CA authority.pem -CAkey "$CERTIFICATES/ca.key" -addext basicConstraints=CA:FALSE \
    -addext 'subjectAltName=DNS:*.hardframe.internal,IP:127.0.0.1' -keyout server.key -out server.pem 2>err

cat >nginx.conf <<END
daemon off;
master_process off;
user root;
pid pid;
events { worker_connections 16384; }
http {
    access_log off;
    client_body_temp_path root/temporary; # Or an upload would wait for the disk.
    proxy_temp_path temporary;
    fastcgi_temp_path temporary;
    uwsgi_temp_path temporary;
    scgi_temp_path temporary;
    keepalive_requests 1000000000;
    client_max_body_size 0;
    client_body_buffer_size 256k;
    sendfile on;
    server {
        listen 8080 backlog=4096;
        listen 8443 backlog=4096 ssl;
        ssl_certificate server.pem;
        ssl_certificate_key server.key;
        ssl_protocols TLSv1.3;
        location /page/ { return 200 "hello world\n"; }
        location / { root root; gzip_static on; dav_methods PUT; }
    }
}
END
launch_server . pid "$nginx" -e stderr -p "$servers_home" -c nginx.conf || { cat log >&2 && exit 1; }
