/* A closed loop of requests, timed and checked. Each client under test is a program of its own,
 * because libcurl's OpenSSL cannot share a process with BoringSSL. */
#ifndef TESTS_BENCH_CLIENT_LOAD_H
#define TESTS_BENCH_CLIENT_LOAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The command line sets each number by name. Those that are flags are 0 or 1. */
typedef struct {
    size_t lanes;    /* Requests in flight. */
    size_t requests; /* Those timed. */
    size_t down;     /* Bytes in each response's body, once decoded. */
    size_t up;       /* Bytes in each request's body. If there are any, it is a POST. */
    size_t redirects;
    size_t gzip;
    size_t closing;  /* The server closes each connection after one response. */
    size_t blocking; /* One blocking call for each request, which keeps the body in memory. */
    size_t cold;    /* As `blocking`, with a new client that trusts the system's store each time. */
    size_t threads; /* For a client that has a way to use them. */
    size_t latency; /* Report the 99th percentile of latency, not CPU. */
    size_t proxy;   /* Its port. */

    const char *ca_file;
    const char *proxy_url; /* Or "". */
    const char *first_url;
    size_t url_count;   /* With more than one, each request is built anew. */
    size_t connections; /* The most that should be open. */
    const char *body;
} load_settings;

extern load_settings load;

/* One request at a time. Zero it, then give it to load_next. */
typedef struct {
    const char *url;
    double started;
    /* The client sets these before load_done. */
    long status;
    size_t down, up, redirects, dials;
} load_lane;

/* Each client defines this. It keeps `load.lanes` requests going until load_next says no, and
 * returns when they are all done. A request has Host, Accept, and only what else it needs. */
void load_run(load_lane *lanes);
const char *load_version(void); /* And this. */

/* Whether to start another request, for `lane->url`. Any thread may call these two. */
bool load_next(load_lane *lane);
/* Exits unless the outcome is the one expected. */
void load_done(const load_lane *lane);

#endif
