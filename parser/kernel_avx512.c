/* The kernel for x86-64 with AVX-512 VBMI2: Ice Lake, Zen 4 and later. */
#include "scan.h"

#if HF_X86_KERNELS
#include <immintrin.h>

#define HF_AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt")))

HF_AVX512 HF_INLINE __m512i each_avx512(char byte) {
    __m512i bytes = _mm512_set1_epi8(byte);
    __asm__("" : "+v"(bytes)); /* Or GCC rebuilds the constant for every block. */
    return bytes;
}

HF_AVX512 HF_INLINE hf_masks masks_avx512(__m512i bytes) {
    /* The look-up ignores the top bit, so bytes that have it are masked out of what it says. */
    const __mmask64 ascii = _mm512_testn_epi8_mask(bytes, each_avx512(-128));
    const __m512i classes = _mm512_permutex2var_epi8(_mm512_loadu_si512(hf_byte_classes), bytes,
                                                     _mm512_loadu_si512(hf_byte_classes + 64));
    return (hf_masks){
        .cr = _mm512_cmpeq_epi8_mask(bytes, each_avx512('\r')),
        .lf = _mm512_cmpeq_epi8_mask(bytes, each_avx512('\n')),
        .colon = _mm512_cmpeq_epi8_mask(bytes, each_avx512(':')),
        .token = _mm512_mask_test_epi8_mask(ascii, classes, each_avx512(HF_BYTE_TOKEN)),
        .forbidden = _mm512_mask_test_epi8_mask(ascii, classes, each_avx512(HF_BYTE_FORBIDDEN)),
    };
}

HF_AVX512 HF_INLINE hf_masks classify_avx512(const uint8_t *block) {
    return masks_avx512(_mm512_loadu_si512(block));
}

/* A masked load touches no other byte, and gives NUL, which is forbidden, for each. */
HF_AVX512 HF_INLINE hf_masks classify_part_avx512(const uint8_t *part, size_t size) {
    return masks_avx512(_mm512_maskz_loadu_epi8(_bzhi_u64(UINT64_MAX, (unsigned)size), part));
}

HF_AVX512 HF_INLINE size_t store_marks_avx512(uint8_t *marks, uint64_t bits, uint32_t base) {
    const __m512i counting = _mm512_setr_epi64(
        0x0706050403020100, 0x0F0E0D0C0B0A0908, 0x1716151413121110, 0x1F1E1D1C1B1A1918,
        0x2726252423222120, 0x2F2E2D2C2B2A2928, 0x3736353433323130, 0x3F3E3D3C3B3A3938);
    const size_t count = (size_t)_mm_popcnt_u64(bits);
    const __m512i bases = _mm512_set1_epi32((int)base);
    const __m512i indices = _mm512_mask_compress_epi8(counting, bits, counting);
    const __m512i first = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(indices));
    _mm512_storeu_si512(marks, _mm512_add_epi32(first, bases));
    /* The shortest field line is four bytes, so there are at most 32 marks. */
    if (HF_UNLIKELY(count > 16)) {
        const __m512i second = _mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(indices, 1));
        _mm512_storeu_si512(marks + sizeof first, _mm512_add_epi32(second, bases));
    }
    return count;
}

HF_AVX512 void hf_scan_avx512(hf_state *state, const uint8_t *bytes, size_t size) {
    static const hf_jobs jobs = {.classify = classify_avx512,
                                 .store_marks = store_marks_avx512,
                                 .classify_part = classify_part_avx512};
    hf_scan(state, bytes, size, &jobs);
}

#endif
