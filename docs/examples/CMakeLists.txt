# Builds the examples against an installed hardframe. For a PREFIX that pkg-config does not search,
# set PKG_CONFIG_PATH=PREFIX/lib/pkgconfig.
cmake_minimum_required(VERSION 3.13)
project(hardframe_examples C)

find_package(PkgConfig REQUIRED)
pkg_check_modules(hardframe REQUIRED IMPORTED_TARGET hardframe)
pkg_check_modules(hardframe_client REQUIRED IMPORTED_TARGET hardframe-client)

add_executable(parse parse.c)
add_executable(reverse_proxy proxy/forward.c proxy/main.c proxy/peer.c proxy/session.c)
foreach(name parse reverse_proxy)
  target_link_libraries(${name} PRIVATE PkgConfig::hardframe)
endforeach()

foreach(name fetch many event_loop group)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE PkgConfig::hardframe_client)
endforeach()
