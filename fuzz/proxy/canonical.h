// A plain second writer: the bytes that hardframe.h promises, with no check on their syntax.
#ifndef FUZZ_PROXY_CANONICAL_H
#define FUZZ_PROXY_CANONICAL_H

#include "fuzz/proxy/trial.h"

typedef struct {
    spec_bytes text;
    // A bit for each hf_rule that the caller's texts break by passing for punctuation or framing.
    uint64_t faults;
    // Of a request: where its target lies in the text, and what Host holds if anything.
    size_t target_start;
    size_t target_end;
    hf_span host;
} fuzz_canonical;

void fuzz_canonical_head(fuzz_canonical *plain, const hf_head *head);
void fuzz_canonical_request(fuzz_canonical *plain, const hf_new_request *request);

// `trailers` may be NULL.
void fuzz_canonical_end(fuzz_canonical *plain, const hf_lines *trailers, bool chunked);

bool fuzz_declares_length(const hf_head *head);
unsigned fuzz_written_version(const hf_head *head);

// Whether hardframe.h keeps this name for the writer: in any section, or in this one.
bool fuzz_is_framing_name(hf_span name);
bool fuzz_is_writers_name(hf_span name, bool in_request_head);

#endif
