/* Who gets a connection or a slot for one, and when. Nothing here runs a callback. */
#include "client/decide/policy.h"
#include "client/engine/engine.h"

enum {
    SHORTEST_BACK_OFF_MS = 200,
    BACK_OFF_SPREAD_MS = 200,
};

static hf_call_state *first_waiter(const hf_origin *origin) {
    return origin->waiter_count > 0 ? HF_OWNER(origin->waiters.next, hf_call_state, waiting) : NULL;
}

static void remove_waiter(hf_call_state *call) {
    hf_origin *const origin = call->origin;
    call->stage = HF_STAGE_STARTING;
    hf_unlink(&call->waiting);
    HF_COUNT(call->client, calls_waiting, -1);
    if (--origin->waiter_count == 0) {
        hf_unlink(&origin->hungry);
    }
    /* What was parked for a waiter that could not take it would outlast a drain. */
    while (call->client->draining && origin->waiter_count == 0 && origin->idle_count > 0) {
        hf_connection_close(HF_OWNER(origin->idle.next, hf_connection, in_origin));
    }
}

void hf_pool_stop_waiting(hf_call_state *call) {
    remove_waiter(call);
    hf_origin_changed(call->origin);
}

bool hf_pool_may_dial(const hf_origin *origin) {
    /* While only dials are open and one has failed, the rest will show whether the origin is up. */
    const bool undecided =
        origin->failing && origin->dial_count > 0 && origin->dial_count == origin->open_count;
    return origin->client->now >= origin->no_dial_before && !undecided;
}

bool hf_pool_has_room(hf_client *client, bool ask) {
    return client->share.quota != NULL
               ? hf_quota_reserve(&client->share, ask)
               : HF_COUNT_OF(client, connections_open) < client->options.max_connections;
}

static bool make_room(hf_client *client) {
    while (!hf_pool_has_room(client, false)) {
        if (!hf_close_oldest_idle(client)) {
            return hf_pool_has_room(client, true);
        }
    }
    return true;
}

void hf_pool_free_slot(hf_origin *origin) {
    hf_client *const client = origin->client;
    origin->open_count--;
    HF_COUNT(client, connections_open, -1);
    if (client->share.quota != NULL) {
        hf_quota_give_back(&client->share);
    }
    hf_origin_changed(origin);
}

void hf_pool_dial(hf_origin *origin, hf_call_state *call) {
    hf_dial *const dial = hf_dial_new(origin, call);
    if (dial == NULL) {
        if (call != NULL) {
            hf_call_out_of_memory(call);
        }
        hf_origin_changed(origin);
        return;
    }
    origin->client->share.reserved -= origin->client->share.quota != NULL;
    origin->open_count++;
    origin->dial_count++;
    origin->refill_count += call == NULL;
    HF_COUNT(origin->client, connections_open, 1);
    if (call != NULL) {
        call->stage = HF_STAGE_DIALLING;
        call->dial = dial;
    }
}

/* Gives idle connections to the waiters, in order. Returns whether the next one should dial. */
static bool share_idle(hf_origin *origin) {
    hf_call_state *call = NULL;
    while ((call = first_waiter(origin)) != NULL && !call->wants_fresh &&
           !call->options.look_up_only) {
        hf_connection *const connection = hf_take_idle(origin, hf_chain_needs_public(call));
        if (connection == NULL) {
            break;
        }
        remove_waiter(call);
        hf_call_attach(call, connection, true);
    }
    if (call == NULL || origin->waiter_count <= origin->refill_count || !hf_pool_may_dial(origin)) {
        return false;
    }
    const uint32_t cap = origin->client->options.max_connections_per_origin;
    if (origin->open_count >= cap && origin->idle_count > 0) {
        hf_connection_close(HF_OWNER(origin->idle.next, hf_connection, in_origin));
    }
    return origin->open_count < cap;
}

static void queue_if_hungry(hf_origin *origin) {
    if (!share_idle(origin)) {
        hf_unlink(&origin->hungry);
    } else if (!hf_is_linked(&origin->hungry)) {
        hf_link_before(&origin->client->pool.hungry, &origin->hungry);
    }
}

/* Hungry origins take one slot each in turn, so that none starves under the overall cap. */
void hf_pool_feed_hungry(hf_client *client) {
    hf_link *const hungry = &client->pool.hungry;
    while (!hf_list_is_empty(hungry) && make_room(client)) {
        hf_origin *const next = HF_OWNER(hf_list_take_first(hungry), hf_origin, hungry);
        if (share_idle(next)) {
            hf_call_state *const call = first_waiter(next);
            remove_waiter(call);
            hf_pool_dial(next, call);
            queue_if_hungry(next);
        }
    }
}

void hf_pool_serve(hf_origin *origin) {
    queue_if_hungry(origin);
    hf_pool_feed_hungry(origin->client);
}

/* A proxy resolves the name, out of our sight. Only what the URL itself says can be judged. */
static bool policy_allows_proxy(hf_call_state *call, const hf_origin *origin) {
    const hf_failure failure = {.kind = HF_ERROR_POLICY};
    if (call->options.public_only) {
        hf_call_fail(call, failure,
                     "only public addresses are allowed, which cannot be checked through a proxy");
    } else if (hf_chain_needs_public(call) && !hf_endpoint_may_be_public(&origin->endpoint)) {
        hf_call_fail(call, failure, "a redirect from a public host may not lead to this one");
    }
    return call->stage != HF_STAGE_FINISHED;
}

void hf_pool_acquire(hf_call_state *call) {
    hf_client *const client = call->client;
    hf_origin *const origin =
        hf_origin_for(client, &call->request.message->url->endpoint, &call->options);
    if (origin == NULL) {
        hf_call_out_of_memory(call);
        return;
    }
    if (origin->proxy != NULL && !policy_allows_proxy(call, origin)) {
        hf_origin_changed(origin);
        return;
    }
    call->stage = HF_STAGE_WAITING;
    call->stage_since = client->now;
    call->origin = origin;
    call->reply.progress.phase = HF_CALL_ACQUIRING;
    /* A call that is trying again has had its wait, and goes first. */
    const bool again = call->wants_fresh;
    call->arrival = again ? call->arrival : ++client->pool.arrivals;
    hf_link_before(again ? origin->waiters.next : &origin->waiters, &call->waiting);
    origin->waiter_count++;
    HF_COUNT(client, calls_waiting, 1);

    hf_pool_serve(origin);
    if (call->stage == HF_STAGE_WAITING &&
        (origin->waiter_count > client->options.max_waiters_per_origin ||
         HF_COUNT_OF(client, calls_waiting) > client->options.max_waiters)) {
        hf_call_fail(call, (hf_failure){.kind = HF_ERROR_POOL_FULL},
                     "no connection is free, and no more calls may wait for one");
    }
}

/* Whether a busy origin should close a connection so that another may open one. Doing so strictly
 * by arrival would close nearly every connection after one use. */
static bool should_yield(const hf_origin *origin) {
    const hf_client *const client = origin->client;
    if (hf_list_is_empty(&client->pool.hungry) || origin->waiter_count == 0) {
        return false;
    }
    const hf_link *first = client->pool.hungry.next;
    first = first == &origin->hungry ? first->next : first;
    if (first == &client->pool.hungry) {
        return false;
    }
    const hf_origin *const other = HF_OWNER(first, hf_origin, hungry);
    const hf_call_state *const rival = first_waiter(other);
    return rival->arrival < first_waiter(origin)->arrival &&
           (other->open_count < origin->open_count ||
            client->now >= hf_deadline(rival->stage_since, HF_SWEEP_PERIOD_MS));
}

void hf_pool_release(hf_connection *connection, bool reusable) {
    hf_origin *const origin = connection->origin;
    hf_client *const client = origin->client;
    if (!reusable || (client->draining && origin->waiter_count == 0) ||
        hf_connection_is_too_old(connection) ||
        !client->world->is_quiet(connection->socket, false)) {
        hf_connection_close(connection);
    } else if (should_yield(origin) || hf_connection_is_wanted(connection)) {
        hf_connection_close(connection);
        hf_unlink(&origin->hungry); /* To the back of the queue. */
    } else {
        hf_connection_park(connection);
    }
    hf_pool_serve(origin);
}

static void record_failure(hf_origin *origin, const hf_failure *failure, const char *cause) {
    hf_client *const client = origin->client;
    HF_COUNT(client, dials_failed, 1);
    origin->failing = true;
    origin->no_dial_before = hf_deadline(client->now, SHORTEST_BACK_OFF_MS) +
                             hf_random_below(client, BACK_OFF_SPREAD_MS * HF_MILLISECOND);
    hf_deallocate(origin->dial_failure);
    origin->dial_failure = hf_allocate(strlen(cause) + 1);
    if (origin->dial_failure != NULL) {
        memcpy(origin->dial_failure, cause, strlen(cause) + 1);
    }
    /* With nothing open, each waiter would only meet the same failure in its turn. */
    while (origin->open_count == 0 && origin->waiter_count > 0 &&
           failure->kind != HF_ERROR_RESOURCES) {
        hf_call_fail(first_waiter(origin), *failure, "%s", cause);
    }
}

void hf_pool_dial_ended(hf_origin *origin, hf_call_state *call, hf_connection *connection,
                        const hf_failure *failure, const char *cause) {
    origin->dial_count--;
    origin->refill_count -= call == NULL;
    if (call != NULL) {
        call->stage = HF_STAGE_STARTING;
    }
    if (connection != NULL) {
        origin->failing = false;
        hf_origin_changed(origin);
        if (call != NULL) {
            hf_call_attach(call, connection, false);
        } else {
            hf_pool_release(connection, true);
        }
        return;
    }
    hf_pool_free_slot(origin);
    if (failure != NULL && call != NULL) {
        hf_call_fail(call, *failure, "%s", cause);
    }
    /* One call's policy says nothing about the origin. */
    if (failure != NULL && failure->kind != HF_ERROR_POLICY) {
        record_failure(origin, failure, cause);
    }
}
