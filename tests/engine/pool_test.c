// Who gets a connection, and when.
#include "tests/engine/support.h"

static const char *host_number(size_t number) {
    static char hosts[26][8];
    snprintf(hosts[number], sizeof hosts[number], "%c.test", (char)('a' + number));
    return hosts[number];
}

START_TEST(an_origin_has_64_connections_and_10000_waiters) {
    BEGIN();
    submit_many(64 + 10000 + 1, &(sim_plan){.answer.delay_ms = HF_UNLIMITED});
    sim_run_for(1);
    ck_assert_uint_eq(sim.socket_count, 64);
    ck_assert_uint_eq(statistics().calls_waiting, 10000);
    ASSERT_ENDED(sim_caller.calls[64 + 10000], HF_ERROR_POOL_FULL, 0);
}

START_TEST(a_client_has_512_connections_and_100000_waiters) {
    BEGIN(.max_waiters_per_origin = HF_UNLIMITED);
    for (size_t index = 0; index < 512 + 100000 + 1; index++) {
        SUBMIT(.host = host_number(index % 9), .answer.delay_ms = HF_UNLIMITED);
    }
    sim_run_for(1);
    ck_assert_uint_eq(sim.socket_count, 512);
    ck_assert_uint_eq(statistics().calls_waiting, 100000);
    ASSERT_ENDED(sim_caller.calls[512 + 100000], HF_ERROR_POOL_FULL, 0);
}

START_TEST(a_waiter_has_ten_seconds) {
    BEGIN(.max_connections = 1);
    SUBMIT(.answer.delay_ms = 20000);
    const sim_call *const call = finished(SUBMIT());
    ASSERT_ENDED(call, HF_ERROR_TIMEOUT_ACQUIRE, 10000);
    ck_assert_int_eq(call->reply.progress.phase, HF_CALL_ACQUIRING);
}

START_TEST(the_acquire_timeout_counts_only_the_wait) {
    BEGIN(.max_connections = 1);
    SUBMIT(.answer = {.delay_ms = 9999, .says_close = true});
    sim_run_for(0);
    sim.name.delay_ms = 5000;
    sim.peers[0].connect_ms = 9000;
    const sim_call *const call = finished(SUBMIT());
    ASSERT_ENDED(call, HF_ERROR_NONE, 9999 + 5000 + 9000);
}

START_TEST(waiters_are_served_in_order) {
    BEGIN(.max_connections_per_origin = 1);
    for (uint32_t index = 0; index < 12; index++) {
        SUBMIT(.answer = {.delay_ms = 10, .says_close = index % 3 == 2});
    }
    sim_run();
    for (size_t index = 0; index < 12; index++) {
        ASSERT_ENDED(sim_caller.calls[index], HF_ERROR_NONE, 10 * (index + 1));
    }
    ck_assert_uint_eq(sim.socket_count, 4);
}

START_TEST(the_most_recently_used_goes_first) {
    BEGIN();
    SUBMIT(.answer.delay_ms = 1);
    const sim_call *const last = SUBMIT(.answer.delay_ms = 3);
    const sim_call *const middle = SUBMIT(.answer.delay_ms = 2);
    sim_run();
    const sim_call *const first_again = SUBMIT();
    const sim_call *const second_again = SUBMIT();
    sim_run();
    ck_assert_ptr_eq(first_again->socket, last->socket);
    ck_assert_ptr_eq(second_again->socket, middle->socket);
    ck_assert(first_again->reply.progress.reused && !last->reply.progress.reused);
}

START_TEST(identity_and_verify_mode_are_part_of_the_key) {
    BEGIN();
    for (int round = 0; round < 2; round++) {
        finished(SUBMIT());
        finished(SUBMIT(.options = {.identity = 1, .insecure = true})); // They mean nothing here
        finished(SUBMIT(.secure = true));
        finished(SUBMIT(.secure = true, .options.identity = 1));
        finished(SUBMIT(.secure = true, .options.identity = 2));
        finished(SUBMIT(.secure = true, .options.insecure = true));
        ck_assert_uint_eq(sim.socket_count, 5);
    }
}

static void submit_busy(void) {
    if (sim_caller.count < 2000) {
        SUBMIT(.answer.delay_ms = 10, .reacts = SIM_ON_DONE);
    }
}

// One origin always has waiters, and would keep every connection if nothing made it yield.
START_TEST(no_origin_starves_under_the_overall_cap) {
    BEGIN(.max_connections = (uint32_t)_i);
    sim_caller.react = submit_busy;
    for (int count = 0; count < 8; count++) {
        submit_busy();
    }
    sim_run_for(95);
    const sim_call *others[3];
    for (size_t index = 0; index < SIM_COUNT(others); index++) {
        others[index] = SUBMIT(.host = host_number(1 + index), .answer.delay_ms = 10);
    }
    sim_run_for(150);
    for (size_t index = 0; index < SIM_COUNT(others); index++) {
        ck_assert(others[index]->done && others[index]->reply.error == HF_ERROR_NONE);
    }
    ck_assert_uint_ge(sim_caller.running, 8);
}

START_TEST(an_idle_connection_gives_way_under_the_overall_cap) {
    BEGIN(.max_connections = 1);
    finished(SUBMIT());
    const sim_call *const call = finished(SUBMIT(.host = "b.test"));
    ASSERT_ENDED(call, HF_ERROR_NONE, 0);
    ck_assert_uint_eq(statistics().origins, 1);
}

#define DIES .answer = {.lost = HF_UNLIMITED, .ending = SIM_CLOSE}

static const struct {
    sim_plan plan;
    hf_error error;
    unsigned sends;
} on_a_reused_connection[] = {
    {{DIES}, HF_ERROR_NONE, 2},
    {{.answer = {.lost = HF_UNLIMITED, .ending = SIM_RESET}}, HF_ERROR_NONE, 2},
    {{.answer.status = 408}, HF_ERROR_NONE, 2},
    {{DIES, .method = "PUT", .body = SIM_BODY_FILE, .body_size = 70000}, HF_ERROR_NONE, 2},
    {{DIES, .later[0] = {.lost = HF_UNLIMITED, .ending = SIM_CLOSE}}, HF_ERROR_TRUNCATED, 2},
    {{DIES, .method = "POST"}, HF_ERROR_TRUNCATED, 1},
    {{DIES, .method = "PUT", .body = SIM_BODY_PRODUCED, .body_size = 1}, HF_ERROR_TRUNCATED, 1},
    {{.answer = {.lost = 1, .ending = SIM_CLOSE}}, HF_ERROR_TRUNCATED, 1},
};

START_TEST(a_stale_connection_is_retried_once_if_that_is_safe) {
    BEGIN();
    submit_many(2, &(sim_plan){0});
    sim_run();
    const sim_call *const call = finished(sim_submit(&on_a_reused_connection[_i].plan));
    ASSERT_ENDED(call, on_a_reused_connection[_i].error, 0);
    ck_assert_uint_eq(call->sends, on_a_reused_connection[_i].sends);
}

START_TEST(a_new_connection_is_not_retried) {
    BEGIN();
    const sim_call *const call = finished(SUBMIT(DIES));
    ASSERT_ENDED(call, HF_ERROR_TRUNCATED, 0);
    ck_assert_uint_eq(sim.socket_count, 1);
}

static void dawdle_then_post(void) {
    sim.now = sim_after(10);
    SUBMIT(.method = "POST");
}

START_TEST(a_close_during_a_slow_callback_is_noticed) {
    BEGIN();
    sim_caller.react = dawdle_then_post;
    SUBMIT(.answer = {.ending = SIM_CLOSE, .ending_ms = 5}, .reacts = SIM_ON_DONE);
    sim_run();
    ASSERT_ENDED(sim_caller.calls[1], HF_ERROR_NONE, 0);
    ck_assert_uint_eq(sim.socket_count, 2);
}

START_TEST(a_drain_serves_waiters_and_then_closes) {
    BEGIN(.max_connections = 1);
    submit_many(3, &(sim_plan){.answer.delay_ms = 10});
    sim_drain();
    ck_assert_int_eq(SUBMIT()->status, HF_CLOSED);
    sim_run();
    ASSERT_ENDED(sim_caller.calls[2], HF_ERROR_NONE, 30);
    ck_assert_uint_eq(sim.socket_count, 1);
    ck_assert_uint_eq(sim.open_count, 0);
}

// The only waiter is a retry, held by a back-off, which may not take what falls idle.
START_TEST(a_drain_closes_what_a_retry_cannot_use) {
    BEGIN();
    submit_many(2, &(sim_plan){0});
    sim_run();
    sim.peers[0].connect_error = ECONNREFUSED;
    const sim_call *const retried = SUBMIT(DIES);
    SUBMIT(.answer.delay_ms = 50);
    finished(SUBMIT());
    sim.peers[0].connect_error = 0;
    sim_drain();
    sim_run();
    ck_assert_uint_eq(retried->sends, 2);
    ck_assert_uint_eq(sim.open_count, 0);
}

Suite *test_suite(void) {
    Suite *const suite = suite_create("engine pool");
    TCase *const tests = simulated_tests(suite);
    tcase_add_test(tests, an_origin_has_64_connections_and_10000_waiters);
    tcase_add_test(tests, a_client_has_512_connections_and_100000_waiters);
    tcase_add_test(tests, a_waiter_has_ten_seconds);
    tcase_add_test(tests, the_acquire_timeout_counts_only_the_wait);
    tcase_add_test(tests, waiters_are_served_in_order);
    tcase_add_test(tests, the_most_recently_used_goes_first);
    tcase_add_test(tests, identity_and_verify_mode_are_part_of_the_key);
    tcase_add_loop_test(tests, no_origin_starves_under_the_overall_cap, 1, 5);
    tcase_add_test(tests, an_idle_connection_gives_way_under_the_overall_cap);
    tcase_add_loop_test(tests, a_stale_connection_is_retried_once_if_that_is_safe, 0,
                        SIM_COUNT(on_a_reused_connection));
    tcase_add_test(tests, a_new_connection_is_not_retried);
    tcase_add_test(tests, a_close_during_a_slow_callback_is_noticed);
    tcase_add_test(tests, a_drain_serves_waiters_and_then_closes);
    tcase_add_test(tests, a_drain_closes_what_a_retry_cannot_use);
    return suite;
}
