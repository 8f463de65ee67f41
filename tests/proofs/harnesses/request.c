// request.c: a request's head is judged, and its body framed, as the specification says.
#include "parser/request.c"
#include "parser/bytes.c"
#include "parser/chunks.c"
#include "parser/message.c"
#include "tests/proofs/contracts/calls.h"
#include "tests/proofs/contracts/target.h"

BEGIN_UNCHECKED
#include "spec/automaton.c"

// ---- One field ----

// Ghost: the target, the Host if one has been accepted, and whether 100-continue is expected.
static hf_target said_target;
static hf_rule target_rule;
static bool said_host;
static hf_authority its_host;
static bool said_continue;

static bool lies_in_head(hf_text text) {
    return SAME_OBJECT(text.bytes, watched_input) && OFFSET(text.bytes) <= last_cr &&
           text.length <= last_cr - OFFSET(text.bytes);
}

static bool facts_hold(const request_facts *facts) {
    const hf_target *const target = &facts->target;
    return is_what_was_said(&facts->declared) && said.request &&
           facts->expects_continue == said_continue &&
           IMPLIES(target->form == HF_TARGET_ABSOLUTE, lies_in_head(target->scheme) &&
                                                           lies_in_head(target->authority.text) &&
                                                           has_host_and_port(&target->authority)) &&
           lies_in_head(facts->host.text) &&
           (said_host ? has_host_and_port(&facts->host)
                      : facts->host.text.length == 0 && facts->host.host_length == 0 &&
                            facts->host.port == HF_NO_PORT);
}

static hf_text any_part(void) {
    return (hf_text){watched_input + any_size(LARGEST_SECTION), any_size(LARGEST_SECTION)};
}

// Any values for what judge_request_field may change, such that facts_hold.
static void learn_anything(request_facts *facts) {
    say_anything(&facts->declared);
    facts->expects_continue = said_continue = any_bool();
    said_host = any_bool();
    facts->host = its_host = (hf_authority){any_part(), any_size(LARGEST_SECTION), ANY(int32_t)};
    ASSUME(facts_hold(facts));
}

static bool host_is_authority, host_is_targets; // Ghost.

static inline bool splitting_host(hf_text text, hf_authority *authority) {
    judged_as = HF_NAME_HOST, judged_value = text;
    host_is_authority = contract_hf_split_authority(text, authority);
    its_host = *authority;
    return host_is_authority;
}

static inline bool comparing_host(const hf_target *target, const hf_authority *host) {
    PROVE(SAME_STRUCT(*target, said_target) && SAME_STRUCT(*host, its_host),
          "the two are compared");
    return host_is_targets = contract_hf_names_same_origin(target, host);
}

static hf_rule rule_for_host(void) {
    if (said_host) {
        return HF_RULE_HOST_REPEATED;
    }
    if (!host_is_authority) {
        return HF_RULE_HOST_SYNTAX;
    }
    return said_target.form == HF_TARGET_ABSOLUTE && !host_is_targets ? HF_RULE_HOST_MISMATCH
                                                                      : HF_RULE_NONE;
}

// Assumes: hf_judge_framing_field hf_text_is_word spec_text_is
// Assumes: hf_split_authority:splitting_host hf_names_same_origin:comparing_host
PROOF(judge_request_field) {
    any_input(LARGEST_SECTION);
    last_cr = any_size(LARGEST_SECTION);
    request_facts known = ANY(request_facts);
    request_facts *const facts = &known;
    facts->target.scheme = any_part();
    facts->target.authority.text = any_part();
    said_target = facts->target;
    learn_anything(facts);
    const hf_name name = ANY(hf_name);
    const hf_text value = any_part();
    ASSUME(is_field_value(value));
    judged_as = HF_NAME_OTHER;
    host_is_authority = any_bool(), host_is_targets = any_bool();
    const bool proving = true;
    MAY_CHANGE(facts);
    const hf_rule rule = judge_request_field(facts, name, value);
    if (name == HF_NAME_HOST) {
        ENSURES(rule == rule_for_host() && (said_host || was_judged_as(name, value)));
        said_host = true;
    } else {
        ENSURES(rule == field_rule && was_judged_as(name, value));
        said_continue = said_continue || (name == HF_NAME_EXPECT && text_is(value, "100-continue"));
    }
    CHANGES(facts, declared), CHANGES(facts, expects_continue), CHANGES(facts, host);
    KEEPS_THE_REST(facts);
    ENSURES(rule != HF_RULE_NONE || (facts_hold(facts) && SAME_STRUCT(facts->host, its_host)));
}

// ---- The head ----

static hf_text said_method, said_target_text; // Ghost.

static bool is_split_in_head(const hf_target *target) {
    const hf_authority *const authority = &target->authority;
    return lies_in_head(target->scheme) && lies_in_head(authority->text) &&
           lies_in_head(target->path) &&
           (target->form == HF_TARGET_ABSOLUTE || target->form == HF_TARGET_AUTHORITY
                ? has_host_and_port(authority)
                : authority->text.length == 0);
}

static bool is_range_of(hf_range range, hf_text text) {
    return range.offset == OFFSET(text.bytes) && range.length == text.length;
}

PROOF(target_in_head) {
    const hf_text input = any_input(LARGEST_SECTION);
    last_cr = any_size(LARGEST_SECTION);
    const hf_text method = any_part();
    const hf_text text = any_part();
    ASSUME(last_cr < input.length && lies_in_head(method) && lies_in_head(text));
    hf_target target;
    if (contract_hf_split_target(method, text, &target) == HF_RULE_NONE) {
        PROVE(is_split_in_head(&target), "the parts of a target lie in the head");
        const hf_section head = {.bytes = (const char *)input.bytes};
        PROVE(is_range_of(range_in(&head, target.path), target.path), "a range is its text");
    }
}

// Gives any split that target_in_head allows.
static inline hf_rule splitting_target(hf_text method, hf_text text, hf_target *target) {
    const hf_state *const state = &after_section.state;
    PROVE(method.bytes == watched_input && method.length == state->method_length &&
              text.bytes == watched_input + method.length + 1 &&
              text.length == state->target_length,
          "the method and the target are those of the request line");
    said_method = method, said_target_text = text;
    last_cr = ahead.size - 2;
    PROVE(lies_in_head(method) && lies_in_head(text), "they lie in the head");
    *target = said_target = (hf_target){ANY(hf_target_form),
                                        any_part(),
                                        {any_part(), any_size(LARGEST_SECTION), ANY(int32_t)},
                                        any_part()};
    ASSUME(is_split_in_head(target));
    return target_rule = ANY(hf_rule);
}

static inline bool judging_request(hf_parser *parser, const hf_section *section, uint32_t suspects,
                                   hf_field_judge *judge, void *context) {
    const bool accepted = contract_hf_judge_fields(parser, section, suspects, judge, context);
    said = (spec_declared){.request = true, .minor_version = start_line.minor_version};
    said_host = said_continue = false;
    PROVE(judge == judge_request_field && facts_hold(context), "nothing is said yet");
    learn_anything(context);
    return accepted;
}

static void check_description(const hf_request_head *request, uint32_t size) {
    const hf_target_form form = said_target.form;
    const hf_authority authority = form == HF_TARGET_ABSOLUTE || form == HF_TARGET_AUTHORITY
                                       ? said_target.authority
                                       : its_host;
    PROVE(request->form == form && is_range_of(request->method, said_method) &&
              is_range_of(request->target, said_target_text) &&
              is_range_of(request->path, said_target.path),
          "the request line's parts are reported");
    PROVE(is_range_of(request->authority, authority.text) &&
              is_range_of(request->host, (hf_text){authority.text.bytes, authority.host_length}),
          "the authority is the target's, or else Host's");
    const uint32_t port = (uint32_t)authority.host_length + (authority.port != HF_NO_PORT);
    PROVE(request->port.offset == request->authority.offset + port &&
              request->port.offset + request->port.length ==
                  request->authority.offset + request->authority.length,
          "the port is the authority's end");
    PROVE(lies_before(request->target, size), "the target is in the head");
    const bool http_1_1 = said.minor_version == 1;
    const bool head = spec_text_is_exactly(spec_text_of(said_method), "HEAD");
    const bool upgrade = http_1_1 && said.has_upgrade && said.names_upgrade;
    PROVE(request->asked == ((head ? HF_REQUEST_HEAD : 0U) | (upgrade ? HF_REQUEST_UPGRADE : 0U) |
                             (form == HF_TARGET_AUTHORITY ? HF_REQUEST_CONNECT : 0U)) &&
              request->expects_continue == (http_1_1 && said_continue),
          "what is asked is reported");
}

static void check_judged_head(const hf_parser *parser, hf_event event,
                              const hf_request_head *request) {
    const uint64_t start = after_section.state.position;
    if (target_rule != HF_RULE_NONE) {
        PROVE(has_refused(parser, target_rule, start + (said_method.length + 1)),
              "the target comes first");
        return;
    }
    if (field_rule != HF_RULE_NONE) {
        PROVE(has_refused(parser, field_rule, start + refused_line), "a field's rule comes next");
        return;
    }
    const bool connect = said_target.form == HF_TARGET_AUTHORITY;
    const hf_rule rule = spec_judge_request(&said, said_host, connect);
    if (rule != HF_RULE_NONE) {
        PROVE(
            has_refused(parser, rule, start + (rule == HF_RULE_HOST_MISSING ? ahead.size - 2 : 0)),
            "the whole head is judged");
        return;
    }
    const hf_framing framing = spec_request_framing(&said, connect);
    PROVE(reports(&parser->response, framing, spec_request_allows_reuse(&said, connect)) &&
              reports(&(hf_response){.content_length = request->content_length,
                                     .framing = request->framing,
                                     .minor_version = request->minor_version,
                                     .keep_alive = request->keep_alive},
                      framing, parser->response.keep_alive),
          "framing and reuse are the specification's");
    PROVE(event == HF_EVENT_HEAD && starts_body(parser, framing), "the body follows");
    check_description(request, ahead.size);
}

static inline hf_event contract_read_request_head(hf_parser *parser, const uint8_t *bytes,
                                                  size_t size, hf_request_head *request,
                                                  hf_result *result) {
    CONTRACT(read_request_head);
    REQUIRES(parser->state.phase <= HF_PHASE_HEAD && is_request(&parser->state));
    REQUIRES(size <= parser->state.scanned || !holds_first_cr(&parser->state, bytes));
    REQUIRES(result->consumed <= 2 && result->span_count == 0);
    CALL_REQUIRES(result->consumed);
    const hf_event event = RESULT(read_request_head, parser, bytes, size, request, result);
    ASSIGNS(*request);
    READER_ENSURES();
    ENSURES(event != HF_EVENT_END && event != HF_EVENT_INTERIM);
    ENSURES(parser->state.flags == old_parser.state.flags);
    return event;
}

// Assumes: hf_read_section:reading_section hf_judge_fields:judging_request
// Assumes: hf_split_target:splitting_target
PROOF(read_request_head) {
    hf_parser parser = any_parser();
    const hf_text input = any_input(LARGEST_OBJECT);
    hf_result result = {.consumed = any_size(3)};
    hf_request_head request;
    const hf_event event =
        contract_read_request_head(&parser, input.bytes, input.length, &request, &result);
    PROVE(passes_on_section(&parser, event, &result), "the head is the automaton's");
    if (section_event == HF_EVENT_HEAD) {
        check_judged_head(&parser, event, &request);
    }
}

// ---- The public call ----

// For a parser that awaits or holds a request's head, with these flags.
static void check_start(const hf_parser *parser, hf_event event, hf_text input, uint64_t start,
                        unsigned flags) {
    const bool cr = input.length > 0 && input.bytes[0] == '\r' && !(flags & HF_FLAG_CRLF);
    if (flags & HF_FLAG_CLOSED) {
        PROVE(input.length == 0 ? event == HF_EVENT_NEED_MORE && parser->state.flags == flags
                                : has_refused(parser, HF_RULE_MESSAGE_AFTER_CLOSE, start),
              "no byte follows a close");
    } else if (cr && input.length == 1) {
        PROVE(event == HF_EVENT_NEED_MORE && holds_first_cr(&parser->state, input.bytes),
              "a CR is held");
    } else if (cr && input.bytes[1] != '\n') {
        PROVE(has_refused(parser, HF_RULE_BARE_CR, start + 1), "a bare CR is refused");
    } else {
        const hf_state *const state = &delegate.before.state;
        PROVE(was_passed_on(parser, event, cr ? 2 : 0, input.length), "the head is read");
        PROVE(state->flags == (cr ? flags | HF_FLAG_CRLF : flags) && (!cr || state->scanned == 0),
              "one CRLF is passed");
    }
}

// Assumes: read_request_head
PROOF(hf_parse_request_head) {
    hf_parser any = any_parser();
    hf_parser *const parser = &any;
    const hf_text input = any_input(LARGEST_OBJECT);
    const uint8_t *const bytes = input.bytes;
    const size_t size = input.length;
    hf_result *const result = &(hf_result){.consumed = ANY(size_t), .span_count = ANY(size_t)};
    hf_request_head request;
    delegate.calls = 0;
    const bool proving = true;
    CALL_REQUIRES(0);
    const hf_event event = hf_parse_request_head(parser, bytes, size, &request, result);
    CALL_ENSURES(0);
    const hf_state *const old = &old_parser.state;
    if (old->phase > HF_PHASE_END) {
        ENSURES(SAME_STRUCT(*parser, old_parser));
    } else if (old->phase == HF_PHASE_END) {
        check_start(parser, event, input, old->position,
                    HF_FLAG_REQUEST | (old_parser.response.keep_alive ? 0U : HF_FLAG_CLOSED));
    } else if (old->phase > HF_PHASE_HEAD) {
        ENSURES(is_misuse(parser, HF_MISUSE_INSIDE_MESSAGE));
    } else if (!is_request(old) && (old->scanned > 0 || old->interim_count > 0)) {
        ENSURES(is_misuse(parser, HF_MISUSE_DIRECTION));
    } else {
        check_start(parser, event, input, old->position, old->flags | HF_FLAG_REQUEST);
        ENSURES(delegate.calls == 0 || delegate.offset > 0 ||
                delegate.before.state.scanned == old->scanned);
    }
}
END_UNCHECKED
