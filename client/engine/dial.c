/* Making one connection: resolve, race the addresses (RFC 8305), tunnel, shake hands. */
#include "client/decide/policy.h"
#include "client/engine/engine.h"

#include <errno.h>
#include <stdio.h>

enum {
    ATTEMPT_DELAY_MS = 250,
};

static hf_client *client_of(const hf_dial *dial) {
    return dial->origin->client;
}

static const hf_endpoint *next_hop(const hf_dial *dial) {
    return dial->origin->proxy != NULL ? &dial->origin->proxy->endpoint : &dial->origin->endpoint;
}

static void end_attempt(hf_dial *dial, hf_attempt *ended) {
    if (ended->socket != NULL) {
        client_of(dial)->world->close(ended->socket);
        ended->socket = NULL;
    }
}

static void end_attempts(hf_dial *dial) {
    for (size_t index = 0; index < dial->started; index++) {
        end_attempt(dial, &dial->attempts[index]);
    }
}

/* Frees the dial, and its socket unless a `connection` has it. */
static void end_dial(hf_dial *dial, hf_connection *connection, const hf_failure *failure,
                     const char *cause) {
    hf_client *const client = client_of(dial);
    end_attempts(dial);
    if (dial->socket != NULL && connection == NULL) {
        client->world->close(dial->socket);
    }
    hf_unlink(&dial->lookup.link);
    hf_unlink(&dial->link);
    hf_unschedule(&client->tasks, &dial->task);
    hf_pool_dial_ended(dial->origin, dial->call, connection, failure, cause);
    hf_tunnel_free(dial->tunnel);
    hf_deallocate(dial);
}

static void fail(hf_dial *dial, hf_failure failure, const char *step, const char *subject) {
    const bool at_proxy = dial->origin->proxy != NULL && dial->phase != HF_CALL_SECURING &&
                          failure.kind != HF_ERROR_RESOURCES;
    if (at_proxy) {
        failure.kind = HF_ERROR_PROXY;
        failure.name_not_found = false;
    }
    char cause[HF_CAUSE_SIZE];
    snprintf(cause, sizeof cause, "%s%.64s%s%s%s: %s", at_proxy ? "proxy " : "",
             at_proxy ? next_hop(dial)->host : "", at_proxy ? ": " : "", step, subject,
             hf_failure_text(&failure));
    end_dial(dial, NULL, &failure, cause);
}

static void fail_for_memory(hf_dial *dial) {
    fail(dial, HF_NO_MEMORY, "cannot connect", "");
}

/* Also records the time of the step that has just ended. */
static void enter(hf_dial *dial, hf_call_phase phase) {
    hf_call_state *const call = dial->call;
    if (call != NULL) {
        hf_progress *const progress = &call->reply.progress;
        uint64_t *const ended[HF_CALL_DONE] = {[HF_CALL_RESOLVING] = &progress->resolved_ns,
                                               [HF_CALL_CONNECTING] = &progress->connected_ns,
                                               [HF_CALL_SECURING] = &progress->secured_ns};
        if (ended[dial->phase] != NULL) {
            *ended[dial->phase] = hf_call_age(call);
        }
        progress->phase = phase;
        progress->named_by_dns = dial->lookup.addresses.from_dns;
        progress->addresses_partial = dial->lookup.addresses.partial;
        hf_slot_publish(call->slot, progress);
    }
    dial->phase = phase;
}

static void succeed(hf_dial *dial) {
    hf_connection *const connection = hf_connection_new(dial->origin, dial->socket);
    if (connection == NULL) {
        fail_for_memory(dial);
        return;
    }
    connection->is_public = dial->origin->proxy != NULL
                                ? hf_endpoint_may_be_public(&dial->origin->endpoint)
                                : dial->is_public;
    enter(dial, HF_CALL_SENDING);
    end_dial(dial, connection, NULL, NULL);
}

/* Returns whether a step on the winning socket is done. If not, the dial waits or has failed. */
static bool is_done(hf_dial *dial, hf_io io, const char *step) {
    hf_client *const client = client_of(dial);
    if (io == HF_IO_AGAIN && client->now < dial->deadline) {
        hf_schedule_by(&client->tasks, &dial->task, dial->deadline);
    } else if (io != HF_IO_DONE) {
        const hf_failure late = {.kind = HF_ERROR_TIMEOUT_CONNECT, .system_error = ETIMEDOUT};
        fail(dial, io == HF_IO_AGAIN ? late : dial->socket->failure, step, "");
    }
    return io == HF_IO_DONE;
}

/* Some servers give sessions, and then fail any handshake that offers one. */
static void repeat_without_session(hf_dial *dial) {
    hf_client *const client = client_of(dial);
    client->world->close(dial->socket);
    hf_tunnel_free(dial->tunnel);
    dial->socket = NULL;
    dial->tunnel = NULL;
    dial->started = 0;
    dial->next_start = client->now;
    dial->failure = (hf_failure){0};
    dial->is_repeat = true;
    dial->phase = HF_CALL_QUEUED; /* So that no step is recorded as done. */
    enter(dial, HF_CALL_CONNECTING);
    hf_schedule(&client->tasks, &dial->task);
}

static void shake_hands(hf_dial *dial) {
    hf_client *const client = client_of(dial);
    const hf_origin *const origin = dial->origin;
    if (dial->phase != HF_CALL_SECURING) {
        enter(dial, HF_CALL_SECURING);
        dial->deadline = hf_deadline(client->now, client->options.handshake_timeout_ms);
    }
    const hf_security security = {&origin->endpoint, origin->entry.key, origin->identity,
                                  origin->insecure, .may_resume = !dial->is_repeat};
    const hf_io io = client->world->handshake(dial->socket, &security);
    if (io == HF_IO_FAILED && dial->socket->offered_session) {
        repeat_without_session(dial);
    } else if (is_done(dial, io, "the TLS handshake failed")) {
        hf_read_clock(client);
        succeed(dial);
    }
}

static void open_tunnel(hf_dial *dial) {
    const hf_client *const client = client_of(dial);
    if (dial->tunnel == NULL) {
        dial->tunnel = hf_tunnel_new(&dial->origin->endpoint, dial->origin->proxy);
        dial->deadline = hf_deadline(client->now, client->options.connect_timeout_ms);
    }
    if (dial->tunnel == NULL) {
        fail_for_memory(dial);
    } else if (is_done(dial, hf_tunnel_advance(dial->tunnel, client->world, dial->socket),
                       "no tunnel")) {
        shake_hands(dial);
    }
}

/* Not for a refill, which would trade one idle connection for another at every sweep. */
static bool frees_descriptor(const hf_dial *dial, int error) {
    return hf_lacks_descriptors(error) && dial->call != NULL &&
           hf_close_oldest_idle(client_of(dial));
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
    if (dial->failure.kind == HF_ERROR_NONE || weight_of(&failure) > weight_of(&dial->failure)) {
        dial->failure = failure;
        dial->failed_address = index;
    }
    end_attempt(dial, &dial->attempts[index]);
    dial->next_start = client_of(dial)->now;
}

static void start_attempt(hf_dial *dial) {
    hf_client *const client = client_of(dial);
    const size_t index = dial->started++;
    hf_socket *socket = NULL;
    int error = 0;
    do {
        socket = client->world->connect(client->world, &dial->lookup.addresses.items[index],
                                        next_hop(dial)->port, &error);
    } while (socket == NULL && frees_descriptor(dial, error));
    if (socket == NULL) {
        fail_attempt(dial, index, error);
        return;
    }
    socket->task = &dial->task;
    dial->attempts[index] =
        (hf_attempt){socket, hf_deadline(client->now, client->options.connect_timeout_ms)};
    dial->next_start = hf_deadline(client->now, ATTEMPT_DELAY_MS);
}

/* Returns whether an attempt has won. */
static bool check_attempts(hf_dial *dial) {
    const hf_client *const client = client_of(dial);
    for (size_t index = 0; index < dial->started; index++) {
        hf_attempt *const checked = &dial->attempts[index];
        if (checked->socket == NULL) {
            continue;
        }
        const hf_io io = client->world->connected(checked->socket);
        if (io == HF_IO_DONE) {
            dial->socket = checked->socket;
            dial->is_public = hf_address_is_public(&dial->lookup.addresses.items[index]);
            checked->socket = NULL;
            end_attempts(dial);
            return true;
        }
        if (io != HF_IO_AGAIN || client->now >= checked->deadline) {
            fail_attempt(dial, index,
                         io == HF_IO_AGAIN ? ETIMEDOUT : checked->socket->failure.system_error);
        }
    }
    return false;
}

static void race(hf_dial *dial) {
    hf_client *const client = client_of(dial);
    if (dial->socket != NULL || check_attempts(dial)) {
        if (!dial->origin->endpoint.secure) {
            succeed(dial);
        } else if (dial->origin->proxy != NULL) {
            open_tunnel(dial);
        } else {
            shake_hands(dial);
        }
        return;
    }
    const hf_addresses *const addresses = &dial->lookup.addresses;
    while (dial->started < addresses->count && client->now >= dial->next_start) {
        start_attempt(dial);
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
        hf_schedule_by(&client->tasks, &dial->task, due);
        return;
    }
    char address[HF_ADDRESS_TEXT_SIZE];
    fail(dial, dial->failure, "cannot connect to ",
         hf_address_text(&addresses->items[dial->failed_address], address));
}

/* The policy judges the very addresses that will be dialled, so no second look-up can change them.
 * Returns whether any is left. */
static bool apply_policy(hf_dial *dial) {
    hf_addresses *const addresses = &dial->lookup.addresses;
    if (dial->origin->proxy != NULL || !(dial->call != NULL ? hf_chain_needs_public(dial->call)
                                                            : dial->origin->keep_public_only)) {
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
        hf_look_up(client_of(dial), next_hop(dial), lookup);
    }
    if (!lookup->done) {
        return;
    }
    if (lookup->addresses.count > 0) {
        enter(dial, HF_CALL_CONNECTING);
        if (dial->call != NULL && dial->call->options.look_up_only) {
            hf_call_succeed(dial->call, false);
        } else if (apply_policy(dial)) {
            race(dial);
        }
    } else if (frees_descriptor(dial, lookup->failure.system_error)) {
        lookup->done = false;
        hf_schedule(&client_of(dial)->tasks, &dial->task);
    } else {
        fail(dial, lookup->failure, "cannot resolve the name", "");
    }
}

static void run_dial(hf_task *task) {
    hf_dial *const dial = HF_OWNER(task, hf_dial, task);
    hf_call_state *const call = dial->call;
    hf_client *const client = client_of(dial);
    hf_schedule_by(&client->tasks, task, dial->give_up_at);
    if (call != NULL && hf_call_is_cancelled(call)) {
        hf_call_cancel(call);
    } else if (call != NULL && client->now >= hf_total_deadline(call)) {
        hf_enforce_deadlines(call); /* The total wins a tie. */
    } else if (client->now >= dial->give_up_at) {
        fail(dial, (hf_failure){.kind = HF_ERROR_TIMEOUT_CONNECT, .system_error = ETIMEDOUT},
             "the dial ran out of time while ", hf_call_phase_name(dial->phase));
    } else if (dial->phase == HF_CALL_RESOLVING) {
        resolve(dial);
    } else if (dial->phase == HF_CALL_CONNECTING) {
        race(dial);
    } else {
        shake_hands(dial);
    }
}

hf_dial *hf_dial_new(hf_origin *origin, hf_call_state *call) {
    hf_dial *const dial = hf_allocate(sizeof *dial);
    if (dial == NULL) {
        return NULL;
    }
    dial->task.run = run_dial;
    dial->origin = origin;
    dial->call = call;
    dial->give_up_at = hf_deadline(origin->client->now, origin->client->options.dial_timeout_ms);
    dial->lookup.task = &dial->task;
    dial->lookup.fresh = call != NULL && call->options.fresh_look_up;
    enter(dial, HF_CALL_RESOLVING);
    if (call == NULL) {
        hf_link_before(&origin->client->pool.refills, &dial->link);
    }
    hf_schedule(&origin->client->tasks, &dial->task);
    return dial;
}

void hf_dial_abandon(hf_dial *dial) {
    end_dial(dial, NULL, NULL, NULL);
}

void hf_abandon_refills(hf_client *client) {
    while (!hf_list_is_empty(&client->pool.refills)) {
        hf_dial_abandon(HF_OWNER(hf_list_take_first(&client->pool.refills), hf_dial, link));
    }
}
