// The input format of the parser's fuzz targets: optional settings, then a stream of messages.
//
// An input has settings if it starts with FUZZ_SETTINGS_MARKER and is long enough to hold them.
// Every value is legal and 0 selects the default, so a captured response is an input as it stands.
//
// Settings come in three forms, each the start of the next. A signature after the short form
// selects the long or the full one, and the stream is then packed as repeats.h describes. Only the
// full form can say that the stream holds requests. A new setting needs a new signature, since
// stored inputs have any value in every bit.
#ifndef FUZZ_INPUT_H
#define FUZZ_INPUT_H

#include "fuzz/harness/driver.h"

#define FUZZ_LONG_SIGNATURE "\375long\376"
#define FUZZ_FULL_SIGNATURE "\375full\376"

enum {
    FUZZ_SETTINGS_MARKER = 0xfe,
    FUZZ_SHORT_FORM = 28,
    FUZZ_REQUEST_COUNT = 4,
    // Each cut copies the unconsumed bytes, so their number is bounded. The first cut can be
    // anywhere, which lets a run of one-byte fragments reach any part of a stream.
    FUZZ_MAX_CUTS = 32,
    // Unpacked. It holds more than 2^16 of anything, even of interim responses.
    FUZZ_LONGEST_STREAM = 18 << 16,
    // The field and span arrays are allocated, so their sizes wrap round at this.
    FUZZ_ARRAY_BOUND = 1 << 17,
};

// Bits of a request. The two lowest, modulo 3, are its spec_method.
enum {
    FUZZ_REQUEST_METHOD = 3,
    FUZZ_REQUEST_UPGRADE = 4,
};

// Bits of the options.
enum {
    FUZZ_OPTION_IN_PLACE = 1,
    FUZZ_OPTION_LIMIT_BY_CAPACITY = 2,
};

// The settings that the long form widens to 32 bits. The limits come first.
typedef enum {
    FUZZ_HEAD_BYTES,
    FUZZ_FIELDS,
    FUZZ_INTERIM_RESPONSES,
    FUZZ_CHUNK_LINE_BYTES,
    FUZZ_CHUNK_OVERHEAD_BYTES,
    FUZZ_TRAILER_BYTES,
    FUZZ_FIRST_CUT,
    FUZZ_SPAN_CAPACITY,
    FUZZ_EARLY_EOF,
    FUZZ_NUMBER_COUNT,
} fuzz_number;

#define FUZZ_LIMIT_COUNT FUZZ_FIRST_CUT

// The settings, byte for byte. Numbers are little-endian.
typedef struct {
    uint8_t marker;
    uint8_t requests[FUZZ_REQUEST_COUNT]; // one for each final response, cycled

    uint8_t head_bytes[2];
    uint8_t fields;
    uint8_t interim_responses;
    uint8_t chunk_line_bytes[2];
    uint8_t chunk_overhead_bytes[2];
    uint8_t trailer_bytes[2];

    uint8_t cuts;                       // at most FUZZ_MAX_CUTS; default 8
    uint8_t first_cut[2];               // modulo the stream's length; default a third of it
    uint8_t strides[FUZZ_STRIDE_COUNT]; // default 1, 2, 7, 23
    uint8_t kernel;                     // 1 + hf_kernel; default each in turn
    uint8_t placement;                  // fuzz_placement
    uint8_t span_capacity;              // default 4
    uint8_t options;
    uint8_t early_eof[2]; // bytes that the run on a prefix loses, wrapping round; default 1

    // The long form adds these.
    uint8_t signature[sizeof FUZZ_LONG_SIGNATURE - 1];
    uint8_t high_bytes[FUZZ_NUMBER_COUNT][3];
    uint8_t origin_power; // modulo 64: the stream's offsets pass this power of two at the first cut
    uint8_t sweep[2];     // 1 + the offset of a byte that takes every value in turn; default none

    // The full form adds these.
    uint8_t direction;   // odd for requests
    uint8_t body_cap[3]; // for hf_parse_at_most, plus a 1024th of the stream; default no cap
} fuzz_settings;

typedef struct {
    spec_input stream; // points into the decoded bytes and at `requests`, so do not copy this
    spec_request requests[FUZZ_REQUEST_COUNT];
    fuzz_plan plan;
    size_t prefix_length;
    size_t swept; // an offset in the stream, or else past its end
} fuzz_input;

// Returns where the stream starts: 0, or the size of a form of the settings.
size_t fuzz_read_settings(const uint8_t *data, size_t size, fuzz_settings *settings);

bool fuzz_holds_requests(const fuzz_settings *settings);

uint32_t fuzz_get(const fuzz_settings *settings, fuzz_number number);
void fuzz_set(fuzz_settings *settings, fuzz_number number, size_t value);

// A packed stream lasts until the next call.
void fuzz_input_decode(const uint8_t *data, size_t size, fuzz_input *input);

// Writes an input, in the shortest form that holds it. Returns its size, or 0 if it does not fit.
size_t fuzz_input_encode(const fuzz_settings *settings, const uint8_t *stream, size_t length,
                         uint8_t *data, size_t capacity);

// Replaces each 0 by the default.
spec_limits fuzz_limits_or_defaults(spec_limits given);

// The settings for a stream's direction, requests and limits.
fuzz_settings fuzz_settings_for(const spec_input *stream);

#endif
