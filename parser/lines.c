/* Field lines, in either direction: the scan, then a name for whatever stopped it. */
#include "lines.h"

static void scan_with_kernel(hf_state *state, const uint8_t *bytes, size_t size) {
#if HF_X86_KERNELS
    if (state->kernel == HF_KERNEL_AVX512) {
        hf_scan_avx512(state, bytes, size);
        return;
    }
    if (state->kernel == HF_KERNEL_AVX2) {
        hf_scan_avx2(state, bytes, size);
        return;
    }
#elif HF_NEON_KERNEL
    if (state->kernel == HF_KERNEL_NEON) {
        hf_scan_neon(state, bytes, size);
        return;
    }
#endif
    hf_scan_portable(state, bytes, size);
}

/* The scan has already decided that `byte` is wrong. This only says why. */
static hf_rule rule_broken_by(uint8_t byte, const hf_state *state) {
    const unsigned step = state->step;
    if (step & HF_SCAN_AFTER_CR) {
        return HF_RULE_BARE_CR;
    }
    if (byte == '\n') {
        return HF_RULE_BARE_LF;
    }
    if (!(step & HF_SCAN_IN_NAME) && !(step & HF_SCAN_LINE_START)) {
        return state->mark_count == 0 ? HF_RULE_REASON_CONTROL : HF_RULE_FIELD_VALUE_CONTROL;
    }
    if (hf_byte_is(byte, HF_BYTE_SPACE)) {
        return step & HF_SCAN_LINE_START ? HF_RULE_OBS_FOLD : HF_RULE_FIELD_NAME_SPACE;
    }
    if (byte == '\r') {
        return HF_RULE_FIELD_COLON_MISSING;
    }
    if (byte == ':') {
        return HF_RULE_FIELD_NAME_EMPTY;
    }
    return hf_byte_is(byte, HF_BYTE_TOKEN) ? HF_RULE_TOO_MANY_FIELDS : HF_RULE_FIELD_NAME_BYTE;
}

hf_event hf_read_field_lines(hf_parser *parser, const uint8_t *bytes, size_t size,
                             hf_section *section) {
    hf_state *const state = &parser->state;
    scan_with_kernel(state, bytes, size);
    const size_t stop = state->scanned;
    if (stop == size) {
        return HF_EVENT_NEED_MORE;
    }
    if (!(state->step & HF_SCAN_LINE_START) || bytes[stop] != '\r') {
        return hf_refuse(parser, rule_broken_by(bytes[stop], state), stop);
    }
    if (stop + 1 == size) {
        return HF_EVENT_NEED_MORE;
    }
    if (bytes[stop + 1] != '\n') {
        return hf_refuse(parser, HF_RULE_BARE_CR, stop + 1);
    }
    *section = (hf_section){(const char *)bytes, state->fields, (uint32_t)stop + 2,
                            state->mark_count / HF_MARKS_PER_FIELD};
    return HF_EVENT_HEAD;
}
