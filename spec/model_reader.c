#include "spec/model_internal.h"

bool model_reads_requests(const model_reader *reader) {
    return reader->input->direction == SPEC_REQUESTS;
}

model_text model_text_since(const model_reader *reader, size_t start) {
    return (model_text){reader->input->bytes + start, reader->position - start};
}

bool model_refuse_at(model_reader *reader, const char *rule, uint64_t offset) {
    reader->message->verdict = SPEC_REFUSED;
    reader->message->rule = rule;
    reader->message->offset = offset;
    return false;
}

bool model_refuse_last_byte(model_reader *reader, const char *rule) {
    return model_refuse_at(reader, rule, reader->position - 1);
}

void model_begin_item(model_reader *reader, uint32_t limit, const char *rule) {
    reader->item_start = reader->position;
    reader->item_limit = limit;
    reader->item_rule = rule;
}

bool model_read_byte(model_reader *reader, uint8_t *byte) {
    if (reader->position == reader->input->length) {
        return false;
    }
    *byte = reader->input->bytes[reader->position++];
    if (reader->position - reader->item_start > reader->item_limit) {
        return model_refuse_last_byte(reader, reader->item_rule);
    }
    return true;
}

bool model_read_line_byte(model_reader *reader, uint8_t *byte) {
    if (!model_read_byte(reader, byte)) {
        return false;
    }
    if (*byte == '\n') {
        return model_refuse_last_byte(reader, "bare-lf");
    }
    return true;
}

bool model_read_line_feed(model_reader *reader) {
    uint8_t byte = 0;
    if (!model_read_byte(reader, &byte)) {
        return false;
    }
    if (byte != '\n') {
        return model_refuse_last_byte(reader, "bare-cr");
    }
    return true;
}

bool model_read_body(model_reader *reader, uint64_t length) {
    const size_t available = reader->input->length - reader->position;
    const size_t taken = length < available ? (size_t)length : available;
    spec_bytes_append(&reader->message->body, reader->input->bytes + reader->position, taken);
    reader->position += taken;
    return taken == length;
}
