/* Writing a request's head. A space in the method or target is left to the checker: it makes one
 * more than a request line may have. */
#include "request.h"
#include "writer.h"

/* RFC 9112 sections 3.2.1 and 3.2.4. */
static void put_origin_form(hf_draft *out, hf_text method, hf_text path) {
    if (path.length == 0 && HF_METHOD_IS(method, "OPTIONS")) {
        HF_PUT(out, "*");
    } else if (path.length == 0 || path.bytes[0] != '/') {
        HF_PUT(out, "/");
    }
    hf_put_line_text(out, path, HF_RULE_TARGET_BYTE);
}

static void put_request(hf_draft *out, const hf_new_request *request) {
    const hf_text method = hf_text_of_span(request->method);
    const hf_text text = hf_text_of_span(request->target);
    hf_target target;
    const bool valid = hf_split_target(method, text, &target) == HF_RULE_NONE;

    hf_put_line_text(out, method, HF_RULE_REQUEST_METHOD);
    HF_PUT(out, " ");
    if (valid && target.form == HF_TARGET_ABSOLUTE && request->to_origin_form) {
        put_origin_form(out, method, target.path);
    } else {
        hf_put_line_text(out, text, HF_RULE_TARGET_BYTE);
    }
    HF_PUT(out, " HTTP/1.");
    hf_put_decimal(out, request->minor_version);
    HF_PUT(out, "\r\n");

    const hf_text authority = request->authority.size > 0 || !valid
                                  ? hf_text_of_span(request->authority)
                                  : target.authority.text;
    if (authority.length > 0) {
        hf_put_field(out, (hf_text){(const uint8_t *)"Host", HF_NAME_HOST}, hf_trim(authority));
    }
    hf_put_lines(out, &request->lines);
    hf_put_framing(out, request->framing, request->content_length);
}

hf_written hf_write_request(hf_writer *writer, const hf_new_request *request, void *buffer,
                            size_t capacity, size_t *size) {
    hf_parser *const checker = &writer->checker;
    *size = 0;
    if (checker->state.phase != HF_PHASE_END && !hf_awaits_first_byte(&checker->state)) {
        return hf_refuse_to_write(checker, HF_MISUSE_INSIDE_MESSAGE);
    }
    hf_draft out = {.bytes = buffer, .capacity = capacity, .owns_host = true};
    put_request(&out, request);
    const hf_written written = hf_finish_draft(checker, &out, size);
    if (written != HF_WRITTEN) {
        return written;
    }
    hf_request_head head;
    hf_result result;
    const hf_event event = hf_parse_request_head(checker, buffer, *size, &head, &result);
    return hf_confirm(checker,
                      event == HF_EVENT_HEAD && result.consumed == *size &&
                          head.framing == request->framing,
                      size);
}
