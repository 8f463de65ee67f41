#include "spec/model_internal.h"

static const char *length_member_violation(model_text member, model_facts *facts) {
    if (member.length == 0 || !model_every_byte(member, model_is_digit)) {
        return "content-length-syntax";
    }
    uint64_t length = 0;
    for (size_t index = 0; index < member.length; index++) {
        const uint64_t digit = (uint64_t)(member.data[index] - '0');
        if (length > ((uint64_t)INT64_MAX - digit) / 10) {
            return "content-length-too-large";
        }
        length = length * 10 + digit;
    }
    if (facts->has_length && facts->length != length) {
        return "content-length-conflict";
    }
    facts->has_length = true;
    facts->length = length;
    return NULL;
}

static const char *content_length_violation(const model_field *field, bool in_request,
                                            model_facts *facts) {
    if (facts->chunked) {
        return "transfer-encoding-with-length";
    }
    for (model_text rest = field->value; rest.data != NULL;) {
        if (in_request && facts->has_length) {
            return "content-length-repeated";
        }
        const char *const rule =
            length_member_violation(model_trim(model_split(&rest, ',')), facts);
        if (rule != NULL) {
            return rule;
        }
    }
    return NULL;
}

static const char *transfer_encoding_violation(const model_field *field, unsigned minor_version,
                                               model_facts *facts) {
    if (facts->has_length) {
        return "transfer-encoding-with-length";
    }
    if (minor_version == 0) {
        return "transfer-encoding-http-1-0";
    }
    if (facts->chunked) {
        return "transfer-encoding-repeated";
    }
    if (!model_text_is(field->value, "chunked")) {
        return "transfer-encoding-value";
    }
    for (const uint8_t *after = field->value.data + field->value.length; *after != '\r'; after++) {
        if (*after == '\t') {
            return "transfer-encoding-tab";
        }
    }
    facts->chunked = true;
    return NULL;
}

static const char *connection_violation(const model_field *field, bool in_request,
                                        model_facts *facts) {
    for (model_text rest = field->value; rest.data != NULL;) {
        const model_text member = model_trim(model_split(&rest, ','));
        if (model_text_is(member, "content-length")) {
            return "connection-names-length";
        }
        if (in_request && model_text_is(member, "host")) {
            return "connection-names-host";
        }
        if (model_text_is(member, "close")) {
            facts->close = true;
        } else if (model_text_is(member, "keep-alive")) {
            facts->keep_alive = true;
        } else if (model_text_is(member, "upgrade")) {
            facts->upgrade_option = true;
        } else if (!model_every_byte(member, model_is_token)) {
            facts->malformed_option = true;
        }
    }
    return NULL;
}

const char *model_field_violation(const model_reader *reader, const model_field *field,
                                  model_facts *facts) {
    if (model_text_is(field->name, "content-length")) {
        return content_length_violation(field, model_reads_requests(reader), facts);
    }
    if (model_text_is(field->name, "transfer-encoding")) {
        return transfer_encoding_violation(field, reader->message->minor_version, facts);
    }
    if (model_text_is(field->name, "connection")) {
        return connection_violation(field, model_reads_requests(reader), facts);
    }
    if (model_text_is(field->name, "upgrade") && field->value.length > 0) {
        facts->upgrade = true;
    }
    return NULL;
}

void model_accept_head(spec_message *message, const model_facts *facts, spec_framing framing) {
    message->head_accepted = true;
    message->has_content_length = facts->has_length;
    message->content_length = facts->length;
    message->framing = framing;
    message->keep_alive = !facts->close && !facts->malformed_option &&
                          (message->minor_version == 1 || facts->keep_alive);
}
