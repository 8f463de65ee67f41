#!/bin/sh
# `hardframe check`: what it asks for, given each form of list.
set -eu
. tests/cli/check_support.sh

ok=$site/status/200
targets() { same "$(cut -f1 requests | cut -d' ' -f6 | sort | paste -sd' ')" "$*"; }

title='commas in a plain list'
mkdir tags
for name in tags/red,blue tags/cat,dog tags/tea,milk; do
    reply "$name" 200
    echo "$site/file/$name"
done >list
check 0 list
all alive 3
targets /file/tags/cat,dog /file/tags/red,blue /file/tags/tea,milk
reply map 200
list "$site/file/map?q=1,2"
check 0 list
targets '/file/map?q=1,2'

title='a stray word is not looked up'
list '[Guide](HELPING.md)' word
check 1 list
verdicts invalid:-:not-a-url invalid:-:not-a-url

title='Markdown'
printf '%s\n' '[Guide](HELPING.md)' "[a]($ok?a), ![b]($ok?b) and $ok?c." '' "    $ok?code" >README.MD
check 0 README.MD
rows .line '2 2 2'
targets '/status/200?a /status/200?b /status/200?c'

title='rechecking links that share a line'
reply busy 403
echo "<$site/file/busy?a> <$ok> <$site/file/busy?b>" >page.md
check 0 page.md -o first.csv --format csv
reply busy 200
check 0 first.csv --recheck
targets '/file/busy?a /file/busy?b'

title='a table as a spreadsheet saves it'
printf '\357\273\277Report;\r\n;\r\nName;URL\r\n"a;\r\nb";"%s"\r\n;\r\nc;%s\r\n' "$ok?a;b" "$ok?c,d" >list
check 0 - <list
rows '"\(.line):\(.url)"' "4:$ok?a;b 7:$ok?c,d"

title='ranked domains'
echo "1,a.hardframe.test:$port/status/200" >top.csv
check 0 top.csv
check 1 - <top.csv
verdicts invalid:-:not-a-url
check 0 - --column 2 <top.csv

title='an unclear column'
printf 'source,target\n%s,%s\n' "$ok?a" "$ok?b" >pairs.csv
refused '1 "source", 2 "target"' pairs.csv
is requests ''
check 0 pairs.csv --column target
targets '/status/200?b'

title='UTF-16 and binary'
echo "$ok" | iconv -t UTF-16 >wide.csv
echo "$ok" | gzip >list.gz
for file in wide.csv list.gz; do
    refused 'save the list as UTF-8' "$file"
    is out ''
done

title='a pipe that stays open'
mkfifo pipe
exec 3<>pipe
begin pipe 3>&-
echo "$ok?a,b" >&3
await has_lines out 1
kill -TERM "$running"
end 143
targets '/status/200?a,b'

finish
