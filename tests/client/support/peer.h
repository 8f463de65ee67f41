/* A server's end of one connection, plain or TLS, with calls that block. It shares no code with the
 * client. Functions that return bool give false once the connection has ended. */
#ifndef TESTS_CLIENT_SUPPORT_PEER_H
#define TESTS_CLIENT_SUPPORT_PEER_H

#include "tests/client/support/basics.h"

typedef struct peer_tls peer_tls;

/* Start from {.socket = ACCEPTED}. */
typedef struct peer {
    int socket;
    struct ssl_st *ssl;
    string input;  /* Decrypted, and not yet taken. */
    string output; /* Encrypted, and not yet sent. */
    bool heard_close_notify;
    bool damages_signature;
} peer;

/* peer_tls.c. `certificate` is a name from tests/support/make-certificates. */
peer_tls *peer_tls_new(const char *certificate, bool only_tls_1_2);
/* With no session id context, OpenSSL then fails each handshake that offers one of its sessions. */
void peer_tls_invite_certificates(peer_tls *tls);
void peer_tls_free(peer_tls *tls);
bool peer_shake_hands(peer *from, peer_tls *tls);
bool peer_receive(peer *from);                /* Adds to `input`. */
void peer_queue(peer *to, hf_span bytes);     /* Adds to `output`, in records of their own. */
void peer_queue_close_notify(peer *to);       /* Nothing, if plain. */
bool peer_flush(peer *to, size_t most_bytes); /* One write, from the front of `output`. */
void peer_free(peer *ended);                  /* Leaves the socket open. */
/* At least `size` bytes of TLS 1.3 records that hold no data. */
void peer_queue_chatter(peer *to, size_t size);
/* Puts an error in this thread's queue, as a careless user of the TLS library would. */
void leave_tls_error(void);

/* peer_request.c. Each appends what it reads. */
bool peer_read_head(peer *from, string *head);
/* Without the chunks' framing. `trailers` gets their lines, but not the empty one. */
bool peer_read_body(peer *from, const char *head, string *body, string *trailers);

#endif
