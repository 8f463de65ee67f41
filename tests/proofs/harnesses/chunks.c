// chunks.c: a chunked body is read as the automaton reads it, and what is reported is its data.
#include "tests/proofs/contracts/chunks.h"

BEGIN_UNCHECKED
#include "spec/automaton.c"

// ---- The automaton moves forward only by these two functions. ----

static uint32_t line_limit;
static size_t input_end;
// The runs of data that it has taken, and the last of them.
static struct {
    size_t count, offset, size;
} runs;

static void feed_chunk_byte(void) {
    PROVE(chunk_offset < input_end && chunk_model.rule == HF_RULE_NONE &&
              chunk_model.place != SPEC_IN_DATA && chunk_model.place < SPEC_PAST_CHUNKS,
          "the automaton awaits a byte that is not data");
    chunk_model = spec_chunk_step(chunk_model, line_limit, watched_input[chunk_offset]);
    chunk_offset++;
}

// The proof of hf_pass_chunk_data shows, by induction, that this is `size` steps.
static spec_chunks after_data(spec_chunks chunks, uint64_t size) {
    chunks.size -= size;
    chunks.allowance += size;
    chunks.place = chunks.size > 0 ? SPEC_IN_DATA : SPEC_AT_DATA_CR;
    return chunks;
}

static void feed_data(size_t size) {
    PROVE(chunk_model.rule == HF_RULE_NONE && chunk_model.place == SPEC_IN_DATA && size > 0 &&
              size <= chunk_model.size && size <= input_end - chunk_offset,
          "the automaton awaits that much data");
    runs = (__typeof__(runs)){runs.count + 1, chunk_offset, size};
    chunk_model = after_data(chunk_model, size);
    chunk_offset += size;
}

// ---- What the loops keep true ----

static bool is_within_input(const uint8_t *pointer, size_t start) {
    return SAME_OBJECT(pointer, watched_input) && start <= OFFSET(pointer) &&
           OFFSET(pointer) <= input_end;
}

// The last size line's LF is read a moment before the phase changes.
static bool follows_size_line(const hf_state *state, size_t offset) {
    if (chunk_model.place == SPEC_PAST_CHUNKS) {
        return chunk_offset == offset && chunk_model.rule == HF_RULE_NONE &&
               chunks_of(state).place == SPEC_IN_DATA && state->remaining == 0;
    }
    return follows_chunks(state, offset) && chunk_model.place <= SPEC_IN_DATA;
}

static bool is_in_short_size(size_t start, size_t size, uint64_t allowance) {
    const uint32_t digits = chunk_model.line_bytes;
    return digits >= 1 && digits <= 7 && chunk_offset == start + digits &&
           size >> digits * 4 == 0 &&
           same_chunks(chunk_model,
                       (spec_chunks){SPEC_IN_SIZE, HF_RULE_NONE, digits, size, allowance});
}

static bool follows_or_refuses(const hf_parser *parser, const uint8_t *bytes, size_t offset) {
    if (parser->state.phase != HF_PHASE_REFUSED) {
        return follows_chunks(&parser->state, offset);
    }
    return offset < input_end && refuses_as_chunks(parser, offset) &&
           parser->refusal.offset == parser->state.position + (offset - OFFSET(bytes));
}

// One run is watched as one byte is.
static size_t watched_run;
static struct {
    size_t offset, size;
} watched_data;

static bool spans_are_runs(const hf_span *spans, size_t count) {
    return count == runs.count &&
           (watched_run >= count || (SAME_OBJECT(spans[watched_run].bytes, watched_input) &&
                                     OFFSET(spans[watched_run].bytes) == watched_data.offset &&
                                     spans[watched_run].size == watched_data.size));
}

// The runs, laid end to end from the start of the first, and where that puts the watched byte.
static struct {
    size_t start, end;
    bool has_watched;
    size_t watched_at;
} body;

static void note_run(void) {
    if (runs.count - 1 == watched_run) {
        watched_data = (__typeof__(watched_data)){runs.offset, runs.size};
    }
    if (runs.count == 1) {
        body.start = body.end = runs.offset;
    }
    if (runs.offset <= watched && watched < runs.offset + runs.size) {
        body.has_watched = true;
        body.watched_at = body.end + (watched - runs.offset);
    }
    body.end += runs.size;
}

// The call has consumed from `start` to `next`.
static bool span_is_body(const hf_span *span, size_t count, size_t start, size_t next) {
    const bool unconsumed = watched < start || (next <= watched && watched < input_end);
    if (unconsumed && watched_input[watched] != watched_byte) {
        return false;
    }
    if (runs.count == 0) {
        return count == 0 && !body.has_watched;
    }
    return count == 1 && start <= body.start && body.start < body.end && body.end <= next &&
           SAME_OBJECT(span->bytes, watched_input) && OFFSET(span->bytes) == body.start &&
           span->size == body.end - body.start &&
           (!body.has_watched || (body.start <= body.watched_at && body.watched_at < body.end &&
                                  watched_input[body.watched_at] == watched_byte));
}

// A memmove within the input, of which two bytes are followed. The rest become any.
static void *move_bytes(void *to, const void *from, size_t size) {
    PROVE(SAME_OBJECT(to, watched_input) && SAME_OBJECT(from, to) && WRITABLE(to, size) &&
              READABLE(from, size),
          "memmove stays in bounds");
#define BYTE_FOR(at)                                                                               \
    watched_input[(at) - OFFSET(to) < size ? (at) - OFFSET(to) + OFFSET(from) : (at)]
    const uint8_t first = BYTE_FOR(watched);
    const uint8_t second = BYTE_FOR(body.watched_at);
    HAVOC_OBJECT(to);
    ASSUME(watched >= input_end || watched_input[watched] == first);
    ASSUME(body.watched_at >= input_end || watched_input[body.watched_at] == second);
    return to;
}
END_UNCHECKED

#ifdef PROOF_BITS
#define __builtin_memmove move_bytes
#endif

#ifdef PROVING_read_size_line
#define LOOP_read_size_line_1                                                                      \
    LOOP_ASSIGNS(step, *next, state->step, state->scanned, state->remaining,                       \
                 state->overhead_allowed, chunk_model, chunk_offset)                               \
    INVARIANT(stays_in(next, watched_input) && is_within_input(*next, AT_ENTRY(chunk_offset)) &&   \
              step == state->step && follows_size_line(state, OFFSET(*next)) &&                    \
              (step != HF_DATA || chunk_offset > AT_ENTRY(chunk_offset)))                          \
    VARIANT(~chunk_offset)
#define ROUND_read_size_line_1 feed_chunk_byte();
#endif

#ifdef PROVING_take_plain_chunk
#define LOOP_take_plain_chunk_1                                                                    \
    LOOP_ASSIGNS(after, size, chunk_model, chunk_offset)                                           \
    INVARIANT(stays_in(&after, watched_input) && OFFSET(after) == chunk_offset &&                  \
              is_in_short_size(OFFSET(start), size, AT_ENTRY(chunk_model.allowance)))              \
    VARIANT(~chunk_offset)
#define ROUND_take_plain_chunk_1 feed_chunk_byte();
#endif

#define STEPPED                                                                                    \
    parser->state.phase, parser->state.step, parser->state.scanned, parser->state.field_count,     \
        parser->state.remaining, parser->state.overhead_allowed, parser->refusal.rule,             \
        parser->refusal.offset, parser->response.keep_alive, chunk_model, chunk_offset, runs
#define UNREFUSED                                                                                  \
    (parser->refusal.rule == AT_ENTRY(parser->refusal.rule) &&                                     \
     parser->refusal.offset == AT_ENTRY(parser->refusal.offset) &&                                 \
     parser->response.keep_alive == AT_ENTRY(parser->response.keep_alive))

#ifdef PROVING_step_to_data
#define LOOP_step_to_data_1                                                                        \
    LOOP_ASSIGNS(*next, *data, STEPPED)                                                            \
    INVARIANT(stays_in(next, watched_input) && is_within_input(*next, AT_ENTRY(chunk_offset)) &&   \
              follows_or_refuses(parser, bytes, OFFSET(*next)) &&                                  \
              runs.count == AT_ENTRY(runs.count) &&                                                \
              (state->phase == HF_PHASE_REFUSED || UNREFUSED))                                     \
    VARIANT(~chunk_offset)
#define ROUND_step_to_data_1                                                                       \
    if (state->step > HF_DATA) {                                                                   \
        feed_chunk_byte();                                                                         \
    }
#endif

#ifdef PROVING_hf_read_chunks
#define READS_CHUNKS(changed, condition)                                                           \
    LOOP_ASSIGNS(next, count, data, __CPROVER_object_whole(spans), changed, STEPPED)               \
    INVARIANT(is_within_input(next, OFFSET(bytes)) && parser->state.phase == HF_PHASE_CHUNKS &&    \
              follows_chunks(&parser->state, OFFSET(next)) && UNREFUSED &&                         \
              count <= span_capacity && runs.count <= OFFSET(next) - OFFSET(bytes) && (condition)) \
    VARIANT(~chunk_offset)
#ifdef IN_PLACE
#define CHANGED body, watched_data, __CPROVER_object_whole(writable)
#define LOOP_hf_read_chunks_1                                                                      \
    READS_CHUNKS(CHANGED, span_is_body(spans, count, OFFSET(bytes), OFFSET(next)))
#else
#define CHANGED body, watched_data
#define LOOP_hf_read_chunks_1 READS_CHUNKS(CHANGED, spans_are_runs(spans, count))
#endif
#define ROUND_hf_read_chunks_1 note_run();
#endif

#include "parser/bytes.c"
#include "parser/chunks.c"

BEGIN_UNCHECKED

static bool is_rest_of_input(const uint8_t *next, const uint8_t *end) {
    return is_within_input(next, 0) && chunk_offset == OFFSET(next) &&
           SAME_OBJECT(end, watched_input) && OFFSET(end) == input_end;
}

static hf_rule contract_read_size_line(hf_state *state, const uint8_t **next, const uint8_t *end) {
    CONTRACT(read_size_line);
    const size_t start = chunk_offset;
    REQUIRES(is_rest_of_input(*next, end) && start < input_end);
    REQUIRES(state->limits.chunk_line_bytes == line_limit && state->phase == HF_PHASE_CHUNKS);
    REQUIRES(follows_chunks(state, start) && chunk_model.place < SPEC_IN_DATA);
    MAY_CHANGE(state);
    const hf_rule rule = RESULT(read_size_line, state, next, end);
    CHANGES(state, phase), CHANGES(state, step), CHANGES(state, scanned);
    CHANGES(state, field_count), CHANGES(state, remaining), CHANGES(state, overhead_allowed);
    KEEPS_THE_REST(state);
    ASSIGNS(chunk_model), ASSIGNS(chunk_offset);
    ENSURES(start < chunk_offset && chunk_offset <= input_end && rule == chunk_model.rule);
    SETS(*next, watched_input + (chunk_offset - (rule != HF_RULE_NONE)));
    ENSURES(rule != HF_RULE_NONE || follows_chunks(state, chunk_offset));
    return rule;
}

// After a call that reported the automaton's one new run of data.
#define REPORTS_RUN(span)                                                                          \
    (ASSIGNS(runs),                                                                                \
     ENSURES(runs.count == old_count + 1 && start <= runs.offset && runs.offset < chunk_offset &&  \
             runs.size > 0 && runs.size <= chunk_offset - runs.offset),                            \
     SETS((span)->bytes, (const char *)watched_input + runs.offset),                               \
     SETS((span)->size, runs.size))

static bool contract_take_plain_chunk(const uint8_t **line, const uint8_t *end, hf_span *span) {
    CONTRACT(take_plain_chunk);
    const size_t start = chunk_offset;
    const size_t old_count = runs.count;
    spec_chunks between = {.place = SPEC_AT_SIZE, .allowance = chunk_model.allowance};
    REQUIRES(is_rest_of_input(*line, end) && same_chunks(chunk_model, between) && line_limit >= 9);
    if (proving && start < input_end) {
        feed_chunk_byte();
    }
    const bool taken = RESULT(take_plain_chunk, line, end, span);
    ASSIGNS(*span);
    if (taken) {
        if (proving) {
            feed_chunk_byte(), feed_chunk_byte();
            feed_data(span->size);
            feed_chunk_byte(), feed_chunk_byte();
        }
        ASSIGNS(chunk_model), ASSIGNS(chunk_offset);
        ENSURES(chunk_offset <= input_end);
        REPORTS_RUN(span);
        between.allowance += runs.size;
        ENSURES(same_chunks(chunk_model, between));
    } else { // It goes back, as the parser does.
        chunk_model = between;
        chunk_offset = start;
    }
    SETS(*line, watched_input + chunk_offset);
    return taken;
}

static bool contract_step_to_data(hf_parser *parser, const uint8_t *bytes, const uint8_t **next,
                                  const uint8_t *end, hf_span *data) {
    CONTRACT(step_to_data);
    const hf_state *const state = &parser->state;
    const size_t start = chunk_offset;
    const size_t old_count = runs.count;
    REQUIRES(is_rest_of_input(*next, end) && is_within_input(bytes, 0) && OFFSET(bytes) <= start);
    REQUIRES(state->limits.chunk_line_bytes == line_limit && state->phase == HF_PHASE_CHUNKS);
    REQUIRES(follows_chunks(state, start));
    MAY_CHANGE(parser);
    const bool found = RESULT(step_to_data, parser, bytes, next, end, data);
    if (proving && found && runs.count == old_count) {
        feed_data(data->size);
    }
    MOVES_IN_CHUNKS();
    MAY_REFUSE_CHUNKS();
    KEEPS_THE_REST(parser);
    const size_t stop = WITNESS(OFFSET(*next));
    ENSURES(start <= stop && stop <= input_end && follows_or_refuses(parser, bytes, stop));
    SETS(*next, watched_input + stop);
    ASSIGNS(*data);
    if (found) {
        ENSURES(state->phase == HF_PHASE_CHUNKS);
        REPORTS_RUN(data);
    } else {
        ASSIGNS(runs);
        ENSURES(runs.count == old_count && (stop == input_end || state->phase != HF_PHASE_CHUNKS));
    }
    return found;
}

static hf_parser any_parser_in_chunks(void) {
    hf_parser parser = ANY(hf_parser);
    parser.response.keep_alive = any_bool();
    line_limit = parser.state.limits.chunk_line_bytes;
    chunk_model = chunks_of(&parser.state);
    input_end = any_size(LARGEST_OBJECT);
    any_watched_input(input_end, LARGEST_OBJECT);
    chunk_offset = any_size(LARGEST_OBJECT);
    ASSUME(chunk_offset <= input_end);
    runs.count = 0;
    body.has_watched = false;
    return parser;
}

END_UNCHECKED

// And the two other functions that stand beside hf_read_chunks.
PROOF(hf_pass_chunk_data) {
    hf_state state = any_parser_in_chunks().state;
    hf_state started = state;
    hf_start_chunks(&started);
    PROVE(is_in_chunks(&started) &&
              same_chunks(chunks_of(&started),
                          (spec_chunks){.allowance = state.limits.chunk_overhead_bytes}),
          "a body starts as the automaton does");

    ASSUME(is_in_chunks(&state));
    const uint64_t due = hf_chunk_data_due(&state);
    PROVE(due == (chunk_model.place == SPEC_IN_DATA ? chunk_model.size : 0), "data is due");
    const uint64_t size = any_size(INT32_MAX);
    ASSUME(size > 0 && size <= due);
    const spec_chunks before = after_data(chunk_model, size - 1);
    PROVE(same_chunks(after_data(chunk_model, 0), chunk_model) && before.place == SPEC_IN_DATA &&
              same_chunks(spec_chunk_step(before, line_limit, ANY(uint8_t)),
                          after_data(chunk_model, size)),
          "one more byte of data is one more step");
    hf_pass_chunk_data(&state, size);
    PROVE(is_in_chunks(&state) && same_chunks(chunks_of(&state), after_data(chunk_model, size)),
          "skipping data is reading it");
}

PROOF(read_size_line) {
    hf_state state = any_parser_in_chunks().state;
    const uint8_t *next = watched_input + chunk_offset;
    contract_read_size_line(&state, &next, watched_input + input_end);
}

PROOF(take_plain_chunk) {
    any_parser_in_chunks();
    runs.count = ANY(size_t);
    const uint8_t *line = watched_input + chunk_offset;
    hf_span span;
    contract_take_plain_chunk(&line, watched_input + input_end, &span);
}

// Assumes: read_size_line take_plain_chunk
PROOF(step_to_data) {
    hf_parser parser = any_parser_in_chunks();
    runs.count = ANY(size_t);
    const size_t start = any_size(LARGEST_OBJECT);
    ASSUME(start <= chunk_offset);
    const uint8_t *next = watched_input + chunk_offset;
    hf_span data;
    contract_step_to_data(&parser, watched_input + start, &next, watched_input + input_end, &data);
}

// Assumes: step_to_data
PROOF(hf_read_chunks) {
    hf_parser parser = any_parser_in_chunks();
    const size_t capacity = any_size(MOST_SPANS);
    hf_span *const spans = ALLOCATE(capacity * sizeof *spans);
    watched_run = any_size(MOST_SPANS);
    hf_result result;
    contract_hf_read_chunks(&parser, watched_input + chunk_offset, input_end - chunk_offset, spans,
                            capacity, NULL, &result);
    PROVE(spans_are_runs(spans, result.span_count), "the spans are the runs of data");
}

// Proves: hf_read_chunks
// Assumes: step_to_data
// Flags: -DIN_PLACE
PROOF(hf_read_chunks_in_place) {
    hf_parser parser = any_parser_in_chunks();
    const size_t start = chunk_offset;
    const uint8_t *const bytes = watched_input + start;
    hf_span span;
    hf_result result;
    contract_hf_read_chunks(&parser, bytes, input_end - start, &span, 1, (char *)bytes, &result);
    PROVE(span_is_body(&span, result.span_count, start, start + result.consumed),
          "the span is the data, and only consumed bytes have changed");
}
