#include "client/cli/check/list/survey.h"

#include "client/cli/check/list/cells.h"
#include "client/cli/check/list/list.h"
#include "client/cli/check/list/shape.h"
#include "client/cli/check/list/top.h"
#include "client/cli/check/text/span.h"

#include <ctype.h>

enum {
    FEWEST_SEPARATE = 3,
};

// A URL seldom goes on with a delimiter after a slash, with a bare delimiter, or with one and then
// several words. A blank right after the delimiter says nothing: "Washington, D.C.".
static bool likely_ends(hf_span url, hf_span next) {
    return span_ends(url, '/') || next.size == 0 ||
           (span_has(next, ' ') && next.bytes == url.bytes + url.size + 1);
}

static bool starts_with(hf_span text, int (*is_kind)(int)) {
    return text.size > 0 && is_kind((uint8_t)text.bytes[0]);
}

// Whether the next cells look like the ways in which real URLs go on after a delimiter.
static bool resembles_one_url(const table_record *row, size_t column) {
    const hf_span url = row->cells[column].text;
    const hf_span next = record_cell(row, column + 1).text;
    const hf_span piece = span_last_piece(url, "/=@:");
    if (likely_ends(url, next) || shape_ends_as_file(url)) {
        return false;
    }
    // ?ids=1,2 and /@52.5,13.4
    const bool lists_values = !span_ends(span_first(url, url.size - piece.size), '/') &&
                              starts_with(piece, isdigit) == starts_with(next, isdigit);
    // /w_1,h_2/a and /a;id=1 and /Paris,_Texas
    const bool has_syntax = span_find_any(next, "/=&%+") < next.size || span_starts(next, "_") ||
                            (span_has(piece, '_') && span_has(next, '_'));
    // /Paris, Texas
    const bool is_name = starts_with(piece, isupper) && starts_with(next, isupper);
    // /0,1518,7.html
    const hf_span last = row->cells[row->count - 1].text;
    return lists_values || has_syntax || is_name ||
           (shape_ends_as_file(last) && !shape_is_host(last));
}

static void count_row(const table_record *row, size_t column, size_t width, table_survey *survey) {
    const table_cell url = record_cell(row, column);
    const text_shape shape = shape_of(url.text);
    if (shape == SHAPE_OTHER || shape == SHAPE_FOREIGN) {
        return;
    }
    survey->rows++;
    if (row->count <= width) {
        survey->fitting++;
        return;
    }
    if (survey->narrowest == 0 || row->count < survey->narrowest) {
        survey->narrowest = row->count;
        survey->agreeing = survey->separate = 0;
    }
    survey->widest = row->count > survey->widest ? row->count : survey->widest;
    const table_cell next = record_cell(row, column + 1);
    survey->closed +=
        cells_close_url(row, column) || (!span_has(url.text, '=') && shape_is_url(next.text));
    survey->likely += likely_ends(url.text, next.text);
    if (row->count == survey->narrowest) {
        survey->agreeing++;
        survey->separate += !resembles_one_url(row, column);
    }
    survey->padded += row->cells[row->count - 1].text.size == 0;
    survey->lone += record_filled(row, column + 1) == 0;
}

bool survey_take(unread_text text, char delimiter, size_t column, size_t width,
                 table_survey *survey) {
    *survey = (table_survey){0};
    for (size_t at = 0, count = 0; count < TOP_MOST_LINES && at < LIST_LONGEST_LINE; count++) {
        hf_span line;
        table_record row;
        const unread_outcome outcome = top_next_record(text, delimiter, &at, &line, &row);
        if (outcome == UNREAD_MORE || outcome == UNREAD_END) {
            return outcome == UNREAD_END;
        }
        if (outcome == UNREAD_BAD) {
            continue;
        }
        if (!shape_is_link(record_cell(&row, column).text) && top_is_header(line)) {
            *survey = (table_survey){0}; // Those were titles.
            break;
        }
        count_row(&row, column, width, survey);
        // One narrow row after a wide one may only lack a cell.
        if (survey->rows > 0 && survey->rows != 2 && survey_mostly_fits(survey)) {
            break;
        }
    }
    return true;
}

bool survey_mostly_fits(const table_survey *survey) {
    return 2 * survey->fitting >= survey->rows;
}

bool survey_agrees(const table_survey *survey) {
    return 4 * survey->agreeing >= 3 * survey->rows && survey->separate >= FEWEST_SEPARATE &&
           2 * survey->separate >= survey->agreeing;
}

bool survey_shows_cells(const table_survey *survey) {
    return survey_agrees(survey) ||
           (survey->fitting == 0 && (survey->closed > 0 || survey->likely > 1));
}
