#include "fuzz/mutator/draft.h"

#include <string.h>

enum {
    ATTEMPTS = 8,
};

bool draft_apply(mutator_draft *draft, mutator_change *change) {
    outline_stream(&draft->outline, draft->stream, draft->size, &draft->settings);
    for (size_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        draft->pen.size = 0;
        if (change(draft)) {
            return true;
        }
    }
    return false;
}

// One of the set bits of `kinds`, which is not 0.
static unsigned pick_kind(mutator_pen *pen, unsigned kinds) {
    for (size_t skipped = pen_below(pen, (size_t)__builtin_popcount(kinds)); skipped > 0;
         skipped--) {
        kinds &= kinds - 1;
    }
    return kinds & -kinds;
}

const mutator_part *draft_pick(mutator_draft *draft, unsigned kinds) {
    const mutator_outline *const outline = &draft->outline;
    unsigned present = 0;
    for (size_t index = 0; index < outline->part_count; index++) {
        present |= outline->parts[index].kind;
    }
    if ((kinds & present) == 0) {
        return NULL;
    }
    const unsigned kind = pick_kind(&draft->pen, kinds & present);
    const mutator_part *picked = NULL;
    size_t seen = 0;
    for (size_t index = 0; index < outline->part_count; index++) {
        if (outline->parts[index].kind == kind && pen_one_in(&draft->pen, ++seen)) {
            picked = &outline->parts[index];
        }
    }
    return picked;
}

size_t draft_pick_offset(mutator_draft *draft, const mutator_part *part) {
    static const char delimiters[] = ":;=,\"\\ \r/?]";
    mutator_pen *const pen = &draft->pen;
    const size_t length = part->end - part->start;
    size_t offset = part->start + pen_below(pen, length + 1);
    switch (pen_below(pen, 6)) {
    case 0:
        return part->start;
    case 1:
        return part->end - pen_below(pen, (length < 3 ? length : 3) + 1);
    case 2:
        while (offset < part->end &&
               memchr(delimiters, draft->stream[offset], sizeof delimiters - 1) == NULL) {
            offset++;
        }
        return offset < part->end ? offset + pen_below(pen, 2) : offset;
    default:
        return offset;
    }
}

void draft_copy(mutator_draft *draft, size_t start, size_t end) {
    pen_bytes(&draft->pen, draft->stream + start, end - start);
}

bool draft_replace(mutator_draft *draft, size_t start, size_t end) {
    const size_t added = draft->pen.size;
    const size_t size = draft->size - (end - start) + added;
    if (added > PEN_CAPACITY || size > draft->capacity) {
        return false;
    }
    memmove(draft->stream + start + added, draft->stream + end, draft->size - end);
    memcpy(draft->stream + start, draft->pen.bytes, added);
    draft->size = size;
    return true;
}
