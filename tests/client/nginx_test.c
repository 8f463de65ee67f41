/* A real server, which also reports what each handshake settled. */
#include "tests/client/support/fixture.h"
#include "tests/client/support/producer.h"

#include <stdlib.h>

static const char *url_of(const nginx *site, int over, const char *path) {
    return format("%s://127.0.0.1:%u%s", over == TLS ? "https" : "http",
                  over == TLS ? site->tls : site->plain, path);
}

static hf_request *ask_about_tls(const char *host, uint16_t port) {
    expect_ok(hf_client_pin(client, host, port, "127.0.0.1"));
    return GET(format("https://%s:%u/tls", host, port));
}

static const char *report(const hf_reply *reply) {
    ck_assert_msg(reply->error == HF_ERROR_NONE, "%s", reply->message);
    return format("%.*s", (int)reply->body.size, reply->body.bytes);
}

/* What nginx says of a new connection. */
#define HANDSHAKE(request, ...) (hf_client_close_idle(client), report(FETCH(request, __VA_ARGS__)))

START_TEST(many_calls_share_a_few_connections) {
    const nginx site = nginx_start("keepalive_requests 20;");
    OPEN_CLIENT(.max_connections_per_origin = 4);
    const hf_request *const request = GET(url_of(&site, _i, "/hello"));
    const call *calls[200];
    for (size_t index = 0; index < COUNT_OF(calls); index++) {
        calls[index] = SUBMIT(request);
    }
    for (size_t index = 0; index < COUNT_OF(calls); index++) {
        expect_body(finish(calls[index]), "hello world\n");
    }
    ck_assert_uint_ge(statistics().connections_made, 200 / 20);
    ck_assert_uint_le(statistics().connections_made, 200 / 20 + 4);
    ck_assert_uint_eq(statistics().stale_retries, 0);
}
END_TEST

START_TEST(every_kind_of_upload_comes_back) {
    enum {
        SIZE = MIB + 1,
    };
    const nginx site = nginx_start("");
    const hf_span content = pattern(SIZE);
    hf_request *uploads[4];
    for (size_t index = 0; index < COUNT_OF(uploads); index++) {
        uploads[index] = new_request("PUT", url_of(&site, _i, format("/upload/%zu", index)));
    }
    expect_ok(hf_request_copy_body(uploads[0], content));
    expect_ok(hf_request_add_field(uploads[0], hf_string("Expect"), hf_string("100-continue")));
    expect_ok(hf_request_set_body_file(uploads[1], test_file(content)));
    set_producer(uploads[2], SIZE, SIZE, HF_PRODUCED_END);
    set_producer(uploads[3], HF_NO_LENGTH, SIZE, HF_PRODUCED_END);
    expect_ok(hf_request_add_trailer(uploads[3], hf_string("Digest"), hf_string("a")));
    for (size_t index = 0; index < COUNT_OF(uploads); index++) {
        ck_assert_uint_eq(FETCH(uploads[index])->status, 201);
        expect_bytes(FETCH(GET(hf_request_url(uploads[index]))), content);
    }
    ck_assert_uint_eq(FETCH(new_request("HEAD", hf_request_url(uploads[0])))->content_length, SIZE);
    ck_assert_uint_eq(FETCH(GET(url_of(&site, _i, "/missing")))->status, 404);
    ck_assert_uint_eq(statistics().connections_made, 1);
}
END_TEST

START_TEST(a_refused_upload_gives_its_status) {
    const nginx site = nginx_start("client_max_body_size 1k; lingering_close off;");
    hf_request *const request = endless_upload(url_of(&site, _i, "/upload/a"));
    expect_ok(hf_request_set_method(request, hf_string("PUT")));
    const hf_reply *const reply = FETCH(request);
    expect_contains(report(reply), "Too Large");
    ck_assert_uint_eq(reply->status, 413);
}
END_TEST

START_TEST(both_versions_work_with_sni_and_alpn) {
    const nginx site = nginx_start("");
    expect_body(FETCH(ask_about_tls("a.hardframe.test", site.tls)),
                "TLSv1.3 sni=a.hardframe.test alpn=http/1.1 reused=. client=");
    expect_body(FETCH(ask_about_tls("b.hardframe.test", site.tls_1_2)),
                "TLSv1.2 sni=b.hardframe.test alpn=http/1.1 reused=. client=");
}
END_TEST

START_TEST(sni_has_no_address_and_no_trailing_dot) {
    const nginx site = nginx_start("location = /host { return 200 $http_host; }");
    expect_contains(HANDSHAKE(GET(url_of(&site, TLS, "/tls"))), " sni= ");
    expect_contains(HANDSHAKE(ask_about_tls("a.hardframe.test.", site.tls)),
                    " sni=a.hardframe.test ");
    expect_body(FETCH(GET(format("https://a.hardframe.test.:%u/host", site.tls))),
                format("a.hardframe.test.:%u", site.tls));
}
END_TEST

START_TEST(old_tls_is_refused) {
    const nginx site = nginx_start("");
    expect_error(FETCH(ask_about_tls("localhost", site.old_tls), .insecure = true), HF_ERROR_TLS,
                 "handshake");
}
END_TEST

START_TEST(a_wrong_name_or_authority_is_refused) {
    const nginx site = nginx_start("");
    const char *const wrong[] = {"other.test", "hardframe.test", "a.b.hardframe.test"};
    for (size_t index = 0; index < COUNT_OF(wrong); index++) {
        const hf_reply *const reply = FETCH(ask_about_tls(wrong[index], site.tls));
        expect_error(reply, HF_ERROR_CERTIFICATE, "mismatch");
        expect_contains(reply->message, wrong[index]);
        ck_assert_uint_eq(reply->progress.wire_bytes_sent, 0);
    }
    /* A CA file replaces the system's store. */
    setenv("SSL_CERT_FILE", certificate_file("ca.pem"), 1);
    OPEN_CLIENT(.ca_file = certificate_file("stranger.pem"));
    expect_error(FETCH(ask_about_tls("localhost", site.tls)), HF_ERROR_CERTIFICATE, "issuer");
    expect_error(FETCH(ask_about_tls("localhost", site.tls_1_2)), HF_ERROR_CERTIFICATE, "issuer");
}
END_TEST

static const hf_reply *fetch_with_store(const nginx *site, const char *file, const char *folder) {
    setenv("SSL_CERT_FILE", certificate_file(file), 1);
    setenv("SSL_CERT_DIR", certificate_file(folder), 1);
    OPEN_CLIENT(.ca_file = system_store);
    return FETCH(GET(url_of(site, TLS, "/hello")));
}

START_TEST(the_system_store_is_the_default) {
    const nginx site = nginx_start("");
    expect_body(fetch_with_store(&site, "ca.pem", "missing"), "hello world\n");
    expect_body(fetch_with_store(&site, "missing", "hashed"), "hello world\n");
    expect_error(fetch_with_store(&site, "stranger.pem", "missing"), HF_ERROR_CERTIFICATE,
                 "issuer");
}
END_TEST

/* The store is read during the handshake, when the socket may have taken the last descriptor. */
START_TEST(the_system_store_needs_no_spare_descriptor) {
    const nginx site = nginx_start("");
    expect_body(fetch_with_store(&site, "ca.pem", "missing"), "hello world\n");
    leave_descriptors(0); /* Each new client gets just those of the last. */
    expect_body(fetch_with_store(&site, "ca.pem", "missing"), "hello world\n");
    expect_body(fetch_with_store(&site, "missing", "hashed"), "hello world\n");
}
END_TEST

START_TEST(sessions_are_resumed_within_an_origin) {
    const nginx site = nginx_start("");
    const uint16_t ports[] = {site.tls, site.tls_1_2};
    for (size_t index = 0; index < COUNT_OF(ports); index++) {
        const hf_request *const request = ask_about_tls("a.hardframe.test", ports[index]);
        expect_contains(HANDSHAKE(request), "reused=.");
        for (int count = 0; count < 6; count++) {
            expect_contains(HANDSHAKE(request), "reused=r");
        }
        expect_contains(HANDSHAKE(ask_about_tls("b.hardframe.test", ports[index])), "reused=.");
    }
    ck_assert_uint_eq(statistics().sessions_resumed, 12);
}
END_TEST

START_TEST(an_origin_learns_to_keep_a_ticket_for_each_dial_of_a_burst) {
    enum {
        BURST = 16,
        MOST_ROUNDS = 20,
    };
    const nginx site = nginx_start("");
    const hf_request *const request = ask_about_tls("a.hardframe.test", site.tls);
    uint64_t resumed = 0;
    for (int round = 0; round < MOST_ROUNDS && resumed < BURST; round++) {
        const uint64_t before = statistics().sessions_resumed;
        for (int count = 0; count < BURST; count++) {
            SUBMIT(request);
        }
        expect_ok(hf_client_run(client));
        hf_client_close_idle(client);
        resumed = statistics().sessions_resumed - before;
    }
    ck_assert_uint_eq(resumed, BURST);
}
END_TEST

START_TEST(no_early_data_is_sent) {
    const nginx site =
        nginx_start("ssl_early_data on; location = /early { return 200 $ssl_early_data.; }");
    for (int count = 0; count < 2; count++) {
        ck_assert_str_eq(HANDSHAKE(GET(url_of(&site, TLS, "/early"))), ".");
    }
    ck_assert_uint_eq(statistics().sessions_resumed, 1);
}
END_TEST

START_TEST(the_session_cache_is_bounded) {
    enum {
        MOST_ORIGINS = 256,
    };
    const nginx site = nginx_start("");
    const hf_request *requests[MOST_ORIGINS + 1];
    for (size_t index = 0; index < COUNT_OF(requests); index++) {
        requests[index] = ask_about_tls(format("%zu.hardframe.test", index), site.tls);
        expect_contains(HANDSHAKE(requests[index]), "reused=.");
    }
    expect_contains(HANDSHAKE(requests[1]), "reused=r");
    expect_contains(HANDSHAKE(requests[0]), "reused=.");
}
END_TEST

START_TEST(a_ticket_on_an_idle_connection_is_not_stray_data) {
    const nginx site = nginx_start("");
    const hf_request *const request = GET(url_of(&site, TLS, "/tls"));
    expect_ok(hf_client_keep_open(client, request, NULL, 1));
    RUN_UNTIL(statistics().connections_idle == 1);
    /* nginx has one thread, so after these it has sent its tickets, and we have read them. */
    for (int count = 0; count < 3; count++) {
        expect_body(FETCH(GET(url_of(&site, PLAIN, "/hello"))), "hello world\n");
    }
    ck_assert_uint_eq(statistics().connections_idle, 2);
    ck_assert_uint_eq(statistics().connections_made, 2);
    expect_contains(HANDSHAKE(request), "reused=r");
}
END_TEST

START_TEST(an_unverified_connection_or_session_is_not_shared) {
    const nginx site = nginx_start("");
    const uint16_t ports[] = {site.tls, site.tls_1_2};
    for (size_t index = 0; index < COUNT_OF(ports); index++) {
        const hf_request *const request = ask_about_tls("other.test", ports[index]);
        expect_contains(HANDSHAKE(request, .insecure = true), "reused=.");
        expect_contains(HANDSHAKE(request, .insecure = true), "reused=r");
        expect_error(FETCH(request), HF_ERROR_CERTIFICATE, "mismatch");
        ck_assert(FETCH(request, .insecure = true)->progress.reused);
    }
}
END_TEST

START_TEST(an_identity_keeps_its_connections_and_sessions) {
    const nginx site = nginx_start("");
    const hf_request *const request = ask_about_tls("localhost", site.mutual_tls);
    const uint32_t first = add_identity("client");
    const uint32_t second = add_identity("chained");
    expect_contains(report(FETCH(request, .identity = first)),
                    "reused=. client=CN=hardframe test client");
    expect_contains(report(FETCH(request, .identity = second)),
                    "reused=. client=CN=hardframe test chained");
    expect_contains(report(FETCH(request)), "No required SSL certificate");
    expect_contains(HANDSHAKE(request, .identity = first),
                    "reused=r client=CN=hardframe test client");
    expect_contains(HANDSHAKE(request, .identity = add_identity("stranger")), "400");
}
END_TEST

Suite *test_suite(void) {
    return client_suite(
        "nginx",
        TESTS(both_versions_work_with_sni_and_alpn, sni_has_no_address_and_no_trailing_dot,
              old_tls_is_refused, a_wrong_name_or_authority_is_refused,
              the_system_store_is_the_default, the_system_store_needs_no_spare_descriptor,
              sessions_are_resumed_within_an_origin,
              an_origin_learns_to_keep_a_ticket_for_each_dial_of_a_burst, no_early_data_is_sent,
              the_session_cache_is_bounded, a_ticket_on_an_idle_connection_is_not_stray_data,
              an_unverified_connection_or_session_is_not_shared,
              an_identity_keeps_its_connections_and_sessions),
        TESTS(many_calls_share_a_few_connections, every_kind_of_upload_comes_back,
              a_refused_upload_gives_its_status));
}
