// For proofs in which all of the caller's text is somewhere in the watched input.
#ifndef TESTS_PROOFS_SLICES_H
#define TESTS_PROOFS_SLICES_H

#include "tests/proofs/contracts/fields.h"

BEGIN_UNCHECKED

static size_t text_size;

static inline void any_callers_text(void) {
    text_size = any_size(LARGEST_OBJECT);
    any_watched_input(text_size, LARGEST_OBJECT);
}

static inline hf_text any_text(void) {
    const size_t start = any_size(LARGEST_OBJECT);
    const size_t length = any_size(LARGEST_OBJECT);
    ASSUME(start + length <= text_size);
    return (hf_text){watched_input + start, length};
}

// The caller promises that each of its spans, and each range of its section, can be read.
static inline hf_text any_span(hf_span span) {
    (void)span;
    return any_text();
}

static inline hf_text any_range(const hf_section *section, hf_range range) {
    (void)section, (void)range;
    const hf_text text = any_text();
    ASSUME(text.length <= UINT32_MAX);
    return text;
}

END_UNCHECKED

#endif
