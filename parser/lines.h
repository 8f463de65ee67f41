/* The syntax of a section: a start line, unless it is the trailers, then field lines. */
#ifndef HARDFRAME_LINES_H
#define HARDFRAME_LINES_H

#include "fields.h"

enum {
    HF_BLOCK = 64, /* The bytes that a vector kernel reads at once. */
    HF_SUSPECTS = 32,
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

/* Field lines being read, within one call. */
typedef struct hf_scan {
    const uint8_t *bytes;
    size_t size;
    size_t next;
    hf_line_step step;
    hf_field *fields;
    size_t field_count;
    size_t field_limit;
    uint32_t
        suspects; /* Which of the last fields may have one of HF_NAMES. The latest is on top. */
} hf_scan;

HF_INLINE hf_range hf_value_between(const uint8_t *bytes, size_t colon, size_t cr) {
    /* The usual value has one space before it and none after. */
    if (!HF_FOR_SIZE &&
        HF_LIKELY(bytes[colon + 1] == ' ' && bytes[colon + 2] > ' ' && bytes[cr - 1] > ' ')) {
        return hf_range_between(colon + 2, cr);
    }
    const hf_text value = hf_trim((hf_text){bytes + colon + 1, cr - colon - 1});
    return (hf_range){(uint32_t)(value.bytes - bytes), (uint32_t)value.length};
}

/* For a whole, good line, whose name has `length` bytes. */
HF_INLINE void hf_record_field(const uint8_t *bytes, size_t start, size_t length, size_t cr,
                               hf_field *field, uint32_t *suspects) {
    /* Length and first letter rule out nearly every other name, with no branch to mispredict. */
#define HF_NAME_INITIAL(constant, initial, word) [HF_NAME_##constant] = (initial),
    static const uint8_t initials[HF_FOR_SIZE ? 32 : 256] = {HF_NAMES(HF_NAME_INITIAL)};
    const uint32_t suspect = (bytes[start] | 0x20) == initials[length % sizeof initials];
    *suspects = *suspects >> 1 | suspect << (HF_SUSPECTS - 1);
    field->name = (hf_range){(uint32_t)start, (uint32_t)length};
    field->value = hf_value_between(bytes, start + length, cr);
}

/* One for each vector kernel: see scan.h. */
void hf_take_lines_avx2(hf_scan *scan);
void hf_take_lines_avx512(hf_scan *scan);
void hf_take_lines_neon(hf_scan *scan);

/* Goes on from `scanned` in HF_PHASE_START. It may refuse, or start the scan in HF_PHASE_HEAD. */
typedef void hf_start_line_reader(hf_parser *parser, const uint8_t *bytes, size_t size);

/* Returns HEAD, with `section` filled, once the blank line is read; else NEED_MORE or REFUSED. */
hf_event hf_read_field_lines(hf_parser *parser, const uint8_t *bytes, size_t size,
                             hf_section *section, uint32_t *suspects);

/* Likewise, within the limit. A section that comes in pieces is checked as it arrives, and read
 * again when it is whole. So all that is reported comes from one pass, over this call's input. */
HF_TEMPLATE hf_event hf_read_section(hf_parser *parser, const uint8_t *bytes, size_t size,
                                     hf_section *section, uint32_t *suspects,
                                     hf_start_line_reader *read_start_line) {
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
                    : hf_read_field_lines(parser, bytes, within, section, suspects);
        if (HF_LIKELY(!resumed) || event != HF_EVENT_HEAD) {
            break;
        }
        hf_start_scan(state, trailers ? HF_PHASE_TRAILERS : HF_PHASE_START, 0,
                      trailers ? HF_AT_LINE_START : 0);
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
