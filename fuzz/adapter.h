// Plugs another parser in. One C file defines a fuzz_adapter: see docs/other-parsers.md.
#ifndef FUZZ_ADAPTER_H
#define FUZZ_ADAPTER_H

#include "spec/model.h"

typedef struct {
    const char *name;
    const char *version;

    // The spec_aspect bits that `run` leaves unfilled.
    unsigned unreported;

    // Reads the stream and then EOF into an empty transcript, with one message for each that
    // is awaited, as spec_model_run does. What follows a message that forbids reuse is
    // given to the parser too. A refusal's rule and offset are the parser's own error text and
    // position. Limits may be ignored.
    void (*run)(const spec_input *input, spec_transcript *transcript);

    // Without this, `run` is given only responses. With it, look at `input->direction`.
    bool reads_requests;
} fuzz_adapter;

// Fills `message` from the bytes at `message->start`, which may be the end of the stream. Returns
// whether HTTP goes on after it, which needs the verdict SPEC_OK and an `end`.
typedef bool fuzz_message_reader(void *parser, const spec_input *input, spec_request request,
                                 spec_message *message);

// The loop of a `run`: calls `reader` for each message in turn, with the request that a response
// answers. The reader is given any CRLF before a request; `start` is moved past it afterwards.
void fuzz_read_messages(const spec_input *input, spec_transcript *transcript,
                        fuzz_message_reader *reader, void *parser);

// Their names in 0.1.0.
#define fuzz_response_reader fuzz_message_reader
#define fuzz_read_responses fuzz_read_messages

bool fuzz_adapter_reads(const fuzz_adapter *adapter, spec_direction direction);

// Defined by the file that ADAPTER= names.
extern const fuzz_adapter fuzz_own_adapter;

#endif
