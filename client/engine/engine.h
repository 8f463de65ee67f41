/*
 * The engine's state, and what its files ask of each other.
 *
 * A call goes: STARTING, WAITING (for a slot), DIALLING, CONNECTED, EXCHANGING, FINISHED; it may
 * skip states, or go back to STARTING for another attempt. Only a call's own task runs the user's
 * callbacks, and nothing that a callback may call touches a running call but through its slot.
 */
#ifndef CLIENT_ENGINE_ENGINE_H
#define CLIENT_ENGINE_ENGINE_H

#include "client/base/memory.h"
#include "client/base/spares.h"
#include "client/base/table.h"
#include "client/engine/quota.h"
#include "client/engine/slots.h"
#include "client/engine/world.h"
#include "client/request/message.h"

enum {
    HF_MESSAGE_SIZE = 640,
    HF_CAUSE_SIZE = 160,
    HF_READ_SIZE = 256 * 1024,
    HF_SWEEP_PERIOD_MS = 250,
};

typedef struct hf_call_state hf_call_state;
typedef struct hf_dial hf_dial;
typedef struct hf_exchange hf_exchange;
typedef struct hf_tunnel hf_tunnel;

/* Connections that may stand in for each other. Only its own task frees it. */
typedef struct hf_origin {
    hf_entry entry;
    hf_client *client;
    hf_task task;
    hf_endpoint endpoint;
    uint32_t identity;
    bool insecure;
    const hf_url *proxy; /* Or NULL. */

    hf_link waiters; /* Calls, oldest first. */
    hf_link idle;    /* Connections, longest idle first. */
    hf_link hungry;  /* In the pool's queue, while only the overall cap stops a dial. */
    hf_link kept;    /* In the pool's list, while `keep` is not 0. */
    uint32_t waiter_count;
    uint32_t idle_count;
    uint32_t open_count; /* Dials too. */
    uint32_t dial_count;
    uint32_t refill_count; /* Dials that no call owns. */
    uint32_t keep;
    bool keep_public_only;
    uint32_t stream_count;

    char *dial_failure; /* The last one's cause, or NULL. */
    bool failing;       /* No dial has succeeded since one failed. */
    uint64_t no_dial_before;
} hf_origin;

typedef struct hf_connection {
    hf_task task; /* Runs while it is idle. In use, its socket schedules the call. */
    hf_origin *origin;
    hf_socket *socket;
    hf_link in_origin, in_pool; /* The idle lists. */
    uint64_t made_at;
    uint64_t idle_since;
    bool is_public;
} hf_connection;

typedef struct hf_pool {
    hf_table origins;
    hf_link idle;   /* Longest idle first. */
    hf_link hungry; /* Origins, served in turn. */
    hf_link kept;
    hf_link refills; /* Dials that no call owns. */
    hf_task sweep;
    uint64_t arrivals;
} hf_pool;

typedef struct hf_names {
    hf_table table;
    hf_link cached; /* Least recently used first. */
    size_t cached_count;
    hf_link queued;  /* Not yet asked for, oldest first. */
    hf_link counted; /* Toward max_lookups, oldest first. */
    uint32_t counted_count;
    hf_task task;
} hf_names;

typedef struct hf_lookup {
    hf_task *task; /* Scheduled when `done` is set. */
    hf_link link;  /* Unlink it to stop waiting. */
    bool fresh;    /* No cached answer will do. */
    bool done;
    hf_addresses addresses; /* None after a failure. */
    hf_failure failure;
} hf_lookup;

typedef struct hf_attempt {
    hf_socket *socket; /* NULL once it has ended. */
    uint64_t deadline;
} hf_attempt;

struct hf_dial {
    hf_task task;
    hf_link link;
    hf_origin *origin;
    hf_call_state *call; /* NULL for a refill. */
    hf_call_phase phase;
    uint64_t give_up_at;

    hf_lookup lookup;
    hf_attempt attempts[HF_MAX_ADDRESSES];
    size_t started;
    uint64_t next_start;
    hf_failure failure; /* The most telling one so far, and whose it was. */
    size_t failed_address;

    hf_socket *socket; /* The winner. */
    bool is_public;
    bool is_repeat; /* Of a dial whose handshake offered a session, and failed. */
    hf_tunnel *tunnel;
    uint64_t deadline;
};

typedef struct hf_proxies {
    hf_url **urls;
    uint32_t count;
    uint32_t usual[2]; /* For http and https; 0 for none. */
    hf_buffer bypass;
} hf_proxies;

struct hf_client {
    hf_world *world;
    hf_client_options options;
    hf_tasks tasks;
    uint64_t now; /* Read afresh for each task, and after anything slow. */
    uint64_t random;
    hf_slots slots;
    hf_pool pool;
    hf_names names;
    hf_table pins;
    hf_proxies proxies;
    hf_link streams;
    hf_quota_share share;
    hf_spares spare_calls, spare_exchanges;
    char *read_buffer; /* HF_READ_SIZE bytes, shared by every connection. */
    bool processing;
    bool draining;
    bool watched; /* The embedder polls our descriptor, so work must make it readable. */
    bool woken;
    atomic_bool aborted;
    atomic_bool recheck_calls; /* A token was cancelled, or the client aborted. */
    _Atomic uint64_t statistics[sizeof(hf_statistics) / sizeof(uint64_t)];
    hf_field fields[]; /* Shared by every exchange: a section is copied before the next parse. */
};

typedef enum hf_stage {
    HF_STAGE_STARTING,
    HF_STAGE_WAITING,    /* Has `origin`. */
    HF_STAGE_DIALLING,   /* Has `dial`. */
    HF_STAGE_CONNECTED,  /* Has `connection`, still unused. */
    HF_STAGE_EXCHANGING, /* Has `connection` and `exchange`. */
    HF_STAGE_FINISHED,
} hf_stage;

typedef struct hf_completion {
    void (*on_done)(void *context, const hf_reply *reply);
    void *context;
    hf_call alias; /* The handle that replies give, if not the client's own. */
} hf_completion;

/* What outlasts one exchange of a call. */
typedef struct hf_chain {
    hf_message *first; /* Once left. It keeps a dropped body until the call completes. */
    hf_message *base;  /* The present hop without the hook's fields; NULL on the first. */
    hf_message *next;  /* Set once the call is known to go on: to the same message, for a retry. */
    uint64_t not_before;
    uint64_t paused_at;  /* By HF_HOP_PAUSE; or 0. */
    uint64_t paused_for; /* In all, before that. */
    bool held;
    bool touched_public;
    bool no_more_tries; /* As when the caller has seen part of the response. */
} hf_chain;

/* What a call keeps from one use of its memory to the next. */
typedef struct hf_call_storage {
    hf_buffer head, trailers, body;
    char message[HF_MESSAGE_SIZE];
} hf_call_storage;

struct hf_call_state {
    hf_task task;
    hf_client *client;
    hf_slot *slot;
    hf_request request;
    hf_call_options options;
    hf_completion completion;
    hf_reply reply;
    hf_stage stage;
    hf_chain chain;

    hf_origin *origin;
    hf_link waiting;
    uint64_t arrival; /* Orders waiters across origins. */
    hf_dial *dial;
    hf_connection *connection;
    hf_exchange *exchange;

    uint64_t submitted_at;
    uint64_t stage_since; /* The start of the wait for a slot, or the last progress. */
    uint64_t drain_until; /* Set while an unwanted body is read to save its connection. */
    bool body_paused;
    bool producer_paused;
    bool answered;    /* The outcome is settled: a failure now costs only the connection. */
    bool wants_fresh; /* It must not take an idle connection. */

    hf_call_storage storage; /* Last: reuse clears all that precedes it. */
};

/* Only the engine's thread writes statistics, so no locked instruction is needed. */
#define HF_STATISTIC(client, member)                                                               \
    (&(client)->statistics[offsetof(hf_statistics, member) / sizeof(uint64_t)])
#define HF_COUNT_OF(client, member)                                                                \
    atomic_load_explicit(HF_STATISTIC(client, member), memory_order_relaxed)
#define HF_COUNT(client, member, change)                                                           \
    atomic_store_explicit(HF_STATISTIC(client, member),                                            \
                          HF_COUNT_OF(client, member) + (uint64_t)(change), memory_order_relaxed)

static inline uint64_t hf_deadline(uint64_t start, uint32_t milliseconds) {
    return milliseconds == HF_UNLIMITED ? HF_NEVER : start + milliseconds * HF_MILLISECOND;
}

static inline uint64_t hf_total_deadline(const hf_call_state *call) {
    return call->chain.paused_at != 0 ? HF_NEVER
                                      : hf_deadline(call->submitted_at + call->chain.paused_for,
                                                    call->options.total_timeout_ms);
}

static inline uint64_t hf_read_clock(hf_client *client) {
    client->now = client->world->now(client->world);
    return client->now;
}

/* A time for hf_progress. */
static inline uint64_t hf_call_age(const hf_call_state *call) {
    return call->client->now > call->submitted_at ? call->client->now - call->submitted_at : 1;
}

/* client.c */
void hf_client_has_work(hf_client *client); /* After scheduling from outside hf_client_process. */
void hf_recheck_calls(hf_client *client);
void hf_sum_statistics(const hf_client *const *clients, size_t count, hf_statistics *statistics,
                       size_t size);
uint64_t hf_random_below(hf_client *client, uint64_t bound);

/* options.c */
hf_status hf_read_call_options(const hf_client *client, const hf_call_options *given,
                               hf_call_options *options);

/* call.c. Ending or restarting a call first takes from it whatever its stage has. */
hf_status hf_submit_settled(hf_client *client, const hf_request *request,
                            const hf_call_options *options, hf_completion completion,
                            hf_call *call);
bool hf_call_is_cancelled(const hf_call_state *call);
void hf_call_attach(hf_call_state *call, hf_connection *connection, bool reused);
void hf_call_restart(hf_call_state *call);
/* The exchange is over. The call finishes, unless its chain goes on. */
void hf_call_succeed(hf_call_state *call, bool reusable);
void hf_call_fail(hf_call_state *call, hf_failure failure, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void hf_call_cancel(hf_call_state *call);
void hf_call_out_of_memory(hf_call_state *call);
void hf_call_resume(hf_call_state *call);
void hf_call_free(void *spare);
const char *hf_failure_text(const hf_failure *failure);

/* chain.c. Going on sets `chain.next`; considering a head may instead end the call. */
bool hf_chain_goes_on_from_head(hf_call_state *call);
bool hf_chain_goes_on_from_failure(hf_call_state *call, const hf_failure *failure);
void hf_chain_advance(hf_call_state *call);
bool hf_chain_is_waiting(const hf_call_state *call);
bool hf_chain_needs_public(const hf_call_state *call);
void hf_chain_free(hf_chain *chain);

/* proxies.c */
hf_status hf_proxies_open(hf_client *client, const hf_client_options *options);
void hf_proxies_free(hf_proxies *proxies);
uint32_t hf_proxy_for(const hf_client *client, const hf_endpoint *endpoint,
                      const hf_call_options *options);

/* tunnel.c. A failure's text lasts as long as the tunnel. */
hf_tunnel *hf_tunnel_new(const hf_endpoint *target, const hf_url *proxy);
hf_io hf_tunnel_advance(hf_tunnel *tunnel, const hf_world *world, hf_socket *socket);
void hf_tunnel_free(hf_tunnel *tunnel);

/* stream.c */
void hf_call_switch(hf_call_state *call, hf_span early);
bool hf_close_a_stream(hf_client *client);

/* deadlines.c: fails the call if a deadline has passed, else sets its timer for the next. */
void hf_enforce_deadlines(hf_call_state *call);

/* origin.c */
hf_origin *hf_origin_for(hf_client *client, const hf_endpoint *endpoint,
                         const hf_call_options *options);
void hf_origin_changed(hf_origin *origin); /* It may have a slot to give, or be empty. */

/* pool.c */
void hf_pool_acquire(hf_call_state *call);
void hf_pool_stop_waiting(hf_call_state *call);
void hf_pool_release(hf_connection *connection, bool reusable);
void hf_pool_serve(hf_origin *origin);
bool hf_pool_may_dial(const hf_origin *origin);
void hf_pool_feed_hungry(hf_client *client);
bool hf_pool_has_room(hf_client *client, bool ask); /* See hf_quota_reserve. */
void hf_pool_free_slot(hf_origin *origin);
void hf_pool_dial(hf_origin *origin, hf_call_state *call); /* `call` is NULL for a refill. */
/* A dial ends with a connection, with a failure and its cause, or with neither if it was abandoned.
 */
void hf_pool_dial_ended(hf_origin *origin, hf_call_state *call, hf_connection *connection,
                        const hf_failure *failure, const char *cause);

/* idle.c */
hf_connection *hf_connection_new(hf_origin *origin, hf_socket *socket);
void hf_connection_close(hf_connection *connection);
void hf_connection_park(hf_connection *connection);
bool hf_connection_is_too_old(const hf_connection *connection);
bool hf_connection_is_wanted(const hf_connection *connection); /* Its slot, by another client. */
hf_connection *hf_take_idle(hf_origin *origin, bool public_only);
bool hf_close_oldest_idle(hf_client *client);
void hf_sweep(hf_task *task);
void hf_sweep_soon(hf_client *client);

/* keep.c */
bool hf_refill_kept(hf_client *client); /* Returns whether any origin is still short. */
void hf_stop_keeping(hf_client *client);

/* dial.c: begins in a task of its own, so it never ends before this returns. */
hf_dial *hf_dial_new(hf_origin *origin, hf_call_state *call);
void hf_dial_abandon(hf_dial *dial);
void hf_abandon_refills(hf_client *client);

/* pins.c */
const hf_addresses *hf_pinned_addresses(hf_client *client,
                                        const hf_endpoint *endpoint); /* Or NULL. */

/* names.c */
void hf_look_up(hf_client *client, const hf_endpoint *endpoint, hf_lookup *lookup);
void hf_serve_queued_names(hf_task *task);

/* exchange.c */
void hf_exchange_begin(hf_call_state *call);
void hf_exchange_advance(hf_call_state *call);
void hf_exchange_release(hf_client *client, hf_exchange *exchange);
void hf_exchange_free(void *spare);

/* reply.c */
hf_reply hf_empty_reply(hf_call call, const char *url);
/* Copies a section into `storage`. Returns false if memory is short. */
bool hf_keep_section(hf_buffer *storage, const hf_section *section, hf_section *kept);

#endif
