// Puts any question to the client's decisions, and compares the answer with a second reading. The
// first byte chooses the question. Redirects are in the `request` target, which has their model.
#include "client/decide/policy.h"
#include "client/decide/proxy.h"
#include "client/decide/redirect.h"
#include "client/decide/retry.h"
#include "client/exchange/decoder.h"
#include "fuzz/client/dates.h"
#include "fuzz/client/hosts.h"
#include "fuzz/client/texts.h"
#include "fuzz/client/urls.h"
#include "fuzz/harness/target.h"
#include "fuzz/sim/choices.h"
#include "fuzz/sim/reader.h"

#include <strings.h>

enum {
    MOST_FIELDS = 300,
};

static sim_choices choices;

static uint64_t choose_number(size_t bytes) {
    uint64_t number = 0;
    while (bytes-- > 0) {
        number = number << 8 | sim_choose_byte(&choices);
    }
    return number;
}

// The rest of the input, as far as a NUL.
static char *choose_string(void) {
    return texts_string(texts_expand((hf_span){(const char *)choices.next, choices.left}));
}

static uint64_t least(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

// ---- A head: its status, the time, and lines of "name:value". ----

static struct {
    char *name, *value;
} lines[MOST_FIELDS];
static size_t line_count;

static hf_section choose_head(void) {
    static hf_field fields[MOST_FIELDS];
    char *const text = choose_string();
    const hf_span bytes = texts_keep(hf_string(text));
    line_count = 0;
    for (char *rest = text; *rest != '\0' && line_count < MOST_FIELDS; line_count++) {
        char *const name = rest;
        rest = texts_cut(rest, '\n');
        char *const value = texts_cut(name, ':');
        lines[line_count].name = name;
        lines[line_count].value = value;
        fields[line_count] = (hf_field){{(uint32_t)(name - text), (uint32_t)strlen(name)},
                                        {(uint32_t)(value - text), (uint32_t)strlen(value)}};
    }
    return (hf_section){bytes.bytes, fields, (uint32_t)bytes.size, (uint32_t)line_count};
}

static const char *first_value(const char *name, const char *otherwise) {
    for (size_t index = 0; index < line_count; index++) {
        if (strcasecmp(lines[index].name, name) == 0) {
            return lines[index].value;
        }
    }
    return otherwise;
}

static uint64_t seconds_to_wait(int64_t now) {
    const char *const value = first_value("Retry-After", "");
    if (*value != '\0' && value[strspn(value, "0123456789")] == '\0') {
        return texts_number(value, 10);
    }
    dates_read(hf_string(first_value("Date", "")), now, &now);
    int64_t then = now;
    dates_read(hf_string(value), now, &then);
    return then > now ? (uint64_t)(then - now) : 0;
}

static hf_coding coding_named(hf_span name) {
    if (sim_is_named(name, "gzip") || sim_is_named(name, "x-gzip")) {
        return HF_CODING_GZIP;
    }
    return sim_is_named(name, "deflate") ? HF_CODING_DEFLATE : HF_CODING_UNSUPPORTED;
}

// It cuts the values up.
static hf_coding coding_of_lines(void) {
    size_t count = 0;
    hf_coding last = HF_CODING_NONE;
    for (size_t index = 0; index < line_count; index++) {
        char *rest =
            strcasecmp(lines[index].name, "Content-Encoding") == 0 ? lines[index].value : NULL;
        while (rest != NULL) {
            const hf_span name = texts_trimmed(hf_string(strsep(&rest, ",")));
            if (name.size > 0 && !sim_is_named(name, "identity") && !sim_is_named(name, "none")) {
                count++;
                last = coding_named(name);
            }
        }
    }
    return count > 1 ? HF_CODING_UNSUPPORTED : last;
}

static void check_status(unsigned status, const hf_section *head, bool signed_by_proxy) {
    SIM_REQUIRE("redirect",
                hf_is_redirect(status) == (status == 301 || status == 302 || status == 303 ||
                                           status == 307 || status == 308));
    SIM_REQUIRE("transient", hf_is_transient_status(status) == (status == 429 || status == 502 ||
                                                                status == 503 || status == 504));
    SIM_REQUIRE("proxy-refusal", hf_is_proxy_refusal(status, head) ==
                                     (signed_by_proxy ? status / 100 > 3 : status == 407));
}

static void ask_about_head(void) {
    const unsigned status = 100 + (unsigned)choose_number(2) % 900;
    const int64_t now = (int64_t)choose_number(5);
    const hf_section head = choose_head();
    char *const product = texts_string(hf_string(first_value("Server", "")));
    texts_cut(product, '/');
    check_status(status, &head,
                 strcasecmp(product, "tinyproxy") == 0 ||
                     first_value("X-Squid-Error", NULL) != NULL);
    SIM_REQUIRE("retry-after",
                hf_retry_after(&head, now) == least(seconds_to_wait(now), UINT32_MAX));
    SIM_REQUIRE("coding", hf_coding_of(&head) == coding_of_lines());
}

// ---- A retry. ----

static void ask_about_retry(void) {
    static const bool transient[HF_ERROR_RESOURCES + 1] = {
        [HF_ERROR_DNS] = true,
        [HF_ERROR_CONNECT] = true,
        [HF_ERROR_TIMEOUT_CONNECT] = true,
        [HF_ERROR_TIMEOUT_STALL] = true,
        [HF_ERROR_TRUNCATED] = true,
        [HF_ERROR_IO] = true,
    };
    const hf_error error = (hf_error)(sim_choose_byte(&choices) % SIM_COUNT(transient));
    SIM_REQUIRE("transient", hf_is_transient_error(error, false) == transient[error]);
    SIM_REQUIRE("transient",
                hf_is_transient_error(error, true) == (transient[error] && error != HF_ERROR_DNS));

    hf_call_options options = {.retry_delay_ms = (uint32_t)choose_number(4)};
    options.max_retry_after_ms = (uint32_t)choose_number(4);
    const uint32_t retries = (uint32_t)choose_number(4);
    const uint64_t seconds = choose_number(4);
    const uint64_t jitter = choose_number(8);
    uint64_t wait = options.retry_delay_ms;
    for (uint32_t done = 0; done < retries && wait > 0 && wait < 10000; done++) {
        wait = least(2 * wait, 10000);
    }
    wait -= jitter % (wait / 2 + 1);
    const uint64_t asked = least(1000 * seconds, options.max_retry_after_ms);
    SIM_REQUIRE("retry-delay", hf_retry_delay_ms(&options, retries, seconds, jitter) ==
                                   (wait < asked ? asked : wait));
}

// ---- An address, and each that differs from it in one bit. ----

static uint32_t word_at(const uint8_t *bytes) {
    return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static bool is_public_ipv4(uint32_t address) {
    static const uint32_t inward[][2] = {
        {0x00000000, 0x00FFFFFF}, {0x0A000000, 0x0AFFFFFF}, {0x64400000, 0x647FFFFF},
        {0x7F000000, 0x7FFFFFFF}, {0xA9FE0000, 0xA9FEFFFF}, {0xAC100000, 0xAC1FFFFF},
        {0xC0000000, 0xC00000FF}, {0xC0A80000, 0xC0A8FFFF}, {0xC6120000, 0xC613FFFF},
        {0xE0000000, 0xFFFFFFFF},
    };
    bool outside = true;
    for (size_t index = 0; index < SIM_COUNT(inward); index++) {
        outside = outside && (address < inward[index][0] || address > inward[index][1]);
    }
    return outside;
}

static bool is_public(const hf_address *address) {
    const uint8_t *const bytes = address->bytes;
    const uint32_t first = word_at(bytes);
    if (address->size == 4) {
        return is_public_ipv4(first);
    }
    const uint32_t third = word_at(bytes + 8);
    if (word_at(bytes + 4) == 0 &&
        ((first == 0 && third == 0xFFFF) || (first == 0x64FF9B && third == 0))) {
        return is_public_ipv4(word_at(bytes + 12));
    }
    return first >> 16 == 0x2002 ? is_public_ipv4(word_at(bytes + 2))
                                 : first >= 0x20000000 && first < 0x40000000;
}

static void ask_about_address(void) {
    hf_address address = {.size = choices.left > 4 ? 16 : 4};
    // The neighbours take time, so few inputs have them.
    const bool exact = choices.left == address.size;
    for (size_t index = 0; index < address.size; index++) {
        address.bytes[index] = sim_choose_byte(&choices);
    }
    SIM_REQUIRE("policy", hf_address_is_public(&address) == is_public(&address));
    for (size_t bit = 0; exact && bit / 8 < address.size; bit++) {
        hf_address near = address;
        near.bytes[bit / 8] ^= (uint8_t)(1U << bit % 8);
        SIM_REQUIRE("policy", hf_address_is_public(&near) == is_public(&near));
    }
}

// ---- A URL's authority, a line feed, and no_proxy. ----

static char *with_dots_round(const char *name) {
    const size_t size = strlen(name);
    texts_put_string(".");
    texts_put_string(name);
    texts_put_string(size > 0 && name[size - 1] == '.' ? "" : ".");
    return texts_string(texts_finish());
}

static bool is_in_domain(const char *host, const char *domain) {
    const char *const name = with_dots_round(host);
    const char *const suffix = with_dots_round(domain);
    return strlen(suffix) <= strlen(name) &&
           strcasecmp(name + strlen(name) - strlen(suffix), suffix) == 0;
}

static bool is_in_range(const hf_address *address, const char *start, const char *digits) {
    const hf_address range = hosts_read_address(start);
    const uint64_t bits = *digits != '\0' ? texts_number(digits, 10) : 8ULL * range.size;
    bool inside = range.size == address->size && bits <= 8ULL * range.size;
    for (size_t bit = 0; inside && bit < bits; bit++) {
        inside = ((range.bytes[bit / 8] ^ address->bytes[bit / 8]) & 0x80 >> bit % 8) == 0;
    }
    return inside;
}

// HOST[/BITS][:PORT], where brackets may go round the host, or round the host and its bits.
static bool covers(char *entry, const hf_endpoint *endpoint) {
    const bool bracketed = *entry == '[';
    char *const host = entry + bracketed;
    char *const outside = bracketed ? texts_cut(host, ']') : entry;
    const char *const port =
        strchr(outside, ':') == strrchr(outside, ':') ? texts_cut(outside, ':') : "";
    const char *const outer_bits = texts_cut(outside, '/');
    const char *const inner_bits = texts_cut(host, '/');
    const char *const bits = *inner_bits != '\0' ? inner_bits : outer_bits;
    if ((bracketed && *outside != '\0') ||
        (*port != '\0' && texts_number(port, 10) != endpoint->port)) {
        return false;
    }
    if (*bits == '\0' && strcmp(host, "*") == 0) {
        return true;
    }
    return endpoint->address.size != 0
               ? is_in_range(&endpoint->address, host, bits)
               : *bits == '\0' && is_in_domain(endpoint->host, host + strspn(host, "*."));
}

static void ask_about_host(void) {
    char *const authority = choose_string();
    char *list = texts_cut(authority, '\n');
    texts_put_string("http://");
    texts_put_string(authority);
    hf_url url;
    const hf_endpoint endpoint = urls_read(texts_finish(), NULL, &url) == HF_OK
                                     ? url.endpoint
                                     : (hf_endpoint){.host = "www.a.test", .port = 443};
    SIM_REQUIRE("policy",
                hf_endpoint_may_be_public(&endpoint) ==
                    (endpoint.address.size != 0 ? is_public(&endpoint.address)
                                                : !is_in_domain(endpoint.host, "localhost")));
    const bool bypasses = hf_bypasses_proxy(texts_keep(hf_string(list)), &endpoint);
    bool covered = false;
    while (list != NULL && !covered) {
        const hf_span entry = texts_trimmed(hf_string(strsep(&list, ", ")));
        covered = entry.size > 0 && covers(texts_string(entry), &endpoint);
    }
    SIM_REQUIRE("no-proxy", bypasses == covered);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const questions[])(void) = {ask_about_head, ask_about_retry, ask_about_address,
                                              ask_about_host};
    texts_start(data, size);
    choices = (sim_choices){data, size};
    SIM_CHOOSE(&choices, questions)();
    return 0;
}
