// Finds the URL in one line of a plain list, or in one cell of a table.
#ifndef CLI_CHECK_ENTRY_H
#define CLI_CHECK_ENTRY_H

#include "client/cli/check/list/list.h"
#include "client/cli/check/text/record.h"

typedef struct {
    hf_span host; // to put before a path, or empty
    table_cell url;
    bool scheme_missing;
    bool open_ended; // Only the end of its line ends it.
    list_fault fault;
} list_entry;

// `host` goes before a path.
list_entry entry_of_cell(table_cell cell, hf_span host);
list_entry entry_of_marked(table_cell cell, hf_span host); // The same, less any markup.
list_entry entry_of_url(hf_span url);                      // of a result row
list_entry entry_of_fault(hf_span text, list_fault fault);

// `line` is trimmed, and neither blank nor a comment.
list_entry entry_in_line(hf_span line);

// Fills all but `item->line`. `room` takes the host, the URL and a NUL.
void entry_to_item(const list_entry *entry, char *room, list_item *item);

#endif
