/* Everything that the engine asks of the outside but the date, with TLS beneath it. client/io/ is
 * the real world; tests and fuzzers run the same engine on a simulated one. No function here blocks
 * but `wait`. */
#ifndef CLIENT_ENGINE_WORLD_H
#define CLIENT_ENGINE_WORLD_H

#include "client/base/tasks.h"
#include "client/request/url.h"

#include <errno.h>

typedef struct hf_failure {
    hf_error kind;
    int system_error;
    const char *text; /* Static; or NULL to use the system error's. */
    bool name_not_found;
} hf_failure;

#define HF_NO_MEMORY ((hf_failure){.kind = HF_ERROR_RESOURCES, .system_error = ENOMEM})

static inline bool hf_lacks_descriptors(int error) {
    return error == EMFILE || error == ENFILE;
}

static inline bool hf_is_shortage(int error) {
    return hf_lacks_descriptors(error) || error == ENOMEM || error == ENOBUFS;
}

/* A world's socket starts with this. After HF_IO_AGAIN, its task is scheduled when there is news.
 */
typedef struct hf_socket {
    hf_task *task;                 /* The engine sets it. Only `wait` schedules it. */
    hf_failure failure;            /* Set with HF_IO_FAILED. */
    bool offered_session, resumed; /* Set by a handshake. */
    /* For one read: if that says AGAIN, fewer bytes than this need not count as news. A read with 0
     * finds whatever has been held back. */
    uint32_t batch;
} hf_socket;

typedef struct hf_security {
    /* Both outlive the socket. Sessions are shared only under the same key. */
    const hf_endpoint *endpoint;
    hf_span session_key;
    uint32_t identity;
    bool insecure;
    bool may_resume;
} hf_security;

enum {
    /* c-ares cannot drop a look-up that nobody wants any more, and each holds up to three of its
     * 65,536 query ids. As those run out, it spins in search of a free one. */
    HF_MOST_LOOKUPS = 8192,
};

typedef struct hf_name hf_name;
typedef struct hf_world hf_world;

struct hf_world {
    hf_tasks *tasks; /* The engine sets it. */
    uint64_t seed;
    uint32_t identity_count;
    size_t lookup_count; /* Those that the resolver is still at, answered or not. */

    uint64_t (*now)(hf_world *world);
    /* Waits up to `wait_ms` (-1: no limit), then schedules the tasks of sockets with news. */
    void (*wait)(hf_world *world, int wait_ms);
    /* Each makes a `wait`, present or future, return. Any thread or signal handler may `wake`. */
    void (*wake)(hf_world *world);
    void (*wake_at)(hf_world *world, uint64_t due);

    /* Returns an errno; or 0, and then calls hf_name_resolved once, perhaps before returning. */
    int (*resolve)(hf_world *world, const char *host, hf_name *name);

    /* Returns NULL and sets `*error` if it fails at once. `connected` says how it went otherwise.
     */
    hf_socket *(*connect)(hf_world *world, const hf_address *address, uint16_t port, int *error);
    hf_io (*connected)(hf_socket *socket);
    /* Call it until it stops saying AGAIN. After that, reads and writes are encrypted. */
    hf_io (*handshake)(hf_socket *socket, const hf_security *security);
    /* DONE moves at least one byte. After AGAIN, the next write must offer the same bytes. */
    hf_io (*read)(hf_socket *socket, char *bytes, size_t capacity, size_t *size);
    hf_io (*write)(hf_socket *socket, hf_span bytes, size_t *size);
    /* Whether it is open with nothing unread, in part or whole. If not, it is fit only to close.
     * Without `probe`, the answer is as of the last `wait`. */
    bool (*is_quiet)(hf_socket *socket, bool probe);
    void (*close)(hf_socket *socket);

    /* Look-ups still running are dropped, unanswered. */
    void (*destroy)(hf_world *world);
};

/* `addresses` is NULL if and only if there is a `failure`. */
void hf_name_resolved(hf_name *name, const hf_addresses *addresses, uint32_t ttl_seconds,
                      const hf_failure *failure);

/* Fills in the defaults, or refuses. */
hf_status hf_read_client_options(const hf_client_options *given, hf_client_options *options);

/* Takes options from hf_read_client_options. On HF_OK the client owns the world. */
hf_status hf_client_on(hf_world *world, const hf_client_options *options, hf_client **client);

#endif
