/* Connections between calls, and the sweep that retires them. */
#include "client/engine/engine.h"

enum {
    /* News of a connection that was idle for longer may be queued behind other events, or have come
     * during a slow callback, so that one is asked directly before it is used. */
    TRUSTED_IDLE_MS = 10,
};

static void unpark(hf_connection *connection) {
    hf_client *const client = connection->origin->client;
    if (hf_is_linked(&connection->in_pool)) {
        hf_unlink(&connection->in_pool);
        hf_unlink(&connection->in_origin);
        connection->origin->idle_count--;
        HF_COUNT(client, connections_idle, -1);
        hf_unschedule(&client->tasks, &connection->task);
    }
}

void hf_connection_close(hf_connection *connection) {
    hf_origin *const origin = connection->origin;
    unpark(connection);
    if (connection->socket != NULL) { /* Else a stream has taken it. */
        origin->client->world->close(connection->socket);
    }
    hf_deallocate(connection);
    hf_pool_free_slot(origin);
    if (origin->keep > 0) {
        hf_sweep_soon(origin->client);
    }
}

static void watch_idle(hf_task *task) {
    hf_connection *const connection = HF_OWNER(task, hf_connection, task);
    if (!connection->origin->client->world->is_quiet(connection->socket, false)) {
        hf_connection_close(connection);
    }
}

hf_connection *hf_connection_new(hf_origin *origin, hf_socket *socket) {
    hf_connection *const connection = hf_allocate(sizeof *connection);
    if (connection != NULL) {
        connection->task.run = watch_idle;
        connection->origin = origin;
        connection->socket = socket;
        connection->made_at = origin->client->now;
        HF_COUNT(origin->client, connections_made, 1);
        HF_COUNT(origin->client, sessions_resumed, socket->resumed);
    }
    return connection;
}

void hf_connection_park(hf_connection *connection) {
    hf_origin *const origin = connection->origin;
    hf_client *const client = origin->client;
    connection->socket->task = &connection->task;
    connection->idle_since = client->now;
    hf_link_before(&origin->idle, &connection->in_origin);
    hf_link_before(&client->pool.idle, &connection->in_pool);
    origin->idle_count++;
    HF_COUNT(client, connections_idle, 1);
    hf_sweep_soon(client);
}

bool hf_connection_is_too_old(const hf_connection *connection) {
    const hf_client *const client = connection->origin->client;
    return client->now >= hf_deadline(connection->made_at, client->options.lifetime_ms);
}

/* Slots move at once toward an even share, and otherwise in turn, so that they do not churn. */
bool hf_connection_is_wanted(const hf_connection *connection) {
    const hf_client *const client = connection->origin->client;
    const bool had_a_turn = client->now >= hf_deadline(connection->made_at, HF_SWEEP_PERIOD_MS);
    return client->share.quota != NULL &&
           hf_quota_is_wanted(&client->share,
                              had_a_turn ? UINT64_MAX : HF_COUNT_OF(client, connections_open));
}

static bool has_idled_for(const hf_connection *connection, uint32_t milliseconds) {
    return connection->origin->client->now >= hf_deadline(connection->idle_since, milliseconds);
}

static bool is_spare(const hf_connection *connection) {
    return connection->origin->open_count > connection->origin->keep;
}

static bool has_expired(const hf_connection *connection) {
    return hf_connection_is_too_old(connection) ||
           (is_spare(connection) &&
            has_idled_for(connection, connection->origin->client->options.idle_timeout_ms));
}

hf_connection *hf_take_idle(hf_origin *origin, bool public_only) {
    while (origin->idle_count > 0) {
        hf_connection *const connection = HF_OWNER(origin->idle.previous, hf_connection, in_origin);
        if (public_only && !connection->is_public) {
            break;
        }
        /* Checked here too, as no sweep runs while the embedder is not processing. */
        if (!has_expired(connection) &&
            origin->client->world->is_quiet(connection->socket,
                                            has_idled_for(connection, TRUSTED_IDLE_MS))) {
            unpark(connection);
            return connection;
        }
        hf_connection_close(connection);
    }
    return NULL;
}

bool hf_close_oldest_idle(hf_client *client) {
    if (hf_list_is_empty(&client->pool.idle)) {
        return false;
    }
    hf_connection_close(HF_OWNER(client->pool.idle.next, hf_connection, in_pool));
    return true;
}

/* A connection used since the last sweep is let be, so that a busy origin does not churn. */
static bool is_surplus(const hf_connection *connection) {
    const hf_client *const client = connection->origin->client;
    return is_spare(connection) && has_idled_for(connection, HF_SWEEP_PERIOD_MS) &&
           (connection->origin->idle_count > client->options.max_idle_per_origin ||
            HF_COUNT_OF(client, connections_idle) > client->options.max_idle);
}

void hf_sweep(hf_task *task) {
    hf_client *const client = HF_OWNER(task, hf_client, pool.sweep);
    hf_pool *const pool = &client->pool;
    bool more_to_do = false;
    for (hf_link *link = pool->idle.next, *next = NULL; link != &pool->idle; link = next) {
        next = link->next;
        hf_connection *const connection = HF_OWNER(link, hf_connection, in_pool);
        if (has_expired(connection) || is_surplus(connection)) {
            hf_connection_close(connection);
        } else {
            more_to_do |= is_spare(connection) || client->options.lifetime_ms != HF_UNLIMITED;
        }
    }
    more_to_do |= hf_refill_kept(client);
    if (more_to_do) {
        hf_sweep_soon(client);
    }
}

void hf_sweep_soon(hf_client *client) {
    hf_schedule_by(&client->tasks, &client->pool.sweep,
                   hf_deadline(client->now, HF_SWEEP_PERIOD_MS));
}
