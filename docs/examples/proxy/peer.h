/* One socket, and the bytes that wait on either side of it. Nothing here knows HTTP. */
#ifndef PEER_H
#define PEER_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* An empty buffer holds no memory. */
typedef struct buffer {
    char *memory; /* NULL while `bytes` are in the read buffer that all peers share. */
    char *bytes;
    size_t size;
} buffer;

void buffer_append(buffer *self, const char *bytes, size_t size);
void buffer_drop(buffer *self, size_t size); /* From the front. */

/* Moves what is left into memory of its own, of just that size. */
void buffer_keep(buffer *self);

typedef struct peer {
    struct session *session;
    buffer unread; /* Call buffer_keep on it before another peer receives. */
    buffer unsent;
    int socket;       /* Or -1. */
    uint32_t watched; /* Its events in epoll. */
    bool ended;       /* Nothing more will be received. */
    bool broken;      /* Nothing more will be sent, and its end is not a clean one. */
    bool closing;     /* The end of the stream follows `unsent`. */
} peer;

/* Only starts to connect. A later failure leaves the peer ended and broken. */
bool peer_connect(peer *self, const struct sockaddr_in *address);

void peer_receive(peer *self);
bool peer_send(peer *self); /* Returns whether any bytes went. */

/* Has epoll report input if it is wanted, and room for `unsent`. The event's data is the peer. */
bool peer_watch(peer *self, int epoll, bool wants_input);

/* With a reset if it is broken. The peer can then connect again. */
void peer_close(peer *self);

#endif
