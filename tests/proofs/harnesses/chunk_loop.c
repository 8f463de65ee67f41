// hf_read_chunks keeps its contract, from any step.
// Stubs: hf_byte_is hf_take_plain_chunk pass_extensions
// Options: --unwind 3 --unsigned-overflow-check
// Options: --unwindset hf_read_chunks.1:7,hf_read_chunks.2:7
#include "tests/proofs/contracts.h"

#include "bytes.c"
#include "chunks.c"
#include "tests/proofs/classes.h"

enum {
    MOST_BYTES = 5, // The fewest that can ask for a span too many.
    MOST_SPANS = 2,
};

size_t stub_pass_extensions(chunk_step *step, const uint8_t *bytes, size_t size) {
    PROVE(*step >= HF_AFTER_SIZE && *step <= HF_AFTER_VALUE && READABLE(bytes, size),
          "pass_extensions has what it needs");
    *step = (chunk_step)any_size_up_to(HF_AFTER_VALUE);
    ASSUME(*step >= HF_AFTER_SIZE);
    return any_size_up_to(size);
}

bool stub_hf_take_plain_chunk(const hf_limits *limits, const uint8_t **line, const uint8_t *end,
                              uint64_t *overhead_allowed, hf_span *span) {
    return assume_plain_chunk_taken(limits, line, end, overhead_allowed, span);
}

int main(void) {
    hf_parser parser = any_parser(NULL);
    const hf_parser before = parser;
    const size_t size = any_size_up_to(MOST_BYTES);
    const size_t capacity = any_size_up_to(MOST_SPANS);
    ASSUME(chunks_need(&parser, size, capacity) && stream_is_short(&parser.state));
    const uint8_t *const bytes = ALLOCATE(size);
    hf_span spans[MOST_SPANS];
    hf_result result = nondet_result();

    hf_read_chunks(&parser, bytes, size, spans, capacity, &result);

    PROVE(chunks_promise(&before, &parser, size, capacity, &result),
          "hf_read_chunks keeps the invariant and makes progress within its input");
    PROVE(spans_are_within(spans, result.span_count, bytes, result.consumed),
          "spans lie in the consumed bytes");
}
