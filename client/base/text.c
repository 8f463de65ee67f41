#include "client/base/text.h"

bool hf_same_ignoring_case(hf_span left, hf_span right) {
    bool same = left.size == right.size;
    for (size_t index = 0; same && index < left.size; index++) {
        same = hf_lower(left.bytes[index]) == hf_lower(right.bytes[index]);
    }
    return same;
}

bool hf_is_among(hf_span name, const char *const *names) {
    while (*names != NULL && !hf_is_named(name, *names)) {
        names++;
    }
    return *names != NULL;
}

static hf_span without_final_dot(hf_span name) {
    name.size -= name.size > 0 && name.bytes[name.size - 1] == '.';
    return name;
}

bool hf_is_in_domain(const char *host, hf_span domain) {
    const hf_span name = without_final_dot(hf_string(host));
    domain = without_final_dot(domain);
    if (domain.size == 0 || domain.size > name.size) {
        return false;
    }
    const size_t start = name.size - domain.size;
    return (start == 0 || host[start - 1] == '.') &&
           hf_same_ignoring_case((hf_span){host + start, domain.size}, domain);
}

bool hf_is_word(hf_span text, const char *others) {
    bool word = text.size > 0;
    for (size_t index = 0; word && index < text.size; index++) {
        word = hf_is_word_byte(text.bytes[index], others);
    }
    return word;
}

bool hf_is_token(hf_span text) {
    return hf_is_word(text, "-!#$%&'*+.^_`|~");
}

static bool is_space(char byte) {
    return byte == ' ' || byte == '\t';
}

hf_span hf_trimmed(hf_span text) {
    while (text.size > 0 && is_space(text.bytes[0])) {
        text = (hf_span){text.bytes + 1, text.size - 1};
    }
    while (text.size > 0 && is_space(text.bytes[text.size - 1])) {
        text.size--;
    }
    return text;
}

hf_span hf_take_until(hf_span *rest, char separator) {
    const hf_span all = *rest;
    const char *const found = all.size > 0 ? memchr(all.bytes, separator, all.size) : NULL;
    if (found == NULL) {
        rest->size = 0;
        return all;
    }
    *rest = hf_span_between(found + 1, all.bytes + all.size);
    return hf_span_between(all.bytes, found);
}

bool hf_read_decimal(hf_span digits, uint32_t largest, uint32_t *number) {
    uint64_t value = 0;
    for (size_t index = 0; index < digits.size; index++) {
        const unsigned digit = (unsigned)(digits.bytes[index] - '0');
        value = value * 10 + digit;
        if (digit > 9 || value > largest) {
            return false;
        }
    }
    *number = (uint32_t)value;
    return digits.size > 0;
}
