// Makes any builder calls on a few requests, and keeps a plain model of each beside it. What a
// simulated server reads must be the model as it was at submit, whatever has been changed since.
#include "client/base/memory.h"
#include "fuzz/sim/calls.h"
#include "fuzz/sim/choices.h"
#include "fuzz/target.h"

enum {
    MOST_LINES = 8,
};

typedef struct {
    hf_span name, value;
} line;

typedef struct {
    line items[MOST_LINES];
    size_t count;
} lines;

typedef enum {
    AUTHORIZED_BY_URL,
    AUTHORIZED_BY_FIELD,
    AUTHORIZED_BY_BASIC,
    AUTHORIZED_BY_BEARER,
} authorization;

// Its spans are in the input, so a copy of it is a snapshot.
typedef struct {
    hf_span method, url, host, body;
    lines fields, trailers;
    authorization authorized_by;
    hf_span user, secret;
    bool has_body, produced, unmeasured;
} model;

typedef struct {
    hf_request *request;
    model model;
} subject;

static sim_choices choices;
static subject subjects[3];
static subject *current;
static model submitted;
static bool in_flight, arrived;
static size_t lent, produced;

static hf_span trimmed(hf_span text) {
    while (text.size > 0 && (text.bytes[0] == ' ' || text.bytes[0] == '\t')) {
        text = (hf_span){text.bytes + 1, text.size - 1};
    }
    while (text.size > 0 && strchr(" \t", text.bytes[text.size - 1]) != NULL) {
        text.size--;
    }
    return text;
}

static void append(spec_bytes *out, hf_span text) {
    spec_bytes_append(out, text.bytes, text.size);
}

// RFC 4648, a bit at a time.
static void append_base64(spec_bytes *out, hf_span text) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t start = 0; start < (text.size + 2) / 3 * 24; start += 6) {
        unsigned digit = 0;
        for (size_t bit = start; bit < start + 6; bit++) {
            const unsigned byte = bit / 8 < text.size ? (uint8_t)text.bytes[bit / 8] : 0;
            digit = digit * 2 + (byte >> (7 - bit % 8) & 1);
        }
        spec_bytes_append(out, start < text.size * 8 ? &digits[digit] : "=", 1);
    }
}

static spec_bytes expected_authorization(const hf_url *url) {
    spec_bytes value = {0};
    spec_bytes pair = {0};
    if (submitted.authorized_by == AUTHORIZED_BY_URL) {
        append(&pair, url->credentials);
    } else if (submitted.authorized_by == AUTHORIZED_BY_BASIC) {
        append(&pair, submitted.user);
        append(&pair, hf_string(":"));
        append(&pair, submitted.secret);
    } else {
        append(&value, hf_string(submitted.authorized_by == AUTHORIZED_BY_BEARER ? "Bearer " : ""));
        append(&value, submitted.secret);
    }
    append(&value, hf_string(pair.length > 0 ? "Basic " : ""));
    append_base64(&value, sim_span(&pair));
    spec_bytes_free(&pair);
    return value;
}

// Requires the lines in order, with Authorization anywhere among them if it is expected.
static void check_lines(const spec_bytes *read, const lines *expected, const hf_span *credentials) {
    size_t matched = 0;
    size_t authorizations = 0;
    for (hf_span rest = sim_span(read); rest.size > 0;) {
        const char *const colon = memchr(rest.bytes, ':', rest.size);
        const char *const end = memchr(rest.bytes, '\r', rest.size);
        const line got = {{rest.bytes, (size_t)(colon - rest.bytes)},
                          {colon + 2, (size_t)(end - colon - 2)}};
        rest = (hf_span){end + 2, rest.size - (size_t)(end + 2 - rest.bytes)};
        if (sim_is_named(got.name, "Authorization")) {
            SIM_REQUIRE("credentials", credentials != NULL && sim_equal(got.value, *credentials));
            authorizations++;
            continue;
        }
        SIM_REQUIRE("fields", matched < expected->count);
        const line wanted = expected->items[matched++];
        SIM_REQUIRE("fields", sim_equal(got.name, wanted.name));
        SIM_REQUIRE("fields", sim_equal(got.value, wanted.value));
    }
    SIM_REQUIRE("fields", matched == expected->count);
    SIM_REQUIRE("credentials", authorizations == (credentials != NULL));
}

static void check_framing(const sim_request *request) {
    const hf_span method = submitted.method;
    SIM_REQUIRE("framing",
                request->chunked == (submitted.trailers.count > 0 || submitted.unmeasured));
    SIM_REQUIRE("framing",
                (request->chunked || request->has_length) ==
                    (request->chunked || submitted.has_body || sim_is_named(method, "POST") ||
                     sim_is_named(method, "PUT") || sim_is_named(method, "PATCH")));
    SIM_REQUIRE("body", sim_equal(sim_span(&request->body), submitted.body));
}

static void check_request(sim_socket *socket) {
    const sim_request *const request = &socket->request;
    SIM_REQUIRE("one-request", in_flight && !arrived);
    arrived = true;
    // The url target answers for this reading.
    hf_url *url = NULL;
    SIM_REQUIRE("url", hf_url_parse(submitted.url, NULL, &url) == HF_OK);
    SIM_REQUIRE("method", sim_equal(sim_span(&request->method), submitted.method));
    SIM_REQUIRE("url", sim_equal(sim_span(&request->target), url->target));
    SIM_REQUIRE("one-host", sim_equal(sim_span(&request->host),
                                      submitted.host.size > 0 ? submitted.host : url->authority));
    spec_bytes value = expected_authorization(url);
    const hf_span credentials = trimmed(sim_span(&value));
    const bool authorized = submitted.authorized_by != AUTHORIZED_BY_URL || credentials.size > 0;
    check_lines(&request->fields, &submitted.fields, authorized ? &credentials : NULL);
    check_lines(&request->trailers, &submitted.trailers, NULL);
    check_framing(request);
    spec_bytes_free(&value);
    hf_deallocate(url);
}

static void on_done(void *context, const hf_reply *reply) {
    (void)context;
    SIM_REQUIRE("one-request", in_flight && arrived && reply->error == HF_ERROR_NONE);
    in_flight = arrived = false;
}

static void flush(void) {
    sim_memory.to_grant = sim_memory.to_refuse = 0;
    SIM_REQUIRE("process", hf_client_run(sim.client) == HF_OK && !in_flight);
}

static void submit(void) {
    flush();
    static const uint32_t windows[] = {0, 1, 40};
    for (size_t index = 0; index < SIM_PEERS; index++) {
        sim.peers[index].window = windows[choices.left % SIM_COUNT(windows)];
    }
    const hf_status status =
        hf_submit(sim.client, current->request, &HF_CALL_OPTIONS(.on_done = on_done), NULL);
    SIM_REQUIRE("status", status == HF_OK || (status == HF_BODY_USED && current->model.produced));
    submitted = current->model;
    in_flight = status == HF_OK;
    produced = 0;
}

// Returns whether it was accepted. What is sound may be refused only for lack of memory.
static bool accepted(hf_status status, bool sound, bool unsound) {
    SIM_REQUIRE("refuses-the-unsound", status != HF_OK || !unsound);
    SIM_REQUIRE("accepts-the-sound", status == HF_OK || !sound ||
                                         (status == HF_NO_RESOURCES && sim_memory.refusals > 0));
    return status == HF_OK;
}

static void set_method(void) {
    const hf_span method = sim_choose_bytes(&choices);
    const bool unsound = !sim_is_token(method) || sim_is_named(method, "CONNECT");
    const bool sound = !unsound && method.size < 32 && !sim_is_named(method, "HEAD");
    if (accepted(hf_request_set_method(current->request, method), sound, unsound)) {
        current->model.method = method;
    }
}

// CR, LF, NUL, or a backslash that no slash, "?" or "#" parts from the host.
static bool is_unsound_url(hf_span url) {
    bool in_host = false;
    bool past_host = false;
    bool past_scheme = false;
    for (size_t index = 0; index < url.size; index++) {
        const char byte = url.bytes[index];
        if (byte == '\r' || byte == '\n' || byte == '\0' || (byte == '\\' && !past_host)) {
            return true;
        }
        past_host = past_host || (in_host && strchr("/?#", byte) != NULL);
        in_host = in_host || (past_scheme && byte != '/' && byte != '\t');
        past_scheme = past_scheme || byte == ':';
    }
    return false;
}

static void set_url(void) {
    static const char *const urls[] = {"https://[::1]:443/?a b#c",
                                       "http:///u:p%20@b.test:81/%7e\\..\t/x?[|]"};
    const bool known = sim_choose_byte(&choices) % 2;
    const hf_span url = known ? hf_string(SIM_CHOOSE(&choices, urls)) : sim_choose_bytes(&choices);
    if (accepted(hf_request_set_url(current->request, url), known, is_unsound_url(url))) {
        current->model.url = url;
    }
}

static void add_line(bool trailer) {
    model *const modelled = &current->model;
    lines *const list = trailer ? &modelled->trailers : &modelled->fields;
    const hf_span name = sim_choose_bytes(&choices);
    const hf_span value = sim_choose_bytes(&choices);
    const bool host = sim_is_named(name, "Host");
    const bool credentials = sim_is_named(name, "Authorization");
    if (list->count == MOST_LINES || (trailer && credentials)) {
        return;
    }
    const bool unsound = !sim_is_token(name) || sim_has_control(value) || (trailer && host) ||
                         sim_is_named(name, "Content-Length") ||
                         sim_is_named(name, "Transfer-Encoding");
    const hf_status status =
        (trailer ? hf_request_add_trailer : hf_request_add_field)(current->request, name, value);
    if (!accepted(status, !unsound && !host, unsound)) {
        return;
    }
    if (host) {
        modelled->host = trimmed(value);
    } else if (credentials) {
        modelled->authorized_by = AUTHORIZED_BY_FIELD;
        modelled->secret = value;
    } else {
        list->items[list->count++] = (line){name, trimmed(value)};
    }
}

static void add_field(void) {
    add_line(false);
}

static void add_trailer(void) {
    add_line(true);
}

static void set_credentials(void) {
    const bool basic = sim_choose_byte(&choices) % 2;
    const hf_span user = basic ? sim_choose_bytes(&choices) : hf_string("");
    const hf_span secret = sim_choose_bytes(&choices);
    const bool unsound = sim_has_control(user) || sim_has_control(secret) ||
                         memchr(user.bytes, ':', user.size) != NULL;
    const bool sound = !unsound && sim_is_visible(secret) && (!basic || sim_is_visible(user));
    if (accepted(basic ? hf_request_set_basic(current->request, user, secret)
                       : hf_request_set_bearer(current->request, secret),
                 sound, unsound)) {
        current->model.authorized_by = basic ? AUTHORIZED_BY_BASIC : AUTHORIZED_BY_BEARER;
        current->model.user = user;
        current->model.secret = secret;
    }
}

static void release(void *context) {
    (void)context;
    SIM_REQUIRE("released-once", lent > 0);
    lent--;
}

static hf_produced produce(void *context, void *buffer, size_t capacity, size_t *size) {
    SIM_REQUIRE("body", submitted.produced && context == submitted.body.bytes);
    *size = (size_t)hf_least(hf_least(1 + produced * 4, capacity), submitted.body.size - produced);
    memcpy(buffer, submitted.body.bytes + produced, *size);
    produced += *size;
    return *size > 0 ? HF_PRODUCED_DATA : HF_PRODUCED_END;
}

// The source is freed at once, as a caller may free it.
static hf_status copy_body(hf_span bytes) {
    spec_bytes source = {0};
    append(&source, bytes);
    const hf_status status = hf_request_copy_body(current->request, sim_span(&source));
    spec_bytes_free(&source);
    return status;
}

static void set_body(void) {
    static const size_t long_sizes[] = {0xFFFE, 0xFFFF, 0x10000, 0x1FFFE};
    const uint8_t choice = sim_choose_byte(&choices);
    const sim_body kind = (sim_body)(SIM_BODY_COPIED + choice % SIM_BODY_STREAMED);
    const size_t long_size = long_sizes[choice % SIM_COUNT(long_sizes)];
    const hf_span bytes = choice < 236 ? sim_choose_bytes(&choices)
                                       : (hf_span){sim_pattern(choice, 0, long_size), long_size};
    hf_status status = HF_OK;
    if (kind == SIM_BODY_COPIED) {
        status = copy_body(bytes);
    } else if (kind == SIM_BODY_FILE) {
        status = sim_set_body_file(current->request, bytes);
    } else {
        const uint64_t length = kind == SIM_BODY_STREAMED ? HF_NO_LENGTH : bytes.size;
        status = kind == SIM_BODY_LENT
                     ? hf_request_lend_body(current->request, bytes, release, NULL)
                     : hf_request_set_producer(current->request, length, produce, release,
                                               (void *)bytes.bytes);
        lent += status == HF_OK;
    }
    if (accepted(status, true, false)) {
        current->model.body = bytes;
        current->model.has_body = true;
        current->model.produced = kind >= SIM_BODY_PRODUCED;
        current->model.unmeasured = kind == SIM_BODY_STREAMED;
    }
}

static void clone_current(void) {
    subject *const other = &SIM_CHOOSE(&choices, subjects);
    hf_request *made = NULL;
    if (accepted(hf_request_clone(&made, current->request), true, false)) {
        hf_request_free(other->request);
        *other = (subject){made, current->model};
    }
}

static void switch_subject(void) {
    subject *const other = &SIM_CHOOSE(&choices, subjects);
    current = other->request != NULL ? other : current;
}

static void fail_allocation(void) {
    sim_memory.to_grant = sim_choose_byte(&choices) % 8;
    sim_memory.to_refuse = 1;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const steps[])(void) = {
        add_field, add_trailer,   set_method,     set_url, set_credentials,
        set_body,  clone_current, switch_subject, submit,  fail_allocation,
    };
    choices = (sim_choices){data, size};
    sim_memory.refusals = 0;
    SIM_REQUIRE("status", sim_start(NULL, 0) == HF_OK);
    sim.hooks.on_request = check_request;
    current = &subjects[0];
    current->model = (model){.method = hf_string("GET"), .url = hf_string("http://a.test/")};
    SIM_REQUIRE("status", hf_request_new(&current->request, current->model.method,
                                         current->model.url) == HF_OK);
    while (choices.left > 0) {
        SIM_CHOOSE(&choices, steps)();
    }
    for (current = subjects; current < subjects + SIM_COUNT(subjects); current++) {
        if (current->request != NULL) {
            submit();
            hf_request_free(current->request);
            current->request = NULL;
        }
    }
    flush();
    sim_stop();
    SIM_REQUIRE("leak", lent == 0 && sim_memory.live == 0);
    return 0;
}
