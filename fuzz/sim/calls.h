// A caller on the simulated world. It makes calls from plans, and holds each to the promises of
// hardframe_client.h. A call's number is its URL's path and its answer's tag; after a redirect, the
// query is the hop's number.
#ifndef FUZZ_SIM_CALLS_H
#define FUZZ_SIM_CALLS_H

#include "fuzz/sim/world.h"

enum {
    SIM_LATER_ANSWERS = 4,
    SIM_OTHER_PROXY = 3, // Its number, in a client that has SIM_PROXY_URL for both schemes
};

#define SIM_PROXY_URL "gate:secret@x.test:3128"
#define SIM_OTHER_PROXY_URL "y.test:3129"

typedef enum {
    SIM_BODY_NONE,
    SIM_BODY_COPIED,
    SIM_BODY_LENT,
    SIM_BODY_FILE,
    SIM_BODY_PRODUCED,
    SIM_BODY_STREAMED, // Produced, with no length
} sim_body;

typedef enum {
    SIM_PRODUCE_WELL,
    SIM_PRODUCE_PAUSING, // Before each piece
    SIM_PRODUCE_FAILURE, // This and the next, half way
    SIM_PRODUCE_NOTHING,
} sim_production;

typedef enum {
    SIM_ON_HEAD = 1,
    SIM_ON_BODY = 2,
    SIM_ON_PRODUCE = 4,
    SIM_ON_DONE = 8,
    SIM_ON_REDIRECT = 16,
    SIM_ON_READY = 32,
} sim_callback;

typedef enum {
    SIM_SECRETS_NONE,
    SIM_SECRETS_IN_FIELDS,
    SIM_SECRETS_IN_URL, // And in fields other than Authorization
} sim_secrets;

typedef enum {
    SIM_HOOK_NONE,
    SIM_HOOK_FOLLOW,
    SIM_HOOK_ADD_FIELD, // To every other hop
    SIM_HOOK_HOLD,
    SIM_HOOK_STOP,
    SIM_HOOK_CANCEL,
} sim_hook;

typedef enum {
    SIM_LOCATION_ABSOLUTE,
    SIM_LOCATION_WITH_CREDENTIALS,
    SIM_LOCATION_TWICE,
    SIM_LOCATION_NO_SCHEME,
    SIM_LOCATION_QUERY,
    SIM_LOCATION_MISSING,
    SIM_LOCATION_CONFLICTING,
    SIM_LOCATION_FTP,
} sim_location;

// What a server adds to its answer, to send the call on or back.
typedef struct {
    const char *host; // NULL is the same
    uint32_t port;    // Zero is the same
    uint32_t changes_scheme;
    uint32_t location; // A sim_location
    uint32_t retry_after;
} sim_advice;

// One request of a chain, as it should be.
typedef struct {
    uint32_t number;
    const char *method;
    const char *host;
    uint32_t port;
    bool secure;
    bool left_origin, dropped_body; // At any time so far
} sim_hop;

// All zero is a GET from http://a.test. Members are numbers so that a fuzzer can set any alike.
typedef struct {
    const char *method;
    const char *host;
    uint32_t port; // Zero is 8000
    uint32_t secure;
    uint32_t asks_close;
    uint32_t upgrades;
    uint32_t secrets; // A sim_secrets
    uint32_t trailers;
    uint32_t body; // A sim_body
    uint32_t body_size;
    uint32_t piece_size; // Of a produced body. Pieces grow
    uint32_t production;

    uint32_t streamed;
    uint32_t ignores_head; // It has no on_head
    uint32_t hook;         // A sim_hook
    uint32_t hook_ms;      // How long it delays each hop
    uint32_t copies_reply;
    uint32_t head_flow, body_flow;
    uint32_t reacts;         // The sim_callback bits on which to call sim_caller.react
    hf_call_options options; // But for the size, context and callbacks
    sim_answer answer;
    sim_answer later[SIM_LATER_ANSWERS]; // For each time that it is sent again, or sent on
    sim_advice advice[1 + SIM_LATER_ANSWERS];
} sim_plan;

typedef struct {
    uint32_t number;
    sim_plan plan;
    hf_status status;
    hf_call handle;
    uint64_t submitted_at;
    bool cancelled, discarded;
    bool paused;                       // It may be: it has not resumed since it last paused
    bool resumed;                      // A resume may be on its way to the engine
    bool body_paused, producer_paused; // It must be
    bool rested, producer_ended;

    size_t produced, received;
    unsigned heads, releases, sends;
    bool lent;
    sim_socket *socket;    // The last that carried its head,
    size_t request_number; // as which of its requests,
    sim_answer answer;     // and what it answered.
    char answer_fields[400];

    sim_hop hop;              // The last that reached a server
    sim_hop next;             // The same, unless that answered with a redirect to follow
    hf_unfollowed unfollowed; // Why it must not be followed, if it was a redirect
    unsigned hop_sends, sure_retries;
    uint32_t hooked, hook_field; // The last hop that the hook saw, and that it gave a field
    uint64_t hop_not_before, retry_not_before;
    bool held, touched_public;
    hf_stream *stream;

    bool done;
    hf_reply reply; // Its numbers and message. The rest has gone
    char message[640];

    uint64_t activity, active_at; // For rest.c
} sim_call;

typedef struct {
    sim_call **calls;
    size_t count, capacity;
    size_t running;
    bool processing, drained, aborted;
    bool keeps_private; // sim_keep_open has allowed any address
    void (*react)(void);
} sim_caller_state;

extern sim_caller_state sim_caller;

// As sim_start and sim_stop. sim_end also requires that each call ended once, and nothing leaked.
HF_MUST_USE hf_status sim_begin(const hf_client_options *options, uint64_t seed);
void sim_end(void);

// The result lasts until sim_end. Its `status` says whether it was accepted.
sim_call *sim_submit(const sim_plan *plan);
hf_status sim_keep_open(const sim_plan *plan, uint32_t count);
void sim_cancel(sim_call *call);
void sim_resume(sim_call *call);

void sim_process(int wait_ms);
void sim_run_for(uint32_t milliseconds);
void sim_run(void); // Until no call is left

static inline bool sim_is_running(const sim_call *call) {
    return call->status == HF_OK && !call->done;
}

bool sim_is_cancelled(const sim_call *call);
uint64_t sim_total_deadline(const sim_call *call);
bool sim_is_owed_body(const sim_socket *socket); // It said yes to a request that is not whole
void sim_enter_callback(sim_call *call, sim_callback callback);

// hops.c: where a chain should go, and the hook that watches it.
sim_hop sim_first_hop(const sim_plan *plan);
void sim_advise(sim_call *call, const sim_advice *advice);
bool sim_may_go_on(const sim_call *call); // Its last answer was one to follow or to retry
bool sim_needs_public(const sim_call *call);
uint16_t sim_proxy_port(const sim_call *call, const sim_hop *hop); // Or 0, to go direct
uint32_t sim_most_retries(const sim_call *call);
sim_socket *sim_carrier(const sim_call *call); // Its `socket`, unless another request has that
hf_hop_choice sim_on_redirect(void *context, const hf_reply *redirect, hf_hop *hop);
void sim_check_chain(const sim_call *call, const hf_reply *reply);

// streams.c: upgraded connections.
void sim_take_stream(sim_call *call, hf_stream *stream);
void sim_close_stream(sim_call *call);

// requests.c
sim_plan sim_settled(const sim_plan *plan);
hf_status sim_make_request(sim_call *call, hf_request **request);
hf_status sim_set_body_file(hf_request *request, hf_span bytes);

// arrivals.c: what must be true of a request that reaches a server.
sim_answer sim_check_head(sim_socket *socket);
void sim_check_request(sim_socket *socket);
void sim_check_dial(const hf_address *address, uint16_t port);
void sim_check_tunnel(sim_socket *socket);

// rest.c: what must be true whenever the engine sleeps.
void sim_check_rest(uint64_t until);

#endif
