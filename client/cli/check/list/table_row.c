#include "client/cli/check/list/table_row.h"

#include "client/cli/check/list/cells.h"
#include "client/cli/check/list/shape.h"
#include "client/cli/check/text/span.h"

// Replaces the entry if the row is rather a line of a plain list, with a whole URL.
static bool read_as_line(const table_record *row, hf_span line, const list_layout *layout,
                         list_entry *entry) {
    if (layout->other_urls || row->lines > 1 || span_starts(line, "#")) {
        return false;
    }
    const bool left_empty =
        layout->url_column < row->count && row->cells[layout->url_column].text.size == 0;
    if (row->count > 1 && (left_empty || !shape_is_url(line) || !cells_may_be_one_url(row, 0))) {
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

// For a row that is too wide: whether a stray delimiter may have cut its URL, or moved it along.
static bool is_in_doubt(const table_record *row, const list_layout *layout) {
    const size_t column = layout->url_column;
    if (layout->delimiter == '\t' || record_filled(row, column + 1) == 0) {
        return false;
    }
    // As in: Acme, acme.example,https://acme.example/a
    const bool moved = column > 0 && record_filled(row, layout->width) > 0 &&
                       !shape_is_url(row->cells[column].text) &&
                       shape_is_url(row->cells[column + 1].text);
    return moved || !cells_close_url(row, column);
}

bool table_row_entry(const table_record *row, hf_span line, const list_layout *layout,
                     list_entry *entry) {
    const size_t column = layout->url_column;
    const table_cell cell = record_cell(row, column);
    const hf_span host = record_cell(row, layout->host_column).text;
    if (cell.text.size == 0) {
        *entry = entry_of_fault(line, LIST_FAULT_NO_URL);
        return read_as_line(row, line, layout, entry) || record_filled(row, 0) > 0;
    }
    *entry = entry_of_cell(cell, host);
    if (entry->fault == LIST_FAULT_NOT_A_URL) {
        *entry = entry_of_marked(cell, host);
    }
    if (entry->fault != LIST_FAULT_NONE) {
        return read_as_line(row, line, layout, entry) || !layout_repeats_header(layout, cell.text);
    }
    // What follows a comma in a URL may look like a domain name.
    if (entry->scheme_missing && !layout->has_header && read_as_line(row, line, layout, entry)) {
        return true;
    }
    if (row->count > layout->width && is_in_doubt(row, layout)) {
        *entry = layout->joins && cells_may_be_one_url(row, column)
                     ? entry_of_cell(cells_joined(row, column), host)
                     : entry_of_fault(line, LIST_FAULT_EXTRA_CELLS);
        entry->open_ended = true;
    }
    return true;
}
