#include "spec/model_internal.h"

bool model_read_rest_of_line(model_reader *reader, const char *control_rule) {
    uint8_t byte = 0;
    while (model_read_line_byte(reader, &byte)) {
        if (byte == '\r') {
            return model_read_line_feed(reader);
        }
        if (model_is_control(byte)) {
            return model_refuse_last_byte(reader, control_rule);
        }
    }
    return false;
}

// A line that is not blank, whose first byte has been read.
static bool read_field_line(model_reader *reader, uint8_t byte, size_t fields_before) {
    if (model_is_whitespace(byte)) {
        return model_refuse_last_byte(reader, "obs-fold");
    }
    if (byte == ':') {
        return model_refuse_last_byte(reader, "field-name-empty");
    }
    if (model_is_token(byte) && fields_before >= reader->input->limits.fields) {
        return model_refuse_last_byte(reader, "too-many-fields");
    }
    while (model_is_token(byte)) {
        if (!model_read_line_byte(reader, &byte)) {
            return false;
        }
    }
    if (model_is_whitespace(byte)) {
        return model_refuse_last_byte(reader, "field-name-space");
    }
    if (byte == '\r') {
        return model_refuse_last_byte(reader, "field-colon-missing");
    }
    if (byte != ':') {
        return model_refuse_last_byte(reader, "field-name-byte");
    }
    return model_read_rest_of_line(reader, "field-value-control");
}

bool model_next_field(const model_reader *reader, model_text *lines, model_field *field) {
    if (lines->length == 0) {
        return false;
    }
    field->offset = (uint64_t)(lines->data - reader->input->bytes);
    field->name = model_split(lines, ':');
    field->padded_value = model_split(lines, '\r');
    field->value = model_trim(field->padded_value);
    model_split(lines, '\n');
    return true;
}

static void record_fields(const model_reader *reader, model_text lines, spec_fields *fields) {
    model_field field;
    while (model_next_field(reader, &lines, &field)) {
        spec_fields_add(fields, field.name.data, field.name.length, field.value.data,
                        field.value.length);
    }
}

bool model_read_fields(model_reader *reader, spec_fields *fields, model_text *lines) {
    const size_t start = reader->position;
    for (size_t count = 0;; count++) {
        *lines = model_text_since(reader, start);
        uint8_t byte = 0;
        if (!model_read_line_byte(reader, &byte)) {
            return false;
        }
        if (byte == '\r') {
            record_fields(reader, *lines, fields);
            return model_read_line_feed(reader);
        }
        if (!read_field_line(reader, byte, count)) {
            return false;
        }
    }
}
