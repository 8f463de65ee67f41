// A plain second writer: the bytes that hardframe.h promises, with no check on their syntax.
#ifndef FUZZ_PROXY_CANONICAL_H
#define FUZZ_PROXY_CANONICAL_H

#include "fuzz/proxy/trial.h"

typedef struct {
    spec_bytes text;
    // A bit for each hf_rule that the caller's texts break by passing for punctuation or framing.
    uint64_t faults;
} fuzz_canonical;

void fuzz_canonical_head(fuzz_canonical *plain, const hf_head *head);

// `trailers` may be NULL.
void fuzz_canonical_end(fuzz_canonical *plain, const hf_lines *trailers, bool chunked);

bool fuzz_declares_length(const hf_head *head);

// Whether hardframe.h keeps this name for the writer.
bool fuzz_is_framing_name(hf_span name);

#endif
