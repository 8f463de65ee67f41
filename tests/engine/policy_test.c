// The address policy. No address here is really dialled.
#include "client/decide/policy.h"
#include "fuzz/sim/audit.h"
#include "tests/engine/script.h"

// Both ends of each range, and then the addresses just outside them.
static const char *const inward[] = {
    "0.0.0.0",
    "0.255.255.255",
    "10.0.0.0",
    "10.255.255.255",
    "100.64.0.0",
    "100.127.255.255",
    "127.0.0.0",
    "127.255.255.255",
    "169.254.0.0",
    "169.254.255.255",
    "172.16.0.0",
    "172.31.255.255",
    "192.0.0.0",
    "192.0.0.255",
    "192.168.0.0",
    "192.168.255.255",
    "198.18.0.0",
    "198.19.255.255",
    "224.0.0.0",
    "255.255.255.255",
    "::",
    "::1",
    "1fff:ffff::",
    "4000::",
    "fc00::",
    "fe80::1%1",
    "ff02::1",
    "::8.8.8.8",
    "64:ff9b:1::8.8.8.8",
    "::ffff:127.0.0.1",
    "::ffff:a00:1",
    "64:ff9b::10.0.0.1",
    "2002:c0a8:1::",
};
static const char *const outward[] = {
    "1.0.0.0",
    "9.255.255.255",
    "11.0.0.0",
    "100.63.255.255",
    "100.128.0.0",
    "126.255.255.255",
    "128.0.0.0",
    "169.253.255.255",
    "169.255.0.0",
    "172.15.255.255",
    "172.32.0.0",
    "191.255.255.255",
    "192.0.1.0",
    "192.167.255.255",
    "192.169.0.0",
    "198.17.255.255",
    "198.20.0.0",
    "223.255.255.255",
    "2000::",
    "3fff:ffff::",
    "::ffff:203.0.113.1",
    "64:ff9b::203.0.113.1",
    "2002:cb00:7101::",
};

static bool is_public(const char *text) {
    hf_address address;
    ck_assert_msg(hf_address_parse(hf_string(text), &address), "%s", text);
    return hf_address_is_public(&address);
}

START_TEST(the_classifier_knows_each_range) {
    for (size_t index = 0; index < SIM_COUNT(inward); index++) {
        ck_assert_msg(!is_public(inward[index]), "%s", inward[index]);
    }
    for (size_t index = 0; index < SIM_COUNT(outward); index++) {
        ck_assert_msg(is_public(outward[index]), "%s", outward[index]);
    }
}

static const char *const spellings[] = {
    "a.test",
    "127.0.0.1",
    "127.1",
    "2130706433",
    "0x7f000001",
    "0177.0.0.1",
    "127.0.0.1.",
    "0",
    "%31%32%37.1",
    "[::1]",
    "[::ffff:127.0.0.1]",
    "[::ffff:7f00:1]",
    "[fe80::1%251]",
    "\xEF\xBC\x91\xEF\xBC\x90.0.0.1", // Full-width digits
};

START_TEST(a_public_chain_may_not_turn_inward) {
    START();
    char fields[80];
    snprintf(fields, sizeof fields, "Location: http://%s/\r\n", spellings[_i]);
    ANSWER({.status = 302, .fields = fields}, FINE);
    script_request("GET", "http://public.test/");
    ck_assert_uint_eq(FETCH(.max_retries = 1)->retries, 0);
    ASSERT_ERROR(HF_ERROR_POLICY);
    ck_assert_uint_eq(sim.socket_count, 1);

    script.arrival_count = 0;
    FETCH(.allow_public_to_private = true);
    ASSERT_STATUS(200);
}

START_TEST(public_only_refuses_the_first_hop) {
    START();
    char url[80];
    snprintf(url, sizeof url, "http://%s/", spellings[_i]);
    script_request("GET", url);
    FETCH(.public_only = true, .allow_public_to_private = true);
    ASSERT_ERROR(HF_ERROR_POLICY);
    ck_assert_uint_eq(sim.socket_count, 0);
}

START_TEST(a_private_chain_may_go_anywhere_until_it_is_public) {
    START();
    ANSWER(MOVED(302, "http://b.test/"), MOVED(302, "http://public.test/"),
           MOVED(302, "http://a.test/"));
    ck_assert_uint_eq(FETCH()->redirects, 3);
    ASSERT_ERROR(HF_ERROR_POLICY);
    ck_assert_uint_eq(script.arrival_count, 3);
}

START_TEST(a_pooled_connection_is_judged_and_a_refusal_costs_others_nothing) {
    START();
    FETCH();
    FETCH(.public_only = true);
    ASSERT_ERROR(HF_ERROR_POLICY);
    ck_assert_uint_eq(script.arrival_count, 1);
    ck_assert(FETCH()->progress.reused);
    ck_assert_uint_eq(statistics().dials_failed, 0);
}

START_TEST(a_pooled_public_connection_makes_a_chain_public) {
    START();
    ANSWER(FINE, MOVED(302, "http://a.test/"), FINE);
    script_request("GET", "http://public.test/");
    FETCH();
    FETCH();
    ASSERT_ERROR(HF_ERROR_POLICY);
    ck_assert_uint_eq(sim.socket_count, 1);
}

START_TEST(of_a_mixed_answer_only_public_addresses_are_dialled) {
    START();
    sim.name = (sim_name_script){.more_ipv4 = 1, .ipv6 = 2, .public_bits = 2 | 8};
    sim.peers[1] = sim.peers[3] = (sim_peer_script){.connect_ms = 1, .connect_error = ECONNREFUSED};
    FETCH(.public_only = true);
    ASSERT_ERROR(HF_ERROR_CONNECT);
    ck_assert_uint_eq(sim.socket_count, 2);
    ck_assert(sim_is_public(&sim.sockets[0]->address) && sim_is_public(&sim.sockets[1]->address));
}

START_TEST(a_private_connection_gives_way_to_a_public_one) {
    START(.max_connections_per_origin = 1);
    sim.name = (sim_name_script){.more_ipv4 = 1, .public_bits = 2};
    FETCH();
    FETCH(.public_only = true);
    ASSERT_STATUS(200);
    ck_assert(!sim_is_public(&script.arrivals[0].socket->address));
    ck_assert(sim_is_public(&script.arrivals[1].socket->address));
}

START_TEST(a_name_that_turns_private_is_refused) {
    START(.max_cached_names = HF_NONE);
    ANSWER({.status = 302, .fields = "Location: /\r\n", .says_close = true, .delay_ms = 2});
    sim.name.public_bits = 1;
    script_submit(HF_CALL_OPTIONS());
    sim_run_for(1);
    sim.name.public_bits = 0;
    sim_run();
    ASSERT_ERROR(HF_ERROR_POLICY);
    ck_assert_uint_eq(sim.socket_count, 1);
}

START_TEST(pins_and_kept_connections_obey_it_too) {
    START();
    ck_assert_int_eq(hf_client_pin(sim.client, "public.test", 80, "10.0.0.1"), HF_OK);
    script_request("GET", "http://public.test/");
    ck_assert_int_eq(
        hf_client_keep_open(sim.client, script.request, &HF_CALL_OPTIONS(.public_only = true), 1),
        HF_OK);
    sim_run_for(1000);
    FETCH(.public_only = true);
    ASSERT_ERROR(HF_ERROR_POLICY);
    ck_assert_uint_eq(sim.socket_count, 0);
}

Suite *test_suite(void) {
    Suite *const suite = suite_create("engine address policy");
    TCase *const tests = scripted_tests(suite);
    tcase_add_test(tests, the_classifier_knows_each_range);
    tcase_add_loop_test(tests, a_public_chain_may_not_turn_inward, 0, SIM_COUNT(spellings));
    tcase_add_loop_test(tests, public_only_refuses_the_first_hop, 0, SIM_COUNT(spellings));
    tcase_add_test(tests, a_private_chain_may_go_anywhere_until_it_is_public);
    tcase_add_test(tests, a_pooled_connection_is_judged_and_a_refusal_costs_others_nothing);
    tcase_add_test(tests, a_pooled_public_connection_makes_a_chain_public);
    tcase_add_test(tests, of_a_mixed_answer_only_public_addresses_are_dialled);
    tcase_add_test(tests, a_private_connection_gives_way_to_a_public_one);
    tcase_add_test(tests, a_name_that_turns_private_is_refused);
    tcase_add_test(tests, pins_and_kept_connections_obey_it_too);
    return suite;
}
