// Passing extensions eight bytes at a time does what the steps do a byte at a time.
// Options: --unwind 18 --unwindset pass_extensions.0:9,pass_extensions.1:3
#include "tests/proofs/proof.h"

#include "bytes.c"
#include "chunks.c"

enum {
    MOST_BYTES = 17,
};

int main(void) {
    const size_t size = any_size_up_to(MOST_BYTES);
    const uint8_t *const bytes = ALLOCATE(size);
    const chunk_step first = (chunk_step)any_size_up_to(HF_AFTER_VALUE);
    ASSUME(first >= HF_AFTER_SIZE);
    chunk_step last = first;

    const size_t length = pass_extensions(&last, bytes, size);

    PROVE(length <= size, "only the input is passed");
    chunk_step step = first;
    for (size_t index = 0; index < length; index++) {
        step = next_step(step, bytes[index]);
        PROVE(step > HF_MORE_DIGITS && step < HF_LINE_LF, "each byte is one of overhead");
    }
    PROVE(step == last, "the step is the same");
    const size_t measured = first == HF_AFTER_SIZE ? hf_measure_extensions(bytes, size) : 0;
    PROVE(measured == 0 ||
              (measured == length && length < size && next_step(step, bytes[length]) == HF_LINE_LF),
          "what is measured ends at the line's CR");
}
