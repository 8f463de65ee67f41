// Drives a writer, checking each call's contract. It keeps the bytes that were written and, from
// the arguments alone, what they were meant to say.
#ifndef FUZZ_PROXY_SENDER_H
#define FUZZ_PROXY_SENDER_H

#include "fuzz/proxy/trial.h"

enum {
    FUZZ_SENDER_FIELDS = 2 * FUZZ_ARRAY_BOUND,
    // The aspects that `meant` leaves unset, as a recipient works them out from the rest.
    FUZZ_SENDER_UNMEANT = SPEC_ASPECT_KEEP_ALIVE | SPEC_ASPECT_FORM | SPEC_ASPECT_PATH |
                          SPEC_ASPECT_HOST | SPEC_ASPECT_PORT | SPEC_ASPECT_ASKED |
                          SPEC_ASPECT_EXPECTS_CONTINUE,
};

// Keep one between inputs, zeroed at first, so that it stops allocating.
typedef struct {
    fuzz_trial *trial; // gives the direction and requests, and chooses the sizes of buffers
    spec_limits limits;
    hf_writer writer;
    hf_field fields[FUZZ_SENDER_FIELDS];
    size_t answered; // final heads so far
    bool awaits_head;
    bool ended; // the latest message, by a call
    spec_bytes output;
    spec_transcript meant;
} fuzz_sender;

void fuzz_sender_start(fuzz_sender *sender, fuzz_trial *trial, const spec_limits *limits);

// Tells the writer of the next request. fuzz_sender_start does so for the first. A stream of
// requests needs none.
void fuzz_sender_expect(fuzz_sender *sender);

// Each returns false if the writer refuses.
bool fuzz_send_head(fuzz_sender *sender, const hf_head *head);
bool fuzz_send_request(fuzz_sender *sender, const hf_new_request *request);
bool fuzz_send_body(fuzz_sender *sender, hf_span data);
bool fuzz_send_end(fuzz_sender *sender, const hf_lines *trailers);

// The most data that one call may add to the body, if the writer has refused nothing.
uint64_t fuzz_sender_room(const fuzz_sender *sender);

// Closes the connection: completes `meant`, and returns the stream that a recipient gets.
spec_input fuzz_sender_close(fuzz_sender *sender);

#endif
