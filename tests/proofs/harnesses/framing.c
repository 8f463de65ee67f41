// framing.h: each framing field is judged as the specification judges it, and none is overlooked.
#include "tests/proofs/contracts/bytes.h"

#include "spec/automaton.h"
#include "tests/proofs/section.h"

#define LOOP_hf_read_decimal_1                                                                     \
    LOOP_ASSIGNS(*next, number, list)                                                              \
    INVARIANT(AT_ENTRY(*next) <= *next && *next <= text.length && list.fed == *next &&             \
              is_number_so_far(AT_ENTRY(*next), *next, number))                                    \
    VARIANT(~*next)
#define ROUND_hf_read_decimal_1 feed_member(text.bytes[list.fed]);
#define LOOP_hf_read_content_length_1                                                              \
    LOOP_ASSIGNS(start, declared->length, list, said.length, said.has_length, field_rule)          \
    INVARIANT(start <= value.length && list.fed == start && is_number_so_far(0, 0, 0) &&           \
              field_rule == HF_RULE_NONE && length_follows(declared) &&                            \
              (start == value.length || !is_space(value.bytes[start])))                            \
    VARIANT(~start)
#define LOOP_hf_read_transfer_encoding_1                                                           \
    LOOP_ASSIGNS(after, list.fed)                                                                  \
    INVARIANT(stays_in(&after, value.bytes) && list.fed == OFFSET(after) &&                        \
              value.length <= list.fed && list.fed <= blank_line() &&                              \
              IMPLIES(value.length <= watched && watched < list.fed, watched_byte == ' '))         \
    VARIANT(~list.fed)
#define ROUND_hf_read_transfer_encoding_1 list.fed++;
#define LOOP_hf_read_connection_1                                                                  \
    LOOP_ASSIGNS(index, token_bytes)                                                               \
    INVARIANT(token_bytes <= index && index <= value.length &&                                     \
              token_bytes == TOKENS_BEFORE(index))                                                 \
    VARIANT(~index)
#define ROUND_hf_read_connection_1                                                                 \
    ASSUME(TOKENS_BEFORE(index + 1) == TOKENS_BEFORE(index) + spec_is_token(value.bytes[index]));
#define LOOP_hf_read_connection_2                                                                  \
    LOOP_ASSIGNS(more, value, member_bytes, list.fed, field_rule, declared->close,                 \
                 declared->keep_alive, declared->names_upgrade, said.close, said.keep_alive,       \
                 said.names_upgrade)                                                               \
    INVARIANT(stays_in(&value.bytes, watched_input) &&                                             \
              options_follow(declared, value.bytes, value.length, more, member_bytes))             \
    VARIANT((int)(more != 0), value.length)
#define LOOP_hf_judge_fields_1                                                                     \
    LOOP_ASSIGNS(left, suspects, fields_seen, field_rule, refused_line, parser->refusal.rule,      \
                 parser->refusal.offset, parser->state.phase, parser->response.keep_alive, shown)  \
    INVARIANT(walk_is_at(parser, left, suspects))                                                  \
    VARIANT(~fields_seen)
#define ROUND_hf_judge_fields_1 choose_field(left, suspects);

// Ghost: how much of a value the specification has taken, and the member that it is in.
static struct {
    size_t fed;
    spec_number member;
} list;

// How many token bytes come before this offset in a value.
// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
uint32_t __CPROVER_uninterpreted_tokens_before(uint32_t offset);
#define TOKENS_BEFORE(offset) __CPROVER_uninterpreted_tokens_before((uint32_t)(offset))

static spec_declared said;
static hf_rule field_rule;
static uint32_t refused_line;
static size_t fields_seen, shown;

static bool is_number_so_far(size_t start, size_t next, uint64_t number);
static void feed_member(uint8_t byte);
static bool length_follows(const void *declared);
static size_t blank_line(void);
static bool options_follow(const void *context, const uint8_t *rest, size_t length, bool more,
                           size_t member_bytes);
static bool walk_is_at(const hf_parser *parser, size_t left, uint32_t suspects);
static void choose_field(size_t left, uint32_t suspects);

#include "parser/bytes.c"
#include "tests/proofs/contracts/framing.h"

BEGIN_UNCHECKED
#include "spec/automaton.c"

// Unwind: 26
PROOF(hf_text_is_word) {
    const hf_text text = any_input(LARGEST_OBJECT);
    for (size_t index = 0; index < 24; index++) {
        ASSUME(!spec_is_control(text.bytes[index]));
    }
    char word[25];
    contract_hf_text_is_word(text, word, any_size(31));
}

static hf_text any_value(hf_declared *declared) {
    const hf_text input = any_input(LARGEST_SECTION);
    last_cr = any_size(LARGEST_SECTION);
    declared->request = said.request = any_bool();
    said.minor_version = declared->minor_version = any_bool();
    say_anything(declared);
    return (hf_text){input.bytes, any_size(LARGEST_SECTION)};
}

// ---- Content-Length ----

static void feed_member(uint8_t byte) {
    PROVE(byte != ',' && field_rule == HF_RULE_NONE, "the member goes on");
    list.member = spec_number_step(list.member, byte);
    list.fed++;
}

static void feed_list(const uint8_t *bytes) {
    const uint8_t byte = bytes[list.fed];
    if (byte != ',') {
        feed_member(byte);
        return;
    }
    PROVE(field_rule == HF_RULE_NONE, "the list goes on");
    field_rule = spec_judge_length(&said, list.member);
    list.member = (spec_number){0};
    list.fed++;
}

static bool is_number_so_far(size_t start, size_t next, uint64_t number) {
    return list.member.place == (next == start ? SPEC_AT_NUMBER : SPEC_IN_NUMBER) &&
           list.member.too_large == (number > INT64_MAX) &&
           (list.member.too_large || list.member.value == number) && (next > start || number == 0);
}

static inline uint64_t contract_hf_read_decimal(hf_text text, size_t *next) {
    CONTRACT(hf_read_decimal);
    const size_t start = *next;
    REQUIRES(IS_TEXT(text) && start <= text.length && field_rule == HF_RULE_NONE);
    REQUIRES(list.fed == start && is_number_so_far(start, start, 0));
    const uint64_t number = RESULT(hf_read_decimal, text, next);
    ASSIGNS(*next), ASSIGNS(list);
    ENSURES(start <= *next && *next <= text.length && list.fed == *next);
    ENSURES(is_number_so_far(start, *next, number));
    ENSURES(*next == text.length || !spec_is_digit(text.bytes[*next]));
    return number;
}

PROOF(hf_read_decimal) {
    const hf_text text = any_input(LARGEST_OBJECT);
    size_t next = any_size(LARGEST_OBJECT);
    list = ANY(__typeof__(list));
    contract_hf_read_decimal(text, &next);
}

static inline size_t passing_spaces(const uint8_t *bytes, size_t next, size_t size,
                                    unsigned classes) {
    const size_t end = contract_hf_pass_class(bytes, next, size, classes);
    ASSUME(end == next || hf_byte_is(bytes[next], classes)); // A case of the watched byte.
    if (list.fed < next) {
        feed_list(bytes);
    }
    PROVE(list.fed == next && field_rule == HF_RULE_NONE, "spaces start where the list is");
    if (next < end) { // By induction, as in feed_run.
        const spec_number after_one = spec_number_step(list.member, ' ');
        const spec_number after_two = spec_number_step(after_one, ' ');
        PROVE(!WATCHES(bytes, next, end) || is_space(watched_byte), "each byte is whitespace");
        PROVE(SAME_STRUCT(after_one, after_two), "more whitespace changes nothing");
        list.member = after_one;
        list.fed = end;
    }
    return end;
}

static bool length_follows(const void *declared) {
    return is_what_was_said(declared);
}

// Takes the byte that the parser stopped at. Unless that ends the value, the verdict must then be
// the same whatever follows.
static void finish_list(hf_text value) {
    if (list.fed < value.length) {
        feed_list(value.bytes);
    }
    if (field_rule == HF_RULE_NONE) {
        if (list.fed < value.length && list.member.place != SPEC_NO_NUMBER) {
            list.member = ANY(spec_number);
        }
        field_rule = spec_judge_length(&said, list.member);
        PROVE(field_rule != HF_RULE_NONE || list.fed == value.length, "the whole list is judged");
    }
}

static inline hf_rule contract_hf_read_content_length(hf_text value, hf_declared *declared) {
    CONTRACT(hf_read_content_length);
    JUDGE_REQUIRES();
    judged_as = HF_NAME_CONTENT_LENGTH, judged_value = value;
    list = (__typeof__(list)){0};
    const hf_rule rule = RESULT(hf_read_content_length, value, declared);
    if (proving) {
        finish_list(value);
    }
    JUDGE_ENSURES();
    return rule;
}

// Assumes: hf_read_decimal hf_pass_class:passing_spaces
PROOF(hf_read_content_length) {
    hf_declared declared;
    contract_hf_read_content_length(any_value(&declared), &declared);
}

// ---- Transfer-Encoding ----

static size_t blank_line(void) {
    return last_cr;
}

static inline hf_rule contract_hf_read_transfer_encoding(hf_text value, hf_declared *declared) {
    CONTRACT(hf_read_transfer_encoding);
    JUDGE_REQUIRES();
    judged_as = HF_NAME_TRANSFER_ENCODING, judged_value = value;
    list.fed = value.length;
    const hf_rule rule = RESULT(hf_read_transfer_encoding, value, declared);
    if (proving) {
        const uint8_t after = value.bytes[list.fed];
        field_rule =
            spec_judge_encoding(&said, (spec_text){value.bytes, value.length}, after == '\t');
        ENSURES(said.chunked == said_before.chunked || after != ' ');
        ENSURES(!WATCHES(value.bytes, value.length, list.fed) || watched_byte == ' ');
    }
    JUDGE_ENSURES();
    return rule;
}

// Assumes: hf_text_is_word spec_text_is
PROOF(hf_read_transfer_encoding) {
    hf_declared declared;
    contract_hf_read_transfer_encoding(any_value(&declared), &declared);
}

// ---- Connection ----

static size_t list_length;

static inline bool taking_option(hf_text *rest, hf_text *member) {
    PROVE(OFFSET(rest->bytes) == list.fed && field_rule == HF_RULE_NONE, "members come in order");
    const uint32_t before = TOKENS_BEFORE(list.fed);
    const bool more = contract_hf_take_member(rest, member);
    list.fed = more ? OFFSET(rest->bytes) : list_length;
    // By hand: the bytes around a member are whitespace and a comma, which are no token bytes.
    const uint32_t tokens = TOKENS_BEFORE(list.fed) - before;
    ASSUME(before <= TOKENS_BEFORE(list.fed) && tokens <= member->length);
    field_rule = spec_judge_option(&said, (spec_text){member->bytes, member->length},
                                   tokens == member->length);
    return more;
}

static bool options_follow(const void *context, const uint8_t *rest, size_t length, bool more,
                           size_t member_bytes) {
    hf_declared declared = *(const hf_declared *)context;
    declared.close = declared.close || member_bytes != TOKENS_BEFORE(list.fed);
    return OFFSET(rest) <= list_length && length == list_length - OFFSET(rest) &&
           list.fed == (more ? OFFSET(rest) : list_length) && field_rule == HF_RULE_NONE &&
           TOKENS_BEFORE(list.fed) <= member_bytes && member_bytes <= list.fed &&
           is_what_was_said(&declared);
}

static inline hf_rule contract_hf_read_connection(hf_text value, hf_declared *declared) {
    CONTRACT(hf_read_connection);
    JUDGE_REQUIRES();
    judged_as = HF_NAME_CONNECTION, judged_value = value;
    list.fed = 0;
    list_length = value.length;
    const hf_rule rule = RESULT(hf_read_connection, value, declared);
    if (proving && list.fed < value.length && field_rule == HF_RULE_NONE) {
        ENSURES(list.fed == 0 && (watched >= value.length || spec_is_token(watched_byte)));
        field_rule = spec_judge_option(&said, (spec_text){value.bytes, value.length}, true);
    }
    JUDGE_ENSURES();
    return rule;
}

// Assumes: hf_text_is_word spec_text_is hf_take_member:taking_option
PROOF(hf_read_connection) {
    hf_declared declared;
    ASSUME(TOKENS_BEFORE(0) == 0);
    contract_hf_read_connection(any_value(&declared), &declared);
}

// ---- Any field ----

// Assumes: hf_read_content_length hf_read_transfer_encoding hf_read_connection
PROOF(hf_judge_framing_field) {
    hf_declared declared;
    const hf_text value = any_value(&declared);
    contract_hf_judge_framing_field(&declared, ANY(hf_name), value);
}

// ---- The walk ----

static hf_section walked;
static hf_parser parser_before;

static hf_text text_in_section(hf_range range) {
    return (hf_text){watched_input + range.offset, range.length};
}

static bool watched_is_named(void) {
    const hf_range name = all_fields[watched_field].name;
    return watched_field < walked.field_count &&
           may_be_judged(watched_input + name.offset, name.length);
}

static bool walk_is_at(const hf_parser *parser, size_t left, uint32_t suspects) {
    const size_t unseen = walked.field_count - fields_seen;
    return fields_seen <= walked.field_count && left == unseen && field_rule == HF_RULE_NONE &&
           SAME_STRUCT(*parser, parser_before) &&
           (left >= 32 || (uint32_t)(suspects << left) == 0) &&
           (watched_field < fields_seen ||
            suspects_cover(suspects, walked.field_count, watched_is_named()));
}

// A guess at which field comes next. checking_judge holds the parser to it.
static void choose_field(size_t left, uint32_t suspects) {
    shown = walked.field_count - (left > 32 ? left : 32 - (size_t)__builtin_ctz(suspects));
    PROVE(fields_seen <= shown && shown < walked.field_count, "fields come in order");
    PROVE(watched_field < fields_seen || watched_field >= shown || !watched_is_named(),
          "no field that may have one of the names is passed over");
    ASSUME(is_good_field(watched_input, walked.size, shown)); // A case of the watched field.
}

static hf_rule checking_judge(void *context, hf_name name, hf_text value) {
    const hf_field field = all_fields[shown];
    PROVE(context == &walked && field_rule == HF_RULE_NONE && fields_seen <= shown,
          "a field is judged once");
    PROVE(name == name_spelt_by(text_in_section(field.name)), "the judge is given its name");
    PROVE(value.bytes == watched_input + field.value.offset && value.length == field.value.length,
          "the judge is given its value");
    PROVE(is_field_value(value), "the value is one that a judge can take");
    fields_seen = shown + 1;
    refused_line = field.name.offset;
    return field_rule = ANY(hf_rule);
}

// Assumes: hf_text_is_word spec_text_is
PROOF(hf_judge_fields) {
    hf_parser parser = parser_before = any_parser();
    const hf_text input = any_input(LARGEST_SECTION);
    walked = (hf_section){(const char *)input.bytes, all_fields, (uint32_t)input.length,
                          (uint32_t)any_size(MOST_FIELDS)};
    fields_seen = 0;
    if (contract_hf_judge_fields(&parser, &walked, ANY(uint32_t), checking_judge, &walked)) {
        PROVE(watched_field < fields_seen || !watched_is_named(), "no such field is left");
    }
}

// Assumes: hf_text_is_word spec_text_is
PROOF(hf_name_of) {
    const hf_text name = any_input(LARGEST_SECTION);
    PROVE(hf_name_of(name) == name_spelt_by(name), "each name is known");
    PROVE(name_spelt_by(name) == HF_NAME_OTHER || may_be_judged(name.bytes, name.length),
          "a field that may not be judged has none of the names");
}
END_UNCHECKED
