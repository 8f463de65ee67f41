// The automata for an authority and for a target in absolute form, as ghost state. A proof moves
// them only by the functions here, so each is in the state that its text's first bytes lead to.
#ifndef TESTS_PROOFS_AUTHORITY_H
#define TESTS_PROOFS_AUTHORITY_H

#include "spec/automaton.h"
#include "tests/proofs/proof.h"

BEGIN_UNCHECKED

static spec_text authority_text;
static size_t authority_fed;
static spec_authority authority_model;

static spec_text absolute_text;
static struct {
    size_t fed;
    spec_absolute_place place;
    size_t scheme_length;
    size_t authority_length;
} absolute_model;

// Each takes one more byte, if one comes before `end`.

static inline void feed_authority(size_t end) {
    if (authority_fed < end && authority_fed < authority_text.length) {
        authority_model = spec_authority_step(authority_model, authority_text.bytes[authority_fed]);
        authority_fed++;
    }
}

static inline void feed_absolute(size_t end) {
    if (absolute_model.fed < end && absolute_model.fed < absolute_text.length) {
        const spec_absolute_place before = absolute_model.place;
        const spec_absolute_place after =
            spec_absolute_step(before, absolute_text.bytes[absolute_model.fed]);
        absolute_model.fed++;
        absolute_model.place = after;
        absolute_model.scheme_length += after == SPEC_IN_SCHEME;
        absolute_model.authority_length += before == SPEC_IN_AUTHORITY && after == before;
    }
}

#define THREE_TIMES(call) ((call), (call), (call))

END_UNCHECKED

#endif
