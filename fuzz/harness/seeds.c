// Usage: seeds CASES_FOLDER OUTPUT_FOLDER
// Writes each case as a fuzz input, with its requests and limits.
#include "fuzz/harness/input.h"
#include "spec/cases.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>

enum {
    LONGEST_SEED = 1024, // the targets' max_len, at which an engine would cut it short
};

static bool write_seed(const spec_case *test_case, const char *path) {
    const spec_input stream = spec_case_input(test_case);
    const fuzz_settings settings = fuzz_settings_for(&stream);
    uint8_t seed[LONGEST_SEED];
    const size_t size =
        fuzz_input_encode(&settings, stream.length > 0 ? stream.bytes : (const uint8_t *)"",
                          stream.length, seed, sizeof seed);
    if (size == 0) {
        errno = EFBIG;
        return false;
    }
    FILE *const file = fopen(path, "wb");
    if (file == NULL) {
        return false;
    }
    const bool written = fwrite(seed, size, 1, file) == 1;
    return fclose(file) == 0 && written;
}

static bool write_seeds(const spec_cases *cases, const char *folder) {
    for (size_t index = 0; index < cases->count; index++) {
        const spec_case *const test_case = &cases->items[index];
        char path[PATH_MAX];
        const int length =
            snprintf(path, sizeof path, "%s/%s-%s", folder, test_case->topic, test_case->name);
        if (length < 0 || (size_t)length >= sizeof path) {
            fprintf(stderr, "%s: the name is too long\n", folder);
            return false;
        }
        if (!write_seed(test_case, path)) {
            perror(path);
            return false;
        }
    }
    return true;
}

int main(int argument_count, char **arguments) {
    if (argument_count != 3) {
        fputs("Usage: seeds CASES_FOLDER OUTPUT_FOLDER\n", stderr);
        return EXIT_FAILURE;
    }
    spec_cases cases = {0};
    const bool loaded = spec_cases_load(&cases, arguments[1]);
    if (!loaded) {
        fprintf(stderr, "%s\n", cases.error);
    }
    const bool written = loaded && write_seeds(&cases, arguments[2]);
    spec_cases_free(&cases);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}
