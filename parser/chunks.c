/*
 * The chunked coding up to the trailers: RFC 9112 section 7.1. Size lines are consumed as they
 * arrive, so nothing is held back. In this phase of hf_state:
 * - `step` is a chunk_step;
 * - `remaining` is the size read so far, and then the data still due;
 * - `scanned` counts the bytes of the current size line;
 * - `overhead_allowed` is how many more bytes of extensions and padding this body may have.
 */
#include "chunks.h"

enum {
    HF_FREE_DIGITS = 16, /* Servers do pad sizes to a fixed width. Digits past this are overhead. */
};

typedef enum byte_kind {
    HF_TEXT, /* Allowed only in quotes. */
    HF_TOKEN,
    HF_CONTROL,
    HF_SPACE,
    HF_SEMICOLON,
    HF_EQUALS,
    HF_QUOTE,
    HF_BACKSLASH,
    HF_RETURN,
    HF_KINDS,
} byte_kind;

_Static_assert(HF_TOKEN == 1 && HF_CONTROL == HF_BYTE_FORBIDDEN / HF_BYTE_TOKEN,
               "two classes become kinds by a shift");

HF_INLINE unsigned kind_of(uint8_t byte) {
    static const uint8_t kinds[HF_FOR_SIZE ? '\\' + 1 : 256] = {
        ['\t'] = HF_SPACE,    [' '] = HF_SPACE,  ['\n'] = HF_CONTROL, ['\r'] = HF_RETURN,
        [';'] = HF_SEMICOLON, ['='] = HF_EQUALS, ['"'] = HF_QUOTE,    ['\\'] = HF_BACKSLASH,
    };
    const size_t index = byte;
    return (index < sizeof kinds ? kinds[index] : HF_TEXT) |
           (hf_byte_classes[byte] & (HF_BYTE_TOKEN | HF_BYTE_FORBIDDEN)) / HF_BYTE_TOKEN;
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

static hf_rule read_size_line_byte(hf_state *state, uint8_t byte) {
    if (state->scanned == state->limits.chunk_line_bytes) {
        return HF_RULE_CHUNK_LINE_TOO_LONG;
    }
    state->scanned++;
    const chunk_step step = next_step((chunk_step)state->step, byte);
    if (step == HF_INVALID) {
        return size_line_rule((chunk_step)state->step, byte);
    }
    if (step == HF_MORE_DIGITS) {
        state->remaining = state->remaining * 16 + hf_hex_value(byte);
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
    if (step == HF_DATA && state->remaining == 0) {
        hf_start_scan(state, HF_PHASE_TRAILERS, 0, HF_SCAN_LINE_START);
    }
    return HF_RULE_NONE;
}

static hf_rule read_data_end_byte(hf_state *state, uint8_t byte) {
    const bool first = state->step == HF_DATA_CR;
    state->step = first ? HF_DATA_LF : HF_FIRST_DIGIT;
    state->scanned = 0;
    return byte == (first ? '\r' : '\n') ? HF_RULE_NONE : HF_RULE_CHUNK_DATA_END;
}

/* Sets HF_BYTE_TOKEN in byte N of the result unless bytes[N] is a token byte. */
HF_INLINE uint64_t find_non_tokens(const uint8_t *bytes) {
    uint64_t classes = 0;
    HF_UNROLL(8)
    for (size_t index = 0; index < 8; index++) {
        classes |= hf_shift_left(hf_byte_classes[bytes[index]], 8 * index);
    }
    return ~classes & HF_EACH_BYTE(HF_BYTE_TOKEN);
}

/* Takes steps after a size's digits, over whole groups of eight bytes, and returns how many bytes
 * it passed. It stops before a CR or a bad byte. */
HF_INLINE size_t pass_extensions(chunk_step *step, const uint8_t *bytes, size_t size) {
    uint64_t carry = HF_BYTE_TOKEN;
    size_t start = 0;
    for (; size - start >= 8; start += 8) {
        /* A run of tokens takes the same step as its first byte, so the rest need no look. */
        const uint64_t others = find_non_tokens(bytes + start);
        for (uint64_t steps = others | others << 8 | carry; steps != 0; steps &= steps - 1) {
            const size_t index = start + hf_lowest_bit(steps) / 8;
            const chunk_step next = step_after_digits(*step, bytes[index]);
            if (next == HF_INVALID || next == HF_LINE_LF) {
                return index;
            }
            *step = next;
        }
        carry = others >> 56;
    }
    return start;
}

size_t hf_measure_extensions(const uint8_t *bytes, size_t size) {
    chunk_step step = HF_AFTER_SIZE;
    const size_t length = pass_extensions(&step, bytes, size);
    return length < size && step_after_digits(step, bytes[length]) == HF_LINE_LF ? length : 0;
}

/* It stops short of any limit, so that only read_size_line_byte ever refuses. */
HF_OUTLINE size_t resume_extensions(hf_state *state, const uint8_t *bytes, size_t size) {
    size = hf_smaller(size, state->limits.chunk_line_bytes - state->scanned);
    chunk_step step = (chunk_step)state->step;
    const size_t passed = pass_extensions(&step, bytes, hf_smaller(size, state->overhead_allowed));
    state->step = (uint8_t)step;
    state->scanned += (uint32_t)passed;
    state->overhead_allowed -= passed;
    return passed;
}

void hf_start_chunks(hf_state *state) {
    state->phase = HF_PHASE_CHUNKS;
    state->step = HF_FIRST_DIGIT;
    state->remaining = 0;
    state->scanned = 0;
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

void hf_read_chunks(hf_parser *parser, const uint8_t *bytes, size_t size, hf_span *spans,
                    size_t span_capacity, hf_result *result) {
    hf_state *const state = &parser->state;
    const uint8_t *const end = bytes + size;
    const hf_span *const spans_end = spans + span_capacity;
    const uint8_t *next = bytes;
    hf_span *span = spans;

    while (state->phase == HF_PHASE_CHUNKS) {
        if (hf_may_take_plain_chunks(state)) {
            uint64_t allowed = state->overhead_allowed;
            while (span != spans_end &&
                   hf_take_plain_chunk(&state->limits, &next, end, &allowed, span)) {
                span++;
            }
            state->overhead_allowed = allowed;
        }
        if (!HF_FOR_SIZE && state->step > HF_MORE_DIGITS && state->step < HF_LINE_LF) {
            next += resume_extensions(state, next, (size_t)(end - next));
        }
        if (next == end || span == spans_end) {
            break;
        }
        if (state->step == HF_DATA) {
            const size_t taken = hf_smaller((size_t)(end - next), state->remaining);
            *span++ = (hf_span){(const char *)next, taken};
            next += taken;
            hf_pass_chunk_data(state, taken);
            continue;
        }
        const hf_rule rule = state->step > HF_DATA ? read_data_end_byte(state, *next)
                                                   : read_size_line_byte(state, *next);
        if (rule != HF_RULE_NONE) {
            hf_refuse(parser, rule, (size_t)(next - bytes));
            break;
        }
        next++;
    }
    result->consumed = (size_t)(next - bytes);
    result->span_count = (size_t)(span - spans);
}
