/* Usage: PROGRAM CA_FILE [SETTING=NUMBER]... <URLS, or PROGRAM --version
 * Takes the URLs in turn. Prints the microseconds of CPU, user and system, that each request took
 * after a warm-up. */
#include "tests/bench/client/load.h"

#include <err.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    MOST_URLS = 4096,
    URL_SIZE = 128,
};

load_settings load = {.lanes = 1, .requests = 1, .down = 12};

static char urls[MOST_URLS][URL_SIZE];
static size_t warm_up, total;
static atomic_size_t started, done, dials;
static double start_time, end_time;
static double *latencies;

static double microseconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

bool load_next(load_lane *lane) {
    const size_t index = started++;
    *lane = (load_lane){.url = urls[index % load.url_count],
                        .started = load.latency ? microseconds(CLOCK_MONOTONIC) : 0};
    return index < total;
}

void load_done(const load_lane *lane) {
    /* Status 203 is the server's word for a full handshake, which only the first may need. */
    if ((lane->status != 200 && (lane->status != 203 || done > 0)) || lane->down != load.down ||
        lane->up != load.up || lane->redirects != load.redirects) {
        errx(1, "got status %ld, %zu bytes down, %zu up and %zu redirects", lane->status,
             lane->down, lane->up, lane->redirects);
    }
    if (lane->dials > 0) {
        dials += lane->dials;
    }
    const size_t count = ++done;
    if (load.latency && count > warm_up) {
        latencies[count - warm_up - 1] = microseconds(CLOCK_MONOTONIC) - lane->started;
    }
    if (count == warm_up || count == total) {
        *(count == total ? &end_time : &start_time) = microseconds(CLOCK_PROCESS_CPUTIME_ID);
    }
}

static void set(const char *word) {
#define SETTING(name) {#name "=", &load.name}
    static const struct {
        const char *prefix;
        size_t *value;
    } settings[] = {SETTING(lanes),     SETTING(requests), SETTING(down),    SETTING(up),
                    SETTING(redirects), SETTING(gzip),     SETTING(closing), SETTING(blocking),
                    SETTING(cold),      SETTING(threads),  SETTING(latency), SETTING(proxy)};
    for (size_t index = 0; index < sizeof settings / sizeof settings[0]; index++) {
        const size_t size = strlen(settings[index].prefix);
        if (strncmp(word, settings[index].prefix, size) == 0) {
            *settings[index].value = strtoul(word + size, NULL, 10);
            return;
        }
    }
    errx(2, "no such setting: %s", word);
}

static void *allocate(size_t size, int byte) {
    void *const memory = malloc(size + 1);
    if (memory == NULL) {
        err(1, "malloc");
    }
    return memset(memory, byte, size);
}

static int compare(const void *left, const void *right) {
    const double difference = *(const double *)left - *(const double *)right;
    return (difference > 0) - (difference < 0);
}

int main(int argc, char **argv) {
    if (argc == 2 && strcmp(argv[1], "--version") == 0) {
        return puts(load_version()) < 0;
    }
    for (int index = 2; index < argc; index++) {
        set(argv[index]);
    }
    while (load.url_count < MOST_URLS && scanf("%127s", urls[load.url_count]) == 1) {
        load.url_count++;
    }
    if (argc < 2 || load.url_count == 0) {
        errx(2, "usage: CA_FILE [SETTING=NUMBER]... <URLS");
    }
    static char proxy_url[URL_SIZE];
    snprintf(proxy_url, sizeof proxy_url, "http://127.0.0.1:%zu", load.proxy);
    load.proxy_url = load.proxy != 0 ? proxy_url : "";
    load.ca_file = argv[1];
    load.first_url = urls[0];
    load.blocking |= load.cold;
    /* A URL that comes round again while it is in flight may need a second connection. */
    load.connections = load.lanes + 2 * (load.url_count - 1);
    load.body = allocate(load.up, 'x');
    latencies = allocate(load.latency * load.requests * sizeof *latencies, 0);
    load_lane *const lanes = allocate(load.lanes * sizeof *lanes, 0);

    /* A single request is a long one, which needs no warm-up. */
    warm_up = load.requests > 1 ? load.requests / 8 + load.lanes + load.url_count : 0;
    total = warm_up + load.requests;
    start_time = microseconds(CLOCK_PROCESS_CPUTIME_ID);
    load_run(lanes);
    free(lanes);
    if (done != total ||
        (load.closing || load.cold ? dials != total
                                   : dials < load.lanes || dials > load.connections)) {
        errx(1, "%zu of %zu requests were done, on %zu connections", (size_t)done, total,
             (size_t)dials);
    }
    qsort(latencies, load.latency * load.requests, sizeof *latencies, compare);
    printf("%.3f\n", load.latency ? latencies[load.requests * 99 / 100]
                                  : (end_time - start_time) / (double)load.requests);
    return 0;
}
