// Starts each job in its turn, and acts on what its call finds. All of it needs the lock.
#include "client/cli/check/run/checker.h"

#include "client/cli/check/run/conclude.h"
#include "client/cli/clock.h"
#include "client/cli/options.h"
#include "client/cli/span.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/eventfd.h>

enum {
    MOST_HOSTS = 24576,
    // Reading stops with this many URLs in hand, unless none of them can start.
    READ_AHEAD = 262144,
    // Jobs that wait for another host, on top of those that run.
    MOST_WAITING_JOBS = 2048,
    STEPS_PER_LOCK = 512,
    // Bytes of rows at which the caller is woken, and at which it has fallen behind.
    OUTBOX_READY = 64 * 1024,
    OUTBOX_FULL = 1024 * 1024,
    EASE_MS = 200,
};

typedef struct check_job {
    host_visit visit; // First, so that a visit leads to its job.
    checker *run;
    check_host *home;
    check_trial trial;
    hf_call call;           // 0 between attempts
    check_finding foregone; // Set to end a chain at a hop that is not to be asked.
    char url[];
} check_job;

typedef struct posted_row {
    STAILQ_ENTRY(posted_row) link;
    check_row row; // Its text follows.
} posted_row;

struct checker {
    check_plan plan;
    pthread_mutex_t lock;
    int waker;
    uint64_t next_tick; // when the caller will next look in, unless woken
    bool stopped;

    STAILQ_HEAD(posted_rows, posted_row) outbox;
    size_t outbox_size;
    check_hosts hosts;
    unsigned job_count;
    uint64_t pending;
    uint64_t eased_at;
    uint32_t looks;
    // A name that should resolve. While it does, "no such name" for another is believed.
    hf_request *witness;
    enum {
        WITNESS_ASSUMED,
        WITNESS_RECALLED,
        WITNESS_PROVEN
    } witness_source;
    bool resolver_looks_broken;
};

static void enter(checker *run) {
    pthread_mutex_lock(&run->lock);
    run->hosts.now = now_ms();
}

static void note_witness(checker *run, const hf_reply *reply) {
    if (reply->progress.named_by_dns) {
        need_memory(hf_request_set_url(run->witness, hf_string(reply->url)));
        run->witness_source = WITNESS_PROVEN;
    }
}

static check_job *job_from_spool(checker *run, check_host *host) {
    spool_item item;
    if (!spool_pop(run->hosts.spool, &host->urls, &item)) {
        return NULL;
    }
    check_job *const job = allocated(calloc(1, sizeof *job + item.url.size));
    item.url.bytes = memcpy(job->url, item.url.bytes, item.url.size);
    if (item.parks + item.retries == 0) {
        item.started_ms = (uint32_t)run->hosts.now;
    }
    item.use_get |= run->plan.get_only || host->wants_get;
    job->trial.item = item;
    job->run = run;
    job->home = host;
    host->references++;
    run->job_count++;
    hosts_arrive(&job->visit, host, false);
    return job;
}

static void emit_row(const check_job *job, const check_finding *finding, const char *message) {
    checker *const run = job->run;
    const check_trial *const trial = &job->trial;
    run->resolver_looks_broken |=
        finding->phase == HF_CALL_RESOLVING &&
        (run->witness_source != WITNESS_PROVEN || strcmp(finding->reason, REASON_RESOLVER) == 0);
    run->pending--;
    const hf_span url = trial->item.url;
    const char *const final_url = hf_request_url(trial->chain.latest);
    message = finding->message != NULL ? finding->message : message;
    const size_t size = sizeof(posted_row) + url.size + strlen(final_url) + strlen(message) + 2;
    posted_row *const posted = allocated(malloc(size));
    char *const second = mempcpy(posted + 1, url.bytes, url.size);
    char *const third = stpcpy(second, final_url) + 1;
    stpcpy(third, message);
    posted->row = (check_row){
        .line = trial->item.line,
        .url = {(const char *)(posted + 1), url.size},
        .verdict = finding->verdict,
        .status = finding->status,
        .reason = hf_string(finding->reason),
        .final_url = hf_string(second),
        .redirects = trial->chain.redirects,
        .ms = (uint32_t)run->hosts.now - trial->item.started_ms,
        .downgraded = trial->chain.downgraded,
        .message = hf_string(third),
    };
    STAILQ_INSERT_TAIL(&run->outbox, posted, link);
    run->outbox_size += size;
}

static void go_on(check_job *job, next_step step) {
    check_hosts *const hosts = &job->run->hosts;
    check_host *const home = job->home;
    if (job->visit.host != NULL) {
        hosts_depart(hosts, &job->visit);
    }
    if (step == NEXT_ATTEMPT) {
        hosts_arrive(&job->visit, home, job->trial.look != LOOK_USUAL);
    } else {
        if (step == NEXT_PARK) {
            hosts_park(hosts, home, &job->trial.item);
        }
        home->references--;
        job->run->job_count--;
        chain_clear(&job->trial.chain);
        free(job);
    }
    hosts_update(hosts, home, step == NEXT_ATTEMPT);
}

static void act_on(check_job *job, check_finding finding, const char *message) {
    const next_step step = conclude(&job->trial, &finding, job->run->plan.retries);
    if (step == NEXT_ROW) {
        emit_row(job, &finding, message);
    }
    go_on(job, step);
}

// Our own trouble halves the number of requests at once, which each later answer raises by one.
static void adjust_window(checker *run, const check_finding *finding) {
    check_hosts *const hosts = &run->hosts;
    if (finding->cause == CAUSE_OURS) {
        run->eased_at = hosts->now;
        hosts->window = hosts->running / 2 < hosts->window ? hosts->running / 2 + 1 : hosts->window;
    } else if (hosts->window < run->plan.concurrency && hosts->now >= run->eased_at + EASE_MS) {
        hosts->window++;
    }
}

// Whether the origin of the chain's latest request is not to be asked.
static bool is_foregone(check_job *job) {
    const check_finding *const found = origins_foregone(
        job->visit.host->origins, hf_request_url(job->trial.chain.latest), job->run->hosts.now);
    job->foregone = found != NULL ? *found : (check_finding){0};
    return found != NULL;
}

// Returns false if the job must wait for its turn.
static bool take_slot(check_job *job) {
    check_hosts *const hosts = &job->run->hosts;
    check_trial *const trial = &job->trial;
    if (!hosts_try_to_run(hosts, &job->visit)) {
        return false;
    }
    trial->asked_at = hosts->now;
    const char *const url = hf_request_url(trial->chain.latest);
    if (origins_note_start(job->visit.host->origins, url, hosts->now) && job->call == 0 &&
        trial->look == LOOK_USUAL) {
        trial->look = LOOK_FRESH;
    }
    return true;
}

static void leave(checker *run);

// The chain gives up its slot at one host, and takes or waits for one at the next.
static hf_hop_choice on_redirect(void *context, const hf_reply *redirect, hf_hop *hop) {
    check_job *const job = context;
    checker *const run = job->run;
    check_chain *const chain = &job->trial.chain;
    chain_follow(chain, run->plan.scopes, redirect, hop);
    enter(run);
    note_witness(run, redirect);
    // An origin that only redirects to itself has not yet shown that it answers.
    const bool stays =
        span_equals(origin_of(redirect->url), origin_of(hf_request_url(chain->latest)));
    if (!stays) {
        origins_note_answer(&job->visit.host->origins, redirect->url);
    }
    hosts_depart(&run->hosts, &job->visit);
    hosts_arrive(&job->visit, hosts_get(&run->hosts, hf_request_host(chain->latest)),
                 job->trial.look != LOOK_USUAL); // A second look spares the others their turns.
    // A server may relent, so the GET goes round a loop for as long as a browser would.
    hf_hop_choice choice = HF_HOP_STOP;
    if ((!stays && is_foregone(job)) || (chain->repeats && !job->trial.item.use_get)) {
        hosts_depart(&run->hosts, &job->visit);
    } else {
        choice = take_slot(job) ? HF_HOP_FOLLOW : HF_HOP_PAUSE;
    }
    leave(run);
    return choice;
}

static hf_flow on_head(void *context, const hf_reply *reply) {
    (void)context, (void)reply;
    return HF_FLOW_DISCARD;
}

static void take_reply(check_job *job, const hf_reply *reply) {
    checker *const run = job->run;
    check_trial *const trial = &job->trial;
    note_witness(run, reply);
    if (trial->look == LOOK_AT_RESOLVER) {
        trial->look = reply->progress.named_by_dns ? LOOK_VOUCHED : LOOK_DOUBTED;
        go_on(job, NEXT_ATTEMPT);
        return;
    }
    if (job->foregone.foregone) {
        act_on(job, job->foregone, "");
        return;
    }
    check_finding finding = finding_of(reply, &trial->chain);
    adjust_window(run, &finding);
    if (job->visit.host == NULL || learn(trial, &finding, job->visit.host, run->hosts.now)) {
        act_on(job, finding, reply->message);
    } else {
        trial->look++;
        go_on(job, NEXT_ATTEMPT);
    }
}

static void on_done(void *context, const hf_reply *reply) {
    check_job *const job = context;
    checker *const run = job->run;
    enter(run);
    job->call = 0;
    if (reply->error != HF_ERROR_CANCELLED || job->foregone.foregone) {
        take_reply(job, reply);
    } else {
        go_on(job, NEXT_ROW); // The run is stopping, so it ends without one.
    }
    leave(run);
}

static void submit(check_job *job) {
    checker *const run = job->run;
    const check_trial *const trial = &job->trial;
    hf_call_options options = run->plan.call;
    options.context = job;
    options.on_done = on_done;
    options.on_head = on_head;
    options.on_redirect = on_redirect;
    options.max_redirects = MOST_REDIRECTS;
    options.allow_downgrade = true;
    // Some servers send a body after HEAD, so no GET may follow one on its connection. A second
    // look shares nothing, not even the pool's pause after a failed dial.
    options.fresh_look_up = trial->look != LOOK_USUAL;
    options.pool_key = options.fresh_look_up ? ++run->looks << 1 | 1U << 31 : trial->item.use_get;
    options.look_up_only = trial->look == LOOK_AT_RESOLVER;
    options.proxy = options.look_up_only ? HF_NONE : options.proxy;
    const hf_request *const request = options.look_up_only ? run->witness : trial->chain.first;
    if (hf_group_submit(run->plan.group, request, &options, &job->call) != HF_OK) {
        take_reply(job, &(hf_reply){.error = HF_ERROR_RESOURCES, .message = "out of memory"});
    }
}

// The host has a free slot.
static void start_at(checker *run, check_host *host) {
    check_job *const job = TAILQ_EMPTY(&host->waiting) ? job_from_spool(run, host)
                                                       : (check_job *)TAILQ_FIRST(&host->waiting);
    if (job == NULL) {
        return;
    }
    if (job->call == 0) {
        chain_begin(&job->trial.chain, run->plan.scopes, &job->trial.item, job->trial.use_http);
        if (is_foregone(job)) {
            act_on(job, job->foregone, "");
        } else if (take_slot(job)) {
            submit(job);
        }
    } else if (is_foregone(job)) {
        hosts_depart(&run->hosts, &job->visit);
        hf_group_cancel(run->plan.group, job->call);
    } else if (take_slot(job)) {
        hf_group_resume(run->plan.group, job->call);
    }
}

static check_host *next_host(const checker *run) {
    const check_hosts *const hosts = &run->hosts;
    if (run->stopped || spool_error(hosts->spool) != 0 || run->outbox_size >= OUTBOX_FULL ||
        hosts->running >= hosts->window) {
        return NULL;
    }
    if (!TAILQ_EMPTY(&hosts->with_jobs)) {
        return TAILQ_FIRST(&hosts->with_jobs);
    }
    return run->job_count < run->plan.concurrency + MOST_WAITING_JOBS
               ? TAILQ_FIRST(&hosts->with_urls)
               : NULL;
}

// Returns when the caller's thread is next needed.
static uint64_t start_what_can(checker *run) {
    hosts_wake(&run->hosts);
    for (int step = 0; step < STEPS_PER_LOCK; step++) {
        check_host *const host = next_host(run);
        if (host == NULL) {
            return hosts_wake(&run->hosts);
        }
        start_at(run, host);
    }
    return run->hosts.now;
}

static bool wants_urls(const checker *run) {
    return run->hosts.count < MOST_HOSTS &&
           (run->pending < READ_AHEAD || TAILQ_EMPTY(&run->hosts.with_urls));
}

static void leave(checker *run) {
    uint64_t needed = start_what_can(run);
    if (run->pending == 0 || run->outbox_size >= OUTBOX_READY) {
        needed = run->hosts.now;
    }
    const bool wake = needed < run->next_tick;
    run->next_tick = wake ? 0 : run->next_tick;
    pthread_mutex_unlock(&run->lock);
    if (wake) {
        eventfd_write(run->waker, 1);
    }
}

checker *checker_new(const check_plan *plan) {
    const int waker = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    if (waker < 0) {
        return NULL;
    }
    checker *const run = allocated(calloc(1, sizeof *run));
    run->plan = *plan;
    run->waker = waker;
    pthread_mutex_init(&run->lock, NULL);
    hosts_init(&run->hosts, plan->concurrency, plan->per_host, plan->per_host_delay_ms);
    // Any resolver that reaches the Internet knows this one, so a list needs no live name.
    need_memory(
        hf_request_new(&run->witness, hf_string("HEAD"), hf_string("http://a.root-servers.net./")));
    STAILQ_INIT(&run->outbox);
    return run;
}

hf_status checker_add(checker *run, spool_item item, bool *in_shard) {
    const check_plan *const plan = &run->plan;
    hf_request *request = NULL;
    const hf_status status = request_for(plan->scopes->model, &item, false, &request);
    const char *const name = hf_request_host(request);
    *in_shard = status == HF_OK &&
                span_stable_hash(0, hosts_key(name)) % plan->shard_count == plan->shard - 1;
    if (*in_shard) {
        enter(run);
        run->pending++;
        check_host *const host = hosts_get(&run->hosts, name);
        spool_push(run->hosts.spool, &host->urls, &item);
        hosts_update(&run->hosts, host, false);
        pthread_mutex_unlock(&run->lock);
    }
    hf_request_free(request);
    return status;
}

void checker_recall(void *context, const check_row *row) {
    checker *const run = context;
    pthread_mutex_lock(&run->lock);
    if (run->witness_source == WITNESS_ASSUMED && row->status != 0 &&
        !span_is_local_or_address(span_host(row->final_url)) &&
        hf_request_set_url(run->witness, row->final_url) == HF_OK) {
        run->witness_source = WITNESS_RECALLED;
    }
    pthread_mutex_unlock(&run->lock);
}

checker_state checker_tick(checker *run, row_observer rows) {
    eventfd_read(run->waker, &(eventfd_t){0});
    enter(run);
    run->next_tick = start_what_can(run);
    run->next_tick = run->outbox_size >= OUTBOX_FULL ? run->hosts.now : run->next_tick;
    posted_row *next = STAILQ_FIRST(&run->outbox);
    STAILQ_INIT(&run->outbox);
    run->outbox_size = 0;
    const uint64_t wait = run->next_tick - run->hosts.now;
    const checker_state state = {
        .pending = run->pending,
        .waker = run->waker,
        .wants_urls = wants_urls(run),
        .resolver_looks_broken = run->resolver_looks_broken,
        .spool_error = spool_error(run->hosts.spool),
        .wait_ms = wait < INT32_MAX ? (int)wait : INT32_MAX,
    };
    pthread_mutex_unlock(&run->lock);
    while (next != NULL) {
        posted_row *const posted = next;
        next = STAILQ_NEXT(posted, link);
        rows.see(rows.context, &posted->row);
        free(posted);
    }
    return state;
}

void checker_stop(checker *run) {
    pthread_mutex_lock(&run->lock);
    run->stopped = true;
    pthread_mutex_unlock(&run->lock);
}
