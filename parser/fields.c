#include "fields.h"

hf_text hf_trim(hf_text text) {
    while (text.length > 0 && hf_byte_is(text.bytes[0], HF_BYTE_SPACE)) {
        text = (hf_text){text.bytes + 1, text.length - 1};
    }
    while (text.length > 0 && hf_byte_is(text.bytes[text.length - 1], HF_BYTE_SPACE)) {
        text.length--;
    }
    return text;
}

bool hf_take_member(hf_text *list, hf_text *member) {
    /* Trimmed on the way, by arithmetic: a sender can make every branch here a mispredicted one. */
    size_t leading = 0;
    size_t trailing = 0;
    size_t end = 0;
    for (; end < list->length && list->bytes[end] != ','; end++) {
        const size_t space = hf_byte_is(list->bytes[end], HF_BYTE_SPACE);
        leading += space & (leading == end);
        trailing = (trailing + (leading <= end)) & -space;
    }
    *member = (hf_text){list->bytes + leading, end - leading - trailing};
    if (end == list->length) {
        return false;
    }
    *list = (hf_text){list->bytes + end + 1, list->length - end - 1};
    return true;
}

HF_INLINE hf_range value_between(const uint8_t *bytes, size_t colon, size_t cr) {
    /* The usual value has one space before it and none after. */
    if (HF_LIKELY(colon + 2 < cr && bytes[colon + 1] == ' ' && bytes[colon + 2] > ' ' &&
                  bytes[cr - 1] > ' ')) {
        return hf_range_between(colon + 2, cr);
    }
    const hf_text value = hf_trim((hf_text){bytes + colon + 1, cr - colon - 1});
    return (hf_range){(uint32_t)(value.bytes - bytes), (uint32_t)value.length};
}

uint64_t hf_settle_fields(const hf_section *section, hf_field *fields) {
    /* Length and first letter rule out nearly every other name, with no branch to mispredict. */
#define HF_NAME_INITIAL(constant, initial, word) [HF_NAME_##constant] = (initial),
    static const uint8_t initials[HF_FOR_SIZE ? 32 : 256] = {HF_NAMES(HF_NAME_INITIAL)};
    if (section->field_count == 0) {
        return 0; /* `fields` may be NULL. */
    }
    const uint8_t *const bytes = (const uint8_t *)section->bytes;
    const uint8_t *marks =
        (const uint8_t *)fields + sizeof(uint32_t) * HF_MARKS_PER_FIELD * section->field_count;
    size_t next_line = section->size - 2;
    uint64_t suspects = 0;
    /* Backwards, so that a field overwrites only marks that have been read. */
    for (hf_field *field = fields + section->field_count; field != fields;) {
        field--;
        marks -= sizeof(uint32_t) * HF_MARKS_PER_FIELD;
        const size_t start = hf_load_mark(marks, 0);
        const size_t colon = hf_load_mark(marks, 1);
        suspects =
            suspects * 2 + ((bytes[start] | 0x20) == initials[(colon - start) % sizeof initials]);
        field->name = hf_range_between(start, colon);
        field->value = value_between(bytes, colon, next_line - 2);
        next_line = start;
    }
    return suspects;
}

bool hf_same_but_for_case(hf_text left, hf_text right) {
    if (left.length != right.length) {
        return false;
    }
    for (size_t index = 0; index < left.length; index++) {
        if (hf_lower_case(left.bytes[index]) != hf_lower_case(right.bytes[index])) {
            return false;
        }
    }
    return true;
}

const hf_field *hf_find_field(const hf_section *section, const char *name, size_t name_length,
                              const hf_field *after) {
    const size_t first = after == NULL ? 0 : (size_t)(after - section->fields) + 1;
    for (size_t index = first; index < section->field_count; index++) {
        const hf_field *const field = &section->fields[index];
        if (hf_same_but_for_case(hf_text_of(section, field->name),
                                 (hf_text){(const uint8_t *)name, name_length})) {
            return field;
        }
    }
    return NULL;
}
