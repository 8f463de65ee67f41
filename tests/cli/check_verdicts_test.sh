#!/bin/sh
# `hardframe check`: the verdict and the reason for each way that a request can end.
set -eu
. tests/cli/check_support.sh

title='statuses'
for code in 200 204 400 404 410 414 401 403 451 999 500 304 405; do echo "$site/status/$code"; done >list
check 1 list
verdicts alive:200:ok alive:204:ok unknown:400:bad-request dead:404:not-found dead:410:gone \
    unknown:414:bad-request unknown:401:unauthorized unknown:403:forbidden unknown:451:forbidden \
    unknown:999:forbidden unknown:500:server-error unknown:304:other-status unknown:405:other-status
same "$(asked /status/200) / $(asked /status/404) / $(asked /status/500)" 'HEAD / HEAD GET / HEAD GET'
has requests 'User-Agent: hardframe/'
has requests 'Accept: text/html'
has err 'Checked 13 URLs'

title='a run that decides nothing says so'
reply challenge 202 'x-amzn-waf-action: challenge'
reply hidden 404 'cf-mitigated: challenge'
list "$site/file/challenge" "$site/file/hidden" "$(at 2)/hang-up"
check 3 list -s --retries 0
verdicts unknown:202:bot-challenge unknown:404:bot-challenge unknown:-:truncated
is err ''
echo "$site/status/200" >>list
check 0 list --retries 0

title='HEAD, then GET'
reply page 200
reply page.HEAD 404
reply moved 410
reply moved.HEAD 405
list "$site/file/page" "$site/file/moved"
check 1 list
verdicts alive:200:ok dead:410:gone
check 1 list --method get
same "$(asked /file/)" 'GET GET'

title='a body after HEAD does not spoil the GET'
list "$site/chatty/404" "$site/chatty/200" "$site/chatty/410" "$site/to//chatty/404"
check 1 list --per-host 1
verdicts dead:404:not-found alive:200:ok dead:410:gone dead:404:not-found

title='an endless body'
list "$site/endless"
check 0 list --method get -m 0
verdicts alive:200:ok

title='large heads'
{
    printf 'HTTP/1.1 200 OK\r\n'
    seq -f 'Link: %0100.0f' 2300 | sed 's/$/\r/'
} >large
{ cat large && tail -n 300 large && printf '\r\n'; } >too-large
printf '\r\n' >>large
list "$site/file/large" "$site/file/too-large"
check 0 list
verdicts alive:200:ok alive:200:head-too-large

title='refused responses'
reply folded 200 'Set-Cookie: a=b;' ' Path=/'
printf 'HTTP/1.1 404 No\r\nTransfer-Encoding: chunked\r\nTransfer-Encoding: chunked\r\n\r\n' >twice
printf 'HTTP/1.1 200 OK\nContent-Length: 0\n\n' >bare
reply detour 301 'Location: /status/200' 'Set-Cookie: a=b;' ' Path=/'
printf 'SSH-2.0-OpenSSH\r\n' >other
for name in folded twice bare detour other; do echo "$site/file/$name"; done >list
check 1 list --per-host 1 --method get
verdicts alive:200:obs-fold dead:404:transfer-encoding-repeated alive:200:bare-lf \
    unknown:301:obs-fold unknown:-:status-prefix
same "$(connections)" 5

title='invalid lines'
list 'http://[broken/' 'ftp://a.hardframe.test/' "$site/status/200" 'http://127.0.0.1:99999/'
check 1 list
verdicts invalid:-:bad-url invalid:-:unsupported-scheme alive:200:ok invalid:-:bad-url

title='URLs as people have them'
printf '\357\273\277# links\r\n\r\n  <HTTP://127.0.0.1:%s/status/200?a b,c> \r\n' "$port" >list
printf 'http://b\303\274cher.hardframe.test:%s/status/200\r\n%s\t/status/410' "$port" "$site" >>list
check 1 list
rows '"\(.line):\(.verdict)"' '3:alive 4:alive 5:dead'
has requests '/status/200?a%20b,c '
has requests 'Host: xn--bcher-kva.hardframe.test'

title='a list with no URL says so, even in silence'
for text in '' '# comment' 'name,url'; do
    list "$text"
    check 0 list -s
    has err 'warning: list has no URLs, so nothing was checked'
done
list "$site/status/200"
check 0 list
lacks err 'warning'
mv out results
check 0 results --recheck
has err 'results has no unknown rows'

title='usage'
refused 'no FILE'
refused 'give one FILE' list list
refused 'cannot read absent' absent
refused 'Is a directory' .
refused 'echo URL' "$site"
for shard in 0/2 3/2 1 1/0 a/b; do refused '--shard takes' list --shard "$shard"; done
refused '--format takes' list --format xml
refused '--method takes' list --method post
refused '--threads takes' list --threads 33
refused '--per-host takes' list --per-host 0
refused 'cannot be used together' list --resume --overwrite
refused '--resolve takes' list --resolve pear
refused 'absent/page' list --html absent/page
check 0 --help
has out 'Usage: hardframe check'
check 0 /dev/null
is out ''
finish
