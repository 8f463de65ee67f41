/*
 * A client and its calls. The files below are in the order in which they call each other.
 *
 * A call goes: STARTING, WAITING (for the pool), DIALLING, CONNECTED, EXCHANGING, FINISHED; it may
 * skip stages, or go back to STARTING for another attempt. Only a call's own task changes its stage
 * or runs its callbacks, and nothing that a callback may call touches it but through its slot.
 */
#ifndef CLIENT_ENGINE_PRIVATE_H
#define CLIENT_ENGINE_PRIVATE_H

#include "client/base/memory.h"
#include "client/base/spares.h"
#include "client/dial/dial.h"
#include "client/engine/client.h"
#include "client/exchange/exchange.h"
#include "client/pool/pool.h"

typedef struct hf_proxies {
    hf_url **urls;
    uint32_t count;
    uint32_t usual[2]; /* For http and https; 0 for none. */
    hf_buffer bypass;
} hf_proxies;

struct hf_client {
    hf_loop loop;
    hf_pool *pool;
    hf_names *names;
    hf_exchanges *exchanges;
    hf_slots slots;
    hf_proxies proxies;
    hf_link refills, streams;
    hf_spares spare_calls;
    bool draining;
    atomic_bool recheck_calls; /* A token was cancelled, or the client aborted. */
};

/* A dial that no call owns. */
typedef struct hf_refill_dial {
    hf_task task;
    hf_link link;
    hf_client *client;
    hf_claim claim;
    hf_dial *dial;
    hf_progress progress;
    char cause[HF_CAUSE_SIZE];
} hf_refill_dial;

typedef enum hf_stage {
    HF_STAGE_STARTING,
    HF_STAGE_WAITING,  /* From here on it has a claim. */
    HF_STAGE_DIALLING, /* Has `dial`. */
    HF_STAGE_CONNECTED,
    HF_STAGE_EXCHANGING, /* Has `exchange`. */
    HF_STAGE_FINISHED,
} hf_stage;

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
} hf_chain;

typedef struct hf_call_state {
    hf_task task;
    hf_client *client;
    hf_slot *slot;
    hf_request request;
    hf_call_options options;
    hf_completion completion;
    uint64_t submitted_at;
    hf_reply reply;
    hf_stage stage;
    hf_chain chain;
    hf_claim claim;
    hf_dial *dial;
    hf_exchange *exchange;
    hf_reply_storage storage; /* Last: reuse clears all that precedes it. */
} hf_call_state;

static inline uint64_t hf_total_deadline(const hf_call_state *call) {
    return call->chain.paused_at != 0 ? HF_NEVER
                                      : hf_deadline(call->submitted_at + call->chain.paused_for,
                                                    call->options.total_timeout_ms);
}

static inline bool hf_call_is_cancelled(const hf_call_state *call) {
    return hf_is_cancelled(&call->client->loop, call->slot, call->options.token);
}

/* call.c */
void hf_call_resume(hf_call_state *call);
void hf_call_free(void *spare);

/* connect.c: each leaves the call in any stage before EXCHANGING, or finished. */
void hf_call_claim(hf_call_state *call);
void hf_call_hear_pool(hf_call_state *call);
void hf_call_dial(hf_call_state *call);
hf_refiller hf_start_refill;
void hf_abandon_refills(hf_client *client);

/* outcome.c: each first takes from the call whatever its stage has. */
void hf_call_restart(hf_call_state *call);
void hf_call_succeed(hf_call_state *call, bool reusable); /* Or go on, if its chain does. */
void hf_call_fail(hf_call_state *call, hf_failure failure, const char *cause);
void hf_call_cancel(hf_call_state *call);
void hf_call_out_of_memory(hf_call_state *call);
void hf_enforce_deadlines(hf_call_state *call); /* If none has passed, it only sets the timer. */

/* chain.c: a plan to go on sets `chain.next`. */
bool hf_plan_from_head(hf_call_state *call); /* Returns false if memory is short. */
void hf_plan_from_failure(hf_call_state *call, const hf_failure *failure);
void hf_chain_advance(hf_call_state *call);
void hf_chain_free(hf_chain *chain);

/* stream.c */
hf_stream *hf_stream_new(hf_client *client, hf_claim *claim, hf_span early); /* Or NULL. */
bool hf_close_a_stream(hf_client *client);

/* proxies.c */
hf_status hf_proxies_open(hf_client *client);
void hf_proxies_free(hf_proxies *proxies);
hf_route hf_route_to(const hf_client *client, const hf_endpoint *endpoint,
                     const hf_call_options *options);

/* reply.c */
hf_reply hf_empty_reply(hf_call call, const char *url);
/* As hf_reply_copy, but a long body changes hands from `body` instead. */
hf_reply *hf_take_reply(const hf_reply *reply, hf_buffer *body);

#endif
