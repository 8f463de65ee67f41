/* What every part of one client shares: the world, the clock, the tasks and the counts. */
#ifndef CLIENT_LOOP_LOOP_H
#define CLIENT_LOOP_LOOP_H

#include "client/base/table.h"
#include "client/loop/slots.h"
#include "client/loop/world.h"

typedef struct hf_loop {
    hf_world *world;
    hf_client_options options;
    hf_tasks tasks;
    uint64_t now; /* Read afresh for each task, and after anything slow. */
    uint64_t random;
    bool processing;
    bool watched; /* The embedder polls our descriptor, so work must make it readable. */
    bool woken;
    atomic_bool aborted;
    _Atomic uint64_t statistics[sizeof(hf_statistics) / sizeof(uint64_t)];
} hf_loop;

/* Only the loop's thread writes statistics, so no locked instruction is needed. */
#define HF_STATISTIC(loop, member)                                                                 \
    (&(loop)->statistics[offsetof(hf_statistics, member) / sizeof(uint64_t)])
#define HF_COUNT_OF(loop, member)                                                                  \
    atomic_load_explicit(HF_STATISTIC(loop, member), memory_order_relaxed)
#define HF_COUNT(loop, member, change)                                                             \
    atomic_store_explicit(HF_STATISTIC(loop, member),                                              \
                          HF_COUNT_OF(loop, member) + (uint64_t)(change), memory_order_relaxed)

static inline uint64_t hf_deadline(uint64_t start, uint32_t milliseconds) {
    return milliseconds == HF_UNLIMITED ? HF_NEVER : start + milliseconds * HF_MILLISECOND;
}

static inline uint64_t hf_read_clock(hf_loop *loop) {
    loop->now = loop->world->now(loop->world);
    return loop->now;
}

/* A time for hf_progress, so never 0. */
static inline uint64_t hf_time_since(const hf_loop *loop, uint64_t start) {
    return loop->now > start ? loop->now - start : 1;
}

/* For jitter and hash seeds, not for secrets. */
static inline uint64_t hf_random(hf_loop *loop) {
    loop->random++;
    return hf_hash(0, (hf_span){(const char *)&loop->random, sizeof loop->random});
}

/* After scheduling from outside hf_client_process. */
static inline void hf_announce_work(hf_loop *loop) {
    if (loop->watched && !loop->processing && !loop->woken) {
        loop->woken = true;
        loop->world->wake(loop->world);
    }
}

static inline bool hf_is_cancelled(const hf_loop *loop, const hf_slot *slot,
                                   const hf_token *token) {
    return (atomic_load(&slot->word) & HF_SIGNAL_CANCEL) != 0 || atomic_load(&loop->aborted) ||
           (token != NULL && __atomic_load_n(&token->private_state, __ATOMIC_SEQ_CST) != 0);
}

#endif
