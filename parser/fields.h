/* Reading the names and values of scanned fields. */
#ifndef HARDFRAME_FIELDS_H
#define HARDFRAME_FIELDS_H

#include "internal.h"

typedef struct hf_text {
    const uint8_t *bytes;
    size_t length;
} hf_text;

HF_INLINE hf_text hf_text_of(const hf_section *section, hf_range range) {
    return (hf_text){(const uint8_t *)section->bytes + range.offset, range.length};
}

/* Setting bit 5 lowers a letter. Of the bytes that a field may hold, it turns none into a letter or
 * a hyphen that was not one. */
#define HF_LOWER_CASE HF_EACH_BYTE(0x20)

/* `word` is 4 to 24 lower-case letters and hyphens. Loads overlap, so there is no tail. */
HF_SHARED bool hf_text_is_word(hf_text text, const char *word, size_t length) {
    if (text.length != length) {
        return false;
    }
    if (length < 8) {
        const uint32_t lower = (uint32_t)HF_LOWER_CASE;
        return (hf_load32(text.bytes) | lower) == hf_load32(word) &&
               (hf_load32(text.bytes + length - 4) | lower) == hf_load32(word + length - 4);
    }
    return (hf_load64(text.bytes) | HF_LOWER_CASE) == hf_load64(word) &&
           (length <= 16 || (hf_load64(text.bytes + 8) | HF_LOWER_CASE) == hf_load64(word + 8)) &&
           (hf_load64(text.bytes + length - 8) | HF_LOWER_CASE) == hf_load64(word + length - 8);
}

#define HF_TEXT_IS(text, word) hf_text_is_word((text), (word), sizeof(word) - 1)

static inline uint8_t hf_lower_case(char letter) {
    return (uint8_t)(letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter);
}

hf_text hf_trim(hf_text text);

/* Takes the next member, trimmed and perhaps empty, off a comma-separated list. Returns whether
 * another follows. */
bool hf_take_member(hf_text *list, hf_text *member);

/* Turns the scan's marks into the section's fields. Returns a bit for each of the first 64 whose
 * name may be Connection, Content-Length or Transfer-Encoding. */
uint64_t hf_settle_fields(const hf_section *section, hf_field *fields);

#endif
