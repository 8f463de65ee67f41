// What hardframe.h promises about a single call, whatever the input.
#ifndef FUZZ_CONTRACT_H
#define FUZZ_CONTRACT_H

#include "hardframe.h"

// Each check returns NULL, or the promise that was broken as "oracle-name: what happened".
typedef const char *fuzz_breach;

// One call of hf_parse, any of its kin or hf_finish, after it has returned.
typedef struct {
    const uint8_t *input;
    size_t size;
    const hf_span *spans;
    size_t span_capacity;
    size_t body_cap;                // for hf_parse_at_most, and else 0
    const hf_request_head *request; // for hf_parse_request_head, and else NULL
    const hf_field *fields;         // the array that the parser was given
    size_t field_limit;
    size_t section_limit; // the larger of the head's and the trailers'
    hf_event event;
    hf_result result;
} fuzz_call;

// What to put in a result before a call, so that a member left unset is noticed.
extern const hf_result fuzz_unset_result;
void fuzz_unset_request(hf_request_head *request);

fuzz_breach fuzz_check_call(const hf_parser *parser, const fuzz_call *call);

// Compares hf_find_field with a plain search, on a section that fuzz_check_call has passed.
fuzz_breach fuzz_check_find_field(const hf_section *section);

// Calls again after the final event `event`, with the unconsumed bytes.
fuzz_breach fuzz_check_sticks(hf_parser *parser, hf_event event, uint8_t *input, size_t size);

#endif
