/* One request and its response on one connection. All that an idle connection does without is here.
 */
#ifndef CLIENT_ENGINE_EXCHANGE_H
#define CLIENT_ENGINE_EXCHANGE_H

#include "client/decide/decoder.h"
#include "client/engine/engine.h"

typedef struct hf_upload {
    hf_span unsent;     /* In `output`, or in a body in memory. */
    uint64_t body_read; /* How much of the body has gone into `unsent`. */
    bool last;          /* Nothing follows `unsent`. */
    bool sent;
    bool failed; /* A write did. The response may still come. */
    hf_failure failure;
} hf_upload;

struct hf_exchange {
    hf_upload upload;
    hf_asked asked;
    bool heard;      /* A byte of the response has come. */
    bool more_held;  /* A pause, or the decoder, left `held` unparsed. */
    bool ended;      /* The response has, while the upload goes on. */
    bool discarding; /* The rest of the response is unwanted. */
    uint64_t stored; /* Toward max_buffered_bytes. */
    uint64_t drained;
    hf_coding coding;
    hf_decoder *decoder; /* Made for the first compressed byte. */
    hf_span undecoded;   /* In `encoded`. */
    bool decoding;       /* The decoder has more to give before it needs input. */

    /* From here on, kept from one use to the next. */
    hf_parser parser;
    hf_buffer output;
    hf_buffer held; /* Unconsumed input: part of a head, or what followed a pause. */
    hf_buffer encoded;
};

/* The proxy that reads the request, as opposed to one that tunnels it; or NULL. */
static inline const hf_url *hf_forwarding_proxy(const hf_call_state *call) {
    const hf_origin *const origin = call->connection->origin;
    return origin->endpoint.secure ? NULL : origin->proxy;
}

/* A 2xx is no success until the request's body is all sent. Any other status ends the upload. */
static inline bool hf_owes_body(const hf_call_state *call) {
    const hf_message *const message = call->request.message;
    return !call->exchange->upload.sent && call->reply.status / 100 == 2 &&
           (hf_message_is_chunked(message) || (message->body != NULL && message->body->length > 0));
}

/* Each of these may end the exchange, and free it. */

/* upload.c */
void hf_upload_add_piece(hf_call_state *call); /* To `output`, all of which is then to be sent. */
bool hf_upload_step(hf_call_state *call);      /* Returns whether it got anywhere. */

/* deliver.c: what becomes of the response. */
void hf_deliver_head(hf_call_state *call, const hf_section *head);
void hf_deliver_body(hf_call_state *call, hf_span bytes);
void hf_deliver_trailers(hf_call_state *call, const hf_section *trailers);
void hf_hand_over(hf_call_state *call, hf_span bytes); /* Body bytes in their final form. */

/* decoding.c. hf_decoding_ends fails the call, and returns false, if the body may not end here. */
void hf_decoding_take(hf_call_state *call, hf_span bytes);
void hf_decoding_step(hf_call_state *call);
bool hf_decoding_ends(hf_call_state *call);

/* exchange.c: sends the request again if the pool gave it a dead connection and that is safe. */
bool hf_retry_if_stale(hf_call_state *call);

#endif
