// Makes any builder calls on a few requests, and redirects them. Each status, what each request
// holds and the head that it sends must be those of a plain model, byte for byte. A call that runs
// short of memory must change nothing.
#include "client/decide/redirect.h"
#include "fuzz/client/shortage.h"
#include "fuzz/client/texts.h"
#include "fuzz/client/urls.h"
#include "fuzz/client/wanted.h"
#include "fuzz/harness/target.h"
#include "fuzz/sim/choices.h"
#include "fuzz/sim/reader.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct {
    hf_request *request;
    wanted_request wanted;
} subject;

static sim_choices choices;
static subject subjects[3];
static subject *current;
static bool short_of_memory;
static size_t lent;
static int free_descriptor; // The lowest, before this input had a body; or -1

static hf_span choose_text(void) {
    return texts_expand(sim_choose_bytes(&choices));
}

// Any text, or a word that has a meaning: as it is, in the other case, or a letter longer.
static hf_span choose_word(const char *const *words, size_t count) {
    const uint8_t choice = sim_choose_byte(&choices);
    if (choice >= 192) {
        return choose_text();
    }
    for (const char *letter = words[choice % 64U % count]; *letter != '\0'; letter++) {
        const bool flipped = choice / 64 == 1 && isalpha((uint8_t)*letter);
        texts_put((hf_span){&(char){(char)(*letter ^ (flipped ? 0x20 : 0))}, 1});
    }
    texts_put_string(choice / 64 == 2 ? "s" : "");
    return texts_finish();
}

static hf_span choose_method(void) {
    static const char *const methods[] = {"GET",     "HEAD",  "POST",  "PUT",    "DELETE",
                                          "OPTIONS", "TRACE", "PATCH", "CONNECT"};
    return choose_word(methods, SIM_COUNT(methods));
}

// Origins that differ in one respect, and names that start or end alike.
static hf_span choose_url(void) {
    static const char *const urls[] = {
        "http://a.test",
        "https://a.test",
        "https://me:word@a.test/b/c?q",
        "http://u:p@a.test",
        "http://a.test:443",
        "https://a.test:444",
        "https://a.test.",
        "https://a.test.b",
        "https://b.a.test",
        "https://a.tes",
        "https://u@[::1%251]",
        "https://[::1%252]",
        "/next",
        "ftp://a.test",
        "",
    };
    return choose_word(urls, SIM_COUNT(urls));
}

// One of a few around 0, 2^8, 2^16, 2^31, 2^32 or 2^63. Those below 0 wrap round.
static uint64_t choose_number(void) {
    static const uint64_t centres[] = {0, 1 << 8, 1 << 16, 1ULL << 31, 1ULL << 32, 1ULL << 63};
    const uint8_t choice = sim_choose_byte(&choices);
    return centres[choice / 4U % SIM_COUNT(centres)] + (choice + 2U) % 4 - 2ULL;
}

static void release(void *context) {
    SIM_REQUIRE("released-once", lent > 0 && context == &lent);
    lent--;
}

// NOLINTNEXTLINE(readability-non-const-parameter): the type is hf_producer
static hf_produced produce(void *context, void *buffer, size_t capacity, size_t *size) {
    (void)context, (void)buffer, (void)capacity, (void)size;
    sim_fail("body", "a request that was never sent asked for its body");
}

static void check_body(const hf_body *body, const wanted_request *wanted) {
    SIM_REQUIRE("body", body->kind == wanted->kind && body->length == wanted->length);
    SIM_REQUIRE("body", body->context == wanted->context && !body->submitted);
    SIM_REQUIRE("body", body->kind != HF_BODY_PRODUCER || body->produce == produce);
    SIM_REQUIRE("body", body->kind != HF_BODY_MEMORY ||
                            sim_equal((hf_span){body->bytes, (size_t)body->length}, wanted->bytes));
}

static void check_holds(const subject *checked) {
    const hf_request *const request = checked->request;
    const hf_message *const message = request->message;
    const wanted_request *const wanted = &checked->wanted;
    SIM_REQUIRE("method", sim_equal(hf_string(hf_request_method(request)), wanted->method));
    SIM_REQUIRE("url", urls_equal(message->url, &wanted->url));
    SIM_REQUIRE("url", hf_request_url(request) == message->url->text &&
                           hf_request_host(request) == message->url->endpoint.host);
    SIM_REQUIRE("fields", sim_equal(hf_request_fields(request), wanted->fields));
    SIM_REQUIRE("fields", sim_equal(hf_buffer_span(&message->trailers), wanted->trailers));
    SIM_REQUIRE("body", (message->body != NULL) == wanted->has_body);
    if (message->body != NULL) {
        check_body(message->body, wanted);
    }
}

// A server that shares nothing with the model must also read one request in it.
static void check_well_formed(hf_span head, const wanted_request *wanted, bool to_proxy) {
    if (wanted->has_body && wanted->length >= 1ULL << 48 && !wanted_is_chunked(wanted)) {
        return; // It reads no length so long
    }
    sim_request read = {.to_proxy = to_proxy};
    sim_read_request(&read, head);
    SIM_REQUIRE("one-request",
                read.state > SIM_READ_FIELDS && read.line.length == 0 && read.body.length == 0);
    sim_free_request(&read);
}

static void check_sends(const subject *checked, uint8_t route) {
    static const hf_url proxies[] = {{.credentials = {"", 0}}, {.credentials = {"u:\xfb\xff", 4}}};
    const hf_message *const message = checked->request->message;
    const wanted_request *const wanted = &checked->wanted;
    SIM_REQUIRE("idempotent", hf_message_is_idempotent(message) == wanted_is_idempotent(wanted));
    SIM_REQUIRE("replayable", hf_message_is_replayable(message) == wanted_is_replayable(wanted));
    SIM_REQUIRE("framing", hf_message_is_chunked(message) == wanted_is_chunked(wanted));

    const hf_url *const proxy = route & 1 ? &proxies[route >> 1 & 1] : NULL;
    const bool compressed = route & 4;
    hf_buffer head = {0};
    const hf_asked asked = hf_write_request_head(message, proxy, compressed, &head);
    const hf_asked expected = wanted_asked(wanted);
    SIM_REQUIRE("asked", asked.close == expected.close && asked.upgrade == expected.upgrade);
    SIM_REQUIRE("head", sim_equal(hf_buffer_span(&head), wanted_head(wanted, proxy, compressed)));
    if (route & 8) {
        check_well_formed(hf_buffer_span(&head), wanted, proxy != NULL);
    }
    if (proxy != NULL) {
        head.size = 0;
        hf_write_connect(&message->url->endpoint, proxy, &head);
        SIM_REQUIRE("head", sim_equal(hf_buffer_span(&head), wanted_connect(wanted, proxy)));
    }
    hf_buffer_free(&head);
}

// Runs `call` until it has its memory. It must give `verdict`, and leave the request as `after`.
#define CHANGE(call, verdict, after)                                                               \
    do {                                                                                           \
        const hf_status expected = (verdict);                                                      \
        shortage memory = shortage_start(short_of_memory && expected == HF_OK);                    \
        while (must_repeat(&memory, (call), expected, &(after))) {                                 \
        }                                                                                          \
    } while (false)

static bool must_repeat(shortage *memory, hf_status status, hf_status expected,
                        const wanted_request *after) {
    const bool again = shortage_again(memory, status == HF_NO_RESOURCES);
    SIM_REQUIRE("status", again || status == expected);
    if (status == HF_OK) {
        current->wanted = *after;
    }
    check_holds(current);
    return again;
}

static void set_method(void) {
    wanted_request after = current->wanted;
    const hf_span method = choose_method();
    CHANGE(hf_request_set_method(current->request, method), wanted_set_method(&after, method),
           after);
}

static void set_url(void) {
    wanted_request after = current->wanted;
    const hf_span url = choose_url();
    CHANGE(hf_request_set_url(current->request, url), urls_read(url, NULL, &after.url), after);
}

static void add_line(bool trailer) {
    static const char *const names[] = {
        "Accept",
        "Accept-Encoding",
        "Accept-Language",
        "Authorization",
        "Connection",
        "Content-Digest",
        "Content-Disposition",
        "Content-Encoding",
        "Content-Language",
        "Content-Length",
        "Content-Location",
        "Content-MD5",
        "Content-Range",
        "Content-Type",
        "Cookie",
        "Digest",
        "Expect",
        "Host",
        "If-Range",
        "Last-Modified",
        "Proxy-Authorization",
        "Range",
        "Repr-Digest",
        "Trailer",
        "Transfer-Encoding",
        "Upgrade",
        "User-Agent",
    };
    wanted_request after = current->wanted;
    const hf_span name = choose_word(names, SIM_COUNT(names));
    const hf_span value = choose_text();
    CHANGE((trailer ? hf_request_add_trailer : hf_request_add_field)(current->request, name, value),
           wanted_add_line(&after, trailer, name, value), after);
}

static void add_field(void) {
    add_line(false);
}

static void add_trailer(void) {
    add_line(true);
}

static void set_basic(void) {
    wanted_request after = current->wanted;
    const hf_span user = choose_text();
    const hf_span password = choose_text();
    CHANGE(hf_request_set_basic(current->request, user, password),
           wanted_set_basic(&after, user, password), after);
}

static void set_bearer(void) {
    wanted_request after = current->wanted;
    const hf_span token = choose_text();
    CHANGE(hf_request_set_bearer(current->request, token), wanted_set_bearer(&after, token), after);
}

// It has no name, and is sparse, so any size is free.
static int scratch_file(void) {
    static int file = -1;
    if (file < 0) {
        // A sanitizer's thread opens a file now and then to watch memory, which would look like a
        // leak. So this thread takes a table of descriptors for itself.
        unshare(CLONE_FILES);
        file = memfd_create("body", 0);
    }
    return file;
}

static int lowest_free_descriptor(void) {
    const int lowest = dup(scratch_file());
    SIM_REQUIRE("simulation", lowest >= 0 && close(lowest) == 0);
    return lowest;
}

static wanted_request with_body(hf_body_kind kind, uint64_t length, void *context) {
    free_descriptor = free_descriptor >= 0 ? free_descriptor : lowest_free_descriptor();
    wanted_request after = current->wanted;
    after.has_body = true;
    after.kind = kind;
    after.length = length;
    after.context = context;
    return after;
}

static void copy_body(void) {
    const hf_span bytes = choose_text();
    wanted_request after = with_body(HF_BODY_MEMORY, bytes.size, NULL);
    after.bytes = bytes;
    CHANGE(hf_request_copy_body(current->request, bytes), HF_OK, after);
    SIM_REQUIRE("body", bytes.size == 0 || current->request->message->body->bytes != bytes.bytes);
    // The size must be refused before it wraps round, and so before any byte is read.
    SIM_REQUIRE("status",
                hf_request_copy_body(current->request, (hf_span){"", SIZE_MAX - bytes.size}) ==
                    HF_NO_RESOURCES);
}

static void lend_body(void) {
    const hf_span bytes = choose_text();
    wanted_request after = with_body(HF_BODY_MEMORY, bytes.size, &lent);
    after.bytes = bytes;
    CHANGE(hf_request_lend_body(current->request, bytes, release, &lent), HF_OK, after);
    lent++;
}

static void set_producer(void) {
    const uint64_t length = choose_number();
    hf_producer *const producer = sim_choose_byte(&choices) % 8 != 7 ? produce : NULL;
    const bool valid = producer != NULL && (length >> 63 == 0 || length == HF_NO_LENGTH);
    const wanted_request after = with_body(HF_BODY_PRODUCER, length, &lent);
    CHANGE(hf_request_set_producer(current->request, length, producer, release, &lent),
           valid ? HF_OK : HF_BAD_OPTION, after);
    lent += valid;
}

static void set_body_file(void) {
    static const struct {
        const char *path;
        int cause;
    } unfit[] = {
        {"", ENOENT}, {"/", EISDIR}, {"/dev/null", ESPIPE}, {"/proc/self/cmdline", ESPIPE}};
    const uint8_t choice = sim_choose_byte(&choices);
    const wanted_request after = with_body(HF_BODY_FILE, choose_number() % (1ULL << 33), NULL);
    if (choice % 2 == 1) {
        const size_t which = choice / 2U % SIM_COUNT(unfit);
        errno = 0;
        const hf_status status = hf_request_set_body_file(current->request, unfit[which].path);
        SIM_REQUIRE("status", status == HF_BAD_BODY_FILE && errno == unfit[which].cause);
        return;
    }
    char path[sizeof "/proc/self/fd/-2147483648"];
    snprintf(path, sizeof path, "/proc/self/fd/%d", scratch_file());
    SIM_REQUIRE("simulation", ftruncate(scratch_file(), (off_t)after.length) == 0);
    CHANGE(hf_request_set_body_file(current->request, path), HF_OK, after);
    const int file = current->request->message->body->file;
    SIM_REQUIRE("body", fcntl(file, F_GETFD) == FD_CLOEXEC);
    SIM_REQUIRE("body",
                (fcntl(file, F_GETFL) & (O_ACCMODE | O_NONBLOCK)) == (O_RDONLY | O_NONBLOCK));
    SIM_REQUIRE("body", lseek(file, 0, SEEK_END) == (off_t)after.length);
}

// It lasts until the next.
static hf_section choose_head(void) {
    static const char *const names[] = {"Location", "Content-Location"};
    static hf_field fields[3];
    hf_span parts[2 * SIM_COUNT(fields)];
    const size_t count = (sim_choose_byte(&choices) + 1U) % (SIM_COUNT(fields) + 1);
    for (size_t index = 0; index < count; index++) {
        parts[2 * index] = choose_word(names, SIM_COUNT(names));
        parts[2 * index + 1] = choose_url();
    }
    uint32_t size = 0;
    for (size_t index = 0; index < 2 * count; index++) {
        hf_range *const range = index % 2 == 0 ? &fields[index / 2].name : &fields[index / 2].value;
        *range = (hf_range){size, (uint32_t)parts[index].size};
        size += range->length;
        texts_put(parts[index]);
    }
    texts_put_string("\n");
    return (hf_section){texts_finish().bytes, fields, size, (uint32_t)count};
}

static void redirect(void) {
    static const uint16_t statuses[] = {301, 302, 303, 307, 308};
    hf_reply reply = {.status = SIM_CHOOSE(&choices, statuses)};
    reply.head = choose_head();
    hf_call_options options = {.allow_downgrade = sim_choose_byte(&choices) % 2};
    options.max_redirects = (uint32_t)choose_number() + 1;
    reply.redirects = (uint32_t)choose_number();
    wanted_request after = current->wanted;
    const hf_unfollowed expected = wanted_follow(&after, &reply, &options);

    hf_message *const message = current->request->message;
    hf_message *next = NULL;
    hf_unfollowed unfollowed = HF_UNFOLLOWED_STOPPED;
    hf_status status = HF_OK;
    shortage memory = shortage_start(short_of_memory && expected == HF_UNFOLLOWED_NONE);
    do {
        status = hf_plan_redirect(message, &reply, &options, &unfollowed, &next);
        check_holds(current);
    } while (shortage_again(&memory, status == HF_NO_RESOURCES));
    SIM_REQUIRE("redirect", status == HF_OK && unfollowed == expected);
    SIM_REQUIRE("redirect", (next != NULL) == (expected == HF_UNFOLLOWED_NONE));
    if (next != NULL) {
        hf_message_release(message);
        current->request->message = next;
        current->wanted = after;
        check_holds(current);
    }
}

static void make_request(hf_span method, hf_span url) {
    subject made = {0};
    hf_status expected = wanted_set_method(&made.wanted, method);
    expected = expected == HF_OK ? urls_read(url, NULL, &made.wanted.url) : expected;
    hf_status status = HF_OK;
    shortage memory = shortage_start(short_of_memory && expected == HF_OK);
    do {
        status = hf_request_new(&made.request, method, url);
    } while (shortage_again(&memory, status == HF_NO_RESOURCES));
    SIM_REQUIRE("status", status == expected && (status == HF_OK) == (made.request != NULL));
    if (status == HF_OK) {
        hf_request_free(current->request);
        *current = made;
    }
}

static void start_anew(void) {
    const hf_span method = choose_method();
    make_request(method, choose_url());
}

static void clone_current(void) {
    subject *const other = &SIM_CHOOSE(&choices, subjects);
    subject made = {NULL, current->wanted};
    hf_status status = HF_OK;
    shortage memory = shortage_start(short_of_memory);
    do {
        status = hf_request_clone(&made.request, current->request);
    } while (shortage_again(&memory, status == HF_NO_RESOURCES));
    SIM_REQUIRE("status", status == HF_OK);
    hf_request_free(other->request);
    *other = made;
    current = other;
}

static void send_current(void) {
    check_sends(current, sim_choose_byte(&choices));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static void (*const steps[])(void) = {
        add_field, add_trailer,  set_method,    set_url,  set_basic,  set_bearer,    copy_body,
        lend_body, set_producer, set_body_file, redirect, start_anew, clone_current, send_current,
    };
    texts_start(data, size);
    choices = (sim_choices){data, size};
    free_descriptor = -1;
    short_of_memory = false;
    current = &subjects[0];
    make_request(hf_string("GET"), hf_string("http://a.test"));
    while (choices.left > 0) {
        const uint8_t step = sim_choose_byte(&choices);
        short_of_memory = step >= 192;
        steps[step % 64U % SIM_COUNT(steps)]();
    }
    for (current = subjects; current < subjects + SIM_COUNT(subjects); current++) {
        if (current->request != NULL) {
            check_holds(current);
            check_sends(current, (uint8_t)size);
            SIM_REQUIRE("released-once",
                        lent > 0 || !current->wanted.has_body || current->wanted.context == NULL);
        }
        hf_request_free(current->request);
        current->request = NULL;
    }
    SIM_REQUIRE("leak", lent == 0 && sim_memory.live == 0);
    SIM_REQUIRE("leak", free_descriptor < 0 || free_descriptor == lowest_free_descriptor());
    return 0;
}
