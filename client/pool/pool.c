/* The pool's life, its origins, which are made on demand and dropped when empty, and its sweep. */
#include "client/pool/private.h"
#include "client/request/host.h"

/* Everything that must match for a connection or a TLS session to be shared. It has no padding. */
typedef struct origin_key {
    uint32_t identity;
    uint32_t proxy_number;
    uint32_t scope;
    uint32_t pool_key;
    uint16_t port;
    bool secure;
    bool insecure;
    char host[HF_HOST_SIZE];
} origin_key;

static void run_origin(hf_task *task) {
    hf_origin *const origin = HF_OWNER(task, hf_origin, task);
    hf_pool *const pool = origin->pool;
    hf_loop *const loop = pool->loop;
    hf_serve_origin(origin);

    const bool empty = origin->open_count == 0 && origin->waiter_count == 0 && origin->keep == 0 &&
                       origin->stream_count == 0;
    /* An empty origin stays until its back-off ends, or a new claim would escape that. */
    const bool no_claim_to_come = (empty && pool->draining) || atomic_load(&loop->aborted);
    if (loop->now < origin->no_dial_before && !no_claim_to_come) {
        hf_schedule_by(&loop->tasks, task, origin->no_dial_before);
    } else if (empty) {
        hf_unschedule(&loop->tasks, task);
        hf_table_delete(&pool->origins, &origin->entry);
        HF_COUNT(loop, origins, -1);
    }
}

static hf_origin *origin_for(hf_pool *pool, const hf_route *route) {
    origin_key key;
    key.identity = route->identity;
    key.proxy_number = route->proxy_number;
    key.scope = route->endpoint.address.scope;
    key.pool_key = route->pool_key;
    key.port = route->endpoint.port;
    key.secure = route->endpoint.secure;
    key.insecure = route->insecure;
    const hf_span bytes = {(const char *)&key,
                           (size_t)(stpcpy(key.host, route->endpoint.host) - (const char *)&key)};

    hf_entry *const found = hf_table_find(&pool->origins, bytes);
    if (found != NULL) {
        return HF_OWNER(found, hf_origin, entry);
    }
    hf_origin *const origin = hf_table_add(&pool->origins, bytes, sizeof *origin);
    if (origin == NULL) {
        return NULL;
    }
    origin->pool = pool;
    origin->task.run = run_origin;
    origin->route = *route;
    origin->route.session_key = origin->entry.key;
    origin->route.endpoint.host = origin->entry.key.bytes + offsetof(origin_key, host);
    hf_list_init(&origin->waiters);
    hf_list_init(&origin->idle);
    HF_COUNT(pool->loop, origins, 1);
    return origin;
}

bool hf_pool_claim(hf_pool *pool, const hf_route *route, hf_claim *claim) {
    hf_origin *const origin = origin_for(pool, route);
    if (origin != NULL) {
        hf_enqueue_claim(origin, claim);
    }
    return origin != NULL;
}

static void sweep(hf_task *task) {
    hf_pool *const pool = HF_OWNER(task, hf_pool, sweep);
    bool more_to_do = hf_retire_idle(pool);
    for (hf_link *link = pool->kept.next; link != &pool->kept; link = link->next) {
        more_to_do |= hf_refill(HF_OWNER(link, hf_origin, in_kept));
    }
    if (more_to_do) {
        hf_sweep_soon(pool);
    }
}

hf_pool *hf_pool_new(hf_loop *loop, hf_refiller *refiller) {
    hf_pool *const pool = hf_allocate(sizeof *pool);
    if (pool != NULL) {
        *pool = (hf_pool){loop, refiller, .origins.seed = hf_random(loop), .sweep.run = sweep};
        hf_list_init(&pool->idle);
        hf_list_init(&pool->slot_queue);
        hf_list_init(&pool->kept);
    }
    return pool;
}

void hf_pool_free(hf_pool *pool) {
    if (pool == NULL) {
        return;
    }
    if (pool->member != NULL) {
        hf_quota_leave(pool->member);
    }
    hf_table_free(&pool->origins);
    hf_deallocate(pool);
}

static void set_keep(hf_origin *origin, uint32_t count) {
    origin->keep = count;
    hf_unlink(&origin->in_kept);
    if (count > 0) {
        hf_link_before(&origin->pool->kept, &origin->in_kept);
    }
    hf_origin_changed(origin);
}

bool hf_pool_keep_open(hf_pool *pool, const hf_route *route, uint32_t count, bool public_only) {
    hf_origin *const origin = origin_for(pool, route);
    if (origin != NULL) {
        origin->keep_public_only = public_only;
        set_keep(origin, count);
        hf_schedule(&pool->loop->tasks, &pool->sweep);
    }
    return origin != NULL;
}

void hf_pool_drain(hf_pool *pool) {
    pool->draining = true;
    while (!hf_list_is_empty(&pool->kept)) {
        set_keep(HF_OWNER(pool->kept.next, hf_origin, in_kept), 0);
    }
}

void hf_pool_join(hf_pool *pool, hf_quota *quota) {
    pool->member = hf_quota_join(quota, pool->loop);
}

void hf_pool_trade_slots(hf_pool *pool) {
    if (pool->member == NULL) {
        return;
    }
    hf_serve_slot_queue(pool);
    /* One that is passed to us after the queue was served must wait for the next round. */
    for (uint32_t unused = hf_list_is_empty(&pool->slot_queue) ? pool->member->reserved : 0;
         unused > 0; unused--) {
        pool->member->reserved--;
        hf_quota_give_back(pool->member);
    }
    while (!hf_list_is_empty(&pool->idle) &&
           hf_connection_is_wanted(HF_OWNER(pool->idle.next, hf_connection, in_pool))) {
        hf_pool_close_oldest_idle(pool);
    }
    /* A member that asks just as a connection falls idle may not have seen it. The sweep will. */
    if (!hf_list_is_empty(&pool->idle)) {
        hf_sweep_soon(pool);
    }
}
