#include "fuzz/proxy/sender.h"

#include "fuzz/proxy/canonical.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void fuzz_sender_start(fuzz_sender *sender, fuzz_trial *trial, const spec_limits *limits) {
    sender->trial = trial;
    sender->limits = *limits;
    sender->answered = 0;
    sender->output.length = 0;
    sender->ended = false;
    spec_transcript_clear(&sender->meant);
    fuzz_start_parser(&sender->writer.checker, sender->fields, limits);
    fuzz_sender_expect(sender);
}

void fuzz_sender_expect(fuzz_sender *sender) {
    fuzz_expect(&sender->writer.checker, &sender->trial->input.stream, sender->answered);
    const size_t count = sender->meant.count;
    const spec_framing framing =
        count > 0 ? sender->meant.messages[count - 1].framing : SPEC_FRAMING_NONE;
    sender->awaits_head = framing != SPEC_FRAMING_CLOSE && framing != SPEC_FRAMING_SWITCHED;
}

// ---- What was meant ----

static void mean_field(spec_fields *fields, hf_span name, hf_span value) {
    spec_fields_add(fields, name.bytes, name.size, value.bytes, value.size);
}

static void mean_lines(spec_fields *fields, const hf_lines *lines) {
    const hf_section *const section = lines->section;
    for (size_t index = 0; section != NULL && index < section->field_count; index++) {
        const hf_span name = fuzz_span_of(section, section->fields[index].name);
        if (!fuzz_is_framing_name(name) && (lines->marks == NULL || !lines->marks[index].drop)) {
            mean_field(fields, name, fuzz_span_of(section, section->fields[index].value));
        }
    }
    for (size_t index = 0; index < lines->added_count; index++) {
        const hf_new_field field = lines->added[index];
        fuzz_require(!fuzz_is_framing_name(field.name), "writer: a caller adds a framing field");
        mean_field(fields, field.name, fuzz_trimmed(field.value));
    }
}

static void mean_framing(spec_message *message, const hf_head *head) {
    static const spec_framing framings[] = {
        [HF_FRAMING_NONE] = SPEC_FRAMING_NONE,         [HF_FRAMING_LENGTH] = SPEC_FRAMING_LENGTH,
        [HF_FRAMING_CHUNKED] = SPEC_FRAMING_CHUNKED,   [HF_FRAMING_CLOSE] = SPEC_FRAMING_CLOSE,
        [HF_FRAMING_SWITCHED] = SPEC_FRAMING_SWITCHED,
    };
    fuzz_require(head->framing <= HF_FRAMING_SWITCHED, "writer: it takes an unknown framing");
    message->framing = framings[head->framing];
    message->content_length = head->content_length;
    message->has_content_length = fuzz_declares_length(head);
    if (message->has_content_length) {
        char digits[sizeof "18446744073709551615"];
        snprintf(digits, sizeof digits, "%" PRIu64, head->content_length);
        mean_field(&message->fields, fuzz_span_of_text("Content-Length"),
                   fuzz_span_of_text(digits));
    } else if (head->framing == HF_FRAMING_CHUNKED) {
        mean_field(&message->fields, fuzz_span_of_text("Transfer-Encoding"),
                   fuzz_span_of_text("chunked"));
    }
}

static spec_message *latest(const fuzz_sender *sender) {
    fuzz_require(sender->meant.count > 0, "writer: it goes on with no head");
    return &sender->meant.messages[sender->meant.count - 1];
}

// If the connection closed now, would the latest response be whole?
static void settle(const fuzz_sender *sender, bool ended) {
    spec_message *const message = latest(sender);
    const bool counted = message->framing == SPEC_FRAMING_LENGTH;
    const bool whole = counted ? message->body.length == message->content_length
                               : ended || message->framing != SPEC_FRAMING_CHUNKED;
    fuzz_require(!ended || (whole && (message->status >= 200 || message->status == 101)),
                 "writer: it ends a response early");
    message->verdict = whole ? SPEC_OK : SPEC_INCOMPLETE;
    message->end = sender->output.length;
}

// ---- Calls ----

static void check_outcome(const fuzz_sender *sender, hf_rule before, hf_written written,
                          size_t size) {
    const hf_rule rule = sender->writer.checker.refusal.rule;
    fuzz_require((written == HF_WRITE_REFUSED) == (rule != HF_RULE_NONE),
                 "writer: the result and the rule disagree");
    fuzz_require(before == HF_RULE_NONE || rule == before, "writer: a refusal does not stick");
    fuzz_require(written != HF_WRITE_REFUSED || size == 0, "writer: a refusal has bytes to send");
}

// Writes `head`, or if that is NULL the end, into a buffer of exactly `capacity` bytes.
static hf_written attempt(fuzz_sender *sender, const hf_head *head, const hf_lines *trailers,
                          size_t capacity, size_t *size) {
    const hf_rule before = sender->writer.checker.refusal.rule;
    char *const exact = capacity > 0 && capacity != FUZZ_VAST_SIZE ? fuzz_allocate(capacity) : NULL;
    char *const buffer = capacity == FUZZ_VAST_SIZE ? (char *)fuzz_vast_region() : exact;
    *size = SIZE_MAX;
    const hf_written written =
        head != NULL ? hf_write_head(&sender->writer, head, buffer, capacity, size)
                     : hf_write_end(&sender->writer, trailers, buffer, capacity, size);
    check_outcome(sender, before, written, *size);
    fuzz_require((written == HF_WRITE_NO_ROOM) == (*size > capacity),
                 "room: the result and the size disagree");
    if (written == HF_WRITTEN) {
        spec_bytes_append(&sender->output, buffer, *size);
    }
    free(exact);
    return written;
}

static bool may_end(const fuzz_sender *sender, const fuzz_canonical *plain) {
    if (sender->awaits_head || sender->meant.count == 0) {
        return false;
    }
    const spec_message *const message = latest(sender);
    return message->verdict == SPEC_OK ? plain->text.length == 0
                                       : message->framing == SPEC_FRAMING_CHUNKED;
}

// The rules under which the call may be refused, as bits. `checker` is a copy from before it.
static uint64_t causes(const fuzz_sender *sender, hf_parser checker, const hf_head *head,
                       const fuzz_canonical *plain) {
    const uint64_t misuse = UINT64_C(1) << HF_RULE_CALLER_MISUSE;
    if (head != NULL ? !sender->awaits_head : !may_end(sender, plain)) {
        return misuse;
    }
    if (plain->faults != 0 || plain->text.length == 0) {
        return plain->faults;
    }
    hf_span span;
    hf_result result;
    if (hf_parse(&checker, plain->text.data, plain->text.length, &span, 1, &result) ==
        HF_EVENT_REFUSED) {
        return UINT64_C(1) << checker.refusal.rule;
    }
    return head != NULL && checker.response.framing != head->framing ? misuse : 0;
}

static hf_written attempt_until_room(fuzz_sender *sender, const hf_head *head,
                                     const hf_lines *trailers) {
    static const size_t bounds[] = {1, 64, 2048};
    const size_t capacity =
        fuzz_one_in(sender->trial, 8)
            ? FUZZ_VAST_SIZE
            : fuzz_choose(sender->trial, FUZZ_CHOOSE_FROM(sender->trial, bounds));
    size_t needed = 0;
    hf_written written = attempt(sender, head, trailers, capacity, &needed);
    if (written == HF_WRITE_NO_ROOM) {
        size_t size = 0;
        fuzz_require(attempt(sender, head, trailers, needed - 1, &size) == HF_WRITE_NO_ROOM,
                     "room: the writer asks for more than it needs");
        written = attempt(sender, head, trailers, needed, &size);
        fuzz_require(written == HF_WRITE_REFUSED || size == needed,
                     "room: the writer needs other than it asked for");
    }
    return written;
}

static bool send_lines(fuzz_sender *sender, const hf_head *head, const hf_lines *trailers) {
    static fuzz_canonical plain; // Kept between inputs, so that it stops allocating.
    const hf_parser before = sender->writer.checker;
    const size_t start = sender->output.length;
    if (head != NULL) {
        fuzz_canonical_head(&plain, head);
    } else {
        fuzz_canonical_end(&plain, trailers,
                           sender->meant.count > 0 && latest(sender)->verdict != SPEC_OK &&
                               latest(sender)->framing == SPEC_FRAMING_CHUNKED);
    }
    const bool fresh = before.refusal.rule == HF_RULE_NONE;
    const uint64_t allowed = fresh ? causes(sender, before, head, &plain) : 0;
    if (attempt_until_room(sender, head, trailers) != HF_WRITTEN) {
        const hf_refusal refusal = sender->writer.checker.refusal;
        fuzz_require(!fresh || (allowed >> refusal.rule & 1) != 0,
                     "cause: the writer refuses without one, or names another");
        fuzz_require(!fresh || plain.faults == 0 || refusal.offset == start,
                     "cause: a caller's fault is not placed at the end of the output");
        return false;
    }
    const spec_bytes written = {.data = plain.text.length > 0 ? sender->output.data + start : NULL,
                                .length = sender->output.length - start};
    fuzz_require(allowed == 0, "cause: the writer takes what it must refuse");
    fuzz_require(spec_bytes_equal(&written, &plain.text), "canonical: the bytes differ");
    return true;
}

bool fuzz_send_head(fuzz_sender *sender, const hf_head *head) {
    const size_t start = sender->output.length;
    if (!send_lines(sender, head, NULL)) {
        return false;
    }
    spec_message *const message = spec_transcript_add(&sender->meant, start);
    message->status = head->status;
    message->minor_version = head->minor_version;
    message->head_accepted = true;
    spec_bytes_append(&message->reason, head->reason.bytes, head->reason.size);
    mean_lines(&message->fields, &head->lines);
    mean_framing(message, head);
    settle(sender, false);
    sender->awaits_head = spec_message_is_interim(message);
    sender->ended = false;
    sender->answered += !spec_message_is_interim(message);
    return true;
}

uint64_t fuzz_sender_room(const fuzz_sender *sender) {
    if (sender->awaits_head || sender->ended) {
        return 0;
    }
    const spec_message *const message = latest(sender);
    if (message->framing == SPEC_FRAMING_LENGTH) {
        return message->content_length - message->body.length;
    }
    if (message->framing != SPEC_FRAMING_CHUNKED) {
        return message->framing == SPEC_FRAMING_CLOSE ? UINT64_MAX : 0;
    }
    // A size line is its digits and a CRLF.
    const uint32_t line = sender->limits.chunk_line_bytes;
    return line >= sizeof "7fffffff\r" ? INT32_MAX
                                       : (UINT64_C(1) << 4 * (line > 2 ? line - 2 : 0)) - 1;
}

bool fuzz_send_body(fuzz_sender *sender, hf_span data) {
    const hf_rule before = sender->writer.checker.refusal.rule;
    hf_wrapping wrapping;
    memset(&wrapping, 0xa5, sizeof wrapping);
    const hf_written written = hf_write_body(&sender->writer, data.size, &wrapping);
    const size_t added = wrapping.before_size + wrapping.after.size;
    check_outcome(sender, before, written, added);
    fuzz_require(written != HF_WRITE_NO_ROOM && wrapping.before_size <= sizeof wrapping.before,
                 "room: a wrapping does not fit");
    fuzz_require(data.size > 0 || added == 0, "writer: no data has a wrapping");
    fuzz_require(before != HF_RULE_NONE ||
                     (written == HF_WRITTEN) == (data.size <= fuzz_sender_room(sender)),
                 "cause: the writer refuses data that the body has room for, or takes more");
    if (written == HF_WRITTEN && data.size > 0) {
        spec_bytes_append(&sender->output, wrapping.before, wrapping.before_size);
        spec_bytes_append(&sender->output, data.bytes, data.size);
        spec_bytes_append(&sender->output, wrapping.after.bytes, wrapping.after.size);
        spec_bytes_append(&latest(sender)->body, data.bytes, data.size);
        settle(sender, false);
    }
    return written == HF_WRITTEN;
}

bool fuzz_send_end(fuzz_sender *sender, const hf_lines *trailers) {
    if (!send_lines(sender, NULL, trailers)) {
        return false;
    }
    if (trailers != NULL) {
        mean_lines(&latest(sender)->trailers, trailers);
    }
    settle(sender, true);
    sender->ended = true;
    return true;
}

spec_input fuzz_sender_close(fuzz_sender *sender) {
    sender->meant.no_response = sender->meant.count == 0;
    if (sender->meant.no_response || spec_message_is_interim(latest(sender))) {
        spec_transcript_add(&sender->meant, sender->output.length);
    }
    spec_input stream = sender->trial->input.stream;
    stream.bytes = sender->output.length > 0 ? sender->output.data : (const uint8_t *)"";
    stream.length = sender->output.length;
    stream.limits = sender->limits;
    return stream;
}
