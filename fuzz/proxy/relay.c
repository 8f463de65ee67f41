#include "fuzz/proxy/relay.h"

#include "fuzz/proxy/canonical.h"
#include "fuzz/proxy/receiver.h"

enum {
    MOST_ADDED = 4,
};

// Kept between inputs, so that they stop allocating.
static fuzz_receiver receiver;
static fuzz_sender sender;

typedef struct {
    hf_field_mark marks[FUZZ_ARRAY_BOUND];
    hf_new_field added[MOST_ADDED];
} edits;

static bool passes_requests(void) {
    return receiver.stream->direction == SPEC_REQUESTS;
}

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
            fuzz_is_writers_name(name, passes_requests())
                ? new_field("Via", " 1.1 proxy ")
                : (hf_new_field){name, fuzz_span_of(head, field.value)};
    }
    return lines;
}

// Only chunks, or a count that is not reached, can show that a message failed.
static hf_framing choose_framing(fuzz_trial *trial) {
    static const hf_framing framings[] = {HF_FRAMING_LENGTH, HF_FRAMING_CHUNKED, HF_FRAMING_CLOSE};
    const hf_framing given = receiver.response.framing;
    if (given == HF_FRAMING_NONE || given == HF_FRAMING_SWITCHED) {
        return given;
    }
    if (!receiver.complete) {
        return given == HF_FRAMING_LENGTH && fuzz_one_in(trial, 2) ? given : HF_FRAMING_CHUNKED;
    }
    const hf_framing chosen = fuzz_one_in(trial, 2) ? given : FUZZ_CHOOSE_FROM(trial, framings);
    return chosen == HF_FRAMING_CLOSE && passes_requests() ? given : chosen;
}

static uint64_t length_to_declare(hf_framing framing) {
    return framing == HF_FRAMING_LENGTH && receiver.complete ? receiver.body.length
                                                             : receiver.response.content_length;
}

static void mean_part(spec_bytes *part, hf_span text) {
    spec_bytes_append(part, text.bytes, text.size);
}

static bool pass_on_request(fuzz_trial *trial, hf_framing framing) {
    const hf_request_head *const given = &receiver.request;
    const hf_section *const head = &receiver.head;
    static edits made;
    hf_new_request request = {
        .minor_version = framing == HF_FRAMING_CHUNKED || !fuzz_one_in(trial, 4),
        .method = fuzz_span_of(head, given->method),
        .target = fuzz_span_of(head, given->target),
        .authority = fuzz_span_of(head, given->authority),
        .framing = framing,
        .content_length = length_to_declare(framing),
    };
    request.to_origin_form = fuzz_one_in(trial, 2);
    request.lines = edit(trial, head, &made);
    hf_span host = fuzz_span_of(head, given->host);
    if (host.size == 0 && request.minor_version == 1) {
        host = request.authority = fuzz_span_of_text("default.example");
    } else if (given->form != HF_TARGET_ORIGIN && given->form != HF_TARGET_ASTERISK &&
               fuzz_one_in(trial, 2)) {
        request.authority.size = 0; // The writer finds it in the target.
    }
    if (!fuzz_send_request(&sender, &request)) {
        return false;
    }
    // In whatever form, it is still for the same host.
    spec_message *const meant = &sender.meant.messages[sender.meant.count - 1];
    mean_part(&meant->host, host);
    mean_part(&meant->port, fuzz_span_of(head, given->port));
    return true;
}

static bool pass_on_response(fuzz_trial *trial, hf_framing framing) {
    const hf_response *const response = &receiver.response;
    const bool needs_1_1 = framing == HF_FRAMING_CHUNKED || response->status == 101;
    static edits made;
    hf_head head = {
        .minor_version = needs_1_1 || !fuzz_one_in(trial, 4),
        .status = response->status,
        .reason = fuzz_span_of(&receiver.head, response->reason),
        .framing = framing,
        .content_length = length_to_declare(framing),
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
    static edits made;
    const hf_lines trailers = edit(trial, &receiver.trailers, &made);
    const bool ended = fuzz_send_end(&sender, framing == HF_FRAMING_CHUNKED ? &trailers : NULL);
    fuzz_sender_expect(&sender);
    return ended;
}

static void pass_on_stream(fuzz_trial *trial) {
    for (bool open = true; open && fuzz_receive(&receiver);) {
        const unsigned status = receiver.response.status;
        const bool ends = receiver.complete && (status / 100 != 1 || status == 101);
        const hf_framing framing = choose_framing(trial);
        const bool started =
            passes_requests() ? pass_on_request(trial, framing) : pass_on_response(trial, framing);
        const bool reusable = sender.writer.checker.response.keep_alive;
        if (!started || !pass_on_body(trial) || (ends && !pass_on_end(trial, framing))) {
            fprintf(stderr, "The writer's rule: %s\n",
                    hf_rule_name(sender.writer.checker.refusal.rule));
            fuzz_fail("rewritable: the writer refuses what the parser accepted",
                      &trial->input.stream, &(fuzz_account){"written", NULL, &sender.meant}, NULL);
        }
        open = reusable || !ends;
    }
}

const spec_transcript *fuzz_relay(fuzz_trial *trial, spec_input *written) {
    // Canonical form and added fields can take a section past the limits that it came in under.
    spec_limits roomy = spec_default_limits;
    roomy.head_bytes = roomy.trailer_bytes = (MOST_ADDED + 2) * FUZZ_LONGEST_STREAM;
    roomy.fields = FUZZ_SENDER_FIELDS;
    roomy.interim_responses = trial->input.stream.limits.interim_responses;

    fuzz_receiver_start(&receiver, &trial->input.stream);
    fuzz_sender_start(&sender, trial, &roomy);
    pass_on_stream(trial);

    *written = fuzz_sender_close(&sender);
    return &sender.meant;
}
