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

/* Tests eight bytes at once against eight ASCII ranges, and sets the top bit of each byte of `word`
 * that is outside its own. A top bit lent to each subtraction survives unless it is borrowed. */
HF_INLINE uint64_t hf_bytes_outside(uint64_t word, uint64_t lowest, uint64_t highest) {
    const uint64_t top = HF_EACH_BYTE(0x80);
    const uint64_t within = ((word | top) - lowest) & ((highest | top) - (word & ~top));
    return (word | ~within) & top;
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

/* Thumb-1, as on a Cortex-M0, would call the compiler's library to shift 64 bits by a variable or
 * to multiply them. Each `count` is below 64. */
#if defined(__thumb__) && !defined(__thumb2__)
HF_INLINE uint64_t hf_shift_left(uint64_t bits, size_t count) {
    const uint32_t low = count < 32 ? (uint32_t)bits : 0;
    const uint32_t high = count < 32 ? (uint32_t)(bits >> 32) : (uint32_t)bits;
    count %= 32;
    return (uint64_t)(high << count | low >> 1 >> (31 - count)) << 32 | low << count;
}

HF_SHARED uint64_t hf_shift_right(uint64_t bits, size_t count) {
    const uint32_t low = count < 32 ? (uint32_t)bits : (uint32_t)(bits >> 32);
    const uint32_t high = count < 32 ? (uint32_t)(bits >> 32) : 0;
    count %= 32;
    return (uint64_t)(high >> count) << 32 | (low >> count | high << 1 << (31 - count));
}

HF_SHARED uint64_t hf_multiply(uint64_t number, uint32_t factor) {
    uint64_t product = 0;
    for (; factor != 0; factor >>= 1, number <<= 1) {
        product += factor & 1 ? number : 0;
    }
    return product;
}
#else
HF_INLINE uint64_t hf_shift_left(uint64_t bits, size_t count) {
    return bits << count;
}

HF_SHARED uint64_t hf_shift_right(uint64_t bits, size_t count) {
    return bits >> count;
}

HF_INLINE uint64_t hf_multiply(uint64_t number, uint32_t factor) {
    return number * factor;
}
#endif

/* The bits below the lowest set one; all 64 if none is set. */
HF_INLINE uint64_t hf_bits_below(uint64_t bits) {
    return ~bits & (bits - 1);
}

HF_INLINE size_t hf_smaller(size_t size, uint64_t bound) {
    return bound < size ? (size_t)bound : size;
}

#endif
