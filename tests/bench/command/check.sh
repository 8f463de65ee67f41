#!/bin/sh
# The workloads of `hardframe check`: HEAD, 256 at once.
# shellcheck disable=SC2154 # The caller sets the variables.

url_count=40000
resumed_count=500000

shuffle() { shuf --random-source=root/text; }

prepare_check() {
    urls $url_count http 8080 | sort >sorted
    shuffle <sorted >shuffled
    urls $url_count http 8080 named | shuffle >names
    urls $url_count https 8443 named | shuffle >tls
    for list in sorted shuffled names tls; do
        sed 's/^/url = /' $list >$list.conf
    done
    urls $resumed_count http 8080 >resumed
}

# time_check WORKLOAD LIST FORMAT [PROGRAM]
time_check() {
    measure "$1" hardframe "${4:-hardframe} check $2 --format $3 -o saved" 'grep -c alive saved' \
        $url_count
}

# Peers are fastest with one connection a host, where they have such an option.
race_check() {
    time_check "check-$1" "$1" jsonl
    for curl in $curls; do
        limit=$("$curl" --help all | awk '$1 == "--parallel-max-host" { print $1, 1 }')
        # Without it, curl shakes hands for most URLs, which is too slow to repeat.
        [ -n "$limit" ] || [ "$1" != tls ] || [ "$round" = 1 ] || continue
        measure "check-$1" "$curl" "$curl -q -s --head --parallel --parallel-max 256 $limit \
            --cacert authority.pem --config $1.conf" "grep -c '^HTTP/1.1 200' out" $url_count
    done
    [ -n "$lychee" ] || return 0
    measure "check-$1" lychee "lychee --no-progress --method head --max-concurrency 256 \
        --host-concurrency 1 --host-request-interval 0ms --format json $1" \
        "grep '^  .successful' out | tr -dc 0-9" $url_count
}

# Every line has its row, so the time is that of reading the list and the results, as `cksum` does.
race_resume() {
    is_wanted "check-resume-$1" || return 0
    [ -f "resumed.$1" ] || hardframe check resumed -s -o "resumed.$1"
    measure "check-resume-$1" hardframe "hardframe check resumed -o resumed.$1 --resume" \
        "grep -c alive resumed.$1" $resumed_count
    measure "check-resume-$1" cksum "cksum resumed resumed.$1" 'wc -l <out' 2
}

race_all_checks() {
    for list in sorted shuffled names tls; do
        race_check $list
    done
    time_check check-shuffled/csv shuffled csv
    time_check check-shuffled/text shuffled text
    time_check check-shuffled/clang shuffled jsonl hardframe-clang
    for format in jsonl csv text; do
        race_resume $format
    done
}
