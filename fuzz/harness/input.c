#include "fuzz/harness/input.h"

#include "fuzz/harness/repeats.h"

#include <string.h>

enum {
    SHORT_FORM = FUZZ_SHORT_FORM,
    LONG_FORM = offsetof(fuzz_settings, direction),
    FULL_FORM = sizeof(fuzz_settings),
    SIGNATURE_SIZE = sizeof FUZZ_LONG_SIGNATURE - 1,
};

_Static_assert(offsetof(fuzz_settings, signature) == SHORT_FORM && LONG_FORM == 64 &&
                   FULL_FORM == 68,
               "a change of layout invalidates every corpus");

#define PLACE_OF(member) {offsetof(fuzz_settings, member), sizeof((fuzz_settings){0}.member)}

static const struct {
    size_t offset;
    size_t width;
} low_bytes[FUZZ_NUMBER_COUNT] = {
    [FUZZ_HEAD_BYTES] = PLACE_OF(head_bytes),
    [FUZZ_FIELDS] = PLACE_OF(fields),
    [FUZZ_INTERIM_RESPONSES] = PLACE_OF(interim_responses),
    [FUZZ_CHUNK_LINE_BYTES] = PLACE_OF(chunk_line_bytes),
    [FUZZ_CHUNK_OVERHEAD_BYTES] = PLACE_OF(chunk_overhead_bytes),
    [FUZZ_TRAILER_BYTES] = PLACE_OF(trailer_bytes),
    [FUZZ_FIRST_CUT] = PLACE_OF(first_cut),
    [FUZZ_SPAN_CAPACITY] = PLACE_OF(span_capacity),
    [FUZZ_EARLY_EOF] = PLACE_OF(early_eof),
};

uint32_t fuzz_get(const fuzz_settings *settings, fuzz_number number) {
    const size_t width = low_bytes[number].width;
    return fuzz_load_number((const uint8_t *)settings + low_bytes[number].offset, width) |
           fuzz_load_number(settings->high_bytes[number], sizeof(uint32_t) - width) << 8 * width;
}

void fuzz_set(fuzz_settings *settings, fuzz_number number, size_t value) {
    const size_t width = low_bytes[number].width;
    fuzz_store_number((uint8_t *)settings + low_bytes[number].offset, width, value);
    fuzz_store_number(settings->high_bytes[number], sizeof(uint32_t) - width, value >> 8 * width);
}

static uint32_t or_default(uint32_t value, uint32_t usual) {
    return value != 0 ? value : usual;
}

// The form of the settings, from the bytes that follow their short form.
static size_t form_before(const uint8_t *bytes, size_t size) {
    if (size >= FULL_FORM - SHORT_FORM && memcmp(bytes, FUZZ_FULL_SIGNATURE, SIGNATURE_SIZE) == 0) {
        return FULL_FORM;
    }
    return size >= LONG_FORM - SHORT_FORM && memcmp(bytes, FUZZ_LONG_SIGNATURE, SIGNATURE_SIZE) == 0
               ? LONG_FORM
               : SHORT_FORM;
}

size_t fuzz_read_settings(const uint8_t *data, size_t size, fuzz_settings *settings) {
    *settings = (fuzz_settings){.marker = FUZZ_SETTINGS_MARKER};
    if (size < SHORT_FORM || data[0] != FUZZ_SETTINGS_MARKER) {
        return 0;
    }
    const size_t offset = form_before(data + SHORT_FORM, size - SHORT_FORM);
    memcpy(settings, data, offset);
    memset(settings->signature, 0, sizeof settings->signature);
    return offset;
}

bool fuzz_holds_requests(const fuzz_settings *settings) {
    return settings->direction % 2 != 0;
}

spec_limits fuzz_limits_or_defaults(spec_limits given) {
    const spec_limits *const usual = &spec_default_limits;
    return (spec_limits){
        .head_bytes = or_default(given.head_bytes, usual->head_bytes),
        .fields = or_default(given.fields, usual->fields),
        .interim_responses = or_default(given.interim_responses, usual->interim_responses),
        .chunk_line_bytes = or_default(given.chunk_line_bytes, usual->chunk_line_bytes),
        .chunk_overhead_bytes = or_default(given.chunk_overhead_bytes, usual->chunk_overhead_bytes),
        .trailer_bytes = or_default(given.trailer_bytes, usual->trailer_bytes),
    };
}

static spec_limits decode_limits(const fuzz_settings *settings) {
    return fuzz_limits_or_defaults((spec_limits){
        .head_bytes = fuzz_get(settings, FUZZ_HEAD_BYTES),
        .fields = fuzz_get(settings, FUZZ_FIELDS) % FUZZ_ARRAY_BOUND,
        .interim_responses = fuzz_get(settings, FUZZ_INTERIM_RESPONSES),
        .chunk_line_bytes = fuzz_get(settings, FUZZ_CHUNK_LINE_BYTES),
        .chunk_overhead_bytes = fuzz_get(settings, FUZZ_CHUNK_OVERHEAD_BYTES),
        .trailer_bytes = fuzz_get(settings, FUZZ_TRAILER_BYTES),
    });
}

static fuzz_splits decode_splits(const fuzz_settings *settings, size_t length) {
    static const uint32_t usual_strides[FUZZ_STRIDE_COUNT] = {1, 2, 7, 23};
    const size_t first = fuzz_get(settings, FUZZ_FIRST_CUT);
    fuzz_splits splits = {
        .cuts = or_default(settings->cuts % (FUZZ_MAX_CUTS + 1U), 8),
        .first = first != 0 && length != 0 ? first % length : length / 3,
    };
    for (size_t index = 0; index < FUZZ_STRIDE_COUNT; index++) {
        splits.strides[index] = or_default(settings->strides[index], usual_strides[index]);
    }
    return splits;
}

static fuzz_plan decode_plan(const fuzz_settings *settings, size_t length) {
    const unsigned kernel = settings->kernel % (HF_KERNEL_COUNT + 1U);
    const fuzz_splits splits = decode_splits(settings, length);
    const uint64_t power = UINT64_C(1) << settings->origin_power % 64;
    const size_t cap = fuzz_load_number(settings->body_cap, sizeof settings->body_cap);
    return (fuzz_plan){
        .splits = splits,
        .origin = power > 1 && power > splits.first ? power - splits.first : 0,
        .placement = (fuzz_placement)(settings->placement % FUZZ_PLACE_COUNT),
        .kernel = kernel == 0 ? HF_KERNEL_PORTABLE : fuzz_available_kernel(kernel - 1),
        .rotate_kernels = kernel == 0,
        .in_place = (settings->options & FUZZ_OPTION_IN_PLACE) != 0,
        .body_cap = cap > 0 ? cap + length / 1024 : 0,
        .extra_spans = or_default(fuzz_get(settings, FUZZ_SPAN_CAPACITY) % FUZZ_ARRAY_BOUND, 4) - 1,
        .limit_by_capacity = (settings->options & FUZZ_OPTION_LIMIT_BY_CAPACITY) != 0,
    };
}

void fuzz_input_decode(const uint8_t *data, size_t size, fuzz_input *input) {
    static uint8_t unpacked[FUZZ_LONGEST_STREAM];
    fuzz_settings settings;
    const size_t offset = fuzz_read_settings(data, size, &settings);
    const uint8_t *bytes = data + offset;
    size_t length = size - offset;
    if (offset > SHORT_FORM) {
        length = fuzz_unpack(bytes, length, unpacked, sizeof unpacked);
        bytes = unpacked;
    }
    for (size_t index = 0; index < FUZZ_REQUEST_COUNT; index++) {
        input->requests[index] = (spec_request){
            .method = (spec_method)((settings.requests[index] & FUZZ_REQUEST_METHOD) % 3),
            .upgrade = (settings.requests[index] & FUZZ_REQUEST_UPGRADE) != 0,
        };
    }
    input->stream = (spec_input){
        .bytes = bytes,
        .length = length,
        .limits = decode_limits(&settings),
        .requests = input->requests,
        .request_count = FUZZ_REQUEST_COUNT,
        .direction = fuzz_holds_requests(&settings) ? SPEC_REQUESTS : SPEC_RESPONSES,
    };
    input->plan = decode_plan(&settings, length);
    input->prefix_length =
        length - or_default(fuzz_get(&settings, FUZZ_EARLY_EOF), 1) % (length + 1);
    input->swept = (size_t)fuzz_load_number(settings.sweep, sizeof settings.sweep) - 1;
}

static bool fits_form(const fuzz_settings *settings, size_t form) {
    static const uint8_t defaults[FULL_FORM];
    return memcmp((const uint8_t *)settings + form, defaults, FULL_FORM - form) == 0;
}

size_t fuzz_input_encode(const fuzz_settings *settings, const uint8_t *stream, size_t length,
                         uint8_t *data, size_t capacity) {
    if (SHORT_FORM + length <= capacity && form_before(stream, length) == SHORT_FORM &&
        fits_form(settings, SHORT_FORM)) {
        memcpy(data, settings, SHORT_FORM);
        memcpy(data + SHORT_FORM, stream, length);
        return SHORT_FORM + length;
    }
    const size_t form = fits_form(settings, LONG_FORM) ? LONG_FORM : FULL_FORM;
    if (capacity < form) {
        return 0;
    }
    const char *const signature = form == LONG_FORM ? FUZZ_LONG_SIGNATURE : FUZZ_FULL_SIGNATURE;
    memcpy(data, settings, form);
    memcpy(data + SHORT_FORM, signature, sizeof settings->signature);
    const size_t size = form + fuzz_pack(stream, length, data + form, capacity - form);
    return size <= capacity ? size : 0;
}

fuzz_settings fuzz_settings_for(const spec_input *stream) {
    const hf_limits limits = fuzz_sparing_limits(&stream->limits);
    fuzz_settings settings = {.marker = FUZZ_SETTINGS_MARKER,
                              .direction = stream->direction == SPEC_REQUESTS};
    for (size_t index = 0; index < FUZZ_REQUEST_COUNT; index++) {
        const spec_request request = spec_input_request(stream, index);
        settings.requests[index] =
            (uint8_t)(request.method | (request.upgrade ? FUZZ_REQUEST_UPGRADE : 0U));
    }
    fuzz_set(&settings, FUZZ_HEAD_BYTES, limits.head_bytes);
    fuzz_set(&settings, FUZZ_FIELDS, limits.fields);
    fuzz_set(&settings, FUZZ_INTERIM_RESPONSES, limits.interim_responses);
    fuzz_set(&settings, FUZZ_CHUNK_LINE_BYTES, limits.chunk_line_bytes);
    fuzz_set(&settings, FUZZ_CHUNK_OVERHEAD_BYTES, limits.chunk_overhead_bytes);
    fuzz_set(&settings, FUZZ_TRAILER_BYTES, limits.trailer_bytes);
    return settings;
}
