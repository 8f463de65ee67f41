#!/bin/sh
# `hardframe check`: what one host is spared, and that other hosts do not pay for it.
set -eu
. tests/cli/check_support.sh

# The milliseconds from the first request whose log line holds the text to the last.
span() { grep -F -- "$1" requests | awk 'NR == 1 { first = $1 } END { print $1 - first }'; }
now() { date +%s%3N; }

title='four at once on a host, on four connections'
many 80 2 /gate/first/wait/5/status/200 >list
begin list
await has_lines requests 8
touch first
end 0
all alive 80
same "$(most_at_once) $(connections)" '4 8'

title='--per-host and --concurrency'
many 24 2 /wait/10/status/200 >list
check 0 list --per-host 1
same "$(most_at_once) $(connections)" '1 2'
many 12 1 /wait/10/status/200 >list
check 0 list --concurrency 2
at_most "$(most_at_once)" 2

title='a final dot makes no other host, except for credentials'
for dot in '' .; do seq -f "http://a.hardframe.test$dot:$port/wait/30/status/200?%.0f" 4; done >list
check 0 list --per-host 1 -H 'a.hardframe.test./X-Key: hunter2'
same "$(most_at_once) $(grep -c hunter2 requests) $(grep hunter2 requests | grep -cF test.:)" '1 4 4'
for dot in '' .; do seq -f "http://h%.0f.hardframe.test$dot:$port/status/200" 16; done >list
check 0 list --shard 1/2
same "$(jq '.line % 16' out | sort | uniq -c | awk '{ print $1 }' | sort -u)" 2

title='more new names than are looked up at once all start, while none has had its response'
seq -f "http://h%.0f.hardframe.test:$port/gate/names/status/200" 200 >list
begin list
await has_lines requests 200
touch names
end 0
all alive 200

title='on every hop, whatever the thread'
many 120 12 "/to/$(at 20)/wait/5/to/$(at 21)/wait/5/status/200" >list
for threads in 1 4; do
    check 0 list --threads "$threads"
    all alive 120
    at_most "$(most_at_once)" 4
done

title='the delay, on every hop'
many 4 4 "/to/$(at 20)/to//status/200" >list
before=$(now)
check 0 list --per-host-delay 150
at_most $((7 * 150)) $(($(now) - before))
all alive 4

title='time in our queue is not held against a URL'
list "$site/to//status/200"
check 0 list --per-host-delay 700 -m 0.5
verdicts alive:200:ok

title='a hop keeps all of its time while it waits'
list "$site/to//wait/400/status/200"
check 0 list --per-host-delay 2700 -m 3
verdicts alive:200:ok
same "$(asked ' /wait/')" HEAD

title='Retry-After'
reply busy 200
reply busy.once 503 'Retry-After: 2'
list "$site/file/busy"
check 0 list
verdicts alive:200:ok
at_most 2000 "$(span busy)"

title='it pauses only its host'
reply busy 429 'Retry-After: 60'
{ many 10 1 /file/busy && many 50 1 "/wait/5/status/200" | sed 's/0\.1:/0.2:/'; } >list
begin list --per-host 1
await has_lines out 50
kill -TERM "$running"
end 143
same "$(jq -r .verdict out | uniq -c | tr -d ' ') $(asked busy)" '50alive HEAD'

title='a host that never relents is given up on'
many 500 1 /status/429 >list
check 3 list
all unknown 500
same "$(jq -r .reason out | sort -u)" rate-limited
at_most "$(wc -l <requests)" 100

title='a wait that is too long to honour gives its row at once'
reply closed 503 'Retry-After: 86400'
list "$site/file/closed" "$site/status/200"
check 0 list --per-host 1
verdicts unknown:503:server-error alive:200:ok
same "$(asked closed)" HEAD
many 500 1 /file/closed >list
check 3 list
all unknown 500
at_most "$(wc -l <requests)" 20

title='a slow pipe does not hold up what has come'
mkfifo pipe
begin pipe -o rows
exec 3>pipe
echo "$site/to//status/200" >&3
await has_lines rows 1
echo "$site/status/200" >&3
exec 3>&-
end 0
all alive 2 rows
finish
