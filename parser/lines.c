/* The grammar of field lines, in either direction: RFC 9112 section 5. */
#include "lines.h"

static void take_whole_lines(hf_scan *scan, unsigned kernel) {
#if HF_X86_KERNELS
    if (kernel == HF_KERNEL_AVX512) {
        hf_take_lines_avx512(scan);
    } else if (kernel == HF_KERNEL_AVX2) {
        hf_take_lines_avx2(scan);
    }
#elif HF_NEON_KERNEL
    if (kernel == HF_KERNEL_NEON) {
        hf_take_lines_neon(scan);
    }
#else
    (void)scan, (void)kernel;
#endif
}

/* Why `byte` cannot stand at this step. */
static hf_rule rule_broken_by(uint8_t byte, hf_line_step step, size_t field_count) {
    if (byte == '\n') {
        return HF_RULE_BARE_LF;
    }
    if (step == HF_IN_VALUE) {
        return field_count == 0 ? HF_RULE_REASON_CONTROL : HF_RULE_FIELD_VALUE_CONTROL;
    }
    if (hf_byte_is(byte, HF_BYTE_SPACE)) {
        return step == HF_AT_LINE_START ? HF_RULE_OBS_FOLD : HF_RULE_FIELD_NAME_SPACE;
    }
    if (byte == '\r') {
        return HF_RULE_FIELD_COLON_MISSING;
    }
    if (byte == ':') {
        return HF_RULE_FIELD_NAME_EMPTY;
    }
    return hf_byte_is(byte, HF_BYTE_TOKEN) ? HF_RULE_TOO_MANY_FIELDS : HF_RULE_FIELD_NAME_BYTE;
}

/* The first offset from `next` that holds a control, or `size`. */
HF_INLINE size_t pass_text(const uint8_t *bytes, size_t next, size_t size) {
    for (;; next++) {
        next = hf_pass_printable(bytes, next, size, ' ');
        if (next == size || hf_byte_is(bytes[next], HF_BYTE_CONTROL)) {
            return next;
        }
    }
}

/* Reads on to the end of the line, which is true, or as far as it can. */
HF_INLINE bool read_line(hf_scan *scan) {
    const uint8_t *const bytes = scan->bytes;
    const size_t start = scan->next;
    const bool whole = scan->step == HF_AT_LINE_START;
    if (whole) {
        if (start == scan->size || !hf_byte_is(bytes[start], HF_BYTE_TOKEN) ||
            scan->field_count == scan->field_limit) {
            return false;
        }
        scan->field_count++;
        scan->next++;
        scan->step = HF_IN_NAME;
    }
    if (scan->step == HF_IN_NAME) {
        scan->next = hf_pass_class(bytes, scan->next, scan->size, HF_BYTE_TOKEN);
        if (scan->next == scan->size || bytes[scan->next] != ':') {
            return false;
        }
        scan->step = HF_IN_VALUE;
    }
    const size_t colon = scan->next;
    scan->next = pass_text(bytes, colon, scan->size);
    if (scan->size - scan->next < 2 || hf_load16(bytes + scan->next) != HF_CRLF) {
        return false;
    }
    if (whole) {
        hf_record_field(bytes, start, colon - start, scan->next,
                        &scan->fields[scan->field_count - 1], &scan->suspects);
    }
    scan->next += 2;
    scan->step = HF_AT_LINE_START;
    return true;
}

hf_event hf_read_field_lines(hf_parser *parser, const uint8_t *bytes, size_t size,
                             hf_section *section, uint32_t *suspects) {
    hf_state *const state = &parser->state;
    hf_scan scan = {
        .bytes = bytes,
        .size = size,
        .next = state->scanned,
        .step = (hf_line_step)state->step,
        .fields = state->fields,
        .field_count = state->field_count,
        .field_limit = state->limits.fields,
    };
    if (scan.step == HF_IN_VALUE && size > HF_BLOCK && size > scan.next) {
        take_whole_lines(&scan, state->kernel);
    }
    while (read_line(&scan)) {
    }
    const size_t stop = scan.next;
    state->scanned = (uint32_t)stop;
    state->field_count = (uint32_t)scan.field_count;
    state->step = (uint8_t)scan.step;
    if (stop == size) {
        return HF_EVENT_NEED_MORE;
    }
    if (HF_UNLIKELY(scan.step == HF_IN_NAME || bytes[stop] != '\r')) {
        return hf_refuse(parser, rule_broken_by(bytes[stop], scan.step, scan.field_count), stop);
    }
    if (stop + 1 == size) {
        return HF_EVENT_NEED_MORE;
    }
    if (bytes[stop + 1] != '\n') {
        return hf_refuse(parser, HF_RULE_BARE_CR, stop + 1);
    }
    *section =
        (hf_section){(const char *)bytes, state->fields, (uint32_t)stop + 2, state->field_count};
    *suspects = scan.suspects;
    return HF_EVENT_HEAD;
}
