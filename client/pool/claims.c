/* Serving claims: in order within an origin, and in turn among origins. */
#include "client/pool/private.h"

enum {
    SHORTEST_BACK_OFF_MS = 200,
    BACK_OFF_SPREAD_MS = 200,
};

static hf_claim *first_waiter(const hf_origin *origin) {
    return origin->waiter_count > 0 ? HF_OWNER(origin->waiters.next, hf_claim, link) : NULL;
}

static void close_oldest_of(hf_origin *origin) {
    hf_connection_close(HF_OWNER(origin->idle.next, hf_connection, in_origin));
}

static void remove_waiter(hf_claim *claim) {
    hf_origin *const origin = claim->origin;
    hf_unlink(&claim->link);
    HF_COUNT(origin->pool->loop, calls_waiting, -1);
    if (--origin->waiter_count == 0) {
        hf_unlink(&origin->in_slot_queue);
    }
    /* What was parked for a waiter that could not take it would outlast a drain. */
    while (origin->pool->draining && origin->waiter_count == 0 && origin->idle_count > 0) {
        close_oldest_of(origin);
    }
}

static void answer(hf_claim *claim, hf_claim_state state) {
    claim->state = state;
    claim->route = &claim->origin->route;
    hf_schedule(&claim->origin->pool->loop->tasks, claim->task);
}

static void grant_connection(hf_claim *claim, hf_connection *connection, bool reused) {
    claim->connection = connection;
    claim->socket = connection->socket;
    claim->socket->task = claim->task;
    claim->reused = reused;
    claim->is_public = connection->is_public;
    HF_COUNT(claim->origin->pool->loop, connections_reused, reused);
    answer(claim, HF_CLAIM_CONNECTION);
}

static void grant_slot(hf_claim *claim) {
    hf_origin *const origin = claim->origin;
    if (origin->pool->member != NULL) {
        origin->pool->member->reserved--;
    }
    origin->open_count++;
    origin->dial_count++;
    origin->refill_count += claim->is_refill;
    HF_COUNT(origin->pool->loop, connections_open, 1);
    answer(claim, HF_CLAIM_SLOT);
}

/* Its cause has been written. */
static void refuse(hf_claim *claim, hf_failure failure) {
    hf_pool_release(claim, false);
    claim->failure = failure;
    answer(claim, HF_CLAIM_FAILED);
}

static bool may_dial(const hf_origin *origin) {
    /* While only dials are open and one has failed, the rest will show whether the origin is up. */
    const bool undecided =
        origin->failing && origin->dial_count > 0 && origin->dial_count == origin->open_count;
    return origin->pool->loop->now >= origin->no_dial_before && !undecided;
}

static bool has_room(const hf_pool *pool, bool ask) {
    return pool->member != NULL
               ? hf_quota_reserve(pool->member, ask)
               : HF_COUNT_OF(pool->loop, connections_open) < pool->loop->options.max_connections;
}

static bool make_room(hf_pool *pool) {
    while (!has_room(pool, false)) {
        if (!hf_pool_close_oldest_idle(pool)) {
            return has_room(pool, true);
        }
    }
    return true;
}

/* Gives idle connections to the waiters, in order. Returns whether the next one should dial. */
static bool share_idle(hf_origin *origin) {
    hf_claim *claim = NULL;
    while ((claim = first_waiter(origin)) != NULL && !claim->needs_slot) {
        hf_connection *const connection = hf_take_idle(origin, claim->public_only);
        if (connection == NULL) {
            break;
        }
        remove_waiter(claim);
        grant_connection(claim, connection, true);
    }
    if (claim == NULL || origin->waiter_count <= origin->refill_count || !may_dial(origin)) {
        return false;
    }
    const uint32_t cap = origin->pool->loop->options.max_connections_per_origin;
    if (origin->open_count >= cap && origin->idle_count > 0) {
        close_oldest_of(origin);
    }
    return origin->open_count < cap;
}

static void share_idle_or_queue(hf_origin *origin) {
    if (!share_idle(origin)) {
        hf_unlink(&origin->in_slot_queue);
    } else if (!hf_is_linked(&origin->in_slot_queue)) {
        hf_link_before(&origin->pool->slot_queue, &origin->in_slot_queue);
    }
}

/* Origins take one slot each in turn, so that none starves under the overall cap. */
void hf_serve_slot_queue(hf_pool *pool) {
    while (!hf_list_is_empty(&pool->slot_queue) && make_room(pool)) {
        hf_origin *const next =
            HF_OWNER(hf_list_take_first(&pool->slot_queue), hf_origin, in_slot_queue);
        if (share_idle(next)) {
            hf_claim *const claim = first_waiter(next);
            remove_waiter(claim);
            grant_slot(claim);
            share_idle_or_queue(next);
        }
    }
}

void hf_serve_origin(hf_origin *origin) {
    share_idle_or_queue(origin);
    hf_serve_slot_queue(origin->pool);
}

void hf_enqueue_claim(hf_origin *origin, hf_claim *claim) {
    hf_loop *const loop = origin->pool->loop;
    claim->state = HF_CLAIM_WAITING;
    claim->origin = origin;
    claim->waiting_since = loop->now;
    claim->arrival = claim->goes_first ? claim->arrival : ++origin->pool->arrivals;
    hf_link_before(claim->goes_first ? origin->waiters.next : &origin->waiters, &claim->link);
    origin->waiter_count++;
    HF_COUNT(loop, calls_waiting, 1);

    hf_serve_origin(origin);
    if (claim->state == HF_CLAIM_WAITING &&
        (origin->waiter_count > loop->options.max_waiters_per_origin ||
         HF_COUNT_OF(loop, calls_waiting) > loop->options.max_waiters)) {
        stpcpy(claim->cause, "no connection is free, and no more calls may wait for one");
        refuse(claim, (hf_failure){.kind = HF_ERROR_POOL_FULL});
    }
}

bool hf_refill(hf_origin *origin) {
    hf_pool *const pool = origin->pool;
    while (origin->open_count < origin->keep && may_dial(origin) &&
           hf_list_is_empty(&pool->slot_queue) && has_room(pool, false)) {
        hf_claim *const claim =
            pool->refiller(pool->loop, &origin->route, origin->keep_public_only);
        if (claim == NULL) {
            break;
        }
        claim->origin = origin;
        claim->is_refill = true;
        grant_slot(claim);
    }
    return origin->open_count - origin->dial_count < origin->keep;
}

/* Whether a busy origin should close a connection so that another may open one. Doing so strictly
 * by arrival would close nearly every connection after one use. */
static bool should_yield(const hf_origin *origin) {
    const hf_pool *const pool = origin->pool;
    const hf_link *first = pool->slot_queue.next;
    first = first == &origin->in_slot_queue ? first->next : first;
    if (first == &pool->slot_queue || origin->waiter_count == 0) {
        return false;
    }
    const hf_origin *const other = HF_OWNER(first, hf_origin, in_slot_queue);
    const hf_claim *const rival = first_waiter(other);
    return rival->arrival < first_waiter(origin)->arrival &&
           (other->open_count < origin->open_count ||
            pool->loop->now >= hf_deadline(rival->waiting_since, HF_SWEEP_PERIOD_MS));
}

static void release_connection(hf_connection *connection, bool reusable) {
    hf_origin *const origin = connection->origin;
    if (!reusable || (origin->pool->draining && origin->waiter_count == 0) ||
        hf_connection_is_too_old(connection) ||
        !origin->pool->loop->world->is_quiet(connection->socket, false)) {
        hf_connection_close(connection);
    } else if (should_yield(origin) || hf_connection_is_wanted(connection)) {
        hf_connection_close(connection);
        hf_unlink(&origin->in_slot_queue); /* To the back of it. */
    } else {
        hf_connection_park(connection);
    }
    hf_serve_origin(origin);
}

static void end_dial(const hf_claim *claim) {
    claim->origin->dial_count--;
    claim->origin->refill_count -= claim->is_refill;
}

void hf_pool_release(hf_claim *claim, bool reusable) {
    if (claim->state == HF_CLAIM_WAITING) {
        remove_waiter(claim);
        hf_origin_changed(claim->origin);
    } else if (claim->state == HF_CLAIM_SLOT) {
        end_dial(claim);
        hf_free_slot(claim->origin);
    } else if (claim->state == HF_CLAIM_CONNECTION) {
        release_connection(claim->connection, reusable);
    }
    claim->state = HF_CLAIM_NONE;
}

const char *hf_pool_last_failure(const hf_claim *waiting) {
    return waiting->origin->last_failure;
}

void hf_pool_dial_failed(hf_claim *claim, hf_failure failure) {
    hf_origin *const origin = claim->origin;
    hf_loop *const loop = origin->pool->loop;
    refuse(claim, failure);
    if (failure.kind == HF_ERROR_POLICY) {
        return; /* One call's policy says nothing about the origin. */
    }
    HF_COUNT(loop, dials_failed, 1);
    origin->failing = true;
    origin->no_dial_before = hf_deadline(loop->now, SHORTEST_BACK_OFF_MS) +
                             hf_random(loop) % (BACK_OFF_SPREAD_MS * HF_MILLISECOND);
    stpcpy(origin->last_failure, claim->cause);
    /* With nothing open, each waiter would only meet the same failure in its turn. */
    while (origin->open_count == 0 && origin->waiter_count > 0 &&
           failure.kind != HF_ERROR_RESOURCES) {
        stpcpy(first_waiter(origin)->cause, claim->cause);
        refuse(first_waiter(origin), failure);
    }
}

void hf_pool_dial_succeeded(hf_claim *claim, hf_socket *socket, bool is_public) {
    hf_origin *const origin = claim->origin;
    hf_connection *const connection = hf_connection_new(origin, socket, is_public);
    if (connection == NULL) {
        origin->pool->loop->world->close(socket);
        stpcpy(claim->cause, "out of memory");
        hf_pool_dial_failed(claim, HF_NO_MEMORY);
        return;
    }
    end_dial(claim);
    origin->failing = false;
    hf_origin_changed(origin);
    grant_connection(claim, connection, false);
}

hf_origin *hf_pool_give_up_socket(hf_claim *claim) {
    claim->connection->socket = NULL;
    claim->origin->stream_count++;
    return claim->origin;
}

void hf_pool_socket_closed(hf_origin *origin) {
    origin->stream_count--;
    hf_origin_changed(origin);
}
