// Contracts for bytes.h.
#ifndef TESTS_PROOFS_CONTRACTS_BYTES_H
#define TESTS_PROOFS_CONTRACTS_BYTES_H

#include "parser/bytes.h"
#include "tests/proofs/watched.h"

BEGIN_UNCHECKED

static inline size_t contract_hf_pass_class(const uint8_t *bytes, size_t next, size_t size,
                                            unsigned classes) {
    CONTRACT(hf_pass_class);
    REQUIRES(next <= size && size <= LARGEST_OBJECT && READABLE(bytes, size));
    const size_t end = RESULT(hf_pass_class, bytes, next, size, classes);
    ENSURES(next <= end && end <= size);
    ENSURES(IMPLIES(WATCHES(bytes, next, end), hf_byte_is(watched_byte, classes)));
    SO(end == next || hf_byte_is(bytes[next], classes));
    ENSURES(end == size || !hf_byte_is(bytes[end], classes));
    return end;
}

static inline size_t contract_hf_pass_printable(const uint8_t *bytes, size_t next, size_t size,
                                                uint8_t lowest) {
    CONTRACT(hf_pass_printable);
    REQUIRES(next <= size && size <= LARGEST_SECTION && READABLE(bytes, size) && lowest <= '~');
    const size_t end = RESULT(hf_pass_printable, bytes, next, size, lowest);
    ENSURES(next <= end && end <= size);
    ENSURES(IMPLIES(WATCHES(bytes, next, end), watched_byte >= lowest && watched_byte <= '~'));
    ENSURES(end == size || bytes[end] < lowest || bytes[end] > '~');
    return end;
}

END_UNCHECKED

#endif
