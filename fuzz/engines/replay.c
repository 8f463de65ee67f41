// Usage: TARGET.replay FILE...
// Runs a fuzz target on files, with no engine.
#include "fuzz/harness/placement.h"
#include "fuzz/harness/target.h"
#include "spec/bytes.h"

#include <stdlib.h>

static bool replay(const char *path) {
    spec_bytes bytes = {0};
    const bool loaded = spec_bytes_append_file(&bytes, path);
    if (loaded) {
        // The last name printed is that of the file that fails.
        puts(path);
        fflush(stdout);
        uint8_t *const exact = fuzz_place(FUZZ_PLACE_HEAP, bytes.data, bytes.length);
        LLVMFuzzerTestOneInput(exact, bytes.length);
        fuzz_unplace(FUZZ_PLACE_HEAP, exact);
    } else {
        perror(path);
    }
    spec_bytes_free(&bytes);
    return loaded;
}

int main(int argument_count, char **arguments) {
    if (argument_count < 2) {
        fprintf(stderr, "Usage: %s FILE...\n", arguments[0]);
        return EXIT_FAILURE;
    }
    for (int index = 1; index < argument_count; index++) {
        if (!replay(arguments[index])) {
            return EXIT_FAILURE;
        }
    }
    return EXIT_SUCCESS;
}
