/* A request's head: which host it is for, where it ends, and whether another may follow. */
#include "request.h"
#include "framing.h"

/* What a request has said so far. */
typedef struct request_facts {
    hf_declared declared;
    hf_text method;
    hf_text target_text;
    hf_target target;
    hf_authority host; /* Empty until a Host is read. */
    bool expects_continue;
} request_facts;

/* RFC 9112 section 3.2. */
HF_INLINE hf_rule read_host(hf_text value, request_facts *facts) {
    if (facts->host.text.length > 0) {
        return HF_RULE_HOST_REPEATED;
    }
    if (!hf_split_authority(value, &facts->host)) {
        return HF_RULE_HOST_SYNTAX;
    }
    const bool absolute = facts->target.form == HF_TARGET_ABSOLUTE;
    return absolute && !hf_names_same_origin(&facts->target, &facts->host) ? HF_RULE_HOST_MISMATCH
                                                                           : HF_RULE_NONE;
}

HF_INLINE hf_rule judge_request_field(void *context, hf_name name, hf_text value) {
    request_facts *const facts = context;
    if (name == HF_NAME_HOST) {
        return read_host(value, facts);
    }
    if (name == HF_NAME_EXPECT) {
        facts->expects_continue |= HF_TEXT_IS(value, "100-continue");
    }
    return hf_judge_framing_field(&facts->declared, name, value);
}

/* Returns HEAD or REFUSED. */
HF_INLINE hf_event judge_request(hf_parser *parser, const hf_section *head, uint32_t suspects,
                                 request_facts *facts) {
    const hf_rule rule = hf_split_target(facts->method, facts->target_text, &facts->target);
    if (HF_UNLIKELY(rule != HF_RULE_NONE)) {
        return hf_refuse(parser, rule, facts->method.length + 1);
    }
    facts->host = (hf_authority){{facts->method.bytes, 0}, 0, HF_NO_PORT};
    if (!hf_judge_fields(parser, head, suspects, judge_request_field, facts)) {
        return HF_EVENT_REFUSED;
    }
    if (HF_UNLIKELY(facts->host.text.length == 0 && facts->declared.minor_version == 1)) {
        return hf_refuse(parser, HF_RULE_HOST_MISSING, head->size - 2);
    }
    if (facts->target.form == HF_TARGET_AUTHORITY && hf_declares_body(&facts->declared)) {
        return hf_refuse(parser, HF_RULE_CONNECT_WITH_BODY, 0);
    }
    return HF_EVENT_HEAD;
}

HF_INLINE hf_range range_in(const hf_section *head, hf_text text) {
    return (hf_range){(uint32_t)((const char *)text.bytes - head->bytes), (uint32_t)text.length};
}

/* RFC 9112 section 6.3. A request never runs until the close. */
static hf_framing choose_request_framing(bool connect, const hf_declared *declared) {
    if (declared->chunked) {
        return HF_FRAMING_CHUNKED;
    }
    return declared->length != HF_NO_LENGTH && !connect ? HF_FRAMING_LENGTH : HF_FRAMING_NONE;
}

HF_INLINE void describe_request(const hf_section *head, const request_facts *facts,
                                hf_request_head *request) {
    const hf_declared *const declared = &facts->declared;
    const bool connect = facts->target.form == HF_TARGET_AUTHORITY;
    const bool http_1_1 = declared->minor_version == 1;
    const bool upgrade = http_1_1 && declared->has_upgrade && declared->names_upgrade;
    const hf_authority *const authority =
        facts->target.authority.text.length > 0 ? &facts->target.authority : &facts->host;
    const hf_range whole = range_in(head, authority->text);
    const size_t host_end = whole.offset + authority->host_length;
    *request = (hf_request_head){
        .content_length = declared->length,
        .method = range_in(head, facts->method),
        .target = range_in(head, facts->target_text),
        .path = range_in(head, facts->target.path),
        .authority = whole,
        .host = hf_range_between(whole.offset, host_end),
        .port = hf_range_between(host_end + (authority->port != HF_NO_PORT),
                                 whole.offset + whole.length),
        .form = facts->target.form,
        .framing = choose_request_framing(connect, declared),
        .asked = (HF_METHOD_IS(facts->method, "HEAD") ? HF_REQUEST_HEAD : 0U) |
                 (connect ? HF_REQUEST_CONNECT : 0U) | (upgrade ? HF_REQUEST_UPGRADE : 0U),
        .minor_version = declared->minor_version,
        /* Early tunnel bytes must never be read as a request. */
        .keep_alive = hf_declares_reuse(declared) && !connect,
        .expects_continue = facts->expects_continue && http_1_1,
    };
}

static hf_event read_request_head(hf_parser *parser, const uint8_t *bytes, size_t size,
                                  hf_request_head *request, hf_result *result) {
    hf_state *const state = &parser->state;
    const hf_section *const head = &result->section;
    uint32_t suspects = 0;
    const hf_event event =
        hf_read_section(parser, bytes, size, &result->section, &suspects, hf_read_request_line);
    if (event != HF_EVENT_HEAD) {
        return event;
    }
    request_facts facts;
    facts.declared = (hf_declared){
        .length = HF_NO_LENGTH, .minor_version = parser->response.minor_version, .request = true};
    facts.expects_continue = false;
    facts.method = (hf_text){bytes, state->method_length};
    facts.target_text = (hf_text){bytes + facts.method.length + 1, state->target_length};
    if (judge_request(parser, head, suspects, &facts) == HF_EVENT_REFUSED) {
        return HF_EVENT_REFUSED;
    }
    describe_request(head, &facts, request);
    parser->response.content_length = request->content_length;
    parser->response.framing = request->framing;
    parser->response.keep_alive = request->keep_alive;
    hf_consume(state, head->size, result);
    hf_start_body(state, &parser->response);
    return HF_EVENT_HEAD;
}

/* RFC 9112 section 2.2: some clients end a body with a CRLF that they do not count. */
HF_OUTLINE hf_event read_after_crlf(hf_parser *parser, const uint8_t *bytes, size_t size,
                                    hf_request_head *request, hf_result *result) {
    hf_state *const state = &parser->state;
    if (size == 1) {
        hf_start_scan(state, HF_PHASE_START, 1, 0);
        return HF_EVENT_NEED_MORE;
    }
    if (bytes[1] != '\n') {
        return hf_refuse(parser, HF_RULE_BARE_CR, 1);
    }
    hf_start_scan(state, HF_PHASE_START, 0, 0);
    state->flags |= HF_FLAG_CRLF;
    hf_consume(state, 2, result);
    return read_request_head(parser, bytes + 2, size - 2, request, result);
}

hf_event hf_parse_request_head(hf_parser *parser, const void *input, size_t size,
                               hf_request_head *request, hf_result *result) {
    hf_state *const state = &parser->state;
    const uint8_t *const bytes = input;
    if (state->phase == HF_PHASE_END) {
        hf_expect(parser, HF_REQUEST_PLAIN);
    }
    if (state->phase > HF_PHASE_END) {
        return hf_finish(parser, result);
    }
    result->consumed = 0;
    result->span_count = 0;
    if (HF_UNLIKELY(state->phase > HF_PHASE_HEAD)) {
        return hf_refuse_misuse(parser, HF_MISUSE_INSIDE_MESSAGE);
    }
    if (HF_UNLIKELY(!(state->flags & HF_FLAG_REQUEST) && !hf_awaits_first_byte(state))) {
        return hf_refuse_misuse(parser, HF_MISUSE_DIRECTION);
    }
    state->flags |= HF_FLAG_REQUEST;
    if (HF_UNLIKELY(state->flags & HF_FLAG_CLOSED)) {
        return hf_read_after_close(parser, size);
    }
    if (HF_UNLIKELY(size > 0 && bytes[0] == '\r' && !(state->flags & HF_FLAG_CRLF))) {
        return read_after_crlf(parser, bytes, size, request, result);
    }
    return read_request_head(parser, bytes, size, request, result);
}

unsigned hf_rule_answer(hf_rule rule) {
    static const uint16_t answers[HF_RULE_COUNT] = {
        [HF_RULE_REQUEST_LINE_TOO_LONG] = 414, [HF_RULE_HEAD_TOO_LARGE] = 431,
        [HF_RULE_TOO_MANY_FIELDS] = 431,       [HF_RULE_TRAILERS_TOO_LARGE] = 431,
        [HF_RULE_CALLER_MISUSE] = 500,         [HF_RULE_TRANSFER_ENCODING_VALUE] = 501,
        [HF_RULE_VERSION_UNSUPPORTED] = 505,   [HF_RULE_HTTP_2_PREFACE] = 505,
    };
    return (unsigned)rule < HF_RULE_COUNT && answers[rule] != 0 ? answers[rule] : 400;
}
