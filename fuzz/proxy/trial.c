#include "fuzz/proxy/trial.h"

#include "tests/support/random.h"

#include <string.h>
#include <strings.h>

void fuzz_trial_start(fuzz_trial *trial, const uint8_t *data, size_t size) {
    fuzz_input_decode(data, size, &trial->input);
    trial->seed = 0;
    for (size_t index = 0; index < size; index++) {
        trial->seed = trial->seed * 257 + data[index] + 1;
    }
}

size_t fuzz_choose(fuzz_trial *trial, size_t count) {
    return random_below(&trial->seed, count);
}

bool fuzz_one_in(fuzz_trial *trial, size_t count) {
    return fuzz_choose(trial, count) == 0;
}

size_t fuzz_choose_long(fuzz_trial *trial) {
    const size_t edge = fuzz_one_in(trial, 48) ? UINT16_MAX : UINT8_MAX;
    return edge + fuzz_choose(trial, fuzz_one_in(trial, 2) ? 3 : 200);
}

void fuzz_start_parser(hf_parser *parser, hf_field *fields, const spec_limits *limits) {
    const hf_limits given = fuzz_parser_limits(limits);
    hf_parser_init(parser, fields, limits->fields, &given);
}

void fuzz_expect(hf_parser *parser, const spec_input *stream, size_t index) {
    if (stream->direction == SPEC_RESPONSES) {
        hf_expect(parser, fuzz_request_bits(spec_input_request(stream, index)));
    }
}

hf_event fuzz_parse(hf_parser *parser, const void *bytes, size_t size, hf_request_head *request,
                    hf_span *span, hf_result *result) {
    return request != NULL ? hf_parse_request_head(parser, bytes, size, request, result)
                           : hf_parse(parser, bytes, size, span, 1, result);
}

hf_span fuzz_span_of(const hf_section *section, hf_range range) {
    return (hf_span){section->bytes + range.offset, range.length};
}

hf_span fuzz_span_of_text(const char *text) {
    return (hf_span){text, strlen(text)};
}

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t';
}

hf_span fuzz_trimmed(hf_span text) {
    while (text.size > 0 && is_blank(text.bytes[0])) {
        text = (hf_span){text.bytes + 1, text.size - 1};
    }
    while (text.size > 0 && is_blank(text.bytes[text.size - 1])) {
        text.size--;
    }
    return text;
}

bool fuzz_same_name(hf_span left, hf_span right) {
    return left.size == right.size && strncasecmp(left.bytes, right.bytes, left.size) == 0;
}
