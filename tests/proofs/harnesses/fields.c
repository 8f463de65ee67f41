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
#define LOOP_hf_find_field_1                                                                       \
    LOOP_ASSIGNS(index, search.next, search.found, last_compared)                                  \
    INVARIANT(index == search.next && index <= section->field_count && !search.found)              \
    VARIANT(~index)
// The section is one that the parser gave.
#define ROUND_hf_find_field_1                                                                      \
    ASSUME((uint64_t)search.fields[index].name.offset + search.fields[index].name.length <=        \
           search.size);

// Ghost: a search for a field, and the index of the next that it must compare.
static struct {
    const hf_field *fields;
    size_t size, next;
    const char *name;
    size_t name_length;
    bool found;
} search;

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

BEGIN_UNCHECKED
static inline bool comparing_name(hf_text left, hf_text right) {
    const hf_range name = search.fields[search.next].name;
    PROVE(!search.found && left.bytes == watched_input + name.offset &&
              left.length == name.length && right.bytes == (const uint8_t *)search.name &&
              right.length == search.name_length,
          "each field in turn is compared with the name");
    search.next++;
    return search.found = contract_hf_same_but_for_case(left, right);
}

// Assumes: hf_same_but_for_case:comparing_name
PROOF(hf_find_field) {
    const size_t count = any_size(LARGEST_OBJECT / sizeof(hf_field) & UINT32_MAX);
    search.fields = ALLOCATE(count * sizeof(hf_field));
    search.size = any_size(LARGEST_SECTION);
    search.name_length = any_size(LARGEST_OBJECT);
    search.name = any_bytes(search.name_length);
    search.next = any_size(LARGEST_SECTION);
    search.found = false;
    ASSUME(search.fields != NULL && search.next <= count);
    const hf_section section = {(const char *)any_watched_input(search.size, LARGEST_SECTION),
                                search.fields, (uint32_t)search.size, (uint32_t)count};
    const hf_field *const after = search.next > 0 ? &search.fields[search.next - 1] : NULL;
    PROVE(after != NULL || search.next == 0, "only the first search follows no field");
    const hf_field *const field = hf_find_field(&section, search.name, search.name_length, after);
    PROVE(search.found ? field == &search.fields[search.next - 1]
                       : field == NULL && search.next == count,
          "the first that matches is found");
}
END_UNCHECKED
