// Origins, their waiters and their idle connections: who should get one, and when one should close.
#include "client/decide/proxy.h"
#include "fuzz/sim/audit.h"

enum {
    TRUSTED_IDLE_MS = 10,
};

static struct {
    const sim_socket *released; // The last, until it is seen to be kept
    bool must_close, may_close;
    uint64_t round; // Within one, the order in which origins were served is not known
    uint64_t sweep_by;
    bool swept_any;
} pool;

void sim_reset_pool(void) {
    memset(&pool, 0, sizeof pool);
    pool.sweep_by = HF_NEVER;
}

uint32_t sim_proxy_for(const hf_endpoint *endpoint, const hf_call_options *options) {
    if (options->proxy != 0) {
        return options->proxy == HF_NONE ? 0 : options->proxy;
    }
    return sim.options.http_proxy == NULL ||
                   hf_bypasses_proxy(hf_string(sim.options.no_proxy), endpoint)
               ? 0
               : 1U + endpoint->secure;
}

sim_origin *sim_origin_for(const hf_url *url, const hf_call_options *options, bool at_home) {
    const hf_endpoint *const endpoint = &url->endpoint;
    const uint32_t identity = endpoint->secure && at_home ? options->identity : 0;
    const uint32_t proxy = sim_proxy_for(endpoint, options);
    const bool insecure = endpoint->secure && options->insecure;
    SIM_EACH(sim_origin, origin, &sim_audit.origins, link) {
        if (sim_same_origin(&origin->url->endpoint, endpoint) && origin->identity == identity &&
            origin->proxy == proxy && origin->insecure == insecure &&
            origin->pool_key == options->pool_key) {
            return origin;
        }
    }
    sim_origin *const origin = malloc(sizeof *origin);
    SIM_REQUIRE("simulation", origin != NULL);
    const sim_heap saved = sim_suspend_refusals();
    *origin = (sim_origin){.url = hf_url_copy(url),
                           .identity = identity,
                           .proxy = proxy,
                           .insecure = insecure,
                           .pool_key = options->pool_key};
    sim_restore_refusals(saved);
    hf_list_init(&origin->waiters);
    hf_list_init(&origin->idle);
    hf_link_before(&sim_audit.origins, &origin->link);
    sim_audit.statistics.origins++;
    return origin;
}

void sim_free_origin(sim_origin *origin) {
    sim_audit.statistics.origins--;
    sim_audit.statistics.calls_waiting -= origin->waiter_count;
    hf_unlink(&origin->link);
    hf_deallocate(origin->url);
    free(origin);
}

static sim_origin *origin_of(const hf_origin *state) {
    SIM_EACH(sim_origin, origin, &sim_audit.origins, link) {
        if (origin->state == state) {
            return origin;
        }
    }
    return NULL;
}

bool sim_find_origin(sim_origin *origin) {
    const hf_table *const table = &sim.client->pool->origins;
    for (size_t index = 0; origin->state == NULL && index < table->bucket_count; index++) {
        for (const hf_entry *entry = table->buckets[index]; entry != NULL; entry = entry->next) {
            const hf_origin *const state = HF_OWNER(entry, hf_origin, entry);
            origin->state = origin_of(state) == NULL ? state : origin->state;
        }
    }
    if (origin->state != NULL) {
        return true;
    }
    SIM_REQUIRE("own-origin", sim_ran_short());
    sim_free_origin(origin);
    return false;
}

static bool is_empty(const sim_origin *origin) {
    return origin->open_count + origin->waiter_count + origin->keep + origin->stream_count == 0;
}

void sim_end_origin_task(sim_origin *origin) {
    if (is_empty(origin) &&
        (sim.now >= origin->no_dial_before || sim_caller.drained || sim_caller.aborted)) {
        sim_free_origin(origin);
    }
    SIM_REQUIRE("statistics",
                HF_COUNT_OF(&sim.client->loop, origins) == sim_audit.statistics.origins);
}

static sim_call *first_waiter(const sim_origin *origin) {
    return sim_entry(&origin->waiters, &origin->waiters, offsetof(sim_call, waiting));
}

void sim_join_queue(sim_call *call) {
    sim_origin *const origin = call->attempt.origin;
    call->stage = HF_STAGE_WAITING;
    call->wanted.progress.phase = HF_CALL_ACQUIRING;
    call->attempt.waiting_since = sim.now;
    call->arrival = call->wants_fresh ? call->arrival : ++sim_audit.arrivals;
    hf_link_before(call->wants_fresh ? origin->waiters.next : &origin->waiters, &call->waiting);
    origin->waiter_count++;
    sim_audit.statistics.calls_waiting++;
}

void sim_leave_queue(sim_call *call) {
    hf_unlink(&call->waiting);
    call->attempt.origin->waiter_count--;
    call->attempt.origin->passed_by = NULL;
    sim_audit.statistics.calls_waiting--;
}

static bool is_too_old(const sim_socket *socket) {
    return sim.seen >= sim_later(socket->pooled.made_at, sim.options.lifetime_ms);
}

static bool has_idled_for(const sim_socket *socket, uint32_t milliseconds) {
    return sim.seen >= sim_later(socket->pooled.idle_since, milliseconds);
}

static bool is_spare(const sim_socket *socket) {
    return socket->pooled.origin->open_count > socket->pooled.origin->keep;
}

static bool has_expired(const sim_socket *socket) {
    return is_too_old(socket) ||
           (is_spare(socket) && has_idled_for(socket, sim.options.idle_timeout_ms));
}

static bool is_surplus(const sim_socket *socket) {
    return is_spare(socket) && has_idled_for(socket, SIM_SWEEP_MS) &&
           (socket->pooled.origin->idle_count > sim.options.max_idle_per_origin ||
            sim_audit.statistics.connections_idle > sim.options.max_idle);
}

// The one that the first waiter should be offered; or NULL.
static sim_socket *on_offer(const sim_origin *origin) {
    const sim_call *const call = first_waiter(origin);
    if (call == NULL || origin->idle_count == 0 || call->wants_fresh ||
        call->plan.options.look_up_only) {
        return NULL;
    }
    sim_socket *const newest = HF_OWNER(origin->idle.previous, sim_socket, pooled.in_origin);
    return newest->pooled.is_public || !sim_needs_public(call) ? newest : NULL;
}

static bool is_undecided(const sim_origin *origin) {
    return origin->failing && origin->dial_count > 0 && origin->dial_count == origin->open_count;
}

static bool may_dial(const sim_origin *origin) {
    return sim.seen >= origin->no_dial_before && !is_undecided(origin);
}

static bool needs_slot(const sim_origin *origin) {
    return origin->waiter_count > origin->refill_count && on_offer(origin) == NULL &&
           !is_undecided(origin);
}

static bool is_at_cap(const sim_origin *origin) {
    return origin->open_count >= sim.options.max_connections_per_origin;
}

static void expect_sweep(void) {
    pool.sweep_by = hf_least(pool.sweep_by, sim_later(sim.seen, SIM_SWEEP_MS));
}

static void unpark(sim_socket *socket) {
    hf_unlink(&socket->pooled.in_origin);
    hf_unlink(&socket->pooled.in_pool);
    socket->pooled.origin->idle_count--;
    sim_audit.statistics.connections_idle--;
}

void sim_free_slot(sim_origin *origin) {
    origin->open_count--;
    sim_audit.statistics.connections_open--;
}

static void reuse(sim_call *call) {
    sim_socket *const socket = on_offer(call->attempt.origin);
    SIM_REQUIRE("clean-reuse", socket != NULL && !has_expired(socket) && !socket->readable);
    SIM_REQUIRE("clean-reuse", socket != pool.released || !pool.must_close);
    SIM_REQUIRE("clean-reuse",
                socket->probed_at >= sim.seen || !has_idled_for(socket, TRUSTED_IDLE_MS));
    pool.released = socket != pool.released ? pool.released : NULL;
    unpark(socket);
    sim_leave_queue(call);
    call->stage = HF_STAGE_CONNECTED;
    call->attempt.socket = socket;
    call->wanted.progress.reused = true;
    call->touched_public |= socket->pooled.is_public;
    sim_audit.statistics.connections_reused++;
}

static void dial_for(sim_call *call) {
    sim_origin *const origin = call->attempt.origin;
    SIM_REQUIRE("needless-dial", needs_slot(origin) && may_dial(origin));
    SIM_REQUIRE("connection-cap", !is_at_cap(origin));
    SIM_REQUIRE("connection-cap",
                sim_audit.statistics.connections_open < sim.options.max_connections);
    sim_leave_queue(call);
    sim_begin_dial(origin, call, &call->state->task);
    origin->served_in = pool.round;
    SIM_EACH(sim_origin, other, &sim_audit.origins, link) {
        const sim_call *const rival = first_waiter(other);
        const bool passed = other->served_in != pool.round && rival != NULL &&
                            rival->state->claim.state == HF_CLAIM_WAITING &&
                            hf_is_linked(&other->state->in_slot_queue);
        SIM_REQUIRE("turns", !passed || other->passed_by != origin);
        other->passed_by = passed ? origin : NULL;
    }
}

void sim_catch_up_with_queues(void) {
    if (sim_audit.statistics.calls_waiting == 0) {
        return;
    }
    pool.round++;
    SIM_EACH(sim_origin, origin, &sim_audit.origins, link) {
        for (sim_call *call = first_waiter(origin); call != NULL; call = first_waiter(origin)) {
            if (call->state->claim.state == HF_CLAIM_CONNECTION) {
                reuse(call);
            } else if (call->state->claim.state == HF_CLAIM_SLOT) {
                dial_for(call);
            } else if (call->state->stage == HF_STAGE_FINISHED && sim_ran_short()) {
                sim_judge_stage(call);
            } else {
                break;
            }
        }
        if (origin->waiter_count == 0 || !hf_is_linked(&origin->state->in_slot_queue)) {
            origin->passed_by = NULL;
        }
    }
}

// A busy origin gives way to the next in turn, if that has the older waiter and is behind.
static bool should_yield(const sim_origin *origin) {
    SIM_EACH(const hf_origin, state, &sim.client->pool->slot_queue, in_slot_queue) {
        const sim_origin *const other = origin_of(state);
        if (other != origin) {
            const sim_call *const rival = first_waiter(other);
            return origin->waiter_count > 0 && rival->arrival < first_waiter(origin)->arrival &&
                   (other->open_count < origin->open_count ||
                    sim.seen >= sim_later(rival->attempt.waiting_since, SIM_SWEEP_MS));
        }
    }
    return false;
}

static bool is_drained(const sim_origin *origin) {
    return sim_caller.drained && origin->state->waiter_count == 0;
}

void sim_release(sim_socket *socket, bool may_keep, bool must_keep) {
    sim_origin *const origin = socket->pooled.origin;
    SIM_REQUIRE("clean-reuse", pool.released == NULL || !pool.must_close);
    pool.released = socket;
    pool.must_close = !may_keep || is_drained(origin) || is_too_old(socket) || socket->readable ||
                      should_yield(origin) || sim_is_wanted_by_rival(socket);
    pool.may_close = pool.must_close || !must_keep;
    socket->pooled.idle_since = sim.seen;
    hf_link_before(&origin->idle, &socket->pooled.in_origin);
    hf_link_before(&sim_audit.idle, &socket->pooled.in_pool);
    origin->idle_count++;
    origin->passed_by = NULL;
    sim_audit.statistics.connections_idle++;
    if (!pool.may_close) {
        expect_sweep();
    }
}

// A probe is a system call, so it is kept for a connection whose news may be late.
void sim_note_glance(const sim_socket *socket, bool probe) {
    SIM_REQUIRE("needless-probe", !probe || has_idled_for(socket, TRUSTED_IDLE_MS));
    sim_call *const call = sim_audit.call;
    if (call != NULL && call->attempt.socket == socket && !call->attempt.released) {
        call->attempt.noisy = socket->readable;
    }
}

static bool makes_room(const sim_socket *socket) {
    const sim_origin *const origin = socket->pooled.origin;
    if (origin->idle.next == &socket->pooled.in_origin && is_at_cap(origin) && needs_slot(origin) &&
        may_dial(origin)) {
        return true;
    }
    if (sim_audit.idle.next != &socket->pooled.in_pool) {
        return false;
    }
    if (sim_audit.dial != NULL && sim_audit.dial->needs_descriptor) {
        sim_audit.dial->needs_descriptor = false;
        return true;
    }
    return sim_is_wanted_by_rival(socket) ||
           (sim_is_full() && !hf_list_is_empty(&sim.client->pool->slot_queue));
}

void sim_note_close(sim_socket *socket) {
    sim_origin *const origin = socket->pooled.origin;
    if (origin == NULL) {
        return;
    }
    if (socket->handed_over) {
        origin->stream_count--;
        return;
    }
    SIM_REQUIRE("needless-close", hf_is_linked(&socket->pooled.in_pool));
    SIM_REQUIRE("needless-close",
                makes_room(socket) || (socket == pool.released && pool.may_close) ||
                    sim_caller.closing_idle || sim_caller.aborted || is_drained(origin) ||
                    socket->readable || has_expired(socket) ||
                    (sim_audit.sweeping && is_surplus(socket)));
    pool.released = socket != pool.released ? pool.released : NULL;
    pool.swept_any |= sim_audit.sweeping;
    unpark(socket);
    sim_free_slot(origin);
    if (origin->keep > 0) {
        expect_sweep();
    }
}

void sim_note_keep(sim_origin *origin, uint32_t count, bool public_only) {
    origin->keep = count;
    origin->keep_public_only = public_only;
    pool.sweep_by = 0;
}

void sim_stop_keeping(void) {
    sim_caller.drained = true;
    for (hf_link *link = sim_audit.dials.next, *next = NULL; link != &sim_audit.dials;
         link = next) {
        next = link->next;
        if (HF_OWNER(link, sim_dial, link)->call == NULL) {
            sim_abandon_dial(HF_OWNER(link, sim_dial, link));
        }
    }
    SIM_EACH(sim_origin, origin, &sim_audit.origins, link) {
        origin->keep = 0;
    }
}

static bool needs_refill(const sim_origin *origin) {
    return origin->open_count < origin->keep && may_dial(origin) &&
           hf_list_is_empty(&sim.client->pool->slot_queue);
}

static void note_refills(void) {
    uint32_t known = 0;
    SIM_EACH(sim_origin, origin, &sim_audit.origins, link) {
        known += origin->refill_count;
    }
    uint32_t count = 0;
    SIM_EACH(const hf_refill_dial, state, &sim.client->refills, link) {
        if (++count > known) {
            SIM_REQUIRE("needless-dial", needs_refill(origin_of(state->claim.origin)));
            sim_begin_dial(origin_of(state->claim.origin), NULL, &state->task);
        }
    }
    SIM_REQUIRE("connection-cap",
                sim_audit.statistics.connections_open <= sim.options.max_connections);
}

void sim_end_sweep(void) {
    note_refills();
    pool.sweep_by = HF_NEVER;
    SIM_EACH(sim_socket, socket, &sim_audit.idle, pooled.in_pool) {
        SIM_REQUIRE("sweep", !has_expired(socket) && !is_surplus(socket));
        if (is_spare(socket) || sim.options.lifetime_ms != HF_UNLIMITED) {
            expect_sweep();
        }
    }
    SIM_EACH(sim_origin, origin, &sim_audit.origins, link) {
        SIM_REQUIRE("keep-open", !needs_refill(origin) || sim_is_full() || sim_ran_short());
        if (origin->open_count - origin->dial_count < origin->keep) {
            expect_sweep();
        }
    }
    // It runs again only if it has work, and no sooner than is due.
    const uint64_t timer = sim.client->pool->sweep.due;
    SIM_REQUIRE("sweep", sim_audit.sweep_timer != 0 || pool.swept_any ||
                             (timer != 0 ? timer : HF_NEVER) == pool.sweep_by);
    pool.swept_any = false;
}

// Returns whether only the overall cap holds it back.
static bool check_origin_at_rest(const sim_origin *origin, uint64_t until) {
    SIM_REQUIRE("waiter-cap", origin->waiter_count <= sim.options.max_waiters_per_origin);
    SIM_REQUIRE("lost-wake", on_offer(origin) == NULL);
    SIM_REQUIRE("drain", !is_drained(origin) || origin->idle_count == 0);
    SIM_REQUIRE("leak", !is_empty(origin) || until <= origin->no_dial_before);
    if (!needs_slot(origin) || (is_at_cap(origin) && origin->idle_count == 0)) {
        return false;
    }
    if (sim.now < origin->no_dial_before) {
        SIM_REQUIRE("back-off", until <= origin->no_dial_before);
        return false;
    }
    SIM_REQUIRE("lost-wake", sim_is_full() && sim_audit.statistics.connections_idle == 0);
    return true;
}

void sim_check_pool_at_rest(uint64_t until) {
    SIM_REQUIRE("clean-reuse", pool.released == NULL || !pool.must_close);
    SIM_REQUIRE("waiter-cap", sim_audit.statistics.calls_waiting <= sim.options.max_waiters);
    SIM_REQUIRE("sweep", until <= pool.sweep_by);
    pool.released = NULL;
    bool lacks_slot = false;
    SIM_EACH(sim_origin, origin, &sim_audit.origins, link) {
        lacks_slot |= check_origin_at_rest(origin, until);
    }
    size_t dialling = 0;
    SIM_EACH(sim_dial, dial, &sim_audit.dials, link) {
        for (size_t index = 0; index < dial->started; index++) {
            dialling += dial->racing[index] != NULL && dial->racing[index]->closed_at == 0;
        }
    }
    SIM_EACH(sim_socket, socket, &sim.open, open) {
        const bool heeded = socket->is_watched || hf_is_linked(&socket->pooled.in_pool);
        SIM_REQUIRE("lost-wake", !(heeded && socket->readable));
        SIM_REQUIRE("lost-wake", socket->was_ready == socket->is_watched);
        SIM_REQUIRE("leak", socket->pooled.origin != NULL || dialling-- > 0);
    }
    sim_check_quota_at_rest(lacks_slot);
}
