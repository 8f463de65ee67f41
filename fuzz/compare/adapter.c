#include "fuzz/adapter.h"

#include <stdlib.h>
#include <string.h>

bool fuzz_adapter_reads(const fuzz_adapter *adapter, spec_direction direction) {
    return direction == SPEC_RESPONSES || adapter->reads_requests;
}

// A CRLF before a request is no part of it, and alone it starts none.
static void pass_leading_crlf(const spec_input *input, spec_transcript *transcript) {
    spec_message *const message = &transcript->messages[transcript->count - 1];
    if (input->length - message->start < 2 ||
        memcmp(input->bytes + message->start, "\r\n", 2) != 0) {
        return;
    }
    message->start += 2;
    if (transcript->count > 1 && message->start == input->length &&
        message->verdict == SPEC_INCOMPLETE) {
        transcript->count--;
    }
}

void fuzz_read_messages(const spec_input *input, spec_transcript *transcript,
                        fuzz_message_reader *reader, void *parser) {
    uint64_t position = 0;
    size_t answered = 0;
    for (;;) {
        spec_message *const message = spec_transcript_add(transcript, position);
        const bool goes_on = reader(parser, input, spec_input_request(input, answered), message);
        if (input->direction == SPEC_REQUESTS) {
            pass_leading_crlf(input, transcript);
        }
        if (!goes_on) {
            return;
        }
        if (message->verdict != SPEC_OK || message->end <= position ||
            message->end > input->length) {
            fputs("The adapter went on after a message with no end inside the stream.\n", stderr);
            abort();
        }
        position = message->end;
        if (!spec_message_is_interim(message)) {
            if (position == input->length) {
                return;
            }
            answered++;
        }
    }
}
