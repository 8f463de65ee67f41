#!/bin/sh
# `hardframe get` spoils no file, and does not change who may read one.
set -eu
. tests/cli/get_support.sh
hello=$nginx/hello
old='older and longer content'
mkdir saved spare
export TMPDIR="$work/spare"
skip() { echo "$0: skipped, for lack of $1: $title"; }
tidy() { same "$(find . -name '.hardframe-*')" ''; }

title='no output is an input'
echo "$old" >file
ln file hard
ln -s file soft
for output in -o --report; do
    for name in file ./saved/../file hard soft /proc/self/cwd/file; do
        "$hardframe" get -T file "$output" "$name" "$hello" 2>err && fail "$output $name"
        has err "$output and -T are the same file"
    done
done
for input in -d@file --data-binary=@file --cacert=file --cert=file -T- -d@- -T/dev/stdin; do
    refused 'same file' "$input" -o hard "$hello" <file
done
refused '-o and --key are' --cert absent --key file -o hard "$hello"
attempt -T file "$hello" >>hard
has err 'standard output and -T are'
is file "$old"
rm hard soft

title='nor another output, even before it exists'
rm -f report
ln -s report soft
for name in ./report soft saved/../report; do
    refused '-o and --report are' -o "$name" "$hello"
done
same "$(find . -name report)" ''
attempt "$hello" >report
has err 'standard output and --report are'
refused '-o and standard error are' -o err "$hello"
refused 'not open' -T file -o /dev/fd/7 "$hello" 7>&-

title='devices and streams may be shared'
get 0 -d @/dev/null -o /dev/null "$hello"
"$hardframe" get -o /dev/null --report /dev/null "$hello"
echo before >log
{ "$hardframe" get --report /dev/stderr "$hello" "$hello" && echo after; } >>log 2>&1
same "$(cut -c1-5 log | paste -sd' ')" 'befor hello {"url hello {"url after'
{ echo before && "$hardframe" get -o /dev/stdout "$hello" && echo after; } >log
is log "$(printf 'before\nhello world\nafter')"
get 0 -o /dev/fd/4 "$hello" 4>>log
same "$(wc -l <log)" 4

serve "${ok}Content-Length: 8\r\n\r\npear"
for name in /proc/self/cwd/file "/proc/$$/root$work/file" /proc/self/fd/4 /dev/fd/4; do
    title="$name is replaced, and only on success"
    echo "$old" >file
    get 1 -o "$name" "$scripted" 4<>file
    is file "$old"
    get 0 -o "$name" "$hello" 4<>file
    is file 'hello world'
done

title='hard links stay one file'
echo "$old" >file
ln file hard
chmod 4755 file
get 1 -o file "$scripted"
is hard "$old"
get 0 -o file "$hello"
same "$(cat hard) $(stat -c '%h %a' file)" 'hello world 2 755'
tidy

# keeps_rights FILE: it is renamed into place, with the same owner, group, mode and ACL.
keeps_rights() {
    rights=$(getfacl -n "$1") number=$(stat -c %i "$1")
    get 0 -o "$1" "$hello"
    same "$(getfacl -n "$1") $(cat "$1")" "$rights hello world"
    same "$(($(stat -c %i "$1") != number))" 1
}
title='ACLs'
touch saved/listed saved/plain
chmod 640 saved/plain
if setfacl -m u:12345:rw,g::-,o::- saved/listed; then
    keeps_rights saved/listed
    setfacl -d -m u:23456:rw,g::-,o::- saved
    keeps_rights saved/listed
    keeps_rights saved/plain
    touch saved/usual
    get 0 -o saved/new "$hello"
    same "$(getfacl -cn saved/new)" "$(getfacl -cn saved/usual)"
else
    skip 'ACL support'
fi

title="another user's file"
powerless='setpriv --bounding-set=-all --inh-caps=-all'
if chown 12345:23456 saved/plain 2>err && $powerless true 2>err; then
    keeps_rights saved/plain
    for folder in 777 555; do
        echo "$old" >saved/plain
        chmod 662 saved/plain
        chmod "$folder" saved
        $powerless "$hardframe" get -o saved/plain "$hello"
        same "$(stat -c '%u:%g %a' saved/plain) $(cat saved/plain)" '12345:23456 662 hello world'
    done
    chmod 755 saved
else
    skip root
fi

title='a bind-mounted file, and a full disk beneath one'
echo "$old" >file
seq 100000 >"$NGINX_ROOT/numbers"
mkdir small
touch mounted
if unshare -rm mount -t tmpfs tmpfs small 2>err; then
    # shellcheck disable=SC2016 # These are the inner shell's.
    unshare -rm sh -ec 'mount -t tmpfs -o size=64k tmpfs small
        cp file small/file
        mount --bind small/file mounted
        "$0" get -o mounted "$1/numbers" || cat small/file
        "$0" get -o mounted "$1/hello" && cat small/file' "$hardframe" "$nginx" >out 2>err
    is out "$(printf '%s\nhello world' "$old")"
    has err 'cannot write to mounted: No space left'
else
    skip 'mount namespaces'
fi
tidy
finish
