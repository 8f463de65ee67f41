// Tells libFuzzer of sizes. Code takes the same branches for a head of 300 bytes as for one of
// 70,000, so coverage alone would keep no input that passes the range of a narrow integer.
#ifndef FUZZ_LANDMARKS_H
#define FUZZ_LANDMARKS_H

#include "hardframe.h"
#include "spec/transcript.h"

typedef enum {
    FUZZ_LANDMARK_REASON,
    FUZZ_LANDMARK_METHOD,
    FUZZ_LANDMARK_PATH,
    FUZZ_LANDMARK_HOST,
    FUZZ_LANDMARK_TARGET_HOST,
    FUZZ_LANDMARK_SCHEME,
    FUZZ_LANDMARK_NAME,
    FUZZ_LANDMARK_VALUE,
    FUZZ_LANDMARK_FIELD_OFFSET,
    FUZZ_LANDMARK_FIELDS,
    FUZZ_LANDMARK_TRAILERS,
    FUZZ_LANDMARK_INTERIM,
    FUZZ_LANDMARK_SPANS,
    FUZZ_LANDMARK_SPAN,
    FUZZ_LANDMARK_LIST,
    FUZZ_LANDMARK_SHARED_NAME,
    FUZZ_LANDMARK_COUNT,
} fuzz_landmark;

// The first input to bring a landmark past 2^8 or 2^16 counts as new.
void fuzz_note_size(fuzz_landmark landmark, uint64_t size);
void fuzz_note_fault(hf_rule rule, uint64_t offset);

void fuzz_note_sizes(const spec_transcript *transcript);

#endif
