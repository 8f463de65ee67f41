#include "fuzz/compare/differential.h"

#include "fuzz/harness/input.h"
#include "fuzz/harness/report.h"

void fuzz_differential(const fuzz_ledger *ledger, const uint8_t *data, size_t size) {
    // Kept between inputs, so that they stop allocating.
    static spec_transcript ours;
    static spec_transcript theirs;
    static bool started;
    if (!started) {
        started = true;
        fuzz_ledger_check_version(ledger, stderr);
    }

    fuzz_input input;
    fuzz_input_decode(data, size, &input);
    const fuzz_account account = fuzz_drive_or_fail(&input.stream, &input.plan, &ours);
    const spec_difference difference =
        fuzz_unlisted_difference(ledger, &input.stream, &ours, &theirs);
    if (difference.aspect != SPEC_SAME) {
        fuzz_ledger_check_version(ledger, stderr);
        fuzz_fail_peer("unlisted-difference", difference.message,
                       spec_aspect_name(difference.aspect), &input.stream, &account, ledger->peer,
                       &theirs);
    }
}
