/*
 * The chunked coding up to the trailers: RFC 9112 section 7.1. Size lines are consumed as they
 * arrive, so nothing is held back. In this phase of hf_state:
 * - `step` is a chunk_step;
 * - `remaining` is the size read so far, and then the data still due;
 * - `scanned` counts the bytes of the current size line;
 * - `overhead_allowed` is how many more bytes of extensions and padding this body may have.
 */
#include "internal.h"

/* Named for what the next byte may be. */
typedef enum chunk_step {
    HF_INVALID,
    HF_FIRST_DIGIT,
    HF_MORE_DIGITS,
    HF_AFTER_SIZE,
    HF_NAME_START,
    HF_MORE_NAME,
    HF_AFTER_NAME,
    HF_VALUE_START,
    HF_MORE_VALUE,
    HF_QUOTED,
    HF_ESCAPED,
    HF_AFTER_VALUE,
    HF_LINE_LF,
    HF_DATA,
    HF_DATA_CR,
    HF_DATA_LF,
} chunk_step;

enum {
    HF_LARGEST_CHUNK = INT32_MAX,
    HF_PLAIN_DIGITS = 7, /* So few cannot pass the largest size. */
    HF_FREE_DIGITS = 16, /* Servers do pad sizes to a fixed width. Digits past this are overhead. */
};

typedef enum byte_kind {
    HF_TEXT, /* Allowed only in quotes. */
    HF_TOKEN,
    HF_CONTROL,
    HF_RETURN, /* Keeps its value when the class of controls is added. */
    HF_SPACE,
    HF_SEMICOLON,
    HF_EQUALS,
    HF_QUOTE,
    HF_BACKSLASH,
    HF_KINDS,
} byte_kind;

_Static_assert(HF_BYTE_TOKEN == 1 && HF_BYTE_CONTROL == 2, "two classes are kinds too");

HF_INLINE unsigned kind_of(uint8_t byte) {
    static const uint8_t kinds[HF_FOR_SIZE ? '\\' + 1 : 256] = {
        ['\t'] = HF_SPACE, [' '] = HF_SPACE, ['\r'] = HF_RETURN,    [';'] = HF_SEMICOLON,
        ['='] = HF_EQUALS, ['"'] = HF_QUOTE, ['\\'] = HF_BACKSLASH,
    };
    const size_t index = byte;
    return (index < sizeof kinds ? kinds[index] : HF_TEXT) |
           (hf_byte_classes[byte] & (HF_BYTE_TOKEN | HF_BYTE_CONTROL));
}

/* The grammar of a size line, between its digits and its LF. What is not listed is HF_INVALID. It
 * is a table because, with branches, a sender could have every byte mispredicted. */
HF_INLINE chunk_step step_after_digits(chunk_step step, uint8_t byte) {
#define HF_ITEM_ENDS [HF_SEMICOLON] = HF_NAME_START, [HF_RETURN] = HF_LINE_LF
#define HF_STILL_QUOTED                                                                            \
    [HF_TEXT] = HF_QUOTED, [HF_TOKEN] = HF_QUOTED, [HF_SPACE] = HF_QUOTED,                         \
    [HF_SEMICOLON] = HF_QUOTED, [HF_EQUALS] = HF_QUOTED
    static const uint8_t steps[HF_LINE_LF][HF_KINDS] = {
        [HF_MORE_DIGITS] = {[HF_SPACE] = HF_AFTER_SIZE, HF_ITEM_ENDS},
        [HF_AFTER_SIZE] = {[HF_SPACE] = HF_AFTER_SIZE, HF_ITEM_ENDS},
        [HF_NAME_START] = {[HF_SPACE] = HF_NAME_START, [HF_TOKEN] = HF_MORE_NAME},
        [HF_MORE_NAME] = {[HF_SPACE] = HF_AFTER_NAME,
                          [HF_TOKEN] = HF_MORE_NAME,
                          [HF_EQUALS] = HF_VALUE_START,
                          HF_ITEM_ENDS},
        [HF_AFTER_NAME] = {[HF_SPACE] = HF_AFTER_NAME, [HF_EQUALS] = HF_VALUE_START, HF_ITEM_ENDS},
        [HF_VALUE_START] =
            {[HF_SPACE] = HF_VALUE_START, [HF_TOKEN] = HF_MORE_VALUE, [HF_QUOTE] = HF_QUOTED},
        [HF_MORE_VALUE] = {[HF_SPACE] = HF_AFTER_VALUE, [HF_TOKEN] = HF_MORE_VALUE, HF_ITEM_ENDS},
        [HF_QUOTED] = {[HF_QUOTE] = HF_AFTER_VALUE, [HF_BACKSLASH] = HF_ESCAPED, HF_STILL_QUOTED},
        [HF_ESCAPED] = {[HF_QUOTE] = HF_QUOTED, [HF_BACKSLASH] = HF_QUOTED, HF_STILL_QUOTED},
        [HF_AFTER_VALUE] = {[HF_SPACE] = HF_AFTER_VALUE, HF_ITEM_ENDS},
    };
    return (chunk_step)steps[step][kind_of(byte)];
}

static chunk_step next_step(chunk_step step, uint8_t byte) {
    if (step == HF_LINE_LF) {
        return byte == '\n' ? HF_DATA : HF_INVALID;
    }
    if (step <= HF_MORE_DIGITS && hf_byte_is(byte, HF_BYTE_HEX)) {
        return HF_MORE_DIGITS;
    }
    return step_after_digits(step, byte);
}

static hf_rule size_line_rule(chunk_step step, uint8_t byte) {
    if (step == HF_LINE_LF) {
        return HF_RULE_BARE_CR;
    }
    if (byte == '\n') {
        return HF_RULE_BARE_LF;
    }
    return step < HF_NAME_START ? HF_RULE_CHUNK_SIZE_SYNTAX : HF_RULE_CHUNK_EXTENSION_SYNTAX;
}

/* Letters have bit 6 set, and their low bits count from 1. */
HF_INLINE size_t hex_value(uint8_t digit) {
    return (digit & 0x0FU) + 9 * (digit >> 6U);
}

/* Reads a size line from `*next`, as far as the input goes. A bad byte is left there. */
HF_INLINE hf_rule read_size_line(hf_state *state, const uint8_t **next, const uint8_t *end) {
    for (chunk_step step = (chunk_step)state->step; *next != end && step != HF_DATA; ++*next) {
        const uint8_t byte = **next;
        if (state->scanned == state->limits.chunk_line_bytes) {
            return HF_RULE_CHUNK_LINE_TOO_LONG;
        }
        state->scanned++;
        const chunk_step before = step;
        step = next_step(before, byte);
        if (step == HF_INVALID) {
            return size_line_rule(before, byte);
        }
        if (step == HF_MORE_DIGITS) {
            state->remaining = state->remaining * 16 + hex_value(byte);
            if (state->remaining > HF_LARGEST_CHUNK) {
                return HF_RULE_CHUNK_SIZE_TOO_LARGE;
            }
        }
        if (step == HF_MORE_DIGITS ? state->scanned > HF_FREE_DIGITS : step < HF_LINE_LF) {
            if (state->overhead_allowed == 0) {
                return HF_RULE_CHUNK_OVERHEAD_TOO_LARGE;
            }
            state->overhead_allowed--;
        }
        state->step = (uint8_t)step;
    }
    if (state->step == HF_DATA && state->remaining == 0) {
        hf_start_scan(state, HF_PHASE_TRAILERS, 0, HF_AT_LINE_START);
    }
    return HF_RULE_NONE;
}

HF_INLINE hf_rule read_data_end_byte(hf_state *state, const uint8_t **next) {
    const bool first = state->step == HF_DATA_CR;
    if (**next != (first ? '\r' : '\n')) {
        return HF_RULE_CHUNK_DATA_END;
    }
    hf_start_scan(state, HF_PHASE_CHUNKS, 0, first ? HF_DATA_LF : HF_FIRST_DIGIT);
    ++*next;
    return HF_RULE_NONE;
}

/* The shortcut: takes a whole chunk with a short size and no extensions, and moves `*line` past it.
 * It refuses nothing. Whatever else it meets is left, from the start of its line, to the steps. */
HF_INLINE bool take_plain_chunk(const uint8_t **line, const uint8_t *end, hf_span *span) {
    const uint8_t *const start = *line;
    if (end - start < HF_PLAIN_DIGITS + 2 || !hf_byte_is(*start, HF_BYTE_HEX)) {
        return false;
    }
    size_t size = hex_value(*start);
    const uint8_t *after = start + 1;
    for (; hf_load16(after) != HF_CRLF; after++) {
        if (after == start + HF_PLAIN_DIGITS || !hf_byte_is(*after, HF_BYTE_HEX)) {
            return false;
        }
        size = size * 16 + hex_value(*after);
    }
    const uint8_t *const data = after + 2;
    if (size == 0 || size + 2 > (size_t)(end - data) || hf_load16(data + size) != HF_CRLF) {
        return false;
    }
    *span = (hf_span){(const char *)data, size};
    *line = data + size + 2;
    return true;
}

void hf_start_chunks(hf_state *state) {
    hf_start_scan(state, HF_PHASE_CHUNKS, 0, HF_FIRST_DIGIT);
    state->remaining = 0;
    state->overhead_allowed = state->limits.chunk_overhead_bytes;
}

uint64_t hf_chunk_data_due(const hf_state *state) {
    return state->step == HF_DATA ? state->remaining : 0;
}

void hf_pass_chunk_data(hf_state *state, uint64_t size) {
    state->remaining -= size;
    state->overhead_allowed += size;
    state->step = state->remaining == 0 ? HF_DATA_CR : HF_DATA;
}

/* Takes steps until it has some data, which is true, or to the end of the input or of the phase. */
HF_INLINE bool step_to_data(hf_parser *parser, const uint8_t *bytes, const uint8_t **next,
                            const uint8_t *end, hf_span *data) {
    hf_state *const state = &parser->state;
    while (*next != end && state->phase == HF_PHASE_CHUNKS) {
        if (!HF_FOR_SIZE && state->step == HF_FIRST_DIGIT &&
            state->limits.chunk_line_bytes >= HF_PLAIN_DIGITS + 2 &&
            HF_LIKELY(take_plain_chunk(next, end, data))) {
            state->overhead_allowed += data->size;
            return true;
        }
        if (state->step == HF_DATA) {
            *data =
                (hf_span){(const char *)*next, hf_smaller((size_t)(end - *next), state->remaining)};
            *next += data->size;
            hf_pass_chunk_data(state, data->size);
            return true;
        }
        const hf_rule rule = state->step > HF_DATA ? read_data_end_byte(state, next)
                                                   : read_size_line(state, next, end);
        if (rule != HF_RULE_NONE) {
            hf_refuse(parser, rule, (size_t)(*next - bytes));
        }
    }
    return false;
}

void hf_read_chunks(hf_parser *restrict parser, const uint8_t *bytes, size_t size, hf_span *spans,
                    size_t span_capacity, char *writable, hf_result *result) {
    const uint8_t *const end = bytes + size;
    const uint8_t *next = bytes;
    size_t count = 0;
    for (hf_span data; (count < span_capacity || writable != NULL) &&
                       step_to_data(parser, bytes, &next, end, &data);) {
        if (writable != NULL && count > 0) {
            __builtin_memmove(writable + (spans->bytes - writable) + spans->size, data.bytes,
                              data.size);
            spans->size += data.size;
        } else {
            spans[count++] = data;
        }
    }
    result->consumed = (size_t)(next - bytes);
    result->span_count = count;
    parser->state.position += result->consumed;
}
