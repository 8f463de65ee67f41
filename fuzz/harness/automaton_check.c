// It also shows how the automata fit together into a reader of one message.
#include "fuzz/harness/automaton_check.h"

#include "fuzz/harness/report.h"
#include "spec/automaton.h"

#include <string.h>

typedef struct {
    const spec_input *stream;
    size_t next;
    hf_rule rule;
    size_t offset; // of the refusal
    unsigned asked;
    bool interim_allowed;
    bool reusable;
    spec_section head;
    spec_declared declared;
    hf_framing framing;
    uint64_t body_length;
    // Of a request.
    hf_target_form form;
    spec_text scheme;
    spec_text host; // the target's, and else Host's
    spec_authority authority;
    bool has_host;
} reading;

// Like each function here that returns a bool, it says whether the message goes on.
static bool judge(reading *read, hf_rule rule, size_t offset) {
    read->rule = rule;
    read->offset = offset;
    return rule == HF_RULE_NONE;
}

static size_t offset_of(const reading *read, spec_text text) {
    return (size_t)(text.bytes - read->stream->bytes);
}

// Takes what comes before `separator`, and the separator. The last part leaves NULL behind.
static spec_text take_until(spec_text *text, uint8_t separator) {
    const uint8_t *const found = text->bytes ? memchr(text->bytes, separator, text->length) : NULL;
    const spec_text part = {text->bytes, found ? (size_t)(found - text->bytes) : text->length};
    *text = found ? (spec_text){found + 1, text->length - part.length - 1} : (spec_text){0};
    return part;
}

static spec_text trimmed(spec_text text) {
    while (text.length > 0 && spec_is_space(text.bytes[text.length - 1])) {
        text.length--;
    }
    while (text.length > 0 && spec_is_space(text.bytes[0])) {
        text = (spec_text){text.bytes + 1, text.length - 1};
    }
    return text;
}

// `lines` gets all but the blank line.
static bool read_section(reading *read, spec_section *section, spec_text *lines) {
    const spec_limits *const given = &read->stream->limits;
    const bool trailers = section->place == SPEC_AT_LINE;
    const spec_section_limits limits = {trailers ? given->trailer_bytes : given->head_bytes,
                                        given->fields, trailers, read->interim_allowed};
    const size_t start = read->next;
    for (; section->place != SPEC_PAST_SECTION; read->next++) {
        if (read->next == read->stream->length) {
            return false;
        }
        *section = spec_section_step(*section, limits, read->stream->bytes[read->next]);
        if (!judge(read, section->rule,
                   section->rule == HF_RULE_TOO_MANY_INTERIM ? start + 9 : read->next)) {
            return false;
        }
    }
    *lines = (spec_text){read->stream->bytes + start, section->size - 2};
    return true;
}

static spec_authority authority_of(spec_text text) {
    spec_authority authority = {0};
    for (size_t index = 0; index < text.length; index++) {
        authority = spec_authority_step(authority, text.bytes[index]);
    }
    return authority;
}

static bool name_host(reading *read, spec_text text) {
    read->authority = authority_of(text);
    read->host = (spec_text){text.bytes, read->authority.host_length};
    return spec_authority_is_whole(read->authority);
}

static hf_rule judge_target(reading *read, spec_text method, spec_text target) {
    read->form = spec_form_for(method, target);
    if (read->form == HF_TARGET_AUTHORITY) {
        return name_host(read, target) && read->authority.port_digits > 0 ? HF_RULE_NONE
                                                                          : HF_RULE_TARGET_FORM;
    }
    if (read->form != HF_TARGET_ABSOLUTE) {
        return HF_RULE_NONE;
    }
    spec_absolute_place place = SPEC_AT_SCHEME;
    size_t length = 0;
    read->scheme.bytes = target.bytes;
    for (size_t index = 0; index < target.length; index++) {
        const spec_absolute_place before = place;
        place = spec_absolute_step(place, target.bytes[index]);
        read->scheme.length += place == SPEC_IN_SCHEME;
        length += before == SPEC_IN_AUTHORITY && place == SPEC_IN_AUTHORITY;
    }
    if (place != SPEC_IN_AUTHORITY && place != SPEC_IN_PATH) {
        return HF_RULE_TARGET_FORM;
    }
    const spec_text authority = {target.bytes + read->scheme.length + strlen("://"), length};
    return name_host(read, authority) ? HF_RULE_NONE : HF_RULE_TARGET_AUTHORITY;
}

static hf_rule judge_host(reading *read, spec_text value) {
    if (read->has_host) {
        return HF_RULE_HOST_REPEATED;
    }
    read->has_host = true;
    const spec_authority given = authority_of(value);
    if (!spec_authority_is_whole(given)) {
        return HF_RULE_HOST_SYNTAX;
    }
    if (read->host.length == 0) {
        name_host(read, value);
    }
    bool same = given.host_length == read->host.length &&
                spec_port_of(given, read->scheme) == spec_port_of(read->authority, read->scheme);
    for (size_t index = 0; same && index < given.host_length; index++) {
        same = spec_lower(value.bytes[index]) == spec_lower(read->host.bytes[index]);
    }
    return same || read->form != HF_TARGET_ABSOLUTE ? HF_RULE_NONE : HF_RULE_HOST_MISMATCH;
}

static hf_rule judge_list(spec_declared *declared, spec_text list, bool of_lengths) {
    hf_rule rule = HF_RULE_NONE;
    while (rule == HF_RULE_NONE && list.bytes != NULL) {
        const spec_text member = take_until(&list, ',');
        spec_number number = {0};
        for (size_t index = 0; of_lengths && index < member.length; index++) {
            number = spec_number_step(number, member.bytes[index]);
        }
        const spec_text option = trimmed(member);
        bool only_token_bytes = true;
        for (size_t index = 0; index < option.length; index++) {
            only_token_bytes = only_token_bytes && spec_is_token(option.bytes[index]);
        }
        rule = of_lengths ? spec_judge_length(declared, number)
                          : spec_judge_option(declared, option, only_token_bytes);
    }
    return rule;
}

static hf_rule judge_field(reading *read, spec_text name, spec_text padded) {
    const spec_text value = trimmed(padded);
    if (spec_text_is(name, "content-length") || spec_text_is(name, "connection")) {
        return judge_list(&read->declared, padded, spec_text_is(name, "content-length"));
    }
    if (spec_text_is(name, "transfer-encoding")) {
        const uint8_t *const after = value.bytes + value.length;
        const size_t padding = (size_t)(padded.bytes + padded.length - after);
        return spec_judge_encoding(&read->declared, value, memchr(after, '\t', padding) != NULL);
    }
    if (spec_text_is(name, "upgrade") && value.length > 0) {
        read->declared.has_upgrade = true;
    }
    return read->declared.request && spec_text_is(name, "host") ? judge_host(read, value)
                                                                : HF_RULE_NONE;
}

static bool judge_fields(reading *read, spec_text lines, bool trailers) {
    while (lines.length > 0) {
        spec_text line = take_until(&lines, '\n');
        line.length--;
        const spec_text name = take_until(&line, ':');
        const hf_rule rule = trailers ? spec_judge_trailer(read->declared.request, name)
                                      : judge_field(read, name, line);
        if (!judge(read, rule, offset_of(read, name))) {
            return false;
        }
    }
    return true;
}

static bool read_request_head(reading *read) {
    spec_text lines;
    read->head.place = SPEC_AT_METHOD;
    if (!read_section(read, &read->head, &lines)) {
        return false;
    }
    read->declared = (spec_declared){.request = true, .minor_version = read->head.minor_version};
    const spec_text method = take_until(&lines, ' ');
    const spec_text target = take_until(&lines, ' ');
    take_until(&lines, '\n');
    if (!judge(read, judge_target(read, method, target), offset_of(read, target)) ||
        !judge_fields(read, lines, false)) {
        return false;
    }
    const bool connect = read->form == HF_TARGET_AUTHORITY;
    const hf_rule rule = spec_judge_request(&read->declared, read->has_host, connect);
    read->framing = spec_request_framing(&read->declared, connect);
    read->reusable = spec_request_allows_reuse(&read->declared, connect);
    return judge(read, rule,
                 rule == HF_RULE_HOST_MISSING ? read->next - 2 : offset_of(read, method));
}

static bool read_response_head(reading *read) {
    spec_text lines;
    if (!read_section(read, &read->head, &lines)) {
        return false;
    }
    read->declared.minor_version = read->head.minor_version;
    const size_t start = offset_of(read, take_until(&lines, '\n'));
    if (!judge_fields(read, lines, false)) {
        return false;
    }
    const unsigned status = read->head.status;
    read->framing = spec_response_framing(&read->declared, status, read->asked);
    read->reusable &= spec_response_allows_reuse(&read->declared, status, read->asked);
    return judge(read, spec_judge_status(&read->declared, status, read->asked), start + 9);
}

static bool read_chunks(reading *read) {
    const spec_limits *const limits = &read->stream->limits;
    for (spec_chunks chunks = {.allowance = limits->chunk_overhead_bytes};
         chunks.place != SPEC_PAST_CHUNKS; read->next++) {
        if (read->next == read->stream->length) {
            return false;
        }
        read->body_length += chunks.place == SPEC_IN_DATA;
        chunks = spec_chunk_step(chunks, limits->chunk_line_bytes, read->stream->bytes[read->next]);
        if (!judge(read, chunks.rule, read->next)) {
            return false;
        }
    }
    spec_section trailers = {.place = SPEC_AT_LINE};
    spec_text lines;
    return read_section(read, &trailers, &lines) && judge_fields(read, lines, true);
}

static bool read_body(reading *read) {
    if (read->framing == HF_FRAMING_CHUNKED) {
        return read_chunks(read);
    }
    const size_t left = read->stream->length - read->next;
    const uint64_t counted = read->framing == HF_FRAMING_LENGTH ? read->declared.length : 0;
    read->body_length = read->framing == HF_FRAMING_CLOSE || counted > left ? left : counted;
    read->next += (size_t)read->body_length;
    return counted <= left;
}

static bool has_same_head(const reading *read, const spec_message *message) {
    return (int)read->framing == (int)message->framing && read->reusable == message->keep_alive &&
           read->head.status == message->status &&
           read->head.minor_version == message->minor_version &&
           read->head.fields == message->fields.count &&
           read->declared.has_length == message->has_content_length &&
           (!message->has_content_length || read->declared.length == message->content_length) &&
           read->body_length == message->body.length && (int)read->form == (int)message->form &&
           read->host.length == message->host.length &&
           read->authority.port_digits == message->port.length &&
           message->asked.upgrade == (read->declared.request && read->head.minor_version == 1 &&
                                      read->declared.has_upgrade && read->declared.names_upgrade);
}

static bool agrees(reading *read, const spec_message *message) {
    const bool head = read->stream->direction == SPEC_REQUESTS ? read_request_head(read)
                                                               : read_response_head(read);
    const bool whole = head && read_body(read);
    if (head != spec_message_has_head(message) || (head && !has_same_head(read, message))) {
        return false;
    }
    if (read->rule != HF_RULE_NONE) {
        return message->verdict == SPEC_REFUSED && read->offset == message->offset &&
               strcmp(hf_rule_name(read->rule), message->rule) == 0;
    }
    return whole ? message->verdict == SPEC_OK && read->next == message->end
                 : message->verdict == SPEC_INCOMPLETE;
}

// What comes between messages is no part of the automata: a close, or the CR before a request.
static bool is_between_messages(const spec_input *stream, const spec_transcript *modelled,
                                size_t index) {
    const spec_message *const message = &modelled->messages[index];
    const spec_message *const before = index > 0 ? message - 1 : NULL;
    if (before != NULL && !before->keep_alive && !spec_message_is_interim(before)) {
        return true;
    }
    return stream->direction == SPEC_REQUESTS && message->start == (before ? before->end : 0) &&
           message->start < stream->length && stream->bytes[message->start] == '\r';
}

void fuzz_check_automaton(const spec_input *stream, const spec_transcript *modelled) {
    size_t turn = 0;
    size_t interim_count = 0;
    for (size_t index = 0; index < modelled->count; index++) {
        const spec_message *const message = &modelled->messages[index];
        const spec_request request = spec_input_request(stream, turn);
        reading read = {
            .stream = stream,
            .next = (size_t)message->start,
            .asked = (request.method == SPEC_METHOD_HEAD ? HF_REQUEST_HEAD : 0U) |
                     (request.method == SPEC_METHOD_CONNECT ? HF_REQUEST_CONNECT : 0U) |
                     (request.upgrade ? HF_REQUEST_UPGRADE : 0U),
            .interim_allowed = interim_count < stream->limits.interim_responses,
            .reusable = interim_count == 0 || message[-1].keep_alive,
        };
        if (!is_between_messages(stream, modelled, index) && !agrees(&read, message)) {
            fuzz_fail("automaton: it differs from the model", stream,
                      &(fuzz_account){"model", NULL, modelled}, NULL);
        }
        interim_count = spec_message_is_interim(message) ? interim_count + 1 : 0;
        turn += interim_count == 0;
    }
}
