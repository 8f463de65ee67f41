// Drives the client's engine on the simulated world. The input is a list of steps: some change a
// setting, for the calls and sockets made after it, and the rest act. fuzz/sim/audit.h checks.
//
// So that most runs are quick, whatever the corpus holds, only one input in 256 may be large. Its
// hash says which, so a mutation of a large input is most often a small one.
#include "fuzz/sim/audit.h"
#include "fuzz/sim/choices.h"
#include "fuzz/target.h"

#include <errno.h>

typedef struct {
    size_t calls;
    size_t waits;   // After this many, steps no longer let time pass
    uint32_t bytes; // Of each body or run of fields
    size_t work;    // Those sizes, over all calls
    uint32_t hops;
} allowance;

static const allowance small = {5, 40, 2000, 10000, 6};
static const allowance large = {1100, 2000, SIM_LARGEST_BODY, 3 << 20, 260};

static allowance allowed;
static sim_choices choices;
static hf_client_options options;
static sim_plan plan;
static sim_peer_script peer;
static hf_token tokens[2];
static char texts[4096]; // For the strings that the input gives
static size_t texts_size;

// A number that the input may set to any of eight values, or to one of its own up to `most`. Those
// not listed are zero.
typedef struct {
    uint32_t *place;
    uint32_t values[8];
    uint32_t most;
} setting;

#define DELAYS {0, 1, 9, 100, 250, 1000, 11000, HF_UNLIMITED}, 100000
#define TIMEOUTS {0, 1, 100, 250, 300, 1000, HF_UNLIMITED, HF_NONE}, HF_UNLIMITED
#define SIZES {0, 1, 2, 17, 300, 20000, 70000, 140000}, (2 << 20) + 1
#define FLOWS {HF_FLOW_PAUSE, HF_FLOW_DISCARD, HF_FLOW_CANCEL, HF_FLOW_PAUSE}, 0

static const setting client_settings[] = {
    {&options.max_connections, {1, 2, 3, 1, 2, 4, HF_UNLIMITED}, 0},
    {&options.max_connections_per_origin, {1, 2, 3, 1, 2, 4, HF_UNLIMITED}, 0},
    {&options.max_waiters, {1, 2, 3, HF_NONE}, 0},
    {&options.max_waiters_per_origin, {1, 2, 3, HF_NONE}, 0},
    {&options.max_idle, {1, 2, 3, HF_NONE}, 0},
    {&options.max_idle_per_origin, {1, 2, 3, HF_NONE}, 0},
    {&options.max_cached_names, {1, 2, HF_NONE}, 0},
    {&options.total_timeout_ms, TIMEOUTS},
    {&options.stall_timeout_ms, TIMEOUTS},
    {&options.acquire_timeout_ms, TIMEOUTS},
    {&options.connect_timeout_ms, TIMEOUTS},
    {&options.handshake_timeout_ms, TIMEOUTS},
    {&options.dial_timeout_ms, TIMEOUTS},
    {&options.idle_timeout_ms, TIMEOUTS},
    {&options.lifetime_ms, TIMEOUTS},
    {&options.max_lookups, {1, 2, 1, HF_UNLIMITED}, 0},
    {&options.limits.fields, {1, 2, 3, 300, (1 << 20) + 1, HF_NONE}, 300},
    {&options.limits.head_bytes, {40, 70, 1 << 20}, 1 << 20},
};

static const setting call_settings[] = {
    {&plan.port, {8001, 80, 443, 800, 8000 + 256, 65535}, 65535},
    {&plan.secure, {1, 1, 1, 1}, 0},
    {&plan.asks_close, {1, 1}, 0},
    {&plan.trailers, {1, 1, 1}, 0},
    {&plan.body,
     {SIM_BODY_COPIED, SIM_BODY_LENT, SIM_BODY_FILE, SIM_BODY_PRODUCED, SIM_BODY_STREAMED},
     0},
    {&plan.body_size, SIZES},
    {&plan.piece_size, {1, 5, 300, 5000}, 1 << 17},
    {&plan.production,
     {SIM_PRODUCE_PAUSING, SIM_PRODUCE_PAUSING, SIM_PRODUCE_FAILURE, SIM_PRODUCE_NOTHING,
      SIM_PRODUCE_TOO_MUCH, SIM_PRODUCE_TOO_LITTLE},
     0},
    {&plan.streamed, {1, 1, 1, 1}, 0},
    {&plan.copies_reply, {1, 1, 1, 1}, 0},
    {&plan.head_flow, FLOWS},
    {&plan.body_flow, FLOWS},
    {&plan.reacts,
     {SIM_ON_HEAD, SIM_ON_BODY, SIM_ON_PRODUCE, SIM_ON_DONE, SIM_ON_DONE, SIM_ON_REDIRECT,
      UINT32_MAX},
     0},
    {&plan.options.total_timeout_ms, TIMEOUTS},
    {&plan.options.stall_timeout_ms, TIMEOUTS},
    {&plan.options.identity, {1, 2, 1, 2, SIM_IDENTITIES + 1}, 0},
    {&plan.options.pool_key, {1, 2, 1 << 8, 1 << 16, 1U << 31}, 0},
    {&plan.fetches, {1, 1, 1, 1}, 0},
    {&plan.value_size, SIZES},
};

static const setting chain_settings[] = {
    {&plan.secrets, {SIM_SECRETS_IN_FIELDS, SIM_SECRETS_IN_URL, SIM_SECRETS_IN_URL}, 0},
    {&plan.upgrades, {1, 1, 1, 1}, 0},
    {&plan.ignores_head, {1, 1, 1, 1}, 0},
    {&plan.hook,
     {SIM_HOOK_FOLLOW, SIM_HOOK_ADD_FIELD, SIM_HOOK_ADD_FIELD, SIM_HOOK_HOLD, SIM_HOOK_STOP,
      SIM_HOOK_CANCEL, SIM_HOOK_PAUSE},
     0},
    {&plan.hook_ms, DELAYS},
    {&plan.options.max_redirects, {1, 2, HF_NONE, HF_UNLIMITED}, 260},
    {&plan.options.max_retries, {1, 2, 3, 1, 2, 9, HF_NONE}, 260},
    {&plan.options.retry_delay_ms, {1, 6000, HF_NONE}, 1 << 17},
    {&plan.options.max_retry_after_ms, {1, 1500, HF_NONE}, 1 << 17},
    {&plan.options.proxy, {SIM_OTHER_PROXY, SIM_OTHER_PROXY, HF_NONE, 1, SIM_OTHER_PROXY + 1}, 0},
    {&plan.advice[0].location,
     {SIM_LOCATION_WITH_CREDENTIALS, SIM_LOCATION_TWICE, SIM_LOCATION_NO_SCHEME, SIM_LOCATION_QUERY,
      SIM_LOCATION_MISSING, SIM_LOCATION_CONFLICTING, SIM_LOCATION_FTP},
     0},
    {&plan.advice[0].retry_after, {1, 2, 20, 100000}, UINT32_MAX},
    {&plan.repeats_answers, {1, 1, 1, 1}, 0},
};

static const setting answer_settings[] = {
    {&plan.answer.status, {408, 408, 204, 304, 500, 407, 300}, 999},
    {&plan.answer.status, {101, 101, 101, 429, 502, 503, 504}, 0},
    {&plan.answer.coding,
     {SIM_CODING_GZIP, SIM_CODING_ZLIB, SIM_CODING_RAW, SIM_CODING_MEMBERS, SIM_CODING_CUT,
      SIM_CODING_UNKNOWN, SIM_CODING_TRAILED},
     0},
    {&plan.answer.framing,
     {SIM_FRAMING_CHUNKED, SIM_FRAMING_TRAILERS, SIM_FRAMING_CLOSE, SIM_FRAMING_MALFORMED},
     0},
    {&plan.answer.body_size, SIZES},
    {&plan.answer.delay_ms, DELAYS},
    {&plan.answer.piece_size, {1, 7, 60, 5000, 40000, 70000, 600000}, 1 << 20},
    {&plan.answer.piece_ms, DELAYS},
    {&plan.answer.lost, {1, 3, 30, HF_UNLIMITED, HF_UNLIMITED}, 1 << 17},
    {&plan.answer.ending,
     {SIM_CLOSE, SIM_RESET, SIM_STRAY, SIM_CLOSE, SIM_RESET, SIM_BAD_RECORD},
     0},
    {&plan.answer.ending_ms, DELAYS},
    {&plan.answer.interim, {1, 2}, 40},
    {&plan.answer.early, {1, 1, 1, 1}, 0},
    {&plan.answer.says_close, {1, 1}, 0},
    {&plan.answer.padding, {1, 300, 16345, 16346, 65470, 70000}, 1 << 17},
    {&plan.answer.paddings, {1, 61, 62, 63, 126, 255}, 300},
};

static const setting network_settings[] = {
    {&sim.name.delay_ms, DELAYS},
    {&sim.name.ttl_seconds, {1, 5, 60, 3600}, UINT32_MAX},
    {&sim.name.more_ipv4, {1, 2, 3}, 15},
    {&sim.name.ipv6, {1, 2, 3}, 15},
    {&sim.name.public_bits, {1, 2, 5, 15}, 0},
    {&sim.name.error, {HF_ERROR_DNS, HF_ERROR_DNS, HF_ERROR_RESOURCES}, 0},
    {&sim.name.unsure, {1, 1, 1, 1}, 0},
    {&sim.name.unlisted, {1, 1, 1, 1}, 0},
};

static const setting peer_settings[] = {
    {&peer.connect_ms, DELAYS},
    {&peer.connect_error,
     {ECONNREFUSED, ENETUNREACH, ETIMEDOUT, EADDRNOTAVAIL, ENOBUFS, ENOSPC, EAGAIN},
     ENFILE},
    {&peer.handshake_ms, DELAYS},
    {&peer.handshake_error, {HF_ERROR_TLS, HF_ERROR_CERTIFICATE}, 0},
    {&peer.window, {1, 10, 60, 5000}, 1 << 17},
    {&peer.window_ms, DELAYS},
    {&peer.session, {SIM_SESSION_RESUMED, SIM_SESSION_REFUSED, SIM_SESSION_REFUSED}, 0},
};

// Any number up to 2^16 in three bytes, and those beside each greater power of two.
static uint32_t choose_number(void) {
    const uint8_t scale = sim_choose_byte(&choices);
    const uint32_t low = sim_choose_byte(&choices);
    if (scale < 128) {
        return scale < 64 ? low : low + 256U * sim_choose_byte(&choices);
    }
    return (uint32_t)((UINT64_C(1) << scale % 33) + low - 128);
}

// The same bytes, as a string that lasts for the run.
static const char *keep_text(const char *before, hf_span bytes, const char *after) {
    char *const text = texts + texts_size;
    const int size = snprintf(text, sizeof texts - texts_size, "%s%.*s%s", before, (int)bytes.size,
                              bytes.size > 0 ? bytes.bytes : "", after);
    texts_size = (size_t)hf_least(texts_size + (size_t)size + 1, sizeof texts - 1);
    return text;
}

// One of the known words; or that with more before or after it, or cut short; or any other.
static const char *choose_word(const char *const *known, size_t count) {
    const uint8_t choice = sim_choose_byte(&choices);
    const char *const word = known[choice % count];
    if (choice < 160) {
        return word;
    }
    const uint8_t form = sim_choose_byte(&choices);
    if (form % 4 == 0) {
        return keep_text("", (hf_span){word, form / 4 % strlen(word)}, "");
    }
    const hf_span own = {(const char *)choices.next, (size_t)hf_least(form / 4 % 34, choices.left)};
    choices = (sim_choices){choices.next + own.size, choices.left - own.size};
    return keep_text(form % 4 == 1 ? word : "", own, form % 4 == 2 ? word : "");
}

static void change(const setting *settings, size_t count) {
    const uint8_t choice = sim_choose_byte(&choices);
    const setting *const chosen = &settings[choice % count];
    const uint8_t value = sim_choose_byte(&choices);
    *chosen->place = value >= 192 && chosen->most > 0
                         ? (uint32_t)hf_least(choose_number(), chosen->most)
                         : chosen->values[value % SIM_COUNT(chosen->values)];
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

static void change_network(void) {
    for (int count = 0; count < 4; count++) {
        sim.name.network = sim.name.network << 8 | sim_choose_byte(&choices);
    }
}

static void change_method(void) {
    static const char *const methods[] = {"GET",    "POST",    "PUT",   "HEAD", "PATCH",
                                          "DELETE", "OPTIONS", "TRACE", "get",  "PROPFIND"};
    plan.method = choose_word(methods, SIM_COUNT(methods));
}

static void change_field(void) {
    static const char *const names[] = {"Accept",
                                        "Accept-Encoding",
                                        "Accept-Language",
                                        "User-Agent",
                                        "Range",
                                        "If-Range",
                                        "Content-Type",
                                        "Content-Encoding",
                                        "Content-Language",
                                        "Content-Location",
                                        "Content-Digest",
                                        "Content-Disposition",
                                        "Content-MD5",
                                        "Content-Range",
                                        "Digest",
                                        "Repr-Digest",
                                        "Last-Modified",
                                        "Expect",
                                        "Trailer",
                                        "Host",
                                        "Authorization",
                                        "Cookie",
                                        "Referer",
                                        "Upgrade",
                                        "Connection"};
    memmove(&plan.names[1], &plan.names[0], sizeof plan.names - sizeof plan.names[0]);
    plan.names[0] = hf_string(choose_word(names, SIM_COUNT(names)));
}

#define LABEL "llllllllllllllllllllllllllllllllllllllllllllllllllllllllllllll."

static const char *choose_host(void) {
    static const char *const hosts[] = {
        "a.test",    "b.test",        "c.test",        "public.test",
        "10.0.49.0", "a.test.",       "a.tes",         "a.test.b.test",
        "aa.test",   "b.a.test",      "p.localhost",   "203.0.50.1",
        "[fd00::2]", "[fe80::1%251]", "[fe80::1%252]", LABEL LABEL LABEL LABEL "a"};
    return choose_word(hosts, SIM_COUNT(hosts));
}

static void change_host(void) {
    plan.host = choose_host();
}

static void change_flags(void) {
    bool *const flags[] = {&plan.options.insecure,      &plan.options.allow_downgrade,
                           &plan.options.public_only,   &plan.options.allow_public_to_private,
                           &plan.options.decompress,    &plan.options.decompress,
                           &plan.options.fresh_look_up, &plan.options.look_up_only};
    *SIM_CHOOSE(&choices, flags) ^= true;
}

static void change_token(void) {
    hf_token *const known[] = {&tokens[0], &tokens[1], NULL};
    plan.options.token = SIM_CHOOSE(&choices, known);
}

// Most often to within a few bytes of the answer's body, or of its body and head.
static void change_limit(void) {
    uint64_t *const limits[] = {&plan.options.max_body_bytes, &plan.options.max_buffered_bytes,
                                &plan.options.max_decoded_bytes};
    uint64_t *const limit = SIM_CHOOSE(&choices, limits);
    const uint8_t choice = sim_choose_byte(&choices);
    if (choice >= 240) {
        plan.skipped = (64 << 20) + (choice % 2 == 0 ? 1 : UINT32_MAX) * choose_number();
    } else if (choice < 192) {
        *limit = plan.answer.body_size + (choice < 96 ? choice % 3 : choice - 64) - UINT64_C(1);
    } else {
        *limit = (uint64_t)choose_number() << (choice % 2 * 32);
    }
}

static void edit_answer(void) {
    plan.answer.edit_at = sim_choose_byte(&choices);
    plan.answer.edit_cut = choose_number();
    plan.answer.edit = sim_choose_bytes(&choices);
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
    static const uint32_t ports[] = {0, 0, 0, 0, 8000, 8001, 80, 8000 + 256};
    const uint8_t choice = sim_choose_byte(&choices);
    plan.advice[0].host = choice / 8 % 4 != 0 ? choose_host() : NULL;
    plan.advice[0].port = ports[choice % 8];
    plan.advice[0].changes_scheme = choice / 64 == 3;
}

// Each wait checks every call.
static bool may_wait(void) {
    return sim.wait_count < allowed.waits && sim.wait_count * sim_caller.count < 50000;
}

static uint32_t fit_size(uint32_t size) {
    size = size <= allowed.bytes && size <= allowed.work ? size : size % 300;
    allowed.work -= (size_t)hf_least(size, allowed.work);
    return size;
}

static void fit_answer(sim_answer *answer) {
    answer->body_size = fit_size(answer->body_size);
    answer->padding = fit_size(answer->padding);
    answer->status = answer->status >= 100 ? answer->status : 0;
}

static sim_plan fitted_plan(void) {
    sim_plan fitted = plan;
    fitted.body_size = plan.body != SIM_BODY_NONE ? fit_size(plan.body_size) : 0;
    fitted.value_size = fit_size(plan.value_size);
    fit_answer(&fitted.answer);
    size_t size =
        fitted.body_size + fitted.value_size + fitted.answer.body_size + fitted.answer.padding;
    for (size_t index = 0; index < SIM_LATER_ANSWERS; index++) {
        fit_answer(&fitted.later[index]);
        size += fitted.later[index].body_size + fitted.later[index].padding;
    }
    const uint32_t hops = sim_setting(plan.options.max_redirects, 50) / 2 +
                          sim_setting(plan.options.max_retries, 0) / 2;
    fitted.repeats_answers = plan.repeats_answers && size < 1000 && hops <= allowed.hops;
    allowed.hops -= fitted.repeats_answers ? hops : 0;
    fitted.fetches =
        plan.fetches && may_wait() &&
        sim_setting(plan.options.total_timeout_ms, sim.options.total_timeout_ms) <= 100000;
    return fitted;
}

static void answer_tunnels(void) {
    fit_answer(&plan.answer);
    sim.tunnel = plan.answer;
    // Every dial gets this answer, and the engine reads no more of it than a head's limit.
    sim.tunnel.body_size %= 1 << 15;
    sim.tunnel.padding %= 1 << 17;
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
    if (sim_caller.count < allowed.calls) {
        const sim_plan fitted = fitted_plan();
        sim_submit(&fitted);
    }
}

static void submit_many(void) {
    const uint32_t number = choose_number();
    for (uint32_t count = number <= allowed.calls ? number : number % 8; count > 0; count--) {
        submit();
    }
}

static void cancel(void) {
    if (sim_caller.count > 0) {
        sim_cancel(sim_caller.calls[sim_choose_byte(&choices) % sim_caller.count]);
    }
}

static void resume(void) {
    const uint8_t choice = sim_choose_byte(&choices);
    for (size_t index = 0; index < sim_caller.count; index++) {
        if (choice < 192 || index == choice % sim_caller.count) {
            sim_resume(sim_caller.calls[index]);
        }
    }
}

// A handle that no call has: of a slot that is free or was never made, or of another generation.
static void use_false_handle(void) {
    const uint32_t index = choose_number();
    const hf_call handle = (uint64_t)sim_choose_byte(&choices) << 32 | index;
    for (size_t number = 0; number < sim_caller.count; number++) {
        const sim_call *const call = sim_caller.calls[number];
        if (sim_is_running(call) && (call->handle == handle || call->handle == 0)) {
            return;
        }
    }
    hf_progress progress;
    SIM_REQUIRE("stale-handle", !hf_call_progress(sim.client, handle, &progress));
    hf_cancel(sim.client, handle);
}

static void cancel_token(void) {
    sim_cancel_token(&SIM_CHOOSE(&choices, tokens));
}

static void keep_open(void) {
    static const uint32_t counts[] = {0, 1, 2, 3, 1, 2, HF_NONE};
    const sim_plan fitted = fitted_plan();
    sim_keep_open(&fitted, SIM_CHOOSE(&choices, counts));
}

#define FOUR "10.0.0.1,10.0.0.2,::3,203.0.0.4"

static void pin(void) {
    static const char *const lists[] = {"[fd00::6301], 10.0.99.2",
                                        "203.0.0.1",
                                        "[::]",
                                        "[1]",
                                        "10.0.0.1,x",
                                        FOUR "," FOUR "," FOUR "," FOUR,
                                        FOUR "," FOUR "," FOUR "," FOUR ",::1"};
    static const uint16_t ports[] = {8000, 8000, 8001, 0};
    const char *const host = choose_host();
    const uint16_t port = SIM_CHOOSE(&choices, ports);
    sim_pin(host, port, choose_word(lists, SIM_COUNT(lists)));
}

static void shut(void) {
    void (*const ways[])(void) = {sim_close_idle, sim_drain, sim_abort, sim_close_idle};
    SIM_CHOOSE(&choices, ways)();
}

static void close_stream(void) {
    if (sim_caller.count > 0 && sim_audit.on) {
        sim_close_stream(sim_caller.calls[sim_choose_byte(&choices) % sim_caller.count]);
    }
}

static void burden_resolver(void) {
    static const size_t counts[] = {0, 8190, 8191, 8192};
    if (sim_audit.on) {
        sim_burden_resolver(SIM_CHOOSE(&choices, counts));
    }
}

static void move_rival(void) {
    const uint8_t choice = sim_choose_byte(&choices);
    if (choice / 4 % 3 == 0) {
        sim_rival_gives_back(choice % 4);
    } else {
        sim_rival_reserves(choice % 4, choice < 192);
    }
}

static void check_settings(void) {
    const uint8_t choice = sim_choose_byte(&choices);
    if (choice % 4 == 0) {
        sim_check_texts(choice / 4);
    } else if (choice % 4 == 1) {
        const size_t size = choose_number() % 4200;
        sim_check_struct_sizes(size, choose_number());
    } else if (!sim_caller.processing && allowed.work > 8000) {
        uint8_t chosen[SIM_PROXY_SETTINGS];
        for (size_t index = 0; index < sizeof chosen; index++) {
            chosen[index] = sim_choose_byte(&choices);
        }
        allowed.work -= 8000;
        sim_check_proxy_settings(chosen);
    }
}

static uint32_t choose_duration(void) {
    static const uint32_t durations[] = {0, 1, 10, 50, 100, 250, 400, 1000, 5000, 11000, 60000};
    const uint8_t choice = sim_choose_byte(&choices);
    if (choice >= 224) {
        return choose_number() % 100000;
    }
    const uint32_t duration = durations[choice % SIM_COUNT(durations)];
    return choice >= 176 && duration > 0 ? duration - 1 : duration;
}

// A slow callback, or an embedder that is busy elsewhere.
static void dawdle(void) {
    sim.now = sim_after(choose_duration());
}

static void run_for(void) {
    const uint64_t until = sim_after(choose_duration());
    while (!sim_caller.processing && may_wait()) {
        sim_run_for((uint32_t)hf_least((until - sim.now) / HF_MILLISECOND, 1000));
        if (sim.now + HF_MILLISECOND > until) {
            return;
        }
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
        change_flags,
        change_flags,
        change_token,
        change_limit,
        change_field,
        change_network,
        edit_answer,
        submit_many,
        use_false_handle,
        close_stream,
        burden_resolver,
        move_rival,
        move_rival,
        check_settings,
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
        answer_tunnels,
    };
    if (choices.left > 0) {
        SIM_CHOOSE(&choices, steps)();
    }
}

// Calls may run out for as long as is allowed. Then a drained client must come to a full stop.
static void finish(void) {
    while (sim_caller.running > 0 && may_wait() &&
           (!hf_list_is_empty(&sim.world.tasks->ready) || sim_next_event() != HF_NEVER)) {
        sim_process(-1);
    }
    for (size_t index = 0; index < sim_caller.count; index++) {
        sim_cancel(sim_caller.calls[index]);
    }
    sim_run();
    for (size_t index = 0; index < sim_caller.count; index++) {
        sim_close_stream(sim_caller.calls[index]);
    }
    sim_drain();
    sim_run_for(400);
    SIM_REQUIRE("drain", sim.open_count == 0 && sim.timer == HF_NEVER);
    SIM_REQUIRE("drain", sim_audit.statistics.origins == 0);
}

static bool may_be_large(const uint8_t *data, size_t size) {
    uint32_t hash = 1;
    for (size_t index = 0; index < size; index++) {
        hash = (hash ^ data[index]) * 0x9E3779B1;
    }
    return hash >> 24 == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    choices = (sim_choices){data, size};
    allowed = may_be_large(data, size) ? large : small;
    texts_size = 0;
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
        if ((mode & 192) == 192) {
            sim_join_rivals();
        }
        sim.client->loop.watched = (mode & 8) != 0;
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
