#!/bin/sh
# Sourcing this moves the script into a network namespace of its own, with only loopback, and starts
# an nginx there that answers 200 at every address of 127.0.0.0/8. It then moves to an empty folder.
# shellcheck disable=SC2034 # The variables are for the caller.
if [ "${IN_NAMESPACE:-}" != $$ ]; then
    IN_NAMESPACE=$$ exec unshare --map-root-user --net "$0" "$@"
fi
PATH=$PATH:/usr/sbin:/sbin
export LC_ALL=C
ip link set lo up

. tests/support/servers.sh
trap stop_servers EXIT
trap 'exit 1' HUP INT TERM
hardframe=$(realpath "$BUILD/hardframe")
nginx=$(realpath "$NGINX")
unset NGINX # It would take that for a list of inherited sockets.
mkdir -p "$servers_home"
cd "$servers_home" || exit
export TMPDIR="$servers_home"
prlimit --pid $$ --nofile="$(prlimit --nofile --output HARD --noheadings | tr -d ' ')"

cat >nginx.conf <<'END'
daemon off;
master_process off;
user root;
pid pid;
events { worker_connections 16384; }
http {
    access_log off;
    client_body_temp_path temporary;
    proxy_temp_path temporary;
    fastcgi_temp_path temporary;
    uwsgi_temp_path temporary;
    scgi_temp_path temporary;
    keepalive_requests 1000000000;
    server {
        listen 8080 backlog=4096;
        return 200 "hello world\n";
    }
}
END
launch_server . pid "$nginx" -e stderr -p "$servers_home" -c nginx.conf || { cat log >&2 && exit 1; }

# urls COUNT: on 1,000 hosts, in turn.
urls() {
    awk -v count="$1" 'BEGIN {
        for (n = 0; n < count; n++)
            printf "http://127.1.%d.%d:8080/page/%d\n", n % 1000 / 250, n % 250 + 1, n
    }'
}

# measure NAME MOST-SECONDS COMMAND...: leaves its output in `out`, and adds a line to `results`:
# the name, wall and CPU seconds, and peak KiB.
measure() {
    name=$1 most_seconds=$2
    shift 2
    started=$(date +%s.%N)
    command time -f '%U %S %M' -o usage timeout --foreground -k 5 "$most_seconds" "$@" >out 2>err ||
        { echo "$name failed:" && tail usage err && exit 1; } >&2
    awk -v name="$name" -v started="$started" -v ended="$(date +%s.%N)" \
        '{ print name, ended - started, $1 + $2, $3 }' usage >>results
}

# A program that skipped its work must not win.
require_count() {
    [ "$1" = "$2" ] || { echo "$name found $1 URLs alive, not $2." >&2 && exit 1; }
}
