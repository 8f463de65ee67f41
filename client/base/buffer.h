/* Bytes that grow. Start from {0}. */
#ifndef CLIENT_BASE_BUFFER_H
#define CLIENT_BASE_BUFFER_H

#include "client/hardframe_client.h"

typedef struct hf_buffer {
    char *bytes;
    size_t size;
    size_t capacity;
    bool failed; /* Memory ran short. It sticks, so that a run of appends needs one check. */
} hf_buffer;

/* Room for `extra` bytes after `size`, which stays as it is; or NULL. */
char *hf_buffer_reserve(hf_buffer *buffer, size_t extra);

/* Returns !failed. Inline, as most appends are a few bytes of constant text that fit. */
static inline bool hf_buffer_append(hf_buffer *buffer, hf_span bytes) {
    if (bytes.size > 0 && !buffer->failed &&
        (bytes.size <= buffer->capacity - buffer->size || hf_buffer_reserve(buffer, bytes.size))) {
        memcpy(buffer->bytes + buffer->size, bytes.bytes, bytes.size);
        buffer->size += bytes.size;
    }
    return !buffer->failed;
}

static inline bool hf_buffer_append_text(hf_buffer *buffer, const char *text) {
    return hf_buffer_append(buffer, hf_string(text));
}

bool hf_buffer_append_number(hf_buffer *buffer, uint64_t number);

static inline hf_span hf_buffer_span(const hf_buffer *buffer) {
    return (hf_span){buffer->size > 0 ? buffer->bytes : "", buffer->size};
}

/* Empties it, keeping its memory only if that is small. */
void hf_buffer_clear(hf_buffer *buffer);
void hf_buffer_free(hf_buffer *buffer);

#endif
