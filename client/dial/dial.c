#include "client/dial/dial.h"

#include "client/base/memory.h"
#include "client/decide/policy.h"
#include "client/dial/tunnel.h"

#include <stdio.h>

enum {
    ATTEMPT_DELAY_MS = 250,
};

typedef struct hf_attempt {
    hf_socket *socket; /* NULL once it has ended. */
    uint64_t deadline;
} hf_attempt;

struct hf_dial {
    hf_loop *loop;
    hf_names *names;
    hf_dial_order order;
    hf_dial_result result; /* Its failure is the most telling one so far. */
    uint64_t give_up_at;
    bool can_spare_descriptor;

    hf_lookup lookup;
    hf_attempt attempts[HF_MAX_ADDRESSES];
    size_t started;
    uint64_t next_start;
    size_t failed_address;

    hf_socket *socket; /* The winner. */
    bool is_repeat;    /* Of a dial whose handshake offered a session, and failed. */
    hf_tunnel *tunnel;
    uint64_t deadline;
};

static const hf_endpoint *next_hop(const hf_dial *dial) {
    const hf_route *const route = dial->order.route;
    return route->proxy != NULL ? &route->proxy->endpoint : &route->endpoint;
}

static void end_attempt(hf_dial *dial, hf_attempt *ended) {
    if (ended->socket != NULL) {
        dial->loop->world->close(ended->socket);
        ended->socket = NULL;
    }
}

static void end_attempts(hf_dial *dial) {
    for (size_t index = 0; index < dial->started; index++) {
        end_attempt(dial, &dial->attempts[index]);
    }
}

static void fail(hf_dial *dial, hf_failure failure, const char *step, const char *subject) {
    const bool at_proxy = dial->order.route->proxy != NULL &&
                          dial->order.progress->phase != HF_CALL_SECURING &&
                          failure.kind != HF_ERROR_RESOURCES;
    if (at_proxy) {
        failure.kind = HF_ERROR_PROXY;
        failure.name_not_found = false;
    }
    snprintf(dial->order.cause, HF_CAUSE_SIZE, "%s%.64s%s%s%s: %s", at_proxy ? "proxy " : "",
             at_proxy ? next_hop(dial)->host : "", at_proxy ? ": " : "", step, subject,
             hf_failure_text(&failure));
    dial->result.failure = failure;
    dial->result.state = HF_DIAL_FAILED;
}

static uint64_t elapsed(const hf_dial *dial) {
    return hf_time_since(dial->loop, dial->order.submitted_at);
}

static void succeed(hf_dial *dial) {
    if (dial->order.route->proxy != NULL) {
        dial->result.is_public = hf_endpoint_may_be_public(&dial->order.route->endpoint);
    }
    dial->result.state = HF_DIAL_CONNECTED;
    dial->result.socket = dial->socket;
    dial->socket = NULL;
}

/* Returns whether a step on the winning socket is done. If not, the dial waits or has failed. */
static bool is_done(hf_dial *dial, hf_io io, const char *step) {
    hf_loop *const loop = dial->loop;
    if (io == HF_IO_AGAIN && loop->now < dial->deadline) {
        hf_schedule_by(&loop->tasks, dial->order.task, dial->deadline);
    } else if (io != HF_IO_DONE) {
        const hf_failure late = {.kind = HF_ERROR_TIMEOUT_CONNECT, .system_error = ETIMEDOUT};
        fail(dial, io == HF_IO_AGAIN ? late : dial->socket->failure, step, "");
    }
    return io == HF_IO_DONE;
}

/* Some servers give sessions, and then fail any handshake that offers one. */
static void repeat_without_session(hf_dial *dial) {
    hf_loop *const loop = dial->loop;
    loop->world->close(dial->socket);
    hf_tunnel_free(dial->tunnel);
    dial->socket = NULL;
    dial->tunnel = NULL;
    dial->started = 0;
    dial->next_start = loop->now;
    dial->result.failure = (hf_failure){0};
    dial->is_repeat = true;
    dial->order.progress->phase = HF_CALL_CONNECTING;
    hf_schedule(&loop->tasks, dial->order.task);
}

static void shake_hands(hf_dial *dial) {
    hf_loop *const loop = dial->loop;
    if (dial->order.progress->phase != HF_CALL_SECURING) {
        dial->order.progress->connected_ns = elapsed(dial);
        dial->order.progress->phase = HF_CALL_SECURING;
        dial->deadline = hf_deadline(loop->now, loop->options.handshake_timeout_ms);
    }
    const hf_io io = loop->world->handshake(dial->socket, dial->order.route, !dial->is_repeat);
    if (io == HF_IO_FAILED && dial->socket->offered_session) {
        repeat_without_session(dial);
    } else if (is_done(dial, io, "the TLS handshake failed")) {
        hf_read_clock(loop);
        dial->order.progress->secured_ns = elapsed(dial);
        succeed(dial);
    }
}

static void open_tunnel(hf_dial *dial) {
    const hf_loop *const loop = dial->loop;
    if (dial->tunnel == NULL) {
        dial->tunnel = hf_tunnel_new(&dial->order.route->endpoint, dial->order.route->proxy);
        dial->deadline = hf_deadline(loop->now, loop->options.connect_timeout_ms);
    }
    if (dial->tunnel == NULL) {
        fail(dial, HF_NO_MEMORY, "cannot connect", "");
    } else if (is_done(dial, hf_tunnel_advance(dial->tunnel, loop->world, dial->socket),
                       "no tunnel")) {
        shake_hands(dial);
    }
}

/* Returns whether the dial stops until its owner has closed one. */
static bool asks_for_descriptor(hf_dial *dial, int error) {
    if (hf_lacks_descriptors(error) && dial->can_spare_descriptor) {
        dial->result.state = HF_DIAL_NEEDS_DESCRIPTOR;
    }
    return dial->result.state == HF_DIAL_NEEDS_DESCRIPTOR;
}

/* With several addresses, the cause reported is the one that says least against the server. So a
 * refusal is reported only if every address refused. */
static int weight_of(const hf_failure *failure) {
    if (failure->kind != HF_ERROR_CONNECT) {
        return failure->kind == HF_ERROR_RESOURCES ? 4 : 3;
    }
    return failure->system_error == ECONNREFUSED ? 1 : 2;
}

static void fail_attempt(hf_dial *dial, size_t index, int error) {
    hf_failure failure = {.kind = HF_ERROR_CONNECT, .system_error = error};
    const bool no_ports = error == EADDRNOTAVAIL && dial->lookup.addresses.items[index].size == 4;
    if (hf_is_shortage(error) || no_ports || error == ENOSPC || error == EAGAIN) {
        failure.kind = HF_ERROR_RESOURCES;
    } else if (error == ETIMEDOUT) {
        failure.kind = HF_ERROR_TIMEOUT_CONNECT;
    }
    if (dial->result.failure.kind == HF_ERROR_NONE ||
        weight_of(&failure) > weight_of(&dial->result.failure)) {
        dial->result.failure = failure;
        dial->failed_address = index;
    }
    end_attempt(dial, &dial->attempts[index]);
    dial->next_start = dial->loop->now;
}

/* Returns false if it must be started again. */
static bool start_attempt(hf_dial *dial) {
    hf_loop *const loop = dial->loop;
    int error = 0;
    hf_socket *const socket = loop->world->connect(
        loop->world, &dial->lookup.addresses.items[dial->started], next_hop(dial)->port, &error);
    if (socket == NULL && asks_for_descriptor(dial, error)) {
        return false;
    }
    const size_t index = dial->started++;
    if (socket == NULL) {
        fail_attempt(dial, index, error);
        return true;
    }
    socket->task = dial->order.task;
    dial->attempts[index] =
        (hf_attempt){socket, hf_deadline(loop->now, loop->options.connect_timeout_ms)};
    dial->next_start = hf_deadline(loop->now, ATTEMPT_DELAY_MS);
    return true;
}

/* Returns whether an attempt has won. */
static bool check_attempts(hf_dial *dial) {
    const hf_loop *const loop = dial->loop;
    for (size_t index = 0; index < dial->started; index++) {
        hf_attempt *const checked = &dial->attempts[index];
        if (checked->socket == NULL) {
            continue;
        }
        const hf_io io = loop->world->connected(checked->socket);
        if (io == HF_IO_DONE) {
            dial->socket = checked->socket;
            dial->result.is_public = hf_address_is_public(&dial->lookup.addresses.items[index]);
            checked->socket = NULL;
            end_attempts(dial);
            return true;
        }
        if (io != HF_IO_AGAIN || loop->now >= checked->deadline) {
            fail_attempt(dial, index,
                         io == HF_IO_AGAIN ? ETIMEDOUT : checked->socket->failure.system_error);
        }
    }
    return false;
}

static void race(hf_dial *dial) {
    hf_loop *const loop = dial->loop;
    if (dial->socket != NULL || check_attempts(dial)) {
        if (!dial->order.route->endpoint.secure) {
            dial->order.progress->connected_ns = elapsed(dial);
            succeed(dial);
        } else if (dial->order.route->proxy != NULL) {
            open_tunnel(dial);
        } else {
            shake_hands(dial);
        }
        return;
    }
    const hf_addresses *const addresses = &dial->lookup.addresses;
    while (dial->started < addresses->count && loop->now >= dial->next_start) {
        if (!start_attempt(dial)) {
            return;
        }
    }
    bool running = false;
    uint64_t due = dial->started < addresses->count ? dial->next_start : HF_NEVER;
    for (size_t index = 0; index < dial->started; index++) {
        if (dial->attempts[index].socket != NULL) {
            running = true;
            due = hf_least(due, dial->attempts[index].deadline);
        }
    }
    if (running) {
        hf_schedule_by(&loop->tasks, dial->order.task, due);
        return;
    }
    char address[HF_ADDRESS_TEXT_SIZE];
    fail(dial, dial->result.failure, "cannot connect to ",
         hf_address_text(&addresses->items[dial->failed_address], address));
}

/* The policy judges the very addresses that will be dialled, so no second look-up can change them.
 * Returns whether any is left. */
static bool apply_policy(hf_dial *dial) {
    hf_addresses *const addresses = &dial->lookup.addresses;
    if (dial->order.route->proxy != NULL || !dial->order.public_only) {
        return true;
    }
    size_t kept = 0;
    for (size_t index = 0; index < addresses->count; index++) {
        if (hf_address_is_public(&addresses->items[index])) {
            addresses->items[kept++] = addresses->items[index];
        }
    }
    addresses->count = kept;
    if (kept == 0) {
        char address[HF_ADDRESS_TEXT_SIZE];
        fail(dial, (hf_failure){.kind = HF_ERROR_POLICY, .text = "it is not a public address"},
             "may not connect to ", hf_address_text(&addresses->items[0], address));
    }
    return kept > 0;
}

static void resolve(hf_dial *dial) {
    hf_lookup *const lookup = &dial->lookup;
    if (!lookup->done && !hf_is_linked(&lookup->link)) {
        hf_look_up(dial->names, next_hop(dial), lookup);
    }
    if (!lookup->done) {
        return;
    }
    if (lookup->addresses.count > 0) {
        hf_progress *const progress = dial->order.progress;
        progress->resolved_ns = elapsed(dial);
        progress->named_by_dns = lookup->addresses.from_dns;
        progress->addresses_partial = lookup->addresses.partial;
        progress->phase = HF_CALL_CONNECTING;
        if (dial->order.look_up_only) {
            dial->result.state = HF_DIAL_RESOLVED;
        } else if (apply_policy(dial)) {
            race(dial);
        }
    } else if (asks_for_descriptor(dial, lookup->failure.system_error)) {
        lookup->done = false;
    } else {
        fail(dial, lookup->failure, "cannot resolve the name", "");
    }
}

hf_dial_result hf_dial_advance(hf_dial *dial, bool can_spare_descriptor) {
    dial->result.state = HF_DIAL_GOING;
    dial->can_spare_descriptor = can_spare_descriptor;
    hf_schedule_by(&dial->loop->tasks, dial->order.task, dial->give_up_at);
    if (dial->loop->now >= dial->give_up_at) {
        fail(dial, (hf_failure){.kind = HF_ERROR_TIMEOUT_CONNECT, .system_error = ETIMEDOUT},
             "the dial ran out of time while ", hf_call_phase_name(dial->order.progress->phase));
    } else if (dial->order.progress->phase == HF_CALL_RESOLVING) {
        resolve(dial);
    } else if (dial->order.progress->phase == HF_CALL_CONNECTING) {
        race(dial);
    } else {
        shake_hands(dial);
    }
    return dial->result;
}

hf_dial *hf_dial_new(hf_loop *loop, hf_names *names, const hf_dial_order *order) {
    hf_dial *const dial = hf_allocate(sizeof *dial);
    if (dial != NULL) {
        *dial =
            (hf_dial){loop, names, *order, .lookup = {order->task, .fresh = order->fresh_look_up}};
        dial->give_up_at = hf_deadline(loop->now, loop->options.dial_timeout_ms);
        order->progress->phase = HF_CALL_RESOLVING;
        hf_schedule(&loop->tasks, order->task);
    }
    return dial;
}

void hf_dial_free(hf_dial *dial) {
    if (dial == NULL) {
        return;
    }
    end_attempts(dial);
    if (dial->socket != NULL) {
        dial->loop->world->close(dial->socket);
    }
    hf_unlink(&dial->lookup.link);
    hf_tunnel_free(dial->tunnel);
    hf_deallocate(dial);
}
