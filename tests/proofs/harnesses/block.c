// One step of the scan, from any step, on any masks. Each mark is checked as it is stored.
// Stubs: hf_lowest_bit hf_store_mark
// Options: --unwind 7
#include "tests/proofs/scanning.h"

#include "bytes.c"
#include "kernel_portable.c"
#include "tests/proofs/bits.h"

enum {
    MOST_LINE_ENDS = 2,
};

static hf_state state;
static size_t mark_count;
static uint32_t last_mark;

void stub_hf_store_mark(uint8_t *marks, size_t index, uint32_t offset) {
    PROVE(marks + index * sizeof offset == (uint8_t *)state.fields + mark_count * sizeof offset &&
              mark_count < (size_t)state.limits.fields * HF_MARKS_PER_FIELD,
          "a mark takes the next slot of the array");
    PROVE(mark_is_valid(&state, mark_count, last_mark, offset), "each mark is valid");
    mark_count++;
    last_mark = offset;
}

// Only the line ends before the first forbidden byte are counted.
static bool has_few_lines(hf_masks is) {
    uint64_t ends = is.lf & hf_bits_below(is.forbidden);
    for (size_t count = 0; count < MOST_LINE_ENDS; count++) {
        ends &= ends - 1;
    }
    return ends == 0;
}

int main(void) {
    last_mark = any_small_offset();
    state = any_scan(any_small_offset());
    const hf_state before = state;
    const hf_masks is = nondet_masks();
    hf_scanner scanner = any_scanner(&state);
    ASSUME(block_need(&scanner, is, &state, last_mark) && has_few_lines(is));
    const size_t start = scanner.offset;
    const uint64_t reach = block_reach(&scanner, is);
    mark_count = scanner.mark_count;
    const hf_jobs jobs = {.store_marks = store_marks_portable};

    const bool stopped = hf_scan_block(&scanner, is, &jobs, &state);

    PROVE(block_promise(&scanner, is, &state, start, reach, last_mark, stopped),
          "a block keeps the invariant");
    PROVE(only_place_differs(&before, &state), "the rest of the state is kept");
    PROVE(mark_count == (stopped ? state.mark_count : scanner.mark_count), "each mark is counted");
}
