// Each dial: which address it should try and when, and how it should end.
#include "fuzz/sim/audit.h"

#include <errno.h>

enum {
    ATTEMPT_DELAY_MS = 250,
};

static const hf_failure late = {.kind = HF_ERROR_TIMEOUT_CONNECT, .system_error = ETIMEDOUT};

static const hf_endpoint *next_hop(const sim_dial *dial) {
    static const hf_endpoint usual = {.host = "x.test", .port = SIM_PROXY_PORT};
    static const hf_endpoint other = {.host = "y.test", .port = SIM_OTHER_PROXY_PORT};
    if (dial->origin->proxy == 0) {
        return &dial->origin->url->endpoint;
    }
    return dial->origin->proxy == SIM_OTHER_PROXY ? &other : &usual;
}

static void must_fail(sim_dial *dial, hf_failure failure, const char *step, const char *subject) {
    const char *const text = sim_failure_text(&failure);
    if (dial->origin->proxy != 0 && dial->phase != HF_CALL_SECURING &&
        failure.kind != HF_ERROR_RESOURCES) {
        failure = (hf_failure){.kind = HF_ERROR_PROXY, .system_error = failure.system_error};
        snprintf(dial->cause.text, HF_CAUSE_SIZE, "proxy %s: %s%s: %s", next_hop(dial)->host, step,
                 subject, text);
    } else {
        snprintf(dial->cause.text, HF_CAUSE_SIZE, "%s%s: %s", step, subject, text);
    }
    dial->cause.failure = failure;
    dial->is_halted = true;
}

static void enter(sim_dial *dial, hf_call_phase phase) {
    if (dial->call != NULL) {
        hf_progress *const progress = &dial->call->wanted.progress;
        if (dial->phase == HF_CALL_RESOLVING) {
            progress->resolved_ns = sim_age(dial->call);
            progress->named_by_dns = dial->lookup.addresses.from_dns;
        } else if (dial->phase == HF_CALL_CONNECTING) {
            progress->connected_ns = sim_age(dial->call);
        } else if (phase == HF_CALL_SENDING) {
            progress->secured_ns = sim_age(dial->call);
        }
        progress->phase = phase;
    }
    dial->phase = phase;
}

void sim_begin_dial(sim_origin *origin, sim_call *call, const hf_task *task) {
    sim_dial *const dial = calloc(1, sizeof *dial);
    SIM_REQUIRE("simulation", dial != NULL);
    dial->task = task;
    dial->public_only = call != NULL ? sim_needs_public(call) : origin->keep_public_only;
    dial->origin = origin;
    dial->call = call;
    dial->give_up_at = sim_later(sim.seen, sim.options.dial_timeout_ms);
    enter(dial, HF_CALL_RESOLVING);
    hf_link_before(&sim_audit.dials, &dial->link);
    origin->open_count++;
    origin->dial_count++;
    origin->refill_count += call == NULL;
    sim_audit.statistics.connections_open++;
    if (call != NULL) {
        call->stage = HF_STAGE_DIALLING;
        call->attempt.dial = dial;
    }
}

static void end_dial(sim_dial *dial) {
    dial->origin->dial_count--;
    dial->origin->refill_count -= dial->call == NULL;
    if (dial->call != NULL) {
        dial->call->attempt.dial = NULL;
    }
    if (sim_audit.dial == dial) {
        sim_audit.dial = NULL;
    }
    sim_stop_looking(&dial->lookup);
    sim_free_response(&dial->tunnel);
    hf_unlink(&dial->link);
    free(dial);
}

void sim_abandon_dial(sim_dial *dial) {
    sim_free_slot(dial->origin);
    end_dial(dial);
}

void sim_start_dial_task(sim_dial *dial) {
    const sim_call *const call = dial->call;
    sim_audit.dial = dial;
    if (call != NULL && (sim_is_cancelled(call) || sim.now >= sim_total_deadline(call))) {
        dial->is_halted = true;
    } else if (sim.now >= dial->give_up_at) {
        must_fail(dial, late, "the dial ran out of time while ", hf_call_phase_name(dial->phase));
    } else if (!dial->lookup.done && dial->lookup.name == NULL) {
        sim_look_up(next_hop(dial), call != NULL && call->plan.options.fresh_look_up,
                    &dial->lookup);
    }
}

static bool may_free_descriptor(sim_dial *dial, int error) {
    dial->needs_descriptor = (error == EMFILE || error == ENFILE) && dial->call != NULL &&
                             sim_audit.statistics.connections_idle > 0;
    return dial->needs_descriptor;
}

static void apply_policy(sim_dial *dial) {
    const hf_addresses all = dial->lookup.addresses;
    hf_addresses *const kept = &dial->lookup.addresses;
    kept->count = 0;
    for (size_t index = 0; index < all.count; index++) {
        if (sim_is_public(&all.items[index])) {
            kept->items[kept->count++] = all.items[index];
        }
    }
    if (kept->count == 0) {
        char address[HF_ADDRESS_TEXT_SIZE];
        must_fail(dial, (hf_failure){.kind = HF_ERROR_POLICY, .text = "it is not a public address"},
                  "may not connect to ", hf_address_text(&all.items[0], address));
    }
}

static void take_addresses(sim_dial *dial) {
    sim_call *const call = dial->call;
    if (dial->lookup.addresses.count == 0) {
        if (may_free_descriptor(dial, dial->lookup.failure.system_error)) {
            dial->lookup.done = false;
        } else {
            must_fail(dial, dial->lookup.failure, "cannot resolve the name", "");
        }
        return;
    }
    enter(dial, HF_CALL_CONNECTING);
    if (call != NULL && call->plan.options.look_up_only) {
        dial->is_halted = call->attempt.looked_up = true;
    } else if (dial->origin->proxy == 0 && dial->public_only) {
        apply_policy(dial);
    }
}

static void check_losers_are_closed(const sim_dial *dial, const sim_socket *winner) {
    for (size_t index = 0; index < dial->started; index++) {
        const sim_socket *const socket = dial->racing[index];
        SIM_REQUIRE("leak", socket == NULL || socket == winner || socket->closed_at != 0);
    }
}

static void succeed(sim_dial *dial) {
    sim_origin *const origin = dial->origin;
    sim_socket *const socket = dial->socket;
    sim_call *const call = dial->call;
    SIM_REQUIRE("dial", dial->is_ready);
    check_losers_are_closed(dial, socket);
    enter(dial, HF_CALL_SENDING);
    end_dial(dial);
    origin->failing = false;
    socket->pooled.origin = origin;
    socket->pooled.made_at = sim.now;
    socket->pooled.is_public = origin->proxy != 0 ? sim_may_be_public(&origin->url->endpoint)
                                                  : sim_is_public(&socket->address);
    sim_audit.statistics.connections_made++;
    sim_audit.statistics.sessions_resumed += socket->socket.resumed;
    if (call == NULL) {
        sim_release(socket, true, true);
        return;
    }
    call->stage = HF_STAGE_CONNECTED;
    call->attempt.socket = socket;
    call->touched_public |= socket->pooled.is_public;
}

void sim_catch_up_with_dial(sim_dial *dial) {
    if (dial->phase == HF_CALL_RESOLVING && dial->lookup.done && !dial->is_halted) {
        take_addresses(dial);
    }
    if (HF_COUNT_OF(&sim.client->loop, connections_made) > sim_audit.statistics.connections_made) {
        succeed(dial);
    }
}

// The cause that says least against the server is the one to report.
static int rank_of(const hf_failure *failure) {
    static const int ranks[] = {
        [HF_ERROR_CONNECT] = 2, [HF_ERROR_TIMEOUT_CONNECT] = 3, [HF_ERROR_RESOURCES] = 4};
    return failure->system_error == ECONNREFUSED ? 1 : ranks[failure->kind];
}

static void note_failure(sim_dial *dial, size_t index, int error) {
    static const int shortages[] = {EMFILE, ENFILE, ENOMEM, ENOBUFS, ENOSPC, EAGAIN};
    hf_failure failure = {.kind = error == ETIMEDOUT ? HF_ERROR_TIMEOUT_CONNECT : HF_ERROR_CONNECT,
                          .system_error = error};
    // With IPv6, this error means that the machine has no such address, not that ports ran out.
    bool is_short = error == EADDRNOTAVAIL && dial->lookup.addresses.items[index].size == 4;
    for (size_t known = 0; known < SIM_COUNT(shortages); known++) {
        is_short |= error == shortages[known];
    }
    failure.kind = is_short ? HF_ERROR_RESOURCES : failure.kind;
    if (rank_of(&failure) > rank_of(&dial->failure)) {
        dial->failure = failure;
        dial->failed_address = index;
    }
    dial->next_start = sim.now;
}

void sim_note_connect(sim_dial *dial, const hf_address *address, uint16_t port, sim_socket *socket,
                      int error) {
    const hf_addresses *const addresses = &dial->lookup.addresses;
    SIM_REQUIRE("dial", dial->phase == HF_CALL_CONNECTING && dial->socket == NULL);
    SIM_REQUIRE("dial", dial->started < addresses->count && !dial->needs_descriptor);
    const hf_address *const wanted = &addresses->items[dial->started];
    SIM_REQUIRE("own-address", address->size == wanted->size && address->scope == wanted->scope &&
                                   memcmp(address->bytes, wanted->bytes, wanted->size) == 0);
    SIM_REQUIRE("own-address", port == next_hop(dial)->port);
    SIM_REQUIRE("attempt-delay", sim.now >= dial->next_start);
    if (socket != NULL) {
        socket->is_proxy = dial->origin->proxy != 0;
        dial->racing[dial->started++] = socket;
        dial->next_start = sim_after(ATTEMPT_DELAY_MS);
    } else if (!may_free_descriptor(dial, error)) {
        dial->racing[dial->started] = NULL;
        note_failure(dial, dial->started++, error);
    }
}

static uint64_t connect_deadline(const sim_socket *socket) {
    return sim_later(socket->opened_at, sim.options.connect_timeout_ms);
}

void sim_note_connected(sim_dial *dial, sim_socket *socket, hf_io io) {
    size_t index = 0;
    while (index < dial->started && dial->racing[index] != socket) {
        index++;
    }
    SIM_REQUIRE("own-task", index < dial->started && dial->socket == NULL);
    if (io == HF_IO_DONE) {
        dial->socket = socket;
        dial->is_ready = !dial->origin->url->endpoint.secure;
        dial->deadline = sim_after(sim.options.connect_timeout_ms);
    } else if (io == HF_IO_FAILED || sim.now >= connect_deadline(socket)) {
        note_failure(dial, index,
                     io == HF_IO_FAILED ? socket->socket.failure.system_error : ETIMEDOUT);
        dial->racing[index] = NULL;
    }
}

static void refuse_tunnel(sim_dial *dial, const char *text) {
    must_fail(dial, (hf_failure){.kind = HF_ERROR_PROXY, .text = text}, "no tunnel", "");
}

static void read_tunnel(sim_dial *dial) {
    sim_response *const tunnel = &dial->tunnel;
    if (tunnel->fields == NULL) {
        sim_expect_response(tunnel, HF_REQUEST_CONNECT,
                            &(hf_limits){.head_bytes = 16384, .fields = 64});
    }
    const hf_event event = sim_parse_more(tunnel, dial->socket);
    char text[32];
    if (event != HF_EVENT_NEED_MORE && tunnel->parser.response.status >= 300) {
        snprintf(text, sizeof text, "it answered %u", tunnel->parser.response.status);
        refuse_tunnel(dial, text);
    } else if (event == HF_EVENT_REFUSED) {
        refuse_tunnel(dial, hf_refusal_message(&tunnel->parser.refusal));
    } else if (event == HF_EVENT_HEAD && tunnel->parsed < dial->socket->taken) {
        refuse_tunnel(dial, "it sent bytes after its answer");
    }
}

void sim_note_tunnel(sim_dial *dial, hf_io io, bool read) {
    SIM_REQUIRE("tunnel", dial->origin->proxy != 0 && !dial->is_ready && !dial->tunnel.has_head);
    if (io == HF_IO_END) {
        refuse_tunnel(dial, "it closed the connection");
    } else if (io == HF_IO_FAILED || (io == HF_IO_AGAIN && sim.now >= dial->deadline)) {
        must_fail(dial, io == HF_IO_FAILED ? dial->socket->socket.failure : late, "no tunnel", "");
    } else if (io == HF_IO_DONE && read) {
        read_tunnel(dial);
    }
}

static void repeat_without_session(sim_dial *dial) {
    check_losers_are_closed(dial, dial->socket);
    sim_free_response(&dial->tunnel);
    dial->socket = NULL;
    dial->started = dial->next_start = 0;
    dial->failure = (hf_failure){0};
    dial->is_repeat = true;
    enter(dial, HF_CALL_CONNECTING);
}

void sim_note_handshake(sim_dial *dial, const hf_route *route, bool may_resume, hf_io io) {
    const sim_origin *const origin = dial->origin;
    const hf_socket *const socket = &dial->socket->socket;
    SIM_REQUIRE("tunnel", origin->proxy == 0 || dial->tunnel.has_head);
    SIM_REQUIRE("own-origin", strcmp(route->endpoint.host, origin->url->endpoint.host) == 0);
    SIM_REQUIRE("own-identity", route->identity == origin->identity);
    SIM_REQUIRE("own-verify-mode", route->insecure == origin->insecure);
    SIM_REQUIRE("own-session", sim_equal(route->session_key, origin->state->entry.key));
    SIM_REQUIRE("own-session", may_resume == !dial->is_repeat);
    if (dial->phase != HF_CALL_SECURING) {
        enter(dial, HF_CALL_SECURING);
        dial->deadline = sim_after(sim.options.handshake_timeout_ms);
    }
    dial->is_ready = io == HF_IO_DONE;
    if (io == HF_IO_FAILED && socket->offered_session) {
        repeat_without_session(dial);
    } else if (io == HF_IO_FAILED || (io == HF_IO_AGAIN && sim.now >= dial->deadline)) {
        must_fail(dial, io == HF_IO_FAILED ? socket->failure : late, "the TLS handshake failed",
                  "");
    }
}

static bool has_lost_race(const sim_dial *dial) {
    bool lost = dial->phase == HF_CALL_CONNECTING && dial->started == dial->lookup.addresses.count;
    for (size_t index = 0; index < dial->started; index++) {
        lost &= dial->racing[index] == NULL;
    }
    return lost;
}

// The call hears of it in its own task.
static void fail_waiter(sim_call *call, const sim_cause *cause) {
    SIM_REQUIRE("dial", call->state->claim.state == HF_CLAIM_FAILED);
    sim_leave_queue(call);
    call->stage = HF_STAGE_STARTING;
    call->attempt.origin = NULL;
    call->attempt.dial_cause = *cause;
}

static void hold_against_origin(sim_origin *origin, const sim_cause *cause) {
    const uint64_t chosen = origin->state->no_dial_before;
    SIM_REQUIRE("back-off", chosen >= sim_after(200) && chosen < sim_after(400));
    uint64_t *const earlier = sim_audit.back_offs;
    SIM_REQUIRE("jitter", chosen - sim.now != earlier[0] || earlier[0] != earlier[1]);
    earlier[1] = earlier[0];
    earlier[0] = chosen - sim.now;
    sim_audit.statistics.dials_failed++;
    origin->no_dial_before = chosen;
    origin->failing = true;
    memcpy(origin->last_failure, cause->text, sizeof origin->last_failure);
    while (origin->open_count == 0 && origin->waiter_count > 0 &&
           cause->failure.kind != HF_ERROR_RESOURCES) {
        fail_waiter(HF_OWNER(origin->waiters.next, sim_call, waiting), cause);
    }
}

void sim_end_dial_task(void) {
    sim_catch_up_with_dial(sim_audit.dial);
    sim_dial *const dial = sim_audit.dial;
    if (dial == NULL) {
        return;
    }
    sim_audit.dial = NULL;
    SIM_REQUIRE("descriptors", !dial->needs_descriptor);
    char address[HF_ADDRESS_TEXT_SIZE];
    if (!dial->is_halted && has_lost_race(dial)) {
        must_fail(dial, dial->failure, "cannot connect to ",
                  hf_address_text(&dial->lookup.addresses.items[dial->failed_address], address));
    } else if (dial->is_ready && sim_ran_short()) { // The pool had no room to record it
        const hf_call_phase phase = dial->phase;
        enter(dial, HF_CALL_SENDING);
        if (dial->call != NULL) {
            dial->call->wanted.progress.phase = phase;
        }
        dial->cause = (sim_cause){HF_NO_MEMORY, .text = "out of memory"};
        dial->is_halted = true;
    } else if (!dial->is_halted && sim_ran_short()) {
        must_fail(dial, (hf_failure){.kind = HF_ERROR_RESOURCES, .system_error = ENOMEM},
                  dial->phase == HF_CALL_RESOLVING ? "cannot resolve the name" : "cannot connect",
                  "");
    }
    if (!dial->is_halted) {
        SIM_REQUIRE("dial", !dial->is_ready);
        SIM_REQUIRE("dial", dial->call == NULL || dial->call->state->stage == HF_STAGE_DIALLING);
        return;
    }
    const sim_cause cause = dial->cause;
    const bool failed = cause.failure.kind != HF_ERROR_NONE;
    sim_origin *const origin = dial->origin;
    sim_call *const call = dial->call;
    check_losers_are_closed(dial, NULL);
    sim_abandon_dial(dial);
    if (call != NULL) {
        call->attempt.dial_cause = cause;
        sim_judge_stage(call);
        SIM_REQUIRE("dial", call->stage == HF_STAGE_STARTING || call->stage == HF_STAGE_FINISHED);
    }
    if (failed && cause.failure.kind != HF_ERROR_POLICY) {
        hold_against_origin(origin, &cause);
    }
}

void sim_check_dial_at_rest(const sim_dial *dial, uint64_t until) {
    SIM_REQUIRE("dial-deadline", until <= dial->give_up_at);
    if (dial->phase == HF_CALL_RESOLVING) {
        SIM_REQUIRE("lost-wake", dial->lookup.name != NULL);
    } else if (dial->socket != NULL) {
        const sim_socket *const socket = dial->socket;
        check_losers_are_closed(dial, socket);
        SIM_REQUIRE("dial-deadline", until <= dial->deadline);
        SIM_REQUIRE("lost-wake", socket->securing ? !socket->ready
                                 : socket->request.state == SIM_READ_WHOLE
                                     ? !socket->readable && !dial->tunnel.has_head
                                     : !socket->writable);
    } else {
        SIM_REQUIRE("attempt-delay",
                    dial->started == dial->lookup.addresses.count || until <= dial->next_start);
        for (size_t index = 0; index < dial->started; index++) {
            const sim_socket *const socket = dial->racing[index];
            SIM_REQUIRE("dial-deadline", socket == NULL || until <= connect_deadline(socket));
            SIM_REQUIRE("lost-wake", socket == NULL || (!socket->ready && socket->closed_at == 0));
        }
    }
}
