// Changes of structure that keep the rules, and keep each length true to its body.
#include "fuzz/mutator/draft.h"
#include "fuzz/mutator/grammar.h"

#include <string.h>

enum {
    BLOCK = 64, // the widest vector
    SHORTEST_FIELD = sizeof "a:\r\n" - 1,
    FIXED_STATUS_BYTES = sizeof "HTTP/1.1 200" - 1,
    PARTS_FIELD_PLACES = PARTS_HEAD_LINES | PARTS_TRAILER_LINES,
};

static uint8_t *request_of(mutator_draft *draft, size_t exchange) {
    return &draft->settings.requests[exchange % FUZZ_REQUEST_COUNT];
}

bool mutator_generate(mutator_draft *draft) {
    fuzz_settings settings = {.marker = FUZZ_SETTINGS_MARKER};
    const bool requests = pen_one_in(&draft->pen, 2);
    settings.direction = requests;
    for (size_t index = 0; !requests && index < FUZZ_REQUEST_COUNT; index++) {
        settings.requests[index] = grammar_asked(&draft->pen);
    }
    size_t exchange = 0;
    while (grammar_exchange(&draft->pen, requests, settings.requests[exchange % FUZZ_REQUEST_COUNT],
                            pen_one_in(&draft->pen, 3))) {
        exchange++;
    }
    if (!draft_replace(draft, 0, draft->size)) {
        return false;
    }
    draft->settings = settings;
    return true;
}

// ---- Messages ----

static bool is_followed(const mutator_draft *draft, const mutator_message *message) {
    return message->end < draft->size;
}

// A new start line, framing and body, and sometimes a new request, around the same other fields.
static bool reshape_message(mutator_draft *draft) {
    mutator_pen *const pen = &draft->pen;
    const mutator_part *const first = draft_pick(draft, PART_START_LINE);
    if (first == NULL) {
        return false;
    }
    const mutator_message *const message = first->message;
    uint8_t *const request = request_of(draft, message->exchange);
    const uint8_t asked = !message->interim && pen_one_in(pen, 3) ? grammar_asked(pen) : *request;
    const mutator_shape shape =
        message->interim
            ? grammar_interim_shape(pen, true)
            : grammar_final_shape(pen, draft->outline.requests, asked, is_followed(draft, message));

    grammar_start_line(pen, &shape);
    const mutator_part *const end = draft->outline.parts + draft->outline.part_count;
    for (const mutator_part *part = first; part != end && part->message == message; part++) {
        if (part->kind == PART_FIELD) {
            draft_copy(draft, part->start, part->end);
        }
    }
    grammar_required_fields(pen, &shape);
    pen_text(pen, "\r\n");
    grammar_body(pen, &shape);
    if (!draft_replace(draft, message->start, message->end)) {
        return false;
    }
    *request = asked;
    return true;
}

// Interim responses, or requests.
static bool insert_messages(mutator_draft *draft) {
    const mutator_part *const first = draft_pick(draft, PART_START_LINE);
    do {
        const mutator_shape shape =
            draft->outline.requests
                ? grammar_request_shape(&draft->pen, true)
                : grammar_interim_shape(&draft->pen, !pen_one_in(&draft->pen, 4));
        grammar_message(&draft->pen, &shape);
    } while (pen_one_in(&draft->pen, 3));
    return first != NULL && draft_replace(draft, first->start, first->start);
}

// Drops whatever follows some message, and perhaps puts a new exchange there.
static bool replace_following(mutator_draft *draft) {
    const mutator_part *const first = draft_pick(draft, PART_START_LINE);
    if (first == NULL) {
        return false;
    }
    const mutator_message *const message = first->message;
    if (message->interim || !is_followed(draft, message) || pen_one_in(&draft->pen, 2)) {
        grammar_exchange(&draft->pen, draft->outline.requests,
                         *request_of(draft, message->exchange + !message->interim), false);
    }
    return draft_replace(draft, message->end, draft->size);
}

static bool drop_preceding(mutator_draft *draft) {
    const mutator_part *const first = draft_pick(draft, PART_START_LINE);
    if (first == NULL || first->start == 0) {
        return false;
    }
    uint8_t requests[FUZZ_REQUEST_COUNT];
    for (size_t index = 0; index < FUZZ_REQUEST_COUNT; index++) {
        requests[index] = *request_of(draft, first->message->exchange + index);
    }
    memcpy(draft->settings.requests, requests, sizeof requests);
    return draft_replace(draft, 0, first->start);
}

// ---- Fields ----

static bool insert_field(mutator_draft *draft) {
    const mutator_part *const next = draft_pick(draft, PARTS_FIELD_PLACES);
    if (next == NULL) {
        return false;
    }
    if (pen_one_in(&draft->pen, 2)) {
        grammar_connection_field(&draft->pen, is_followed(draft, next->message));
    } else {
        grammar_field(&draft->pen);
    }
    return draft_replace(draft, next->start, next->start);
}

static bool insert_many_fields(mutator_draft *draft) {
    const mutator_part *const next = draft_pick(draft, PARTS_FIELD_PLACES);
    const size_t most = (size_t)8 << pen_below(&draft->pen, 6);
    grammar_short_fields(&draft->pen, most - pen_below(&draft->pen, 8));
    return next != NULL && draft_replace(draft, next->start, next->start);
}

static bool replace_or_drop_field(mutator_draft *draft) {
    const mutator_part *const field = draft_pick(draft, PART_FIELD | PART_TRAILER);
    if (pen_one_in(&draft->pen, 3)) {
        grammar_field(&draft->pen);
    }
    return field != NULL && draft_replace(draft, field->start, field->end);
}

static bool swap_fields(mutator_draft *draft) {
    const mutator_part *const second = draft_pick(draft, PARTS_FIELDS);
    if (second == NULL || !(second[-1].kind & PARTS_FIELDS)) {
        return false;
    }
    draft_copy(draft, second->start, second->end);
    draft_copy(draft, second[-1].start, second[-1].end);
    return draft_replace(draft, second[-1].start, second->end);
}

static bool respell_framing_field(mutator_draft *draft) {
    const mutator_part *const field = draft_pick(draft, PART_FRAMING_FIELD);
    if (field == NULL) {
        return false;
    }
    if ((draft->stream[field->start] | 0x20) == 'c') {
        grammar_length_field(&draft->pen, field->number, !draft->outline.requests);
    } else {
        grammar_chunked_field(&draft->pen);
    }
    return draft_replace(draft, field->start, field->end);
}

// Adds a field that moves some later byte to the edge of a block. A recipient may count its blocks
// from the start of the section, or from the end of the status code or of the request line.
static bool pad_to_block_edge(mutator_draft *draft) {
    mutator_pen *const pen = &draft->pen;
    const mutator_part *const line = draft_pick(draft, PARTS_FIELD_PLACES);
    if (line == NULL) {
        return false;
    }
    size_t origin = line->message->trailers_start;
    if (line->kind & PARTS_HEAD_LINES) {
        const size_t fixed =
            draft->outline.requests ? line->message->line_size : FIXED_STATUS_BYTES;
        origin = line->message->start + (pen_one_in(pen, 2) ? fixed : 0);
    }
    const size_t moved = pen_near(pen, draft_pick_offset(draft, line));
    pen_text(pen, "p:");
    pen_repeat(pen, 'p', (origin - moved - SHORTEST_FIELD) % BLOCK);
    pen_text(pen, "\r\n");
    return draft_replace(draft, line->start, line->start);
}

// ---- Chunks ----

static bool insert_chunks(mutator_draft *draft) {
    const mutator_part *const next = draft_pick(draft, PARTS_SIZE_LINES);
    if (next == NULL) {
        return false;
    }
    grammar_chunks(&draft->pen);
    return draft_replace(draft, next->start, next->start);
}

static bool drop_chunk(mutator_draft *draft) {
    const mutator_part *const data_end = draft_pick(draft, PART_DATA_END);
    return data_end != NULL && draft_replace(draft, data_end[-2].start, data_end->end);
}

static bool split_chunk(mutator_draft *draft) {
    const mutator_part *const data_end = draft_pick(draft, PART_DATA_END);
    if (data_end == NULL || data_end[-1].end - data_end[-1].start < 2) {
        return false;
    }
    const mutator_part *const data = data_end - 1;
    const size_t cut = data->start + 1 + pen_below(&draft->pen, data->end - data->start - 1);
    grammar_size_line(&draft->pen, cut - data->start);
    draft_copy(draft, data->start, cut);
    pen_text(&draft->pen, "\r\n");
    grammar_size_line(&draft->pen, data->end - cut);
    return draft_replace(draft, data[-1].start, cut);
}

static bool respell_size_line(mutator_draft *draft) {
    const mutator_part *const line = draft_pick(draft, PARTS_SIZE_LINES);
    if (line == NULL) {
        return false;
    }
    grammar_size_line(&draft->pen, line->number);
    return draft_replace(draft, line->start, line->end);
}

bool mutator_edit(mutator_draft *draft) {
    // Repeats are weights.
    static mutator_change *const edits[] = {
        reshape_message,       reshape_message,   insert_messages,       replace_following,
        drop_preceding,        insert_field,      insert_field,          insert_many_fields,
        replace_or_drop_field, swap_fields,       replace_or_drop_field, respell_framing_field,
        pad_to_block_edge,     pad_to_block_edge, insert_chunks,         drop_chunk,
        split_chunk,           respell_size_line, respell_size_line,
    };
    return PEN_PICK(&draft->pen, edits)(draft);
}
