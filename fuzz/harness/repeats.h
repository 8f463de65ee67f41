// A compact form for long streams, so that an input stays short whatever size it stands for.
//
// Each byte is itself, except FUZZ_REPEAT_MARKER. That is followed by a distance of two bytes and a
// length of three, both little-endian: the stream goes on for that length with a copy of itself
// from that far back. If there is no such place, the six bytes are one FUZZ_REPEAT_MARKER.
#ifndef FUZZ_REPEATS_H
#define FUZZ_REPEATS_H

#include <stddef.h>
#include <stdint.h>

enum {
    FUZZ_REPEAT_MARKER = 0xfd,
};

// Returns the stream's length. What passes `capacity` is lost.
size_t fuzz_unpack(const uint8_t *packed, size_t size, uint8_t *stream, size_t capacity);

// Returns the packed size, which is above `capacity` if it does not fit.
size_t fuzz_pack(const uint8_t *stream, size_t length, uint8_t *packed, size_t capacity);

// Fills the `length` bytes at `end` with copies of the `distance` bytes before it.
void fuzz_repeat(uint8_t *end, size_t distance, size_t length);

uint32_t fuzz_load_number(const uint8_t *bytes, size_t width);
void fuzz_store_number(uint8_t *bytes, size_t width, size_t number);

#endif
