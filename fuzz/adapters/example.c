// An adapter to copy, around a toy parser that knows only Content-Length. The toy has a flaw on
// purpose, for the fuzzer to find: it reads the length as C does, so that 010 is eight.
#include "fuzz/adapter.h"

#include <stdlib.h>
#include <string.h>

#ifndef TOY_BASE
#define TOY_BASE 0 // 10 mends the flaw
#endif

// Returns the size of the head, or 0 unless it is the one kind that the toy knows.
static size_t toy_read_head(const uint8_t *bytes, size_t size, uint64_t *length) {
    static const char start[] = "HTTP/1.1 200 OK\r\nContent-Length: ";
    char text[64] = {0};
    memcpy(text, bytes, size < sizeof text ? size : sizeof text - 1);
    if (strncmp(text, start, strlen(start)) != 0) {
        return 0;
    }
    char *end = NULL;
    *length = strtoull(text + strlen(start), &end, TOY_BASE);
    return strncmp(end, "\r\n\r\n", 4) == 0 ? (size_t)(end - text) + 4 : 0;
}

static bool read_response(void *parser, const spec_input *input, spec_request request,
                          spec_message *message) {
    (void)parser; // the toy keeps no state
    const uint8_t *const bytes = input->bytes + message->start;
    const size_t size = input->length - message->start;
    uint64_t length = 0;
    const size_t head_size = toy_read_head(bytes, size, &length);
    if (head_size == 0 || request.method != SPEC_METHOD_PLAIN) {
        message->verdict = SPEC_REFUSED;
        return false;
    }
    message->head_accepted = true;
    message->status = 200;
    message->minor_version = 1;
    message->keep_alive = true;

    const size_t arrived = size - head_size;
    spec_bytes_append(&message->body, bytes + head_size, length < arrived ? length : arrived);
    if (length > arrived) {
        return false; // a message starts as SPEC_INCOMPLETE
    }
    message->verdict = SPEC_OK;
    message->end = message->start + head_size + length;
    return true;
}

static void run(const spec_input *input, spec_transcript *transcript) {
    fuzz_read_messages(input, transcript, read_response, NULL);
}

const fuzz_adapter fuzz_own_adapter = {
    .name = "toy",
    .version = "1",
    .unreported = SPEC_ASPECT_REASON | SPEC_ASPECT_FIELDS | SPEC_ASPECT_FRAMING |
                  SPEC_ASPECT_CONTENT_LENGTH | SPEC_ASPECT_NO_RESPONSE,
    .run = run,
};
