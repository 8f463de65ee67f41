#include "fuzz/harness/contract.h"

#include "fuzz/harness/placement.h"

#include <string.h>

enum {
    UNSET_BYTE = 0xa5,
};

const hf_result fuzz_unset_result = {
    .consumed = SIZE_MAX,
    .span_count = SIZE_MAX,
    .section = {.size = UINT32_MAX, .field_count = UINT32_MAX},
};

void fuzz_unset_request(hf_request_head *request) {
    memset(request, UNSET_BYTE, sizeof *request);
}

static bool is_unset(const hf_request_head *request) {
    const uint8_t *const bytes = (const uint8_t *)request;
    return bytes[0] == UNSET_BYTE && memcmp(bytes, bytes + 1, sizeof *request - 1) == 0;
}

// Moves `floor` past a piece that must lie between it and `ceiling`.
static bool advance(uint64_t *floor, uint64_t start, uint64_t length, uint64_t ceiling) {
    if (start < *floor || start > ceiling || length > ceiling - start) {
        return false;
    }
    *floor = start + length;
    return true;
}

// A pointer before the input wraps round to an offset past it.
static uint64_t offset_in_input(const fuzz_call *call, const char *pointer) {
    return (uintptr_t)pointer - (uintptr_t)call->input;
}

static fuzz_breach check_spans(const fuzz_call *call) {
    if (call->result.span_count == 0 || call->result.span_count > call->span_capacity) {
        return "spans: BODY came with no span, or with more than the array holds";
    }
    uint64_t floor = 0;
    uint64_t total = 0;
    for (size_t index = 0; index < call->result.span_count; index++) {
        const hf_span span = call->spans[index];
        if (span.size == 0) {
            return "spans: a span is empty";
        }
        if (!advance(&floor, offset_in_input(call, span.bytes), span.size, call->result.consumed)) {
            return "spans: a span is out of order, or outside the consumed bytes";
        }
        total += span.size;
    }
    return call->body_cap > 0 && total > call->body_cap ? "cap: the spans hold more than `most`"
                                                        : NULL;
}

// `floor` is the offset in the section that every field must follow.
static fuzz_breach check_section(const fuzz_call *call, uint64_t floor) {
    const hf_section *const section = &call->result.section;
    uint64_t end = 0;
    if (section->size > 0 && (!advance(&end, offset_in_input(call, section->bytes), section->size,
                                       call->result.consumed) ||
                              end != call->result.consumed)) {
        return "section: the section is not the last of the consumed bytes";
    }
    if (section->bytes == NULL || section->field_count > call->field_limit ||
        (section->field_count > 0 && section->fields != call->fields)) {
        return "section: the fields are not within the caller's array and limit";
    }
    for (uint32_t index = 0; index < section->field_count; index++) {
        const hf_field field = section->fields[index];
        if (!advance(&floor, field.name.offset, field.name.length, section->size) ||
            !advance(&floor, field.value.offset, field.value.length, section->size)) {
            return "section: a name or value is out of order, or outside the section";
        }
    }
    return NULL;
}

static fuzz_breach check_head(const hf_response *response, const fuzz_call *call) {
    if (call->result.consumed == 0 || call->result.consumed != call->result.section.size) {
        return "consumed: a head is not consumed whole, by the call that reports it";
    }
    uint64_t floor = 0;
    if (!advance(&floor, response->reason.offset, response->reason.length, call->result.consumed)) {
        return "section: the reason is outside the head";
    }
    const bool interim = response->status / 100 == 1 && response->status != 101;
    if (interim != (call->event == HF_EVENT_INTERIM)) {
        return "events: INTERIM or HEAD does not suit the status";
    }
    if (response->framing > HF_FRAMING_SWITCHED) {
        return "events: the framing is unknown";
    }
    return check_section(call, floor);
}

static uint64_t end_of(hf_range range) {
    return (uint64_t)range.offset + range.length;
}

static bool is_same(hf_range left, hf_range right) {
    return left.length == right.length && (left.length == 0 || left.offset == right.offset);
}

static bool ends(hf_range whole, hf_range part) {
    return part.length == 0 || (part.offset >= whole.offset && end_of(part) == end_of(whole));
}

// Equal bytes may lie elsewhere in the head, so a transcript cannot say this.
static bool parts_are_in_place(const hf_request_head *request, const hf_section *head) {
    const hf_range authority = request->authority;
    const uint32_t port = request->port.length;
    const hf_range before_path = {request->target.offset,
                                  request->target.length - request->path.length};
    const hf_field *const host = hf_find_field(head, "Host", strlen("Host"), NULL);
    const bool named = request->form == HF_TARGET_ABSOLUTE || request->form == HF_TARGET_AUTHORITY;
    return request->method.offset == 0 && request->target.offset == request->method.length + 1 &&
           ends(request->target, request->path) && ends(authority, request->port) &&
           is_same(request->host,
                   (hf_range){authority.offset, authority.length - port - (port > 0)}) &&
           (named ? ends(before_path, authority)
                  : is_same(authority, host != NULL ? host->value : (hf_range){0}));
}

static fuzz_breach check_request_head(const hf_response *mirror, const fuzz_call *call) {
    const hf_request_head *const request = call->request;
    const hf_section *const head = &call->result.section;
    const size_t before = call->result.consumed - head->size;
    if (call->event != HF_EVENT_HEAD || head->size == 0 ||
        (before != 0 && (before != 2 || memcmp(call->input, "\r\n", 2) != 0))) {
        return "consumed: a request's head is not consumed whole, with at most a CRLF before it";
    }
    const hf_range ranges[] = {request->method,    request->target, request->path,
                               request->authority, request->host,   request->port};
    for (size_t index = 0; index < sizeof ranges / sizeof *ranges; index++) {
        if (end_of(ranges[index]) > head->size) {
            return "section: a part of the request is outside its head";
        }
    }
    const unsigned method_bits = request->asked & ~(unsigned)HF_REQUEST_UPGRADE;
    if (request->form > HF_TARGET_ASTERISK || request->framing > HF_FRAMING_CHUNKED ||
        method_bits > HF_REQUEST_CONNECT) {
        return "events: a request's form, framing or wish is unknown";
    }
    if (mirror->status != 0 || mirror->framing != request->framing ||
        mirror->content_length != request->content_length ||
        mirror->minor_version != request->minor_version ||
        mirror->keep_alive != request->keep_alive) {
        return "events: `response` does not mirror the request";
    }
    const fuzz_breach breach = check_section(call, end_of(request->target));
    return breach != NULL || parts_are_in_place(request, head)
               ? breach
               : "section: a part of the request is not where it should lie";
}

fuzz_breach fuzz_check_call(const hf_parser *parser, const fuzz_call *call) {
    if (call->result.consumed > call->size) {
        return "consumed: the count is unset, or more than the input";
    }
    if (call->event != HF_EVENT_BODY && call->result.span_count != 0) {
        return "spans: the count is not 0 outside BODY";
    }
    // The body that precedes a bad byte is reported first, with the rule already set.
    if (call->event != HF_EVENT_BODY &&
        (call->event == HF_EVENT_REFUSED) != (parser->refusal.rule != HF_RULE_NONE)) {
        return "refusal: REFUSED and a rule do not come together";
    }
    if (parser->refusal.rule == HF_RULE_NONE && parser->refusal.offset != 0) {
        return "refusal: there is an offset without a rule";
    }
    if (parser->refusal.misuse != HF_MISUSE_NONE) {
        return "refusal: a correct caller is told of misuse";
    }
    if (call->request != NULL && call->event != HF_EVENT_HEAD && !is_unset(call->request)) {
        return "events: a request is reported before its head is accepted";
    }
    if (call->event > HF_EVENT_END && parser->response.keep_alive) {
        return "reuse: keep_alive is set after a final event other than END";
    }
    switch (call->event) {
    case HF_EVENT_NEED_MORE:
        return call->size - call->result.consumed > call->section_limit
                   ? "progress: more is left unconsumed than the limits let a section hold"
                   : NULL;
    case HF_EVENT_INTERIM:
    case HF_EVENT_HEAD:
        return call->request != NULL ? check_request_head(&parser->response, call)
                                     : check_head(&parser->response, call);
    case HF_EVENT_BODY:
        return check_spans(call);
    case HF_EVENT_END:
        return check_section(call, 0);
    case HF_EVENT_REFUSED:
        return parser->refusal.rule == HF_RULE_CALLER_MISUSE ||
                       parser->refusal.rule >= HF_RULE_COUNT
                   ? "refusal: the rule is unknown, or blames a correct caller"
                   : NULL;
    case HF_EVENT_SWITCHED:
    case HF_EVENT_TRUNCATED:
    case HF_EVENT_NO_RESPONSE:
        return NULL;
    }
    return "events: the event is unknown";
}

static int lower_case(char byte) {
    return byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
}

static bool is_named(const hf_section *section, const hf_field *field, const char *name,
                     size_t length) {
    if (field->name.length != length) {
        return false;
    }
    for (size_t index = 0; index < length; index++) {
        if (lower_case(section->bytes[field->name.offset + index]) != lower_case(name[index])) {
            return false;
        }
    }
    return true;
}

static bool finds_every_match(const hf_section *section, const char *name, size_t length) {
    const hf_field *found = NULL;
    for (uint32_t index = 0; index < section->field_count; index++) {
        if (is_named(section, &section->fields[index], name, length)) {
            found = hf_find_field(section, name, length, found);
            if (found != &section->fields[index]) {
                return false;
            }
        }
    }
    return hf_find_field(section, name, length, found) == NULL;
}

// The field's name with the bit for letter case flipped in its first byte, and then in its last.
static bool finds_near_misses(const hf_section *section, const hf_field *field) {
    const size_t length = field->name.length;
    uint8_t *const name =
        fuzz_place(FUZZ_PLACE_HEAP, (const uint8_t *)section->bytes + field->name.offset, length);
    bool agrees = length > 0;
    for (size_t turn = 0; turn < 2 && agrees; turn++) {
        name[turn * (length - 1)] ^= 'a' ^ 'A';
        agrees = finds_every_match(section, (const char *)name, length);
        name[turn * (length - 1)] ^= 'a' ^ 'A';
    }
    fuzz_unplace(FUZZ_PLACE_HEAP, name);
    return agrees;
}

fuzz_breach fuzz_check_find_field(const hf_section *section) {
    bool agrees = finds_every_match(section, "UPGRADE", sizeof "UPGRADE" - 1);
    if (section->field_count > 0) {
        // The input chooses the other names: the last field's, and its value, which is any text.
        const hf_field last = section->fields[section->field_count - 1];
        agrees =
            agrees &&
            finds_every_match(section, section->bytes + last.name.offset, last.name.length) &&
            finds_every_match(section, section->bytes + last.value.offset, last.value.length) &&
            finds_near_misses(section, &last);
    }
    return agrees ? NULL : "find-field: hf_find_field differs from a plain search";
}

static bool is_idle(const hf_result *result) {
    return result->consumed == 0 && result->span_count == 0;
}

static bool repeats_for_request(hf_parser *parser, hf_event event, const uint8_t *input,
                                size_t size) {
    hf_request_head request;
    hf_result result = fuzz_unset_result;
    return hf_parse_request_head(parser, input, size, &request, &result) == event &&
           is_idle(&result);
}

fuzz_breach fuzz_check_sticks(hf_parser *parser, hf_event event, uint8_t *input, size_t size) {
    const hf_parser before = *parser;
    if (event != HF_EVENT_END) {
        hf_expect(parser, HF_REQUEST_PLAIN);
    }
    hf_span span;
    hf_result parsed = fuzz_unset_result;
    hf_result moved = fuzz_unset_result;
    hf_result capped = fuzz_unset_result;
    hf_result finished = fuzz_unset_result;
    if (hf_parse(parser, input, size, &span, 1, &parsed) != event || !is_idle(&parsed) ||
        hf_parse_in_place(parser, input, size, &span, &moved) != event || !is_idle(&moved) ||
        hf_parse_at_most(parser, input, size, 0, &span, 1, &capped) != event || !is_idle(&capped) ||
        hf_finish(parser, &finished) != event || !is_idle(&finished) ||
        (event != HF_EVENT_END && !repeats_for_request(parser, event, input, size))) {
        return "sticky: a final event does not repeat, consuming nothing";
    }
    if (event == HF_EVENT_END && (parsed.section.size != 0 || parsed.section.field_count != 0)) {
        return "sticky: END has trailers the second time";
    }
    if (parser->refusal.rule != before.refusal.rule ||
        parser->refusal.offset != before.refusal.offset ||
        parser->response.status != before.response.status ||
        parser->response.keep_alive != before.response.keep_alive) {
        return "sticky: the refusal or the response changes after a final event";
    }
    return NULL;
}
