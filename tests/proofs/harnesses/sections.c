// The status line, the request line, and hf_read_section, which joins them to the field lines.
#include "tests/proofs/contracts/bytes.h"

#include "tests/proofs/section.h"

#define LOOP_pass_target_1                                                                         \
    LOOP_ASSIGNS(next)                                                                             \
    INVARIANT(AT_ENTRY(next) <= next && next <= size &&                                            \
              IMPLIES(WATCHES(bytes, AT_ENTRY(next), next), is_target_byte(watched_byte)))         \
    VARIANT(~next)
// This loop has two rounds at most, and is unwound.
#define ROUND_hf_read_section_1                                                                    \
    if (state->scanned == 0) {                                                                     \
        restart_model(trailers ? SPEC_AT_LINE : SPEC_AT_METHOD);                                   \
    }

static inline bool is_target_byte(uint8_t byte) {
    return byte > ' ' && byte <= '~' && byte != '#';
}

#include "parser/bytes.c"
#include "parser/request_line.c"
#include "parser/response.c"
#include "tests/proofs/contracts/sections.h"

BEGIN_UNCHECKED
#include "spec/automaton.c"

static inline void contract_read_status_line(hf_parser *parser, const uint8_t *bytes, size_t size) {
    CONTRACT(read_status_line);
    START_LINE_REQUIRES();
    REQUIRES(!is_request(state));
    RUN(read_status_line, parser, bytes, size);
    if (proving) {
        restart_model(SPEC_IN_STATUS);
        ahead = model;
        for (uint32_t index = 0; index < 13 && index < size && is_reading(ahead); index++) {
            KNOWN(ahead.place, SPEC_IN_STATUS), KNOWN(ahead.size, index);
            ahead = after_next_byte(ahead, bytes);
        }
        start_line = ahead;
        if (state->phase == HF_PHASE_HEAD) {
            step_back_into_reason(bytes);
        }
    }
    CHANGES(parser, response.status);
    const bool read = state->phase == HF_PHASE_HEAD ||
                      (state->phase == HF_PHASE_REFUSED && ahead.rule == HF_RULE_TOO_MANY_INTERIM);
    if (proving) {
        ENSURES(parser->response.status == (read ? start_line.status : 0));
    }
    START_LINE_ENSURES(true);
}

PROOF(read_status_line) {
    hf_parser parser = any_parser();
    const hf_text input = any_input(LARGEST_SECTION);
    contract_read_status_line(&parser, input.bytes, input.length);
}

static inline size_t contract_pass_target(const uint8_t *bytes, size_t next, size_t size) {
    CONTRACT(pass_target);
    REQUIRES(next <= size && size <= LARGEST_SECTION && READABLE(bytes, size));
    const size_t end = RESULT(pass_target, bytes, next, size);
    ENSURES(next <= end && end <= size);
    ENSURES(IMPLIES(WATCHES(bytes, next, end), is_target_byte(watched_byte)));
    SO(end == next || is_target_byte(bytes[next]));
    ENSURES(end == size || !is_target_byte(bytes[end]));
    return end;
}

// Assumes: hf_pass_printable
PROOF(pass_target) {
    const hf_text input = any_input(LARGEST_SECTION);
    contract_pass_target(input.bytes, any_size(LARGEST_SECTION), input.length);
}

// Moves over a method or a target that runs to `end`, and the byte after it.
static inline size_t feed_part(const uint8_t *bytes, size_t end, size_t size) {
    if (model.size < end && (model.place == SPEC_AT_METHOD || model.place == SPEC_AT_TARGET)) {
        feed(bytes);
    }
    feed_run(bytes, end);
    if (end < size) {
        feed(bytes);
    }
    return end;
}

static inline size_t passing_method(const uint8_t *bytes, size_t next, size_t size,
                                    unsigned classes) {
    const size_t end = contract_hf_pass_class(bytes, next, size, classes);
    ASSUME(end == next || hf_byte_is(bytes[next], classes)); // A case of the watched byte.
    return feed_part(bytes, end, size);
}

static inline size_t passing_target(const uint8_t *bytes, size_t next, size_t size) {
    return feed_part(bytes, contract_pass_target(bytes, next, size), size);
}

#define REQUEST_LINE_REQUIRES()                                                                    \
    START_LINE_REQUIRES();                                                                         \
    REQUIRES(is_request(state) && model_is_in_request_line(state))

// The contract of read_method and of read_target.
#define READS_PART(name, its_step, length)                                                         \
    CONTRACT(name);                                                                                \
    REQUEST_LINE_REQUIRES();                                                                       \
    REQUIRES(state->step == (its_step));                                                           \
    const bool passed = RESULT(name, parser, bytes, size);                                         \
    ahead = model;                                                                                 \
    CHANGES(parser, state.length);                                                                 \
    if (!passed) {                                                                                 \
        START_LINE_ENSURES(model_is_in_request_line(state));                                       \
        ENSURES(state->phase != HF_PHASE_HEAD);                                                    \
        return false;                                                                              \
    }                                                                                              \
    ASSIGNS(model), CHANGES(parser, state.scanned), BECOMES(parser, state.step, (its_step) + 1);   \
    ENSURES(state->scanned <= size && model_is_in_request_line(state));                            \
    ENSURES(model.place != SPEC_IN_TARGET);                                                        \
    KEEPS_THE_REST(parser);                                                                        \
    return true

static inline bool contract_read_method(hf_parser *parser, const uint8_t *bytes, size_t size) {
    READS_PART(read_method, HF_IN_METHOD, method_length);
}

static inline bool contract_read_target(hf_parser *parser, const uint8_t *bytes, size_t size) {
    READS_PART(read_target, HF_IN_TARGET, target_length);
}

static inline const uint8_t *contract_hf_padded(const uint8_t *bytes, size_t size, uint8_t *copy,
                                                size_t wanted) {
    CONTRACT(hf_padded);
    REQUIRES(size <= LARGEST_SECTION && READABLE(bytes, size) && (wanted == 9 || wanted == 13) &&
             WRITABLE(copy, wanted));
    const uint8_t *const padded = IF_PROVING(hf_padded, hf_padded(bytes, size, copy, wanted), copy);
    ENSURES(READABLE(padded, wanted));
    for (size_t index = 0; index < 13 && index < wanted; index++) {
        SETS(((uint8_t *)padded)[index], index < size ? bytes[index] : (uint8_t)0);
    }
    return padded;
}

PROOF(hf_padded) {
    const hf_text input = any_input(LARGEST_SECTION);
    uint8_t copy[13];
    const size_t wanted = any_bool() ? 9 : 13;
    contract_hf_padded(input.bytes, input.length, copy + (13 - wanted), wanted);
}

static inline void contract_read_version(hf_parser *parser, const uint8_t *bytes, size_t size) {
    CONTRACT(read_version);
    REQUEST_LINE_REQUIRES();
    REQUIRES(state->step == HF_AT_VERSION);
    RUN(read_version, parser, bytes, size);
    if (proving) {
        ahead = model;
        const size_t left = size - old_parser.state.scanned;
        for (uint32_t index = 0; index < 9 && index < left && is_reading(ahead); index++) {
            KNOWN(ahead.place, SPEC_IN_VERSION), KNOWN(ahead.version_bytes, index);
            KNOWN(ahead.size, old_parser.state.scanned + index);
            // These split the work by the byte's index.
            PROVE(ahead.size < size, "the byte has come");
            PROVE(bytes[ahead.size] == (bytes + old_parser.state.scanned)[index],
                  "it is that byte");
            ahead = after_next_byte(ahead, bytes);
            PROVE(is_reading(ahead) || state->phase == HF_PHASE_REFUSED, "a bad byte is refused");
            PROVE(is_reading(ahead) || refusal_is_the_models(parser), "by the automaton's rule");
        }
        start_line = ahead;
        if (state->phase == HF_PHASE_HEAD) {
            step_back_into_reason(bytes);
        }
    }
    START_LINE_ENSURES(model_is_in_request_line(state));
}

static inline void contract_hf_read_request_line(hf_parser *parser, const uint8_t *bytes,
                                                 size_t size) {
    CONTRACT(hf_read_request_line);
    REQUEST_LINE_REQUIRES();
    RUN(hf_read_request_line, parser, bytes, size);
    CHANGES(parser, state.method_length), CHANGES(parser, state.target_length);
    START_LINE_ENSURES(model_is_in_request_line(state));
}

static inline hf_text any_request(void) {
    const hf_text input = any_input(LARGEST_SECTION);
    preface_bytes = 0;
    for (uint32_t index = 0; index < 12; index++) {
        preface_bytes +=
            preface_bytes == index && input.bytes[index] == (uint8_t)"PRI * HTTP/2"[index];
    }
    return input;
}

#define CALL_ON_ANY_REQUEST(contract)                                                              \
    hf_parser parser = any_parser();                                                               \
    const hf_text input = any_request();                                                           \
    contract(&parser, input.bytes, input.length)

// Assumes: hf_pass_class:passing_method
PROOF(read_method) {
    CALL_ON_ANY_REQUEST(contract_read_method);
}

// Assumes: pass_target:passing_target
PROOF(read_target) {
    CALL_ON_ANY_REQUEST(contract_read_target);
}

// Assumes: hf_padded
PROOF(read_version) {
    CALL_ON_ANY_REQUEST(contract_read_version);
}

// Assumes: read_method read_target read_version
PROOF(hf_read_request_line) {
    CALL_ON_ANY_REQUEST(contract_hf_read_request_line);
}

static inline void read_any_section(hf_start_line_reader *read_start_line) {
    hf_parser parser = any_parser();
    const hf_text input = any_input(LARGEST_OBJECT);
    hf_section section = {0};
    uint32_t suspects = 0;
    contract_hf_read_section(&parser, input.bytes, input.length, &section, &suspects,
                             read_start_line);
}

// Proves: hf_read_section
// Assumes: read_status_line hf_read_request_line hf_read_field_lines
// Unwind: 4
PROOF(response_section) {
    read_any_section(read_status_line);
}

// Proves: hf_read_section
// Assumes: read_status_line hf_read_request_line hf_read_field_lines
// Unwind: 4
PROOF(request_section) {
    read_any_section(hf_read_request_line);
}

// Proves: hf_read_section
// Assumes: read_status_line hf_read_request_line hf_read_field_lines
// Unwind: 4
PROOF(trailer_section) {
    read_any_section(NULL);
}
END_UNCHECKED
