/* ASCII text in spans, whatever the locale. */
#ifndef CLIENT_BASE_TEXT_H
#define CLIENT_BASE_TEXT_H

#include "client/hardframe_client.h"

static inline char hf_lower(char letter) {
    return (char)(letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter);
}

/* A letter, a digit, or one of `others`, of which the commonest should be first. */
static inline bool hf_is_word_byte(char byte, const char *others) {
    return (hf_lower(byte) >= 'a' && hf_lower(byte) <= 'z') || (byte >= '0' && byte <= '9') ||
           (byte != '\0' && (byte == others[0] || strchr(others, byte) != NULL));
}

static inline hf_span hf_span_between(const char *start, const char *end) {
    return (hf_span){start, (size_t)(end - start)};
}

bool hf_same_ignoring_case(hf_span left, hf_span right);

static inline bool hf_is_named(hf_span name, const char *wanted) {
    return name.size == strlen(wanted) && hf_same_ignoring_case(name, hf_string(wanted));
}

/* `names` ends with NULL. */
bool hf_is_among(hf_span name, const char *const *names);

/* Whether a host is the domain or lies under it, whatever their trailing dots. */
bool hf_is_in_domain(const char *host, hf_span domain);

/* Not empty, and all letters, digits and `others`. */
bool hf_is_word(hf_span text, const char *others);

bool hf_is_token(hf_span text);

/* Without spaces and tabs at either end. */
hf_span hf_trimmed(hf_span text);

/* Takes what precedes the first `separator`, or everything, off the front of `*rest`. */
hf_span hf_take_until(hf_span *rest, char separator);

/* Digits only, and at most `largest`. */
bool hf_read_decimal(hf_span digits, uint32_t largest, uint32_t *number);

#endif
