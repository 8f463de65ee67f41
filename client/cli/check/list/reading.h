// The top of the input as a table, under one delimiter.
#ifndef CLI_CHECK_READING_H
#define CLI_CHECK_READING_H

#include "client/cli/check/list/survey.h"
#include "client/cli/check/list/top.h"
#include "client/cli/check/text/message.h"

typedef struct {
    char delimiter;
    size_t header_end;
    table_record header;
    bool header_doubted;     // A line above might be one, but does not match the row.
    table_record row;        // covers the sample
    size_t column;           // or NO_COLUMN
    check_message complaint; // why there is no column
    size_t known_width;      // what a header vouches for, or else up to the URL
    table_survey survey;     // against that width
} table_reading;

// Returns false if it needs more bytes.
bool reading_make(const list_top *top, char delimiter, table_reading *reading);

// How well this delimiter explains the top. Zero is not at all.
unsigned reading_merit(const list_top *top, const table_reading *reading);

// How many cells a row may have before the end of its URL is in doubt; or 0 if that is unknown.
size_t reading_width(const list_top *top, const table_reading *reading);

// A last column takes in a stray delimiter, unless every row has the same cells too many.
bool reading_joins(const table_reading *reading);

#endif
