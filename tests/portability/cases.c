// Usage: cases KERNEL...
// Checks that this CPU runs just those kernels, fastest first, then runs spec/cases on each. It is
// tests/fuzz/cases_test.c for an emulator: with no Check, and with fewer cuts in long cases.
#include "fuzz/harness/case_run.h"

#include <stdlib.h>
#include <string.h>

enum {
    // A case up to this size is cut at every offset. A longer one gets LONG_CASE_CUTS at each end.
    SHORT_CASE_BYTES = 512,
    LONG_CASE_CUTS = 8,
};

static spec_transcript modelled;
static size_t run_count;

static void run_case(const spec_case *test_case, hf_kernel kernel, size_t setting,
                     fuzz_splits splits) {
    fuzz_run_case(test_case, &modelled, kernel, setting, splits);
    run_count++;
}

static void run_splits(const spec_case *test_case, hf_kernel kernel) {
    const size_t length = test_case->wire.length;
    const bool is_short = length <= SHORT_CASE_BYTES;
    // The driver copies what is unconsumed for each piece, so a long case comes in longer pieces.
    const size_t stride = is_short ? 1 : length / 32;
    const fuzz_splits pieces = {length, 1, {stride, 1, stride, stride}};
    for (size_t setting = 0; setting < FUZZ_SETTING_COUNT; setting++) {
        run_case(test_case, kernel, setting, (fuzz_splits){0});
        run_case(test_case, kernel, setting, pieces);
    }
    for (size_t cut = 0; cut < length; cut++) {
        if (is_short || cut < LONG_CASE_CUTS || length - cut <= LONG_CASE_CUTS) {
            run_case(test_case, kernel, cut, (fuzz_splits){.cuts = 1, .first = cut});
        }
    }
}

// `names` ends with NULL.
static bool kernels_are(char *const *names) {
    for (int kernel = HF_KERNEL_COUNT - 1; kernel >= 0; kernel--) {
        const char *const name = hf_kernel_name((hf_kernel)kernel);
        const bool expected = *names != NULL && strcmp(*names, name) == 0;
        if (hf_kernel_available((hf_kernel)kernel) != expected) {
            fprintf(stderr, "The %s kernel is %s.\n", name, expected ? "missing" : "unexpected");
            return false;
        }
        names += expected;
    }
    if (*names != NULL) {
        fprintf(stderr, "The %s kernel is unknown or out of order.\n", *names);
    }
    return *names == NULL;
}

static bool starts_with_kernel(const char *name) {
    hf_parser parser;
    hf_parser_init(&parser, NULL, 0, NULL);
    const bool same = strcmp(hf_kernel_name((hf_kernel)parser.state.kernel), name) == 0;
    if (!same) {
        fprintf(stderr, "A new parser does not use the %s kernel.\n", name);
    }
    return same;
}

int main(int argument_count, char **arguments) {
    if (argument_count < 2) {
        fprintf(stderr, "Usage: %s KERNEL...\n", arguments[0]);
        return EXIT_FAILURE;
    }
    if (!kernels_are(arguments + 1) || !starts_with_kernel(arguments[1])) {
        return EXIT_FAILURE;
    }
    static spec_cases cases;
    if (!spec_cases_load(&cases, "spec/cases")) {
        fprintf(stderr, "%s\n", cases.error);
        return EXIT_FAILURE;
    }
    for (size_t index = 0; index < cases.count; index++) {
        const spec_input stream = spec_case_input(&cases.items[index]);
        spec_model_run(&stream, &modelled);
        for (hf_kernel kernel = 0; kernel < HF_KERNEL_COUNT; kernel++) {
            if (hf_kernel_available(kernel)) {
                run_splits(&cases.items[index], kernel);
            }
        }
    }
    printf("%zu cases hold in %zu runs\n", cases.count, run_count);
    spec_cases_free(&cases);
    return EXIT_SUCCESS;
}
