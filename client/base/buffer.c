#include "client/base/buffer.h"

#include "client/base/memory.h"

enum {
    SMALLEST = 128,
    LARGEST_KEPT = 16384,
};

char *hf_buffer_reserve(hf_buffer *buffer, size_t extra) {
    if (buffer->failed || extra > SIZE_MAX / 4 || buffer->size > SIZE_MAX / 4) {
        buffer->failed = true;
        return NULL;
    }
    const size_t needed = buffer->size + extra;
    if (needed > buffer->capacity || buffer->bytes == NULL) {
        const size_t doubled = buffer->capacity > 0 ? buffer->capacity * 2 : SMALLEST;
        const size_t capacity = needed > doubled ? needed : doubled;
        char *const bytes = hf_reallocate(buffer->bytes, capacity);
        if (bytes == NULL) {
            buffer->failed = true;
            return NULL;
        }
        buffer->bytes = bytes;
        buffer->capacity = capacity;
    }
    return buffer->bytes + buffer->size;
}

bool hf_buffer_append_number(hf_buffer *buffer, uint64_t number) {
    char digits[sizeof "18446744073709551615"];
    size_t start = sizeof digits;
    do {
        digits[--start] = (char)('0' + number % 10);
        number /= 10;
    } while (number != 0);
    return hf_buffer_append(buffer, (hf_span){digits + start, sizeof digits - start});
}

void hf_buffer_clear(hf_buffer *buffer) {
    if (buffer->capacity > LARGEST_KEPT) {
        hf_buffer_free(buffer);
    }
    buffer->size = 0;
    buffer->failed = false;
}

void hf_buffer_free(hf_buffer *buffer) {
    hf_deallocate(buffer->bytes);
    *buffer = (hf_buffer){0};
}
