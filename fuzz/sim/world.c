// The clock, sleep and names.
#include "fuzz/sim/world.h"

#include <errno.h>
#include <unistd.h>

typedef struct {
    hf_link link;
    hf_question *question;
    sim_name_script script;
    uint64_t due;
} lookup;

sim_world sim;

uint64_t sim_after(uint32_t milliseconds) {
    return milliseconds == HF_UNLIMITED ? HF_NEVER : sim.now + milliseconds * HF_MILLISECOND;
}

uint8_t sim_host_number(const char *host) {
    return (uint8_t)host[0];
}

// By whether they are public, and whether IPv6.
static const uint8_t prefixes[2][2][4] = {{{10}, {0xFD}}, {{203}, {0x20, 0x01, 0x0D, 0xB8}}};

static void tell(const lookup *asked, const hf_addresses *addresses, const hf_failure *failure) {
    sim.world.lookup_count--;
    if (sim.hooks.on_answer != NULL) {
        sim.hooks.on_answer(asked->question->host, addresses, asked->script.ttl_seconds, failure);
    }
    asked->question->answer(asked->question, addresses, asked->script.ttl_seconds, failure);
}

static void answer(const lookup *asked) {
    const sim_name_script *const script = &asked->script;
    if (script->error != HF_ERROR_NONE) {
        tell(asked, NULL,
             &(hf_failure){.kind = (hf_error)script->error,
                           .text = "no such name",
                           .name_not_found = script->error == HF_ERROR_DNS && !script->unsure});
        return;
    }
    const uint8_t host = sim_host_number(asked->question->host);
    hf_addresses addresses = {.count =
                                  hf_least(1 + script->more_ipv4 + script->ipv6, HF_MAX_ADDRESSES),
                              .from_dns = !script->unlisted};
    for (size_t index = 0; index < addresses.count; index++) {
        hf_address *const address = &addresses.items[index];
        address->size = index <= script->more_ipv4 ? 4 : 16;
        const bool is_public = host == 'p' || (script->public_bits >> index & 1) != 0;
        memcpy(address->bytes, prefixes[is_public][address->size == 16], sizeof prefixes[0][0]);
        address->bytes[address->size - 2] = host;
        address->bytes[address->size - 1] = (uint8_t)index;
    }
    if (script->network != 0) {
        memcpy(addresses.items[0].bytes, &script->network, sizeof script->network);
    }
    tell(asked, &addresses, NULL);
}

static int resolve(hf_world *world, hf_question *question) {
    if (sim.open_count >= sim.descriptors) {
        return EMFILE;
    }
    sim.lookup_count++;
    world->lookup_count++;
    const lookup asked = {{0}, question, sim.name, sim_after(sim.name.delay_ms)};
    if (asked.due == sim.now) {
        answer(&asked);
        return 0;
    }
    lookup *const kept = malloc(sizeof *kept);
    SIM_REQUIRE("simulation", kept != NULL);
    *kept = asked;
    hf_link_before(&sim.lookups, &kept->link);
    return 0;
}

uint64_t sim_next_event(void) {
    uint64_t next = sim.woken ? sim.now : sim.timer;
    for (const hf_link *link = sim.open.next; link != &sim.open; link = link->next) {
        next = hf_least(next, sim_socket_next_event(HF_OWNER(link, sim_socket, open)));
    }
    for (const hf_link *link = sim.lookups.next; link != &sim.lookups; link = link->next) {
        next = hf_least(next, HF_OWNER(link, lookup, link)->due);
    }
    return next;
}

bool sim_poll(uint64_t until) {
    const uint64_t next = sim_next_event();
    until = hf_least(until, next);
    if (until > sim.now) {
        SIM_REQUIRE("hang", until != HF_NEVER);
        if (sim.hooks.on_sleep != NULL) {
            sim.hooks.on_sleep(until);
        }
        sim.now = until;
    }
    return next <= sim.now;
}

static void wait_for_news(hf_world *world, int wait_ms) {
    (void)world;
    sim.wait_count++;
    sim_poll(wait_ms < 0 ? HF_NEVER : sim_after((uint32_t)wait_ms));
    sim.woken = false;
    sim.timer = sim.timer <= sim.now ? HF_NEVER : sim.timer;
    for (hf_link *link = sim.open.next; link != &sim.open; link = link->next) {
        sim_socket_announce(HF_OWNER(link, sim_socket, open));
    }
    for (hf_link *link = sim.lookups.next, *next = NULL; link != &sim.lookups; link = next) {
        next = link->next;
        lookup *const asked = HF_OWNER(link, lookup, link);
        if (asked->due <= sim.now) {
            hf_unlink(link);
            answer(asked);
            free(asked);
        }
    }
}

static uint64_t read_clock(hf_world *world) {
    (void)world;
    sim.seen = sim.now;
    return sim.now;
}

static int64_t read_date(hf_world *world) {
    (void)world;
    return SIM_DATE;
}

static void wake(hf_world *world) {
    (void)world;
    sim.woken = true;
    sim.wake_count++;
}

static void wake_at(hf_world *world, uint64_t due) {
    (void)world;
    sim.timer = due;
}

static void destroy(hf_world *world) {
    SIM_REQUIRE("leak", sim.open_count == 0);
    for (hf_link *link = sim.lookups.next, *next = NULL; link != &sim.lookups; link = next) {
        next = link->next;
        free(HF_OWNER(link, lookup, link));
    }
    *world = (hf_world){0};
}

hf_status sim_start(const hf_client_options *options, uint64_t seed) {
    sim = (sim_world){.world = {.seed = seed,
                                .identity_count = SIM_IDENTITIES,
                                .now = read_clock,
                                .unix_time = read_date,
                                .variable = getenv,
                                .read_file = pread,
                                .wait = wait_for_news,
                                .wake = wake,
                                .wake_at = wake_at,
                                .resolve = resolve,
                                .destroy = destroy},
                      .now = 5000000000 * HF_MILLISECOND, // Past 2^32 in either unit
                      .descriptors = SIZE_MAX,
                      .timer = HF_NEVER};
    sim_install_sockets(&sim.world);
    hf_list_init(&sim.open);
    hf_list_init(&sim.lookups);
    const hf_status status = hf_read_client_options(options, &sim.options);
    return status == HF_OK ? hf_client_on(&sim.world, &sim.options, &sim.client) : status;
}

void sim_stop(void) {
    hf_client_free(sim.client);
    SIM_REQUIRE("leak", sim.client == NULL || sim.world.destroy == NULL);
    for (size_t index = 0; index < sim.socket_count; index++) {
        sim_free_socket(sim.sockets[index]);
    }
    free(sim.sockets);
    sim = (sim_world){0};
    sim_memory.to_grant = sim_memory.to_refuse = 0;
}
