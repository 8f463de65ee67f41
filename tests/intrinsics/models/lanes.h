// What the models share. They are plain C for just the intrinsics that the kernels use, and take
// the place of the compiler's headers in the proofs. A vector is its bytes, in memory order.
#ifndef TESTS_INTRINSICS_MODELS_LANES_H
#define TESTS_INTRINSICS_MODELS_LANES_H

#include <stddef.h>
#include <stdint.h>

// The body of a function that returns a vector, whose byte `at` is `value`.
#define EACH_BYTE(type, value)                                                                     \
    type result;                                                                                   \
    for (size_t at = 0; at < sizeof result; at++) {                                                \
        result.byte[at] = (uint8_t)(value);                                                        \
    }                                                                                              \
    return result

// Likewise for a mask, whose bit `at` is `condition`.
#define EACH_BIT(count, condition)                                                                 \
    uint64_t result = 0;                                                                           \
    for (size_t at = 0; at < (count); at++) {                                                      \
        result |= (uint64_t)((condition) != 0) << at;                                              \
    }                                                                                              \
    return result

typedef struct {
    uint8_t byte[64];
} loaded_bytes;

// It reads only the bytes that have a bit in the mask.
static inline loaded_bytes load_bytes(const void *from, uint64_t mask) {
    EACH_BYTE(loaded_bytes, mask >> at & 1 ? ((const uint8_t *)from)[at] : 0);
}

// Byte `at` of a vector in which the lane there, of `width` bytes, holds `lane`.
static inline uint8_t byte_of(uint64_t lane, size_t width, size_t at) {
    return (uint8_t)(lane >> at % width * 8);
}

// The lane of `width` bytes that holds byte `at`.
static inline uint64_t lane_at(const uint8_t *bytes, size_t width, size_t at) {
    uint64_t lane = 0;
    for (size_t index = 0; index < width; index++) {
        lane |= (uint64_t)bytes[at - at % width + index] << index * 8;
    }
    return lane;
}

// For __builtin_ctzll, and 64 for no bits.
static inline int lowest_bit(uint64_t bits) {
    const uint64_t bit = bits & ~(bits - 1);
    return ((bit & 0xAAAAAAAAAAAAAAAA) != 0) | ((bit & 0xCCCCCCCCCCCCCCCC) != 0) << 1 |
           ((bit & 0xF0F0F0F0F0F0F0F0) != 0) << 2 | ((bit & 0xFF00FF00FF00FF00) != 0) << 3 |
           ((bit & 0xFFFF0000FFFF0000) != 0) << 4 | (bit >> 32 != 0) << 5 | (bit == 0) << 6;
}

#endif
