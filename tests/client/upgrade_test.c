/* The connection that a 101 hands over. */
#include "tests/client/support/fixture.h"

#include <stdlib.h>

#define SWITCH "HTTP/1.1 101 Switching\r\nConnection: upgrade\r\nUpgrade: fruit\r\n\r\n"

/* It reads and writes only when told to, so a missing on_ready is a hang. */
typedef struct talker {
    hf_span unsent;
    string heard;
    hf_io reading, writing; /* What each last said. */
    unsigned turns;
} talker;

static void talk(void *context, hf_stream *stream) {
    talker *const self = context;
    size_t size = 0;
    self->turns++;
    while (self->unsent.size > 0 &&
           (self->writing = hf_stream_write(stream, self->unsent, &size)) == HF_IO_DONE) {
        self->unsent = (hf_span){self->unsent.bytes + size, self->unsent.size - size};
    }
    char piece[KIB - 1];
    while (self->reading != HF_IO_END && self->reading != HF_IO_FAILED &&
           (self->reading = hf_stream_read(stream, piece, sizeof piece, &size)) == HF_IO_DONE) {
        string_add(&self->heard, piece, size);
    }
}

static void free_talker(void *context) {
    free(((talker *)context)->heard.bytes);
}

static talker *start_talking(hf_stream *stream, hf_span to_send) {
    talker *const made = test_memory(sizeof *made);
    made->unsent = to_send;
    string_add(&made->heard, "", 0);
    at_test_end(free_talker, made);
    hf_stream_watch(stream, talk, made);
    return made;
}

static hf_request *upgrade_request(const server *origin) {
    hf_request *const request = GET(origin->url);
    expect_ok(hf_request_add_field(request, hf_string("Connection"), hf_string("upgrade")));
    expect_ok(hf_request_add_field(request, hf_string("Upgrade"), hf_string("fruit")));
    return request;
}

static hf_stream *upgrade(const server *origin) {
    const hf_reply *const reply = FETCH(upgrade_request(origin));
    expect_body(reply, "");
    ck_assert_uint_eq(reply->status, 101);
    ck_assert_str_eq(field_value(&reply->head, "Upgrade"), "fruit");
    ck_assert_ptr_nonnull(reply->stream);
    return reply->stream;
}

START_TEST(bytes_that_came_with_the_head_are_read_first) {
    const server *const origin = SERVE(_i, SCRIPT(READ, SEND(SWITCH "pear")));
    hf_stream *const stream = upgrade(origin);
    /* This reuses the client's buffer. */
    expect_body(FETCH(GET(SERVE(_i, ALWAYS(pattern(KIB).bytes))->url)), pattern(KIB).bytes);
    char bytes[8];
    size_t size = 0;
    ck_assert_int_eq(hf_stream_read(stream, bytes, 1, &size), HF_IO_DONE);
    ck_assert_uint_eq(size, 1);
    ck_assert_int_eq(hf_stream_read(stream, bytes + 1, sizeof bytes - 1, &size), HF_IO_DONE);
    ck_assert_uint_eq(size, 3);
    ck_assert_mem_eq(bytes, "pear", 4);
    ck_assert_int_eq(hf_stream_read(stream, bytes, sizeof bytes, &size), HF_IO_AGAIN);
    hf_stream_close(stream);
    SLEEP_UNTIL(origin->ended == 1);
    ck_assert_uint_eq(origin->close_notifies, _i == TLS);
}
END_TEST

START_TEST(more_than_one_read_comes_with_the_head) {
    hf_stream *const stream =
        upgrade(SERVE(_i, SCRIPT(READ, QUEUE(SWITCH), SEND_PATTERN(MIB), CLOSE)));
    const talker *const self = start_talking(stream, hf_string(""));
    RUN_UNTIL(self->reading == HF_IO_END);
    ck_assert_uint_eq(self->heard.size, MIB);
    ck_assert(is_pattern((hf_span){self->heard.bytes, MIB}, 0));
}
END_TEST

/* The scripted server reads only HTTP, so that is what the new protocol looks like. */
START_TEST(it_talks_both_ways_under_back_pressure) {
    enum {
        SIZE = 8 * MIB,
    };
    server *const origin =
        SERVE(_i, SCRIPT(READ, SEND(SWITCH "pear"), WAIT, READ, SEND("plum"), CLOSE));
    const char *const head = format("PUT / HTTP/1.1\r\nContent-Length: %d\r\n\r\n", SIZE);
    const hf_span message = {test_memory(strlen(head) + SIZE), strlen(head) + SIZE};
    fill_pattern(stpcpy((char *)message.bytes, head), SIZE, 0);
    const talker *const self = start_talking(upgrade(origin), message);
    RUN_UNTIL(self->turns > 0);
    ck_assert_int_eq(self->writing, HF_IO_AGAIN);
    ck_assert_str_eq(self->heard.bytes, "pear");

    server_release(origin, 1);
    RUN_UNTIL(self->reading == HF_IO_END);
    ck_assert_str_eq(self->heard.bytes, "pearplum");
    ck_assert_uint_eq(origin->requests, 2);
    ck_assert_uint_eq(origin->records[1].body.size, SIZE);
    ck_assert(is_pattern((hf_span){origin->records[1].body.bytes, SIZE}, 0));
}
END_TEST

START_TEST(a_reset_is_a_failure_and_raises_no_signal) {
    server *const origin = SERVE(_i, SCRIPT(READ, SEND(SWITCH), WAIT, RESET));
    hf_stream *const stream = upgrade(origin);
    const talker *const self = start_talking(stream, hf_string(""));
    server_release(origin, 1);
    RUN_UNTIL(self->reading == HF_IO_FAILED);
    expect_contains(hf_stream_failure(stream), "reset");
    size_t size = 0;
    ck_assert_int_eq(hf_stream_write(stream, hf_string("pear"), &size), HF_IO_FAILED);
}
END_TEST

START_TEST(a_read_does_not_erase_why_a_write_failed) {
    server *const origin = SERVE(_i, SCRIPT(READ, SEND(SWITCH), CLOSE, WAIT, RESET));
    hf_stream *const stream = upgrade(origin);
    const talker *const self = start_talking(stream, hf_string(""));
    RUN_UNTIL(self->reading == HF_IO_END);
    server_release(origin, 1);
    size_t size = 0;
    SLEEP_UNTIL(origin->ended == 1 && hf_stream_write(stream, pattern(1), &size) == HF_IO_FAILED);
    const char *const cause = format("%s", hf_stream_failure(stream));
    char byte = 0;
    ck_assert_int_eq(hf_stream_read(stream, &byte, 1, &size), HF_IO_END);
    ck_assert_str_eq(hf_stream_failure(stream), cause);
}
END_TEST

/* TLS has encrypted more than it could send. By the time of the close, there is room for that. */
START_TEST(closing_sends_nothing_that_a_write_did_not_count) {
    server *const origin = SERVE(_i, SCRIPT(READ, SEND(SWITCH), WAIT));
    hf_stream *const stream = upgrade(origin);
    const hf_span message = pattern((size_t)8 * MIB);
    const talker *const self = start_talking(stream, message);
    RUN_UNTIL(self->writing == HF_IO_AGAIN);
    hf_stream_watch(stream, NULL, NULL);
    server_release(origin, 1);
    run_for(100);
    hf_stream_close(stream);
    SLEEP_UNTIL(origin->ended == 1);
    /* The count is short by the overhead of the records that are held. */
    ck_assert_uint_le(origin->unread_bytes, message.size - self->unsent.size + KIB);
}
END_TEST

START_TEST(tls_that_is_cut_is_not_a_clean_end) {
    hf_stream *const stream = upgrade(SERVE(TLS, SCRIPT(READ, SEND(SWITCH "pear"), CUT)));
    const talker *const self = start_talking(stream, hf_string(""));
    RUN_UNTIL(self->reading == HF_IO_FAILED || self->reading == HF_IO_END);
    ck_assert_int_eq(self->reading, HF_IO_FAILED);
    ck_assert_str_eq(self->heard.bytes, "pear");
}
END_TEST

START_TEST(a_101_that_was_not_asked_for_is_refused) {
    const server *const origin = SERVE(_i, SCRIPT(READ, SEND(SWITCH "pear")));
    const hf_reply *const reply = FETCH(GET(origin->url));
    expect_error(reply, HF_ERROR_PROTOCOL, "");
    ck_assert_ptr_null(reply->stream);
    SLEEP_UNTIL(origin->ended == 1);
}
END_TEST

START_TEST(a_101_may_name_only_protocols_that_were_offered) {
    static const struct {
        const char *protocols;
        bool accepted;
    } answers[] = {
        {"FRUIT", true},   {"nut/2", true},        {"seed,, fruit", true},
        {"fruits", false}, {"nut", false},         {"upgrade", false},
        {",", false},      {"fruit, leaf", false}, {"fruit\r\nUpgrade: leaf", false},
    };
    for (size_t index = 0; index < COUNT_OF(answers); index++) {
        const char *const head =
            format("HTTP/1.1 101 \r\nUpgrade: %s\r\n\r\n", answers[index].protocols);
        hf_request *const request = upgrade_request(SERVE(_i, SCRIPT(READ, SEND(head))));
        expect_ok(hf_request_add_field(request, hf_string("upgrade"), hf_string("seed , nut/2")));
        const hf_reply *const reply = FETCH(request);
        ck_assert_msg((reply->stream != NULL) == answers[index].accepted, "%s", head);
        ck_assert_uint_eq(reply->status, 101);
        if (!answers[index].accepted) {
            expect_error(reply, HF_ERROR_PROTOCOL, "a protocol that was not asked for");
        }
    }
}
END_TEST

START_TEST(a_declined_upgrade_is_an_ordinary_response) {
    const server *const origin = SERVE(_i, ALWAYS("no"));
    const hf_reply *const reply = FETCH(upgrade_request(origin));
    expect_body(reply, "no");
    ck_assert_ptr_null(reply->stream);
    ck_assert(FETCH(GET(origin->url))->progress.reused);
}
END_TEST

START_TEST(a_stream_frees_its_slot_and_outlives_the_pool) {
    const server *const origin =
        SERVE(_i, SCRIPT(READ, SEND(SWITCH), READ, SEND("pear")), ALWAYS("other"));
    OPEN_CLIENT(.max_connections = 1, .max_connections_per_origin = 1);
    hf_stream *const stream = upgrade(origin);
    ck_assert_uint_eq(statistics().connections_open, 0);
    expect_body(FETCH(GET(origin->url)), "other");
    hf_client_drain(client);
    POLL_UNTIL(origin->ended == 1);

    const talker *const self = start_talking(stream, hf_string("GET / HTTP/1.1\r\n\r\n"));
    RUN_UNTIL(self->heard.size == 4);
    ck_assert_str_eq(self->heard.bytes, "pear");
    hf_stream_close(stream);
    RUN_UNTIL(statistics().origins == 0);
}
END_TEST

/* The client keeps sessions for 256 origins. */
START_TEST(a_stream_outlives_its_session_tickets) {
    const server *const origin = SERVE(TLS, SCRIPT(READ, SEND(SWITCH), READ, SEND("pear")));
    const nginx site = nginx_start("");
    hf_stream *const stream = upgrade(origin);
    for (unsigned index = 0; index < 260; index++) {
        const char *const host = format("host%u.hardframe.test", index);
        expect_ok(hf_client_pin(client, host, site.tls, "127.0.0.1"));
        expect_body(FETCH(GET(format("https://%s:%u/hello", host, site.tls))), "hello world\n");
        hf_client_close_idle(client);
    }
    const talker *const self = start_talking(stream, hf_string("GET / HTTP/1.1\r\n\r\n"));
    RUN_UNTIL(self->heard.size == 4);
    ck_assert_str_eq(self->heard.bytes, "pear");
    upgrade(origin);
    ck_assert_uint_eq(statistics().sessions_resumed, 0);
}
END_TEST

static void close_at_once(void *context, hf_stream *stream) {
    ++*(unsigned *)context;
    hf_stream_close(stream);
}

START_TEST(on_ready_may_close_the_stream) {
    const server *const origin = SERVE(_i, SCRIPT(READ, SEND(SWITCH "pear"), SEND("plum")));
    unsigned turns = 0;
    hf_stream_watch(upgrade(origin), close_at_once, &turns);
    POLL_UNTIL(origin->ended == 1 && statistics().origins == 0);
    ck_assert_uint_eq(turns, 1);
}
END_TEST

START_TEST(freeing_the_client_closes_its_streams) {
    const server *const origin = SERVE(_i, SCRIPT(READ, SEND(SWITCH "pear")));
    upgrade(origin);
    start_talking(upgrade(origin), hf_string(""));
    ck_assert_uint_eq(origin->ended, 0);
    free_client();
    SLEEP_UNTIL(origin->ended == 2);
}
END_TEST

Suite *test_suite(void) {
    return client_suite(
        "upgrade", TESTS(tls_that_is_cut_is_not_a_clean_end, a_stream_outlives_its_session_tickets),
        TESTS(bytes_that_came_with_the_head_are_read_first, more_than_one_read_comes_with_the_head,
              it_talks_both_ways_under_back_pressure, a_reset_is_a_failure_and_raises_no_signal,
              a_read_does_not_erase_why_a_write_failed,
              closing_sends_nothing_that_a_write_did_not_count,
              a_101_that_was_not_asked_for_is_refused, a_declined_upgrade_is_an_ordinary_response,
              a_101_may_name_only_protocols_that_were_offered,
              a_stream_frees_its_slot_and_outlives_the_pool, on_ready_may_close_the_stream,
              freeing_the_client_closes_its_streams));
}
