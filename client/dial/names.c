#include "client/dial/names.h"

#include "client/base/memory.h"
#include "client/base/text.h"
#include "client/request/host.h"

enum {
    LONGEST_TTL_SECONDS = 60,
    FAILURE_TTL_SECONDS = 5,
    /* By now the resolver has read the query, and is waiting for some other server. Were the
     * look-up still to count, a few dead domains would hold up every other name. */
    COUNTED_MS = 50,
};

struct hf_names {
    hf_loop *loop;
    hf_table pins, table;
    hf_link cached; /* Least recently used first. */
    size_t cached_count;
    hf_link queued;  /* Not yet asked for, oldest first. */
    hf_link counted; /* Toward max_lookups, oldest first. */
    uint32_t counted_count;
    hf_task task;
};

typedef struct hf_name {
    hf_entry entry;
    hf_names *names;
    hf_question question;
    hf_link lookups;
    hf_link cached; /* Unlinked while the answer is awaited. */
    hf_link turn;   /* In `queued`, and then in `counted`. */
    uint64_t counted_until;
    uint64_t expires;
    hf_addresses addresses;
    hf_failure failure;
} hf_name;

typedef struct pin {
    hf_entry entry;
    hf_addresses addresses;
} pin;

typedef struct pin_key {
    uint16_t port;
    char host[HF_HOST_SIZE];
} pin_key;

static void answer(hf_names *names, hf_lookup *lookup, const hf_addresses *addresses,
                   hf_failure failure) {
    lookup->done = true;
    lookup->addresses = *addresses;
    lookup->failure = failure;
    hf_schedule(&names->loop->tasks, lookup->task);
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
    hf_names *const names = name->names;
    names->counted_count -= hf_is_linked(&name->turn);
    hf_unlink(&name->turn);
    if (!hf_list_is_empty(&names->queued)) {
        hf_schedule(&names->loop->tasks, &names->task);
    }
}

static void take_answer(hf_question *question, const hf_addresses *addresses, uint32_t ttl_seconds,
                        const hf_failure *failure) {
    hf_name *const name = HF_OWNER(question, hf_name, question);
    hf_names *const names = name->names;
    stop_counting(name);
    if (addresses != NULL) {
        name->addresses = interleaved(addresses);
    } else {
        name->failure = *failure;
        ttl_seconds = failure->kind == HF_ERROR_DNS ? FAILURE_TTL_SECONDS : 0;
    }
    while (!hf_list_is_empty(&name->lookups)) {
        hf_lookup *const lookup = HF_OWNER(hf_list_take_first(&name->lookups), hf_lookup, link);
        answer(names, lookup, &name->addresses, name->failure);
    }
    if (ttl_seconds == 0) {
        forget(names, name);
        return;
    }
    name->expires = hf_read_clock(names->loop) +
                    hf_least(ttl_seconds, LONGEST_TTL_SECONDS) * 1000 * HF_MILLISECOND;
    hf_link_before(&names->cached, &name->cached);
    if (++names->cached_count > names->loop->options.max_cached_names) {
        forget(names, HF_OWNER(names->cached.next, hf_name, cached));
    }
}

static void ask_world(hf_name *name) {
    hf_names *const names = name->names;
    name->counted_until = hf_deadline(names->loop->now, COUNTED_MS);
    hf_link_before(&names->counted, &name->turn);
    names->counted_count++;
    HF_COUNT(names->loop, lookups, 1);
    const int error = names->loop->world->resolve(names->loop->world, &name->question);
    if (error != 0) {
        take_answer(&name->question, NULL, 0,
                    &(hf_failure){.kind = HF_ERROR_RESOURCES, .system_error = error});
    }
}

/* If there is none, the queue's task will run when there is. */
static bool make_room(hf_names *names) {
    if (names->loop->world->lookup_count >= HF_MOST_LOOKUPS) {
        hf_schedule_by(&names->loop->tasks, &names->task,
                       hf_deadline(names->loop->now, COUNTED_MS));
        return false;
    }
    if (names->counted_count < names->loop->options.max_lookups) {
        return true;
    }
    hf_name *const oldest = HF_OWNER(names->counted.next, hf_name, turn);
    if (names->loop->now < oldest->counted_until) {
        hf_schedule_by(&names->loop->tasks, &names->task, oldest->counted_until);
        return false;
    }
    stop_counting(oldest);
    return true;
}

/* A resolver's socket drops the queries that it cannot hold, and each loss costs a second. */
static void serve_queue(hf_task *task) {
    hf_names *const names = HF_OWNER(task, hf_names, task);
    while (!hf_list_is_empty(&names->queued)) {
        const bool wanted =
            !hf_list_is_empty(&HF_OWNER(names->queued.next, hf_name, turn)->lookups);
        if (wanted && !make_room(names)) {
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

static void queue_name(hf_names *names, const char *host, hf_lookup *lookup) {
    hf_name *const name = hf_table_add(&names->table, hf_string(host), sizeof *name);
    if (name == NULL) {
        answer(names, lookup, &(hf_addresses){0}, HF_NO_MEMORY);
        return;
    }
    name->names = names;
    name->question = (hf_question){name->entry.key.bytes, take_answer};
    hf_list_init(&name->lookups);
    hf_link_before(&name->lookups, &lookup->link);
    hf_link_before(&names->queued, &name->turn);
    serve_queue(&names->task);
}

static hf_span bytes_of(const pin_key *key) {
    return (hf_span){(const char *)key, sizeof key->port + strlen(key->host)};
}

hf_status hf_names_pin(hf_names *names, const char *host, uint16_t port, const char *addresses) {
    pin_key key = {.port = port};
    hf_address literal;
    const hf_status status = hf_host_parse(host, key.host, &literal);
    if (status != HF_OK || port == 0) {
        return status != HF_OK ? status : HF_BAD_URL_PORT;
    }
    hf_addresses list = {0};
    hf_span rest = hf_string(addresses);
    do {
        hf_span text = hf_trimmed(hf_take_until(&rest, ','));
        if (text.size > 2 && text.bytes[0] == '[' && text.bytes[text.size - 1] == ']') {
            text = (hf_span){text.bytes + 1, text.size - 2};
        }
        if (list.count == HF_MAX_ADDRESSES || !hf_address_parse(text, &list.items[list.count])) {
            return HF_BAD_ADDRESS;
        }
        list.count++;
    } while (rest.size > 0);

    pin *pinned = (pin *)hf_table_find(&names->pins, bytes_of(&key));
    if (pinned == NULL) {
        pinned = hf_table_add(&names->pins, bytes_of(&key), sizeof *pinned);
    }
    if (pinned == NULL) {
        return HF_NO_RESOURCES;
    }
    pinned->addresses = list;
    return HF_OK;
}

static const hf_addresses *pinned_addresses(const hf_names *names, const hf_endpoint *endpoint) {
    pin_key key = {.port = endpoint->port};
    stpcpy(key.host, endpoint->host);
    const pin *const pinned = (const pin *)hf_table_find(&names->pins, bytes_of(&key));
    return pinned != NULL ? &pinned->addresses : NULL;
}

void hf_look_up(hf_names *names, const hf_endpoint *endpoint, hf_lookup *lookup) {
    const hf_addresses *const pinned = pinned_addresses(names, endpoint);
    if (pinned != NULL || endpoint->address.size != 0) {
        const hf_addresses literal = {.items = {endpoint->address}, .count = 1};
        answer(names, lookup, pinned != NULL ? pinned : &literal, (hf_failure){0});
        return;
    }
    hf_name *const name = (hf_name *)hf_table_find(&names->table, hf_string(endpoint->host));
    if (name != NULL && !hf_is_linked(&name->cached)) {
        hf_link_before(&name->lookups, &lookup->link);
    } else if (name != NULL && names->loop->now < name->expires && !lookup->fresh) {
        hf_unlink(&name->cached);
        hf_link_before(&names->cached, &name->cached);
        answer(names, lookup, &name->addresses, name->failure);
    } else {
        if (name != NULL) {
            forget(names, name);
        }
        queue_name(names, endpoint->host, lookup);
    }
}

hf_names *hf_names_new(hf_loop *loop) {
    hf_names *const names = hf_allocate(sizeof *names);
    if (names != NULL) {
        *names = (hf_names){loop, .table.seed = hf_random(loop), .task.run = serve_queue};
        hf_list_init(&names->cached);
        hf_list_init(&names->queued);
        hf_list_init(&names->counted);
    }
    return names;
}

void hf_names_free(hf_names *names) {
    if (names != NULL) {
        hf_table_free(&names->table);
        hf_table_free(&names->pins);
        hf_deallocate(names);
    }
}
