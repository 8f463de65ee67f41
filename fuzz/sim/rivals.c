// The other clients of a group, as far as its quota can tell. They take and return slots on demand.
#include "fuzz/sim/audit.h"

enum {
    OURS = 1, // Among the rivals, so that turns pass both ways
    CLIENTS = SIM_RIVALS + 1,
};

static hf_quota quota;
static hf_client rivals[CLIENTS];
static hf_world worlds[CLIENTS];
static bool woken[CLIENTS];

static void wake(hf_world *world) {
    woken[world - worlds] = true;
}

static bool is_shared(void) {
    return sim.client->share.quota != NULL;
}

static uint64_t free_slots(void) {
    return quota.word >> HF_MAX_THREADS;
}

static bool is_asking(unsigned index) {
    return (quota.word >> index & 1) != 0;
}

static uint64_t held_by(unsigned index) {
    return HF_COUNT_OF(&rivals[index], connections_open);
}

void sim_join_rivals(void) {
    memset(&quota, 0, sizeof quota);
    hf_quota_init(&quota, sim.options.max_connections);
    for (unsigned index = 0; index < CLIENTS; index++) {
        memset(&rivals[index], 0, sizeof rivals[index]);
        worlds[index].wake = wake;
        rivals[index].world = &worlds[index];
        woken[index] = false;
        hf_quota_join(&quota, index == OURS ? sim.client : &rivals[index]);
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
    hf_quota_share *const share = &rivals[index].share;
    const uint32_t own = share->reserved + quota.granted[index];
    const uint64_t was_free = free_slots();
    const bool was_asking = is_asking(index);
    const bool was_woken = sim.woken;
    SIM_REQUIRE("quota", quota.granted[index] == 0 || woken[index]);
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
    const uint32_t granted = quota.granted[next];
    const uint64_t word = quota.word;
    HF_COUNT(&rivals[index], connections_open, -1);
    hf_quota_give_back(&rivals[index].share);
    if (steps > CLIENTS) {
        SIM_REQUIRE("quota", quota.word == word + (UINT64_C(1) << HF_MAX_THREADS));
        return;
    }
    SIM_REQUIRE("quota-turns", quota.word == word - (UINT64_C(1) << next));
    SIM_REQUIRE("quota-turns", quota.granted[next] == granted + 1);
    SIM_REQUIRE("lost-wake", next == OURS ? sim.woken : woken[next]);
}

bool sim_is_full(void) {
    return is_shared() ? free_slots() + sim.client->share.reserved == 0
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

void sim_check_quota_at_rest(bool hungry) {
    if (!is_shared()) {
        return;
    }
    uint64_t slots = free_slots() + sim_audit.statistics.connections_open;
    for (unsigned index = 0; index < CLIENTS; index++) {
        slots += index != OURS
                     ? held_by(index) + rivals[index].share.reserved + quota.granted[index]
                     : 0;
    }
    SIM_REQUIRE("quota", slots == sim.options.max_connections);
    SIM_REQUIRE("quota", !hungry || is_asking(OURS));
    if (!hf_list_is_empty(&sim_audit.idle)) {
        SIM_REQUIRE("quota", !sim_is_wanted_by_rival(
                                 HF_OWNER(sim_audit.idle.next, sim_socket, pooled.in_pool)));
        SIM_REQUIRE("sweep", sim.timer <= sim_after(SIM_SWEEP_MS));
    }
}
