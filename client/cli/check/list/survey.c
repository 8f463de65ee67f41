#include "client/cli/check/list/survey.h"

#include "client/cli/check/list/cells.h"
#include "client/cli/check/list/list.h"
#include "client/cli/check/list/shape.h"
#include "client/cli/check/list/top.h"
#include "client/cli/check/text/span.h"

// A URL seldom goes on with a delimiter after a slash, with a bare delimiter, or with one and then
// several words. A blank right after the delimiter says nothing: "Washington, D.C.".
static bool likely_ends(table_cell url, table_cell next) {
    return span_ends(url.text, '/') || next.text.size == 0 ||
           (span_has(next.text, ' ') && next.text.bytes == url.text.bytes + url.text.size + 1);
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
    }
    survey->widest = row->count > survey->widest ? row->count : survey->widest;
    const table_cell next = record_cell(row, column + 1);
    survey->closed +=
        cells_close_url(row, column) || (!span_has(url.text, '=') && shape_is_url(next.text));
    survey->likely += likely_ends(url, next);
    survey->padded += row->cells[row->count - 1].text.size == 0;
    survey->lone += record_filled(row, column + 1) == 0;
}

bool survey_take(unread_text text, char delimiter, size_t column, size_t width,
                 table_survey *survey) {
    *survey = (table_survey){0};
    for (size_t at = 0, count = 0; count < TOP_MOST_LINES && at < LIST_LONGEST_LINE; count++) {
        const unread_text rest = unread_after(text, at);
        hf_span line;
        unread_outcome outcome = unread_line(rest, LIST_LONGEST_LINE, &line);
        if (outcome != UNREAD_WHOLE) {
            return outcome != UNREAD_MORE;
        }
        table_record row;
        outcome = top_ignores(span_trim(line)) ? UNREAD_BAD : unread_record(rest, delimiter, &row);
        if (outcome == UNREAD_MORE) {
            return false;
        }
        at += outcome == UNREAD_WHOLE ? row.size : line.size + 1;
        if (outcome != UNREAD_WHOLE) {
            continue;
        }
        if (!shape_is_link(record_cell(&row, column).text) && top_is_header(span_trim(line))) {
            *survey = (table_survey){0}; // Those were titles.
            break;
        }
        count_row(&row, column, width, survey);
        if (survey->rows > 0 && survey_mostly_fits(survey)) {
            break;
        }
    }
    return true;
}

bool survey_mostly_fits(const table_survey *survey) {
    return 2 * survey->fitting >= survey->rows;
}

bool survey_shows_cells(const table_survey *survey) {
    return survey->fitting == 0 && (survey->closed > 0 || survey->likely > 1);
}
