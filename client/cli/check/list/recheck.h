// Picks the `unknown` rows from the lines of a result file.
#ifndef CLI_CHECK_RECHECK_H
#define CLI_CHECK_RECHECK_H

#include "client/cli/check/list/list.h"
#include "client/cli/check/results/line_set.h"
#include "client/cli/check/results/row.h"
#include "client/cli/check/text/message.h"

typedef struct {
    bool format_known;
    row_format format;
    line_set seen;
} recheck_state;

typedef struct {
    hf_span text; // trimmed
    uint64_t number;
    bool torn; // It ends the file, with no line feed.
} recheck_line;

// Gives LIST_ITEM with a row, LIST_NOTICE or LIST_FAILED with a message, or LIST_MORE for a line to
// pass over. `room` is as for row_read.
list_event recheck_read(recheck_state *state, recheck_line line, char *room, check_row *row,
                        check_message *message);

#endif
