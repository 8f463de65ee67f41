// llhttp with no lenient flag, used as its documentation tells a client or a server to use it.
#include "fuzz/adapters/callbacks.h"
#include "fuzz/compare/peers.h"

#include <llhttp.h>

// The stream is passed in one piece, so a name or a value comes in one call.

static int on_reason(llhttp_t *parser, const char *bytes, size_t length) {
    spec_bytes_append(&message_of(parser->data)->reason, bytes, length);
    return HPE_OK;
}

// After PRI llhttp would read nothing but HTTP/2's preface, which an HTTP/1 server refuses.
static int on_method(llhttp_t *parser) {
    return parser->method == HTTP_PRI ? -1 : HPE_OK;
}

static int on_target(llhttp_t *parser, const char *bytes, size_t length) {
    spec_bytes_append(&message_of(parser->data)->target, bytes, length);
    return HPE_OK;
}

static int on_name(llhttp_t *parser, const char *bytes, size_t length) {
    spec_fields_add(section_of(parser->data), bytes, length, NULL, 0);
    return HPE_OK;
}

static int on_value(llhttp_t *parser, const char *bytes, size_t length) {
    append_value(parser->data, bytes, length);
    return HPE_OK;
}

static int on_head(llhttp_t *parser) {
    const exchange *const current = parser->data;
    spec_message *const message = current->message;
    message->head_accepted = true;
    message->status = parser->status_code;
    message->minor_version = parser->http_minor;
    message->has_content_length = (parser->flags & F_CONTENT_LENGTH) != 0;
    message->content_length = parser->content_length;
    if (parser->type == HTTP_REQUEST) {
        const unsigned upgrade = F_UPGRADE | F_CONNECTION_UPGRADE;
        record_request(message, llhttp_method_name((llhttp_method_t)parser->method),
                       (parser->flags & upgrade) == upgrade);
        return FRAME_AS_USUAL;
    }

    const bool tunnel =
        current->request.method == SPEC_METHOD_CONNECT && message->status / 100 == 2;
    if (tunnel) {
        return SWITCH_PROTOCOLS;
    }
    const bool bodyless = current->request.method == SPEC_METHOD_HEAD && message->status >= 200;
    return bodyless ? SKIP_BODY : FRAME_AS_USUAL;
}

static int on_body(llhttp_t *parser, const char *bytes, size_t length) {
    spec_bytes_append(&message_of(parser->data)->body, bytes, length);
    return HPE_OK;
}

static int on_complete(llhttp_t *parser) {
    spec_message *const message = message_of(parser->data);
    message->verdict = SPEC_OK;
    message->keep_alive = llhttp_should_keep_alive(parser) != 0;
    return HPE_PAUSED; // the only way to learn where the message ends
}

static uint64_t stop_offset(const llhttp_t *parser, const spec_input *input) {
    return (uint64_t)(llhttp_get_error_pos(parser) - (const char *)input->bytes);
}

static bool read_message(void *state, const spec_input *input, spec_request request,
                         spec_message *message) {
    llhttp_t *const parser = state;
    *(exchange *)parser->data = (exchange){message, request};
    const char *const stream = (const char *)input->bytes;
    const size_t left = input->length - message->start;
    const llhttp_errno_t error =
        left == 0 ? HPE_OK : llhttp_execute(parser, stream + message->start, left);
    if (error == HPE_OK) {
        llhttp_finish(parser); // calls on_complete if EOF ends the body
        llhttp_reset(parser);  // or it would complete that response again
        message->end = input->length;
        return message->verdict == SPEC_OK;
    }
    if (error != HPE_PAUSED) {
        message->verdict = SPEC_REFUSED;
        message->rule = llhttp_get_error_reason(parser);
        message->offset = stop_offset(parser, input);
        return false;
    }
    message->end = stop_offset(parser, input);
    llhttp_resume(parser);
    if (llhttp_execute(parser, stream + message->end, 0) == HPE_PAUSED_UPGRADE) {
        if (leaves_http(message)) {
            message->keep_alive = false;
            return false;
        }
        llhttp_resume_after_upgrade(parser);
    }
    return true;
}

static bool read_and_reconnect(void *state, const spec_input *input, spec_request request,
                               spec_message *message) {
    const bool goes_on = read_message(state, input, request, message);
    if (goes_on && !message->keep_alive) {
        llhttp_reset(state);
    }
    return goes_on;
}

static void run_with(fuzz_message_reader *reader, const spec_input *input,
                     spec_transcript *transcript) {
    static const llhttp_settings_t settings = {
        .on_status = on_reason,
        .on_method_complete = on_method,
        .on_url = on_target,
        .on_header_field = on_name,
        .on_header_value = on_value,
        .on_headers_complete = on_head,
        .on_body = on_body,
        .on_message_complete = on_complete,
    };
    exchange current;
    llhttp_t parser;
    llhttp_init(&parser, input->direction == SPEC_REQUESTS ? HTTP_REQUEST : HTTP_RESPONSE,
                &settings);
    parser.data = &current;
    fuzz_read_messages(input, transcript, reader, &parser);
}

static void run(const spec_input *input, spec_transcript *transcript) {
    run_with(read_message, input, transcript);
}

static void run_reconnecting(const spec_input *input, spec_transcript *transcript) {
    run_with(read_and_reconnect, input, transcript);
}

const fuzz_adapter fuzz_llhttp_reconnecting_adapter = {
    .name = "llhttp",
    .unreported = UNREPORTED,
    .reads_requests = true,
    .run = run_reconnecting,
};

const fuzz_adapter fuzz_llhttp_adapter = {
    .name = "llhttp",
    .version = VERSION(LLHTTP_VERSION_MAJOR, LLHTTP_VERSION_MINOR, LLHTTP_VERSION_PATCH),
    .unreported = UNREPORTED,
    .reads_requests = true,
    .run = run,
};
