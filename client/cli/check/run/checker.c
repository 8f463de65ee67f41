// Which job runs next.
#include "client/cli/check/run/internal.h"
#include "client/cli/clock.h"
#include "client/cli/options.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

enum {
    MOST_HOSTS = 32768,
    // Reading stops with this many URLs in hand, unless none of them can start.
    READ_AHEAD = 262144,
    // Jobs that wait for another host, on top of those that run.
    MOST_WAITING_JOBS = 2048,
    TURN_MS = 1000, // A host keeps its slots this long while others wait.
    STEPS_PER_LOCK = 512,
    // Bytes of rows at which the caller is woken, and at which it has fallen behind.
    OUTBOX_READY = 64 * 1024,
    OUTBOX_FULL = 1024 * 1024,
};

uint64_t hash_more(uint64_t hash, hf_span bytes) {
    for (size_t index = 0; index < bytes.size; index++) {
        hash = (hash ^ (uint8_t)bytes.bytes[index]) * 0x9E3779B97F4A7C15;
        hash ^= hash >> 29;
    }
    return hash;
}

checker *checker_new(const check_plan *plan) {
    const int waker = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (waker < 0) {
        return NULL;
    }
    checker *const run = allocated(calloc(1, sizeof *run));
    run->plan = *plan;
    run->waker = waker;
    run->spool = spool_new();
    run->window = plan->concurrency;
    pthread_mutex_init(&run->lock, NULL);
    hosts_init(&run->hosts, plan->per_host);
    LIST_INIT(&run->jobs);
    return run;
}

void checker_free(checker *run) {
    if (run == NULL) {
        return;
    }
    for (check_job *job = LIST_FIRST(&run->jobs), *next = NULL; job != NULL; job = next) {
        next = LIST_NEXT(job, among_all);
        job_forget_chain(job);
        free(job);
    }
    outbox_free(&run->filling);
    outbox_free(&run->taken);
    hosts_free(&run->hosts);
    spool_free(run->spool);
    free(run->probe_url);
    pthread_mutex_destroy(&run->lock);
    close(run->waker);
    free(run);
}

int checker_descriptor(const checker *run) {
    return run->waker;
}

void checker_enter(checker *run) {
    pthread_mutex_lock(&run->lock);
    run->now = now_ms();
}

void checker_emit(checker *run, const check_row *row) {
    run->pending--;
    outbox_add(&run->filling, row);
}

void checker_push(checker *run, spool_queue *queue, const spool_item *item) {
    if (run->spool_error == 0 && !spool_push(run->spool, queue, item)) {
        run->spool_error = errno;
    }
}

void job_arrive(check_job *job, check_host *host) {
    host->references++;
    job->at = host;
    job->waiting = true;
    TAILQ_INSERT_TAIL(&host->waiting, job, link);
}

bool job_try_to_run(check_job *job) {
    checker *const run = job->run;
    check_host *const host = job->at;
    const bool may = run->running < run->window && TAILQ_FIRST(&host->waiting) == job &&
                     hosts_may_start(&run->hosts, host, run->now);
    if (may) {
        TAILQ_REMOVE(&host->waiting, job, link);
        job->waiting = false;
        run->running++;
        host->running++;
        host->turn_started = host->turn_started != 0 ? host->turn_started : run->now;
        // The clock is in whole milliseconds, and the delay must not come out short.
        const unsigned delay = run->plan.per_host_delay_ms;
        host->not_before = delay > 0 ? run->now + delay + 1 : 0;
        if (host->line != NULL) { // To the back, so that slots spread over hosts.
            TAILQ_REMOVE(host->line, host, link);
            host->line = NULL;
        }
    }
    hosts_update(&run->hosts, host, run->now, false);
    return may;
}

void job_depart(check_job *job) {
    checker *const run = job->run;
    check_host *const host = job->at;
    if (job->waiting) {
        TAILQ_REMOVE(&host->waiting, job, link);
    } else {
        host->running--;
        run->running--;
    }
    const bool keeps_turn = !job->waiting && run->now < host->turn_started + TURN_MS;
    if (!keeps_turn && host->running == 0) {
        host->turn_started = 0;
    }
    job->at = NULL;
    host->references--;
    hosts_update(&run->hosts, host, run->now, keeps_turn);
}

void job_forget_chain(check_job *job) {
    cookies_free(&job->cookies);
    free(job->listed_name);
    free(job->hop_name);
    job->listed_name = NULL;
    job->hop_name = NULL;
}

void job_free(check_job *job) {
    checker *const run = job->run;
    job->home->references--;
    hosts_update(&run->hosts, job->home, run->now, false);
    LIST_REMOVE(job, among_all);
    run->job_count--;
    job_forget_chain(job);
    free(job);
}

static check_job *job_from_spool(checker *run, check_host *host) {
    spool_item item;
    if (!spool_pop(run->spool, &host->urls, &item)) {
        run->spool_error = errno;
        return NULL;
    }
    check_job *const job = allocated(calloc(1, sizeof *job + item.url.size + 1));
    job->run = run;
    job->item = item;
    job->item.url.bytes = memcpy(job->url, item.url.bytes, item.url.size);
    job->home = host;
    job->started = run->now;
    job->use_get = run->plan.get_only;
    host->references++;
    LIST_INSERT_HEAD(&run->jobs, job, among_all);
    run->job_count++;
    job_arrive(job, host);
    return job;
}

static bool may_go_on(const checker *run) {
    return !run->stopped && run->spool_error == 0 && run->filling.size < OUTBOX_FULL;
}

static check_host *next_host(const checker *run) {
    if (!may_go_on(run) || run->running >= run->window) {
        return NULL;
    }
    if (!TAILQ_EMPTY(&run->hosts.with_jobs)) {
        return TAILQ_FIRST(&run->hosts.with_jobs);
    }
    return run->job_count < run->plan.concurrency + MOST_WAITING_JOBS
               ? TAILQ_FIRST(&run->hosts.with_urls)
               : NULL;
}

static void start_at(checker *run, check_host *host) {
    check_job *const job =
        TAILQ_EMPTY(&host->waiting) ? job_from_spool(run, host) : TAILQ_FIRST(&host->waiting);
    if (job == NULL || attempt_withdraw_if_late(job) || !job_try_to_run(job)) {
        return;
    }
    if (job->call == 0) {
        attempt_start(job);
    } else {
        job->held_for += run->now - job->held_since;
        hf_group_resume(run->plan.group, job->call);
    }
}

static bool can_settle_doubts(const checker *run) {
    return run->doubted.count > 0 && run->a_name_resolved && may_go_on(run);
}

static bool wants_urls(const checker *run) {
    return run->hosts.count < MOST_HOSTS &&
           (run->pending - run->doubted.count < READ_AHEAD || TAILQ_EMPTY(&run->hosts.with_urls));
}

// Returns when the caller's thread is next needed.
static uint64_t start_what_can(checker *run) {
    hosts_wake(&run->hosts, run->now);
    for (int step = 0; step < STEPS_PER_LOCK; step++) {
        check_host *const host = next_host(run);
        if (host != NULL) {
            start_at(run, host);
        } else if (can_settle_doubts(run)) {
            settle_a_doubt(run);
        } else {
            return hosts_wake(&run->hosts, run->now);
        }
    }
    return run->now;
}

void checker_leave(checker *run) {
    uint64_t needed = start_what_can(run);
    // Reading resumes in bursts, not a line for each row.
    const bool room =
        run->hosts.count < MOST_HOSTS * 7 / 8 &&
        (run->pending - run->doubted.count < READ_AHEAD * 7 / 8 || run->running < run->window);
    if (run->pending == run->doubted.count || run->spool_error != 0 ||
        run->filling.size >= OUTBOX_READY || (run->input_paused && room && wants_urls(run))) {
        needed = run->now;
    }
    const bool wake = needed < run->next_tick;
    run->next_tick = wake ? 0 : run->next_tick;
    pthread_mutex_unlock(&run->lock);
    if (wake) {
        eventfd_write(run->waker, 1);
    }
}

void checker_enqueue(checker *run, const char *name, const spool_item *item) {
    run->pending++;
    check_host *const host = hosts_get(&run->hosts, name);
    checker_push(run, &host->urls, item);
    hosts_update(&run->hosts, host, run->now, false);
}

hf_status checker_add(checker *run, const spool_item *item, bool *in_shard) {
    const check_plan *const plan = &run->plan;
    hf_request *request = NULL;
    const hf_status status = request_for(plan->scopes->model, item, false, &request);
    const char *const name = hf_request_host(request);
    // Machines that share a list must agree on this hash.
    *in_shard =
        status == HF_OK && hash_more(0, hosts_key(name)) % plan->shard_count == plan->shard - 1;
    if (*in_shard) {
        checker_enter(run);
        checker_enqueue(run, name, item);
        pthread_mutex_unlock(&run->lock);
    }
    hf_request_free(request);
    return status;
}

checker_state checker_tick(checker *run, bool input_ended) {
    eventfd_t count = 0;
    eventfd_read(run->waker, &count);
    checker_enter(run);
    probe_resolver_if_due(run);
    run->next_tick = start_what_can(run);
    // With nothing else left, no name will resolve now.
    for (int step = 0; input_ended && run->pending > 0 && run->pending == run->doubted.count &&
                       may_go_on(run) && step < STEPS_PER_LOCK;
         step++) {
        settle_a_doubt(run);
        run->next_tick = run->now;
    }
    run->next_tick = run->filling.size >= OUTBOX_FULL ? run->now : run->next_tick;
    outbox_hand_over(&run->filling, &run->taken);
    const uint64_t wait = run->next_tick - run->now;
    const checker_state state = {
        .rows = &run->taken,
        .pending = run->pending,
        .wants_urls = wants_urls(run),
        .no_name_resolved = no_name_resolved(run),
        .resolver_looks_broken = resolver_looks_broken(run),
        .spool_error = run->spool_error,
        .wait_ms = wait < INT32_MAX ? (int)wait : -1,
    };
    run->input_paused = !state.wants_urls && !input_ended;
    pthread_mutex_unlock(&run->lock);
    return state;
}

void checker_stop(checker *run) {
    pthread_mutex_lock(&run->lock);
    run->stopped = true;
    pthread_mutex_unlock(&run->lock);
}
