/* The steps of the chunked coding, and a quick way past a chunk that is whole and usual. */
#ifndef HARDFRAME_CHUNKS_H
#define HARDFRAME_CHUNKS_H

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
    HF_PLAIN_DIGITS = 8, /* The usual fixed width, and the most that fit in any size_t. */
    HF_CRLF = '\r' | '\n' << 8,
};

/* Letters have bit 6 set, and their low bits count from 1. */
HF_INLINE size_t hf_hex_value(uint8_t digit) {
    return (digit & 0x0FU) + 9 * (digit >> 6U);
}

/* How many bytes of well-formed whitespace and extensions lie between a size and its CR. It is 0 if
 * they are malformed, and may be if the CR is not well within `size` bytes. */
size_t hf_measure_extensions(const uint8_t *bytes, size_t size);

HF_INLINE bool hf_may_take_plain_chunks(const hf_state *state) {
    return !HF_FOR_SIZE && state->step == HF_FIRST_DIGIT &&
           state->limits.chunk_line_bytes >= HF_PLAIN_DIGITS + 2;
}

/* Only if hf_may_take_plain_chunks. Takes a chunk with a short size, whole data and both CRLFs,
 * charges its extensions to the allowance, and moves `*line` past it. It refuses nothing: whatever
 * else it meets is left, from the start of its line, to the steps. */
HF_INLINE bool hf_take_plain_chunk(const hf_limits *limits, const uint8_t **line,
                                   const uint8_t *end, uint64_t *overhead_allowed, hf_span *span) {
    const uint8_t *const start = *line;
    if (end - start < HF_PLAIN_DIGITS + 2 || !hf_byte_is(*start, HF_BYTE_HEX)) {
        return false;
    }
    size_t size = hf_hex_value(*start);
    size_t overhead = 0;
    const uint8_t *after = start + 1;
    for (; hf_load16(after) != HF_CRLF; after++) {
        if (HF_UNLIKELY(after == start + HF_PLAIN_DIGITS || !hf_byte_is(*after, HF_BYTE_HEX))) {
            if (size == 0 || size > (size_t)(end - after)) {
                return false; /* Before the extensions are read in vain. */
            }
            const uint8_t *const last_lf =
                start + hf_smaller((size_t)(end - start), limits->chunk_line_bytes) - 1;
            overhead = hf_measure_extensions(after, (size_t)(last_lf - after));
            after += overhead;
            if (overhead > *overhead_allowed || hf_load16(after) != HF_CRLF) {
                return false;
            }
            break;
        }
        size = size * 16 + hf_hex_value(*after);
    }
    const uint8_t *const data = after + 2;
    if (size == 0 || size > HF_LARGEST_CHUNK || size + 2 > (size_t)(end - data) ||
        hf_load16(data + size) != HF_CRLF) {
        return false;
    }
    *span = (hf_span){(const char *)data, size};
    *overhead_allowed = *overhead_allowed - overhead + size;
    *line = data + size + 2;
    return true;
}

#endif
