/* The syntax of a head or of trailers: the status line's fixed start, then the scan, then a name
 * for whatever stopped it. */
#include "internal.h"

static hf_rule status_rule_at(size_t offset) {
    if (offset < HF_STATUS_VERSION_AT) {
        return HF_RULE_STATUS_PREFIX;
    }
    return offset < HF_STATUS_CODE_AT ? HF_RULE_STATUS_VERSION : HF_RULE_STATUS_CODE;
}

/* Reads HF_STATUS_REASON_AT bytes. Returns how many of them, up to HF_STATUS_CODE_END, are good. */
HF_INLINE size_t match_status(const uint8_t *bytes) {
    const uint64_t minor_version_bit = UINT64_C(1) << 56;
    const uint64_t bad_version = (hf_load64(bytes) ^ hf_load64("HTTP/1.0")) & ~minor_version_bit;
    if (HF_UNLIKELY(bad_version != 0)) {
        return hf_lowest_bit(bad_version) / 8;
    }
    /* A byte's top bit is set if it is below " 100" or, after the addition, above " 999". */
    const uint32_t above = hf_load32(bytes + 8) - hf_load32(" 100");
    const uint32_t bad_code = (above | (above + 0x7676777F)) & 0x80808080;
    return HF_UNLIKELY(bad_code != 0) ? 8 + hf_lowest_bit(bad_code) / 8 : HF_STATUS_CODE_END;
}

/* Moves on to HF_PHASE_HEAD once the byte after the code shows that it has just three digits. */
HF_INLINE void read_status(hf_parser *parser, const uint8_t *bytes, size_t size) {
    hf_state *const state = &parser->state;
    uint8_t padded[HF_STATUS_REASON_AT];
    if (HF_UNLIKELY(size < sizeof padded)) {
        __builtin_memset(padded, 0, sizeof padded);
        bytes = __builtin_memcpy(padded, bytes, size);
    }
    const size_t good = match_status(bytes);
    const uint8_t next = bytes[good];
    if (HF_UNLIKELY(good < HF_STATUS_CODE_END || (next != ' ' && next != '\r' && next != '\n'))) {
        parser->response.status = 0;
        state->scanned = (uint32_t)good;
        if (good < size) {
            hf_refuse(parser, status_rule_at(good), good);
        }
        return;
    }
    const uint8_t *const code = bytes + HF_STATUS_CODE_AT;
    const unsigned status = (code[0] * 100U + code[1] * 10U + code[2]) - '0' * 111U;
    parser->response.status = (uint16_t)status;
    parser->response.minor_version = (uint8_t)(bytes[HF_STATUS_CODE_AT - 2] - '0');
    if (hf_is_interim(status) && state->interim_count == state->limits.interim_responses) {
        hf_refuse(parser, HF_RULE_TOO_MANY_INTERIM, HF_STATUS_CODE_AT);
        return;
    }
    hf_start_scan(state, HF_PHASE_HEAD, HF_STATUS_CODE_END, 0);
}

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

static hf_event read_within_limit(hf_parser *parser, const uint8_t *bytes, size_t size,
                                  hf_section *section) {
    hf_state *const state = &parser->state;
    if (state->phase == HF_PHASE_STATUS) {
        read_status(parser, bytes, size);
        if (state->phase != HF_PHASE_HEAD) {
            return state->phase == HF_PHASE_REFUSED ? HF_EVENT_REFUSED : HF_EVENT_NEED_MORE;
        }
    }
    /* Most trailers are empty, and the scan would stop at once. hf_read_lines has seen that the
     * input reaches past `scanned`. */
    if (HF_FOR_SIZE || state->step != HF_SCAN_LINE_START || bytes[state->scanned] != '\r') {
        scan_with_kernel(state, bytes, size);
    }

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

hf_event hf_read_lines(hf_parser *parser, const uint8_t *bytes, size_t size, hf_section *section) {
    const hf_state *const state = &parser->state;
    if (size <= state->scanned) {
        return size == state->scanned ? HF_EVENT_NEED_MORE
                                      : hf_refuse(parser, HF_RULE_CALLER_MISUSE, size);
    }
    const bool trailers = state->phase == HF_PHASE_TRAILERS;
    const uint32_t limit = trailers ? state->limits.trailer_bytes : state->limits.head_bytes;
    const hf_event event = read_within_limit(parser, bytes, hf_smaller(size, limit), section);
    if (event == HF_EVENT_NEED_MORE && size > limit) {
        return hf_refuse(parser, trailers ? HF_RULE_TRAILERS_TOO_LARGE : HF_RULE_HEAD_TOO_LARGE,
                         limit);
    }
    return event;
}
