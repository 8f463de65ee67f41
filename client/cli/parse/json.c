// The --json form.
#include "client/cli/escape.h"
#include "client/cli/parse/record.h"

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

static void put_status(cli_output *output, const hf_response *response) {
    if (response->status == 0) {
        output_text(output, ",\"status\":null,\"version\":null");
        return;
    }
    output_text(output, ",\"status\":");
    output_number(output, response->status);
    output_text(output,
                response->minor_version == 0 ? ",\"version\":\"1.0\"" : ",\"version\":\"1.1\"");
}

static void put_head(cli_output *output, const parse_record *record) {
    static const char *const framings[] = {
        [HF_FRAMING_NONE] = "none",         [HF_FRAMING_LENGTH] = "length",
        [HF_FRAMING_CHUNKED] = "chunked",   [HF_FRAMING_CLOSE] = "close",
        [HF_FRAMING_SWITCHED] = "switched",
    };
    if (!record_has_head(record)) {
        output_text(output, ",\"reason\":null,\"fields\":[],\"framing\":null");
        return;
    }
    output_text(output, ",\"reason\":\"");
    const hf_range reason = record->response.reason;
    escape_json(output, record->head.bytes + reason.offset, reason.length);
    output_text(output, "\",\"fields\":");
    put_fields(output, &record->head);
    output_text(output, ",\"framing\":");
    put_string(output, framings[record->response.framing]);
}

static void put_refusal(cli_output *output, const hf_refusal *refusal) {
    output_text(output, ",\"rule\":");
    put_string(output, hf_rule_name(refusal->rule));
    output_text(output, ",\"offset\":");
    output_number(output, refusal->offset);
    output_text(output, ",\"message\":");
    put_string(output, hf_rule_message(refusal->rule));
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
    put_status(output, &record->response);
    put_head(output, record);
    output_text(output, ",\"trailers\":");
    put_fields(output, &record->trailers);
    // Whatever its head promised, a failed response leaves the connection unusable.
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
        put_refusal(output, &record->refusal);
    }
    if (record->hint != NULL) {
        output_text(output, ",\"hint\":");
        put_string(output, record->hint);
    }
    output_text(output, "}\n");
}
