// Retries: of what, how often and how soon.
#include "client/decide/retry.h"
#include "tests/engine/script.h"

#define BUSY(more) {.status = 503, .fields = more "\r\n"}

static const struct {
    sim_answer answer;
    bool transient;
} outcomes[] = {
    {{.status = 429}, true},
    {{.status = 502}, true},
    {{.status = 503}, true},
    {{.status = 504}, true},
    {{.lost = HF_UNLIMITED, .ending = SIM_RESET}, true},
    {{.body_size = 9, .lost = 1, .ending = SIM_CLOSE}, true},
    {{.delay_ms = HF_UNLIMITED}, true},
    {{.status = 408}, false},
    {{.status = 500}, false},
    {{.status = 501}, false},
    {{.status = 505}, false},
    {{.framing = SIM_FRAMING_MALFORMED}, false},
};

START_TEST(only_transient_outcomes_are_retried_and_only_if_asked) {
    START(.stall_timeout_ms = 100);
    ANSWER(outcomes[_i].answer, {.body_size = 5});
    ck_assert_uint_eq(FETCH()->retries, 0);
    hf_client_close_idle(sim.client);
    script.arrival_count = 0;
    ck_assert_uint_eq(FETCH(.max_retries = 3)->retries, outcomes[_i].transient);
    ck_assert_uint_eq(script.reply->body.size, outcomes[_i].transient ? 5 : 0);
}

static const struct {
    sim_name_script name;
    sim_peer_script peer;
    hf_error error;
    uint32_t retries;
} dials[] = {
    {.peer.connect_error = ECONNREFUSED, .error = HF_ERROR_CONNECT, .retries = 2},
    {.peer.connect_ms = HF_UNLIMITED, .error = HF_ERROR_TIMEOUT_CONNECT, .retries = 2},
    {.peer.handshake_error = HF_ERROR_CERTIFICATE, .error = HF_ERROR_CERTIFICATE},
    {.name.error = HF_ERROR_DNS, .error = HF_ERROR_DNS},
};

START_TEST(a_dial_is_retried_if_it_may_yet_work) {
    START(.connect_timeout_ms = 100);
    sim.name = dials[_i].name;
    sim.peers[0] = dials[_i].peer;
    script_request("GET", "https://a.test/");
    ck_assert_uint_eq(FETCH(.max_retries = 2)->retries, dials[_i].retries);
    ASSERT_ERROR(dials[_i].error);
}

static const struct {
    const char *method;
    bool produced;
    size_t sent;
} requests[] = {{"PUT", false, 3},
                {"DELETE", false, 3},
                {"POST", false, 1},
                {"PATCH", false, 1},
                {"PUT", true, 1}};

START_TEST(only_idempotent_replayable_requests_are_retried) {
    START();
    ANSWER({.status = 503, .body_size = 9});
    script_request(requests[_i].method, "http://a.test/");
    script_body("body");
    if (requests[_i].produced) {
        script_produced_body();
    }
    ck_assert_uint_eq(FETCH(.max_retries = 2)->body.size, 9);
    ASSERT_STATUS(503);
    ck_assert_uint_eq(script.arrival_count, requests[_i].sent);
    ASSERT_SENT(script.arrival_count - 1, script.arrivals[0].text);
}

static hf_flow see_head(void *context, const hf_reply *reply) {
    (void)context, (void)reply;
    return HF_FLOW_CONTINUE;
}

static hf_flow see_body(void *context, hf_span bytes) {
    (void)context, (void)bytes;
    return HF_FLOW_CONTINUE;
}

START_TEST(a_response_that_the_caller_has_seen_is_not_retried) {
    START();
    ANSWER({.body_size = 9, .lost = 1, .ending = SIM_CLOSE}, FINE);
    FETCH(.max_retries = 1, .on_head = _i == 0 ? see_head : NULL,
          .on_body = _i == 1 ? see_body : NULL);
    ASSERT_ERROR(HF_ERROR_TRUNCATED);
}

START_TEST(the_count_spans_redirects) {
    START();
    ANSWER({.status = 503}, MOVED(302, "/"), {.status = 503});
    ck_assert_uint_eq(FETCH(.max_retries = 2)->redirects, 1);
    ck_assert_uint_eq(script.arrival_count, 4);
}

START_TEST(the_back_off_doubles_to_10_seconds_less_a_random_part) {
    START(.total_timeout_ms = HF_UNLIMITED);
    ANSWER({.status = 503});
    ck_assert_uint_eq(FETCH(.max_retries = 40)->retries, 40);
    uint64_t ceiling = 250;
    uint64_t previous = 0;
    size_t changes = 0;
    for (size_t index = 1; index <= 40; index++) {
        const uint64_t wait = script.arrivals[index].at_ms - script.arrivals[index - 1].at_ms;
        ck_assert_uint_le(wait, ceiling);
        ck_assert_uint_ge(wait, ceiling / 2);
        changes += wait != previous;
        previous = wait;
        ceiling = hf_least(ceiling * 2, 10000);
    }
    ck_assert_uint_gt(changes, 30);
}

START_TEST(the_back_off_reaches_both_its_bounds) {
    const hf_call_options options = {.retry_delay_ms = 250};
    ck_assert_uint_eq(hf_retry_delay_ms(&options, 2, 0, 0), 1000);
    ck_assert_uint_eq(hf_retry_delay_ms(&options, 2, 0, 500), 500);
    ck_assert_uint_eq(hf_retry_delay_ms(&options, UINT32_MAX, 0, 0), 10000);
    ck_assert_uint_eq(hf_retry_delay_ms(&(hf_call_options){.retry_delay_ms = 60000}, 3, 0, 0),
                      60000);
}

#define DATED "Date: Wed, 28 Feb 2024 23:59:58 GMT\r\nRetry-After: "

static const struct {
    sim_answer answer;
    uint32_t cap, wait_ms;
} advice[] = {
    {BUSY("Retry-After: 3"), 0, 3000},
    {BUSY("Retry-After: 11"), 0, 10000},
    {BUSY("Retry-After: 99999999999999999999999"), 0, 10000},
    {BUSY("Retry-After: 20"), HF_UNLIMITED, 20000},
    {BUSY("Retry-After: 3"), 1500, 1500},
    {BUSY("Retry-After: 3"), HF_NONE, 0},
    {BUSY("Retry-After: -3"), 0, 0},
    {BUSY("Retry-After: 3.5"), 0, 0},
    {BUSY("Retry-After: Fri, 31 Dec 9999 23:59:59 GMT"), 0, 10000},
    {BUSY(DATED "Thu, 29 Feb 2024 00:00:02 GMT"), 0, 4000},
    {BUSY(DATED "Wed, 28 Feb 2024 23:59:57 GMT"), 0, 0},
    {BUSY(DATED "Thu, 29 Feb 2024 00:00:02 CET"), 0, 0},
    {BUSY(DATED "Thursday, 29-Feb-24 00:00:02 GMT"), 0, 4000},
    {BUSY(DATED "Thu Feb 29 00:00:02 2024"), 0, 4000},
    {BUSY(DATED "Thu Feb 29 00:00:02 2024 CET"), 0, 0},
    {BUSY(DATED "Monday, 01-Jan-74 00:00:00 GMT"), 0, 10000},
    {BUSY(DATED "Wednesday, 01-Jan-75 00:00:00 GMT"), 0, 0},
    {BUSY("Date: Friday, 01-Mar-24 00:00:00 GMT\r\nRetry-After: Fri Mar  1 00:00:03 2024"), 0,
     3000},
    {BUSY("Date: Thu Dec 31 23:59:59 2099\r\nRetry-After: Friday, 01-Jan-00 00:00:01 GMT"), 0,
     2000},
};

START_TEST(retry_after_is_obeyed_up_to_its_cap) {
    START();
    ANSWER(advice[_i].answer, FINE);
    FETCH(.max_retries = 1, .retry_delay_ms = HF_NONE, .max_retry_after_ms = advice[_i].cap);
    ASSERT_STATUS(200);
    ck_assert_uint_eq(script.arrivals[1].at_ms, advice[_i].wait_ms);
}

START_TEST(a_wait_past_the_deadline_gives_the_last_outcome_at_once) {
    START();
    ANSWER(BUSY("Retry-After: 2"));
    FETCH(.max_retries = 9, .total_timeout_ms = 4000 + (uint32_t)_i);
    ASSERT_STATUS(503);
    ASSERT_MS(sim.now - script.began_at, _i == 0 ? 2000 : 4000);
}

START_TEST(a_call_can_be_cancelled_as_it_waits) {
    START();
    ANSWER(BUSY("Retry-After: 5"));
    const hf_call call = script_submit(HF_CALL_OPTIONS(.max_retries = 1));
    sim_run_for(1000);
    hf_cancel(sim.client, call);
    sim_run();
    ASSERT_ERROR(HF_ERROR_CANCELLED);
    ASSERT_MS(script.reply->progress.done_ns, 1000);
}

Suite *test_suite(void) {
    Suite *const suite = suite_create("engine retries");
    TCase *const tests = scripted_tests(suite);
    tcase_add_loop_test(tests, only_transient_outcomes_are_retried_and_only_if_asked, 0,
                        SIM_COUNT(outcomes));
    tcase_add_loop_test(tests, a_dial_is_retried_if_it_may_yet_work, 0, SIM_COUNT(dials));
    tcase_add_loop_test(tests, only_idempotent_replayable_requests_are_retried, 0,
                        SIM_COUNT(requests));
    tcase_add_loop_test(tests, a_response_that_the_caller_has_seen_is_not_retried, 0, 2);
    tcase_add_test(tests, the_count_spans_redirects);
    tcase_add_test(tests, the_back_off_doubles_to_10_seconds_less_a_random_part);
    tcase_add_test(tests, the_back_off_reaches_both_its_bounds);
    tcase_add_loop_test(tests, retry_after_is_obeyed_up_to_its_cap, 0, SIM_COUNT(advice));
    tcase_add_loop_test(tests, a_wait_past_the_deadline_gives_the_last_outcome_at_once, 0, 2);
    tcase_add_test(tests, a_call_can_be_cancelled_as_it_waits);
    return suite;
}
