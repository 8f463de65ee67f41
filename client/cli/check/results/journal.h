// Where rows go. A regular file is also the journal of its run: however the run ends, a later one
// can resume it. Standard output, a pipe or a device just gets the rows.
//
// Call interrupt_init first, so that a limit on file size is a failed write rather than a signal.
#ifndef CLI_CHECK_JOURNAL_H
#define CLI_CHECK_JOURNAL_H

#include "client/cli/check/results/findings.h"
#include "client/cli/check/results/tally.h"
#include "client/cli/check/text/message.h"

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
    int input;                 // the list, open and not yet read; it stays the caller's
    const char *page_path;     // --html, or NULL.
    row_observer earlier_rows; // journal_open shows it each row that it resumes from.
    // These decide which rows belong, so a resumed run must have the same.
    uint32_t shard;       // from 1
    uint32_t shard_count; // 0 or 1 for the whole list
    const char *column;
    bool recheck;
} journal_options;

typedef struct check_journal check_journal;

// Or NULL, with a message, and no row lost. It reads a list that is a file once, for its
// fingerprint. To resume from a pipe, it first copies all of that to an unnamed file beside the
// results, and `options->input` then refers to the copy. So ask what kind of file it is afterwards.
HF_MUST_USE check_journal *journal_open(const journal_options *options, check_message *message);

// Pass it the result of each read of the list, before list_feed; a size of 0 is the end. This is
// how a pipe gets its fingerprint. After Ctrl-C, which ends the pipe's writer too, an end is not
// the list's: pass it neither here nor to list_end.
void journal_note_input(check_journal *journal, const char *bytes, size_t size);

// Whether an earlier run wrote this line's row: then skip the item, valid or not.
bool journal_is_done(const check_journal *journal, uint32_t line);

// Buffers the row, and counts it. A failed write shows at the next flush.
void journal_add(check_journal *journal, const check_row *row);

// Call it at least once a second, and once after the last row; more often makes a finer chart.
// `run_ms` counts from the start of this run. On false, stop and exit with 2.
HF_MUST_USE bool journal_flush(check_journal *journal, uint64_t run_ms, check_message *message);

// Both include the rows of earlier runs. The findings are NULL without `page_path`.
const check_tally *journal_tally(const check_journal *journal);
const check_findings *journal_findings(const check_journal *journal);

// Flushes, waits for the disk, unlocks and frees, whatever it returns.
HF_MUST_USE bool journal_close(check_journal *journal, check_message *message);

#endif
