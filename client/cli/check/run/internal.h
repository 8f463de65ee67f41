// What the checker's files share. All of it needs the lock.
#ifndef CLI_CHECK_RUN_INTERNAL_H
#define CLI_CHECK_RUN_INTERNAL_H

#include "client/cli/check/run/checker.h"
#include "client/cli/check/run/cookies.h"
#include "client/cli/check/run/hosts.h"

#include <pthread.h>

enum {
    MOST_REDIRECTS = 20,
    // With this many names missing and none found, the fault is more likely the resolver's.
    SUSPICIOUS_NAMES = 5,
    PROBE_LINE = 0, // No line of a list has this number.
};

// One URL, from its first request to its row. Each attempt is one chain of redirects.
struct check_job {
    checker *run;
    spool_item item;
    check_host *home; // the URL's own
    check_host *at;   // where it runs or waits; NULL once it is withdrawn
    TAILQ_ENTRY(check_job) link;
    LIST_ENTRY(check_job) among_all;
    bool waiting;
    uint64_t started;
    bool use_get;
    bool use_http;
    check_finding over_https; // what made it `use_http`
    unsigned retries;

    hf_call call; // 0 between attempts
    // Cookies and credentials go by a host's exact name: a search domain can make `a.test` another
    // machine than `a.test.`.
    char *listed_name;
    char *hop_name; // NULL until the first redirect
    uint64_t origin;
    bool secure;
    cookie_jar cookies;
    bool withheld_cookie;                // so a repeat may be of our making
    uint64_t visits[MOST_REDIRECTS + 1]; // a hash of each URL and the cookies sent to it
    uint32_t allowed_ms;
    uint64_t held_since, held_for;
    bool left_origin;
    const check_finding *stopped; // why we ended the chain, or NULL
    bool downgraded;
    char url[];
};

struct checker {
    check_plan plan;
    pthread_mutex_t lock;
    int waker;
    uint64_t now;
    uint64_t next_tick; // when the caller will next look in, unless woken
    bool stopped;
    bool input_paused;
    int spool_error;

    check_outbox filling, taken;
    check_spool *spool;
    check_hosts hosts;
    LIST_HEAD(, check_job) jobs;
    uint64_t pending;
    unsigned job_count;
    unsigned running;
    unsigned window; // `concurrency`, less whatever our own trouble has taken off
    uint64_t eased_at;

    // Until some name resolves, URLs whose names were not found wait here for their verdict.
    spool_queue doubted;
    uint64_t missing_names[SUSPICIOUS_NAMES];
    unsigned missing_name_count;
    bool heard_empty_answer;
    bool a_name_resolved;
    // The names that resolve may all have had their rows in an earlier run. So one of those is
    // asked for, with no row, when a name fails. Only the caller's thread uses these.
    char *probe_url; // or NULL
    bool probe_lacks_scheme;
    bool probed;
};

uint64_t hash_more(uint64_t hash, hf_span bytes);

// checker.c
void checker_enter(checker *run); // Locks, and reads the clock.
void checker_leave(checker *run); // Starts what can start, and unlocks.
void checker_emit(checker *run, const check_row *row);
void checker_push(checker *run, spool_queue *queue, const spool_item *item);
void checker_enqueue(checker *run, const char *name, const spool_item *item);
// A job is at one host at a time: waiting for a slot there, and then running in it.
void job_arrive(check_job *job, check_host *host);
bool job_try_to_run(check_job *job);
void job_depart(check_job *job);
void job_forget_chain(check_job *job);
void job_free(check_job *job);

// attempt.c
// Sets `*request` even if the URL is refused.
hf_status request_for(const hf_request *model, const spool_item *item, bool use_http,
                      hf_request **request);
void attempt_start(check_job *job);
// Ends a waiting job's attempt, to be requeued, if its hop has been held for too long.
bool attempt_withdraw_if_late(check_job *job);

// conclude.c. `reply` is NULL if no call was made; then `url` is the one that would have been
// asked.
void attempt_conclude(check_job *job, check_finding finding, const hf_reply *reply,
                      const char *url);
// What the host has just shown that this attempt would find, or NULL.
const check_finding *host_foregone_finding(const check_job *job);

// resolver.c
// Takes back a `dead` that rests on an empty answer and cannot wait in `doubted`.
void learn_of_resolver(const check_job *job, const hf_reply *reply, check_finding *finding);
void probe_resolver_if_due(checker *run);
bool no_name_resolved(const checker *run);
bool resolver_looks_broken(const checker *run);
void settle_a_doubt(checker *run);

#endif
