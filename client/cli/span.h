// Small operations on counted text.
#ifndef CLI_SPAN_H
#define CLI_SPAN_H

#include "hardframe.h"

#include <string.h>
#include <strings.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

static inline hf_span span_of(const char *text) {
    return (hf_span){text, strlen(text)};
}

static inline hf_span span_first(hf_span text, size_t most) {
    return (hf_span){text.bytes, text.size < most ? text.size : most};
}

static inline hf_span span_after(hf_span text, size_t count) {
    return count < text.size ? (hf_span){text.bytes + count, text.size - count} : span_of("");
}

// The offset of the first such byte, or the size.
static inline size_t span_find(hf_span text, char byte) {
    const char *const found = text.size > 0 ? memchr(text.bytes, byte, text.size) : NULL;
    return found != NULL ? (size_t)(found - text.bytes) : text.size;
}

static inline size_t span_find_any(hf_span text, const char *bytes) {
    for (; *bytes != '\0'; bytes++) {
        text.size = span_find(text, *bytes);
    }
    return text.size;
}

static inline bool span_has(hf_span text, char byte) {
    return span_find(text, byte) < text.size;
}

static inline bool span_equals(hf_span left, hf_span right) {
    return left.size == right.size &&
           (left.size == 0 || memcmp(left.bytes, right.bytes, left.size) == 0);
}

static inline bool span_starts(hf_span text, const char *prefix) {
    return span_equals(span_first(text, strlen(prefix)), span_of(prefix));
}

static inline bool span_ends(hf_span text, char byte) {
    return text.size > 0 && text.bytes[text.size - 1] == byte;
}

// Drops the prefix if it is there.
static inline bool span_skip(hf_span *text, const char *prefix) {
    const bool found = span_starts(*text, prefix);
    if (found) {
        *text = span_after(*text, strlen(prefix));
    }
    return found;
}

// Ignores ASCII case.
static inline bool span_is(hf_span text, const char *word) {
    return text.size == strlen(word) &&
           (text.size == 0 || strncasecmp(text.bytes, word, text.size) == 0);
}

// Returns what precedes the first `separator`, and leaves what follows it.
static inline hf_span span_take(hf_span *text, char separator) {
    const hf_span taken = span_first(*text, span_find(*text, separator));
    *text = span_after(*text, taken.size + 1);
    return taken;
}

// What follows the last of these bytes, or all of the text.
static inline hf_span span_last_piece(hf_span text, const char *separators) {
    size_t start = text.size;
    while (start > 0 && !span_has(span_of(separators), text.bytes[start - 1])) {
        start--;
    }
    return span_after(text, start);
}

// Ignores ASCII case. `words` ends with NULL.
bool span_is_among(hf_span text, const char *const *words);

// Drops white space, and the invisible characters that come along with pasted text.
hf_span span_trim(hf_span text);

// Reads plain decimal digits.
bool span_number(hf_span text, uint64_t most, uint64_t *number);

// Parts of a URL that may lack its scheme, unchecked. Each lies inside `url`.
hf_span span_authority(hf_span url);
hf_span span_host(hf_span url); // with its port
// Its user and password. If it is `doubted`, a / ? or # in the password may have ended the
// authority early, so all up to the last @ counts.
hf_span span_credentials(hf_span url, bool doubted);

bool span_is_digits(hf_span text); // and not empty

// For search.h's trees, whose entries start with a span.
int span_order(const void *left, const void *right);

// Shards go by it, so it must never change. Start with 0.
uint64_t span_stable_hash(uint64_t hash, hf_span bytes);

// Whether a host, with or without its port, is one that DNS is not asked about.
bool span_is_local_or_address(hf_span host);

#endif
