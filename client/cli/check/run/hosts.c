#include "client/cli/check/run/hosts.h"

#include "client/cli/options.h"

#include <arpa/inet.h>
#include <search.h>
#include <stdlib.h>

void hosts_init(check_hosts *hosts, unsigned per_host) {
    *hosts = (check_hosts){.per_host = per_host};
    TAILQ_INIT(&hosts->with_jobs);
    TAILQ_INIT(&hosts->with_urls);
}

void hosts_free(check_hosts *hosts) {
    tdestroy(hosts->tree, free);
    free(hosts->alarms);
}

static int by_name(const void *left, const void *right) {
    const hf_span first = ((const check_host *)left)->name;
    const hf_span second = ((const check_host *)right)->name;
    if (first.size != second.size) {
        return first.size < second.size ? -1 : 1;
    }
    return memcmp(first.bytes, second.bytes, first.size);
}

hf_span hosts_key(const char *name) {
    const size_t size = strlen(name);
    return (hf_span){name, size > 1 && name[size - 1] == '.' ? size - 1 : size};
}

bool needs_no_resolver(const char *name) {
    struct in_addr address;
    return strchr(name, ':') != NULL || strcmp(name, "localhost") == 0 ||
           inet_pton(AF_INET, name, &address) == 1;
}

check_host *hosts_get(check_hosts *hosts, const char *name) {
    check_host key;
    key.name = hosts_key(name);
    check_host **const place = allocated(tsearch(&key, &hosts->tree, by_name));
    if (*place == &key) {
        const size_t size = key.name.size;
        check_host *const host = allocated(calloc(1, sizeof *host + size + 1));
        host->name = (hf_span){memcpy(host + 1, name, size), size};
        TAILQ_INIT(&host->waiting);
        hosts->count++;
        *place = host;
    }
    return *place;
}

static void add_alarm(check_hosts *hosts, host_alarm alarm) {
    if (hosts->alarm_count == hosts->alarm_capacity) {
        hosts->alarm_capacity = hosts->alarm_capacity * 2 + 16;
        hosts->alarms = allocated(reallocarray(hosts->alarms, hosts->alarm_capacity, sizeof alarm));
    }
    size_t place = hosts->alarm_count++;
    for (; place > 0 && hosts->alarms[(place - 1) / 2].due > alarm.due; place = (place - 1) / 2) {
        hosts->alarms[place] = hosts->alarms[(place - 1) / 2];
    }
    hosts->alarms[place] = alarm;
}

static check_host *take_first_alarm(check_hosts *hosts) {
    host_alarm *const alarms = hosts->alarms;
    check_host *const first = alarms[0].host;
    const host_alarm last = alarms[--hosts->alarm_count];
    size_t place = 0;
    for (size_t child = 1; child < hosts->alarm_count; place = child, child = place * 2 + 1) {
        child += child + 1 < hosts->alarm_count && alarms[child + 1].due < alarms[child].due;
        if (alarms[child].due >= last.due) {
            break;
        }
        alarms[place] = alarms[child];
    }
    alarms[place] = last;
    return first;
}

bool hosts_may_start(const check_hosts *hosts, const check_host *host, uint64_t now) {
    return host->running < hosts->per_host && now >= host->not_before;
}

static struct host_line *line_for(check_hosts *hosts, const check_host *host, uint64_t now) {
    if (!hosts_may_start(hosts, host, now)) {
        return NULL;
    }
    if (!TAILQ_EMPTY(&host->waiting)) {
        return &hosts->with_jobs;
    }
    return host->urls.count > 0 ? &hosts->with_urls : NULL;
}

void hosts_update(check_hosts *hosts, check_host *host, uint64_t now, bool keeps_turn) {
    struct host_line *const line = line_for(hosts, host, now);
    if (host->line != NULL && (host->line != line || keeps_turn)) {
        TAILQ_REMOVE(host->line, host, link);
        host->line = NULL;
    }
    if (line != NULL && host->line == NULL) {
        host->line = line;
        if (keeps_turn) {
            TAILQ_INSERT_HEAD(line, host, link);
        } else {
            TAILQ_INSERT_TAIL(line, host, link);
        }
    }
    // A host with no work outlasts its pause, or its next URL would escape that.
    const uint64_t due = host->not_before > now ? host->not_before : host->given_up_until;
    if (due > now && (host->alarm_due == 0 || due < host->alarm_due)) {
        host->alarms++;
        host->alarm_due = due;
        add_alarm(hosts, (host_alarm){due, host});
    }
    if (host->alarms == 0 && host->references == 0 && host->urls.count == 0) {
        tdelete(host, &hosts->tree, by_name);
        hosts->count--;
        free(host);
    }
}

uint64_t hosts_wake(check_hosts *hosts, uint64_t now) {
    while (hosts->alarm_count > 0 && hosts->alarms[0].due <= now) {
        check_host *const host = take_first_alarm(hosts);
        host->alarms--;
        host->alarm_due = 0;
        hosts_update(hosts, host, now, false);
    }
    return hosts->alarm_count > 0 ? hosts->alarms[0].due : UINT64_MAX;
}
