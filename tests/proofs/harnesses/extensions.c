// Extensions that the quick path measures are ones that the steps take, a byte at a time, to a CR.
// Options: --unwind 18 --unwindset hf_measure_extensions.0:9,hf_measure_extensions.1:3
#include "tests/proofs/proof.h"

#include "bytes.c"
#include "chunks.c"

enum {
    MOST_BYTES = 17,
};

int main(void) {
    const size_t size = any_size_up_to(MOST_BYTES);
    const uint8_t *const bytes = ALLOCATE(size);

    const size_t length = hf_measure_extensions(bytes, size);

    if (length == 0) {
        return 0;
    }
    PROVE(length < size, "the CR lies in the input");
    chunk_step step = HF_MORE_DIGITS;
    for (size_t index = 0; index < length; index++) {
        step = next_step(step, bytes[index]);
        PROVE(step > HF_MORE_DIGITS && step < HF_LINE_LF, "each byte is one of overhead");
    }
    PROVE(next_step(step, bytes[length]) == HF_LINE_LF, "the line ends there");
}
