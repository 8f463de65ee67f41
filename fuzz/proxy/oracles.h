// The parts of the `proxy` target. Each aborts at a finding.
#ifndef FUZZ_PROXY_ORACLES_H
#define FUZZ_PROXY_ORACLES_H

#include "fuzz/proxy/trial.h"

void fuzz_check_lists(fuzz_trial *trial);
void fuzz_check_skipping(fuzz_trial *trial);
void fuzz_check_counting(fuzz_trial *trial);
void fuzz_check_writing(fuzz_trial *trial);

#endif
