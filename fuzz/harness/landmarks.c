#include "fuzz/harness/landmarks.h"

// libFuzzer clears its counters a word at a time.
typedef uint8_t counters[sizeof(uint64_t)];

static struct {
    counters sizes[FUZZ_LANDMARK_COUNT];
    counters bodies[SPEC_FRAMING_SWITCHED + 1];
    counters faults[HF_RULE_COUNT];
} passed __attribute__((used, aligned(8), section("__libfuzzer_extra_counters")));

static void note(counters row, uint64_t size) {
    row[(size > UINT8_MAX) + (size > UINT16_MAX)] = 1;
}

void fuzz_note_size(fuzz_landmark landmark, uint64_t size) {
    note(passed.sizes[landmark], size);
}

void fuzz_note_fault(hf_rule rule, uint64_t offset) {
    note(passed.faults[rule], offset);
}

static void note_fields(fuzz_landmark count, const spec_fields *fields) {
    uint64_t offset = 0;
    fuzz_note_size(count, fields->count);
    for (size_t index = 0; index < fields->count; index++) {
        const spec_field *const field = &fields->items[index];
        fuzz_note_size(FUZZ_LANDMARK_FIELD_OFFSET, offset);
        fuzz_note_size(FUZZ_LANDMARK_NAME, field->name.length);
        fuzz_note_size(FUZZ_LANDMARK_VALUE, field->value.length);
        offset += field->name.length + field->value.length;
    }
}

static void note_request(const spec_message *message) {
    const size_t host = message->host.length;
    fuzz_note_size(FUZZ_LANDMARK_METHOD, message->method.length);
    fuzz_note_size(FUZZ_LANDMARK_PATH, message->path.length);
    if (message->form == SPEC_FORM_ABSOLUTE) {
        fuzz_note_size(FUZZ_LANDMARK_TARGET_HOST, host);
        fuzz_note_size(FUZZ_LANDMARK_SCHEME, message->target.length - message->path.length - host);
    } else {
        fuzz_note_size(FUZZ_LANDMARK_HOST, host);
    }
}

void fuzz_note_sizes(const spec_transcript *transcript) {
    size_t interim = 0;
    for (size_t index = 0; index < transcript->count; index++) {
        const spec_message *const message = &transcript->messages[index];
        interim = spec_message_is_interim(message) ? interim + 1 : 0;
        if (message->verdict == SPEC_OK) {
            fuzz_note_size(FUZZ_LANDMARK_INTERIM, interim);
            fuzz_note_size(FUZZ_LANDMARK_REASON, message->reason.length);
            note_request(message);
            note(passed.bodies[message->framing], message->body.length);
            note_fields(FUZZ_LANDMARK_FIELDS, &message->fields);
            note_fields(FUZZ_LANDMARK_TRAILERS, &message->trailers);
        }
    }
}
