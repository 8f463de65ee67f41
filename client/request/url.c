#include "client/request/url.h"

#include "client/base/memory.h"
#include "client/base/text.h"
#include "client/request/host.h"

#include <ctype.h>
#include <uriparser/Uri.h>

enum {
    LONGEST_URL = 65536,
};

/* A reference made fit for uriparser, which takes neither raw bytes nor IPv6 zones. */
typedef struct reference {
    hf_buffer text;
    hf_span zone;
    UriUriA uri;
} reference;

static bool starts_with(hf_span text, char byte) {
    return text.size > 0 && text.bytes[0] == byte;
}

/* Where the authority is, or an empty span at the start. RFC 3986 appendix B. */
static hf_span find_authority(hf_span text) {
    const char *const end = text.bytes + text.size;
    const char *start = text.bytes;
    while (start < end && *start != '/' && *start != '?') {
        start++;
    }
    if (end - start < 2 || memcmp(start, "//", 2) != 0 ||
        (start > text.bytes && start[-1] != ':')) {
        return (hf_span){text.bytes, 0};
    }
    start += 2;
    const char *stop = start;
    while (stop < end && *stop != '/' && *stop != '?') {
        stop++;
    }
    return hf_span_between(start, stop);
}

/* An escape that is already there is kept, so nothing is encoded twice. */
static bool may_stay(hf_span text, size_t index, bool brackets) {
    const char *const byte = &text.bytes[index];
    return hf_is_word_byte(*byte, "/.-:_?=&~!$'()*+,;@") ||
           (brackets && (*byte == '[' || *byte == ']')) ||
           (*byte == '%' && index + 2 < text.size && isxdigit((uint8_t)byte[1]) &&
            isxdigit((uint8_t)byte[2]));
}

static void append_encoded(hf_buffer *out, hf_span text, bool brackets) {
    static const char digits[] = "0123456789ABCDEF";
    size_t start = 0;
    for (size_t index = 0; index < text.size; index++) {
        if (!may_stay(text, index, brackets)) {
            const uint8_t byte = (uint8_t)text.bytes[index];
            const char escape[] = {'%', digits[byte / 16], digits[byte % 16]};
            hf_buffer_append(out, (hf_span){text.bytes + start, index - start});
            hf_buffer_append(out, (hf_span){escape, sizeof escape});
            start = index + 1;
        }
    }
    hf_buffer_append(out, (hf_span){text.bytes + start, text.size - start});
}

static hf_status read_reference(hf_span text, reference *read) {
    const hf_span authority = find_authority(text);
    const char *const authority_end = authority.bytes + authority.size;
    /* Browsers end the authority at a backslash, and so would go to another host. */
    if (memchr(authority.bytes, '\\', authority.size) != NULL) {
        return HF_BAD_URL_HOST;
    }
    const char *const open = memchr(authority.bytes, '[', authority.size);
    const char *const close = open ? memchr(open, ']', (size_t)(authority_end - open)) : NULL;
    const char *const percent = close ? memchr(open, '%', (size_t)(close - open)) : NULL;
    if (percent != NULL) {
        read->zone = hf_span_between(percent + 1, close);
        /* RFC 6874 writes the percent sign as "%25". People often do not. */
        if (read->zone.size > 2 && memcmp(read->zone.bytes, "25", 2) == 0) {
            read->zone = hf_span_between(percent + 3, close);
        }
        append_encoded(&read->text, hf_span_between(text.bytes, percent), true);
    }
    append_encoded(&read->text, hf_span_between(percent ? close : text.bytes, authority_end), true);
    append_encoded(&read->text, hf_span_between(authority_end, text.bytes + text.size), false);
    if (hf_buffer_reserve(&read->text, 0) == NULL) { /* Even empty text must not be NULL. */
        return HF_NO_RESOURCES;
    }
    const char *const bytes = read->text.bytes;
    const char *bad = NULL;
    const int result = uriParseSingleUriExA(&read->uri, bytes, bytes + read->text.size, &bad);
    if (result == URI_SUCCESS) {
        return HF_OK;
    }
    read->uri = (UriUriA){0};
    return result == URI_ERROR_MALLOC ? HF_NO_RESOURCES : HF_BAD_URL;
}

static void free_reference(reference *read) {
    uriFreeUriMembersA(&read->uri);
    hf_buffer_free(&read->text);
}

static hf_span span_of(UriTextRangeA range) {
    return range.first != NULL ? hf_span_between(range.first, range.afterLast) : (hf_span){"", 0};
}

/* Appends the text with its escapes decoded, and a NUL that `size` does not count. Returns false if
 * the text holds a control. */
static bool append_decoded(hf_buffer *out, hf_span text) {
    const size_t start = out->size;
    hf_buffer_append(out, text);
    if (!hf_buffer_append(out, (hf_span){"", 1})) {
        return true;
    }
    out->size = (size_t)(uriUnescapeInPlaceA(out->bytes + start) - out->bytes);
    for (size_t index = start; index < out->size; index++) {
        if ((uint8_t)out->bytes[index] < ' ' || out->bytes[index] == 0x7F) {
            return false;
        }
    }
    return true;
}

static hf_status read_host(const UriUriA *uri, hf_span zone, char host[HF_HOST_SIZE],
                           hf_address *address) {
    const bool bracketed = uri->hostData.ip6 != NULL;
    hf_buffer text = {0};
    bool clean = append_decoded(&text, span_of(uri->hostText));
    if (zone.size > 0) {
        hf_buffer_append_text(&text, "%");
        hf_buffer_append(&text, zone);
        hf_buffer_append(&text, (hf_span){"", 1});
    }
    hf_status status = text.failed ? HF_NO_RESOURCES : hf_host_parse(text.bytes, host, address);
    hf_buffer_free(&text);
    /* IPv6 is only ever in brackets, however a name is escaped. */
    clean = clean && uri->hostData.ipFuture.first == NULL;
    if (status == HF_OK && (!clean || bracketed != (address->size == sizeof address->bytes))) {
        status = HF_BAD_URL_HOST;
    }
    return status;
}

static uint16_t default_port(const hf_endpoint *endpoint) {
    return endpoint->secure ? 443 : 80;
}

static hf_status read_scheme_and_port(hf_span scheme, hf_span digits, hf_endpoint *endpoint) {
    endpoint->secure = hf_is_named(scheme, "https");
    if (!endpoint->secure && !hf_is_named(scheme, "http")) {
        return HF_BAD_URL_SCHEME;
    }
    uint32_t port = default_port(endpoint);
    if (digits.size > 0 && (!hf_read_decimal(digits, UINT16_MAX, &port) || port == 0)) {
        return HF_BAD_URL_PORT;
    }
    endpoint->port = (uint16_t)port;
    return HF_OK;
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

static void append_target(hf_buffer *out, const UriUriA *uri) {
    for (const UriPathSegmentA *segment = uri->pathHead; segment != NULL; segment = segment->next) {
        /* uriparser puts "/." before a path that starts with "//", which needs none after a host.
         */
        if (!hf_is_named(span_of(segment->text), ".")) {
            hf_buffer_append_text(out, "/");
            hf_buffer_append(out, span_of(segment->text));
        }
    }
    if (uri->query.first != NULL) {
        hf_buffer_append_text(out, "?");
        hf_buffer_append(out, span_of(uri->query));
    }
}

/* RFC 7617 section 2: the server would take what follows it for the password. */
static bool user_has_colon(hf_span user_info) {
    const hf_span user = hf_take_until(&user_info, ':');
    return memmem(user.bytes, user.size, "%3A", 3) || memmem(user.bytes, user.size, "%3a", 3);
}

static bool append_credentials(hf_buffer *out, hf_span user_info) {
    const bool clean = append_decoded(out, user_info) && !user_has_colon(user_info);
    hf_buffer_append_text(out, memchr(user_info.bytes, ':', user_info.size) == NULL ? ":" : "");
    return clean;
}

static hf_status assemble(const hf_endpoint *endpoint, hf_span target, hf_span user_info,
                          hf_url **url) {
    const size_t usual_size = sizeof(hf_url) + sizeof "https://" + target.size +
                              3 * (strlen(endpoint->host) + sizeof ":65535");
    hf_buffer out = {0};
    if (hf_buffer_reserve(&out, usual_size) == NULL) {
        return HF_NO_RESOURCES;
    }
    out.size = sizeof(hf_url);
    hf_buffer_append_text(&out, endpoint->secure ? "https://" : "http://");
    hf_append_authority(&out, endpoint, HF_AUTHORITY_WITH_ZONE);
    const size_t target_at = out.size;
    hf_buffer_append_text(&out, starts_with(target, '/') ? "" : "/");
    append_encoded(&out, target, false);
    hf_buffer_append(&out, (hf_span){"", 1});
    const size_t host_at = out.size;
    hf_buffer_append(&out, (hf_span){endpoint->host, strlen(endpoint->host) + 1});
    const size_t authority_at = out.size;
    hf_append_authority(&out, endpoint, HF_AUTHORITY_PLAIN);
    const size_t credentials_at = out.size;
    const bool clean = user_info.size == 0 || append_credentials(&out, user_info);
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

/* Resolving a URL against itself only removes its dot segments. */
static hf_status resolve(const reference *given, const reference *base, hf_url **url) {
    UriUriA uri;
    const int result = uriAddBaseUriA(&uri, &given->uri, &base->uri);
    if (result != URI_SUCCESS) {
        return result == URI_ERROR_MALLOC ? HF_NO_RESOURCES : HF_BAD_URL_SCHEME;
    }
    char host[HF_HOST_SIZE];
    hf_endpoint endpoint = {.host = host};
    const hf_span zone = given->uri.hostText.first != NULL ? given->zone : base->zone;
    hf_status status = read_scheme_and_port(span_of(uri.scheme), span_of(uri.portText), &endpoint);
    if (status == HF_OK) {
        status = read_host(&uri, zone, host, &endpoint.address);
    }
    if (status == HF_OK) {
        hf_buffer target = {0};
        append_target(&target, &uri);
        const hf_span user_info = given == base ? span_of(uri.userInfo) : hf_string("");
        status = target.failed ? HF_NO_RESOURCES
                               : assemble(&endpoint, hf_buffer_span(&target), user_info, url);
        hf_buffer_free(&target);
    }
    uriFreeUriMembersA(&uri);
    return status;
}

static hf_status parse_any(hf_span text, const hf_url *base, hf_url **url) {
    reference given = {0};
    reference based = {0};
    hf_status status = read_reference(text, &given);
    if (status == HF_OK && base != NULL) {
        status = read_reference(hf_string(base->text), &based);
    }
    if (status == HF_OK) {
        status = resolve(&given, base != NULL ? &based : &given, url);
    }
    free_reference(&given);
    free_reference(&based);
    return status;
}

/* Whether what precedes a URL's path is a good "SCHEME://HOST[:PORT]", with nothing to decode. */
static bool read_plain_origin(hf_span text, char host[HF_HOST_SIZE], hf_endpoint *endpoint) {
    const hf_span scheme = hf_take_until(&text, ':');
    if (text.size < 2 || memcmp(text.bytes, "//", 2) != 0) {
        return false;
    }
    text = (hf_span){text.bytes + 2, text.size - 2};
    const hf_span name = hf_take_until(&text, ':');
    if (name.size >= HF_HOST_SIZE || !hf_is_word(name, ".-_")) {
        return false;
    }
    char spelling[HF_HOST_SIZE];
    *(char *)mempcpy(spelling, name.bytes, name.size) = '\0';
    return read_scheme_and_port(scheme, text, endpoint) == HF_OK &&
           hf_host_parse(spelling, host, &endpoint->address) == HF_OK;
}

static bool may_have_dot_segment(hf_span target) {
    const char *const end = target.bytes + target.size;
    for (const char *dot = target.bytes; (dot = memchr(dot, '.', (size_t)(end - dot))); dot++) {
        if (dot > target.bytes && dot[-1] == '/') {
            return true;
        }
    }
    return false;
}

/* Most URLs need only be cut in two, which spares uriparser's allocations for each segment. Every
 * refusal is left to it, and the fuzzer checks that both ways agree. */
static hf_status parse(hf_span text, const hf_url *base, hf_url **url) {
    const hf_span authority = find_authority(text);
    const hf_span origin = hf_span_between(text.bytes, authority.bytes + authority.size);
    const hf_span target = {text.bytes + origin.size, text.size - origin.size};
    if (may_have_dot_segment(target)) {
        return parse_any(text, base, url);
    }
    if (base != NULL && origin.size == 0 && starts_with(target, '/')) {
        return assemble(&base->endpoint, target, hf_string(""), url);
    }
    char host[HF_HOST_SIZE];
    hf_endpoint endpoint = {.host = host};
    return read_plain_origin(origin, host, &endpoint)
               ? assemble(&endpoint, target, hf_string(""), url)
               : parse_any(text, base, url);
}

hf_status hf_url_parse(hf_span text, const hf_url *base, hf_url **url) {
    if (text.size > LONGEST_URL) {
        return HF_URL_TOO_LONG;
    }
    text.bytes = text.size > 0 ? text.bytes : "";
    if (memchr(text.bytes, '\r', text.size) || memchr(text.bytes, '\n', text.size) ||
        memchr(text.bytes, '\0', text.size)) {
        return HF_BAD_URL;
    }
    const hf_status status = parse(hf_take_until(&text, '#'), base, url);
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
