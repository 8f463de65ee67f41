#!/bin/sh
# `hardframe check` with little to spare: descriptors, memory and a reader that does not read.
set -eu
. tests/cli/check_support.sh

# limited DESCRIPTORS COMMAND...
limited() {
    limit=$1
    shift
    prlimit --nofile="$limit" timeout -k 5 120 "$@" check "$dns" --format jsonl list >out 2>err ||
        fail "exit $?"
}

title='64 descriptors'
awk -v port="$port" 'BEGIN { for (n = 0; n < 900; n++)
    print "http://h" n % 300 ".hardframe.test:" port "/wait/5/status/200" }' >list
limited 64 "$hardframe"
all alive 900
has err 'more files may be open'

title='most of them taken by the parent'
# shellcheck disable=SC2016 # It is for the inner shell.
limited 64 bash -c 'for n in $(seq 10 45); do eval "exec $n</dev/null"; done; exec "$@" --threads 2' - "$hardframe"
all alive 900

title='a limit that falls during the run, so that they do run out'
mkfifo pipe
begin pipe
exec 3>pipe
head -n 1 list >&3
await has_lines out 1
prlimit --pid "$running" --nofile=32
tail -n +2 list >&3
exec 3>&-
end 0
all alive 900

title='a soft limit is raised'
limited 64:1024 "$hardframe"
all alive 900
lacks err 'may be open'

title='a slow host with very many lines at the top'
# Peak memory means something only without ASan.
hardframe=$BUILD/hardframe
many 600000 1 "/gate/never/$(printf %070d 0)" >list
many 100 10 /status/200 | sed 's/127.0.0.1:/127.0.0.11:/' >>list
begin list -m 0 --stall-timeout 0
await has_lines out 100
at_most "$(awk '/^VmHWM/ { print $2 }' "/proc/$running/status")" $((32 * 1024))
at_most 60000000 "$(stat -Lc %s "$(find "/proc/$running/fd" -lname "$work/hardframe-*")")"
kill -INT "$running"
end 130
same "$(jq -r 'select(.line > 600000) | .verdict' out | uniq -c | tr -d ' ')" 100alive
same "$(find . -name 'hardframe-*')" ''
hardframe=$BUILD/asan/hardframe

title='no room for the spool'
TMPDIR=$work/absent
refused "cannot keep waiting URLs in $work/absent" list
list "$site/status/200"
check 0 list
TMPDIR=$work

title='a signal ends a write that nobody reads'
seq -f "$nginx/hello?%.0f" 20000 >list
mkfifo stuck
exec 3<>stuck
begin list -o stuck
await grep -q pipe_w "/proc/$running/wchan"
kill -TERM "$running"
end 143
finish
