// The invariant, what every call to parse ensures, and the readers of heads and trailers.
#ifndef TESTS_PROOFS_CONTRACTS_CALLS_H
#define TESTS_PROOFS_CONTRACTS_CALLS_H

#include "tests/proofs/contracts/chunks.h"
#include "tests/proofs/contracts/framing.h"

BEGIN_UNCHECKED

static inline bool reads_section(const hf_state *state) {
    return state->phase <= HF_PHASE_HEAD || state->phase == HF_PHASE_TRAILERS;
}

static inline bool holds_first_cr(const hf_state *state, const uint8_t *held) {
    return state->phase == HF_PHASE_START && is_request(state) && !(state->flags & HF_FLAG_CRLF) &&
           state->scanned == 1 && state->step == 0 && state->field_count == 0 && held[0] == '\r';
}

// THE INVARIANT: true between any two calls. `held` is where the unconsumed bytes are.
static inline bool is_valid(const hf_parser *parser, const uint8_t *held) {
    const hf_state *const state = &parser->state;
    return has_good_limits(state) && state->phase <= HF_PHASE_NO_RESPONSE &&
           IMPLIES(reads_section(state),
                   holds_first_cr(state, held) || is_in_section(state, held)) &&
           IMPLIES(state->phase == HF_PHASE_LENGTH_BODY, state->remaining > 0) &&
           IMPLIES(state->phase == HF_PHASE_CHUNKS, is_in_chunks(state)) &&
           IMPLIES(state->phase >= HF_PHASE_REFUSED, !parser->response.keep_alive);
}

// Whether a call has done something, or has no more to do until more input comes.
static inline bool is_progress(hf_event event, const hf_state *state, size_t consumed,
                               size_t size) {
    if (event == HF_EVENT_NEED_MORE) {
        return state->phase < HF_PHASE_END &&
               (consumed == size ||
                (reads_section(state) && size - consumed <= limits_for(state).size));
    }
    return event <= HF_EVENT_BODY ? consumed > 0
                                  : event <= HF_EVENT_NO_RESPONSE &&
                                        state->phase == HF_PHASE_END + (event - HF_EVENT_END);
}

// Whether the section that is reported ends where the consumed bytes do.
static inline bool ends_at(const hf_section *section, const uint8_t *bytes, size_t consumed) {
    return SAME_OBJECT(section->bytes, bytes) && section->size <= consumed &&
           OFFSET(section->bytes) == OFFSET(bytes) + consumed - section->size &&
           section->fields == all_fields;
}

// Everything but the field array's address, the limits and the kernel.
#define PARSER_MEMBERS(each)                                                                       \
    each(response), each(refusal), each(state.position), each(state.remaining),                    \
        each(state.overhead_allowed), each(state.scanned), each(state.field_count),                \
        each(state.interim_count), each(state.method_length), each(state.target_length),           \
        each(state.phase), each(state.step), each(state.flags)
#define CHANGES_MEMBER(member) CHANGES(parser, member)

// The contract of a call to parse, in two halves. `earlier` bytes were consumed before `bytes`.
#define CALL_REQUIRES(earlier)                                                                     \
    REQUIRES(HAS_BYTES(bytes, size) && is_valid(parser, bytes));                                   \
    const size_t consumed_earlier = (earlier);                                                     \
    MAY_CHANGE(parser)
#define CALL_ENSURES(span_capacity)                                                                \
    PARSER_MEMBERS(CHANGES_MEMBER), KEEPS_THE_REST(parser);                                        \
    ASSIGNS(model), ASSIGNS(model_limits), ASSIGNS(result->section), ASSIGNS(result->span_count);  \
    const size_t consumed = WITNESS(result->consumed - consumed_earlier);                          \
    SETS(result->consumed, consumed_earlier + consumed);                                           \
    ENSURES(consumed <= size && parser->state.position == old_parser.state.position + consumed);   \
    ENSURES(is_valid(parser, bytes + consumed));                                                   \
    ENSURES(is_progress(event, &parser->state, consumed, size));                                   \
    ENSURES(result->span_count <= (span_capacity) &&                                               \
            (result->span_count > 0) == (event == HF_EVENT_BODY));                                 \
    ENSURES(IMPLIES(event == HF_EVENT_HEAD || event == HF_EVENT_INTERIM ||                         \
                        (event == HF_EVENT_END && reads_section(&old_parser.state)),               \
                    ends_at(&result->section, bytes, consumed)))

// ---- For the proofs of the three readers ----

// Ghost: what hf_read_section gave.
static hf_event section_event;
static hf_parser after_section;

static inline hf_event reading_section(hf_parser *parser, const uint8_t *bytes, size_t size,
                                       hf_section *section, uint32_t *suspects,
                                       hf_start_line_reader *read_start_line) {
    section_event =
        contract_hf_read_section(parser, bytes, size, section, suspects, read_start_line);
    after_section = *parser;
    return section_event;
}

static inline bool has_refused(const hf_parser *parser, hf_rule rule, uint64_t offset) {
    return parser->state.phase == HF_PHASE_REFUSED && parser->refusal.rule == rule &&
           parser->refusal.offset == offset;
}

// Whether the parser has accepted just the automaton's section, or else done as hf_read_section
// did.
static inline bool passes_on_section(const hf_parser *parser, hf_event event,
                                     const hf_result *result) {
    if (section_event != HF_EVENT_HEAD) {
        return event == section_event && SAME_STRUCT(*parser, after_section);
    }
    return event == HF_EVENT_REFUSED ||
           (result->section.size == ahead.size && result->section.field_count == ahead.fields &&
            parser->state.position == after_section.state.position + ahead.size);
}

// Whether the parser awaits the body that this framing and `said` call for.
static inline bool starts_body(const hf_parser *parser, hf_framing framing) {
    const hf_state *const state = &parser->state;
    const spec_chunks chunks = {.allowance = state->limits.chunk_overhead_bytes};
    if (framing == HF_FRAMING_CHUNKED) {
        return is_in_chunks(state) && same_chunks(chunks_of(state), chunks);
    }
    if (framing == HF_FRAMING_LENGTH && said.length > 0) {
        return state->phase == HF_PHASE_LENGTH_BODY && state->remaining == said.length;
    }
    return state->phase == (framing == HF_FRAMING_CLOSE      ? HF_PHASE_CLOSE_BODY
                            : framing == HF_FRAMING_SWITCHED ? HF_PHASE_SWITCHED
                                                             : HF_PHASE_END);
}

static inline bool reports(const hf_response *response, hf_framing framing, bool keep_alive) {
    return response->framing == framing && response->keep_alive == keep_alive &&
           response->minor_version == start_line.minor_version &&
           response->content_length == (said.has_length ? said.length : HF_NO_LENGTH);
}

// ---- For their callers ----

// Ghost: the last call that was passed on to a function whose own proof says what it does.
static struct {
    unsigned calls;
    hf_parser before;
    size_t offset, size;
    hf_event event;
    hf_parser after;
} delegate;

#define PASSED_ON()                                                                                \
    (proving ? (void)0                                                                             \
             : (void)(delegate = (__typeof__(delegate)){delegate.calls + 1, old_parser,            \
                                                        OFFSET(bytes), size, event, *parser}))

// Whether the input, from `offset`, went to one such function, whose outcome stands.
static inline bool was_passed_on(const hf_parser *parser, hf_event event, size_t offset,
                                 size_t size) {
    return delegate.calls == 1 && delegate.offset == offset && delegate.size == size - offset &&
           delegate.event == event && SAME_STRUCT(delegate.after, *parser);
}

#define READER_ENSURES()                                                                           \
    CALL_ENSURES(0);                                                                               \
    ENSURES(event <= HF_EVENT_REFUSED && event != HF_EVENT_SWITCHED);                              \
    PASSED_ON()

static inline hf_event contract_hf_read_response_head(hf_parser *parser, const uint8_t *bytes,
                                                      size_t size, hf_result *result) {
    CONTRACT(hf_read_response_head);
    REQUIRES(parser->state.phase <= HF_PHASE_HEAD && result->consumed == 0 &&
             result->span_count == 0);
    CALL_REQUIRES(0);
    const hf_event event = RESULT(hf_read_response_head, parser, bytes, size, result);
    READER_ENSURES();
    ENSURES(event != HF_EVENT_END && (event != HF_EVENT_NEED_MORE || consumed == 0));
    return event;
}

END_UNCHECKED

#endif
