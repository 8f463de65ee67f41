/* An exchange's state. exchange.c calls upload.c and deliver.c, which calls decoding.c. Any of
 * their functions may end the exchange, so its caller asks hf_is_going. */
#ifndef CLIENT_EXCHANGE_PRIVATE_H
#define CLIENT_EXCHANGE_PRIVATE_H

#include "client/base/spares.h"
#include "client/exchange/decoder.h"
#include "client/exchange/exchange.h"

#include <stdio.h>

enum {
    HF_READ_SIZE = 256 * 1024,
};

struct hf_exchanges {
    hf_loop *loop;
    hf_spares spares;
    char *read_buffer; /* HF_READ_SIZE bytes. */
    hf_field fields[]; /* A section is copied before the next parse. */
};

typedef struct hf_upload {
    hf_span unsent;     /* In `output`, or in a body in memory. */
    uint64_t body_read; /* How much of the body has gone into `unsent`. */
    bool begun;
    bool last; /* Nothing follows `unsent`. */
    bool sent;
    bool failed; /* A write did. The response may still come. */
    hf_failure failure;
} hf_upload;

struct hf_exchange {
    hf_exchanges *shared;
    hf_loop *loop;
    hf_exchange_order order;
    hf_exchange_result result;
    hf_upload upload;
    hf_asked asked;
    uint64_t moved_at;
    uint64_t drain_until; /* Once answered, the time to give up saving the connection. */
    int turns_left;
    bool body_paused, producer_paused;

    char *input; /* What is being parsed, in `held` or else in the read buffer. */
    size_t input_size;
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

static inline bool hf_is_going(const hf_exchange *exchange) {
    return exchange->result.state == HF_EXCHANGE_GOING;
}

/* Returns where to write the cause. */
static inline char *hf_set_failure(hf_exchange *exchange, hf_failure failure) {
    exchange->result.state = HF_EXCHANGE_FAILED;
    exchange->result.failure = failure;
    return exchange->order.storage->message;
}

#define HF_FAIL(exchange, failure, ...)                                                            \
    snprintf(hf_set_failure(exchange, failure), HF_MESSAGE_SIZE, __VA_ARGS__)

static inline void hf_fail_for_memory(hf_exchange *exchange) {
    HF_FAIL(exchange, HF_NO_MEMORY, "out of memory");
}

/* After a callback. Returns whether it did. */
static inline bool hf_fail_if_cancelled(hf_exchange *exchange, bool by_callback) {
    if (by_callback ||
        hf_is_cancelled(exchange->loop, exchange->order.slot, exchange->order.options->token)) {
        HF_FAIL(exchange, (hf_failure){.kind = HF_ERROR_CANCELLED}, "cancelled");
    }
    return !hf_is_going(exchange);
}

static inline uint64_t hf_elapsed(const hf_exchange *exchange) {
    return hf_time_since(exchange->loop, exchange->order.submitted_at);
}

/* A 2xx is no success until the request's body is all sent. Any other status ends the upload. */
static inline bool hf_owes_body(const hf_exchange *exchange) {
    const hf_message *const message = exchange->order.message;
    return !exchange->upload.sent && exchange->order.reply->status / 100 == 2 &&
           (hf_message_is_chunked(message) || (message->body != NULL && message->body->length > 0));
}

/* upload.c */
bool hf_upload_step(hf_exchange *exchange); /* Returns whether it got anywhere. */

/* deliver.c */
void hf_keep_head(hf_exchange *exchange, const hf_section *head);
void hf_deliver_head(hf_exchange *exchange, bool wanted);
void hf_deliver_body(hf_exchange *exchange, hf_span bytes);
void hf_deliver_trailers(hf_exchange *exchange, const hf_section *trailers);
void hf_hand_over(hf_exchange *exchange, hf_span bytes); /* Body bytes in their final form. */

/* decoding.c */
void hf_decoding_take(hf_exchange *exchange, hf_span bytes);
hf_span hf_decoding_step(hf_exchange *exchange); /* Returns what to hand over, if anything. */
bool hf_decoding_ends(hf_exchange *exchange);    /* If the body may not end here, it fails. */

#endif
