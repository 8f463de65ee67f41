/* A request's fields, trailers and credentials. Nothing gets into a head but through here. */
#include "client/base/text.h"
#include "client/request/message.h"

bool hf_take_field(hf_span *lines, hf_span *name, hf_span *value) {
    if (lines->size == 0) {
        return false;
    }
    hf_span line = hf_take_until(lines, '\n');
    *name = hf_take_until(&line, ':');
    *value = (hf_span){line.bytes + strlen(" "), line.size - strlen(" \r")};
    return true;
}

void hf_remove_fields(hf_buffer *lines, const char *const *names, bool among) {
    hf_span rest = hf_buffer_span(lines);
    hf_span name;
    hf_span value;
    lines->size = 0;
    while (hf_take_field(&rest, &name, &value)) {
        if (hf_is_among(name, names) != among) {
            const size_t size = (size_t)(rest.bytes - name.bytes);
            memmove(lines->bytes + lines->size, name.bytes, size);
            lines->size += size;
        }
    }
}

static bool has_control(hf_span text, bool tab_counts) {
    for (size_t index = 0; index < text.size; index++) {
        const uint8_t byte = (uint8_t)text.bytes[index];
        if ((byte < ' ' && (byte != '\t' || tab_counts)) || byte == 0x7F) {
            return true;
        }
    }
    return false;
}

static hf_status add_line(hf_request *request, bool trailer, hf_span name, hf_span value) {
    static const char *const reserved[] = {"Content-Length", "Transfer-Encoding",
                                           "Proxy-Authorization", NULL};
    static const char *const single[][2] = {{"Host", NULL}, {"Authorization", NULL}};
    value = hf_trimmed(value);
    if (!hf_is_token(name)) {
        return HF_BAD_FIELD_NAME;
    }
    const bool host = hf_is_named(name, "Host");
    if (hf_is_among(name, reserved) || (trailer && host)) {
        return HF_RESERVED_FIELD;
    }
    if (has_control(value, false) || (host && !hf_is_word(value, ".-_:[]%~"))) {
        return HF_BAD_FIELD_VALUE;
    }
    hf_message *const message = hf_request_edit(request);
    if (message == NULL) {
        return HF_NO_RESOURCES;
    }
    hf_buffer *const lines = trailer ? &message->trailers : &message->fields;
    if (hf_buffer_reserve(lines, name.size + value.size + strlen(": \r\n")) == NULL) {
        lines->failed = false;
        return HF_NO_RESOURCES;
    }
    for (size_t index = 0; index < sizeof single / sizeof single[0]; index++) {
        if (hf_is_among(name, single[index])) {
            hf_remove_fields(lines, single[index], true);
        }
    }
    hf_buffer_append(lines, name);
    hf_buffer_append_text(lines, ": ");
    hf_buffer_append(lines, value);
    hf_buffer_append_text(lines, "\r\n");
    return HF_OK;
}

hf_status hf_request_add_field(hf_request *request, hf_span name, hf_span value) {
    return add_line(request, false, name, value);
}

hf_status hf_request_add_trailer(hf_request *request, hf_span name, hf_span value) {
    return add_line(request, true, name, value);
}

/* Not the TLS library's Base64, which would tie requests to it. */
void hf_append_basic(hf_buffer *out, hf_span credentials) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    hf_buffer_append_text(out, "Basic ");
    for (size_t start = 0; start < credentials.size; start += 3) {
        const size_t left = credentials.size - start;
        uint32_t bits = 0;
        for (size_t index = 0; index < 3; index++) {
            bits = bits << 8 | (index < left ? (uint8_t)credentials.bytes[start + index] : 0U);
        }
        char group[] = "====";
        for (size_t index = 0; index < 4 && index <= left; index++) {
            group[index] = digits[bits >> (18 - 6 * index) & 63];
        }
        hf_buffer_append_text(out, group);
    }
}

/* Frees `value`. */
static hf_status authorize(hf_request *request, hf_buffer *value) {
    const hf_status status =
        value->failed ? HF_NO_RESOURCES
                      : add_line(request, false, hf_string("Authorization"), hf_buffer_span(value));
    hf_buffer_free(value);
    return status;
}

/* RFC 7617 section 2. */
hf_status hf_request_set_basic(hf_request *request, hf_span user, hf_span password) {
    if (has_control(user, true) || has_control(password, true) ||
        (user.size > 0 && memchr(user.bytes, ':', user.size) != NULL)) {
        return HF_BAD_CREDENTIALS;
    }
    hf_buffer pair = {0};
    hf_buffer_append(&pair, user);
    hf_buffer_append_text(&pair, ":");
    hf_buffer value = {.failed = !hf_buffer_append(&pair, password)};
    hf_append_basic(&value, hf_buffer_span(&pair));
    hf_buffer_free(&pair);
    return authorize(request, &value);
}

hf_status hf_request_set_bearer(hf_request *request, hf_span token) {
    if (hf_trimmed(token).size == 0 || has_control(token, true)) {
        return HF_BAD_CREDENTIALS;
    }
    hf_buffer value = {0};
    hf_buffer_append_text(&value, "Bearer ");
    hf_buffer_append(&value, token);
    return authorize(request, &value);
}
