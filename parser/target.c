/* Which host a request is for: the forms of a target, and host[:port]. RFC 9112 section 3.2. */
#include "request.h"

enum {
    HF_PORT_DIGITS = 5,
    HF_LARGEST_PORT = 65535,
};

static hf_text text_from(hf_text text, size_t start) {
    return (hf_text){text.bytes + start, text.length - start};
}

static bool is_letter(uint8_t byte) {
    return hf_lower_case(byte) >= 'a' && hf_lower_case(byte) <= 'z';
}

static bool is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

/* The length of the host that starts `text`, which is not empty; or 0. */
static size_t measure_host(hf_text text) {
    size_t length = 0;
    if (HF_LIKELY(text.bytes[0] != '[')) {
        while (length < text.length && hf_byte_is(text.bytes[length], HF_BYTE_HOST)) {
            length++;
        }
        return length;
    }
    do {
        length++;
    } while (length < text.length && (hf_byte_is(text.bytes[length], HF_BYTE_HEX | HF_BYTE_COLON) ||
                                      text.bytes[length] == '.'));
    return length > 1 && length < text.length && text.bytes[length] == ']' ? length + 1 : 0;
}

static int32_t read_port(hf_text digits) {
    if (digits.length == 0 || digits.length > HF_PORT_DIGITS) {
        return HF_NO_PORT;
    }
    int32_t port = 0;
    for (size_t index = 0; index < digits.length; index++) {
        if (!is_digit(digits.bytes[index])) {
            return HF_NO_PORT;
        }
        port = port * 10 + (digits.bytes[index] - '0');
    }
    return port <= HF_LARGEST_PORT ? port : HF_NO_PORT;
}

bool hf_split_authority(hf_text text, hf_authority *authority) {
    const size_t length = text.length > 0 ? measure_host(text) : 0;
    *authority = (hf_authority){text, length, HF_NO_PORT};
    if (length == 0 || length == text.length) {
        return length > 0;
    }
    authority->port = read_port(text_from(text, length + 1));
    return text.bytes[length] == ':' && authority->port != HF_NO_PORT;
}

static bool continues_scheme(uint8_t byte) {
    return is_letter(byte) || is_digit(byte) || byte == '+' || byte == '-' || byte == '.';
}

static hf_rule split_absolute_form(hf_text text, hf_target *target) {
    size_t colon = 0;
    while (colon < text.length && continues_scheme(text.bytes[colon])) {
        colon++;
    }
    const size_t slashes = sizeof "://" - 1;
    if (text.length - colon < slashes || !is_letter(text.bytes[0]) ||
        hf_load(text.bytes + colon, slashes) != hf_load("://", slashes)) {
        return HF_RULE_TARGET_FORM;
    }
    const hf_text rest = text_from(text, colon + slashes);
    size_t end = 0;
    while (end < rest.length && rest.bytes[end] != '/' && rest.bytes[end] != '?') {
        end++;
    }
    target->form = HF_TARGET_ABSOLUTE;
    target->scheme.length = colon;
    target->path = text_from(rest, end);
    return hf_split_authority((hf_text){rest.bytes, end}, &target->authority)
               ? HF_RULE_NONE
               : HF_RULE_TARGET_AUTHORITY;
}

hf_rule hf_split_target(hf_text method, hf_text text, hf_target *target) {
    const hf_text nothing = {text.bytes, 0};
    *target = (hf_target){HF_TARGET_ORIGIN, nothing, {nothing, 0, HF_NO_PORT}, nothing};
    if (HF_METHOD_IS(method, "CONNECT")) {
        target->form = HF_TARGET_AUTHORITY;
        return hf_split_authority(text, &target->authority) && target->authority.port != HF_NO_PORT
                   ? HF_RULE_NONE
                   : HF_RULE_TARGET_FORM;
    }
    if (text.length > 0 && text.bytes[0] == '/') {
        target->path = text;
        return HF_RULE_NONE;
    }
    if (text.length == 1 && text.bytes[0] == '*' && HF_METHOD_IS(method, "OPTIONS")) {
        target->form = HF_TARGET_ASTERISK;
        return HF_RULE_NONE;
    }
    return split_absolute_form(text, target);
}

static int32_t port_of(const hf_authority *authority, hf_text scheme) {
    if (authority->port != HF_NO_PORT) {
        return authority->port;
    }
    if (HF_TEXT_IS(scheme, "http")) {
        return 80;
    }
    return HF_TEXT_IS(scheme, "https") ? 443 : HF_NO_PORT;
}

bool hf_names_same_origin(const hf_target *target, const hf_authority *host) {
    const hf_authority *const named = &target->authority;
    return port_of(named, target->scheme) == port_of(host, target->scheme) &&
           hf_same_but_for_case((hf_text){named->text.bytes, named->host_length},
                                (hf_text){host->text.bytes, host->host_length});
}
