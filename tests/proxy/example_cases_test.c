// Every request case of the spec, through the example proxy. A recorder reads what comes out, with
// the model. It is the back end itself, or stands behind nginx or Node, which pass on each request
// that they took to be whole.
#include "spec/cases.h"
#include "tests/client/support/cleanup.h"
#include "tests/client/support/daemons.h"
#include "tests/client/support/sockets.h"
#include "tests/proxy/example.h"
#include "tests/support/suite.h"

#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

typedef enum {
    RECORDER,
    NGINX,
    NODE,
    BACK_ENDS,
} back_end;

static const char *const back_end_names[] = {"the recorder", "nginx", "Node"};

typedef struct {
    const char *name;
    // What the back end should see, and how far it has got.
    const spec_message *accepted;
    size_t accepted_count;
    size_t next;
    size_t seen;
    unsigned answer; // The proxy's own, after those; or 0.

    int listener;
    int connection; // The recorder takes one at a time; or -1.
    spec_bytes received;
    size_t answered;
} trial;

static spec_transcript read_stream(const spec_bytes *bytes, spec_limits limits) {
    const spec_input input = {.bytes = bytes->data,
                              .length = bytes->length,
                              .limits = limits,
                              .direction = SPEC_REQUESTS};
    spec_transcript transcript = {0};
    spec_model_run(&input, &transcript);
    return transcript;
}

static const char *text_of(const spec_bytes *bytes) {
    return bytes->length > 0 ? format("%.*s", (int)bytes->length, bytes->data) : "";
}

// RFC 9112 section 3.2.
static const char *forwarded_target(const spec_message *sent) {
    const char *const path = text_of(&sent->path);
    if (sent->form != SPEC_FORM_ABSOLUTE) {
        return text_of(&sent->target);
    }
    if (path[0] == '\0' && strcmp(text_of(&sent->method), "OPTIONS") == 0) {
        return "*";
    }
    return path[0] == '/' ? path : format("/%s", path);
}

static bool is_same(const spec_message *sent, const spec_message *seen) {
    const char *const host = sent->host.length > 0 ? text_of(&sent->host) : "localhost";
    return spec_bytes_equal(&sent->method, &seen->method) &&
           strcmp(forwarded_target(sent), text_of(&seen->target)) == 0 &&
           strcmp(host, text_of(&seen->host)) == 0 && spec_bytes_equal(&sent->port, &seen->port) &&
           spec_bytes_equal(&sent->body, &seen->body);
}

// A real server may have refused some for reasons of its own.
static void record(trial *run, const spec_message *seen) {
    while (run->next < run->accepted_count && !is_same(&run->accepted[run->next], seen)) {
        run->next++;
    }
    ck_assert_msg(run->next < run->accepted_count, "%s: nobody sent %.200s %.200s", run->name,
                  text_of(&seen->method), text_of(&seen->target));
    run->next++;
    run->seen++;
}

static bool receive(int socket, spec_bytes *bytes) {
    static char piece[64 * KIB];
    const ssize_t got = recv(socket, piece, sizeof piece, 0);
    spec_bytes_append(bytes, piece, got > 0 ? (size_t)got : 0);
    return got > 0;
}

static void serve(trial *run) {
    static const char answer[] = "HTTP/1.1 204 \r\n\r\n";
    if (run->connection < 0) {
        run->connection = accept4(run->listener, NULL, NULL, SOCK_CLOEXEC);
        run->received.length = run->answered = 0;
        return;
    }
    if (!receive(run->connection, &run->received)) {
        close(run->connection);
        run->connection = -1;
        return;
    }
    spec_transcript stream = read_stream(&run->received, (spec_limits){MIB, MIB, 1, KIB, 0, MIB});
    for (; run->answered < stream.count; run->answered++) {
        const spec_message *const seen = &stream.messages[run->answered];
        ck_assert_msg(seen->verdict != SPEC_REFUSED, "%s: forwarded %s", run->name, seen->rule);
        if (seen->verdict != SPEC_OK) {
            break;
        }
        record(run, seen);
        send(run->connection, answer, strlen(answer), MSG_NOSIGNAL);
    }
    spec_transcript_free(&stream);
}

// Returns what the client got, once both it and the recorder have seen the end.
static spec_bytes converse(trial *run, uint16_t port, const spec_bytes *wire) {
    spec_bytes replies = {0};
    int client = connected_socket("127.0.0.1", port);
    for (size_t sent = 0;;) {
        if (client >= 0 && sent == wire->length) {
            shutdown(client, SHUT_WR);
        }
        struct pollfd ready[] = {
            {.fd = client, .events = sent < wire->length ? POLLIN | POLLOUT : POLLIN},
            {.fd = run->connection >= 0 ? run->connection : run->listener, .events = POLLIN},
        };
        if (poll(ready, COUNT_OF(ready), client >= 0 || run->connection >= 0 ? -1 : 0) == 0) {
            return replies;
        }
        if (client >= 0 && ready[0].revents & POLLOUT) {
            const ssize_t went =
                send(client, wire->data + sent, wire->length - sent, MSG_DONTWAIT | MSG_NOSIGNAL);
            ck_assert_msg(went > 0, "%s: the client was reset", run->name);
            sent += (size_t)went;
        } else if (client >= 0 && ready[0].revents != 0 && !receive(client, &replies)) {
            close(client);
            client = -1;
        }
        if (ready[1].revents != 0) {
            serve(run);
        }
    }
}

static void expect(trial *run, const spec_transcript *sent) {
    run->accepted = sent->messages;
    for (size_t index = 0; index < sent->count && !sent->no_response; index++) {
        const spec_message *const message = &sent->messages[index];
        if (message->verdict != SPEC_OK) {
            run->answer = message->verdict == SPEC_REFUSED ? message->answer : 400;
        } else if (message->asked.method == SPEC_METHOD_CONNECT) {
            run->answer = 501;
        } else {
            run->accepted_count++;
        }
        if (run->answer != 0 || !message->keep_alive) {
            return;
        }
    }
}

static void check_replies(const trial *run, const spec_bytes *replies) {
    const spec_input input = {
        .bytes = replies->data, .length = replies->length, .limits = spec_default_limits};
    spec_transcript got = {0};
    spec_model_run(&input, &got);
    const size_t count = got.no_response ? 0 : got.count;
    ck_assert_msg(count == run->accepted_count + (run->answer != 0), "%s: %zu replies", run->name,
                  count);
    for (size_t index = 0; index < count; index++) {
        const spec_message *const reply = &got.messages[index];
        ck_assert_msg(reply->verdict == SPEC_OK &&
                          reply->status == (index < run->accepted_count ? 204 : run->answer),
                      "%s: reply %zu is a %u", run->name, index, reply->status);
    }
    spec_transcript_free(&got);
}

static uint16_t start_back_end(back_end kind, uint16_t recorder) {
    if (kind == NGINX) {
        return nginx_start(
                   format("large_client_header_buffers 4 128k; proxy_ignore_client_abort on; "
                          "location / { proxy_pass "
                          "http://127.0.0.1:%u; proxy_set_header Host $http_host; }",
                          recorder))
            .plain;
    }
    const char *port = format("%u", recorder);
    if (kind == NODE) {
        daemon_start("log=$servers_home/log; mkdir -p \"$servers_home\"\n"
                     "launch_server \"$servers_home\" \"$log\" node tests/proxy/back_end.js $1\n"
                     "sed -n 's/^listening on //p' \"$log\"",
                     port, &port, 1);
    }
    return (uint16_t)strtoul(port, NULL, 10);
}

START_TEST(the_back_end_sees_what_was_accepted) {
    spec_cases cases = {0};
    ck_assert_msg(spec_cases_load(&cases, "spec/cases"), "%s", cases.error);
    const int listener = closed_at_test_end(bound_socket(SOCK_STREAM, "127.0.0.1", 0));
    REQUIRE(listen(listener, SOMAXCONN) == 0);
    const example proxy = example_start(
        "examples/reverse_proxy", start_back_end((back_end)_i, port_of(listener)), PATIENCE_MS);

    size_t tried = 0;
    size_t accepted = 0;
    size_t seen = 0;
    for (const spec_case *next = cases.items; next < cases.items + cases.count; next++) {
        if (next->direction != SPEC_REQUESTS) {
            continue;
        }
        trial run = {.name = next->name, .listener = listener, .connection = -1};
        spec_transcript sent = read_stream(&next->wire, spec_default_limits);
        expect(&run, &sent);
        spec_bytes replies = converse(&run, proxy.port, &next->wire);
        if (_i == RECORDER) {
            ck_assert_msg(run.seen == run.accepted_count, "%s: a request was lost", run.name);
            check_replies(&run, &replies);
        }
        tried++;
        accepted += run.accepted_count;
        seen += run.seen;
        spec_bytes_free(&replies);
        spec_bytes_free(&run.received);
        spec_transcript_free(&sent);
    }
    printf("example proxy: in %zu cases %s saw %zu of the %zu requests forwarded, and no other\n",
           tried, back_end_names[_i], seen, accepted);
    ck_assert_uint_gt(seen, accepted * 3 / 4);
    spec_cases_free(&cases);
}
END_TEST

Suite *test_suite(void) {
    Suite *const suite = suite_create("proxy/example_cases");
    TCase *const group = tcase_create("cases");
    tcase_add_checked_fixture(group, NULL, clean_up);
    tcase_add_loop_test(group, the_back_end_sees_what_was_accepted, 0, BACK_ENDS);
    suite_add_tcase(suite, group);
    return suite;
}
