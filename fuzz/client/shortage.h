// Makes each allocation of a call fail in turn:
//
//     shortage memory = shortage_start(wanted);
//     do { status = call(); } while (shortage_again(&memory, status == HF_NO_RESOURCES));
#ifndef FUZZ_CLIENT_SHORTAGE_H
#define FUZZ_CLIENT_SHORTAGE_H

#include "fuzz/sim/memory.h"
#include "fuzz/sim/oracle.h"

#include <stdbool.h>

typedef struct {
    size_t granted;
    size_t refusals;
} shortage;

static inline shortage shortage_start(bool wanted) {
    sim_memory.to_grant = 0;
    sim_memory.to_refuse = wanted;
    return (shortage){0, sim_memory.refusals};
}

// A call must report a shortage exactly when it met one. Once this returns false, the call has run
// with all that it asked for.
static inline bool shortage_again(shortage *memory, bool reported) {
    const bool refused = sim_memory.refusals > memory->refusals;
    SIM_REQUIRE("short-memory", reported == refused);
    memory->refusals = sim_memory.refusals;
    sim_memory.to_grant = refused ? ++memory->granted : 0;
    sim_memory.to_refuse = refused;
    return refused;
}

#endif
