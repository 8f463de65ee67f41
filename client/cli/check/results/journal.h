// Where rows go. A regular file is also the journal of its run: however the run ends, a later one
// can resume it. Standard output, a pipe or a device just gets the rows.
//
// Call interrupt_init first, so that a limit on file size is a failed write rather than a signal.
#ifndef CLI_CHECK_JOURNAL_H
#define CLI_CHECK_JOURNAL_H

#include "client/cli/check/list/list.h"
#include "client/cli/check/message.h"
#include "client/cli/check/results/tally.h"

#define STATE_SUFFIX ".resume"

typedef enum {
    JOURNAL_NEW,       // Refuse a file that holds anything.
    JOURNAL_OVERWRITE, // --overwrite
    JOURNAL_RESUME,    // --resume. With no file yet, it starts one.
} journal_mode;

// Its strings must outlive the journal.
typedef struct {
    const char *path; // NULL or "-" for standard output
    row_format format;
    journal_mode mode;
    int input;             // the list, open and not yet read; it stays the caller's
    const char *list_name; // as in list_options
    bool (*is_invalid)(const list_item *item); // Whether its row would be `invalid`.
    const char *page_path;                     // --html, or NULL.
    row_observer earlier_rows; // journal_open shows it each row that it resumes from.
    // These decide which rows belong, so a resumed run must have the same.
    uint32_t shard;       // from 1
    uint32_t shard_count; // 0 or 1 for the whole list
    const char *column;
    bool recheck;
} journal_options;

typedef struct check_journal check_journal;

// Whether rows sent there can be resumed. Not in standard output (NULL or "-"), a pipe, a device or
// a name such as /dev/fd/3, with no room beside it.
bool file_is_journal(const char *path);

// Or NULL, with a message, and no row lost. To resume from a pipe, it first copies all of that to a
// file, to which `options->input` then refers. So ask what kind of file it is afterwards.
HF_MUST_USE check_journal *journal_open(const journal_options *options, check_message *message);

// Whether an earlier run wrote this item's row. Ask once for each item, in the list's order.
bool journal_is_done(check_journal *journal, const list_item *item);

// Buffers the row, and counts it. A failed write shows at the next flush.
void journal_add(check_journal *journal, const check_row *row);

// Call it at least once a second, and once after the last row; more often makes a finer chart.
// `run_ms` counts from the start of this run. On false, stop and exit with 2.
HF_MUST_USE bool journal_flush(check_journal *journal, uint64_t run_ms, check_message *message);

const check_tally *journal_tally(const check_journal *journal); // with the rows of earlier runs

// Flushes, waits for the disk, unlocks and frees, whatever it returns.
HF_MUST_USE bool journal_close(check_journal *journal, check_message *message);

#endif
