// The causes of a difference, and what the RFCs say of each. causes.awk makes the array from
// spec/choices.md.
#ifndef FUZZ_DIFF_CAUSES_H
#define FUZZ_DIFF_CAUSES_H

#include <stdbool.h>

// The most serious first.
typedef enum {
    DIFF_UNSAID,
    DIFF_FORBIDS,
    DIFF_PERMITS,
    DIFF_REQUIRES,
} diff_stance;

typedef struct {
    const char *name;
    diff_stance stances[2]; // by spec_direction
    const char *section;
    const char *note;
    bool by_default;
} diff_cause;

// Ends with a NULL name.
extern const diff_cause diff_causes[];

#endif
