// A response's head: its status line, and what its status makes of the fields.
#include "spec/model_internal.h"

#include <string.h>

enum {
    CODE_OFFSET = sizeof "HTTP/1.1 " - 1,
};

// Reads one byte, which must be among `allowed`.
static bool read_one_of(model_reader *reader, const char *allowed, const char *rule) {
    uint8_t byte = 0;
    if (!model_read_byte(reader, &byte)) {
        return false;
    }
    if (byte == '\0' || strchr(allowed, byte) == NULL) {
        return model_refuse_last_byte(reader, rule);
    }
    return true;
}

// The version, the code, and the byte that shows the code has ended.
static bool read_status(model_reader *reader) {
    static const struct {
        const char *allowed;
        const char *rule;
    } positions[] = {
        {"H", "status-prefix"},       {"T", "status-prefix"},        {"T", "status-prefix"},
        {"P", "status-prefix"},       {"/", "status-prefix"},        {"1", "status-version"},
        {".", "status-version"},      {"01", "status-version"},      {" ", "status-version"},
        {"123456789", "status-code"}, {"0123456789", "status-code"}, {"0123456789", "status-code"},
        {" \r\n", "status-code"},
    };
    const size_t start = reader->position;
    for (size_t index = 0; index < sizeof positions / sizeof *positions; index++) {
        if (!read_one_of(reader, positions[index].allowed, positions[index].rule)) {
            return false;
        }
    }
    const uint8_t *const line = reader->input->bytes + start;
    const uint8_t *const code = line + CODE_OFFSET;
    reader->message->minor_version = (unsigned)(line[strlen("HTTP/1.")] - '0');
    reader->message->status =
        (unsigned)(100 * (code[0] - '0') + 10 * (code[1] - '0') + (code[2] - '0'));
    return true;
}

static bool read_status_line(model_reader *reader, size_t interim_count) {
    spec_message *const message = reader->message;
    if (!read_status(reader)) {
        return false;
    }
    if (message->status < 200 && message->status != 101 &&
        interim_count >= reader->input->limits.interim_responses) {
        return model_refuse_at(reader, "too-many-interim", message->start + CODE_OFFSET);
    }
    const uint8_t after_code = reader->input->bytes[reader->position - 1];
    if (after_code == '\n') {
        return model_refuse_last_byte(reader, "bare-lf");
    }
    if (after_code == '\r') {
        return model_read_line_feed(reader);
    }
    const size_t reason_start = reader->position;
    if (!model_read_rest_of_line(reader, "reason-control")) {
        return false;
    }
    const model_text reason = model_text_since(reader, reason_start);
    spec_bytes_append(&message->reason, reason.data, reason.length - strlen("\r\n"));
    return true;
}

static const char *upgrade_violation(const spec_message *message, spec_request request,
                                     const model_facts *facts) {
    if (message->status != 101) {
        return NULL;
    }
    if (!request.upgrade) {
        return "upgrade-not-requested";
    }
    if (message->minor_version == 0) {
        return "upgrade-http-1-0";
    }
    if (!facts->upgrade) {
        return "upgrade-field-missing";
    }
    return NULL;
}

static spec_framing choose_framing(unsigned status, spec_method method, const model_facts *facts) {
    if (status == 101) {
        return SPEC_FRAMING_SWITCHED;
    }
    if (status < 200) {
        return SPEC_FRAMING_NONE;
    }
    if (method == SPEC_METHOD_CONNECT && status < 300) {
        return SPEC_FRAMING_SWITCHED;
    }
    if (method == SPEC_METHOD_HEAD || status == 204 || status == 304) {
        return SPEC_FRAMING_NONE;
    }
    if (facts->chunked) {
        return SPEC_FRAMING_CHUNKED;
    }
    return facts->has_length ? SPEC_FRAMING_LENGTH : SPEC_FRAMING_CLOSE;
}

static bool status_allows_reuse(const spec_message *message, const model_facts *facts) {
    if (message->framing == SPEC_FRAMING_SWITCHED || message->framing == SPEC_FRAMING_CLOSE) {
        return false;
    }
    const bool announces_body = facts->chunked || facts->length > 0;
    return !((message->status < 200 || message->status == 204) && announces_body);
}

bool model_read_response_head(model_reader *reader, spec_request request, size_t interim_count) {
    spec_message *const message = reader->message;
    model_begin_item(reader, reader->input->limits.head_bytes, "head-too-large");
    model_text lines;
    if (!read_status_line(reader, interim_count) ||
        !model_read_fields(reader, &message->fields, &lines)) {
        return false;
    }
    model_facts facts = {0};
    model_field field;
    while (model_next_field(reader, &lines, &field)) {
        const char *const rule = model_field_violation(reader, &field, &facts);
        if (rule != NULL) {
            return model_refuse_at(reader, rule, field.offset);
        }
    }
    const char *const rule = upgrade_violation(message, request, &facts);
    if (rule != NULL) {
        return model_refuse_at(reader, rule, message->start + CODE_OFFSET);
    }
    model_accept_head(message, &facts, choose_framing(message->status, request.method, &facts));
    message->keep_alive = message->keep_alive && status_allows_reuse(message, &facts);
    return true;
}
