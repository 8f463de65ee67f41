// A proxy (fuzz/proxy/relay.h) passes on all that the parser accepts. No other reading is excused.
//
//   rewritable  the writer refuses none of it
//   reread      hardframe, llhttp and http-parser each read the output as it was meant, and none
//               takes a message that failed after its head for a whole one. A peer may refuse a
//               request for a reason in fuzz/diff/excuses.c
#include "fuzz/compare/peers.h"
#include "fuzz/diff/excuses.h"
#include "fuzz/harness/report.h"
#include "fuzz/harness/target.h"
#include "fuzz/proxy/relay.h"

static const spec_transcript *meant;
static spec_transcript reread; // Kept between inputs, so that it stops allocating.

static spec_difference compare_with_meant(unsigned ignored) {
    const unsigned unmeant = FUZZ_SENDER_UNMEANT & ~(unsigned)(SPEC_ASPECT_HOST | SPEC_ASPECT_PORT);
    return spec_transcript_compare(meant, &reread, ignored | unmeant);
}

static bool is_excused(const fuzz_adapter *peer, spec_difference difference) {
    if (difference.aspect != SPEC_ASPECT_VERDICT) {
        return false;
    }
    const spec_message *const theirs = &reread.messages[difference.message];
    return theirs->verdict == SPEC_REFUSED && !theirs->head_accepted &&
           diff_find_excuse(peer->name, DIFF_REFUSES, &meant->messages[difference.message]) != NULL;
}

static void check_peer(const spec_input *written, const fuzz_adapter *peer) {
    spec_transcript_clear(&reread);
    peer->run(written, &reread);
    const spec_difference difference = compare_with_meant(peer->unreported);
    if (difference.aspect != SPEC_SAME && !is_excused(peer, difference)) {
        fuzz_fail_peer("reread", difference.message, spec_aspect_name(difference.aspect), written,
                       &(fuzz_account){"meant", NULL, meant}, peer, &reread);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_trial trial;
    fuzz_trial_start(&trial, data, size);
    spec_input written;
    meant = fuzz_relay(&trial, &written);
    const fuzz_account ours = fuzz_drive_or_fail(&written, &trial.input.plan, &reread);
    const spec_difference difference = compare_with_meant(0);
    if (difference.aspect != SPEC_SAME) {
        fuzz_fail_difference("reread", difference, &written, &(fuzz_account){"meant", NULL, meant},
                             &ours);
    }
    check_peer(&written, &fuzz_llhttp_reconnecting_adapter);
    check_peer(&written, &fuzz_http_parser_adapter);
    return 0;
}
