// Runs the reverse proxy of docs/examples/proxy/ until the test ends.
#ifndef TESTS_PROXY_EXAMPLE_H
#define TESTS_PROXY_EXAMPLE_H

#include "tests/client/support/basics.h"

typedef struct {
    uint16_t port;
    const char *proc; // Its folder in /proc.
} example;

// `program` is under the build folder. The test fails if a sanitizer speaks, or if the proxy keeps
// a descriptor once those that the test opens later are closed.
example example_start(const char *program, uint16_t back_end_port, unsigned patience_ms);

#endif
