/* A request's head, as it goes on the wire. */
#include "client/base/text.h"
#include "client/request/message.h"

/* `name` and `value` are those of one line. */
static bool lists(hf_span name, hf_span value, hf_span token) {
    const uint32_t value_offset = (uint32_t)(value.bytes - name.bytes);
    const hf_field field = {{0, (uint32_t)name.size}, {value_offset, (uint32_t)value.size}};
    const hf_section line = {name.bytes, &field, value_offset + field.value.length, 1};
    return hf_has_token(&line, name.bytes, name.size, token.bytes, token.size);
}

static bool offers(const hf_message *message, hf_span protocol) {
    hf_span name;
    hf_span value;
    for (hf_span rest = hf_buffer_span(&message->fields); hf_take_field(&rest, &name, &value);) {
        if (hf_is_named(name, "Upgrade") && lists(name, value, protocol)) {
            return true;
        }
    }
    return false;
}

/* RFC 9110 section 7.8. */
bool hf_upgrade_was_offered(const hf_message *message, const hf_section *head) {
    bool names_one = false;
    for (const hf_field *field = NULL; (field = hf_field_named(head, "Upgrade", field));) {
        hf_span protocol;
        for (hf_span list = hf_field_value(head, field); hf_next_member(&list, &protocol);) {
            if (!offers(message, protocol)) {
                return false;
            }
            names_one = true;
        }
    }
    return names_one;
}

/* RFC 9110 section 8.6: a method that gives a body meaning says so even when it is empty. */
static void write_framing(const hf_message *message, hf_buffer *out) {
    static const char *const with_body[] = {"POST", "PUT", "PATCH", NULL};
    if (hf_message_is_chunked(message)) {
        hf_buffer_append_text(out, "Transfer-Encoding: chunked\r\n");
    } else if (message->body != NULL || hf_is_among(hf_string(message->method), with_body)) {
        hf_buffer_append_text(out, "Content-Length: ");
        hf_buffer_append_number(out, message->body != NULL ? message->body->length : 0);
        hf_buffer_append_text(out, "\r\n");
    }
}

static bool has_field(const hf_message *message, const char *wanted) {
    hf_span name;
    hf_span value;
    for (hf_span rest = hf_buffer_span(&message->fields); hf_take_field(&rest, &name, &value);) {
        if (hf_is_named(name, wanted)) {
            return true;
        }
    }
    return false;
}

static void write_credentials(hf_buffer *out, const char *line_start, const hf_url *url) {
    if (url != NULL && url->credentials.size > 0) {
        hf_buffer_append_text(out, line_start);
        hf_append_basic(out, url->credentials);
        hf_buffer_append_text(out, "\r\n");
    }
}

void hf_append_url_credentials(hf_buffer *out, const hf_message *message) {
    if (message->url->credentials.size > 0 && !has_field(message, "Authorization")) {
        write_credentials(out, "Authorization: ", message->url);
    }
}

/* At every comma, quoted or not, as a server's parser may split it. */
static bool says_close(hf_span options) {
    bool found = false;
    while (!found && options.size > 0) {
        found = hf_is_named(hf_trimmed(hf_take_until(&options, ',')), "close");
    }
    return found;
}

hf_asked hf_write_request_head(const hf_message *message, const hf_url *proxy, bool compressed,
                               hf_buffer *out) {
    const hf_url *const url = message->url;
    hf_asked asked = {0};
    bool has_host = false;
    hf_span name;
    hf_span value;
    for (hf_span rest = hf_buffer_span(&message->fields); hf_take_field(&rest, &name, &value);) {
        has_host |= hf_is_named(name, "Host");
        asked.upgrade |= hf_is_named(name, "Upgrade");
        asked.close |= hf_is_named(name, "Connection") && says_close(value);
    }

    hf_buffer_append_text(out, message->method);
    hf_buffer_append_text(out, " ");
    if (proxy != NULL) {
        hf_buffer_append_text(out, "http://");
        hf_buffer_append(out, url->authority);
    }
    hf_buffer_append(out, url->target);
    hf_buffer_append_text(out, " HTTP/1.1\r\n");
    if (!has_host) {
        hf_buffer_append_text(out, "Host: ");
        hf_buffer_append(out, url->authority);
        hf_buffer_append_text(out, "\r\n");
    }
    hf_append_url_credentials(out, message);
    write_credentials(out, "Proxy-Authorization: ", proxy);
    if (compressed && !has_field(message, "Accept-Encoding")) {
        hf_buffer_append_text(out, "Accept-Encoding: gzip, deflate\r\n");
    }
    hf_buffer_append(out, hf_buffer_span(&message->fields));
    write_framing(message, out);
    hf_buffer_append_text(out, "\r\n");
    return asked;
}

void hf_write_connect(const hf_endpoint *target, const hf_url *proxy, hf_buffer *out) {
    static const char *const before_each[] = {"CONNECT ", " HTTP/1.1\r\nHost: "};
    for (size_t index = 0; index < 2; index++) {
        hf_buffer_append_text(out, before_each[index]);
        hf_append_authority(out, target, HF_AUTHORITY_WITH_PORT);
    }
    hf_buffer_append_text(out, "\r\n");
    write_credentials(out, "Proxy-Authorization: ", proxy);
    hf_buffer_append_text(out, "\r\n");
}
