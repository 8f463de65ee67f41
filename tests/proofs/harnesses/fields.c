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
#define LOOP_hf_take_member_1                                                                      \
    LOOP_ASSIGNS(leading, trailing, end)                                                           \
    INVARIANT(end <= list->length && trailing <= end &&                                            \
              is_trimmed(list->bytes, 0, leading, end - trailing, end) &&                          \
              IMPLIES(watched < end, watched_byte != ','))                                         \
    VARIANT(~end)
#define LOOP_hf_same_but_for_case_1                                                                \
    LOOP_ASSIGNS(index, last_compared)                                                             \
    INVARIANT(index <= left.length &&                                                              \
              IMPLIES(watched < index, same_letter(left.bytes[watched], right.bytes[watched])))    \
    VARIANT(~index)
#define ROUND_hf_same_but_for_case_1 last_compared = index;

#include "parser/bytes.c"
#include "tests/proofs/contracts/fields.h"

#include "parser/fields.c"

PROOF(hf_trim) {
    const size_t length = any_size(LARGEST_OBJECT);
    contract_hf_trim((hf_text){any_watched_input(length, LARGEST_OBJECT), length});
}

PROOF(hf_take_member) {
    const size_t length = any_size(LARGEST_OBJECT);
    hf_text list = {any_watched_input(length, LARGEST_OBJECT), length};
    hf_text member;
    contract_hf_take_member(&list, &member);
}

PROOF(hf_same_but_for_case) {
    const size_t left = any_size(LARGEST_OBJECT);
    const size_t right = any_size(LARGEST_OBJECT);
    contract_hf_same_but_for_case((hf_text){any_watched_input(left, LARGEST_OBJECT), left},
                                  (hf_text){any_bytes(right), right});
}
