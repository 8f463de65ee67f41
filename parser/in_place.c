/* De-chunking in place, on top of spans. */
#include "chunks.h"

enum {
    HF_SHORT_COPY = 16,
};

/* Moves `span` down to `to`, and returns its new end. The input reaches to `end`. */
HF_INLINE char *move_down(char *to, hf_span span, const uint8_t *end) {
    /* For tiny chunks a fixed-size copy beats a call. What it writes past the span's size lands in
     * the gap left by earlier size lines. */
    if (span.size <= HF_SHORT_COPY && span.bytes - to >= HF_SHORT_COPY &&
        (const char *)end - span.bytes >= HF_SHORT_COPY) {
        __builtin_memcpy(to, span.bytes, HF_SHORT_COPY);
    } else {
        __builtin_memmove(to, span.bytes, span.size);
    }
    return to + span.size;
}

/* Each chunk is moved as soon as it is found, which draws the next size line into the cache. */
HF_OUTLINE void join_chunks(hf_parser *parser, char *bytes, size_t size, hf_span *body,
                            hf_result *result) {
    hf_state *const state = &parser->state;
    const uint8_t *const start = (const uint8_t *)bytes;
    const uint8_t *const end = start + size;
    const uint8_t *next = start + result->consumed;
    char *body_end = bytes + (body->bytes - bytes) + body->size;

    /* Whatever stops the chunks, the trailers or a refusal, is the next call's event. */
    while (state->phase == HF_PHASE_CHUNKS) {
        if (hf_may_take_plain_chunks(state)) {
            const uint8_t *const first = next;
            uint64_t allowed = state->overhead_allowed;
            for (hf_span plain;
                 hf_take_plain_chunk(&state->limits, &next, end, &allowed, &plain);) {
                body_end = move_down(body_end, plain, end);
            }
            state->overhead_allowed = allowed;
            state->position += (size_t)(next - first);
        }
        if (next == end) {
            break;
        }
        hf_span span;
        hf_read_chunks(parser, next, (size_t)(end - next), &span, 1, result);
        state->position += result->consumed;
        next += result->consumed;
        if (result->span_count > 0) {
            body_end = move_down(body_end, span, end);
        }
    }
    body->size = (size_t)(body_end - body->bytes);
    result->consumed = (size_t)(next - start);
    result->span_count = 1;
}

hf_event hf_parse_in_place(hf_parser *parser, void *input, size_t size, hf_span *body,
                           hf_result *result) {
    const hf_event event = hf_parse(parser, input, size, body, 1, result);
    if (event == HF_EVENT_BODY && parser->state.phase == HF_PHASE_CHUNKS) {
        join_chunks(parser, input, size, body, result);
    }
    return event;
}
