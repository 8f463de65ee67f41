// One run of a spec case through the parser.
#ifndef FUZZ_CASE_RUN_H
#define FUZZ_CASE_RUN_H

#include "fuzz/harness/driver.h"
#include "spec/cases.h"

enum {
    // A setting is a guard page on one side or the other, with spans, a cap on them, or in place.
    FUZZ_SETTING_COUNT = 4,
};

// Aborts with a full report unless the run keeps the API's contract, meets the case's expectation
// and equals `modelled`, which is the model's transcript of the case. `setting` wraps round.
void fuzz_run_case(const spec_case *test_case, const spec_transcript *modelled, hf_kernel kernel,
                   size_t setting, fuzz_splits splits);

#endif
