/* The one cap on connections, and the bound on look-ups, that a group's threads share. */
#include "tests/client/support/group.h"
#include "tests/client/support/sockets.h"

#include <stdio.h>

#define HELD SCRIPT(READ, WAIT, ANSWER(""), REPEAT)

/* Shows that the group has exactly `quota` slots. A request that the server holds pins a
 * connection, so the server's counts are exact however late its threads run. */
static void expect_slots(server *holder, unsigned quota) {
    const job *jobs[HOSTS];
    for (unsigned host = 0; host < HOSTS; host++) {
        jobs[host] = START(host_request(holder->transport, host, holder->port, "/"));
    }
    SLEEP_UNTIL(group_statistics().calls_active == HOSTS && holder->heads >= quota);
    run_for(50);
    for (unsigned released = 0; released < HOSTS; released++) {
        const unsigned allowed = released + quota < HOSTS ? released + quota : HOSTS;
        SLEEP_UNTIL(holder->heads >= allowed);
        ck_assert_uint_eq(holder->heads, allowed);
        ck_assert_uint_eq(holder->connections, allowed);
        SLEEP_UNTIL(holder->connections - holder->ended <= quota);
        server_release(holder, 1);
    }
    for (unsigned host = 0; host < HOSTS; host++) {
        expect_body(await(jobs[host]), "");
    }
}

START_TEST(the_server_never_sees_more_than_the_quota) {
    server *const holder = SERVE(_i, HELD);
    OPEN_GROUP(.threads = HF_MAX_THREADS, .quota = 5, .ports = {holder->port});
    expect_slots(holder, 5);
}
END_TEST

START_TEST(a_sleeping_thread_gives_up_its_idle_connection) {
    const server *const origin = SERVE(_i, ALWAYS(""));
    OPEN_GROUP(.threads = 2, .quota = 1, .ports = {origin->port});
    const unsigned hosts[] = {0, host_on_another_thread()};
    for (unsigned turn = 0; turn < 10; turn++) {
        expect_body(
            await(START(host_request(origin->transport, hosts[turn % 2], origin->port, "/"))), "");
    }
    ck_assert_uint_eq(origin->connections, 10);
}
END_TEST

static hf_status keep_two_open(void *context, hf_client *member) {
    return hf_client_keep_open(member, context, NULL, 2);
}

START_TEST(kept_connections_give_way_to_calls) {
    const server *const kept = SERVE(PLAIN, ALWAYS(""));
    server *const holder = SERVE(PLAIN, HELD);
    OPEN_GROUP(.threads = 4, .quota = 3, .ports = {holder->port}, .setup = keep_two_open,
               .context = GET(kept->url));
    SLEEP_UNTIL(kept->connections >= 3);
    expect_slots(holder, 3);
}
END_TEST

static hf_status warm_up(void *context, hf_client *member) {
    hf_reply *reply = NULL;
    const hf_status status = hf_fetch(member, context, NULL, &reply);
    hf_reply_free(reply);
    return status;
}

START_TEST(connections_made_during_setup_count) {
    const server *const origin = SERVE(PLAIN, ALWAYS(""));
    server *const holder = SERVE(PLAIN, HELD);
    OPEN_GROUP(.threads = 3, .quota = 3, .ports = {holder->port}, .setup = warm_up,
               .context = GET(origin->url));
    ck_assert_uint_eq(origin->requests, 3);
    expect_slots(holder, 3);
}
END_TEST

/* The other thread has as many connections as this one, so an even share does not help it. */
START_TEST(an_idle_connection_goes_to_a_thread_that_has_one_already) {
    const server *const origin = SERVE(PLAIN, ALWAYS(""));
    const server *const silent = SERVE(PLAIN, SILENT);
    OPEN_GROUP(.threads = 2, .quota = 2, .ports = {origin->port, silent->port});
    const unsigned other = host_on_another_thread();
    await_phase(START(host_request(PLAIN, other, silent->port, "/")), HF_CALL_AWAITING);
    expect_body(await(START(host_request(PLAIN, 0, origin->port, "/"))), "");
    expect_body(await(START(host_request(PLAIN, other, origin->port, "/"))), "");
}
END_TEST

enum {
    TURNS = 4,
    MOST_CALLS = 100000,
};

typedef struct glutton {
    const hf_request *request;
    unsigned served;
} glutton;

static atomic_uint sated;
static atomic_uint calls;

static void ask_for_more(void *context, const hf_reply *reply) {
    glutton *const self = context;
    if (reply != NULL) {
        REQUIRE(reply->status == 200);
        sated += ++self->served == TURNS;
    }
    if (sated < HOSTS) {
        REQUIRE(calls++ < MOST_CALLS);
        const hf_call_options options = HF_CALL_OPTIONS(.on_done = ask_for_more, .context = self);
        REQUIRE(hf_group_submit(group, self->request, &options, NULL) == HF_OK);
    }
}

/* Every host always has a call waiting, until all have had their turns. */
START_TEST(no_thread_starves_with_a_quota_of_one) {
    const nginx site = nginx_start("");
    OPEN_GROUP(.threads = HF_MAX_THREADS, .quota = 1, .ports = {site.plain});
    glutton gluttons[HOSTS];
    for (unsigned host = 0; host < HOSTS; host++) {
        gluttons[host] = (glutton){host_request(PLAIN, host, site.plain, "/hello"), 0};
        ask_for_more(&gluttons[host], NULL);
        ask_for_more(&gluttons[host], NULL);
    }
    expect_ok(hf_group_wait(group));
    for (unsigned host = 0; host < HOSTS; host++) {
        ck_assert_uint_ge(gluttons[host].served, TURNS);
    }
}
END_TEST

static void close_stream(job *done) {
    hf_stream_close(done->reply->stream);
}

START_TEST(no_way_of_ending_loses_a_slot) {
    server *const holder = SERVE(PLAIN, HELD);
    const server *const faulty =
        SERVE(PLAIN, SCRIPT(READ, RESET), SCRIPT(READ, SEND("nonsense\r\n\r\n")),
              SCRIPT(READ, SEND("HTTP/1.1 101 \r\nConnection: upgrade\r\nUpgrade: a\r\n\r\n")),
              SCRIPT(SEND("not TLS either\r\n\r\n")));
    const uint16_t refusing = refusing_port("127.0.0.1", 0);
    const uint16_t unreachable = black_hole_at("127.0.0.1", 0).port;
    OPEN_GROUP(.threads = 4, .quota = 2, .ports = {holder->port, faulty->port, refusing});

    expect_error(await(START(host_request(PLAIN, 0, faulty->port, "/"))), HF_ERROR_IO, "");
    expect_error(await(START(host_request(PLAIN, 1, faulty->port, "/"))), HF_ERROR_PROTOCOL, "");
    hf_request *const upgrade = host_request(PLAIN, 2, faulty->port, "/");
    expect_ok(hf_request_add_field(upgrade, hf_string("Upgrade"), hf_string("a")));
    expect_body(await(start_job(upgrade, HF_CALL_OPTIONS(), close_stream, NULL)), "");
    expect_error(await(START(host_request(TLS, 3, faulty->port, "/"))), HF_ERROR_TLS, "");
    for (unsigned host = 0; host < 8; host++) {
        expect_error(await(START(host_request(PLAIN, host, refusing, "/"))), HF_ERROR_CONNECT, "");
    }
    expect_error(await(START(GET(holder->url), .public_only = true)), HF_ERROR_POLICY, "");

    /* These two take both slots. Those that wait are cancelled, and leave their threads asking. */
    const job *const connecting = START(GET(format("http://127.0.0.1:%u/", unreachable)));
    const job *const resolving = START(GET("http://unanswered.test/"));
    await_phase(connecting, HF_CALL_CONNECTING);
    await_phase(resolving, HF_CALL_RESOLVING);
    for (unsigned host = 0; host < 8; host++) {
        const job *const waiting = START(host_request(PLAIN, host, holder->port, "/"));
        await_phase(waiting, HF_CALL_ACQUIRING);
        hf_group_cancel(group, waiting->handle);
        expect_error(await(waiting), HF_ERROR_CANCELLED, "");
    }
    hf_group_cancel(group, connecting->handle);
    hf_group_cancel(group, resolving->handle);
    expect_ok(hf_group_wait(group));
    expect_slots(holder, 2);
}
END_TEST

typedef enum errand {
    ERRAND_SMALL,
    ERRAND_SECURE,
    ERRAND_STREAMED,
    ERRAND_REDIRECTED,
    ERRAND_DROPPED,
    ERRANDS,
} errand;

enum {
    STRESS_HOSTS = 12,
    STRESS_THREADS = 4,
    BATCHES = 25,
    BATCH = 8,
    STREAMED_SIZE = 100 * KIB,
};

static const hf_request *errands[ERRANDS][STRESS_HOSTS];

static unsigned draw(uint64_t *seed, unsigned bound) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (unsigned)(*seed >> 33) % bound;
}

static bool resume_unless_done(const job *const jobs[BATCH]) {
    bool all_done = true;
    for (size_t index = 0; index < BATCH; index++) {
        hf_progress progress;
        if (hf_group_progress(group, jobs[index]->handle, &progress)) {
            REQUIRE(progress.body_bytes_delivered <= STREAMED_SIZE);
            hf_group_resume(group, jobs[index]->handle);
        }
        all_done &= jobs[index]->done;
    }
    return all_done;
}

static void check_errand(const job *done, errand kind, bool cancelled) {
    const hf_reply *const reply = done->reply;
    if (reply->error == HF_ERROR_CANCELLED) {
        REQUIRE(cancelled);
    } else if (kind == ERRAND_DROPPED) {
        REQUIRE(reply->error == HF_ERROR_TRUNCATED);
    } else {
        REQUIRE(reply->error == HF_ERROR_NONE && reply->status == 200);
        REQUIRE(kind == ERRAND_STREAMED ? done->streamed == STREAMED_SIZE
                                        : reply->body.size == strlen("hello world\n"));
    }
}

static void run_batch(uint64_t *seed) {
    const job *jobs[BATCH];
    errand kinds[BATCH];
    bool cancelled[BATCH];
    hf_token token = {0};
    for (size_t index = 0; index < BATCH; index++) {
        kinds[index] = (errand)draw(seed, ERRANDS);
        cancelled[index] = draw(seed, 8) == 0;
        jobs[index] =
            START(errands[kinds[index]][draw(seed, STRESS_HOSTS)],
                  .token = cancelled[index] ? &token : NULL,
                  .on_body = kinds[index] == ERRAND_STREAMED ? pause_on_each_piece : NULL);
    }
    for (unsigned naps = draw(seed, 8); naps > 0; naps--) {
        sleep_briefly();
    }
    const unsigned chosen = draw(seed, BATCH);
    cancelled[chosen] = true;
    hf_group_cancel(group, jobs[chosen]->handle);
    hf_group_cancel_token(group, &token);
    SLEEP_UNTIL(resume_unless_done(jobs));
    for (size_t index = 0; index < BATCH; index++) {
        check_errand(jobs[index], kinds[index], cancelled[index]);
    }
}

static void *run_batches(void *seed) {
    for (unsigned batch = 0; batch < BATCHES; batch++) {
        run_batch(seed);
    }
    return NULL;
}

static void prepare_errands(const nginx *site) {
    FILE *const file = fopen(format("%s/large", site->root), "we");
    REQUIRE(file != NULL && fwrite(pattern(STREAMED_SIZE).bytes, STREAMED_SIZE, 1, file) == 1);
    REQUIRE(fclose(file) == 0);
    for (unsigned host = 0; host < STRESS_HOSTS; host++) {
        errands[ERRAND_SMALL][host] = host_request(PLAIN, host, site->plain, "/hello");
        errands[ERRAND_SECURE][host] = host_request(TLS, host, site->tls, "/hello");
        errands[ERRAND_STREAMED][host] = host_request(PLAIN, host, site->plain, "/large");
        errands[ERRAND_REDIRECTED][host] = host_request(PLAIN, host, site->plain, "/away");
        errands[ERRAND_DROPPED][host] = host_request(PLAIN, host, site->plain, "/drop");
    }
}

START_TEST(several_threads_submit_cancel_and_resume_at_random) {
    const nginx site =
        nginx_start("location = /drop { return 444; }"
                    "location = /away { return 302 http://127.0.0.1:$server_port/hello; }");
    server *const holder = SERVE(PLAIN, HELD);
    prepare_errands(&site);
    OPEN_GROUP(.threads = 6, .quota = 7, .ports = {site.plain, site.tls, holder->port});
    pthread_t threads[STRESS_THREADS];
    uint64_t seeds[STRESS_THREADS];
    for (size_t index = 0; index < STRESS_THREADS; index++) {
        seeds[index] = index + 1;
        ck_assert_int_eq(pthread_create(&threads[index], NULL, run_batches, &seeds[index]), 0);
    }
    for (size_t index = 0; index < STRESS_THREADS; index++) {
        pthread_join(threads[index], NULL);
    }
    const hf_statistics summed = group_statistics();
    ck_assert_uint_eq(summed.calls_succeeded + summed.calls_failed,
                      (uint64_t)STRESS_THREADS * BATCHES * BATCH);
    ck_assert_uint_eq(summed.calls_active + summed.calls_waiting, 0);
    expect_slots(holder, 7);
}
END_TEST

static void ignore_reply(void *context, const hf_reply *reply) {
    (void)context, (void)reply;
}

/* One of the threads has at least half of the names, and may ask for one every 50 ms. */
START_TEST(the_threads_share_the_bound_on_look_ups) {
    enum {
        NAMES = 16,
    };
    const hf_client_options options =
        HF_CLIENT_OPTIONS(.dns_servers = format("127.0.0.1:%u", port_of(silent_dns)),
                          .max_lookups = 2);
    hf_group *own = NULL;
    expect_ok(hf_group_new(&own, 2, &options, NULL, NULL));
    const uint64_t start = now_ms();
    for (unsigned host = 0; host < NAMES; host++) {
        expect_ok(hf_group_submit(own, host_request(PLAIN, host, 1, "/"),
                                  &HF_CALL_OPTIONS(.on_done = ignore_reply), NULL));
    }
    hf_statistics counts = {0};
    WAIT_WHILE_DOING(counts.lookups == NAMES,
                     (sleep_briefly(), hf_group_statistics(own, &counts, sizeof counts)));
    ck_assert_uint_ge(now_ms() - start, (NAMES / 2 - 1) * UINT64_C(50));
    hf_group_free(own);
}
END_TEST

Suite *test_suite(void) {
    return client_suite("group_quota",
                        TESTS(kept_connections_give_way_to_calls,
                              the_threads_share_the_bound_on_look_ups,
                              connections_made_during_setup_count,
                              an_idle_connection_goes_to_a_thread_that_has_one_already,
                              no_thread_starves_with_a_quota_of_one, no_way_of_ending_loses_a_slot,
                              several_threads_submit_cancel_and_resume_at_random),
                        TESTS(the_server_never_sees_more_than_the_quota,
                              a_sleeping_thread_gives_up_its_idle_connection));
}
