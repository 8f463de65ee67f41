// The reference model: rules.md as a slow, plain program that sees the whole stream at once.
#ifndef SPEC_MODEL_H
#define SPEC_MODEL_H

#include "spec/transcript.h"

typedef enum {
    SPEC_RESPONSES,
    SPEC_REQUESTS,
} spec_direction;

// Each is taken as it stands: zero does not select a default.
typedef struct {
    uint32_t head_bytes;
    uint32_t fields; // in one head, or in one trailer section
    uint32_t interim_responses;
    uint32_t chunk_line_bytes;
    uint32_t chunk_overhead_bytes;
    uint32_t trailer_bytes;
} spec_limits;

extern const spec_limits spec_default_limits;

// A stream and all that a recipient knows about it.
typedef struct {
    const uint8_t *bytes; // followed by EOF
    size_t length;
    spec_limits limits;
    // One for each final response in turn, cycled. With none, every request is plain.
    const spec_request *requests;
    size_t request_count;
    spec_direction direction; // a stream of requests ignores the two members above
} spec_input;

// The request that final response number `index`, counted from 0, answers.
spec_request spec_input_request(const spec_input *input, size_t index);

// Clears `transcript` and fills it. Messages are read one after another until EOF, a refusal or a
// switch. A byte after one that forbade reuse starts a refused message. EOF exactly after a request
// or a final response adds no message. Empty input, or EOF after an interim response, adds an
// incomplete one. Only empty input sets `no_response`. The CRLF that may come before a request,
// once it is whole, counts as no input here.
void spec_model_run(const spec_input *input, spec_transcript *transcript);

#endif
