/* How a response reaches the caller, and how it may end. */
#include "tests/client/support/fixture.h"
#include "tests/client/support/producer.h"

#include <errno.h>

#define OK "HTTP/1.1 200 OK\r\n"
#define CHUNKED OK "Transfer-Encoding: chunked\r\n\r\n"
#define UNTIL_CLOSE OK "\r\n"

static const char *head_for(size_t length) {
    return format(OK "Content-Length: %07zu\r\n\r\n", length);
}

/* Lets a waiting script run to its reset while the client looks away. */
static void reset_unseen(server *origin) {
    POLL_UNTIL(origin->waiting == 1);
    server_release(origin, 1);
    SLEEP_UNTIL(origin->ended == 1);
}

START_TEST(interim_responses_are_skipped_and_trailers_kept) {
    const server *const origin =
        SERVE(_i, SCRIPT(READ, SEND("HTTP/1.1 100 Continue\r\n\r\n"),
                         SEND("HTTP/1.1 103 Early Hints\r\nLink: a\r\n\r\n"
                              "HTTP/1.1 201 Made\r\nName: b\r\nTransfer-Encoding: chunked\r\n\r\n"
                              "2\r\nhe\r\n1\r\ny\r\n0\r\nDigest: c\r\n\r\n")));
    const call *const running = SUBMIT(GET(origin->url), .on_head = note_head);
    const hf_reply *const reply = finish(running);
    expect_body(reply, "hey");
    ck_assert_uint_eq(running->heads, 1);
    ck_assert_uint_eq(reply->status, 201);
    ck_assert_uint_eq(reply->minor_version, 1);
    ck_assert_str_eq(format("%.*s", (int)reply->reason.size, reply->reason.bytes), "Made");
    ck_assert_pstr_eq(field_value(&reply->head, "name"), "b");
    ck_assert_ptr_null(field_value(&reply->head, "link"));
    ck_assert_pstr_eq(field_value(&reply->trailers, "digest"), "c");
}
END_TEST

/* Over TLS the cuts fall inside a record and its header. */
START_TEST(a_response_may_come_in_scraps) {
    server *const origin =
        SERVE(_i, SCRIPT(READ, ANSWER("first"), READ, QUEUE_ANSWER("second"), FLUSH_ONLY(2), WAIT,
                         FLUSH_ONLY(3), WAIT, FLUSH_ONLY(20), WAIT, FLUSH_ONLY(15), WAIT, FLUSH));
    expect_body(FETCH(GET(origin->url)), "first");
    const call *const running = SUBMIT(GET(origin->url));
    for (int scrap = 0; scrap < 4; scrap++) {
        run_for(5);
        ck_assert_ptr_null(running->reply);
        server_release(origin, 1);
    }
    expect_body(finish(running), "second");
}
END_TEST

START_TEST(an_answer_to_head_has_no_body) {
    const server *const origin =
        SERVE(PLAIN, SCRIPT(READ, SEND(head_for(5)), READ, ANSWER("next")));
    const hf_reply *const reply = FETCH(new_request("HEAD", origin->url));
    expect_body(reply, "");
    ck_assert_uint_eq(reply->content_length, 5);
    expect_body(FETCH(GET(origin->url)), "next");
}
END_TEST

START_TEST(head_and_body_are_buffered_up_to_8_mib) {
    const size_t most = (size_t)8 * MIB - strlen(head_for(0));
    const server *const origin = SERVE(PLAIN, SCRIPT(READ, SEND(head_for(most)), SEND_PATTERN(most),
                                                     READ, SEND(head_for(most + 1))));
    expect_bytes(FETCH(GET(origin->url)), pattern(most));
    const hf_reply *const reply = FETCH(GET(origin->url));
    expect_error(reply, HF_ERROR_TOO_LARGE, "8388608");
    ck_assert_uint_eq(reply->status, 200);
}
END_TEST

START_TEST(limits_hold_with_no_declared_length) {
    const server *const origin =
        SERVE(PLAIN, SCRIPT(READ, SEND(UNTIL_CLOSE), SEND_PATTERN(1000), CLOSE));
    const hf_request *const request = GET(origin->url);
    expect_error(FETCH(request, .max_buffered_bytes = 1000), HF_ERROR_TOO_LARGE, "1000");
    expect_error(FETCH(request, .on_body = note_body, .max_body_bytes = 999), HF_ERROR_TOO_LARGE,
                 "999");
    expect_body(FETCH(request, .on_body = note_body, .max_buffered_bytes = 1), "");
    expect_bytes(FETCH(request, .max_body_bytes = 1000), pattern(1000));
}
END_TEST

/* The server falls silent after its one write, so what waits in the socket or inside TLS must be
 * found again with no new event. */
START_TEST(a_stream_pauses_and_resumes) {
    enum {
        SIZE = MIB + 1,
    };
    const server *const origin =
        SERVE(_i, SCRIPT(READ, QUEUE(head_for(SIZE)), SEND_PATTERN(SIZE), READ, ANSWER("next")));
    call *const running = SUBMIT(GET(origin->url), .on_head = note_head, .on_body = note_body);
    running->head_flow = running->body_flow = HF_FLOW_PAUSE;
    RUN_UNTIL(running->heads == 1);
    for (unsigned pieces = 0; running->reply == NULL; pieces++) {
        run_for(1);
        ck_assert_uint_eq(running->pieces, pieces);
        hf_resume(client, running->handle);
        RUN_UNTIL(running->pieces > pieces || running->reply != NULL);
    }
    expect_body(running->reply, "");
    ck_assert_uint_eq(running->streamed.size, SIZE);
    ck_assert(is_pattern((hf_span){running->streamed.bytes, SIZE}, 0));
    expect_body(FETCH(GET(origin->url)), "next");
}
END_TEST

/* After a fast start the client waits for large batches, of which these few bytes are not one. */
START_TEST(a_trickle_after_a_flood_is_delivered) {
    enum {
        FLOOD = 4 * MIB,
    };
    server *const origin = SERVE(_i, SCRIPT(READ, QUEUE(head_for(FLOOD + MIB)), SEND_PATTERN(FLOOD),
                                            WAIT, SEND("drop"), WAIT));
    const call *const running =
        SUBMIT(GET(origin->url), .on_body = note_body, .stall_timeout_ms = HF_UNLIMITED,
               .total_timeout_ms = HF_UNLIMITED);
    RUN_UNTIL(running->streamed.size == FLOOD);
    server_release(origin, 1);
    RUN_UNTIL(running->streamed.size == FLOOD + strlen("drop"));
}
END_TEST

START_TEST(a_fetched_body_outlives_later_calls) {
    const server *const origin =
        SERVE(_i, SCRIPT(READ, QUEUE(head_for(MIB)), SEND_PATTERN(MIB), READ, ANSWER("next")));
    hf_reply *reply = NULL;
    expect_ok(hf_fetch(client, GET(origin->url), NULL, &reply));
    expect_body(FETCH(GET(origin->url)), "next");
    free_client();
    expect_bytes(reply, pattern(MIB));
    hf_reply_free(reply);
}
END_TEST

START_TEST(a_callback_can_discard_or_cancel) {
    const server *const origin =
        SERVE(_i, SCRIPT(READ, ANSWER("small"), READ, SEND(head_for(MIB)), SEND("large")),
              SCRIPT(READ, SEND(head_for(10)), SEND("part")));
    for (int count = 0; count < 2; count++) {
        call *const discarded = SUBMIT(GET(origin->url), .on_head = note_head);
        discarded->head_flow = HF_FLOW_DISCARD;
        expect_body(finish(discarded), "");
        ck_assert_int_eq(discarded->reply->progress.reused, count == 1);
    }
    call *const cancelled = SUBMIT(GET(origin->url), .on_body = note_body);
    cancelled->body_flow = HF_FLOW_CANCEL;
    expect_error(finish(cancelled), HF_ERROR_CANCELLED, "cancelled");
    POLL_UNTIL(origin->ended == 2);
}
END_TEST

START_TEST(a_refusal_names_its_rule) {
    const server *const origin =
        SERVE(_i, SCRIPT(READ, SEND(OK "Content-Length: 1\r\nContent-Length: 2\r\n\r\nab")));
    const hf_reply *const reply = FETCH(GET(origin->url));
    expect_error(reply, HF_ERROR_PROTOCOL, hf_rule_name(HF_RULE_CONTENT_LENGTH_CONFLICT));
    expect_contains(reply->message, "127.0.0.1");
    ck_assert_int_eq(reply->rule, HF_RULE_CONTENT_LENGTH_CONFLICT);
    POLL_UNTIL(origin->ended == 1);
}
END_TEST

START_TEST(a_clean_end_completes_only_an_until_close_body) {
    const server *const origin =
        SERVE(_i, SCRIPT(READ, SEND(UNTIL_CLOSE "all"), CLOSE),
              SCRIPT(READ, SEND(head_for(5)), SEND("four"), CLOSE),
              SCRIPT(READ, SEND(CHUNKED "1\r\na\r\n"), CLOSE), SCRIPT(READ, CLOSE));
    expect_body(FETCH(GET(origin->url)), "all");
    expect_error(FETCH(GET(origin->url)), HF_ERROR_TRUNCATED, "cut short");
    expect_error(FETCH(GET(origin->url)), HF_ERROR_TRUNCATED, "cut short");
    expect_error(FETCH(GET(origin->url)), HF_ERROR_TRUNCATED, "no response");
}
END_TEST

START_TEST(a_reset_never_completes_an_until_close_body) {
    const server *const origin = SERVE(_i, SCRIPT(READ, SEND(UNTIL_CLOSE "some"), RESET));
    const hf_reply *const reply = FETCH(GET(origin->url));
    expect_error(reply, HF_ERROR_TRUNCATED, "reset");
    ck_assert_int_eq(reply->system_error, ECONNRESET);
    ck_assert_uint_eq(reply->status, 200);
}
END_TEST

/* The kernel tells only the write about the reset. The read that follows sees a plain end. */
START_TEST(nor_does_a_reset_that_a_write_met_first) {
    server *const origin = SERVE(_i, SCRIPT(READ_HEAD, WAIT, SEND(UNTIL_CLOSE "some"), RESET));
    const call *const running = SUBMIT(endless_upload(origin->url));
    reset_unseen(origin);
    expect_error(finish(running), HF_ERROR_TRUNCATED, "reset");
}
END_TEST

START_TEST(tls_without_close_notify_completes_only_a_framed_body) {
    const server *const origin =
        SERVE(TLS, SCRIPT(READ, SEND(UNTIL_CLOSE "some"), CUT), SCRIPT(READ, ANSWER("all"), CUT));
    expect_error(FETCH(GET(origin->url)), HF_ERROR_TRUNCATED, "close_notify");
    expect_body(FETCH(GET(origin->url)), "all");
}
END_TEST

START_TEST(close_notify_needs_no_fin) {
    const server *const origin = SERVE(TLS, SCRIPT(READ, QUEUE(UNTIL_CLOSE "all"), CLOSE_NOTIFY));
    expect_body(FETCH(GET(origin->url)), "all");
}
END_TEST

START_TEST(an_early_response_wins_over_the_write_error) {
    server *const origin = SERVE(
        _i, SCRIPT(READ_HEAD, WAIT, SEND("HTTP/1.1 413 No\r\nContent-Length: 2\r\n\r\nno"), RESET));
    const call *const running = SUBMIT(endless_upload(origin->url));
    reset_unseen(origin);
    expect_body(finish(running), "no");
    ck_assert_uint_eq(running->reply->status, 413);
    ck_assert_uint_eq(running->reply->progress.sent_ns, 0);
}
END_TEST

START_TEST(an_early_yes_does_not_end_the_upload) {
    server *const origin =
        SERVE(_i, SCRIPT(READ_HEAD, ANSWER("yes"), READ_BODY, READ, ANSWER("next")));
    hf_request *const request = new_request("POST", origin->url);
    producer *const source = set_producer(request, 20, 10, HF_PRODUCED_PAUSE);
    const call *const running = SUBMIT(request);
    RUN_UNTIL(progress_of(running).body_bytes_received == 3);
    source->available = 20;
    hf_resume(client, running->handle);
    expect_body(finish(running), "yes");
    expect_body(FETCH(GET(origin->url)), "next");
    ck_assert_uint_eq(origin->records[0].body.size, 20);
}
END_TEST

/* A FIN and then a reset make the very next write fail with EPIPE. */
START_TEST(a_broken_pipe_raises_no_signal) {
    server *const origin = SERVE(_i, SCRIPT(READ_HEAD, WAIT, CUT, RESET));
    const call *const running = SUBMIT(endless_upload(origin->url));
    reset_unseen(origin);
    expect_error(finish(running), _i == PLAIN ? HF_ERROR_IO : HF_ERROR_TRUNCATED, "no response");
    ck_assert_int_eq(running->reply->system_error, _i == PLAIN ? EPIPE : 0);
}
END_TEST

START_TEST(nor_does_our_close_notify) {
    server *const origin = SERVE(TLS, SCRIPT(READ, ANSWER(""), WAIT, CUT, RESET));
    expect_body(FETCH(GET(origin->url)), "");
    reset_unseen(origin);
    ck_assert_uint_eq(statistics().connections_idle, 1);
    hf_client_close_idle(client);
    ck_assert_uint_eq(statistics().connections_open, 0);
}
END_TEST

START_TEST(nor_does_it_if_we_asked_to_close) {
    server *const origin = SERVE(_i, SCRIPT(READ_HEAD, ANSWER("yes"), READ_BODY));
    hf_request *const request = new_request("POST", origin->url);
    expect_ok(hf_request_add_field(request, hf_string("Connection"), hf_string("close")));
    producer *const source = set_producer(request, 20, 10, HF_PRODUCED_PAUSE);
    const call *const running = SUBMIT(request);
    RUN_UNTIL(running->reply != NULL || progress_of(running).body_bytes_received == 3);
    source->available = 20;
    hf_resume(client, running->handle);
    expect_body(finish(running), "yes");
    ck_assert_uint_eq(running->reply->progress.body_bytes_sent, 20);
    ck_assert_uint_eq(statistics().connections_open, 0);
}
END_TEST

START_TEST(an_early_yes_does_not_hide_an_upload_that_we_cut_short) {
    const server *const origin = SERVE(_i, SCRIPT(READ_HEAD, ANSWER("yes"), WAIT));
    expect_error(FETCH(endless_upload(origin->url), .stall_timeout_ms = 300),
                 HF_ERROR_TIMEOUT_STALL, "no progress");
}
END_TEST

START_TEST(nor_one_that_the_server_does) {
    server *const origin = SERVE(
        _i, SCRIPT(READ_HEAD, WAIT, ANSWER("yes"), RESET),
        SCRIPT(READ_HEAD, ANSWER("yes"), CLOSE, WAIT),
        SCRIPT(READ_HEAD, SEND(UNTIL_CLOSE "yes"), CLOSE, WAIT),
        SCRIPT(READ_HEAD, SEND("HTTP/1.1 200 OK\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"),
               CUT, WAIT));
    for (int script = 0; script < MOST_SCRIPTS; script++) {
        const call *const running = SUBMIT(endless_upload(origin->url));
        if (script == 0) {
            reset_unseen(origin);
        }
        expect_error(finish(running), HF_ERROR_IO, "the upload is cut short");
        ck_assert_uint_eq(running->reply->status, 200);
    }
}
END_TEST

/* The rest would drain unseen, and a slow upload would be taken for a stall. */
START_TEST(little_of_an_upload_waits_in_the_kernel) {
    const server *const origin = SERVE(_i, SCRIPT(READ_HEAD, WAIT));
    const hf_reply *const reply = FETCH(endless_upload(origin->url), .stall_timeout_ms = 300);
    expect_error(reply, HF_ERROR_TIMEOUT_STALL, "sending");
    ck_assert_uint_lt(reply->progress.wire_bytes_sent, 2 << 20);
}
END_TEST

Suite *test_suite(void) {
    return client_suite(
        "responses",
        TESTS(an_answer_to_head_has_no_body, head_and_body_are_buffered_up_to_8_mib,
              limits_hold_with_no_declared_length,
              tls_without_close_notify_completes_only_a_framed_body, close_notify_needs_no_fin,
              nor_does_our_close_notify),
        TESTS(interim_responses_are_skipped_and_trailers_kept, a_response_may_come_in_scraps,
              a_stream_pauses_and_resumes, a_trickle_after_a_flood_is_delivered,
              a_fetched_body_outlives_later_calls, a_callback_can_discard_or_cancel,
              a_refusal_names_its_rule, a_clean_end_completes_only_an_until_close_body,
              a_reset_never_completes_an_until_close_body, nor_does_a_reset_that_a_write_met_first,
              an_early_response_wins_over_the_write_error, an_early_yes_does_not_end_the_upload,
              nor_does_it_if_we_asked_to_close,
              an_early_yes_does_not_hide_an_upload_that_we_cut_short, nor_one_that_the_server_does,
              little_of_an_upload_waits_in_the_kernel, a_broken_pipe_raises_no_signal));
}
