// The client's allocations, counted and made to fail.
#ifndef FUZZ_SIM_MEMORY_H
#define FUZZ_SIM_MEMORY_H

#include <stddef.h>

typedef struct {
    size_t live;      // Blocks
    size_t requests;  // To allocate or to resize
    size_t refusals;  // So far
    size_t to_grant;  // This many more requests succeed, and then
    size_t to_refuse; // this many fail.
} sim_heap;

extern sim_heap sim_memory;

// Between these two, an oracle may use the client's code: its requests succeed, and are not
// counted.
static inline sim_heap sim_suspend_refusals(void) {
    const sim_heap saved = sim_memory;
    sim_memory.to_refuse = 0;
    return saved;
}

static inline void sim_restore_refusals(sim_heap saved) {
    saved.live = sim_memory.live;
    sim_memory = saved;
}

#endif
