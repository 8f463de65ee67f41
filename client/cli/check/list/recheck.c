#include "client/cli/check/list/recheck.h"

#include <inttypes.h>

list_event recheck_read(recheck_state *state, recheck_line line, char *room, check_row *row,
                        check_message *message) {
    if (line.text.size == 0) {
        return LIST_MORE;
    }
    if (!state->format_known && !row_format_detect(line.text, room, &state->format)) {
        message_set(message,
                    "--recheck needs a result file as hardframe check wrote it; this is "
                    "another kind of file, or one that a spreadsheet or an editor has changed");
        return LIST_FAILED;
    }
    state->format_known = true;
    const row_outcome outcome = row_read(line.text, state->format, room, row);
    if (outcome == ROW_DAMAGED) {
        message_set(message, "line %" PRIu64 " %s", line.number,
                    line.torn
                        ? "is cut short and is left out; --resume finishes the run that wrote it"
                        : "is not a result row as hardframe check writes it");
        return line.torn ? LIST_NOTICE : LIST_FAILED;
    }
    if (outcome == ROW_HEADER || row->verdict != VERDICT_UNKNOWN) {
        return LIST_MORE;
    }
    if (!line_set_add(&state->seen, row->line)) {
        message_set(message,
                    "line %" PRIu64 " is a second row for line %" PRIu32
                    " of the list; recheck the results of one run at a time",
                    line.number, row->line);
        return LIST_FAILED;
    }
    return LIST_ITEM;
}
