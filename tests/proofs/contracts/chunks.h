// Contracts for chunks.c. Offsets here, as `watched` is, count from the start of the input's
// object.
#ifndef TESTS_PROOFS_CONTRACTS_CHUNKS_H
#define TESTS_PROOFS_CONTRACTS_CHUNKS_H

#include "parser/internal.h"
#include "spec/automaton.h"
#include "tests/proofs/watched.h"

BEGIN_UNCHECKED

#define MOST_SPANS (LARGEST_OBJECT / sizeof(hf_span))

// The automaton's state for a parser's, in HF_PHASE_CHUNKS.
static inline spec_chunks chunks_of(const hf_state *state) {
    const spec_chunk_place place = (spec_chunk_place)(state->step - 1);
    return (spec_chunks){place, HF_RULE_NONE, place < SPEC_IN_DATA ? state->scanned : 0,
                         state->remaining, state->overhead_allowed};
}

// What holds between calls in that phase.
static inline bool is_in_chunks(const hf_state *state) {
    const spec_chunks chunks = chunks_of(state);
    return state->phase == HF_PHASE_CHUNKS && state->step > 0 && chunks.place <= SPEC_AT_DATA_LF &&
           chunks.size <= INT32_MAX && chunks.line_bytes <= state->limits.chunk_line_bytes &&
           IMPLIES(chunks.place == SPEC_AT_SIZE, chunks.size == 0 && chunks.line_bytes == 0) &&
           IMPLIES(chunks.place >= SPEC_IN_DATA,
                   (chunks.size > 0) == (chunks.place == SPEC_IN_DATA));
}

// Ghost: the automaton, and the offset of the next byte that it takes.
static spec_chunks chunk_model;
static size_t chunk_offset;

static inline bool same_chunks(spec_chunks left, spec_chunks right) {
    return left.place == right.place && left.rule == right.rule &&
           left.line_bytes == right.line_bytes && left.size == right.size &&
           left.allowance == right.allowance;
}

// Whether the parser, at `offset` and not refusing, is where the automaton is.
static inline bool follows_chunks(const hf_state *state, size_t offset) {
    if (state->phase == HF_PHASE_TRAILERS) {
        return chunk_offset == offset && chunk_model.rule == HF_RULE_NONE &&
               chunk_model.place == SPEC_PAST_CHUNKS && state->scanned == 0 &&
               state->field_count == 0 && state->step == HF_AT_LINE_START;
    }
    return chunk_offset == offset && is_in_chunks(state) &&
           same_chunks(chunks_of(state), chunk_model);
}

// Whether it has refused the byte that the automaton refused, which is at `offset`.
static inline bool refuses_as_chunks(const hf_parser *parser, size_t offset) {
    return chunk_offset == offset + 1 && chunk_model.rule != HF_RULE_NONE &&
           parser->refusal.rule == chunk_model.rule && !parser->response.keep_alive;
}

// After MAY_CHANGE(parser) and a call that took steps.
#define MOVES_IN_CHUNKS()                                                                          \
    (CHANGES(parser, state.phase), CHANGES(parser, state.step), CHANGES(parser, state.scanned),    \
     CHANGES(parser, state.field_count), CHANGES(parser, state.remaining),                         \
     CHANGES(parser, state.overhead_allowed), ASSIGNS(chunk_model), ASSIGNS(chunk_offset))
#define MAY_REFUSE_CHUNKS()                                                                        \
    (parser->state.phase != HF_PHASE_REFUSED                                                       \
         ? (void)0                                                                                 \
         : (CHANGES(parser, refusal.rule), CHANGES(parser, refusal.offset),                        \
            BECOMES(parser, response.keep_alive, false)))

// What the spans hold is stated by the proofs of this, in harnesses/chunks.c.
static inline void contract_hf_read_chunks(hf_parser *parser, const uint8_t *bytes, size_t size,
                                           hf_span *spans, size_t span_capacity, char *writable,
                                           hf_result *result) {
    CONTRACT(hf_read_chunks);
    REQUIRES(is_in_chunks(&parser->state) && size <= LARGEST_OBJECT && READABLE(bytes, size));
    REQUIRES(span_capacity > 0 && span_capacity <= MOST_SPANS &&
             WRITABLE(spans, span_capacity * sizeof(hf_span)));
    REQUIRES(writable == NULL || (writable == (const char *)bytes && span_capacity == 1));
    chunk_model = chunks_of(&parser->state);
    chunk_offset = OFFSET(bytes);
    MAY_CHANGE(parser);
    RUN(hf_read_chunks, parser, bytes, size, spans, span_capacity, writable, result);
    if (!proving) {
        HAVOC_OBJECT(spans);
    }
    if (!proving && writable != NULL) {
        HAVOC_OBJECT(writable);
    }
    ASSIGNS(result->consumed), ASSIGNS(result->span_count);
    MOVES_IN_CHUNKS();
    MAY_REFUSE_CHUNKS();
    BECOMES(parser, state.position, old_parser.state.position + result->consumed);
    KEEPS_THE_REST(parser);
    ENSURES(result->consumed <= size && result->span_count <= result->consumed &&
            result->span_count <= span_capacity);
    const size_t stop = OFFSET(bytes) + result->consumed;
    if (parser->state.phase == HF_PHASE_REFUSED) {
        ENSURES(result->consumed < size && refuses_as_chunks(parser, stop) &&
                parser->refusal.offset == parser->state.position);
    } else {
        ENSURES(follows_chunks(&parser->state, stop));
        ENSURES(result->consumed == size || parser->state.phase == HF_PHASE_TRAILERS ||
                (writable == NULL && result->span_count == span_capacity));
    }
}

END_UNCHECKED

#endif
