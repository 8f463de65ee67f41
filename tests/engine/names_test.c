// Look-ups and their cache.
#include "tests/engine/support.h"

// Returns whether the call needed a look-up. It leaves no connection for the next to reuse.
static bool looks_up(const char *host) {
    const size_t before = sim.lookup_count;
    finished(SUBMIT(.host = host, .asks_close = true));
    return sim.lookup_count > before;
}

START_TEST(look_ups_of_one_name_merge) {
    BEGIN();
    sim.name.delay_ms = 50;
    sim_call *const first = SUBMIT(.port = 1);
    const sim_call *const second = SUBMIT(.port = 2, .secure = true);
    sim_run_for(20);
    const sim_call *const late = SUBMIT(.port = 1);
    sim_cancel(first);
    sim_run();
    ASSERT_ENDED(first, HF_ERROR_CANCELLED, 20);
    ASSERT_ENDED(second, HF_ERROR_NONE, 50);
    ASSERT_ENDED(late, HF_ERROR_NONE, 30);
    ck_assert_uint_eq(sim.lookup_count, 1);
}

static const struct {
    sim_name_script script;
    uint32_t kept_ms;
} answers[] = {
    {{.ttl_seconds = 7}, 7000},
    {{.ttl_seconds = 61}, 60000},
    {{.ttl_seconds = UINT32_MAX}, 60000},
    {{.error = HF_ERROR_DNS}, 5000},
};

START_TEST(an_answer_is_kept_for_its_capped_ttl) {
    BEGIN();
    sim.name = answers[_i].script;
    ck_assert(looks_up("a.test"));
    sim_run_for(answers[_i].kept_ms - 1);
    ck_assert(!looks_up("a.test"));
    // Another origin, as a failure makes this one back off.
    sim_run_for(1);
    const sim_call *const call = finished(SUBMIT(.port = 1));
    ck_assert_uint_eq(call->reply.progress.done_ns, 1);
    ck_assert_uint_eq(sim.lookup_count, 2);
    ck_assert_int_eq(call->reply.name_not_found, sim.name.error == HF_ERROR_DNS);
}

START_TEST(a_ttl_of_zero_and_our_own_failure_are_not_kept) {
    BEGIN();
    sim.name.error = _i == 0 ? HF_ERROR_NONE : HF_ERROR_RESOURCES;
    ck_assert(looks_up("a.test"));
    ck_assert(looks_up("a.test"));
}

START_TEST(the_cache_keeps_the_1024_last_used) {
    BEGIN();
    sim.name.ttl_seconds = 60;
    static char hosts[1025][16];
    for (unsigned index = 0; index < 1025; index++) {
        snprintf(hosts[index], sizeof hosts[index], "h%u.test", index);
        if (index == 1024) {
            ck_assert(!looks_up(hosts[0]));
        }
        ck_assert(looks_up(hosts[index]));
    }
    ck_assert(!looks_up(hosts[0]));
    ck_assert(!looks_up(hosts[2]));
    ck_assert(looks_up(hosts[1]));
}

START_TEST(addresses_and_pins_need_no_look_up) {
    BEGIN();
    ck_assert_int_eq(sim_pin("C.test", 8000, "10.0.99.3"), HF_OK);
    ck_assert(!looks_up("10.0.49.0"));
    ck_assert(!looks_up("c.test"));
    ck_assert_uint_eq(sim.sockets[1]->address.bytes[3], 3);
}

START_TEST(a_call_cancelled_before_it_starts_touches_nothing) {
    BEGIN();
    hf_token token = {0};
    if (_i == 0) {
        sim_cancel_token(&token);
    }
    sim_call *const call = SUBMIT(.options.token = &token);
    if (_i == 1) {
        sim_cancel(call);
    }
    sim_run();
    ASSERT_ENDED(call, HF_ERROR_CANCELLED, 0);
    ck_assert_uint_eq(sim.lookup_count + sim.socket_count, 0);
}

START_TEST(an_abort_does_not_wait_for_dns) {
    BEGIN();
    sim.name.delay_ms = HF_UNLIMITED;
    const sim_call *const call = SUBMIT();
    sim_run_for(5);
    sim_abort();
    sim_run();
    ASSERT_ENDED(call, HF_ERROR_CANCELLED, 5);
}

static sim_call *submit_to_host(unsigned number) {
    static char hosts[200][16];
    snprintf(hosts[number], sizeof hosts[number], "%c%u.test", 'a' + number % 8, number);
    return SUBMIT(.host = hosts[number], .port = 1000 + number);
}

START_TEST(names_beyond_64_wait_in_order_for_an_answer) {
    BEGIN();
    sim.name.delay_ms = 5;
    const sim_call *calls[200];
    for (unsigned index = 0; index < SIM_COUNT(calls); index++) {
        calls[index] = submit_to_host(index);
    }
    sim_run();
    for (unsigned index = 0; index < SIM_COUNT(calls); index++) {
        ASSERT_ENDED(calls[index], HF_ERROR_NONE, 5 * (1 + index / 64));
    }
}

START_TEST(a_silent_name_holds_up_the_next_for_50_ms) {
    BEGIN(.max_lookups = 1);
    sim.name.delay_ms = HF_UNLIMITED;
    submit_to_host(0);
    const sim_call *const next = submit_to_host(1);
    sim_run_for(0);
    sim.name.delay_ms = 0;
    ASSERT_ENDED(finished(SUBMIT(.host = "10.0.49.0")), HF_ERROR_NONE, 0);
    sim_run_for(50);
    ASSERT_ENDED(next, HF_ERROR_NONE, 50);
}

START_TEST(a_late_answer_makes_no_more_room) {
    BEGIN(.max_lookups = 1);
    sim.name.delay_ms = 60;
    for (unsigned index = 0; index < 4; index++) {
        submit_to_host(index);
    }
    sim_run_for(99);
    ck_assert_uint_eq(sim.lookup_count, 2);
}

START_TEST(a_queued_name_is_asked_for_only_if_it_is_still_wanted) {
    BEGIN(.max_lookups = 1);
    sim.name.delay_ms = 10;
    submit_to_host(0);
    sim_call *const alone = submit_to_host(1);
    sim_call *const joined = submit_to_host(2);
    const sim_call *const joining = SUBMIT(.host = joined->plan.host);
    sim_run_for(1);
    sim_cancel(alone);
    sim_cancel(joined);
    sim_run();
    ASSERT_ENDED(alone, HF_ERROR_CANCELLED, 1);
    ASSERT_ENDED(joining, HF_ERROR_NONE, 20);
    ck_assert_uint_eq(sim.lookup_count, 2);
}

Suite *test_suite(void) {
    Suite *const suite = suite_create("engine names");
    TCase *const tests = simulated_tests(suite);
    tcase_add_test(tests, look_ups_of_one_name_merge);
    tcase_add_loop_test(tests, an_answer_is_kept_for_its_capped_ttl, 0, SIM_COUNT(answers));
    tcase_add_loop_test(tests, a_ttl_of_zero_and_our_own_failure_are_not_kept, 0, 2);
    tcase_add_test(tests, the_cache_keeps_the_1024_last_used);
    tcase_add_test(tests, addresses_and_pins_need_no_look_up);
    tcase_add_loop_test(tests, a_call_cancelled_before_it_starts_touches_nothing, 0, 2);
    tcase_add_test(tests, an_abort_does_not_wait_for_dns);
    tcase_add_test(tests, names_beyond_64_wait_in_order_for_an_answer);
    tcase_add_test(tests, a_silent_name_holds_up_the_next_for_50_ms);
    tcase_add_test(tests, a_late_answer_makes_no_more_room);
    tcase_add_test(tests, a_queued_name_is_asked_for_only_if_it_is_still_wanted);
    return suite;
}
