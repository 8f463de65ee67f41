// Changes that take one size or count to the edge of an integer type or of a default limit. They
// only repeat bytes, so the input stays short once it is packed.
#include "fuzz/harness/repeats.h"
#include "fuzz/mutator/draft.h"
#include "fuzz/mutator/grammar.h"

#include <string.h>

enum {
    SMALLEST_EDGE = 256,
    LARGEST_EDGE = 1 << 17,
};

// At or past a power of two: most often the largest for which the room holds that many units.
static size_t pick_edge(mutator_draft *draft, size_t unit) {
    mutator_pen *const pen = &draft->pen;
    size_t edge = LARGEST_EDGE;
    while (edge > SMALLEST_EDGE &&
           (edge * unit > draft->capacity - draft->size || pen_one_in(pen, 4))) {
        edge /= 2;
    }
    return pen_one_in(pen, 3) ? edge + pen_below(pen, 200) : pen_near(pen, edge);
}

// Puts `length` bytes at `end` that repeat those from `start`.
static bool repeat(mutator_draft *draft, size_t start, size_t end, size_t length) {
    if (start == end || length > draft->capacity - draft->size) {
        return false;
    }
    memmove(draft->stream + end + length, draft->stream + end, draft->size - end);
    fuzz_repeat(draft->stream + end, end - start, length);
    draft->size += length;
    return true;
}

// Repeats a byte or a few of a line, until they, the line or its section have the size.
static bool stretch_line(mutator_draft *draft) {
    mutator_pen *const pen = &draft->pen;
    const mutator_part *const line =
        draft_pick(draft, PART_START_LINE | PARTS_FIELDS | PARTS_SIZE_LINES);
    if (line == NULL) {
        return false;
    }
    const size_t start = draft_pick_offset(draft, line);
    const size_t end = start + 1 + (pen_one_in(pen, 4) ? pen_below(pen, 4) : 0);
    const spec_limits *const needed = &line->message->needed;
    const size_t sizes[] = {
        1,
        line->end - line->start,
        line->kind == PART_TRAILER ? needed->trailer_bytes : needed->head_bytes,
    };
    const size_t present = PEN_PICK(pen, sizes);
    return end + 2 <= line->end && repeat(draft, start, end, pick_edge(draft, 1) - present);
}

// Makes many of some bytes, with `limit` most often close to their number.
static bool multiply(mutator_draft *draft, size_t start, size_t end, fuzz_number limit) {
    const size_t count = pick_edge(draft, end - start);
    fuzz_set(&draft->settings, limit, count + pen_below(&draft->pen, 8) - 1);
    return repeat(draft, start, end, (count - 1) * (end - start));
}

static bool multiply_new(mutator_draft *draft, unsigned kinds, const char *text,
                         fuzz_number limit) {
    const mutator_part *const next = draft_pick(draft, kinds);
    pen_text(&draft->pen, text);
    if (next == NULL || !draft_replace(draft, next->start, next->start)) {
        return false;
    }
    multiply(draft, next->start, next->start + strlen(text), limit);
    return true;
}

static bool multiply_fields(mutator_draft *draft) {
    return multiply_new(draft, PARTS_HEAD_LINES | PARTS_TRAILER_LINES, "a:\r\n", FUZZ_FIELDS);
}

// Requests, to which the limit must not apply, or interim responses.
static bool multiply_messages(mutator_draft *draft) {
    const char *const text =
        draft->outline.requests ? "A / HTTP/1.1\r\nHost:a\r\n\r\n" : "HTTP/1.1 100\r\n\r\n";
    return multiply_new(draft, PART_START_LINE, text, FUZZ_INTERIM_RESPONSES);
}

static bool multiply_chunk(mutator_draft *draft) {
    const mutator_part *const data_end = draft_pick(draft, PART_DATA_END);
    return data_end != NULL &&
           multiply(draft, data_end[-2].start, data_end->end, FUZZ_SPAN_CAPACITY);
}

// Puts in the pen's text, then `size` bytes of data, then `after`.
static bool insert_data(mutator_draft *draft, size_t offset, size_t size, const char *after) {
    mutator_pen *const pen = &draft->pen;
    const size_t start = offset + pen->size;
    const size_t period = 3 + 2 * pen_below(pen, 6); // odd, so that a move by 2^N shows
    pen_run(pen, "abcdefghijklmnopqrstuvwxyz0\r\n", period);
    pen_text(pen, after);
    return pen->size + size <= draft->capacity - draft->size &&
           draft_replace(draft, offset, offset) &&
           repeat(draft, start, start + period, size - period);
}

static bool insert_large_chunk(mutator_draft *draft) {
    const mutator_part *const next = draft_pick(draft, PARTS_SIZE_LINES);
    const size_t size = pick_edge(draft, 1);
    grammar_size_line(&draft->pen, size);
    return next != NULL && insert_data(draft, next->start, size, "\r\n");
}

// Counted, or else running until the close with all that follows.
static bool insert_large_body(mutator_draft *draft) {
    mutator_pen *const pen = &draft->pen;
    const mutator_part *const next = draft_pick(draft, PART_START_LINE);
    const size_t size = pick_edge(draft, 1);
    const bool requests = draft->outline.requests;
    pen_text(pen, requests ? "PUT / HTTP/1.1\r\nHost:a\r\n" : "HTTP/1.1 200\r\n");
    if (requests || !pen_one_in(pen, 3)) {
        grammar_length_field(pen, size, !requests);
    }
    pen_text(pen, "\r\n");
    return next != NULL && insert_data(draft, next->start, size, "");
}

// A new request, in which each z is repeated.
static bool insert_long_request(mutator_draft *draft) {
    static const char *const texts[] = {
        "z / HTTP/1.1\r\nHost:a\r\n\r\n",
        "GET /z HTTP/1.1\r\nHost:a\r\n\r\n",
        "GET z://a?z HTTP/1.1\r\nHost:a\r\n\r\n",
        "GET http://zb/ HTTP/1.1\r\nHost:zB:80\r\n\r\n",
        "GET http://zb:1 HTTP/1.1\r\nHost:zc:1\r\n\r\n",
        "CONNECT z:1 HTTP/1.1\r\nHost:z\r\n\r\n",
    };
    const mutator_part *const next = draft_pick(draft, PART_START_LINE);
    const char *const text = PEN_PICK(&draft->pen, texts);
    const size_t size = pick_edge(draft, 2) - 1;
    pen_text(&draft->pen, text);
    if (next == NULL || !draft->outline.requests ||
        !draft_replace(draft, next->start, next->start)) {
        return false;
    }
    for (size_t end = strlen(text); end > 0; end--) {
        if (text[end - 1] == 'z') {
            repeat(draft, next->start + end - 1, next->start + end, size);
        }
    }
    return true;
}

bool mutator_grow(mutator_draft *draft) {
    // Repeats are weights.
    static mutator_change *const growths[] = {
        stretch_line,      stretch_line,        stretch_line,   stretch_line,
        multiply_fields,   multiply_messages,   multiply_chunk, insert_large_chunk,
        insert_large_body, insert_long_request,
    };
    static const fuzz_number size_limits[] = {FUZZ_HEAD_BYTES, FUZZ_CHUNK_LINE_BYTES,
                                              FUZZ_CHUNK_OVERHEAD_BYTES, FUZZ_TRAILER_BYTES};
    if (!PEN_PICK(&draft->pen, growths)(draft)) {
        return false;
    }
    const bool roomy = draft->size > HF_DEFAULT_CHUNK_LINE_BYTES && !pen_one_in(&draft->pen, 3);
    for (size_t index = 0; roomy && index < sizeof size_limits / sizeof *size_limits; index++) {
        fuzz_set(&draft->settings, size_limits[index], UINT32_MAX);
    }
    return true;
}
