// A delimiter after a URL may end its cell or be part of it, and one row cannot tell which. This
// counts what the first rows of a table show.
#ifndef CLI_CHECK_SURVEY_H
#define CLI_CHECK_SURVEY_H

#include "client/cli/check/list/unread.h"

// Only rows with a URL count. The fields after `fitting` are about the others, the wide rows.
typedef struct {
    size_t rows;
    size_t fitting;
    size_t narrowest;
    size_t widest;
    size_t closed;   // Its URL surely ends with its cell.
    size_t likely;   // It probably does.
    size_t agreeing; // It is among the narrowest.
    size_t separate; // It is, and does not look like one URL.
    size_t padded;   // Its last cell is empty.
    size_t lone;     // All cells after the URL are empty.
} table_survey;

// A row fits if it has at most `width` cells. The survey ends as soon as most do, so it reads ahead
// only if the first does not. Returns false if it needs more bytes.
bool survey_take(unread_text text, char delimiter, size_t column, size_t width,
                 table_survey *survey);

// At least half of the rows fit.
bool survey_mostly_fits(const table_survey *survey);

// Three rows in four have the same number of cells, and half of those do not look like one URL.
bool survey_agrees(const table_survey *survey);

// That, or no row fits and what follows the URLs is plainly other cells.
bool survey_shows_cells(const table_survey *survey);

#endif
