/*
 * The shortcut for whole field lines, written once here and compiled into each vector kernel. It
 * refuses nothing: whatever else it meets is left, from the start of its line, to lines.c.
 *
 * It first lists where runs of controls start, so that no line has to wait for the one before. Bit
 * N of a mask stands for byte N, so a shift left means "the next byte":
 *
 *   bytes       A g e : _ 4 \r \n \r \n
 *   controls    . . . . . .  1  1  1  1
 *   line ends   . . . . . .  1  .  .  .    controls & ~(controls << 1)
 *   blank line  . . . . . .  .  .  1  1    controls & (controls << 2)
 */
#ifndef HARDFRAME_SCAN_H
#define HARDFRAME_SCAN_H

#include "lines.h"

enum {
    HF_HALF_BLOCK = HF_BLOCK / 2,
    HF_OVERLAP = 2, /* A block starts this much early, so it needs nothing from the one before. */
    HF_MOST_ENDS = HF_DEFAULT_FIELDS,
    HF_ENDS_A_ROUND = 3, /* Few blocks have more, and spare stores beat a mispredicted branch. */
};

/* All that a kernel does. */
typedef struct hf_jobs {
    /* A bit for each control in a block. */
    uint64_t (*find_controls)(const uint8_t *block);
    /* Stores `base` plus the index of each of up to HF_HALF_BLOCK bits, and perhaps some spares. */
    void (*store_ends)(uint32_t *ends, uint64_t bits, uint32_t base);
    /* How many token bytes start the line from `start` to `cr`. It may count too few. */
    size_t (*count_tokens)(const uint8_t *bytes, size_t start, size_t cr, size_t size);
} hf_jobs;

/* A store_ends, given a way to count trailing zeros that takes 0 too. */
HF_TEMPLATE void hf_store_ends(uint32_t *ends, uint64_t bits, uint32_t base,
                               uint32_t (*count_zeros)(uint64_t bits)) {
    do {
        HF_UNROLL(3)
        for (size_t index = 0; index < HF_ENDS_A_ROUND; index++) {
            *ends++ = base + count_zeros(bits);
            bits &= bits - 1;
        }
    } while (HF_UNLIKELY(bits != 0));
}

/* Lists line ends from `offset` to a blank line or `size`, and returns how many. */
HF_TEMPLATE size_t hf_list_line_ends(const uint8_t *bytes, size_t offset, size_t size,
                                     uint32_t *ends, const hf_jobs *jobs) {
    size_t count = 0;
    for (; offset < size && count < HF_MOST_ENDS; offset += HF_BLOCK - HF_OVERLAP) {
        const size_t block = hf_smaller(offset - HF_OVERLAP, size - HF_BLOCK);
        const uint64_t controls = jobs->find_controls(bytes + block);
        const uint64_t found = (controls & ~(controls << 1)) >> (offset - block);
        jobs->store_ends(ends + count, found, (uint32_t)offset);
        count += (size_t)__builtin_popcountll(found);
        if ((controls & controls << 2) != 0) {
            break;
        }
    }
    return count;
}

/* From within a value, takes the rest of that line and the whole lines after it. The input is
 * longer than a block, and than `next`. */
HF_TEMPLATE void hf_take_lines(hf_scan *scan, const hf_jobs *jobs) {
    const uint8_t *const bytes = scan->bytes;
    const size_t size = scan->size;
    uint32_t ends[HF_MOST_ENDS + HF_HALF_BLOCK];
    /* Without the last byte, so that one follows each end. */
    const size_t count = hf_list_line_ends(bytes, scan->next, size - 1, ends, jobs);
    if (count == 0 || hf_load16(bytes + ends[0]) != HF_CRLF) {
        scan->next = count == 0 ? size - 1 : ends[0];
        return;
    }
    const size_t lines = hf_smaller(count - 1, scan->field_limit - scan->field_count);
    size_t start = ends[0] + (size_t)2;
    uint32_t suspects = scan->suspects;
    hf_field *const fields = scan->fields;
    const size_t first = scan->field_count;
    size_t taken = 0;
    for (; taken < lines; taken++) {
        const size_t cr = ends[taken + 1]; // NOLINT(clang-analyzer-core.uninitialized.Assign)
        size_t length = jobs->count_tokens(bytes, start, cr, size);
        if (HF_UNLIKELY(bytes[start + length] != ':')) {
            length = hf_pass_class(bytes, start + length, cr, HF_BYTE_TOKEN) - start;
            if (bytes[start + length] != ':') {
                break;
            }
        }
        if (HF_UNLIKELY(length == 0 || hf_load16(bytes + cr) != HF_CRLF)) {
            break;
        }
        hf_record_field(bytes, start, length, cr, &fields[first + taken], &suspects);
        start = cr + 2;
    }
    scan->next = start;
    scan->field_count += taken;
    scan->suspects = suspects;
    scan->step = HF_AT_LINE_START;
}

#endif
