/* The pool's state. pool.c calls claims.c, which calls connections.c. */
#ifndef CLIENT_POOL_PRIVATE_H
#define CLIENT_POOL_PRIVATE_H

#include "client/base/memory.h"
#include "client/pool/pool.h"

enum {
    HF_SWEEP_PERIOD_MS = 250,
};

struct hf_pool {
    hf_loop *loop;
    hf_refiller *refiller;
    hf_quota_member *member; /* Or NULL. */
    hf_table origins;
    hf_link idle;       /* Connections, longest idle first. */
    hf_link slot_queue; /* Origins that only the overall cap stops from dialling. */
    hf_link kept;       /* Origins whose `keep` is not 0. */
    hf_task sweep;
    uint64_t arrivals;
    bool draining;
};

/* Only its own task frees it. */
struct hf_origin {
    hf_entry entry;
    hf_pool *pool;
    hf_task task;
    hf_route route;
    hf_link waiters; /* Claims, oldest first. */
    hf_link idle;    /* Connections, longest idle first. */
    hf_link in_slot_queue, in_kept;
    uint32_t waiter_count;
    uint32_t idle_count;
    uint32_t open_count; /* Dials too. */
    uint32_t dial_count; /* Refills too. */
    uint32_t refill_count;
    uint32_t stream_count;
    uint32_t keep;
    bool keep_public_only;
    bool failing; /* No dial has succeeded since one failed. */
    uint64_t no_dial_before;
    char last_failure[HF_CAUSE_SIZE];
};

typedef struct hf_connection {
    hf_task task; /* Runs while it is idle. In use, its socket schedules the claim's. */
    hf_origin *origin;
    hf_socket *socket;
    hf_link in_origin, in_pool; /* The idle lists. */
    uint64_t made_at;
    uint64_t idle_since;
    bool is_public;
} hf_connection;

/* It may have a slot to give, or be empty. */
static inline void hf_origin_changed(hf_origin *origin) {
    hf_schedule(&origin->pool->loop->tasks, &origin->task);
}

static inline void hf_sweep_soon(hf_pool *pool) {
    hf_schedule_by(&pool->loop->tasks, &pool->sweep,
                   hf_deadline(pool->loop->now, HF_SWEEP_PERIOD_MS));
}

/* connections.c */
hf_connection *hf_connection_new(hf_origin *origin, hf_socket *socket, bool is_public);
void hf_connection_close(hf_connection *connection);
void hf_connection_park(hf_connection *connection);
bool hf_connection_is_too_old(const hf_connection *connection);
bool hf_connection_is_wanted(const hf_connection *connection); /* Its slot, by another pool. */
hf_connection *hf_take_idle(hf_origin *origin, bool public_only);
bool hf_retire_idle(hf_pool *pool); /* Returns whether time alone may retire another. */
void hf_free_slot(hf_origin *origin);

/* claims.c */
void hf_enqueue_claim(hf_origin *origin, hf_claim *claim);
void hf_serve_origin(hf_origin *origin);
void hf_serve_slot_queue(hf_pool *pool);
bool hf_refill(hf_origin *origin); /* Returns whether it is still short of connections. */

#endif
