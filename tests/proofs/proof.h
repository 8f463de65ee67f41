// The vocabulary of the proofs. Include it before any of the parser's sources.
#ifndef TESTS_PROOFS_PROOF_H
#define TESTS_PROOFS_PROOF_H

#include "hardframe.h"

#ifdef PROOF_BITS
_Static_assert(sizeof(void *) * 8 == PROOF_BITS && sizeof(size_t) * 8 == PROOF_BITS,
               "the width asked for");

#define ASSUME(condition) __CPROVER_assume(condition)
#define PROVE(condition, claim) __CPROVER_assert((condition), claim)
#define READABLE(bytes, size) __CPROVER_r_ok((bytes), (size))
#define WRITABLE(bytes, size) __CPROVER_w_ok((bytes), (size))
#define SAME_OBJECT(left, right) __CPROVER_same_object((left), (right))
#define OFFSET(pointer) ((size_t)__CPROVER_POINTER_OFFSET(pointer))
#define ALLOCATE(size) __CPROVER_allocate((size), 0)
#define HAVOC_OBJECT(pointer) __CPROVER_havoc_object(pointer)
#define SAME_STRUCT(left, right) __CPROVER_equal((left), (right))
#define ANY(type)                                                                                  \
    ({                                                                                             \
        type any_value;                                                                            \
        any_value;                                                                                 \
    })
#define IMPLIES(premise, conclusion) (!(premise) || (conclusion))

// Around statements and ghost code, whose own accesses need no proof: a stray read gives any value.
#define BEGIN_UNCHECKED                                                                            \
    _Pragma("CPROVER check push") _Pragma("CPROVER check disable \"pointer\"")                     \
        _Pragma("CPROVER check disable \"pointer-overflow\"")                                      \
            _Pragma("CPROVER check disable \"pointer-primitive\"")                                 \
                _Pragma("CPROVER check disable \"bounds\"")                                        \
                    _Pragma("CPROVER check disable \"signed-overflow\"")
#define END_UNCHECKED _Pragma("CPROVER check pop")

#ifndef __builtin_memcpy
#define __builtin_memcpy copy_bytes
#endif
#define __builtin_memset fill_bytes
#else // For clang-tidy.
bool accessible(const void *bytes, size_t size);
bool same_object(const void *left, const void *right);
size_t offset_in_object(const void *pointer);
void *allocate(size_t size);

#define ASSUME(condition) ((condition) ? (void)0 : __builtin_unreachable())
#define PROVE(condition, claim) ((condition) ? (void)0 : __builtin_trap())
#define READABLE accessible
#define WRITABLE accessible
#define SAME_OBJECT same_object
#define OFFSET offset_in_object
#define ALLOCATE allocate
#define BEGIN_UNCHECKED
#define END_UNCHECKED
#define HAVOC_OBJECT(pointer) (void)(pointer)
#define SAME_STRUCT(left, right) same_object(&(left), &(right))
#define ANY(type) (*(type *)allocate(sizeof(type)))
#define IMPLIES(premise, conclusion) (!(premise) || (conclusion))
#endif

// Changes nothing, but spares the solver from finding this out again.
#define KNOWN(place, value) (PROVE((place) == (value), #place " is " #value), (place) = (value))

// A proof. `prove` reads its settings from the comments directly above it.
#define PROOF(name)                                                                                \
    void prove_##name(void);                                                                       \
    void prove_##name(void)

// ---- Loops. A harness defines LOOP_function_N (see weave.awk) as these three, in this order. ----

// CBMC checks all three. An invariant may call functions, and use AT_ENTRY(variable).
#define LOOP_ASSIGNS(...) __CPROVER_assigns(idle, __VA_ARGS__)
#define INVARIANT(...) __CPROVER_loop_invariant(__VA_ARGS__)
#define VARIANT(...) __CPROVER_decreases(__VA_ARGS__, (int)idle)
#define AT_ENTRY(variable) __CPROVER_loop_entry(variable)

// ---- Functions ----
//
// A contract is a function, contract_NAME, with NAME's parameters. The proof of NAME calls it, and
// it then runs NAME. In a proof that assumes NAME, it is called in NAME's place. The one text
// means:
//
//                        in NAME's proof       in a caller's
//   REQUIRES(c)          assume c              prove c
//   RUN(f, arguments)    call f                nothing
//   RESULT(f, arguments) call f                any value
//   ASSIGNS(x)           nothing               x = any value
//   ENSURES(c)           prove c               assume c
//   SETS(x, value)       prove x == value      x = value
//   WITNESS(value)       value                 any value
//   SO(c)                nothing               assume c, a case of what holds of any watched byte
//
// Whatever NAME can write through its parameters must be under ASSIGNS or SETS. Give a pointer with
// SETS, as a base plus a WITNESS.
#define CONTRACT(name) const bool proving = IF_PROVING(name, true, false)
#define REQUIRES(condition) (proving ? ASSUME(condition) : PROVE(condition, "requires " #condition))
#define ENSURES(condition) (proving ? PROVE(condition, "ensures " #condition) : ASSUME(condition))
#define RUN(name, ...) IF_PROVING(name, name(__VA_ARGS__), (void)0)
#define RESULT(name, ...) IF_PROVING(name, name(__VA_ARGS__), ANY(__typeof__(name(__VA_ARGS__))))
#define ASSIGNS(place) (proving ? (void)0 : (void)((place) = ANY(__typeof__(place))))
#define SETS(place, value)                                                                         \
    (proving ? PROVE((place) == (value), "sets " #place) : (void)((place) = (value)))
#define SO(condition) (proving ? (void)0 : ASSUME(condition))
#define WITNESS(value) (proving ? (value) : ANY(__typeof__(value)))

// For a struct of which only some members change: MAY_CHANGE(pointer) comes before the call; after
// it, CHANGES(pointer, member) is ASSIGNS, BECOMES is SETS, and KEEPS_THE_REST(pointer) proves that
// there are no more.
#define MAY_CHANGE(pointer)                                                                        \
    const __typeof__(*(pointer)) old_##pointer = *(pointer);                                       \
    __typeof__(*(pointer)) kept_##pointer = old_##pointer
#define CHANGES(pointer, member)                                                                   \
    (ASSIGNS((pointer)->member), (void)(kept_##pointer.member = (pointer)->member))
#define BECOMES(pointer, member, value)                                                            \
    (SETS((pointer)->member, value), (void)(kept_##pointer.member = (pointer)->member))
#define KEEPS_THE_REST(pointer)                                                                    \
    (proving ? PROVE(SAME_STRUCT(kept_##pointer, *(pointer)), "keeps the rest of " #pointer)       \
             : (void)0)

// `prove` defines PROVING_name as 1.
#ifdef PROOF_BITS
#define IF_PROVING(name, then, otherwise) IF_ONE(PROVING_##name, then, otherwise)
#else
#define IF_PROVING(name, then, otherwise) (then)
#endif
#define IF_ONE(flag, then, otherwise) IF_ONE_EXPANDED(flag, then, otherwise)
#define IF_ONE_EXPANDED(flag, then, otherwise) SECOND_OF(COMMA_IF_##flag then, otherwise, )
#define COMMA_IF_1 ,
#define SECOND_OF(...) SECOND(__VA_ARGS__)
#define SECOND(first, second, ...) second

// ---- Inputs ----

// The largest object that CBMC can address: 8 bits of a pointer name the object, and 1 is a sign.
// A smaller one finds a mistake in a new proof sooner: see `prove`.
#ifndef LARGEST_OBJECT
#define LARGEST_OBJECT (SIZE_MAX >> 9)
#endif
#define LARGEST_SECTION (LARGEST_OBJECT & UINT32_MAX)

// `mask` is one less than a power of two, so the solver sees at once which bits are 0.
static inline size_t any_size(size_t mask) {
    return ANY(size_t) & mask;
}

static inline bool any_bool(void) {
    return ANY(uint8_t) != 0;
}

// An object of exactly this size, with any contents.
static inline void *any_bytes(size_t size) {
    return ALLOCATE(size);
}

// ---- Helpers that make their own checks ----

BEGIN_UNCHECKED

// Starts an invariant for a pointer that the loop assigns. It is true if the pointer is in `base`'s
// object, and then changes nothing; but CBMC learns that it need consider no other object.
static inline bool stays_in(const uint8_t **pointer, const uint8_t *base) {
    const bool same = SAME_OBJECT(*pointer, base);
    *pointer = base - OFFSET(base) + OFFSET(*pointer);
    return same;
}

// CBMC's own memcpy and memset are slow, and need a C library for each width. These have no loop,
// so that they can stand inside one that has a contract.
#define FOUR_TIMES(step, from) step(from), step((from) + 1), step((from) + 2), step((from) + 3)
#define EIGHT_TIMES(step, from) FOUR_TIMES(step, from), FOUR_TIMES(step, (from) + 4)

static inline void *copy_bytes(void *to, const void *from, size_t size) {
    PROVE(READABLE(from, size) && WRITABLE(to, size), "memcpy stays in bounds");
    PROVE(!SAME_OBJECT(to, from) && size <= 16, "the model of memcpy applies");
#define COPY_BYTE(at) ((at) < size ? ((uint8_t *)to)[at] = ((const uint8_t *)from)[at] : 0)
    if (size == sizeof(uint64_t)) { // CBMC minds neither alignment nor aliasing.
        *(uint64_t *)to = *(const uint64_t *)from;
    } else {
        (void)(EIGHT_TIMES(COPY_BYTE, 0), EIGHT_TIMES(COPY_BYTE, 8));
    }
    return to;
}

static inline void *fill_bytes(void *to, int byte, size_t size) {
    PROVE(WRITABLE(to, size), "memset stays in bounds");
    PROVE(size <= 16, "the model of memset applies");
#define FILL_BYTE(at) ((at) < size ? ((uint8_t *)to)[at] = (uint8_t)byte : 0)
    (void)(EIGHT_TIMES(FILL_BYTE, 0), EIGHT_TIMES(FILL_BYTE, 8));
    return to;
}

END_UNCHECKED

#endif
