// A connection that switches protocols.
#include "tests/engine/script.h"

static void ask_to_upgrade(const char *url) {
    script_request("GET", url);
    script_field("Connection", "upgrade");
    script_field("Upgrade", "sim");
}

typedef struct {
    spec_bytes bytes;
    hf_io io;
} reading;

static void read_all(void *context, hf_stream *stream) {
    reading *const read = context;
    char bytes[7];
    size_t size = 0;
    while ((read->io = hf_stream_read(stream, bytes, sizeof bytes, &size)) == HF_IO_DONE) {
        spec_bytes_append(&read->bytes, bytes, size);
    }
}

static const char *const urls[] = {"http://a.test/", "https://a.test/", "https://proxied.test/"};

START_TEST(the_caller_gets_the_connection_and_what_came_with_the_head) {
    START(.https_proxy = SIM_PROXY_URL, .no_proxy = "a.test");
    ANSWER({.status = 101,
            .body_size = 300,
            .piece_size = 100,
            .piece_ms = 1,
            .ending = SIM_CLOSE,
            .ending_ms = 99});
    ask_to_upgrade(urls[_i]);
    hf_stream *const stream = FETCH()->stream;
    ASSERT_STATUS(101);
    sim_socket *const socket = sim.sockets[0];
    socket->handed_over = true;
    ck_assert_uint_gt(socket->taken, socket->head_size);

    size_t size = 0;
    ck_assert_int_eq(hf_stream_write(stream, hf_string("hello"), &size), HF_IO_DONE);
    ck_assert(sim_equal(sim_span(&socket->switched), hf_string("hello")));
    reading read = {0};
    hf_stream_watch(stream, read_all, &read);
    sim_run_for(1000);
    ck_assert_int_eq(read.io, HF_IO_END);
    ck_assert(sim_equal(sim_span(&read.bytes), (hf_span){sim_pattern(0, 0, 300), 300}));
    spec_bytes_free(&read.bytes);
    hf_stream_close(stream);
    ck_assert_uint_eq(sim.open_count, 0);
}

// The fixture shows that freeing the client closes it.
START_TEST(a_stream_is_out_of_the_pool_and_its_deadlines) {
    START(.max_connections = 1);
    ANSWER({.status = 101}, FINE);
    ask_to_upgrade("http://a.test/");
    ck_assert_ptr_nonnull(FETCH()->stream);
    ck_assert_ptr_null(FETCH()->stream);
    ASSERT_STATUS(200);
    sim_run_for(1000000);
    ck_assert_uint_eq(sim.socket_count, 2);
    ck_assert_uint_eq(sim.sockets[0]->closed_at, 0);
}

START_TEST(a_101_that_was_not_asked_for_is_refused) {
    START();
    ANSWER({.status = 101});
    if (_i == 1) {
        ANSWER(MOVED(302, "http://b.test/"), {.status = 101});
        ask_to_upgrade("http://a.test/");
    }
    ck_assert_ptr_null(FETCH()->stream);
    ASSERT_ERROR(HF_ERROR_PROTOCOL);
}

START_TEST(a_101_for_another_protocol_is_refused) {
    START();
    ANSWER({.status = 101});
    script_request("GET", "http://a.test/");
    script_field("Upgrade", "other");
    ck_assert_ptr_null(FETCH()->stream);
    ASSERT_ERROR(HF_ERROR_PROTOCOL);
    ck_assert_uint_eq(sim.open_count, 0);
}

START_TEST(a_101_before_the_request_is_sent_is_refused) {
    START();
    ANSWER({.status = 101, .early = true});
    sim.peers[0] = (sim_peer_script){.window = 100, .window_ms = HF_UNLIMITED};
    ask_to_upgrade("http://a.test/");
    script_body("A body that is too long for the rest of the window");
    ck_assert_ptr_null(FETCH()->stream);
    ASSERT_ERROR(HF_ERROR_PROTOCOL);
}

// No time passes while the fixture frees the client, so a wait there is a hang.
START_TEST(freeing_does_not_wait_out_the_back_off_of_an_origin_with_a_stream) {
    START();
    ANSWER({.status = 101});
    ask_to_upgrade("http://a.test/");
    ck_assert_ptr_nonnull(FETCH()->stream);
    sim.sockets[0]->handed_over = true;
    sim.peers[0].connect_error = ECONNREFUSED;
    FETCH();
    ASSERT_ERROR(HF_ERROR_CONNECT);
}

Suite *test_suite(void) {
    Suite *const suite = suite_create("engine upgrades");
    TCase *const tests = scripted_tests(suite);
    tcase_add_loop_test(tests, the_caller_gets_the_connection_and_what_came_with_the_head, 0,
                        SIM_COUNT(urls));
    tcase_add_test(tests, a_stream_is_out_of_the_pool_and_its_deadlines);
    tcase_add_loop_test(tests, a_101_that_was_not_asked_for_is_refused, 0, 2);
    tcase_add_test(tests, a_101_for_another_protocol_is_refused);
    tcase_add_test(tests, a_101_before_the_request_is_sent_is_refused);
    tcase_add_test(tests, freeing_does_not_wait_out_the_back_off_of_an_origin_with_a_stream);
    return suite;
}
