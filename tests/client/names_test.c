/* Look-ups, against dnsmasq and against servers that misbehave. */
#include "tests/client/support/dns.h"
#include "tests/client/support/fixture.h"
#include "tests/client/support/sockets.h"

#include <poll.h>
#include <unistd.h>

/* It closes each connection, so that each call needs the name. */
static server *serve_at(const char *address) {
    return server_start(&(server_options){
        .address = address,
        .scripts = {SCRIPT(READ, SEND("HTTP/1.1 204 \r\nConnection: close\r\n\r\n"))}});
}

static hf_request *get_from(const char *host, const server *origin) {
    return GET(format("http://%s:%u/", host, origin->port));
}

static bool is_readable(int socket) {
    return poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, 0) == 1;
}

START_TEST(a_records_aliases_and_the_search_list_work) {
    const server *const origin = serve_at("127.0.0.1");
    OPEN_CLIENT(.dns_servers = dnsmasq_start("--host-record=four.test,short.search.test,127.0.0.1 "
                                             "--cname=alias.test,four.test")
                                   .address);
    const char *const names[] = {"four.test", "four.test.", "alias.test", "short"};
    for (size_t index = 0; index < COUNT_OF(names); index++) {
        expect_body(FETCH(get_from(names[index], origin)), "");
        expect_contains(origin->records[index].head.bytes, format("Host: %s:", names[index]));
    }
}
END_TEST

START_TEST(a_fresh_look_up_passes_the_cache_and_says_who_answered) {
    const server *const origin = SERVE(PLAIN, ALWAYS(""));
    const dnsmasq dns = dnsmasq_start("--host-record=a.test,127.0.0.1,60");
    OPEN_CLIENT(.dns_servers = dns.address);
    ck_assert(FETCH(get_from("a.test", origin))->progress.named_by_dns);
    for (unsigned fresh = 0; fresh <= 1; fresh++) {
        const hf_reply *const reply =
            FETCH(get_from("a.test", origin), .look_up_only = true, .fresh_look_up = fresh);
        expect_body(reply, "");
        ck_assert(reply->status == 0 && reply->progress.named_by_dns);
        ck_assert_uint_eq(statistics().lookups, 1 + fresh);
    }
    ck_assert(origin->connections == 1 && origin->heads == 1);
    expect_error(FETCH(get_from("b.test", origin), .look_up_only = true), HF_ERROR_DNS, "no such");
    expect_ok(hf_client_pin(client, "b.test", origin->port, "127.0.0.1"));
    const char *const others[] = {"b.test", "localhost", "127.0.0.1"};
    for (size_t index = 0; index < COUNT_OF(others); index++) {
        const hf_reply *const reply = FETCH(get_from(others[index], origin));
        ck_assert(reply->status == 200 && !reply->progress.named_by_dns);
    }
}
END_TEST

START_TEST(calls_with_different_pool_keys_share_no_connection) {
    const server *const origin = SERVE(PLAIN, ALWAYS(""));
    for (uint32_t count = 0; count < 4; count++) {
        expect_body(FETCH(GET(origin->url), .pool_key = count % 2), "");
        ck_assert_uint_eq(origin->records[count].connection, count % 2);
    }
}
END_TEST

START_TEST(aaaa_records_work) {
    if (!has_ipv6_loopback()) {
        return;
    }
    const server *const origin = serve_at("::1");
    OPEN_CLIENT(.dns_servers = dnsmasq_start("--host-record=six.test,::1").address);
    expect_body(FETCH(get_from("six.test", origin)), "");
}
END_TEST

START_TEST(a_family_that_refuses_gives_way_to_the_other) {
    if (!has_ipv6_loopback()) {
        return;
    }
    const uint16_t port = refusing_port("::1", 0);
    const server *const origin = server_start(
        &(server_options){.address = own_address(1), .port = port, .scripts = {ALWAYS("four")}});
    OPEN_CLIENT(.dns_servers =
                    dnsmasq_start(format("--host-record=both.test,%s,::1", own_address(1)))
                        .address);
    expect_body(FETCH(get_from("both.test", origin)), "four");
}
END_TEST

/* So many that the answer needs TCP, and that only some can be kept. */
START_TEST(a_name_may_have_a_hundred_addresses) {
    const uint16_t port = refusing_port(own_address(1), 0);
    const char *options = "";
    for (uint8_t number = 1; number <= 100; number++) {
        options = format("%s --host-record=many.test,%s", options, own_address(number));
        if (number > 1) {
            refusing_port(own_address(number), port);
        }
    }
    OPEN_CLIENT(.dns_servers = dnsmasq_start(options).address);
    expect_error(FETCH(GET(format("http://many.test:%u/", port))), HF_ERROR_CONNECT, "refused");
}
END_TEST

START_TEST(a_missing_name_differs_from_a_failing_server) {
    const server *const origin = serve_at("127.0.0.1");
    OPEN_CLIENT(.dns_servers = dnsmasq_start("--txt-record=text.test,a").address);
    const char *const missing[] = {"missing.test", "text.test"};
    for (size_t index = 0; index < COUNT_OF(missing); index++) {
        const hf_reply *const reply = FETCH(get_from(missing[index], origin));
        expect_error(reply, HF_ERROR_DNS, missing[index]);
        ck_assert(reply->name_not_found);
        ck_assert_int_eq(reply->progress.phase, HF_CALL_RESOLVING);
    }
    const hf_reply *const refused = FETCH(get_from("refused.example", origin));
    expect_error(refused, HF_ERROR_DNS, "refused.example");
    ck_assert(!refused->name_not_found);
}
END_TEST

START_TEST(look_ups_are_merged_across_ports) {
    const server *const origins[] = {serve_at("127.0.0.1"), serve_at("127.0.0.1")};
    const dnsmasq dns = dnsmasq_start("--host-record=a.test,127.0.0.1,0");
    OPEN_CLIENT(.dns_servers = dns.address);
    for (size_t index = 0; index < 10; index++) {
        SUBMIT(get_from(index % 3 ? "a.test" : "A.Test", origins[index % 2]));
    }
    expect_ok(hf_client_run(client));
    ck_assert_uint_eq(statistics().calls_succeeded, 10);
    ck_assert_uint_eq(statistics().lookups, 1);
    ck_assert_uint_ge(dnsmasq_queries(&dns, "A", "a.test"), 1);
    ck_assert_uint_lt(dnsmasq_queries(&dns, "A", "a.test"), 10); /* A slow one is sent again. */
}
END_TEST

static uint64_t lookups_for(const char *host, const server *origin) {
    const uint64_t before = statistics().lookups;
    expect_body(FETCH(get_from(host, origin)), "");
    return statistics().lookups - before;
}

START_TEST(the_cache_honours_ttls) {
    const server *const origin = serve_at("127.0.0.1");
    const dnsmasq dns =
        dnsmasq_start("--host-record=long.test,127.0.0.1,3600 --host-record=none.test,127.0.0.1,0 "
                      "--host-record=second.test,127.0.0.1,1 --cname=alias.test,long.test,1");
    OPEN_CLIENT(.dns_servers = dns.address);
    const char *const expiring[] = {"none.test", "second.test", "alias.test"};
    ck_assert_uint_eq(lookups_for("long.test", origin), 1);
    const unsigned queries = dnsmasq_queries(&dns, "A", "long.test");
    ck_assert_uint_eq(lookups_for("none.test", origin), 1);
    for (size_t index = 0; index < 2 * COUNT_OF(expiring); index++) {
        if (index == COUNT_OF(expiring)) {
            run_for(1000);
        }
        ck_assert_uint_eq(lookups_for(expiring[index % COUNT_OF(expiring)], origin), 1);
    }
    ck_assert_uint_eq(lookups_for("long.test", origin), 0);
    ck_assert_uint_eq(dnsmasq_queries(&dns, "A", "long.test"), queries);
}
END_TEST

START_TEST(the_cache_drops_the_least_recently_used) {
    const server *const origin = serve_at("127.0.0.1");
    OPEN_CLIENT(.dns_servers =
                    dnsmasq_start("--host-record=a.test,b.test,c.test,127.0.0.1,60").address,
                .max_cached_names = 2);
    ck_assert_uint_eq(lookups_for("a.test", origin) + lookups_for("b.test", origin), 2);
    ck_assert_uint_eq(lookups_for("b.test", origin), 0);
    ck_assert_uint_eq(lookups_for("a.test", origin), 0);
    ck_assert_uint_eq(lookups_for("c.test", origin), 1);
    ck_assert_uint_eq(lookups_for("a.test", origin), 0);
    ck_assert_uint_eq(lookups_for("b.test", origin), 1);
}
END_TEST

START_TEST(a_failure_is_cached) {
    const server *const origins[] = {serve_at("127.0.0.1"), serve_at("127.0.0.1")};
    OPEN_CLIENT(.dns_servers = dnsmasq_start("").address);
    const uint64_t start = now_ms();
    ck_assert(FETCH(get_from("missing.test", origins[0]))->name_not_found);
    ck_assert(FETCH(get_from("missing.test", origins[1]))->name_not_found);
    ck_assert(statistics().lookups == 1 || now_ms() - start >= 5000);
}
END_TEST

/* Nothing else is going on, so only the resolver's own timer can bring this about. */
START_TEST(a_silent_server_gives_way_to_the_next) {
    const server *const origin = serve_at("127.0.0.1");
    const dnsmasq dns = dnsmasq_start("--host-record=a.test,127.0.0.1");
    OPEN_CLIENT(.dns_servers = format("127.0.0.1:%u,%s", port_of(silent_dns), dns.address),
                .total_timeout_ms = HF_UNLIMITED);
    expect_body(FETCH(get_from("a.test", origin)), "");
}
END_TEST

START_TEST(localhost_literals_and_pins_need_no_server) {
    const server *const origin = serve_at("127.0.0.1");
    expect_ok(hf_client_pin(client, "Pinned.test", origin->port, "127.0.0.1"));
    ck_assert_int_eq(hf_client_pin(client, "pinned.test", origin->port, "a.test"), HF_BAD_ADDRESS);
    ck_assert_uint_eq(lookups_for("pinned.test", origin) + lookups_for("127.0.0.1", origin), 0);
    expect_body(FETCH(get_from("localhost", origin)), "");
    ck_assert(!is_readable(silent_dns));
}
END_TEST

START_TEST(a_call_cancelled_before_it_starts_asks_nothing) {
    const hf_request *const request = get_from("a.test", serve_at("127.0.0.1"));
    hf_token token = {0};
    hf_cancel_token(client, &token);
    const call *const by_token = SUBMIT(request, .token = &token);
    const call *const by_handle = SUBMIT(request);
    hf_cancel(client, by_handle->handle);
    expect_error(finish(by_token), HF_ERROR_CANCELLED, "a.test");
    expect_error(finish(by_handle), HF_ERROR_CANCELLED, "a.test");
    ck_assert_uint_eq(statistics().lookups, 0);
    ck_assert(!is_readable(silent_dns));
}
END_TEST

static const call *ask_in_vain(const char *host, uint32_t total_timeout_ms) {
    const call *const running =
        SUBMIT(get_from(host, serve_at("127.0.0.1")), .total_timeout_ms = total_timeout_ms);
    RUN_UNTIL(running->reply != NULL || progress_of(running).phase == HF_CALL_RESOLVING);
    return running;
}

/* Had any of these waited for the resolver, the outcome would be its time-out. */
START_TEST(nothing_waits_for_a_silent_server) {
    const call *const cancelled = ask_in_vain("a.test", 0);
    const call *const merged = ask_in_vain("a.test", 0);
    POLL_UNTIL(is_readable(silent_dns));
    hf_cancel(client, cancelled->handle);
    expect_error(finish(cancelled), HF_ERROR_CANCELLED, "a.test");
    ck_assert_int_eq(cancelled->reply->progress.phase, HF_CALL_RESOLVING);
    expect_error(finish(ask_in_vain("b.test", 20)), HF_ERROR_TIMEOUT_TOTAL, "b.test");
    hf_client_close_idle(client);
    hf_client_drain(client);
    ck_assert_ptr_null(merged->reply);
    hf_client_abort(client);
    expect_error(finish(merged), HF_ERROR_CANCELLED, "a.test");

    OPEN_CLIENT();
    const call *const freed = ask_in_vain("c.test", 0);
    free_client();
    expect_error(freed->reply, HF_ERROR_CANCELLED, "c.test");
}
END_TEST

START_TEST(servfail_is_not_a_missing_name) {
    const call *const running = ask_in_vain("a.test", 0);
    while (running->reply == NULL) {
        reflect(silent_dns, take_query(silent_dns), 0, DNS_SERVER_FAILURE);
        process_briefly();
    }
    expect_error(running->reply, HF_ERROR_DNS, "failed");
    ck_assert(!running->reply->name_not_found);
}
END_TEST

/* The empty answer is held back until the resolver has stopped asking for the other family. */
START_TEST(nor_is_servfail_for_one_family_and_no_data_for_the_other) {
    const uint8_t failing_types[] = {DNS_A, DNS_AAAA};
    for (size_t index = 0; index < COUNT_OF(failing_types); index++) {
        OPEN_CLIENT();
        const call *const running = ask_in_vain("a.test.", 0);
        for (dns_query held = {0}; running->reply == NULL; process_briefly()) {
            const dns_query query = take_query(silent_dns);
            if (query.type == failing_types[index]) {
                reflect(silent_dns, query, 0, DNS_SERVER_FAILURE);
            } else {
                reflect(silent_dns, held, 0, 0);
                held = query;
            }
        }
        expect_error(running->reply, HF_ERROR_DNS, "failed");
        ck_assert(!running->reply->name_not_found);
    }
}
END_TEST

/* A truncated answer sends c-ares to TCP, where a FIN and a reset make its write fail with EPIPE.
 */
START_TEST(a_dns_server_that_hangs_up_raises_no_signal) {
    const int listener = closed_at_test_end(bound_socket(SOCK_STREAM, own_address(1), 0));
    const int udp = closed_at_test_end(bound_socket(SOCK_DGRAM, own_address(1), port_of(listener)));
    ck_assert_int_eq(listen(listener, 8), 0);
    OPEN_CLIENT(.dns_servers = format("%s:%u", own_address(1), port_of(listener)));
    const call *const running = ask_in_vain("a.test.", 0);
    unsigned hang_ups = 0;
    while (running->reply == NULL) {
        reflect(udp, take_query(udp), DNS_TRUNCATED, 0);
        process_briefly();
        for (; is_readable(listener); hang_ups++) {
            const int accepted = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
            shutdown(accepted, SHUT_WR);
            prepare_reset(accepted);
            close(accepted);
        }
    }
    expect_error(running->reply, HF_ERROR_DNS, "a.test");
    ck_assert_uint_gt(hang_ups, 0);
}
END_TEST

START_TEST(a_bad_list_of_servers_is_refused) {
    const char *const bad[] = {"",
                               ",",
                               "dns.test",
                               "127.0.0.1:port",
                               "127.0.0.1:65536",
                               "[::1]:65589",
                               "127.0.0.1:0",
                               "127.0.0.1,x"};
    for (size_t index = 0; index < COUNT_OF(bad); index++) {
        hf_client *other = NULL;
        ck_assert_msg(hf_client_new(&other, &HF_CLIENT_OPTIONS(.dns_servers = bad[index])) ==
                          HF_BAD_DNS_SERVERS,
                      "\"%s\" was taken", bad[index]);
    }
    OPEN_CLIENT(.dns_servers = "::1,[::1]:5353,127.0.0.1,127.0.0.1:65535");
}
END_TEST

START_TEST(dropped_aaaa_queries_do_not_hold_back_the_a_answer) {
    const call *const running = SUBMIT(get_from("a.test.", serve_at("127.0.0.1")));
    unsigned aaaa_queries = 0;
    for (; running->reply == NULL; process_briefly()) {
        const dns_query query = take_query(silent_dns);
        aaaa_queries += query.type == DNS_AAAA;
        if (query.type == DNS_A) {
            reflect(silent_dns, with_loopback_answer(query), 0, 0);
        }
    }
    expect_body(running->reply, "");
    ck_assert_uint_lt(aaaa_queries, 3); /* Its tries had not run out. */
}
END_TEST

Suite *test_suite(void) {
    return client_suite(
        "names",
        TESTS(a_records_aliases_and_the_search_list_work, aaaa_records_work,
              a_fresh_look_up_passes_the_cache_and_says_who_answered,
              calls_with_different_pool_keys_share_no_connection,
              a_family_that_refuses_gives_way_to_the_other, a_name_may_have_a_hundred_addresses,
              a_missing_name_differs_from_a_failing_server, look_ups_are_merged_across_ports,
              the_cache_honours_ttls, the_cache_drops_the_least_recently_used, a_failure_is_cached,
              a_silent_server_gives_way_to_the_next, localhost_literals_and_pins_need_no_server,
              a_call_cancelled_before_it_starts_asks_nothing, nothing_waits_for_a_silent_server,
              servfail_is_not_a_missing_name,
              nor_is_servfail_for_one_family_and_no_data_for_the_other,
              dropped_aaaa_queries_do_not_hold_back_the_a_answer,
              a_dns_server_that_hangs_up_raises_no_signal, a_bad_list_of_servers_is_refused),
        NULL);
}
