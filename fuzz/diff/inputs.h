// Fuzz inputs with no engine: each case as it stands, and then mutants of them for ever. The same
// seed gives the same inputs.
#ifndef FUZZ_DIFF_INPUTS_H
#define FUZZ_DIFF_INPUTS_H

#include "spec/cases.h"

typedef struct {
    spec_cases cases;
    uint64_t seed;
    size_t made;
    uint8_t data[4096]; // the latest, in the format of fuzz/harness/input.h
    size_t size;
} diff_inputs;

// Exits, saying why, if the cases cannot be read.
void diff_inputs_start(diff_inputs *inputs, uint64_t seed);

void diff_inputs_next(diff_inputs *inputs);

#endif
