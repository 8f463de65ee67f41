// The portable kernel's masks for every block of 64 bytes, the table of classes, and hf_lowest_bit.
// Options: --unwind 65
#include "tests/proofs/proof.h"

#include "bytes.c"
#include "kernel_portable.c"
#include "tests/proofs/bits.h"
#include "tests/proofs/classes.h"

int main(void) {
    const uint8_t *const block = ALLOCATE(HF_BLOCK);
    const hf_masks is = classify_portable(block);
    const size_t lane = any_size_up_to(HF_BLOCK - 1);
    const uint8_t byte = block[lane];
    const unsigned classes = nondet_uint32();
    PROVE(hf_byte_is(byte, classes) == stub_hf_byte_is(byte, classes), "the table is right");
    PROVE((is.cr >> lane & 1) == (byte == '\r'), "the CR mask is right");
    PROVE((is.lf >> lane & 1) == (byte == '\n'), "the LF mask is right");
    PROVE((is.colon >> lane & 1) == (byte == ':'), "the colon mask is right");
    PROVE((is.token >> lane & 1) == is_token_byte(byte), "the token mask is right");
    PROVE((is.forbidden >> lane & 1) == (is_control(byte) && byte != '\r' && byte != '\n'),
          "the forbidden mask is right");
    PROVE(IMPLIES(is_text_portable(block), !is_control(byte)), "text holds no control");
    const uint64_t bits = (nondet_uint64() | 1) << lane;
    PROVE(hf_lowest_bit(bits) == lane && stub_hf_lowest_bit(bits) == lane,
          "the lowest bit is found");
}
