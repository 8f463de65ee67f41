// Changes to the settings, aimed at the stream's own sizes and delimiters. A blind choice of a
// limit or cut almost never lands where it matters.
#include "fuzz/harness/repeats.h"
#include "fuzz/mutator/draft.h"

static size_t limit_for(mutator_pen *pen, uint32_t needed) {
    // In a narrower type, such a limit would be tight or 0.
    static const uint32_t wraps[] = {1U << 8, 1U << 16, 1U << 31, UINT32_MAX};
    if (pen_one_in(pen, 16)) {
        const uint32_t wrap = PEN_PICK(pen, wraps);
        return wrap + pen_below(pen, needed + 1);
    }
    return pen_one_in(pen, 5) ? pen_below(pen, needed) : pen_near(pen, needed);
}

static bool tighten_limit(mutator_draft *draft) {
    mutator_pen *const pen = &draft->pen;
    fuzz_settings *const settings = &draft->settings;
    const mutator_part *const part = draft_pick(draft, PARTS_ALL);
    if (part == NULL) {
        return false;
    }
    const spec_limits *const needed = &part->message->needed;
    // Within a request's line, the head's limit has a rule of its own.
    const bool in_line = part->kind == PART_START_LINE && pen_one_in(pen, 2);
    const uint32_t needs[FUZZ_LIMIT_COUNT] = {
        in_line ? (uint32_t)(draft_pick_offset(draft, part) - part->start) : needed->head_bytes,
        needed->fields,
        needed->interim_responses,
        needed->chunk_line_bytes,
        needed->chunk_overhead_bytes,
        needed->trailer_bytes,
    };
    const bool chunked = part->message->framing == SPEC_FRAMING_CHUNKED;
    const size_t limit = pen_below(pen, chunked ? FUZZ_LIMIT_COUNT : FUZZ_CHUNK_LINE_BYTES);
    fuzz_set(settings, (fuzz_number)limit, limit_for(pen, needs[limit]));
    return true;
}

// A tight limit hides all that later edits add.
static bool lift_limits(mutator_draft *draft) {
    for (fuzz_number limit = 0; limit < FUZZ_LIMIT_COUNT; limit++) {
        fuzz_set(&draft->settings, limit, 0);
    }
    return true;
}

static bool change_request(mutator_draft *draft) {
    const mutator_part *const line = draft_pick(draft, PART_START_LINE);
    if (line == NULL || draft->outline.requests) {
        return false;
    }
    draft->settings.requests[line->message->exchange % FUZZ_REQUEST_COUNT] =
        (uint8_t)pen_below(&draft->pen, (FUZZ_REQUEST_METHOD | FUZZ_REQUEST_UPGRADE) + 1);
    return true;
}

static bool move_cuts(mutator_draft *draft) {
    static const size_t longest_strides[] = {1, 4, 24, UINT8_MAX};
    mutator_pen *const pen = &draft->pen;
    const mutator_part *const part = draft_pick(draft, PARTS_ALL);
    if (part == NULL) {
        return false;
    }
    fuzz_set(&draft->settings, FUZZ_FIRST_CUT, draft_pick_offset(draft, part));
    draft->settings.cuts = (uint8_t)(1 + pen_below(pen, pen_one_in(pen, 4) ? FUZZ_MAX_CUTS : 4));
    const size_t longest = PEN_PICK(pen, longest_strides);
    for (size_t index = 0; index < FUZZ_STRIDE_COUNT; index++) {
        draft->settings.strides[index] = (uint8_t)(1 + pen_below(pen, longest));
    }
    return true;
}

static bool move_early_eof(mutator_draft *draft) {
    const mutator_part *const part = draft_pick(draft, PARTS_ALL);
    if (part == NULL) {
        return false;
    }
    fuzz_set(&draft->settings, FUZZ_EARLY_EOF, draft->size - draft_pick_offset(draft, part));
    return true;
}

static bool change_caller(mutator_draft *draft) {
    static const uint8_t powers[] = {8, 16, 31, 32, 63};
    mutator_pen *const pen = &draft->pen;
    fuzz_settings *const settings = &draft->settings;
    settings->kernel = (uint8_t)pen_below(pen, HF_KERNEL_COUNT + 1);
    settings->placement = (uint8_t)pen_below(pen, FUZZ_PLACE_COUNT);
    fuzz_set(settings, FUZZ_SPAN_CAPACITY, pen_length(pen, 4));
    fuzz_store_number(settings->body_cap, sizeof settings->body_cap,
                      pen_one_in(pen, 2) ? 1 + pen_length(pen, 12) : 0);
    settings->origin_power = pen_one_in(pen, 8) ? PEN_PICK(pen, powers) : 0;
    settings->options =
        (uint8_t)pen_below(pen, (FUZZ_OPTION_IN_PLACE | FUZZ_OPTION_LIMIT_BY_CAPACITY) + 1);
    return true;
}

bool mutator_tune(mutator_draft *draft) {
    // Repeats are weights.
    static mutator_change *const tunings[] = {
        tighten_limit, tighten_limit, tighten_limit,  lift_limits,   lift_limits,
        move_cuts,     move_cuts,     move_early_eof, change_caller, change_request,
    };
    return PEN_PICK(&draft->pen, tunings)(draft);
}
