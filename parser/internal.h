/* What the parser's files share. */
#ifndef HARDFRAME_INTERNAL_H
#define HARDFRAME_INTERNAL_H

#include "bytes.h"
#include "hardframe.h"

/* hf_state.phase, with what the other members mean in each. `position` is always the stream offset
 * of the first unconsumed byte. */
typedef enum hf_phase {
    HF_PHASE_START, /* `scanned` bytes are good, and the scan of field lines has yet to begin. */
    HF_PHASE_HEAD,  /* `scanned` bytes began `field_count` fields; see hf_line_step. */
    HF_PHASE_LENGTH_BODY, /* `remaining` bytes, at least one, are due. */
    HF_PHASE_CLOSE_BODY,
    HF_PHASE_CHUNKS,   /* See chunks.c. */
    HF_PHASE_TRAILERS, /* As HEAD. */
    /* The final phases, in the order of their events. */
    HF_PHASE_END,
    HF_PHASE_SWITCHED,
    HF_PHASE_REFUSED,
    HF_PHASE_TRUNCATED,
    HF_PHASE_NO_RESPONSE,
} hf_phase;

/* hf_state.flags, beside the HF_REQUEST_* bits. Each lasts for one message. */
enum {
    HF_FLAGS_ASKED = HF_REQUEST_HEAD | HF_REQUEST_CONNECT | HF_REQUEST_UPGRADE,
    HF_FLAG_CLOSED = 1 << 3,  /* The last message forbade reuse. */
    HF_FLAG_REQUEST = 1 << 4, /* This message is a request. */
    HF_FLAG_CRLF = 1 << 5,    /* It has had its one CRLF in front. */
};

/* hf_state.step among field lines. The rest of a start line goes as a value. */
typedef enum hf_line_step {
    HF_IN_VALUE,
    HF_IN_NAME,
    HF_AT_LINE_START,
} hf_line_step;

/* `offset` counts from the first unconsumed byte. */
HF_SHARED hf_event hf_refuse(hf_parser *parser, hf_rule rule, size_t offset) {
    parser->refusal.rule = rule;
    parser->refusal.offset = parser->state.position + offset;
    parser->state.phase = HF_PHASE_REFUSED;
    parser->response.keep_alive = false;
    return HF_EVENT_REFUSED;
}

static inline hf_event hf_refuse_misuse(hf_parser *parser, hf_misuse misuse) {
    parser->refusal.misuse = misuse;
    return hf_refuse(parser, HF_RULE_CALLER_MISUSE, 0);
}

static inline bool hf_is_interim(unsigned status) {
    return status < 200 && status != 101;
}

static inline void hf_start_scan(hf_state *state, hf_phase phase, uint32_t offset, uint8_t step) {
    state->phase = (uint8_t)phase;
    state->scanned = offset;
    state->step = step;
    state->field_count = 0;
}

static inline void hf_consume(hf_state *state, size_t size, hf_result *result) {
    state->position += size;
    result->consumed += size;
}

static inline bool hf_awaits_first_byte(const hf_state *state) {
    return state->phase == HF_PHASE_START && state->scanned == 0 && state->interim_count == 0;
}

/* On a stream that is closed: the event for `size` more bytes. */
static inline hf_event hf_read_after_close(hf_parser *parser, size_t size) {
    return size == 0 ? HF_EVENT_NEED_MORE : hf_refuse(parser, HF_RULE_MESSAGE_AFTER_CLOSE, 0);
}

/* kernels.c */
hf_kernel hf_fastest_kernel(void);

/* response.c: reads up to the end of a head, and judges it. */
hf_event hf_read_response_head(hf_parser *parser, const uint8_t *bytes, size_t size,
                               hf_result *result);

/* chunks.c. hf_read_chunks reads until the input or the spans run out, or the phase changes. If
 * `writable` is not NULL it is the input, and the data is moved together there, as one span. */
void hf_start_chunks(hf_state *state);
uint64_t hf_chunk_data_due(const hf_state *state);
void hf_pass_chunk_data(hf_state *state, uint64_t size);
void hf_read_chunks(hf_parser *parser, const uint8_t *bytes, size_t size, hf_span *spans,
                    size_t span_capacity, char *writable, hf_result *result);

/* Once `response` says how the body is framed. */
static inline void hf_start_body(hf_state *state, const hf_response *response) {
    static const uint8_t phases[] = {
        [HF_FRAMING_NONE] = HF_PHASE_END,
        [HF_FRAMING_LENGTH] = HF_PHASE_LENGTH_BODY,
        [HF_FRAMING_CLOSE] = HF_PHASE_CLOSE_BODY,
        [HF_FRAMING_SWITCHED] = HF_PHASE_SWITCHED,
    };
    if (response->framing == HF_FRAMING_CHUNKED) {
        hf_start_chunks(state);
        return;
    }
    const bool empty = response->framing == HF_FRAMING_LENGTH && response->content_length == 0;
    state->phase = empty ? HF_PHASE_END : phases[response->framing];
    state->remaining = response->content_length;
}

/* Freestanding code may not own the vector registers, and GCC's intrinsics need <stdlib.h>. */
#if defined(__x86_64__) && __STDC_HOSTED__ && !defined(HF_PORTABLE_ONLY)
#define HF_X86_KERNELS 1
#else
#define HF_X86_KERNELS 0
#endif

#if defined(__AARCH64EL__) && defined(__ARM_NEON) && __STDC_HOSTED__ && !defined(HF_PORTABLE_ONLY)
#define HF_NEON_KERNEL 1
#else
#define HF_NEON_KERNEL 0
#endif

#endif
