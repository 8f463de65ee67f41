/* No head, chunk line or trailer is passed on as it came: a writer makes each from what was parsed.
 * So the recipient cannot read a message differently, and none ends before it has been accepted. */
#include "session.h"

#include <string.h>

#define SPAN(literal) ((hf_span){(literal), sizeof(literal) - 1})

enum {
    /* Canonical form may add a byte to each line, and we add lines. */
    WRITTEN_FIELDS = HF_DEFAULT_FIELDS + 4,
    WRITTEN_BYTES = HF_DEFAULT_HEAD_BYTES + HF_DEFAULT_FIELDS + 256,
};

/* None of these holds anything between calls, so all sessions share them. */
static hf_field parsed_fields[HF_DEFAULT_FIELDS];
static hf_field written_fields[WRITTEN_FIELDS];
static hf_field_mark marks[HF_DEFAULT_FIELDS];
static hf_new_field added[2];
static char written[WRITTEN_BYTES];

static const char connection[] = "Connection";

void forward_start(flow *self) {
    const hf_limits limits = {
        .head_bytes = WRITTEN_BYTES, .fields = WRITTEN_FIELDS, .trailer_bytes = WRITTEN_BYTES};
    hf_parser_init(&self->parser, parsed_fields, HF_DEFAULT_FIELDS, NULL);
    hf_parser_init(&self->writer.checker, written_fields, WRITTEN_FIELDS, &limits);
}

static hf_span span_of(const hf_section *section, hf_range range) {
    return (hf_span){section->bytes + range.offset, range.length};
}

static const hf_field *find(const hf_section *section, const char *name, const hf_field *after) {
    return hf_find_field(section, name, strlen(name), after);
}

/* Drops the hop-by-hop fields, and adds ours. `option` is for Connection, or NULL. */
static hf_lines edit_head(const flow *self, const hf_section *head, const char *option) {
    hf_mark_hop_by_hop(head, head, marks);
    added[0] = (hf_new_field){SPAN("Via"), self->parser.response.minor_version == 0
                                               ? SPAN("1.0 hardframe")
                                               : SPAN("1.1 hardframe")};
    if (option == NULL) {
        return (hf_lines){head, marks, added, 1};
    }
    added[1] = (hf_new_field){SPAN(connection), {option, strlen(option)}};
    for (const hf_field *field = NULL; (field = find(head, "Upgrade", field)) != NULL;) {
        marks[field - head->fields].drop = strcmp(option, "upgrade") != 0;
    }
    return (hf_lines){head, marks, added, 2};
}

/* The head will be gone when the trailers come, so its Connection lines are kept, joined. */
static void start_body(flow *self, const hf_section *head, hf_framing framing) {
    self->stage = STAGE_BODY;
    self->framing = framing;
    if (framing != HF_FRAMING_CHUNKED) {
        return;
    }
    buffer_append(&self->connection, connection, strlen(connection));
    for (const hf_field *field = NULL; (field = find(head, connection, field)) != NULL;) {
        buffer_append(&self->connection, ",", 1);
        buffer_append(&self->connection, head->bytes + field->value.offset, field->value.length);
    }
}

static bool queue(flow *self, hf_written outcome, const size_t *size) {
    if (outcome == HF_WRITTEN) {
        buffer_append(&self->to->unsent, written, *size);
    }
    return outcome == HF_WRITTEN;
}

bool forward_request(session *self, const hf_request_head *request, const hf_section *section) {
    flow *const out = &self->request;
    const char *const host = self->proxy->default_host;
    const hf_new_request head = {
        .minor_version = 1,
        .method = span_of(section, request->method),
        .target = span_of(section, request->target),
        .to_origin_form = true,
        .authority = request->authority.length > 0 ? span_of(section, request->authority)
                                                   : (hf_span){host, strlen(host)},
        .lines = edit_head(out, section, request->asked & HF_REQUEST_UPGRADE ? "upgrade" : NULL),
        .framing = request->framing,
        .content_length = request->content_length,
    };
    start_body(out, section, head.framing);
    size_t size = 0;
    return queue(out, hf_write_request(&out->writer, &head, written, sizeof written, &size), &size);
}

static const char *final_option(const session *self, hf_framing framing) {
    if (framing == HF_FRAMING_SWITCHED) {
        return "upgrade";
    }
    if (!self->keeps_client) {
        return "close";
    }
    return self->old_client ? "keep-alive" : NULL;
}

bool forward_response(session *self, const hf_section *section) {
    flow *const out = &self->response;
    const hf_response *const response = &out->parser.response;
    const bool interim = response->status < 200 && response->framing != HF_FRAMING_SWITCHED;
    if (interim && self->old_client) {
        return true;
    }
    /* Chunks are used wherever they can be, as a client can tell when those are cut short. */
    hf_framing framing = response->framing;
    if (framing == HF_FRAMING_CHUNKED || framing == HF_FRAMING_CLOSE) {
        framing = self->old_client ? HF_FRAMING_CLOSE : HF_FRAMING_CHUNKED;
    }
    if (!interim) {
        /* A client that is answered early may never send the rest of its body. */
        self->keeps_client &= framing != HF_FRAMING_CLOSE && self->request.stage == STAGE_DONE;
    }
    const hf_head head = {
        .minor_version = 1,
        .status = response->status,
        .reason = span_of(section, response->reason),
        .lines = edit_head(out, section, interim ? NULL : final_option(self, framing)),
        .framing = framing,
        .content_length = response->content_length,
    };
    size_t size = 0;
    if (!queue(out, hf_write_head(&out->writer, &head, written, sizeof written, &size), &size)) {
        return false;
    }
    if (!interim) {
        start_body(out, section, framing);
    }
    return true;
}

bool forward_body(flow *self, hf_span body) {
    hf_wrapping wrapping;
    if (hf_write_body(&self->writer, body.size, &wrapping) != HF_WRITTEN) {
        return false;
    }
    buffer_append(&self->to->unsent, wrapping.before, wrapping.before_size);
    buffer_append(&self->to->unsent, body.bytes, body.size);
    buffer_append(&self->to->unsent, wrapping.after.bytes, wrapping.after.size);
    return true;
}

bool forward_end(flow *self, const hf_section *trailers) {
    hf_lines lines = {0};
    if (self->framing == HF_FRAMING_CHUNKED) {
        const uint32_t name = sizeof connection - 1;
        const uint32_t whole = (uint32_t)self->connection.size;
        const hf_field field = {{0, name}, {name, whole - name}};
        hf_mark_hop_by_hop(trailers, &(hf_section){self->connection.bytes, &field, whole, 1},
                           marks);
        buffer_drop(&self->connection, whole);
        lines = (hf_lines){.section = trailers, .marks = marks};
    }
    self->stage = STAGE_DONE;
    size_t size = 0;
    return queue(self, hf_write_end(&self->writer, &lines, written, sizeof written, &size), &size);
}
