// fields.h and fields.c.
#include "tests/proofs/watched.h"

#define LOOP_hf_trim_1                                                                             \
    LOOP_ASSIGNS(text)                                                                             \
    INVARIANT(stays_in(&text.bytes, watched_input) && text.length <= AT_ENTRY(text.length) &&      \
              OFFSET(text.bytes) + text.length == AT_ENTRY(text.length) &&                         \
              IMPLIES(watched < OFFSET(text.bytes), IS_SPACE(watched_byte)))                       \
    VARIANT(text.length)
#define LOOP_hf_trim_2                                                                             \
    LOOP_ASSIGNS(text.length)                                                                      \
    INVARIANT(                                                                                     \
        text.length <= AT_ENTRY(text.length) &&                                                    \
        (text.length > 0) == (AT_ENTRY(text.length) > 0) &&                                        \
        IMPLIES(WATCHES(text.bytes, text.length, AT_ENTRY(text.length)), IS_SPACE(watched_byte)))  \
    VARIANT(text.length)

#include "parser/bytes.c"
#include "parser/fields.c"
#include "tests/proofs/contracts/fields.h"

PROOF(hf_trim) {
    const size_t length = any_size(LARGEST_OBJECT);
    contract_hf_trim((hf_text){any_watched_input(length, LARGEST_OBJECT), length});
}
