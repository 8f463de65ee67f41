#include "tests/proxy/example.h"

#include "tests/client/support/cleanup.h"
#include "tests/client/support/daemons.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct {
    example running;
    size_t descriptors;
} at_rest;

static size_t descriptors_of(const example *running) {
    char path[64];
    snprintf(path, sizeof path, "%s/fd", running->proc);
    DIR *const folder = opendir(path);
    REQUIRE(folder != NULL);
    size_t count = 0;
    while (readdir(folder) != NULL) {
        count++;
    }
    closedir(folder);
    return count;
}

static void await_rest(void *context) {
    const at_rest *const rest = context;
    for (const uint64_t start = now_ms(); descriptors_of(&rest->running) > rest->descriptors;) {
        REQUIRE(now_ms() - start < PATIENCE_MS / 4); // Before its own deadlines could close them.
        usleep(1000);
    }
}

example example_start(const char *program, uint16_t back_end_port, unsigned patience_ms) {
    const char *lines[2];
    daemon_start("log=$servers_home/log; mkdir -p \"$servers_home\"\n"
                 "launch_server \"$servers_home\" \"$log\" \"$BUILD\"/$1\n"
                 "sed -n 's/^listening on //p' \"$log\"; echo $server_pid\n"
                 "read -r _ || ! grep -A 40 -e Sanitizer -e 'runtime error' \"$log\" >&2 || exit 1",
                 format("%s 0 %u %u", program, back_end_port, patience_ms), lines, COUNT_OF(lines));
    at_rest *const rest = test_memory(sizeof *rest);
    rest->running = (example){(uint16_t)strtoul(lines[0], NULL, 10), format("/proc/%s", lines[1])};
    rest->descriptors = descriptors_of(&rest->running);
    at_test_end(await_rest, rest);
    return rest->running;
}
