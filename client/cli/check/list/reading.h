// The top of the input as a table, under one delimiter.
#ifndef CLI_CHECK_READING_H
#define CLI_CHECK_READING_H

#include "client/cli/check/list/top.h"

typedef struct {
    char delimiter;
    size_t header_end;
    table_record header;
    table_record row; // covers the sample
} table_reading;

// Returns false if it needs more bytes.
bool reading_make(const list_top *top, char delimiter, table_reading *reading);

// How well this delimiter explains the top. Zero is not at all.
unsigned reading_merit(const list_top *top, const table_reading *reading);

#endif
