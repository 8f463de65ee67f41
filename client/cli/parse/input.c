#include "client/cli/parse/input.h"

#include "client/cli/clock.h"
#include "client/cli/pipe.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    READ_SIZE = 128 * 1024, // Small enough to stay in the L2 cache until it is parsed.
    // A refusal may point a little way back into consumed bytes: at the CR before a bad byte.
    HISTORY_SIZE = 2 * EXCERPT_BEFORE,
    READ_AHEAD_MILLISECONDS = 250,
};

bool input_open(parse_input *input, const char *path, size_t largest_section) {
    *input = (parse_input){
        .capacity = HISTORY_SIZE + largest_section + READ_SIZE + EXCERPT_AFTER,
        .descriptor = path == NULL ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC),
    };
    if (input->descriptor < 0) {
        return false;
    }
    pipe_widen(input->descriptor);
    input->buffer = malloc(input->capacity + INPUT_PADDING);
    return input->buffer != NULL;
}

void input_close(parse_input *input) {
    if (input->descriptor > STDIN_FILENO) {
        close(input->descriptor);
    }
    free(input->buffer);
}

static bool append(parse_input *input, size_t most) {
    ssize_t count = 0;
    do {
        count = read(input->descriptor, input->buffer + input->filled, most);
    } while (count < 0 && errno == EINTR);
    if (count < 0) {
        return false;
    }
    input->filled += (size_t)count;
    input->ended = count == 0;
    return true;
}

bool input_read(parse_input *input) {
    // An unfinished head moves once and then stays at the front, so the time is linear.
    if (input->consumed > HISTORY_SIZE) {
        const size_t dropped = input->consumed - HISTORY_SIZE;
        memmove(input->buffer, input->buffer + dropped, input->filled - dropped);
        input->base += dropped;
        input->consumed -= dropped;
        input->offered -= dropped;
        input->filled -= dropped;
    }
    const size_t room = input->capacity - EXCERPT_AFTER - input->filled;
    return append(input, room < READ_SIZE ? room : READ_SIZE);
}

// The verdict is already in, so a failure here only shortens the quotation.
static void read_ahead(parse_input *input, size_t wanted) {
    const uint64_t deadline = now_ms() + READ_AHEAD_MILLISECONDS;
    while (input->filled < wanted && !input->ended) {
        struct pollfd readable = {.fd = input->descriptor, .events = POLLIN};
        const uint64_t now = now_ms();
        if (poll(&readable, 1, now < deadline ? (int)(deadline - now) : 0) <= 0 ||
            !append(input, wanted - input->filled)) {
            return;
        }
    }
}

parse_excerpt input_excerpt(parse_input *input, uint64_t offset) {
    if (offset < input->base || offset - input->base > input->filled) {
        return (parse_excerpt){.bytes = input->buffer};
    }
    const size_t mark = (size_t)(offset - input->base);
    const size_t first = mark > EXCERPT_BEFORE ? mark - EXCERPT_BEFORE : 0;
    const size_t wanted = mark + EXCERPT_AFTER;
    read_ahead(input, wanted);
    const bool is_short = input->filled < wanted;
    return (parse_excerpt){
        .bytes = input->buffer + first,
        .size = (is_short ? input->filled : wanted) - first,
        .mark = mark - first,
        .ends_input = is_short && input->ended,
    };
}
