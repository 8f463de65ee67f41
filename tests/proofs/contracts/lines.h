// Contracts for lines.h and lines.c, and what they need of a vector kernel.
#ifndef TESTS_PROOFS_CONTRACTS_LINES_H
#define TESTS_PROOFS_CONTRACTS_LINES_H

#include "parser/lines.h"
#include "tests/proofs/contracts/fields.h"
#include "tests/proofs/section.h"

BEGIN_UNCHECKED

#define MOST_FIELDS (LARGEST_OBJECT / sizeof(hf_field) & UINT32_MAX)
#define ANY_FIELDS(count) ((hf_field *)ALLOCATE((count) * sizeof(hf_field)))

static inline bool is_value_of(hf_range value, const uint8_t *bytes, size_t colon, size_t cr) {
    return is_trimmed(bytes, colon + 1, value.offset, value.offset + value.length, cr);
}

static inline void contract_hf_record_field(const uint8_t *bytes, size_t start, size_t length,
                                            size_t cr, hf_field *field, uint32_t *suspects) {
    CONTRACT(hf_record_field);
    REQUIRES(start < start + length && start + length < cr && cr < LARGEST_SECTION - 1);
    REQUIRES(READABLE(bytes, cr + 2) && bytes[cr] == '\r');
    const uint32_t earlier = *suspects >> 1;
    RUN(hf_record_field, bytes, start, length, cr, field, suspects);
    ASSIGNS(*field);
    const hf_field recorded = *field;
    ENSURES(recorded.name.offset == start && recorded.name.length == length);
    ENSURES(is_value_of(recorded.value, bytes, start + length, cr));
    const uint32_t suspect = WITNESS(*suspects) & 1U << 31;
    SETS(*suspects, earlier | suspect);
    ENSURES(suspect != 0 || !may_be_judged(bytes + start, length));
}

static hf_field *all_fields;

// The wrapper for callers. CBMC stores far more cheaply by index than through a pointer.
static inline void recording_field(const uint8_t *bytes, size_t start, size_t length, size_t cr,
                                   hf_field *field, uint32_t *suspects) {
    const size_t index = OFFSET(field) / sizeof *field;
    PROVE(field == &all_fields[index] && WRITABLE(field, sizeof *field), "a field is in the array");
    hf_field recorded;
    contract_hf_record_field(bytes, start, length, cr, &recorded, suspects);
    all_fields[index] = recorded;
}

// ---- A scan ----

// Whether the automaton is where a scan is.
static inline bool model_is_at(const uint8_t *bytes, size_t next, unsigned step, size_t count) {
    const spec_place in_value = count == 0 ? SPEC_IN_REASON : SPEC_IN_VALUE;
    return model.rule == HF_RULE_NONE && model.size == next && model.fields == count &&
           count <= model_limits.fields && (model_limits.trailers || next >= 12) &&
           (next > 0 || count == 0) &&
           (step == HF_IN_VALUE
                ? model.place == in_value && next >= 2 && !spec_is_control(bytes[next - 1])
            : step == HF_IN_NAME ? model.place == SPEC_IN_NAME && next >= 1 && count >= 1
                                 : step == HF_AT_LINE_START && model.place == SPEC_AT_LINE);
}

// Whether a field that may be judged has its bit, and no bit stands for a field before the first.
static inline bool suspects_cover(uint32_t suspects, size_t count, bool watched_may_be_judged) {
    const size_t age = count - watched_field;
    return (count >= 32 || (uint32_t)(suspects << count) == 0) &&
           (!watched_may_be_judged || age > 32 || (suspects >> (32 - age) & 1));
}

// Whether the first `count` fields are the lines that the automaton read before `end`.
static inline bool fields_are_lines(const uint8_t *bytes, size_t end, const hf_field *fields,
                                    size_t count, uint32_t suspects) {
    if (watched_field >= count) {
        return suspects_cover(suspects, count, false);
    }
    const hf_field field = fields[watched_field];
    const uint32_t start = watched_line.start;
    const uint32_t colon = watched_line.colon;
    return (model_limits.trailers || start >= 12) && start < colon && colon < watched_line.cr &&
           watched_line.cr < end && field.name.offset == start &&
           field.name.length == colon - start &&
           is_value_of(field.value, bytes, colon, watched_line.cr) &&
           suspects_cover(suspects, count, may_be_judged(bytes + start, field.name.length));
}

// Ghost: this scan began before the first field. Any other's fields are never reported.
static bool from_first_field;

static inline bool scan_has_room(const hf_scan *scan) {
    return scan->size <= LARGEST_SECTION && scan->size <= model_limits.size &&
           READABLE(scan->bytes, scan->size) && scan->field_limit == model_limits.fields &&
           scan->field_limit <= MOST_FIELDS &&
           WRITABLE(scan->fields, scan->field_limit * sizeof(hf_field));
}

static inline bool scan_follows_model(const hf_scan *scan) {
    return scan->next <= scan->size &&
           model_is_at(scan->bytes, scan->next, scan->step, scan->field_count);
}

static inline bool scan_has_its_fields(const hf_scan *scan) {
    return !from_first_field || ((scan->step == HF_AT_LINE_START || scan->field_count == 0) &&
                                 fields_are_lines(scan->bytes, scan->next, scan->fields,
                                                  scan->field_count, scan->suspects));
}

static inline bool scan_is_good(const hf_scan *scan) {
    return scan_follows_model(scan) && scan_has_its_fields(scan);
}

// After MAY_CHANGE(scan) and a call that moves it on.
#define MOVES_SCAN()                                                                               \
    (CHANGES(scan, next), CHANGES(scan, step), CHANGES(scan, field_count),                         \
     CHANGES(scan, suspects), KEEPS_THE_REST(scan), ASSIGNS(model), ASSIGNS(watched_line),         \
     proving ? (void)0 : HAVOC_OBJECT(scan->fields))

static inline hf_scan any_scan(void) {
    hf_scan scan = ANY(hf_scan);
    scan.size = any_size(LARGEST_SECTION);
    scan.bytes = any_watched_input(scan.size, LARGEST_SECTION);
    scan.next = any_size(LARGEST_SECTION);
    scan.field_count = any_size(MOST_FIELDS);
    scan.field_limit = any_size(MOST_FIELDS);
    scan.fields = all_fields = ANY_FIELDS(scan.field_limit);
    any_model();
    from_first_field = any_bool();
    return scan;
}

// The contract of each vector kernel, in two halves: before the call, and after it.
#define KERNEL_REQUIRES()                                                                          \
    REQUIRES(scan_has_room(scan) && scan_is_good(scan));                                           \
    REQUIRES(scan->step == HF_IN_VALUE && scan->size > HF_BLOCK && scan->size > scan->next);       \
    MAY_CHANGE(scan)
#define KERNEL_ENSURES()                                                                           \
    MOVES_SCAN();                                                                                  \
    ENSURES(scan_follows_model(scan) && scan->next >= old_scan.next);                              \
    ENSURES(scan_has_its_fields(scan))

// ---- A section ----

// After MAY_CHANGE(parser) and a call that refused.
#define REFUSES()                                                                                  \
    (CHANGES(parser, refusal.rule), CHANGES(parser, refusal.offset),                               \
     BECOMES(parser, state.phase, HF_PHASE_REFUSED), BECOMES(parser, response.keep_alive, false))

static inline bool refusal_is_the_models(const hf_parser *parser) {
    const uint32_t offset = ahead.rule == HF_RULE_TOO_MANY_INTERIM ? 9 : ahead.size - 1;
    return ahead.rule != HF_RULE_NONE && parser->refusal.rule == ahead.rule &&
           parser->refusal.offset == parser->state.position + offset;
}

static inline bool has_fields(const hf_state *state) {
    return state->limits.fields <= MOST_FIELDS && state->fields == all_fields &&
           WRITABLE(all_fields, state->limits.fields * sizeof(hf_field));
}

// Whether `section` is all that the automaton has accepted. Its fields come to a CR.
static inline bool section_is_the_models(const hf_section *section, const uint8_t *bytes,
                                         size_t size) {
    return ahead.rule == HF_RULE_NONE && ahead.place == SPEC_PAST_SECTION &&
           section->size == ahead.size && section->field_count == ahead.fields &&
           section->field_count <= model_limits.fields && section->size <= size &&
           section->size >= (model_limits.trailers ? 2 : 14) && bytes[section->size - 2] == '\r';
}

static inline bool section_has_its_fields(const hf_section *section, const uint8_t *bytes,
                                          uint32_t suspects) {
    return fields_are_lines(bytes, section->size - 2, all_fields, section->field_count, suspects);
}

// Ghost code for a proof: moves `ahead` over what the parser has looked at but not passed.
static inline void look_ahead(const uint8_t *bytes, size_t end) {
    if (ahead.size < end && is_reading(ahead)) {
        ahead = after_next_byte(ahead, bytes);
    }
}

static inline hf_event contract_hf_read_field_lines(hf_parser *parser, const uint8_t *bytes,
                                                    size_t size, hf_section *section,
                                                    uint32_t *suspects) {
    CONTRACT(hf_read_field_lines);
    const hf_state *const state = &parser->state;
    REQUIRES(size <= LARGEST_SECTION && size <= model_limits.size && READABLE(bytes, size));
    REQUIRES(has_fields(state) && state->limits.fields == model_limits.fields);
    REQUIRES(state->scanned <= size &&
             model_is_at(bytes, state->scanned, state->step, state->field_count));
    from_first_field = state->field_count == 0;
    MAY_CHANGE(parser);
    const hf_event event = RESULT(hf_read_field_lines, parser, bytes, size, section, suspects);
    if (proving) {
        ahead = model;
        look_ahead(bytes, size);
        look_ahead(bytes, size);
    } else {
        HAVOC_OBJECT(all_fields);
    }
    ASSIGNS(model), ASSIGNS(ahead), ASSIGNS(watched_line), ASSIGNS(*suspects);
    CHANGES(parser, state.scanned), CHANGES(parser, state.step), CHANGES(parser, state.field_count);
    if (event == HF_EVENT_HEAD) {
        SETS(section->bytes, (const char *)bytes), SETS(section->fields, state->fields);
        ASSIGNS(section->size), ASSIGNS(section->field_count);
        ENSURES(section_is_the_models(section, bytes, size));
        ENSURES(section->size - 2 >= old_parser.state.scanned);
        ENSURES(!from_first_field || section_has_its_fields(section, bytes, *suspects));
    } else if (event == HF_EVENT_REFUSED) {
        REFUSES();
        ENSURES(refusal_is_the_models(parser));
    } else {
        ENSURES(event == HF_EVENT_NEED_MORE);
        ENSURES(is_reading(ahead) && ahead.size == size && ahead.place >= SPEC_IN_REASON);
        ENSURES(old_parser.state.scanned <= state->scanned && state->scanned <= size &&
                model_is_at(bytes, state->scanned, state->step, state->field_count));
    }
    KEEPS_THE_REST(parser);
    return event;
}

END_UNCHECKED

#endif
