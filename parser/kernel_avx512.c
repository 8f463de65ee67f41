/* The kernel for x86-64 with AVX-512 VBMI2: Ice Lake, Zen 4 and later. */
#include "scan.h"

#if HF_X86_KERNELS
#include <immintrin.h>

#define HF_AVX512 __attribute__((target("avx512f,avx512bw,avx512vbmi,avx512vbmi2,bmi,bmi2,popcnt")))

/* The look-up ignores the top bit, so bytes that have it are masked out of what it says. */
HF_AVX512 HF_INLINE uint64_t find_class_avx512(__m512i bytes, char class) {
    const __mmask64 ascii = _mm512_testn_epi8_mask(bytes, _mm512_set1_epi8(-128));
    const __m512i classes = _mm512_permutex2var_epi8(_mm512_loadu_si512(hf_byte_classes), bytes,
                                                     _mm512_loadu_si512(hf_byte_classes + 64));
    return _mm512_mask_test_epi8_mask(ascii, classes, _mm512_set1_epi8(class));
}

HF_AVX512 HF_INLINE uint64_t controls_avx512(const uint8_t *block) {
    return find_class_avx512(_mm512_loadu_si512(block), HF_BYTE_CONTROL);
}

HF_AVX512 HF_INLINE void store_ends_avx512(uint32_t *ends, uint64_t bits, uint32_t base) {
    const __m512i counting = _mm512_setr_epi64(
        0x0706050403020100, 0x0F0E0D0C0B0A0908, 0x1716151413121110, 0x1F1E1D1C1B1A1918,
        0x2726252423222120, 0x2F2E2D2C2B2A2928, 0x3736353433323130, 0x3F3E3D3C3B3A3938);
    const __m512i bases = _mm512_set1_epi32((int)base);
    const __m512i indices = _mm512_mask_compress_epi8(counting, bits, counting);
    const __m512i first = _mm512_cvtepu8_epi32(_mm512_castsi512_si128(indices));
    _mm512_storeu_si512(ends, _mm512_add_epi32(first, bases));
    if (HF_UNLIKELY(__builtin_popcountll(bits) > 16)) {
        const __m512i second = _mm512_cvtepu8_epi32(_mm512_extracti32x4_epi32(indices, 1));
        _mm512_storeu_si512(ends + 16, _mm512_add_epi32(second, bases));
    }
}

/* A masked load touches no other byte, and gives NUL for each. BZHI reads only the low eight bits
 * of the line's length, which can only make the count too low. */
HF_AVX512 HF_INLINE size_t count_tokens_avx512(const uint8_t *bytes, size_t start, size_t cr,
                                               size_t size) {
    (void)size;
    const __mmask64 line = _bzhi_u64(UINT64_MAX, (unsigned)(cr - start));
    return _tzcnt_u64(
        ~find_class_avx512(_mm512_maskz_loadu_epi8(line, bytes + start), HF_BYTE_TOKEN));
}

HF_AVX512 void hf_take_lines_avx512(hf_scan *scan) {
    static const hf_jobs jobs = {controls_avx512, store_ends_avx512, count_tokens_avx512};
    hf_take_lines(scan, &jobs);
}

#endif
