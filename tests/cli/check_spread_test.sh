#!/bin/sh
# `hardframe check` over threads, and over processes with --shard.
set -eu
. tests/cli/check_support.sh

# Every way through the scheduler: plain, confirmed, redirected to one host, fallen back, doubted.
{
    many 600 30 /status/200
    many 100 30 /status/404
    many 200 30 "/to/$(at 31)/status/200"
    seq -f "h%.0f.hardframe.test:$NGINX_PORT/hello" 20
    seq -f "https://h%.0f.hardframe.test:$NGINX_TLS_PORT/hello" 20
    seq -f 'http://absent-%.0f.test/' 10
    seq -f "http://$closed/%.0f" 20
    seq -f 'not a URL %.0f' 5
    seq -f 'http://[broken/%.0f' 5
} >list
findings() { jq -r '"\(.line) \(.verdict) \(.reason) \(.final_url)"' "$@" | sort -n; }

title='one thread'
check 1 list
findings out >expected
same "$(cut -d' ' -f2 expected | sort | uniq -c | tr -d ' ' | paste -sd' ')" '840alive 130dead 10invalid'

title='--threads'
for flavor in client-tsan asan; do
    hardframe=$BUILD/$flavor/hardframe
    check 1 list --threads 4
    findings out >found
    same_file found expected
    at_most "$(most_at_once)" 4
done

title='--shard under GNU parallel'
HOME=$work timeout 120 parallel --will-cite -j 3 "'$hardframe'" check list -s "$dns" \
    --cacert "'$CERTIFICATES/ca.pem'" --shard '{}/3' -o 'part-{}.jsonl' ::: 1 2 3 >out 2>err || true
is err ''
findings part-?.jsonl >found
same_file found expected
for part in part-?.jsonl; do
    jq -r 'select(.verdict != "invalid") | .url' "$part" | sed 's|.*://\([^/]*\)/to/.*|\1|; s|.*://||; s|[:/].*||' |
        sort -u >"$part.hosts"
    at_most 5 "$(wc -l <"$part.hosts")"
done
same "$(sort part-?.jsonl.hosts | uniq -d)" ''
refused 'then: "--shard 1/3"' list --shard 2/3 -o part-1.jsonl --resume
finish
