// Finds the parts of a stream. Unlike the model it refuses nothing, so that the parts after a fault
// can still be edited.
#ifndef FUZZ_MUTATOR_OUTLINE_H
#define FUZZ_MUTATOR_OUTLINE_H

#include "fuzz/harness/input.h"

// One bit each, so that they form sets. A line includes its ending.
typedef enum {
    PART_START_LINE = 1 << 0,
    PART_FIELD = 1 << 1,         // any but the next, and Host
    PART_FRAMING_FIELD = 1 << 2, // Content-Length or Transfer-Encoding
    PART_HEAD_END = 1 << 3,
    PART_SIZE_LINE = 1 << 4, // any but the last; a PART_DATA always follows
    PART_DATA = 1 << 5,      // a chunk's, or a whole body that is not chunked
    PART_DATA_END = 1 << 6,
    PART_LAST_SIZE_LINE = 1 << 7,
    PART_TRAILER = 1 << 8,
    PART_TRAILERS_END = 1 << 9,
    PART_HOST = 1 << 10, // in a request's head
    PART_LEADING_CRLF = 1 << 11,
} mutator_part_kind;

enum {
    PART_KIND_COUNT = 12,
    PARTS_ALL = (1 << PART_KIND_COUNT) - 1,
    PARTS_SIZE_LINES = PART_SIZE_LINE | PART_LAST_SIZE_LINE,
    PARTS_FIELDS = PART_FIELD | PART_FRAMING_FIELD | PART_HOST | PART_TRAILER,
    PARTS_HEAD_LINES = (PARTS_FIELDS & ~PART_TRAILER) | PART_HEAD_END, // a field can go before
    PARTS_TRAILER_LINES = PART_TRAILER | PART_TRAILERS_END,
    // Whatever follows this many is left out of the outline.
    OUTLINE_PARTS = 512,
    OUTLINE_MESSAGES = 32,
};

typedef struct {
    size_t start; // of its start line
    size_t end;
    size_t exchange; // final messages before this one
    bool interim;
    spec_framing framing;
    size_t line_size; // of its start line, without the CRLF
    size_t trailers_start;
    spec_limits needed; // the smallest limits that let it pass
} mutator_message;

typedef struct {
    mutator_part_kind kind;
    size_t start;
    size_t end;
    uint64_t number; // what a size line or a Content-Length says
    const mutator_message *message;
} mutator_part;

typedef struct {
    bool requests;
    size_t part_count;
    size_t message_count;
    mutator_part parts[OUTLINE_PARTS];
    mutator_message messages[OUTLINE_MESSAGES];
} mutator_outline;

void outline_stream(mutator_outline *outline, const uint8_t *bytes, size_t size,
                    const fuzz_settings *settings);

#endif
