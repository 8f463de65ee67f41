// The hosts that have work, and whose turn it is. Times are milliseconds on a monotonic clock.
#ifndef CLI_CHECK_RUN_HOSTS_H
#define CLI_CHECK_RUN_HOSTS_H

#include "client/cli/check/run/origins.h"
#include "client/cli/check/run/spool.h"

#include <sys/queue.h>

// A job is at one host at a time: waiting for a slot there, and then running in it.
typedef struct host_visit {
    struct check_host *host; // or NULL
    TAILQ_ENTRY(host_visit) link;
    bool waiting;
} host_visit;

typedef struct check_host {
    hf_span name; // as hosts_key gives it; first, as the tree's key
    spool_queue urls;
    spool_queue parked; // They join `urls` at `parked_until`.
    uint64_t parked_until;
    TAILQ_HEAD(, host_visit) waiting; // Begun jobs, which go before `urls`.
    unsigned running;
    unsigned references; // from jobs
    uint64_t not_before;
    uint64_t turn_started;
    bool wants_get;
    check_origins origins;
    uint64_t kept_until; // for its origins' sake, even with no work

    TAILQ_ENTRY(check_host) link;
    struct host_line *line; // the one that it stands in, or NULL
    uint64_t alarm;         // when it is next to be looked at, or 0
} check_host;

TAILQ_HEAD(host_line, check_host);

// Its user sets `now` before calling anything below.
typedef struct {
    uint64_t now;
    unsigned per_host;
    unsigned delay_ms;
    unsigned window; // how many may run on all hosts together
    unsigned running;
    check_spool *spool;
    void *tree;
    size_t count;
    struct host_line with_jobs; // Those that may start a waiting job now.
    struct host_line with_urls; // Those that may start a new one.
    void *alarms;               // a tree of the hosts that have one
} check_hosts;

void hosts_init(check_hosts *hosts, unsigned window, unsigned per_host, unsigned delay_ms);

// What limits and shards go by: a final dot does not make another host.
hf_span hosts_key(const char *name);

// Finds or makes it. Pass it to hosts_update before the lock is released.
check_host *hosts_get(check_hosts *hosts, const char *name);

// After any change: puts the host in the right line, sets its alarm, or frees it if nothing is
// left. `keeps_turn` puts it at the front, so that its open connection is used again.
void hosts_update(check_hosts *hosts, check_host *host, bool keeps_turn);

// Wakes those whose pause is over. Returns when the next is, or UINT64_MAX.
uint64_t hosts_wake(check_hosts *hosts);

// Sets the URL aside for at least SECOND_LOOK_MS.
void hosts_park(check_hosts *hosts, check_host *host, const spool_item *item);

// Follow an arrival with hosts_try_to_run or hosts_update.
void hosts_arrive(host_visit *visit, check_host *host, bool goes_first);
bool hosts_try_to_run(check_hosts *hosts, host_visit *visit);
void hosts_depart(check_hosts *hosts, host_visit *visit);

#endif
