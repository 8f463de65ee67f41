// Parses any bytes as a URL: alone, against a fixed base, and against what precedes a line feed.
#include "client/request/url.h"
#include "client/base/memory.h"
#include "fuzz/sim/memory.h"
#include "fuzz/sim/oracle.h"
#include "fuzz/sim/reader.h"
#include "fuzz/target.h"

#include <arpa/inet.h>
#include <inttypes.h>

enum {
    LONGEST_URL = 65536,
};

static size_t find(hf_span text, const char *wanted) {
    size_t index = 0;
    while (index < text.size && strchr(wanted, text.bytes[index]) == NULL) {
        index++;
    }
    return index;
}

static hf_span after(hf_span text, size_t count) {
    return (hf_span){text.bytes + count, text.size - count};
}

static size_t count_slashes(hf_span text) {
    size_t count = 0;
    while (count < text.size && (text.bytes[count] == '/' || text.bytes[count] == '\\')) {
        count++;
    }
    return count;
}

// Without its tabs, its fragment, and the spaces and controls at its ends.
static spec_bytes significant(hf_span text) {
    spec_bytes bytes = {0};
    while (text.size > 0 && (uint8_t)text.bytes[text.size - 1] <= ' ') {
        text.size--;
    }
    for (size_t index = 0; index < text.size && text.bytes[index] != '#'; index++) {
        if (text.bytes[index] != '\t' && (bytes.length > 0 || (uint8_t)text.bytes[index] > ' ')) {
            spec_bytes_append(&bytes, &text.bytes[index], 1);
        }
    }
    return bytes;
}

// What follows the scheme's colon in the absolute URL that the text stands for.
static spec_bytes joined(hf_span text, const hf_url *base, const hf_url *url) {
    const hf_span scheme = {text.bytes, find(text, ":")};
    if (scheme.size < text.size &&
        (sim_is_named(scheme, "http") || sim_is_named(scheme, "https"))) {
        SIM_REQUIRE("same-scheme", url->endpoint.secure == sim_is_named(scheme, "https"));
        text = after(text, scheme.size + 1);
    } else {
        SIM_REQUIRE("same-scheme", base != NULL && url->endpoint.secure == base->endpoint.secure);
    }
    spec_bytes bytes = {0};
    if (base != NULL && base->endpoint.secure == url->endpoint.secure && count_slashes(text) < 2) {
        SIM_REQUIRE("same-host", hf_same_endpoint(&base->endpoint, &url->endpoint));
        size_t kept = text.size == 0 ? base->target.size : find(base->target, "?");
        while (find(text, "?") > 0 && base->target.bytes[kept - 1] != '/') {
            kept--;
        }
        spec_bytes_append(&bytes, base->authority.bytes, base->authority.size);
        spec_bytes_append(&bytes, base->target.bytes, count_slashes(text) == 0 ? kept : 0);
    }
    spec_bytes_append(&bytes, text.bytes, text.size);
    return bytes;
}

// Only the set, and what is not visible ASCII, is encoded. Nothing is decoded.
static void require_encoded(hf_span given, const char *set, hf_span sent) {
    for (size_t index = 0; index < given.size; index++) {
        const hf_span byte = {given.bytes + index, 1};
        char wanted[sizeof "%FF"] = {*byte.bytes};
        if (!sim_is_visible(byte) || strchr(set, *byte.bytes) != NULL) {
            snprintf(wanted, sizeof wanted, "%%%02X", (uint8_t)*byte.bytes);
        }
        const size_t size = strlen(wanted);
        SIM_REQUIRE("encoded", size <= sent.size && memcmp(sent.bytes, wanted, size) == 0);
        sent = after(sent, size);
    }
    SIM_REQUIRE("encoded", sent.size == 0);
}

static hf_span take_last_segment(hf_span *path) {
    const hf_span whole = *path;
    do {
        SIM_REQUIRE("path", path->size-- > 0);
    } while (count_slashes((hf_span){path->bytes + path->size, 1}) == 0);
    return after(whole, path->size + 1);
}

// Read from the end, where each ".." cancels the next segment that it meets.
static void check_path(hf_span given, hf_span sent) {
    SIM_REQUIRE("path", find(sent, "\\") == sent.size);
    size_t cancelled = 0;
    for (bool last = true; given.size > 0; last = false) {
        const hf_span segment = take_last_segment(&given);
        const bool parent = sim_is_named(segment, "..") || sim_is_named(segment, ".%2e") ||
                            sim_is_named(segment, "%2e.") || sim_is_named(segment, "%2e%2e");
        if (parent || sim_is_named(segment, ".") || sim_is_named(segment, "%2e")) {
            cancelled += parent;
            SIM_REQUIRE("dot-segment", !last || take_last_segment(&sent).size == 0);
        } else if (cancelled > 0) {
            cancelled--;
        } else {
            require_encoded(segment, "\"<>^`{}", take_last_segment(&sent));
        }
    }
    SIM_REQUIRE("path", sent.size == 0);
}

static void check_authority(hf_span host, const hf_url *url) {
    while (find(host, "@") < host.size) {
        host = after(host, find(host, "@") + 1);
    }
    const size_t bracket = host.bytes[0] == '[' ? find(host, "]") : 0;
    const hf_span colon_and_port = after(host, bracket + find(after(host, bracket), ":"));
    unsigned port = colon_and_port.size > 1 ? 0 : 80 + 363U * url->endpoint.secure;
    for (size_t index = 1; index < colon_and_port.size; index++) {
        port = port * 10 + (unsigned)(colon_and_port.bytes[index] - '0');
    }
    SIM_REQUIRE("same-port", port == url->endpoint.port);
    host.size -= colon_and_port.size;
    SIM_REQUIRE("same-host", (bracket > 0) == (url->endpoint.address.size == 16));
    if (url->endpoint.address.size == 0 && sim_is_visible(host) && find(host, "%") == host.size) {
        SIM_REQUIRE("same-host", sim_is_named(host, url->endpoint.host));
    }
}

static void check_against_source(hf_span source, const hf_url *base, const hf_url *url) {
    spec_bytes text = significant(source);
    spec_bytes whole = joined(sim_span(&text), base, url);
    const hf_span rest = after(sim_span(&whole), count_slashes(sim_span(&whole)));
    const hf_span target = after(rest, find(rest, "/\\?"));
    const hf_span path = {target.bytes, find(target, "?")};
    const hf_span sent_path = {url->target.bytes, find(url->target, "?")};
    const size_t path_at = whole.length - target.size;
    SIM_REQUIRE("backslash",
                base != NULL || find(sim_span(&whole), "\\") >= path_at + (target.size > 0));
    check_authority((hf_span){rest.bytes, rest.size - target.size}, url);
    check_path(path.size > 0 ? path : hf_string("/"), sent_path);
    require_encoded(after(target, path.size), "\"<>'", after(url->target, sent_path.size));
    spec_bytes_free(&whole);
    spec_bytes_free(&text);
}

// The text, the Host field and the place that is dialled must all name one server.
static void check_parts_agree(const hf_url *url) {
    const hf_endpoint *const endpoint = &url->endpoint;
    const bool ipv6 = endpoint->address.size == 16;
    uint8_t bytes[16] = {0};
    const bool numeric = inet_pton(ipv6 ? AF_INET6 : AF_INET, endpoint->host, bytes) == 1;
    SIM_REQUIRE("host", numeric == (endpoint->address.size != 0) && endpoint->port != 0);
    SIM_REQUIRE("host", memcmp(bytes, endpoint->address.bytes, sizeof bytes) == 0);
    SIM_REQUIRE(
        "host",
        ipv6 || endpoint->host[strspn(endpoint->host, "abcdefghijklmnopqrstuvwxyz0123456789.-_")] ==
                    '\0');
    char port[8] = "";
    char zone[16] = "";
    char expected[320];
    if (endpoint->port != (endpoint->secure ? 443 : 80)) {
        snprintf(port, sizeof port, ":%u", endpoint->port);
    }
    if (endpoint->address.scope != 0) {
        snprintf(zone, sizeof zone, "%%25%" PRIu32, endpoint->address.scope);
    }
    snprintf(expected, sizeof expected, ipv6 ? "[%s]%s" : "%s%s", endpoint->host, port);
    SIM_REQUIRE("authority", sim_equal(url->authority, hf_string(expected)));
    const size_t size =
        (size_t)snprintf(expected, sizeof expected, ipv6 ? "%s://[%s%s]%s" : "%s://%s%s%s",
                         endpoint->secure ? "https" : "http", endpoint->host, zone, port);
    SIM_REQUIRE("text", strncmp(url->text, expected, size) == 0);
    SIM_REQUIRE("text", sim_equal(after(hf_string(url->text), size), url->target));
}

static hf_url *parse_and_check(hf_span text, const hf_url *base) {
    hf_url *parsed = NULL;
    const hf_status status = hf_url_parse(text, base, &parsed);
    SIM_REQUIRE("status", (status == HF_OK) == (parsed != NULL) && status != HF_NO_RESOURCES);
    if (parsed == NULL) {
        return NULL;
    }
    // A copy must stand alone.
    hf_url *const url = hf_url_copy(parsed);
    hf_deallocate(parsed);
    SIM_REQUIRE("line-break", find(text, "\r\n") == text.size); // `find` also stops at a NUL
    SIM_REQUIRE("ascii", sim_is_visible(hf_string(url->text)));
    SIM_REQUIRE("credentials", !sim_has_control(url->credentials));
    SIM_REQUIRE("credentials", base == NULL || url->credentials.size == 0);
    SIM_REQUIRE("length", text.size <= LONGEST_URL);
    check_parts_agree(url);
    check_against_source(text, base, url);
    if (strlen(url->text) > LONGEST_URL) { // Encoding made it so
        SIM_REQUIRE("length", base == NULL);
        return url;
    }

    hf_url *again = NULL;
    SIM_REQUIRE("round-trip", hf_url_parse(hf_string(url->text), base, &again) == HF_OK);
    SIM_REQUIRE("round-trip", strcmp(again->text, url->text) == 0);
    SIM_REQUIRE("round-trip", hf_same_endpoint(&again->endpoint, &url->endpoint));
    hf_deallocate(again);
    return url;
}

// A failed allocation must be reported as that, or do no harm.
static void check_short_memory(hf_span text, const hf_url *whole) {
    const size_t refusals = sim_memory.refusals;
    sim_memory.to_grant = text.size % 6;
    sim_memory.to_refuse = 1;
    hf_url *url = NULL;
    const hf_status status = hf_url_parse(text, NULL, &url);
    sim_memory.to_grant = sim_memory.to_refuse = 0;
    SIM_REQUIRE("short-memory", status == HF_OK
                                    ? strcmp(url->text, whole->text) == 0
                                    : status == HF_NO_RESOURCES && sim_memory.refusals > refusals);
    hf_deallocate(url);
}

// In a short input, "\0LONG" repeats the three bytes before it until the text is near the limit.
static hf_span stretched(hf_span input) {
    static const char mark[] = {'\0', 'L', 'O', 'N', 'G'};
    static char text[LONGEST_URL + 16];
    const char *const found =
        input.size > 0 ? memmem(input.bytes, input.size, mark, sizeof mark) : NULL;
    if (found == NULL || found - input.bytes < 3 || input.size > 32) {
        return input;
    }
    const size_t start = (size_t)(found - input.bytes);
    const hf_span tail = after(input, start + sizeof mark);
    const size_t size = LONGEST_URL - 8 + input.size % 16;
    memcpy(text, input.bytes, start);
    for (size_t index = start; index < size; index++) {
        text[index] = text[index - 3];
    }
    memcpy(text + size - tail.size, tail.bytes, tail.size);
    return (hf_span){text, size};
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const hf_span all = stretched((hf_span){(const char *)data, size});
    const char *const feed = size > 0 ? memchr(all.bytes, '\n', all.size) : NULL;
    const hf_span first = {all.bytes, feed != NULL ? (size_t)(feed - all.bytes) : all.size};

    hf_url *base = parse_and_check(first, NULL);
    if (base != NULL) {
        check_short_memory(first, base);
    } else {
        SIM_REQUIRE("status", hf_url_parse(hf_string("https://u:p@[fe80::1%257]/b/c?q"), NULL,
                                           &base) == HF_OK);
    }
    hf_deallocate(parse_and_check(feed != NULL ? after(all, first.size + 1) : all, base));
    hf_deallocate(base);
    SIM_REQUIRE("leak", sim_memory.live == 0);
    return 0;
}
