// A proxy passes on all that the parser accepts: with fields dropped and added, fresh framing,
// chunks cut anew, and trailers. No difference is excused.
//
//   rewritable  the writer refuses none of it
//   reread      hardframe, llhttp and http-parser each read the output as it was meant, and none
//               takes a response that failed after its head for a whole one
#include "fuzz/peers.h"
#include "fuzz/proxy/receiver.h"
#include "fuzz/proxy/sender.h"
#include "fuzz/report.h"
#include "fuzz/target.h"

enum {
    MOST_ADDED = 4,
};

// Kept between inputs, so that they stop allocating.
static fuzz_receiver receiver;
static fuzz_sender sender;
static spec_transcript reread;

typedef struct {
    hf_field_mark marks[HF_DEFAULT_FIELDS];
    hf_new_field added[MOST_ADDED];
} edits;

static hf_new_field new_field(const char *name, const char *value) {
    return (hf_new_field){fuzz_span_of_text(name), fuzz_span_of_text(value)};
}

// Added fields come from the head, so that the fuzzer chooses them, and they reach the trailers.
static hf_lines edit(fuzz_trial *trial, const hf_section *section, edits *made) {
    hf_lines lines = {.section = section, .added = made->added};
    if (!fuzz_one_in(trial, 3)) {
        hf_mark_hop_by_hop(section, &receiver.head, made->marks);
        for (size_t index = 0; index < section->field_count; index++) {
            made->marks[index].drop ^= fuzz_one_in(trial, 8);
        }
        lines.marks = made->marks;
    }
    const hf_section *const head = &receiver.head;
    for (size_t left = fuzz_choose(trial, MOST_ADDED); left > 0 && head->field_count > 0; left--) {
        const hf_field field = head->fields[fuzz_choose(trial, head->field_count)];
        const hf_span name = fuzz_span_of(head, field.name);
        made->added[lines.added_count++] =
            fuzz_is_framing_name(name) ? new_field("Via", " 1.1 proxy ")
                                       : (hf_new_field){name, fuzz_span_of(head, field.value)};
    }
    return lines;
}

// Only chunks, or a count that is not reached, can show that a response failed.
static hf_framing choose_framing(fuzz_trial *trial) {
    static const hf_framing framings[] = {HF_FRAMING_LENGTH, HF_FRAMING_CHUNKED, HF_FRAMING_CLOSE};
    const hf_framing given = receiver.response.framing;
    if (given == HF_FRAMING_NONE || given == HF_FRAMING_SWITCHED) {
        return given;
    }
    if (!receiver.complete) {
        return given == HF_FRAMING_LENGTH && fuzz_one_in(trial, 2) ? given : HF_FRAMING_CHUNKED;
    }
    return fuzz_one_in(trial, 2) ? given : FUZZ_CHOOSE_FROM(trial, framings);
}

static bool pass_on_head(fuzz_trial *trial, hf_framing framing) {
    const hf_response *const response = &receiver.response;
    const bool needs_1_1 = framing == HF_FRAMING_CHUNKED || response->status == 101;
    const bool counted_here = framing == HF_FRAMING_LENGTH && receiver.complete;
    edits made;
    hf_head head = {
        .minor_version = needs_1_1 || !fuzz_one_in(trial, 4),
        .status = response->status,
        .reason = fuzz_span_of(&receiver.head, response->reason),
        .framing = framing,
        .content_length = counted_here ? receiver.body.length : response->content_length,
    };
    head.lines = edit(trial, &receiver.head, &made);
    if (response->status == 101) {
        made.added[head.lines.added_count++] = new_field("Upgrade", "x");
    }
    return fuzz_send_head(&sender, &head);
}

static bool pass_on_body(fuzz_trial *trial) {
    const spec_bytes *const body = &receiver.body;
    for (size_t sent = 0, size = 0; sent < body->length; sent += size) {
        size = fuzz_choose(trial, body->length - sent + 1);
        if (!fuzz_send_body(&sender, (hf_span){(const char *)body->data + sent, size})) {
            return false;
        }
    }
    return true;
}

static bool pass_on_end(fuzz_trial *trial, hf_framing framing) {
    edits made;
    const hf_lines trailers = edit(trial, &receiver.trailers, &made);
    const bool ended = fuzz_send_end(&sender, framing == HF_FRAMING_CHUNKED ? &trailers : NULL);
    fuzz_sender_expect(&sender);
    return ended;
}

static void pass_on_stream(fuzz_trial *trial) {
    for (hf_framing framing = HF_FRAMING_NONE;
         framing != HF_FRAMING_CLOSE && fuzz_receive(&receiver);) {
        const unsigned status = receiver.response.status;
        const bool ends = receiver.complete && (status >= 200 || status == 101);
        framing = choose_framing(trial);
        if (!pass_on_head(trial, framing) || !pass_on_body(trial) ||
            (ends && !pass_on_end(trial, framing))) {
            fprintf(stderr, "The writer's rule: %s\n",
                    hf_rule_name(sender.writer.checker.refusal.rule));
            fuzz_fail("rewritable: the writer refuses what the parser accepted",
                      &trial->input.stream, &(fuzz_account){"written", NULL, &sender.meant}, NULL);
        }
    }
}

static void require_as_meant(const spec_input *written, const fuzz_account *account,
                             unsigned ignored) {
    const spec_difference difference = spec_transcript_compare(&sender.meant, account->transcript,
                                                               ignored | SPEC_ASPECT_KEEP_ALIVE);
    if (difference.aspect != SPEC_SAME) {
        fuzz_fail_difference("reread", difference, written,
                             &(fuzz_account){"meant", NULL, &sender.meant}, account);
    }
}

static void check_peer(const spec_input *written, const fuzz_adapter *peer) {
    spec_transcript_clear(&reread);
    peer->run(written, &reread);
    require_as_meant(written, &(fuzz_account){peer->name, NULL, &reread}, peer->unreported);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fuzz_trial trial;
    fuzz_trial_start(&trial, data, size);

    // Canonical form and added fields can take a section past the limits that it came in under.
    spec_limits roomy = spec_default_limits;
    roomy.head_bytes = roomy.trailer_bytes = (MOST_ADDED + 2) * HF_DEFAULT_HEAD_BYTES;
    roomy.fields = FUZZ_SENDER_FIELDS;
    roomy.interim_responses = trial.input.stream.limits.interim_responses;

    fuzz_receiver_start(&receiver, &trial.input.stream);
    fuzz_sender_start(&sender, &trial, &roomy);
    pass_on_stream(&trial);

    const spec_input written = fuzz_sender_close(&sender);
    const fuzz_account ours = fuzz_drive_or_fail(&written, &trial.input.plan, &reread);
    require_as_meant(&written, &ours, 0);
    check_peer(&written, &fuzz_llhttp_reconnecting_adapter);
    check_peer(&written, &fuzz_http_parser_adapter);
    return 0;
}
