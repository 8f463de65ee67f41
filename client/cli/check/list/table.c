// Finds a table's header, delimiter and URL column at the top of a list, and reads its rows.
#include "client/cli/check/list/forms.h"

static const size_t most_title_lines = 100;
static const size_t most_listed = 12; // columns, in a message

typedef struct {
    hf_span rest; // whole lines
    char delimiter;
    bool done;
    bool quoted;   // the last cell
    bool unclosed; // The row ends with the line on which such a quote opened.
    bool ran_out;  // of lines, inside that quote
} cell_reader;

static hf_span take_cell(cell_reader *row) {
    if (row->done) {
        return span_of("");
    }
    const hf_span text = span_after(row->rest, strspn(row->rest.bytes, " "));
    size_t end = 0;
    while (end < text.size && text.bytes[end] == '"') { // A doubled quote closes, and opens again.
        end += span_find(span_after(text, end + 1), '"') + 2;
    }
    const size_t closed = end;
    while (end < text.size && text.bytes[end] != row->delimiter && text.bytes[end] != '\n') {
        end++;
    }
    row->ran_out = closed > text.size;
    row->quoted = closed > 0 && !row->ran_out &&
                  span_trim(span_after(span_first(text, end), closed)).size == 0;
    row->unclosed = !row->quoted && span_has(span_first(text, closed), '\n');
    end = row->unclosed ? span_find(text, '\n') : end;
    row->done = end >= text.size || text.bytes[end] == '\n';
    row->rest = span_after(text, end + 1);
    return span_trim(row->quoted ? (hf_span){text.bytes + 1, closed - 2} : span_first(text, end));
}

size_t table_read(const list_table *table, hf_span lines, bool all, list_entry *entry) {
    cell_reader row = {.rest = lines, .delimiter = table->delimiter};
    hf_span url = span_of("");
    hf_span host = url;
    bool quoted = false;
    size_t count = 0;
    size_t filled = 0; // up to the last cell with text
    for (; !row.done; count++) {
        const hf_span cell = take_cell(&row);
        url = count == table->column ? cell : url;
        quoted |= count == table->column && row.quoted;
        host = count == table->host_column ? cell : host;
        filled = cell.size > 0 ? count + 1 : filled;
    }
    const size_t size = lines.size - row.rest.size;
    *entry = entry_of(span_is(url, "url") ? span_of("") : url, host); // the header, once more
    entry->escape = quoted ? "\"\"" : NULL;
    const bool maybe_cut = count > table->width && filled > table->column + 1 && !quoted;
    if (row.unclosed || (url.size == 0 && filled > 0) || (maybe_cut && table->delimiter != '\t')) {
        const list_fault fault = url.size == 0 ? LIST_FAULT_NO_URL : LIST_FAULT_EXTRA_CELLS;
        *entry = (list_entry){span_trim(span_first(lines, size)),
                              .fault = row.unclosed ? LIST_FAULT_QUOTES : fault};
    }
    return row.ran_out && !all ? 0 : size;
}

// As link, page_url and "Page URL" do, but not a remark such as "not a url".
static bool names_urls(hf_span name) {
    static const char *const words[] = {"url",     "urls",     "uri",     "link", "href",
                                        "website", "homepage", "address", "loc",  NULL};
    const hf_span second = span_after(name, span_find_any(name, " _-") + 1);
    return span_is_among(second.size > 0 ? second : name, words) &&
           span_find_any(name, ",;|/") == name.size;
}

static const char *const host_words[] = {"host", "hostname", "domain", "site", NULL};

// A row at the top, split at one delimiter.
typedef struct {
    cell_reader cells;
    size_t size, count, filled;
    bool named, has_link, ran_out;
} split_row;

static split_row split(const list_table *table, hf_span lines, char delimiter) {
    split_row summary = {.cells = {.rest = lines, .delimiter = delimiter}};
    cell_reader row = summary.cells;
    bool has_url = false;
    for (; !row.done; summary.count++) {
        const hf_span cell = take_cell(&row);
        summary.filled += cell.size > 0;
        summary.named |= names_urls(cell) || span_is_among(cell, host_words) ||
                         (table->wanted != NULL && span_is(cell, table->wanted) && !table->number);
        has_url |= is_url(cell);
        summary.has_link |=
            is_link(cell) && (row.quoted || !span_has(cell, '"')) && delimiter != '|';
    }
    summary.named &= !has_url;
    summary.size = lines.size - row.rest.size;
    summary.ran_out = row.ran_out;
    return summary;
}

// At the delimiter that sets a name or a link apart. Bars need a name.
static split_row split_best(const list_table *table, hf_span lines) {
    split_row best = split(table, lines, (char)(table->stated != '\0' ? table->stated : ','));
    const hf_span line = span_first(lines, span_find(lines, '\n'));
    for (const char *other = "|;\t"; *other != '\0' && table->stated == '\0'; other++) {
        if (span_has(line, *other) || span_has(line, '"')) {
            const split_row row = split(table, lines, *other);
            const bool fits = !best.named && *other != '|' && row.has_link >= best.has_link;
            const bool ran_out = best.ran_out || row.ran_out;
            best = row.count > 1 && (row.named || fits) ? row : best;
            best.ran_out = ran_out;
        }
    }
    return best;
}

// How surely a column is the one, from 0 to 3. Rivals for the best claim stop the run.
static int claim_of(hf_span name, hf_span cell, bool hosts) {
    const bool fits = is_link(cell) || span_starts(cell, "/");
    if (names_urls(name)) {
        return span_is(name, "url") ? 3 : 1 + (fits || cell.size == 0);
    }
    return hosts || (is_host(cell) && !is_url(cell)) ? 1 : 2 * fits;
}

static bool choose_column(list_table *table, cell_reader header, cell_reader first,
                          check_message *message) {
    const char *const trouble = table->wanted ? "no such column" : "the URL column is unclear";
    int best = 0;
    size_t rivals = 0;
    table->host_column = SIZE_MAX;
    for (size_t index = 0; index < table->width; index++) {
        const hf_span name = take_cell(&header);
        const hf_span cell = take_cell(&first);
        const bool hosts = span_is_among(name, host_words) ||
                           (is_host(cell) && !name.size && span_starts(first.rest, "/"));
        table->host_column = hosts && index < table->host_column ? index : table->host_column;
        const int claim = table->wanted == NULL
                              ? claim_of(name, cell, hosts)
                              : index + 1 == table->number || span_is(name, table->wanted);
        if (claim > best || index == 0) {
            best = claim;
            rivals = 0;
            table->column = index;
            message_set(message, "%s; choose with --column, by name or number:", trouble);
        }
        if (claim == best && rivals++ < most_listed) {
            message_add(message, "%s %zu ", rivals > 1 ? "," : "", index + 1);
            message_quote(message, name.size > 0 ? name : cell);
        }
    }
    return rivals == 1 && (best > 0 || table->wanted == NULL);
}

static list_event choose_layout(list_table *table, split_row header, split_row first,
                                check_message *message) {
    const split_row under = split(table, first.cells.rest, header.cells.delimiter);
    if (header.named || (header.count > 1 && header.count == under.count)) {
        first = under;
    } else if (first.cells.delimiter == ';' && !table->stated &&
               split(table, first.cells.rest, ',').has_link) {
        message_set(message, "a semicolon in the first row may end its URL or be part of it; add a "
                             "header, or a first line of sep=; or sep=,");
        return LIST_FAILED;
    } else {
        header = (split_row){.cells.done = true};
    }
    table->width = header.count > 0 ? header.count : first.count;
    if (!choose_column(table, header.cells, first.cells, message)) {
        return LIST_FAILED;
    }
    table->delimiter = (char)(header.count == 1 ? '\0' : first.cells.delimiter);
    message_set(message, "reading column %zu of a table", table->column + 1);
    return LIST_NOTICE;
}

list_event table_find(list_table *table, hf_span lines, bool all, check_message *message) {
    split_row header = {.cells.delimiter = ','};
    split_row row;
    hf_span rest = lines;
    for (size_t count = 0; count < most_title_lines; count++) {
        row = split_best(table, rest);
        if (!all && (rest.size == 0 || row.ran_out)) {
            return LIST_MORE;
        }
        const hf_span line = span_trim(span_first(rest, span_find(rest, '\n')));
        const bool comment =
            *line.bytes == '#' && line.bytes[strcspn(line.bytes, " ,;\t\n")] == ' ';
        const bool is_row = (table->declared || header.filled > 1) && row.has_link && !row.named;
        if (rest.size == 0 || (!comment && (is_row || !entry_of_line(line).fault))) {
            break;
        }
        rest = span_after(rest, row.size);
        // A title is narrower than the header, and a row with no link is no wider.
        const bool outranked = header.named && header.filled >= row.filled + row.named;
        if (!comment && row.filled > 0 && (row.named || table->declared) && !outranked) {
            header = row;
        }
    }
    const bool skips = header.size > 0 && (header.named || row.has_link);
    table->heading_size = skips ? lines.size - header.cells.rest.size + header.size : 0;
    return header.named || table->declared ? choose_layout(table, header, row, message) : LIST_END;
}
