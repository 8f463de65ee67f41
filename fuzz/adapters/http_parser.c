// http-parser with no lenient flag. It is told all that only a client knows, namely the request and
// the head limit, and is otherwise left to frame messages as it does.
#include "fuzz/adapters/callbacks.h"
#include "fuzz/compare/peers.h"

#include <http_parser.h>

// The stream is passed in one piece, so a name comes in one call, and a value in one for each line.

static int on_reason(http_parser *parser, const char *bytes, size_t length) {
    spec_bytes_append(&message_of(parser->data)->reason, bytes, length);
    return 0;
}

static int on_target(http_parser *parser, const char *bytes, size_t length) {
    spec_bytes_append(&message_of(parser->data)->target, bytes, length);
    return 0;
}

static int on_name(http_parser *parser, const char *bytes, size_t length) {
    spec_fields_add(section_of(parser->data), bytes, length, NULL, 0);
    return 0;
}

static int on_value(http_parser *parser, const char *bytes, size_t length) {
    append_value(parser->data, bytes, length);
    return 0;
}

static int on_head(http_parser *parser) {
    const exchange *const current = parser->data;
    spec_message *const message = current->message;
    message->head_accepted = true;
    message->status = parser->status_code;
    message->minor_version = parser->http_minor;
    message->has_content_length = (parser->flags & F_CONTENTLENGTH) != 0;
    message->content_length = parser->content_length;
    if (parser->type == HTTP_REQUEST) {
        const unsigned upgrade = F_UPGRADE | F_CONNECTION_UPGRADE;
        record_request(message, http_method_str((enum http_method)parser->method),
                       (parser->flags & upgrade) == upgrade);
        return FRAME_AS_USUAL;
    }

    const spec_request request = current->request;
    const bool tunnel = request.method == SPEC_METHOD_CONNECT && message->status / 100 == 2;
    if (tunnel || (request.upgrade && message->status == 101)) {
        return SWITCH_PROTOCOLS;
    }
    return request.method == SPEC_METHOD_HEAD ? SKIP_BODY : FRAME_AS_USUAL;
}

static int on_body(http_parser *parser, const char *bytes, size_t length) {
    spec_bytes_append(&message_of(parser->data)->body, bytes, length);
    return 0;
}

static int on_complete(http_parser *parser) {
    spec_message *const message = message_of(parser->data);
    message->verdict = SPEC_OK;
    message->keep_alive =
        http_should_keep_alive(parser) && !(parser->upgrade && leaves_http(message));
    http_parser_pause(parser, 1); // the only way to learn where the message ends
    return 0;
}

static void start(http_parser *parser, const spec_input *input) {
    http_parser_init(parser, input->direction == SPEC_REQUESTS ? HTTP_REQUEST : HTTP_RESPONSE);
}

static bool read_message(void *state, const spec_input *input, spec_request request,
                         spec_message *message) {
    static const http_parser_settings settings = {
        .on_status = on_reason,
        .on_url = on_target,
        .on_header_field = on_name,
        .on_header_value = on_value,
        .on_headers_complete = on_head,
        .on_body = on_body,
        .on_message_complete = on_complete,
    };
    http_parser *const parser = state;
    *(exchange *)parser->data = (exchange){message, request};
    const char *const bytes = (const char *)input->bytes + message->start;
    const size_t left = input->length - message->start;
    const size_t read = left == 0 ? 0 : http_parser_execute(parser, &settings, bytes, left);
    const enum http_errno error = HTTP_PARSER_ERRNO(parser);
    if (error == HPE_OK) {
        http_parser_execute(parser, &settings, bytes, 0); // calls on_complete if EOF ends the body
        start(parser, input);                             // that may have been an interim response
        message->end = input->length;
        return message->verdict == SPEC_OK;
    }
    if (error != HPE_PAUSED) {
        message->verdict = SPEC_REFUSED;
        message->rule = http_errno_description(error);
        message->offset = message->start + read;
        return false;
    }
    message->end = message->start + read;
    if (parser->upgrade && leaves_http(message)) {
        return false;
    }
    http_parser_pause(parser, 0);
    if (!message->keep_alive) {
        start(parser, input); // or a strict build would refuse whatever follows
    }
    return true;
}

static void run(const spec_input *input, spec_transcript *transcript) {
    exchange current;
    http_parser parser = {.data = &current};
    start(&parser, input);
    http_parser_set_max_header_size(input->limits.head_bytes);
    fuzz_read_messages(input, transcript, read_message, &parser);
}

const fuzz_adapter fuzz_http_parser_adapter = {
    .name = "http-parser",
    .version =
        VERSION(HTTP_PARSER_VERSION_MAJOR, HTTP_PARSER_VERSION_MINOR, HTTP_PARSER_VERSION_PATCH),
    .unreported = UNREPORTED,
    .reads_requests = true,
    .run = run,
};
