/* The kernel for x86-64 with AVX2 and BMI2. */
#include "scan.h"

#if HF_X86_KERNELS
#include <immintrin.h>

#define HF_AVX2 __attribute__((target("avx2,bmi,bmi2,popcnt")))

/* Looks each byte's low four bits up in 16 entries. Bytes over 0x7F give 0. */
#define HF_LOOK_UP(bytes, ...)                                                                     \
    _mm256_shuffle_epi8(_mm256_setr_epi8(__VA_ARGS__, __VA_ARGS__), (bytes))

HF_AVX2 HF_INLINE __m256i equal_avx2(__m256i bytes, char value) {
    return _mm256_cmpeq_epi8(bytes, _mm256_set1_epi8(value));
}

HF_AVX2 HF_INLINE uint64_t mask_avx2(__m256i flags) {
    return (uint32_t)_mm256_movemask_epi8(flags);
}

HF_AVX2 HF_INLINE hf_masks classify_half_avx2(const uint8_t *half) {
    const __m256i bytes = _mm256_loadu_si256((const __m256i *)half);
    const __m256i high = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(0x0F));

    /* Each look-up gives, for a column of the ASCII chart, one bit for each row with a member. */
    const __m256i row =
        HF_LOOK_UP(high, 1, 2, 4, 8, 16, 32, 64, -128, -1, -1, -1, -1, -1, -1, -1, -1);
    const __m256i token_rows =
        HF_LOOK_UP(bytes, -24, -4, -8, -4, -4, -4, -4, -4, -8, -8, -12, 84, -48, 84, -12, 112);
    const __m256i forbidden_rows =
        HF_LOOK_UP(bytes, 3, 3, 3, 3, 3, 3, 3, 3, 3, 2, 2, 3, 3, 2, 3, -125);
    return (hf_masks){
        .cr = mask_avx2(equal_avx2(bytes, '\r')),
        .lf = mask_avx2(equal_avx2(bytes, '\n')),
        .colon = mask_avx2(equal_avx2(bytes, ':')),
        .token = mask_avx2(_mm256_cmpeq_epi8(_mm256_and_si256(token_rows, row), row)),
        .forbidden = mask_avx2(_mm256_cmpeq_epi8(_mm256_and_si256(forbidden_rows, row), row)),
    };
}

HF_AVX2 HF_INLINE hf_masks classify_avx2(const uint8_t *block) {
    const hf_masks low = classify_half_avx2(block);
    const hf_masks high = classify_half_avx2(block + 32);
    return (hf_masks){low.cr | high.cr << 32, low.lf | high.lf << 32, low.colon | high.colon << 32,
                      low.token | high.token << 32, low.forbidden | high.forbidden << 32};
}

HF_AVX2 HF_INLINE size_t store_marks_avx2(uint8_t *marks, uint64_t bits, uint32_t base) {
    /* Storing too many is cheaper than a mispredicted branch, and few blocks have over six. */
    const size_t count = (size_t)_mm_popcnt_u64(bits);
    do {
        HF_UNROLL(6)
        for (size_t index = 0; index < 6; index++) {
            hf_store_mark(marks, index, base + (uint32_t)_tzcnt_u64(bits));
            bits = _blsr_u64(bits);
        }
        marks += 6 * sizeof base;
    } while (HF_UNLIKELY(bits != 0));
    return count;
}

HF_AVX2 void hf_scan_avx2(hf_state *state, const uint8_t *bytes, size_t size) {
    static const hf_jobs jobs = {.classify = classify_avx2, .store_marks = store_marks_avx2};
    hf_scan(state, bytes, size, &jobs);
}

#endif
