// The vector kernels do their three jobs, on the models of their intrinsics.
#include "tests/intrinsics/models/lanes.h"

#ifdef PROOF_BITS
#define __builtin_ctzll lowest_bit
#define __builtin_ctzl lowest_bit
#endif

#include "tests/proofs/contracts/scan.h"

BEGIN_UNCHECKED
static uint32_t *all_ends;
static uint64_t all_bits;
// The bits that the watched entry, and the one before it, are for.
static uint8_t wanted_before, wanted_bit;

// What is left of `all_bits` after some rounds, each of which clears the lowest.
#ifdef PROOF_BITS
#define rest_after __CPROVER_uninterpreted_rest_after
#endif
uint64_t rest_after(uint8_t rounds);

// A lemma, which stores_ends proves by induction.
static bool is_high_part(uint64_t rest, uint8_t rounds) {
    return rest == 0 || (rest == (all_bits & (rest | -rest)) && lowest_bit(rest) >= 2 * rounds);
}

// One case of the definitions of rest_after and of counting bits.
static void define_round(uint8_t rounds) {
    const uint64_t rest = rest_after(rounds);
    ASSUME(rest_after(rounds + 1) == (rest & (rest - 1)) &&
           (rest != 0) == (rounds < __builtin_popcountll(all_bits)));
}

static uint8_t bit_of_round(uint8_t rounds) {
    define_round(rounds);
    ASSUME(is_high_part(rest_after(rounds), rounds));
    return (uint8_t)lowest_bit(rest_after(rounds));
}

#define HAS_STORED(ends, base, rest, rounds)                                                       \
    ((rest) == rest_after(rounds) &&                                                               \
     IMPLIES(watched_store < (rounds) && wanted_bit < 64,                                          \
             (ends)[watched_store] == (base) + wanted_bit) &&                                      \
     IMPLIES(watched_store - 1 < (rounds) && wanted_before < 64,                                   \
             (ends)[watched_store - 1] == (base) + wanted_before))

static bool has_stored(uint32_t base, uint64_t rest, uint8_t rounds) {
    return HAS_STORED(all_ends, base, rest, rounds);
}

static bool has_compressed(const uint8_t *indices, uint64_t rest, uint8_t rounds) {
    return HAS_STORED(indices, 0, rest, rounds);
}

// As stays_in.
static bool is_in_ends(uint32_t **ends) {
    const size_t index = OFFSET(*ends) / sizeof **ends;
    const bool inside = *ends == all_ends + index;
    *ends = all_ends + index;
    return inside && index <= MOST_STORES;
}
END_UNCHECKED

#ifdef PROVING_store_ends
#ifndef COMPRESSES
#define STORED(ends) (uint8_t)(OFFSET(ends) / sizeof *(ends))
#define LOOP_hf_store_ends_1                                                                       \
    LOOP_ASSIGNS(ends, bits, __CPROVER_object_whole(ends))                                         \
    INVARIANT(is_in_ends(&ends) && STORED(ends) % 3 == 0 && STORED(ends) < MOST_STORES &&          \
              has_stored(base, bits, STORED(ends)))                                                \
    VARIANT(~OFFSET(ends))
#define LOOP_hf_store_ends_2                                                                       \
    LOOP_ASSIGNS(index, ends, bits, __CPROVER_object_whole(ends))                                  \
    INVARIANT(is_in_ends(&ends) && index <= 3 && STORED(ends) == STORED(AT_ENTRY(ends)) + index && \
              has_stored(base, bits, STORED(ends)))                                                \
    VARIANT(~index)
#define ROUND_hf_store_ends_1 define_round(STORED(ends) + 3);
#define ROUND_hf_store_ends_2 define_round(STORED(ends));
#else
#define LOOP__mm512_mask_compress_epi8_1                                                           \
    LOOP_ASSIGNS(at, mask, rest)                                                                   \
    INVARIANT(at <= 64 && has_compressed(rest.byte, mask, (uint8_t)at))                            \
    VARIANT(~at)
#define ROUND__mm512_mask_compress_epi8_1 define_round((uint8_t)at);
#endif

// Or CBMC would consider each function of about this type.
static inline uint32_t count_zeros_avx2(uint64_t bits);
static inline uint32_t count_zeros_neon(uint64_t bits);
#define count_zeros(bits)                                                                          \
    (PROVE(count_zeros == count_zeros_avx2 || count_zeros == count_zeros_neon, "one of the two"),  \
     count_zeros == count_zeros_avx2 ? count_zeros_avx2(bits) : count_zeros_neon(bits))
#endif

#include "parser/scan.h"

// So a kernel's entry point does nothing but show the jobs that it would give to scan.h.
#define hf_take_lines(scan, jobs)                                                                  \
    ((void)(scan), find_controls = (jobs)->find_controls, store_ends = (jobs)->store_ends,         \
     count_tokens = (jobs)->count_tokens)

#ifdef PROOF_BITS
#undef HF_X86_KERNELS
#undef HF_NEON_KERNEL
#define HF_X86_KERNELS 1
#define HF_NEON_KERNEL 1
#endif

#include "parser/bytes.c"
#include "parser/kernel_avx2.c"
#include "parser/kernel_avx512.c"
#include "parser/kernel_neon.c"

BEGIN_UNCHECKED
#include "spec/automaton.c"
END_UNCHECKED

static void finds_controls(void (*kernel)(hf_scan *scan)) {
    uint8_t block[HF_BLOCK];
    watched_input = block;
    watched = any_size(HF_BLOCK - 1);
    kernel(NULL);
    contract_find_controls(block);
}

static void stores_ends(void (*kernel)(hf_scan *scan)) {
    uint32_t ends[MOST_STORES];
    watched_store = any_size(HF_BLOCK - 1);
    all_ends = ends;
    all_bits = ANY(uint64_t);
    ASSUME((all_bits & all_bits << 1) == 0);
    const uint64_t rest = ANY(uint64_t);
    const uint8_t rounds = (uint8_t)any_size(HF_BLOCK - 1);
    PROVE(is_high_part(all_bits, 0) &&
              IMPLIES(is_high_part(rest, rounds), is_high_part(rest & (rest - 1), rounds + 1)),
          "each round leaves the bits above one that is at least two higher");
    ASSUME(rest_after(0) == all_bits);
    bit_of_round(HF_HALF_BLOCK);
    wanted_bit = bit_of_round((uint8_t)watched_store);
    wanted_before = watched_store > 0 ? bit_of_round((uint8_t)(watched_store - 1)) : 64;
    kernel(NULL);
    contract_store_ends(ends, all_bits, ANY(uint32_t));
}

static size_t input_size;

// For load_bytes. Of the input, it gives any value for all but the watched byte.
static loaded_bytes load_watched(const void *from, uint64_t mask) {
    if (!SAME_OBJECT(from, watched_input)) {
        EACH_BYTE(loaded_bytes, mask >> at & 1 ? ((const uint8_t *)from)[at] : 0);
    }
    const size_t room = input_size - OFFSET(from);
    PROVE(OFFSET(from) <= input_size && (room >= 64 || mask >> room == 0),
          "a load stays in bounds");
    const size_t lane = watched - OFFSET(from);
    const loaded_bytes any = ANY(loaded_bytes);
    EACH_BYTE(loaded_bytes, mask >> at & 1 ? (at == lane ? watched_byte : any.byte[at]) : 0);
}

static void counts_tokens(void (*kernel)(hf_scan *scan)) {
    const size_t size = input_size = any_size(LARGEST_SECTION);
    kernel(NULL);
    contract_count_tokens(any_watched_input(size, LARGEST_SECTION), any_size(LARGEST_SECTION),
                          any_size(LARGEST_SECTION), size);
}

// Proves: find_controls
PROOF(controls_avx2) {
    finds_controls(hf_take_lines_avx2);
}

// Proves: store_ends
PROOF(store_ends_avx2) {
    stores_ends(hf_take_lines_avx2);
}

// Proves: count_tokens
// Assumes: load_bytes:load_watched
PROOF(count_tokens_avx2) {
    counts_tokens(hf_take_lines_avx2);
}

// Proves: find_controls
PROOF(controls_avx512) {
    finds_controls(hf_take_lines_avx512);
}

// Proves: store_ends
// Flags: -DCOMPRESSES
PROOF(store_ends_avx512) {
    stores_ends(hf_take_lines_avx512);
}

// Proves: count_tokens
// Assumes: load_bytes:load_watched
PROOF(count_tokens_avx512) {
    counts_tokens(hf_take_lines_avx512);
}

// Proves: find_controls
PROOF(controls_neon) {
    finds_controls(hf_take_lines_neon);
}

// Proves: store_ends
PROOF(store_ends_neon) {
    stores_ends(hf_take_lines_neon);
}

// Proves: count_tokens
// Assumes: load_bytes:load_watched
PROOF(count_tokens_neon) {
    counts_tokens(hf_take_lines_neon);
}
