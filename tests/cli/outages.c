// Usage: outages SEED PORT_FILE
// Plays a resolver and some servers, each of which fails once, for under two seconds, at a time
// that the seed chooses. Seed 0 has every server refuse for the first second, and the resolver deny
// every name for the first two. Meanwhile it writes a list to standard output, over three seconds.
// Each URL ends in its true verdict. The resolver's port goes to PORT_FILE.
#include "client/cli/clock.h"
#include "tests/client/support/dns.h"
#include "tests/support/random.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum {
    SERVERS = 8, // The first never fails, and the last never listens.
    RESOLVER = SERVERS,
    URLS = 900,
    LIST_MS = 3000,
    NO_SUCH_NAME = 3,
};

typedef enum {
    REFUSING, // For the resolver: "no such name".
    ERRING,   // 503, or a server failure
    MUTE,     // It hangs up, or drops the query.
    SOUND,
} health;

typedef struct {
    uint64_t from, until;
    health failure;
    uint16_t port;
    bool listens;
} service;

static service services[SERVERS + 1];
static struct pollfd sockets[SERVERS + 1];

void give_up(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: not %s\n", file, line, condition);
    exit(1);
}

// A port that is asked for by number stays ours while we do not listen.
static void open_service(size_t index) {
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    sockets[index] = (struct pollfd){.fd = -1, .events = POLLIN};
    for (int round = 0; round < 2; round++) {
        close(sockets[index].fd);
        const int opened = socket(AF_INET, index == RESOLVER ? SOCK_DGRAM : SOCK_STREAM, 0);
        REQUIRE(opened >= 0);
        setsockopt(opened, SOL_SOCKET, SO_REUSEADDR, &(int){index != RESOLVER}, sizeof(int));
        REQUIRE(bind(opened, (struct sockaddr *)&address, size) == 0);
        REQUIRE(getsockname(opened, (struct sockaddr *)&address, &size) == 0);
        sockets[index].fd = opened;
    }
    services[index].port = ntohs(address.sin_port);
}

static void write_url(uint64_t *seed) {
    const size_t server = random_below(seed, SERVERS);
    const bool name_is_gone = random_below(seed, 6) == 0;
    const bool page_is_gone = random_below(seed, 4) == 0;
    if (random_below(seed, 4) == 0) {
        printf("http://127.0.0.1:%u/to/", services[0].port);
    }
    printf("http://%s-%zu.test:%u/%d?%s\n", name_is_gone ? "gone" : "here", random_below(seed, 12),
           services[server].port, page_is_gone ? 404 : 200,
           name_is_gone || page_is_gone || server == SERVERS - 1 ? "dead" : "alive");
}

static void answer_query(health state) {
    const dns_query query = take_query(sockets[RESOLVER].fd);
    const bool known = state == SOUND && memmem(query.bytes, query.size, "here-", 5) != NULL;
    const uint8_t failure = state == ERRING ? DNS_SERVER_FAILURE : NO_SUCH_NAME;
    if (state != MUTE) {
        reflect(sockets[RESOLVER].fd,
                known && query.type == DNS_A ? with_loopback_answer(query) : query, 0,
                known ? 0 : failure);
    }
}

static void answer_request(int listener, health state) {
    const int connection = accept(listener, NULL, NULL);
    char head[2048] = "";
    if (read(connection, head, sizeof head - 1) > 0 && state != MUTE) {
        const char *const path = head + strcspn(head, "/");
        const bool moves = strncmp(path, "/to/", 4) == 0;
        const char *const status = moves ? "302" : path + 1;
        dprintf(connection, "HTTP/1.1 %.3s \r\nLocation: %.*s\r\nConnection: close\r\n\r\n",
                state == ERRING ? "503" : status, moves ? (int)strcspn(path + 4, " ") : 0,
                path + 4);
    }
    close(connection);
}

static health health_of(size_t index, uint64_t time) {
    const service *const asked = &services[index];
    return time >= asked->from && time < asked->until ? asked->failure : SOUND;
}

static void serve(uint64_t start) {
    for (size_t index = 0; index < SERVERS; index++) {
        const bool listens = health_of(index, now_ms() - start) != REFUSING;
        const int socket = sockets[index].fd;
        REQUIRE(listens == services[index].listens ||
                (listens ? listen(socket, SOMAXCONN) : shutdown(socket, SHUT_RD)) == 0);
        services[index].listens = listens;
    }
    poll(sockets, SERVERS + 1, 0);
    bool busy = false;
    for (size_t index = 0; index <= SERVERS; index++) {
        if (sockets[index].revents == POLLIN) {
            const health state = health_of(index, now_ms() - start);
            index == RESOLVER ? answer_query(state) : answer_request(sockets[index].fd, state);
            busy = true;
        }
    }
    poll(NULL, 0, busy ? 0 : 2);
}

int main(int count, char **arguments) {
    REQUIRE(count == 3);
    uint64_t seed = strtoull(arguments[1], NULL, 10);
    const bool at_start = seed == 0;
    for (size_t index = 0; index <= SERVERS; index++) {
        open_service(index);
        service *const failing = &services[index];
        failing->from = at_start ? 0 : random_below(&seed, LIST_MS + 3000);
        const uint64_t first_ms = index == RESOLVER ? 2000 : 1000;
        failing->until = failing->from + (at_start ? first_ms : random_between(&seed, 1, 1999));
        failing->failure = at_start ? REFUSING : (health)random_below(&seed, SOUND);
    }
    services[0].until = 0;
    services[SERVERS - 1] = (service){0, UINT64_MAX, REFUSING, services[SERVERS - 1].port, false};
    FILE *const port_file = fopen(arguments[2], "w");
    REQUIRE(port_file != NULL);
    fprintf(port_file, "%u\n", services[RESOLVER].port);
    fclose(port_file);

    const uint64_t start = now_ms();
    for (uint64_t written = 0;; serve(start)) {
        while (written < URLS && written * LIST_MS / URLS <= now_ms() - start) {
            write_url(&seed);
            ++written < URLS ? fflush(stdout) : fclose(stdout);
        }
    }
}
