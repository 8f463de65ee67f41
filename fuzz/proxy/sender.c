#include "fuzz/proxy/sender.h"

#include "fuzz/proxy/canonical.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// One call that writes lines: a head, a request, or else the end.
typedef struct {
    const hf_head *head;
    const hf_new_request *request;
    const hf_lines *trailers;
} errand;

// What a call may be refused for.
typedef struct {
    uint64_t rules; // a bit for each
    hf_misuse misuse;
} causes;

static fuzz_canonical plain; // Kept between inputs, so that it stops allocating.

void fuzz_sender_start(fuzz_sender *sender, fuzz_trial *trial, const spec_limits *limits) {
    sender->trial = trial;
    sender->limits = *limits;
    sender->answered = 0;
    sender->output.length = 0;
    sender->ended = false;
    sender->awaits_head = true;
    spec_transcript_clear(&sender->meant);
    fuzz_start_parser(&sender->writer.checker, sender->fields, limits);
    fuzz_sender_expect(sender);
}

void fuzz_sender_expect(fuzz_sender *sender) {
    fuzz_expect(&sender->writer.checker, &sender->trial->input.stream, sender->answered);
    const size_t count = sender->meant.count;
    const spec_framing framing =
        count > 0 ? sender->meant.messages[count - 1].framing : SPEC_FRAMING_NONE;
    if (sender->trial->input.stream.direction == SPEC_RESPONSES) {
        sender->awaits_head = framing != SPEC_FRAMING_SWITCHED;
    }
}

// ---- What was meant ----

static void mean_field(spec_fields *fields, hf_span name, hf_span value) {
    spec_fields_add(fields, name.bytes, name.size, value.bytes, value.size);
}

static void mean_lines(spec_fields *fields, const hf_lines *lines, bool in_request_head) {
    const hf_section *const section = lines->section;
    for (size_t index = 0; section != NULL && index < section->field_count; index++) {
        const hf_span name = fuzz_span_of(section, section->fields[index].name);
        if (!fuzz_is_writers_name(name, in_request_head) &&
            (lines->marks == NULL || !lines->marks[index].drop)) {
            mean_field(fields, name, fuzz_span_of(section, section->fields[index].value));
        }
    }
    for (size_t index = 0; index < lines->added_count; index++) {
        const hf_new_field field = lines->added[index];
        fuzz_require(!fuzz_is_writers_name(field.name, in_request_head),
                     "writer: a caller adds a field that is the writer's");
        mean_field(fields, field.name, fuzz_trimmed(field.value));
    }
}

static void mean_framing(spec_message *message, hf_framing framing, bool counted, uint64_t length) {
    static const spec_framing framings[] = {
        [HF_FRAMING_NONE] = SPEC_FRAMING_NONE,         [HF_FRAMING_LENGTH] = SPEC_FRAMING_LENGTH,
        [HF_FRAMING_CHUNKED] = SPEC_FRAMING_CHUNKED,   [HF_FRAMING_CLOSE] = SPEC_FRAMING_CLOSE,
        [HF_FRAMING_SWITCHED] = SPEC_FRAMING_SWITCHED,
    };
    fuzz_require(framing <= HF_FRAMING_SWITCHED, "writer: it takes an unknown framing");
    message->framing = framings[framing];
    message->content_length = length;
    message->has_content_length = counted;
    if (message->has_content_length) {
        char digits[sizeof "18446744073709551615"];
        snprintf(digits, sizeof digits, "%" PRIu64, length);
        mean_field(&message->fields, fuzz_span_of_text("Content-Length"),
                   fuzz_span_of_text(digits));
    } else if (framing == HF_FRAMING_CHUNKED) {
        mean_field(&message->fields, fuzz_span_of_text("Transfer-Encoding"),
                   fuzz_span_of_text("chunked"));
    }
}

static spec_message *latest(const fuzz_sender *sender) {
    fuzz_require(sender->meant.count > 0, "writer: it goes on with no head");
    return &sender->meant.messages[sender->meant.count - 1];
}

// If the connection closed now, would the latest message be whole?
static void settle(const fuzz_sender *sender, bool ended) {
    spec_message *const message = latest(sender);
    const bool counted = message->framing == SPEC_FRAMING_LENGTH;
    const bool whole = counted ? message->body.length == message->content_length
                               : ended || message->framing != SPEC_FRAMING_CHUNKED;
    fuzz_require(!ended || (whole && (message->status / 100 != 1 || message->status == 101)),
                 "writer: it ends a message early");
    message->verdict = whole ? SPEC_OK : SPEC_INCOMPLETE;
    message->end = sender->output.length;
}

// ---- Calls ----

static void check_outcome(const fuzz_sender *sender, hf_refusal before, hf_written written,
                          size_t size) {
    const hf_rule rule = sender->writer.checker.refusal.rule;
    fuzz_require((written == HF_WRITE_REFUSED) == (rule != HF_RULE_NONE),
                 "writer: the result and the rule disagree");
    fuzz_require(
        before.rule == HF_RULE_NONE ||
            (rule == before.rule && sender->writer.checker.refusal.misuse == before.misuse),
        "writer: a refusal does not stick");
    fuzz_require(written != HF_WRITE_REFUSED || size == 0, "writer: a refusal has bytes to send");
}

static hf_written call_writer(hf_writer *writer, errand call, char *buffer, size_t capacity,
                              size_t *size) {
    if (call.request != NULL) {
        return hf_write_request(writer, call.request, buffer, capacity, size);
    }
    return call.head != NULL ? hf_write_head(writer, call.head, buffer, capacity, size)
                             : hf_write_end(writer, call.trailers, buffer, capacity, size);
}

// Into a buffer of exactly `capacity` bytes.
static hf_written attempt(fuzz_sender *sender, errand call, size_t capacity, size_t *size) {
    const hf_refusal before = sender->writer.checker.refusal;
    char *const exact = capacity > 0 && capacity != FUZZ_VAST_SIZE ? fuzz_allocate(capacity) : NULL;
    char *const buffer = capacity == FUZZ_VAST_SIZE ? (char *)fuzz_vast_region() : exact;
    *size = SIZE_MAX;
    const hf_written written = call_writer(&sender->writer, call, buffer, capacity, size);
    check_outcome(sender, before, written, *size);
    fuzz_require((written == HF_WRITE_NO_ROOM) == (*size > capacity),
                 "room: the result and the size disagree");
    if (written == HF_WRITTEN) {
        spec_bytes_append(&sender->output, buffer, *size);
    }
    free(exact);
    return written;
}

static bool is_in_chunks(const fuzz_sender *sender) {
    return !sender->awaits_head && !sender->ended &&
           latest(sender)->framing == SPEC_FRAMING_CHUNKED;
}

// The contract that the call breaks by coming now.
static hf_misuse untimely(const fuzz_sender *sender, errand call) {
    const bool ends = call.head == NULL && call.request == NULL;
    if (sender->awaits_head) {
        return ends ? HF_MISUSE_NO_HEAD : HF_MISUSE_NONE;
    }
    const spec_message *const message = latest(sender);
    const bool whole = message->verdict == SPEC_OK;
    if (ends && !is_in_chunks(sender)) {
        if (!whole) {
            return HF_MISUSE_BODY_TOO_SHORT;
        }
        return plain.text.length > 0 ? HF_MISUSE_TRAILERS : HF_MISUSE_NONE;
    }
    if (!ends && (!whole || (message->framing == SPEC_FRAMING_CLOSE && !sender->ended))) {
        return HF_MISUSE_INSIDE_MESSAGE;
    }
    return call.head != NULL ? HF_MISUSE_NOT_EXPECTED : HF_MISUSE_NONE;
}

static causes causes_of(const fuzz_sender *sender, errand call) {
    const uint64_t blame = UINT64_C(1) << HF_RULE_CALLER_MISUSE;
    const hf_misuse misuse = untimely(sender, call);
    if (misuse != HF_MISUSE_NONE) {
        return (causes){blame, misuse};
    }
    if (plain.faults != 0 || plain.text.length == 0) {
        return (causes){plain.faults, HF_MISUSE_WRITERS_FIELD};
    }
    hf_parser reader = sender->writer.checker;
    hf_request_head request;
    hf_span span;
    hf_result result;
    if (fuzz_parse(&reader, plain.text.data, plain.text.length,
                   call.request != NULL ? &request : NULL, &span, &result) == HF_EVENT_REFUSED) {
        return (causes){UINT64_C(1) << reader.refusal.rule, HF_MISUSE_NONE};
    }
    const hf_framing framing = reader.response.framing;
    const bool misframed = (call.head != NULL && call.head->framing != framing) ||
                           (call.request != NULL && call.request->framing != framing);
    return (causes){misframed ? blame : 0, HF_MISUSE_FRAMING};
}

static hf_written attempt_until_room(fuzz_sender *sender, errand call) {
    static const size_t bounds[] = {1, 64, 2048};
    const size_t capacity =
        fuzz_one_in(sender->trial, 8)
            ? FUZZ_VAST_SIZE
            : fuzz_choose(sender->trial, FUZZ_CHOOSE_FROM(sender->trial, bounds));
    size_t needed = 0;
    hf_written written = attempt(sender, call, capacity, &needed);
    if (written == HF_WRITE_NO_ROOM) {
        size_t size = 0;
        fuzz_require(attempt(sender, call, needed - 1, &size) == HF_WRITE_NO_ROOM,
                     "room: the writer asks for more than it needs");
        written = attempt(sender, call, needed, &size);
        fuzz_require(written == HF_WRITE_REFUSED || size == needed,
                     "room: the writer needs other than it asked for");
    }
    return written;
}

// `plain` holds what the call should write.
static bool send_lines(fuzz_sender *sender, errand call) {
    const size_t start = sender->output.length;
    const bool fresh = sender->writer.checker.refusal.rule == HF_RULE_NONE;
    const causes allowed = fresh ? causes_of(sender, call) : (causes){0};
    if (attempt_until_room(sender, call) != HF_WRITTEN) {
        const hf_refusal refusal = sender->writer.checker.refusal;
        const bool blames = refusal.rule == HF_RULE_CALLER_MISUSE;
        fuzz_require(!fresh || ((allowed.rules >> refusal.rule & 1) != 0 &&
                                refusal.misuse == (blames ? allowed.misuse : HF_MISUSE_NONE)),
                     "cause: the writer refuses without one, or names another");
        fuzz_require(!fresh || plain.faults == 0 || refusal.offset == start,
                     "cause: a caller's fault is not placed at the end of the output");
        return false;
    }
    const spec_bytes written = {.data = plain.text.length > 0 ? sender->output.data + start : NULL,
                                .length = sender->output.length - start};
    fuzz_require(allowed.rules == 0, "cause: the writer takes what it must refuse");
    fuzz_require(spec_bytes_equal(&written, &plain.text), "canonical: the bytes differ");
    return true;
}

// Returns the new message, or NULL after a refusal.
static spec_message *send_start(fuzz_sender *sender, errand call, unsigned minor_version) {
    const size_t start = sender->output.length;
    if (!send_lines(sender, call)) {
        return NULL;
    }
    spec_message *const message = spec_transcript_add(&sender->meant, start);
    message->minor_version = minor_version;
    message->head_accepted = true;
    sender->ended = false;
    return message;
}

bool fuzz_send_head(fuzz_sender *sender, const hf_head *head) {
    fuzz_canonical_head(&plain, head);
    spec_message *const message =
        send_start(sender, (errand){.head = head}, fuzz_written_version(head));
    if (message == NULL) {
        return false;
    }
    message->status = head->status;
    spec_bytes_append(&message->reason, head->reason.bytes, head->reason.size);
    mean_lines(&message->fields, &head->lines, false);
    mean_framing(message, head->framing, fuzz_declares_length(head), head->content_length);
    settle(sender, false);
    sender->awaits_head = spec_message_is_interim(message);
    sender->answered += !spec_message_is_interim(message);
    return true;
}

bool fuzz_send_request(fuzz_sender *sender, const hf_new_request *request) {
    fuzz_canonical_request(&plain, request);
    spec_message *const message =
        send_start(sender, (errand){.request = request}, request->minor_version);
    if (message == NULL) {
        return false;
    }
    spec_bytes_append(&message->method, request->method.bytes, request->method.size);
    spec_bytes_append(&message->target, plain.text.data + plain.target_start,
                      plain.target_end - plain.target_start);
    if (plain.host.size > 0) {
        mean_field(&message->fields, fuzz_span_of_text("Host"), fuzz_trimmed(plain.host));
    }
    mean_lines(&message->fields, &request->lines, true);
    mean_framing(message, request->framing, request->framing == HF_FRAMING_LENGTH,
                 request->content_length);
    settle(sender, false);
    sender->awaits_head = false;
    sender->answered++;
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

// For data that the body has no room for. A chunk is refused by a rule of the parser's.
static hf_misuse excess_misuse(const fuzz_sender *sender) {
    if (sender->awaits_head) {
        return HF_MISUSE_NO_HEAD;
    }
    return is_in_chunks(sender) ? HF_MISUSE_NONE : HF_MISUSE_BODY_TOO_LONG;
}

bool fuzz_send_body(fuzz_sender *sender, hf_span data) {
    const hf_refusal before = sender->writer.checker.refusal;
    hf_wrapping wrapping;
    memset(&wrapping, 0xa5, sizeof wrapping);
    const hf_written written = hf_write_body(&sender->writer, data.size, &wrapping);
    const size_t added = wrapping.before_size + wrapping.after.size;
    check_outcome(sender, before, written, added);
    fuzz_require(written != HF_WRITE_NO_ROOM && wrapping.before_size <= sizeof wrapping.before,
                 "room: a wrapping does not fit");
    fuzz_require(data.size > 0 || added == 0, "writer: no data has a wrapping");
    fuzz_require(before.rule != HF_RULE_NONE ||
                     (written == HF_WRITTEN) == (data.size <= fuzz_sender_room(sender)),
                 "cause: the writer refuses data that the body has room for, or takes more");
    fuzz_require(before.rule != HF_RULE_NONE || written == HF_WRITTEN ||
                     sender->writer.checker.refusal.misuse == excess_misuse(sender),
                 "cause: data that has no room is named as another misuse");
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
    fuzz_canonical_end(&plain, trailers, is_in_chunks(sender));
    if (!send_lines(sender, (errand){.trailers = trailers})) {
        return false;
    }
    if (trailers != NULL) {
        mean_lines(&latest(sender)->trailers, trailers, false);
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
