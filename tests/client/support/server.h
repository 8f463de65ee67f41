/*
 * A scripted server, with a thread for each connection. Connection N plays script N, and any later
 * ones play the last script. At a script's end the server reads on until the client closes.
 *
 *     server *const origin = SERVE(TLS, SCRIPT(READ, ANSWER("one"), WAIT, RESET), ALWAYS("two"));
 */
#ifndef TESTS_CLIENT_SUPPORT_SERVER_H
#define TESTS_CLIENT_SUPPORT_SERVER_H

#include "tests/client/support/peer.h"

#include <stdatomic.h>

typedef enum transport {
    PLAIN,
    TLS,
    TRANSPORTS,
} transport;

typedef enum action {
    ACTION_END,
    ACTION_READ_HEAD,
    ACTION_READ_BODY,
    ACTION_QUEUE,
    ACTION_QUEUE_PATTERN,
    ACTION_QUEUE_ANSWER,
    ACTION_QUEUE_CHATTER,
    ACTION_FLUSH,
    ACTION_SEND_URGENT,
    ACTION_WAIT,
    ACTION_CLOSE_NOTIFY,
    ACTION_SHUT_DOWN,
    ACTION_RESET,
    ACTION_REPEAT,
} action;

typedef struct step {
    action action;
    const char *text;
    size_t size;
} step;

/* clang-format off */
#define READ_HEAD           {ACTION_READ_HEAD, NULL, 0}
#define READ_BODY           {ACTION_READ_BODY, NULL, 0}
#define READ                READ_HEAD, READ_BODY
/* What is queued goes out in one write, at the next flush. */
#define QUEUE(text)         {ACTION_QUEUE, text, 0}
#define QUEUE_CHATTER(size) {ACTION_QUEUE_CHATTER, NULL, size}
#define FLUSH_ONLY(size)    {ACTION_FLUSH, NULL, size}
#define FLUSH               FLUSH_ONLY(SIZE_MAX)
#define SEND(text)          QUEUE(text), FLUSH
#define SEND_PATTERN(size)  {ACTION_QUEUE_PATTERN, NULL, size}, FLUSH
/* A 200 with this body; or, if it is NULL, with the request's target. */
#define QUEUE_ANSWER(body)  {ACTION_QUEUE_ANSWER, body, 0}
#define ANSWER(body)        QUEUE_ANSWER(body), FLUSH
/* One byte, as urgent data, which the client's kernel takes out of the stream. */
#define SEND_URGENT         {ACTION_SEND_URGENT, NULL, 0}
/* Until a server_release, each of which lets one connection go on. */
#define WAIT                {ACTION_WAIT, NULL, 0}
#define CLOSE_NOTIFY        {ACTION_CLOSE_NOTIFY, NULL, 0}, FLUSH
#define CUT                 {ACTION_SHUT_DOWN, NULL, 0} /* A FIN alone. */
#define CLOSE               CLOSE_NOTIFY, CUT
#define RESET               {ACTION_RESET, NULL, 0}
#define REPEAT              {ACTION_REPEAT, NULL, 0}
#define SCRIPT(...)         (const step[]){__VA_ARGS__, {ACTION_END, NULL, 0}}
/* clang-format on */

#define ALWAYS(body) SCRIPT(READ, ANSWER(body), REPEAT)
#define SILENT SCRIPT(READ)

enum {
    MOST_SCRIPTS = 4,
    MOST_STEPS = 32,
    MOST_CONNECTIONS = 512,
    MOST_RECORDS = 2048,
};

typedef struct server_options {
    transport transport;
    const step *scripts[MOST_SCRIPTS]; /* Copied, but for their text. */
    const char *address;               /* NULL for 127.0.0.1. */
    uint16_t port;                     /* 0 for a free one. */
    const char *certificate;           /* NULL for "server". */
    bool only_tls_1_2;
    bool invites_certificates;
    bool damaged_signature; /* Needs `only_tls_1_2`. */
} server_options;

typedef struct record {
    string head, body, trailers;
    unsigned connection; /* From 0, in the order accepted. */
} record;

typedef struct server {
    transport transport;
    uint16_t port;
    char url[64]; /* With no slash at its end. */
    atomic_uint connections;
    atomic_uint heads;
    atomic_uint requests; /* Read to their end. */
    atomic_uint waiting;  /* Now. */
    atomic_uint ended;    /* The client closed, or the script reset. */
    atomic_uint close_notifies;
    atomic_size_t unread_bytes; /* What came after a script's end. */
    /* In the order of their heads. Read a part only once the counts above show that it is there. */
    record records[MOST_RECORDS];
} server;

/* The server stops when the test ends. */
server *server_start(const server_options *options);
void server_release(server *running, unsigned connections);

#define SERVE(over, ...)                                                                           \
    server_start(&(server_options){.transport = (transport)(over), .scripts = {__VA_ARGS__}})

#endif
