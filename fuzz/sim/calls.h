// A caller on the simulated world. It makes calls from plans, and audit.h holds each to the
// promises of hardframe_client.h. A call's number is its URL's path and its answer's tag.
#ifndef FUZZ_SIM_CALLS_H
#define FUZZ_SIM_CALLS_H

#include "client/engine/private.h"
#include "client/exchange/decoder.h"
#include "client/pool/private.h"
#include "fuzz/sim/world.h"

enum {
    SIM_LATER_ANSWERS = 4,
    SIM_OWN_FIELDS = 3,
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
    SIM_PRODUCE_FAILURE, // This and the rest, half way. A file shrinks instead
    SIM_PRODUCE_NOTHING, // A file cannot be read instead
    SIM_PRODUCE_TOO_MUCH,
    SIM_PRODUCE_TOO_LITTLE, // If it has a length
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
    SIM_HOOK_PAUSE,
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
    hf_url *url;
    const char *method;
    bool left_origin, dropped_body; // At any time so far
    bool has_hook_field;
} sim_hop;

// All zero is a GET from http://a.test. Members are numbers so that a fuzzer can set any alike.
typedef struct {
    const char *method;
    const char *host;
    uint32_t port; // Zero is 8000
    uint32_t secure;
    uint32_t asks_close;
    uint32_t upgrades;
    uint32_t secrets;              // A sim_secrets
    hf_span names[SIM_OWN_FIELDS]; // Of more fields
    uint32_t value_size;           // Theirs, beyond one byte
    uint32_t trailers;
    uint32_t body; // A sim_body
    uint32_t body_size;
    uint32_t piece_size; // Of a produced body. Pieces grow
    uint32_t production;

    uint32_t streamed;
    uint32_t ignores_head; // It has no on_head
    uint32_t hook;         // A sim_hook
    uint32_t hook_ms;      // How long it delays each hop
    uint32_t skipped; // A streamed body is counted from here, as if that much had been delivered
    uint32_t copies_reply;
    uint32_t fetches; // With hf_fetch, where that is sure to return
    uint32_t head_flow, body_flow;
    uint32_t reacts;         // The sim_callback bits on which to call sim_caller.react
    hf_call_options options; // But for the size, context and callbacks
    sim_answer answer;
    sim_answer later[SIM_LATER_ANSWERS]; // For each time that it is sent again, or sent on
    uint32_t repeats_answers;            // Else a plain 200 follows the last
    sim_advice advice[1 + SIM_LATER_ANSWERS];
} sim_plan;

typedef struct {
    hf_failure failure;
    bool is_final;  // No retry follows, whatever its kind
    bool in_upload; // Whatever the phase was
    char text[HF_CAUSE_SIZE + 80];
} sim_cause;

// A second reading of what the engine has read from one connection for one request.
typedef struct {
    hf_parser parser;
    hf_field *fields;
    size_t parsed;
    hf_event event; // NEED_MORE, or the one that ended it
    bool has_head;
    hf_response response;
    hf_section head, trailers;
    uint64_t encoded; // The body's size before decoding
    hf_coding coding;
    hf_decoder *decoder;
    bool corrupt;
    spec_bytes body;
} sim_response;

// What has happened since a call last asked for a connection.
typedef struct {
    struct sim_origin *origin;
    struct sim_dial *dial;
    sim_socket *socket;
    uint64_t waiting_since;
    sim_cause dial_cause; // Its kind is set once a dial has failed for this call
    bool looked_up, released;

    sim_response response;
    uint64_t body_arrived;
    bool sent, write_failed, noisy;
    hf_io read_end; // DONE until there is one
    bool is_stale, is_refused, head_kept;
    bool expects_hook, may_retry, follows, retries;
    uint64_t head_at;
    bool discarding, answered, too_long_to_drain;
    uint64_t discarded_at, received_by_then;
    bool body_paused, producer_paused;
    bool moving, unrested;        // In this task, and since the engine last slept
    uint64_t moved_at, rested_at; // The stall's clock started between these
} sim_attempt;

typedef struct sim_call {
    uint32_t number;
    hf_status status;
    sim_plan plan;
    hf_call handle;
    uint64_t submitted_at;
    spec_bytes fields; // As the request had them
    bool cancelled, resumed;

    size_t produced, received;
    uint64_t skipped;
    bool rested, producer_ended, lent;
    const char *body_fault; // Why the body cannot be supplied
    unsigned heads, releases, sends;
    sim_socket *socket; // The last that carried its head
    char answer_fields[800];
    hf_stream *stream;
    size_t stream_read;

    hf_call_state *state; // The engine's. It shows what the engine did, never what it should do
    hf_stage stage;
    hf_link running, waiting;
    uint64_t arrival;
    hf_reply wanted;
    sim_attempt attempt;
    sim_hop hop, next;
    uint64_t not_before, paused_at, paused_for;
    bool held, touched_public, wants_fresh;
    bool is_arriving; // It asked for a connection in this task

    hf_reply reply; // Its numbers and message. The rest has gone
    char message[HF_MESSAGE_SIZE];
    hf_completion fetching;
    bool done;
    bool was_not_copied; // For hf_fetch, as memory was short
} sim_call;

typedef struct {
    sim_call **calls;
    size_t count, capacity;
    size_t running;
    bool processing, drained, aborted;
    bool signalling, closing_idle; // It is inside such a function of the client's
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
void sim_cancel_token(hf_token *token);
hf_status sim_pin(const char *host, uint16_t port, const char *addresses);
void sim_close_idle(void);
void sim_drain(void);
void sim_abort(void);

void sim_process(int wait_ms);
void sim_run_for(uint32_t milliseconds);
void sim_run(void); // Until no call is left

static inline bool sim_is_running(const sim_call *call) {
    return call->status == HF_OK && !call->done;
}

bool sim_is_cancelled(const sim_call *call);
uint64_t sim_total_deadline(const sim_call *call);
void sim_enter_callback(sim_call *call, sim_callback callback);
void sim_on_done(void *context, const hf_reply *reply);

// streams.c: upgraded connections.
void sim_take_stream(sim_call *call, hf_stream *stream);
void sim_close_stream(sim_call *call);

// requests.c
sim_plan sim_with_defaults(const sim_plan *plan);
hf_status sim_make_request(sim_call *call, hf_request **request);
hf_status sim_set_body_file(hf_request *request, hf_span bytes);

#endif
