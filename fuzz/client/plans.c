#include "fuzz/client/plans.h"

#include <errno.h>

sim_choices choices;
hf_client_options planned_client;
sim_plan planned;
hf_token tokens[2];

static sim_peer_script peer;
static char texts[4096]; // For the strings that the input gives
static size_t texts_size;

void start_plans(const uint8_t *data, size_t size) {
    choices = (sim_choices){data, size};
    texts_size = 0;
    planned_client = HF_CLIENT_OPTIONS();
    planned =
        (sim_plan){.body_size = 300, .secrets = SIM_SECRETS_IN_FIELDS, .answer.body_size = 17};
    memset(tokens, 0, sizeof tokens);
}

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
    {&planned_client.max_connections, {1, 2, 3, 1, 2, 4, HF_UNLIMITED}, 0},
    {&planned_client.max_connections_per_origin, {1, 2, 3, 1, 2, 4, HF_UNLIMITED}, 0},
    {&planned_client.max_waiters, {1, 2, 3, HF_NONE}, 0},
    {&planned_client.max_waiters_per_origin, {1, 2, 3, HF_NONE}, 0},
    {&planned_client.max_idle, {1, 2, 3, HF_NONE}, 0},
    {&planned_client.max_idle_per_origin, {1, 2, 3, HF_NONE}, 0},
    {&planned_client.max_cached_names, {1, 2, HF_NONE}, 0},
    {&planned_client.total_timeout_ms, TIMEOUTS},
    {&planned_client.stall_timeout_ms, TIMEOUTS},
    {&planned_client.acquire_timeout_ms, TIMEOUTS},
    {&planned_client.connect_timeout_ms, TIMEOUTS},
    {&planned_client.handshake_timeout_ms, TIMEOUTS},
    {&planned_client.dial_timeout_ms, TIMEOUTS},
    {&planned_client.idle_timeout_ms, TIMEOUTS},
    {&planned_client.lifetime_ms, TIMEOUTS},
    {&planned_client.max_lookups, {1, 2, 1, HF_UNLIMITED}, 0},
    {&planned_client.limits.fields, {1, 2, 3, 300, (1 << 20) + 1, HF_NONE}, 300},
    {&planned_client.limits.head_bytes, {40, 70, 1 << 20}, 1 << 20},
};

static const setting call_settings[] = {
    {&planned.port, {8001, 80, 443, 800, 8000 + 256, 65535}, 65535},
    {&planned.secure, {1, 1, 1, 1}, 0},
    {&planned.asks_close, {1, 1}, 0},
    {&planned.trailers, {1, 1, 1}, 0},
    {&planned.body,
     {SIM_BODY_COPIED, SIM_BODY_LENT, SIM_BODY_FILE, SIM_BODY_PRODUCED, SIM_BODY_STREAMED},
     0},
    {&planned.body_size, SIZES},
    {&planned.piece_size, {1, 5, 300, 5000}, 1 << 17},
    {&planned.production,
     {SIM_PRODUCE_PAUSING, SIM_PRODUCE_PAUSING, SIM_PRODUCE_FAILURE, SIM_PRODUCE_NOTHING,
      SIM_PRODUCE_TOO_MUCH, SIM_PRODUCE_TOO_LITTLE},
     0},
    {&planned.streamed, {1, 1, 1, 1}, 0},
    {&planned.copies_reply, {1, 1, 1, 1}, 0},
    {&planned.head_flow, FLOWS},
    {&planned.body_flow, FLOWS},
    {&planned.reacts,
     {SIM_ON_HEAD, SIM_ON_BODY, SIM_ON_PRODUCE, SIM_ON_DONE, SIM_ON_DONE, SIM_ON_REDIRECT,
      UINT32_MAX},
     0},
    {&planned.options.total_timeout_ms, TIMEOUTS},
    {&planned.options.stall_timeout_ms, TIMEOUTS},
    {&planned.options.identity, {1, 2, 1, 2, SIM_IDENTITIES + 1}, 0},
    {&planned.options.pool_key, {1, 2, 1 << 8, 1 << 16, 1U << 31}, 0},
    {&planned.fetches, {1, 1, 1, 1}, 0},
    {&planned.value_size, SIZES},
};

static const setting chain_settings[] = {
    {&planned.secrets, {SIM_SECRETS_IN_FIELDS, SIM_SECRETS_IN_URL, SIM_SECRETS_IN_URL}, 0},
    {&planned.upgrades, {1, 1, 1, 1}, 0},
    {&planned.ignores_head, {1, 1, 1, 1}, 0},
    {&planned.hook,
     {SIM_HOOK_FOLLOW, SIM_HOOK_ADD_FIELD, SIM_HOOK_ADD_FIELD, SIM_HOOK_HOLD, SIM_HOOK_STOP,
      SIM_HOOK_CANCEL, SIM_HOOK_PAUSE},
     0},
    {&planned.hook_ms, DELAYS},
    {&planned.options.max_redirects, {1, 2, HF_NONE, HF_UNLIMITED}, 260},
    {&planned.options.max_retries, {1, 2, 3, 1, 2, 9, HF_NONE}, 260},
    {&planned.options.retry_delay_ms, {1, 6000, HF_NONE}, 1 << 17},
    {&planned.options.max_retry_after_ms, {1, 1500, HF_NONE}, 1 << 17},
    {&planned.options.proxy,
     {SIM_OTHER_PROXY, SIM_OTHER_PROXY, HF_NONE, 1, SIM_OTHER_PROXY + 1},
     0},
    {&planned.advice[0].location,
     {SIM_LOCATION_WITH_CREDENTIALS, SIM_LOCATION_TWICE, SIM_LOCATION_NO_SCHEME, SIM_LOCATION_QUERY,
      SIM_LOCATION_MISSING, SIM_LOCATION_CONFLICTING, SIM_LOCATION_FTP},
     0},
    {&planned.advice[0].retry_after, {1, 2, 20, 100000}, UINT32_MAX},
    {&planned.repeats_answers, {1, 1, 1, 1}, 0},
};

static const setting answer_settings[] = {
    {&planned.answer.status, {408, 408, 204, 304, 500, 407, 300}, 999},
    {&planned.answer.status, {101, 101, 101, 429, 502, 503, 504}, 0},
    {&planned.answer.coding,
     {SIM_CODING_GZIP, SIM_CODING_ZLIB, SIM_CODING_RAW, SIM_CODING_MEMBERS, SIM_CODING_CUT,
      SIM_CODING_UNKNOWN, SIM_CODING_TRAILED},
     0},
    {&planned.answer.framing,
     {SIM_FRAMING_CHUNKED, SIM_FRAMING_TRAILERS, SIM_FRAMING_CLOSE, SIM_FRAMING_MALFORMED},
     0},
    {&planned.answer.body_size, SIZES},
    {&planned.answer.delay_ms, DELAYS},
    {&planned.answer.piece_size, {1, 7, 60, 5000, 40000, 70000, 600000}, 1 << 20},
    {&planned.answer.piece_ms, DELAYS},
    {&planned.answer.lost, {1, 3, 30, HF_UNLIMITED, HF_UNLIMITED}, 1 << 17},
    {&planned.answer.ending,
     {SIM_CLOSE, SIM_RESET, SIM_STRAY, SIM_CLOSE, SIM_RESET, SIM_BAD_RECORD},
     0},
    {&planned.answer.ending_ms, DELAYS},
    {&planned.answer.interim, {1, 2}, 40},
    {&planned.answer.early, {1, 1, 1, 1}, 0},
    {&planned.answer.says_close, {1, 1}, 0},
    {&planned.answer.padding, {1, 300, 16345, 16346, 65470, 70000}, 1 << 17},
    {&planned.answer.paddings, {1, 61, 62, 63, 126, 255}, 300},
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
uint32_t choose_number(void) {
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
const char *choose_word(const char *const *known, size_t count) {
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

void change_client(void) {
    change(client_settings, SIM_COUNT(client_settings));
}

void change_call(void) {
    change(call_settings, SIM_COUNT(call_settings));
}

void change_chain(void) {
    change(chain_settings, SIM_COUNT(chain_settings));
}

void change_answer(void) {
    change(answer_settings, SIM_COUNT(answer_settings));
}

void change_names(void) {
    change(network_settings, SIM_COUNT(network_settings));
}

void change_peer(void) {
    sim_peer_script *const chosen = &SIM_CHOOSE(&choices, sim.peers);
    peer = *chosen;
    change(peer_settings, SIM_COUNT(peer_settings));
    *chosen = peer;
}

void change_network(void) {
    for (int count = 0; count < 4; count++) {
        sim.name.network = sim.name.network << 8 | sim_choose_byte(&choices);
    }
}

void change_method(void) {
    static const char *const methods[] = {"GET",    "POST",    "PUT",   "HEAD", "PATCH",
                                          "DELETE", "OPTIONS", "TRACE", "get",  "PROPFIND"};
    planned.method = choose_word(methods, SIM_COUNT(methods));
}

void change_field(void) {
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
    memmove(&planned.names[1], &planned.names[0], sizeof planned.names - sizeof planned.names[0]);
    planned.names[0] = hf_string(choose_word(names, SIM_COUNT(names)));
}

#define LABEL "llllllllllllllllllllllllllllllllllllllllllllllllllllllllllllll."

const char *choose_host(void) {
    static const char *const hosts[] = {
        "a.test",    "b.test",        "c.test",        "public.test",
        "10.0.49.0", "a.test.",       "a.tes",         "a.test.b.test",
        "aa.test",   "b.a.test",      "p.localhost",   "203.0.50.1",
        "[fd00::2]", "[fe80::1%251]", "[fe80::1%252]", LABEL LABEL LABEL LABEL "a"};
    return choose_word(hosts, SIM_COUNT(hosts));
}

void change_host(void) {
    planned.host = choose_host();
}

void change_flags(void) {
    bool *const flags[] = {&planned.options.insecure,      &planned.options.allow_downgrade,
                           &planned.options.public_only,   &planned.options.allow_public_to_private,
                           &planned.options.decompress,    &planned.options.decompress,
                           &planned.options.fresh_look_up, &planned.options.look_up_only};
    *SIM_CHOOSE(&choices, flags) ^= true;
}

void change_token(void) {
    hf_token *const known[] = {&tokens[0], &tokens[1], NULL};
    planned.options.token = SIM_CHOOSE(&choices, known);
}

// Most often to within a few bytes of the answer's body, or of its body and head.
void change_limit(void) {
    uint64_t *const limits[] = {&planned.options.max_body_bytes,
                                &planned.options.max_buffered_bytes,
                                &planned.options.max_decoded_bytes};
    uint64_t *const limit = SIM_CHOOSE(&choices, limits);
    const uint8_t choice = sim_choose_byte(&choices);
    if (choice >= 240) {
        planned.skipped = (64 << 20) + (choice % 2 == 0 ? 1 : UINT32_MAX) * choose_number();
    } else if (choice < 192) {
        *limit = planned.answer.body_size + (choice < 96 ? choice % 3 : choice - 64) - UINT64_C(1);
    } else {
        *limit = (uint64_t)choose_number() << (choice % 2 * 32);
    }
}

void edit_answer(void) {
    planned.answer.edit_at = sim_choose_byte(&choices);
    planned.answer.edit_cut = choose_number();
    planned.answer.edit = sim_choose_bytes(&choices);
}

// A chain is written from its end: this puts a new answer before the others.
void next_answer(void) {
    memmove(&planned.later[1], &planned.later[0], sizeof planned.later - sizeof planned.later[0]);
    memmove(&planned.advice[1], &planned.advice[0],
            sizeof planned.advice - sizeof planned.advice[0]);
    planned.later[0] = planned.answer;
    planned.answer = (sim_answer){0};
    planned.advice[0] = (sim_advice){0};
}

void add_redirect(void) {
    static const uint32_t statuses[] = {301, 302, 303, 307, 308};
    next_answer();
    planned.answer.status = SIM_CHOOSE(&choices, statuses);
    static const uint32_t ports[] = {0, 0, 0, 0, 8000, 8001, 80, 8000 + 256};
    const uint8_t choice = sim_choose_byte(&choices);
    planned.advice[0].host = choice / 8 % 4 != 0 ? choose_host() : NULL;
    planned.advice[0].port = ports[choice % 8];
    planned.advice[0].changes_scheme = choice / 64 == 3;
}
