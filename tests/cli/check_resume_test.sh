#!/bin/sh
# `hardframe check`: however a run ends, --resume leaves one row for each URL. SEED varies the kills.
set -eu
. tests/cli/check_support.sh
seed=${SEED:-1}

has_bytes() { [ -f "$1" ] && [ "$(wc -c <"$1")" -ge "$2" ]; }

title="killed at random points, with SEED=$seed"
count=1500
# The last URL keeps every run from finishing.
{ many $((count - 1)) 4 /wait/20/status/200 && echo "$(at 5)/gate/last/status/200"; } >list
for round in 0 1 2 3 4 5 6 7; do
    seed=$(((seed * 1103515245 + 12345) % 2147483648))
    begin list -o rows --resume
    [ "$round" -lt 2 ] || await has_lines rows $(((round - 2) * 200 + seed / 65536 % 200))
    sleep "$(printf 0.%03d $((seed / 256 % 150)))"
    kill -KILL "$running"
    end 137
    # A kill seldom lands inside a write, so tear the last row as one would.
    if [ $((round % 2)) = 1 ] && has_bytes rows 1000; then truncate -s -$((seed / 16 % 300)) rows; fi
done
touch last
kept=$(wc -l <rows)
check 0 list -o rows --resume
all alive "$count" rows
same "$(cut -d' ' -f6 requests | sort -u | wc -l)" $((count - kept))

title='a finished run has nothing to add'
cp rows before
check 0 list -o rows --resume
is requests ''
refused '--overwrite' list -o rows
refused '--cacert' list -o rows --overwrite --cacert absent
echo "$site/status/200" >>list
refused 'the input has changed' list -o rows --resume
same_file rows before

title='Ctrl-C and SIGTERM keep every finished row'
{ echo 'not a URL' && many 20 1 /status/200 && echo "$site/gate/later/status/200"; } >list
for ending in INT:130 TERM:143; do
    begin list -o rows --overwrite --per-host 1 --html page.html
    await grep -q later requests
    kill -"${ending%:*}" "$running"
    end "${ending#*:}"
    same "$(wc -l <rows)" 21
    has err 'Stopped after 21 URLs'
    has err '--resume'
done
touch later
check 1 list -o rows --resume # for the invalid row of the earlier run
same "$(jq .line rows | sort -n | paste -sd' ')" "$(seq -s' ' 22)"

title='a full disk'
many 1000 8 /status/200 >list
for format in csv text jsonl; do
    rm -f rows
    status=0
    prlimit --fsize=30001 timeout 120 "$hardframe" check "$dns" list -o rows --format "$format" 2>err || status=$?
    same "$status $(wc -c <rows)" '2 30001'
    has err '--resume'
    check 0 list -o rows --resume --format "$format"
    same "$(grep -c alive rows) $(grep -o '200?[0-9]*' rows | sort -u | wc -l)" '1000 1000'
done
all alive 1000 rows
refused 'No space left' list -o /dev/full

title='no output is the list or another output'
cp list before
ln list linked
ln -s list new.resume
refused '-o and the list are the same file' list -o linked --overwrite
refused '.resume file of -o and the list are' list -o new --overwrite
refused '--html and standard input are' - --html ./list <linked
refused '-o and --html are' list -o fresh --html ./fresh
refused '--html and the .resume file of -o are' list -o fresh --html ./fresh.resume
refused 'standard output and --html are' list --html out
refused '-o and --key are' list -o before --overwrite --cert absent --key before
refused 'not open' list -o /dev/fd/3 --overwrite 3>&-
"$hardframe" check "$dns" list >>linked 2>err || true
has err 'standard output and the list are'
same_file list before
same "$(find . -name 'fresh*' -o -name new)" ''

title='a path under /proc names a file like any other'
head -n 2 list >two
for path in /proc/self/cwd/rows /dev/fd/4; do
    refused '--overwrite replaces it' two -o "$path" 4<>rows
    check 0 two -o "$path" --overwrite 4<>rows
    all alive 2 rows
done
check 0 two -o /proc/self/cwd/rows --resume
echo before >log
check 0 two -o /dev/fd/4 --html /dev/fd/4 4>>log
same "$(head -n 1 log) $(grep -c '^{"line"' log) $(grep -c '<h2>Dead' log)" 'before 2 1'

title='a pipe'
head -n 400 list | "$hardframe" check "$dns" - -s -o piped.jsonl
cat list list | head -n 1000 | check 0 - -o piped.jsonl --resume
all alive 1000 piped.jsonl
same "$(wc -l <requests)" 600

title='links that share a line, and a name that changes how the list is read'
printf '<%s> <%s> <%s>\n' "$site/status/200" "$site/status/204" "$site/status/200" >links.md
check 0 links.md -o whole.jsonl
cp whole.jsonl.resume part.jsonl.resume
for kept in 1 2 3; do
    sed "${kept}d" whole.jsonl >part.jsonl
    check 0 links.md -o part.jsonl --resume
    same "$(wc -l <requests) $(jq .status part.jsonl | sort | paste -sd' ')" '1 200 200 204'
done
cp links.md links.txt
refused 'reads it differently' links.txt -o part.jsonl --resume

title='a URL that the client refuses, and one with a password'
list 'http://[bad/' "http://ann:secret@127.0.0.1:$port/status/200"
check 1 list -o odd.jsonl
check 1 list -o odd.jsonl --resume
same "$(wc -l <odd.jsonl) $(wc -l <requests)" '2 0'

title='--recheck'
reply page 403
list "$site/status/200" "$site/file/page" "$site/status/404"
check 1 list -o first.csv --format csv
reply page 200
check 0 first.csv --recheck
rows '"\(.line):\(.verdict)"' 2:alive

title='--column'
list 'from,to' "$site/status/404,$site/status/200"
check 0 list --column to
rows '"\(.line):\(.verdict)"' 2:alive

title='progress on a terminal'
list "$site/wait/1000/status/200" "$site/status/200"
SHELL=/bin/sh timeout 120 script -qec "'$hardframe' check $dns list" /dev/null </dev/null >out
has out ' done '
has out 'Checked 2 URLs'
finish
