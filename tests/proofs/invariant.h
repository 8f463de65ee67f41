// What is true of a parser between any two calls. The proofs start from any state that meets it,
// and invariant_test.c checks it on real ones. It says nothing about the input.
#ifndef TESTS_PROOFS_INVARIANT_H
#define TESTS_PROOFS_INVARIANT_H

#include "hardframe.h"

bool invariant_holds(const hf_parser *parser);

// Its three parts, for proofs that follow the marks one at a time. The first reads no mark. Where
// there is no earlier mark, `previous` and `last_mark` are ignored.
bool members_are_valid(const hf_parser *parser);
bool mark_is_valid(const hf_state *state, size_t index, uint32_t previous, uint32_t mark);
bool scan_is_valid(const hf_state *state, uint32_t last_mark);

#endif
