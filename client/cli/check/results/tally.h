// What the rows add up to, in fixed memory.
#ifndef CLI_CHECK_TALLY_H
#define CLI_CHECK_TALLY_H

#include "client/cli/check/results/row.h"

enum {
    TIMELINE_SAMPLES = 120,
    TALLY_SLOTS = 16 * 1024,
    TALLY_MOST_LINKS = 1000,
    TALLY_LONGEST_URL = 1024,
};

// The rows done by the end of each step, which doubles as time passes. Only time in a run counts.
typedef struct {
    uint64_t elapsed_ms;
    uint64_t rows; // at `elapsed_ms`
    uint64_t samples[TIMELINE_SAMPLES];
} check_timeline;

typedef struct {
    uint32_t rows;
    uint32_t verdicts[VERDICT_COUNT];
    char name[84]; // in lower case, and cut to fit
} name_count;

typedef struct {
    bool inexact;               // There were too many names to follow, so counts are lower bounds.
    uint64_t keys[TALLY_SLOTS]; // 0 in a free slot
    uint32_t weights[TALLY_SLOTS]; // failures, with those of the names that it displaced
    name_count counts[TALLY_SLOTS];
} name_table;

// Its text is cut to fit. Its URLs lack their credentials, since a page gets passed around.
typedef struct {
    uint32_t line;
    uint16_t status;
    char url[TALLY_LONGEST_URL + 1];
    char final_url[TALLY_LONGEST_URL + 1];
    char reason[ROW_LONGEST_REASON + 1];
    char message[256];
} dead_link;

// Start it as zeros. Most of it is touched only as it fills.
typedef struct {
    uint64_t rows;
    uint64_t resumed; // Of those, the rows that earlier runs wrote.
    uint64_t verdicts[VERDICT_COUNT];
    uint64_t redirected;
    uint64_t downgraded;
    check_timeline timeline;
    name_table reasons; // of rows that are not alive
    bool for_page;      // Set it to have the rest filled.
    name_table hosts;
    size_t link_count;
    dead_link links[TALLY_MOST_LINKS];
    const dead_link *links_by_line[TALLY_MOST_LINKS];
} check_tally;

void tally_add(check_tally *tally, const check_row *row);

// Lists the names that have rows of this verdict, or with VERDICT_ALIVE of any other, those with
// the most first. Returns their count.
size_t tally_rank(const name_table *table, check_verdict by, const name_count *ranked[TALLY_SLOTS]);

uint64_t timeline_step_ms(uint64_t elapsed_ms);
size_t timeline_count(const check_timeline *timeline);

// Spreads the new rows evenly over the time since the last call.
void timeline_advance(check_timeline *timeline, uint64_t elapsed_ms, uint64_t rows);

#endif
