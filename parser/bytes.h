/* The classes of byte that the grammar tells apart. */
#ifndef HARDFRAME_BYTES_H
#define HARDFRAME_BYTES_H

#include "words.h"

#include <stdbool.h>

enum {
    HF_BYTE_TOKEN = 1 << 0,   /* RFC 9110 section 5.6.2. */
    HF_BYTE_CONTROL = 1 << 1, /* DEL, and all below a space but tab. */
    HF_BYTE_SPACE = 1 << 2,   /* Space or tab. */
    HF_BYTE_HEX = 1 << 3,
    HF_BYTE_HOST = 1 << 4, /* Letters, digits and "-._~". */
    HF_BYTE_COLON = 1 << 5,
    HF_BYTE_CR_OR_LF = 1 << 6,
};

enum {
    HF_CRLF = '\r' | '\n' << 8, /* As hf_load16 gives it. */
};

extern const uint8_t hf_byte_classes[256];

static inline bool hf_byte_is(uint8_t byte, unsigned classes) {
    return (hf_byte_classes[byte] & classes) != 0;
}

static inline bool hf_is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

/* The first offset from `next` whose byte is in none of `classes`, or `size`. */
HF_INLINE size_t hf_pass_class(const uint8_t *bytes, size_t next, size_t size, unsigned classes) {
    while (next < size && hf_byte_is(bytes[next], classes)) {
        next++;
    }
    return next;
}

/* The first offset from `next` whose byte is not between `lowest` and '~', or `size`. */
HF_INLINE size_t hf_pass_printable(const uint8_t *bytes, size_t next, size_t size, uint8_t lowest) {
    for (; !HF_FOR_SIZE && size - next >= 8; next += 8) {
        const uint64_t others =
            hf_bytes_outside(hf_load64(bytes + next), HF_EACH_BYTE(lowest), HF_EACH_BYTE('~'));
        if (others != 0) {
            return next + hf_lowest_bit(others) / 8;
        }
    }
    while (next < size && bytes[next] >= lowest && bytes[next] <= '~') {
        next++;
    }
    return next;
}

#endif
