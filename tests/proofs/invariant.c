#include "tests/proofs/invariant.h"

#include "tests/proofs/proof.h"

#include "chunks.h"

enum {
    CRLF_SIZE = 2,
};

static bool limits_are_valid(const hf_limits *limits) {
    return limits->head_bytes > 0 && limits->interim_responses > 0 &&
           limits->chunk_line_bytes > 0 && limits->chunk_overhead_bytes > 0 &&
           limits->trailer_bytes > 0;
}

static bool head_is_valid(const hf_state *state, const hf_response *response) {
    return response->status >= 100 && response->status <= 999 && response->minor_version <= 1 &&
           IMPLIES(hf_is_interim(response->status),
                   state->interim_count < state->limits.interim_responses);
}

static bool chunk_is_valid(const hf_state *state) {
    const bool between_chunks = state->step == HF_FIRST_DIGIT || state->step > HF_DATA;
    return state->step >= HF_FIRST_DIGIT && state->step <= HF_DATA_LF &&
           state->remaining <= INT32_MAX && state->scanned <= state->limits.chunk_line_bytes &&
           IMPLIES(state->step == HF_FIRST_DIGIT, state->scanned == 0) &&
           IMPLIES(state->step == HF_DATA, state->remaining > 0) &&
           IMPLIES(between_chunks, state->remaining == 0);
}

static bool phase_is_valid(const hf_state *state, const hf_response *response) {
    switch (state->phase) {
    case HF_PHASE_STATUS:
        return state->scanned <= HF_STATUS_CODE_END && state->scanned <= state->limits.head_bytes;
    case HF_PHASE_HEAD:
        return head_is_valid(state, response) && state->scanned <= state->limits.head_bytes;
    case HF_PHASE_LENGTH_BODY:
        return response->framing == HF_FRAMING_LENGTH && state->remaining > 0 &&
               state->remaining <= response->content_length &&
               response->content_length <= INT64_MAX;
    case HF_PHASE_CLOSE_BODY:
        return response->framing == HF_FRAMING_CLOSE && !response->keep_alive;
    case HF_PHASE_CHUNKS:
        return response->framing == HF_FRAMING_CHUNKED && chunk_is_valid(state);
    case HF_PHASE_TRAILERS:
        return response->framing == HF_FRAMING_CHUNKED &&
               state->scanned <= state->limits.trailer_bytes;
    case HF_PHASE_END:
        return true;
    case HF_PHASE_SWITCHED:
    case HF_PHASE_REFUSED:
    case HF_PHASE_TRUNCATED:
    case HF_PHASE_NO_RESPONSE:
        return !response->keep_alive;
    default:
        return false;
    }
}

bool members_are_valid(const hf_parser *parser) {
    const hf_state *const state = &parser->state;
    return limits_are_valid(&state->limits) && state->kernel < HF_KERNEL_COUNT &&
           state->interim_count <= state->limits.interim_responses &&
           (unsigned)parser->refusal.rule < HF_RULE_COUNT &&
           (parser->refusal.rule != HF_RULE_NONE) == (state->phase == HF_PHASE_REFUSED) &&
           phase_is_valid(state, &parser->response);
}

// Not `%`, for which CBMC builds a divider.
static bool is_odd(size_t number) {
    return (number & 1) != 0;
}

// The earliest that the text of a line can start: its value, or in the status line its reason.
static uint64_t text_start(size_t marks_before, uint32_t colon) {
    return marks_before == 0 ? HF_STATUS_CODE_END : (uint64_t)colon + 1;
}

// Marks alternate: a line's start, then its colon. Names are not empty, and lines end in CRLF.
bool mark_is_valid(const hf_state *state, size_t index, uint32_t previous, uint32_t mark) {
    if (is_odd(index)) {
        return mark > previous;
    }
    if (index == 0 && state->phase == HF_PHASE_TRAILERS) {
        return mark == 0;
    }
    return mark >= text_start(index, previous) + CRLF_SIZE;
}

// The scan's place and step agree with its last mark.
bool scan_is_valid(const hf_state *state, uint32_t last_mark) {
    const uint32_t count = state->mark_count;
    if (count > (uint64_t)state->limits.fields * HF_MARKS_PER_FIELD ||
        is_odd(count) != (state->step == HF_SCAN_IN_NAME)) {
        return false;
    }
    const bool has_line = count > 0 || state->phase == HF_PHASE_HEAD;
    switch (state->step) {
    case 0:
        return has_line && state->scanned >= text_start(count, last_mark);
    case HF_SCAN_AFTER_CR:
        return has_line && state->scanned > text_start(count, last_mark);
    case HF_SCAN_LINE_START:
    case HF_SCAN_LINE_START | HF_SCAN_IN_NAME:
    case HF_SCAN_IN_NAME:
        return mark_is_valid(state, count, last_mark, state->scanned);
    default:
        return false;
    }
}

static bool marks_are_valid(const hf_state *state) {
    const uint8_t *const marks = (const uint8_t *)state->fields;
    uint32_t previous = 0;
    if (state->mark_count > (uint64_t)state->limits.fields * HF_MARKS_PER_FIELD) {
        return false;
    }
    for (size_t index = 0; index < state->mark_count; index++) {
        const uint32_t mark = hf_load_mark(marks, index);
        if (!mark_is_valid(state, index, previous, mark)) {
            return false;
        }
        previous = mark;
    }
    return scan_is_valid(state, previous);
}

bool invariant_holds(const hf_parser *parser) {
    const hf_state *const state = &parser->state;
    const bool scanning = state->phase == HF_PHASE_HEAD || state->phase == HF_PHASE_TRAILERS;
    return members_are_valid(parser) && IMPLIES(scanning, marks_are_valid(state));
}
