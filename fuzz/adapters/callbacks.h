// What the callbacks of llhttp and of http-parser, its ancestor, have in common.
#ifndef FUZZ_ADAPTERS_CALLBACKS_H
#define FUZZ_ADAPTERS_CALLBACKS_H

#include "spec/model.h"

#define QUOTED(text) #text
#define VERSION(major, minor, patch) QUOTED(major) "." QUOTED(minor) "." QUOTED(patch)

// What on_headers_complete returns.
enum {
    FRAME_AS_USUAL,
    SKIP_BODY,
    SWITCH_PROTOCOLS,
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

#endif
