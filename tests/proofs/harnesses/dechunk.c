// hf_parse_in_place writes only to body bytes that it consumes.
// Stubs: hf_take_plain_chunk
// Options: --unwind 4
#include "tests/proofs/contracts.h"

// The bytes that are moved affect nothing here: every later reader is a stub, which assumes any.
static void move_bytes(void *to, const void *from, size_t size);
static void copy_apart(void *to, const void *from, size_t size);
#undef __builtin_memcpy
#define __builtin_memcpy copy_apart
#define __builtin_memmove move_bytes

#include "in_place.c"

enum {
    MOST_BYTES = 63,
    MOST_CHUNKS = 2, // After the first, by either path.
};

static hf_parser parser;
static const char *input;
static size_t input_size;
static size_t read_size;
static const char *first_span_end;
static size_t chunk_count;

static void move_bytes(void *to, const void *from, size_t size) {
    const size_t target = (size_t)((const char *)to - input);
    const size_t source = (size_t)((const char *)from - input);
    PROVE(source <= input_size && size <= input_size - source, "only the input is read");
    PROVE((const char *)to >= first_span_end && target <= source && target + size <= read_size,
          "data moves only down, and within the consumed bytes");
}

static void copy_apart(void *to, const void *from, size_t size) {
    move_bytes(to, from, size);
    PROVE((size_t)((const char *)from - (const char *)to) >= size,
          "memcpy's ranges do not overlap");
}

hf_event hf_parse(hf_parser *reader, const void *bytes, size_t size, hf_span *spans,
                  size_t span_capacity, hf_result *result) {
    PROVE(bytes == input && size == input_size && span_capacity == 1, "hf_parse gets the input");
    const hf_state before = reader->state;
    const hf_event event = (hf_event)nondet_uint8();
    *reader = any_sequel(&before);
    reader->state.request = nondet_uint8();
    reader->state.interim_count = nondet_uint32();
    result->consumed = any_size_up_to(size);
    result->span_count = any_size_up_to(span_capacity);
    reader->state.position += result->consumed;
    ASSUME(parse_promise(&before, &reader->state, size, span_capacity, result, event));
    ASSUME(invariant_holds(reader));
    set_any_spans(spans, result->span_count, bytes, result->consumed);
    read_size = result->consumed;
    first_span_end = event == HF_EVENT_BODY ? spans->bytes + spans->size : NULL;
    return event;
}

bool stub_hf_take_plain_chunk(const hf_limits *limits, const uint8_t **line, const uint8_t *end,
                              uint64_t *overhead_allowed, hf_span *span) {
    PROVE((const char *)*line == input + read_size && (const char *)end == input + input_size,
          "the quick path starts where the last chunk ended");
    const bool taken = assume_plain_chunk_taken(limits, line, end, overhead_allowed, span);
    chunk_count += taken;
    ASSUME(chunk_count <= MOST_CHUNKS);
    read_size = (size_t)((const char *)*line - input);
    return taken;
}

void hf_read_chunks(hf_parser *reader, const uint8_t *bytes, size_t size, hf_span *spans,
                    size_t span_capacity, hf_result *result) {
    chunk_count++;
    ASSUME(chunk_count <= MOST_CHUNKS);
    PROVE((const char *)bytes == input + read_size && size == input_size - read_size,
          "the steps start where the last chunk ended");
    assume_chunks_read(reader, bytes, size, spans, span_capacity, result);
    read_size += result->consumed;
}

int main(void) {
    parser = any_valid_parser(1);
    parser.state.position = any_size_up_to(SMALL_OBJECT);
    const hf_state before = parser.state;
    input_size = any_size_up_to(MOST_BYTES);
    char *const bytes = any_bytes(input_size);
    input = bytes;
    hf_span body;
    hf_result result = nondet_result();

    const hf_event event = hf_parse_in_place(&parser, bytes, input_size, &body, &result);

    PROVE(invariant_holds(&parser), "the invariant is kept");
    PROVE(parse_promise(&before, &parser.state, input_size, 1, &result, event) &&
              result.consumed == read_size,
          "hf_parse_in_place makes progress within its input");
    PROVE(spans_are_within(&body, result.span_count, input, result.consumed),
          "the body lies in the consumed bytes");
}
