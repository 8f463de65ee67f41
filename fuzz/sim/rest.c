// What must be true whenever the engine sleeps: it owes no work, will wake for every deadline, and
// is within its caps.
#include "fuzz/sim/calls.h"

enum {
    DRAIN_MS = 100,
    LONGEST_HOLD_MS = 10,
    LONGEST_RETRY_WAIT_MS = 10000,
};

static uint32_t longer(uint32_t left, uint32_t right) {
    return left > right ? left : right;
}

static bool is_within(uint64_t time, uint64_t start, uint32_t timeout) {
    return timeout == HF_UNLIMITED || time <= start + timeout * HF_MILLISECOND;
}

static void check_dial(const sim_socket *socket, uint64_t until) {
    const hf_client_options *const options = &sim.options;
    if (!socket->connected) {
        SIM_REQUIRE("dial-deadline",
                    is_within(until, socket->opened_at, options->connect_timeout_ms));
    } else if (socket->securing && !socket->secured) {
        SIM_REQUIRE("dial-deadline",
                    is_within(until, socket->securing_at, options->handshake_timeout_ms));
    } else {
        SIM_REQUIRE("dial-deadline",
                    socket->tunnel[0] == '\0' || socket->secured ||
                        is_within(until, socket->request_at, options->connect_timeout_ms));
        return;
    }
    SIM_REQUIRE("dial-deadline", is_within(until, socket->opened_at, options->dial_timeout_ms));
    SIM_REQUIRE("lost-wake", !socket->ready);
}

static uint32_t phase_timeout(const sim_call *call, hf_call_phase phase) {
    const uint32_t stall = call->plan.options.stall_timeout_ms;
    if (phase == HF_CALL_ACQUIRING) {
        return sim.options.acquire_timeout_ms;
    }
    if (phase == HF_CALL_QUEUED && !call->paused) {
        return longer(call->hooked > 0 ? call->plan.hook_ms : 0,
                      sim_most_retries(call) > 0 ? LONGEST_RETRY_WAIT_MS : 0);
    }
    if (phase < HF_CALL_SENDING || call->paused) {
        return HF_UNLIMITED;
    }
    return longer(stall != 0 ? stall : sim.options.stall_timeout_ms,
                  phase == HF_CALL_RECEIVING && sim_may_go_on(call) ? DRAIN_MS : 0);
}

// Input may wait a moment for the rest of its batch, but the end of an answer may not.
static void check_held_input(sim_socket *socket, uint64_t until) {
    if (socket->taken < socket->arrived) {
        socket->held_since = socket->held_since != 0 ? socket->held_since : sim.now;
        SIM_REQUIRE("held-input", is_within(until, socket->held_since, LONGEST_HOLD_MS));
        SIM_REQUIRE("held-input", socket->arrived < socket->answer_size + socket->answer.lost);
    }
}

// Returns its phase. `setbacks` counts what restarts a call's clock without moving a byte.
static hf_call_phase check_call(sim_call *call, uint64_t until, uint64_t setbacks) {
    hf_progress progress;
    SIM_REQUIRE("stale-handle", hf_call_progress(sim.client, call->handle, &progress));
    SIM_REQUIRE("lost-wake", !sim_is_cancelled(call));
    SIM_REQUIRE("lost-wake",
                progress.phase != HF_CALL_QUEUED || call->hooked > 0 || sim_most_retries(call) > 0);
    sim_socket *const socket = sim_carrier(call);
    if (!call->paused && socket != NULL && socket->closed_at == 0) {
        SIM_REQUIRE("lost-wake", !socket->readable);
        check_held_input(socket, until);
        SIM_REQUIRE("lost-wake", !socket->delivered || socket->request.state != SIM_READ_WHOLE ||
                                     (sim_may_go_on(call) && progress.phase < HF_CALL_RECEIVING));
    }
    SIM_REQUIRE("total-deadline", until <= sim_total_deadline(call));
    call->resumed = false;

    const uint64_t activity =
        (progress.wire_bytes_sent + progress.wire_bytes_received + setbacks) * HF_CALL_DONE +
        progress.phase;
    if (activity != call->activity || call->active_at == 0) {
        call->activity = activity;
        call->active_at = sim.now;
    }
    const uint32_t timeout = call->discarded ? HF_UNLIMITED : phase_timeout(call, progress.phase);
    SIM_REQUIRE("phase-deadline", is_within(until, call->active_at, timeout));
    return progress.phase;
}

static bool share_origin(const sim_plan *left, const sim_plan *right) {
    return strcmp(left->host, right->host) == 0 && left->port == right->port &&
           left->secure == right->secure && left->options.proxy == right->options.proxy &&
           (!left->secure || (left->options.identity == right->options.identity &&
                              left->options.insecure == right->options.insecure));
}

// For the origin in its plan.
static bool is_waiting(const sim_call *call) {
    return sim_is_running(call) && !call->next.left_origin &&
           call->activity % HF_CALL_DONE == HF_CALL_ACQUIRING;
}

static void check_waiters_per_origin(void) {
    for (size_t first = 0; first < sim_caller.count; first++) {
        const sim_call *const call = sim_caller.calls[first];
        size_t count = 0;
        for (size_t index = first; index < sim_caller.count && is_waiting(call); index++) {
            const sim_call *const other = sim_caller.calls[index];
            count += is_waiting(other) && share_origin(&call->plan, &other->plan);
        }
        SIM_REQUIRE("waiter-cap", count <= sim.options.max_waiters_per_origin);
    }
}

static bool share_peer(const sim_socket *left, const sim_socket *right) {
    return left->address.bytes[left->address.size - 2] ==
               right->address.bytes[right->address.size - 2] &&
           left->port == right->port && left->securing == right->securing &&
           left->identity == right->identity && left->insecure == right->insecure;
}

// A dial may race several sockets, so only those that won are counted.
static void check_connections(const hf_statistics *statistics, uint64_t until) {
    size_t connected = 0;
    for (const hf_link *first = sim.open.next; first != &sim.open; first = first->next) {
        const sim_socket *const socket = HF_OWNER(first, sim_socket, open);
        size_t count = 0;
        for (const hf_link *link = first; link != &sim.open; link = link->next) {
            const sim_socket *const other = HF_OWNER(link, sim_socket, open);
            count += other->connected && !other->handed_over && share_peer(socket, other);
        }
        // Many origins may share a proxy.
        SIM_REQUIRE("connection-cap", sim_is_proxy_port(socket->port) ||
                                          count <= sim.options.max_connections_per_origin);
        check_dial(socket, until);
        SIM_REQUIRE("lost-wake", !socket->handed_over || !socket->readable);
        connected += socket->connected && !socket->handed_over;
    }
    SIM_REQUIRE("connection-cap", statistics->connections_open <= sim.options.max_connections);
    SIM_REQUIRE("statistics", connected <= statistics->connections_open);
}

void sim_check_rest(uint64_t until) {
    hf_statistics statistics;
    hf_client_statistics(sim.client, &statistics, sizeof statistics);
    size_t waiting = 0;
    size_t served = 0;
    for (size_t index = 0; index < sim_caller.count; index++) {
        sim_call *const call = sim_caller.calls[index];
        if (sim_is_running(call)) {
            const uint64_t retried =
                sim_most_retries(call) > 0 ? statistics.dials_failed + sim.socket_count : 0;
            const hf_call_phase phase =
                check_call(call, until, sim.failed_writes + statistics.stale_retries + retried);
            waiting += phase == HF_CALL_ACQUIRING;
            served += phase > HF_CALL_ACQUIRING;
        }
    }
    SIM_REQUIRE("statistics", statistics.calls_active == sim_caller.running);
    SIM_REQUIRE("statistics", statistics.calls_waiting == waiting);
    SIM_REQUIRE("statistics", statistics.connections_idle + served <= statistics.connections_open);
    SIM_REQUIRE("waiter-cap", waiting <= sim.options.max_waiters);
    if (waiting > sim.options.max_waiters_per_origin) {
        check_waiters_per_origin();
    }
    check_connections(&statistics, until);
    SIM_REQUIRE("drain", !sim_caller.drained || waiting > 0 || statistics.connections_idle == 0);
}
