// Contracts for the three jobs of a kernel. Each kernel is proved to meet them, and scan.h assumes
// nothing else of it.
#ifndef TESTS_PROOFS_CONTRACTS_SCAN_H
#define TESTS_PROOFS_CONTRACTS_SCAN_H

#include "spec/automaton.h"
#include "tests/proofs/watched.h"

#ifdef PROOF_BITS
// A proof knows no more of this function than it assumes.
uint8_t __CPROVER_uninterpreted_popcount(uint64_t bits);
#define __builtin_popcountll __CPROVER_uninterpreted_popcount
#endif

#ifndef END_AT
#define END_AT(ends, index) (ends)[index]
#endif

BEGIN_UNCHECKED

enum {
    MOST_STORES = 33,
};

// Those of the kernel that is being proved.
static uint64_t (*find_controls)(const uint8_t *block);
static void (*store_ends)(uint32_t *ends, uint64_t bits, uint32_t base);
static size_t (*count_tokens)(const uint8_t *bytes, size_t start, size_t cr, size_t size);

static inline bool has_control_bit(uint64_t controls, const uint8_t *block, size_t offset) {
    const size_t lane = offset - OFFSET(block);
    return lane >= 64 || (controls >> lane & 1) == spec_is_control(watched_input[offset]);
}

static inline uint64_t contract_find_controls(const uint8_t *block) {
    CONTRACT(find_controls);
    REQUIRES(SAME_OBJECT(block, watched_input) && READABLE(block, 64));
    const uint64_t controls = RESULT(find_controls, block);
    ENSURES(has_control_bit(controls, block, watched));
    SO(has_control_bit(controls, block, watched - 1));
    SO((controls >> 1 & 1) == spec_is_control(block[1]) &&
       controls >> 63 == spec_is_control(block[63]));
    return controls;
}

static inline uint64_t bits_above(uint64_t bits, uint32_t bit) {
    return bits & ~UINT64_C(1) << bit % 64;
}

// Whether entry `index` is for the lowest bit above the entry before; and after the last, none is.
#define IS_NEXT_BIT(ends, bits, base, count, index)                                                \
    is_next_bit(bits, count, index, END_AT(ends, (index) - 1) - (base),                            \
                END_AT(ends, index) - (base))

static inline bool is_next_bit(uint64_t bits, size_t count, size_t index, uint32_t before,
                               uint32_t bit) {
    const uint64_t above = index > 0 ? bits_above(bits, before) : bits;
    return index > count || ((index == 0 || before < 64) &&
                             (index < count ? bit < 64 && (above & ~bits_above(UINT64_MAX, bit)) ==
                                                              UINT64_C(1) << bit
                                            : above == 0));
}

static size_t watched_store; // An index that is watched as one byte is.

// It stores in no other entries than these, for in its proof there are none.
static inline void contract_store_ends(uint32_t ends[MOST_STORES], uint64_t bits, uint32_t base) {
    CONTRACT(store_ends);
    REQUIRES((bits & bits << 1) == 0 && WRITABLE(ends, MOST_STORES * sizeof *ends));
    RUN(store_ends, ends, bits, base);
    const size_t count = (size_t)__builtin_popcountll(bits);
    ENSURES(count <= 32 && IS_NEXT_BIT(ends, bits, base, count, watched_store));
    SO(IS_NEXT_BIT(ends, bits, base, count, count - 1) &&
       IS_NEXT_BIT(ends, bits, base, count, count));
}

static inline size_t contract_count_tokens(const uint8_t *bytes, size_t start, size_t cr,
                                           size_t size) {
    CONTRACT(count_tokens);
    REQUIRES(size > 64 && size <= LARGEST_SECTION && READABLE(bytes, size));
    REQUIRES(start <= cr && cr < size && spec_is_control(bytes[cr]));
    const size_t length = RESULT(count_tokens, bytes, start, cr, size);
    ENSURES(IMPLIES(WATCHES(bytes, start, start + length) && WATCHES(bytes, start, cr + 1),
                    spec_is_token(watched_byte)));
    ENSURES(length <= 64);
    SO(length <= cr - start && (length == 0 || spec_is_token(bytes[start])));
    return length;
}

END_UNCHECKED

#endif
