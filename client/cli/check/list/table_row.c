#include "client/cli/check/list/table_row.h"

#include "client/cli/check/list/shape.h"
#include "client/cli/check/text/span.h"

// Whether a delimiter inside the URL could be what made the row too wide.
static bool may_be_cut(const table_record *row, const list_layout *layout) {
    const table_cell url = record_cell(row, layout->url_column);
    const bool ends_in_host = shape_is_host(url.text) && !span_ends(url.text, '/');
    return layout->delimiter != '\t' && record_filled(row, layout->width) > 0 && !url.quoted &&
           !record_cell(row, layout->url_column + 1).quoted && !ends_in_host;
}

// Whether the cells from this one on could be the pieces of one URL.
static bool may_be_joined(const table_record *row, size_t from) {
    bool in_query = false;
    for (size_t index = from; index < row->count; index++) {
        const table_cell cell = row->cells[index];
        if (cell.quoted || (index > from && !in_query && shape_of(cell.text) == SHAPE_URL)) {
            return false;
        }
        in_query = in_query || span_find_any(cell.text, "?=") < cell.text.size;
    }
    return row->count < RECORD_MOST_CELLS;
}

// From a cell with text to the last such: the empty ones after it are a spreadsheet's padding.
static table_cell joined(const table_record *row, size_t from) {
    size_t last = row->count - 1;
    while (last > from && row->cells[last].text.size == 0) {
        last--;
    }
    const char *const start = row->cells[from].text.bytes;
    const hf_span end = row->cells[last].text;
    return (table_cell){{start, (size_t)(end.bytes - start) + end.size}, false};
}

// Replaces the entry if the row is rather a line of a plain list, with a whole URL.
static bool read_as_line(const table_record *row, hf_span line, const list_layout *layout,
                         list_entry *entry) {
    if (layout->other_urls || row->lines > 1 || span_starts(line, "#")) {
        return false;
    }
    const bool left_empty =
        layout->url_column < row->count && row->cells[layout->url_column].text.size == 0;
    if (row->count > 1 && (left_empty || shape_of(line) != SHAPE_URL || !may_be_joined(row, 0))) {
        return false;
    }
    const list_entry whole = entry_in_line(line);
    if (whole.fault != LIST_FAULT_NONE || whole.scheme_missing ||
        (whole.host.size == 0 && !shape_is_link(whole.url.text))) {
        return false;
    }
    *entry = whole;
    return true;
}

bool table_row_entry(const table_record *row, hf_span line, list_layout *layout,
                     list_entry *entry) {
    const size_t column = layout->url_column;
    const table_cell cell = record_cell(row, column);
    const hf_span host = record_cell(row, layout->host_column).text;
    if (cell.text.size == 0) {
        *entry = entry_of_fault(line, LIST_FAULT_NO_URL);
        return read_as_line(row, line, layout, entry) || record_filled(row, 0) > 0;
    }
    *entry = entry_of_cell(cell, host);
    if (entry->fault != LIST_FAULT_NONE) {
        return read_as_line(row, line, layout, entry) || !layout_repeats_header(layout, cell.text);
    }
    // What follows a comma in a URL may look like a domain name.
    if (entry->scheme_missing && !layout->has_header && read_as_line(row, line, layout, entry)) {
        return true;
    }
    if (layout->width_guessed && row->count == column + 1) {
        layout->width = row->count;
    }
    if (may_be_cut(row, layout)) {
        const bool is_last = layout->has_header && column + 1 == layout->width;
        *entry = is_last && may_be_joined(row, column)
                     ? entry_of_cell(joined(row, column), host)
                     : entry_of_fault(line, LIST_FAULT_EXTRA_CELLS);
    }
    return true;
}
