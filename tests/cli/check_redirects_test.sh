#!/bin/sh
# `hardframe check`: redirects, cookies, and where credentials may go.
set -eu
# shellcheck disable=SC2016 # The variables are nginx's.
nginx_directives='
location /hunter2 { return 500; }
location = /to { return 302 $arg_url; }
location = /set { add_header Set-Cookie "plain=1"; add_header Set-Cookie "safe=2; Secure"; return 302 $arg_url; }
location = /both { if ($http_cookie = "plain=1; safe=2") { return 200; } return 403; }
location = /key { if ($http_x_api_key = "hunter2") { return 200; } return 403; }
location = /anonymous { if ($http_authorization$http_x_api_key = "") { return 200; } return 403; }'
. tests/cli/check_support.sh

chain() { echo "$site$(seq "$1" | sed 's|.*|/to/|' | tr -d '\n')/status/200"; }

title='chains'
reply nowhere 302
list "$site/to/$(at 2)/status/200" "$site/to//status/404" "$(chain 20)" "$(chain 21)" \
    "$site/file/nowhere" "$site/to/ftp://a.hardframe.test/" "$site/to/http://$closed/" \
    "$site/to/http://absent.test/" "http://a.hardframe.test:$port/status/200"
check 1 list
verdicts alive:200:ok dead:404:not-found alive:200:ok unknown:302:too-many-redirects \
    unknown:302:bad-redirect unknown:302:bad-redirect dead:-:connection-refused dead:-:name-not-found \
    alive:200:ok
rows .redirects '1 1 20 20 0 0 1 1 0'
rows 'select(.line == 1) | .final_url' "$(at 2)/status/200"

title='a downgrade is flagged in every format'
list "$secure/to?url=$nginx/hello" "$nginx/to?url=$secure/hello"
check 0 list
rows .downgraded 'true false'
check 0 list --format text --html page.html
same "$(grep downgraded out | cut -f5)" 'line 1'
has err '1 redirected from https to http'
has page.html 'https to http'
check 0 list --format csv
same "$(sort out | cut -d, -f1,9 | paste -sd' ')" '1,true 2,false line,downgraded'

title='loops'
reply ping 302 'Location: /file/pong'
reply pong 302 'Location: /file/ping'
reply stubborn 302 'Location: /file/stubborn' 'Set-Cookie: seen=1'
reply wall 200
reply wall.once 302 'Location: /file/wall' 'Set-Cookie: seen=1; Path=/; HttpOnly'
reply relents 200
reply relents.once 302 'Location: /file/relents'
list "$site/file/ping" "$site/file/stubborn" "$site/file/wall" "$site/file/relents"
check 1 list --method get
verdicts dead:302:redirect-loop dead:302:redirect-loop alive:200:ok alive:200:ok
same "$(asked stubborn | wc -w) / $(grep wall requests | grep -c 'Cookie: seen=1	')" '21 / 1'
list "$site/file/ping"
check 1 list
same "$(asked /file/ | tr ' ' '\n' | uniq -c | tr -d ' ' | paste -sd' ')" '2HEAD 21GET'

title='a cookie goes back to its host, in its chain'
reply login 302 "Location: $(at 2)/to/$site/file/change" 'Set-Cookie: a=1' 'Set-Cookie: b=2' 'Set-Cookie: c=3'
reply fine 200
reply change 302 'Location: /file/fine' 'Set-Cookie: a=4' 'Set-Cookie: b=; Max-Age=0'
list "$site/file/login" "$site/status/200?next"
check 0 list --concurrency 1
same "$(grep -o 'Cookie: [^	]*' requests | paste -sd/)" 'Cookie: a=1; b=2; c=3/Cookie: a=4; c=3'
same "$(grep Cookie requests | cut -d' ' -f2,6 | paste -sd' ')" '1 /file/change 1 /file/fine'

title='any past date deletes a cookie'
reply fill 302 'Location: /file/expire' 'Set-Cookie: a=1' 'Set-Cookie: b=1' 'Set-Cookie: c=1' 'Set-Cookie: d=1'
reply expire 302 'Location: /file/fine' 'Set-Cookie: a=; Expires=Wed, 21 Oct 2015 07:28:00 GMT' \
    'Set-Cookie: b=; expires=Friday, 31-Dec-99 23:59:59 GMT' 'Set-Cookie: c=; Expires=Sun Nov  6 08:49:37 05' \
    "Set-Cookie: d=; Expires=$(LC_ALL=C date -u -d '1 minute ago' '+%a, %d-%b-%Y %T GMT')" \
    "Set-Cookie: e=1; Expires=$(LC_ALL=C date -u -d '1 hour' '+%a, %d-%b-%y %T GMT')" \
    'Set-Cookie: f=1; Max-Age=60; Expires=Thu, 01 Jan 1970 00:00:00 GMT' 'Set-Cookie: g=1; Expires=never'
list "$site/file/fill"
check 0 list
same "$(grep /file/fine requests | grep -o 'Cookie: [^	]*')" 'Cookie: e=1; f=1; g=1'

title='Path, and cookies that are large, many or have no name'
large=$(printf %04000d 0)
reply paths 302 'Location: /file/fine' 'Set-Cookie: s=1; Path=/' 'Set-Cookie: s=; Path=/old; Max-Age=0' \
    'Set-Cookie: t=1; Path=/fil' 'Set-Cookie: s=2; Path=/file/fine' 'Set-Cookie: bare; Path=/'
reply large 302 'Location: /file/fine' "$(seq -f "Set-Cookie: c%.0f=$large" 5 | sed '$!s/$/\r/')"
reply many 302 'Location: /file/fine' "$(seq -f 'Set-Cookie: c%.0f=1' 180 | sed '$!s/$/\r/')"
list "$site/file/paths" "$site/file/large" "$site/file/many"
check 0 list --concurrency 1
has requests 'Cookie: s=2; s=1; bare	'
has requests "Cookie: $(seq -s '; ' -f "c%.0f=$large" 5)	"
has requests "Cookie: $(seq -s '; ' -f 'c%.0f=1' 180)	"

title='a loop is not dead if a cookie did not fit'
reply flood 302 'Location: /file/flood' "$(seq -f 'Set-Cookie: c%.0f=1' 300 | sed '$!s/$/\r/')"
list "$site/file/flood"
check 3 list
verdicts unknown:302:cookie-withheld

title='or if the user gave one too'
list "$site/file/stubborn"
check 3 list -H '127.0.0.1/cookie: mine=1'
verdicts unknown:302:cookie-withheld

title="a server's own clock, an empty Domain, and Secure on localhost"
reply slow 302 'Location: /file/fine' 'Date: Mon, 01 Jan 2001 00:00:00 GMT' 'Set-Cookie: b=1; Domain=.' \
    'Set-Cookie: c=1; Expires=Mon, 01 Jan 2001 00:10:00 GMT' 'Set-Cookie: d=1; Secure'
list "http://localhost:$port/file/slow"
check 0 list
has requests 'Cookie: b=1; c=1; d=1	'

title='a cookie goes to its Domain, if its host is in that'
for domain in .Hardframe.test sso.hardframe.test www.hardframe.test frame.test test; do
    reply "sign$domain" 302 "Location: http://www.hardframe.test:$port/file/fine?$domain" \
        "Set-Cookie: id=1; Domain=$domain"
    echo "http://sso.hardframe.test:$port/file/sign$domain"
done >list
check 0 list
same "$(grep Cookie requests | cut -d' ' -f6)" '/file/fine?.Hardframe.test'

title='Secure cookies'
list "$secure/set?url=/both" "$secure/set?url=$site/status/200"
check 0 list
all alive 2
has requests 'Cookie: plain=1	'

title='a credential needs a host'
list "$site/to/$(at 2)/status/200" "$(at 3)/status/200"
for name in Authorization cookie X-Api-Key X-TOKEN Client-Secret X-Password X-Api-Pass X-Anything; do
    refused "-H 'example.com/$name: ...'" list -H "$name: hunter2"
    lacks err hunter2
done
for host in "127.0.0.1:$port" http://127.0.0.1 '*.test' '' user@a.test; do
    refused 'no scheme, port or wildcard' list -H "$host/Authorization: hunter2"
    lacks err hunter2
done
refused 'Content-Length' list -H 'a.test/Content-Length: 1'
is requests ''

title='scoped fields'
check 0 list -H '127.1/Authorization: hunter2' -H '127.0.0.3/User-Agent: pear' -H 'Accept:text/plain' \
    -H '[::1]/Cookie: a=b'
same "$(grep hunter2 requests | cut -d' ' -f2)" 1
same "$(grep -o 'User-Agent: [a-z]*' requests | sort | cut -d' ' -f2 | paste -sd' ')" 'hardframe hardframe pear'
same "$(grep -c 'Accept: text/plain' requests)" 3
lacks requests Cookie
check 0 list -H '*/X-Api-Pass: hunter2'
same "$(grep hunter2 requests | cut -d' ' -f2 | sort | paste -sd' ')" '1 3'

title='credentials follow their host to https, and never fall back to http'
list "$nginx/to?url=$secure/key" "$secure/to?url=/key" "$secure/to?url=$nginx/anonymous" \
    "127.0.0.1:$NGINX_PORT/anonymous" "$(at 2)/to/$secure/anonymous"
check 0 list -H '127.0.0.1/X-Api-Key: hunter2'
all alive 5

title='a password in the list stays there'
list "http://ann:hunter2@127.0.0.1:$port/status/401?a@b" "http://hunter2@127.0.0.1:$port/status/404" \
    'http://ann:hunter2/x@a.test/' 'ftp://ann:hunter2@a.test/' 'mailto:ann@a.test' \
    "ann:hunter2@127.0.0.1:$port/status/200"
check 1 list --html page.html
has requests 'Authorization: Basic YW5uOmh1bnRlcjI='
rows 'select(.line == 6) | .verdict' invalid # It might have fallen back to http.
rows .url "http://***@127.0.0.1:$port/status/401?a@b http://***@127.0.0.1:$port/status/404 \
http://***@a.test/ ftp://***@a.test/ mailto:ann@a.test ***@127.0.0.1:$port/status/200"
for file in out err page.html; do lacks "$file" hunter2; done
mv out first
check 3 first --recheck
verdicts unknown:-:credentials-hidden
is requests ''
list "http:///ann:hunter2@127.0.0.1:$port/status/200" "http:/ann:hunter2@127.0.0.1:$port/status/200"
check 0 list
lacks out hunter2

title='even one that makes its user look like the host'
for url in 'alice:#hunter2' alice:12/hunter2 'alice.b:?hunter2' 'alice:x@y/hunter2'; do
    echo "http://$url@127.0.0.1:$port/status/200"
done >list
echo "http://a.hardframe.test:$port/status/200?@ann" >>list
check 0 list --html page.html
for file in out err page.html; do lacks "$file" hunter2 && lacks "$file" alice; done
has out '/status/200?@ann'
list "http://alice:12/hunter2@a.test/"
check 3 list -x "127.0.0.1:$NGINX_PORT"
rows '.status > 0' true
lacks out hunter2
echo 'http://alice:hunter2@a.test/' >one.csv
refused link one.csv --column link
lacks err hunter2
finish
