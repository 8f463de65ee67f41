#include "spec/model_internal.h"

enum {
    FREE_DIGITS = 16, // of each size; later ones are overhead
};

// Where a size line stands, after the bytes read so far.
typedef enum {
    BEFORE_SIZE,
    IN_SIZE,
    AFTER_SIZE,
    BEFORE_NAME,
    IN_NAME,
    AFTER_NAME,
    BEFORE_VALUE,
    IN_VALUE,
    IN_QUOTES,
    AFTER_BACKSLASH,
    AFTER_VALUE,
    AFTER_CR,
    INVALID,
} line_state;

static uint64_t hex_value(uint8_t digit) {
    return (uint64_t)(model_is_digit(digit) ? digit - '0' : model_lower(digit) - 'a' + 10);
}

// A size, a name and a value can each be followed by whitespace, an extension or the line's end.
static line_state after_word(uint8_t byte, line_state on_whitespace) {
    if (model_is_whitespace(byte)) {
        return on_whitespace;
    }
    if (byte == ';') {
        return BEFORE_NAME;
    }
    return byte == '\r' ? AFTER_CR : INVALID;
}

static line_state before_token(uint8_t byte, line_state on_whitespace, line_state on_token) {
    if (model_is_whitespace(byte)) {
        return on_whitespace;
    }
    return model_is_token(byte) ? on_token : INVALID;
}

static line_state after_name(uint8_t byte) {
    return byte == '=' ? BEFORE_VALUE : after_word(byte, AFTER_NAME);
}

static line_state in_quotes(uint8_t byte) {
    if (byte == '"') {
        return AFTER_VALUE;
    }
    if (byte == '\\') {
        return AFTER_BACKSLASH;
    }
    return model_is_control(byte) ? INVALID : IN_QUOTES;
}

static line_state next_state(line_state state, uint8_t byte) {
    switch (state) {
    case BEFORE_SIZE:
        return model_is_hex_digit(byte) ? IN_SIZE : INVALID;
    case IN_SIZE:
        return model_is_hex_digit(byte) ? IN_SIZE : after_word(byte, AFTER_SIZE);
    case AFTER_SIZE:
        return after_word(byte, AFTER_SIZE);
    case BEFORE_NAME:
        return before_token(byte, BEFORE_NAME, IN_NAME);
    case IN_NAME:
        return model_is_token(byte) ? IN_NAME : after_name(byte);
    case AFTER_NAME:
        return after_name(byte);
    case BEFORE_VALUE:
        return byte == '"' ? IN_QUOTES : before_token(byte, BEFORE_VALUE, IN_VALUE);
    case IN_VALUE:
        return model_is_token(byte) ? IN_VALUE : after_word(byte, AFTER_VALUE);
    case IN_QUOTES:
        return in_quotes(byte);
    case AFTER_BACKSLASH:
        return model_is_control(byte) ? INVALID : IN_QUOTES;
    case AFTER_VALUE:
        return after_word(byte, AFTER_VALUE);
    case AFTER_CR:
    case INVALID:
        break;
    }
    return INVALID;
}

// `overhead` is the running total for the whole body.
static bool read_size_line(model_reader *reader, uint64_t *size, uint64_t *overhead) {
    const spec_limits *const limits = &reader->input->limits;
    const uint64_t allowance =
        (uint64_t)limits->chunk_overhead_bytes + reader->message->body.length;
    const char *syntax_rule = "chunk-size-syntax";
    line_state state = BEFORE_SIZE;
    size_t digits = 0;
    uint8_t byte = 0;
    *size = 0;
    model_begin_item(reader, limits->chunk_line_bytes, "chunk-line-too-long");
    while (model_read_line_byte(reader, &byte)) {
        state = next_state(state, byte);
        if (state == INVALID) {
            return model_refuse_last_byte(reader, syntax_rule);
        }
        if (state == AFTER_CR) {
            return model_read_line_feed(reader);
        }
        if (state == BEFORE_NAME) {
            syntax_rule = "chunk-extension-syntax";
        }
        if (state == IN_SIZE) {
            digits++;
            *size = *size * 16 + hex_value(byte);
        }
        if (*size > INT32_MAX) {
            return model_refuse_last_byte(reader, "chunk-size-too-large");
        }
        if (state != IN_SIZE || digits > FREE_DIGITS) {
            *overhead += 1;
        }
        if (*overhead > allowance) {
            return model_refuse_last_byte(reader, "chunk-overhead-too-large");
        }
    }
    return false;
}

// The CRLF after chunk data is part of no line, so no size limit applies.
static bool read_data_end(model_reader *reader, uint8_t expected) {
    if (reader->position == reader->input->length) {
        return false;
    }
    if (reader->input->bytes[reader->position++] != expected) {
        return model_refuse_last_byte(reader, "chunk-data-end");
    }
    return true;
}

static bool read_trailers(model_reader *reader) {
    model_begin_item(reader, reader->input->limits.trailer_bytes, "trailers-too-large");
    model_text lines;
    if (!model_read_fields(reader, &reader->message->trailers, &lines)) {
        return false;
    }
    model_field field;
    while (model_next_field(reader, &lines, &field)) {
        if (model_text_is(field.name, "content-length") ||
            model_text_is(field.name, "transfer-encoding")) {
            return model_refuse_at(reader, "trailer-framing-field", field.offset);
        }
        if (model_reads_requests(reader) && model_text_is(field.name, "host")) {
            return model_refuse_at(reader, "trailer-host", field.offset);
        }
    }
    return true;
}

bool model_read_chunked(model_reader *reader) {
    uint64_t overhead = 0;
    uint64_t size = 0;
    while (read_size_line(reader, &size, &overhead)) {
        if (size == 0) {
            return read_trailers(reader);
        }
        if (!model_read_body(reader, size) || !read_data_end(reader, '\r') ||
            !read_data_end(reader, '\n')) {
            return false;
        }
    }
    return false;
}
