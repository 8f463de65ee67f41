#include "fuzz/proxy/canonical.h"

#include "spec/model_internal.h"

#include <inttypes.h>
#include <string.h>

bool fuzz_is_framing_name(hf_span name) {
    const hf_span coding = fuzz_span_of_text("transfer-encoding");
    return fuzz_same_name(name, fuzz_span_of_text("content-length")) ||
           (name.size >= coding.size && fuzz_same_name((hf_span){name.bytes, coding.size}, coding));
}

bool fuzz_is_writers_name(hf_span name, bool in_request_head) {
    return fuzz_is_framing_name(name) ||
           (in_request_head && fuzz_same_name(name, fuzz_span_of_text("host")));
}

bool fuzz_declares_length(const hf_head *head) {
    const bool never_has_body = head->status < 200 || head->status == 204 || head->status == 304;
    return head->framing == HF_FRAMING_LENGTH ||
           (head->framing == HF_FRAMING_NONE && !never_has_body &&
            head->content_length != HF_NO_LENGTH);
}

unsigned fuzz_written_version(const hf_head *head) {
    const bool interim = head->status / 100 == 1 && head->status != 101;
    return interim && head->minor_version == 0 ? 1 : head->minor_version;
}

static void add(fuzz_canonical *plain, const char *text) {
    spec_bytes_append(&plain->text, text, strlen(text));
}

static void add_number(fuzz_canonical *plain, uint64_t number) {
    char digits[sizeof "18446744073709551615"];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    add(plain, digits);
}

static void add_given(fuzz_canonical *plain, hf_span text, const char *punctuation, hf_rule rule) {
    for (; text.size > 0 && *punctuation != '\0'; punctuation++) {
        const char *const found = memchr(text.bytes, *punctuation, text.size);
        if (found != NULL) {
            plain->faults |= UINT64_C(1) << rule;
            fuzz_note_fault(rule, (size_t)(found - text.bytes));
        }
    }
    spec_bytes_append(&plain->text, text.bytes, text.size);
}

static void add_field(fuzz_canonical *plain, hf_span name, hf_span value) {
    add_given(plain, name, "\r\n:", HF_RULE_FIELD_NAME_BYTE);
    add(plain, value.size > 0 ? ": " : ":");
    add_given(plain, value, "\r\n", HF_RULE_FIELD_VALUE_CONTROL);
    add(plain, "\r\n");
}

static void add_lines(fuzz_canonical *plain, const hf_lines *lines, bool in_request_head) {
    const hf_section *const section = lines->section;
    for (size_t index = 0; section != NULL && index < section->field_count; index++) {
        const hf_span name = fuzz_span_of(section, section->fields[index].name);
        if (!fuzz_is_writers_name(name, in_request_head) &&
            (lines->marks == NULL || !lines->marks[index].drop)) {
            add_field(plain, name, fuzz_span_of(section, section->fields[index].value));
        }
    }
    for (size_t index = 0; index < lines->added_count; index++) {
        const hf_new_field field = lines->added[index];
        plain->faults |= (uint64_t)fuzz_is_writers_name(field.name, in_request_head)
                         << HF_RULE_CALLER_MISUSE;
        add_field(plain, field.name, fuzz_trimmed(field.value));
    }
}

static void add_framing(fuzz_canonical *plain, bool counted, uint64_t length, bool chunked) {
    if (counted) {
        add(plain, "Content-Length: ");
        add_number(plain, length);
        add(plain, "\r\n");
    }
    add(plain, chunked ? "Transfer-Encoding: chunked\r\n\r\n" : "\r\n");
}

void fuzz_canonical_head(fuzz_canonical *plain, const hf_head *head) {
    plain->text.length = 0;
    plain->faults = 0;
    add(plain, "HTTP/1.");
    add_number(plain, fuzz_written_version(head));
    add(plain, " ");
    add_number(plain, head->status);
    add(plain, " ");
    add_given(plain, head->reason, "\r\n", HF_RULE_REASON_CONTROL);
    add(plain, "\r\n");
    add_lines(plain, &head->lines, false);
    add_framing(plain, fuzz_declares_length(head), head->content_length,
                head->framing == HF_FRAMING_CHUNKED);
}

static model_text text_of(hf_span span) {
    return (model_text){span.size > 0 ? (const uint8_t *)span.bytes : (const uint8_t *)"",
                        span.size};
}

// Adds the target, and returns the authority that it names, if it is valid and names one.
static hf_span add_target(fuzz_canonical *plain, const hf_new_request *request) {
    const model_text method = text_of(request->method);
    model_target target = {0};
    if (model_target_violation(method, text_of(request->target), &target) != NULL) {
        target = (model_target){0};
    }
    hf_span text = request->target;
    if (target.form == SPEC_FORM_ABSOLUTE && request->to_origin_form) {
        text = (hf_span){(const char *)target.path.data, target.path.length};
        if (text.size == 0) {
            add(plain, model_text_is_exactly(method, "OPTIONS") ? "*" : "/");
        } else if (text.bytes[0] == '?') {
            add(plain, "/");
        }
    }
    add_given(plain, text, "\r\n", HF_RULE_TARGET_BYTE);
    const size_t port = target.authority.port.length;
    return (hf_span){(const char *)target.authority.host.data,
                     target.authority.host.length + (port > 0) + port};
}

void fuzz_canonical_request(fuzz_canonical *plain, const hf_new_request *request) {
    plain->text.length = 0;
    plain->faults = 0;
    add_given(plain, request->method, "\r\n", HF_RULE_REQUEST_METHOD);
    add(plain, " ");
    plain->target_start = plain->text.length;
    const hf_span named = add_target(plain, request);
    plain->target_end = plain->text.length;
    add(plain, " HTTP/1.");
    add_number(plain, request->minor_version);
    add(plain, "\r\n");
    plain->host = request->authority.size > 0 ? request->authority : named;
    if (plain->host.size > 0) {
        add_field(plain, fuzz_span_of_text("Host"), fuzz_trimmed(plain->host));
    }
    add_lines(plain, &request->lines, true);
    add_framing(plain, request->framing == HF_FRAMING_LENGTH, request->content_length,
                request->framing == HF_FRAMING_CHUNKED);
}

void fuzz_canonical_end(fuzz_canonical *plain, const hf_lines *trailers, bool chunked) {
    plain->text.length = 0;
    plain->faults = 0;
    add(plain, chunked ? "0\r\n" : "");
    if (trailers != NULL) {
        add_lines(plain, trailers, false);
    }
    add(plain, chunked ? "\r\n" : "");
}
