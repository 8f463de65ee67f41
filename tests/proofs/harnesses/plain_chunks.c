// The quick path takes only a whole, well-formed chunk, of the size that its line gives.
// Stubs: hf_byte_is
// Options: --unwind 10 --unsigned-overflow-check
#include "tests/proofs/contracts.h"

#include "chunks.h"
#include "tests/proofs/classes.h"
#include "tests/proofs/plain.h"

_Static_assert(PLAIN_LINE_BYTES == HF_PLAIN_DIGITS + 2, "the contract's copy");

static const uint8_t *extensions;
static size_t extension_bytes;

size_t hf_measure_extensions(const uint8_t *bytes, size_t size) {
    PROVE(READABLE(bytes, size), "extensions are sought in the input");
    extensions = bytes;
    extension_bytes = any_size_up_to(size);
    ASSUME(extension_bytes == 0 || extension_bytes < size);
    return extension_bytes;
}

static void prove_chunk(const uint8_t *line, hf_span span, const hf_limits *limits) {
    const uint8_t *const data = (const uint8_t *)span.bytes;
    const ptrdiff_t digits = data - line - 2 - (ptrdiff_t)extension_bytes;
    PROVE(digits >= 1 && digits <= HF_PLAIN_DIGITS &&
              (size_t)(data - line) <= limits->chunk_line_bytes,
          "the line breaks no limit");
    PROVE(extension_bytes == 0 || extensions == line + digits, "extensions follow the digits");
    uint64_t size = 0;
    for (ptrdiff_t index = 0; index < digits; index++) {
        const uint8_t byte = line[index];
        PROVE(is_hex_digit(byte), "a size holds only digits");
        size = size * 16 + hex_digit_value(byte);
    }
    PROVE(span.size == size && size <= 0x7FFFFFFF, "a span has the size that its line gives");
    PROVE(data[-2] == '\r' && data[-1] == '\n' && data[span.size] == '\r' &&
              data[span.size + 1] == '\n',
          "a CRLF comes before and after the data");
}

int main(void) {
    const hf_state state = any_parser(NULL).state;
    const size_t size = any_size_up_to(LARGEST_OBJECT);
    const uint8_t *const bytes = ALLOCATE(size);
    ASSUME(stream_is_short(&state) && plain_chunk_need(&state.limits, bytes, bytes + size));
    const uint8_t *next = bytes;
    uint64_t allowed = state.overhead_allowed;
    hf_span span;

    if (!hf_take_plain_chunk(&state.limits, &next, bytes + size, &allowed, &span)) {
        PROVE(next == bytes && allowed == state.overhead_allowed, "all is left to the steps");
        return 0;
    }

    const size_t consumed = (size_t)(next - bytes);
    PROVE(consumed <= size && spans_are_within(&span, 1, bytes, consumed),
          "the span lies in the consumed bytes");
    prove_chunk(bytes, span, &state.limits);
    PROVE((const char *)next == span.bytes + span.size + 2, "only that chunk is consumed");
    PROVE(extension_bytes <= state.overhead_allowed &&
              allowed == state.overhead_allowed - extension_bytes + span.size,
          "extensions spend overhead, and data earns it");
}
