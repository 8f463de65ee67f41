// The --json form.
#include "client/cli/escape.h"
#include "client/cli/parse/record.h"
#include "client/cli/span.h"

static void put_string(cli_output *output, const char *text) {
    output_text(output, "\"");
    escape_json(output, text, strlen(text));
    output_text(output, "\"");
}

static void put_fields(cli_output *output, const hf_section *section) {
    if (section->field_count == 0) {
        output_text(output, "[]");
        return;
    }
    const char *const bytes = section->bytes;
    char *to = output_place(output_reserve(output, ESCAPE_SPARE), "[[\"");
    for (uint32_t index = 0; index < section->field_count; index++) {
        const hf_field field = section->fields[index];
        if (index > 0) {
            to = output_place(to, "\"],[\"");
        }
        to = escape_json_at(output, to, bytes + field.name.offset, field.name.length);
        to = output_place(to, "\",\"");
        to = escape_json_at(output, to, bytes + field.value.offset, field.value.length);
    }
    output_commit(output, output_place(to, "\"]]"));
}

static void put_range(cli_output *output, const parse_record *record, hf_range range) {
    output_text(output, "\"");
    escape_json(output, record->head.bytes + range.offset, range.length);
    output_text(output, "\"");
}

static void put_version(cli_output *output, unsigned minor_version) {
    output_text(output, minor_version == 0 ? ",\"version\":\"1.0\"" : ",\"version\":\"1.1\"");
}

static void put_status_line(cli_output *output, const parse_record *record) {
    const hf_response *const response = &record->response;
    if (response->status == 0) {
        output_text(output, ",\"status\":null,\"version\":null");
    } else {
        output_text(output, ",\"status\":");
        output_number(output, response->status);
        put_version(output, response->minor_version);
    }
    output_text(output, ",\"reason\":");
    if (record_has_head(record)) {
        put_range(output, record, response->reason);
    } else {
        output_text(output, "null");
    }
}

static void put_host_and_port(cli_output *output, const parse_record *record) {
    const hf_request_head *const request = &record->request;
    output_text(output, ",\"host\":");
    if (request->host.length > 0) {
        put_range(output, record, request->host);
    } else {
        output_text(output, "null");
    }
    output_text(output, ",\"port\":");
    const hf_span digits = {record->head.bytes + request->port.offset, request->port.length};
    uint64_t port = 0;
    if (span_number(digits, UINT16_MAX, &port)) {
        output_number(output, port);
    } else {
        output_text(output, "null");
    }
}

static void put_request(cli_output *output, const parse_record *record) {
    static const char *const forms[] = {
        [HF_TARGET_ORIGIN] = "origin",
        [HF_TARGET_ABSOLUTE] = "absolute",
        [HF_TARGET_AUTHORITY] = "authority",
        [HF_TARGET_ASTERISK] = "asterisk",
    };
    const hf_request_head *const request = &record->request;
    if (record_has_head(record)) {
        output_text(output, ",\"method\":");
        put_range(output, record, request->method);
        output_text(output, ",\"target\":");
        put_range(output, record, request->target);
        put_version(output, request->minor_version);
        output_text(output, ",\"form\":");
        put_string(output, forms[request->form]);
        put_host_and_port(output, record);
    } else {
        output_text(output, ",\"method\":null,\"target\":null,\"version\":null,\"form\":null,"
                            "\"host\":null,\"port\":null");
    }
    output_text(output, ",\"expects_continue\":");
    output_text(output, request->expects_continue ? "true" : "false");
    output_text(output, ",\"upgrade\":");
    output_text(output, request->asked & HF_REQUEST_UPGRADE ? "true" : "false");
}

static void put_head(cli_output *output, const parse_record *record) {
    static const char *const framings[] = {
        [HF_FRAMING_NONE] = "none",         [HF_FRAMING_LENGTH] = "length",
        [HF_FRAMING_CHUNKED] = "chunked",   [HF_FRAMING_CLOSE] = "close",
        [HF_FRAMING_SWITCHED] = "switched",
    };
    if (!record_has_head(record)) {
        output_text(output, ",\"fields\":[],\"framing\":null");
        return;
    }
    output_text(output, ",\"fields\":");
    put_fields(output, &record->head);
    output_text(output, ",\"framing\":");
    put_string(output, framings[record->response.framing]);
}

static void put_refusal(cli_output *output, const parse_record *record) {
    const hf_refusal *const refusal = &record->refusal;
    output_text(output, ",\"rule\":");
    put_string(output, hf_rule_name(refusal->rule));
    output_text(output, ",\"offset\":");
    output_number(output, refusal->offset);
    if (record->is_request) {
        output_text(output, ",\"answer\":");
        output_number(output, hf_rule_answer(refusal->rule));
    }
    output_text(output, ",\"message\":");
    put_string(output, hf_refusal_message(refusal));
}

void json_record(cli_output *output, const parse_record *record) {
    static const char *const verdicts[] = {
        [VERDICT_OK] = "ok",
        [VERDICT_REFUSED] = "refused",
        [VERDICT_INCOMPLETE] = "incomplete",
    };
    const bool ok = record->verdict == VERDICT_OK;
    output_text(output, "{\"verdict\":");
    put_string(output, verdicts[record->verdict]);
    if (record->is_request) {
        put_request(output, record);
    } else {
        put_status_line(output, record);
    }
    put_head(output, record);
    output_text(output, ",\"trailers\":");
    put_fields(output, &record->trailers);
    // Whatever its head promised, a failed message leaves the connection unusable.
    if (ok && record->response.keep_alive) {
        output_text(output, ",\"keep_alive\":true");
    } else {
        output_text(output, ",\"keep_alive\":false");
    }
    output_text(output, ",\"body_bytes\":");
    output_number(output, record->body_bytes);
    output_text(output, ",\"start\":");
    output_number(output, record->start);
    output_text(output, ",\"end\":");
    if (ok) {
        output_number(output, record->end);
    } else {
        output_text(output, "null");
    }
    if (record->verdict == VERDICT_REFUSED) {
        put_refusal(output, record);
    }
    if (record->hint != NULL) {
        output_text(output, ",\"hint\":");
        put_string(output, record->hint);
    }
    output_text(output, "}\n");
}
