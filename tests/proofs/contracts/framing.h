// Contracts for framing.h.
#ifndef TESTS_PROOFS_CONTRACTS_FRAMING_H
#define TESTS_PROOFS_CONTRACTS_FRAMING_H

#include "parser/framing.h"
#include "tests/proofs/contracts/sections.h"
#include "tests/proofs/contracts/words.h"

BEGIN_UNCHECKED

// Ghost. Only the specification's judges change `said`, and `field_rule` is their latest verdict.
static spec_declared said;
static hf_rule field_rule;
// The offset, in the input, of the blank line's CR.
static size_t last_cr;

static inline bool is_what_was_said(const hf_declared *declared) {
    return declared->length == (said.has_length ? said.length : HF_NO_LENGTH) &&
           (!said.has_length || said.length <= INT64_MAX) &&
           declared->minor_version == said.minor_version && declared->request == said.request &&
           !declared->chunked == !said.chunked && !declared->close == !said.close &&
           !declared->keep_alive == !said.keep_alive &&
           !declared->names_upgrade == !said.names_upgrade &&
           !declared->has_upgrade == !said.has_upgrade;
}

// Any values for what fields can declare.
static inline void say_anything(hf_declared *declared) {
    said.length = ANY(uint64_t) & INT64_MAX;
    said.has_length = any_bool();
    declared->length = said.has_length ? said.length : HF_NO_LENGTH;
    declared->chunked = said.chunked = any_bool();
    declared->close = said.close = any_bool();
    declared->keep_alive = said.keep_alive = any_bool();
    declared->names_upgrade = said.names_upgrade = any_bool();
    declared->has_upgrade = said.has_upgrade = any_bool();
}

static inline bool is_field_value(hf_text value) {
    return SAME_OBJECT(value.bytes, watched_input) && OFFSET(value.bytes) <= last_cr &&
           value.length <= last_cr - OFFSET(value.bytes) && value.length <= LARGEST_SECTION &&
           last_cr < LARGEST_OBJECT && READABLE(watched_input, last_cr + 1) &&
           watched_input[last_cr] == '\r' && (value.length == 0 || !is_space(value.bytes[0]));
}

// The contract of whatever judges a field, in two halves. Between them the specification judges it.
#define JUDGE_REQUIRES()                                                                           \
    REQUIRES(is_field_value(value) && is_what_was_said(declared));                                 \
    const spec_declared said_before = said;                                                        \
    field_rule = HF_RULE_NONE
#define JUDGE_ENSURES()                                                                            \
    if (!proving) {                                                                                \
        say_anything(declared);                                                                    \
    }                                                                                              \
    ASSIGNS(field_rule);                                                                           \
    ENSURES(rule == field_rule);                                                                   \
    ENSURES(rule != HF_RULE_NONE || is_what_was_said(declared));                                   \
    ENSURES(said.request == said_before.request && said.minor_version == said_before.minor_version)

// ---- The walk over a section's fields ----

static inline bool lies_before(hf_range range, uint32_t end) {
    return range.offset <= end && range.length <= end - range.offset;
}

static inline bool is_good_field(const uint8_t *bytes, uint32_t size, size_t index) {
    const hf_field field = all_fields[index];
    return field.name.length > 0 && lies_before(field.name, size - 2) &&
           lies_before(field.value, size - 2) &&
           (model_limits.trailers || field.name.offset >= 12) &&
           (field.value.length == 0 || !is_space(bytes[field.value.offset]));
}

static inline bool can_be_walked(const hf_section *section, uint32_t suspects) {
    const uint8_t *const bytes = (const uint8_t *)section->bytes;
    const size_t count = section->field_count;
    const hf_range name = all_fields[watched_field].name;
    return section->size >= 2 && READABLE(bytes, section->size) &&
           bytes[section->size - 2] == '\r' && section->fields == all_fields &&
           count <= MOST_FIELDS && READABLE(all_fields, count * sizeof(hf_field)) &&
           (watched_field >= count || is_good_field(bytes, section->size, watched_field)) &&
           suspects_cover(suspects, count,
                          watched_field < count && may_be_judged(bytes + name.offset, name.length));
}

static uint32_t refused_line; // Ghost: where the field that broke `field_rule` starts.

// The proof of this shows that `judge` is given each field that has one of the names, once and in
// order, until it refuses one. So a caller's wrapper goes on to assume what each call of its own
// judge keeps true of `context`.
static inline bool contract_hf_judge_fields(hf_parser *parser, const hf_section *section,
                                            uint32_t suspects, hf_field_judge *judge,
                                            void *context) {
    CONTRACT(hf_judge_fields);
    REQUIRES(can_be_walked(section, suspects));
    last_cr = OFFSET(section->bytes) + section->size - 2;
    field_rule = HF_RULE_NONE;
    MAY_CHANGE(parser);
    const bool accepted = RESULT(hf_judge_fields, parser, section, suspects, judge, context);
    (void)judge, (void)context;
    ASSIGNS(field_rule), ASSIGNS(refused_line);
    ENSURES(accepted == (field_rule == HF_RULE_NONE));
    if (!accepted) {
        REFUSES();
        ENSURES(parser->refusal.rule == field_rule &&
                parser->refusal.offset == parser->state.position + refused_line);
    }
    KEEPS_THE_REST(parser);
    return accepted;
}

// Ghost: which judge took a value last, and that value.
static hf_name judged_as;
static hf_text judged_value;

static inline bool was_judged_as(hf_name name, hf_text value) {
    return judged_as == name && judged_value.bytes == value.bytes &&
           judged_value.length == value.length;
}

static inline hf_rule contract_hf_judge_framing_field(void *context, hf_name name, hf_text value) {
    CONTRACT(hf_judge_framing_field);
    hf_declared *const declared = context;
    JUDGE_REQUIRES();
    judged_as = HF_NAME_OTHER;
    const hf_rule rule = RESULT(hf_judge_framing_field, context, name, value);
    if (proving) {
        said.has_upgrade = said.has_upgrade || (name == HF_NAME_UPGRADE && value.length > 0);
        const bool frames = name == HF_NAME_CONTENT_LENGTH || name == HF_NAME_TRANSFER_ENCODING ||
                            name == HF_NAME_CONNECTION;
        ENSURES(frames ? was_judged_as(name, value) : judged_as == HF_NAME_OTHER);
    }
    judged_as = name, judged_value = value;
    JUDGE_ENSURES();
    return rule;
}

END_UNCHECKED

#endif
