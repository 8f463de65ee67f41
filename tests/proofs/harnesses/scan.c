// hf_scan_portable: its loops over blocks, and the tail at every length.
// Stubs: hf_lowest_bit hf_scan_block classify_portable is_text_portable
// Options: --unwind 5 --unwindset copy_bytes.0:65,fill_bytes.0:65
#include "tests/proofs/scanning.h"

#include "bytes.c"
#include "kernel_portable.c"
#include "tests/proofs/bits.h"

static size_t input_size;
static uint32_t last_mark;

hf_masks stub_classify_portable(const uint8_t *block) {
    PROVE(READABLE(block, HF_BLOCK), "a block lies in the input or in its copy");
    const hf_masks is = nondet_masks();
    ASSUME(masks_are_apart(is));
    return is;
}

bool stub_is_text_portable(const uint8_t *block) {
    PROVE(READABLE(block, HF_BLOCK), "a block of text lies in the input");
    return any_bool();
}

bool stub_hf_scan_block(hf_scanner *scanner, hf_masks is, const hf_jobs *jobs, hf_state *state) {
    PROVE(jobs->store_marks == store_marks_portable && block_need(scanner, is, state, last_mark) &&
              block_reach(scanner, is) <= input_size,
          "a block has what it needs, and ends with the input");
    const size_t start = scanner->offset;
    const uint64_t reach = block_reach(scanner, is);
    const bool stopped = any_bool();
    *scanner = any_scanner(state);
    state->scanned = any_small_offset();
    state->mark_count = nondet_uint32();
    state->step = nondet_uint8();
    last_mark = any_small_offset();
    ASSUME(block_promise(scanner, is, state, start, reach, last_mark, stopped));
    return stopped;
}

int main(void) {
    last_mark = any_small_offset();
    hf_state state = any_scan(last_mark);
    const hf_state before = state;
    const size_t size = any_size_up_to(SMALL_OBJECT);
    input_size = size;
    ASSUME(scan_need(&state, size));

    hf_scan_portable(&state, any_bytes(size), size);

    PROVE(scan_promise(&before, &state, size), "the scan moves forward within its input");
    PROVE(scan_is_valid(&state, last_mark), "the invariant is kept");
}
