// The form for people. Every line starts with a label of ours, so a sender cannot forge one.
#include "client/cli/escape.h"
#include "client/cli/parse/record.h"

static inline void put_fields(cli_output *output, const char *label, const hf_section *section) {
    const char *const bytes = section->bytes;
    char *to = output_reserve(output, ESCAPE_SPARE);
    for (uint32_t index = 0; index < section->field_count; index++) {
        const hf_field field = section->fields[index];
        to = output_place(to, label);
        to = escape_terminal_at(output, to, bytes + field.name.offset, field.name.length);
        to = output_place(to, ": ");
        to = escape_terminal_at(output, to, bytes + field.value.offset, field.value.length);
        to = output_place(to, "\n");
    }
    output_commit(output, to);
}

static void put_range(cli_output *output, const parse_record *record, const char *before,
                      hf_range range) {
    if (range.length > 0) {
        output_text(output, before);
        escape_terminal(output, record->head.bytes + range.offset, range.length);
    }
}

static void put_request_line(cli_output *output, const parse_record *record) {
    put_range(output, record, "request  ", record->request.method);
    put_range(output, record, " ", record->request.target);
    output_text(output, record->request.minor_version == 0 ? " HTTP/1.0" : " HTTP/1.1");
}

static void put_status_line(cli_output *output, const parse_record *record) {
    const hf_response *const response = &record->response;
    output_text(output, response->minor_version == 0 ? "status   HTTP/1.0 " : "status   HTTP/1.1 ");
    output_number(output, response->status);
    put_range(output, record, " ", response->reason);
}

void text_head(cli_output *output, const parse_record *record, bool is_first) {
    if (!is_first) {
        output_text(output, "\n");
    }
    if (record->is_request) {
        put_request_line(output, record);
    } else {
        put_status_line(output, record);
    }
    output_text(output, "\n");
    put_fields(output, "field    ", &record->head);
}

static void put_framing(cli_output *output, const parse_record *record) {
    static const char *const framings[] = {
        [HF_FRAMING_LENGTH] = "-byte body framed by Content-Length",
        [HF_FRAMING_CHUNKED] = "-byte body in chunks",
        [HF_FRAMING_CLOSE] = "-byte body framed by the close",
    };
    const hf_framing framing = record->response.framing;
    if (framing == HF_FRAMING_SWITCHED) {
        output_text(output, "what follows is another protocol");
        return;
    }
    if (record_is_interim(record)) {
        output_text(output, "interim response");
        return;
    }
    if (framing == HF_FRAMING_NONE) {
        output_text(output, "no body");
    } else {
        output_number(output, record->body_bytes);
        output_text(output, framings[framing]);
    }
    output_text(output, record->response.keep_alive ? "; connection reusable"
                                                    : "; connection not reusable");
}

void text_rest(cli_output *output, const parse_record *record) {
    if (record->body_bytes > 0) {
        output_text(output, "body     ");
        escape_terminal(output, record->preview, record_preview_size(record));
        if (record->body_bytes > PREVIEW_SIZE) {
            output_text(output, "...");
        }
        output_text(output, "\n");
    }
    if (record->verdict != VERDICT_OK) {
        return;
    }
    put_fields(output, "trailer  ", &record->trailers);
    output_text(output, "ok       offsets ");
    output_number(output, record->start);
    output_text(output, " to ");
    output_number(output, record->end);
    output_text(output, "; ");
    put_framing(output, record);
    output_text(output, "\n");
}
