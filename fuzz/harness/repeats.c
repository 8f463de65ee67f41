#include "fuzz/harness/repeats.h"

#include <string.h>

typedef struct {
    uint8_t marker;
    uint8_t distance[2];
    uint8_t length[3];
} repeat_code;

enum {
    SHORTEST_REPEAT = 16,
    HASHED_BYTES = 4,
    HASH_BITS = 10,
};

uint32_t fuzz_load_number(const uint8_t *bytes, size_t width) {
    uint32_t number = 0;
    while (width > 0) {
        number = number << 8 | bytes[--width];
    }
    return number;
}

void fuzz_store_number(uint8_t *bytes, size_t width, size_t number) {
    for (size_t index = 0; index < width; index++, number >>= 8) {
        bytes[index] = (uint8_t)number;
    }
}

void fuzz_repeat(uint8_t *end, size_t distance, size_t length) {
    const uint8_t *const start = end - distance;
    for (size_t done = 0, size = 0; done < length; done += size) {
        size = distance + done < length - done ? distance + done : length - done;
        memcpy(end + done, start, size);
    }
}

size_t fuzz_unpack(const uint8_t *packed, size_t size, uint8_t *stream, size_t capacity) {
    size_t length = 0;
    for (size_t read = 0; read < size && length < capacity;) {
        repeat_code code;
        if (packed[read] != FUZZ_REPEAT_MARKER || size - read < sizeof code) {
            stream[length++] = packed[read++];
            continue;
        }
        memcpy(&code, packed + read, sizeof code);
        read += sizeof code;
        const size_t distance = fuzz_load_number(code.distance, sizeof code.distance);
        const size_t wanted = fuzz_load_number(code.length, sizeof code.length);
        if (distance == 0 || distance > length) {
            stream[length++] = FUZZ_REPEAT_MARKER;
            continue;
        }
        const size_t added = wanted < capacity - length ? wanted : capacity - length;
        fuzz_repeat(stream + length, distance, added);
        length += added;
    }
    return length;
}

// How far the stream from `position` repeats itself from `distance` back.
static size_t measure_repeat(const uint8_t *stream, size_t length, size_t position,
                             size_t distance) {
    size_t end = position;
    while (distance > 0 && distance <= UINT16_MAX && end < length &&
           stream[end] == stream[end - distance]) {
        end++;
    }
    return end - position;
}

size_t fuzz_pack(const uint8_t *stream, size_t length, uint8_t *packed, size_t capacity) {
    uint32_t last_seen[1 << HASH_BITS] = {0};
    size_t size = 0;
    for (size_t position = 0; position < length && size <= capacity;) {
        size_t distance = 0;
        if (length - position >= HASHED_BYTES) {
            const uint32_t hash = fuzz_load_number(stream + position, HASHED_BYTES) * 0x9E3779B1U;
            distance = position - last_seen[hash >> (32 - HASH_BITS)];
            last_seen[hash >> (32 - HASH_BITS)] = (uint32_t)position;
        }
        const size_t repeated = measure_repeat(stream, length, position, distance);
        repeat_code code = {.marker = stream[position]};
        if (repeated >= SHORTEST_REPEAT) {
            code.marker = FUZZ_REPEAT_MARKER;
            fuzz_store_number(code.distance, sizeof code.distance, distance);
            fuzz_store_number(code.length, sizeof code.length, repeated);
        }
        const size_t width = code.marker == FUZZ_REPEAT_MARKER ? sizeof code : 1;
        if (size + width <= capacity) {
            memcpy(packed + size, &code, width);
        }
        size += width;
        position += repeated >= SHORTEST_REPEAT ? repeated : 1;
    }
    return size;
}
