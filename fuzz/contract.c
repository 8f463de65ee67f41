#include "fuzz/contract.h"

#include "fuzz/placement.h"

const hf_result fuzz_unset_result = {
    .consumed = SIZE_MAX,
    .span_count = SIZE_MAX,
    .section = {.size = UINT32_MAX, .field_count = UINT32_MAX},
};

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
    for (size_t index = 0; index < call->result.span_count; index++) {
        const hf_span span = call->spans[index];
        if (span.size == 0) {
            return "spans: a span is empty";
        }
        if (!advance(&floor, offset_in_input(call, span.bytes), span.size, call->result.consumed)) {
            return "spans: a span is out of order, or outside the consumed bytes";
        }
    }
    return NULL;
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
        return check_head(&parser->response, call);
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

fuzz_breach fuzz_check_sticks(hf_parser *parser, hf_event event, uint8_t *input, size_t size) {
    const hf_parser before = *parser;
    if (event != HF_EVENT_END) {
        hf_expect(parser, HF_REQUEST_PLAIN);
    }
    hf_span span;
    hf_result parsed = fuzz_unset_result;
    hf_result moved = fuzz_unset_result;
    hf_result finished = fuzz_unset_result;
    if (hf_parse(parser, input, size, &span, 1, &parsed) != event || !is_idle(&parsed) ||
        hf_parse_in_place(parser, input, size, &span, &moved) != event || !is_idle(&moved) ||
        hf_finish(parser, &finished) != event || !is_idle(&finished)) {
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
