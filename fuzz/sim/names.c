// Which addresses a dial should get, and when the resolver should be asked.
#include "client/base/text.h"
#include "client/request/host.h"
#include "fuzz/sim/audit.h"

enum {
    COUNTED_MS = 50,
    MOST_UNANSWERED = 8192,
    MOST_PINS = 4,
};

typedef enum {
    QUEUED,
    ASKED,
    CACHED,
} name_state;

typedef struct sim_name {
    hf_link link; // In the order of asking, or if it is cached, of use
    name_state state;
    size_t wanted_by;
    bool may_be_requeued; // Nobody wanted it for a while, so its place is not known
    uint64_t until;       // When it stops counting, or expires
    hf_addresses addresses;
    hf_failure failure;
    char host[];
} sim_name;

typedef struct {
    char host[HF_HOST_SIZE];
    uint16_t port;
    hf_addresses addresses;
} pin;

static hf_link names = {&names, &names};
static size_t cached_count, burden;
static uint64_t swamped_at; // When the resolver last had all that it can take
static pin pins[MOST_PINS];
static size_t pin_count;

static sim_name *find(const char *host) {
    SIM_EACH(sim_name, name, &names, link) {
        if (strcmp(name->host, host) == 0) {
            return name;
        }
    }
    return NULL;
}

static void forget(sim_name *name) {
    cached_count -= name->state == CACHED;
    hf_unlink(&name->link);
    free(name);
}

static void move_to_end(sim_name *name) {
    hf_unlink(&name->link);
    hf_link_before(&names, &name->link);
}

static pin *find_pin(const char *host, uint16_t port) {
    for (size_t index = 0; index < pin_count; index++) {
        if (pins[index].port == port && strcmp(pins[index].host, host) == 0) {
            return &pins[index];
        }
    }
    return NULL;
}

static bool read_addresses(const char *text, hf_addresses *list) {
    do {
        const size_t size = strcspn(text, ",");
        hf_span item = hf_trimmed((hf_span){text, size});
        if (item.size >= 2 && item.bytes[0] == '[' && item.bytes[item.size - 1] == ']') {
            item = (hf_span){item.bytes + 1, item.size - 2};
        }
        if (list->count == 16 || !hf_address_parse(item, &list->items[list->count])) {
            return false;
        }
        list->count++;
        text += size + (text[size] == ',');
    } while (*text != '\0');
    return true;
}

hf_status sim_pin(const char *host, uint16_t port, const char *addresses) {
    pin wanted = {.port = port};
    hf_address literal;
    const sim_heap saved = sim_suspend_refusals();
    hf_status expected = hf_host_parse(host, wanted.host, &literal);
    sim_restore_refusals(saved);
    if (expected == HF_OK && port == 0) {
        expected = HF_BAD_URL_PORT;
    } else if (expected == HF_OK && !read_addresses(addresses, &wanted.addresses)) {
        expected = HF_BAD_ADDRESS;
    }
    pin *const old = expected == HF_OK ? find_pin(wanted.host, port) : NULL;
    if (!sim_audit.on || (old == NULL && pin_count == MOST_PINS)) {
        return HF_CLOSED;
    }

    const hf_status status = hf_client_pin(sim.client, host, port, addresses);
    SIM_REQUIRE("pin", sim_is_fair(status, expected, saved.refusals));
    if (status == HF_OK) {
        *(old != NULL ? old : &pins[pin_count++]) = wanted;
    }
    return status;
}

void sim_look_up(const hf_endpoint *endpoint, bool fresh, sim_lookup *lookup) {
    const pin *const pinned = find_pin(endpoint->host, endpoint->port);
    if (pinned != NULL || endpoint->address.size != 0) {
        *lookup = (sim_lookup){.done = true, .addresses = {{endpoint->address}, .count = 1}};
        lookup->addresses = pinned != NULL ? pinned->addresses : lookup->addresses;
        return;
    }
    sim_name *name = find(endpoint->host);
    if (name != NULL && name->state == CACHED && sim.now < name->until && !fresh) {
        *lookup = (sim_lookup){NULL, true, name->addresses, name->failure};
        move_to_end(name);
        return;
    }
    if (name != NULL && name->state == CACHED) {
        forget(name);
        name = NULL;
    }
    if (name == NULL) {
        const size_t size = strlen(endpoint->host) + 1;
        name = calloc(1, sizeof *name + size);
        SIM_REQUIRE("simulation", name != NULL);
        memcpy(name->host, endpoint->host, size);
        hf_link_before(&names, &name->link);
    }
    name->wanted_by++;
    lookup->name = name;
}

void sim_stop_looking(sim_lookup *lookup) {
    if (lookup->name != NULL && --lookup->name->wanted_by == 0) {
        lookup->name->may_be_requeued = true;
    }
}

// When another look-up may start, if no answer comes first.
static uint64_t next_turn(void) {
    uint32_t counted = 0;
    uint64_t first_to_lapse = HF_NEVER;
    SIM_EACH(sim_name, name, &names, link) {
        if (name->state == ASKED && sim.now < name->until) {
            counted++;
            first_to_lapse = hf_least(first_to_lapse, name->until);
        }
    }
    return counted < sim.options.max_lookups ? sim.now : first_to_lapse;
}

void sim_note_question(const char *host) {
    sim_name *const asked = find(host);
    SIM_REQUIRE("look-up", asked != NULL && asked->state == QUEUED && asked->wanted_by > 0);
    SIM_REQUIRE("look-up-cap", next_turn() == sim.now && sim.world.lookup_count < MOST_UNANSWERED);
    for (const hf_link *link = names.next; link != &asked->link; link = link->next) {
        const sim_name *const name = HF_OWNER(link, sim_name, link);
        SIM_REQUIRE("look-up-order", name->state != QUEUED || name->may_be_requeued);
    }
    asked->state = ASKED;
    asked->until = sim_after(COUNTED_MS);
    sim_audit.statistics.lookups++;
}

static hf_addresses alternating_from_ipv6(const hf_addresses *given) {
    hf_addresses ordered = {.from_dns = given->from_dns};
    for (size_t place = 0; ordered.count < given->count; place++) {
        size_t rank = 0;
        for (size_t index = 0; index < given->count; index++) {
            if (given->items[index].size == (place % 2 == 0 ? 16 : 4) && rank++ == place / 2) {
                ordered.items[ordered.count++] = given->items[index];
            }
        }
    }
    return ordered;
}

static void note_swamp(void) {
    swamped_at = sim.world.lookup_count + 1 >= MOST_UNANSWERED ? sim.now : swamped_at;
}

void sim_note_answer(const char *host, const hf_addresses *addresses, uint32_t ttl_seconds,
                     const hf_failure *failure) {
    sim_name *const name = find(host);
    uint32_t seconds = (uint32_t)hf_least(ttl_seconds, 60);
    note_swamp();
    if (failure != NULL) {
        name->failure = *failure;
        seconds = failure->kind == HF_ERROR_DNS ? 5 : 0;
    } else {
        name->addresses = alternating_from_ipv6(addresses);
    }
    SIM_EACH(sim_dial, dial, &sim_audit.dials, link) {
        if (dial->lookup.name == name) {
            dial->lookup = (sim_lookup){NULL, true, name->addresses, name->failure};
        }
    }
    if (seconds == 0) {
        forget(name);
        return;
    }
    name->state = CACHED;
    name->until = sim_after(seconds * 1000);
    move_to_end(name);
    if (++cached_count > sim.options.max_cached_names) {
        SIM_EACH(sim_name, oldest, &names, link) {
            if (oldest->state == CACHED) {
                forget(oldest);
                return;
            }
        }
    }
}

void sim_burden_resolver(size_t count) {
    note_swamp();
    sim.world.lookup_count += count - burden;
    burden = count;
}

// The resolver does not say when it has room again, so the engine must keep looking.
void sim_check_names_at_rest(uint64_t until) {
    swamped_at = sim.world.lookup_count >= MOST_UNANSWERED ? sim.now : swamped_at;
    SIM_EACH(sim_name, name, &names, link) {
        if (name->state == QUEUED && name->wanted_by > 0) {
            SIM_REQUIRE("look-up-turn",
                        until <= next_turn() || until <= sim_later(swamped_at, COUNTED_MS));
            return;
        }
    }
}

void sim_free_names(void) {
    while (!hf_list_is_empty(&names)) {
        free(HF_OWNER(hf_list_take_first(&names), sim_name, link));
    }
    cached_count = pin_count = burden = swamped_at = 0;
}
