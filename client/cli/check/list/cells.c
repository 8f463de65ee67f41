#include "client/cli/check/list/cells.h"

#include "client/cli/check/list/shape.h"
#include "client/cli/check/text/span.h"

bool cells_close_url(const table_record *row, size_t column) {
    const table_cell url = record_cell(row, column);
    const bool ends_in_host = !span_ends(url.text, '/') && shape_is_host(url.text);
    return url.quoted || record_cell(row, column + 1).quoted || ends_in_host;
}

bool cells_may_be_one_url(const table_record *row, size_t from) {
    bool in_query = false;
    for (size_t index = from; index < row->count; index++) {
        const table_cell cell = row->cells[index];
        if (cell.quoted || (index > from && !in_query && shape_is_url(cell.text))) {
            return false;
        }
        in_query = in_query || span_find_any(cell.text, "?=") < cell.text.size;
    }
    return row->count < RECORD_MOST_CELLS;
}

table_cell cells_joined(const table_record *row, size_t from) {
    size_t last = row->count - 1;
    while (last > from && row->cells[last].text.size == 0) {
        last--;
    }
    const char *const start = row->cells[from].text.bytes;
    const hf_span end = row->cells[last].text;
    return (table_cell){{start, (size_t)(end.bytes - start) + end.size}, false};
}
