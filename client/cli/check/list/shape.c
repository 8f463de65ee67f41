#include "client/cli/check/list/shape.h"

#include "client/cli/check/text/span.h"

#include <ctype.h>

static bool is_name_byte(char byte) {
    return isalnum((uint8_t)byte) || (uint8_t)byte >= 0x80 || byte == '-' || byte == '_';
}

// A number or a file name has a dot too.
static bool is_top_level(hf_span label) {
    static const char *const extensions[] = {
        "asp",  "aspx", "css", "csv", "doc", "docx", "gif", "htm", "html", "jpeg", "jpg", "js",
        "json", "jsp",  "pdf", "php", "png", "svg",  "tsv", "txt", "xls",  "xlsx", "xml", NULL};
    return label.size >= 2 && !isdigit((uint8_t)label.bytes[0]) &&
           !span_is_among(label, extensions);
}

static bool is_domain_or_address(hf_span name) {
    static const char ideographic_dot[] = "\xe3\x80\x82";
    size_t labels = 0;
    size_t numbers = 0;
    hf_span label = span_of("");
    for (hf_span rest = name; rest.size > 0; labels++) {
        label = span_take(&rest, '.');
        for (size_t at = 0; at < label.size; at++) {
            if (!is_name_byte(label.bytes[at])) {
                return false;
            }
        }
        if (label.size == 0) {
            return false;
        }
        uint64_t number = 0;
        numbers += span_number(label, UINT8_MAX, &number);
    }
    if (labels == 1) {
        const hf_span inside = span_first(name, name.size - 1); // A sentence ends with that dot.
        return span_is(label, "localhost") ||
               memmem(inside.bytes, inside.size, ideographic_dot, strlen(ideographic_dot)) != NULL;
    }
    return (labels == 4 && numbers == 4) || is_top_level(label);
}

static bool starts_with_host(hf_span text) {
    const hf_span authority = span_first(text, span_find_any(text, "/?#"));
    if (span_starts(authority, "[")) {
        const hf_span address = span_first(authority, span_find(authority, ']'));
        return address.size < authority.size && span_has(address, ':') &&
               span_find_any(authority, " \t,;|") == authority.size;
    }
    hf_span port = authority;
    const hf_span name = span_take(&port, ':');
    uint64_t number = 0;
    if (name.size < authority.size && !span_number(port, UINT64_MAX, &number)) {
        return false;
    }
    // One word is a host only as in intranet:8080/a, which tel:112 is not.
    return is_domain_or_address(name) ||
           (port.size > 0 && authority.size < text.size && name.size > 0 &&
            isalpha((uint8_t)name.bytes[0]) && span_find_any(name, " \t,;|@") == name.size);
}

// The size of what RFC 3986 allows as a scheme, if a colon and more follow. Otherwise 0.
static size_t scheme_size(hf_span text) {
    size_t size = 0;
    while (size < text.size && (isalnum((uint8_t)text.bytes[size]) || text.bytes[size] == '+' ||
                                text.bytes[size] == '-')) {
        size++;
    }
    return size + 1 < text.size && isalpha((uint8_t)text.bytes[0]) && text.bytes[size] == ':' &&
                   !isspace((uint8_t)text.bytes[size + 1])
               ? size
               : 0;
}

bool shape_is_url(hf_span text) {
    if (text.size <= strlen("http:") || (text.bytes[0] != 'h' && text.bytes[0] != 'H')) {
        return false;
    }
    const hf_span scheme = span_first(text, scheme_size(span_first(text, strlen("https:/"))));
    return span_is(scheme, "https") || span_is(scheme, "http");
}

text_shape shape_of(hf_span text) {
    if (shape_is_url(text)) {
        return SHAPE_URL;
    }
    if (span_skip(&text, "//")) {
        return starts_with_host(text) ? SHAPE_SCHEMELESS : SHAPE_OTHER;
    }
    if (span_starts(text, "/")) {
        return SHAPE_PATH;
    }
    if (starts_with_host(text)) {
        return SHAPE_SCHEMELESS;
    }
    const size_t colon = scheme_size(text);
    return colon > 0 && !isdigit((uint8_t)text.bytes[colon + 1]) ? SHAPE_FOREIGN : SHAPE_OTHER;
}

bool shape_is_link(hf_span text) {
    const text_shape shape = shape_of(text);
    if (shape != SHAPE_URL) {
        return shape == SHAPE_SCHEMELESS;
    }
    const hf_span authority = span_authority(text);
    const hf_span user = span_first(authority, span_find(authority, ':'));
    const hf_span host = span_host(text);
    // A password may hold a comma, but https://example.com,ann@example.com is two cells.
    return span_find_any(user, " \t,;|") == user.size && span_find_any(host, " \t,;|") == host.size;
}

bool shape_is_host(hf_span text) {
    if (!shape_is_link(text)) {
        return false;
    }
    const hf_span host = span_host(text);
    const hf_span rest = span_after(text, (size_t)(host.bytes - text.bytes) + host.size);
    return rest.size == 0 || span_is(rest, "/");
}

bool shape_ends_as_file(hf_span text) {
    const hf_span last = span_last_piece(text, "./ ");
    return last.size >= 2 && last.size <= strlen("html") && isalpha((uint8_t)last.bytes[0]) &&
           span_ends(span_first(text, text.size - last.size), '.');
}
