// What people look at: progress and a summary on standard error, and the page of --html.
#ifndef CLI_CHECK_REPORT_H
#define CLI_CHECK_REPORT_H

#include "client/cli/check/message.h"
#include "client/cli/check/results/tally.h"

#include <stdio.h>

check_message figure_count(uint64_t count);       // 1,234,567
check_message figure_rate(double per_second);     // 0.4 or 1,234
check_message figure_time(uint64_t milliseconds); // 2.5 s, 3 min 20 s or 2 h 05 min

// How far the list has been read, from which its length is estimated.
typedef struct {
    uint64_t urls;  // so far that belong in the results: this shard's, done earlier or not
    uint64_t bytes; // read so far
    uint64_t size;  // of the whole list; 0 for a pipe
    bool ended;
} progress_input;

// Start it with only `stream` set. The caller decides whether that is a terminal.
typedef struct {
    FILE *stream;
    bool drawn;
} check_progress;

// Call journal_flush before each of these. `finished` is false if URLs are left unchecked.
void progress_update(check_progress *progress, const check_tally *tally,
                     const progress_input *input);
check_message report_headline(const check_tally *tally, bool finished);
void progress_summary(FILE *stream, const check_tally *tally, bool finished);
HF_MUST_USE bool page_write(const char *path, const char *list_name, const check_tally *tally,
                            bool finished, check_message *message);

// Erases the line of progress. Call it before anything else is written to that terminal.
void progress_clear(check_progress *progress);

#endif
