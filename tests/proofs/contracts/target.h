// Contracts for target.c.
#ifndef TESTS_PROOFS_CONTRACTS_TARGET_H
#define TESTS_PROOFS_CONTRACTS_TARGET_H

#include "parser/request.h"
#include "tests/proofs/authority.h"
#include "tests/proofs/contracts/fields.h"

BEGIN_UNCHECKED

static inline spec_text spec_text_of(hf_text text) {
    return (spec_text){text.bytes, text.length};
}

// Whether the automaton has a verdict on a text of this length, and accepts it if `accepted`.
static inline bool is_authority_verdict(bool accepted, size_t length) {
    return (authority_fed == length || authority_model.place == SPEC_NO_AUTHORITY) &&
           accepted == spec_authority_is_whole(authority_model);
}

static inline bool has_host_and_port(const hf_authority *authority) {
    return authority->host_length > 0 && authority->host_length <= authority->text.length &&
           authority->port >= HF_NO_PORT && authority->port <= UINT16_MAX &&
           (authority->port == HF_NO_PORT) == (authority->host_length == authority->text.length);
}

static inline bool authority_is_the_models(const hf_authority *authority) {
    return has_host_and_port(authority) && authority->host_length == authority_model.host_length &&
           authority_model.port <= UINT16_MAX &&
           authority->port ==
               (authority_model.port_digits > 0 ? (int32_t)authority_model.port : HF_NO_PORT);
}

static inline bool contract_hf_split_authority(hf_text text, hf_authority *authority) {
    CONTRACT(hf_split_authority);
    REQUIRES(IS_TEXT(text));
    authority_model = (spec_authority){0};
    authority_fed = 0;
    authority_text = spec_text_of(text);
    const bool accepted = RESULT(hf_split_authority, text, authority);
    if (proving) {
        THREE_TIMES(feed_authority(SIZE_MAX));
    }
    SETS(authority->text.bytes, text.bytes), SETS(authority->text.length, text.length);
    ASSIGNS(authority->host_length), ASSIGNS(authority->port);
    ASSIGNS(authority_model), ASSIGNS(authority_fed);
    ENSURES(is_authority_verdict(accepted, text.length));
    ENSURES(!accepted || authority_is_the_models(authority));
    return accepted;
}

// Where a part of the target is, as an offset and a length.
#define PART_IS(part, offset, size)                                                                \
    (SETS((part).bytes, text.bytes + (offset)), SETS((part).length, (size_t)(size)))

// After a refusal, `target` holds nothing of use.
static inline hf_rule contract_hf_split_target(hf_text method, hf_text text, hf_target *target) {
    CONTRACT(hf_split_target);
    REQUIRES(IS_TEXT(method) && IS_TEXT(text));
    absolute_text = spec_text_of(text);
    absolute_model = (__typeof__(absolute_model)){0};
    const hf_rule rule = RESULT(hf_split_target, method, text, target);
    const hf_target_form form = spec_form_for(spec_text_of(method), spec_text_of(text));
    if (proving) {
        THREE_TIMES(feed_absolute(SIZE_MAX)), feed_absolute(SIZE_MAX);
    }
    ASSIGNS(*target), ASSIGNS(absolute_model), ASSIGNS(authority_model), ASSIGNS(authority_fed);
    size_t start = 0; // of the authority
    size_t length = 0;
    if (form == HF_TARGET_ABSOLUTE) {
        const spec_absolute_place place = absolute_model.place;
        ENSURES(absolute_model.fed == text.length || place >= SPEC_IN_PATH);
        if (place != SPEC_IN_AUTHORITY && place != SPEC_IN_PATH) {
            ENSURES(rule == HF_RULE_TARGET_FORM);
            return rule;
        }
        start = absolute_model.scheme_length + 3;
        length = absolute_model.authority_length;
        ENSURES(start > 3 && start <= text.length && length <= text.length - start);
        ENSURES(rule == HF_RULE_NONE || rule == HF_RULE_TARGET_AUTHORITY);
        ENSURES(is_authority_verdict(rule == HF_RULE_NONE, length));
    } else if (form == HF_TARGET_AUTHORITY) {
        length = text.length;
        const bool whole = spec_authority_is_whole(authority_model);
        ENSURES(is_authority_verdict(whole, length));
        ENSURES(rule ==
                (whole && authority_model.port_digits > 0 ? HF_RULE_NONE : HF_RULE_TARGET_FORM));
    } else {
        ENSURES(rule == HF_RULE_NONE);
    }
    const bool has_authority = form == HF_TARGET_ABSOLUTE || form == HF_TARGET_AUTHORITY;
    if (has_authority) {
        PART_IS(authority_text, start, length);
    }
    if (rule == HF_RULE_NONE) {
        const bool has_path = form == HF_TARGET_ABSOLUTE || form == HF_TARGET_ORIGIN;
        SETS(target->form, form);
        PART_IS(target->scheme, 0, form == HF_TARGET_ABSOLUTE ? start - 3 : 0);
        PART_IS(target->authority.text, start, length);
        PART_IS(target->path, has_path ? start + length : 0,
                has_path ? text.length - (start + length) : 0);
        ENSURES(has_authority
                    ? authority_is_the_models(&target->authority)
                    : target->authority.host_length == 0 && target->authority.port == HF_NO_PORT);
    }
    return rule;
}

static inline int32_t compared_port(const hf_authority *authority, hf_text scheme) {
    const spec_authority given = {.port_digits = authority->port != HF_NO_PORT,
                                  .port = (uint32_t)authority->port};
    return spec_port_of(given, spec_text_of(scheme));
}

// Here `watched` serves as an index into both hosts.
static inline bool contract_hf_names_same_origin(const hf_target *target,
                                                 const hf_authority *host) {
    CONTRACT(hf_names_same_origin);
    const hf_authority *const named = &target->authority;
    REQUIRES(IS_TEXT(target->scheme) && IS_TEXT(named->text) && IS_TEXT(host->text));
    REQUIRES(has_host_and_port(named) && has_host_and_port(host));
    const bool same = RESULT(hf_names_same_origin, target, host);
    const size_t at = WITNESS(last_compared);
    const size_t length = host->host_length;
    if (named->host_length != length ||
        compared_port(named, target->scheme) != compared_port(host, target->scheme)) {
        ENSURES(!same);
    } else if (same) {
        ENSURES(watched >= length ||
                same_letter(named->text.bytes[watched], host->text.bytes[watched]));
    } else {
        ENSURES(at < length && !same_letter(named->text.bytes[at], host->text.bytes[at]));
    }
    return same;
}

END_UNCHECKED

#endif
