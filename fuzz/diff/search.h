// Runs inputs through both parsers, and keeps one small witness for each class of difference.
#ifndef FUZZ_DIFF_SEARCH_H
#define FUZZ_DIFF_SEARCH_H

#include "fuzz/diff/child.h"
#include "fuzz/diff/inputs.h"
#include "fuzz/diff/judge.h"
#include "fuzz/harness/input.h"

typedef struct {
    spec_direction direction;
    spec_request requests[FUZZ_REQUEST_COUNT];
    spec_bytes bytes;
} diff_stream;

// One input, and what came of it.
typedef struct {
    diff_stream stream;
    spec_transcript ours;
    spec_transcript theirs; // empty if the adapter failed
    spec_bytes detail;      // and then why
    diff_class class;
} diff_trial;

typedef struct {
    diff_trial witness;
    uint64_t inputs;
    bool known; // to the baseline
} diff_finding;

// Set the first four members, and zero the rest.
typedef struct {
    diff_child child;
    bool all; // or only the causes that are reported by default
    uint64_t most_inputs;
    double most_seconds;

    uint64_t inputs;
    uint64_t agreed; // messages that both completed alike
    double seconds;
    diff_finding *findings; // the most serious first
    size_t count;
    size_t capacity;
    diff_trial trial;
} diff_search;

spec_input diff_input_of(const diff_stream *stream);

void diff_search_run(diff_search *search, diff_inputs *inputs);
void diff_search_free(diff_search *search);

#endif
