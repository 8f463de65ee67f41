/* Machine words: unaligned loads and bit counts, for GCC and Clang on any byte order. */
#ifndef HARDFRAME_WORDS_H
#define HARDFRAME_WORDS_H

#include <stddef.h>
#include <stdint.h>

#ifdef __OPTIMIZE_SIZE__
#define HF_FOR_SIZE 1
#else
#define HF_FOR_SIZE 0
#endif

/* Only a build for speed copies code. In any other, HF_INLINE leaves the choice to the compiler,
 * and HF_SHARED, for what it would copy too often, forbids it. */
#if defined(__OPTIMIZE__) && !HF_FOR_SIZE
#define HF_INLINE static inline __attribute__((always_inline))
#define HF_SHARED HF_INLINE
#define HF_PRAGMA(text) _Pragma(#text)
#define HF_UNROLL(count) HF_PRAGMA(GCC unroll count)
#else
#define HF_INLINE static inline
#define HF_SHARED static __attribute__((noinline, unused))
#define HF_UNROLL(count)
#endif

/* Takes a function as an argument. It is always copied, so that no call is through a pointer. */
#define HF_TEMPLATE static inline __attribute__((always_inline))
#define HF_OUTLINE static __attribute__((noinline))
#define HF_LIKELY(condition) __builtin_expect(!!(condition), 1)
#define HF_UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* The byte, in each of a word's eight bytes. */
#define HF_EACH_BYTE(byte) (UINT64_C(0x0101010101010101) * (byte))

/* `size` bytes, at most eight, as a number whose lowest byte is the first. */
HF_INLINE uint64_t hf_load(const void *bytes, size_t size) {
    uint64_t word = 0;
    __builtin_memcpy(&word, bytes, size);
    return __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? __builtin_bswap64(word) : word;
}

HF_INLINE uint32_t hf_load16(const void *bytes) {
    return (uint32_t)hf_load(bytes, 2);
}

HF_INLINE uint32_t hf_load32(const void *bytes) {
    return (uint32_t)hf_load(bytes, 4);
}

HF_INLINE uint64_t hf_load64(const void *bytes) {
    return hf_load(bytes, 8);
}

/* Tests eight bytes at once against eight ASCII ranges. The lowest bit of the result, if it has
 * any, is in the first byte of `word` that is outside its own: there, one subtraction goes below
 * zero. */
HF_INLINE uint64_t hf_bytes_outside(uint64_t word, uint64_t lowest, uint64_t highest) {
    return ((word - lowest) | (highest - word)) & HF_EACH_BYTE(0x80);
}

/* `bits` is not 0. */
HF_INLINE unsigned hf_lowest_bit(uint64_t bits) {
#if UINTPTR_MAX > UINT32_MAX
    return (unsigned)__builtin_ctzll(bits);
#else /* There, that would be a call into the compiler's run-time library. */
    const uint32_t low = (uint32_t)bits;
    return (unsigned)(low != 0 ? __builtin_ctzl(low) : 32 + __builtin_ctzl((uint32_t)(bits >> 32)));
#endif
}

HF_INLINE uint64_t hf_times_ten(uint64_t number) {
    uint64_t twice = number * 2;
#if defined(__thumb__) && !defined(__thumb2__)
    __asm__("" : "+r"(twice)); /* Or a Cortex-M0 would call the compiler's library to multiply. */
#endif
    return twice * 4 + number + number;
}

HF_INLINE size_t hf_smaller(size_t size, uint64_t bound) {
    return bound < size ? (size_t)bound : size;
}

#endif
