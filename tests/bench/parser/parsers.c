#include "tests/bench/parser/parsers.h"

#include <hardframe.h>
#include <llhttp.h>
#include <picohttpparser.h>
#include <string.h>
#include <strings.h>

enum {
    FIELDS = HF_DEFAULT_FIELDS,
    SPANS = 64,
};

/* How much of an item has come after `given` bytes and one more piece. */
static size_t after_next_piece(const workload *work, item whole, size_t given) {
    return work->piece != 0 && work->piece < whole.size - given ? given + work->piece : whole.size;
}

/* Returns its part of the tally, or 0. */
static uint64_t hardframe_head(const workload *work, item head, hf_parser *parser) {
    hf_request_head request;
    hf_result result;
    hf_span span;
    if (!work->requests) {
        hf_expect(parser, HF_REQUEST_HEAD);
    }
    hf_event event = HF_EVENT_NEED_MORE;
    for (size_t given = 0; event == HF_EVENT_NEED_MORE && given < head.size;) {
        given = after_next_piece(work, head, given);
        event = work->requests ? hf_parse_request_head(parser, head.bytes, given, &request, &result)
                               : hf_parse(parser, head.bytes, given, &span, 1, &result);
    }
    if (event != HF_EVENT_HEAD) {
        return 0;
    }
    const uint64_t tally = result.section.field_count +
                           (work->requests ? request.target.length : parser->response.status);
    return hf_parse(parser, head.bytes + head.size, 0, &span, 1, &result) == HF_EVENT_END ? tally
                                                                                          : 0;
}

uint64_t hardframe_heads(const workload *work, int variant) {
    hf_field fields[FIELDS];
    hf_parser fresh;
    hf_parser_init(&fresh, fields, FIELDS, NULL);
    if (!hf_use_kernel(&fresh, (hf_kernel)variant)) {
        return 0;
    }
    uint64_t tally = 0;
    for (size_t visit = 0; visit < work->visits; visit++) {
        hf_parser parser = fresh; /* As llhttp is reset: a head may say "Connection: close". */
        tally += hardframe_head(work, work->order[visit], &parser);
    }
    return tally;
}

static uint64_t hardframe_body(const workload *work, bool in_place) {
    hf_field fields[FIELDS];
    hf_span spans[SPANS];
    hf_parser parser;
    hf_parser_init(&parser, fields, FIELDS, NULL);
    uint64_t tally = 0;
    for (size_t visit = 0; visit < work->visits; visit++) {
        item rest = work->order[visit];
        hf_expect(&parser, HF_REQUEST_PLAIN);
        for (hf_event event = HF_EVENT_HEAD; event != HF_EVENT_END;) {
            hf_result result;
            event = in_place ? hf_parse_in_place(&parser, rest.bytes, rest.size, spans, &result)
                             : hf_parse(&parser, rest.bytes, rest.size, spans, SPANS, &result);
            if (event == HF_EVENT_NEED_MORE || event > HF_EVENT_END) {
                return 0;
            }
            for (size_t index = 0; index < result.span_count; index++) {
                tally += spans[index].size;
            }
            rest = (item){rest.bytes + result.consumed, rest.size - result.consumed};
        }
    }
    return tally;
}

uint64_t hardframe_spans(const workload *work, int variant) {
    (void)variant;
    return hardframe_body(work, false);
}

uint64_t hardframe_in_place(const workload *work, int variant) {
    (void)variant;
    return hardframe_body(work, true);
}

static uint64_t read_stream(const workload *work, int variant, bool in_place) {
    hf_field fields[FIELDS];
    hf_span spans[SPANS];
    hf_parser parser;
    hf_parser_init(&parser, fields, FIELDS, NULL);
    if (!hf_use_kernel(&parser, (hf_kernel)variant)) {
        return 0;
    }
    const item stream = work->order[0];
    hf_event event = HF_EVENT_END;
    for (size_t done = 0;;) {
        hf_request_head request;
        hf_result result;
        result.section.size = 0;
        char *const rest = stream.bytes + done;
        if (work->requests && event == HF_EVENT_END) {
            event = hf_parse_request_head(&parser, rest, stream.size - done, &request, &result);
        } else {
            event = in_place ? hf_parse_in_place(&parser, rest, stream.size - done, spans, &result)
                             : hf_parse(&parser, rest, stream.size - done, spans, SPANS, &result);
        }
        done += result.consumed;
        if (event == HF_EVENT_REFUSED) {
            /* A framing field is refused at its name, but only after its whole section is read. */
            return result.section.size > 0 ? done + result.section.size : parser.refusal.offset;
        }
        if (event == HF_EVENT_NEED_MORE || event > HF_EVENT_END) {
            return stream.size;
        }
        if (event == HF_EVENT_END && !work->requests) {
            hf_expect(&parser, HF_REQUEST_PLAIN);
        }
    }
}

uint64_t hardframe_stream(const workload *work, int variant) {
    return read_stream(work, variant, false);
}

uint64_t hardframe_stream_in_place(const workload *work, int variant) {
    return read_stream(work, variant, true);
}

size_t each_kernel(contender_round *round, contender *contenders) {
    size_t count = 0;
    for (int kernel = HF_KERNEL_COUNT - 1; kernel >= 0; kernel--) {
        if (hf_kernel_available((hf_kernel)kernel)) {
            contenders[count] =
                (contender){count > 0 ? hf_kernel_name((hf_kernel)kernel) : "", round, kernel, 0};
            count++;
        }
    }
    return count;
}

typedef struct {
    struct phr_header fields[FIELDS];
    size_t field_count;
    const char *name_end;
    uint64_t tally;
} llhttp_record;

static int record_name(llhttp_t *parser, const char *bytes, size_t size) {
    llhttp_record *const record = parser->data;
    struct phr_header *const field = &record->fields[record->field_count++ % FIELDS];
    field->name = bytes;
    field->name_len = size;
    return 0;
}

/* A name that was cut between pieces goes on where it stopped. */
static int record_name_piece(llhttp_t *parser, const char *bytes, size_t size) {
    llhttp_record *const record = parser->data;
    record->field_count -= bytes == record->name_end;
    record->name_end = bytes + size;
    return record_name(parser, bytes, size);
}

static int record_value(llhttp_t *parser, const char *bytes, size_t size) {
    llhttp_record *const record = parser->data;
    struct phr_header *const field = &record->fields[(record->field_count - 1) % FIELDS];
    field->value = bytes;
    field->value_len = size;
    return 0;
}

static int record_size(llhttp_t *parser, const char *bytes, size_t size) {
    (void)bytes;
    ((llhttp_record *)parser->data)->tally += size;
    return 0;
}

static int record_head(llhttp_t *parser) {
    llhttp_record *const record = parser->data;
    record->tally += parser->status_code + record->field_count;
    record->field_count = 0;
    return 1; /* No body follows. */
}

static const llhttp_settings_t whole_responses = {
    .on_header_field = record_name, .on_header_value = record_value, .on_body = record_size};

static uint64_t run_llhttp(const workload *work, const llhttp_settings_t *settings) {
    llhttp_record record = {0};
    llhttp_t parser;
    llhttp_init(&parser, work->requests ? HTTP_REQUEST : HTTP_RESPONSE, settings);
    parser.data = &record;
    for (size_t visit = 0; visit < work->visits; visit++) {
        const item response = work->order[visit];
        for (size_t given = 0, next = 0; given < response.size; given = next) {
            next = after_next_piece(work, response, given);
            const llhttp_errno_t error =
                llhttp_execute(&parser, response.bytes + given, next - given);
            if (error != HPE_OK && error != HPE_PAUSED_UPGRADE) {
                return 0;
            }
        }
        if (settings != &whole_responses) {
            llhttp_reset(&parser); /* A head may have said "Connection: close". */
        }
    }
    return record.tally;
}

uint64_t llhttp_heads(const workload *work, int variant) {
    (void)variant;
    return run_llhttp(
        work,
        &(llhttp_settings_t){.on_header_field = work->piece != 0 ? record_name_piece : record_name,
                             .on_header_value = record_value,
                             .on_url = record_size,
                             .on_headers_complete = record_head});
}

uint64_t llhttp_body(const workload *work, int variant) {
    (void)variant;
    return run_llhttp(work, &whole_responses);
}

uint64_t llhttp_stream(const workload *work, int variant) {
    (void)variant;
    const item stream = work->order[0];
    llhttp_record record = {0};
    llhttp_t parser;
    llhttp_init(&parser, work->requests ? HTTP_REQUEST : HTTP_RESPONSE, &whole_responses);
    parser.data = &record;
    return llhttp_execute(&parser, stream.bytes, stream.size) == HPE_OK
               ? stream.size
               : (uint64_t)(llhttp_get_error_pos(&parser) - stream.bytes);
}

typedef struct {
    struct phr_header fields[FIELDS];
    size_t field_count;
    int status;
    size_t target_size;
} picohttpparser_record;

/* The same source, built without SSE4.2. */
extern __typeof__(phr_parse_request) scalar_phr_parse_request;
extern __typeof__(phr_parse_response) scalar_phr_parse_response;

/* Returns the head's size, or a negative number. */
static int picohttpparser_head(const workload *work, item head, bool scalar,
                               picohttpparser_record *record) {
    const char *text = NULL;
    const char *target = NULL;
    size_t text_size = 0;
    int minor_version = 0;
    int size = -2; /* Incomplete. */
    for (size_t given = 0, next = 0; size == -2 && given < head.size; given = next) {
        next = after_next_piece(work, head, given);
        record->field_count = FIELDS;
        size = work->requests
                   ? (scalar ? scalar_phr_parse_request : phr_parse_request)(
                         head.bytes, next, &text, &text_size, &target, &record->target_size,
                         &minor_version, record->fields, &record->field_count, given)
                   : (scalar ? scalar_phr_parse_response : phr_parse_response)(
                         head.bytes, next, &minor_version, &record->status, &text, &text_size,
                         record->fields, &record->field_count, given);
    }
    return size;
}

uint64_t picohttpparser_heads(const workload *work, int variant) {
    picohttpparser_record record = {0};
    uint64_t tally = 0;
    for (size_t visit = 0; visit < work->visits; visit++) {
        if (picohttpparser_head(work, work->order[visit], variant != 0, &record) < 0) {
            return 0;
        }
        tally += (uint64_t)record.status + record.target_size + record.field_count;
    }
    return tally;
}

/* The least that its caller must do to find a body: this checks nothing. */
static bool find_length(const picohttpparser_record *record, size_t *length) {
    for (const struct phr_header *field = record->fields;
         field < record->fields + record->field_count; field++) {
        if (field->name_len == strlen("content-length") &&
            strncasecmp(field->name, "content-length", field->name_len) == 0) {
            *length = 0;
            for (size_t index = 0; index < field->value_len; index++) {
                *length = *length * 10 + (size_t)(field->value[index] - '0');
            }
            return true;
        }
    }
    return false;
}

uint64_t picohttpparser_body(const workload *work, int variant) {
    (void)variant;
    picohttpparser_record record;
    uint64_t tally = 0;
    for (size_t visit = 0; visit < work->visits; visit++) {
        const item response = work->order[visit];
        const int head_size = picohttpparser_head(work, response, false, &record);
        struct phr_chunked_decoder decoder = {.consume_trailer = 1};
        size_t size = response.size - (size_t)head_size;
        if (head_size < 0 ||
            (!find_length(&record, &size) &&
             phr_decode_chunked(&decoder, response.bytes + head_size, &size) < 0)) {
            return 0;
        }
        tally += size;
    }
    return tally;
}

uint64_t move_everything(const workload *work, int variant) {
    (void)variant;
    for (size_t visit = 0; visit < work->visits; visit++) {
        const item response = work->order[visit];
        memmove(response.bytes, response.bytes + 8, response.size - 8);
    }
    return work->expected;
}
