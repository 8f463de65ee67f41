// hf_take_member splits a list at its first comma, and trims what comes before.
// Stubs: hf_byte_is
// Options: --unwind 34
#include "tests/proofs/texts.h"

#include "fields.c"
#include "tests/proofs/classes.h"

enum {
    MOST_BYTES = 32,
};

int main(void) {
    const hf_text whole = any_text(MOST_BYTES);
    hf_text list = whole;
    hf_text member;

    const bool more = hf_take_member(&list, &member);

    size_t end = 0;
    while (end < whole.length && whole.bytes[end] != ',') {
        end++;
    }
    prove_trimmed((hf_text){whole.bytes, end}, member);
    PROVE(more == (end < whole.length), "the last member ends the list");
    if (more) {
        PROVE(same_text(list, (hf_text){whole.bytes + end + 1, whole.length - end - 1}),
              "the rest starts after the comma");
    }
}
