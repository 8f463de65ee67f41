// The other clients of a group, as far as its quota can tell. They take and return slots on demand.
#include "fuzz/sim/audit.h"

enum {
    OURS = 1, // Among the rivals, so that turns pass both ways
    CLIENTS = SIM_RIVALS + 1,
};

static hf_quota quota;
static hf_loop rivals[CLIENTS];
static hf_world worlds[CLIENTS];
static bool woken[CLIENTS];

static void wake(hf_world *world) {
    woken[world - worlds] = true;
}

static bool is_shared(void) {
    return sim.client->pool->member != NULL;
}

static uint64_t free_slots(void) {
    return quota.free;
}

static bool is_asking(unsigned index) {
    return quota.members[index].asking;
}

static uint64_t held_by(unsigned index) {
    return HF_COUNT_OF(&rivals[index], connections_open);
}

void sim_join_rivals(void) {
    quota = (hf_quota){.lock = PTHREAD_MUTEX_INITIALIZER};
    for (unsigned index = 0; index < CLIENTS; index++) {
        worlds[index].wake = wake;
        rivals[index] = (hf_loop){.world = &worlds[index], .options = sim.options};
        woken[index] = false;
        if (index == OURS) {
            hf_client_join(sim.client, &quota, 1);
        } else {
            hf_quota_join(&quota, &rivals[index]);
        }
    }
}

static unsigned index_of(unsigned number) {
    return number % SIM_RIVALS + (number % SIM_RIVALS >= OURS);
}

void sim_rival_reserves(unsigned number, bool ask) {
    const unsigned index = index_of(number);
    if (!is_shared() || !sim_audit.on) {
        return;
    }
    hf_quota_member *const share = &quota.members[index];
    const uint32_t own = share->reserved;
    const uint64_t was_free = free_slots();
    const bool was_asking = is_asking(index);
    const bool was_woken = sim.woken;
    woken[index] = false;
    const bool reserved = hf_quota_reserve(share, ask);
    const bool asked = !reserved && ask && !was_asking;
    SIM_REQUIRE("quota", reserved == (own > 0 || was_free > 0) && !woken[index]);
    SIM_REQUIRE("quota", share->reserved == (own > 0 ? own : reserved));
    SIM_REQUIRE("quota", free_slots() == was_free - (own == 0 && reserved));
    SIM_REQUIRE("quota", is_asking(index) == (was_asking || asked));
    SIM_REQUIRE("quota",
                sim.woken == (was_woken || (asked && sim_audit.statistics.connections_idle > 0)));
    share->reserved -= reserved;
    HF_COUNT(&rivals[index], connections_open, reserved);
}

void sim_rival_gives_back(unsigned number) {
    const unsigned index = index_of(number);
    if (!is_shared() || !sim_audit.on || held_by(index) == 0) {
        return;
    }
    unsigned steps = 1;
    while (steps <= CLIENTS && !is_asking((index + steps) % CLIENTS)) {
        steps++;
    }
    const unsigned next = (index + steps) % CLIENTS;
    const uint32_t reserved = quota.members[next].reserved;
    const uint64_t was_free = free_slots();
    HF_COUNT(&rivals[index], connections_open, -1);
    hf_quota_give_back(&quota.members[index]);
    if (steps > CLIENTS) {
        SIM_REQUIRE("quota", free_slots() == was_free + 1);
        return;
    }
    SIM_REQUIRE("quota-turns", free_slots() == was_free && !is_asking(next));
    SIM_REQUIRE("quota-turns", quota.members[next].reserved == reserved + 1);
    SIM_REQUIRE("lost-wake", next == OURS ? sim.woken : woken[next]);
}

bool sim_is_full(void) {
    return is_shared() ? free_slots() + quota.members[OURS].reserved == 0
                       : sim_audit.statistics.connections_open >= sim.options.max_connections;
}

// At once by one that has fewer, and by any other once the connection has had its turn.
bool sim_is_wanted_by_rival(const sim_socket *socket) {
    bool wanted = false;
    for (unsigned index = 0; is_shared() && index < CLIENTS; index++) {
        wanted |= index != OURS && is_asking(index) &&
                  (held_by(index) < sim_audit.statistics.connections_open ||
                   sim.seen >= sim_later(socket->pooled.made_at, SIM_SWEEP_MS));
    }
    return wanted;
}

void sim_check_quota_at_rest(bool lacks_slot) {
    if (!is_shared()) {
        return;
    }
    unsigned asking = 0;
    uint64_t slots = free_slots() + sim_audit.statistics.connections_open;
    for (unsigned index = 0; index < CLIENTS; index++) {
        asking += is_asking(index);
        slots += index != OURS ? held_by(index) + quota.members[index].reserved : 0;
    }
    SIM_REQUIRE("quota", slots == sim.options.max_connections && asking == quota.asking_count);
    SIM_REQUIRE("quota", !lacks_slot || is_asking(OURS));
    if (!hf_list_is_empty(&sim_audit.idle)) {
        SIM_REQUIRE("quota", !sim_is_wanted_by_rival(
                                 HF_OWNER(sim_audit.idle.next, sim_socket, pooled.in_pool)));
        SIM_REQUIRE("sweep", sim.timer <= sim_after(SIM_SWEEP_MS));
    }
}
