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
