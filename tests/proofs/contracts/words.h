// The contract for comparing a text with a keyword. To callers it is one unknown function of the
// two, in place of both the parser's comparison and the specification's.
#ifndef TESTS_PROOFS_CONTRACTS_WORDS_H
#define TESTS_PROOFS_CONTRACTS_WORDS_H

#include "spec/automaton.h"
#include "tests/proofs/contracts/fields.h"

BEGIN_UNCHECKED

// NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp)
bool __CPROVER_uninterpreted_spells(size_t offset, uint64_t first, uint64_t second, uint64_t third);

static inline bool is_keyword_byte(uint8_t byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte == '-';
}

#define FOR_EACH_KEYWORD_BYTE(step)                                                                \
    (EIGHT_TIMES(step, 0), EIGHT_TIMES(step, 8), EIGHT_TIMES(step, 16))

// The text is part of a field, so it holds no control: the automaton has refused those.
static inline bool contract_hf_text_is_word(hf_text text, const char *word, size_t length) {
    CONTRACT(hf_text_is_word);
    REQUIRES(IS_TEXT(text) && SAME_OBJECT(text.bytes, watched_input));
    bool keyword = length >= 4 && length <= 24 && word[length] == '\0';
    uint64_t packed[3] = {0};
#define PACK(at)                                                                                   \
    ((at) < length ? (keyword &= is_keyword_byte((uint8_t)word[at]),                               \
                      packed[(at) / 8] = packed[(at) / 8] << 8 | (uint8_t)word[at])                \
                   : 0)
    (void)FOR_EACH_KEYWORD_BYTE(PACK);
    REQUIRES(keyword);
    const bool same = IF_PROVING(
        hf_text_is_word, hf_text_is_word(text, word, length),
        text.length == length &&
            __CPROVER_uninterpreted_spells(OFFSET(text.bytes), packed[0], packed[1], packed[2]));
    ENSURES(same == IF_PROVING(hf_text_is_word,
                               (spec_text_is((spec_text){text.bytes, text.length}, word)), same));
    ENSURES(!same || (text.length == length && (text.bytes[0] | 0x20) == word[0]));
    ENSURES(!same || !WATCHES(text.bytes, 0, length) || is_keyword_byte(spec_lower(watched_byte)));
    return same;
}

static inline bool contract_spec_text_is(spec_text text, const char *word) {
    size_t length = 0;
#define MEASURE(at) (length += length == (at) && word[at] != '\0')
    (void)FOR_EACH_KEYWORD_BYTE(MEASURE);
    return contract_hf_text_is_word((hf_text){text.bytes, text.length}, word, length);
}

static inline bool text_is(hf_text text, const char *word) {
    return spec_text_is((spec_text){text.bytes, text.length}, word);
}

static inline hf_name name_spelt_by(hf_text text) {
    return text_is(text, "host")                ? HF_NAME_HOST
           : text_is(text, "expect")            ? HF_NAME_EXPECT
           : text_is(text, "upgrade")           ? HF_NAME_UPGRADE
           : text_is(text, "connection")        ? HF_NAME_CONNECTION
           : text_is(text, "content-length")    ? HF_NAME_CONTENT_LENGTH
           : text_is(text, "transfer-encoding") ? HF_NAME_TRANSFER_ENCODING
                                                : HF_NAME_OTHER;
}

END_UNCHECKED

#endif
