// Holds spec/automaton.h, which the proofs are about, to the reference model.
#ifndef FUZZ_AUTOMATON_CHECK_H
#define FUZZ_AUTOMATON_CHECK_H

#include "spec/model.h"

// Reads each message again, from where the model says that it starts, and aborts if they differ.
void fuzz_check_automaton(const spec_input *stream, const spec_transcript *modelled);

#endif
