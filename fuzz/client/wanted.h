// What a request must hold and send, as plain text. It shares no code with the client.
#ifndef FUZZ_CLIENT_WANTED_H
#define FUZZ_CLIENT_WANTED_H

#include "client/request/message.h"

// Its spans are texts of this input, so a copy of it is a snapshot.
typedef struct {
    hf_span method;
    hf_url url;
    hf_span fields, trailers; // Lines
    bool has_body;
    hf_body_kind kind;
    uint64_t length;
    hf_span bytes; // Of a body in memory
    void *context; // Of a body that is lent or produced
} wanted_request;

// Each returns the status that the call must give, and changes the request only for HF_OK.
hf_status wanted_set_method(wanted_request *request, hf_span method);
hf_status wanted_add_line(wanted_request *request, bool trailer, hf_span name, hf_span value);
hf_status wanted_set_basic(wanted_request *request, hf_span user, hf_span password);
hf_status wanted_set_bearer(wanted_request *request, hf_span token);

// Makes it the next request, if the reply is to be followed.
hf_unfollowed wanted_follow(wanted_request *request, const hf_reply *reply,
                            const hf_call_options *options);

bool wanted_is_idempotent(const wanted_request *request);
bool wanted_is_replayable(const wanted_request *request);
bool wanted_is_chunked(const wanted_request *request);
hf_asked wanted_asked(const wanted_request *request);

hf_span wanted_head(const wanted_request *request, const hf_url *proxy, bool compressed);
hf_span wanted_connect(const wanted_request *request, const hf_url *proxy);

#endif
