// Drives the client's engine on the simulated world. The input is a list of steps: some change a
// setting, for the calls and sockets made after it, and the rest act. The checks are in fuzz/sim/.
#include "client/engine/engine.h"
#include "fuzz/sim/calls.h"
#include "fuzz/sim/choices.h"
#include "fuzz/target.h"

#include <errno.h>

enum {
    MOST_CALLS = 24,
    MOST_WAITS = 2000, // After this many, steps no longer let time pass
};

static sim_choices choices;
static hf_client_options options;
static sim_plan plan;
static sim_peer_script peer;
static hf_token tokens[2];

// A number that the input may set to any of eight values. Those not listed are zero.
typedef struct {
    uint32_t *place;
    uint32_t values[8];
} setting;

#define DELAYS {0, 1, 9, 100, 250, 1000, 11000, HF_UNLIMITED}
#define TIMEOUTS {0, 1, 100, 250, 300, 1000, HF_UNLIMITED, HF_NONE}
#define SIZES {0, 1, 2, 17, 300, 20000, 70000, 140000}
#define FLOWS {HF_FLOW_PAUSE, HF_FLOW_DISCARD, HF_FLOW_CANCEL, HF_FLOW_PAUSE}

static const setting client_settings[] = {
    {&options.max_connections, {1, 2, 3, 1, 2, 4, HF_UNLIMITED}},
    {&options.max_connections_per_origin, {1, 2, 3, 1, 2, 4, HF_UNLIMITED}},
    {&options.max_waiters, {1, 2, 3, HF_NONE}},
    {&options.max_waiters_per_origin, {1, 2, 3, HF_NONE}},
    {&options.max_idle, {1, 2, 3, HF_NONE}},
    {&options.max_idle_per_origin, {1, 2, 3, HF_NONE}},
    {&options.max_cached_names, {1, 2, HF_NONE}},
    {&options.total_timeout_ms, TIMEOUTS},
    {&options.stall_timeout_ms, TIMEOUTS},
    {&options.acquire_timeout_ms, TIMEOUTS},
    {&options.connect_timeout_ms, TIMEOUTS},
    {&options.handshake_timeout_ms, TIMEOUTS},
    {&options.dial_timeout_ms, TIMEOUTS},
    {&options.idle_timeout_ms, TIMEOUTS},
    {&options.lifetime_ms, TIMEOUTS},
    {&options.max_lookups, {1, 2, 1, HF_UNLIMITED}},
};

static const setting call_settings[] = {
    {&plan.port, {8001}},
    {&plan.secure, {1, 1, 1, 1}},
    {&plan.asks_close, {1, 1}},
    {&plan.trailers, {1, 1, 1}},
    {&plan.body,
     {SIM_BODY_COPIED, SIM_BODY_LENT, SIM_BODY_FILE, SIM_BODY_PRODUCED, SIM_BODY_STREAMED}},
    {&plan.body_size, SIZES},
    {&plan.piece_size, {1, 5, 300, 5000}},
    {&plan.production,
     {SIM_PRODUCE_PAUSING, SIM_PRODUCE_PAUSING, SIM_PRODUCE_FAILURE, SIM_PRODUCE_NOTHING}},
    {&plan.streamed, {1, 1, 1, 1}},
    {&plan.copies_reply, {1, 1, 1, 1}},
    {&plan.head_flow, FLOWS},
    {&plan.body_flow, FLOWS},
    {&plan.reacts,
     {SIM_ON_HEAD, SIM_ON_BODY, SIM_ON_PRODUCE, SIM_ON_DONE, SIM_ON_DONE, SIM_ON_REDIRECT,
      UINT32_MAX}},
    {&plan.options.total_timeout_ms, TIMEOUTS},
    {&plan.options.stall_timeout_ms, TIMEOUTS},
    {&plan.options.identity, {1, 2, 1, 2, SIM_IDENTITIES + 1}},
};

static const setting chain_settings[] = {
    {&plan.secrets, {SIM_SECRETS_IN_FIELDS, SIM_SECRETS_IN_URL, SIM_SECRETS_IN_URL}},
    {&plan.upgrades, {1, 1, 1, 1}},
    {&plan.ignores_head, {1, 1, 1, 1}},
    {&plan.hook,
     {SIM_HOOK_FOLLOW, SIM_HOOK_ADD_FIELD, SIM_HOOK_ADD_FIELD, SIM_HOOK_HOLD, SIM_HOOK_STOP,
      SIM_HOOK_CANCEL}},
    {&plan.hook_ms, DELAYS},
    {&plan.options.max_redirects, {1, 2, HF_NONE, HF_UNLIMITED}},
    {&plan.options.max_retries, {1, 2, 3, 1, 2, 9, HF_NONE}},
    {&plan.options.retry_delay_ms, {1, 6000, HF_NONE}},
    {&plan.options.max_retry_after_ms, {1, 1500, HF_NONE}},
    {&plan.options.proxy, {SIM_OTHER_PROXY, SIM_OTHER_PROXY, HF_NONE, HF_NONE}},
    {&plan.advice[0].location,
     {SIM_LOCATION_WITH_CREDENTIALS, SIM_LOCATION_TWICE, SIM_LOCATION_NO_SCHEME, SIM_LOCATION_QUERY,
      SIM_LOCATION_MISSING, SIM_LOCATION_CONFLICTING, SIM_LOCATION_FTP}},
    {&plan.advice[0].retry_after, {1, 2, 20, 100000}},
};

static const setting answer_settings[] = {
    {&plan.answer.status, {408, 408, 204, 304, 500, 407, 300}},
    {&plan.answer.status, {101, 101, 101, 429, 502, 503, 504}},
    {&plan.answer.coding,
     {SIM_CODING_GZIP, SIM_CODING_ZLIB, SIM_CODING_RAW, SIM_CODING_MEMBERS, SIM_CODING_CUT,
      SIM_CODING_UNKNOWN, SIM_CODING_TRAILED}},
    {&plan.answer.framing,
     {SIM_FRAMING_CHUNKED, SIM_FRAMING_TRAILERS, SIM_FRAMING_CLOSE, SIM_FRAMING_MALFORMED}},
    {&plan.answer.body_size, SIZES},
    {&plan.answer.delay_ms, DELAYS},
    {&plan.answer.piece_size, {1, 7, 60, 5000}},
    {&plan.answer.piece_ms, DELAYS},
    {&plan.answer.lost, {1, 3, 30, HF_UNLIMITED, HF_UNLIMITED}},
    {&plan.answer.ending, {SIM_CLOSE, SIM_RESET, SIM_STRAY, SIM_CLOSE, SIM_RESET, SIM_STRAY}},
    {&plan.answer.ending_ms, DELAYS},
    {&plan.answer.interim, {1, 2}},
    {&plan.answer.early, {1, 1, 1, 1}},
    {&plan.answer.says_close, {1, 1}},
};

static const setting network_settings[] = {
    {&sim.name.delay_ms, DELAYS},
    {&sim.name.ttl_seconds, {1, 5, 60, 3600}},
    {&sim.name.more_ipv4, {1, 2, 3}},
    {&sim.name.ipv6, {1, 2, 3}},
    {&sim.name.public_bits, {1, 2, 5, 15}},
    {&sim.name.error, {HF_ERROR_DNS, HF_ERROR_DNS, HF_ERROR_RESOURCES}},
};

static const setting peer_settings[] = {
    {&peer.connect_ms, DELAYS},
    {&peer.connect_error, {ECONNREFUSED, ENETUNREACH, ETIMEDOUT, EADDRNOTAVAIL, ENOBUFS}},
    {&peer.handshake_ms, DELAYS},
    {&peer.handshake_error, {HF_ERROR_TLS, HF_ERROR_CERTIFICATE}},
    {&peer.window, {1, 10, 60, 5000}},
    {&peer.window_ms, DELAYS},
};

static void change(const setting *settings, size_t count) {
    const uint8_t choice = sim_choose_byte(&choices);
    const setting *const chosen = &settings[choice / SIM_COUNT(settings->values) % count];
    *chosen->place = chosen->values[choice % SIM_COUNT(settings->values)];
}

static void change_call(void) {
    change(call_settings, SIM_COUNT(call_settings));
}

static void change_chain(void) {
    change(chain_settings, SIM_COUNT(chain_settings));
}

static void change_answer(void) {
    change(answer_settings, SIM_COUNT(answer_settings));
}

static void change_names(void) {
    change(network_settings, SIM_COUNT(network_settings));
}

static void change_peer(void) {
    sim_peer_script *const chosen = &SIM_CHOOSE(&choices, sim.peers);
    peer = *chosen;
    change(peer_settings, SIM_COUNT(peer_settings));
    *chosen = peer;
}

static void change_method(void) {
    static const char *const methods[] = {"GET", "POST", "PUT", "HEAD"};
    plan.method = SIM_CHOOSE(&choices, methods);
}

// The literal ends as a resolved address would: '1' is 49.
static const char *const hosts[] = {"a.test", "b.test", "c.test", "10.0.49.0", "public.test"};

static void change_host(void) {
    plan.host = SIM_CHOOSE(&choices, hosts);
}

static void change_options(void) {
    static const uint64_t limits[] = {0, 0, 16, 80};
    const uint8_t choice = sim_choose_byte(&choices);
    plan.options.insecure = choice % 2;
    plan.options.token = choice / 2 % 2 ? &tokens[choice / 4 % 2] : NULL;
    plan.options.max_body_bytes = limits[choice / 16 % 4];
    plan.options.max_buffered_bytes = limits[choice / 64];
}

static void change_chain_options(void) {
    static const uint64_t limits[] = {0, 0, 16, 135000};
    const uint8_t choice = sim_choose_byte(&choices);
    plan.options.allow_downgrade = (choice & 1) != 0;
    plan.options.allow_public_to_private = (choice & 2) != 0;
    plan.options.public_only = (choice & 12) == 12;
    plan.options.decompress = (choice & 48) != 0;
    plan.options.max_decoded_bytes = limits[choice / 64];
}

// A chain is written from its end: this puts a new answer before the others.
static void next_answer(void) {
    memmove(&plan.later[1], &plan.later[0], sizeof plan.later - sizeof plan.later[0]);
    memmove(&plan.advice[1], &plan.advice[0], sizeof plan.advice - sizeof plan.advice[0]);
    plan.later[0] = plan.answer;
    plan.answer = (sim_answer){0};
    plan.advice[0] = (sim_advice){0};
}

static void add_redirect(void) {
    static const uint32_t statuses[] = {301, 302, 303, 307, 308};
    next_answer();
    plan.answer.status = SIM_CHOOSE(&choices, statuses);
    const uint8_t choice = sim_choose_byte(&choices);
    plan.advice[0].host = choice % 8 < SIM_COUNT(hosts) ? hosts[choice % 8] : NULL;
    plan.advice[0].port = choice / 8 % 4 < 2 ? 0 : 8000U + choice / 8 % 2;
    plan.advice[0].changes_scheme = choice / 64 == 3;
}

static void answer_tunnels(void) {
    sim.tunnel = plan.answer;
    plan.answer = (sim_answer){0};
}

static void limit_descriptors(void) {
    static const size_t limits[] = {SIZE_MAX, 0, 1, 2, 3};
    sim.descriptors = SIM_CHOOSE(&choices, limits);
}

static void fail_allocations(void) {
    const uint8_t choice = sim_choose_byte(&choices);
    sim_memory.to_grant = choice % 32;
    sim_memory.to_refuse = 1 + choice / 64;
}

static void submit(void) {
    if (sim_caller.count < MOST_CALLS) {
        const hf_status status = sim_submit(&plan)->status;
        SIM_REQUIRE("drain", status != HF_OK || !sim_caller.drained);
    }
}

static void cancel(void) {
    if (sim_caller.count > 0) {
        sim_cancel(sim_caller.calls[sim_choose_byte(&choices) % sim_caller.count]);
    }
}

static void resume(void) {
    for (size_t index = 0; index < sim_caller.count; index++) {
        if (sim_caller.calls[index]->paused || index + 1 == sim_caller.count) {
            sim_resume(sim_caller.calls[index]);
        }
    }
}

static void cancel_token(void) {
    hf_cancel_token(sim.client, &SIM_CHOOSE(&choices, tokens));
}

static void keep_open(void) {
    sim_keep_open(&plan, sim_choose_byte(&choices) % 4);
}

static void pin(void) {
    const hf_status status = hf_client_pin(sim.client, "c.test", 8000, "[fd00::6301], 10.0.99.2");
    SIM_REQUIRE("pin", status == HF_OK || status == HF_NO_RESOURCES);
}

static void shut(void) {
    const uint8_t choice = sim_choose_byte(&choices) % 8;
    if (choice == 1) {
        sim_caller.drained = true;
        hf_client_drain(sim.client);
    } else if (choice == 2) {
        sim_caller.aborted = true;
        hf_client_abort(sim.client);
    } else {
        hf_client_close_idle(sim.client);
    }
}

static const uint32_t durations[] = {0, 1, 10, 100, 250, 400, 1000, 11000};

// A slow callback, or an embedder that is busy elsewhere.
static void dawdle(void) {
    sim.now = sim_after(SIM_CHOOSE(&choices, durations));
}

static void run_for(void) {
    const uint32_t duration = SIM_CHOOSE(&choices, durations);
    if (!sim_caller.processing && sim.wait_count < MOST_WAITS) {
        sim_run_for(duration);
    }
}

static void process_once(void) {
    if (!sim_caller.processing) {
        sim_process(sim_choose_byte(&choices) % 2 * 300);
    }
}

static void step(void) {
    static void (*const steps[])(void) = {
        submit,
        submit,
        submit,
        submit,
        submit,
        run_for,
        run_for,
        run_for,
        process_once,
        process_once,
        change_call,
        change_call,
        change_call,
        change_answer,
        change_answer,
        change_answer,
        change_names,
        change_peer,
        change_peer,
        change_method,
        change_host,
        change_options,
        next_answer,
        fail_allocations,
        limit_descriptors,
        cancel,
        resume,
        cancel_token,
        keep_open,
        pin,
        shut,
        dawdle,
        add_redirect,
        add_redirect,
        add_redirect,
        change_chain,
        change_chain,
        change_chain,
        change_chain_options,
        answer_tunnels,
    };
    if (choices.left > 0) {
        SIM_CHOOSE(&choices, steps)();
    }
}

// Every call with a deadline must end by itself. Then a drained client must come to a full stop.
static void finish(void) {
    for (size_t index = 0; index < sim_caller.count; index++) {
        if (sim_total_deadline(sim_caller.calls[index]) == HF_NEVER) {
            sim_cancel(sim_caller.calls[index]);
        }
    }
    sim_run();
    for (size_t index = 0; index < sim_caller.count; index++) {
        sim_close_stream(sim_caller.calls[index]);
    }
    sim_caller.drained = true;
    hf_client_drain(sim.client);
    sim_run_for(400);
    hf_statistics statistics;
    hf_client_statistics(sim.client, &statistics, sizeof statistics);
    SIM_REQUIRE("drain", sim.open_count == 0 && sim.timer == HF_NEVER);
    SIM_REQUIRE("statistics", statistics.origins == 0 && statistics.connections_open == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    choices = (sim_choices){data, size};
    options = HF_CLIENT_OPTIONS();
    plan = (sim_plan){.body_size = 300, .secrets = SIM_SECRETS_IN_FIELDS, .answer.body_size = 17};
    memset(tokens, 0, sizeof tokens);

    const uint8_t mode = sim_choose_byte(&choices);
    for (unsigned count = mode % 8; count > 0; count--) {
        change(client_settings, SIM_COUNT(client_settings));
    }
    if ((mode & 32) != 0) {
        options.http_proxy = options.https_proxy = SIM_PROXY_URL;
        options.no_proxy = "b.test";
    }
    if (sim_begin(&options, mode) == HF_OK) {
        uint32_t proxy = 0;
        if (options.http_proxy != NULL) {
            SIM_REQUIRE("simulation",
                        hf_client_add_proxy(sim.client, SIM_OTHER_PROXY_URL, &proxy) == HF_OK &&
                            proxy == SIM_OTHER_PROXY);
        }
        sim.client->watched = (mode & 8) != 0;
        sim_caller.react = step;
        // The last few steps are left for the callbacks of a client that is being freed.
        const bool finishes = (mode & 16) == 0;
        while (choices.left > (finishes ? 0 : 4)) {
            step();
        }
        if (finishes) {
            finish();
        }
    }
    sim_end();
    return 0;
}
