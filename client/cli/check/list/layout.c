#include "client/cli/check/list/layout.h"

#include "client/cli/check/list/columns.h"
#include "client/cli/check/list/reading.h"
#include "client/cli/check/list/shape.h"
#include "client/cli/check/list/top.h"
#include "client/cli/check/text/span.h"

#include <inttypes.h>

bool layout_repeats_header(const list_layout *layout, hf_span text) {
    return layout->has_header && span_hash(top_unquoted(text)) == layout->name_hash;
}

static const char *name_of_delimiter(char delimiter) {
    switch (delimiter) {
    case ',':
        return "commas";
    case ';':
        return "semicolons";
    case '\t':
        return "tabs";
    case '|':
        return "bars";
    default:
        return "the sep= character";
    }
}

static void note_header(const list_top *top, size_t header_end, check_message *message) {
    uint64_t line = top->line - 1;
    for (size_t at = 0; at < header_end; at++) {
        line += top->text.bytes.bytes[at] == '\n';
    }
    if (header_end > 0) {
        message_add(message, ", below the header on line %" PRIu64, line);
    }
}

static layout_outcome as_plain(const list_top *top, list_label label, list_layout *layout,
                               check_message *message) {
    *layout = (list_layout){
        .header_end = label.end,
        .has_header = label.end > 0,
        .sure = label.sure,
        .name_hash = span_hash(label.name),
    };
    const size_t at = span_find_any(top->sample, ",;|");
    if (label.end > 0) {
        message_set(message, "reading one URL a line");
        note_header(top, label.end, message);
        if (top->plain && at < top->sample.size) {
            message_add(message, ", with %s as part of a URL",
                        name_of_delimiter(top->sample.bytes[at]));
        }
    } else if (top->plain && at < top->sample.size) {
        message_set(message, "reading %s as part of a URL; if this is a table, give --column 1",
                    name_of_delimiter(top->sample.bytes[at]));
    }
    return LAYOUT_FOUND;
}

static size_t column_for(const list_top *top, const table_reading *reading, size_t width,
                         check_message *message) {
    if (top->name == NULL && top->number == 0) {
        return columns_choose(&reading->header, &reading->row, message);
    }
    const size_t column =
        top->name != NULL ? columns_find(&reading->header, top->name) : top->number - 1;
    if (column < width || (top->name == NULL && width == 0)) {
        return column;
    }
    message_set(message, "there is no column ");
    if (top->name != NULL) {
        message_quote(message, span_of(top->name));
    } else {
        message_add(message, "\"%zu\"", top->number);
    }
    message_add(message, width > 0 ? "; the columns are " : "; no header was found");
    columns_list(reading->header.count > 0 ? &reading->header : &reading->row, message);
    return NO_COLUMN;
}

static bool first_may_hold_urls(const table_reading *reading) {
    const hf_span name = record_cell(&reading->header, 0).text;
    const hf_span text = record_cell(&reading->row, 0).text;
    return columns_naming(name) != NAMING_NONE ||
           (reading->row.count > 1 && (text.size == 0 || shape_of(text) == SHAPE_URL));
}

static layout_outcome as_table(const list_top *top, const table_reading *reading,
                               list_layout *layout, check_message *message) {
    const table_record *const header = &reading->header;
    const size_t widest = header->count > reading->row.count ? header->count : reading->row.count;
    const size_t column = column_for(top, reading, widest, message);
    if (column == NO_COLUMN) {
        return LAYOUT_FAILED;
    }
    const hf_span name = record_cell(header, column).text;
    *layout = (list_layout){
        .delimiter = reading->delimiter,
        .url_column = column,
        .host_column = columns_host(header, &reading->row, column),
        .width = column < header->count ? header->count : widest,
        .header_end = reading->header_end,
        .has_header = header->count > 0,
        .width_guessed = header->count == 0 && top->number == 0,
        .other_urls = column > 0 && first_may_hold_urls(reading),
        .sure = top->name != NULL || columns_naming(name) >= NAMING_SYNONYM,
        .name_hash = span_hash(name),
    };
    message_set(message, "reading column %zu%s", column + 1, name.size > 0 ? " " : "");
    if (name.size > 0) {
        message_quote(message, name);
    }
    message_add(message, " of a table split at %s", name_of_delimiter(reading->delimiter));
    note_header(top, reading->header_end, message);
    // Without a clear header, what follows the URL could be the rest of it.
    if (top->name == NULL && columns_naming(name) != NAMING_URL && column + 1 < layout->width &&
        reading->delimiter != '\t' && !record_cell(&reading->row, column).quoted) {
        message_add(message, "; a URL is cut at the first '%c' unless it is in quotes",
                    reading->delimiter);
    }
    return LAYOUT_FOUND;
}

static layout_outcome settle(const list_top *top, const table_reading *best, unsigned merit,
                             list_layout *layout, check_message *message) {
    const bool stated = top->delimiter != '\0';
    if (top->name != NULL) {
        // With a single column there is nothing to split, and a comma belongs to the URL.
        const bool single =
            !stated && best->header.count == 1 && columns_find(&best->header, top->name) == 0;
        const list_label label = {record_cell(&best->header, 0).text, best->header_end, true};
        return single ? as_plain(top, label, layout, message)
                      : as_table(top, best, layout, message);
    }
    const bool labelled = top->label.end > 0 && best->header.count == 0 && top->number <= 1 &&
                          (top->plain || top->sample.size == 0);
    const bool blank = best->header.count + best->row.count == 0 && top->number == 0;
    return merit == 0 || labelled || blank ? as_plain(top, top->label, layout, message)
                                           : as_table(top, best, layout, message);
}

layout_outcome layout_detect(unread_text text, const layout_hints *hints, list_layout *layout,
                             check_message *message) {
    list_top top = {.text = text,
                    .line = hints->line,
                    .delimiter = hints->delimiter,
                    .name = hints->column,
                    .sample = span_of(""),
                    .label.name = span_of("")};
    message->text[0] = '\0';
    uint64_t number = 0;
    if (hints->column != NULL && span_number(span_of(hints->column), SIZE_MAX, &number)) {
        if (number == 0) {
            *layout = (list_layout){.sure = true};
            return LAYOUT_FOUND;
        }
        top.name = NULL;
        top.number = (size_t)number;
    }
    if (!top_find_sample(&top)) {
        return LAYOUT_MORE;
    }
    top.plain = top.plain && top.name == NULL;
    const hf_span choices =
        hints->delimiter != '\0' ? (hf_span){&hints->delimiter, 1} : span_of(TOP_DELIMITERS);
    table_reading best = {0};
    unsigned best_merit = 0;
    for (size_t index = 0; index < choices.size; index++) {
        table_reading reading;
        if (!reading_make(&top, choices.bytes[index], &reading)) {
            return LAYOUT_MORE;
        }
        const unsigned merit = reading_merit(&top, &reading);
        if (merit > best_merit) {
            best = reading;
            best_merit = merit;
        }
    }
    return settle(&top, &best, best_merit, layout, message);
}
