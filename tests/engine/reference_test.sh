#!/bin/sh
# docs/client-reference.md has a row for every option and every error.
set -eu

# require SECTION NAMES: each name is in the first cell of a row of that section.
require() {
    [ -n "$2" ] || {
        echo "Found no names for '$1'" >&2
        exit 1
    }
    for name in $2; do
        sed -n "/^## $1/,/^## /p" docs/client-reference.md | grep -q "^|[^|]*\`$name\`" || {
            echo "docs/client-reference.md has no row for $name" >&2
            exit 1
        }
    done
}

members() {
    sed -n "/^typedef struct $1 {/,/^}/p" client/hardframe_client.h |
        sed -En -e 's/^    [a-z_]+ \(\*([a-z_]+)\).*/\1/p' -e 's/^    [^(;]*[ *]([a-z_]+);.*/\1/p' |
        grep -vx size
}

require 'Client options' "$(members hf_client_options)"
require 'Call options' "$(members hf_call_options)"
require Errors "$(sed -n 's/.*\[HF_ERROR_[A-Z_]*\] = "\(.*\)",/\1/p' client/engine/texts.c | grep -vx none)"
