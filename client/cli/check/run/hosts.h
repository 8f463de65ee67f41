// The hosts that have work, and whose turn it is. Times are milliseconds on a monotonic clock.
#ifndef CLI_CHECK_RUN_HOSTS_H
#define CLI_CHECK_RUN_HOSTS_H

#include "client/cli/check/run/spool.h"
#include "client/cli/check/run/verdict.h"

#include <sys/queue.h>

typedef struct check_job check_job;

// A dial that keeps failing. Its finding answers for the origin's other URLs for a moment.
typedef struct {
    uint64_t origin; // a hash of its scheme, host and port
    uint64_t until;
    unsigned failures;
    check_finding finding;
} host_outage;

typedef struct check_host {
    hf_span name; // as hosts_key gives it, and a NUL follows it
    spool_queue urls;
    TAILQ_HEAD(, check_job) waiting; // Begun jobs, which go before `urls`.
    unsigned running;
    unsigned references; // from jobs
    uint64_t not_before;
    uint64_t turn_started;

    host_outage outages[2]; // for http and https
    bool has_answered;
    unsigned throttles; // Pauses that it has asked for, with no success between them.
    uint64_t given_up_until;

    TAILQ_ENTRY(check_host) link;
    struct host_line *line; // the one that it stands in, or NULL
    unsigned alarms;        // that point to it
    uint64_t alarm_due;     // the earliest of them, or 0 if that is not known
} check_host;

TAILQ_HEAD(host_line, check_host);

typedef struct {
    uint64_t due;
    check_host *host;
} host_alarm;

typedef struct {
    void *tree;
    size_t count;
    unsigned per_host;
    struct host_line with_jobs; // Those that may start a waiting job now.
    struct host_line with_urls; // Those that may start a new one.
    host_alarm *alarms;         // a heap
    size_t alarm_count, alarm_capacity;
} check_hosts;

void hosts_init(check_hosts *hosts, unsigned per_host);
void hosts_free(check_hosts *hosts);

// What limits and shards go by: a final dot does not make another host.
hf_span hosts_key(const char *name);

bool needs_no_resolver(const char *name);

// Finds or makes it. Pass it to hosts_update before the lock is released.
check_host *hosts_get(check_hosts *hosts, const char *name);

bool hosts_may_start(const check_hosts *hosts, const check_host *host, uint64_t now);

// After any change: puts the host in the right line, sets its alarm, or frees it if nothing is
// left. `keeps_turn` puts it at the front, so that its open connection is used again.
void hosts_update(check_hosts *hosts, check_host *host, uint64_t now, bool keeps_turn);

// Wakes those whose pause is over. Returns when the next is, or UINT64_MAX.
uint64_t hosts_wake(check_hosts *hosts, uint64_t now);

#endif
