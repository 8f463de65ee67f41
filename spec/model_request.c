// A request's head: its line, its Host, and what it asks for.
#include "spec/model_internal.h"

#include <string.h>

enum {
    TLS_HANDSHAKE_RECORD = 0x16,
};

typedef struct {
    model_text method;
    model_text target_text;
    model_target target;
    model_facts facts;
    bool has_host;
    model_authority host_field;
    bool expects_continue;
} request_head;

unsigned model_answer(const char *rule) {
    static const struct {
        const char *rule;
        unsigned status;
    } answers[] = {
        {"request-line-too-long", 414}, {"head-too-large", 431},          {"too-many-fields", 431},
        {"trailers-too-large", 431},    {"transfer-encoding-value", 501}, {"http-2-preface", 505},
        {"version-unsupported", 505},
    };
    for (size_t index = 0; index < sizeof answers / sizeof *answers; index++) {
        if (strcmp(rule, answers[index].rule) == 0) {
            return answers[index].status;
        }
    }
    return 400;
}

// Each function named *_rule is given a word's bytes before the latest, and the latest. It returns
// the rule that the latest breaks, or NULL.

static const char *method_rule(model_text before, uint8_t byte) {
    if (before.length == 0 && byte == TLS_HANDSHAKE_RECORD) {
        return "tls-handshake";
    }
    return model_is_token(byte) ? NULL : "request-method";
}

static const char *target_rule(model_text before, uint8_t byte) {
    if (before.length > 0 && byte == '\r') {
        return "request-version";
    }
    return byte >= '!' && byte <= '~' && byte != '#' ? NULL : "target-byte";
}

// At least one byte, and the space that ends them.
static bool read_word(model_reader *reader, const char *(*rule_for)(model_text, uint8_t),
                      model_text *word) {
    *word = model_text_since(reader, reader->position);
    uint8_t byte = 0;
    while (model_read_line_byte(reader, &byte)) {
        if (byte == ' ' && word->length > 0) {
            return true;
        }
        const char *const rule = rule_for(*word, byte);
        if (rule != NULL) {
            return model_refuse_last_byte(reader, rule);
        }
        word->length++;
    }
    return false;
}

// The version and its CR.
static bool read_version(model_reader *reader) {
    for (size_t index = 0; index < strlen("HTTP/1.1\r"); index++) {
        uint8_t byte = 0;
        if (!model_read_line_byte(reader, &byte)) {
            return false;
        }
        if (byte == (uint8_t)"HTTP/1.0\r"[index] || byte == (uint8_t)"HTTP/1.1\r"[index]) {
            continue;
        }
        if (model_text_is_exactly(model_text_since(reader, reader->item_start), "PRI * HTTP/2")) {
            return model_refuse_last_byte(reader, "http-2-preface");
        }
        if (index >= strlen("HTTP/") && model_is_digit(byte)) {
            return model_refuse_last_byte(reader, "version-unsupported");
        }
        return model_refuse_last_byte(reader, "request-version");
    }
    reader->message->minor_version = (unsigned)(reader->input->bytes[reader->position - 2] - '0');
    return true;
}

static bool read_request_line(model_reader *reader, request_head *head) {
    model_begin_item(reader, reader->input->limits.head_bytes, "request-line-too-long");
    if (!read_word(reader, method_rule, &head->method) ||
        !read_word(reader, target_rule, &head->target_text) || !read_version(reader)) {
        return false;
    }
    reader->item_rule = "head-too-large";
    return model_read_line_feed(reader);
}

static const char *host_violation(const model_field *field, request_head *head) {
    if (head->has_host) {
        return "host-repeated";
    }
    head->has_host = true;
    if (!model_parse_authority(field->value, &head->host_field)) {
        return "host-syntax";
    }
    return model_target_agrees(&head->target, head->host_field) ? NULL : "host-mismatch";
}

static bool judge_fields(model_reader *reader, model_text lines, request_head *head) {
    model_field field;
    while (model_next_field(reader, &lines, &field)) {
        const char *const rule = model_text_is(field.name, "host")
                                     ? host_violation(&field, head)
                                     : model_field_violation(reader, &field, &head->facts);
        if (rule != NULL) {
            return model_refuse_at(reader, rule, field.offset);
        }
        if (model_text_is(field.name, "expect") && model_text_is(field.value, "100-continue")) {
            head->expects_continue = true;
        }
    }
    return true;
}

static spec_method method_kind(model_text method) {
    if (model_text_is_exactly(method, "CONNECT")) {
        return SPEC_METHOD_CONNECT;
    }
    return model_text_is_exactly(method, "HEAD") ? SPEC_METHOD_HEAD : SPEC_METHOD_PLAIN;
}

static bool judge_head(model_reader *reader, model_text lines, request_head *head) {
    const uint64_t start = reader->message->start;
    const char *const rule = model_target_violation(head->method, head->target_text, &head->target);
    if (rule != NULL) {
        return model_refuse_at(reader, rule, start + head->method.length + strlen(" "));
    }
    if (!judge_fields(reader, lines, head)) {
        return false;
    }
    if (reader->message->minor_version == 1 && !head->has_host) {
        return model_refuse_at(reader, "host-missing", reader->position - strlen("\r\n"));
    }
    if (method_kind(head->method) == SPEC_METHOD_CONNECT &&
        (head->facts.chunked || head->facts.length > 0)) {
        return model_refuse_at(reader, "connect-with-body", start);
    }
    return true;
}

static spec_framing choose_framing(spec_method method, const model_facts *facts) {
    if (method == SPEC_METHOD_CONNECT) {
        return SPEC_FRAMING_NONE;
    }
    if (facts->chunked) {
        return SPEC_FRAMING_CHUNKED;
    }
    return facts->has_length ? SPEC_FRAMING_LENGTH : SPEC_FRAMING_NONE;
}

static void record_text(spec_bytes *bytes, model_text text) {
    spec_bytes_append(bytes, text.data, text.length);
}

static void record_head(spec_message *message, const request_head *head) {
    const spec_method method = method_kind(head->method);
    const bool is_1_1 = message->minor_version == 1;
    const model_authority authority =
        head->target.authority.host.length > 0 ? head->target.authority : head->host_field;
    model_accept_head(message, &head->facts, choose_framing(method, &head->facts));
    message->keep_alive = message->keep_alive && method != SPEC_METHOD_CONNECT;
    message->form = head->target.form;
    message->asked.method = method;
    message->asked.upgrade = is_1_1 && head->facts.upgrade && head->facts.upgrade_option;
    message->expects_continue = is_1_1 && head->expects_continue;
    record_text(&message->method, head->method);
    record_text(&message->target, head->target_text);
    record_text(&message->path, head->target.path);
    record_text(&message->host, authority.host);
    record_text(&message->port, authority.port);
}

bool model_read_request_head(model_reader *reader) {
    request_head head = {0};
    model_text lines;
    if (!read_request_line(reader, &head) ||
        !model_read_fields(reader, &reader->message->fields, &lines) ||
        !judge_head(reader, lines, &head)) {
        return false;
    }
    record_head(reader->message, &head);
    return true;
}
