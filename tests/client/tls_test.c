/* Certificates to refuse, files to refuse, and sharing a thread with other users of TLS. */
#include "tests/client/support/fixture.h"

#include <stdio.h>

static const hf_reply *fetch_from(const char *certificate, const char *host, const char *address) {
    const server *const origin = server_start(&(server_options){
        .transport = TLS, .certificate = certificate, .address = address, .scripts = {ALWAYS("")}});
    expect_ok(hf_client_pin(client, host, origin->port, address));
    return FETCH(GET(format("https://%s:%u/", host, origin->port)));
}

START_TEST(a_name_matches_only_a_whole_dns_entry) {
    expect_body(fetch_from("server", "www.hardframe.test", "127.0.0.1"), "");
    expect_error(fetch_from("common-name", "www.hardframe.test", "127.0.0.1"), HF_ERROR_CERTIFICATE,
                 "mismatch");
    expect_error(fetch_from("partial-wildcard", "www.hardframe.test", "127.0.0.1"),
                 HF_ERROR_CERTIFICATE, "mismatch");
}
END_TEST

START_TEST(an_address_matches_only_an_ip_entry) {
    expect_body(fetch_from("server", "127.0.0.1", "127.0.0.1"), "");
    expect_error(fetch_from("server", "127.0.0.2", "127.0.0.2"), HF_ERROR_CERTIFICATE, "mismatch");
    expect_error(fetch_from("address-as-name", "127.0.0.1", "127.0.0.1"), HF_ERROR_CERTIFICATE,
                 "mismatch");
}
END_TEST

START_TEST(an_expired_certificate_is_refused) {
    expect_error(fetch_from("expired", "www.hardframe.test", "127.0.0.1"), HF_ERROR_CERTIFICATE,
                 "expired");
}
END_TEST

START_TEST(a_callers_host_does_not_change_the_name_to_verify) {
    const server *const origin = SERVE(TLS, ALWAYS(""));
    expect_ok(hf_client_pin(client, "other.test", origin->port, "127.0.0.1"));
    hf_request *const request = GET(format("https://other.test:%u/", origin->port));
    expect_ok(hf_request_add_field(request, hf_string("Host"), hf_string("localhost")));
    expect_error(FETCH(request), HF_ERROR_CERTIFICATE, "mismatch");
}
END_TEST

static hf_status try_identity(const char *certificate, const char *key) {
    uint32_t identity = 0;
    return hf_client_add_identity(client, certificate, certificate_file(key), &identity);
}

static const char *content_of(const char *name) {
    enum {
        MOST = 8 * KIB,
    };
    char *const content = test_memory(MOST);
    FILE *const file = fopen(certificate_file(name), "re");
    REQUIRE(file != NULL && fread(content, 1, MOST, file) > 0);
    fclose(file);
    return content;
}

static const char *with_damaged_intermediate(void) {
    const char *const chain = content_of("chained.pem");
    return test_file((hf_span){chain, strlen(chain) - 100});
}

static const char *with_byte_order_mark(const char *first, const char *rest) {
    return test_file(hf_string(format("\xEF\xBB\xBF%s%s", content_of(first), rest)));
}

START_TEST(a_byte_order_mark_hides_nothing) {
    const char *const stranger = content_of("stranger.pem");
    OPEN_CLIENT(.ca_file = with_byte_order_mark("ca.pem", format("%s%s", stranger, stranger)));
    expect_body(fetch_from("server", "localhost", "127.0.0.1"), "");
    uint32_t identity = 0;
    expect_ok(hf_client_add_identity(client, with_byte_order_mark("chained.pem", ""),
                                     with_byte_order_mark("chained.key", ""), &identity));
}
END_TEST

START_TEST(any_authority_in_a_bundle_is_trusted) {
    OPEN_CLIENT(.ca_file = with_byte_order_mark("stranger.pem", content_of("ca.pem")));
    expect_body(fetch_from("server", "localhost", "127.0.0.1"), "");
}
END_TEST

START_TEST(bad_files_are_refused) {
    const char *const bad[] = {certificate_file("missing"), certificate_file("ca.key"),
                               test_file(hf_string("")), "tests"};
    for (size_t index = 0; index < COUNT_OF(bad); index++) {
        hf_client *other = NULL;
        ck_assert_int_eq(hf_client_new(&other, &HF_CLIENT_OPTIONS(.ca_file = bad[index])),
                         HF_BAD_CA_FILE);
        ck_assert_int_eq(try_identity(bad[index], "client.key"), HF_BAD_CERTIFICATE_FILE);
    }
    ck_assert_int_eq(try_identity(with_damaged_intermediate(), "chained.key"),
                     HF_BAD_CERTIFICATE_FILE);
    ck_assert_int_eq(try_identity(certificate_file("client.pem"), "missing"), HF_BAD_KEY_FILE);
    ck_assert_int_eq(try_identity(certificate_file("client.pem"), "server.key"), HF_BAD_KEY_FILE);
    ck_assert_uint_eq(add_identity("client"), 1);
}
END_TEST

static void process_carelessly(void) {
    leave_tls_error();
    process_briefly();
}

/* Half a record makes a read say "try again", which is when an old error would be taken for ours.
 */
START_TEST(errors_that_others_left_on_the_thread_are_not_ours) {
    server *const origin =
        SERVE(TLS, SCRIPT(READ, ANSWER(""), READ, QUEUE_ANSWER("ok"), FLUSH_ONLY(10), WAIT, FLUSH));
    leave_tls_error();
    /* The first call takes in the tickets, as reading one empties the queue. */
    expect_body(FETCH(GET(origin->url)), "");
    const call *const running = SUBMIT(GET(origin->url));
    WAIT_WHILE_DOING(origin->waiting == 1, process_carelessly());
    process_carelessly();
    server_release(origin, 1);
    expect_body(finish(running), "ok");
}
END_TEST

START_TEST(closing_sends_close_notify) {
    const server *const origin = server_start(
        &(server_options){.transport = TLS, .only_tls_1_2 = true, .scripts = {ALWAYS("")}});
    expect_body(FETCH(GET(origin->url)), "");
    free_client();
    SLEEP_UNTIL(origin->ended == 1);
    ck_assert_uint_eq(origin->close_notifies, 1);
}
END_TEST

START_TEST(a_listed_intermediate_is_trusted_and_its_issuer_is_not) {
    OPEN_CLIENT(.ca_file = certificate_file("intermediate.pem"));
    expect_body(fetch_from("chained", "localhost", "127.0.0.1"), "");
    expect_error(fetch_from("server", "localhost", "127.0.0.1"), HF_ERROR_CERTIFICATE, "issuer");
}
END_TEST

START_TEST(a_flood_of_records_without_data_is_an_error) {
    const server *const origin = SERVE(TLS, SCRIPT(READ, QUEUE_CHATTER(2 << 20), ANSWER("late")));
    expect_error(FETCH(GET(origin->url)), HF_ERROR_TLS, "");
}
END_TEST

START_TEST(a_server_that_fails_its_own_sessions_still_answers) {
    for (int old = 0; old <= 1; old++) {
        const server *const origin = server_start(&(server_options){
            .transport = TLS,
            .only_tls_1_2 = old,
            .invites_certificates = true,
            .scripts = {SCRIPT(READ, SEND("HTTP/1.1 204 \r\nConnection: close\r\n\r\n"))}});
        enum {
            CALLS = 4,
        };
        for (unsigned count = 0; count < CALLS; count++) {
            expect_body(FETCH(new_request("POST", origin->url)), "");
        }
        ck_assert_uint_eq(origin->requests, CALLS);
        ck_assert_uint_lt(origin->connections, (uintmax_t)2 * CALLS);
    }
    ck_assert_uint_eq(statistics().dials_failed, 0);
}
END_TEST

/* The first server's session is offered to the second, which proves to be an impostor. */
START_TEST(a_failed_session_is_forgotten_and_its_dial_repeated_once) {
    server_options options = {
        .transport = TLS, .only_tls_1_2 = true, .address = own_address(1), .scripts = {ALWAYS("")}};
    options.port = server_start(&options)->port;
    const hf_request *const request = GET(format("https://localhost:%u/", options.port));
    expect_ok(hf_client_pin(client, "localhost", options.port, options.address));
    expect_body(FETCH(request), "");
    hf_client_close_idle(client);

    options.address = own_address(2);
    options.certificate = "stranger";
    const server *const impostor = server_start(&options);
    expect_ok(hf_client_pin(client, "localhost", options.port, options.address));
    expect_error(FETCH(request), HF_ERROR_CERTIFICATE, "signed");
    ck_assert_uint_eq(impostor->connections, 2);
    expect_error(FETCH(request), HF_ERROR_CERTIFICATE, "signed");
    ck_assert_uint_eq(impostor->connections, 3);
}
END_TEST

Suite *test_suite(void) {
    return client_suite(
        "tls",
        TESTS(a_name_matches_only_a_whole_dns_entry, an_address_matches_only_an_ip_entry,
              an_expired_certificate_is_refused, a_callers_host_does_not_change_the_name_to_verify,
              a_byte_order_mark_hides_nothing, any_authority_in_a_bundle_is_trusted,
              bad_files_are_refused, errors_that_others_left_on_the_thread_are_not_ours,
              a_listed_intermediate_is_trusted_and_its_issuer_is_not,
              a_flood_of_records_without_data_is_an_error, closing_sends_close_notify,
              a_server_that_fails_its_own_sessions_still_answers,
              a_failed_session_is_forgotten_and_its_dial_repeated_once),
        NULL);
}
