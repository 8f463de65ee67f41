/*
 * Usage: reverse_proxy PORT BACK_END_PORT [PATIENCE_MS]
 * A reverse proxy on 127.0.0.1, for Linux. With PORT 0 it picks a port. This file is its loop.
 */
#include "session.h"

#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <time.h>
#include <unistd.h>

enum {
    DEFAULT_PATIENCE_MS = 30000,
    SWEEP_MS = 100,
    EVENTS = 64,
};

static uint64_t now_ms(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

static void accept_clients(proxy *self, int listener) {
    for (int client = 0; (client = accept(listener, NULL, NULL)) >= 0;) {
        session *const made = malloc(sizeof *made);
        if (made == NULL) {
            close(client);
            return;
        }
        session_start(made, self, client);
        self->sessions = made;
    }
}

/* Sessions are freed only here, so that no event in a batch can point to a freed one. */
static void sweep(proxy *self) {
    for (session **link = &self->sessions; *link != NULL;) {
        session *const current = *link;
        if (current->client.socket >= 0 && current->deadline_ms <= self->now_ms) {
            session_expire(current);
        }
        if (current->client.socket >= 0) {
            link = &current->next;
        } else {
            *link = current->next;
            free(current);
        }
    }
}

static void serve(proxy *self, int listener) {
    for (uint64_t swept_ms = 0;;) {
        struct epoll_event events[EVENTS];
        const int count = epoll_wait(self->epoll, events, EVENTS, SWEEP_MS);
        self->now_ms = now_ms();
        for (int index = 0; index < count; index++) {
            peer *const ready = events[index].data.ptr;
            if (ready == NULL) {
                accept_clients(self, listener);
            } else if (ready->socket >= 0) {
                if (ready->watched & EPOLLIN) {
                    peer_receive(ready);
                }
                session_advance(ready->session);
            }
        }
        if (self->now_ms - swept_ms >= SWEEP_MS) {
            swept_ms = self->now_ms;
            sweep(self);
            accept_clients(self, listener); /* Any that were left for want of descriptors. */
        }
    }
}

static struct sockaddr_in loopback(uint64_t port) {
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)port),
                                .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

static bool read_number(const char *text, uint64_t most, uint64_t *number) {
    char *end = NULL;
    *number = strtoull(text, &end, 10);
    return end != text && *end == '\0' && *number <= most;
}

int main(int count, char **arguments) {
    uint64_t port = 0;
    uint64_t back_end_port = 0;
    proxy self = {.default_host = "localhost", .patience_ms = DEFAULT_PATIENCE_MS};
    if (count < 3 || count > 4 || !read_number(arguments[1], UINT16_MAX, &port) ||
        !read_number(arguments[2], UINT16_MAX, &back_end_port) ||
        (count == 4 && !read_number(arguments[3], UINT32_MAX, &self.patience_ms))) {
        fputs("Usage: reverse_proxy PORT BACK_END_PORT [PATIENCE_MS]\n", stderr);
        return 2;
    }
    self.back_end = loopback(back_end_port);
    self.epoll = epoll_create1(0);

    struct sockaddr_in address = loopback(port);
    socklen_t size = sizeof address;
    const int listener = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    struct epoll_event arrivals = {.events = EPOLLIN | EPOLLET};
    if (self.epoll < 0 || listener < 0 ||
        setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) ||
        setsockopt(listener, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) || /* Inherited. */
        bind(listener, (struct sockaddr *)&address, size) || listen(listener, SOMAXCONN) ||
        getsockname(listener, (struct sockaddr *)&address, &size) ||
        epoll_ctl(self.epoll, EPOLL_CTL_ADD, listener, &arrivals)) {
        perror("reverse_proxy");
        return 1;
    }
    fprintf(stderr, "listening on %d\n", ntohs(address.sin_port));
    serve(&self, listener);
}
