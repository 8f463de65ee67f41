/* What client/io/ and client/group/ need of a client, beyond the public header. */
#ifndef CLIENT_ENGINE_CLIENT_H
#define CLIENT_ENGINE_CLIENT_H

#include "client/pool/quota.h"

typedef struct hf_completion {
    void (*on_done)(void *context, const hf_reply *reply);
    void *context;
    hf_call alias; /* The handle that replies give, if not the client's own. */
} hf_completion;

/* Each fills in the defaults, or refuses. Any thread. */
hf_status hf_read_client_options(const hf_client_options *given, hf_client_options *options);
hf_status hf_read_call_options(const hf_client *client, const hf_call_options *given,
                               hf_call_options *options);

/* Takes options from hf_read_client_options. On HF_OK the client owns the world. */
hf_status hf_client_on(hf_world *world, const hf_client_options *options, hf_client **client);

/* Makes it one of `count` that share max_connections and max_lookups. */
void hf_client_join(hf_client *client, hf_quota *quota, unsigned count);

/* Takes options from hf_read_call_options. */
hf_status hf_start_call(hf_client *client, const hf_request *request,
                        const hf_call_options *options, hf_completion completion, hf_call *call);
/* Completes, as a failure, a call that hf_start_call refused with `status`. */
void hf_fail_unstarted(hf_client *client, const hf_request *request, hf_status status,
                       hf_completion completion);

/* Any thread. */
void hf_client_wake(hf_client *client);
void hf_recheck_calls(hf_client *client); /* For a cancelled token. */
void hf_sum_statistics(const hf_client *const *clients, size_t count, hf_statistics *statistics,
                       size_t size);

#endif
