// After an attempt: what it teaches about the host, and whether the URL gets its row or another
// try.
#include "client/cli/check/list/list.h"
#include "client/cli/check/run/internal.h"

#include <time.h>

enum {
    LONGEST_PAUSE_SECONDS = 60,
    THROTTLES_TO_GIVE_UP = 5,
    RETRY_PAUSE_MS = 500,
    OUTAGE_MS = 1000,
    // Failed dials in a row before they answer for other URLs. A host that has answered may only be
    // restarting.
    OUTAGE_FAILURES = 4,
    OUTAGE_FAILURES_IF_ANSWERED = 40,
    EASE_MS = 200,
    MOST_REQUEUES = 20,
};

static void pause_until(check_host *host, uint64_t time) {
    host->not_before = time > host->not_before ? time : host->not_before;
}

// Without this, a dead host with a million lines would take days.
const check_finding *host_foregone_finding(const check_job *job) {
    static const check_finding given_up = {
        .verdict = VERDICT_UNKNOWN, .reason = "rate-limited", .unreached = true};
    const check_host *const host = job->home;
    const host_outage *const outage = &host->outages[job->secure];
    if (job->run->now < host->given_up_until) {
        return &given_up;
    }
    const unsigned enough = host->has_answered ? OUTAGE_FAILURES_IF_ANSWERED : OUTAGE_FAILURES;
    return outage->origin == job->origin && outage->failures >= enough &&
                   job->run->now < outage->until
               ? &outage->finding
               : NULL;
}

static void learn_of_outage(const check_job *job, const check_finding *finding) {
    host_outage *const outage = &job->home->outages[job->secure];
    if (finding->unreached) {
        const unsigned failures = outage->origin == job->origin ? outage->failures + 1 : 1;
        *outage = (host_outage){job->origin, job->run->now + OUTAGE_MS, failures, *finding};
        outage->finding.transient = false;
        if (job->home->has_answered && !finding->name_not_found) {
            outage->finding.verdict = VERDICT_UNKNOWN; // A restart must not condemn its whole list.
        }
    } else {
        outage->failures = 0;
        job->home->has_answered = true;
    }
}

static void learn_of_throttling(const check_job *job, const hf_reply *reply) {
    check_host *const host = job->at;
    const uint64_t now = job->run->now;
    uint32_t seconds = reply->status >= 400 ? hf_retry_after(&reply->head, time(NULL)) : 0;
    seconds = seconds == 0 && reply->status == 429 ? 1 : seconds;
    if (seconds == 0) {
        host->throttles = reply->status != 0 ? 0 : host->throttles;
        return;
    }
    const uint64_t until =
        now + (uint64_t)(seconds < LONGEST_PAUSE_SECONDS ? seconds : LONGEST_PAUSE_SECONDS) * 1000 +
        1;
    // Requests that were already on their way bring the same news.
    host->throttles += host->not_before <= now + job->run->plan.per_host_delay_ms + 1;
    if (host->throttles > THROTTLES_TO_GIVE_UP) {
        host->given_up_until = until;
    } else {
        pause_until(host, until);
    }
}

// Halves the number of requests at once, which each success then raises by one.
static void ease_off(checker *run, check_host *host) {
    pause_until(host, run->now + EASE_MS);
    if (run->now >= run->eased_at + EASE_MS) {
        run->eased_at = run->now;
        run->window = run->running / 2 + 1;
    }
}

// Returns whether the job should make another attempt.
static bool plan_next_attempt(check_job *job, const check_finding *finding) {
    if (finding->verdict == VERDICT_ALIVE || finding->our_trouble || job->item.line == PROBE_LINE) {
        return false;
    }
    if (finding->cannot_connect && job->item.lacks_scheme && !job->use_http) {
        job->use_http = true;
        job->over_https = *finding;
        return true;
    }
    if (!job->use_get && !finding->unreached) {
        job->use_get = true;
        return true;
    }
    if (!finding->transient || job->retries == job->run->plan.retries) {
        return false;
    }
    job->retries++;
    // A pause would slow the host's other URLs too, so it is only for a host with none left.
    if (job->at->urls.count == 0) {
        pause_until(job->at, job->run->now + (uint64_t)RETRY_PAUSE_MS * job->retries);
    }
    return true;
}

static void emit_row(const check_job *job, check_finding finding, const hf_reply *reply,
                     const char *url) {
    const char *message = "not asked: the host has just failed in this way";
    if (reply != NULL) {
        message = reply->error == HF_ERROR_CANCELLED ? "a redirect waited too long for its host"
                                                     : reply->message;
    } else if (finding.our_trouble) {
        message = "out of memory";
    }
    // A closed http port, or a TLS port's complaint about plain text, says nothing of an https that
    // was there but failed.
    if (job->use_http && job->over_https.verdict == VERDICT_UNKNOWN &&
        finding.verdict == VERDICT_DEAD && (finding.unreached || finding.status == 400)) {
        finding = job->over_https;
        message = "https failed in this way, and http is not served";
    }
    // The server may lack only what we took for the end of the URL.
    if (job->item.end_in_doubt && finding.verdict == VERDICT_DEAD && finding.status != 0) {
        finding.verdict = VERDICT_INVALID;
        finding.reason = list_fault_name(LIST_FAULT_UNCLEAR_END);
        message = list_fault_message(LIST_FAULT_UNCLEAR_END);
    }
    checker_emit(job->run, &(check_row){
                               .line = job->item.line,
                               .url = job->item.url,
                               .verdict = finding.verdict,
                               .status = finding.status,
                               .reason = hf_string(finding.reason),
                               .final_url = hf_string(url),
                               .redirects = reply != NULL ? reply->redirects : 0,
                               .ms = (uint32_t)(job->run->now - job->started),
                               .downgraded = job->downgraded,
                               .message = hf_string(message),
                           });
}

void attempt_conclude(check_job *job, check_finding finding, const hf_reply *reply,
                      const char *url) {
    checker *const run = job->run;
    if (finding.our_trouble) {
        if (reply == NULL || reply->error == HF_ERROR_RESOURCES) {
            ease_off(run, job->home);
        }
    } else if (reply != NULL) {
        run->window += run->window < run->plan.concurrency && run->now >= run->eased_at + EASE_MS;
        learn_of_outage(job, &finding);
        learn_of_throttling(job, reply);
        learn_of_resolver(job, reply, &finding);
    }
    const bool again = plan_next_attempt(job, &finding);
    if (job->at != NULL) {
        job_depart(job);
    }
    if (again) {
        job_arrive(job, job->home);
        hosts_update(&run->hosts, job->home, run->now, true);
        return;
    }
    if (finding.our_trouble && job->item.requeues++ < MOST_REQUEUES) {
        checker_push(run, &job->home->urls, &job->item);
    } else if (job->item.line == PROBE_LINE) {
        run->pending--;
    } else if (finding.name_not_found && finding.unreached && !run->a_name_resolved) {
        checker_push(run, &run->doubted, &job->item);
    } else {
        emit_row(job, finding, reply, url);
    }
    job_free(job);
}
