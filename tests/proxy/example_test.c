// The example proxy, byte by byte: each test plays both its client and its back end.
#include "tests/client/support/cleanup.h"
#include "tests/client/support/sockets.h"
#include "tests/proxy/example.h"
#include "tests/support/suite.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#define VIA "Via: 1.1 hardframe\r\n"
#define OLD_VIA "Via: 1.0 hardframe\r\n"
#define CLOSE "Connection: close\r\n"
#define CHUNKED "Transfer-Encoding: chunked\r\n\r\n"
#define GET "GET / HTTP/1.1\r\nHost: a\r\n"
#define PUT "PUT / HTTP/1.1\r\nHost: a\r\n"
#define OK "HTTP/1.1 200 OK\r\n"
#define PEAR "Content-Length: 4\r\n\r\npear"
#define UPGRADE "Upgrade: fruit\r\n"
#define FAILURE(status) "HTTP/1.1 " #status " \r\n" CLOSE "Content-Length: 0\r\n\r\n"

enum {
    SHORT_PATIENCE_MS = 500,
    MANY = 1000,
};

static example proxy;
static int listener;
static int client;
static int back_end;

static void hang_up(int *socket) {
    close(*socket);
    *socket = -1;
}

static void start_with(const char *program, unsigned patience_ms) {
    listener = bound_socket(SOCK_STREAM, "127.0.0.1", 0);
    REQUIRE(listen(listener, SOMAXCONN) == 0);
    proxy = example_start(program, port_of(listener), patience_ms);
    client = connected_socket("127.0.0.1", proxy.port);
    back_end = -1;
}

static void start(void) {
    start_with("examples/reverse_proxy", PATIENCE_MS);
}

static void start_impatient(void) {
    start_with("examples/reverse_proxy", SHORT_PATIENCE_MS);
}

static void stop(void) {
    hang_up(&client);
    hang_up(&back_end);
    hang_up(&listener);
    clean_up();
}

static bool is_ready(int socket, short events, int wait_ms) {
    return poll(&(struct pollfd){.fd = socket, .events = events}, 1, wait_ms) == 1;
}

static void say(int socket, const char *text) {
    ck_assert_int_eq(send(socket, text, strlen(text), MSG_NOSIGNAL), (ssize_t)strlen(text));
}

static void hear(int socket, const char *text) {
    char *const heard = test_memory(strlen(text));
    size_t size = 0;
    for (ssize_t got = 1; got > 0 && size < strlen(text) && memcmp(heard, text, size) == 0;) {
        got = recv(socket, heard + size, strlen(text) - size, 0);
        size += got > 0 ? (size_t)got : 0;
    }
    ck_assert_msg(strcmp(heard, text) == 0, "expected %.900s\nbut got %.900s", text, heard);
}

static void hear_end(int socket) {
    ck_assert_int_eq(recv(socket, &(char){0}, 1, 0), 0);
}

static void hear_reset(int socket) {
    ck_assert_int_eq(recv(socket, &(char){0}, 1, 0), -1);
    ck_assert_int_eq(errno, ECONNRESET);
}

static void pass(int from, const char *said, int to, const char *heard) {
    say(from, said);
    hear(to, heard);
}

// For a request that takes a new connection to the back end.
static void ask(const char *said, const char *heard) {
    say(client, said);
    hang_up(&back_end);
    back_end = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    hear(back_end, heard);
}

static void ask_plainly(void) {
    ask(GET "\r\n", GET VIA "\r\n");
}

static void answer_plainly(void) {
    pass(back_end, OK PEAR, client, OK VIA PEAR);
}

static void reconnect(void) {
    hang_up(&client);
    client = connected_socket("127.0.0.1", proxy.port);
}

static void hear_failure(const char *answer) {
    hear(client, answer);
    hear_end(client);
    reconnect();
}

START_TEST(heads_and_trailers_are_rewritten) {
    start();
    ask("\r\nPUT http://A:80?q HTTP/1.1\r\nb:\t1 \r\nhost: a\r\nConnection: x\r\nX: 1\r\nTE: a\r\n"
        "Upgrade: a\r\nConnection: y\r\n" CHUNKED "01;e\r\na\r\n",
        "PUT /?q HTTP/1.1\r\nHost: A:80\r\nb: 1\r\n" VIA CHUNKED "1\r\na\r\n");
    pass(client, "0\r\nx: 2\r\nSum:7\r\nY: 3\r\n\r\n", back_end, "0\r\nSum: 7\r\n\r\n");
    pass(back_end, OK "Connection: z\r\nZ: 1\r\nKeep-Alive: 5\r\n" CHUNKED "1\r\nb\r\n", client,
         OK VIA CHUNKED "1\r\nb\r\n");
    pass(back_end, "0\r\nZ: 2\r\nX: 3\r\n\r\n", client, "0\r\nX: 3\r\n\r\n");
}
END_TEST

START_TEST(a_head_at_its_limits_is_forwarded) {
    start();
    const char *tight = "";
    const char *spaced = "";
    for (int index = 1; index < HF_DEFAULT_FIELDS; index++) {
        tight = format("%sN:v\r\n", tight);
        spaced = format("%sN: v\r\n", spaced);
    }
    const int rest =
        HF_DEFAULT_HEAD_BYTES - (int)strlen(format("GET / HTTP/1.0\r\n%sA:\r\n\r\n", tight));
    ask(format("GET / HTTP/1.0\r\n%sA:%0*d\r\n\r\n", tight, rest, 0),
        format("GET / HTTP/1.1\r\nHost: localhost\r\n%sA: %0*d\r\n" OLD_VIA "\r\n", spaced, rest,
               0));
    pass(back_end, format("HTTP/1.1 204 X\r\n%sA:%0*d\r\n\r\n", tight, rest, 0), client,
         format("HTTP/1.1 204 X\r\n%sA: %0*d\r\n" VIA CLOSE "\r\n", spaced, rest, 0));
}
END_TEST

START_TEST(pipelined_requests_take_turns_on_one_connection) {
    start();
    ask("HEAD / HTTP/1.1\r\nHost: a\r\n\r\n" PUT PEAR GET "\r\nGET /\r\n",
        "HEAD / HTTP/1.1\r\nHost: a\r\n" VIA "\r\n");
    pass(back_end, OK "Content-Length: 9\r\n\r\n", client, OK VIA "Content-Length: 9\r\n\r\n");
    hear(back_end, PUT VIA PEAR);
    answer_plainly();
    hear(back_end, GET VIA "\r\n");
    answer_plainly();
    hear_failure(FAILURE(400));
    hear_end(back_end);
}
END_TEST

START_TEST(partial_heads_survive_other_traffic) {
    start();
    const int other = closed_at_test_end(connected_socket("127.0.0.1", proxy.port));
    say(other, "PUT /other HTTP/1.1\r\nHost: b\r\nA: 1\r\nB");
    ask_plainly();
    answer_plainly();
    say(other, ": 2\r\n\r\n");
    hear(closed_at_test_end(accept(listener, NULL, NULL)),
         "PUT /other HTTP/1.1\r\nHost: b\r\nA: 1\r\nB: 2\r\n" VIA "\r\n");
}
END_TEST

START_TEST(interim_responses_pass) {
    start();
    ask(PUT "Expect: 100-continue\r\nContent-Length: 4\r\n\r\n",
        PUT "Expect: 100-continue\r\n" VIA "Content-Length: 4\r\n\r\n");
    pass(back_end, "HTTP/1.1 103\r\nLink:a\r\n\r\nHTTP/1.1 100 Go\r\n\r\n", client,
         "HTTP/1.1 103 \r\nLink: a\r\n" VIA "\r\nHTTP/1.1 100 Go\r\n" VIA "\r\n");
    pass(client, "pear", back_end, "pear");
    answer_plainly();
}
END_TEST

START_TEST(an_old_client_gets_no_chunks_or_interim_responses) {
    start();
    ask("GET / HTTP/1.0\r\nHost: a\r\nConnection: keep-alive\r\n\r\n", GET OLD_VIA "\r\n");
    pass(back_end, "HTTP/1.1 103\r\n\r\n" OK PEAR, client,
         OK VIA "Connection: keep-alive\r\n" PEAR);
    pass(client, "GET / HTTP/1.0\r\nHost: a\r\nConnection: keep-alive\r\n\r\n", back_end,
         GET OLD_VIA "\r\n");
    pass(back_end, OK CHUNKED "1\r\na\r\n0\r\nSum: 7\r\n\r\n", client, OK VIA CLOSE "\r\na");
    hear_end(client);

    reconnect();
    ask("GET / HTTP/1.0\r\nHost: a\r\n\r\n", GET OLD_VIA "\r\n");
    pass(back_end, OK CHUNKED "1\r\na\r\n", client, OK VIA CLOSE "\r\na");
    hang_up(&back_end);
    hear_reset(client);
}
END_TEST

START_TEST(an_old_back_end_does_not_cost_the_client_its_connection) {
    start();
    ask_plainly();
    pass(back_end, "HTTP/1.0 200 OK\r\n\r\na", client, OK OLD_VIA CHUNKED "1\r\na\r\n");
    hang_up(&back_end);
    hear(client, "0\r\n\r\n");
    ask_plainly();
    pass(back_end, "HTTP/1.0 200 OK\r\n" PEAR, client, OK OLD_VIA PEAR);
    hear_end(back_end);
    ask_plainly();
}
END_TEST

START_TEST(a_stale_back_end_connection_is_never_trusted) {
    start();
    ask_plainly();
    pass(back_end, OK PEAR OK PEAR, client, OK VIA PEAR);
    hear_end(back_end);

    ask_plainly();
    answer_plainly();
    say(back_end, FAILURE(408));
    hear_end(back_end);

    ask_plainly();
    answer_plainly();
    shutdown(back_end, SHUT_WR);
    hear_end(back_end);

    ask_plainly();
    answer_plainly();
    pass(client, PUT PEAR, back_end, PUT VIA PEAR);
    hang_up(&back_end);
    hear_end(client);
    ck_assert(!is_ready(listener, POLLIN, 0));
}
END_TEST

START_TEST(a_bad_head_from_the_back_end_is_a_502) {
    static const char *const answers[] = {OK "Content-Length: 5\r\n" CHUNKED, OK "A: b\n\r\n",
                                          "HTTP/1.1 101 X\r\n" UPGRADE "\r\n", OK, ""};
    start();
    for (size_t index = 0; index < COUNT_OF(answers); index++) {
        ask_plainly();
        say(back_end, answers[index]);
        hang_up(&back_end);
        hear_failure(FAILURE(502));
    }
    hang_up(&listener);
    say(client, GET "\r\n");
    hear_failure(FAILURE(502));
}
END_TEST

START_TEST(a_bad_body_is_never_ended) {
    static const char *const ends[] = {"zz\r\n0\r\n\r\n", "0\r\nContent-Length: 2\r\n\r\n",
                                       "0\r\n"};
    start();
    for (size_t index = 0; index < COUNT_OF(ends); index++) {
        ask_plainly();
        pass(back_end, OK CHUNKED "1\r\na\r\n", client, OK VIA CHUNKED "1\r\na\r\n");
        say(back_end, ends[index]);
        hang_up(&back_end);
        hear_failure("");

        ask(PUT CHUNKED "1\r\na\r\n", PUT VIA CHUNKED "1\r\na\r\n");
        say(client, ends[index]);
        shutdown(client, SHUT_WR);
        hear_end(back_end);
        hear_failure(FAILURE(400));
    }
    ask_plainly();
    pass(back_end, OK "\r\na", client, OK VIA CHUNKED "1\r\na\r\n");
    prepare_reset(back_end);
    hang_up(&back_end);
    hear_end(client);
}
END_TEST

START_TEST(a_tunnel_carries_early_bytes_and_half_closes) {
    start();
    for (int breaks = 0; breaks < 2; breaks++) {
        ask(GET "Connection: upgrade\r\n" UPGRADE "\r\nfig",
            GET UPGRADE VIA "Connection: upgrade\r\n\r\n");
        ck_assert(!is_ready(back_end, POLLIN, 0));
        pass(back_end, "HTTP/1.1 101 Go\r\n" UPGRADE "\r\nplum", client,
             "HTTP/1.1 101 Go\r\n" UPGRADE VIA "Connection: upgrade\r\n\r\nplum");
        hear(back_end, "fig");
        pass(client, "\n\n", back_end, "\n\n");
        shutdown(client, SHUT_WR);
        hear_end(back_end);
        pass(back_end, "last", client, "last");
        if (breaks) {
            prepare_reset(back_end);
        }
        hang_up(&back_end);
        (breaks ? hear_reset : hear_end)(client);
        reconnect();
    }
}
END_TEST

START_TEST(a_declined_upgrade_opens_no_tunnel) {
    start();
    ask(GET "Connection: upgrade\r\n" UPGRADE "\r\n" GET "Host: b\r\n\r\n",
        GET UPGRADE VIA "Connection: upgrade\r\n\r\n");
    answer_plainly();
    hear_end(back_end);
    hear_failure(FAILURE(400));
}
END_TEST

// Sends until the receiver has taken nothing for a while. Returns how much went.
static size_t flood(int socket, size_t most) {
    const hf_span piece = pattern((size_t)64 * KIB);
    size_t sent = 0;
    while (sent < most && is_ready(socket, POLLOUT, 100)) {
        fill_pattern((char *)piece.bytes, piece.size, sent);
        const ssize_t went = send(socket, piece.bytes, piece.size, MSG_DONTWAIT | MSG_NOSIGNAL);
        ck_assert_int_gt(went, 0);
        sent += (size_t)went;
    }
    return sent;
}

static void hear_flood(int socket, size_t size) {
    char *const bytes = test_memory(size);
    ck_assert_int_eq(recv(socket, bytes, size, MSG_WAITALL), (ssize_t)size);
    ck_assert(is_pattern((hf_span){bytes, size}, 0));
}

static unsigned long resident_kib(void) {
    FILE *const file = fopen(format("%s/smaps_rollup", proxy.proc), "re");
    REQUIRE(file != NULL);
    char line[KIB] = "";
    while (strncmp(line, "Rss:", strlen("Rss:")) != 0) {
        REQUIRE(fgets(line, sizeof line, file) != NULL);
    }
    fclose(file);
    return strtoul(line + strlen("Rss:"), NULL, 10);
}

START_TEST(a_slow_peer_holds_up_the_other) {
    const size_t more_than_sockets_hold = (size_t)256 * MIB;
    start_with("release/reverse_proxy", PATIENCE_MS);
    const unsigned long before = resident_kib();
    ask(PUT "Content-Length: 999999999\r\n\r\n", PUT VIA "Content-Length: 999999999\r\n\r\n");
    const size_t up = flood(client, more_than_sockets_hold);
    ck_assert_uint_lt(up, more_than_sockets_hold);
    pass(back_end, OK "Content-Length: 999999999\r\n\r\n", client,
         OK VIA CLOSE "Content-Length: 999999999\r\n\r\n");
    const size_t down = flood(back_end, more_than_sockets_hold);
    ck_assert_uint_lt(down, more_than_sockets_hold);
    ck_assert_uint_lt(resident_kib(), before + 2UL * KIB);
    hear_flood(back_end, up);
    hear_flood(client, down);
}
END_TEST

START_TEST(an_early_response_arrives_and_the_upload_goes_on) {
    start();
    ask(PUT "Content-Length: 2\r\n\r\na", PUT VIA "Content-Length: 2\r\n\r\na");
    pass(back_end, OK PEAR, client, OK VIA CLOSE PEAR);
    hear_end(client);
    pass(client, "b" GET "\r\n", back_end, "b");
    hear_end(back_end);
}
END_TEST

// A send that met a reset would fail in `flood`.
START_TEST(an_answer_outlasts_an_unwanted_upload) {
    start();
    ask(PUT "Content-Length: 999999999\r\n\r\n", PUT VIA "Content-Length: 999999999\r\n\r\n");
    flood(client, SIZE_MAX);
    say(back_end, FAILURE(413));
    hang_up(&back_end);
    flood(client, (size_t)8 * MIB);
    hear_failure("HTTP/1.1 413 \r\n" VIA CLOSE "Content-Length: 0\r\n\r\n");

    say(client, "PUT / HTTP/1.1\r\n\r\n");
    flood(client, (size_t)8 * MIB);
    hear_failure(FAILURE(400));
}
END_TEST

START_TEST(a_slow_client_gets_a_408) {
    start_impatient();
    say(client, GET "A: ");
    while (!is_ready(client, POLLIN, SHORT_PATIENCE_MS / 10)) {
        say(client, "a");
    }
    hear_failure(FAILURE(408));
    ask(PUT "Content-Length: 2\r\n\r\na", PUT VIA "Content-Length: 2\r\n\r\na");
    hear_failure(FAILURE(408));
    hear_end(back_end);
}
END_TEST

START_TEST(a_slow_back_end_gives_a_504) {
    start_impatient();
    ask_plainly();
    hear_failure(FAILURE(504));
    say(client, PUT "Expect: 100-continue\r\n" CHUNKED);
    hear_failure(FAILURE(504));
}
END_TEST

START_TEST(an_idle_client_is_dropped_in_silence) {
    start_impatient();
    hear_end(client);
    // Sending does not make it linger for ever.
    while (send(client, "a", 1, MSG_NOSIGNAL) == 1) {
        usleep(10000);
    }
}
END_TEST

START_TEST(a_connection_costs_under_2_kib) {
    struct rlimit limit;
    REQUIRE(getrlimit(RLIMIT_NOFILE, &limit) == 0);
    limit.rlim_cur = limit.rlim_max;
    REQUIRE(setrlimit(RLIMIT_NOFILE, &limit) == 0);
    start_with("release/reverse_proxy", PATIENCE_MS);
    ask_plainly();
    answer_plainly();
    const unsigned long alone = resident_kib();

    int clients[MANY];
    for (size_t index = 0; index < MANY; index++) {
        clients[index] = closed_at_test_end(connected_socket("127.0.0.1", proxy.port));
        say(clients[index], GET "\r\n");
        const int served = closed_at_test_end(accept(listener, NULL, NULL));
        hear(served, GET VIA "\r\n");
        pass(served, OK PEAR, clients[index], OK VIA PEAR);
    }
    const unsigned long idle = resident_kib();

    const char *const part = format(GET "A: %0*d", 500 - (int)strlen(GET "A: "), 0);
    for (size_t index = 0; index < MANY; index++) {
        say(clients[index], part);
    }
    // Events are served in order, so this comes after them all.
    pass(client, GET "\r\n", back_end, GET VIA "\r\n");
    const unsigned long partial = resident_kib();
    printf(
        "example proxy: %lu KiB resident, %lu with %d idle clients, %lu with a partial head each\n",
        alone, idle, MANY, partial);
    ck_assert_uint_lt(partial - alone, 2UL * MANY);
}
END_TEST

Suite *test_suite(void) {
    const TTest *const tests[] = {
        heads_and_trailers_are_rewritten,
        a_head_at_its_limits_is_forwarded,
        pipelined_requests_take_turns_on_one_connection,
        partial_heads_survive_other_traffic,
        interim_responses_pass,
        an_old_client_gets_no_chunks_or_interim_responses,
        an_old_back_end_does_not_cost_the_client_its_connection,
        a_stale_back_end_connection_is_never_trusted,
        a_bad_head_from_the_back_end_is_a_502,
        a_bad_body_is_never_ended,
        a_tunnel_carries_early_bytes_and_half_closes,
        a_declined_upgrade_opens_no_tunnel,
        a_slow_peer_holds_up_the_other,
        an_early_response_arrives_and_the_upload_goes_on,
        an_answer_outlasts_an_unwanted_upload,
        a_slow_client_gets_a_408,
        a_slow_back_end_gives_a_504,
        an_idle_client_is_dropped_in_silence,
        a_connection_costs_under_2_kib,
    };
    Suite *const suite = suite_create("proxy/example");
    TCase *const group = tcase_create("scripts");
    tcase_add_checked_fixture(group, NULL, stop);
    for (size_t index = 0; index < COUNT_OF(tests); index++) {
        tcase_add_test(group, tests[index]);
    }
    suite_add_tcase(suite, group);
    return suite;
}
