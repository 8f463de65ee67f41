/* Origins that the caller wants connections kept open to. */
#include "client/engine/engine.h"

static void refill(hf_origin *origin) {
    hf_client *const client = origin->client;
    for (uint32_t count = origin->open_count;
         count < origin->keep && hf_pool_may_dial(origin) &&
         hf_list_is_empty(&client->pool.hungry) && hf_pool_has_room(client, false);
         count++) {
        hf_pool_dial(origin, NULL);
    }
}

bool hf_refill_kept(hf_client *client) {
    hf_pool *const pool = &client->pool;
    bool more_to_do = false;
    for (hf_link *link = pool->kept.next; link != &pool->kept; link = link->next) {
        hf_origin *const origin = HF_OWNER(link, hf_origin, kept);
        refill(origin);
        more_to_do |= origin->open_count - origin->dial_count < origin->keep;
    }
    return more_to_do;
}

static void set_keep(hf_origin *origin, uint32_t count) {
    origin->keep = count;
    hf_unlink(&origin->kept);
    if (count > 0) {
        hf_link_before(&origin->client->pool.kept, &origin->kept);
    }
    hf_origin_changed(origin);
}

hf_status hf_client_keep_open(hf_client *client, const hf_request *request,
                              const hf_call_options *options, uint32_t count) {
    if (client->draining) {
        return HF_CLOSED;
    }
    hf_call_options settled;
    if (hf_read_call_options(client, options, &settled) != HF_OK || count >= HF_NONE ||
        count > client->options.max_connections_per_origin ||
        count > client->options.max_connections ||
        (settled.public_only &&
         hf_proxy_for(client, &request->message->url->endpoint, &settled) != 0)) {
        return HF_BAD_OPTION;
    }
    hf_origin *const origin = hf_origin_for(client, &request->message->url->endpoint, &settled);
    if (origin == NULL) {
        return HF_NO_RESOURCES;
    }
    origin->keep_public_only = settled.public_only;
    set_keep(origin, count);
    hf_schedule(&client->tasks, &client->pool.sweep);
    hf_client_has_work(client);
    return HF_OK;
}

void hf_stop_keeping(hf_client *client) {
    while (!hf_list_is_empty(&client->pool.kept)) {
        set_keep(HF_OWNER(client->pool.kept.next, hf_origin, kept), 0);
    }
}
