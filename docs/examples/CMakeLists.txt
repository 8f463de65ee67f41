# Builds the examples against an installed hardframe. For a PREFIX that CMake does not search, pass
# -DCMAKE_PREFIX_PATH=PREFIX.
cmake_minimum_required(VERSION 3.13)
project(hardframe_examples C)

find_package(hardframe 0.2 REQUIRED)

add_executable(parse parse.c)
add_executable(reverse_proxy proxy/forward.c proxy/main.c proxy/peer.c proxy/session.c)
foreach(name parse reverse_proxy)
  target_link_libraries(${name} PRIVATE hardframe::hardframe)
endforeach()

foreach(name fetch many event_loop group)
  add_executable(${name} ${name}.c)
  target_link_libraries(${name} PRIVATE hardframe::hardframe-client)
endforeach()
