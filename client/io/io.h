/* The real world: epoll, TCP, TLS and c-ares. */
#ifndef CLIENT_IO_IO_H
#define CLIENT_IO_IO_H

#include "client/base/memory.h"
#include "client/loop/world.h"

typedef struct hf_tls hf_tls;
typedef struct hf_tls_link hf_tls_link;

typedef struct hf_system {
    hf_world world; /* First. Its descriptor is the epoll. */
    int waker;
    int timer;
    int reserve; /* Held for reading the system's store; or -1. */
    uint64_t timer_due;
    struct ares_channeldata *resolver;
    hf_link unhedged;   /* Look-ups, oldest first. */
    uint64_t shortages; /* Times that the resolver lacked a descriptor, and the latest errno. */
    int shortage_error;
    hf_tls *tls;
    bool asking; /* Inside ares_getaddrinfo. */
    bool uses_store;
} hf_system;

/* Registered once, edge-triggered. The flags remember the edges, which spares the system call that
 * would only say EAGAIN. */
typedef struct hf_tcp {
    hf_socket socket; /* First. */
    hf_system *system;
    hf_tls_link *tls; /* NULL until a handshake starts. */
    int descriptor;
    int write_error;
    uint32_t batch; /* As the kernel was last told. */
    bool readable;
    bool writable;
    bool hung_up; /* An end or an error is waiting behind any data. */
    bool urgent;  /* Urgent data has come. A read stops short at it. */
} hf_tcp;

/* In epoll's data, a pointer is to an hf_tcp. These odd numbers cannot be. */
#define HF_EVENT_OF_WAKER UINT64_MAX
#define HF_EVENT_OF_RESOLVER(descriptor) ((uint64_t)(descriptor) * 2 + 1)

/* tcp.c: as in hf_world, but beneath TLS. */
hf_socket *hf_tcp_connect(hf_world *world, const hf_address *address, uint16_t port, int *error);
hf_io hf_tcp_connected(hf_socket *socket);
void hf_tcp_apply_batch(hf_tcp *tcp);
hf_io hf_tcp_read(hf_tcp *tcp, char *bytes, size_t capacity, size_t *size);
hf_io hf_tcp_write(hf_tcp *tcp, hf_span bytes, size_t *size);
void hf_tcp_close(hf_tcp *tcp);

/* tls.c and tls_context.c */
hf_status hf_tls_open(hf_system *system, const char *ca_file);
void hf_tls_free(hf_system *system);
hf_status hf_tls_add_identity(hf_world *world, const char *certificate_file, const char *key_file);
hf_io hf_tls_handshake(hf_socket *socket, const hf_route *route, bool may_resume);
hf_io hf_tls_read(hf_tcp *tcp, char *bytes, size_t capacity, size_t *size);
hf_io hf_tls_write(hf_tcp *tcp, hf_span bytes, size_t *size);
bool hf_tls_holds_input(const hf_tcp *tcp);
void hf_tls_close(hf_tcp *tcp);

/* dns_setup.c and dns.c */
hf_status hf_dns_open(hf_system *system, const char *servers);
void hf_dns_close(hf_system *system);
int hf_dns_resolve(hf_world *world, hf_question *question);
/* `descriptor` is -1 to handle time-outs alone. */
void hf_dns_process(hf_system *system, int descriptor, uint32_t events);
uint64_t hf_dns_next_due(hf_system *system);

#endif
