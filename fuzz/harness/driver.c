#include "fuzz/harness/driver.h"

#include "fuzz/harness/landmarks.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    NEAREST_BYTES = 1024,
    SPARE_FIELDS = 16,
    STATUS_CODE_END = sizeof "HTTP/1.1 200" - 1,
};

typedef struct {
    const spec_input *input;
    const fuzz_plan *plan;
    spec_transcript *transcript;
    spec_message *message; // the one being read
    size_t answered;       // requests or final responses so far
    uint64_t origin;       // the parser's offset for the stream's first byte
    bool done;

    hf_parser parser;
    hf_kernel kernel;
    hf_span *spans;
    hf_field *fields;
    hf_request_head request;
    fuzz_call call;

    // The buffer holds the stream from offset `buffered` to `delivered`.
    uint8_t *buffer;
    size_t buffered;
    size_t consumed;
    size_t latest; // the start of the latest fragment
    size_t delivered;
    size_t fragments;
} driver;

hf_kernel fuzz_available_kernel(unsigned kernel) {
    while (!hf_kernel_available((hf_kernel)(kernel % HF_KERNEL_COUNT))) {
        kernel++;
    }
    return (hf_kernel)(kernel % HF_KERNEL_COUNT);
}

unsigned fuzz_request_bits(spec_request request) {
    static const unsigned method_bits[] = {
        [SPEC_METHOD_PLAIN] = HF_REQUEST_PLAIN,
        [SPEC_METHOD_HEAD] = HF_REQUEST_HEAD,
        [SPEC_METHOD_CONNECT] = HF_REQUEST_CONNECT,
    };
    return method_bits[request.method] | (request.upgrade ? HF_REQUEST_UPGRADE : 0U);
}

hf_limits fuzz_parser_limits(const spec_limits *limits) {
    return (hf_limits){
        .head_bytes = limits->head_bytes,
        .fields = limits->fields,
        .interim_responses = limits->interim_responses,
        .chunk_line_bytes = limits->chunk_line_bytes,
        .chunk_overhead_bytes = limits->chunk_overhead_bytes,
        .trailer_bytes = limits->trailer_bytes,
    };
}

// ---- Feeding ----

static bool reads_requests(const driver *run) {
    return run->input->direction == SPEC_REQUESTS;
}

static size_t next_fragment_size(const driver *run) {
    const fuzz_splits *const splits = &run->plan->splits;
    const size_t left = run->input->length - run->delivered;
    if (run->fragments >= splits->cuts) {
        return left;
    }
    const size_t size = run->fragments == 0
                            ? splits->first
                            : splits->strides[(run->fragments - 1) % FUZZ_STRIDE_COUNT];
    return size < left ? size : left;
}

static fuzz_breach deliver_fragment(driver *run) {
    run->latest = run->delivered;
    run->delivered += next_fragment_size(run);
    run->buffered = run->consumed;
    // Placing before releasing makes the buffer move even where malloc reuses memory at once.
    uint8_t *const previous = run->buffer;
    run->buffer = fuzz_place(run->plan->placement, run->input->bytes + run->buffered,
                             run->delivered - run->buffered);
    fuzz_unplace(run->plan->placement, previous);
    if (run->plan->vast) {
        memcpy(fuzz_vast_region(), run->buffer, run->delivered);
    }

    if (run->fragments++ > 0) {
        if (!run->plan->rotate_kernels) {
            return NULL;
        }
        run->kernel = fuzz_available_kernel(run->kernel + 1U);
    }
    return hf_use_kernel(&run->parser, run->kernel) ? NULL : "kernel: an available one is declined";
}

static uint8_t *unconsumed(const driver *run) {
    return (run->plan->vast ? fuzz_vast_region() : run->buffer) + (run->consumed - run->buffered);
}

static void expect_next_response(driver *run) {
    const unsigned bits = fuzz_request_bits(spec_input_request(run->input, run->answered));
    // A new parser already expects the answer to a plain request.
    if (!reads_requests(run) &&
        (run->answered > 0 || run->origin > 0 || bits != HF_REQUEST_PLAIN)) {
        hf_expect(&run->parser, bits);
    }
}

// Without a result, as for a head that the driver has made up, or no bytes.
static hf_event read_head(driver *run, const char *bytes, size_t size) {
    hf_result result;
    return reads_requests(run)
               ? hf_parse_request_head(&run->parser, bytes, size, &run->request, &result)
               : hf_parse(&run->parser, bytes, size, run->spans, 1, &result);
}

// Passes a message of the plan's size, so that the stream starts at that offset.
static fuzz_breach skip_to_origin(driver *run) {
    const char *const start = reads_requests(run) ? "A / HTTP/1.1\r\nHost:a" : "HTTP/1.1 200";
    const size_t size = strlen(start) + strlen("\r\nContent-Length:18446744073709551615\r\n\r\n");
    const spec_limits *const limits = &run->input->limits;
    if (run->plan->origin < size || limits->head_bytes < size ||
        (reads_requests(run) && limits->fields < 2)) {
        return NULL;
    }
    run->origin = run->plan->origin;
    char head[80];
    snprintf(head, sizeof head, "%s\r\nContent-Length:%020" PRIu64 "\r\n\r\n", start,
             run->origin - size);
    hf_result result;
    const hf_event first = read_head(run, head, size);
    hf_skip(&run->parser, run->origin - size);
    return first == HF_EVENT_HEAD &&
                   hf_parse(&run->parser, NULL, 0, run->spans, 1, &result) == HF_EVENT_END
               ? NULL
               : "origin: a message does not end once its body is skipped";
}

// The parser keeps nothing in the array between calls. This covers all that the last could use.
static void scribble_on_fields(driver *run) {
    const fuzz_call *const call = &run->call;
    const size_t seen = call->event == HF_EVENT_NEED_MORE ? call->size - call->result.consumed
                                                          : call->result.section.size;
    const size_t used = SPARE_FIELDS + seen / strlen("a:\r\n");
    if (call->event <= HF_EVENT_END && call->event != HF_EVENT_BODY) {
        memset(run->fields, 0xa5,
               (used < call->field_limit ? used : call->field_limit) * sizeof(hf_field));
    }
}

// ---- Recording ----

static void record_status(driver *run) {
    run->message->status = run->parser.response.status;
    run->message->minor_version = run->parser.response.minor_version;
}

static fuzz_breach record_fields(const hf_section *section, spec_fields *fields) {
    for (uint32_t index = 0; index < section->field_count; index++) {
        const hf_field field = section->fields[index];
        spec_fields_add(fields, section->bytes + field.name.offset, field.name.length,
                        section->bytes + field.value.offset, field.value.length);
    }
    return fuzz_check_find_field(section);
}

static void record_range(const driver *run, hf_range range, spec_bytes *text) {
    spec_bytes_append(text, run->call.result.section.bytes + range.offset, range.length);
}

static void record_request(driver *run) {
    static const spec_form forms[] = {
        [HF_TARGET_ORIGIN] = SPEC_FORM_ORIGIN,
        [HF_TARGET_ABSOLUTE] = SPEC_FORM_ABSOLUTE,
        [HF_TARGET_AUTHORITY] = SPEC_FORM_AUTHORITY,
        [HF_TARGET_ASTERISK] = SPEC_FORM_ASTERISK,
    };
    const hf_request_head *const request = &run->request;
    spec_message *const message = run->message;
    record_range(run, request->method, &message->method);
    record_range(run, request->target, &message->target);
    record_range(run, request->path, &message->path);
    record_range(run, request->host, &message->host);
    record_range(run, request->port, &message->port);
    message->form = forms[request->form];
    for (spec_method method = SPEC_METHOD_HEAD; method <= SPEC_METHOD_CONNECT; method++) {
        if (request->asked & fuzz_request_bits((spec_request){.method = method})) {
            message->asked.method = method;
        }
    }
    message->asked.upgrade = (request->asked & HF_REQUEST_UPGRADE) != 0;
    message->expects_continue = request->expects_continue;
}

static fuzz_breach record_head(driver *run) {
    static const spec_framing framings[] = {
        [HF_FRAMING_NONE] = SPEC_FRAMING_NONE,         [HF_FRAMING_LENGTH] = SPEC_FRAMING_LENGTH,
        [HF_FRAMING_CHUNKED] = SPEC_FRAMING_CHUNKED,   [HF_FRAMING_CLOSE] = SPEC_FRAMING_CLOSE,
        [HF_FRAMING_SWITCHED] = SPEC_FRAMING_SWITCHED,
    };
    const hf_response *const response = &run->parser.response;
    const hf_section *const head = &run->call.result.section;
    spec_message *const message = run->message;
    record_status(run);
    message->head_accepted = true;
    message->framing = framings[response->framing];
    message->keep_alive = response->keep_alive;
    message->has_content_length = response->content_length != HF_NO_LENGTH;
    message->content_length = response->content_length;
    record_range(run, response->reason, &message->reason);
    if (reads_requests(run)) {
        record_request(run);
    } else if (response->reason.offset !=
               STATUS_CODE_END + (head->bytes[STATUS_CODE_END] == ' ' ? 1U : 0U)) {
        return "section: the reason does not start after the code and its space";
    }
    return record_fields(head, &message->fields);
}

static void record_body(driver *run) {
    fuzz_note_size(FUZZ_LANDMARK_SPANS, run->call.result.span_count);
    for (size_t index = 0; index < run->call.result.span_count; index++) {
        fuzz_note_size(FUZZ_LANDMARK_SPAN, index > 0 ? run->spans[index].size : 0);
        spec_bytes_append(&run->message->body, run->spans[index].bytes, run->spans[index].size);
    }
}

static void record_completion(driver *run) {
    record_status(run);
    run->message->verdict = SPEC_OK;
    run->message->end = run->consumed;
    run->message->keep_alive = run->parser.response.keep_alive;
}

// The rules that wait for a whole section or status code. Any other is broken by one byte.
static bool looks_back(hf_rule rule) {
    return (rule >= HF_RULE_CONTENT_LENGTH_SYNTAX && rule <= HF_RULE_UPGRADE_FIELD_MISSING) ||
           rule == HF_RULE_TRAILER_FRAMING_FIELD || rule == HF_RULE_TOO_MANY_INTERIM ||
           rule >= HF_RULE_TARGET_FORM;
}

static fuzz_breach record_refusal(driver *run) {
    record_status(run);
    run->message->verdict = SPEC_REFUSED;
    run->message->rule = hf_rule_name(run->parser.refusal.rule);
    run->message->offset = run->parser.refusal.offset - run->origin;
    run->message->answer = reads_requests(run) ? hf_rule_answer(run->parser.refusal.rule) : 0;
    fuzz_note_fault(run->parser.refusal.rule, run->message->offset - run->message->start);
    // A section is read again when it is whole, which would hide a byte missed on arrival.
    if (run->message->offset < run->latest && !looks_back(run->parser.refusal.rule)) {
        return "refusal: the parser asked for more input after the bad byte";
    }
    return run->message->offset < run->message->start || run->message->offset >= run->delivered
               ? "refusal: the offset is outside what has arrived of this message"
               : NULL;
}

// After a message, the CRLF that may come before a request is no part of another.
static void record_early_end(driver *run) {
    record_status(run);
    if (run->call.event == HF_EVENT_NO_RESPONSE && run->answered > 0 && reads_requests(run)) {
        run->transcript->count--;
    } else {
        run->transcript->no_response = run->call.event == HF_EVENT_NO_RESPONSE;
    }
}

static fuzz_breach record_event(driver *run) {
    fuzz_breach breach = NULL;
    if (run->call.request != NULL) {
        const bool whole = run->call.event == HF_EVENT_HEAD;
        run->message->start = run->consumed - (whole ? run->call.result.section.size : 0);
    }
    switch (run->call.event) {
    case HF_EVENT_NEED_MORE:
        break;
    case HF_EVENT_INTERIM:
        breach = record_head(run);
        record_completion(run);
        run->message = spec_transcript_add(run->transcript, run->consumed);
        break;
    case HF_EVENT_HEAD:
        breach = record_head(run);
        break;
    case HF_EVENT_BODY:
        record_body(run);
        break;
    case HF_EVENT_END:
        breach = record_fields(&run->call.result.section, &run->message->trailers);
        record_completion(run);
        break;
    case HF_EVENT_SWITCHED:
        record_completion(run);
        break;
    case HF_EVENT_REFUSED:
        breach = record_refusal(run);
        break;
    case HF_EVENT_TRUNCATED:
    case HF_EVENT_NO_RESPONSE:
        record_early_end(run);
        break;
    }
    return breach;
}

// ---- The order of events ----

static bool event_may_come(const spec_message *message, hf_event event, bool at_eof) {
    const bool has_head = message->head_accepted;
    const bool switched = has_head && message->framing == SPEC_FRAMING_SWITCHED;
    const bool until_close = has_head && message->framing == SPEC_FRAMING_CLOSE;
    if (switched || event == HF_EVENT_SWITCHED) {
        return switched && event == HF_EVENT_SWITCHED;
    }
    if (event == HF_EVENT_END) {
        return has_head && at_eof == until_close;
    }
    if (event == HF_EVENT_TRUNCATED || event == HF_EVENT_NO_RESPONSE) {
        return at_eof;
    }
    if (event == HF_EVENT_INTERIM || event == HF_EVENT_HEAD) {
        return !at_eof && !has_head;
    }
    return !at_eof && (has_head || event != HF_EVENT_BODY);
}

// EOF straight after a message is no part of the transcript, but a pool relies on the answer.
static fuzz_breach check_idle_eof(driver *run) {
    hf_result result = fuzz_unset_result;
    return read_head(run, NULL, 0) == HF_EVENT_NEED_MORE &&
                   hf_finish(&run->parser, &result) == HF_EVENT_NO_RESPONSE
               ? NULL
               : "events: EOF between messages is not NO_RESPONSE";
}

static fuzz_breach leave_message(driver *run) {
    const fuzz_breach breach = fuzz_check_sticks(&run->parser, run->call.event, unconsumed(run),
                                                 run->delivered - run->consumed);
    if (breach != NULL || run->call.event != HF_EVENT_END) {
        run->done = true;
        return breach;
    }
    run->answered++;
    expect_next_response(run);
    if (!reads_requests(run) &&
        (run->parser.response.status != 0 || run->parser.response.content_length != HF_NO_LENGTH)) {
        return "events: the last response outlives hf_expect";
    }
    if (run->consumed == run->input->length) {
        run->done = true;
        return check_idle_eof(run);
    }
    run->message = spec_transcript_add(run->transcript, run->consumed);
    return NULL;
}

// ---- Calling ----

// Undoes what the call was allowed to write, so that any other write shows. While calls go on in
// one buffer only the nearest bytes are compared, or many responses would take quadratic time.
static fuzz_breach check_writes(driver *run) {
    const size_t count = run->call.result.consumed;
    if (count > 0) {
        memcpy(unconsumed(run) - count, run->input->bytes + run->consumed - count, count);
    }
    const bool goes_on = run->call.event != HF_EVENT_NEED_MORE && run->call.event <= HF_EVENT_END &&
                         run->delivered - run->consumed > NEAREST_BYTES;
    const size_t behind = goes_on ? 0 : run->consumed - run->buffered;
    const size_t size = goes_on ? NEAREST_BYTES : run->delivered - run->buffered;
    return size > 0 && memcmp(unconsumed(run) - behind, run->input->bytes + run->consumed - behind,
                              size) != 0
               ? "in-place: a byte that the call did not consume was overwritten"
               : NULL;
}

static hf_event call_parser(driver *run, bool at_eof) {
    fuzz_call *const call = &run->call;
    call->input = unconsumed(run);
    call->size = at_eof ? 0 : run->delivered - run->consumed;
    call->size = run->plan->vast ? FUZZ_VAST_SIZE + run->plan->splits.first % 4 : call->size;
    call->result = fuzz_unset_result;
    call->request = NULL;
    if (at_eof) {
        return hf_finish(&run->parser, &call->result);
    }
    if (reads_requests(run) && !run->message->head_accepted) {
        call->request = &run->request;
        fuzz_unset_request(&run->request);
        return hf_parse_request_head(&run->parser, call->input, call->size, &run->request,
                                     &call->result);
    }
    if (call->body_cap > 0) {
        return hf_parse_at_most(&run->parser, call->input, call->size, call->body_cap, run->spans,
                                call->span_capacity, &call->result);
    }
    if (run->plan->in_place) {
        return hf_parse_in_place(&run->parser, unconsumed(run), call->size, run->spans,
                                 &call->result);
    }
    return hf_parse(&run->parser, call->input, call->size, run->spans, call->span_capacity,
                    &call->result);
}

// `opaque` is the count before the call.
static bool fills_cap(const fuzz_call *call, uint64_t opaque) {
    const size_t offered = call->size < call->body_cap ? call->size : call->body_cap;
    const uint64_t due = opaque < offered ? opaque : offered;
    return due == 0 || (call->event == HF_EVENT_BODY && call->spans[0].size == due);
}

// A step takes a fragment, consumes bytes or leaves a message, or else it breaches the contract.
// So a parser that stalls is reported, and never hangs the driver.
static fuzz_breach step(driver *run) {
    const bool starved = run->call.event == HF_EVENT_NEED_MORE;
    const bool at_eof = starved && run->fragments > 0 && run->delivered == run->input->length;
    fuzz_breach breach = starved && !at_eof ? deliver_fragment(run) : NULL;
    if (breach != NULL) {
        return breach;
    }
    const bool joined = run->plan->in_place && run->call.event == HF_EVENT_BODY;
    const uint64_t opaque = hf_opaque_bytes(&run->parser);
    run->call.event = call_parser(run, at_eof);
    if (joined && run->call.event == HF_EVENT_BODY) {
        return "in-place: data that had arrived was left out of the span";
    }
    if ((breach = fuzz_check_call(&run->parser, &run->call)) != NULL) {
        return breach;
    }
    if (run->call.body_cap > 0 && !fills_cap(&run->call, opaque)) {
        return "cap: data that had arrived, and had room, was held back";
    }
    if (!event_may_come(run->message, run->call.event, at_eof)) {
        return "events: an event comes out of order";
    }
    run->consumed += run->call.result.consumed;
    if (run->consumed > run->delivered ||
        (run->plan->vast && run->call.event == HF_EVENT_NEED_MORE)) {
        return "consumed: the parser reads on past a refusal, or stops short of it";
    }
    if ((breach = record_event(run)) != NULL) {
        return breach;
    }
    if (run->plan->in_place && (breach = check_writes(run)) != NULL) {
        return breach;
    }
    scribble_on_fields(run);
    return run->call.event >= HF_EVENT_END ? leave_message(run) : NULL;
}

static uint32_t unless_default(uint32_t limit, uint32_t usual) {
    return limit == usual ? 0 : limit;
}

hf_limits fuzz_sparing_limits(const spec_limits *limits) {
    const spec_limits *const usual = &spec_default_limits;
    return (hf_limits){
        .head_bytes = unless_default(limits->head_bytes, usual->head_bytes),
        .fields = unless_default(limits->fields, usual->fields),
        .interim_responses = unless_default(limits->interim_responses, usual->interim_responses),
        .chunk_line_bytes = unless_default(limits->chunk_line_bytes, usual->chunk_line_bytes),
        .chunk_overhead_bytes =
            unless_default(limits->chunk_overhead_bytes, usual->chunk_overhead_bytes),
        .trailer_bytes = unless_default(limits->trailer_bytes, usual->trailer_bytes),
    };
}

fuzz_breach fuzz_drive(const spec_input *input, const fuzz_plan *plan,
                       spec_transcript *transcript) {
    const spec_limits *const limits = &input->limits;
    const size_t span_capacity = plan->in_place ? 1 : 1 + plan->extra_spans;
    const size_t body_cap = plan->vast && plan->body_cap > 0 ? FUZZ_VAST_SIZE : plan->body_cap;
    hf_field *const fields = fuzz_allocate(limits->fields * sizeof *fields);
    hf_span *const spans = fuzz_allocate(span_capacity * sizeof *spans);
    spec_transcript_clear(transcript);
    driver run = {
        .input = input,
        .plan = plan,
        .transcript = transcript,
        .message = spec_transcript_add(transcript, 0),
        .kernel = plan->kernel,
        .spans = spans,
        .fields = fields,
        .call = {.spans = spans,
                 .body_cap = plan->in_place ? 0 : body_cap,
                 .span_capacity = span_capacity,
                 .fields = fields,
                 .field_limit = limits->fields,
                 .section_limit = limits->head_bytes > limits->trailer_bytes
                                      ? limits->head_bytes
                                      : limits->trailer_bytes,
                 .event = HF_EVENT_NEED_MORE},
    };
    // hf_parser_init may not count on zeroed memory.
    memset(&run.parser, 0xa5, sizeof run.parser);
    hf_limits given = fuzz_sparing_limits(limits);
    given.fields = plan->limit_by_capacity ? UINT32_MAX : given.fields;
    const bool all_default = !plan->in_place && memcmp(&given, &(hf_limits){0}, sizeof given) == 0;
    // Entries past the limit are never used, so a vast array need not be there.
    const bool vast_array = plan->vast && !plan->limit_by_capacity;
    hf_parser_init(&run.parser, fields, vast_array ? FUZZ_VAST_SIZE : limits->fields,
                   all_default ? NULL : &given);
    fuzz_breach breach = skip_to_origin(&run);
    expect_next_response(&run);
    while (breach == NULL && !run.done) {
        breach = step(&run);
    }
    fuzz_unplace(plan->placement, run.buffer);
    fuzz_note_sizes(transcript);
    free(spans);
    free(fields);
    return breach;
}
