// The automaton for a head or trailers, as ghost state beside the parser's. A proof moves it only
// by the functions here, so it is always in the state that the section's first `size` bytes lead
// to.
#ifndef TESTS_PROOFS_SECTION_H
#define TESTS_PROOFS_SECTION_H

#include "spec/automaton.h"
#include "tests/proofs/watched.h"

BEGIN_UNCHECKED

static spec_section_limits model_limits;
static spec_section model; // Where the parser would go on from.
static spec_section ahead; // At its verdict, or at the end of the input.

// One field is watched as one byte is. Once the automaton has read its line, this is where it is.
static size_t watched_field;
static struct {
    uint32_t start, colon, cr;
} watched_line;

static inline bool is_reading(spec_section section) {
    return section.rule == HF_RULE_NONE && section.place < SPEC_PAST_SECTION;
}

static inline bool is_in_request_line(spec_section section) {
    return section.place >= SPEC_AT_METHOD && section.place <= SPEC_IN_VERSION;
}

static inline spec_section after_next_byte(spec_section section, const uint8_t *bytes) {
    PROVE(is_reading(section), "the automaton has no verdict yet");
    return spec_section_step(section, model_limits, bytes[section.size]);
}

// Moves over one byte.
static inline void feed(const uint8_t *bytes) {
    const spec_section before = model;
    model = after_next_byte(before, bytes);
    if (model.fields - (size_t)1 == watched_field && model.place != before.place) {
        watched_line.start = model.place == SPEC_IN_NAME ? before.size : watched_line.start;
        watched_line.colon = model.place == SPEC_IN_VALUE ? before.size : watched_line.colon;
        watched_line.cr = model.place == SPEC_AT_LF ? before.size : watched_line.cr;
    }
}

// How many of the section's first bytes are those of "PRI * HTTP/2".
static uint32_t preface_bytes;

static inline spec_section model_moved_to(size_t offset) {
    spec_section moved = model;
    moved.size = (uint32_t)offset;
    moved.unlike_preface =
        is_in_request_line(model) ? offset > preface_bytes : model.unlike_preface;
    return moved;
}

// Moves to `end`, over any number of bytes that leave it in its place. This is induction, with the
// step proved at the watched byte.
static inline void feed_run(const uint8_t *bytes, size_t end) {
    PROVE(model.size <= end && end <= UINT32_MAX && is_reading(model), "a run goes forward");
    PROVE(bytes == watched_input &&
              model_moved_to(model.size).unlike_preface == model.unlike_preface,
          "a run starts from the automaton's state");
    if (model.size <= watched && watched < end) {
        const spec_section next =
            spec_section_step(model_moved_to(watched), model_limits, watched_byte);
        PROVE(next.rule == HF_RULE_NONE && next.place == model.place &&
                  next.fields == model.fields &&
                  next.unlike_preface == model_moved_to(watched + 1).unlike_preface &&
                  next.place != SPEC_IN_STATUS && next.place != SPEC_IN_VERSION,
              "each byte of a run leaves the automaton in its place");
    }
    model = model_moved_to(end);
}

static inline void restart_model(spec_place place) {
    model = (spec_section){.place = place};
}

// `ahead` has just taken the byte after a status code or a request's version. The parser reads that
// byte again, as part of a reason. So may the automaton, since it then moves just as it did.
static inline void step_back_into_reason(const uint8_t *bytes) {
    model = ahead;
    model.size--;
    model.place = SPEC_IN_REASON;
    model.rule = HF_RULE_NONE;
    const spec_section again = after_next_byte(model, bytes);
    PROVE(again.place == ahead.place && again.rule == ahead.rule, "the two states go on alike");
}

static inline void any_model(void) {
    preface_bytes = ANY(uint32_t);
    model_limits = ANY(spec_section_limits);
    model_limits.trailers = any_bool();
    model_limits.interim_allowed = any_bool();
    model = ANY(spec_section);
    model.unlike_preface = any_bool();
    ahead = ANY(spec_section);
    watched_field = any_size(UINT32_MAX);
    watched_line = ANY(__typeof__(watched_line));
}

END_UNCHECKED

#endif
