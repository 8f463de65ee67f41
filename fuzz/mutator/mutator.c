#include "fuzz/mutator/mutator.h"

#include "fuzz/harness/repeats.h"
#include "fuzz/mutator/draft.h"

#include <string.h>

enum {
    LEAST_ROOM = 2048,
    GROWTH_ODDS = 12,
    SWEEP_ODDS = 2048, // as a sweep costs hundreds of runs
};

static void change_draft(mutator_draft *draft) {
    // Repeats are weights.
    static mutator_change *const families[] = {
        mutator_edit, mutator_edit, mutator_damage, mutator_damage, mutator_tune, mutator_tune,
    };
    // Engines keep every new kind of refusal, so a corpus drifts towards streams that fail early.
    if (draft->size == 0 || pen_one_in(&draft->pen, 6)) {
        draft_apply(draft, mutator_generate);
    }
    if (pen_one_in(&draft->pen, GROWTH_ODDS)) {
        draft_apply(draft, mutator_grow);
    }
    do {
        draft_apply(draft, PEN_PICK(&draft->pen, families));
    } while (pen_one_in(&draft->pen, 3));
    const size_t swept =
        pen_one_in(&draft->pen, SWEEP_ODDS) ? pen_below(&draft->pen, draft->size + 1) : 0;
    fuzz_store_number(draft->settings.sweep, sizeof draft->settings.sweep, swept);
}

// Twice the room comes half as often, so that each order of size takes a like share of the time.
static size_t choose_room(mutator_pen *pen) {
    size_t room = LEAST_ROOM;
    while (room < FUZZ_LONGEST_STREAM && pen_one_in(pen, 2)) {
        room *= 2;
    }
    return room < FUZZ_LONGEST_STREAM ? room : FUZZ_LONGEST_STREAM;
}

// A stream that would fill the room is dropped, and a new one is written.
static void load_draft(mutator_draft *draft, const uint8_t *data, size_t size) {
    const size_t offset = fuzz_read_settings(data, size, &draft->settings);
    draft->size = size - offset;
    if (offset > FUZZ_SHORT_FORM) {
        draft->size = fuzz_unpack(data + offset, draft->size, draft->stream, draft->capacity);
    } else if (draft->size < draft->capacity) {
        memcpy(draft->stream, data + offset, draft->size);
    }
    draft->size = draft->size < draft->capacity ? draft->size : 0;
}

size_t fuzz_mutate(uint8_t *data, size_t size, size_t max_size, uint64_t seed) {
    static uint8_t stream[FUZZ_LONGEST_STREAM];
    if (max_size == 0) {
        return 0;
    }
    mutator_draft draft; // Not initialised whole, which would cost more than most changes.
    draft.pen.seed = seed;
    draft.stream = stream;
    draft.capacity = choose_room(&draft.pen);
    load_draft(&draft, data, size < max_size ? size : max_size);
    change_draft(&draft);

    // What does not fit loses its end.
    for (size_t length = draft.size; length > 0; length /= 2) {
        size = fuzz_input_encode(&draft.settings, stream, length, data, max_size);
        if (size > 0) {
            return size;
        }
    }
    data[0] = (uint8_t)seed; // Engines take a size of 0 for a failure.
    return 1;
}
