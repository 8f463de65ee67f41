// Runs the parser over a stream through its public API, checking the contract on every call.
#ifndef FUZZ_DRIVER_H
#define FUZZ_DRIVER_H

#include "fuzz/harness/contract.h"
#include "fuzz/harness/placement.h"
#include "spec/model.h"

enum {
    FUZZ_STRIDE_COUNT = 4,
};

// The stream is cut at offset `first`, then after each stride in turn, `cuts` times in all. What is
// left arrives as one fragment.
typedef struct {
    size_t cuts;
    size_t first;
    size_t strides[FUZZ_STRIDE_COUNT]; // each at least 1, if it is reached
} fuzz_splits;

// All that a caller may choose without changing the outcome. Zero-initialised means one piece, on
// the heap, on the portable kernel, one span at a time.
typedef struct {
    fuzz_splits splits;
    fuzz_placement placement; // of the unconsumed bytes together with each new fragment
    hf_kernel kernel;         // must be available
    bool rotate_kernels;      // each fragment goes to the next available kernel
    bool in_place;
    size_t body_cap;        // unless 0, or in place: the `most` of hf_parse_at_most
    size_t extra_spans;     // the span array holds one more than this
    bool limit_by_capacity; // only the size of the field array sets the field limit
    uint64_t origin;        // the stream follows a skipped message this long, if one can be
    // For one piece that ends in a refusal, after which no byte matters: each call is given
    // FUZZ_VAST_SIZE bytes, or up to three more.
    bool vast;
} fuzz_plan;

// Fills `transcript` as spec_model_run does, and stops at the first breach. No limit may be 0.
HF_MUST_USE fuzz_breach fuzz_drive(const spec_input *input, const fuzz_plan *plan,
                                   spec_transcript *transcript);

// `kernel` if it is available, else the next one that is, wrapping round.
hf_kernel fuzz_available_kernel(unsigned kernel);

// The spec's terms in the parser's.
unsigned fuzz_request_bits(spec_request request);
hf_limits fuzz_parser_limits(const spec_limits *limits);
// With 0 for each limit at its default, which is how callers ask for it.
hf_limits fuzz_sparing_limits(const spec_limits *limits);

#endif
