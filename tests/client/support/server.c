#include "tests/client/support/server.h"

#include "tests/client/support/cleanup.h"
#include "tests/client/support/sockets.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct connection {
    struct whole_server *server;
    pthread_t thread;
    peer peer;
    record *request; /* The latest. */
    unsigned number;
    bool closed; /* Under the lock. */
} connection;

typedef struct whole_server {
    server shown; /* First. */
    step scripts[MOST_SCRIPTS][MOST_STEPS];
    size_t script_count;
    peer_tls *tls;
    bool damaged_signature;
    int listener;
    pthread_t acceptor;
    pthread_mutex_t lock;
    sem_t releases;
    connection connections[MOST_CONNECTIONS];
} whole_server;

static bool read_head(connection *link) {
    whole_server *const whole = link->server;
    string head = {0};
    if (!peer_read_head(&link->peer, &head)) {
        return false;
    }
    pthread_mutex_lock(&whole->lock);
    REQUIRE(whole->shown.heads < MOST_RECORDS);
    link->request = &whole->shown.records[whole->shown.heads];
    *link->request = (record){.head = head, .connection = link->number};
    whole->shown.heads++;
    pthread_mutex_unlock(&whole->lock);
    return true;
}

static bool read_body(connection *link) {
    record *const request = link->request;
    REQUIRE(request != NULL);
    const bool whole =
        peer_read_body(&link->peer, request->head.bytes, &request->body, &request->trailers);
    link->server->shown.requests += whole;
    return whole;
}

static void queue_pattern(peer *to, size_t size) {
    char *const bytes = malloc(size);
    REQUIRE(bytes != NULL);
    fill_pattern(bytes, size, 0);
    peer_queue(to, (hf_span){bytes, size});
    free(bytes);
}

static void queue_answer(connection *link, const char *given) {
    REQUIRE(given != NULL || link->request != NULL);
    const char *const body = given != NULL ? given : strchr(link->request->head.bytes, ' ') + 1;
    const int size = (int)strcspn(body, given != NULL ? "" : " ");
    char *answer = NULL;
    REQUIRE(asprintf(&answer, "HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%.*s", size, size,
                     body) > 0);
    peer_queue(&link->peer, (hf_span){answer, strlen(answer)});
    free(answer);
}

static void read_to_end(connection *link) {
    while (peer_receive(&link->peer)) {
    }
    link->server->shown.unread_bytes += link->peer.input.size;
}

/* Returns whether the script goes on. */
static bool perform(connection *link, const step *next) {
    peer *const other = &link->peer;
    switch (next->action) {
    case ACTION_READ_HEAD:
        return read_head(link);
    case ACTION_READ_BODY:
        return read_body(link);
    case ACTION_QUEUE:
        peer_queue(other, (hf_span){next->text, strlen(next->text)});
        return true;
    case ACTION_QUEUE_PATTERN:
        queue_pattern(other, next->size);
        return true;
    case ACTION_QUEUE_ANSWER:
        queue_answer(link, next->text);
        return true;
    case ACTION_FLUSH:
        return peer_flush(other, next->size);
    case ACTION_SEND_URGENT:
        return send(other->socket, "!", 1, MSG_OOB | MSG_NOSIGNAL) == 1;
    case ACTION_WAIT:
        link->server->shown.waiting++;
        REQUIRE(sem_wait(&link->server->releases) == 0);
        link->server->shown.waiting--;
        return true;
    case ACTION_QUEUE_CHATTER:
        peer_queue_chatter(other, next->size);
        return true;
    case ACTION_CLOSE_NOTIFY:
        peer_queue_close_notify(other);
        return true;
    case ACTION_SHUT_DOWN:
        return shutdown(other->socket, SHUT_WR) == 0;
    case ACTION_RESET:
        prepare_reset(other->socket);
        return false;
    case ACTION_REPEAT:
        return true;
    case ACTION_END:
        read_to_end(link);
    }
    return false;
}

static void *play(void *context) {
    connection *const link = context;
    whole_server *const whole = link->server;
    const step *const script =
        whole->scripts[link->number < whole->script_count ? link->number : whole->script_count - 1];
    if (whole->tls == NULL || peer_shake_hands(&link->peer, whole->tls)) {
        for (const step *next = script; perform(link, next);) {
            next = next->action == ACTION_REPEAT ? script : next + 1;
        }
    }
    peer_free(&link->peer);
    pthread_mutex_lock(&whole->lock);
    close(link->peer.socket);
    link->closed = true;
    pthread_mutex_unlock(&whole->lock);
    whole->shown.close_notifies += link->peer.heard_close_notify;
    whole->shown.ended++;
    return NULL;
}

static void *accept_all(void *context) {
    whole_server *const whole = context;
    for (int socket = 0; (socket = accept4(whole->listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        const unsigned number = whole->shown.connections++;
        REQUIRE(number < MOST_CONNECTIONS);
        connection *const link = &whole->connections[number];
        *link = (connection){.server = whole, .peer = {.socket = socket}, .number = number};
        link->peer.damages_signature = whole->damaged_signature;
        REQUIRE(pthread_create(&link->thread, NULL, play, link) == 0);
    }
    REQUIRE(errno == EINVAL); /* The listener was shut down. */
    return NULL;
}

static void stop(void *context) {
    whole_server *const whole = context;
    shutdown(whole->listener, SHUT_RDWR);
    pthread_join(whole->acceptor, NULL);
    pthread_mutex_lock(&whole->lock);
    for (unsigned index = 0; index < whole->shown.connections; index++) {
        if (!whole->connections[index].closed) {
            shutdown(whole->connections[index].peer.socket, SHUT_RDWR);
        }
    }
    pthread_mutex_unlock(&whole->lock);
    server_release(&whole->shown, whole->shown.connections * MOST_STEPS + MOST_RECORDS);
    for (unsigned index = 0; index < whole->shown.connections; index++) {
        pthread_join(whole->connections[index].thread, NULL);
    }
    for (unsigned index = 0; index < whole->shown.heads; index++) {
        free(whole->shown.records[index].head.bytes);
        free(whole->shown.records[index].body.bytes);
        free(whole->shown.records[index].trailers.bytes);
    }
    close(whole->listener);
    peer_tls_free(whole->tls);
    free(whole);
}

static void copy_scripts(whole_server *whole, const step *const scripts[MOST_SCRIPTS]) {
    for (size_t script = 0; script < MOST_SCRIPTS && scripts[script] != NULL; script++) {
        for (size_t index = 0; scripts[script][index].action != ACTION_END; index++) {
            REQUIRE(index + 1 < MOST_STEPS);
            whole->scripts[script][index] = scripts[script][index];
        }
        whole->script_count++;
    }
    REQUIRE(whole->script_count > 0);
}

server *server_start(const server_options *options) {
    whole_server *const whole = calloc(1, sizeof *whole);
    REQUIRE(whole != NULL);
    copy_scripts(whole, options->scripts);
    whole->damaged_signature = options->damaged_signature;
    if (options->transport == TLS) {
        whole->tls = peer_tls_new(options->certificate != NULL ? options->certificate : "server",
                                  options->only_tls_1_2);
        if (options->invites_certificates) {
            peer_tls_invite_certificates(whole->tls);
        }
    }
    const char *const address = options->address != NULL ? options->address : "127.0.0.1";
    const int on = 1;
    whole->listener = bound_socket(SOCK_STREAM, address, options->port);
    REQUIRE(setsockopt(whole->listener, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on) == 0);
    REQUIRE(listen(whole->listener, MOST_CONNECTIONS) == 0);

    server *const shown = &whole->shown;
    const bool ipv6 = strchr(address, ':') != NULL;
    shown->transport = options->transport;
    shown->port = port_of(whole->listener);
    snprintf(shown->url, sizeof shown->url, "%s://%s%s%s:%u", whole->tls != NULL ? "https" : "http",
             ipv6 ? "[" : "", address, ipv6 ? "]" : "", shown->port);
    REQUIRE(pthread_mutex_init(&whole->lock, NULL) == 0 && sem_init(&whole->releases, 0, 0) == 0);
    REQUIRE(pthread_create(&whole->acceptor, NULL, accept_all, whole) == 0);
    at_test_end(stop, whole);
    return shown;
}

void server_release(server *running, unsigned connections) {
    while (connections-- > 0) {
        sem_post(&((whole_server *)running)->releases);
    }
}
