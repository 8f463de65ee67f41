#!/bin/sh
# Calls in client/ go down, and only io/ and request/ reach the outside.
set -eu
layers='base request decide loop pool,dial,exchange engine io group cli'
status=0

fail_if_any() {
    [ -z "$2" ] || { printf '%s:\n%s\n' "$1" "$2" >&2 && status=1; }
}

# Lines of FILE SYMBOL TYPE.
symbols=$(find client -name '*.c' | while read -r source; do
    nm -gP "$BUILD/asan/${source%.c}.o" | sed "s|^|$source |"
done)
[ "$(echo "$symbols" | cut -d' ' -f1 | sort -u | wc -l)" -eq "$(find client -name '*.c' | wc -l)" ]

fail_if_any 'These files call each other in a circle' "$(echo "$symbols" | awk '
    { files[$1] }
    $3 == "U" { uses[$1, $2]; next }
    { home[$2] = $1 }
    END {
        for (use in uses)
            if (split(use, part, SUBSEP) && part[2] in home) reaches[part[1], home[part[2]]]
        for (via in files) for (from in files) if ((from, via) in reaches)
            for (to in files) if ((via, to) in reaches) reaches[from, to]
        for (from in files) {
            size = 0
            for (to in files) size += (from, to) in reaches && (to, from) in reaches
            if (size > 1) print from
        }
    }')"

fail_if_any "These include a header from above or beside, or another folder's private one" "$(
    grep -r '^#include "client/[a-z]*/' client | awk -F '[/:"]' -v layers="$layers" '
        BEGIN {
            for (level = split(layers, levels, " "); level > 0; level--)
                for (n = split(levels[level], names, ","); n > 0; n--) rank[names[n]] = level
        }
        { own = $2; used = $0; sub(/.*"client\//, "", used); sub(/\/.*/, "", used) }
        used != own && (own == "cli" || rank[used] >= rank[own] || /private\.h"/) || !(own in rank)')"

fail_if_any 'These go round world.h' "$(echo "$symbols" |
    grep -E '^client/(base|decide|loop|pool|dial|exchange|engine)/.* U' | cut -d' ' -f1,2 |
    grep -vE ' (_|hf_|mem|st[rp]|v?snprintf$|(c|re)alloc$|free$|inflate|pthread_mutex_|sched_yield$)' |
    grep -vE ' (gmtime_r|timegm|(new|free)locale)$')"

[ $status -ne 0 ] || echo "layers: $layers use only those before them"
exit $status
