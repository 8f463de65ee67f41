// What the readers of lines (entry.c), tables (table.c) and Markdown (markdown.c) give to list.c.
#ifndef CLI_CHECK_LIST_FORMS_H
#define CLI_CHECK_LIST_FORMS_H

#include "client/cli/check/list/list.h"
#include "client/cli/check/message.h"
#include "client/cli/span.h"

#include <cmark.h>

typedef struct {
    hf_span text;
    hf_span host;       // goes before `text`, if that is a path
    const char *escape; // In the text this stands for its own first byte. It may be NULL.
    list_fault fault;
} list_entry;

size_t count_of(hf_span text, char byte);
bool is_url(hf_span text);  // It starts with http: or https:.
bool is_link(hf_span text); // It starts with that, or with a host.
bool is_host(hf_span text); // It is a link with no path.
list_entry entry_of(hf_span text, hf_span host);
list_entry entry_of_line(hf_span line);

typedef struct {
    const char *wanted; // --column
    uint64_t number;    // the same, if it is one
    bool declared;      // to be a table, by the file's name, --column or sep=
    char stated;        // the delimiter, by sep= or .tsv
    char delimiter;     // 0 for one URL a line
    size_t width, column, host_column;
    size_t heading_size; // of the titles and the header
} list_table;

// `lines` are whole, and `all` says that no more will come. LIST_END means that it is no table.
list_event table_find(list_table *table, hf_span lines, bool all, check_message *message);
// Returns the size of the first row, or 0 if it needs more lines. An empty row has no text.
size_t table_read(const list_table *table, hf_span lines, bool all, list_entry *entry);

typedef struct {
    cmark_iter *walk;
    hf_span rest;  // of the text or HTML that it is at
    int depth;     // in links, whose text is not one
    uint64_t line; // of the last link
} markdown_reader;

bool markdown_next(markdown_reader *reader, list_entry *entry);

#endif
