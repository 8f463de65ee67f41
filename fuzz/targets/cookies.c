// Gives a jar Set-Cookie fields, and holds it to a plain table of what RFC 6265 says that it has.
// Each cookie is five bytes that choose its parts. A line of any text may then disturb a second
// jar.
#include "client/cli/check/run/cookies.h"
#include "fuzz/harness/target.h"
#include "fuzz/sim/oracle.h"

#include <stdio.h>

enum {
    CHOICES = 5,
    MOST_STEPS = 48,
    NOW = 1700000000,
};

static const char *const hosts[] = {"a.test", "b.a.test", "ba.test", "10.0.0.1"};
static const char *const paths[] = {"/", "/a", "/a/", "/a/b", "/ab"};
static const char *const folders[] = {"/", "/", "/a", "/a", "/"}; // the default Path of each

// With the hosts that it covers, as bits.
static const struct {
    const char *text;
    unsigned hosts;
} domains[] = {{"", 0},        {"A.test", 3}, {".a.test", 3},  {"b.a.test", 2},
               {"ba.test", 4}, {"test", 0},   {"10.0.0.1", 8}, {"0.0.1", 0}};

static const struct {
    const char *text;
    bool expired;
} lifetimes[] = {
    {"", false},
    {"Max-Age=00", true},
    {"max-age=-1", true},
    {"Max-Age=-x", false},
    {"Max-Age=99999999999999999999999; Expires=Thu, 01 Jan 1970 00:00:00 GMT", false},
    {"Max-Age=soon; Expires=Friday, 31-Dec-99 23:59:59 GMT", true},
    {"Expires=Tue, 14 Nov 2023 22:13:19 GMT", true},
    {"Expires=Tue, 14 Nov 2023 22:13:21 GMT", false},
    {"Expires=never", false},
};

typedef struct {
    unsigned name, value, hosts;
    bool host_only, secure;
    const char *path;
} entry;

typedef struct {
    entry entries[MOST_STEPS]; // oldest first
    size_t count;
} model;

static hf_request *request_to(size_t host, size_t path, bool secure) {
    static hf_request *made[SIM_COUNT(hosts)][SIM_COUNT(paths)][2];
    hf_request **const request = &made[host][path][secure];
    if (*request == NULL) {
        char url[64];
        snprintf(url, sizeof url, "http%s://%s%s?/c", secure ? "s" : "", hosts[host], paths[path]);
        SIM_REQUIRE("memory", hf_request_new(request, hf_string("GET"), hf_string(url)) == HF_OK);
    }
    return *request;
}

static void set_cookie(cookie_jar *jar, const hf_request *request, hf_span value) {
    static char head[HF_DEFAULT_HEAD_BYTES];
    const int size = snprintf(head, sizeof head, "HTTP/1.1 302 \r\nSet-Cookie: %.*s\r\n\r\n",
                              (int)value.size, value.bytes);
    hf_field fields[2];
    hf_parser parser;
    hf_parser_init(&parser, fields, SIM_COUNT(fields), NULL);
    hf_expect(&parser, HF_REQUEST_HEAD);
    hf_span body;
    hf_result result;
    if (hf_parse(&parser, head, (size_t)size, &body, 1, &result) == HF_EVENT_HEAD) {
        cookies_store(jar, request, &result.section, NOW);
    }
}

static void remember(model *known, entry added, bool expired) {
    size_t place = 0;
    while (place < known->count && (known->entries[place].name != added.name ||
                                    known->entries[place].hosts != added.hosts ||
                                    known->entries[place].host_only != added.host_only ||
                                    strcmp(known->entries[place].path, added.path) != 0)) {
        place++;
    }
    known->entries[place] = added;
    known->count += place == known->count;
    known->entries[place].hosts = expired ? 0 : added.hosts;
}

static void take_step(cookie_jar *jar, model *known, const uint8_t choices[CHOICES],
                      unsigned step) {
    const size_t host = choices[0] % SIM_COUNT(hosts);
    const size_t asked = choices[0] / SIM_COUNT(hosts) % SIM_COUNT(paths);
    const size_t domain = choices[1] % SIM_COUNT(domains);
    const size_t path = choices[2] % (SIM_COUNT(paths) + 1);
    const size_t lifetime = choices[3] % SIM_COUNT(lifetimes);
    const entry added = {.name = choices[4] % 3U,
                         .value = step,
                         .hosts = domain == 0 ? 1U << host : domains[domain].hosts,
                         .host_only = domain == 0,
                         .secure = choices[4] >= 128,
                         .path = path < SIM_COUNT(paths) ? paths[path] : folders[asked]};
    char text[256];
    snprintf(text, sizeof text, "n%u = %u ;Domain=%s; pAth=%s; %s%s", added.name, added.value,
             domains[domain].text, path < SIM_COUNT(paths) ? paths[path] : "relative",
             lifetimes[lifetime].text, added.secure ? "; sEcure" : "");
    set_cookie(jar, request_to(host, asked, true), hf_string(text));
    if ((added.hosts >> host & 1) != 0) {
        remember(known, added, lifetimes[lifetime].expired);
    }
}

static char buffer[COOKIES_MOST_BYTES];

static void compare(const cookie_jar *jar, const model *known, size_t host, size_t path,
                    bool secure) {
    char expected[MOST_STEPS * 8] = "";
    int used = 0;
    for (size_t size = strlen(paths[path]); size > 0; size--) {
        const bool whole = paths[path][size - 1] == '/' || strchr("/", paths[path][size]) != NULL;
        for (const entry *next = known->entries; whole && next < known->entries + known->count;
             next++) {
            if ((next->hosts >> host & 1) != 0 && (secure || !next->secure) &&
                strlen(next->path) == size && strncmp(next->path, paths[path], size) == 0) {
                used += sprintf(expected + used, "%sn%u=%u", used > 0 ? "; " : "", next->name,
                                next->value);
            }
        }
    }
    const hf_span sent = cookies_for(jar, request_to(host, path, secure), buffer);
    SIM_REQUIRE("rfc-6265",
                sent.size == (size_t)used && memcmp(sent.bytes, expected, sent.size) == 0);
}

// The first byte asks for many copies of the text, and the second for long names.
static void disturb(const uint8_t *data, size_t size) {
    static char text[COOKIES_MOST_BYTES / 4];
    cookie_jar jar = {0};
    const hf_request *const request = request_to(0, 3, true);
    const int copies = data[0] == UINT8_MAX ? COOKIES_MOST + 1 : data[0] % 8 + 1;
    const int width = data[1] >= 250 && copies < COOKIES_MOST ? data[1] * 48 : 1;
    for (int copy = 0; copy < copies; copy++) {
        snprintf(text, sizeof text, "%0*d%.*s", width, copy, (int)size - 2, (const char *)data + 2);
        set_cookie(&jar, request, hf_string(text));
    }
    set_cookie(&jar, request, hf_string("last=1"));
    const hf_span sent = cookies_for(&jar, request, buffer);
    SIM_REQUIRE("kept", jar.unsure || memmem(sent.bytes, sent.size, "last=1", 6) != NULL);
    SIM_REQUIRE("roomy", !jar.unsure || copies > COOKIES_MOST || width > 1);
    hf_request *copy = NULL;
    SIM_REQUIRE("sendable", hf_request_clone(&copy, request) == HF_OK &&
                                hf_request_add_field(copy, hf_string("Cookie"), sent) == HF_OK);
    hf_request_free(copy);
    SIM_REQUIRE("own-domain", cookies_for(&jar, request_to(2, 3, true), buffer).size == 0);
    cookies_free(&jar);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    cookie_jar jar = {0};
    model known = {0};
    for (unsigned step = 0; step < MOST_STEPS && (size_t)(step + 1) * CHOICES <= size; step++) {
        take_step(&jar, &known, data + (size_t)step * CHOICES, step);
    }
    for (size_t host = 0; host < SIM_COUNT(hosts); host++) {
        for (size_t path = 0; path < SIM_COUNT(paths); path++) {
            compare(&jar, &known, host, path, (host + path + size) % 2 == 0);
        }
    }
    cookies_free(&jar);
    if (size >= 2) {
        disturb(data, size);
    }
    return 0;
}
