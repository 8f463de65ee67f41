#!/bin/sh
# What the tests of `hardframe check` share. Sourcing it moves to an empty folder and starts dnsmasq,
# nginx (with $nginx_directives, if set) and site.c. No check depends on speed: a `timeout` only ends
# a hang, and a time is only ever required to be long enough.
# shellcheck disable=SC2034 # The variables are for the caller.
BUILD=$(cd "${BUILD:-build}" && pwd)
hardframe=$BUILD/asan/hardframe
export ASAN_OPTIONS=exitcode=99 UBSAN_OPTIONS=exitcode=99 TSAN_OPTIONS=exitcode=99
. tests/support/servers.sh
. tests/cli/assertions.sh
work=$(mktemp -d)
export TMPDIR="$work"
running=
trap '[ -z "$running" ] || kill -KILL "$running"; stop_servers; rm -rf "$work"' EXIT

start_nginx "${nginx_directives:-}"
cd "$work" || exit
touch out err
start_dnsmasq --address=/hardframe.test/127.0.0.1 --txt-record=no-address.test,text
dns=--dns-servers=127.0.0.1:$DNSMASQ_PORT
launch_server "$work" "$work/port" "$BUILD/release/tests/cli/site" port
port=$(cat port)
site=http://127.0.0.1:$port
closed=127.0.0.33:$port # just past the site's addresses
nginx=http://127.0.0.1:$NGINX_PORT
secure=https://127.0.0.1:$NGINX_TLS_PORT

# at NUMBER: one of the site's hosts.
at() { echo "http://127.0.0.$1:$port"; }

list() { printf '%s\n' "$@" >list; }

# many COUNT HOSTS PATH: a list that goes round the first few of the site's hosts.
many() {
    awk -v count="$1" -v hosts="$2" -v rest=":$port$3" \
        'BEGIN { for (n = 0; n < count; n++) print "http://127.0.0." n % hosts + 1 rest "?" n }'
}

# check EXIT-STATUS ARGUMENT...: the rows go to `out`, and the site's log starts anew.
check() {
    expected=$1 status=0
    shift
    : >requests
    timeout -k 5 120 "$hardframe" check "$dns" --cacert "$CERTIFICATES/ca.pem" --format jsonl "$@" \
        >out 2>err || status=$?
    same "exit $status from $*" "exit $expected from $*"
}

# begin ARGUMENT...: the same in the background, until `end EXIT-STATUS`. A shell would have its
# background job ignore Ctrl-C.
begin() {
    : >requests
    : >out
    env --default-signal=INT "$hardframe" check "$dns" --format jsonl "$@" >out 2>err &
    running=$!
}

has_ended() { ! grep -qs '^State:.[^Z]' "/proc/$running/status"; }

end() {
    await has_ended
    status=0
    wait "$running" 2>/dev/null || status=$?
    running=
    same "exit $status" "exit $1"
}

# aside FUNCTION: runs it in the background, in a folder of its own, until `gather`. It is for cases
# that spend their time waiting for a second look. They share the site's log.
aside() {
    mkdir "$1"
    (
        trap - EXIT
        title=$1
        cd "$1" || exit
        touch out err
        "$1"
    ) &
    asides="${asides:-} $!"
}

gather() {
    failed=0
    for job in $asides; do wait "$job" || failed=1; done
    asides=
    return $failed
}

refused() {
    message=$1
    shift
    check 2 "$@"
    has err "$message"
}

# rows FILTER RESULT, with the filter run on each row in the order of the list.
rows() { same "$(jq -rs "sort_by(.line)[] | $1" out | tr '\n' ' ')" "$2 "; }
verdicts() { rows '"\(.verdict):\(.status // "-"):\(.reason)"' "$*"; }

# all VERDICT COUNT [FILE]: lines 1 to COUNT have one row each, with this verdict.
all() {
    same "$(jq -r '"\(.line) \(.verdict)"' "${3:-out}" | sort -n | cksum)" \
        "$(seq -f "%.0f $1" "$2" | cksum)"
}

has_lines() { [ -f "$1" ] && [ "$(wc -l <"$1")" -ge "$2" ]; }

# asked TEXT: the methods of the site's requests whose log lines hold the text.
asked() { grep -F -- "$1" "$work/requests" | cut -d' ' -f5 | paste -sd' '; }

most_at_once() { cut -d' ' -f4 requests | sort -n | tail -n 1; }
connections() { cut -d' ' -f3 requests | sort -u | wc -l; }

at_most() {
    checks=$((checks + 1))
    [ "$1" -le "$2" ] || fail "$1 is more than $2"
}

# reply NAME STATUS [FIELD...]: what the site sends for /file/NAME.
reply() {
    name=$1 code=$2
    shift 2
    printf '%s\r\n' "HTTP/1.1 $code Status" "$@" 'Content-Length: 0' '' >"$name"
}
