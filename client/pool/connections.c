/* Connections between claims, and when they are retired. */
#include "client/pool/private.h"

enum {
    /* News of a connection that was idle for longer may be queued behind other events, or have come
     * during a slow callback, so that one is asked directly before it is used. */
    TRUSTED_IDLE_MS = 10,
};

static hf_loop *loop_of(const hf_connection *connection) {
    return connection->origin->pool->loop;
}

static void unpark(hf_connection *connection) {
    if (hf_is_linked(&connection->in_pool)) {
        hf_unlink(&connection->in_pool);
        hf_unlink(&connection->in_origin);
        connection->origin->idle_count--;
        HF_COUNT(loop_of(connection), connections_idle, -1);
        hf_unschedule(&loop_of(connection)->tasks, &connection->task);
    }
}

void hf_free_slot(hf_origin *origin) {
    origin->open_count--;
    HF_COUNT(origin->pool->loop, connections_open, -1);
    if (origin->pool->member != NULL) {
        hf_quota_give_back(origin->pool->member);
    }
    hf_origin_changed(origin);
}

void hf_connection_close(hf_connection *connection) {
    hf_origin *const origin = connection->origin;
    unpark(connection);
    if (connection->socket != NULL) { /* Else it was given up. */
        loop_of(connection)->world->close(connection->socket);
    }
    hf_deallocate(connection);
    hf_free_slot(origin);
    if (origin->keep > 0) {
        hf_sweep_soon(origin->pool);
    }
}

static void watch_idle(hf_task *task) {
    hf_connection *const connection = HF_OWNER(task, hf_connection, task);
    if (!loop_of(connection)->world->is_quiet(connection->socket, false)) {
        hf_connection_close(connection);
    }
}

hf_connection *hf_connection_new(hf_origin *origin, hf_socket *socket, bool is_public) {
    hf_loop *const loop = origin->pool->loop;
    hf_connection *const connection = hf_allocate(sizeof *connection);
    if (connection != NULL) {
        *connection = (hf_connection){
            {.run = watch_idle}, origin, socket, .made_at = loop->now, .is_public = is_public};
        HF_COUNT(loop, connections_made, 1);
        HF_COUNT(loop, sessions_resumed, socket->resumed);
    }
    return connection;
}

void hf_connection_park(hf_connection *connection) {
    hf_origin *const origin = connection->origin;
    connection->socket->task = &connection->task;
    connection->idle_since = loop_of(connection)->now;
    hf_link_before(&origin->idle, &connection->in_origin);
    hf_link_before(&origin->pool->idle, &connection->in_pool);
    origin->idle_count++;
    HF_COUNT(loop_of(connection), connections_idle, 1);
    hf_sweep_soon(origin->pool);
}

bool hf_connection_is_too_old(const hf_connection *connection) {
    const hf_loop *const loop = loop_of(connection);
    return loop->now >= hf_deadline(connection->made_at, loop->options.lifetime_ms);
}

/* Slots move at once toward an even share, and otherwise in turn, so that they do not churn. */
bool hf_connection_is_wanted(const hf_connection *connection) {
    const hf_pool *const pool = connection->origin->pool;
    const bool had_a_turn = pool->loop->now >= hf_deadline(connection->made_at, HF_SWEEP_PERIOD_MS);
    return pool->member != NULL &&
           hf_quota_is_wanted(pool->member,
                              had_a_turn ? UINT64_MAX : HF_COUNT_OF(pool->loop, connections_open));
}

static bool has_idled_for(const hf_connection *connection, uint32_t milliseconds) {
    return loop_of(connection)->now >= hf_deadline(connection->idle_since, milliseconds);
}

static bool is_spare(const hf_connection *connection) {
    return connection->origin->open_count > connection->origin->keep;
}

static bool has_expired(const hf_connection *connection) {
    return hf_connection_is_too_old(connection) ||
           (is_spare(connection) &&
            has_idled_for(connection, loop_of(connection)->options.idle_timeout_ms));
}

hf_connection *hf_take_idle(hf_origin *origin, bool public_only) {
    while (origin->idle_count > 0) {
        hf_connection *const connection = HF_OWNER(origin->idle.previous, hf_connection, in_origin);
        if (public_only && !connection->is_public) {
            break;
        }
        /* Checked here too, as no sweep runs while the embedder is not processing. */
        if (!has_expired(connection) &&
            origin->pool->loop->world->is_quiet(connection->socket,
                                                has_idled_for(connection, TRUSTED_IDLE_MS))) {
            unpark(connection);
            return connection;
        }
        hf_connection_close(connection);
    }
    return NULL;
}

bool hf_pool_close_oldest_idle(hf_pool *pool) {
    if (hf_list_is_empty(&pool->idle)) {
        return false;
    }
    hf_connection_close(HF_OWNER(pool->idle.next, hf_connection, in_pool));
    return true;
}

/* A connection used since the last sweep is let be, so that a busy origin does not churn. */
static bool is_surplus(const hf_connection *connection) {
    const hf_loop *const loop = loop_of(connection);
    return is_spare(connection) && has_idled_for(connection, HF_SWEEP_PERIOD_MS) &&
           (connection->origin->idle_count > loop->options.max_idle_per_origin ||
            HF_COUNT_OF(loop, connections_idle) > loop->options.max_idle);
}

bool hf_retire_idle(hf_pool *pool) {
    bool more_to_do = false;
    for (hf_link *link = pool->idle.next, *next = NULL; link != &pool->idle; link = next) {
        next = link->next;
        hf_connection *const connection = HF_OWNER(link, hf_connection, in_pool);
        if (has_expired(connection) || is_surplus(connection)) {
            hf_connection_close(connection);
        } else {
            more_to_do |= is_spare(connection) || pool->loop->options.lifetime_ms != HF_UNLIMITED;
        }
    }
    return more_to_do;
}
