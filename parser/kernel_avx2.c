/* The kernel for x86-64 with AVX2 and BMI2. */
#include "scan.h"

#if HF_X86_KERNELS
#include <immintrin.h>

#define HF_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

/* Looks each byte's low four bits up in 16 entries. Bytes over 0x7F give 0. */
#define HF_LOOK_UP(bytes, ...)                                                                     \
    _mm256_shuffle_epi8(_mm256_setr_epi8(__VA_ARGS__, __VA_ARGS__), (bytes))

HF_AVX2 HF_INLINE uint64_t half_controls_avx2(const uint8_t *half_block) {
    const __m256i bytes = _mm256_loadu_si256((const __m256i *)half_block);
    /* Only a byte below a space leaves the top bit of 0x9F set. Tab and DEL are the exceptions. */
    const __m256i low = _mm256_subs_epu8(_mm256_set1_epi8((char)0x9F), bytes);
    const __m256i exceptions =
        HF_LOOK_UP(bytes, 1, 0, 0, 0, 0, 0, 0, 0, 0, '\t', 0, 0, 0, 0, 0, 0x7F);
    return (uint32_t)_mm256_movemask_epi8(
        _mm256_xor_si256(low, _mm256_cmpeq_epi8(bytes, exceptions)));
}

HF_AVX2 HF_INLINE uint64_t controls_avx2(const uint8_t *block) {
    return half_controls_avx2(block) | half_controls_avx2(block + HF_HALF_BLOCK) << HF_HALF_BLOCK;
}

HF_AVX2 HF_INLINE uint32_t count_zeros_avx2(uint64_t bits) {
    return (uint32_t)_tzcnt_u64(bits);
}

HF_AVX2 HF_INLINE void store_ends_avx2(uint32_t *ends, uint64_t bits, uint32_t base) {
    hf_store_ends(ends, bits, base, count_zeros_avx2);
}

HF_AVX2 HF_INLINE size_t count_tokens_avx2(const uint8_t *input, size_t start, size_t cr,
                                           size_t size) {
    (void)cr;
    const size_t half = hf_smaller(start, size - HF_HALF_BLOCK);
    const __m256i bytes = _mm256_loadu_si256((const __m256i *)(input + half));
    const __m256i high = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(0x0F));
    /* For the byte's column of the ASCII chart, `rows` has a bit for each row with a token byte. */
    const __m256i row = HF_LOOK_UP(high, 1, 2, 4, 8, 16, 32, 64, -128, 0, 0, 0, 0, 0, 0, 0, 0);
    const __m256i rows =
        HF_LOOK_UP(bytes, -24, -4, -8, -4, -4, -4, -4, -4, -8, -8, -12, 84, -48, 84, -12, 112);
    const __m256i others = _mm256_cmpeq_epi8(_mm256_and_si256(rows, row), _mm256_set1_epi8(0));
    return _tzcnt_u32((uint32_t)_mm256_movemask_epi8(others) >> (start - half));
}

HF_AVX2 void hf_take_lines_avx2(hf_scan *scan) {
    static const hf_jobs jobs = {controls_avx2, store_ends_avx2, count_tokens_avx2};
    hf_take_lines(scan, &jobs);
}

#endif
