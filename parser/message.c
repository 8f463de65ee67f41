/* The sequence of a message: heads, body, trailers, end. */
#include "framing.h"

static uint32_t or_default(uint32_t limit, uint32_t default_limit) {
    return limit != 0 ? limit : default_limit;
}

static void start_message(hf_parser *parser, unsigned flags) {
    parser->response = (hf_response){.content_length = HF_NO_LENGTH};
    parser->state.flags = (uint8_t)flags;
    parser->state.interim_count = 0;
    hf_start_scan(&parser->state, HF_PHASE_START, 0, 0);
}

void hf_parser_init(hf_parser *parser, hf_field *fields, size_t field_capacity,
                    const hf_limits *limits) {
    const hf_limits given = limits != NULL ? *limits : (hf_limits){0};
    parser->refusal = (hf_refusal){0};
    parser->state = (hf_state){
        .fields = fields,
        .limits =
            {
                or_default(given.head_bytes, HF_DEFAULT_HEAD_BYTES),
                (uint32_t)hf_smaller(field_capacity, or_default(given.fields, HF_DEFAULT_FIELDS)),
                or_default(given.interim_responses, HF_DEFAULT_INTERIM_RESPONSES),
                or_default(given.chunk_line_bytes, HF_DEFAULT_CHUNK_LINE_BYTES),
                or_default(given.chunk_overhead_bytes, HF_DEFAULT_CHUNK_OVERHEAD_BYTES),
                or_default(given.trailer_bytes, HF_DEFAULT_TRAILER_BYTES),
            },
        .kernel = (uint8_t)hf_fastest_kernel(),
    };
    start_message(parser, HF_REQUEST_PLAIN);
}

void hf_expect(hf_parser *parser, unsigned request) {
    const hf_state *const state = &parser->state;
    request &= HF_FLAGS_ASKED;
    if (state->phase == HF_PHASE_END) {
        start_message(parser, request | (parser->response.keep_alive ? 0U : HF_FLAG_CLOSED));
    } else if (hf_awaits_first_byte(state)) {
        start_message(parser, request | (state->flags & ~(unsigned)HF_FLAGS_ASKED));
    } else if (state->phase < HF_PHASE_END) {
        hf_refuse_misuse(parser, HF_MISUSE_INSIDE_MESSAGE);
    }
}

_Static_assert(HF_PHASE_NO_RESPONSE - HF_PHASE_END == HF_EVENT_NO_RESPONSE - HF_EVENT_END,
               "each final phase has an event");

static hf_event final_event(const hf_state *state, hf_result *result) {
    result->section = (hf_section){"", state->fields, 0, 0};
    return (hf_event)(HF_EVENT_END + (state->phase - HF_PHASE_END));
}

static void pass_counted_body(hf_state *state, uint64_t size) {
    state->remaining -= size;
    state->phase = state->remaining == 0 ? HF_PHASE_END : HF_PHASE_LENGTH_BODY;
}

static hf_event read_plain_body(hf_state *state, const uint8_t *bytes, size_t size, hf_span *span,
                                hf_result *result) {
    if (state->phase == HF_PHASE_LENGTH_BODY) {
        size = hf_smaller(size, state->remaining);
        pass_counted_body(state, size);
    }
    *span = (hf_span){(const char *)bytes, size};
    result->span_count = 1;
    hf_consume(state, size, result);
    return HF_EVENT_BODY;
}

/* RFC 9110 section 6.5.1. */
HF_INLINE hf_rule judge_trailer(void *parser, hf_name name, hf_text value) {
    (void)value;
    if (name == HF_NAME_CONTENT_LENGTH || name == HF_NAME_TRANSFER_ENCODING) {
        return HF_RULE_TRAILER_FRAMING_FIELD;
    }
    const bool request = ((const hf_parser *)parser)->state.flags & HF_FLAG_REQUEST;
    return name == HF_NAME_HOST && request ? HF_RULE_TRAILER_HOST : HF_RULE_NONE;
}

HF_OUTLINE hf_event read_trailers(hf_parser *parser, const uint8_t *bytes, size_t size,
                                  hf_result *result) {
    uint32_t suspects = 0;
    const hf_event event = hf_read_section(parser, bytes, size, &result->section, &suspects, NULL);
    if (event != HF_EVENT_HEAD) {
        return event;
    }
    if (!hf_judge_fields(parser, &result->section, suspects, judge_trailer, parser)) {
        return HF_EVENT_REFUSED;
    }
    hf_consume(&parser->state, result->section.size, result);
    parser->state.phase = HF_PHASE_END;
    return HF_EVENT_END;
}

HF_OUTLINE hf_event read_chunked_body(hf_parser *parser, const uint8_t *bytes, size_t size,
                                      hf_span *spans, size_t span_capacity, char *writable,
                                      hf_result *result) {
    hf_read_chunks(parser, bytes, size, spans, span_capacity, writable, result);
    /* Data that came before a bad byte is reported first, as it would be if it had come alone. */
    if (result->span_count > 0) {
        return HF_EVENT_BODY;
    }
    if (parser->state.phase == HF_PHASE_TRAILERS) {
        return read_trailers(parser, bytes + result->consumed, size - result->consumed, result);
    }
    return parser->state.phase == HF_PHASE_REFUSED ? HF_EVENT_REFUSED : HF_EVENT_NEED_MORE;
}

hf_event hf_parse(hf_parser *parser, const void *input, size_t size, hf_span *spans,
                  size_t span_capacity, hf_result *result) {
    hf_state *const state = &parser->state;
    result->consumed = 0;
    result->span_count = 0;
    if (state->phase >= HF_PHASE_END) {
        return final_event(state, result);
    }
    if (state->phase <= HF_PHASE_HEAD) {
        return hf_read_response_head(parser, input, size, result);
    }
    if (state->phase == HF_PHASE_TRAILERS) {
        return read_trailers(parser, input, size, result);
    }
    if (span_capacity == 0) {
        return hf_refuse_misuse(parser, HF_MISUSE_NO_ROOM);
    }
    if (size == 0) {
        return HF_EVENT_NEED_MORE;
    }
    if (state->phase == HF_PHASE_CHUNKS) {
        return read_chunked_body(parser, input, size, spans, span_capacity, NULL, result);
    }
    return read_plain_body(state, input, size, spans, result);
}

hf_event hf_parse_in_place(hf_parser *parser, void *input, size_t size, hf_span *body,
                           hf_result *result) {
    if (parser->state.phase != HF_PHASE_CHUNKS || size == 0) {
        return hf_parse(parser, input, size, body, 1, result);
    }
    return read_chunked_body(parser, input, size, body, 1, input, result);
}

static bool is_in_body(const hf_state *state) {
    return state->phase > HF_PHASE_HEAD && state->phase < HF_PHASE_TRAILERS;
}

/* A body is shown `most` bytes at a time until some are data. A section is shown all there is. */
hf_event hf_parse_at_most(hf_parser *parser, const void *input, size_t size, size_t most,
                          hf_span *spans, size_t span_capacity, hf_result *result) {
    const uint8_t *bytes = input;
    for (size_t consumed = 0;; bytes += result->consumed) {
        const size_t left = size - consumed;
        const size_t shown = is_in_body(&parser->state) ? hf_smaller(left, most) : left;
        const hf_event event =
            hf_parse(parser, bytes, shown, spans, most > 0 ? span_capacity : 0, result);
        consumed += result->consumed;
        if (event != HF_EVENT_NEED_MORE || shown == left) {
            result->consumed = consumed;
            return event;
        }
    }
}

uint64_t hf_opaque_bytes(const hf_parser *parser) {
    const hf_state *const state = &parser->state;
    if (state->phase == HF_PHASE_CHUNKS) {
        return hf_chunk_data_due(state);
    }
    if (state->phase == HF_PHASE_LENGTH_BODY) {
        return state->remaining;
    }
    return state->phase == HF_PHASE_CLOSE_BODY ? HF_NO_LENGTH : 0;
}

void hf_skip(hf_parser *parser, uint64_t size) {
    hf_state *const state = &parser->state;
    if (size == 0 || state->phase == HF_PHASE_REFUSED) {
        return;
    }
    if (size > hf_opaque_bytes(parser)) {
        hf_refuse_misuse(parser, state->phase <= HF_PHASE_HEAD ? HF_MISUSE_NO_HEAD
                                                               : HF_MISUSE_BODY_TOO_LONG);
        return;
    }
    state->position += size;
    if (state->phase == HF_PHASE_CHUNKS) {
        hf_pass_chunk_data(state, size);
    } else if (state->phase == HF_PHASE_LENGTH_BODY) {
        pass_counted_body(state, size);
    }
}

/* RFC 9112 section 8. */
hf_event hf_finish(hf_parser *parser, hf_result *result) {
    hf_state *const state = &parser->state;
    if (state->phase == HF_PHASE_CLOSE_BODY) {
        state->phase = HF_PHASE_END;
    } else if (state->phase < HF_PHASE_END) {
        if (state->phase == HF_PHASE_START) {
            parser->response.status = 0; /* It may still be an interim response's. */
        }
        state->phase = hf_awaits_first_byte(state) ? HF_PHASE_NO_RESPONSE : HF_PHASE_TRUNCATED;
        parser->response.keep_alive = false;
    }
    result->consumed = 0;
    result->span_count = 0;
    return final_event(state, result);
}
