/* Times several contenders on the same work, interleaved in one process. */
#ifndef TESTS_BENCH_PARSER_RACE_H
#define TESTS_BENCH_PARSER_RACE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    char *bytes;
    size_t size;
} item;

/* Items back to back in `bytes`. A round visits them as `order` lists them, some more than once. */
typedef struct {
    char *bytes;
    size_t size;
    size_t count;
    item *order;
    size_t visits;
    size_t passes; /* Visits to each item. */
    size_t piece;  /* How many new bytes of a head each call gets; 0 for all. */
    bool requests;
    uint64_t expected; /* What every contender must tally over one round. */
} workload;

/* One round: every visit. Returns a tally of what it parsed, so that no work can be skipped. */
typedef uint64_t contender_round(const workload *work, int variant);

typedef struct {
    const char *name;
    contender_round *round;
    int variant;
    double nanoseconds; /* For one round: the best seen. */
} contender;

/* Each round has a fresh shuffle and a fresh copy of the bytes, the same for all contenders. */
void race(workload *work, contender *contenders, size_t count);

double now_in_nanoseconds(void);

/* A row for tests/bench/table. The name of `ours`, if it has one, extends the workload's. */
void print_row(const char *workload_name, const contender *ours, const contender *peer,
               size_t units, const char *unit);

#endif
