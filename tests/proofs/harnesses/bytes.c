// bytes.h and words.h.
#include "tests/proofs/watched.h"

#define PASSED(test)                                                                               \
    LOOP_ASSIGNS(next)                                                                             \
    INVARIANT(AT_ENTRY(next) <= next && next <= size &&                                            \
              IMPLIES(WATCHES(bytes, AT_ENTRY(next), next), test))                                 \
    VARIANT(~next)
#define LOOP_hf_pass_class_1 PASSED((hf_byte_classes[watched_byte] & classes) != 0)
#define LOOP_hf_pass_printable_1 PASSED(watched_byte >= lowest && watched_byte <= '~')
#define LOOP_hf_pass_printable_2 LOOP_hf_pass_printable_1

#include "parser/bytes.c"
#include "tests/proofs/contracts/bytes.h"

PROOF(hf_pass_class) {
    const size_t size = any_size(LARGEST_OBJECT);
    contract_hf_pass_class(any_watched_input(size, LARGEST_OBJECT), ANY(size_t), size,
                           ANY(unsigned));
}

PROOF(hf_pass_printable) {
    const size_t size = any_size(LARGEST_SECTION);
    contract_hf_pass_printable(any_watched_input(size, LARGEST_SECTION), ANY(size_t), size,
                               ANY(uint8_t));
}

// Proves: hf_pass_printable
// Flags: -D__OPTIMIZE_SIZE__
PROOF(small_pass_printable) {
    prove_hf_pass_printable();
}
