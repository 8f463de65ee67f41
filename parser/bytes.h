/* The classes of byte that the grammar tells apart. */
#ifndef HARDFRAME_BYTES_H
#define HARDFRAME_BYTES_H

#include <stdbool.h>
#include <stdint.h>

enum {
    HF_BYTE_CR = 1 << 0,
    HF_BYTE_LF = 1 << 1,
    HF_BYTE_COLON = 1 << 2,
    HF_BYTE_TOKEN = 1 << 3,     /* RFC 9110 section 5.6.2. */
    HF_BYTE_FORBIDDEN = 1 << 4, /* DEL, and every control but tab, CR and LF. */
    HF_BYTE_SPACE = 1 << 5,     /* Space or tab. */
    HF_BYTE_HEX = 1 << 6,
    HF_BYTE_HOST = 1 << 7, /* Letters, digits and "-._~". */
};

extern const uint8_t hf_byte_classes[256];

static inline bool hf_byte_is(uint8_t byte, unsigned classes) {
    return (hf_byte_classes[byte] & classes) != 0;
}

#endif
