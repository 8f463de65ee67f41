#include "fuzz/harness/case_run.h"

#include "fuzz/harness/report.h"

void fuzz_run_case(const spec_case *test_case, const spec_transcript *modelled, hf_kernel kernel,
                   size_t setting, fuzz_splits splits) {
    static spec_transcript parsed; // Kept between runs, so that it stops allocating.
    const spec_input stream = spec_case_input(test_case);
    const fuzz_plan plan = {
        .splits = splits,
        .kernel = kernel,
        .placement = setting % 2 == 0 ? FUZZ_PLACE_GUARD_AFTER : FUZZ_PLACE_GUARD_BEFORE,
        .in_place = setting % FUZZ_SETTING_COUNT >= 2,
        .body_cap =
            setting % FUZZ_SETTING_COUNT == 1 ? 1 + splits.first % 16 + stream.length / 64 : 0,
        .extra_spans = 2,
    };
    const fuzz_account model = {"model", NULL, modelled};
    const fuzz_account account = fuzz_drive_or_fail(&stream, &plan, &parsed);
    spec_difference difference = spec_case_check(test_case, &parsed, 0);
    if (difference.aspect == SPEC_SAME) {
        difference = spec_transcript_compare(&parsed, modelled, 0);
    }
    if (difference.aspect != SPEC_SAME) {
        fuzz_fail_difference(test_case->name, difference, &stream, &account, &model);
    }
}
