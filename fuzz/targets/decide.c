// Gives any text to the client's decisions. The input is one or two values, parted by a line feed,
// which serve in turn as Retry-After and Date, Content-Encoding, no_proxy and Location.
#include "client/decide/decoder.h"
#include "client/decide/proxy.h"
#include "client/decide/redirect.h"
#include "fuzz/sim/memory.h"
#include "fuzz/sim/oracle.h"
#include "fuzz/sim/reader.h"
#include "fuzz/target.h"

#include <strings.h>
#include <time.h>

enum {
    LONGEST_INPUT = 1000,
    NOW = 1000000000,
};

static const char *values[2];
static size_t value_count;

// It lasts until the next.
static hf_section head_of(const char *first_name, const char *second_name) {
    static char bytes[LONGEST_INPUT + 100];
    static hf_field fields[2];
    char *end = bytes;
    for (size_t index = 0; index < value_count; index++) {
        const char *const name = index == 0 ? first_name : second_name;
        fields[index].name = (hf_range){(uint32_t)(end - bytes), (uint32_t)strlen(name)};
        end = stpcpy(end, name);
        fields[index].value = (hf_range){(uint32_t)(end - bytes), (uint32_t)strlen(values[index])};
        end = stpcpy(end, values[index]);
    }
    return (hf_section){bytes, fields, (uint32_t)(end - bytes), (uint32_t)value_count};
}

// Whether the C library would write it just so.
static bool is_date(const char *text, int64_t *seconds) {
    static const char format[] = "%a, %d %b %Y %H:%M:%S GMT";
    struct tm parts = {0};
    char again[64];
    if (strptime(text, format, &parts) == NULL) {
        return false;
    }
    *seconds = timegm(&parts);
    return strftime(again, sizeof again, format, &parts) == 29 && strcmp(again, text) == 0;
}

static void check_retry_after(void) {
    const hf_section head = head_of("retry-after", "DATE");
    const uint32_t seconds = hf_retry_after(&head, NOW);
    const char *const value = values[0];
    int64_t now = NOW;
    int64_t then = 0;
    if (value[strspn(value, "0123456789")] == '\0') {
        const unsigned long long number = strtoull(value, NULL, 10);
        SIM_REQUIRE("retry-after", seconds == (number < UINT32_MAX ? number : UINT32_MAX));
    } else if (is_date(value, &then) && (value_count == 1 || is_date(values[1], &now))) {
        const int64_t wait = then > now ? then - now : 0;
        SIM_REQUIRE("retry-after", seconds == (wait < UINT32_MAX ? wait : UINT32_MAX));
    } else {
        SIM_REQUIRE("retry-after", seconds == 0 || strchr(value, ':') != strrchr(value, ':'));
    }
}

static hf_coding coding_named(char *name) {
    name += strspn(name, " \t");
    for (size_t size = strlen(name); size > 0 && strchr(" \t", name[size - 1]) != NULL; size--) {
        name[size - 1] = '\0';
    }
    if (*name == '\0' || strcasecmp(name, "identity") == 0 || strcasecmp(name, "none") == 0) {
        return HF_CODING_NONE;
    }
    if (strcasecmp(name, "gzip") == 0 || strcasecmp(name, "x-gzip") == 0) {
        return HF_CODING_GZIP;
    }
    return strcasecmp(name, "deflate") == 0 ? HF_CODING_DEFLATE : HF_CODING_UNSUPPORTED;
}

static void check_coding(char *list) {
    hf_coding expected = HF_CODING_NONE;
    while (list != NULL) {
        const hf_coding coding = coding_named(strsep(&list, ","));
        if (coding != HF_CODING_NONE) {
            expected = expected == HF_CODING_NONE ? coding : HF_CODING_UNSUPPORTED;
        }
    }
    const hf_section head = head_of("Content-Encoding", "content-encoding");
    SIM_REQUIRE("coding", hf_coding_of(&head) == expected);
}

static void check_no_proxy(const char *list) {
    static const struct {
        hf_endpoint endpoint;
        const char *mark; // Every entry that matches has this, or a star
    } hosts[] = {
        {{"www.a.test", {{0}, 0, 0}, 443, true}, "test"},
        {{"10.0.0.1", {{10, 0, 0, 1}, 0, 4}, 80, false}, ""},
        {{"fd00::1", {{0xFD, [15] = 1}, 0, 16}, 443, true}, ":"},
    };
    for (size_t index = 0; index < SIM_COUNT(hosts); index++) {
        const hf_endpoint *const endpoint = &hosts[index].endpoint;
        const bool bypasses = hf_bypasses_proxy(hf_string(list), endpoint);
        SIM_REQUIRE("no-proxy", bypasses == (hf_bypasses_proxy(hf_string(values[0]), endpoint) ||
                                             hf_bypasses_proxy(hf_string(values[1]), endpoint)));
        SIM_REQUIRE("no-proxy", !bypasses || strchr(list, '*') != NULL ||
                                    strcasestr(list, hosts[index].mark) != NULL);
        SIM_REQUIRE("no-proxy", bypasses || strcasecmp(values[0], endpoint->host) != 0);
    }
}

static void check_next_request(const hf_message *next) {
    hf_buffer wire = {0};
    sim_request read = {0};
    hf_write_request_head(next, NULL, false, &wire);
    sim_read_request(&read, hf_buffer_span(&wire));
    const bool home = sim_equal(sim_span(&read.host), hf_string("a.test"));
    SIM_REQUIRE("location", read.state == SIM_READ_WHOLE && next->url->endpoint.secure);
    SIM_REQUIRE("location", sim_equal(sim_span(&read.target), next->url->target));
    SIM_REQUIRE("credentials", home == (strcmp(next->url->endpoint.host, "a.test") == 0 &&
                                        next->url->endpoint.port == 443));
    SIM_REQUIRE("location", value_count == 1 || strcmp(values[0], values[1]) == 0);
    SIM_REQUIRE("credentials",
                sim_equal(sim_span(&read.fields),
                          hf_string(home ? "X-Api-Key: key\r\nAuthorization: Basic bWU6d29yZA==\r\n"
                                         : "")));
    sim_free_request(&read);
    hf_buffer_free(&wire);
}

// One slash of either kind starts a path, whatever follows. Two start a host.
static bool is_absolute_path(const char *location) {
    return strspn(location, "/\\\t") == 1 && location[0] != '\t' && strchr(location, '\r') == NULL;
}

static void check_location(void) {
    hf_request *request = NULL;
    SIM_REQUIRE("status", hf_request_new(&request, hf_string("GET"),
                                         hf_string("https://me:word@a.test/b/c?q")) == HF_OK);
    SIM_REQUIRE("status",
                hf_request_add_field(request, hf_string("X-Api-Key"), hf_string("key")) == HF_OK);
    const hf_reply reply = {.status = 302, .head = head_of("Location", "location")};
    hf_unfollowed unfollowed = HF_UNFOLLOWED_NONE;
    hf_message *next = NULL;
    SIM_REQUIRE("status",
                hf_plan_redirect(request->message, &reply, &HF_CALL_OPTIONS(.max_redirects = 1),
                                 &unfollowed, &next) == HF_OK);
    SIM_REQUIRE("location", (next != NULL) == (unfollowed == HF_UNFOLLOWED_NONE));
    if (value_count == 1 && is_absolute_path(values[0])) {
        SIM_REQUIRE("location", next != NULL && hf_same_endpoint(&next->url->endpoint,
                                                                 &request->message->url->endpoint));
    }
    if (next != NULL) {
        check_next_request(next);
    }
    hf_message_release(next);
    hf_request_free(request);
    SIM_REQUIRE("leak", sim_memory.live == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    char *const text =
        strndup(size > 0 ? (const char *)data : "", size < LONGEST_INPUT ? size : LONGEST_INPUT);
    char *list = NULL;
    char *second = text;
    SIM_REQUIRE("simulation", text != NULL);
    values[0] = strsep(&second, "\n");
    values[1] = second != NULL ? second : "";
    value_count = second != NULL ? 2 : 1;
    SIM_REQUIRE("simulation", asprintf(&list, "%s,%s", values[0], values[1]) > 0);

    check_retry_after();
    check_location();
    check_no_proxy(list);
    check_coding(list);
    free(list);
    free(text);
    return 0;
}
