// The differential fuzz target for the parser that ADAPTER= names. It finds what hardframe-diff
// does, unless there is a ledger or COMPARE= asks for an empty one.
#include "fuzz/compare/differential.h"
#include "fuzz/diff/baseline.h"
#include "fuzz/diff/judge.h"
#include "fuzz/harness/input.h"
#include "fuzz/harness/report.h"
#include "fuzz/harness/target.h"

#pragma weak fuzz_own_ledger

static void judge(const uint8_t *data, size_t size) {
    static spec_transcript ours;
    static spec_transcript theirs;
    static spec_bytes known;
#ifdef FUZZ_OWN_BASELINE
    static bool loaded;
    if (!loaded) {
        loaded = true;
        diff_baseline_load(FUZZ_OWN_BASELINE, &known);
    }
#endif
    fuzz_input input;
    fuzz_input_decode(data, size, &input);
    if (!fuzz_adapter_reads(&fuzz_own_adapter, input.stream.direction)) {
        return;
    }
    const fuzz_account account = fuzz_drive_or_fail(&input.stream, &input.plan, &ours);
    spec_transcript_clear(&theirs);
    fuzz_own_adapter.run(&input.stream, &theirs);
    const diff_class class = diff_judge(&input.stream, &ours, &theirs, fuzz_own_adapter.unreported);
    if (class.cause != NULL && class.cause->by_default && !diff_baseline_has(&known, class.name)) {
        fuzz_fail_peer("unlisted-difference", class.message, class.name, &input.stream, &account,
                       &fuzz_own_adapter, &theirs);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const bool listed = &fuzz_own_ledger != NULL;
    const fuzz_ledger empty = {.peer = &fuzz_own_adapter, .version = fuzz_own_adapter.version};
    fuzz_ledger ledger = listed ? fuzz_own_ledger : empty;
#ifdef FUZZ_OWN_SCOPE
    ledger.scope = FUZZ_OWN_SCOPE;
#else
    if (!listed) {
        judge(data, size);
        return 0;
    }
#endif
    fuzz_differential(&ledger, data, size);
    return 0;
}
