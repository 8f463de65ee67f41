#include "client/cli/check/settings.h"

#include <glob.h>
#include <stdio.h>
#include <sys/param.h>
#include <sys/resource.h>

enum {
    OWN_DESCRIPTORS = 8,    // the results, the spool and so on
    THREAD_DESCRIPTORS = 8, // a client's event loop and resolver
    // Beyond those in use, connections wait for their host's next turn or next redirect.
    CONNECTIONS_PER_REQUEST = 4,
    FEWEST_CONNECTIONS = 64,
    IDLE_MS = 30000,
};

// Raises the limit, and returns how many more descriptors it allows.
static uint64_t free_descriptors(void) {
    struct rlimit limit = {RLIM_INFINITY, RLIM_INFINITY};
    getrlimit(RLIMIT_NOFILE, &limit);
    const struct rlimit raised = {limit.rlim_max, limit.rlim_max};
    const uint64_t most = setrlimit(RLIMIT_NOFILE, &raised) == 0 ? limit.rlim_max : limit.rlim_cur;
    glob_t open = {0};
    glob("/proc/self/fd/*", GLOB_NOSORT, NULL, &open);
    const uint64_t taken = MIN(open.gl_pathc, most);
    globfree(&open);
    return most - taken;
}

void capacity_fit(check_settings *settings) {
    check_plan *const plan = &settings->plan;
    const uint64_t limit = free_descriptors();
    const uint64_t threads = MAX(1, MIN(settings->threads, limit / 2 / THREAD_DESCRIPTORS));
    const uint64_t room = limit - MIN(limit, OWN_DESCRIPTORS + threads * THREAD_DESCRIPTORS);
    // A quarter is left for dials that race several addresses.
    const uint64_t connections =
        MIN(MAX(FEWEST_CONNECTIONS, (uint64_t)plan->concurrency * CONNECTIONS_PER_REQUEST),
            MAX(1, room - room / 4));
    const bool lowered = connections < plan->concurrency || threads < settings->threads;
    plan->concurrency = (unsigned)MIN(plan->concurrency, connections);
    settings->threads = (unsigned)threads;
    if (lowered && !settings->silent) {
        fprintf(stderr,
                "%s: only %u more files may be open (ulimit -n), so this run has --concurrency %u "
                "--threads %u\n",
                settings->command, (unsigned)limit, plan->concurrency, settings->threads);
    }

    hf_client_options *const client = &settings->network.client;
    client->max_connections = client->max_idle = (uint32_t)connections;
    client->max_connections_per_origin = client->max_idle_per_origin = plan->per_host;
    client->idle_timeout_ms = IDLE_MS + plan->per_host_delay_ms;
    // With a slow resolver, the last of a full window of new names then waits under a second.
    client->max_lookups = plan->concurrency > 1024 ? plan->concurrency / 16 : 0;
    // The checker bounds what waits, and the total deadline how long.
    client->max_waiters = client->max_waiters_per_origin = HF_UNLIMITED;
    client->acquire_timeout_ms = HF_UNLIMITED;
}
