// The sequence of messages on one connection.
#include "spec/model_internal.h"

const spec_limits spec_default_limits = {
    .head_bytes = 65536,
    .fields = 256,
    .interim_responses = 100,
    .chunk_line_bytes = 4096,
    .chunk_overhead_bytes = 16384,
    .trailer_bytes = 16384,
};

spec_request spec_input_request(const spec_input *input, size_t index) {
    if (input->request_count == 0) {
        return (spec_request){.method = SPEC_METHOD_PLAIN};
    }
    return input->requests[index % input->request_count];
}

static bool read_framed_body(model_reader *reader) {
    switch (reader->message->framing) {
    case SPEC_FRAMING_LENGTH:
        return model_read_body(reader, reader->message->content_length);
    case SPEC_FRAMING_CHUNKED:
        return model_read_chunked(reader);
    case SPEC_FRAMING_CLOSE:
        return model_read_body(reader, reader->input->length - reader->position);
    case SPEC_FRAMING_NONE:
    case SPEC_FRAMING_SWITCHED:
        break;
    }
    return true;
}

static bool read_to_end(model_reader *reader) {
    if (!read_framed_body(reader)) {
        return false;
    }
    reader->message->verdict = SPEC_OK;
    reader->message->end = reader->position;
    return true;
}

// The interim responses and the final response to one request. True if HTTP can go on after them.
static bool read_exchange(model_reader *reader, spec_request request, spec_transcript *transcript) {
    bool reusable = true;
    for (size_t interim_count = 0;; interim_count++) {
        spec_message *const message = spec_transcript_add(transcript, reader->position);
        reader->message = message;
        if (!model_read_response_head(reader, request, interim_count)) {
            return false;
        }
        reusable = reusable && message->keep_alive;
        message->keep_alive = reusable;
        if (!read_to_end(reader)) {
            return false;
        }
        if (!spec_message_is_interim(message)) {
            return message->framing != SPEC_FRAMING_SWITCHED;
        }
    }
}

static model_text unread(const model_reader *reader) {
    const size_t length = reader->input->length - reader->position;
    return (model_text){length > 0 ? reader->input->bytes + reader->position : NULL, length};
}

// Whether the input ends with no byte of another message.
static bool at_clean_end(const model_reader *reader) {
    return unread(reader).length == 0 ||
           (model_reads_requests(reader) && model_text_is_exactly(unread(reader), "\r\n"));
}

// The CRLF that may come before a request is part of no head, so no size limit applies.
static bool read_request(model_reader *reader, spec_transcript *transcript) {
    reader->message = spec_transcript_add(transcript, reader->position);
    model_text rest = unread(reader);
    if (model_take(&rest, "\r\n")) {
        reader->position += 2;
        reader->message->start = reader->position;
    } else if (model_take(&rest, "\r")) {
        return rest.length > 0 && model_refuse_at(reader, "bare-cr", reader->position + 1);
    }
    return model_read_request_head(reader) && read_to_end(reader);
}

// True if the stream goes on after this request, or after the final response to it.
static bool read_turn(model_reader *reader, size_t turn, spec_transcript *transcript) {
    const bool complete =
        model_reads_requests(reader)
            ? read_request(reader, transcript)
            : read_exchange(reader, spec_input_request(reader->input, turn), transcript);
    if (complete && !reader->message->keep_alive && unread(reader).length > 0) {
        reader->message = spec_transcript_add(transcript, reader->position);
        return model_refuse_at(reader, "message-after-close", reader->position);
    }
    return complete && !at_clean_end(reader);
}

void spec_model_run(const spec_input *input, spec_transcript *transcript) {
    model_reader reader = {.input = input};
    spec_transcript_clear(transcript);
    transcript->no_response = at_clean_end(&reader);
    size_t turn = 0;
    while (read_turn(&reader, turn, transcript)) {
        turn++;
    }
    if (model_reads_requests(&reader) && reader.message->verdict == SPEC_REFUSED) {
        reader.message->answer = model_answer(reader.message->rule);
    }
}
