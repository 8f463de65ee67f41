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

static uint64_t line_at(const list_top *top, size_t offset) {
    uint64_t line = top->line;
    for (size_t at = 0; at < offset; at++) {
        line += top->text.bytes.bytes[at] == '\n';
    }
    return line;
}

static void note_header(const list_top *top, size_t header_end, check_message *message) {
    if (header_end > 0) {
        message_add(message, ", below the header on line %" PRIu64, line_at(top, header_end - 1));
    }
}

static layout_outcome as_plain(const list_top *top, list_label label, char suspect,
                               list_layout *layout, check_message *message) {
    *layout = (list_layout){
        .header_end = label.end,
        .has_header = label.end > 0,
        .sure = label.sure,
        .suspect = suspect,
        .name_hash = span_hash(label.name),
    };
    const size_t at = span_find_any(top->plain_url, ",;|");
    const char *const kept =
        top->plain && at < top->plain_url.size ? name_of_delimiter(top->plain_url.bytes[at]) : NULL;
    if (label.end > 0) {
        message_set(message, "reading one URL a line");
        note_header(top, label.end, message);
        if (kept != NULL) {
            message_add(message, ", with %s as part of a URL", kept);
        }
    } else if (kept != NULL) {
        message_set(message, "reading %s as part of a URL; if this is a table, give --column 1",
                    kept);
    }
    return LAYOUT_FOUND;
}

static bool first_may_hold_urls(const table_reading *reading) {
    const hf_span name = record_cell(&reading->header, 0).text;
    const hf_span text = record_cell(&reading->row, 0).text;
    return columns_naming(name) != NAMING_NONE ||
           (reading->row.count > 1 && (text.size == 0 || shape_is_url(text)));
}

static void start_doubt(const list_top *top, check_message *message) {
    message_set(message, "cannot tell where the URL on line %" PRIu64 " ends: ",
                line_at(top, top->sample_at));
}

static layout_outcome doubt_the_cell(const list_top *top, const table_reading *reading,
                                     check_message *message) {
    start_doubt(top, message);
    message_add(message, "the '%c' before ", reading->delimiter);
    message_quote(message, record_cell(&reading->row, reading->column + 1).text);
    message_add(message,
                " may be part of it, or start a cell. For cells, give --column %zu; otherwise %s",
                reading->column + 1, top->plain ? "give --column 0" : "put the URLs in quotes");
    return LAYOUT_FAILED;
}

static layout_outcome doubt_the_delimiter(const list_top *top, char one, char other,
                                          check_message *message) {
    start_doubt(top, message);
    message_add(
        message,
        "the rows may be split at %s or at %s. Say which with a first line such as sep=%c%s",
        name_of_delimiter(one), name_of_delimiter(other), other,
        top->plain ? ", or give --column 0 for whole lines" : "");
    return LAYOUT_FAILED;
}

static layout_outcome as_table(const list_top *top, const table_reading *reading,
                               list_layout *layout, check_message *message) {
    const table_record *const header = &reading->header;
    const size_t column = reading->column;
    if (column == NO_COLUMN) {
        *message = reading->complaint;
        return LAYOUT_FAILED;
    }
    const hf_span name = record_cell(header, column).text;
    *layout = (list_layout){
        .delimiter = reading->delimiter,
        .url_column = column,
        .host_column = columns_host(header, &reading->row, column),
        .width = reading_width(top, reading),
        .header_end = header->count > 0 ? reading->header_end : top->label.end,
        .has_header = header->count > 0,
        .joins = reading_joins(reading),
        .other_urls = column > 0 && first_may_hold_urls(reading),
        .sure = top->name != NULL || columns_naming(name) >= NAMING_SYNONYM,
        .name_hash = span_hash(name),
    };
    if (layout->width == 0) {
        return doubt_the_cell(top, reading, message);
    }
    message_set(message, "reading column %zu%s", column + 1, name.size > 0 ? " " : "");
    if (name.size > 0) {
        message_quote(message, name);
    }
    message_add(message, " of a table split at %s", name_of_delimiter(reading->delimiter));
    note_header(top, layout->header_end, message);
    return LAYOUT_FOUND;
}

// Whether the line above the URLs makes them one column, whatever they hold. "Link report" may be
// the title of a table.
static bool is_labelled(const list_top *top, const table_reading *best) {
    const hf_span name = top->label.name;
    const bool names_urls =
        top->label.sure ||
        (name.size > strlen("url") && span_is(span_after(name, name.size - strlen("url")), "url"));
    return top->label.end > 0 && best->header.count == 0 && top->number <= 1 &&
           (top->plain || top->sample.size == 0) && (names_urls || best->row.count < 2);
}

static hf_span url_of(const table_reading *reading) {
    return record_cell(&reading->row, reading->column).text;
}

typedef struct {
    table_reading best;
    unsigned merit;
    char rival;   // With no header to go by, it does as well and gives another URL. Or NUL.
    char suspect; // as in list_layout
} delimiter_choice;

// Returns false if it needs more bytes.
static bool choose_delimiter(const list_top *top, delimiter_choice *choice) {
    const hf_span choices =
        top->delimiter != '\0' ? (hf_span){&top->delimiter, 1} : span_of(TOP_DELIMITERS);
    for (size_t index = 0; index < choices.size; index++) {
        table_reading reading;
        if (!reading_make(top, choices.bytes[index], &reading)) {
            return false;
        }
        if (reading.header_doubted) {
            choice->suspect = reading.delimiter;
        }
        const unsigned merit = reading_merit(top, &reading);
        if (index == 0 || merit > choice->merit) {
            choice->best = reading;
            choice->merit = merit;
            choice->rival = '\0';
        } else if (merit == choice->merit && reading.header.count == 0 && reading.row.count > 1 &&
                   !span_equals(url_of(&reading), url_of(&choice->best))) {
            choice->rival = reading.delimiter;
        }
    }
    return true;
}

static layout_outcome settle(const list_top *top, const delimiter_choice *choice,
                             list_layout *layout, check_message *message) {
    const table_reading *const best = &choice->best;
    if (top->name != NULL) {
        // With a single column there is nothing to split, and a comma belongs to the URL.
        const bool single = top->delimiter == '\0' && best->header.count == 1 && best->column == 0;
        const list_label label = {record_cell(&best->header, 0).text, best->header_end, true};
        return single ? as_plain(top, label, '\0', layout, message)
                      : as_table(top, best, layout, message);
    }
    const bool blank = best->header.count + best->row.count == 0 && top->number == 0;
    if (choice->merit == 0 || blank || is_labelled(top, best)) {
        const char suspect = (char)(top->label.sure ? '\0' : choice->suspect);
        return as_plain(top, top->label, suspect, layout, message);
    }
    return choice->rival != '\0' ? doubt_the_delimiter(top, best->delimiter, choice->rival, message)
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
            *layout = (list_layout){.sure = true, .whole_lines = true};
            return LAYOUT_FOUND;
        }
        top.name = NULL;
        top.number = (size_t)number;
    }
    delimiter_choice choice = {0};
    return top_find_sample(&top) && choose_delimiter(&top, &choice)
               ? settle(&top, &choice, layout, message)
               : LAYOUT_MORE;
}
