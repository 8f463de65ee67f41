// Reads a stream one whole message at a time, keeping all that a proxy would pass on.
#ifndef FUZZ_PROXY_RECEIVER_H
#define FUZZ_PROXY_RECEIVER_H

#include "fuzz/proxy/trial.h"

// Keep one between inputs, zeroed at first, so that `body` stops allocating.
typedef struct {
    // The latest request, or response whether interim or final.
    hf_response response;
    hf_request_head request;
    hf_section head;
    spec_bytes body;
    hf_section trailers;
    bool complete; // or else it was refused or cut short after its head

    const spec_input *stream;
    size_t consumed;
    size_t answered;
    hf_parser parser;
    hf_field fields[FUZZ_ARRAY_BOUND];
    hf_field head_fields[FUZZ_ARRAY_BOUND];
} fuzz_receiver;

void fuzz_receiver_start(fuzz_receiver *receiver, const spec_input *stream);

// Returns false if no further head is accepted.
bool fuzz_receive(fuzz_receiver *receiver);

#endif
