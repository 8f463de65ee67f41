// Buffered writes to a descriptor. Unlike stdio, a short write inlines to a few instructions.
// The first failure sticks and later bytes are dropped, so only a flush needs checking.
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    OUTPUT_CAPACITY = 64 * 1024,
    // From this size a system call costs less than a copy.
    OUTPUT_DIRECT_SIZE = 16 * 1024,
};

typedef struct {
    size_t used;
    uint64_t written; // bytes that the descriptor has taken
    int descriptor;
    int error; // errno of the first failed write, or 0; EINTR if interrupt.h ended a wait
    char buffer[OUTPUT_CAPACITY];
} cli_output;

void output_init(cli_output *output, int descriptor);

// False if any write so far has failed.
bool output_flush(cli_output *output);

// Flushes, then writes without a copy.
void output_direct(cli_output *output, const char *bytes, size_t size);

void output_number(cli_output *output, uint64_t number);

// Room for `size` bytes, at most OUTPUT_CAPACITY. Pass the end of what was written to
// output_commit.
static inline char *output_reserve(cli_output *output, size_t size) {
    if (size > OUTPUT_CAPACITY - output->used) {
        output_flush(output);
    }
    return output->buffer + output->used;
}

static inline void output_commit(cli_output *output, const char *end) {
    output->used = (size_t)(end - output->buffer);
}

// Copies into reserved room, and returns the end.
static inline char *output_place(char *to, const char *text) {
    return mempcpy(to, text, strlen(text));
}

static inline void output_bytes(cli_output *output, const char *bytes, size_t size) {
    if (size >= OUTPUT_DIRECT_SIZE) {
        output_direct(output, bytes, size);
        return;
    }
    char *const room = output_reserve(output, size);
    memcpy(room, bytes, size);
    output_commit(output, room + size);
}

static inline void output_text(cli_output *output, const char *text) {
    output_bytes(output, text, strlen(text));
}

#endif
