#include "spec/model_internal.h"

#include <string.h>

bool model_is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

bool model_is_hex_digit(uint8_t byte) {
    return model_is_digit(byte) || (model_lower(byte) >= 'a' && model_lower(byte) <= 'f');
}

bool model_is_letter(uint8_t byte) {
    return model_lower(byte) >= 'a' && model_lower(byte) <= 'z';
}

bool model_is_whitespace(uint8_t byte) {
    return byte == ' ' || byte == '\t';
}

bool model_is_control(uint8_t byte) {
    return (byte < ' ' && byte != '\t') || byte == 0x7f;
}

uint8_t model_lower(uint8_t byte) {
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte - 'A' + 'a') : byte;
}

bool model_is_token(uint8_t byte) {
    if (model_is_digit(byte) || model_is_letter(byte)) {
        return true;
    }
    return byte != '\0' && strchr("!#$%&'*+-.^_`|~", byte) != NULL;
}

bool model_text_equal(model_text left, model_text right) {
    if (left.length != right.length) {
        return false;
    }
    for (size_t index = 0; index < left.length; index++) {
        if (model_lower(left.data[index]) != model_lower(right.data[index])) {
            return false;
        }
    }
    return true;
}

bool model_text_is(model_text text, const char *word) {
    return model_text_equal(text, (model_text){(const uint8_t *)word, strlen(word)});
}

bool model_text_is_exactly(model_text text, const char *word) {
    return model_take(&text, word) && text.length == 0;
}

bool model_every_byte(model_text text, bool (*is_allowed)(uint8_t)) {
    model_take_while(&text, is_allowed);
    return text.length == 0;
}

model_text model_take_while(model_text *rest, bool (*is_allowed)(uint8_t)) {
    model_text run = {rest->data, 0};
    while (rest->length > 0 && is_allowed(rest->data[0])) {
        rest->data++;
        rest->length--;
        run.length++;
    }
    return run;
}

bool model_take(model_text *rest, const char *exact_prefix) {
    const size_t length = strlen(exact_prefix);
    if (rest->length < length || memcmp(rest->data, exact_prefix, length) != 0) {
        return false;
    }
    *rest = (model_text){rest->data + length, rest->length - length};
    return true;
}

model_text model_trim(model_text text) {
    model_take_while(&text, model_is_whitespace);
    while (text.length > 0 && model_is_whitespace(text.data[text.length - 1])) {
        text.length--;
    }
    return text;
}

model_text model_split(model_text *rest, uint8_t separator) {
    const model_text whole = *rest;
    for (size_t index = 0; index < whole.length; index++) {
        if (whole.data[index] == separator) {
            *rest = (model_text){whole.data + index + 1, whole.length - index - 1};
            return (model_text){whole.data, index};
        }
    }
    *rest = (model_text){NULL, 0};
    return whole;
}
