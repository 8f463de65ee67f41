// Checks URLs: each host politely, and no host in another's way.
//
// Calls are made, and the next ones started, on the group's threads. Rows go to the caller's thread
// through an outbox, so that a write that blocks holds no lock and stalls no call.
#ifndef CLI_CHECK_RUN_CHECKER_H
#define CLI_CHECK_RUN_CHECKER_H

#include "client/cli/check/results/row.h"
#include "client/cli/check/run/spool.h"
#include "client/cli/check/scopes.h"

typedef struct {
    hf_group *group;
    const check_scope *scopes;
    hf_call_options call; // The callbacks and the options on redirects are the checker's to set.

    unsigned concurrency;
    unsigned per_host;
    unsigned per_host_delay_ms;
    unsigned retries;
    bool get_only;
    uint32_t shard, shard_count; // The first is 1.
} check_plan;

typedef struct {
    uint64_t pending; // URLs that are added and have no row yet
    bool wants_urls;
    bool resolver_looks_broken;
    int spool_error; // an errno, after which nothing more starts; or 0
    int wait_ms;     // at most, before the next checker_tick
    int waker;       // readable if that should come sooner
} checker_state;

typedef struct checker checker;

// Returns NULL if it has no descriptor: see errno. It lasts as long as the process.
checker *checker_new(const check_plan *plan);

// A URL that the library refuses is not added, and neither is one that is not `*in_shard`.
HF_MUST_USE hf_status checker_add(checker *run, spool_item item, bool *in_shard);
// Shows the checker an earlier run's row. One host that answered then is kept, to test the resolver
// with.
void checker_recall(void *context, const check_row *row);
// Shows `rows` those since the last tick. Call it after adding URLs, and once after hf_group_free.
checker_state checker_tick(checker *run, row_observer rows);
// Starts nothing more. Calls that are then cancelled get no row.
void checker_stop(checker *run);

#endif
