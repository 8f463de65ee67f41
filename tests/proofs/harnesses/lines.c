// lines.c: field lines are read as the automaton reads them, and the fields are those lines.
#include "tests/proofs/contracts/lines.h"
#include "tests/proofs/contracts/bytes.h"

#define LOOP_pass_text_1                                                                           \
    LOOP_ASSIGNS(next)                                                                             \
    INVARIANT(AT_ENTRY(next) <= next && next <= size &&                                            \
              IMPLIES(WATCHES(bytes, AT_ENTRY(next), next), !spec_is_control(watched_byte)))       \
    VARIANT(~next)
#define LOOP_hf_read_field_lines_1                                                                 \
    LOOP_ASSIGNS(scan.next, scan.step, scan.field_count, scan.suspects, model, watched_line,       \
                 __CPROVER_object_whole(scan.fields))                                              \
    INVARIANT(AT_ENTRY(scan.next) <= scan.next && scan_is_good(&scan))                             \
    VARIANT(~scan.next)

// Each width tries one architecture's choice of kernel.
#undef HF_X86_KERNELS
#undef HF_NEON_KERNEL
#define HF_X86_KERNELS (SIZE_MAX > UINT32_MAX)
#define HF_NEON_KERNEL 1

#include "parser/bytes.c"
#include "parser/lines.c"

BEGIN_UNCHECKED
#include "spec/automaton.c"

static size_t contract_pass_text(const uint8_t *bytes, size_t next, size_t size) {
    CONTRACT(pass_text);
    REQUIRES(next <= size && size <= LARGEST_SECTION && READABLE(bytes, size));
    const size_t end = RESULT(pass_text, bytes, next, size);
    ENSURES(next <= end && end <= size);
    ENSURES(IMPLIES(WATCHES(bytes, next, end), !spec_is_control(watched_byte)));
    ENSURES(end == size || spec_is_control(bytes[end]));
    SO(end == next || !spec_is_control(bytes[end - 1]));
    return end;
}

// Assumes: hf_pass_printable
PROOF(pass_text) {
    const hf_scan scan = any_scan();
    contract_pass_text(scan.bytes, scan.next, scan.size);
}

// Assumes: hf_trim
PROOF(hf_record_field) {
    const hf_scan scan = any_scan();
    hf_field field;
    uint32_t suspects = scan.suspects;
    contract_hf_record_field(scan.bytes, scan.next, any_size(LARGEST_SECTION),
                             any_size(LARGEST_SECTION), &field, &suspects);
}

// Proves: hf_record_field
// Assumes: hf_trim
// Flags: -D__OPTIMIZE_SIZE__
PROOF(small_record_field) {
    prove_hf_record_field();
}

static size_t name_end; // Ghost.

static inline size_t passing_name(const uint8_t *bytes, size_t next, size_t size,
                                  unsigned classes) {
    return name_end = contract_hf_pass_class(bytes, next, size, classes);
}

static void replay_line(const hf_scan *scan, bool ended) {
    if (model.place == SPEC_AT_LINE && model.size < scan->next) {
        feed(scan->bytes);
    }
    if (model.place == SPEC_IN_NAME) {
        feed_run(scan->bytes, name_end);
        if (name_end < scan->next) {
            feed(scan->bytes);
        }
    }
    feed_run(scan->bytes, ended ? scan->next - 2 : scan->next);
    if (ended) {
        feed(scan->bytes);
        feed(scan->bytes);
    }
}

// Whether the next byte is one that reading a line leaves to its caller.
static bool is_stuck(const hf_scan *scan) {
    const uint8_t byte = scan->bytes[scan->next];
    if (scan->step == HF_IN_VALUE) {
        return spec_is_control(byte) && (byte != '\r' || scan->next + 1 == scan->size ||
                                         scan->bytes[scan->next + 1] != '\n');
    }
    return scan->step == HF_IN_NAME
               ? !spec_is_token(byte) && byte != ':'
               : !spec_is_token(byte) || scan->field_count == scan->field_limit;
}

static bool contract_read_line(hf_scan *scan) {
    CONTRACT(read_line);
    REQUIRES(scan_has_room(scan) && scan_is_good(scan));
    MAY_CHANGE(scan);
    const bool ended = RESULT(read_line, scan);
    if (proving) {
        replay_line(scan, ended);
    }
    MOVES_SCAN();
    ENSURES(scan_follows_model(scan) && scan->next >= old_scan.next);
    ENSURES(ended ? scan->step == HF_AT_LINE_START && scan->next > old_scan.next
                  : scan->next == scan->size || is_stuck(scan));
    ENSURES(scan->step != HF_AT_LINE_START || scan_has_its_fields(scan));
    return ended;
}

// Assumes: hf_pass_class:passing_name pass_text hf_record_field:recording_field
PROOF(read_line) {
    hf_scan scan = any_scan();
    contract_read_line(&scan);
}

static unsigned kernels_run; // Ghost: a bit for each, shifted along by each call.

#define ANY_KERNEL(name, kernel)                                                                   \
    void name(hf_scan *scan) {                                                                     \
        PROVE(scan->bytes == watched_input, "a kernel is given the scan");                         \
        kernels_run = kernels_run << HF_KERNEL_COUNT | 1U << (kernel);                             \
    }
ANY_KERNEL(hf_take_lines_avx2, HF_KERNEL_AVX2)
ANY_KERNEL(hf_take_lines_avx512, HF_KERNEL_AVX512)
ANY_KERNEL(hf_take_lines_neon, HF_KERNEL_NEON)

PROOF(take_whole_lines) {
    hf_scan scan = any_scan();
    const hf_scan before = scan;
    const uint8_t kernel = ANY(uint8_t);
    kernels_run = 0;
    take_whole_lines(&scan, kernel);
    const bool built = HF_X86_KERNELS ? kernel == HF_KERNEL_AVX2 || kernel == HF_KERNEL_AVX512
                                      : kernel == HF_KERNEL_NEON;
    PROVE(kernels_run == (built ? 1U << kernel : 0) && SAME_STRUCT(scan, before),
          "it runs the chosen kernel once, or does nothing");
}

// Doing nothing meets a kernel's contract too.
static inline void contract_take_whole_lines(hf_scan *scan, unsigned kernel) {
    const bool proving = false;
    (void)kernel;
    KERNEL_REQUIRES();
    KERNEL_ENSURES();
}

// Assumes: take_whole_lines read_line
PROOF(hf_read_field_lines) {
    const hf_scan scan = any_scan();
    hf_parser parser = ANY(hf_parser);
    parser.state.fields = scan.fields;
    parser.state.limits.fields = (uint32_t)scan.field_limit;
    hf_section section;
    uint32_t suspects;
    contract_hf_read_field_lines(&parser, scan.bytes, scan.size, &section, &suspects);
}
END_UNCHECKED
