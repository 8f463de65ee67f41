/* All that a client asks of the outside, with TLS beneath it. client/io/ is the real world; tests
 * and fuzzers run the same client on a simulated one. Only `wait` waits for the network. */
#ifndef CLIENT_LOOP_WORLD_H
#define CLIENT_LOOP_WORLD_H

#include "client/base/tasks.h"
#include "client/request/url.h"

#include <errno.h>
#include <sys/types.h>

typedef struct hf_failure {
    hf_error kind;
    int system_error;
    const char *text; /* Static; or NULL to use the system error's. */
    bool name_not_found;
} hf_failure;

#define HF_NO_MEMORY ((hf_failure){.kind = HF_ERROR_RESOURCES, .system_error = ENOMEM})

static inline const char *hf_failure_text(const hf_failure *failure) {
    return failure->text != NULL ? failure->text : strerror(failure->system_error);
}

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

/* Where a connection leads, and how. */
typedef struct hf_route {
    hf_endpoint endpoint;
    const hf_url *proxy; /* Or NULL. */
    uint32_t proxy_number, identity, pool_key;
    bool insecure;
    hf_span session_key; /* The pool sets it, from all of the above. */
} hf_route;

/* A host to resolve. `addresses` is NULL if and only if there is a `failure`. */
typedef struct hf_question {
    const char *host;
    void (*answer)(struct hf_question *question, const hf_addresses *addresses,
                   uint32_t ttl_seconds, const hf_failure *failure);
} hf_question;

enum {
    HF_CAUSE_SIZE = 160, /* Room for why a dial failed. */
    /* c-ares cannot drop a look-up that nobody wants any more, and each holds up to three of its
     * 65,536 query ids. As those run out, it spins in search of a free one. */
    HF_MOST_LOOKUPS = 8192,
};

typedef struct hf_world hf_world;

struct hf_world {
    hf_tasks *tasks; /* The engine sets it. */
    uint64_t seed;
    int descriptor; /* Readable whenever `wait` would return. */
    uint32_t identity_count;
    size_t lookup_count; /* Those that the resolver is still at, answered or not. */

    uint64_t (*now)(hf_world *world);
    int64_t (*unix_time)(hf_world *world);
    char *(*variable)(const char *name); /* Of the environment; or NULL. */
    ssize_t (*read_file)(int file, void *bytes, size_t capacity, off_t offset); /* As pread. */
    hf_status (*add_identity)(hf_world *world, const char *certificate_file, const char *key_file);

    /* Waits up to `wait_ms` (-1: no limit), then schedules the tasks of sockets with news. */
    void (*wait)(hf_world *world, int wait_ms);
    /* Each makes a `wait`, present or future, return. Any thread or signal handler may `wake`. */
    void (*wake)(hf_world *world);
    void (*wake_at)(hf_world *world, uint64_t due);

    /* Returns an errno; or 0, and then answers once, perhaps before returning. */
    int (*resolve)(hf_world *world, hf_question *question);

    /* Returns NULL and sets `*error` if it fails at once. `connected` says how it went otherwise.
     */
    hf_socket *(*connect)(hf_world *world, const hf_address *address, uint16_t port, int *error);
    hf_io (*connected)(hf_socket *socket);
    /* Call it until it stops saying AGAIN. After that, reads and writes are encrypted. The route
     * outlives the socket. */
    hf_io (*handshake)(hf_socket *socket, const hf_route *route, bool may_resume);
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

#endif
