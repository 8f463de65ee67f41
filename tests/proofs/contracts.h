// Contracts between the parser's files. One harness proves that a function keeps its promise, given
// its need. Another replaces the function by a stub that proves the need and assumes the promise.
#ifndef TESTS_PROOFS_CONTRACTS_H
#define TESTS_PROOFS_CONTRACTS_H

#include "tests/proofs/parsers.h"

static inline bool is_scanning(const hf_state *state) {
    return state->phase == HF_PHASE_HEAD || state->phase == HF_PHASE_TRAILERS;
}

static inline uint32_t section_limit(const hf_state *state) {
    return state->phase == HF_PHASE_TRAILERS ? state->limits.trailer_bytes
                                             : state->limits.head_bytes;
}

// ---- hf_scan_portable, which also needs and keeps the invariant ----

static inline bool scan_need(const hf_state *state, size_t size) {
    return is_scanning(state) && size > 0 && state->scanned <= size && size <= section_limit(state);
}

static inline bool only_place_differs(const hf_state *before, const hf_state *after) {
    return same_exchange(before, after) && after->phase == before->phase &&
           after->remaining == before->remaining &&
           after->overhead_allowed == before->overhead_allowed;
}

static inline bool scan_promise(const hf_state *before, const hf_state *after, size_t size) {
    return only_place_differs(before, after) && before->scanned <= after->scanned &&
           after->scanned <= size;
}

// ---- hf_judge_head and hf_judge_trailers ----

static inline bool judge_need(const hf_parser *parser, const hf_section *section) {
    const hf_state *const state = &parser->state;
    return invariant_holds(parser) && is_scanning(state) && (state->step & HF_SCAN_LINE_START) &&
           section->size == (uint64_t)state->scanned + 2 && section->fields == state->fields &&
           (uint64_t)section->field_count * HF_MARKS_PER_FIELD == state->mark_count;
}

static inline uint32_t first_field_start(const hf_state *state) {
    return state->phase == HF_PHASE_TRAILERS ? 0 : HF_STATUS_CODE_END + 2;
}

// In order, each with room for its colon and CRLF, between `start` and the blank line.
static inline bool fields_are_within(const hf_section *section, uint64_t start) {
    for (size_t index = 0; index < section->field_count; index++) {
        const hf_field field = section->fields[index];
        if (field.name.offset < start || field.name.length == 0 ||
            field.value.offset <= (uint64_t)field.name.offset + field.name.length) {
            return false;
        }
        start = (uint64_t)field.value.offset + field.value.length + 2;
    }
    return start + 2 <= section->size;
}

static inline bool framing_is_usable(const hf_response *response) {
    const hf_framing framing = response->framing;
    return (unsigned)framing <= HF_FRAMING_SWITCHED &&
           IMPLIES(framing == HF_FRAMING_LENGTH, response->content_length <= INT64_MAX) &&
           IMPLIES(framing == HF_FRAMING_CLOSE || framing == HF_FRAMING_SWITCHED,
                   !response->keep_alive);
}

static inline bool judge_promise(const hf_parser *before, const hf_parser *after,
                                 const hf_section *section, hf_event event) {
    if (!same_exchange(&before->state, &after->state) || !members_are_valid(after)) {
        return false;
    }
    if (event == HF_EVENT_REFUSED) {
        return after->state.phase == HF_PHASE_REFUSED;
    }
    if (after->state.phase != before->state.phase ||
        !fields_are_within(section, first_field_start(&before->state))) {
        return false;
    }
    if (before->state.phase == HF_PHASE_TRAILERS) {
        return event == HF_EVENT_END;
    }
    return event == (hf_is_interim(after->response.status) ? HF_EVENT_INTERIM : HF_EVENT_HEAD) &&
           framing_is_usable(&after->response);
}

// ---- hf_read_chunks ----

static inline bool chunks_need(const hf_parser *parser, size_t size, size_t span_capacity) {
    return parser->state.phase == HF_PHASE_CHUNKS && members_are_valid(parser) && size > 0 &&
           span_capacity > 0;
}

// In order, apart, not empty, and inside the first `size` bytes.
static inline bool spans_are_within(const hf_span *spans, size_t count, const void *bytes,
                                    size_t size) {
    size_t end = 0;
    for (size_t index = 0; index < count; index++) {
        const hf_span span = spans[index];
        if (!SAME_OBJECT(span.bytes, bytes)) {
            return false;
        }
        const size_t start = (size_t)(span.bytes - (const char *)bytes);
        if (start < end || start >= size || span.size == 0 || span.size > size - start) {
            return false;
        }
        end = start + span.size;
    }
    return true;
}

// It also promises spans_are_within the consumed bytes.
static inline bool chunks_promise(const hf_parser *before, const hf_parser *after, size_t size,
                                  size_t span_capacity, const hf_result *result) {
    const hf_state *const state = &after->state;
    if (!same_exchange(&before->state, state) || !members_are_valid(after) ||
        result->consumed > size || result->span_count > span_capacity) {
        return false;
    }
    if (state->phase == HF_PHASE_CHUNKS) {
        return result->consumed == size || result->span_count == span_capacity;
    }
    if (state->phase == HF_PHASE_TRAILERS) {
        return state->mark_count == 0 && scan_is_valid(state, 0);
    }
    return state->phase == HF_PHASE_REFUSED;
}

// Any spans_are_within those bytes.
static inline void set_any_spans(hf_span *spans, size_t count, const void *bytes, size_t size) {
    size_t end = 0;
    for (size_t index = 0; index < count; index++) {
        const size_t start = any_size_up_to(size);
        const size_t next_end = any_size_up_to(size);
        ASSUME(end <= start && start < next_end);
        spans[index] = (hf_span){(const char *)bytes + start, next_end - start};
        end = next_end;
    }
}

static inline void assume_chunks_read(hf_parser *parser, const uint8_t *bytes, size_t size,
                                      hf_span *spans, size_t span_capacity, hf_result *result) {
    PROVE(chunks_need(parser, size, span_capacity), "hf_read_chunks has what it needs");
    PROVE(READABLE(bytes, size) && WRITABLE(spans, span_capacity * sizeof *spans),
          "hf_read_chunks is given memory that exists");
    const hf_parser before = *parser;
    *parser = any_sequel(&before.state);
    result->consumed = any_size_up_to(size);
    result->span_count = any_size_up_to(span_capacity);
    ASSUME(chunks_promise(&before, parser, size, span_capacity, result));
    set_any_spans(spans, result->span_count, bytes, result->consumed);
}

// ---- hf_take_plain_chunk ----

enum {
    PLAIN_LINE_BYTES = 10,
    SHORTEST_CHUNK = 1, // Less than the truth, so that short inputs reach the quick path too.
};

static inline bool plain_chunk_need(const hf_limits *limits, const uint8_t *line,
                                    const uint8_t *end) {
    return limits->chunk_line_bytes >= PLAIN_LINE_BYTES && line <= end &&
           READABLE(line, (size_t)(end - line));
}

static inline bool assume_plain_chunk_taken(const hf_limits *limits, const uint8_t **line,
                                            const uint8_t *end, uint64_t *overhead_allowed,
                                            hf_span *span) {
    PROVE(plain_chunk_need(limits, *line, end), "hf_take_plain_chunk has what it needs");
    if (any_bool()) {
        return false;
    }
    const size_t consumed = any_size_up_to((size_t)(end - *line));
    ASSUME(consumed >= SHORTEST_CHUNK);
    set_any_spans(span, 1, *line, consumed);
    const uint64_t allowed = nondet_uint64();
    ASSUME(allowed <= *overhead_allowed + consumed);
    *overhead_allowed = allowed;
    *line += consumed;
    return true;
}

// ---- hf_parse and hf_parse_in_place, which also need and keep the invariant ----

// The caller's loop cannot spin: each call consumes, or ends in a final phase, or has looked at all
// of its input but perhaps the blank line's CR, and holds back no more than the limit.
static inline bool made_progress(const hf_state *state, size_t size, size_t consumed,
                                 hf_event event) {
    if (event >= HF_EVENT_END) {
        return state->phase == HF_PHASE_END + (event - HF_EVENT_END);
    }
    if (event != HF_EVENT_NEED_MORE) {
        return consumed > 0;
    }
    const size_t held = size - consumed;
    if (state->phase == HF_PHASE_STATUS || is_scanning(state)) {
        return held <= section_limit(state) && state->scanned <= held && held - state->scanned <= 1;
    }
    return state->phase < HF_PHASE_END && held == 0;
}

// It also promises spans_are_within the consumed bytes.
static inline bool parse_promise(const hf_state *before, const hf_state *after, size_t size,
                                 size_t span_capacity, const hf_result *result, hf_event event) {
    return (unsigned)event <= HF_EVENT_NO_RESPONSE && same_settings(before, after) &&
           result->consumed <= size && after->position == before->position + result->consumed &&
           result->span_count <= span_capacity &&
           (result->span_count > 0) == (event == HF_EVENT_BODY) &&
           made_progress(after, size, result->consumed, event);
}

#endif
