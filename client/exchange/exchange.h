/* One request and its response on one connection. It fills in the reply and runs the caller's
 * producer, on_head and on_body. What happens next is for its owner to decide. */
#ifndef CLIENT_EXCHANGE_EXCHANGE_H
#define CLIENT_EXCHANGE_EXCHANGE_H

#include "client/loop/loop.h"
#include "client/request/message.h"

enum {
    HF_MESSAGE_SIZE = 640,
};

typedef struct hf_exchanges hf_exchanges; /* What those of one client share. */
typedef struct hf_exchange hf_exchange;

/* What a reply points to. */
typedef struct hf_reply_storage {
    hf_buffer head, trailers, body;
    char message[HF_MESSAGE_SIZE];
} hf_reply_storage;

/* What it points to outlives the exchange. */
typedef struct hf_exchange_order {
    hf_task *task; /* Scheduled whenever the exchange may get further. */
    hf_socket *socket;
    const hf_message *message;
    const hf_url *proxy; /* One that reads the request, as opposed to tunnelling it; or NULL. */
    const hf_call_options *options;
    const hf_slot *slot;
    hf_reply *reply;
    hf_reply_storage *storage;
    uint64_t submitted_at;
} hf_exchange_order;

typedef enum hf_exchange_state {
    HF_EXCHANGE_GOING,
    HF_EXCHANGE_HEAD,     /* It is in the reply. Call hf_exchange_take_body at once, or free it. */
    HF_EXCHANGE_DONE,     /* This and the rest are final. */
    HF_EXCHANGE_SWITCHED, /* To another protocol. */
    HF_EXCHANGE_STALE,    /* The reused connection was dead, and the request is safe to repeat. */
    HF_EXCHANGE_FAILED,   /* The storage's message has the cause. */
} hf_exchange_state;

typedef struct hf_exchange_result {
    hf_exchange_state state;
    bool reusable;      /* The connection. */
    bool answered;      /* The rest is unwanted: a failure now costs only the connection. */
    bool no_more_tries; /* The caller has seen part of the response, or failed to give the body. */
    hf_failure failure;
    hf_span early; /* The other protocol's first bytes. */
} hf_exchange_result;

hf_exchanges *hf_exchanges_new(hf_loop *loop); /* Or NULL. */
void hf_exchanges_free(hf_exchanges *shared);  /* Accepts NULL. */

hf_exchange *hf_exchange_new(hf_exchanges *shared, const hf_exchange_order *order); /* Or NULL. */
void hf_exchange_free(hf_exchange *exchange);
const hf_exchange_result *hf_exchange_result_of(const hf_exchange *exchange);

void hf_exchange_advance(hf_exchange *exchange);
/* Goes on from the head. If the response is not `wanted`, the caller sees none of it. */
void hf_exchange_take_body(hf_exchange *exchange, bool wanted);
void hf_exchange_resume(hf_exchange *exchange);
uint64_t hf_exchange_deadline(const hf_exchange *exchange); /* For its next progress. */

#endif
