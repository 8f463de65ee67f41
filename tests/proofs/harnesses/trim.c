// hf_trim drops the whitespace at both ends, and nothing else.
// Stubs: hf_byte_is
// Options: --unwind 18
#include "tests/proofs/texts.h"

#include "fields.c"
#include "tests/proofs/classes.h"

enum {
    MOST_BYTES = 16,
};

int main(void) {
    const hf_text text = any_text(MOST_BYTES);

    const hf_text item = hf_trim(text);

    prove_trimmed(text, item);
}
