// Prints a hash of what each intrinsic gives for the same seeded arguments. With -DREAL they are
// the instructions that this CPU has, and otherwise they are all the models.
#include "tests/support/random.h"

#include <hardframe.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#ifndef REAL
#include "models/arm_neon.h"
#include "models/immintrin.h"
#define HAS(kernel) true
#else
#define HAS hf_kernel_available
#ifdef __x86_64__
#include <immintrin.h>
#else
#include <arm_neon.h>
#endif
#endif

enum {
    ROUNDS = 4096,
};

static uint64_t seed;
static uint8_t vectors[3][64];
static uint64_t mask;

// Bytes are often equal or next to each other, and masks are of every density.
static void draw_arguments(void) {
    const size_t density = random_below(&seed, 65);
    mask = 0;
    for (size_t at = 0; at < 64; at++) {
        const size_t byte = random_below(&seed, 256);
        vectors[0][at] = (uint8_t)byte;
        vectors[1][at] = (uint8_t)(byte + random_below(&seed, at % 3 == density % 3 ? 3 : 256) - 1);
        vectors[2][at] = (uint8_t)random_below(&seed, 256);
        mask = mask << 1 | (random_below(&seed, 64) < density);
    }
}

static uint64_t mix(uint64_t hash, const void *bytes, size_t size) {
    for (size_t index = 0; index < size; index++) {
        hash = (hash ^ ((const uint8_t *)bytes)[index]) * 0x100000001B3;
    }
    return hash;
}

// The arguments may use `mask`, and the vectors `a`, `b` and `c`. Some of the real ones are macros.
#define TRY_AS(name, type, expression)                                                             \
    do {                                                                                           \
        uint64_t hash = seed = 1;                                                                  \
        for (int round = 0; round < ROUNDS; round++) {                                             \
            draw_arguments();                                                                      \
            memcpy(&a, vectors[0], sizeof a);                                                      \
            memcpy(&b, vectors[1], sizeof b);                                                      \
            memcpy(&c, vectors[2], sizeof c);                                                      \
            const type given = (expression);                                                       \
            hash = mix(hash, &given, sizeof given);                                                \
        }                                                                                          \
        printf("%s %" PRIx64 "\n", name, hash);                                                    \
    } while (0)
#define TRY(type, name, ...) TRY_AS(#name, type, name(__VA_ARGS__))

#if !defined(REAL) || defined(__x86_64__)
__attribute__((target("avx2,bmi,bmi2"))) static void try_avx2(void) {
    __m256i a;
    __m256i b;
    __m256i c;
    TRY(uint64_t, _tzcnt_u64, mask);
    TRY(uint32_t, _tzcnt_u32, (uint32_t)mask);
    TRY(uint64_t, _bzhi_u64, mask, vectors[0][0] + 256U * vectors[2][0]);
    TRY(__m256i, _mm256_setr_epi8, -128, -1, 127, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16,
        17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31);
    TRY(__m256i, _mm256_loadu_si256, (const __m256i *)(vectors[0] + mask % 32));
    TRY(__m256i, _mm256_set1_epi8, (char)vectors[0][0]);
    TRY(__m256i, _mm256_and_si256, a, b);
    TRY(__m256i, _mm256_xor_si256, a, b);
    TRY(__m256i, _mm256_cmpeq_epi8, a, b);
    TRY(__m256i, _mm256_subs_epu8, a, b);
    TRY(__m256i, _mm256_srli_epi16, a, vectors[2][0] % 20);
    TRY(__m256i, _mm256_shuffle_epi8, a, c);
    TRY(int, _mm256_movemask_epi8, a);
}

#define AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi,avx512vbmi2")))

AVX512 static __m512i stored(__m512i vector) {
    uint32_t lanes[16];
    _mm512_storeu_si512(lanes, vector);
    memcpy(&vector, lanes, sizeof vector);
    return vector;
}

AVX512 static void try_avx512(void) {
    __m512i a;
    __m512i b;
    __m512i c;
    TRY(__m512i, _mm512_setr_epi64, (int64_t)mask, 1, -2, 3, 4, 5, 6, (int64_t)seed);
    TRY(__m512i, _mm512_loadu_si512, vectors[0]);
    TRY(__m512i, _mm512_maskz_loadu_epi8, mask, vectors[0]);
    TRY_AS("_mm512_storeu_si512", __m512i, stored(a));
    TRY(__m512i, _mm512_set1_epi8, (char)vectors[0][0]);
    TRY(__m512i, _mm512_set1_epi32, (int)mask);
    TRY(__m512i, _mm512_add_epi32, a, b);
    TRY(__m128i, _mm512_extracti32x4_epi32, a, 1);
    TRY(__m128i, _mm512_castsi512_si128, a);
    TRY(__m512i, _mm512_cvtepu8_epi32, _mm512_castsi512_si128(a));
    TRY(uint64_t, _mm512_testn_epi8_mask, a, c);
    TRY(uint64_t, _mm512_mask_test_epi8_mask, mask, a, c);
    TRY(__m512i, _mm512_permutex2var_epi8, a, c, b);
    TRY(__m512i, _mm512_mask_compress_epi8, a, mask, c);
}
#endif

#if !defined(REAL) || !defined(__x86_64__)
static void try_neon(void) {
    uint8x16_t a;
    uint8x16_t b;
    uint8x16_t c;
    TRY(uint8x16_t, vld1q_u8, vectors[0] + mask % 32);
    TRY(uint8x16x4_t, vld1q_u8_x4, vectors[0]);
    TRY(uint8x16_t, vdupq_n_u8, vectors[0][0]);
    TRY(uint64x2_t, vdupq_n_u64, mask);
    TRY(uint64x2_t, vreinterpretq_u64_u8, a);
    TRY(uint8x16_t, vreinterpretq_u8_u64, vdupq_n_u64(mask));
    TRY(uint64_t, vgetq_lane_u64, vreinterpretq_u64_u8(a), 0);
    TRY(uint8x16_t, vandq_u8, a, b);
    TRY(uint8x16_t, vbicq_u8, a, b);
    TRY(uint8x16_t, vorrq_u8, a, b);
    TRY(uint8x16_t, vsubq_u8, a, b);
    TRY(uint8x16_t, vceqq_u8, a, b);
    TRY(uint8x16_t, vcltq_u8, a, b);
    TRY(uint8x16_t, vtstq_u8, a, c);
    TRY(uint8x16_t, vpaddq_u8, a, b);
    TRY(uint8x16_t, vqtbl4q_u8, vld1q_u8_x4(vectors[0]), c);
    TRY(uint8x16_t, vqtbx4q_u8, b, vld1q_u8_x4(vectors[0]), c);
}
#endif

int main(void) {
#if !defined(REAL) || defined(__x86_64__)
    if (HAS(HF_KERNEL_AVX2)) {
        try_avx2();
    }
    if (HAS(HF_KERNEL_AVX512)) {
        try_avx512();
    }
#endif
#if !defined(REAL) || !defined(__x86_64__)
    try_neon();
#endif
}
