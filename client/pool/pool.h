/* Who gets a connection, or a slot to dial one in, and when. The pool does no dialling, and knows
 * nothing of calls: it writes its answer in a claim, and schedules the claim's task. */
#ifndef CLIENT_POOL_POOL_H
#define CLIENT_POOL_POOL_H

#include "client/pool/quota.h"

typedef struct hf_pool hf_pool;
typedef struct hf_origin hf_origin; /* Connections that may stand in for each other. */

typedef enum hf_claim_state {
    HF_CLAIM_NONE,
    HF_CLAIM_WAITING,
    HF_CLAIM_SLOT,       /* Dial `route`, and report how that ends. */
    HF_CLAIM_CONNECTION, /* Use `socket`. */
    HF_CLAIM_FAILED,     /* See `failure` and `cause`. */
} hf_claim_state;

typedef struct hf_claim {
    /* The owner sets these. */
    hf_task *task;
    char *cause; /* Room for HF_CAUSE_SIZE bytes. */
    bool public_only;
    bool needs_slot; /* No idle connection will do. */
    bool goes_first; /* It has had its wait, in an earlier use of this claim. */

    /* The pool sets these. */
    hf_claim_state state;
    const hf_route *route;
    hf_socket *socket;
    bool reused, is_public, is_refill;
    hf_failure failure;
    uint64_t waiting_since;

    /* The pool's own. */
    hf_origin *origin;
    struct hf_connection *connection;
    hf_link link;
    uint64_t arrival;
} hf_claim;

/* Gives a claim whose owner will dial for an origin that is kept open, and release what it gets; or
 * NULL. The pool grants it a slot at once. */
typedef hf_claim *hf_refiller(hf_loop *loop, const hf_route *route, bool public_only);

hf_pool *hf_pool_new(hf_loop *loop, hf_refiller *refiller); /* Or NULL. */
void hf_pool_free(hf_pool *pool); /* Once it is drained, and has no task left. Accepts NULL. */

/* The claim may have its answer at once. Returns false if memory is short. */
HF_MUST_USE bool hf_pool_claim(hf_pool *pool, const hf_route *route, hf_claim *claim);
/* Gives back whatever the claim has, if anything: its place, its slot or its connection. */
void hf_pool_release(hf_claim *claim, bool reusable);
const char *hf_pool_last_failure(const hf_claim *waiting); /* Of a dial to its origin; or "". */

/* For a claim with a slot, which then has a connection or has failed. */
void hf_pool_dial_succeeded(hf_claim *claim, hf_socket *socket, bool is_public);
void hf_pool_dial_failed(hf_claim *claim, hf_failure failure); /* Its `cause` says why. */

/* Makes the claim's socket the caller's. It holds the origin's session key, so the origin stays
 * until hf_pool_socket_closed. */
hf_origin *hf_pool_give_up_socket(hf_claim *claim);
void hf_pool_socket_closed(hf_origin *origin);

HF_MUST_USE bool hf_pool_keep_open(hf_pool *pool, const hf_route *route, uint32_t count,
                                   bool public_only);
bool hf_pool_close_oldest_idle(hf_pool *pool); /* Returns whether there was one. */
void hf_pool_drain(hf_pool *pool); /* From now on, connections close as they fall idle. */

/* Takes slots from `quota`, in place of max_connections. */
void hf_pool_join(hf_pool *pool, hf_quota *quota);
/* After each round of tasks: uses or returns the slots that other pools have passed on. */
void hf_pool_trade_slots(hf_pool *pool);

#endif
