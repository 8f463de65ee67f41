#!/bin/sh
# The parser stands alone: it needs nothing but mem*, and exports nothing but hf_*.
set -eu
library=$BUILD/libhardframe.a

# Hardening flags, which some compilers apply by default, add the stack protector's symbols.
needed=$(nm -u "$library" | awk 'NF == 2 { print $2 }' |
    grep -vE '^(hf_.*|mem(cpy|move|set|cmp)|__stack_chk_.*|_GLOBAL_OFFSET_TABLE_)$' || true)
exported=$(nm -g --defined-only "$library" | awk 'NF == 3 { print $3 }')
echo "$exported" | grep -qx hf_parse
foreign=$(echo "$exported" | grep -v '^hf_' || true)

if [ -n "$needed$foreign" ]; then
    echo "needs: $needed; exports: $foreign" >&2
    exit 1
fi
echo "parser symbols: only mem* needed, only hf_* exported"

# The members of the library that a program takes if it calls these functions, on one line.
members_for() {
    # shellcheck disable=SC2046 # One flag for each.
    ld -r -t -t -o "$scratch/linked.o" $(printf -- '-u %s ' "$@") "$library" |
        sed -n 's/.*[()]\([a-z0-9_]*\)\.o.*/\1/p' | sort | xargs
}

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
# All that is public, but for these three, serves a program that reads and writes only responses.
for_requests='hf_parse_request_head|hf_write_request|hf_rule_answer'
public=$(grep -oE '\bhf_[a-z_]+\(' parser/hardframe.h | tr -d '(' | sort -u)
# shellcheck disable=SC2046,SC2086 # One word for each function.
without=$(members_for $(echo "$public" | grep -vxE "$for_requests")) with=$(members_for $public)
request_code='request request_line request_writer target'
for member in $request_code; do
    if ! echo "$with" | grep -qw "$member" || echo "$without" | grep -qw "$member"; then
        echo "$member.o must be linked for requests alone. With: $with. Without: $without" >&2
        exit 1
    fi
done
echo "parser symbols: responses link none of: $request_code"
