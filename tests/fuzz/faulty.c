// A fuzz target that fails on any input holding "BUG", in the way that $FAULT names, for
// engines.sh to test the scripts on.
#include "fuzz/harness/target.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static bool fault_is(const char *name) {
    const char *const fault = getenv("FAULT");
    return fault != NULL && strcmp(fault, name) == 0;
}

// NOLINTBEGIN(clang-analyzer-*): these are the faults.
static void go_wrong(size_t size) {
    volatile uint8_t *const block = malloc(size);
    if (fault_is("overflow")) {
        block[size] = 0;
    }
    if (fault_is("uninitialised") && block[0] == 'x') {
        block[0] = 0;
    }
    if (!fault_is("leak")) {
        free((void *)block);
    }
}
// NOLINTEND(clang-analyzer-*)

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    for (size_t index = 0; index + 3 <= size; index++) {
        if (data[index] == 'B' && data[index + 1] == 'U' && data[index + 2] == 'G') {
            go_wrong(size);
        }
    }
    return 0;
}
