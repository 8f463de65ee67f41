// Changes that break one rule on purpose, or come close, and leave the rest of the stream alone.
#include "fuzz/mutator/draft.h"
#include "fuzz/mutator/grammar.h"

enum {
    PARTS_SYNTAX = PARTS_ALL & ~PART_DATA,
};

// ---- Bytes and lines ----

static void write_odd_byte(mutator_pen *pen) {
    // Delimiters, the neighbours of each class of byte, and what some recipients take for space.
    static const uint8_t notable[] =
        "\r\r\n\n  \t\t:;,=\"\\+-019/@G`g#?[]*\x16\b\v\f\x1f\x7f\x80\xa0\xff";
    const uint8_t byte = pen_one_in(pen, 3) ? (uint8_t)pen_below(pen, 256) : PEN_PICK(pen, notable);
    pen_repeat(pen, byte, 1);
}

// Inserts, replaces, drops or flips a bit of one byte.
static bool change_byte(mutator_draft *draft) {
    mutator_pen *const pen = &draft->pen;
    const mutator_part *const part = draft_pick(draft, PARTS_SYNTAX);
    if (part == NULL) {
        return false;
    }
    const size_t offset = draft_pick_offset(draft, part);
    if (offset == draft->size || pen_one_in(pen, 3)) {
        write_odd_byte(pen);
        return draft_replace(draft, offset, offset);
    }
    if (pen_one_in(pen, 4)) {
        pen_repeat(pen, (uint8_t)(draft->stream[offset] ^ 1U << pen_below(pen, 8)), 1);
    } else if (!pen_one_in(pen, 4)) {
        write_odd_byte(pen);
    }
    return draft_replace(draft, offset, offset + 1);
}

static bool change_line_ending(mutator_draft *draft) {
    static const char *const endings[] = {
        "", "\n", "\r", "\n\r", "\n\n", "\r\r", "\r\r\n", "\r\n\r\n", "\r\n ", "\t\r\n", " \t\r\n",
    };
    const mutator_part *const line = draft_pick(draft, PARTS_SYNTAX);
    pen_text(&draft->pen, PEN_PICK(&draft->pen, endings));
    return line != NULL && line->end - line->start >= 2 &&
           draft_replace(draft, line->end - 2, line->end);
}

// From some part on, a delimiter is always its neighbour. Code with one wrong constant may check it
// in several places, and then takes only a stream that is wrong in all of them.
static bool misspell_delimiter(mutator_draft *draft) {
    static const uint8_t delimiters[] = {'\r', '\n', '\r', '\n', ':', ';', '=', '"', ' '};
    const mutator_part *const part = draft_pick(draft, PARTS_SYNTAX);
    const uint8_t delimiter = PEN_PICK(&draft->pen, delimiters);
    const uint8_t neighbour = (uint8_t)(pen_one_in(&draft->pen, 2) ? delimiter + 1 : delimiter - 1);
    bool changed = false;
    for (size_t offset = part != NULL ? part->start : draft->size; offset < draft->size; offset++) {
        if (draft->stream[offset] == delimiter) {
            draft->stream[offset] = neighbour;
            changed = true;
        }
    }
    return changed;
}

// Drops the start of a part, its end, or all of it.
static bool shorten_part(mutator_draft *draft) {
    const mutator_part *const part = draft_pick(draft, PARTS_ALL);
    if (part == NULL) {
        return false;
    }
    const size_t first = draft_pick_offset(draft, part);
    const size_t second = draft_pick_offset(draft, part);
    return first < second ? draft_replace(draft, first, second)
                          : draft_replace(draft, part->start, part->end);
}

static bool copy_part(mutator_draft *draft) {
    const mutator_part *const part = draft_pick(draft, PARTS_ALL);
    if (part == NULL) {
        return false;
    }
    const mutator_part *const next =
        pen_one_in(&draft->pen, 2) ? part : draft_pick(draft, PARTS_ALL);
    draft_copy(draft, part->start, part->end);
    return draft_replace(draft, next->start, next->start);
}

// Repeats a field under a name that is one bit off: the same in another case, or a near miss.
static bool copy_field_nearly(mutator_draft *draft) {
    mutator_pen *const pen = &draft->pen;
    const mutator_part *const field = draft_pick(draft, PARTS_FIELDS);
    if (field == NULL) {
        return false;
    }
    size_t colon = field->start;
    while (colon < field->end && draft->stream[colon] != ':') {
        colon++;
    }
    const size_t offset = field->start + pen_below(pen, colon - field->start);
    const unsigned bit = pen_one_in(pen, 2) ? 'a' ^ 'A' : 1U << pen_below(pen, 8);
    draft_copy(draft, field->start, offset);
    pen_repeat(pen, (uint8_t)(draft->stream[offset] ^ bit), 1);
    draft_copy(draft, offset + 1, field->end);
    return draft_replace(draft, field->end, field->end);
}

static bool end_early(mutator_draft *draft) {
    const mutator_part *const part = draft_pick(draft, PARTS_ALL);
    return part != NULL && draft_replace(draft, draft_pick_offset(draft, part), draft->size);
}

// ---- Numbers ----

// A neighbour of `truth`, the edge of an integer type, or a number that wraps round to `truth`.
static void write_odd_number(mutator_pen *pen, uint64_t truth, unsigned base) {
    static const unsigned widths[] = {8, 16, 28, 31, 31, 32, 32, 60, 63, 63};
    static const char *const prefixes[] = {"+", "-", "0x", " ", "0 ", "0,", ","};
    const uint64_t edge = UINT64_C(1) << PEN_PICK(pen, widths);
    switch (pen_below(pen, 7)) {
    case 0:
        pen_number(pen, truth + pen_below(pen, 5) - 2, base);
        break;
    case 1:
        pen_number(pen, edge + pen_below(pen, 3) - 1, base);
        break;
    case 2:
        pen_number(pen, edge + truth, base);
        break;
    case 3: {
        // 2^64 + truth, in two steps as it fits no integer here.
        const uint64_t low = UINT64_MAX % base + 1 + truth;
        pen_number(pen, UINT64_MAX / base + low / base, base);
        pen_number(pen, low % base, base);
        break;
    }
    case 4:
        pen_text(pen, PEN_PICK(pen, prefixes));
        pen_number(pen, truth, base);
        break;
    default:
        pen_run(pen, base == 10 ? "00123456789" : "00123456789abcdefABCDEF", pen_below(pen, 34));
        break;
    }
}

static bool change_chunk_size(mutator_draft *draft) {
    const mutator_part *const line = draft_pick(draft, PARTS_SIZE_LINES);
    if (line == NULL) {
        return false;
    }
    write_odd_number(&draft->pen, line->number, 16);
    pen_text(&draft->pen, "\r\n");
    return draft_replace(draft, line->start, line->end);
}

// ---- Heads ----

// A status line that takes no notice of the request, the fields or the body.
static bool change_status(mutator_draft *draft) {
    static const unsigned statuses[] = {99, 100, 101, 101, 199, 200, 204, 205, 304, 999, 1000};
    const mutator_part *const line = draft_pick(draft, PART_START_LINE);
    mutator_shape shape = {.status = PEN_PICK(&draft->pen, statuses)};
    shape.http_1_0 = pen_one_in(&draft->pen, 3);
    grammar_start_line(&draft->pen, &shape);
    return line != NULL && !draft->outline.requests && draft_replace(draft, line->start, line->end);
}

static void write_odd_list(mutator_pen *pen) {
    static const char *const names[] = {"Transfer-Encoding:", "Connection:", "Upgrade:"};
    static const char *const members[] = {
        "chunked",    "chunked",        "gzip", "identity", "close",
        "keep-alive", "content-length", "host", "",
    };
    pen_any_case(pen, PEN_PICK(pen, names));
    for (bool more = true; more;) {
        grammar_space(pen);
        pen_any_case(pen, PEN_PICK(pen, members));
        grammar_space(pen);
        more = pen_one_in(pen, 3);
        pen_run(pen, ",,,; ", more);
    }
    pen_text(pen, "\r\n");
}

static void write_odd_length_field(mutator_pen *pen, uint64_t truth) {
    pen_any_case(pen, "Content-Length: ");
    if (pen_one_in(pen, 4)) {
        pen_number(pen, truth, 10);
        pen_text(pen, ",");
        grammar_space(pen);
    }
    write_odd_number(pen, truth, 10);
    pen_text(pen, "\r\n");
}

// A framing field in place of the true one, beside it, or among the trailers.
static bool add_framing_field(mutator_draft *draft) {
    mutator_pen *const pen = &draft->pen;
    const mutator_part *const line = draft_pick(draft, PARTS_HEAD_LINES | PARTS_TRAILER_LINES);
    if (line == NULL) {
        return false;
    }
    switch (pen_below(pen, 6)) {
    case 0:
        grammar_chunked_field(pen);
        break;
    case 1:
        grammar_length_field(pen, pen_one_in(pen, 2) ? line->number : 0, true);
        break;
    case 2:
    case 3:
        write_odd_list(pen);
        break;
    default:
        write_odd_length_field(pen, line->number);
        break;
    }
    const bool replace = line->kind == PART_FRAMING_FIELD && !pen_one_in(pen, 4);
    return draft_replace(draft, line->start, replace ? line->end : line->start);
}

bool mutator_damage(mutator_draft *draft) {
    // Repeats are weights.
    static mutator_change *const damages[] = {
        change_byte,        change_byte,        change_byte,   change_byte,       change_byte,
        change_line_ending, shorten_part,       copy_part,     copy_field_nearly, end_early,
        change_chunk_size,  change_chunk_size,  change_status, add_framing_field, add_framing_field,
        add_framing_field,  misspell_delimiter,
    };
    return draft->outline.requests && pen_one_in(&draft->pen, 3)
               ? mutator_misdirect(draft)
               : PEN_PICK(&draft->pen, damages)(draft);
}
