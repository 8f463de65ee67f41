// "For every byte", with no quantifier. One byte of the input is watched, and it may be any. So
// what is proved of it holds for all of them.
#ifndef TESTS_PROOFS_WATCHED_H
#define TESTS_PROOFS_WATCHED_H

#include "tests/proofs/proof.h"

static const uint8_t *watched_input;
static size_t watched; // Its offset there, which may be past the end.
static uint8_t watched_byte;

// Whether it is one of bytes[start] to bytes[end - 1].
#define WATCHES(bytes, start, end)                                                                 \
    (SAME_OBJECT(bytes, watched_input) && OFFSET(bytes) + (start) <= watched &&                    \
     watched < OFFSET(bytes) + (end))

#define IS_SPACE(byte) ((byte) == ' ' || (byte) == '\t')

static inline bool is_space(uint8_t byte) {
    return IS_SPACE(byte);
}

// Makes the input. `size` is within `mask`, as for any_size.
static inline const uint8_t *any_watched_input(size_t size, size_t mask) {
    watched_input = any_bytes(size);
    watched = any_size(mask);
    watched_byte = watched < size ? watched_input[watched] : 0;
    return watched_input;
}

#endif
