// Finds the URL in one row of a table.
#ifndef CLI_CHECK_TABLE_ROW_H
#define CLI_CHECK_TABLE_ROW_H

#include "client/cli/check/list/entry.h"
#include "client/cli/check/list/layout.h"

// `line` is the row's first. Returns false for a row to skip: an empty one, or the header again.
bool table_row_entry(const table_record *row, hf_span line, const list_layout *layout,
                     list_entry *entry);

#endif
