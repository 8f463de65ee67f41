/* What c-ares, in one version or another, would do if it were left to itself. */
#include "tests/client/support/dns.h"
#include "tests/client/support/fixture.h"

#include <stdio.h>

/* It closes each connection, so that each call needs the name. */
static const server *serve(void) {
    return SERVE(PLAIN, SCRIPT(READ, SEND("HTTP/1.1 204 \r\nConnection: close\r\n\r\n")));
}

static const call *submit_to(const char *host, const server *origin) {
    return SUBMIT(GET(format("http://%s:%u/", host, origin->port)));
}

/* Since 1.31 it has a cache too, which would keep for an hour what ours has dropped. */
START_TEST(the_clients_cache_is_the_only_one) {
    const server *const origin = serve();
    const dnsmasq dns = dnsmasq_start("--host-record=a.test,b.test,127.0.0.1,3600");
    OPEN_CLIENT(.dns_servers = dns.address, .max_cached_names = 1);
    expect_body(finish(submit_to("a.test", origin)), "");
    expect_body(finish(submit_to("b.test", origin)), "");
    const unsigned before = dnsmasq_queries(&dns, "A", "a.test");
    expect_body(finish(submit_to("a.test", origin)), "");
    ck_assert_uint_gt(dnsmasq_queries(&dns, "A", "a.test"), before);
}
END_TEST

static void answer_after(unsigned milliseconds, const call *running) {
    run_for(milliseconds);
    for (; running->reply == NULL; process_briefly()) {
        const dns_query query = take_query(silent_dns);
        reflect(silent_dns, query.type == DNS_A ? with_loopback_answer(query) : query, 0, 0);
    }
    expect_body(running->reply, "");
}

/* Since 1.32 its time-outs follow the server's past answers, down to a quarter of a second. */
START_TEST(quick_answers_do_not_use_up_the_patience_for_a_slow_one) {
    const server *const origin = serve();
    for (unsigned count = 0; count < 4; count++) {
        answer_after(5, submit_to("quick.test.", origin));
    }
    answer_after(3000, submit_to("slow.test.", origin));
}
END_TEST

/* 1.18 drops the addresses that it has if the later answer is malformed. */
START_TEST(a_malformed_aaaa_answer_does_not_spoil_the_a_answer) {
    const call *const running = submit_to("a.test.", serve());
    for (; running->reply == NULL; process_briefly()) {
        dns_query query = take_query(silent_dns);
        if (query.size > 0) {
            query = with_loopback_answer(query);
            query.size -= query.type == DNS_AAAA;
            reflect(silent_dns, query, 0, 0);
        }
    }
    expect_body(running->reply, "");
}
END_TEST

static void ignore(void *context, const hf_reply *reply) {
    (void)context, (void)reply;
}

/* Given more queries than it has ids, 1.18 never returns. */
START_TEST(look_ups_that_nobody_waits_for_are_bounded) {
    enum {
        NAMES = 12000,
        MOST_RUNNING = 8192,
    };
    const uint64_t start = now_ms();
    OPEN_CLIENT(.max_lookups = HF_UNLIMITED, .max_connections = HF_UNLIMITED, .dial_timeout_ms = 1);
    for (unsigned index = 0; index < NAMES; index++) {
        char url[64];
        snprintf(url, sizeof url, "http://n%u.test./", index);
        hf_request *request = NULL;
        expect_ok(hf_request_new(&request, hf_string("GET"), hf_string(url)));
        expect_ok(hf_submit(client, request, &HF_CALL_OPTIONS(.on_done = ignore), NULL));
        hf_request_free(request);
        expect_ok(hf_client_process(client, 0));
    }
    expect_ok(hf_client_run(client));
    ck_assert_uint_eq(statistics().calls_failed, NAMES);
    /* A look-up ends after 14 s, so a slow machine makes room for more. */
    ck_assert_uint_ge(statistics().lookups, MOST_RUNNING);
    ck_assert_uint_le(statistics().lookups, MOST_RUNNING * (1 + (now_ms() - start) / 10000));
}
END_TEST

/* If it cannot open resolv.conf, it says nothing, and asks 127.0.0.1 from then on. */
START_TEST(no_client_is_made_without_a_descriptor_for_its_files) {
    const hf_client_options options =
        HF_CLIENT_OPTIONS(.ca_file = _i == TLS ? certificate_file("ca.pem") : NULL);
    const size_t before = descriptors_in_use();
    hf_client *other = NULL;
    expect_ok(hf_client_new(&other, &options));
    const size_t held = descriptors_in_use() - before;
    hf_client_free(other);
    leave_descriptors((unsigned)held);
    ck_assert_int_eq(hf_client_new(&other, &options), HF_NO_RESOURCES);
}
END_TEST

Suite *test_suite(void) {
    return client_suite("resolver",
                        TESTS(the_clients_cache_is_the_only_one,
                              quick_answers_do_not_use_up_the_patience_for_a_slow_one,
                              a_malformed_aaaa_answer_does_not_spoil_the_a_answer,
                              look_ups_that_nobody_waits_for_are_bounded),
                        TESTS(no_client_is_made_without_a_descriptor_for_its_files));
}
