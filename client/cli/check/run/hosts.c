#include "client/cli/check/run/hosts.h"

#include "client/cli/options.h"
#include "client/cli/span.h"

#include <search.h>
#include <stdlib.h>

enum {
    TURN_MS = 1000, // A host keeps its slots this long while others wait.
};

void hosts_init(check_hosts *hosts, unsigned window, unsigned per_host, unsigned delay_ms) {
    *hosts = (check_hosts){
        .window = window, .per_host = per_host, .delay_ms = delay_ms, .spool = spool_new()};
    TAILQ_INIT(&hosts->with_jobs);
    TAILQ_INIT(&hosts->with_urls);
}

hf_span hosts_key(const char *name) {
    const size_t size = strlen(name);
    return (hf_span){name, size > 1 && name[size - 1] == '.' ? size - 1 : size};
}

check_host *hosts_get(check_hosts *hosts, const char *name) {
    const hf_span key = hosts_key(name);
    void **const place = allocated(tsearch(&key, &hosts->tree, span_order));
    if (*place == &key) {
        check_host *const host = allocated(calloc(1, sizeof *host + key.size));
        host->name = (hf_span){memcpy(host + 1, name, key.size), key.size};
        TAILQ_INIT(&host->waiting);
        hosts->count++;
        *place = host;
    }
    return *place;
}

static int by_alarm(const void *left, const void *right) {
    const check_host *const first = left;
    const check_host *const second = right;
    const int order = (first->alarm > second->alarm) - (first->alarm < second->alarm);
    return order != 0 ? order : span_order(left, right);
}

// A search with this ends at the first host of the tree, and leaves that in `*found`.
static int toward_first(const void *found, const void *host) {
    *(const void **)found = host;
    return -1;
}

static struct host_line *line_for(check_hosts *hosts, const check_host *host) {
    if (host->running >= hosts->per_host || hosts->now < host->not_before) {
        return NULL;
    }
    if (!TAILQ_EMPTY(&host->waiting)) {
        return &hosts->with_jobs;
    }
    return host->urls.count > 0 ? &hosts->with_urls : NULL;
}

static void leave_line(check_host *host) {
    if (host->line != NULL) {
        TAILQ_REMOVE(host->line, host, link);
        host->line = NULL;
    }
}

static void set_alarm(check_hosts *hosts, check_host *host, uint64_t due) {
    due = due > hosts->now ? due : 0;
    if (host->alarm != 0 && host->alarm != due) {
        tdelete(host, &hosts->alarms, by_alarm);
    }
    host->alarm = due;
    allocated(due != 0 ? tsearch(host, &hosts->alarms, by_alarm) : host);
}

void hosts_update(check_hosts *hosts, check_host *host, bool keeps_turn) {
    if (host->parked.count > 0 && hosts->now >= host->parked_until) {
        spool_join(hosts->spool, &host->urls, &host->parked);
    }
    struct host_line *const line = line_for(hosts, host);
    if (host->line != line || keeps_turn) {
        leave_line(host);
    }
    if (line != NULL && host->line == NULL) {
        host->line = line;
        if (keeps_turn) {
            TAILQ_INSERT_HEAD(line, host, link);
        } else {
            TAILQ_INSERT_TAIL(line, host, link);
        }
    }
    // Nothing starts before the end of a pause, which a host outlasts even with no work: its next
    // URL must not escape that.
    const bool idle = host->references == 0 && host->urls.count == 0 && host->parked.count == 0;
    const uint64_t next = idle ? host->kept_until : host->parked_until;
    set_alarm(hosts, host, host->not_before > hosts->now ? host->not_before : next);
    if (idle && host->alarm == 0) {
        tdelete(host, &hosts->tree, span_order);
        hosts->count--;
        origins_free(host->origins);
        free(host);
    }
}

uint64_t hosts_wake(check_hosts *hosts) {
    for (;;) {
        check_host *first = NULL;
        tfind((void *)&first, &hosts->alarms, toward_first);
        if (first == NULL || first->alarm > hosts->now) {
            return first != NULL ? first->alarm : UINT64_MAX;
        }
        hosts_update(hosts, first, false);
    }
}

void hosts_park(check_hosts *hosts, check_host *host, const spool_item *item) {
    spool_push(hosts->spool, &host->parked, item);
    host->parked_until = hosts->now + SECOND_LOOK_MS;
}

void hosts_arrive(host_visit *visit, check_host *host, bool goes_first) {
    host->references++;
    *visit = (host_visit){.host = host, .waiting = true};
    if (goes_first) {
        TAILQ_INSERT_HEAD(&host->waiting, visit, link);
    } else {
        TAILQ_INSERT_TAIL(&host->waiting, visit, link);
    }
}

bool hosts_try_to_run(check_hosts *hosts, host_visit *visit) {
    check_host *const host = visit->host;
    const bool may = hosts->running < hosts->window && TAILQ_FIRST(&host->waiting) == visit &&
                     line_for(hosts, host) != NULL;
    if (may) {
        TAILQ_REMOVE(&host->waiting, visit, link);
        visit->waiting = false;
        hosts->running++;
        host->running++;
        host->turn_started = host->turn_started != 0 ? host->turn_started : hosts->now;
        // The clock is in whole milliseconds, and the delay must not come out short.
        host->not_before = hosts->delay_ms > 0 ? hosts->now + hosts->delay_ms + 1 : 0;
        leave_line(host); // To the back, so that slots spread over hosts.
    }
    hosts_update(hosts, host, false);
    return may;
}

void hosts_depart(check_hosts *hosts, host_visit *visit) {
    check_host *const host = visit->host;
    if (visit->waiting) {
        TAILQ_REMOVE(&host->waiting, visit, link);
    } else {
        host->running--;
        hosts->running--;
    }
    const bool keeps_turn = !visit->waiting && hosts->now < host->turn_started + TURN_MS;
    if (!keeps_turn && host->running == 0) {
        host->turn_started = 0;
    }
    visit->host = NULL;
    host->references--;
    hosts_update(hosts, host, keeps_turn);
}
