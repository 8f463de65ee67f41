#include "fuzz/ledger.h"

#include <string.h>

static bool one_starts_the_other(const spec_bytes *left, const spec_bytes *right) {
    const size_t shared = left->length < right->length ? left->length : right->length;
    return shared == 0 || memcmp(left->data, right->data, shared) == 0;
}

// The aspects that differ, less those that say nothing by themselves.
static unsigned real_differences(const spec_message *ours, const spec_message *theirs) {
    // Each parser has its own names for errors, and its own moment for noticing them.
    if (ours->verdict == SPEC_REFUSED && theirs->verdict == SPEC_REFUSED) {
        return SPEC_SAME;
    }
    unsigned moot = 0;
    if (!spec_message_has_head(ours) || !spec_message_has_head(theirs)) {
        moot |= SPEC_ASPECT_STATUS | SPEC_ASPECT_VERSION;
    }
    if (ours->verdict != SPEC_OK || theirs->verdict != SPEC_OK) {
        moot |= SPEC_ASPECT_KEEP_ALIVE;
    }
    // The side that refuses has read less.
    if (ours->verdict == SPEC_REFUSED || theirs->verdict == SPEC_REFUSED) {
        moot |= SPEC_ASPECT_HEAD_ACCEPTED;
        moot |= one_starts_the_other(&ours->body, &theirs->body) ? SPEC_ASPECT_BODY : 0U;
    }
    return spec_message_differences(ours, theirs) & ~moot;
}

static bool accepts_so_far(const spec_message *message) {
    return spec_message_has_head(message) && message->verdict != SPEC_REFUSED;
}

static unsigned in_scope(fuzz_scope scope, const spec_message *ours, const spec_message *theirs) {
    if (scope == FUZZ_COMPARE_ALL) {
        return ~0U;
    }
    if (!accepts_so_far(ours) || !accepts_so_far(theirs)) {
        return SPEC_SAME;
    }
    // A parser may hold back part of a body that has not ended.
    const bool held_back = ours->verdict == SPEC_INCOMPLETE && theirs->verdict == SPEC_INCOMPLETE &&
                           one_starts_the_other(&ours->body, &theirs->body);
    return SPEC_ASPECT_VERDICT | SPEC_ASPECT_FRAMING | SPEC_ASPECT_END |
           (held_back ? 0U : SPEC_ASPECT_BODY);
}

// What an entry of this kind could excuse here.
static unsigned reach(const fuzz_entry *entry, const spec_message *ours,
                      const spec_message *theirs) {
    switch (entry->kind) {
    case FUZZ_WE_REFUSE:
        return ours->verdict == SPEC_REFUSED && strcmp(ours->rule, entry->rule) == 0
                   ? SPEC_ASPECT_VERDICT
                   : SPEC_SAME;
    case FUZZ_PEER_REFUSES:
        return theirs->verdict == SPEC_REFUSED ? SPEC_ASPECT_VERDICT : SPEC_SAME;
    case FUZZ_FRAMED_DIFFERENTLY:
        return spec_message_has_head(ours) && spec_message_has_head(theirs)
                   ? SPEC_ASPECT_VERDICT | SPEC_ASPECT_FRAMING | SPEC_ASPECT_BODY |
                         SPEC_ASPECT_TRAILERS | SPEC_ASPECT_END | SPEC_ASPECT_KEEP_ALIVE
                   : SPEC_SAME;
    case FUZZ_REUSE_DIFFERS:
        return SPEC_ASPECT_KEEP_ALIVE;
    case FUZZ_UPGRADE_DIFFERS:
        return ours->asked.method == theirs->asked.method ? SPEC_ASPECT_ASKED : SPEC_SAME;
    }
    return SPEC_SAME;
}

static unsigned unexcused(const fuzz_ledger *ledger, const fuzz_dispute *dispute) {
    unsigned aspects = real_differences(dispute->ours, dispute->theirs) &
                       ~ledger->peer->unreported &
                       in_scope(ledger->scope, dispute->ours, dispute->theirs);
    for (size_t index = 0; aspects != 0 && index < ledger->entry_count; index++) {
        const fuzz_entry *const entry = &ledger->entries[index];
        const unsigned excusable = aspects & reach(entry, dispute->ours, dispute->theirs);
        const bool holds =
            entry->both_directions || entry->witness.direction == dispute->input->direction;
        if (excusable != 0 && holds && entry->applies(dispute)) {
            aspects &= ~excusable;
        }
    }
    return aspects;
}

static bool end_together(const spec_message *ours, const spec_message *theirs) {
    return ours->verdict == SPEC_OK && theirs->verdict == SPEC_OK && ours->end == theirs->end;
}

spec_difference fuzz_unlisted_difference(const fuzz_ledger *ledger, const spec_input *input,
                                         const spec_transcript *ours, spec_transcript *theirs) {
    spec_transcript_clear(theirs);
    if (!fuzz_adapter_reads(ledger->peer, input->direction)) {
        return (spec_difference){SPEC_SAME, 0};
    }
    ledger->peer->run(input, theirs);

    fuzz_dispute dispute = {.input = input};
    size_t answered = 0;
    size_t index = 0;
    for (; index < ours->count && index < theirs->count; index++) {
        dispute.ours = &ours->messages[index];
        dispute.theirs = &theirs->messages[index];
        dispute.request = spec_input_request(input, answered);
        const unsigned aspects = unexcused(ledger, &dispute);
        const bool interim = spec_message_is_interim(dispute.ours);
        const bool closed = !interim && !dispute.ours->keep_alive && index + 1 < ours->count;
        if (aspects != 0 || closed || !end_together(dispute.ours, dispute.theirs)) {
            return (spec_difference){spec_first_aspect(aspects), index};
        }
        dispute.interim_count = interim ? dispute.interim_count + 1 : 0;
        dispute.interim_forbids_reuse = interim && !dispute.ours->keep_alive;
        dispute.peer_has_closed = !dispute.theirs->keep_alive;
        dispute.previous_end = dispute.ours->end;
        answered += !interim;
    }
    const unsigned aspects = ours->count == theirs->count ? SPEC_SAME : SPEC_ASPECT_MESSAGE_COUNT;
    return (spec_difference){spec_first_aspect(aspects & ~ledger->peer->unreported), index};
}

bool fuzz_ledger_check_version(const fuzz_ledger *ledger, FILE *stream) {
    const fuzz_adapter *const peer = ledger->peer;
    if (strcmp(ledger->version, peer->version) == 0) {
        return true;
    }
    fprintf(stream,
            "The ledger was written for %s %s, but this is %s. A failure may only mean that %s has "
            "changed.\n",
            peer->name, ledger->version, peer->version, peer->name);
    return false;
}
