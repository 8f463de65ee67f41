/* The kernel for any CPU: a table look-up for each byte, then a transposition in 64-bit words. */
#include "scan.h"

/* The classes of bytes 0, 8, 16 ... 56, one to a byte. */
HF_INLINE uint64_t classes_of_every_eighth(const uint8_t *bytes) {
    uint64_t classes = 0;
    HF_UNROLL(8)
    for (unsigned index = 0; index < HF_BLOCK; index += 8) {
        classes |= hf_shift_left(hf_byte_classes[bytes[index]], index);
    }
    return classes;
}

/* Trades the `mask` bits of `*high` for the bits `distance` above them in `*low`. */
HF_INLINE void trade_bits(uint64_t *low, uint64_t *high, unsigned distance, uint64_t mask) {
    const uint64_t difference = (*low >> distance ^ *high) & mask;
    *high ^= difference;
    *low ^= difference << distance;
}

/* Inlined in any build, as a frame of its own would deepen the deepest stack. */
static inline __attribute__((always_inline)) hf_masks classify_portable(const uint8_t *block) {
    /* Bit C of byte K of words[J] is class C of input byte 8K+J. Three rounds of trades swap the
     * roles of C and J, which leaves words[C] as the mask of class C. */
    uint64_t words[8];
    HF_UNROLL(8)
    for (unsigned index = 0; index < 8; index++) {
        words[index] = classes_of_every_eighth(block + index);
    }
    HF_UNROLL(4)
    for (unsigned index = 0; index < 8; index += 2) {
        trade_bits(&words[index], &words[index + 1], 1, HF_EACH_BYTE(0x55));
    }
    HF_UNROLL(2)
    for (unsigned index = 0; index < 2; index++) {
        trade_bits(&words[index], &words[index + 2], 2, HF_EACH_BYTE(0x33));
        trade_bits(&words[index + 4], &words[index + 6], 2, HF_EACH_BYTE(0x33));
    }
    HF_UNROLL(4)
    for (unsigned index = 0; index < 4; index++) {
        trade_bits(&words[index], &words[index + 4], 4, HF_EACH_BYTE(0x0F));
    }
    return (hf_masks){words[0], words[1], words[2], words[3], words[4]};
}

HF_INLINE size_t store_marks_portable(uint8_t *marks, uint64_t bits, uint32_t base) {
    size_t count = 0;
    for (; bits != 0; bits &= bits - 1) {
        hf_store_mark(marks, count++, base + hf_lowest_bit(bits));
    }
    return count;
}

void hf_scan_portable(hf_state *state, const uint8_t *bytes, size_t size) {
    static const hf_jobs jobs = {.classify = classify_portable,
                                 .store_marks = store_marks_portable};
    hf_scan(state, bytes, size, &jobs);
}
