// Models of the x86 intrinsics: see lanes.h.
#ifndef TESTS_INTRINSICS_MODELS_IMMINTRIN_H
#define TESTS_INTRINSICS_MODELS_IMMINTRIN_H

#include "tests/intrinsics/models/lanes.h"

// Or the compiler would use the real instructions to run the models.
#define target(features) unused

// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
typedef struct {
    uint8_t byte[16];
} __m128i;
typedef struct {
    uint8_t byte[32];
} __m256i;
typedef loaded_bytes __m512i;
typedef uint64_t __mmask64;

// ---- BMI ----

static inline uint64_t _tzcnt_u64(uint64_t bits) {
    return (uint64_t)lowest_bit(bits);
}

static inline uint32_t _tzcnt_u32(uint32_t bits) {
    return bits == 0 ? 32 : (uint32_t)lowest_bit(bits);
}

static inline uint64_t _bzhi_u64(uint64_t bits, unsigned index) {
    return index % 256 >= 64 ? bits : bits & ~(UINT64_MAX << index % 256);
}

// ---- AVX2 ----

#define _mm256_setr_epi8(...) _mm256_loadu_si256((const void *)(const int8_t[32]){__VA_ARGS__})

static inline __m256i _mm256_loadu_si256(const __m256i *from) {
    const loaded_bytes loaded = load_bytes(from, UINT32_MAX);
    EACH_BYTE(__m256i, loaded.byte[at]);
}

static inline __m256i _mm256_set1_epi8(char byte) {
    EACH_BYTE(__m256i, byte);
}

static inline __m256i _mm256_and_si256(__m256i a, __m256i b) {
    EACH_BYTE(__m256i, a.byte[at] & b.byte[at]);
}

static inline __m256i _mm256_xor_si256(__m256i a, __m256i b) {
    EACH_BYTE(__m256i, a.byte[at] ^ b.byte[at]);
}

static inline __m256i _mm256_cmpeq_epi8(__m256i a, __m256i b) {
    EACH_BYTE(__m256i, a.byte[at] == b.byte[at] ? 0xFF : 0);
}

static inline __m256i _mm256_subs_epu8(__m256i a, __m256i b) {
    EACH_BYTE(__m256i, a.byte[at] > b.byte[at] ? a.byte[at] - b.byte[at] : 0);
}

static inline __m256i _mm256_srli_epi16(__m256i a, int count) {
    EACH_BYTE(__m256i, count > 15 ? 0 : byte_of(lane_at(a.byte, 2, at) >> count, 2, at));
}

// Each half has its own table.
static inline __m256i _mm256_shuffle_epi8(__m256i tables, __m256i indices) {
    EACH_BYTE(__m256i,
              indices.byte[at] & 0x80 ? 0 : tables.byte[(at & 16) | (indices.byte[at] & 15)]);
}

static inline uint64_t top_bits(__m256i a) {
    EACH_BIT(32, a.byte[at] & 0x80);
}

static inline int _mm256_movemask_epi8(__m256i a) {
    return (int)top_bits(a);
}

// ---- AVX-512 ----

#define _mm512_setr_epi64(...) from_64_bit_lanes((const int64_t[8]){__VA_ARGS__})

static inline __m512i from_64_bit_lanes(const int64_t *lanes) {
    EACH_BYTE(__m512i, byte_of((uint64_t)lanes[at / 8], 8, at));
}

static inline __m512i _mm512_loadu_si512(const void *from) {
    return load_bytes(from, UINT64_MAX);
}

static inline __m512i _mm512_maskz_loadu_epi8(__mmask64 mask, const void *from) {
    return load_bytes(from, mask);
}

// The kernel stores only 32-bit lanes, and to an aligned place.
static inline void _mm512_storeu_si512(uint32_t *to, __m512i a) {
    for (size_t lane = 0; lane < 16; lane++) {
        to[lane] = (uint32_t)lane_at(a.byte, 4, lane * 4);
    }
}

static inline __m512i _mm512_set1_epi8(char byte) {
    EACH_BYTE(__m512i, byte);
}

static inline __m512i _mm512_set1_epi32(int lane) {
    EACH_BYTE(__m512i, byte_of((uint32_t)lane, 4, at));
}

static inline __m512i _mm512_add_epi32(__m512i a, __m512i b) {
    EACH_BYTE(__m512i, byte_of(lane_at(a.byte, 4, at) + lane_at(b.byte, 4, at), 4, at));
}

static inline __m128i _mm512_extracti32x4_epi32(__m512i a, size_t quarter) {
    EACH_BYTE(__m128i, a.byte[quarter * 16 + at]);
}

static inline __m128i _mm512_castsi512_si128(__m512i a) {
    EACH_BYTE(__m128i, a.byte[at]);
}

static inline __m512i _mm512_cvtepu8_epi32(__m128i a) {
    EACH_BYTE(__m512i, byte_of(a.byte[at / 4], 4, at));
}

static inline __mmask64 _mm512_testn_epi8_mask(__m512i a, __m512i b) {
    EACH_BIT(64, (a.byte[at] & b.byte[at]) == 0);
}

static inline __mmask64 _mm512_mask_test_epi8_mask(__mmask64 mask, __m512i a, __m512i b) {
    return mask & ~_mm512_testn_epi8_mask(a, b);
}

static inline __m512i _mm512_permutex2var_epi8(__m512i low, __m512i indices, __m512i high) {
    EACH_BYTE(__m512i, indices.byte[at] & 64 ? high.byte[indices.byte[at] & 63]
                                             : low.byte[indices.byte[at] & 63]);
}

// The bytes of `a` that the mask picks take the place of the first of `rest`.
static inline __m512i _mm512_mask_compress_epi8(__m512i rest, __mmask64 mask, __m512i a) {
    for (size_t at = 0; at < 64; at++, mask &= mask - 1) {
        rest.byte[at] = mask != 0 ? a.byte[lowest_bit(mask)] : rest.byte[at];
    }
    return rest;
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)

#endif
