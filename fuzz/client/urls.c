#include "fuzz/client/urls.h"

#include "fuzz/client/hosts.h"
#include "fuzz/client/texts.h"
#include "fuzz/sim/reader.h"

#include <ctype.h>

enum {
    LONGEST_URL = 65536,
    LONGEST_HOST = 4096,
};

#define SLASHES "/\\"

// Without the spaces and controls at its ends, its tabs and its fragment.
static char *significant(char *text, size_t size) {
    while (size > 0 && (uint8_t)text[size - 1] <= ' ') {
        text[--size] = '\0';
    }
    while (*text != '\0' && (uint8_t)*text <= ' ') {
        text++;
    }
    texts_cut(text, '#');
    char *to = strchrnul(text, '\t');
    for (const char *from = to; *from != '\0'; from++) {
        *to = *from;
        to += *from != '\t';
    }
    *to = '\0';
    return text;
}

// In place. Returns false at a control.
static bool decode(char *text) {
    for (const char *from = text; *from != '\0'; from++, text++) {
        if (from[0] == '%' && isxdigit((uint8_t)from[1]) && isxdigit((uint8_t)from[2])) {
            *text = (char)texts_number((char[]){from[1], from[2], '\0'}, 16);
            from += 2;
        } else {
            *text = *from;
        }
        if (iscntrl((uint8_t)*text)) {
            return false;
        }
    }
    *text = '\0';
    return true;
}

// Returns the end of what it wrote.
static char *encode(hf_span text, bool query, char *to) {
    for (size_t index = 0; index < text.size; index++) {
        const uint8_t byte = (uint8_t)text.bytes[index];
        const bool reserved =
            byte == '"' || byte == '<' || byte == '>' ||
            (query ? byte == '\'' : byte == '^' || byte == '`' || byte == '{' || byte == '}');
        if (isgraph(byte) && !reserved) {
            *to++ = (char)byte;
        } else {
            *to++ = '%';
            *to++ = "0123456789ABCDEF"[byte >> 4];
            *to++ = "0123456789ABCDEF"[byte & 15];
        }
    }
    return to;
}

// The path is empty, or starts with a slash.
static hf_span read_target(const char *path, const char *query) {
    // A base and a reference may each be encoded to three times their length.
    static char target[12 * LONGEST_URL + 2];
    char *end = target;
    bool open = true;
    while (*path != '\0') {
        hf_span segment = {++path, 0};
        for (; *path != '\0' && *path != '/' && *path != '\\'; path++) {
            segment.size++;
        }
        const bool parent = sim_is_named(segment, "..") || sim_is_named(segment, ".%2e") ||
                            sim_is_named(segment, "%2e.") || sim_is_named(segment, "%2e%2e");
        open = parent || sim_is_named(segment, ".") || sim_is_named(segment, "%2e");
        for (bool popping = parent; popping && end > target;) {
            popping = *--end != '/';
        }
        if (!open) {
            *end++ = '/';
            end = encode(segment, false, end);
        }
    }
    *end = '/';
    end = encode(hf_string(query), true, end + open);
    return texts_keep((hf_span){target, (size_t)(end - target)});
}

static hf_status read_host_and_port(char *host, hf_endpoint *endpoint) {
    char *colon = host + strcspn(host, "[:");
    while (*colon == '[') {
        colon += strcspn(colon, "]");
        colon += strcspn(colon, "[:");
    }
    const char *const digits = texts_cut(colon, ':');
    const uint64_t usual = endpoint->secure ? 443 : 80;
    const uint64_t port = *digits != '\0' ? texts_number(digits, 10) : usual;
    if (port < 1 || port > 65535) {
        return HF_BAD_URL_PORT;
    }
    endpoint->port = (uint16_t)port;
    if (host[0] == '[' && colon[-1] == ']') {
        colon[-1] = '\0';
        endpoint->host = hosts_read_bracketed(host + 1, &endpoint->address);
    } else if (strlen(host) <= LONGEST_HOST && decode(host)) {
        endpoint->host = hosts_read_name(host, &endpoint->address);
    }
    return endpoint->host != NULL ? HF_OK : HF_BAD_URL_HOST;
}

static hf_status read_authority(char *authority, bool submitted, hf_url *url) {
    char *const at = strrchr(authority, '@');
    const hf_status status = read_host_and_port(at != NULL ? at + 1 : authority, &url->endpoint);
    if (status != HF_OK || at == NULL || !submitted) {
        return status;
    }
    *at = '\0';
    char *const password = texts_cut(authority, ':');
    if (!decode(authority) || !decode(password) || strchr(authority, ':') != NULL) {
        return HF_BAD_CREDENTIALS;
    }
    texts_put_string(authority);
    texts_put_string(*authority != '\0' || *password != '\0' ? ":" : "");
    texts_put_string(password);
    url->credentials = texts_finish();
    return HF_OK;
}

static void put_authority(const hf_endpoint *endpoint, uint32_t zone) {
    const bool ipv6 = strchr(endpoint->host, ':') != NULL;
    texts_put_string(ipv6 ? "[" : "");
    texts_put_string(endpoint->host);
    if (zone != 0) {
        texts_put_string("%25");
        texts_put_number(zone);
    }
    texts_put_string(ipv6 ? "]" : "");
    if (endpoint->port != (endpoint->secure ? 443 : 80)) {
        texts_put_string(":");
        texts_put_number(endpoint->port);
    }
}

static void spell(hf_url *url) {
    put_authority(&url->endpoint, 0);
    url->authority = texts_finish();
    texts_put_string(url->endpoint.secure ? "https://" : "http://");
    put_authority(&url->endpoint, url->endpoint.address.scope);
    texts_put(url->target);
    texts_put((hf_span){"", 1});
    url->text = texts_finish().bytes;
}

static hf_span resolve(const hf_url *base, const char *path, const char *query) {
    char *const old = texts_string(base->target);
    if (*path == '\0' && *query == '\0') {
        return hf_string(old);
    }
    texts_cut(old, '?');
    if (*path != '\0') {
        strrchr(old, '/')[1] = '\0';
    }
    texts_put_string(strspn(path, SLASHES) == 0 ? old : "");
    texts_put_string(path);
    return read_target(texts_string(texts_finish()), query);
}

// Returns what follows the scheme, or NULL if there is no scheme that will do.
static char *read_scheme(char *text, const hf_url *base, bool *secure) {
    hf_span scheme = {text, 0};
    while (isalnum((uint8_t)text[scheme.size]) || text[scheme.size] == '+' ||
           text[scheme.size] == '-' || text[scheme.size] == '.') {
        scheme.size++;
    }
    if (!isalpha((uint8_t)text[0]) || text[scheme.size] != ':') {
        *secure = base != NULL && base->endpoint.secure;
        return base != NULL ? text : NULL;
    }
    *secure = sim_is_named(scheme, "https");
    return *secure || sim_is_named(scheme, "http") ? text + scheme.size + 1 : NULL;
}

hf_status urls_read(hf_span text, const hf_url *base, hf_url *url) {
    *url = (hf_url){0};
    if (text.size > LONGEST_URL) {
        return HF_URL_TOO_LONG;
    }
    char *rest = texts_string(text);
    if (strcspn(rest, "\r\n") < text.size) { // Or a NUL
        return HF_BAD_URL;
    }
    rest = read_scheme(significant(rest, text.size), base, &url->endpoint.secure);
    if (rest == NULL) {
        return HF_BAD_URL_SCHEME;
    }
    const char *const query = texts_string(hf_string(strchrnul(rest, '?')));
    texts_cut(rest, '?');
    const size_t slashes = strspn(rest, SLASHES);
    if (base != NULL && base->endpoint.secure == url->endpoint.secure && slashes < 2) {
        url->endpoint = base->endpoint;
        url->target = resolve(base, rest, query);
    } else {
        const hf_span authority = {rest + slashes, strcspn(rest + slashes, SLASHES)};
        const char *const path = authority.bytes + authority.size;
        if (base == NULL && (memchr(rest, '\\', slashes) != NULL || *path == '\\')) {
            return HF_BAD_URL;
        }
        const hf_status status = read_authority(texts_string(authority), base == NULL, url);
        if (status != HF_OK) {
            return status;
        }
        url->target = read_target(path, query);
    }
    spell(url);
    return base != NULL && strlen(url->text) > LONGEST_URL ? HF_URL_TOO_LONG : HF_OK;
}

bool urls_share_origin(const hf_url *left, const hf_url *right) {
    return sim_equal((hf_span){left->text, strlen(left->text) - left->target.size},
                     (hf_span){right->text, strlen(right->text) - right->target.size});
}

bool urls_equal(const hf_url *left, const hf_url *right) {
    return strcmp(left->text, right->text) == 0 && sim_equal(left->target, right->target) &&
           sim_equal(left->authority, right->authority) &&
           sim_equal(left->credentials, right->credentials) &&
           strcmp(left->endpoint.host, right->endpoint.host) == 0 &&
           hosts_same_address(&left->endpoint.address, &right->endpoint.address) &&
           left->endpoint.port == right->endpoint.port &&
           left->endpoint.secure == right->endpoint.secure;
}
