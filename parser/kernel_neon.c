/* The kernel for little-endian AArch64. */
#include "scan.h"

#if HF_NEON_KERNEL
#include <arm_neon.h>

/* NEON cannot gather a bit from each lane. So each lane keeps its own bit of a byte, and three
 * rounds of adding neighbours join eight lanes. */
HF_INLINE uint8x16_t keep_own_bits_neon(uint8x16_t flags) {
    return vandq_u8(flags, vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201)));
}

HF_INLINE uint8x16_t join_pairs_neon(uint8x16_t first, uint8x16_t second) {
    return vpaddq_u8(keep_own_bits_neon(first), keep_own_bits_neon(second));
}

HF_INLINE uint64_t join_rest_neon(uint8x16_t first, uint8x16_t second) {
    const uint8x16_t fours = vpaddq_u8(first, second);
    return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(fours, fours)), 0);
}

HF_INLINE uint8x16_t are_controls_neon(const uint8_t *quarter) {
    const uint8x16_t bytes = vld1q_u8(quarter);
    const uint8x16_t low =
        vbicq_u8(vcltq_u8(bytes, vdupq_n_u8(' ')), vceqq_u8(bytes, vdupq_n_u8('\t')));
    return vorrq_u8(low, vceqq_u8(bytes, vdupq_n_u8(0x7F)));
}

HF_INLINE uint64_t controls_neon(const uint8_t *block) {
    return join_rest_neon(
        join_pairs_neon(are_controls_neon(block), are_controls_neon(block + 16)),
        join_pairs_neon(are_controls_neon(block + 32), are_controls_neon(block + 48)));
}

/* An index past its table gives 0 in the first look-up and changes nothing in the second, so bytes
 * over 0x7F are in no class. */
HF_INLINE uint8x16_t are_tokens_neon(const uint8_t *quarter) {
    const uint8x16_t bytes = vld1q_u8(quarter);
    const uint8x16_t below_64 = vqtbl4q_u8(vld1q_u8_x4(hf_byte_classes), bytes);
    const uint8x16_t classes =
        vqtbx4q_u8(below_64, vld1q_u8_x4(hf_byte_classes + 64), vsubq_u8(bytes, vdupq_n_u8(64)));
    return vtstq_u8(classes, vdupq_n_u8(HF_BYTE_TOKEN));
}

HF_INLINE size_t count_tokens_neon(const uint8_t *bytes, size_t start, size_t cr, size_t size) {
    (void)cr;
    const size_t half = hf_smaller(start, size - HF_HALF_BLOCK);
    const uint8x16_t pairs =
        join_pairs_neon(are_tokens_neon(bytes + half), are_tokens_neon(bytes + half + 16));
    return hf_lowest_bit(~((join_rest_neon(pairs, pairs) & UINT32_MAX) >> (start - half)));
}

HF_INLINE uint32_t count_zeros_neon(uint64_t bits) {
    return hf_lowest_bit(bits | UINT64_C(1) << (HF_BLOCK - 1));
}

HF_INLINE void store_ends_neon(uint32_t *ends, uint64_t bits, uint32_t base) {
    hf_store_ends(ends, bits, base, count_zeros_neon);
}

void hf_take_lines_neon(hf_scan *scan) {
    static const hf_jobs jobs = {controls_neon, store_ends_neon, count_tokens_neon};
    hf_take_lines(scan, &jobs);
}

#endif
