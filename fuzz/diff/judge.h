// Compares two readings of a stream, and names the class of their difference.
#ifndef FUZZ_DIFF_JUDGE_H
#define FUZZ_DIFF_JUDGE_H

#include "fuzz/diff/causes.h"
#include "spec/model.h"

typedef struct {
    const diff_cause *cause; // NULL if nothing differs
    char name[64];           // DIRECTION/CAUSE, and for some causes /KIND of message
    size_t message;          // its index, which is also the number that both completed before it
} diff_class;

// `kind` may be NULL.
diff_class diff_class_of(spec_direction direction, const char *cause, const char *kind,
                         size_t message);

// `unreported` holds the spec_aspect bits that `theirs` lacks. A status of 0 and an empty method or
// target are unreported too. A reading may stop after any message.
diff_class diff_judge(const spec_input *input, const spec_transcript *ours,
                      const spec_transcript *theirs, unsigned unreported);

const char *diff_direction_name(spec_direction direction);

#endif
