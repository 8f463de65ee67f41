// Writes untrusted bytes as printable ASCII, from which they can be recovered exactly.
#ifndef CLI_ESCAPE_H
#define CLI_ESCAPE_H

#include "client/cli/output.h"

#include <uchar.h>

// Uses \t, \r, \n, \\ and \xNN.
void escape_terminal(cli_output *output, const char *bytes, size_t size);

// The columns that escape_terminal takes for this byte.
size_t escape_terminal_width(char byte);

// The inside of a JSON string, with the bytes 0x80-0xFF as U+0080-U+00FF.
void escape_json(cli_output *output, const char *bytes, size_t size);

// The same, for a loop that keeps its place from output_reserve and commits once, which is faster.
// They return the new place, with room for ESCAPE_SPARE bytes.
enum {
    ESCAPE_SPARE = 16,
};
char *escape_terminal_at(cli_output *output, char *to, const char *bytes, size_t size);
char *escape_json_at(cli_output *output, char *to, const char *bytes, size_t size);

// Inside a JSON string, as \uXXXX.
void escape_json_character(cli_output *output, char32_t character);

#endif
