// hf_next_member and hf_has_token stay in bounds and end.
#include "tests/proofs/slices.h"

BEGIN_UNCHECKED

static bool is_field_of(const hf_section *section, const hf_field *field) {
    return field == NULL ||
           (SAME_OBJECT(field, section->fields) && OFFSET(field) % sizeof *field == 0 &&
            OFFSET(field) / sizeof *field < section->field_count);
}

#define FIELDS_PASSED(field) ((field) == NULL ? 0 : OFFSET(field) + 1)

// Whether it is what is left at the end of a list.
#define IS_REST(bytes, size)                                                                       \
    (stays_in((const uint8_t **)&(bytes), (const uint8_t *)AT_ENTRY(bytes)) &&                     \
     (size) <= AT_ENTRY(size) &&                                                                   \
     OFFSET(bytes) + (size) == OFFSET(AT_ENTRY(bytes)) + AT_ENTRY(size))

END_UNCHECKED

#ifdef PROVING_hf_next_member
#define LOOP_member_length_1                                                                       \
    LOOP_ASSIGNS(length, quoted) INVARIANT(length <= list.size) VARIANT(~length)
#define LOOP_hf_next_member_1                                                                      \
    LOOP_ASSIGNS(*list, *member) INVARIANT(IS_REST(list->bytes, list->size)) VARIANT(list->size)
#endif

#ifdef PROVING_hf_has_token
#define LOOP_hf_find_field_1 LOOP_ASSIGNS(index) INVARIANT(index >= first) VARIANT(~index)
#define LOOP_hf_has_token_1                                                                        \
    LOOP_ASSIGNS(field) INVARIANT(is_field_of(section, field)) VARIANT(~FIELDS_PASSED(field))
#define ROUND_hf_has_token_1                                                                       \
    ASSUME((uint64_t)field->value.offset + field->value.length <= text_size);
#define LOOP_hf_has_token_2                                                                        \
    LOOP_ASSIGNS(list, member)                                                                     \
    INVARIANT(IS_REST(list.bytes, list.size)) VARIANT(list.size)
#endif

#include "parser/bytes.c"
#include "parser/fields.c"
#include "parser/lists.c"

BEGIN_UNCHECKED

static bool contract_hf_next_member(hf_span *list, hf_span *member) {
    CONTRACT(hf_next_member);
    const hf_span whole = *list;
    REQUIRES(IS_TEXT(hf_text_of_span(whole)));
    const bool found = RESULT(hf_next_member, list, member);
    const size_t taken = WITNESS(whole.size - list->size);
    ENSURES(found ? taken <= whole.size : taken == whole.size);
    SETS(list->bytes, whole.bytes + taken), SETS(list->size, whole.size - taken);
    ASSIGNS(*member);
    if (found) {
        const size_t start = WITNESS(OFFSET(member->bytes) - OFFSET(whole.bytes));
        ENSURES(start < taken && member->size > 0 && member->size <= taken - start);
        SETS(member->bytes, whole.bytes + start);
    }
    return found;
}

static bool any_verdict(hf_text left, hf_text right) {
    PROVE(IS_TEXT(left) && IS_TEXT(right), "both texts can be read");
    return any_bool();
}

END_UNCHECKED

// Assumes: hf_trim
PROOF(hf_next_member) {
    any_callers_text();
    const hf_text text = any_text();
    hf_span list = {(const char *)text.bytes, text.length};
    hf_span member;
    contract_hf_next_member(&list, &member);
}

// Assumes: hf_next_member hf_same_but_for_case:any_verdict hf_text_of:any_range
PROOF(hf_has_token) {
    any_callers_text();
    const size_t count = any_size(LARGEST_OBJECT / sizeof(hf_field) & UINT32_MAX);
    const hf_section section = {(const char *)watched_input, ALLOCATE(count * sizeof(hf_field)),
                                ANY(uint32_t), (uint32_t)count};
    const hf_text name = any_text();
    const hf_text token = any_text();
    (void)hf_has_token(&section, (const char *)name.bytes, name.length, (const char *)token.bytes,
                       token.length);
}
