// Decides from the top of the input whether it is a plain list or a table, and where the URLs are.
// It looks past the first row with a URL only if that row leaves the end of its URL in doubt.
#ifndef CLI_CHECK_LAYOUT_H
#define CLI_CHECK_LAYOUT_H

#include "client/cli/check/list/unread.h"
#include "client/cli/check/text/message.h"

typedef struct {
    char delimiter; // NUL in a plain list
    char suspect;   // In a plain list that may be a table, its delimiter; or NUL.
    size_t url_column;
    size_t host_column; // or NO_COLUMN
    size_t width;
    size_t header_end; // The bytes before it are a title and a header.
    bool has_header;
    bool joins; // The URL column is the last, and takes in the cells of a row that is too wide.
    bool other_urls;    // The first column is not the one to read, but may hold URLs too.
    bool sure;          // A header or the user named the column.
    bool whole_lines;   // --column 0: each line is a URL to its end.
    uint64_t name_hash; // of the URL column's name, to know the header if it comes again
} list_layout;

typedef struct {
    const char *column; // as in list_options
    char delimiter;     // from a sep= line, or NUL
    uint64_t line;      // the number of the text's first line
} layout_hints;

typedef enum {
    LAYOUT_FOUND, // The message is a notice, or empty.
    LAYOUT_MORE,
    LAYOUT_FAILED,
} layout_outcome;

layout_outcome layout_detect(unread_text text, const layout_hints *hints, list_layout *layout,
                             check_message *message);

// Whether a cell, or a line of a plain list, is the header's name for the URLs again.
bool layout_repeats_header(const list_layout *layout, hf_span text);

#endif
