// message.c: every public call keeps the invariant, from any state and stream position.
#include "tests/proofs/contracts/calls.h"

#define MEMBER_OF_PARSER(member) parser->member
#define LOOP_hf_parse_at_most_1                                                                    \
    LOOP_ASSIGNS(consumed, bytes, *result, model, model_limits, delegate,                          \
                 __CPROVER_object_whole(spans), PARSER_MEMBERS(MEMBER_OF_PARSER))                  \
    INVARIANT(stays_in(&bytes, input) && consumed <= size && OFFSET(bytes) == consumed &&          \
              parser->state.position == AT_ENTRY(parser->state.position) + consumed &&             \
              is_valid(parser, bytes) &&                                                           \
              (!reads_section(&first_state) || parser->state.phase == first_state.phase))          \
    VARIANT((int)!reads_section(&parser->state), ~consumed)

static hf_state first_state; // Ghost.

#include "parser/bytes.c"
#include "parser/chunks.c"
#include "parser/message.c"

BEGIN_UNCHECKED
#include "spec/automaton.c"

hf_kernel hf_fastest_kernel(void) {
    return ANY(hf_kernel);
}

// ---- Calls that take no input ----

static bool awaits_message(const hf_parser *parser, unsigned flags) {
    const hf_response *const response = &parser->response;
    return parser->state.phase == HF_PHASE_START && parser->state.scanned == 0 &&
           parser->state.interim_count == 0 && parser->state.flags == flags &&
           response->status == 0 && !response->keep_alive &&
           response->content_length == HF_NO_LENGTH;
}

#define IS_LIMIT(member, otherwise)                                                                \
    (parser.state.limits.member == (given && limits.member != 0 ? limits.member : (otherwise)))

PROOF(hf_parser_init) {
    hf_parser parser;
    const hf_limits limits = ANY(hf_limits);
    const bool given = any_bool();
    const size_t capacity = any_size(LARGEST_OBJECT / sizeof(hf_field));
    all_fields = ANY_FIELDS(capacity);
    hf_parser_init(&parser, all_fields, capacity, given ? &limits : NULL);
    PROVE(is_valid(&parser, NULL), "the invariant holds");
    PROVE(awaits_message(&parser, HF_REQUEST_PLAIN) && parser.state.position == 0 &&
              parser.refusal.rule == HF_RULE_NONE,
          "a stream starts");
    const size_t fields = given && limits.fields != 0 ? limits.fields : 256;
    PROVE(IS_LIMIT(head_bytes, 65536) && IS_LIMIT(interim_responses, 100) &&
              IS_LIMIT(chunk_line_bytes, 4096) && IS_LIMIT(chunk_overhead_bytes, 16384) &&
              IS_LIMIT(trailer_bytes, 16384) &&
              parser.state.limits.fields == (capacity < fields ? capacity : fields),
          "the limits are those given, or the defaults");
}

// The contract of such a call, in two halves, on any valid parser.
#define FROM_ANY_STATE()                                                                           \
    const bool proving = true;                                                                     \
    hf_parser any = any_parser();                                                                  \
    hf_parser *const parser = &any;                                                                \
    const uint8_t *const held = any_input(LARGEST_OBJECT).bytes;                                   \
    REQUIRES(is_valid(parser, held));                                                              \
    MAY_CHANGE(parser);                                                                            \
    const hf_state *const old = &old_parser.state
#define STAYS_VALID(skipped)                                                                       \
    PARSER_MEMBERS(CHANGES_MEMBER), KEEPS_THE_REST(parser);                                        \
    ENSURES(is_valid(parser, held) && parser->state.position == old->position + (skipped))

static bool is_between_messages(const hf_state *state) {
    return state->phase == HF_PHASE_START && state->scanned == 0 && state->interim_count == 0;
}

PROOF(hf_expect) {
    FROM_ANY_STATE();
    const unsigned request = ANY(unsigned);
    hf_expect(parser, request);
    STAYS_VALID(0);
    const unsigned asked = request & (HF_REQUEST_HEAD | HF_REQUEST_CONNECT | HF_REQUEST_UPGRADE);
    if (old->phase == HF_PHASE_END) {
        ENSURES(
            awaits_message(parser, asked | (old_parser.response.keep_alive ? 0U : HF_FLAG_CLOSED)));
    } else if (old->phase > HF_PHASE_END) {
        ENSURES(SAME_STRUCT(*parser, old_parser));
    } else {
        ENSURES(is_between_messages(old) ? awaits_message(parser, asked | (old->flags & ~7U))
                                         : is_misuse(parser, HF_MISUSE_INSIDE_MESSAGE));
    }
}

static bool is_empty(const hf_result *result) {
    return result->consumed == 0 && result->span_count == 0 && result->section.size == 0 &&
           result->section.field_count == 0;
}

PROOF(hf_finish) {
    FROM_ANY_STATE();
    hf_result result;
    const hf_event event = hf_finish(parser, &result);
    STAYS_VALID(0);
    ENSURES(event >= HF_EVENT_END && is_progress(event, &parser->state, 0, 0) && is_empty(&result));
    if (old->phase >= HF_PHASE_END) {
        ENSURES(SAME_STRUCT(*parser, old_parser));
    } else if (old->phase == HF_PHASE_CLOSE_BODY) {
        ENSURES(event == HF_EVENT_END);
    } else {
        ENSURES(event == (is_between_messages(old) ? HF_EVENT_NO_RESPONSE : HF_EVENT_TRUNCATED));
        ENSURES(parser->response.status ==
                (old->phase == HF_PHASE_START ? 0 : old_parser.response.status));
    }
}

static uint64_t data_due(const hf_state *state) {
    const bool counted =
        state->phase == HF_PHASE_LENGTH_BODY ||
        (state->phase == HF_PHASE_CHUNKS && chunks_of(state).place == SPEC_IN_DATA);
    if (counted) {
        return state->remaining;
    }
    return state->phase == HF_PHASE_CLOSE_BODY ? HF_NO_LENGTH : 0;
}

// Whether `size` bytes of data, and no more than were due, have gone by.
static bool has_passed_data(const hf_state *state, const hf_state *old, uint64_t size) {
    if (old->phase == HF_PHASE_CLOSE_BODY) {
        return state->phase == old->phase;
    }
    const uint64_t left = old->remaining - size;
    if (old->phase == HF_PHASE_LENGTH_BODY) {
        return state->remaining == left && state->phase == (left > 0 ? old->phase : HF_PHASE_END);
    }
    return state->phase == old->phase &&
           same_chunks(chunks_of(state),
                       (spec_chunks){left > 0 ? SPEC_IN_DATA : SPEC_AT_DATA_CR, HF_RULE_NONE, 0,
                                     left, old->overhead_allowed + size});
}

PROOF(hf_skip) {
    FROM_ANY_STATE();
    const uint64_t size = ANY(uint64_t);
    ENSURES(hf_opaque_bytes(parser) == data_due(old));
    hf_skip(parser, size);
    STAYS_VALID(size <= data_due(old) ? size : 0);
    if (size == 0 || old->phase == HF_PHASE_REFUSED) {
        ENSURES(SAME_STRUCT(*parser, old_parser));
    } else if (size > data_due(old)) {
        ENSURES(is_misuse(parser, old->phase <= HF_PHASE_HEAD ? HF_MISUSE_NO_HEAD
                                                              : HF_MISUSE_BODY_TOO_LONG));
    } else {
        ENSURES(has_passed_data(&parser->state, old, size));
    }
}

// ---- Trailers ----

// Assumes: hf_text_is_word spec_text_is
PROOF(judge_trailer) {
    hf_parser parser = any_parser();
    const hf_parser before = parser;
    const hf_text name = any_input(LARGEST_SECTION);
    PROVE(judge_trailer(&parser, name_spelt_by(name), ANY(hf_text)) ==
              spec_judge_trailer(is_request(&parser.state), (spec_text){name.bytes, name.length}),
          "a trailer is judged as the specification says");
    PROVE(SAME_STRUCT(parser, before), "the parser is only read");
}

static inline bool judging_trailers(hf_parser *parser, const hf_section *section, uint32_t suspects,
                                    hf_field_judge *judge, void *context) {
    PROVE(judge == judge_trailer && context == parser, "trailers have their own judge");
    return contract_hf_judge_fields(parser, section, suspects, judge, context);
}

static inline hf_event contract_read_trailers(hf_parser *parser, const uint8_t *bytes, size_t size,
                                              hf_result *result) {
    CONTRACT(read_trailers);
    REQUIRES(parser->state.phase == HF_PHASE_TRAILERS && result->span_count == 0);
    CALL_REQUIRES(result->consumed);
    const hf_event event = RESULT(read_trailers, parser, bytes, size, result);
    READER_ENSURES();
    ENSURES(event == HF_EVENT_NEED_MORE ? parser->state.phase == HF_PHASE_TRAILERS && consumed == 0
                                        : event >= HF_EVENT_END);
    return event;
}

// Assumes: hf_read_section:reading_section hf_judge_fields:judging_trailers
PROOF(read_trailers) {
    hf_parser parser = any_parser();
    const hf_text input = any_input(LARGEST_OBJECT);
    hf_result result = {.consumed = any_size(LARGEST_OBJECT)};
    const hf_event event = contract_read_trailers(&parser, input.bytes, input.length, &result);
    PROVE(passes_on_section(&parser, event, &result), "the trailers are the automaton's");
    PROVE(section_event != HF_EVENT_HEAD ||
              (field_rule == HF_RULE_NONE
                   ? event == HF_EVENT_END && SAME_STRUCT(parser.response, after_section.response)
                   : has_refused(&parser, field_rule, after_section.state.position + refused_line)),
          "they end the message, unless one is refused");
}

// ---- Calls that parse ----

static inline hf_event contract_read_chunked_body(hf_parser *parser, const uint8_t *bytes,
                                                  size_t size, hf_span *spans, size_t span_capacity,
                                                  char *writable, hf_result *result) {
    CONTRACT(read_chunked_body);
    REQUIRES(parser->state.phase == HF_PHASE_CHUNKS && size > 0 && span_capacity > 0);
    REQUIRES(span_capacity <= MOST_SPANS && WRITABLE(spans, span_capacity * sizeof(hf_span)));
    REQUIRES(writable == NULL || (writable == (const char *)bytes && span_capacity == 1));
    CALL_REQUIRES(0);
    const hf_event event =
        RESULT(read_chunked_body, parser, bytes, size, spans, span_capacity, writable, result);
    if (!proving) {
        HAVOC_OBJECT(spans);
    }
    CALL_ENSURES(span_capacity);
    ENSURES(event != HF_EVENT_HEAD && event != HF_EVENT_INTERIM);
    ENSURES(event != HF_EVENT_NEED_MORE || parser->state.phase >= HF_PHASE_CHUNKS);
    PASSED_ON();
    return event;
}

static hf_parser after_chunks; // Ghost.
static hf_result from_chunks;

static inline void reading_chunks(hf_parser *parser, const uint8_t *bytes, size_t size,
                                  hf_span *spans, size_t span_capacity, char *writable,
                                  hf_result *result) {
    contract_hf_read_chunks(parser, bytes, size, spans, span_capacity, writable, result);
    after_chunks = *parser;
    from_chunks = *result;
}

// Assumes: hf_read_chunks:reading_chunks read_trailers
PROOF(read_chunked_body) {
    hf_parser parser = any_parser();
    const hf_text input = any_input(LARGEST_OBJECT);
    const size_t capacity = any_size(MOST_SPANS);
    hf_result result;
    delegate.calls = 0;
    const hf_event event = contract_read_chunked_body(
        &parser, input.bytes, input.length, ALLOCATE(capacity * sizeof(hf_span)), capacity,
        any_bool() ? (char *)input.bytes : NULL, &result);
    const bool trailers =
        from_chunks.span_count == 0 && after_chunks.state.phase == HF_PHASE_TRAILERS;
    PROVE(result.span_count == from_chunks.span_count &&
              (trailers ? was_passed_on(&parser, event, from_chunks.consumed, input.length)
                        : SAME_STRUCT(parser, after_chunks)),
          "data comes first, and then the trailers");
    PROVE(event != HF_EVENT_END || ends_at(&result.section, input.bytes, result.consumed),
          "the trailers are reported");
}

static inline hf_event contract_hf_parse(hf_parser *parser, const void *input, size_t size,
                                         hf_span *spans, size_t span_capacity, hf_result *result) {
    CONTRACT(hf_parse);
    const uint8_t *const bytes = input;
    REQUIRES(span_capacity <= MOST_SPANS && WRITABLE(spans, span_capacity * sizeof(hf_span)));
    CALL_REQUIRES(0);
    const hf_event event = RESULT(hf_parse, parser, input, size, spans, span_capacity, result);
    if (!proving) {
        HAVOC_OBJECT(spans);
    }
    CALL_ENSURES(span_capacity);
    const hf_state *const old = &old_parser.state;
    const bool in_body = !reads_section(old) && old->phase < HF_PHASE_END;
    ENSURES(in_body ? event != HF_EVENT_HEAD && event != HF_EVENT_INTERIM : event != HF_EVENT_BODY);
    ENSURES(!in_body || span_capacity > 0 || is_misuse(parser, HF_MISUSE_NO_ROOM));
    ENSURES(!in_body || event != HF_EVENT_NEED_MORE || parser->state.phase > HF_PHASE_HEAD);
    ENSURES(old->phase < HF_PHASE_END || (SAME_STRUCT(*parser, old_parser) && is_empty(result)));
    PASSED_ON();
    return event;
}

// Assumes: hf_read_response_head read_trailers read_chunked_body
PROOF(hf_parse) {
    hf_parser parser = any_parser();
    const hf_parser before = parser;
    const hf_text input = any_input(LARGEST_OBJECT);
    const size_t capacity = any_size(MOST_SPANS);
    hf_span *const spans = ALLOCATE(capacity * sizeof(hf_span));
    hf_result result;
    const hf_state *const old = &before.state;
    delegate.calls = 0;
    const hf_event event =
        contract_hf_parse(&parser, input.bytes, input.length, spans, capacity, &result);
    if (old->phase >= HF_PHASE_END || (capacity == 0 && !reads_section(old))) {
        return;
    }
    if (input.length == 0 && !reads_section(old)) {
        PROVE(SAME_STRUCT(parser, before), "with no input, a body waits");
    } else if (reads_section(old) || old->phase == HF_PHASE_CHUNKS) {
        PROVE(was_passed_on(&parser, event, 0, input.length) &&
                  SAME_STRUCT(delegate.before, before),
              "a section, or chunks, go to their reader");
    } else {
        const uint64_t size = data_due(old) < input.length ? data_due(old) : input.length;
        PROVE(result.span_count == 1 && result.consumed == size && spans[0].size == size &&
                  spans[0].bytes == (const char *)input.bytes &&
                  has_passed_data(&parser.state, old, size),
              "a plain body is all that is due");
    }
}

// Assumes: hf_parse read_chunked_body
PROOF(hf_parse_in_place) {
    const bool proving = true;
    hf_parser any = any_parser();
    hf_parser *const parser = &any;
    const size_t size = any_input(LARGEST_OBJECT).length;
    const uint8_t *const bytes = watched_input;
    hf_span body;
    hf_result *const result = &(hf_result){0};
    delegate.calls = 0;
    CALL_REQUIRES(0);
    const hf_event event = hf_parse_in_place(parser, (void *)bytes, size, &body, result);
    CALL_ENSURES(1);
    ENSURES(was_passed_on(parser, event, 0, size) && SAME_STRUCT(delegate.before, old_parser));
}

static size_t most_data; // Ghost.

static inline hf_event parsing_part(hf_parser *parser, const void *input, size_t size,
                                    hf_span *spans, size_t span_capacity, hf_result *result) {
    const hf_event event = contract_hf_parse(parser, input, size, spans, span_capacity, result);
    PROVE(event != HF_EVENT_BODY || size <= most_data, "no more data is shown than was asked for");
    return event;
}

// Assumes: hf_parse:parsing_part
PROOF(hf_parse_at_most) {
    const bool proving = true;
    hf_parser any = any_parser();
    hf_parser *const parser = &any;
    const size_t size = any_input(LARGEST_OBJECT).length;
    const uint8_t *const bytes = watched_input;
    const size_t capacity = any_size(MOST_SPANS);
    hf_span *const spans = ALLOCATE(capacity * sizeof(hf_span));
    hf_result *const result = &(hf_result){0};
    first_state = parser->state;
    most_data = ANY(size_t);
    CALL_REQUIRES(0);
    const hf_event event =
        hf_parse_at_most(parser, bytes, size, most_data, spans, capacity, result);
    CALL_ENSURES(capacity);
}
END_UNCHECKED
