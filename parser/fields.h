/* Reading the names and values of scanned fields. */
#ifndef HARDFRAME_FIELDS_H
#define HARDFRAME_FIELDS_H

#include "internal.h"

typedef struct hf_text {
    const uint8_t *bytes;
    size_t length;
} hf_text;

HF_INLINE hf_range hf_range_between(size_t start, size_t end) {
    return (hf_range){(uint32_t)start, (uint32_t)(end - start)};
}

HF_INLINE hf_text hf_text_of_span(hf_span span) {
    return (hf_text){(const uint8_t *)span.bytes, span.size};
}

HF_INLINE hf_text hf_text_of(const hf_section *section, hf_range range) {
    return (hf_text){(const uint8_t *)section->bytes + range.offset, range.length};
}

/* Setting bit 5 lowers a letter. Of the bytes that a field may hold, it turns none into a letter, a
 * digit or a hyphen that was not one. */
#define HF_LOWER_CASE HF_EACH_BYTE(0x20)

/* `word` is 4 to 24 lower-case letters, digits and hyphens. Loads overlap, so there is no tail. */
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

/* The names that the parser judges, each with its first letter. No two are of one length, so that
 * is what tells them apart. */
#define HF_NAMES(NAME)                                                                             \
    NAME(HOST, 'h', "host")                                                                        \
    NAME(EXPECT, 'e', "expect")                                                                    \
    NAME(UPGRADE, 'u', "upgrade")                                                                  \
    NAME(CONNECTION, 'c', "connection")                                                            \
    NAME(CONTENT_LENGTH, 'c', "content-length")                                                    \
    NAME(TRANSFER_ENCODING, 't', "transfer-encoding")

#define HF_NAME_CONSTANT(constant, initial, word) HF_NAME_##constant = sizeof(word) - 1,
typedef enum hf_name {
    HF_NAME_OTHER = 0,
    HF_NAMES(HF_NAME_CONSTANT)
} hf_name;

HF_SHARED hf_name hf_name_of(hf_text name) {
#define HF_NAME_TEST(constant, initial, word) HF_TEXT_IS(name, word) ? HF_NAME_##constant:
    return HF_NAMES(HF_NAME_TEST) HF_NAME_OTHER;
}

static inline uint8_t hf_lower_case(uint8_t letter) {
    return (uint8_t)(letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter);
}

/* Reads digits from `*next`. Whatever is above INT64_MAX stays so. */
HF_INLINE uint64_t hf_read_decimal(hf_text text, size_t *next) {
    uint64_t number = 0;
    for (; *next < text.length && hf_is_digit(text.bytes[*next]); ++*next) {
        const unsigned digit = text.bytes[*next] - (unsigned)'0';
        number = number <= INT64_MAX / 10 ? hf_times_ten(number) + digit : UINT64_MAX;
    }
    return number;
}

/* For any bytes, unlike HF_TEXT_IS. */
bool hf_same_but_for_case(hf_text left, hf_text right);

hf_text hf_trim(hf_text text);

/* Takes the next member, trimmed and perhaps empty, off a comma-separated list. Returns whether
 * another follows. */
bool hf_take_member(hf_text *list, hf_text *member);

#endif
