// The books on a client: what each call, dial, name and connection should be doing, after
// docs/client.md. They are kept from what the caller and the world see, and checked between any two
// of the engine's tasks. The engine's state tells whose task is next and what it chose to do.
//
// Two rules are applied throughout. Whatever the engine does must have a cause in the books; and
// whenever it sleeps, the books hold no cause that it has not acted on, nor one that would arise
// before it wakes.
//
// URLs, responses, dates and compressed data are read with the product's own code, which other
// targets check.
#ifndef FUZZ_SIM_AUDIT_H
#define FUZZ_SIM_AUDIT_H

#include "fuzz/sim/calls.h"

enum {
    SIM_SWEEP_MS = 250,
    SIM_MOST_CAUSES = 12,
    SIM_RIVALS = 3,
    SIM_TURNS = 4,           // Writes by one task, before the others have theirs
    SIM_PROXY_SETTINGS = 11, // Three options, and eight variables
};

typedef struct {
    sim_cause items[SIM_MOST_CAUSES];
    size_t count;
} sim_causes;

typedef struct sim_origin {
    hf_link link;
    const hf_origin *state; // The engine's, once it is found
    hf_url *url;
    uint32_t identity, proxy, pool_key;
    bool insecure;
    hf_link waiters, idle;
    uint32_t waiter_count, idle_count, open_count, dial_count, refill_count, stream_count;
    uint32_t keep;
    bool keep_public_only;
    bool failing;
    uint64_t no_dial_before;
    char last_failure[HF_CAUSE_SIZE];
    uint64_t served_in;                 // The round in which it last took a slot
    const struct sim_origin *passed_by; // The last to take a slot while this one needed it
} sim_origin;

typedef struct {
    struct sim_name *name; // While it waits for one
    bool done;
    hf_addresses addresses;
    hf_failure failure;
} sim_lookup;

typedef struct sim_dial {
    hf_link link;
    const hf_task *task; // The engine's: its call's, or a refill's own
    sim_origin *origin;
    sim_call *call; // NULL for a refill
    hf_call_phase phase;
    uint64_t give_up_at;
    sim_lookup lookup;

    sim_socket *racing[HF_MAX_ADDRESSES];
    size_t started;
    uint64_t next_start;
    hf_failure failure;
    size_t failed_address;

    sim_socket *socket; // The winner
    uint64_t deadline;
    sim_response tunnel;
    bool public_only, is_repeat, is_ready, is_halted, needs_descriptor;
    sim_cause cause; // Its kind is set once the dial must fail
} sim_dial;

typedef struct {
    bool on;
    hf_statistics statistics;
    hf_link calls, origins, idle, dials;
    uint64_t arrivals;
    uint64_t most_active;
    bool signalled;        // Since the engine last took its signals
    uint64_t back_offs[2]; // The latest
    uint64_t sweep_timer;  // The engine's, as the running sweep began

    // Whose task is running, if any's is. A call and its dial share one.
    sim_call *call;
    sim_dial *dial;
    sim_origin *origin;
    bool sweeping;
    size_t refusals; // Of memory, before it began
    unsigned writes; // By it
} sim_books;

extern sim_books sim_audit;

static inline uint64_t sim_later(uint64_t start, uint32_t milliseconds) {
    return milliseconds == HF_UNLIMITED ? HF_NEVER : start + milliseconds * HF_MILLISECOND;
}

static inline uint64_t sim_age(const sim_call *call) {
    return sim.seen > call->submitted_at ? sim.seen - call->submitted_at : 1;
}

static inline bool sim_ran_short(void) {
    return sim_memory.refusals > sim_audit.refusals;
}

// `refusals` is from before the function that returned `status` was called.
static inline bool sim_is_fair(hf_status status, hf_status expected, size_t refusals) {
    if (sim_memory.refusals == refusals) {
        return status == expected;
    }
    return status == HF_NO_RESOURCES || (status == expected && expected != HF_OK);
}

static inline const char *sim_failure_text(const hf_failure *failure) {
    return failure->text != NULL ? failure->text : strerror(failure->system_error);
}

// NOLINTBEGIN(bugprone-macro-parentheses): a declaration cannot have them
#define SIM_EACH(type, item, list, member)                                                         \
    for (type *item = sim_entry((list), (list), offsetof(type, member)); (item) != NULL;           \
         (item) = sim_entry((list), &(item)->member, offsetof(type, member)))
// NOLINTEND(bugprone-macro-parentheses)

// The member of `list` that follows `link`, or NULL.
static inline void *sim_entry(const hf_link *list, const hf_link *link, size_t offset) {
    return link->next != list ? hf_bytes_before(link->next, offset) : NULL;
}

// audit.c
void sim_open_books(void);
void sim_close_books(void);
void sim_catch_up(void); // With what the running task has done so far

// outcomes.c: how each attempt of a call ends.
sim_cause *sim_add_cause(sim_causes *causes, hf_failure failure, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void sim_start_call_task(sim_call *call);
void sim_judge_stage(sim_call *call);
void sim_hear_resume(sim_call *call);
void sim_check_call_at_rest(sim_call *call, uint64_t until);
void sim_check_reply(const sim_call *call, const hf_reply *reply);
void sim_forget_attempt(sim_call *call);

// exchanges.c
void sim_expect_response(sim_response *response, unsigned request, const hf_limits *limits);
hf_event sim_parse_more(sim_response *response, const sim_socket *socket);
void sim_free_response(sim_response *response);
void sim_catch_up_with_call(sim_call *call);
bool sim_could_write(const sim_attempt *attempt);
void sim_check_piece(const sim_call *call, size_t size);
void sim_note_write(sim_call *call, hf_io io, size_t size);
void sim_check_batch(const sim_call *call, uint32_t batch);
void sim_note_read(sim_call *call, hf_io io, size_t size);
void sim_discard(sim_call *call);
void sim_add_exchange_causes(const sim_call *call, sim_causes *causes);
bool sim_may_succeed(const sim_call *call);
void sim_check_exchange_at_rest(sim_call *call, uint64_t until);
void sim_check_response(const sim_call *call, const hf_reply *reply);
uint64_t sim_decoded_limit(const sim_call *call);

// hops.c: where a chain should go, and the hook that watches it.
const char *sim_advise(sim_call *call, uint32_t status, const sim_advice *advice);
void sim_plan_hop(sim_call *call, const hf_section *head);
bool sim_may_send_again(const sim_call *call);
void sim_check_retry(sim_call *call, bool retried, uint64_t decided_at, uint32_t retry_after);
bool sim_same_origin(const hf_endpoint *left, const hf_endpoint *right);
bool sim_needs_public(const sim_call *call);
bool sim_is_public(const hf_address *address);
bool sim_may_be_public(const hf_endpoint *endpoint);
hf_hop_choice sim_on_redirect(void *context, const hf_reply *redirect, hf_hop *hop);

// arrivals.c: what must be true of a request that reaches a server.
bool sim_sends_field(const sim_call *call, const char *name);
bool sim_sends_trailers(const sim_call *call);
bool sim_has_faulty_file(const sim_call *call);
size_t sim_body_size(const sim_call *call);
sim_answer sim_check_head(sim_socket *socket);
void sim_check_request(sim_socket *socket);
void sim_check_tunnel(sim_socket *socket);

// pool.c
sim_origin *sim_origin_for(const hf_url *url, const hf_call_options *options, bool at_home);
uint32_t sim_proxy_for(const hf_endpoint *endpoint, const hf_call_options *options);
bool sim_find_origin(sim_origin *origin); // Among the engine's. If it is not there, it is freed
void sim_free_origin(sim_origin *origin);
void sim_end_origin_task(sim_origin *origin);
void sim_join_queue(sim_call *call);
void sim_leave_queue(sim_call *call);
void sim_catch_up_with_queues(void);
void sim_release(sim_socket *socket, bool may_keep, bool must_keep);
void sim_note_glance(const sim_socket *socket, bool probe);
void sim_note_close(sim_socket *socket);
void sim_free_slot(sim_origin *origin);
void sim_note_keep(sim_origin *origin, uint32_t count, bool public_only);
void sim_stop_keeping(void);
void sim_end_sweep(void);
void sim_check_pool_at_rest(uint64_t until);
void sim_reset_pool(void);

// dials.c
void sim_begin_dial(sim_origin *origin, sim_call *call, const hf_task *task);
void sim_start_dial_task(sim_dial *dial);
void sim_catch_up_with_dial(sim_dial *dial);
void sim_end_dial_task(void);
void sim_abandon_dial(sim_dial *dial);
void sim_note_connect(sim_dial *dial, const hf_address *address, uint16_t port, sim_socket *socket,
                      int error);
void sim_note_connected(sim_dial *dial, sim_socket *socket, hf_io io);
void sim_note_tunnel(sim_dial *dial, hf_io io, bool read);
void sim_note_handshake(sim_dial *dial, const hf_route *route, bool may_resume, hf_io io);
void sim_check_dial_at_rest(const sim_dial *dial, uint64_t until);

// names.c
void sim_look_up(const hf_endpoint *endpoint, bool fresh, sim_lookup *lookup);
void sim_stop_looking(sim_lookup *lookup);
void sim_note_question(const char *host);
void sim_note_answer(const char *host, const hf_addresses *addresses, uint32_t ttl_seconds,
                     const hf_failure *failure);
void sim_burden_resolver(size_t count); // With look-ups that nobody wants, in place of any earlier
void sim_check_names_at_rest(uint64_t until);
void sim_free_names(void);

// rivals.c: other clients of a group, which share its quota.
void sim_join_rivals(void);
void sim_rival_reserves(unsigned number, bool ask);
void sim_rival_gives_back(unsigned number);
bool sim_is_full(void);
bool sim_is_wanted_by_rival(const sim_socket *socket);
void sim_check_quota_at_rest(bool lacks_slot);

// settings.c: options, and functions that need no world.
uint32_t sim_setting(uint32_t given, uint32_t usual);
uint32_t sim_stall_timeout(const sim_call *call);
hf_status sim_judge_call_options(const hf_call_options *given);
void sim_check_client_options(const hf_client_options *given, hf_status status);
void sim_check_struct_sizes(size_t size, size_t stray_at);
void sim_check_proxy_settings(const uint8_t choices[SIM_PROXY_SETTINGS]);
void sim_check_texts(unsigned value);

#endif
