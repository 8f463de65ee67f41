// An input while it is being changed, and the four families of change.
#ifndef FUZZ_MUTATOR_DRAFT_H
#define FUZZ_MUTATOR_DRAFT_H

#include "fuzz/mutator/outline.h"
#include "fuzz/mutator/pen.h"

typedef struct {
    fuzz_settings settings;
    uint8_t *stream;
    size_t size;
    size_t capacity;
    mutator_outline outline; // of the stream as it was before the current change
    mutator_pen pen;         // the text that the current change puts in
} mutator_draft;

// Returns false, leaving the stream alone, if it lacks the part to change or the room.
typedef bool mutator_change(mutator_draft *draft);

mutator_change mutator_edit;   // edit.c: a well-formed stream stays well-formed
mutator_change mutator_damage; // damage.c: breaks a rule, or comes close to it
mutator_change mutator_grow;   // grow.c: takes one size or count to a power of two
mutator_change mutator_tune;   // tune.c: changes the settings alone

mutator_change mutator_misdirect; // misdirect.c: the part of mutator_damage that needs requests

// Replaces the settings and the stream by new, well-formed ones.
mutator_change mutator_generate;

// Outlines the stream, then tries `change` until it succeeds, a few times at most.
bool draft_apply(mutator_draft *draft, mutator_change *change);

// A part whose kind is in the set `kinds`, or NULL. Rare kinds are as likely as common ones.
const mutator_part *draft_pick(mutator_draft *draft, unsigned kinds);

// An offset from the start of `part` to its end, most often beside a delimiter.
size_t draft_pick_offset(mutator_draft *draft, const mutator_part *part);

// Adds bytes of the stream to the pen's text.
void draft_copy(mutator_draft *draft, size_t start, size_t end);

// Puts the pen's text in place of these bytes, if it fits.
bool draft_replace(mutator_draft *draft, size_t start, size_t end);

#endif
