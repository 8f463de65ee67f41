#!/bin/sh
# The files of client/cli/check/run/ call each other in no circle: tsort fails on one.
set -eu
order=$(for source in client/cli/check/run/*.c; do nm -gAP "$BUILD/asan/${source%.c}.o"; done |
    awk '$3 == "T" { home[$2] = $1 } $3 == "U" { uses[$1 " " $2] }
         END { for (use in uses) { split(use, part); if (part[2] in home) print part[1], home[part[2]] } }' |
    tsort)
[ "$(echo "$order" | wc -l)" -eq "$(find client/cli/check/run -name '*.c' | wc -l)" ]
echo "layers: $(echo "$order" | sed 's|.*/||; s|\.o:||' | paste -sd' ') call only those after them"
