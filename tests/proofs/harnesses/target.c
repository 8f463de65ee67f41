// target.c: a target and an authority are read as the automata read them.
#include "tests/proofs/authority.h"

BEGIN_UNCHECKED

static inline bool is_in_host(spec_authority_place place, size_t length) {
    return authority_model.place == place && authority_model.host_length == length &&
           authority_model.port_digits == 0 && authority_model.port == 0;
}

static inline bool is_in_address(size_t next) {
    const uint8_t byte = authority_text.bytes[next];
    return is_in_host(next == 1 ? SPEC_AT_ADDRESS : SPEC_IN_ADDRESS, next) &&
           (spec_is_hex(byte) || byte == ':' || byte == '.');
}

// After some digits, which follow the host and one more byte.
static inline bool is_in_port(size_t host_length, size_t digits, uint64_t number) {
    const uint32_t bounds[] = {1, 10, 100, 1000, 10000, 100000};
    if (authority_text.bytes[host_length] != ':' || digits > 5) {
        return authority_model.place == SPEC_NO_AUTHORITY;
    }
    return authority_model.place == SPEC_IN_PORT && authority_model.host_length == host_length &&
           authority_model.port_digits == digits && authority_model.port == number &&
           number < bounds[digits];
}

static inline bool is_in_scheme(size_t length) {
    const spec_absolute_place place = absolute_model.place;
    if (length > 0 && !spec_is_letter(absolute_text.bytes[0])) {
        return absolute_model.fed == length && place == SPEC_NOT_ABSOLUTE;
    }
    return absolute_model.fed == length && absolute_model.scheme_length == length &&
           absolute_model.authority_length == 0 &&
           place == (length == 0 ? SPEC_AT_SCHEME : SPEC_IN_SCHEME);
}

static inline bool is_in_authority(size_t scheme_length, size_t length) {
    return absolute_model.fed == scheme_length + 3 + length &&
           absolute_model.place == SPEC_IN_AUTHORITY &&
           absolute_model.scheme_length == scheme_length &&
           absolute_model.authority_length == length;
}

END_UNCHECKED

#ifdef PROVING_hf_split_authority
#define LOOP_hf_pass_class_1                                                                       \
    LOOP_ASSIGNS(next, authority_model, authority_fed)                                             \
    INVARIANT(authority_fed == next && next <= size &&                                             \
              is_in_host(next == 0 ? SPEC_AT_HOST : SPEC_IN_HOST, next))                           \
    VARIANT(~next)
#define ROUND_hf_pass_class_1 feed_authority(SIZE_MAX);

#define LOOP_measure_host_1                                                                        \
    LOOP_ASSIGNS(length, authority_model, authority_fed)                                           \
    INVARIANT(authority_fed == length && length < text.length &&                                   \
              (length == 0 ? is_in_host(SPEC_AT_HOST, 0) : is_in_address(length)))                 \
    VARIANT(~length)
#define ROUND_measure_host_1 feed_authority(SIZE_MAX);

// The automaton catches up in the first round.
#define LOOP_hf_read_decimal_1                                                                     \
    LOOP_ASSIGNS(*next, number, authority_model, authority_fed)                                    \
    INVARIANT(AT_ENTRY(*next) <= *next && *next <= text.length &&                                  \
              (*next == AT_ENTRY(*next)                                                            \
                   ? number == 0 && authority_fed == AT_ENTRY(authority_fed) &&                    \
                         is_in_host(AT_ENTRY(authority_model.place), authority_fed)                \
                   : authority_fed == *next &&                                                     \
                         is_in_port(AT_ENTRY(*next) - 1, *next - AT_ENTRY(*next), number)))        \
    VARIANT(~*next)
#define ROUND_hf_read_decimal_1 THREE_TIMES(feed_authority(*next + 1));
#endif

#ifdef PROVING_hf_split_target
#define LOOP_split_absolute_form_1                                                                 \
    LOOP_ASSIGNS(colon, absolute_model)                                                            \
    INVARIANT(colon <= text.length && is_in_scheme(colon))                                         \
    VARIANT(~colon)
#define ROUND_split_absolute_form_1 feed_absolute(SIZE_MAX);

#define LOOP_split_absolute_form_2                                                                 \
    LOOP_ASSIGNS(end, absolute_model)                                                              \
    INVARIANT(end <= rest.length &&                                                                \
              (end == 0 ? is_in_scheme(colon) : is_in_authority(colon, end)))                      \
    VARIANT(~end)
#define ROUND_split_absolute_form_2 THREE_TIMES(feed_absolute(colon + 3)), feed_absolute(SIZE_MAX);
#endif

#include "parser/bytes.c"
#include "parser/fields.c"
#include "parser/target.c"
#include "tests/proofs/contracts/target.h"

BEGIN_UNCHECKED
#include "spec/automaton.c"
END_UNCHECKED

static hf_text any_text(void) {
    const size_t length = any_size(LARGEST_OBJECT);
    return (hf_text){any_bytes(length), length};
}

PROOF(hf_split_authority) {
    hf_authority authority;
    contract_hf_split_authority(any_text(), &authority);
}

// Assumes: hf_split_authority
// Unwind: 9
PROOF(hf_split_target) {
    hf_target target;
    contract_hf_split_target(any_text(), any_text(), &target);
}

// Assumes: hf_same_but_for_case
// Unwind: 9
PROOF(hf_names_same_origin) {
    hf_target target = ANY(hf_target);
    hf_authority host = ANY(hf_authority);
    target.scheme = any_text();
    target.authority.text = any_text();
    host.text = any_text();
    watched = any_size(LARGEST_OBJECT);
    contract_hf_names_same_origin(&target, &host);
}
