// Two parsers in step on one stream. One reads every byte, and the other skips some opaque ones.
#include "fuzz/proxy/oracles.h"

typedef struct {
    hf_parser parser;
    hf_field fields[FUZZ_ARRAY_BOUND];
    hf_span span;
    hf_result result;
    bool awaits_request;
} recipient;

static hf_event parse(recipient *side, const uint8_t *bytes, size_t size) {
    hf_request_head request;
    const hf_event event =
        fuzz_parse(&side->parser, bytes, size, side->awaits_request ? &request : NULL, &side->span,
                   &side->result);
    side->awaits_request = side->awaits_request && event != HF_EVENT_HEAD;
    return event;
}

static void require_in_step(const hf_parser *left, const hf_parser *right) {
    fuzz_require(hf_opaque_bytes(left) == hf_opaque_bytes(right) &&
                     left->response.keep_alive == right->response.keep_alive &&
                     left->refusal.rule == right->refusal.rule &&
                     left->refusal.offset == right->refusal.offset,
                 "skip: the parser's state differs afterwards");
}

// On copies of the parser.
static void check_bounds(const hf_parser *parser, const spec_input *stream, size_t position,
                         bool has_head) {
    const uint8_t *const bytes = stream->bytes + position;
    const size_t size = stream->length - position;
    const uint64_t opaque = hf_opaque_bytes(parser);
    hf_parser copy = *parser;
    if (opaque != HF_NO_LENGTH) {
        const hf_rule before = parser->refusal.rule;
        hf_skip(&copy, opaque + 1);
        fuzz_require(copy.refusal.rule == (before != HF_RULE_NONE ? before : HF_RULE_CALLER_MISUSE),
                     "skip: going too far is not misuse, or hides a refusal");
        fuzz_require(copy.refusal.offset ==
                         (before != HF_RULE_NONE ? parser->refusal.offset : position),
                     "skip: going too far is refused at the wrong offset");
        const hf_misuse misuse = has_head ? HF_MISUSE_BODY_TOO_LONG : HF_MISUSE_NO_HEAD;
        fuzz_require(copy.refusal.misuse == (before != HF_RULE_NONE ? HF_MISUSE_NONE : misuse),
                     "skip: going too far is named as another misuse");
    }
    if (opaque > 0 && size > 0) {
        hf_span span;
        hf_result result;
        copy = *parser;
        fuzz_require(hf_parse(&copy, bytes, size, &span, 1, &result) == HF_EVENT_BODY &&
                         span.bytes == (const char *)bytes &&
                         span.size == (size < opaque ? size : opaque),
                     "opaque: the count is not that of the data that follows");
    }
}

void fuzz_check_skipping(fuzz_trial *trial) {
    static const size_t strides[] = {2, 16, 1024};
    const spec_input *const stream = &trial->input.stream;
    const size_t scale = 1 + stream->length / 1024;
    static recipient reader;
    static recipient skipper;
    fuzz_start_parser(&reader.parser, reader.fields, &stream->limits);
    fuzz_start_parser(&skipper.parser, skipper.fields, &stream->limits);
    size_t consumed = 0;
    size_t arrived = 0;
    size_t answered = 0;
    bool has_head = false;
    for (hf_event event = HF_EVENT_END; event <= HF_EVENT_END;) {
        if (event == HF_EVENT_END) {
            fuzz_expect(&reader.parser, stream, answered);
            fuzz_expect(&skipper.parser, stream, answered++);
            reader.awaits_request = skipper.awaits_request = stream->direction == SPEC_REQUESTS;
            has_head = false;
        }
        const bool at_eof = event == HF_EVENT_NEED_MORE && arrived == stream->length;
        if (event == HF_EVENT_NEED_MORE) {
            arrived += 1 + fuzz_choose(trial, FUZZ_CHOOSE_FROM(trial, strides) * scale);
            arrived = arrived < stream->length ? arrived : stream->length;
        }
        const uint8_t *const next = stream->bytes + consumed;
        const size_t size = arrived - consumed;
        const uint64_t opaque = hf_opaque_bytes(&skipper.parser);
        const size_t skipped = fuzz_choose(trial, (size < opaque ? size : (size_t)opaque) + 1);
        hf_skip(&skipper.parser, skipped);
        if (skipped > 0) {
            event = parse(&reader, next, skipped);
            fuzz_require(event == HF_EVENT_BODY && reader.result.consumed == skipped &&
                             reader.span.size == skipped,
                         "skip: the bytes are not all data");
        } else if (at_eof) {
            event = hf_finish(&reader.parser, &reader.result);
            fuzz_require(hf_finish(&skipper.parser, &skipper.result) == event,
                         "skip: the end of input differs afterwards");
        } else {
            event = parse(&reader, next, size);
            fuzz_require(parse(&skipper, next, size) == event &&
                             skipper.result.consumed == reader.result.consumed,
                         "skip: an event differs afterwards");
            fuzz_require(event != HF_EVENT_BODY || opaque > 0 ||
                             reader.span.bytes != (const char *)next,
                         "opaque: the count is 0 before data");
        }
        consumed += reader.result.consumed;
        require_in_step(&reader.parser, &skipper.parser);
        has_head = has_head || event == HF_EVENT_HEAD || event >= HF_EVENT_END;
        check_bounds(&skipper.parser, stream, consumed, has_head);
    }
}
