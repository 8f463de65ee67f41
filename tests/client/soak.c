/*
 * soak REQUESTS SEED: calls to a server that closes, resets and stalls. Each must complete once, as
 * its plan says and with the right body. Between rounds, memory and descriptors must be flat.
 */
#include "tests/client/support/chaos.h"
#include "tests/client/support/sockets.h"

#include <hardframe_client.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>

enum {
    AT_ONCE = 96,
    CONNECTIONS = 32, /* For each transport, so that some calls wait. */
    ROUNDS = 10,
    STALL_MS = 20,
    /* For what varies: the buffers of spare calls and the allocator's caches; and an origin's 64
     * sessions, which in OpenSSL each hold a parsed certificate. */
    HEAP_SLACK = (128 + 64 * 3) * KIB,
};

static struct {
    hf_client *client;
    chaos server;
    uint64_t seed;
    uint64_t submitted, completed, round_end;
    uint8_t *completions;
    uint64_t outcomes[HF_ERROR_RESOURCES + 1];
} soak;

static bool is_post(uint64_t number) {
    return number % 5 == 0;
}

static transport transport_of(uint64_t number) {
    return number % 7 == 0 ? TLS : PLAIN;
}

/* Returns what is wrong, or NULL. */
static const char *judge(uint64_t number, const hf_reply *reply) {
    const chaos_plan plan = chaos_plan_for(soak.seed, number);
    if (soak.server.arrivals[number] > (is_post(number) ? 1 : 2)) {
        return "it was sent too often";
    }
    if (reply->error == HF_ERROR_NONE) {
        const bool right = reply->status == 200 && reply->body.size == plan.body_size &&
                           is_pattern(reply->body, plan.body_offset);
        return right && plan.whole ? NULL : "its body is wrong, or was never finished";
    }
    const bool broken = reply->error == HF_ERROR_TRUNCATED || reply->error == HF_ERROR_IO;
    const bool lost_race =
        broken && is_post(number) && reply->progress.reused && soak.server.arrivals[number] == 0;
    /* A reset discards what the server's kernel had yet to send. */
    const bool may_break = !plan.whole || plan.ending == CHAOS_RESETS;
    const bool planned =
        plan.ending == CHAOS_STALLS ? reply->error == HF_ERROR_TIMEOUT_STALL : broken && may_break;
    return planned || lost_race ? NULL : "it should not have failed so";
}

static void submit_more(void);

static void on_done(void *context, const hf_reply *reply) {
    uint8_t *const completions = context;
    const uint64_t number = (uint64_t)(completions - soak.completions);
    const char *const wrong = ++*completions > 1 ? "it completed twice" : judge(number, reply);
    if (wrong != NULL) {
        fprintf(stderr, "soak: seed %" PRIu64 ", request %" PRIu64 ": %s. Its error is %s. %s\n",
                soak.seed, number, wrong, hf_error_name(reply->error), reply->message);
        abort();
    }
    soak.outcomes[reply->error]++;
    soak.completed++;
    submit_more();
}

static void submit(uint64_t number) {
    const transport over = transport_of(number);
    char url[64];
    snprintf(url, sizeof url, "%s://127.0.0.1:%u/%" PRIu64, over == TLS ? "https" : "http",
             soak.server.ports[over], number);
    /* Only a planned stall has a short deadline, so that a busy machine changes no outcome. */
    const bool stalls = chaos_plan_for(soak.seed, number).ending == CHAOS_STALLS;
    const hf_call_options options =
        HF_CALL_OPTIONS(.on_done = on_done, .context = &soak.completions[number],
                        .stall_timeout_ms = stalls ? STALL_MS : PATIENCE_MS);
    hf_request *request = NULL;
    REQUIRE(hf_request_new(&request, hf_string(is_post(number) ? "POST" : "GET"), hf_string(url)) ==
            HF_OK);
    REQUIRE(!is_post(number) || hf_request_copy_body(request, hf_string(url)) == HF_OK);
    REQUIRE(hf_submit(soak.client, request, &options, NULL) == HF_OK);
    hf_request_free(request);
}

static void submit_more(void) {
    while (soak.submitted < soak.round_end && soak.submitted - soak.completed < AT_ONCE) {
        submit(soak.submitted++);
    }
}

static void run_round(uint64_t end) {
    soak.round_end = end;
    submit_more();
    for (uint64_t seen = 0, limit = now_ms() + PATIENCE_MS; soak.completed < end;) {
        REQUIRE(hf_client_process(soak.client, PATIENCE_MS) == HF_OK);
        REQUIRE(now_ms() < limit); /* Or a completion is lost. */
        limit = soak.completed > seen ? now_ms() + PATIENCE_MS : limit;
        seen = soak.completed;
    }
    hf_client_close_idle(soak.client);
    REQUIRE(hf_client_process(soak.client, 0) == HF_OK);
}

static void open_client(void) {
    char ca_file[PATH_MAX];
    char dns[32];
    snprintf(ca_file, sizeof ca_file, "%s/certificates/ca.pem", build_folder());
    snprintf(dns, sizeof dns, "127.0.0.1:%u", port_of(bound_socket(SOCK_DGRAM, "127.0.0.1", 0)));
    const hf_client_options options =
        HF_CLIENT_OPTIONS(.ca_file = ca_file, .dns_servers = dns,
                          .max_connections_per_origin = CONNECTIONS,
                          .total_timeout_ms = HF_UNLIMITED, .acquire_timeout_ms = HF_UNLIMITED,
                          .connect_timeout_ms = HF_UNLIMITED, .handshake_timeout_ms = HF_UNLIMITED);
    REQUIRE(hf_client_new(&soak.client, &options) == HF_OK);
}

static void report(void) {
    hf_statistics counted;
    hf_client_statistics(soak.client, &counted, sizeof counted);
    printf("soak: %" PRIu64 " requests on %" PRIu64 " connections, %" PRIu64 " retried. Errors:",
           soak.completed, counted.connections_made, counted.stale_retries);
    for (size_t error = 0; error < COUNT_OF(soak.outcomes); error++) {
        if (soak.outcomes[error] > 0) {
            printf(" %s %" PRIu64, hf_error_name((hf_error)error), soak.outcomes[error]);
        }
    }
    putchar('\n');
    REQUIRE(counted.calls_succeeded + counted.calls_failed == soak.completed);
    /* The server did misbehave in each way. */
    REQUIRE(counted.stale_retries > 0 && soak.outcomes[HF_ERROR_TRUNCATED] > 0 &&
            soak.outcomes[HF_ERROR_IO] > 0 && soak.outcomes[HF_ERROR_TIMEOUT_STALL] > 0);
}

int main(int argc, char **argv) {
    const uint64_t count = argc == 3 ? strtoull(argv[1], NULL, 10) : 0;
    if (count < 10000) {
        fputs("Usage: soak REQUESTS SEED, with at least 10000 requests\n", stderr);
        return EXIT_FAILURE;
    }
    setvbuf(stdout, NULL, _IONBF, 0);
    soak.seed = strtoull(argv[2], NULL, 10);
    soak.server = chaos_start(soak.seed, count);
    soak.completions = calloc(count, 1);
    REQUIRE(soak.completions != NULL);
    open_client();

    const size_t descriptors = descriptors_in_use();
    size_t heap[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        run_round(count * (round + 1) / ROUNDS);
        REQUIRE(descriptors_in_use() == descriptors);
        heap[round] = heap_in_use() - count;
    }
    report();
    printf("soak: after each round, %zu descriptors and these KiB of heap:", descriptors);
    for (size_t round = 0; round < ROUNDS; round++) {
        printf(" %zu", heap[round] / KIB);
    }
    putchar('\n');
    for (size_t round = 0; round < ROUNDS; round++) {
        REQUIRE(heap[round] <= heap[0] + HEAP_SLACK);
    }
    hf_client_free(soak.client);
    chaos_stop(&soak.server);
    free(soak.completions);
    return EXIT_SUCCESS;
}
