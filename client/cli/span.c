#include "client/cli/span.h"

bool span_is_among(hf_span text, const char *const *words) {
    for (; *words != NULL; words++) {
        if (span_is(text, *words)) {
            return true;
        }
    }
    return false;
}

// The size of the padding character at one end of the text, or 0.
static size_t padding_size(hf_span text, bool at_end) {
    // No-break space, zero-width space, ideographic space and the byte order mark.
    static const char *const wide[] = {"\xc2\xa0", "\xe2\x80\x8b", "\xe3\x80\x80", "\xef\xbb\xbf"};
    const uint8_t byte = text.size > 0 ? (uint8_t)text.bytes[at_end ? text.size - 1 : 0] : 0;
    for (size_t index = 0; byte >= 0x80 && index < COUNT_OF(wide); index++) {
        const size_t size = strlen(wide[index]);
        if (span_starts(span_after(text, at_end ? text.size - size : 0), wide[index])) {
            return size;
        }
    }
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

hf_span span_trim(hf_span text) {
    for (size_t size; (size = padding_size(text, false)) > 0;) {
        text = span_after(text, size);
    }
    for (size_t size; (size = padding_size(text, true)) > 0;) {
        text.size -= size;
    }
    return text;
}

bool span_number(hf_span text, uint64_t most, uint64_t *number) {
    uint64_t value = 0;
    for (size_t at = 0; at < text.size; at++) {
        const unsigned digit = (unsigned)(text.bytes[at] - '0');
        if (digit > 9 || __builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, digit, &value)) {
            return false;
        }
    }
    *number = value;
    return text.size > 0 && value <= most;
}

hf_span span_authority(hf_span url) {
    const size_t slash = span_find_any(url, "/?#");
    const bool after_scheme = slash == 0 || url.bytes[slash - 1] == ':';
    if (span_is(span_first(url, 5), "http:") || span_is(span_first(url, 6), "https:")) {
        // The library takes any number of slashes here, and ignores tabs.
        for (size_t size = span_find(url, ':') + 1; size > 0;
             size = span_starts(url, "/") || span_starts(url, "\t")) {
            url = (hf_span){url.bytes + size, url.size - size};
        }
    } else if (after_scheme && span_starts(span_after(url, slash), "//")) {
        url = (hf_span){url.bytes + slash + 2, url.size - slash - 2};
    }
    return span_first(url, span_find_any(url, "/?#"));
}

hf_span span_host(hf_span url) {
    const hf_span authority = span_authority(url);
    const size_t size = span_last_piece(authority, "@").size;
    return size < authority.size ? (hf_span){authority.bytes + (authority.size - size), size}
                                 : authority;
}

hf_span span_credentials(hf_span url, bool doubted) {
    hf_span text = span_authority(url);
    text.size = doubted ? (size_t)(url.bytes + url.size - text.bytes) : text.size;
    return span_first(text,
                      span_has(text, '@') ? text.size - span_last_piece(text, "@").size - 1 : 0);
}

static bool has_only(hf_span text, const char *bytes) {
    while (text.size > 0 && span_has(span_of(bytes), text.bytes[text.size - 1])) {
        text.size--;
    }
    return text.size == 0;
}

bool span_is_digits(hf_span text) {
    return text.size > 0 && has_only(text, "0123456789");
}

int span_order(const void *left, const void *right) {
    const hf_span *const first = left;
    const hf_span *const second = right;
    if (first->size != second->size) {
        return first->size < second->size ? -1 : 1;
    }
    return memcmp(first->bytes, second->bytes, first->size);
}

uint64_t span_stable_hash(uint64_t hash, hf_span bytes) {
    for (size_t index = 0; index < bytes.size; index++) {
        hash = (hash ^ (uint8_t)bytes.bytes[index]) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 29;
    }
    return hash;
}

bool span_is_local_or_address(hf_span host) {
    const hf_span name = span_take(&host, ':');
    return span_starts(name, "[") || span_is(name, "localhost") || has_only(name, "0123456789.");
}
