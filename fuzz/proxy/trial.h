// What the `proxy` and `rewrite` targets have in common.
#ifndef FUZZ_PROXY_TRIAL_H
#define FUZZ_PROXY_TRIAL_H

#include "fuzz/harness/input.h"
#include "fuzz/harness/landmarks.h"
#include "fuzz/harness/report.h"

// One input. A proxy's choices are drawn from a hash of it, so that each mutation tries new ones.
typedef struct {
    fuzz_input input;
    uint64_t seed;
} fuzz_trial;

void fuzz_trial_start(fuzz_trial *trial, const uint8_t *data, size_t size);

size_t fuzz_choose(fuzz_trial *trial, size_t count);
bool fuzz_one_in(fuzz_trial *trial, size_t count);

// At or past 2^8 and, far less often, 2^16.
size_t fuzz_choose_long(fuzz_trial *trial);

#define FUZZ_CHOOSE_FROM(trial, array) (array)[fuzz_choose(trial, sizeof(array) / sizeof *(array))]

// Starts `parser` with these limits. `fields` has room for `limits->fields`.
void fuzz_start_parser(hf_parser *parser, hf_field *fields, const spec_limits *limits);

// hf_expect, for the request that final response number `index` answers. Requests need none.
void fuzz_expect(hf_parser *parser, const spec_input *stream, size_t index);

// hf_parse with one span or, if `request` is not NULL, hf_parse_request_head.
hf_event fuzz_parse(hf_parser *parser, const void *bytes, size_t size, hf_request_head *request,
                    hf_span *span, hf_result *result);

hf_span fuzz_span_of(const hf_section *section, hf_range range);
hf_span fuzz_span_of_text(const char *text);
hf_span fuzz_trimmed(hf_span text);
bool fuzz_same_name(hf_span left, hf_span right);

#endif
