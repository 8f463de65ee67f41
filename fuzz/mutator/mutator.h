// A mutator for the inputs of fuzz/harness/input.h that knows the grammar of both directions.
//
// libfuzzer.c and afl.c each fit it to an engine. The other files here are its core, which works on
// the unpacked stream and remembers nothing between calls.
#ifndef FUZZ_MUTATOR_MUTATOR_H
#define FUZZ_MUTATOR_MUTATOR_H

#include <stddef.h>
#include <stdint.h>

// Changes the `size` bytes of `data`, which has room for `max_size`, or writes a new input if there
// are none. Returns the new size: at most `max_size`, and 0 only if that is. Any bytes will do as
// input, and the same arguments give the same result.
size_t fuzz_mutate(uint8_t *data, size_t size, size_t max_size, uint64_t seed);

#endif
