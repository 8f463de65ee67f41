/* The syntax of a section: a start line, unless it is the trailers, then field lines. */
#ifndef HARDFRAME_LINES_H
#define HARDFRAME_LINES_H

#include "internal.h"

enum {
    HF_VERSION_BYTES = sizeof "HTTP/1.1" - 1,
};

/* Reads HF_VERSION_BYTES bytes, and returns how many of them are good. */
HF_INLINE size_t hf_match_version(const uint8_t *bytes) {
    const uint64_t bad =
        hf_bytes_outside(hf_load64(bytes), hf_load64("HTTP/1.0"), hf_load64("HTTP/1.1"));
    return HF_UNLIKELY(bad != 0) ? hf_lowest_bit(bad) / 8 : HF_VERSION_BYTES;
}

/* At least `wanted` readable bytes: these, or a copy with NULs after it, which match nothing. */
HF_INLINE const uint8_t *hf_padded(const uint8_t *bytes, size_t size, uint8_t *copy,
                                   size_t wanted) {
    if (HF_LIKELY(size >= wanted)) {
        return bytes;
    }
    __builtin_memset(copy, 0, wanted);
    return __builtin_memcpy(copy, bytes, size);
}

/* Goes on from `scanned` in HF_PHASE_START. It may refuse, or start the scan in HF_PHASE_HEAD. */
typedef void hf_start_line_reader(hf_parser *parser, const uint8_t *bytes, size_t size);

/* Returns HEAD, with `section` filled, once the blank line is read; else NEED_MORE or REFUSED. */
hf_event hf_read_field_lines(hf_parser *parser, const uint8_t *bytes, size_t size,
                             hf_section *section);

/* Likewise, within the limit. A section that comes in pieces is checked as it arrives, and read
 * again when it is whole. So all that is reported comes from one pass, over this call's input. */
HF_TEMPLATE hf_event hf_read_section(hf_parser *parser, const uint8_t *bytes, size_t size,
                                     hf_section *section, hf_start_line_reader *read_start_line) {
    hf_state *const state = &parser->state;
    const bool trailers = read_start_line == NULL;
    if (HF_UNLIKELY(size <= state->scanned)) {
        return size == state->scanned ? HF_EVENT_NEED_MORE
                                      : hf_refuse_misuse(parser, HF_MISUSE_INPUT_SHRANK);
    }
    const uint32_t limit = trailers ? state->limits.trailer_bytes : state->limits.head_bytes;
    const size_t within = hf_smaller(size, limit);
    hf_event event = HF_EVENT_NEED_MORE;
    for (bool resumed = state->scanned > 0;; resumed = false) {
        if (!trailers && state->phase == HF_PHASE_START) {
            read_start_line(parser, bytes, within);
        }
        if (HF_UNLIKELY(state->phase == HF_PHASE_REFUSED)) {
            return HF_EVENT_REFUSED;
        }
        event = state->phase == HF_PHASE_START
                    ? HF_EVENT_NEED_MORE
                    : hf_read_field_lines(parser, bytes, within, section);
        if (HF_LIKELY(!resumed) || event != HF_EVENT_HEAD) {
            break;
        }
        hf_start_scan(state, trailers ? HF_PHASE_TRAILERS : HF_PHASE_START, 0,
                      trailers ? HF_SCAN_LINE_START : 0);
    }
    if (HF_LIKELY(event != HF_EVENT_NEED_MORE) || size <= limit) {
        return event;
    }
    if (trailers) {
        return hf_refuse(parser, HF_RULE_TRAILERS_TOO_LARGE, limit);
    }
    const bool request_line = state->phase == HF_PHASE_START && (state->flags & HF_FLAG_REQUEST);
    return hf_refuse(parser, request_line ? HF_RULE_REQUEST_LINE_TOO_LONG : HF_RULE_HEAD_TOO_LARGE,
                     limit);
}

#endif
