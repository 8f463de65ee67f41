// Contracts for fields.h and fields.c.
#ifndef TESTS_PROOFS_CONTRACTS_FIELDS_H
#define TESTS_PROOFS_CONTRACTS_FIELDS_H

#include "parser/fields.h"
#include "tests/proofs/watched.h"

BEGIN_UNCHECKED

#define IS_TEXT(text) ((text).length <= LARGEST_OBJECT && READABLE((text).bytes, (text).length))

// Whether `start` to `end` is what is left of bytes `from` to `to`, once they are trimmed.
static inline bool is_trimmed(const uint8_t *bytes, size_t from, size_t start, size_t end,
                              size_t to) {
    return from <= start && start <= end && end <= to &&
           IMPLIES(WATCHES(bytes, from, start) || WATCHES(bytes, end, to),
                   IS_SPACE(watched_byte)) &&
           (start == end ? end == to : !is_space(bytes[start]) && !is_space(bytes[end - 1]));
}

static inline hf_text contract_hf_trim(hf_text text) {
    CONTRACT(hf_trim);
    REQUIRES(IS_TEXT(text));
    hf_text trimmed = RESULT(hf_trim, text);
    const size_t start = WITNESS(OFFSET(trimmed.bytes) - OFFSET(text.bytes));
    ENSURES(is_trimmed(text.bytes, 0, start, start + trimmed.length, text.length));
    SETS(trimmed.bytes, text.bytes + start);
    return trimmed;
}

static inline bool contract_hf_take_member(hf_text *rest, hf_text *member) {
    CONTRACT(hf_take_member);
    const hf_text whole = *rest;
    REQUIRES(IS_TEXT(whole));
    const bool more = RESULT(hf_take_member, rest, member);
    const size_t comma =
        WITNESS(more ? OFFSET(rest->bytes) - OFFSET(whole.bytes) - 1 : whole.length);
    ENSURES(more ? comma < whole.length && whole.bytes[comma] == ',' : comma == whole.length);
    ENSURES(IMPLIES(WATCHES(whole.bytes, 0, comma), watched_byte != ','));
    SETS(rest->bytes, whole.bytes + (more ? comma + 1 : 0));
    SETS(rest->length, whole.length - (more ? comma + 1 : 0));
    const size_t start = WITNESS(OFFSET(member->bytes) - OFFSET(whole.bytes));
    ASSIGNS(member->length);
    ENSURES(is_trimmed(whole.bytes, 0, start, start + member->length, comma));
    SETS(member->bytes, whole.bytes + start);
    return more;
}

static inline bool same_letter(uint8_t left, uint8_t right) {
    const bool letter = (left >= 'A' && left <= 'Z') || (left >= 'a' && left <= 'z');
    return left == right || (letter && (left ^ right) == ('a' ^ 'A'));
}

static size_t last_compared; // Ghost.

// Here `watched` serves as an index into both texts.
static inline bool contract_hf_same_but_for_case(hf_text left, hf_text right) {
    CONTRACT(hf_same_but_for_case);
    REQUIRES(IS_TEXT(left) && IS_TEXT(right));
    const bool same = RESULT(hf_same_but_for_case, left, right);
    const size_t at = last_compared = WITNESS(last_compared);
    if (left.length != right.length) {
        ENSURES(!same);
    } else if (same) {
        ENSURES(watched >= left.length || same_letter(left.bytes[watched], right.bytes[watched]));
    } else {
        ENSURES(at < left.length && !same_letter(left.bytes[at], right.bytes[at]));
    }
    return same;
}

// What the length and first byte of a name must be, if it is one that the parser judges.
static inline bool may_be_judged(const uint8_t *name, size_t length) {
#define IS_LIKE(word) (length == sizeof(word) - 1 && (name[0] | 0x20) == (word)[0])
    return IS_LIKE("host") || IS_LIKE("expect") || IS_LIKE("upgrade") || IS_LIKE("connection") ||
           IS_LIKE("content-length") || IS_LIKE("transfer-encoding");
}

END_UNCHECKED

#endif
