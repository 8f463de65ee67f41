// Each file in targets/ defines this entry point, which every fuzzing engine knows.
#ifndef FUZZ_TARGET_H
#define FUZZ_TARGET_H

#include <stddef.h>
#include <stdint.h>

// Returns 0, or aborts after a report on stderr.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#endif
