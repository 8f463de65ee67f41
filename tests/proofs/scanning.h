// The contract of hf_scan_block, which is the step of the scan's loop.
#ifndef TESTS_PROOFS_SCANNING_H
#define TESTS_PROOFS_SCANNING_H

#include "tests/proofs/contracts.h"

#include "scan.h"

enum {
    MOST_SCANNED_FIELDS = 63, // Past 32, a kernel stores a block's marks with no check on each.
};

hf_masks nondet_masks(void);

// All that safety needs of a kernel's masks: no byte is in two classes.
static inline bool masks_are_apart(hf_masks is) {
    return ((is.cr & is.lf) | ((is.cr | is.lf) & is.colon) |
            ((is.cr | is.lf | is.colon) & is.token) |
            ((is.cr | is.lf | is.colon | is.token) & is.forbidden)) == 0;
}

// Whether saving the scanner in `state` would meet the invariant.
static inline bool scanner_is_valid(const hf_scanner *scanner, hf_state state, uint32_t last_mark) {
    if ((scanner->cr_carry | scanner->lf_carry | scanner->name_carry) > 1 ||
        scanner->marks != (uint8_t *)state.fields ||
        scanner->mark_limit != (uint64_t)state.limits.fields * HF_MARKS_PER_FIELD) {
        return false;
    }
    state.scanned = (uint32_t)scanner->offset;
    state.mark_count = (uint32_t)scanner->mark_count;
    state.step = (uint8_t)((scanner->cr_carry ? HF_SCAN_AFTER_CR : 0) |
                           (scanner->lf_carry ? HF_SCAN_LINE_START : 0) |
                           (scanner->name_carry ? HF_SCAN_IN_NAME : 0));
    return state.scanned == scanner->offset && state.mark_count == scanner->mark_count &&
           scan_is_valid(&state, last_mark);
}

// The furthest that a block can take the scan: to its first forbidden byte, or past its end.
static inline uint64_t block_reach(const hf_scanner *scanner, hf_masks is) {
    return (uint64_t)scanner->offset + (is.forbidden != 0 ? hf_lowest_bit(is.forbidden) : HF_BLOCK);
}

static inline bool block_need(const hf_scanner *scanner, hf_masks is, const hf_state *state,
                              uint32_t last_mark) {
    return is_scanning(state) && masks_are_apart(is) && block_reach(scanner, is) <= UINT32_MAX &&
           scanner_is_valid(scanner, *state, last_mark);
}

// `start` and `reach` are from before the call. Each new mark is valid too.
static inline bool block_promise(const hf_scanner *scanner, hf_masks is, const hf_state *state,
                                 size_t start, uint64_t reach, uint32_t last_mark, bool stopped) {
    if (stopped) {
        return start <= state->scanned && state->scanned <= reach &&
               scan_is_valid(state, last_mark);
    }
    return scanner->offset == reach && reach == (uint64_t)start + HF_BLOCK &&
           scanner->cr_carry == is.cr >> (HF_BLOCK - 1) &&
           scanner->lf_carry == is.lf >> (HF_BLOCK - 1) &&
           scanner_is_valid(scanner, *state, last_mark);
}

static inline uint32_t any_small_offset(void) {
    return (uint32_t)any_size_up_to(SMALL_OBJECT);
}

// Any scanner whose numbers are within the bounds.
static inline hf_scanner any_scanner(const hf_state *state) {
    return (hf_scanner){
        .marks = (uint8_t *)state->fields,
        .mark_count = any_size_up_to((size_t)MOST_SCANNED_FIELDS * HF_MARKS_PER_FIELD),
        .mark_limit = (size_t)state->limits.fields * HF_MARKS_PER_FIELD,
        .offset = any_small_offset(),
        .cr_carry = any_bool(),
        .lf_carry = any_bool(),
        .name_carry = any_bool(),
    };
}

// Any state in a head or trailers. Of its marks, only the last is modelled.
static inline hf_state any_scan(uint32_t last_mark) {
    const size_t capacity = any_size_up_to(MOST_SCANNED_FIELDS);
    hf_state state = any_parser(any_bytes(capacity * sizeof(hf_field))).state;
    state.limits.fields = (uint32_t)capacity;
    state.scanned = any_small_offset();
    ASSUME(is_scanning(&state) && scan_is_valid(&state, last_mark));
    return state;
}

#endif
