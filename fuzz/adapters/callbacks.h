// What the callbacks of llhttp and of http-parser, its ancestor, have in common.
#ifndef FUZZ_ADAPTERS_CALLBACKS_H
#define FUZZ_ADAPTERS_CALLBACKS_H

#include "spec/model.h"

#include <string.h>

#define QUOTED(text) #text
#define VERSION(major, minor, patch) QUOTED(major) "." QUOTED(minor) "." QUOTED(patch)

// What on_headers_complete returns.
enum {
    FRAME_AS_USUAL,
    SKIP_BODY,
    SWITCH_PROTOCOLS,
};

// Neither parser takes a target apart, or looks at Host or Expect.
enum {
    UNREPORTED = SPEC_ASPECT_FRAMING | SPEC_ASPECT_NO_RESPONSE | SPEC_ASPECT_FORM |
                 SPEC_ASPECT_PATH | SPEC_ASPECT_HOST | SPEC_ASPECT_PORT |
                 SPEC_ASPECT_EXPECTS_CONTINUE | SPEC_ASPECT_ANSWER,
};

// A parser's `data` points to one.
typedef struct {
    spec_message *message;
    spec_request request;
} exchange;

static inline spec_message *message_of(const exchange *current) {
    return current->message;
}

static inline spec_fields *section_of(const exchange *current) {
    spec_message *const message = current->message;
    return message->head_accepted ? &message->trailers : &message->fields;
}

// Both parsers leave trailing whitespace for their caller to trim.
static inline void append_value(const exchange *current, const char *bytes, size_t length) {
    while (length > 0 && (bytes[length - 1] == ' ' || bytes[length - 1] == '\t')) {
        length--;
    }
    spec_fields *const section = section_of(current);
    spec_bytes_append(&section->items[section->count - 1].value, bytes, length);
}

static inline void record_request(spec_message *message, const char *method, bool upgrade) {
    spec_bytes_append(&message->method, method, strlen(method));
    message->asked.upgrade = upgrade;
    if (strcmp(method, "HEAD") == 0) {
        message->asked.method = SPEC_METHOD_HEAD;
    } else if (strcmp(method, "CONNECT") == 0) {
        message->asked.method = SPEC_METHOD_CONNECT;
    }
}

// Both parsers stop after a request for an upgrade too, but a server may decline that and read on.
static inline bool leaves_http(const spec_message *message) {
    return message->method.length == 0 || message->asked.method == SPEC_METHOD_CONNECT;
}

#endif
