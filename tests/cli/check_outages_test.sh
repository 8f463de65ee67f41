#!/bin/sh
# `hardframe check` while servers and the resolver fail for under two seconds: every verdict is the
# true one. SEEDS='1 2 3' runs others.
set -eu
. tests/cli/check_support.sh

seeds=${SEEDS:-0 1 2 3 4 5 6 7}
for seed in $seeds; do
    mkfifo "list-$seed"
    # The list's reader is there first, so that no outage passes before the run begins.
    (
        exec <"list-$seed"
        await test -s "port-$seed"
        timeout 120 "$hardframe" check - -s --dns-servers "127.0.0.1:$(cat "port-$seed")" \
            --threads $((seed % 2 + 1)) -o "rows-$seed.jsonl" || echo $? >"exit-$seed"
    ) &
    # shellcheck disable=SC2016 # It is for the inner shell.
    launch_server "$work" "$work/port-$seed" sh -c 'exec "$0" "$1" "port-$1" >"list-$1"' \
        "$BUILD/release/tests/cli/outages" "$seed"
done
for seed in $seeds; do
    title="seed $seed"
    await test -s "exit-$seed"
    is "exit-$seed" 1
    same "$(jq -c '. as $row | select(.url | endswith("?" + $row.verdict) | not)' "rows-$seed.jsonl")" ''
    same "$(jq .line "rows-$seed.jsonl" | sort -n | cksum)" "$(seq 900 | cksum)"
done
finish
