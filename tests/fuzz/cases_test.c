// Every case in spec/cases, on every kernel: whole, byte by byte, and cut in two at every offset.
// Each run must keep the API's contract, meet the case's expectation and equal the model.
#include "fuzz/harness/case_run.h"
#include "tests/support/suite.h"

#include <string.h>

enum {
    // Cutting at every offset costs the square of the size. Above this, each cut takes the next
    // setting in turn, not all of them.
    LARGE_CASE_BYTES = 1024,
    // And deep inside a run of one byte, one offset in this many is cut alone. It is odd, so that
    // cuts still fall at every place in a block.
    FILLER_STRIDE = 17,
    FILLER_MARGIN = 128,
};

static spec_cases cases;
static spec_transcript modelled;

static bool is_passed_over(const spec_bytes *wire, size_t cut) {
    if (wire->length <= LARGE_CASE_BYTES || cut % FILLER_STRIDE == 0 || cut < FILLER_MARGIN ||
        wire->length - cut <= FILLER_MARGIN) {
        return false;
    }
    const uint8_t *const start = wire->data + cut - FILLER_MARGIN;
    return memcmp(start, start + 1, 2 * (size_t)FILLER_MARGIN) == 0;
}

// A failure aborts with a full report, which Check records as an error. Its own assertions write
// to a file each time they pass, which is too slow for millions of runs.
static void run_every_split(const spec_case *test_case, hf_kernel kernel) {
    const size_t length = test_case->wire.length;
    const fuzz_splits byte_by_byte = {.cuts = length, .first = 1, .strides = {1, 1, 1, 1}};
    const size_t step = length > LARGE_CASE_BYTES ? FUZZ_SETTING_COUNT : 1;
    for (size_t setting = 0; setting < FUZZ_SETTING_COUNT; setting++) {
        fuzz_run_case(test_case, &modelled, kernel, setting, (fuzz_splits){0});
        fuzz_run_case(test_case, &modelled, kernel, setting, byte_by_byte);
        for (size_t cut = setting % step; cut < length; cut += step) {
            if (!is_passed_over(&test_case->wire, cut)) {
                fuzz_run_case(test_case, &modelled, kernel, setting,
                              (fuzz_splits){.cuts = 1, .first = cut});
            }
        }
    }
}

START_TEST(every_case_holds_at_every_split) {
    const hf_kernel kernel = (hf_kernel)_i;
    ck_assert_msg(spec_cases_load(&cases, "spec/cases"), "%s", cases.error);
    for (size_t index = 0; index < cases.count; index++) {
        const spec_input stream = spec_case_input(&cases.items[index]);
        spec_model_run(&stream, &modelled);
        run_every_split(&cases.items[index], kernel);
    }
    spec_cases_free(&cases);
}
END_TEST

Suite *test_suite(void) {
    Suite *const suite = suite_create("fuzz/cases");
    for (hf_kernel kernel = 0; kernel < HF_KERNEL_COUNT; kernel++) {
        if (!hf_kernel_available(kernel)) {
            printf("Not tested: the %s kernel, which this CPU lacks.\n", hf_kernel_name(kernel));
            continue;
        }
        TCase *const group = tcase_create(hf_kernel_name(kernel));
        tcase_add_loop_test(group, every_case_holds_at_every_split, (int)kernel, (int)kernel + 1);
        suite_add_tcase(suite, group);
    }
    return suite;
}
