// Dialling: the race of addresses, its times, and what follows a failure.
#include "tests/engine/support.h"

START_TEST(addresses_start_250_ms_apart_and_earlier_ones_stay) {
    BEGIN();
    sim.name = (sim_name_script){.more_ipv4 = 2};
    sim.peers[0].connect_ms = 600;
    sim.peers[1].connect_ms = sim.peers[2].connect_ms = HF_UNLIMITED;
    const sim_call *const call = finished(SUBMIT());
    ASSERT_ENDED(call, HF_ERROR_NONE, 600);
    ck_assert_ptr_eq(call->socket, sim.sockets[0]);
    ck_assert_uint_eq(sim.socket_count, 3);
    for (size_t index = 1; index < 3; index++) {
        ASSERT_MS(sim.sockets[index]->opened_at - call->submitted_at, 250 * index);
        ASSERT_MS(sim.sockets[index]->closed_at - call->submitted_at, 600);
    }
}

START_TEST(a_refusal_starts_the_next_address_at_once) {
    BEGIN();
    sim.name = (sim_name_script){.more_ipv4 = 2};
    sim.peers[0] = (sim_peer_script){.connect_ms = 7, .connect_error = ECONNREFUSED};
    sim.peers[1] = (sim_peer_script){.connect_error = ENETUNREACH};
    const sim_call *const call = finished(SUBMIT());
    ASSERT_ENDED(call, HF_ERROR_NONE, 7);
    ck_assert_uint_eq(call->socket->address.bytes[3], 2);
}

START_TEST(families_alternate_from_ipv6) {
    BEGIN();
    sim.name = (sim_name_script){.more_ipv4 = 1, .ipv6 = 2};
    for (size_t index = 0; index < SIM_PEERS; index++) {
        sim.peers[index] = (sim_peer_script){.connect_ms = 1, .connect_error = ECONNREFUSED};
    }
    const sim_call *const call = finished(SUBMIT());
    ASSERT_ENDED(call, HF_ERROR_CONNECT, 4);
    for (size_t index = 0; index < SIM_PEERS; index++) {
        ck_assert_uint_eq(sim.sockets[index]->address.size, index % 2 == 0 ? 16 : 4);
    }
}

START_TEST(a_refusal_is_reported_only_if_every_address_refuses) {
    BEGIN();
    sim.name = (sim_name_script){.more_ipv4 = 1};
    sim.peers[_i] = (sim_peer_script){.connect_ms = 1, .connect_error = ECONNREFUSED};
    sim.peers[1 - _i] = (sim_peer_script){.connect_error = EHOSTUNREACH};
    ck_assert_int_eq(finished(SUBMIT())->reply.system_error, EHOSTUNREACH);
}

START_TEST(each_address_has_ten_seconds) {
    BEGIN();
    sim.name = (sim_name_script){.more_ipv4 = 1};
    sim.peers[0].connect_ms = sim.peers[1].connect_ms = HF_UNLIMITED;
    const sim_call *const call = finished(SUBMIT());
    ASSERT_ENDED(call, HF_ERROR_TIMEOUT_CONNECT, 10250);
    ASSERT_MS(sim.sockets[0]->closed_at - sim.sockets[0]->opened_at, 10000);
    ASSERT_MS(sim.sockets[1]->closed_at - sim.sockets[1]->opened_at, 10000);
    ck_assert_int_eq(call->reply.progress.phase, HF_CALL_CONNECTING);
}

START_TEST(a_handshake_has_ten_seconds_of_its_own) {
    BEGIN();
    sim.peers[0] = (sim_peer_script){.connect_ms = 9000, .handshake_ms = HF_UNLIMITED};
    const sim_call *const call = finished(SUBMIT(.secure = true));
    ASSERT_ENDED(call, HF_ERROR_TIMEOUT_CONNECT, 19000);
    ck_assert_int_eq(call->reply.progress.phase, HF_CALL_SECURING);
}

START_TEST(a_dial_timeout_spans_every_step) {
    static const char *const phases[] = {"resolving", "connecting", "securing"};
    BEGIN(.dial_timeout_ms = 100 * (uint32_t)_i + 99);
    sim.name.delay_ms = 100;
    sim.peers[0] = (sim_peer_script){.connect_ms = 100, .handshake_ms = 100};
    const sim_call *const call = finished(SUBMIT(.secure = true));
    ASSERT_ENDED(call, HF_ERROR_TIMEOUT_CONNECT, 100 * _i + 99);
    ASSERT_SAYS(call, phases[_i]);
}

START_TEST(a_failed_handshake_is_not_tried_elsewhere) {
    BEGIN();
    sim.name = (sim_name_script){.more_ipv4 = 1};
    sim.peers[0] = (sim_peer_script){.handshake_ms = 900, .handshake_error = HF_ERROR_CERTIFICATE};
    const sim_call *const call = finished(SUBMIT(.secure = true));
    ASSERT_ENDED(call, HF_ERROR_CERTIFICATE, 900);
    ck_assert_uint_eq(sim.socket_count, 1);
}

START_TEST(each_step_has_its_time) {
    BEGIN();
    sim.name.delay_ms = 1;
    sim.peers[0] = (sim_peer_script){.connect_ms = 2, .handshake_ms = 4};
    const hf_progress progress =
        finished(
            SUBMIT(.secure = true,
                   .answer = {.delay_ms = 8, .piece_size = 40, .piece_ms = 16, .body_size = 50}))
            ->reply.progress;
    ASSERT_MS(progress.resolved_ns, 1);
    ASSERT_MS(progress.connected_ns, 3);
    ASSERT_MS(progress.secured_ns, 7);
    ASSERT_MS(progress.sent_ns, 7);
    ASSERT_MS(progress.first_byte_ns, 15);
    ASSERT_MS(progress.head_ns, 31);
    ASSERT_MS(progress.done_ns, 47);
}

START_TEST(a_failed_dial_backs_off_200_to_400_ms) {
    BEGIN();
    sim.peers[0].connect_error = ECONNREFUSED;
    const sim_call *const first = finished(SUBMIT());
    ASSERT_ENDED(first, HF_ERROR_CONNECT, 0);
    uint64_t shortest = HF_NEVER;
    uint64_t longest = 0;
    for (int count = 0; count < 500; count++) {
        const uint64_t waited = finished(SUBMIT())->reply.progress.done_ns;
        shortest = hf_least(shortest, waited);
        longest = waited > longest ? waited : longest;
    }
    ck_assert_uint_eq(shortest / (5 * HF_MILLISECOND), 200 / 5);
    ck_assert_uint_eq(longest / (5 * HF_MILLISECOND), 400 / 5 - 1);
    const sim_call *const elsewhere = finished(SUBMIT(.host = "b.test"));
    ASSERT_ENDED(elsewhere, HF_ERROR_CONNECT, 0);
}

START_TEST(waiters_fail_together_with_the_dial) {
    BEGIN(.max_connections_per_origin = 2);
    sim.peers[0] = (sim_peer_script){.connect_ms = 30, .connect_error = ECONNREFUSED};
    submit_many(20, &(sim_plan){0});
    sim_run();
    for (size_t index = 0; index < 20; index++) {
        ASSERT_ENDED(sim_caller.calls[index], HF_ERROR_CONNECT, 30);
        ck_assert_int_eq(sim_caller.calls[index]->reply.system_error, ECONNREFUSED);
    }
    ck_assert_uint_eq(sim.socket_count, 2);
}

START_TEST(a_pool_timeout_names_the_last_failed_dial) {
    BEGIN(.acquire_timeout_ms = 100);
    sim.peers[0].connect_error = ECONNREFUSED;
    finished(SUBMIT());
    const sim_call *const call = finished(SUBMIT());
    ASSERT_ENDED(call, HF_ERROR_TIMEOUT_ACQUIRE, 100);
    ASSERT_SAYS(call, strerror(ECONNREFUSED));
}

// With an address no descriptor is needed until `connect`; with a name, one is needed to resolve.
START_TEST(lacking_descriptors_closes_the_longest_idle_first) {
    BEGIN();
    sim.descriptors = 2;
    const sim_call *const older = finished(SUBMIT(.host = "a.test"));
    const sim_call *const newer = finished(SUBMIT(.host = "b.test"));
    const sim_call *const call = finished(SUBMIT(.host = _i == 0 ? "10.0.49.0" : "c.test"));
    ASSERT_ENDED(call, HF_ERROR_NONE, 0);
    ck_assert_uint_ne(older->socket->closed_at, 0);
    ck_assert_uint_eq(newer->socket->closed_at, 0);
}

START_TEST(lacking_descriptors_with_none_idle_is_a_resources_error) {
    BEGIN();
    sim.descriptors = 0;
    const sim_call *const call = finished(SUBMIT(.host = _i == 0 ? "10.0.49.0" : "c.test"));
    ASSERT_ENDED(call, HF_ERROR_RESOURCES, 0);
    ck_assert_int_eq(call->reply.system_error, EMFILE);
}

START_TEST(a_refill_that_lacks_descriptors_closes_nothing) {
    BEGIN();
    sim.descriptors = 2;
    KEEP_OPEN(3, .host = _i == 0 ? "10.0.49.0" : "c.test");
    sim_run_for(5000);
    ck_assert_uint_eq(sim.socket_count, 2);
    sim.descriptors = 3;
    sim_run_for(1000);
    ck_assert_uint_eq(statistics().connections_idle, 3);
}

Suite *test_suite(void) {
    Suite *const suite = suite_create("engine dial");
    TCase *const tests = simulated_tests(suite);
    tcase_add_test(tests, addresses_start_250_ms_apart_and_earlier_ones_stay);
    tcase_add_test(tests, a_refusal_starts_the_next_address_at_once);
    tcase_add_test(tests, families_alternate_from_ipv6);
    tcase_add_loop_test(tests, a_refusal_is_reported_only_if_every_address_refuses, 0, 2);
    tcase_add_test(tests, each_address_has_ten_seconds);
    tcase_add_test(tests, a_handshake_has_ten_seconds_of_its_own);
    tcase_add_loop_test(tests, a_dial_timeout_spans_every_step, 0, 3);
    tcase_add_test(tests, a_failed_handshake_is_not_tried_elsewhere);
    tcase_add_test(tests, each_step_has_its_time);
    tcase_add_test(tests, a_failed_dial_backs_off_200_to_400_ms);
    tcase_add_test(tests, waiters_fail_together_with_the_dial);
    tcase_add_test(tests, a_pool_timeout_names_the_last_failed_dial);
    tcase_add_loop_test(tests, lacking_descriptors_closes_the_longest_idle_first, 0, 2);
    tcase_add_loop_test(tests, lacking_descriptors_with_none_idle_is_a_resources_error, 0, 2);
    tcase_add_loop_test(tests, a_refill_that_lacks_descriptors_closes_nothing, 0, 2);
    return suite;
}
