/*
 * The grammar of field lines, as arithmetic on bit masks. It is written once, here, and compiled
 * into each kernel. Bit N of a mask stands for byte N of a 64-byte block, so a shift left means
 * "the next byte", and an addition carries a bit forward to the end of a run:
 *
 *   bytes        \r \n A g e : _ 4 2 \r \n
 *   after_cr      .  1 . . . . . . .  .  1    cr << 1, which must equal lf
 *   line_start    .  . 1 . . . . . .  .  .    lf << 1
 *   token         .  . 1 1 1 . . 1 1  .  .
 *   name_end      .  . . . . 1 . . .  .  .    (token + line_start) & ~token, which must be a colon
 */
#ifndef HARDFRAME_SCAN_H
#define HARDFRAME_SCAN_H

#include "internal.h"

enum {
    HF_BLOCK = 64,
};

typedef struct hf_masks {
    uint64_t cr, lf, colon, token, forbidden;
} hf_masks;

_Static_assert(HF_BYTE_CR == 1 && HF_BYTE_LF == 2 && HF_BYTE_COLON == 4 && HF_BYTE_TOKEN == 8 &&
                   HF_BYTE_FORBIDDEN == 16,
               "classes are in the order of hf_masks");

/* What a kernel does. */
typedef struct hf_jobs {
    /* Reads exactly one block. */
    hf_masks (*classify)(const uint8_t *block);
    /* Stores `base` plus the index of each set bit, and returns how many there were. It may write
     * up to HF_BLOCK marks. */
    size_t (*store_marks)(uint8_t *marks, uint64_t bits, uint32_t base);
    /* Optional. Reads the `size` bytes of less than a block, and calls the rest forbidden. */
    hf_masks (*classify_part)(const uint8_t *part, size_t size);
} hf_jobs;

/* A scan in progress, kept in registers. Each carry is 0 or 1, and belongs at bit 0. */
typedef struct hf_scanner {
    uint8_t *marks;
    size_t mark_count;
    size_t mark_limit;
    size_t offset;
    uint64_t cr_carry, lf_carry, name_carry;
} hf_scanner;

HF_INLINE unsigned hf_flag_at(uint64_t mask, unsigned index, unsigned flag) {
    return (unsigned)(hf_shift_right(mask, index) & 1) * flag;
}

HF_INLINE bool hf_has_room(const hf_scanner *scanner) {
    return scanner->mark_count + HF_BLOCK <= scanner->mark_limit;
}

/* Returns the marks that found no room. The first of them starts a line. */
HF_INLINE uint64_t hf_keep_marks(hf_scanner *scanner, uint64_t found, const hf_jobs *jobs) {
    const uint32_t base = (uint32_t)scanner->offset;
    if (HF_LIKELY(hf_has_room(scanner))) {
        scanner->mark_count +=
            jobs->store_marks(scanner->marks + scanner->mark_count * sizeof base, found, base);
        return 0;
    }
    for (; found != 0 && scanner->mark_count < scanner->mark_limit; found &= found - 1) {
        hf_store_mark(scanner->marks, scanner->mark_count++, base + hf_lowest_bit(found));
    }
    return found;
}

/* Returns true, having saved its place in `state`, if the block holds a stop. */
HF_INLINE bool hf_scan_block(hf_scanner *scanner, hf_masks is, const hf_jobs *jobs,
                             hf_state *state) {
    const uint64_t after_cr = is.cr * 2 + scanner->cr_carry;
    const uint64_t line_start = is.lf * 2 + scanner->lf_carry;
    const uint64_t name_sum = is.token + (line_start | scanner->name_carry);
    const uint64_t name_end = name_sum & ~is.token;

    /* CR and LF come only as a pair, and each line starts with a name and a colon. The blank line
     * has no name, so it stops the scan too. */
    const uint64_t unpaired = after_cr ^ is.lf;
    const uint64_t bad_name = name_end & ~(is.colon & ~line_start);
    uint64_t stops = is.forbidden | unpaired | bad_name;

    const uint64_t found = line_start | name_end;
    if (!HF_FOR_SIZE && HF_LIKELY(stops == 0 && hf_has_room(scanner))) {
        hf_keep_marks(scanner, found, jobs); /* As below, without waiting for `stops`. */
    } else {
        stops |= hf_keep_marks(scanner, found & hf_bits_below(stops), jobs);
    }

    if (HF_LIKELY(stops == 0)) {
        scanner->cr_carry = is.cr >> (HF_BLOCK - 1);
        scanner->lf_carry = is.lf >> (HF_BLOCK - 1);
        scanner->name_carry = name_sum < is.token;
        scanner->offset += HF_BLOCK;
        return false;
    }
    const unsigned stop = hf_lowest_bit(stops);
    state->scanned = (uint32_t)scanner->offset + stop;
    state->mark_count = (uint32_t)scanner->mark_count;
    state->step = (uint8_t)(hf_flag_at(after_cr, stop, HF_SCAN_AFTER_CR) |
                            hf_flag_at(line_start, stop, HF_SCAN_LINE_START) |
                            hf_flag_at(name_end, stop, HF_SCAN_IN_NAME));
    return true;
}

/* A block that ends where the input does, for its last `left` bytes, which are fewer than a block.
 */
HF_INLINE const uint8_t *hf_tail_block(const uint8_t *bytes, size_t size, size_t left,
                                       uint8_t copy[HF_BLOCK]) {
    if (HF_LIKELY(size >= HF_BLOCK)) {
        return bytes + size - HF_BLOCK;
    }
    __builtin_memset(copy, 0, HF_BLOCK);
    __builtin_memcpy(copy + HF_BLOCK - left, bytes + size - left, left);
    return copy;
}

/* Shifts out all but those bytes: in two steps, as `left` may be 0 and no one shift may be by 64.
 * What would follow them counts as forbidden, so the end of input stops the scan as a bad byte
 * does. */
HF_INLINE hf_masks hf_tail_masks(hf_masks is, size_t left) {
    const size_t seen = HF_BLOCK - 1 - left;
    return (hf_masks){hf_shift_right(is.cr >> 1, seen), hf_shift_right(is.lf >> 1, seen),
                      hf_shift_right(is.colon >> 1, seen), hf_shift_right(is.token >> 1, seen),
                      ~hf_shift_right(~is.forbidden >> 1, seen)};
}

HF_INLINE void hf_scan(hf_state *state, const uint8_t *bytes, size_t size, const hf_jobs *jobs) {
    hf_scanner scanner = {
        .marks = (uint8_t *)state->fields,
        .mark_count = state->mark_count,
        .mark_limit = (size_t)state->limits.fields * HF_MARKS_PER_FIELD,
        .offset = state->scanned,
        .cr_carry = (state->step & HF_SCAN_AFTER_CR) != 0,
        .lf_carry = (state->step & HF_SCAN_LINE_START) != 0,
        .name_carry = (state->step & HF_SCAN_IN_NAME) != 0,
    };
    uint8_t copy[HF_BLOCK];
#if HF_FOR_SIZE /* The same steps, with one copy of each. */
    for (bool stopped = false; !stopped;) {
        const size_t left = size - scanner.offset;
        const bool tail = left < HF_BLOCK;
        const hf_masks is =
            jobs->classify(tail ? hf_tail_block(bytes, size, left, copy) : bytes + scanner.offset);
        stopped = hf_scan_block(&scanner, tail ? hf_tail_masks(is, left) : is, jobs, state);
    }
#else
    while (size - scanner.offset >= HF_BLOCK) {
        const hf_masks is = jobs->classify(bytes + scanner.offset);
        if (hf_scan_block(&scanner, is, jobs, state)) {
            return;
        }
    }
    const size_t left = size - scanner.offset;
    const hf_masks is =
        jobs->classify_part != NULL
            ? jobs->classify_part(bytes + scanner.offset, left)
            : hf_tail_masks(jobs->classify(hf_tail_block(bytes, size, left, copy)), left);
    hf_scan_block(&scanner, is, jobs, state);
#endif
}

#endif
