#include "fuzz/landmarks.h"

// libFuzzer clears its counters a word at a time.
static uint8_t passed[FUZZ_LANDMARK_COUNT][sizeof(uint64_t)]
    __attribute__((used, aligned(8), section("__libfuzzer_extra_counters")));

void fuzz_note_size(fuzz_landmark landmark, uint64_t size) {
    passed[landmark][(size > UINT8_MAX) + (size > UINT16_MAX)] = 1;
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

void fuzz_note_sizes(const spec_transcript *transcript) {
    size_t interim = 0;
    for (size_t index = 0; index < transcript->count; index++) {
        const spec_message *const message = &transcript->messages[index];
        interim = spec_message_is_interim(message) ? interim + 1 : 0;
        if (message->verdict == SPEC_OK) {
            fuzz_note_size(FUZZ_LANDMARK_INTERIM, interim);
            fuzz_note_size(FUZZ_LANDMARK_REASON, message->reason.length);
            fuzz_note_size(FUZZ_LANDMARK_BODY + (unsigned)message->framing, message->body.length);
            note_fields(FUZZ_LANDMARK_FIELDS, &message->fields);
            note_fields(FUZZ_LANDMARK_TRAILERS, &message->trailers);
        }
    }
}
