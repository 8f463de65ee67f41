// A call's deadlines, limits and memory.
#include "tests/engine/support.h"

#define SILENT .answer.delay_ms = HF_UNLIMITED

START_TEST(the_total_is_30_seconds_whatever_the_progress) {
    BEGIN();
    const sim_call *const call = finished(SUBMIT(.answer = {.piece_size = 1, .piece_ms = 7000}));
    ASSERT_ENDED(call, HF_ERROR_TIMEOUT_TOTAL, 30000);
}

START_TEST(a_stall_is_30_seconds_from_the_last_byte) {
    BEGIN(.total_timeout_ms = HF_UNLIMITED);
    const sim_call *const call =
        finished(SUBMIT(.answer = {.delay_ms = 29999, .body_size = 9, .lost = 1}));
    ASSERT_ENDED(call, HF_ERROR_TIMEOUT_STALL, 29999 + 30000);
    ck_assert_int_eq(call->reply.progress.phase, HF_CALL_RECEIVING);
}

START_TEST(an_upload_can_stall) {
    BEGIN(.stall_timeout_ms = 500);
    sim.peers[0] = (sim_peer_script){.window = 100, .window_ms = HF_UNLIMITED};
    const sim_call *const call = finished(SUBMIT(.body = SIM_BODY_LENT, .body_size = 1000));
    ASSERT_ENDED(call, HF_ERROR_TIMEOUT_STALL, 500);
    ck_assert_int_eq(call->reply.progress.phase, HF_CALL_SENDING);
}

// A megabyte comes at once, and a millisecond later far less than a batch.
START_TEST(a_flow_that_falters_is_delivered_even_during_an_upload) {
    BEGIN();
    sim.peers[0] = (sim_peer_script){.window = 1000, .window_ms = 1};
    const sim_call *const call = SUBMIT(.streamed = true, .method = "PUT", .body = SIM_BODY_LENT,
                                        .body_size = _i == 0 ? 1 : 1000000,
                                        .answer = {.early = true,
                                                   .body_size = 4000000,
                                                   .lost = 2990000,
                                                   .piece_size = 1000000,
                                                   .piece_ms = 1});
    sim_run_for(1 + 10);
    ck_assert_uint_eq(call->received, 1010000);
}

static const struct {
    sim_answer answer;
    hf_error error;
} early_answers[] = {
    {{.status = 200}, HF_ERROR_NONE},
    {{.status = 200, .says_close = true}, HF_ERROR_NONE},
    {{.status = 200, .body_size = 200000}, HF_ERROR_NONE},
    {{.status = 200, .ending = SIM_CLOSE}, HF_ERROR_IO},
    {{.status = 201, .ending = SIM_CLOSE, .ending_ms = 500, .says_close = true}, HF_ERROR_IO},
    {{.status = 204, .ending = SIM_RESET, .ending_ms = 500}, HF_ERROR_IO},
    {{.status = 200, .ending = SIM_CLOSE, .framing = SIM_FRAMING_CLOSE}, HF_ERROR_IO},
    {{.status = 413}, HF_ERROR_NONE},
    {{.status = 413, .ending = SIM_RESET}, HF_ERROR_NONE},
};

// The simulation requires that a 2xx succeeds only if the server has the whole request.
START_TEST(an_early_yes_counts_only_once_the_body_is_sent) {
    BEGIN(.max_idle = HF_NONE);
    sim.peers[0] = (sim_peer_script){.window = 10000, .window_ms = 200};
    sim_plan plan = {.method = "PUT", .body_size = 200000, .answer = early_answers[_i].answer};
    plan.answer.early = true;
    for (plan.body = SIM_BODY_COPIED; plan.body <= SIM_BODY_STREAMED; plan.body++) {
        for (int discards = 0; discards < 2; discards++) {
            plan.head_flow = discards ? HF_FLOW_DISCARD : HF_FLOW_CONTINUE;
            const hf_reply *const reply = &finished(sim_submit(&plan))->reply;
            ck_assert_str_eq(hf_error_name(reply->error), hf_error_name(early_answers[_i].error));
            ck_assert_uint_eq(reply->status, plan.answer.status);
            ck_assert((reply->progress.sent_ns != 0) ==
                      (reply->error == HF_ERROR_NONE && reply->status < 300));
        }
    }
}

START_TEST(the_total_wins_a_tie) {
    BEGIN(.total_timeout_ms = 10000, .stall_timeout_ms = 10000, .max_connections = 2);
    const sim_call *const stalled = SUBMIT(SILENT);
    sim_run_for(0);
    sim.peers[0].connect_ms = HF_UNLIMITED;
    const sim_call *const dialling = SUBMIT();
    const sim_call *const waiting = SUBMIT();
    sim_run();
    ASSERT_ENDED(stalled, HF_ERROR_TIMEOUT_TOTAL, 10000);
    ASSERT_ENDED(dialling, HF_ERROR_TIMEOUT_TOTAL, 10000);
    ASSERT_ENDED(waiting, HF_ERROR_TIMEOUT_TOTAL, 10000);
}

START_TEST(a_call_may_change_or_lift_its_deadlines) {
    BEGIN(.total_timeout_ms = 700, .stall_timeout_ms = 900);
    const sim_call *const inherits = SUBMIT(SILENT);
    const sim_call *const longer = SUBMIT(SILENT, .options.total_timeout_ms = 1000);
    const sim_call *const shorter = SUBMIT(SILENT, .options.stall_timeout_ms = 5);
    const sim_call *const lifted =
        SUBMIT(.answer.delay_ms = 100000,
               .options = {.total_timeout_ms = HF_UNLIMITED, .stall_timeout_ms = HF_UNLIMITED});
    sim_run();
    ASSERT_ENDED(inherits, HF_ERROR_TIMEOUT_TOTAL, 700);
    ASSERT_ENDED(longer, HF_ERROR_TIMEOUT_STALL, 900);
    ASSERT_ENDED(shorter, HF_ERROR_TIMEOUT_STALL, 5);
    ASSERT_ENDED(lifted, HF_ERROR_NONE, 100000);
}

static const sim_plan pausing[] = {
    {.head_flow = HF_FLOW_PAUSE, .answer = {.body_size = 1, .lost = 1}},
    {.streamed = true, .body_flow = HF_FLOW_PAUSE, .answer = {.body_size = 2, .lost = 1}},
    {.body = SIM_BODY_PRODUCED, .body_size = 1, .production = SIM_PRODUCE_PAUSING, SILENT},
};

START_TEST(the_stall_clock_stops_while_paused) {
    BEGIN(.total_timeout_ms = HF_UNLIMITED);
    sim_call *const call = sim_submit(&pausing[_i]);
    sim_run_for(100000);
    sim_resume(call);
    sim_run();
    ASSERT_ENDED(call, HF_ERROR_TIMEOUT_STALL, 130000);
}

START_TEST(the_total_runs_while_paused) {
    BEGIN();
    const sim_call *const call = finished(sim_submit(&pausing[_i]));
    ASSERT_ENDED(call, HF_ERROR_TIMEOUT_TOTAL, 30000);
}

START_TEST(a_call_that_is_out_of_time_sends_nothing) {
    BEGIN();
    const sim_call *const call = SUBMIT(.method = "POST");
    sim.now = sim_after(30000);
    sim_run();
    ASSERT_ENDED(call, HF_ERROR_TIMEOUT_TOTAL, 30000);
    ck_assert_uint_eq(sim.lookup_count, 0);
}

START_TEST(head_and_body_may_fill_8_mib) {
    BEGIN();
    const size_t head = strlen("HTTP/1.1 200 Fine\r\nX-Tag: 0\r\nContent-Length: 8388608\r\n\r\n");
    const sim_call *const call =
        finished(SUBMIT(.answer.body_size = (uint32_t)((8 << 20) - head) + (uint32_t)_i));
    ASSERT_ENDED(call, _i == 0 ? HF_ERROR_NONE : HF_ERROR_TOO_LARGE, 0);
}

START_TEST(a_status_outlives_a_head_that_is_cut_short) {
    BEGIN();
    const sim_call *const call =
        finished(SUBMIT(.answer = {.status = 503, .lost = 5, .ending = (uint32_t)_i}));
    ck_assert_int_ne(call->reply.error, HF_ERROR_NONE);
    ck_assert_uint_eq(call->reply.status, 503);
}

static sim_answer answer_in_chunks(sim_socket *socket) {
    (void)socket;
    return (sim_answer){.framing = SIM_FRAMING_TRAILERS, .body_size = 2000, .delay_ms = 1};
}

static void ignore(void *context, const hf_reply *reply) {
    (void)context, (void)reply;
}

START_TEST(a_steady_state_allocates_nothing) {
    ck_assert_int_eq(sim_start(NULL, 0), HF_OK);
    hf_request *request = NULL;
    sim_call model = {
        .plan = sim_with_defaults(&(sim_plan){.body = SIM_BODY_COPIED, .body_size = 500})};
    ck_assert_int_eq(sim_make_request(&model, &request), HF_OK);
    sim.hooks = (sim_hooks){.on_head = answer_in_chunks};
    size_t warm = 0;
    for (int round = 0; round < 50; round++) {
        warm = round == 1 ? sim_memory.requests : warm;
        for (int count = 0; count < 64; count++) {
            ck_assert_int_eq(
                hf_submit(sim.client, request, &HF_CALL_OPTIONS(.on_done = ignore), NULL), HF_OK);
        }
        sim_run();
        sim_run_for(100);
    }
    ck_assert_uint_eq(statistics().calls_succeeded, (uint64_t)50 * 64);
    ck_assert_uint_eq(sim_memory.requests, warm);
    hf_request_free(request);
}

// A status other than HF_OK says that nothing happened, so a caller may try again.
START_TEST(a_fetch_that_was_sent_has_a_reply_however_short_memory_is) {
    ck_assert_int_eq(sim_start(NULL, 0), HF_OK);
    hf_request *request = NULL;
    ck_assert_int_eq(hf_request_new(&request, hf_string("POST"), hf_string("http://a.test/")),
                     HF_OK);
    sim.hooks = (sim_hooks){.on_head = answer_in_chunks};
    sim_memory.to_grant = (size_t)_i;
    sim_memory.to_refuse = SIZE_MAX;
    hf_reply *reply = NULL;
    if (hf_fetch(sim.client, request, NULL, &reply) != HF_OK) {
        ck_assert_uint_eq(statistics().wire_bytes_sent, 0);
    } else if (sim_memory.to_refuse < SIZE_MAX) {
        ck_assert_int_eq(reply->error, HF_ERROR_RESOURCES);
        ck_assert_ptr_nonnull(strstr(reply->message, "a.test"));
        ck_assert_uint_eq(reply->progress.wire_bytes_sent, statistics().wire_bytes_sent);
    } else {
        ck_assert_uint_eq(reply->body.size, 2000);
    }
    hf_reply_free(reply);
    hf_request_free(request);
}

Suite *test_suite(void) {
    Suite *const suite = suite_create("engine calls");
    TCase *const tests = simulated_tests(suite);
    tcase_add_test(tests, the_total_is_30_seconds_whatever_the_progress);
    tcase_add_test(tests, a_stall_is_30_seconds_from_the_last_byte);
    tcase_add_test(tests, an_upload_can_stall);
    tcase_add_loop_test(tests, a_flow_that_falters_is_delivered_even_during_an_upload, 0, 2);
    tcase_add_loop_test(tests, an_early_yes_counts_only_once_the_body_is_sent, 0,
                        SIM_COUNT(early_answers));
    tcase_add_test(tests, the_total_wins_a_tie);
    tcase_add_test(tests, a_call_may_change_or_lift_its_deadlines);
    tcase_add_loop_test(tests, the_stall_clock_stops_while_paused, 0, SIM_COUNT(pausing));
    tcase_add_loop_test(tests, the_total_runs_while_paused, 0, SIM_COUNT(pausing));
    tcase_add_test(tests, a_call_that_is_out_of_time_sends_nothing);
    tcase_add_loop_test(tests, head_and_body_may_fill_8_mib, 0, 2);
    tcase_add_loop_test(tests, a_status_outlives_a_head_that_is_cut_short, SIM_STAY, SIM_RESET + 1);
    tcase_add_test(tests, a_steady_state_allocates_nothing);
    tcase_add_loop_test(tests, a_fetch_that_was_sent_has_a_reply_however_short_memory_is, 0, 24);
    return suite;
}
