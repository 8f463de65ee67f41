// Linked into a target, this takes over libFuzzer's mutations.
#include "fuzz/harness/input.h"
#include "fuzz/mutator/mutator.h"

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed) {
    // The engine's own bring the dictionary, the operands of comparisons, and all that the grammar
    // did not think of. In a packed stream they would mostly make megabytes of the same.
    fuzz_settings settings;
    if (seed % 4 == 0 && fuzz_read_settings(data, size, &settings) < sizeof settings) {
        return LLVMFuzzerMutate(data, size, max_size);
    }
    return fuzz_mutate(data, size, max_size, seed);
}
