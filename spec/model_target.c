#include "spec/model_internal.h"

enum {
    MOST_PORT_DIGITS = 5,
    HIGHEST_PORT = 65535,
    NO_PORT = -1,
};

static bool is_name_byte(uint8_t byte) {
    return model_is_letter(byte) || model_is_digit(byte) || byte == '-' || byte == '.' ||
           byte == '_' || byte == '~';
}

static bool is_address_byte(uint8_t byte) {
    return model_is_hex_digit(byte) || byte == ':' || byte == '.';
}

static bool is_scheme_byte(uint8_t byte) {
    return model_is_letter(byte) || model_is_digit(byte) || byte == '+' || byte == '-' ||
           byte == '.';
}

static bool continues_authority(uint8_t byte) {
    return byte != '/' && byte != '?';
}

static long port_value(model_text digits) {
    long value = 0;
    for (size_t index = 0; index < digits.length; index++) {
        value = value * 10 + (digits.data[index] - '0');
    }
    return value;
}

static bool is_port(model_text text) {
    return text.length > 0 && text.length <= MOST_PORT_DIGITS &&
           model_every_byte(text, model_is_digit) && port_value(text) <= HIGHEST_PORT;
}

static bool take_host(model_text *rest) {
    if (model_take(rest, "[")) {
        return model_take_while(rest, is_address_byte).length > 0 && model_take(rest, "]");
    }
    return model_take_while(rest, is_name_byte).length > 0;
}

bool model_parse_authority(model_text text, model_authority *authority) {
    model_text rest = text;
    if (!take_host(&rest)) {
        return false;
    }
    *authority = (model_authority){.host = {text.data, text.length - rest.length}};
    if (!model_take(&rest, ":")) {
        return rest.length == 0;
    }
    authority->port = rest;
    return is_port(rest);
}

const char *model_target_violation(model_text method, model_text text, model_target *target) {
    *target = (model_target){0};
    if (model_text_is_exactly(method, "CONNECT")) {
        target->form = SPEC_FORM_AUTHORITY;
        const bool valid =
            model_parse_authority(text, &target->authority) && target->authority.port.length > 0;
        return valid ? NULL : "target-form";
    }
    if (text.data[0] == '/') {
        target->form = SPEC_FORM_ORIGIN;
        target->path = text;
        return NULL;
    }
    if (model_text_is_exactly(method, "OPTIONS") && model_text_is_exactly(text, "*")) {
        target->form = SPEC_FORM_ASTERISK;
        return NULL;
    }
    model_text rest = text;
    target->form = SPEC_FORM_ABSOLUTE;
    target->scheme = model_take_while(&rest, is_scheme_byte);
    if (!model_is_letter(text.data[0]) || !model_take(&rest, "://")) {
        return "target-form";
    }
    const model_text authority = model_take_while(&rest, continues_authority);
    target->path = rest;
    return model_parse_authority(authority, &target->authority) ? NULL : "target-authority";
}

static long effective_port(model_text scheme, model_text port) {
    if (port.length > 0) {
        return port_value(port);
    }
    if (model_text_is(scheme, "http")) {
        return 80;
    }
    return model_text_is(scheme, "https") ? 443 : NO_PORT;
}

bool model_target_agrees(const model_target *target, model_authority host_field) {
    if (target->form != SPEC_FORM_ABSOLUTE) {
        return true;
    }
    return model_text_equal(target->authority.host, host_field.host) &&
           effective_port(target->scheme, target->authority.port) ==
               effective_port(target->scheme, host_field.port);
}
