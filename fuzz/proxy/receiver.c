#include "fuzz/proxy/receiver.h"

#include <string.h>

void fuzz_receiver_start(fuzz_receiver *receiver, const spec_input *stream) {
    receiver->stream = stream;
    receiver->consumed = 0;
    receiver->answered = 0;
    fuzz_start_parser(&receiver->parser, receiver->fields, &stream->limits);
    fuzz_expect(&receiver->parser, stream, 0);
}

static hf_event next_event(fuzz_receiver *receiver, hf_request_head *request, hf_span *span,
                           hf_result *result) {
    const spec_input *const stream = receiver->stream;
    const hf_event event = fuzz_parse(&receiver->parser, stream->bytes + receiver->consumed,
                                      stream->length - receiver->consumed, request, span, result);
    receiver->consumed += result->consumed;
    return event == HF_EVENT_NEED_MORE ? hf_finish(&receiver->parser, result) : event;
}

bool fuzz_receive(fuzz_receiver *receiver) {
    hf_span span;
    hf_result result;
    const bool is_request = receiver->stream->direction == SPEC_REQUESTS;
    hf_event event = next_event(receiver, is_request ? &receiver->request : NULL, &span, &result);
    if (event != HF_EVENT_INTERIM && event != HF_EVENT_HEAD) {
        return false;
    }
    receiver->response = receiver->parser.response;
    receiver->head = result.section;
    receiver->head.fields = memcpy(receiver->head_fields, result.section.fields,
                                   result.section.field_count * sizeof(hf_field));
    receiver->body.length = 0;
    receiver->trailers = (hf_section){.bytes = ""};
    receiver->complete = true;
    if (event == HF_EVENT_INTERIM) {
        return true;
    }
    while ((event = next_event(receiver, NULL, &span, &result)) == HF_EVENT_BODY) {
        spec_bytes_append(&receiver->body, span.bytes, span.size);
    }
    receiver->complete = event == HF_EVENT_END || event == HF_EVENT_SWITCHED;
    if (event == HF_EVENT_END) {
        receiver->trailers = result.section;
        fuzz_expect(&receiver->parser, receiver->stream, ++receiver->answered);
    }
    return true;
}
