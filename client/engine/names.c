/* Host names to addresses: a cache, one look-up for all who ask at once, and a queue for those. */
#include "client/engine/engine.h"

enum {
    LONGEST_TTL_SECONDS = 60,
    FAILURE_TTL_SECONDS = 5,
    /* By now the resolver has read the query, and is waiting for some other server. Were the
     * look-up still to count, a few dead domains would hold up every other name. */
    COUNTED_MS = 50,
};

struct hf_name {
    hf_entry entry;
    hf_client *client;
    hf_link lookups;
    hf_link cached; /* Unlinked while the answer is awaited. */
    hf_link turn;   /* In `queued`, and then in `counted`. */
    uint64_t counted_until;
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
    hf_addresses ordered = {.from_dns = given->from_dns, .partial = given->partial};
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

static void stop_counting(hf_name *name) {
    hf_client *const client = name->client;
    hf_names *const names = &client->names;
    names->counted_count -= hf_is_linked(&name->turn);
    hf_unlink(&name->turn);
    if (!hf_list_is_empty(&names->queued)) {
        hf_schedule(&client->tasks, &names->task);
    }
}

void hf_name_resolved(hf_name *name, const hf_addresses *addresses, uint32_t ttl_seconds,
                      const hf_failure *failure) {
    hf_client *const client = name->client;
    hf_names *const names = &client->names;
    stop_counting(name);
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

static void ask_world(hf_name *name) {
    hf_client *const client = name->client;
    name->counted_until = hf_deadline(client->now, COUNTED_MS);
    hf_link_before(&client->names.counted, &name->turn);
    client->names.counted_count++;
    HF_COUNT(client, lookups, 1);
    const int error = client->world->resolve(client->world, name->entry.key.bytes, name);
    if (error != 0) {
        hf_name_resolved(name, NULL, 0,
                         &(hf_failure){.kind = HF_ERROR_RESOURCES, .system_error = error});
    }
}

/* If there is none, the queue's task will run when there is. */
static bool make_room(hf_client *client) {
    hf_names *const names = &client->names;
    if (client->world->lookup_count >= HF_MOST_LOOKUPS) {
        hf_schedule_by(&client->tasks, &names->task, hf_deadline(client->now, COUNTED_MS));
        return false;
    }
    if (names->counted_count < client->options.max_lookups) {
        return true;
    }
    hf_name *const oldest = HF_OWNER(names->counted.next, hf_name, turn);
    if (client->now < oldest->counted_until) {
        hf_schedule_by(&client->tasks, &names->task, oldest->counted_until);
        return false;
    }
    stop_counting(oldest);
    return true;
}

/* A resolver's socket drops the queries that it cannot hold, and each loss costs a second. */
void hf_serve_queued_names(hf_task *task) {
    hf_client *const client = HF_OWNER(task, hf_client, names.task);
    hf_names *const names = &client->names;
    while (!hf_list_is_empty(&names->queued)) {
        const bool wanted =
            !hf_list_is_empty(&HF_OWNER(names->queued.next, hf_name, turn)->lookups);
        if (wanted && !make_room(client)) {
            return;
        }
        hf_name *const name = HF_OWNER(hf_list_take_first(&names->queued), hf_name, turn);
        if (wanted) {
            ask_world(name);
        } else {
            forget(names, name);
        }
    }
}

static void queue_name(hf_client *client, const char *host, hf_lookup *lookup) {
    hf_name *const name = hf_table_add(&client->names.table, hf_string(host), sizeof *name);
    if (name == NULL) {
        answer(client, lookup, &(hf_addresses){0}, HF_NO_MEMORY);
        return;
    }
    name->client = client;
    hf_list_init(&name->lookups);
    hf_link_before(&name->lookups, &lookup->link);
    hf_link_before(&client->names.queued, &name->turn);
    hf_serve_queued_names(&client->names.task);
}

void hf_look_up(hf_client *client, const hf_endpoint *endpoint, hf_lookup *lookup) {
    hf_names *const names = &client->names;
    const hf_addresses *const pinned = hf_pinned_addresses(client, endpoint);
    if (pinned != NULL || endpoint->address.size != 0) {
        const hf_addresses literal = {.items = {endpoint->address}, .count = 1};
        answer(client, lookup, pinned != NULL ? pinned : &literal, (hf_failure){0});
        return;
    }
    hf_name *const name = (hf_name *)hf_table_find(&names->table, hf_string(endpoint->host));
    if (name != NULL && !hf_is_linked(&name->cached)) {
        hf_link_before(&name->lookups, &lookup->link);
    } else if (name != NULL && client->now < name->expires && !lookup->fresh) {
        hf_unlink(&name->cached);
        hf_link_before(&names->cached, &name->cached);
        answer(client, lookup, &name->addresses, name->failure);
    } else {
        if (name != NULL) {
            forget(names, name);
        }
        queue_name(client, endpoint->host, lookup);
    }
}
