#!/bin/sh
# A project whose default is C90 takes the parser from its source, in both of CMake's ways.
set -eu
# shellcheck source=tests/install/support.sh
. tests/install/support.sh
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset MAKEFLAGS MAKELEVEL MFLAGS

# try NAME COMMANDS
try() {
    mkdir "$scratch/$1"
    cat >"$scratch/$1/CMakeLists.txt" <<END
cmake_minimum_required(VERSION 3.18)
project(user C)
set(CMAKE_C_STANDARD 90)
set(CMAKE_C_EXTENSIONS OFF)
$2
add_executable(parse "$PWD/docs/examples/parse.c")
target_link_libraries(parse PRIVATE hardframe::hardframe)
END
    cmake -S "$scratch/$1" -B "$scratch/$1/build" >/dev/null
    cmake --build "$scratch/$1/build" >/dev/null
    same "$1" 'status 204' "$(printf 'HTTP/1.1 204\r\n\r\n' | "$scratch/$1/build/parse")"
}

try subdirectory "add_subdirectory(\"$PWD/parser\" hardframe)"
try fetched "include(FetchContent)
FetchContent_Declare(hardframe SOURCE_DIR \"$PWD\" SOURCE_SUBDIR parser)
FetchContent_MakeAvailable(hardframe)"
echo 'cmake: add_subdirectory and FetchContent work from C90'
