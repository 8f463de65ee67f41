/* Corners of TCP and of the TLS libraries. */
#include "tests/client/support/fixture.h"

/* The client reads nothing until all that the script sends between two waits has arrived. */
static void let_it_all_arrive(server *origin) {
    POLL_UNTIL(origin->waiting == 1);
    server_release(origin, 1);
    SLEEP_UNTIL(origin->requests == 1 && origin->waiting == 1);
}

/* A read stops short at urgent data, though more is waiting. */
START_TEST(urgent_data_does_not_stall_a_response) {
    server *const origin = SERVE(_i, SCRIPT(READ_HEAD, WAIT, READ_BODY,
                                            SEND("HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\no"),
                                            SEND_URGENT, SEND("k"), WAIT));
    const call *const running = SUBMIT(GET(origin->url));
    let_it_all_arrive(origin);
    expect_body(finish(running), "ok");
}
END_TEST

START_TEST(urgent_data_does_not_hide_stray_bytes) {
    server *const origin = SERVE(_i,
                                 SCRIPT(READ_HEAD, WAIT, READ_BODY, ANSWER("one"), SEND_URGENT,
                                        ANSWER("stray"), WAIT, READ, SEND("!")),
                                 ALWAYS("two"));
    OPEN_CLIENT(.max_connections_per_origin = 1);
    const call *const first = SUBMIT(GET(origin->url));
    const call *const second = SUBMIT(GET(origin->url));
    let_it_all_arrive(origin);
    expect_body(finish(first), "one");
    server_release(origin, 1);
    expect_body(finish(second), "two");
}
END_TEST

/* The flood makes the client wait for large batches, and read more than a TLS block at a time. */
START_TEST(urgent_data_does_not_stall_a_fast_download) {
    server *const origin = SERVE(
        _i,
        SCRIPT(READ, QUEUE(format("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n", 4 * MIB + 2)),
               SEND_PATTERN((size_t)3 * MIB), SEND("a"), SEND_URGENT, SEND("b"), WAIT,
               SEND_PATTERN(MIB)));
    const call *const running = SUBMIT(GET(origin->url), .on_body = note_body);
    RUN_UNTIL(running->reply != NULL || running->streamed.size == 3 * MIB + 2);
    server_release(origin, 1);
    expect_body(finish(running), "");
    ck_assert_mem_eq(running->streamed.bytes + (size_t)3 * MIB, "ab", 2);
}
END_TEST

START_TEST(a_fast_download_leaves_its_connection_alert_to_one_stray_byte) {
    server *const origin =
        SERVE(_i, SCRIPT(READ, QUEUE(format("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n", MIB)),
                         SEND_PATTERN(MIB), WAIT, SEND("!")));
    expect_bytes(FETCH(GET(origin->url)), pattern(MIB));
    ck_assert_uint_eq(statistics().connections_idle, 1);
    server_release(origin, 1);
    POLL_UNTIL(statistics().connections_open == 0);
}
END_TEST

START_TEST(blocked_tls_uploads_do_not_each_hold_a_block_of_records) {
    enum {
        COUNT = 128,
    };
    server *const origin = SERVE(TLS, SCRIPT(WAIT, READ, ANSWER("")));
    OPEN_CLIENT(.max_connections_per_origin = COUNT);
    hf_request *const request = new_request("PUT", origin->url);
    expect_ok(hf_request_lend_body(request, pattern(MIB), NULL, NULL));
    expect_ok(hf_client_keep_open(client, request, NULL, COUNT));
    POLL_UNTIL(origin->waiting == COUNT && statistics().connections_idle == COUNT);
    const size_t before = heap_in_use();
    for (unsigned index = 0; index < COUNT; index++) {
        SUBMIT(request);
    }
    POLL_UNTIL(statistics().wire_bytes_sent >= (uint64_t)COUNT * 128 * KIB);
    run_for(100);
    ck_assert_uint_lt((heap_in_use() - before) / COUNT, (size_t)96 * KIB);

    server_release(origin, COUNT);
    expect_ok(hf_client_run(client));
    ck_assert_uint_eq(statistics().calls_succeeded, COUNT);
    for (unsigned index = 0; index < COUNT; index++) {
        ck_assert(is_pattern((hf_span){origin->records[index].body.bytes, MIB}, 0));
    }
}
END_TEST

/* About half of these give an RSA error that has, in OpenSSL, the number of a failed verify. */
START_TEST(a_bad_signature_is_not_blamed_on_the_certificate) {
    const server *const origin = server_start(&(server_options){.transport = TLS,
                                                                .certificate = "rsa",
                                                                .only_tls_1_2 = true,
                                                                .damaged_signature = true,
                                                                .scripts = {ALWAYS("")}});
    for (unsigned count = 0; count < 24; count++) {
        OPEN_CLIENT();
        expect_error(FETCH(GET(origin->url)), HF_ERROR_TLS, "handshake");
    }
}
END_TEST

/* Such hosts exist, though OpenSSL 4's own matching refuses them. */
START_TEST(a_label_may_end_in_a_hyphen) {
    const server *const origin = SERVE(TLS, ALWAYS(""));
    expect_ok(hf_client_pin(client, "a-.hardframe.test", origin->port, "127.0.0.1"));
    expect_ok(hf_client_pin(client, "a-.test", origin->port, "127.0.0.1"));
    expect_body(FETCH(GET(format("https://a-.hardframe.test:%u/", origin->port))), "");
    expect_error(FETCH(GET(format("https://a-.test:%u/", origin->port))), HF_ERROR_CERTIFICATE,
                 "mismatch");
}
END_TEST

START_TEST(refused_socket_options_fail_no_dial) {
    const server *const origin =
        SERVE(_i, SCRIPT(READ, QUEUE(format("HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n", MIB)),
                         SEND_PATTERN(MIB)));
    refuse_socket_options();
    expect_bytes(FETCH(GET(origin->url)), pattern(MIB));
}
END_TEST

Suite *test_suite(void) {
    return client_suite(
        "transport",
        TESTS(a_bad_signature_is_not_blamed_on_the_certificate, a_label_may_end_in_a_hyphen,
              blocked_tls_uploads_do_not_each_hold_a_block_of_records),
        TESTS(urgent_data_does_not_stall_a_response, urgent_data_does_not_hide_stray_bytes,
              urgent_data_does_not_stall_a_fast_download,
              a_fast_download_leaves_its_connection_alert_to_one_stray_byte,
              refused_socket_options_fail_no_dial));
}
