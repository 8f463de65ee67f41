# The parser alone, as the target hardframe::hardframe, for add_subdirectory and FetchContent.
cmake_minimum_required(VERSION 3.13)
project(hardframe LANGUAGES C)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(hardframe STATIC ${sources})
add_library(hardframe::hardframe ALIAS hardframe)
set_target_properties(hardframe PROPERTIES C_STANDARD 11 POSITION_INDEPENDENT_CODE ON)
target_compile_features(hardframe INTERFACE c_std_99)

# Only the public header, so that private names such as "bytes.h" hide none of the user's.
configure_file(hardframe.h include/hardframe.h COPYONLY)
target_include_directories(hardframe INTERFACE "${CMAKE_CURRENT_BINARY_DIR}/include")
