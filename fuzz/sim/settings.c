// Options and their defaults, after docs/client-reference.md, and functions that need no world.
#include "fuzz/sim/audit.h"

typedef struct {
    size_t offset;
    uint32_t usual;
    bool may_be_none;
} option;

#define CLIENT(name) offsetof(hf_client_options, name)
#define CALL(name) offsetof(hf_call_options, name)

uint32_t sim_setting(uint32_t given, uint32_t usual) {
    if (given == 0) {
        return usual;
    }
    return given == HF_NONE ? 0 : given;
}

uint32_t sim_stall_timeout(const sim_call *call) {
    return sim_setting(call->plan.options.stall_timeout_ms, sim.options.stall_timeout_ms);
}

// Fills in the defaults. Returns whether every option is allowed.
static bool fill_defaults(void *options, const option *table, size_t count) {
    bool good = true;
    for (size_t index = 0; index < count; index++) {
        uint32_t *const value = (void *)((char *)options + table[index].offset);
        good &= *value != HF_NONE || table[index].may_be_none;
        *value = sim_setting(*value, table[index].usual);
    }
    return good;
}

void sim_check_client_options(const hf_client_options *given, hf_status status) {
    static const option table[] = {
        {CLIENT(total_timeout_ms), 30000, false},
        {CLIENT(stall_timeout_ms), 30000, false},
        {CLIENT(acquire_timeout_ms), 10000, false},
        {CLIENT(connect_timeout_ms), 10000, false},
        {CLIENT(handshake_timeout_ms), 10000, false},
        {CLIENT(dial_timeout_ms), HF_UNLIMITED, false},
        {CLIENT(idle_timeout_ms), 90000, false},
        {CLIENT(lifetime_ms), HF_UNLIMITED, false},
        {CLIENT(max_connections), 512, false},
        {CLIENT(max_connections_per_origin), 64, false},
        {CLIENT(max_waiters), 100000, true},
        {CLIENT(max_waiters_per_origin), 10000, true},
        {CLIENT(max_idle), 128, true},
        {CLIENT(max_idle_per_origin), 8, true},
        {CLIENT(max_cached_names), 1024, true},
        {CLIENT(max_lookups), 64, false},
        {CLIENT(limits.fields), HF_DEFAULT_FIELDS, false},
    };
    hf_client_options wanted = *given;
    const bool good =
        fill_defaults(&wanted, table, SIM_COUNT(table)) && wanted.limits.fields <= 1 << 20;
    SIM_REQUIRE("status", status == (good ? HF_OK : HF_BAD_OPTION));
    SIM_REQUIRE("defaults", !good || memcmp(&wanted, &sim.options, CLIENT(http_proxy)) == 0);
}

hf_status sim_judge_call_options(const hf_call_options *given) {
    const option table[] = {
        {CALL(total_timeout_ms), sim.options.total_timeout_ms, false},
        {CALL(stall_timeout_ms), sim.options.stall_timeout_ms, false},
        {CALL(max_redirects), 50, true},
        {CALL(max_retries), 0, true},
        {CALL(retry_delay_ms), 250, true},
        {CALL(max_retry_after_ms), 10000, true},
    };
    hf_call_options wanted = *given;
    wanted.max_buffered_bytes += given->max_buffered_bytes == 0 ? UINT64_C(8) << 20 : 0;
    wanted.max_body_bytes += given->max_body_bytes == 0 ? HF_UNLIMITED_BYTES : 0;
    const uint32_t proxies = sim.options.http_proxy != NULL ? SIM_OTHER_PROXY : 0;
    if (!fill_defaults(&wanted, table, SIM_COUNT(table)) || given->identity > SIM_IDENTITIES ||
        (given->proxy > proxies && given->proxy != HF_NONE)) {
        return HF_BAD_OPTION;
    }
    hf_call_options read;
    SIM_REQUIRE("defaults", hf_read_call_options(sim.client, given, &read) == HF_OK &&
                                memcmp(&read, &wanted, CALL(fresh_look_up)) == 0);
    return HF_OK;
}

// A struct from a program built for another release, which is zero but for one byte.
void sim_check_struct_sizes(size_t size, size_t stray_at) {
    char *const given = calloc(size < sizeof size ? sizeof size : size, 1);
    SIM_REQUIRE("simulation", given != NULL);
    memcpy(given, &size, sizeof size);
    const bool has_stray = stray_at >= sizeof size && stray_at < size;
    if (has_stray) {
        given[stray_at] = 1;
    }
    const bool sized = size >= sizeof size && size <= 4096;
    hf_call_options call;
    hf_client_options client;
    memset(&call, 1, sizeof call);
    const hf_status of_call = hf_read_call_options(sim.client, (void *)given, &call);
    const hf_status of_client = hf_read_client_options((void *)given, &client);
    if (!has_stray || stray_at >= sizeof call) {
        SIM_REQUIRE("struct-size", of_call == (sized && !has_stray ? HF_OK : HF_BAD_OPTION));
    }
    if (!has_stray || stray_at >= sizeof client) {
        SIM_REQUIRE("struct-size", of_client == (sized && !has_stray ? HF_OK : HF_BAD_OPTION));
    }
    SIM_REQUIRE("struct-size", of_call != HF_OK || (has_stray ? ((char *)&call)[stray_at] == 1
                                                              : call.pool_key == 0));
    SIM_REQUIRE("defaults", hf_read_call_options(sim.client, NULL, &call) == HF_OK &&
                                call.max_redirects == 50 && call.context == NULL);

    SIM_REQUIRE("status", hf_read_client_options(&HF_CLIENT_OPTIONS(.limits.fields = 1 << 20),
                                                 &client) == HF_OK);

    const hf_client *const twice[] = {sim.client, sim.client};
    uint64_t words[sizeof(hf_statistics) / sizeof(uint64_t)];
    hf_client_statistics(sim.client, (void *)words, sizeof words);
    for (size_t index = 0; index < SIM_COUNT(words); index++) {
        words[index] *= 2;
    }
    memset(given, 1, size);
    hf_sum_statistics(twice, 2, (void *)given, size);
    for (size_t index = 0; index < size; index++) {
        SIM_REQUIRE("struct-size",
                    given[index] == (index < sizeof words ? ((char *)words)[index] : 0));
    }
    free(given);
}

typedef struct {
    const char *text;
    int port; // Of the proxy: 0 for none, and -1 for a text that is refused
} proxy_text;

static const proxy_text *first_set(const proxy_text *first, const proxy_text *second) {
    return first->text != NULL ? first : second;
}

static const char *const variables[] = {"http_proxy", "HTTP_PROXY", "https_proxy", "HTTPS_PROXY",
                                        "all_proxy",  "ALL_PROXY",  "no_proxy",    "NO_PROXY"};
static const char *values[SIM_COUNT(variables)];

static char *read_variable(const char *name) {
    size_t index = 0;
    while (index < SIM_COUNT(variables) && strcmp(variables[index], name) != 0) {
        index++;
    }
    SIM_REQUIRE("own-proxy", index < SIM_COUNT(variables));
    return (char *)values[index];
}

static void do_nothing(hf_world *world) {
    (void)world;
}

static int port_for(const hf_client *client, const char *host, bool secure) {
    const hf_url *const proxy =
        hf_route_to(client, &(hf_endpoint){.host = host, .secure = secure}, &HF_CALL_OPTIONS())
            .proxy;
    return proxy != NULL ? proxy->endpoint.port : 0;
}

// Makes another client from those options and variables, and asks which proxy it would use.
void sim_check_proxy_settings(const uint8_t choices[SIM_PROXY_SETTINGS]) {
    enum {
        HTTP,
        HTTPS,
        BYPASS,
        GIVEN
    };
    static const proxy_text texts[16] = {
        [6] = {"", 0}, {"", 0},   {"p:1", 1},        {"http://u:w@p:2/", 2}, {"p", 80},
        {"q:3", 3},    {"q", 80}, {"https://p", -1}, {"socks5://p", -1},     {"p/a", -1}};
    const proxy_text *set[SIM_PROXY_SETTINGS];
    const bool from_environment = choices[0] < 192;
    for (size_t index = 0; index < SIM_PROXY_SETTINGS; index++) {
        set[index] = &texts[choices[index] % SIM_COUNT(texts)];
        if (index >= GIVEN) {
            values[index - GIVEN] = set[index]->text;
            set[index] = from_environment ? set[index] : &texts[0];
        }
    }
    const proxy_text *const *const variable = set + GIVEN;
    const proxy_text *const all = first_set(variable[4], variable[5]);
    const proxy_text *const own[] = {variable[0], first_set(variable[2], variable[3])};
    const int http = first_set(set[HTTP], own[HTTP]->port != 0 ? own[HTTP] : all)->port;
    const int https = first_set(set[HTTPS], own[HTTPS]->port != 0 ? own[HTTPS] : all)->port;
    const char *const bypass = first_set(set[BYPASS], first_set(variable[6], variable[7]))->text;

    hf_world world = {
        .now = sim.world.now, .variable = read_variable, .wake = do_nothing, .destroy = do_nothing};
    hf_client *client = NULL;
    const sim_heap before = sim_memory;
    const uint64_t seen = sim.seen;
    const hf_status status = hf_client_on(
        &world,
        &HF_CLIENT_OPTIONS(.http_proxy = set[HTTP]->text, .https_proxy = set[HTTPS]->text,
                           .no_proxy = set[BYPASS]->text,
                           .proxy_from_environment = from_environment),
        &client);
    const hf_status expected = http < 0 || https < 0 ? HF_BAD_PROXY : HF_OK;
    SIM_REQUIRE("status", sim_is_fair(status, expected, before.refusals));
    if (status == HF_OK) {
        const bool bypassed = bypass != NULL && strcmp(bypass, "q") == 0;
        SIM_REQUIRE("own-proxy", port_for(client, "a", false) == http);
        SIM_REQUIRE("own-proxy", port_for(client, "q", true) == (bypassed ? 0 : https));
    }
    hf_client_free(client);
    SIM_REQUIRE("leak", sim_memory.live == before.live);
    sim.seen = seen;
}

static void check_text(const char *text, bool known) {
    SIM_REQUIRE("texts", text != NULL && (*text != '\0') == known);
}

void sim_check_texts(unsigned value) {
    // NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): as a caller may
    check_text(hf_status_message((hf_status)value), value <= HF_BAD_PROXY);
    check_text(hf_error_name((hf_error)value), value <= HF_ERROR_RESOURCES);
    check_text(hf_call_phase_name((hf_call_phase)value), value <= HF_CALL_DONE);
    check_text(hf_unfollowed_name((hf_unfollowed)value), value <= HF_UNFOLLOWED_STOPPED);
    // NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)
}
