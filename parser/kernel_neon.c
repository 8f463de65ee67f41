/* The kernel for little-endian AArch64. NEON cannot gather a bit from each lane, so this looks up
 * classes and transposes them, as the portable kernel does. */
#include "scan.h"

#if HF_NEON_KERNEL
#include <arm_neon.h>

/* An index past its table gives 0 in the first look-up and changes nothing in the second, so bytes
 * over 0x7F are in no class. */
HF_INLINE uint8x16_t classes_neon(uint8x16_t bytes) {
    const uint8x16_t below_64 = vqtbl4q_u8(vld1q_u8_x4(hf_byte_classes), bytes);
    return vqtbx4q_u8(below_64, vld1q_u8_x4(hf_byte_classes + 64), vsubq_u8(bytes, vdupq_n_u8(64)));
}

/* Trades the `mask` bits of `*high` for the bits `distance` above them in `*low`. */
HF_INLINE void trade_bits_neon(uint8x16_t *low, uint8x16_t *high, int8_t distance, uint8_t mask) {
    const uint8x16_t raised = vshlq_u8(*high, vdupq_n_s8(distance));
    const uint8x16_t lowered = vshlq_u8(*low, vdupq_n_s8((int8_t)-distance));
    *low = vbslq_u8(vdupq_n_u8(mask), *low, raised);
    *high = vbslq_u8(vdupq_n_u8(mask), lowered, *high);
}

/* Each joins one nibble of every lane into a word: a word for `first`, then one for `second`. */
HF_INLINE uint64x2_t low_nibbles_neon(uint8x16_t first, uint8x16_t second) {
    return vreinterpretq_u64_u8(vsliq_n_u8(vuzp1q_u8(first, second), vuzp2q_u8(first, second), 4));
}

HF_INLINE uint64x2_t high_nibbles_neon(uint8x16_t first, uint8x16_t second) {
    return vreinterpretq_u64_u8(vsriq_n_u8(vuzp2q_u8(first, second), vuzp1q_u8(first, second), 4));
}

HF_INLINE hf_masks classify_neon(const uint8_t *block) {
    /* Bit C of lane K of rows[J] is class C of input byte 4K+J. Two rounds of trades leave class C
     * of those four bytes in the low nibble of lane K of rows[C], and class C+4 in the high one. */
    const uint8x16x4_t bytes = vld4q_u8(block);
    uint8x16_t rows[4] = {classes_neon(bytes.val[0]), classes_neon(bytes.val[1]),
                          classes_neon(bytes.val[2]), classes_neon(bytes.val[3])};
    trade_bits_neon(&rows[0], &rows[1], 1, 0x55);
    trade_bits_neon(&rows[2], &rows[3], 1, 0x55);
    trade_bits_neon(&rows[0], &rows[2], 2, 0x33);
    trade_bits_neon(&rows[1], &rows[3], 2, 0x33);

    const uint64x2_t cr_lf = low_nibbles_neon(rows[0], rows[1]);
    const uint64x2_t colon_token = low_nibbles_neon(rows[2], rows[3]);
    return (hf_masks){
        .cr = vgetq_lane_u64(cr_lf, 0),
        .lf = vgetq_lane_u64(cr_lf, 1),
        .colon = vgetq_lane_u64(colon_token, 0),
        .token = vgetq_lane_u64(colon_token, 1),
        .forbidden = vgetq_lane_u64(high_nibbles_neon(rows[0], rows[1]), 0),
    };
}

HF_INLINE size_t store_marks_neon(uint8_t *marks, uint64_t bits, uint32_t base) {
    /* Six at a time, as with AVX2. The top bit gives the spare ones a bit to find. */
    const uint64_t top_bit = UINT64_C(1) << (HF_BLOCK - 1);
    const size_t count = (size_t)__builtin_popcountll(bits);
    do {
        HF_UNROLL(6)
        for (size_t index = 0; index < 6; index++) {
            hf_store_mark(marks, index, base + hf_lowest_bit(bits | top_bit));
            bits &= bits - 1;
        }
        marks += 6 * sizeof base;
    } while (HF_UNLIKELY(bits != 0));
    return count;
}

void hf_scan_neon(hf_state *state, const uint8_t *bytes, size_t size) {
    static const hf_jobs jobs = {.classify = classify_neon, .store_marks = store_marks_neon};
    hf_scan(state, bytes, size, &jobs);
}

#endif
