/* Which host a request is for: the forms of a target, and host[:port]. RFC 9112 section 3.2. */
#include "request.h"

static hf_text text_from(hf_text text, size_t start) {
    return (hf_text){text.bytes + start, text.length - start};
}

static bool is_letter(uint8_t byte) {
    return hf_lower_case(byte) >= 'a' && hf_lower_case(byte) <= 'z';
}

/* The length of the host that starts `text`, which is not empty; or 0. */
static size_t measure_host(hf_text text) {
    if (HF_LIKELY(text.bytes[0] != '[')) {
        return hf_pass_class(text.bytes, 0, text.length, HF_BYTE_HOST);
    }
    size_t length = 0;
    do {
        length++;
    } while (length < text.length && (hf_byte_is(text.bytes[length], HF_BYTE_HEX | HF_BYTE_COLON) ||
                                      text.bytes[length] == '.'));
    return length > 1 && length < text.length && text.bytes[length] == ']' ? length + 1 : 0;
}

bool hf_split_authority(hf_text text, hf_authority *authority) {
    const size_t length = text.length > 0 ? measure_host(text) : 0;
    *authority = (hf_authority){text, length, HF_NO_PORT};
    if (length == 0 || length == text.length) {
        return length > 0;
    }
    size_t end = length + 1;
    const uint64_t port = hf_read_decimal(text, &end);
    const size_t digits = end - (length + 1);
    authority->port = (int32_t)(uint16_t)port;
    return text.bytes[length] == ':' && end == text.length && digits > 0 &&
           digits <= HF_PORT_DIGITS && port <= UINT16_MAX;
}

static bool continues_scheme(uint8_t byte) {
    return is_letter(byte) || hf_is_digit(byte) || byte == '+' || byte == '-' || byte == '.';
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
