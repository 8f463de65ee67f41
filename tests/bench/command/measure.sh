#!/bin/sh
# Times one run, in the folder that setting.sh makes.

is_wanted() { echo "${1%/*}" | grep -qE "${ONLY:-.}"; }

nginx_cpu_ns() { cut -d' ' -f1 "/proc/$(cat pid)/schedstat"; }

# measure WORKLOAD WHO COMMAND TALLY EXPECTED: times a shell command, whose output goes to `out`.
# Then the command TALLY must print EXPECTED, so that a program that skipped its work cannot win.
# Adds a line to `results`: WORKLOAD, WHO, wall ms, CPU ms, peak MiB and nginx's CPU ms.
measure() {
    is_wanted "$1" || return 0
    rm -f out saved saved.resume root/uploaded
    nginx_before=$(nginx_cpu_ns) started=$(date +%s%N)
    command time -f '%U %S %M' -o usage timeout --foreground -k 5 "${MOST_SECONDS:-120}" \
        sh -ec "$3" >out 2>err || { echo "$2 failed at $1:" && tail usage err && exit 1; } >&2
    wall_ns=$(($(date +%s%N) - started)) nginx_ns=$(($(nginx_cpu_ns) - nginx_before))
    tally=$(sh -c "$4") || true
    [ "$tally" = "$5" ] || { echo "$2 gave '$tally' at $1, not '$5'." >&2 && exit 1; }
    echo "$1 $2 $wall_ns $(cat usage) $nginx_ns" |
        awk '{ print $1, $2, $3 / 1e6, ($4 + $5) * 1000, $6 / 1024, $7 / 1e6 }' >>results
}
