// Redirects: what the next request is, what stays behind, and the hook.
#include "tests/engine/script.h"

#define KEPT " /next\nHost: a.test\nContent-Type: a/b\nDigest: 1\nX-Own: 1\nbodySum: 1\n"
#define DROPPED " /next\nHost: a.test\nX-Own: 1\n"

static const struct {
    uint32_t status;
    const char *method, *sent;
} methods[] = {
    {301, "POST", "GET" DROPPED},  {302, "POST", "GET" DROPPED}, {301, "PUT", "PUT" KEPT},
    {302, "PATCH", "PATCH" KEPT},  {303, "POST", "GET" DROPPED}, {303, "PUT", "GET" DROPPED},
    {303, "HEAD", "HEAD" DROPPED}, {307, "POST", "POST" KEPT},   {308, "POST", "POST" KEPT},
};

START_TEST(the_status_decides_the_method_and_body) {
    START();
    ANSWER(MOVED(methods[_i].status, "/next"), FINE);
    script_request(methods[_i].method, "http://a.test/");
    script_field("Content-Type", "a/b");
    script_field("Digest", "1");
    script_field("X-Own", "1");
    script_body("body");
    ck_assert_int_eq(hf_request_add_trailer(script.request, hf_string("Sum"), hf_string("1")),
                     HF_OK);
    ck_assert_uint_eq(FETCH()->redirects, 1);
    ASSERT_SENT(1, methods[_i].sent);
}

static const uint32_t not_redirects[] = {201, 300, 304, 305, 306, 309};

START_TEST(other_statuses_are_not_followed) {
    START();
    ANSWER(MOVED(not_redirects[_i], "/next"));
    ck_assert_int_eq(FETCH()->unfollowed, HF_UNFOLLOWED_NONE);
    ASSERT_STATUS(not_redirects[_i]);
}

static const struct {
    sim_answer answer;
    const char *url;
} locations[] = {
    {MOVED(302, "d"), "http://b.test/b/d"},
    {MOVED(302, "../../d#part"), "http://b.test/d"},
    {MOVED(302, "?r"), "http://b.test/b/c?r"},
    {MOVED(302, "//c.test:81"), "http://c.test:81/"},
    {MOVED(302, "/a b/\xC3\xA9%20%?\""), "http://b.test/a%20b/%C3%A9%20%?%22"},
    {MOVED(302, "/docs\\page?tag[]=1&font=a|b"), "http://b.test/docs/page?tag[]=1&font=a|b"},
    {MOVED(302, "http:///c.test/docs"), "http://c.test/docs"},
    {MOVED(302, "http://c.test\\@b.test/"), "http://c.test/@b.test/"},
    {MOVED(302, "/\xE9\t\xFF"), "http://b.test/%E9%FF"},
    {MOVED(302, "/same\r\nlocation: /same"), "http://b.test/same"},
};

START_TEST(a_location_is_resolved_against_the_url_that_answered) {
    START();
    ANSWER(MOVED(302, "http://b.test/b/c?q"), locations[_i].answer, FINE);
    ck_assert_str_eq(FETCH()->url, locations[_i].url);
    ASSERT_STATUS(200);
}

static const struct {
    sim_answer answer;
    hf_unfollowed reason;
} unfollowed[] = {
    {{.status = 301}, HF_UNFOLLOWED_NO_LOCATION},
    {MOVED(301, ""), HF_UNFOLLOWED_NO_LOCATION},
    {MOVED(301, "/a\r\nLocation: /b"), HF_UNFOLLOWED_CONFLICTING_LOCATIONS},
    {MOVED(301, "ftp://a.test/"), HF_UNFOLLOWED_BAD_LOCATION},
    {MOVED(301, "file:///a"), HF_UNFOLLOWED_BAD_LOCATION},
    {MOVED(301, "https://a.test%5C.b.test/"), HF_UNFOLLOWED_BAD_LOCATION},
    {MOVED(301, "http://a.test/"), HF_UNFOLLOWED_DOWNGRADE},
    {MOVED(307, "/"), HF_UNFOLLOWED_BODY_NOT_REPLAYABLE},
};

START_TEST(a_redirect_that_is_not_followed_is_returned_whole) {
    START();
    ANSWER(unfollowed[_i].answer);
    script.answers[0].body_size = 9;
    script_request("POST", "https://a.test/");
    script_produced_body();
    ck_assert_int_eq(FETCH()->unfollowed, unfollowed[_i].reason);
    ASSERT_STATUS(unfollowed[_i].answer.status);
    ck_assert_uint_eq(script.reply->body.size, 9);
    ck_assert_uint_eq(script.arrival_count, 1);
}

START_TEST(a_downgrade_may_be_allowed) {
    START();
    ANSWER(MOVED(301, "http://a.test/"), FINE);
    script_request("GET", "https://a.test/");
    ck_assert_str_eq(FETCH(.allow_downgrade = true)->url, "http://a.test/");
    ASSERT_STATUS(200);
}

static const struct {
    uint32_t option, followed;
} limits[] = {{0, 50}, {3, 3}, {HF_NONE, 0}};

START_TEST(a_loop_ends_at_the_limit) {
    START();
    ANSWER(MOVED(302, "/"));
    ck_assert_int_eq(FETCH(.max_redirects = limits[_i].option)->unfollowed, HF_UNFOLLOWED_LIMIT);
    ck_assert_uint_eq(script.reply->redirects, limits[_i].followed);
    ck_assert_uint_eq(script.arrival_count, limits[_i].followed + 1);
}

START_TEST(relative_locations_cannot_grow_a_url_past_64_kib) {
    START();
    static char fields[20000];
    snprintf(fields, sizeof fields, "Location: %0*d/\r\n", 15000, 0);
    ANSWER({.status = 302, .fields = fields});
    ck_assert_int_eq(FETCH()->unfollowed, HF_UNFOLLOWED_BAD_LOCATION);
    ck_assert_uint_eq(script.reply->redirects, 4);
}

static const struct {
    sim_answer answer;
    const char *sent;
} departures[] = {
#define HARMLESS "accept: */*\nUser-Agent: test\nbody"
    {MOVED(307, "https://b.test/"), "PUT /\nHost: b.test\n" HARMLESS},
    {MOVED(307, "https://sub.a.test/"), "PUT /\nHost: sub.a.test\n" HARMLESS},
    {MOVED(307, "https://a.test:444/"), "PUT /\nHost: a.test:444\n" HARMLESS},
    {MOVED(307, "http://a.test:443/"), "PUT /\nHost: a.test:443\n" HARMLESS},
    {MOVED(307, "https://planted:word@b.test/"), "PUT /\nHost: b.test\n" HARMLESS},
};

START_TEST(what_leaves_the_origin_is_gone_for_good) {
    START();
    ANSWER(MOVED(307, "https://A.test:443/home"), departures[_i].answer,
           MOVED(307, "https://a.test/back"), FINE);
    script_request("PUT", "https://me:word@a.test/");
    script_field("Host", "virtual.test");
    script_field("x-API-kEy", "key");
    script_field("accept", "*/*");
    script_field("Cookie", "a=b");
    script_field("User-Agent", "test");
    script_body("body");
    ck_assert_int_eq(hf_request_add_trailer(script.request, hf_string("Sum"), hf_string("1")),
                     HF_OK);
    FETCH(.identity = 1, .allow_downgrade = true);
    ASSERT_SENT(1, "PUT /home\nHost: virtual.test\nx-API-kEy: key\naccept: */*\nCookie: a=b\n"
                   "User-Agent: test\nAuthorization: Basic bWU6d29yZA==\nbodySum: 1\n");
    ASSERT_SENT(2, departures[_i].sent);
    ASSERT_SENT(3, "PUT /back\nHost: a.test\n" HARMLESS);
    for (size_t index = 0; index < 4; index++) {
        ck_assert_uint_eq(script.arrivals[index].socket->identity, index < 2);
    }
}

START_TEST(one_deadline_spans_the_chain) {
    START();
    ANSWER({.status = 302, .fields = "Location: /\r\n", .delay_ms = 300});
    ASSERT_MS(FETCH(.total_timeout_ms = 1000)->progress.done_ns, 1000);
    ASSERT_ERROR(HF_ERROR_TIMEOUT_TOTAL);
    ck_assert_uint_eq(script.reply->redirects, 3);
}

START_TEST(wire_counts_span_the_chain) {
    START();
    ANSWER(MOVED(302, "http://b.test/"), {.body_size = 5});
    const hf_progress progress = FETCH()->progress;
    ck_assert_uint_eq(progress.wire_bytes_sent, sim.sockets[0]->written + sim.sockets[1]->written);
    ck_assert_uint_eq(progress.wire_bytes_received, sim.sockets[0]->taken + sim.sockets[1]->taken);
    ck_assert_uint_eq(progress.body_bytes_received, 5);
}

static const struct {
    sim_answer answer;
    size_t sockets;
    uint64_t next_ms;
} drains[] = {
    {{.body_size = 65536}, 1, 0},
    {{.body_size = 65537}, 2, 0},
    {{.body_size = 65536, .framing = SIM_FRAMING_CHUNKED}, 1, 0},
    {{.body_size = 65537, .framing = SIM_FRAMING_CHUNKED}, 2, 0},
    {{.body_size = 2, .lost = 1}, 2, 100},
    {{.body_size = 2, .lost = 1, .ending = SIM_RESET}, 2, 0},
};

START_TEST(a_body_is_drained_only_if_that_is_cheap) {
    START();
    ANSWER(drains[_i].answer, FINE);
    script.answers[0].status = 302;
    script.answers[0].fields = "Location: /\r\n";
    ck_assert_uint_eq(FETCH()->body.size, 0);
    ASSERT_STATUS(200);
    ck_assert_uint_eq(sim.socket_count, drains[_i].sockets);
    ck_assert_uint_eq(script.arrivals[1].at_ms, drains[_i].next_ms);
}

static void release_after_completion(void *context) {
    ck_assert_ptr_nonnull(script.reply);
    *(bool *)context = true;
}

// A caller may free in its release what its other callbacks use.
START_TEST(a_dropped_body_is_released_only_when_its_call_completes) {
    START();
    ANSWER(MOVED(303, "/"), MOVED(302, "/"), FINE);
    bool released = false;
    ck_assert_int_eq(hf_request_lend_body(script.request, hf_string("body"),
                                          release_after_completion, &released),
                     HF_OK);
    script_submit(HF_CALL_OPTIONS());
    script_request("GET", "http://a.test/");
    sim_run();
    ck_assert(released);
}

static hf_hop_choice sign_first_hop(void *context, const hf_reply *redirect, hf_hop *hop) {
    (void)context;
    const hf_request *const request = hf_hop_request(hop);
    ck_assert_str_eq(hf_request_host(request), "b.test");
    ck_assert_str_eq(hf_request_method(request), "GET");
    ck_assert(sim_equal(hf_request_fields(request), hf_string("Accept: */*\r\n")));
    if (redirect->redirects == 0) {
        ck_assert_int_eq(hf_hop_add_field(hop, hf_string("Authorization"), hf_string("b")), HF_OK);
    }
    return HF_HOP_FOLLOW;
}

START_TEST(a_hooks_field_goes_to_its_hop_alone) {
    START();
    ANSWER(MOVED(302, "http://b.test/1"), {.status = 503}, MOVED(302, "/2"), FINE);
    script_request("POST", "http://a.test/");
    script_field("Accept", "*/*");
    script_field("Cookie", "a=b");
    FETCH(.on_redirect = sign_first_hop, .max_retries = 1);
    ASSERT_SENT(1, "GET /1\nHost: b.test\nAccept: */*\nAuthorization: b\n");
    ASSERT_SENT(2, script.arrivals[1].text);
    ASSERT_SENT(3, "GET /2\nHost: b.test\nAccept: */*\n");
}

typedef struct {
    hf_hop_choice choice;
    uint32_t delay_ms;
    bool cancels;
} decision;

static hf_hop_choice decide(void *context, const hf_reply *redirect, hf_hop *hop) {
    const decision *const decided = context;
    hf_hop_delay(hop, decided->delay_ms);
    if (decided->cancels) {
        hf_cancel(sim.client, redirect->call);
    }
    return decided->choice;
}

static const struct {
    decision decided;
    hf_error error;
    hf_unfollowed reason;
    uint32_t done_ms;
    size_t sent;
} decisions[] = {
    {{.delay_ms = 700}, HF_ERROR_NONE, HF_UNFOLLOWED_NONE, 700, 2},
    {{.delay_ms = 30000}, HF_ERROR_TIMEOUT_TOTAL, HF_UNFOLLOWED_NONE, 30000, 1},
    {{.choice = HF_HOP_HOLD}, HF_ERROR_TIMEOUT_TOTAL, HF_UNFOLLOWED_NONE, 30000, 1},
    {{.choice = HF_HOP_STOP, .delay_ms = 700}, HF_ERROR_NONE, HF_UNFOLLOWED_STOPPED, 0, 1},
    {{.cancels = true}, HF_ERROR_CANCELLED, HF_UNFOLLOWED_STOPPED, 0, 1},
};

START_TEST(a_hook_may_delay_hold_stop_or_cancel) {
    START();
    ANSWER(MOVED(302, "/"), FINE);
    decision decided = decisions[_i].decided;
    ck_assert_int_eq(FETCH(.on_redirect = decide, .context = &decided)->unfollowed,
                     decisions[_i].reason);
    ASSERT_ERROR(decisions[_i].error);
    ASSERT_MS(sim.now - script.began_at, decisions[_i].done_ms);
    ck_assert_uint_eq(script.arrival_count, decisions[_i].sent);
}

START_TEST(a_held_hop_frees_its_connection_and_waits_for_a_resume) {
    START();
    ANSWER(MOVED(302, "/"), FINE);
    decision decided = {.choice = HF_HOP_HOLD};
    const hf_call call = script_submit(HF_CALL_OPTIONS(.on_redirect = decide, .context = &decided));
    sim_run_for(5000);
    ck_assert_uint_eq(statistics().connections_idle, 1);
    hf_resume(sim.client, call);
    sim_run();
    ASSERT_STATUS(200);
    ck_assert_uint_eq(script.arrivals[1].at_ms, 5000);
}

// The second hop is never answered.
START_TEST(a_paused_hop_stops_the_total_deadline) {
    START(.stall_timeout_ms = HF_UNLIMITED);
    ANSWER({.status = 302, .fields = "Location: /\r\n", .delay_ms = 1000},
           {.delay_ms = HF_UNLIMITED});
    decision decided = {.choice = HF_HOP_PAUSE};
    const hf_call call = script_submit(HF_CALL_OPTIONS(.on_redirect = decide, .context = &decided));
    sim_run_for(101000);
    hf_resume(sim.client, call);
    sim_run();
    ASSERT_ERROR(HF_ERROR_TIMEOUT_TOTAL);
    ASSERT_MS(script.reply->progress.done_ns, 130000);
}

Suite *test_suite(void) {
    Suite *const suite = suite_create("engine redirects");
    TCase *const tests = scripted_tests(suite);
    tcase_add_loop_test(tests, the_status_decides_the_method_and_body, 0, SIM_COUNT(methods));
    tcase_add_loop_test(tests, other_statuses_are_not_followed, 0, SIM_COUNT(not_redirects));
    tcase_add_loop_test(tests, a_location_is_resolved_against_the_url_that_answered, 0,
                        SIM_COUNT(locations));
    tcase_add_loop_test(tests, a_redirect_that_is_not_followed_is_returned_whole, 0,
                        SIM_COUNT(unfollowed));
    tcase_add_test(tests, a_downgrade_may_be_allowed);
    tcase_add_loop_test(tests, a_loop_ends_at_the_limit, 0, SIM_COUNT(limits));
    tcase_add_test(tests, relative_locations_cannot_grow_a_url_past_64_kib);
    tcase_add_loop_test(tests, what_leaves_the_origin_is_gone_for_good, 0, SIM_COUNT(departures));
    tcase_add_test(tests, one_deadline_spans_the_chain);
    tcase_add_test(tests, wire_counts_span_the_chain);
    tcase_add_loop_test(tests, a_body_is_drained_only_if_that_is_cheap, 0, SIM_COUNT(drains));
    tcase_add_test(tests, a_dropped_body_is_released_only_when_its_call_completes);
    tcase_add_test(tests, a_paused_hop_stops_the_total_deadline);
    tcase_add_test(tests, a_hooks_field_goes_to_its_hop_alone);
    tcase_add_loop_test(tests, a_hook_may_delay_hold_stop_or_cancel, 0, SIM_COUNT(decisions));
    tcase_add_test(tests, a_held_hop_frees_its_connection_and_waits_for_a_resume);
    return suite;
}
