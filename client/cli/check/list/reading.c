#include "client/cli/check/list/reading.h"

#include "client/cli/check/list/cells.h"
#include "client/cli/check/list/columns.h"
#include "client/cli/check/list/shape.h"
#include "client/cli/check/text/span.h"

enum {
    FEWEST_PADDED_ROWS = 3,
};

// A title, or a row that lacks its URL, ranks below the header. Zero is no header at all.
static size_t header_rank(const list_top *top, const table_record *record) {
    const column_naming naming = columns_best_naming(record);
    const size_t filled = record_filled(record, 0);
    uint64_t number = 0;
    if (naming >= NAMING_SYNONYM) {
        const bool fits = record->count > 1 || top->delimiter != '\0';
        return filled > 1 ? (size_t)4 * RECORD_MOST_CELLS + filled : fits;
    }
    if (filled < 2 || span_number(record->cells[0].text, UINT64_MAX, &number)) {
        return 0;
    }
    return 2 * filled + (naming == NAMING_MENTIONS);
}

static bool has_spaced(hf_span line, char delimiter) {
    const char spaced[] = {delimiter, ' '};
    return memmem(line.bytes, line.size, spaced, sizeof spaced) != NULL;
}

// Drops a would-be header that is a sentence above a plain list, such as "Links, March", or may be.
static void drop_prose(const list_top *top, hf_span line, table_reading *reading) {
    const table_record *const header = &reading->header;
    const column_naming naming = columns_best_naming(header);
    if (!top->plain || header->count == 0 || naming == NAMING_URL) {
        return;
    }
    // In "not,a url" above a lone URL, the one name that could be a column's has no cell.
    const bool misplaced = naming == NAMING_MENTIONS && reading->row.count == 1 &&
                           columns_naming(header->cells[0].text) == NAMING_NONE;
    const bool sentence =
        has_spaced(line, reading->delimiter) && !has_spaced(top->sample, reading->delimiter);
    const bool misfit = naming == NAMING_NONE && header->count != reading->row.count;
    if (misplaced || sentence || misfit) {
        reading->header_end = reading->header.count = 0;
        reading->header_doubted = !sentence;
    }
}

// Returns false if it needs more bytes.
static bool find_header_and_row(const list_top *top, table_reading *reading) {
    reading->header_end = reading->header.count = reading->row.count = 0;
    hf_span header_line = span_of("");
    size_t best = 0;
    for (size_t at = 0; at < top->sample_at + (top->sample.size > 0);) {
        hf_span line;
        table_record record;
        const unread_outcome outcome =
            top_next_record(top->text, reading->delimiter, &at, &line, &record);
        if (outcome == UNREAD_BAD) {
            continue;
        }
        if (outcome != UNREAD_WHOLE) {
            return outcome == UNREAD_END;
        }
        const bool covers_sample = top->sample.size > 0 && at > top->sample_at;
        if (covers_sample && top->name == NULL) {
            reading->row = record;
        } else if (covers_sample || header_rank(top, &record) > best) {
            best = header_rank(top, &record);
            header_line = line;
            reading->header = record;
            reading->header_end = at;
        }
    }
    drop_prose(top, header_line, reading);
    return true;
}

// Whether the sample could as well be a line of a plain list.
static bool may_be_plain(const list_top *top, const table_reading *reading) {
    const table_record *const row = &reading->row;
    // Tabs may indent a line, or part a pair.
    return top->plain && reading->header.count == 0 &&
           (reading->delimiter == '\t' ? row->count < 3 || row->cells[0].text.size == 0
                                       : cells_may_be_one_url(row, 0));
}

static size_t column_for(const list_top *top, const table_reading *reading,
                         check_message *message) {
    const size_t width =
        reading->header.count > reading->row.count ? reading->header.count : reading->row.count;
    if (top->name == NULL && top->number == 0) {
        return may_be_plain(top, reading)
                   ? 0
                   : columns_choose(&reading->header, &reading->row, message);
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

// Above URLs that start their lines, a line with a comma may be any sentence.
static bool header_vouches(const list_top *top, const table_reading *reading) {
    const hf_span name = record_cell(&reading->header, reading->column).text;
    return reading->column < reading->header.count &&
           (reading->column > 0 || top_is_told(top) || columns_naming(name) != NAMING_NONE ||
            columns_is_heading(name));
}

bool reading_make(const list_top *top, char delimiter, table_reading *reading) {
    reading->delimiter = delimiter;
    reading->header_doubted = false;
    reading->survey = (table_survey){0};
    if (!find_header_and_row(top, reading)) {
        return false;
    }
    reading->column = column_for(top, reading, &reading->complaint);
    if (reading->column == NO_COLUMN) {
        return true;
    }
    reading->known_width =
        header_vouches(top, reading) ? reading->header.count : reading->column + 1;
    // No URL holds a tab, and this delimiter may not occur at all.
    if (delimiter == '\t' || (reading->header.count < 2 && reading->row.count < 2)) {
        return true;
    }
    return survey_take(unread_after(top->text, reading->header_end), delimiter, reading->column,
                       reading->known_width, &reading->survey);
}

unsigned reading_merit(const list_top *top, const table_reading *reading) {
    const table_record *const header = &reading->header;
    const table_record *const row = &reading->row;
    if (top->name != NULL) {
        return (columns_find(header, top->name) != NO_COLUMN ? RECORD_MOST_CELLS : 0U) +
               (unsigned)header->count;
    }
    bool linked = false;
    for (size_t index = 0; index < row->count; index++) {
        linked = linked || shape_is_link(row->cells[index].text);
    }
    const bool named = columns_best_naming(header) >= NAMING_SYNONYM;
    const bool split =
        !may_be_plain(top, reading) ||
        (span_has(top->plain_url, reading->delimiter) && !survey_mostly_fits(&reading->survey));
    const bool is_table = header->count > 0 ? linked || named : linked && row->count > 1 && split;
    if (!top_is_told(top) && !is_table) {
        return 0;
    }
    const bool headless = header->count == 0 && row->count > 1;
    // From the strongest evidence to the weakest. No URL holds a tab.
    const bool evidence[] = {linked,
                             named,
                             header->count > 0,
                             header->count == row->count,
                             row->count > 1,
                             reading->delimiter == '\t' && row->count > 1,
                             headless && reading->survey.fitting == 0,
                             headless && reading->survey.closed > 0};
    unsigned merit = 1;
    for (size_t index = 0; index < COUNT_OF(evidence); index++) {
        merit = 2 * merit + evidence[index];
    }
    return merit;
}

// Some programs end each row with a delimiter, but not the header.
static bool is_padded(const table_reading *reading) {
    const table_survey *const survey = &reading->survey;
    return survey->padded == survey->rows && survey->narrowest > reading->header.count &&
           reading->column + 1 < reading->header.count &&
           (survey->rows >= FEWEST_PADDED_ROWS || survey_shows_cells(survey));
}

size_t reading_width(const list_top *top, const table_reading *reading) {
    const table_survey *const survey = &reading->survey;
    if (is_padded(reading)) {
        return survey->narrowest;
    }
    if (survey->narrowest == 0) {
        return reading->known_width > reading->header.count ? reading->known_width
                                                            : reading->header.count;
    }
    if (reading->column < reading->header.count) {
        return survey_mostly_fits(survey) ? reading->known_width : reading->header.count;
    }
    if (top_is_told(top) || survey_shows_cells(survey)) {
        return survey->narrowest;
    }
    const bool only_trailing = survey->fitting + survey->lone == survey->rows;
    return only_trailing || (survey->fitting > 0 && !top->plain) ? reading->known_width : 0;
}

bool reading_joins(const table_reading *reading) {
    const table_survey *const survey = &reading->survey;
    const bool unnamed_column = survey->fitting == 0 && survey->rows > 1 &&
                                survey->narrowest == survey->widest &&
                                survey->padded < survey->rows;
    return reading->column + 1 == reading->header.count && !unnamed_column;
}
