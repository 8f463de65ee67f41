// Parses any bytes as a URL: alone, against a fixed base, and against what precedes a line feed.
#include "client/request/url.h"
#include "client/base/memory.h"
#include "fuzz/sim/memory.h"
#include "fuzz/sim/oracle.h"
#include "fuzz/sim/reader.h"
#include "fuzz/target.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <inttypes.h>

static bool is_escape(hf_span text, size_t index) {
    return text.bytes[index] == '%' && index + 2 < text.size &&
           isxdigit((uint8_t)text.bytes[index + 1]) && isxdigit((uint8_t)text.bytes[index + 2]);
}

// One round of decoding, after which a byte that was encoded twice still differs from its source.
static spec_bytes decoded(hf_span text) {
    spec_bytes bytes = {0};
    for (size_t index = 0; index < text.size; index++) {
        uint8_t byte = (uint8_t)text.bytes[index];
        if (is_escape(text, index)) {
            const char digits[] = {text.bytes[index + 1], text.bytes[index + 2], '\0'};
            byte = (uint8_t)strtoul(digits, NULL, 16);
            index += 2;
        }
        spec_bytes_append(&bytes, &byte, 1);
    }
    return bytes;
}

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

static void require_same_decoded(hf_span given, hf_span sent) {
    spec_bytes left = decoded(given);
    spec_bytes right = decoded(sent);
    SIM_REQUIRE("encoded-once", spec_bytes_equal(&left, &right));
    spec_bytes_free(&left);
    spec_bytes_free(&right);
}

// Reads an absolute URL as RFC 3986 appendix B does, and compares what needs no normalising.
static void check_against_source(hf_span text, const hf_url *url) {
    text.size = find(text, "#");
    const hf_span rest = after(text, strlen(url->endpoint.secure ? "https://" : "http://"));
    hf_span host = {rest.bytes, find(rest, "/?")};
    const hf_span target = after(rest, host.size);
    const hf_span path = {target.bytes, find(target, "?")};
    const hf_span sent_path = {url->target.bytes, find(url->target, "?")};
    require_same_decoded(after(target, path.size), after(url->target, sent_path.size));
    if (path.size > 0 && memmem(path.bytes, path.size, "/.", 2) == NULL) {
        require_same_decoded(path, sent_path);
    }

    host = find(host, "@") < host.size ? after(host, find(host, "@") + 1) : host;
    const size_t bracket = host.bytes[0] == '[' ? find(host, "]") : 0;
    const hf_span colon_and_port = after(host, bracket + find(after(host, bracket), ":"));
    unsigned port = colon_and_port.size > 1 ? 0 : 80 + 363U * url->endpoint.secure;
    for (size_t index = 1; index < colon_and_port.size; index++) {
        port = port * 10 + (unsigned)(colon_and_port.bytes[index] - '0');
    }
    SIM_REQUIRE("same-port", port == url->endpoint.port);
    host.size -= colon_and_port.size;
    if (url->endpoint.address.size == 0 && sim_is_visible(host) && find(host, "%") == host.size) {
        SIM_REQUIRE("same-host", sim_is_named(host, url->endpoint.host));
    }
}

static void check_target(hf_span target) {
    SIM_REQUIRE("target", target.bytes[0] == '/' && find(target, "\"#<>[\\]^`{|}") == target.size);
    const size_t path_size = find(target, "?");
    for (size_t index = 0; index < target.size; index++) {
        SIM_REQUIRE("target", target.bytes[index] != '%' || is_escape(target, index));
        if (index < path_size && target.bytes[index] == '/') {
            const hf_span rest = after(target, index + 1);
            const hf_span segment = {rest.bytes, find(rest, "/?")};
            SIM_REQUIRE("dot-segment", !sim_is_named(segment, ".") && !sim_is_named(segment, ".."));
        }
    }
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

// An empty user, or a dot segment before a path, changes nothing but rules out the short cut.
static void check_long_way(hf_span text, const hf_url *base, const hf_url *url) {
    const bool absolute = find(text, "/?#") > find(text, ":");
    const size_t start = absolute ? find(text, ":") + strlen("://") : 0;
    if (absolute ? start > text.size || memcmp(text.bytes + start - 2, "//", 2) != 0 ||
                       find(after(text, start), "@") < find(after(text, start), "/?#")
                 : text.bytes[0] != '/' || (text.size > 1 && text.bytes[1] == '/')) {
        return;
    }
    spec_bytes longer = {0};
    spec_bytes_append(&longer, text.bytes, start);
    spec_bytes_append(&longer, absolute ? "@" : "/.", absolute ? 1 : 2);
    spec_bytes_append(&longer, text.bytes + start, text.size - start);
    hf_url *other = NULL;
    const hf_status status =
        hf_url_parse((hf_span){(const char *)longer.data, longer.length}, base, &other);
    SIM_REQUIRE("long-way", status == HF_URL_TOO_LONG ||
                                (status == HF_OK && strcmp(other->text, url->text) == 0));
    hf_deallocate(other);
    spec_bytes_free(&longer);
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
    check_target(url->target);
    check_parts_agree(url);
    if (text.size > 0) {
        check_long_way(text, base, url);
    }
    if (base == NULL) {
        check_against_source(text, url);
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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const hf_span all = {(const char *)data, size};
    const char *const feed = size > 0 ? memchr(data, '\n', size) : NULL;
    const hf_span first = {all.bytes, feed != NULL ? (size_t)(feed - all.bytes) : size};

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
