/* The basic URL parser of the WHATWG URL Standard, for http and https. docs/urls.md names each
 * difference. */
#include "client/request/url.h"

#include "client/base/memory.h"
#include "client/base/text.h"
#include "client/request/host.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    LONGEST_URL = 65536,
};

typedef enum encode_set {
    PATH_SET = 1,
    QUERY_SET = 2,
} encode_set;

/* A URL cut up, each span as it was written there or in the base. */
typedef struct url_parts {
    hf_endpoint endpoint;
    hf_span user_info;
    hf_span directory; /* What a relative path keeps of the base's, without the last slash. */
    hf_span path;      /* Without its first slash. */
    hf_span query;     /* With its question mark. */
} url_parts;

static hf_span after(hf_span text, size_t count) {
    return (hf_span){text.bytes + count, text.size - count};
}

static bool has(hf_span text, char byte) {
    return memchr(text.bytes, byte, text.size) != NULL;
}

static bool is_slash(char byte) {
    return byte == '/' || byte == '\\';
}

/* Leaves the slash. */
static hf_span take_segment(hf_span *rest) {
    hf_span segment = {rest->bytes, 0};
    while (segment.size < rest->size && !is_slash(rest->bytes[segment.size])) {
        segment.size++;
    }
    *rest = after(*rest, segment.size);
    return segment;
}

static hf_span take_query(hf_span *rest) {
    const hf_span all = *rest;
    *rest = hf_take_until(&(hf_span){all.bytes, all.size}, '?');
    return after(all, rest->size);
}

/* Whatever the set, only visible ASCII stays. So does every "%": nothing is encoded twice. */
static void append_encoded(hf_buffer *out, hf_span text, encode_set set) {
    static const uint8_t sets['~' + 1] = {
        ['"'] = PATH_SET | QUERY_SET,
        ['<'] = PATH_SET | QUERY_SET,
        ['>'] = PATH_SET | QUERY_SET,
        ['^'] = PATH_SET,
        ['`'] = PATH_SET,
        ['{'] = PATH_SET,
        ['}'] = PATH_SET,
        ['\''] = QUERY_SET,
    };
    static const char digits[] = "0123456789ABCDEF";
    size_t start = 0;
    for (size_t index = 0; index < text.size; index++) {
        const uint8_t byte = (uint8_t)text.bytes[index];
        if (byte <= ' ' || byte > '~' || (sets[byte] & set) != 0) {
            const char escape[] = {'%', digits[byte / 16], digits[byte % 16]};
            hf_buffer_append(out, (hf_span){text.bytes + start, index - start});
            hf_buffer_append(out, (hf_span){escape, sizeof escape});
            start = index + 1;
        }
    }
    hf_buffer_append(out, after(text, start));
}

/* Writes at most `text.size` bytes and a NUL. Returns false if one would be a control. */
static bool decode(hf_span text, char *to) {
    for (size_t index = 0; index < text.size; index++) {
        uint8_t byte = (uint8_t)text.bytes[index];
        if (byte == '%' && index + 2 < text.size && isxdigit((uint8_t)text.bytes[index + 1]) &&
            isxdigit((uint8_t)text.bytes[index + 2])) {
            const char digits[] = {text.bytes[index + 1], text.bytes[index + 2], '\0'};
            byte = (uint8_t)strtoul(digits, NULL, 16);
            index += 2;
        }
        if (byte < ' ' || byte == 0x7F) {
            return false;
        }
        *to++ = (char)byte;
    }
    *to = '\0';
    return true;
}

static uint16_t default_port(const hf_endpoint *endpoint) {
    return endpoint->secure ? 443 : 80;
}

void hf_append_authority(hf_buffer *out, const hf_endpoint *endpoint, hf_authority_form form) {
    const bool ipv6 = endpoint->address.size == sizeof endpoint->address.bytes;
    hf_buffer_append_text(out, ipv6 ? "[" : "");
    hf_buffer_append_text(out, endpoint->host);
    if (form == HF_AUTHORITY_WITH_ZONE && endpoint->address.scope != 0) {
        hf_buffer_append_text(out, "%25");
        hf_buffer_append_number(out, endpoint->address.scope);
    }
    hf_buffer_append_text(out, ipv6 ? "]" : "");
    if (form == HF_AUTHORITY_WITH_PORT || endpoint->port != default_port(endpoint)) {
        hf_buffer_append_text(out, ":");
        hf_buffer_append_number(out, endpoint->port);
    }
}

/* Takes what is between the brackets. */
static hf_status read_ipv6(hf_span text, char host[HF_HOST_SIZE], hf_address *address) {
    char spelling[HF_HOST_SIZE];
    if (text.size >= sizeof spelling || !has(text, ':')) {
        return HF_BAD_URL_HOST;
    }
    *(char *)mempcpy(spelling, text.bytes, text.size) = '\0';
    /* RFC 6874 writes a zone's percent sign as "%25". People often do not. */
    char *const zone = strchr(spelling, '%');
    if (zone != NULL && strncmp(zone, "%25", 3) == 0 && zone[3] != '\0') {
        memmove(zone + 1, zone + 3, strlen(zone + 3) + 1);
    }
    return hf_host_parse(spelling, host, address);
}

static hf_status read_host(hf_span text, char host[HF_HOST_SIZE], hf_address *address) {
    if (text.size >= 2 && text.bytes[0] == '[' && text.bytes[text.size - 1] == ']') {
        return read_ipv6((hf_span){text.bytes + 1, text.size - 2}, host, address);
    }
    char spelling[HF_LONGEST_WRITTEN_HOST + 1];
    /* IPv6 is only ever in brackets, however a name is escaped. */
    if (text.size > HF_LONGEST_WRITTEN_HOST || !decode(text, spelling) || strchr(spelling, ':')) {
        return HF_BAD_URL_HOST;
    }
    return hf_host_parse(spelling, host, address);
}

static hf_status read_authority(hf_span text, char host[HF_HOST_SIZE], url_parts *parts) {
    const char *const at = memrchr(text.bytes, '@', text.size);
    if (at != NULL) {
        parts->user_info = hf_span_between(text.bytes, at);
        text = after(text, parts->user_info.size + 1);
    }
    hf_span name = {text.bytes, 0};
    for (bool bracketed = false; name.size < text.size; name.size++) {
        const char byte = text.bytes[name.size];
        if (byte == ':' && !bracketed) {
            break;
        }
        bracketed = byte == '[' || (bracketed && byte != ']');
    }
    uint32_t port = default_port(&parts->endpoint);
    if (name.size + 1 < text.size &&
        (!hf_read_decimal(after(text, name.size + 1), UINT16_MAX, &port) || port == 0)) {
        return HF_BAD_URL_PORT;
    }
    parts->endpoint.port = (uint16_t)port;
    parts->endpoint.host = host;
    return read_host(name, host, &parts->endpoint.address);
}

/* 1 for ".", 2 for "..", with any dot as "%2e"; otherwise 0. */
static size_t count_dots(hf_span segment) {
    size_t dots = 0;
    for (; segment.size > 0; dots++) {
        const bool plain = segment.bytes[0] == '.';
        if (dots == 2 || (!plain && (segment.size < 3 || segment.bytes[0] != '%' ||
                                     !hf_is_named((hf_span){segment.bytes, 3}, "%2e")))) {
            return 0;
        }
        segment = after(segment, plain ? 1 : 3);
    }
    return dots;
}

static void append_target(hf_buffer *out, const url_parts *parts) {
    const size_t root = out->size;
    hf_buffer_append(out, parts->directory);
    for (hf_span rest = parts->path;; rest = after(rest, 1)) {
        const hf_span segment = take_segment(&rest);
        const size_t dots = count_dots(segment);
        if (dots == 0) {
            hf_buffer_append_text(out, "/");
            append_encoded(out, segment, PATH_SET);
        } else if (dots == 2) {
            const char *const slash = memrchr(out->bytes + root, '/', out->size - root);
            out->size = slash != NULL ? (size_t)(slash - out->bytes) : root;
        }
        if (rest.size == 0) {
            hf_buffer_append_text(out, dots > 0 ? "/" : "");
            break;
        }
    }
    append_encoded(out, parts->query, QUERY_SET);
}

/* Returns false if Basic cannot carry them: for a control, or a colon in the user (RFC 7617). */
static bool append_credentials(hf_buffer *out, hf_span password) {
    const hf_span user = hf_take_until(&password, ':');
    if (user.size + password.size == 0) {
        return true;
    }
    char *const pair = hf_buffer_reserve(out, user.size + password.size + sizeof ":");
    if (pair == NULL) {
        return true;
    }
    if (!decode(user, pair) || strchr(pair, ':') != NULL ||
        !decode(password, stpcpy(pair + strlen(pair), ":"))) {
        return false;
    }
    out->size += strlen(pair);
    return true;
}

static hf_status assemble(const url_parts *parts, hf_url **url) {
    const hf_endpoint *const endpoint = &parts->endpoint;
    const size_t usual_size = sizeof(hf_url) + sizeof "https://" + parts->directory.size +
                              parts->path.size + parts->query.size +
                              3 * (strlen(endpoint->host) + sizeof ":65535");
    hf_buffer out = {0};
    if (hf_buffer_reserve(&out, usual_size) == NULL) {
        return HF_NO_RESOURCES;
    }
    out.size = sizeof(hf_url);
    hf_buffer_append_text(&out, endpoint->secure ? "https://" : "http://");
    hf_append_authority(&out, endpoint, HF_AUTHORITY_WITH_ZONE);
    const size_t target_at = out.size;
    append_target(&out, parts);
    hf_buffer_append(&out, (hf_span){"", 1});
    const size_t host_at = out.size;
    hf_buffer_append(&out, (hf_span){endpoint->host, strlen(endpoint->host) + 1});
    const size_t authority_at = out.size;
    hf_append_authority(&out, endpoint, HF_AUTHORITY_PLAIN);
    const size_t credentials_at = out.size;
    const bool clean = append_credentials(&out, parts->user_info);
    if (out.failed || !clean) {
        hf_buffer_free(&out);
        return clean ? HF_NO_RESOURCES : HF_BAD_CREDENTIALS;
    }
    *url = (hf_url *)out.bytes;
    **url = (hf_url){
        .endpoint = *endpoint,
        .text = out.bytes + sizeof(hf_url),
        .authority = {out.bytes + authority_at, credentials_at - authority_at},
        .target = {out.bytes + target_at, host_at - 1 - target_at},
        .credentials = {out.bytes + credentials_at, out.size - credentials_at},
        .allocated = out.size,
    };
    (*url)->endpoint.host = out.bytes + host_at;
    return HF_OK;
}

/* Takes "SCHEME:" if that is how the text starts. Otherwise the scheme is empty. */
static hf_span take_scheme(hf_span *text) {
    hf_span scheme = {text->bytes, 0};
    while (scheme.size < text->size && hf_is_word_byte(text->bytes[scheme.size], "+-.")) {
        scheme.size++;
    }
    if (scheme.size == text->size || text->bytes[scheme.size] != ':' ||
        hf_lower(text->bytes[0]) < 'a') {
        return hf_string("");
    }
    *text = after(*text, scheme.size + 1);
    return scheme;
}

/* Adds what a reference with a relative path, or none, takes from its base. */
static void inherit_path(const hf_url *base, url_parts *parts) {
    hf_span path = base->target;
    const hf_span query = take_query(&path);
    parts->directory = hf_span_between(path.bytes, memrchr(path.bytes, '/', path.size));
    if (parts->path.size == 0) {
        parts->path = after(path, parts->directory.size + 1);
        parts->query = parts->query.size > 0 ? parts->query : query;
    }
}

static hf_status parse(hf_span text, const hf_url *base, hf_url **url) {
    url_parts parts = {.query = take_query(&text)};
    const hf_span scheme = take_scheme(&text);
    const bool inherited = scheme.size == 0 && base != NULL;
    parts.endpoint.secure = inherited ? base->endpoint.secure : hf_is_named(scheme, "https");
    if (!inherited && !parts.endpoint.secure && !hf_is_named(scheme, "http")) {
        return HF_BAD_URL_SCHEME;
    }
    size_t slashes = 0;
    while (slashes < text.size && is_slash(text.bytes[slashes])) {
        slashes++;
    }
    hf_span rest = after(text, slashes);
    if (base != NULL && base->endpoint.secure == parts.endpoint.secure && slashes < 2) {
        parts.endpoint = base->endpoint;
        parts.path = rest;
        if (slashes == 0) {
            inherit_path(base, &parts);
        }
        return assemble(&parts, url);
    }
    const hf_span authority = take_segment(&rest);
    parts.path = after(rest, rest.size > 0);
    /* A caller's own parser may not take it for a slash, and so may have vetted another host. */
    if (base == NULL && has(hf_span_between(text.bytes, parts.path.bytes), '\\')) {
        return HF_BAD_URL;
    }
    char host[HF_HOST_SIZE];
    const hf_status status = read_authority(authority, host, &parts);
    parts.user_info.size = base == NULL ? parts.user_info.size : 0;
    return status == HF_OK ? assemble(&parts, url) : status;
}

/* Drops spaces and controls from the ends, and tabs from anywhere, which takes a copy. */
static hf_span tidied(hf_span text, hf_buffer *copy) {
    while (text.size > 0 && (uint8_t)text.bytes[0] <= ' ') {
        text = after(text, 1);
    }
    while (text.size > 0 && (uint8_t)text.bytes[text.size - 1] <= ' ') {
        text.size--;
    }
    if (!has(text, '\t')) {
        return text;
    }
    for (const char *byte = text.bytes; byte < text.bytes + text.size; byte++) {
        hf_buffer_append(copy, (hf_span){byte, *byte != '\t'});
    }
    return hf_buffer_span(copy);
}

hf_status hf_url_parse(hf_span text, const hf_url *base, hf_url **url) {
    if (text.size > LONGEST_URL) {
        return HF_URL_TOO_LONG;
    }
    text.bytes = text.size > 0 ? text.bytes : "";
    if (has(text, '\r') || has(text, '\n') || has(text, '\0')) {
        return HF_BAD_URL;
    }
    hf_buffer copy = {0};
    text = tidied(text, &copy);
    const hf_status status =
        copy.failed ? HF_NO_RESOURCES : parse(hf_take_until(&text, '#'), base, url);
    hf_buffer_free(&copy);
    /* Or each of a chain of relative references could add its length to the last. */
    if (status == HF_OK && base != NULL && strlen((*url)->text) > LONGEST_URL) {
        hf_deallocate(*url);
        *url = NULL;
        return HF_URL_TOO_LONG;
    }
    return status;
}

hf_url *hf_url_copy(const hf_url *url) {
    hf_url *const copy = hf_allocate(url->allocated);
    if (copy == NULL) {
        return NULL;
    }
    memcpy(copy, url, url->allocated);
    const char **const strings[] = {&copy->endpoint.host, &copy->text, &copy->authority.bytes,
                                    &copy->target.bytes, &copy->credentials.bytes};
    for (size_t index = 0; index < sizeof strings / sizeof strings[0]; index++) {
        *strings[index] = (const char *)copy + (*strings[index] - (const char *)url);
    }
    return copy;
}

bool hf_same_endpoint(const hf_endpoint *left, const hf_endpoint *right) {
    return left->secure == right->secure && left->port == right->port &&
           left->address.scope == right->address.scope && strcmp(left->host, right->host) == 0;
}
