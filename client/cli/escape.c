#include "client/cli/escape.h"

#include <stdio.h>

typedef enum {
    STYLE_TERMINAL,
    STYLE_JSON,
} escape_style;

enum {
    LONGEST_ESCAPE = sizeof "\\u00ff" - 1,
    PIECE_SIZE = 2048, // Even if all escaped, a piece fits the output buffer.
};

// GNU C vectors become SSE2 or NEON where there is one, and plain code elsewhere.
typedef signed char block __attribute__((vector_size(16)));

static char *escape_byte(char *to, unsigned char byte, escape_style style) {
    static const char hex_digits[] = "0123456789abcdef";
    static const char letters[' '] = {['\t'] = 't', ['\n'] = 'n', ['\r'] = 'r'};
    if (byte >= ' ' && byte <= '~') {
        if (byte == '\\' || (byte == '"' && style == STYLE_JSON)) {
            *to++ = '\\';
        }
        *to++ = (char)byte;
        return to;
    }
    *to++ = '\\';
    if (byte < sizeof letters && letters[byte] != '\0') {
        *to++ = letters[byte];
        return to;
    }
    if (style == STYLE_JSON) {
        *to++ = 'u';
        *to++ = '0';
        *to++ = '0';
    } else {
        *to++ = 'x';
    }
    *to++ = hex_digits[byte >> 4];
    *to++ = hex_digits[byte & 0xf];
    return to;
}

// Whether no style escapes any of these bytes. Being signed, 0x80-0xFF are below the space.
static inline bool is_plain(block bytes) {
    const block special = (bytes < ' ') | (bytes == 0x7f) | (bytes == '\\') | (bytes == '"');
    uint64_t halves[2];
    memcpy(halves, &special, sizeof halves);
    return (halves[0] | halves[1]) == 0;
}

// Copies the first and the last `width` bytes, which between them cover all `size`.
static inline bool copy_ends_if_plain(char *to, const char *bytes, size_t size, size_t width) {
    uint64_t first = 0x2020202020202020; // Spaces fill what a narrow copy leaves.
    uint64_t last = first;
    memcpy(&first, bytes, width);
    memcpy(&last, bytes + size - width, width);
    memcpy(to, &first, width);
    memcpy(to + size - width, &last, width);
    typedef uint64_t pair __attribute__((vector_size(sizeof(block))));
    return is_plain((block)(pair){first, last});
}

static inline bool copy_block_if_plain(char *to, const char *bytes) {
    block loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    memcpy(to, &loaded, sizeof loaded);
    return is_plain(loaded);
}

// Most names and values need no escape. Overlapping copies take them without a loop over bytes,
// whose end the CPU would mispredict. On false, `to` holds rubbish.
__attribute__((always_inline)) static inline bool copy_if_plain(char *to, const char *bytes,
                                                                size_t size) {
    if (size >= sizeof(block)) {
        const size_t last = size - sizeof(block);
        bool plain = copy_block_if_plain(to + last, bytes + last);
        for (size_t at = 0; at < last; at += sizeof(block)) {
            plain &= copy_block_if_plain(to + at, bytes + at);
        }
        return plain;
    }
    if (size >= sizeof(uint64_t)) {
        return copy_ends_if_plain(to, bytes, size, sizeof(uint64_t));
    }
    return size >= sizeof(uint32_t) && copy_ends_if_plain(to, bytes, size, sizeof(uint32_t));
}

// Out of line, so that the plain case has no registers to save.
__attribute__((noinline)) static char *
escape_in_pieces(cli_output *output, char *to, const char *bytes, size_t size, escape_style style) {
    output_commit(output, to);
    while (size > 0) {
        const size_t piece = size < PIECE_SIZE ? size : PIECE_SIZE;
        to = output_reserve(output, piece * LONGEST_ESCAPE);
        if (copy_if_plain(to, bytes, piece)) {
            to += piece;
        } else {
            for (size_t at = 0; at < piece; at++) {
                to = escape_byte(to, (unsigned char)bytes[at], style);
            }
        }
        output_commit(output, to);
        bytes += piece;
        size -= piece;
    }
    return output_reserve(output, ESCAPE_SPARE);
}

__attribute__((always_inline)) static inline char *
escape_at(cli_output *output, char *to, const char *bytes, size_t size, escape_style style) {
    const size_t room = (size_t)(output->buffer + OUTPUT_CAPACITY - to);
    return size + ESCAPE_SPARE <= room && copy_if_plain(to, bytes, size)
               ? to + size
               : escape_in_pieces(output, to, bytes, size, style);
}

char *escape_terminal_at(cli_output *output, char *to, const char *bytes, size_t size) {
    return escape_at(output, to, bytes, size, STYLE_TERMINAL);
}

char *escape_json_at(cli_output *output, char *to, const char *bytes, size_t size) {
    return escape_at(output, to, bytes, size, STYLE_JSON);
}

void escape_terminal(cli_output *output, const char *bytes, size_t size) {
    output_commit(output, escape_terminal_at(output, output_reserve(output, 0), bytes, size));
}

size_t escape_terminal_width(char byte) {
    char escaped[LONGEST_ESCAPE];
    return (size_t)(escape_byte(escaped, (unsigned char)byte, STYLE_TERMINAL) - escaped);
}

void escape_json(cli_output *output, const char *bytes, size_t size) {
    output_commit(output, escape_json_at(output, output_reserve(output, 0), bytes, size));
}

static void escape_json_unit(cli_output *output, char32_t unit) {
    char *const room = output_reserve(output, LONGEST_ESCAPE + 1);
    output_commit(output, room + snprintf(room, LONGEST_ESCAPE + 1, "\\u%04x", (uint16_t)unit));
}

void escape_json_character(cli_output *output, char32_t character) {
    if (character > 0xffff) { // A surrogate pair.
        escape_json_unit(output, 0xd800 + ((character - 0x10000) >> 10));
        character = 0xdc00 + (character & 0x3ff);
    }
    escape_json_unit(output, character);
}
