/* Origins: made on demand, and dropped when empty. */
#include "client/engine/engine.h"
#include "client/request/host.h"

/* Everything that must match for a connection or a TLS session to be shared. It has no padding. */
typedef struct origin_key {
    uint32_t identity;
    uint32_t proxy;
    uint32_t scope;
    uint32_t pool_key;
    uint16_t port;
    bool secure;
    bool insecure;
    char host[HF_HOST_SIZE];
} origin_key;

static void run_origin(hf_task *task) {
    hf_origin *const origin = HF_OWNER(task, hf_origin, task);
    hf_client *const client = origin->client;
    hf_pool_serve(origin);

    const bool empty = origin->open_count == 0 && origin->waiter_count == 0 && origin->keep == 0 &&
                       origin->stream_count == 0;
    /* An empty origin stays until its back-off ends, or a new call would escape that. */
    const bool no_call_to_come = (empty && client->draining) || atomic_load(&client->aborted);
    if (client->now < origin->no_dial_before && !no_call_to_come) {
        hf_schedule_by(&client->tasks, task, origin->no_dial_before);
    } else if (empty) {
        hf_unschedule(&client->tasks, task);
        hf_deallocate(origin->dial_failure);
        hf_table_delete(&client->pool.origins, &origin->entry);
        HF_COUNT(client, origins, -1);
    }
}

void hf_origin_changed(hf_origin *origin) {
    hf_schedule(&origin->client->tasks, &origin->task);
}

hf_origin *hf_origin_for(hf_client *client, const hf_endpoint *endpoint,
                         const hf_call_options *options) {
    origin_key key;
    key.identity = endpoint->secure ? options->identity : 0;
    key.proxy = hf_proxy_for(client, endpoint, options);
    key.scope = endpoint->address.scope;
    key.pool_key = options->pool_key;
    key.port = endpoint->port;
    key.secure = endpoint->secure;
    key.insecure = endpoint->secure && options->insecure;
    const hf_span bytes = {(const char *)&key,
                           (size_t)(stpcpy(key.host, endpoint->host) - (const char *)&key)};

    hf_entry *const found = hf_table_find(&client->pool.origins, bytes);
    if (found != NULL) {
        return HF_OWNER(found, hf_origin, entry);
    }
    hf_origin *const origin = hf_table_add(&client->pool.origins, bytes, sizeof *origin);
    if (origin == NULL) {
        return NULL;
    }
    origin->client = client;
    origin->task.run = run_origin;
    origin->endpoint = *endpoint;
    origin->endpoint.host = origin->entry.key.bytes + offsetof(origin_key, host);
    origin->identity = key.identity;
    origin->insecure = key.insecure;
    origin->proxy = key.proxy != 0 ? client->proxies.urls[key.proxy - 1] : NULL;
    hf_list_init(&origin->waiters);
    hf_list_init(&origin->idle);
    HF_COUNT(client, origins, 1);
    return origin;
}
