// Contracts for fields.h and fields.c.
#ifndef TESTS_PROOFS_CONTRACTS_FIELDS_H
#define TESTS_PROOFS_CONTRACTS_FIELDS_H

#include "parser/fields.h"
#include "tests/proofs/watched.h"

static inline hf_text contract_hf_trim(hf_text text) {
    CONTRACT(hf_trim);
    REQUIRES(text.length <= LARGEST_OBJECT && READABLE(text.bytes, text.length));
    hf_text trimmed = RESULT(hf_trim, text);
    const size_t start = WITNESS(OFFSET(trimmed.bytes) - OFFSET(text.bytes));
    const size_t end = start + trimmed.length;
    ENSURES(start <= end && end <= text.length);
    SETS(trimmed.bytes, text.bytes + start);
    ENSURES(IMPLIES(WATCHES(text.bytes, 0, start) || WATCHES(text.bytes, end, text.length),
                    IS_SPACE(watched_byte)));
    ENSURES(start == end ? end == text.length
                         : !IS_SPACE(text.bytes[start]) && !IS_SPACE(text.bytes[end - 1]));
    return trimmed;
}

#endif
