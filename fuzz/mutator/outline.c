#include "fuzz/mutator/outline.h"

#include "fuzz/mutator/grammar.h"

#include <string.h>

enum {
    STATUS_CODE_AT = sizeof "HTTP/1.1 " - 1,
    FREE_DIGITS = 16, // of a size line: the rest is overhead
};

typedef struct {
    const uint8_t *bytes;
    size_t size;
    size_t position;
    mutator_outline *outline;
    mutator_message *message;
    mutator_part unlisted; // stands in for the parts that the outline has no room for
} reader;

static size_t left(const reader *in) {
    return in->size - in->position;
}

static void raise_to(uint32_t *limit, size_t needed) {
    *limit = needed > *limit ? (uint32_t)needed : *limit;
}

static mutator_part *take(reader *in, mutator_part_kind kind, uint64_t length) {
    mutator_outline *const outline = in->outline;
    mutator_part *const part = outline->part_count < OUTLINE_PARTS
                                   ? &outline->parts[outline->part_count++]
                                   : &in->unlisted;
    const size_t start = in->position;
    in->position += length < left(in) ? (size_t)length : left(in);
    *part = (mutator_part){kind, start, in->position, 0, in->message};
    return part;
}

static mutator_part *take_line(reader *in, mutator_part_kind kind) {
    const uint8_t *const start = in->bytes + in->position;
    const uint8_t *const lf = memchr(start, '\n', left(in));
    return take(in, kind, lf != NULL ? (size_t)(lf - start) + 1 : left(in));
}

// Skips whitespace, and wraps on overflow. Returns the offset after the last digit.
static size_t read_number(const reader *in, size_t offset, unsigned base, uint64_t *number) {
    while (offset < in->position && (in->bytes[offset] == ' ' || in->bytes[offset] == '\t')) {
        offset++;
    }
    for (*number = 0; offset < in->position; offset++) {
        const unsigned decimal = in->bytes[offset] - (unsigned)'0';
        const unsigned letter = (in->bytes[offset] | 0x20U) - 'a';
        if (decimal > 9 && (base == 10 || letter > 5)) {
            break;
        }
        *number = *number * base + (decimal <= 9 ? decimal : 10 + letter);
    }
    return offset;
}

// Returns the offset after `prefix`, which is in lower case, or 0 if the line lacks it.
static size_t skip_prefix(const reader *in, const mutator_part *line, const char *prefix) {
    size_t offset = line->start;
    for (; *prefix != '\0'; prefix++, offset++) {
        if (offset == line->end || (in->bytes[offset] | 0x20) != *prefix) {
            return 0;
        }
    }
    return offset;
}

static bool is_blank(const mutator_part *line) {
    return line->end - line->start <= 2;
}

// Returns what the fields declare.
static spec_framing read_fields(reader *in, uint64_t *length) {
    spec_framing declared = in->outline->requests ? SPEC_FRAMING_NONE : SPEC_FRAMING_CLOSE;
    while (left(in) > 0) {
        mutator_part *const line = take_line(in, PART_FIELD);
        if (is_blank(line)) {
            line->kind = PART_HEAD_END;
            break;
        }
        in->message->needed.fields++;
        const size_t value = skip_prefix(in, line, "content-length:");
        if (value != 0) {
            line->kind = PART_FRAMING_FIELD;
            read_number(in, value, 10, &line->number);
            *length = line->number;
            declared = SPEC_FRAMING_LENGTH;
        } else if (skip_prefix(in, line, "transfer-encoding:") != 0) {
            line->kind = PART_FRAMING_FIELD;
            declared = SPEC_FRAMING_CHUNKED;
        } else if (in->outline->requests && skip_prefix(in, line, "host:") != 0) {
            line->kind = PART_HOST;
        }
    }
    return declared;
}

static void read_chunks(reader *in) {
    spec_limits *const needed = &in->message->needed;
    size_t overhead = 0;
    size_t body = 0;
    while (left(in) > 0) {
        mutator_part *const line = take_line(in, PART_SIZE_LINE);
        const size_t length = line->end - line->start;
        const size_t digits = read_number(in, line->start, 16, &line->number) - line->start;
        const size_t free_bytes = 2 + (digits < FREE_DIGITS ? digits : FREE_DIGITS);
        overhead += length > free_bytes ? length - free_bytes : 0;
        raise_to(&needed->chunk_line_bytes, length);
        raise_to(&needed->chunk_overhead_bytes, overhead > body ? overhead - body : 0);
        if (line->number == 0) {
            line->kind = PART_LAST_SIZE_LINE;
            return;
        }
        const mutator_part *const data = take(in, PART_DATA, line->number);
        body += data->end - data->start;
        take_line(in, PART_DATA_END);
    }
}

static void read_trailers(reader *in) {
    mutator_message *const message = in->message;
    message->trailers_start = in->position;
    for (size_t count = 1; left(in) > 0; count++) {
        mutator_part *const line = take_line(in, PART_TRAILER);
        if (is_blank(line)) {
            line->kind = PART_TRAILERS_END;
            break;
        }
        raise_to(&message->needed.fields, count);
    }
    raise_to(&message->needed.trailer_bytes, in->position - message->trailers_start);
}

static void read_message(reader *in, uint8_t asked) {
    mutator_message *const message = in->message;
    uint64_t status = 0;
    uint64_t length = 0;
    const bool is_request = in->outline->requests;
    if (is_request && left(in) > 2 && in->bytes[in->position] == '\r') {
        message->start = take(in, PART_LEADING_CRLF, 2)->end;
    }
    message->line_size = take_line(in, PART_START_LINE)->end - message->start - 2;
    read_number(in, message->start + STATUS_CODE_AT, 10, &status);
    const spec_framing declared = read_fields(in, &length);
    raise_to(&message->needed.head_bytes, in->position - message->start);
    message->interim = !is_request && grammar_is_interim((unsigned)status);
    message->framing = is_request ? declared : grammar_framing((unsigned)status, asked, declared);
    if (message->framing == SPEC_FRAMING_CHUNKED) {
        read_chunks(in);
        read_trailers(in);
    } else if (message->framing != SPEC_FRAMING_NONE) {
        take(in, PART_DATA, message->framing == SPEC_FRAMING_LENGTH ? length : left(in));
    }
    message->end = in->position;
}

void outline_stream(mutator_outline *outline, const uint8_t *bytes, size_t size,
                    const fuzz_settings *settings) {
    reader in = {.bytes = bytes, .size = size, .outline = outline};
    size_t exchange = 0;
    uint32_t interim_count = 0;
    outline->requests = fuzz_holds_requests(settings);
    outline->part_count = 0;
    outline->message_count = 0;
    while (left(&in) > 0 && outline->message_count < OUTLINE_MESSAGES) {
        in.message = &outline->messages[outline->message_count++];
        *in.message = (mutator_message){.start = in.position, .exchange = exchange};
        read_message(&in, settings->requests[exchange % FUZZ_REQUEST_COUNT]);
        in.message->needed.interim_responses = interim_count + in.message->interim;
        interim_count = in.message->interim ? interim_count + 1 : 0;
        exchange += !in.message->interim;
    }
}
