/* Host names to addresses: a cache, and one look-up for all who ask at once. */
#include "client/engine/engine.h"

enum {
    LONGEST_TTL_SECONDS = 60,
    FAILURE_TTL_SECONDS = 5,
};

struct hf_name {
    hf_entry entry;
    hf_client *client;
    hf_link lookups;
    hf_link cached; /* Unlinked while the answer is awaited. */
    uint64_t expires;
    hf_addresses addresses;
    hf_failure failure;
};

static void answer(hf_client *client, hf_lookup *lookup, const hf_addresses *addresses,
                   hf_failure failure) {
    lookup->done = true;
    lookup->addresses = *addresses;
    lookup->failure = failure;
    hf_schedule(&client->tasks, lookup->task);
}

static void forget(hf_names *names, hf_name *name) {
    names->cached_count -= hf_is_linked(&name->cached);
    hf_unlink(&name->cached);
    hf_table_delete(&names->table, &name->entry);
}

/* RFC 8305 section 4: the families alternate, so that a broken one costs one attempt's delay. */
static hf_addresses interleaved(const hf_addresses *given) {
    hf_addresses ordered = {0};
    size_t next[2] = {0, 0};
    for (size_t family = 0; ordered.count < given->count; family ^= 1) {
        while (next[family] < given->count && (given->items[next[family]].size == 4) != family) {
            next[family]++;
        }
        if (next[family] < given->count) {
            ordered.items[ordered.count++] = given->items[next[family]++];
        }
    }
    return ordered;
}

void hf_name_resolved(hf_name *name, const hf_addresses *addresses, uint32_t ttl_seconds,
                      const hf_failure *failure) {
    hf_client *const client = name->client;
    hf_names *const names = &client->names;
    if (addresses != NULL) {
        name->addresses = interleaved(addresses);
    } else {
        name->failure = *failure;
        ttl_seconds = failure->kind == HF_ERROR_DNS ? FAILURE_TTL_SECONDS : 0;
    }
    while (!hf_list_is_empty(&name->lookups)) {
        hf_lookup *const lookup = HF_OWNER(hf_list_take_first(&name->lookups), hf_lookup, link);
        answer(client, lookup, &name->addresses, name->failure);
    }
    if (ttl_seconds == 0) {
        forget(names, name);
        return;
    }
    name->expires =
        hf_read_clock(client) + hf_least(ttl_seconds, LONGEST_TTL_SECONDS) * 1000 * HF_MILLISECOND;
    hf_link_before(&names->cached, &name->cached);
    if (++names->cached_count > client->options.max_cached_names) {
        forget(names, HF_OWNER(names->cached.next, hf_name, cached));
    }
}

static void ask_world(hf_client *client, const char *host, hf_lookup *lookup) {
    hf_failure failure = {.kind = HF_ERROR_RESOURCES, .system_error = ENOMEM};
    hf_name *const name = hf_table_add(&client->names.table, hf_string(host), sizeof *name);
    if (name == NULL) {
        answer(client, lookup, &(hf_addresses){0}, failure);
        return;
    }
    name->client = client;
    hf_list_init(&name->lookups);
    hf_link_before(&name->lookups, &lookup->link);
    HF_COUNT(client, lookups, 1);
    failure.system_error = client->world->resolve(client->world, host, name);
    if (failure.system_error != 0) {
        hf_name_resolved(name, NULL, 0, &failure);
    }
}

void hf_look_up(hf_client *client, const hf_endpoint *endpoint, hf_lookup *lookup) {
    hf_names *const names = &client->names;
    const hf_addresses *const pinned = hf_pinned_addresses(client, endpoint);
    if (pinned != NULL || endpoint->address.size != 0) {
        const hf_addresses literal = {{endpoint->address}, 1};
        answer(client, lookup, pinned != NULL ? pinned : &literal, (hf_failure){0});
        return;
    }
    hf_name *const name = (hf_name *)hf_table_find(&names->table, hf_string(endpoint->host));
    if (name != NULL && !hf_is_linked(&name->cached)) {
        hf_link_before(&name->lookups, &lookup->link);
    } else if (name != NULL && client->now < name->expires) {
        hf_unlink(&name->cached);
        hf_link_before(&names->cached, &name->cached);
        answer(client, lookup, &name->addresses, name->failure);
    } else {
        if (name != NULL) {
            forget(names, name);
        }
        ask_world(client, endpoint->host, lookup);
    }
}
