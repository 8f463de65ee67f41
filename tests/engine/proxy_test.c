// Proxies: by absolute form and by CONNECT.
#include "tests/engine/script.h"

#define PROXIED .http_proxy = SIM_PROXY_URL, .https_proxy = SIM_PROXY_URL
#define CREDENTIALS "Proxy-Authorization: Basic Z2F0ZTpzZWNyZXQ=\n"

START_TEST(credentials_go_to_the_proxy_alone) {
    START(PROXIED, .no_proxy = "c.test");
    ANSWER(MOVED(302, "http://c.test/"), MOVED(302, "https://b.test/"), FINE);
    script_request("GET", "http://a.test:81/p?q");
    FETCH(.allow_public_to_private = true);
    ASSERT_SENT(0, "GET http://a.test:81/p?q\nHost: a.test:81\n" CREDENTIALS);
    ASSERT_SENT(1, "GET /\nHost: c.test\n");
    ASSERT_SENT(2, "GET /\nHost: b.test\n");
    ck_assert_str_eq(script.connect.text, "CONNECT b.test:443\nHost: b.test:443\n" CREDENTIALS);
    ck_assert_str_eq(script.connect.socket->server_name, "b.test");
}

START_TEST(a_connect_carries_nothing_of_the_request) {
    START(.https_proxy = SIM_OTHER_PROXY_URL);
    sim.tunnel = (sim_answer){.status = 299, .interim = 1, .piece_size = 1, .piece_ms = 1};
    sim.peers[0].window = 1;
    script_request("GET", "https://me:word@[fd00::1]:444/");
    script_field("Cookie", "a=b");
    FETCH();
    ASSERT_STATUS(200);
    ck_assert_str_eq(script.connect.text, "CONNECT [fd00::1]:444\nHost: [fd00::1]:444\n");
}

START_TEST(the_proxy_is_part_of_the_pools_key) {
    START(PROXIED);
    uint32_t proxies[] = {0, 0, HF_NONE};
    ck_assert_int_eq(hf_client_add_proxy(sim.client, SIM_OTHER_PROXY_URL, &proxies[1]), HF_OK);
    script_request("GET", _i == 0 ? "http://a.test:81/" : "https://a.test:81/");
    const uint16_t ports[] = {SIM_PROXY_PORT, SIM_OTHER_PROXY_PORT, 81};
    for (size_t index = 0; index < 6; index++) {
        ck_assert_int_eq(FETCH(.proxy = proxies[index % 3])->progress.reused, index >= 3);
        ck_assert_uint_eq(script.arrivals[index].socket->port, ports[index % 3]);
    }
}

static const sim_answer bad_tunnels[] = {
    {.status = 407, .body_size = 9},
    {.status = 502},
    MOVED(302, "https://b.test/"),
    {.status = 101},
    {.body_size = 1},
    {.lost = 1, .ending = SIM_CLOSE},
    {.lost = HF_UNLIMITED, .ending = SIM_RESET},
    {.delay_ms = HF_UNLIMITED},
    {.fields = "No colon\r\n"},
    {.interim = 100000},
};

START_TEST(no_tunnel_is_a_proxy_error_and_never_a_status) {
    START(PROXIED);
    sim.tunnel = bad_tunnels[_i];
    script_request("GET", "https://a.test/");
    ck_assert_uint_eq(FETCH()->status, 0);
    ASSERT_ERROR(HF_ERROR_PROXY);
    ASSERT_SAYS(script.reply, "proxy x.test");
    ck_assert_ptr_null(strstr(script.reply->message, "secret"));
    ck_assert(!sim.sockets[0]->securing);
    ck_assert_uint_eq(sim.open_count, 0);
}

static const struct {
    sim_answer answer;
    bool refusal;
} forwarded[] = {
    {{.status = 407}, true},
    {{.status = 407, .piece_size = 1, .piece_ms = 1}, true},
    {{.status = 500, .fields = "Server: tinyproxy/1.11\r\n"}, true},
    {{.status = 503, .fields = "X-Squid-Error: ERR_DNS_FAIL 0\r\n"}, true},
    {{.status = 200, .fields = "Server: tinyproxy\r\n"}, false},
    {{.status = 502}, false},
};

START_TEST(a_refusal_in_absolute_form_is_a_proxy_error) {
    START(PROXIED);
    ANSWER(forwarded[_i].answer);
    ck_assert_uint_eq(FETCH()->status, forwarded[_i].refusal ? 0 : forwarded[_i].answer.status);
    ASSERT_ERROR(forwarded[_i].refusal ? HF_ERROR_PROXY : HF_ERROR_NONE);
    script_request("GET", "https://a.test/");
    FETCH();
    ASSERT_STATUS(forwarded[_i].answer.status);
}

START_TEST(a_proxy_out_of_reach_is_not_bypassed) {
    START(PROXIED);
    sim.name.error = _i == 0 ? HF_ERROR_DNS : HF_ERROR_NONE;
    sim.peers[0] = (sim_peer_script){.connect_ms = 1, .connect_error = ECONNREFUSED};
    ck_assert(!FETCH()->name_not_found);
    ASSERT_ERROR(HF_ERROR_PROXY);
    ck_assert_uint_eq(sim.lookup_count, 1);
}

START_TEST(a_bad_certificate_in_a_tunnel_is_the_origins) {
    START(PROXIED);
    sim.peers[0].handshake_error = HF_ERROR_CERTIFICATE;
    script_request("GET", "https://a.test/");
    FETCH();
    ASSERT_ERROR(HF_ERROR_CERTIFICATE);
}

START_TEST(public_only_fails_through_a_proxy) {
    START(PROXIED);
    script_request("GET", "http://public.test/");
    FETCH(.public_only = true);
    ASSERT_ERROR(HF_ERROR_POLICY);
    ASSERT_SAYS(script.reply, "through a proxy");
    ck_assert_uint_eq(sim.socket_count, 0);
    ck_assert_int_eq(
        hf_client_keep_open(sim.client, script.request, &HF_CALL_OPTIONS(.public_only = true), 1),
        HF_BAD_OPTION);
}

static const sim_answer turns_inward[] = {
    MOVED(302, "http://127.1/"), MOVED(302, "https://a.LOCALHOST./"), MOVED(302, "http://c.test/")};

START_TEST(a_proxied_chain_may_not_turn_plainly_inward) {
    START(PROXIED, .no_proxy = "c.test");
    ANSWER(turns_inward[_i], FINE);
    FETCH();
    ASSERT_ERROR(HF_ERROR_POLICY);
    ck_assert_uint_eq(sim.socket_count, 1);
}

static const struct {
    const char *variable, *url;
    bool asked;
    uint16_t port;
} environments[] = {
    {"http_proxy", "http://a.test/", false, 80},
    {"http_proxy", "http://a.test/", true, SIM_PROXY_PORT},
    {"http_proxy", "https://a.test/", true, 443},
    {"http_proxy", "http://c.test/", true, 80},
    {"HTTP_PROXY", "http://a.test/", true, 80},
    {"https_proxy", "https://a.test/", true, SIM_PROXY_PORT},
    {"HTTPS_PROXY", "https://a.test/", true, SIM_PROXY_PORT},
    {"all_proxy", "http://a.test/", false, 80},
    {"all_proxy", "http://a.test/", true, SIM_PROXY_PORT},
    {"all_proxy", "http://c.test/", true, 80},
    {"ALL_PROXY", "https://a.test/", true, SIM_PROXY_PORT},
};

START_TEST(the_environment_counts_only_when_asked) {
    clearenv();
    setenv(environments[_i].variable, SIM_PROXY_URL, true);
    setenv("NO_PROXY", "c.test", true);
    START(.proxy_from_environment = environments[_i].asked);
    script_request("GET", environments[_i].url);
    FETCH();
    ck_assert_uint_eq(sim.sockets[0]->port, environments[_i].port);
}

static const char *const bad_proxies[] = {"https://x.test", "socks5://x.test", "x.test/path",
                                          "x.test:0", ""};

START_TEST(only_an_http_proxy_is_accepted) {
    START();
    uint32_t proxy = 0;
    ck_assert_int_eq(hf_client_add_proxy(sim.client, bad_proxies[_i], &proxy), HF_BAD_PROXY);
}

static const struct {
    const char *list, *url;
    bool bypasses;
} bypasses[] = {
    {"*", "http://a.test", true},
    {" , ", "http://a.test", false},
    {".", "http://a.test.", false},
    {"b.test, A.TEST", "http://x.a.test.", true},
    {"b.test .a.test", "http://a.test", true},
    {"*.a.test", "http://x.a.test", true},
    {"a.test", "http://xa.test", false},
    {"a.test", "http://a.test.other", false},
    {"a.test:443", "https://a.test", true},
    {"a.test:443", "http://a.test", false},
    {"0.0.1", "http://10.0.0.1", false},
    {"127.0.0.1", "http://127.1", true},
    {"172.16.0.0/12", "http://172.31.0.1", true},
    {"172.16.0.0/12", "http://172.32.0.1", false},
    {"10.0.0.0/33", "http://10.0.0.0", false},
    {"::1", "http://[::1]", true},
    {"[::1]:81", "http://[::1]:81", true},
    {"[::1]:81", "http://[::1]", false},
    {"fc00::/7", "http://[fd00::1]", true},
    {"[fc00::]/7", "http://[fd00::1]", true},
    {"[fc00::]/7:81", "http://[fd00::1]", false},
    {"[::1]junk", "http://[::1]", false},
    {"::/0", "http://10.0.0.1", false},
};

START_TEST(no_proxy_takes_domains_addresses_ranges_and_ports) {
    START(PROXIED, .no_proxy = bypasses[_i].list);
    script_request("GET", bypasses[_i].url);
    FETCH();
    ck_assert_int_eq(sim.sockets[0]->port != SIM_PROXY_PORT, bypasses[_i].bypasses);
}

Suite *test_suite(void) {
    Suite *const suite = suite_create("engine proxies");
    TCase *const tests = scripted_tests(suite);
    tcase_add_test(tests, credentials_go_to_the_proxy_alone);
    tcase_add_test(tests, a_connect_carries_nothing_of_the_request);
    tcase_add_loop_test(tests, the_proxy_is_part_of_the_pools_key, 0, 2);
    tcase_add_loop_test(tests, no_tunnel_is_a_proxy_error_and_never_a_status, 0,
                        SIM_COUNT(bad_tunnels));
    tcase_add_loop_test(tests, a_refusal_in_absolute_form_is_a_proxy_error, 0,
                        SIM_COUNT(forwarded));
    tcase_add_loop_test(tests, a_proxy_out_of_reach_is_not_bypassed, 0, 2);
    tcase_add_test(tests, a_bad_certificate_in_a_tunnel_is_the_origins);
    tcase_add_test(tests, public_only_fails_through_a_proxy);
    tcase_add_loop_test(tests, a_proxied_chain_may_not_turn_plainly_inward, 0,
                        SIM_COUNT(turns_inward));
    tcase_add_loop_test(tests, the_environment_counts_only_when_asked, 0, SIM_COUNT(environments));
    tcase_add_loop_test(tests, only_an_http_proxy_is_accepted, 0, SIM_COUNT(bad_proxies));
    tcase_add_loop_test(tests, no_proxy_takes_domains_addresses_ranges_and_ports, 0,
                        SIM_COUNT(bypasses));
    return suite;
}
