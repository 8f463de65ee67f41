/* A client's life and its loop. */
#include "client/engine/private.h"

enum {
    TASKS_PER_PROCESS = 1024,
};

static void free_parts(hf_client *client) {
    hf_pool_free(client->pool);
    hf_names_free(client->names);
    hf_exchanges_free(client->exchanges);
    hf_proxies_free(&client->proxies);
    hf_spares_free(&client->spare_calls, hf_call_free);
    hf_slots_free(&client->slots);
    hf_deallocate(client);
}

hf_status hf_client_on(hf_world *world, const hf_client_options *options, hf_client **client) {
    hf_client *const made = hf_allocate(sizeof *made);
    if (made == NULL) {
        return HF_NO_RESOURCES;
    }
    made->loop = (hf_loop){world, *options, .now = world->now(world), .random = world->seed};
    hf_list_init(&made->loop.tasks.ready);
    hf_list_init(&made->refills);
    hf_list_init(&made->streams);
    made->pool = hf_pool_new(&made->loop, hf_start_refill);
    made->names = hf_names_new(&made->loop);
    made->exchanges = hf_exchanges_new(&made->loop);
    const hf_status status = made->pool != NULL && made->names != NULL && made->exchanges != NULL
                                 ? hf_proxies_open(made)
                                 : HF_NO_RESOURCES;
    if (status != HF_OK) {
        free_parts(made);
        return status;
    }
    world->tasks = &made->loop.tasks;
    *client = made;
    return HF_OK;
}

void hf_client_join(hf_client *client, hf_quota *quota, unsigned count) {
    uint32_t *const lookups = &client->loop.options.max_lookups;
    *lookups = (*lookups - 1) / count + 1; /* They all ask the same resolver. */
    hf_pool_join(client->pool, quota);
}

hf_status hf_client_add_identity(hf_client *client, const char *certificate_file,
                                 const char *key_file, uint32_t *identity) {
    hf_world *const world = client->loop.world;
    const hf_status status = world->add_identity(world, certificate_file, key_file);
    if (status == HF_OK) {
        *identity = world->identity_count;
    }
    return status;
}

hf_status hf_client_pin(hf_client *client, const char *host, uint16_t port, const char *addresses) {
    return hf_names_pin(client->names, host, port, addresses);
}

int hf_client_descriptor(hf_client *client) {
    client->loop.watched = true;
    if (!hf_list_is_empty(&client->loop.tasks.ready)) {
        hf_announce_work(&client->loop);
    }
    return client->loop.world->descriptor;
}

void hf_client_wake(hf_client *client) {
    client->loop.world->wake(client->loop.world);
}

static void take_signals(hf_call_state *call, unsigned signals) {
    if (signals & HF_SIGNAL_RESUME) {
        hf_call_resume(call);
    }
    hf_schedule(&call->client->loop.tasks, &call->task);
}

static void hear_other_threads(hf_client *client) {
    hf_slots_collect(&client->slots, take_signals);
    if (!atomic_load(&client->recheck_calls) || !atomic_exchange(&client->recheck_calls, false)) {
        return;
    }
    if (atomic_load(&client->loop.aborted)) {
        hf_client_drain(client);
    }
    for (uint32_t index = 0; index < client->slots.count; index++) {
        hf_call_state *const call = hf_slot_at(&client->slots, index)->call;
        if (call != NULL && hf_call_is_cancelled(call)) {
            hf_schedule(&client->loop.tasks, &call->task);
        }
    }
}

static void run_tasks(hf_client *client) {
    hf_link *const ready = &client->loop.tasks.ready;
    for (int count = 0; count < TASKS_PER_PROCESS && !hf_list_is_empty(ready); count++) {
        hf_task *const task = HF_OWNER(hf_list_take_first(ready), hf_task, ready);
        hf_read_clock(&client->loop);
        task->run(task);
    }
}

hf_status hf_client_process(hf_client *client, int wait_ms) {
    if (client->loop.processing) {
        return HF_MISUSE;
    }
    hf_world *const world = client->loop.world;
    hf_tasks *const tasks = &client->loop.tasks;
    client->loop.processing = true;

    /* News comes first, so that a new call does not take a connection that has just closed. */
    world->wait(world, hf_list_is_empty(&tasks->ready) ? wait_ms : 0);
    hear_other_threads(client);
    hf_tasks_expire(tasks, hf_read_clock(&client->loop));
    run_tasks(client);
    hf_pool_trade_slots(client->pool);
    world->wake_at(world, hf_tasks_next_due(tasks));

    client->loop.processing = false;
    client->loop.woken = false;
    if (!hf_list_is_empty(&tasks->ready)) {
        hf_announce_work(&client->loop);
    }
    return HF_OK;
}

hf_status hf_client_run(hf_client *client) {
    hf_status status = client->loop.processing ? HF_MISUSE : HF_OK;
    while (status == HF_OK && HF_COUNT_OF(&client->loop, calls_active) > 0) {
        status = hf_client_process(client, -1);
    }
    return status;
}

void hf_client_close_idle(hf_client *client) {
    while (hf_pool_close_oldest_idle(client->pool)) {
    }
    hf_announce_work(&client->loop);
}

void hf_client_drain(hf_client *client) {
    client->draining = true;
    hf_pool_drain(client->pool);
    hf_abandon_refills(client);
    hf_client_close_idle(client);
}

void hf_recheck_calls(hf_client *client) {
    atomic_store(&client->recheck_calls, true);
    hf_client_wake(client);
}

void hf_client_abort(hf_client *client) {
    atomic_store(&client->loop.aborted, true);
    hf_recheck_calls(client);
}

void hf_cancel_token(hf_client *client, hf_token *token) {
    /* The public header cannot say _Atomic, as it also serves C99 and C++. */
    __atomic_store_n(&token->private_state, 1, __ATOMIC_SEQ_CST);
    hf_recheck_calls(client);
}

static void signal_call(hf_client *client, hf_call call, unsigned signal) {
    if (hf_slots_signal(&client->slots, call, signal)) {
        hf_client_wake(client);
    }
}

void hf_cancel(hf_client *client, hf_call call) {
    signal_call(client, call, HF_SIGNAL_CANCEL);
}

void hf_resume(hf_client *client, hf_call call) {
    signal_call(client, call, HF_SIGNAL_RESUME);
}

bool hf_call_progress(const hf_client *client, hf_call call, hf_progress *progress) {
    return hf_slots_read(&client->slots, call, progress);
}

void hf_sum_statistics(const hf_client *const *clients, size_t count, hf_statistics *statistics,
                       size_t size) {
    uint64_t words[sizeof *statistics / sizeof(uint64_t)] = {0};
    for (size_t client = 0; client < count; client++) {
        for (size_t index = 0; index < sizeof words / sizeof words[0]; index++) {
            words[index] += atomic_load_explicit(&clients[client]->loop.statistics[index],
                                                 memory_order_relaxed);
        }
    }
    memset(statistics, 0, size);
    memcpy(statistics, words, size < sizeof words ? size : sizeof words);
}

void hf_client_statistics(const hf_client *client, hf_statistics *statistics, size_t size) {
    hf_sum_statistics(&client, 1, statistics, size);
}

void hf_client_free(hf_client *client) {
    if (client == NULL || client->loop.processing) {
        return;
    }
    client->loop.processing = true;
    hf_client_abort(client);
    hear_other_threads(client);
    /* Origins that are backing off have only their timers left. */
    do {
        hf_tasks_expire(&client->loop.tasks, HF_NEVER);
        run_tasks(client);
    } while (!hf_list_is_empty(&client->loop.tasks.ready) || client->loop.tasks.earliest != NULL ||
             hf_close_a_stream(client));

    client->loop.world->destroy(client->loop.world);
    free_parts(client);
}
