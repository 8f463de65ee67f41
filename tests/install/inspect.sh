#!/bin/sh
# Checks of installed files that do not run them. Source support.sh first.

files_in() { find "$1" ! -type d -printf '%P\n' | sort; }

# library_files NAME LIB VERSION
library_files() {
    printf '%s\n' "$2/lib$1.a" "$2/lib$1.so" "$2/lib$1.so.1" "$2/lib$1.so.$3" "$2/pkgconfig/$1.pc" \
        "include/$(echo "$1" | tr - _).h" "share/man/man3/$1.3"
}

# parser_files LIB VERSION
parser_files() {
    {
        library_files hardframe "$@"
        printf '%s\n' "$1"/cmake/hardframe/hardframe-config.cmake "$1"/cmake/hardframe/hardframe-config-version.cmake
    } | sort
}

all_files() {
    {
        parser_files "$@"
        library_files hardframe-client "$@"
        printf '%s\n' bin/hardframe share/man/man1/hardframe.1 \
            share/bash-completion/completions/hardframe share/zsh/site-functions/_hardframe
    } | sort
}

inspect_hardening() {
    shows 'Type: +DYN' readelf -h "$1"
    shows GNU_RELRO readelf -lW "$1"
    shows 'GNU_STACK.* RW ' readelf -lW "$1"
    shows BIND_NOW readelf -d "$1"
    lacks TEXTREL readelf -d "$1"
    shows __stack_chk_fail nm -Du "$1"
}

# inspect_library FOLDER NAME HEADER
inspect_library() {
    shows "SONAME.*\[$2\.so\.1\]" readelf -d "$1/$2.so"
    shows '^hf_' declared "$3"
    same "the exports of $2" "$(declared "$3")" "$(defined -D "$1/$2.so")"
    same "foreign names in $2.a" '' "$(defined "$1/$2.a" | grep -v '^hf_')"
    inspect_hardening "$1/$2.so"
    # Debian's start files lack this note, so only the objects keep it.
    [ "$(uname -m)" != x86_64 ] || shows 'IBT, SHSTK' readelf -n "$1/$2.a"
}

# inspect_install PREFIX LIB VERSION
inspect_install() {
    same 'the installed files' "$(all_files "$2" "$3")" "$(files_in "$1")"
    same 'files that others cannot read' '' "$(find "$1" ! -perm -444)"
    inspect_library "$1/$2" libhardframe "$1/include/hardframe.h"
    inspect_library "$1/$2" libhardframe-client "$1/include/hardframe_client.h"
    inspect_hardening "$1/bin/hardframe"
    shows 'NEEDED.*\[libhardframe\.so\.1\]' readelf -d "$1/$2/libhardframe-client.so"
    # _FORTIFY_SOURCE. The parser calls nothing that it would replace.
    shows 'printf_chk' nm -Du "$1/$2/libhardframe-client.so"
    shows 'printf_chk' nm -Du "$1/bin/hardframe"
    for module in hardframe hardframe-client; do
        same "the version of $module" "$3" \
            "$(PKG_CONFIG_PATH=$1/$2/pkgconfig pkg-config --modversion "$module")"
    done
}
