// What one row shows about where its URL ends.
#ifndef CLI_CHECK_CELLS_H
#define CLI_CHECK_CELLS_H

#include "client/cli/check/text/record.h"

// Whether the URL in this column cannot go on into the next cell.
bool cells_close_url(const table_record *row, size_t column);

// Whether the cells from this one on could be the pieces of one URL.
bool cells_may_be_one_url(const table_record *row, size_t from);

// From a cell with text to the last such: the empty ones after it are a spreadsheet's padding.
table_cell cells_joined(const table_record *row, size_t from);

#endif
