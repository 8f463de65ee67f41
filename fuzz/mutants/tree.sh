#!/bin/sh
# What `score` and `hunt` do to a scratch copy of the project, which is the working folder.

tab=$(printf '\t')

# Without debugging information, and with the quicker linker, a mutant is built in half the time.
build() {
    MAKEFLAGS='' make -s BUILD=build CLANG="$CLANG" LLHTTP_DIR="$LLHTTP_DIR" LDFLAGS=-fuse-ld=lld \
        SANITIZE='-fsanitize=address,undefined -fno-sanitize-recover=all' WARNINGS=-w "$@"
}

# run TARGET ARGUMENT...: on its committed corpus and seeds. New inputs go to a folder of their own.
run() {
    target=$1
    shift
    mkdir -p "new/$target"
    ASAN_OPTIONS=symbolize=0 fuzz/engines/libfuzzer "build/fuzz/bin/$target" "build/fuzz/data/$target" . \
        "$@" "new/$target" "build/fuzz/data/$target"/inputs/* >log 2>&1
}

# read_mutant LINE, as list-mutants prints it.
# shellcheck disable=SC2034 # The variables are for the caller.
read_mutant() {
    IFS=$tab read -r file line offset length replacement shown <<END
$1
END
}

# The file is replaced, not written to, as it may be a hard link.
plant() {
    mv "$file" original
    { head -c "$offset" original && printf %s "$replacement" && tail -c +$((offset + length + 1)) original; } >"$file"
}

# compile FLAG...: each source that the mutant's file may be part of.
compile() {
    case $file in *.c) sources=$file ;; *) sources=$(echo "${file%/*}"/*.c) ;; esac
    for source in $sources; do
        # shellcheck disable=SC2086 # The flags are split on purpose.
        $CLANG $LANGUAGE -w "$@" "$source" || return 1
    done
}

# in_each_build COMMAND...: with the flags of each build that is fuzzed.
in_each_build() {
    "$@" -O2 || return 1
    case $file in parser/*) "$@" -Os && "$@" -O2 -m32 -ffreestanding ;; esac
}
