#!/bin/sh
# Every relative link in the Markdown files names a file that exists, and a heading in it.
set -eu

prose() { awk '/^```/ { fenced = !fenced } !fenced && !/^    /' "$1"; }
anchors() { prose "$1" | sed -n 's/^##* //p' | tr 'A-Z ' 'a-z-' | tr -cd 'a-z0-9_\n-'; }

status=0
pages=$(find . \( -name build -o -name .git \) -prune -o -name '*.md' -print)
for page in $pages; do
    for link in $(prose "$page" | grep -oE '\]\([^):]+\)' | tr -d '])('); do
        path=${link%%#*}
        file=${page%/*}/${path:-${page##*/}}
        [ -e "$file" ] && { [ "$path" = "$link" ] || anchors "$file" | grep -qxF -e "${link#*#}"; } && continue
        echo "$page: broken link to $link" >&2
        status=1
    done
done
[ "$status" -ne 0 ] || echo 'links: every relative link and anchor in the manual leads somewhere'
exit "$status"
