// Contracts for the two start lines, and for a whole section, which may come in pieces.
#ifndef TESTS_PROOFS_CONTRACTS_SECTIONS_H
#define TESTS_PROOFS_CONTRACTS_SECTIONS_H

#include "parser/request.h"
#include "tests/proofs/contracts/lines.h"

BEGIN_UNCHECKED

#define HAS_BYTES(bytes, size) ((size) <= LARGEST_OBJECT && ((size) == 0 || READABLE(bytes, size)))

static inline bool is_request(const hf_state *state) {
    return state->flags & HF_FLAG_REQUEST;
}

static inline spec_section_limits limits_for(const hf_state *state) {
    const bool trailers = state->phase == HF_PHASE_TRAILERS;
    return (spec_section_limits){trailers ? state->limits.trailer_bytes : state->limits.head_bytes,
                                 state->limits.fields, trailers,
                                 state->interim_count < state->limits.interim_responses};
}

static inline bool model_has_limits_of(const hf_state *state) {
    const spec_section_limits limits = limits_for(state);
    return model_limits.size == limits.size && model_limits.fields == limits.fields &&
           model_limits.trailers == limits.trailers &&
           model_limits.interim_allowed == limits.interim_allowed;
}

// What holds in every phase.
static inline bool has_good_limits(const hf_state *state) {
    return has_fields(state) && state->limits.head_bytes > 0 && state->limits.trailer_bytes > 0 &&
           state->interim_count <= state->limits.interim_responses;
}

// ---- Start lines ----

static spec_section start_line; // Ghost: the automaton, at the end of one.

static inline uint64_t version_offset(const hf_state *state) {
    return (uint64_t)state->method_length + state->target_length + 2;
}

// Whether the automaton is where the reader of a request line is. Its steps are 0, 1 and 2.
static inline bool model_is_in_request_line(const hf_state *state) {
    const uint32_t next = state->scanned;
    const uint32_t method = state->method_length;
    return model.rule == HF_RULE_NONE && model.size == next && model.fields == 0 &&
           model.version_bytes == 0 && model.unlike_preface == (next > preface_bytes) &&
           (state->step == 0 ? model.place == (next == 0 ? SPEC_AT_METHOD : SPEC_IN_METHOD)
            : state->step == 1
                ? method > 0 && method < next &&
                      model.place == (next == method + 1 ? SPEC_AT_TARGET : SPEC_IN_TARGET)
                : state->step == 2 && method > 0 && state->target_length > 0 &&
                      next == version_offset(state) && model.place == SPEC_IN_VERSION);
}

// Whether the parser has what the automaton read in a start line that ends by `end`.
static inline bool has_start_line(const hf_parser *parser, uint32_t end) {
    const hf_state *const state = &parser->state;
    const unsigned status = parser->response.status;
    return parser->response.minor_version == start_line.minor_version &&
           start_line.minor_version <= 1 &&
           (is_request(state)
                ? state->method_length > 0 && state->target_length > 0 &&
                      version_offset(state) + 8 <= end
                : status == start_line.status && status >= 100 && status <= 999 &&
                      (status >= 200 || status == 101 || model_limits.interim_allowed));
}

// The contract of each hf_start_line_reader, in two halves: before the call, and after it.
#define START_LINE_REQUIRES()                                                                      \
    const hf_state *const state = &parser->state;                                                  \
    REQUIRES(state->phase == HF_PHASE_START && has_good_limits(state));                            \
    REQUIRES(model_has_limits_of(state) && state->field_count == 0);                               \
    REQUIRES(size > 0 && size <= LARGEST_SECTION && size <= model_limits.size);                    \
    REQUIRES(state->scanned <= size && READABLE(bytes, size));                                     \
    MAY_CHANGE(parser)
#define START_LINE_ENSURES(is_resumable)                                                           \
    ASSIGNS(model), ASSIGNS(ahead), ASSIGNS(start_line);                                           \
    CHANGES(parser, state.phase), CHANGES(parser, state.scanned), CHANGES(parser, state.step);     \
    CHANGES(parser, response.minor_version);                                                       \
    if (state->phase == HF_PHASE_REFUSED) {                                                        \
        REFUSES();                                                                                 \
        ENSURES(refusal_is_the_models(parser));                                                    \
    } else if (state->phase == HF_PHASE_HEAD) {                                                    \
        ENSURES(state->scanned < size && model_is_at(bytes, state->scanned, state->step, 0));      \
        ENSURES(has_start_line(parser, state->scanned));                                           \
    } else {                                                                                       \
        ENSURES(state->phase == HF_PHASE_START && is_reading(ahead) && ahead.size == size);        \
        ENSURES(is_request(state) ? is_in_request_line(ahead) : ahead.place == SPEC_IN_STATUS);    \
        ENSURES(state->scanned > 0 && state->scanned <= size && (is_resumable));                   \
    }                                                                                              \
    KEEPS_THE_REST(parser)

// ---- Sections ----

// What holds between calls while a section is awaited, or is held at `bytes`.
static inline bool is_in_section(const hf_state *state, const uint8_t *bytes) {
    if (state->scanned == 0) {
        return state->field_count == 0 &&
               (state->phase == HF_PHASE_START
                    ? state->step == 0
                    : state->phase == HF_PHASE_TRAILERS && state->step == HF_AT_LINE_START);
    }
    if (!model_has_limits_of(state) || state->scanned > model_limits.size) {
        return false;
    }
    if (state->phase == HF_PHASE_START) {
        return state->field_count == 0 && (!is_request(state) || model_is_in_request_line(state));
    }
    return (state->phase == HF_PHASE_HEAD || state->phase == HF_PHASE_TRAILERS) &&
           model_is_at(bytes, state->scanned, state->step, state->field_count);
}

static inline bool is_misuse(const hf_parser *parser, hf_misuse misuse) {
    return parser->state.phase == HF_PHASE_REFUSED && !parser->response.keep_alive &&
           parser->refusal.rule == HF_RULE_CALLER_MISUSE && parser->refusal.misuse == misuse &&
           parser->refusal.offset == parser->state.position;
}

static inline hf_event contract_hf_read_section(hf_parser *parser, const uint8_t *bytes,
                                                size_t size, hf_section *section,
                                                uint32_t *suspects,
                                                hf_start_line_reader *read_start_line) {
    CONTRACT(hf_read_section);
    const hf_state *const state = &parser->state;
    const bool trailers = read_start_line == NULL;
    REQUIRES(trailers == (state->phase == HF_PHASE_TRAILERS));
    REQUIRES(trailers || (read_start_line == hf_read_request_line) == is_request(state));
    REQUIRES(HAS_BYTES(bytes, size) && has_good_limits(state));
    REQUIRES(size <= state->scanned || is_in_section(state, bytes));
    MAY_CHANGE(parser);
    const bool grew = size > state->scanned;
    model_limits = grew ? limits_for(state) : model_limits;
    const hf_event event =
        RESULT(hf_read_section, parser, bytes, size, section, suspects, read_start_line);
    if (!grew) {
        ENSURES(event == (size < old_parser.state.scanned ? HF_EVENT_REFUSED : HF_EVENT_NEED_MORE));
        if (event == HF_EVENT_REFUSED) {
            REFUSES(), CHANGES(parser, refusal.misuse);
            ENSURES(is_misuse(parser, HF_MISUSE_INPUT_SHRANK));
        }
        KEEPS_THE_REST(parser);
        return event;
    }
    if (proving) {
        look_ahead(bytes, size); // The byte past the limit.
    } else {
        HAVOC_OBJECT(all_fields);
    }
    ASSIGNS(model), ASSIGNS(ahead), ASSIGNS(start_line), ASSIGNS(watched_line), ASSIGNS(*suspects);
    CHANGES(parser, state.phase), CHANGES(parser, state.scanned), CHANGES(parser, state.step);
    CHANGES(parser, state.field_count);
    if (!trailers) {
        CHANGES(parser, response.minor_version);
        CHANGES(parser, state.method_length), CHANGES(parser, state.target_length);
    }
    if (!trailers && !is_request(state)) {
        CHANGES(parser, response.status);
    }
    // Without HEAD, callers do not read the section.
    if (event == HF_EVENT_HEAD || !proving) {
        SETS(section->bytes, (const char *)bytes), SETS(section->fields, all_fields);
    }
    ASSIGNS(section->size), ASSIGNS(section->field_count);
    if (event == HF_EVENT_HEAD) {
        ENSURES(state->phase == (trailers ? HF_PHASE_TRAILERS : HF_PHASE_HEAD));
        ENSURES(section_is_the_models(section, bytes, size));
        ENSURES(section_has_its_fields(section, bytes, *suspects));
        ENSURES(trailers || has_start_line(parser, section->size - 2));
    } else if (event == HF_EVENT_REFUSED) {
        REFUSES();
        ENSURES(refusal_is_the_models(parser));
    } else {
        ENSURES(event == HF_EVENT_NEED_MORE && is_reading(ahead) && ahead.size == size);
        ENSURES(size <= model_limits.size && state->scanned <= size);
        ENSURES(is_in_section(state, bytes) && trailers == (state->phase == HF_PHASE_TRAILERS));
    }
    KEEPS_THE_REST(parser);
    return event;
}

// ---- For harnesses ----

static inline hf_parser any_parser(void) {
    hf_parser parser = ANY(hf_parser);
    parser.response.keep_alive = any_bool();
    const size_t count = any_size(MOST_FIELDS);
    parser.state.fields = all_fields = ANY_FIELDS(count);
    parser.state.limits.fields = (uint32_t)count;
    any_model();
    return parser;
}

static inline hf_text any_input(size_t mask) {
    const size_t size = any_size(mask);
    return (hf_text){any_watched_input(size, mask), size};
}

END_UNCHECKED

#endif
