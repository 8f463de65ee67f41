// response.c: a response's head is judged, and its body framed, as the specification says.
#include "parser/response.c"
#include "parser/bytes.c"
#include "parser/chunks.c"
#include "tests/proofs/contracts/calls.h"

BEGIN_UNCHECKED
#include "spec/automaton.c"

static inline bool judging_response(hf_parser *parser, const hf_section *section, uint32_t suspects,
                                    hf_field_judge *judge, void *context) {
    said = (spec_declared){.minor_version = start_line.minor_version};
    PROVE(judge == hf_judge_framing_field && is_what_was_said(context), "nothing is said yet");
    const bool accepted = contract_hf_judge_fields(parser, section, suspects, judge, context);
    say_anything(context);
    // A case of the watched field.
    ASSUME(section->field_count == 0 || is_good_field(watched_input, section->size, 0));
    return accepted;
}

static bool has_its_reason(hf_range reason, const hf_section *head) {
    const uint32_t cr = (head->field_count > 0 ? all_fields[0].name.offset : head->size - 2) - 2;
    return reason.offset == (cr < 13 ? cr : 13) && reason.offset + reason.length == cr &&
           lies_before(reason, head->size);
}

static void check_judged_head(const hf_parser *before, const hf_parser *parser, hf_event event) {
    const uint64_t start = before->state.position;
    const unsigned status = start_line.status;
    const unsigned asked = before->state.flags & HF_FLAGS_ASKED;
    const hf_rule rule = spec_judge_status(&said, status, asked);
    PROVE(parser->response.status == status, "the status is known");
    if (field_rule != HF_RULE_NONE) {
        PROVE(has_refused(parser, field_rule, start + refused_line), "a field's rule comes first");
        return;
    }
    if (rule != HF_RULE_NONE) {
        PROVE(has_refused(parser, rule, start + 9), "a 101 is judged");
        return;
    }
    const hf_framing framing = spec_response_framing(&said, status, asked);
    const bool reuse = spec_response_allows_reuse(&said, status, asked) &&
                       (before->state.interim_count == 0 || before->response.keep_alive);
    PROVE(reports(&parser->response, framing, reuse), "framing and reuse are the specification's");
    PROVE(parser->state.flags == before->state.flags, "what was asked is kept");
    if (status < 200 && status != 101) {
        PROVE(event == HF_EVENT_INTERIM && parser->state.phase == HF_PHASE_START &&
                  parser->state.scanned == 0 &&
                  parser->state.interim_count == before->state.interim_count + 1,
              "an interim head is counted, and another is awaited");
    } else {
        PROVE(event == HF_EVENT_HEAD && starts_body(parser, framing), "the body follows");
    }
}

// Assumes: hf_read_section:reading_section hf_judge_fields:judging_response
PROOF(hf_read_response_head) {
    hf_parser parser = any_parser();
    const hf_parser before = parser;
    const hf_text input = any_input(LARGEST_OBJECT);
    hf_result result = {0};
    const hf_event event =
        contract_hf_read_response_head(&parser, input.bytes, input.length, &result);
    if (is_request(&before.state)) {
        PROVE(is_misuse(&parser, HF_MISUSE_DIRECTION), "a request is not read as a response");
    } else if (before.state.flags & HF_FLAG_CLOSED) {
        PROVE(input.length == 0
                  ? SAME_STRUCT(parser, before)
                  : has_refused(&parser, HF_RULE_MESSAGE_AFTER_CLOSE, before.state.position),
              "no byte follows a close");
    } else {
        PROVE(passes_on_section(&parser, event, &result), "the head is the automaton's");
        if (section_event == HF_EVENT_HEAD) {
            check_judged_head(&before, &parser, event);
            PROVE(event == HF_EVENT_REFUSED ||
                      has_its_reason(parser.response.reason, &result.section),
                  "the reason runs to the first line's CR");
        }
    }
}
END_UNCHECKED
