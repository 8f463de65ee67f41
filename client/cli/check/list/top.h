// The top of the input, down to the first line that shows what the rest is like.
#ifndef CLI_CHECK_TOP_H
#define CLI_CHECK_TOP_H

#include "client/cli/check/list/unread.h"

#define TOP_DELIMITERS ",;\t|"

enum {
    TOP_MOST_LINES = 100,
};

// A line that is only the name of a column.
typedef struct {
    hf_span name;
    size_t end; // of the line, or 0 if there is none
    bool sure;  // "URL" is; "Link report" could be a title.
} list_label;

typedef struct {
    unread_text text;
    uint64_t line;     // the number of its first line
    char delimiter;    // from a sep= line, or NUL
    const char *name;  // --column NAME, or NULL
    size_t number;     // --column N, or 0
    hf_span sample;    // the first line with a URL, or with `name`; empty if there is none
    size_t sample_at;  // its offset, or where the search ended
    bool plain;        // The sample reads well as a line of a plain list.
    hf_span plain_url; // what that reading gives
    list_label label;
} list_top;

// Fills in `sample` and what follows it. Returns false if it needs more bytes.
bool top_find_sample(list_top *top);

// Whether --column or a sep= line says that this is a table.
bool top_is_told(const list_top *top);

// For trimmed lines: one that is blank, a comment or a rule, and one that is plainly a header.
bool top_ignores(hf_span line);
bool top_is_header(hf_span line);

// Reads the record at `*at`, with its first line trimmed, and moves past it. UNREAD_BAD is a line
// that holds no record. A line that is too long ends the top.
unread_outcome top_next_record(unread_text text, char delimiter, size_t *at, hf_span *line,
                               table_record *record);

hf_span top_unquoted(hf_span text);

#endif
