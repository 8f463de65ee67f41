/* A client's life and its loop. */
#include "client/engine/engine.h"

enum {
    TASKS_PER_PROCESS = 1024,
};

hf_status hf_client_on(hf_world *world, const hf_client_options *options, hf_client **client) {
    hf_client *const made = hf_allocate(sizeof *made + options->limits.fields * sizeof(hf_field));
    char *const read_buffer = hf_reallocate(NULL, HF_READ_SIZE);
    const hf_status status =
        made != NULL && read_buffer != NULL ? hf_proxies_open(made, options) : HF_NO_RESOURCES;
    if (status != HF_OK) {
        if (made != NULL) {
            hf_proxies_free(&made->proxies);
        }
        hf_deallocate(made);
        hf_deallocate(read_buffer);
        return status;
    }
    made->world = world;
    made->options = *options;
    made->read_buffer = read_buffer;
    made->random = world->seed;
    made->pool.origins.seed = made->names.table.seed = hf_random_below(made, UINT64_MAX);
    made->pool.sweep.run = hf_sweep;
    made->names.task.run = hf_serve_queued_names;
    hf_link *const lists[] = {&made->tasks.ready,  &made->pool.idle,     &made->pool.hungry,
                              &made->pool.kept,    &made->pool.refills,  &made->names.cached,
                              &made->names.queued, &made->names.counted, &made->streams};
    for (size_t index = 0; index < sizeof lists / sizeof lists[0]; index++) {
        hf_list_init(lists[index]);
    }
    world->tasks = &made->tasks;
    hf_read_clock(made);
    *client = made;
    return HF_OK;
}

/* For jitter and hash seeds, not for secrets. */
uint64_t hf_random_below(hf_client *client, uint64_t bound) {
    client->random++;
    return hf_hash(0, (hf_span){(const char *)&client->random, sizeof client->random}) % bound;
}

void hf_client_has_work(hf_client *client) {
    if (client->watched && !client->processing && !client->woken) {
        client->woken = true;
        client->world->wake(client->world);
    }
}

static void take_signals(hf_call_state *call, unsigned signals) {
    if (signals & HF_SIGNAL_RESUME) {
        hf_call_resume(call);
    }
    hf_schedule(&call->client->tasks, &call->task);
}

static void hear_other_threads(hf_client *client) {
    hf_slots_collect(&client->slots, take_signals);
    if (!atomic_load(&client->recheck_calls) || !atomic_exchange(&client->recheck_calls, false)) {
        return;
    }
    if (atomic_load(&client->aborted)) {
        hf_client_drain(client);
    }
    for (uint32_t index = 0; index < client->slots.count; index++) {
        hf_call_state *const call = hf_slot_at(&client->slots, index)->call;
        if (call != NULL && hf_call_is_cancelled(call)) {
            hf_schedule(&client->tasks, &call->task);
        }
    }
}

static void run_tasks(hf_client *client) {
    hf_link *const ready = &client->tasks.ready;
    for (int count = 0; count < TASKS_PER_PROCESS && !hf_list_is_empty(ready); count++) {
        hf_task *const task = HF_OWNER(hf_list_take_first(ready), hf_task, ready);
        hf_read_clock(client);
        task->run(task);
    }
}

hf_status hf_client_process(hf_client *client, int wait_ms) {
    if (client->processing) {
        return HF_MISUSE;
    }
    hf_world *const world = client->world;
    hf_tasks *const tasks = &client->tasks;
    client->processing = true;

    /* News comes first, so that a new call does not take a connection that has just closed. */
    world->wait(world, hf_list_is_empty(&tasks->ready) ? wait_ms : 0);
    hear_other_threads(client);
    hf_tasks_expire(tasks, hf_read_clock(client));
    run_tasks(client);
    if (client->share.quota != NULL) {
        hf_quota_settle(client);
    }
    world->wake_at(world, hf_tasks_next_due(tasks));

    client->processing = false;
    client->woken = false;
    if (!hf_list_is_empty(&tasks->ready)) {
        hf_client_has_work(client);
    }
    return HF_OK;
}

hf_status hf_client_run(hf_client *client) {
    hf_status status = client->processing ? HF_MISUSE : HF_OK;
    while (status == HF_OK && HF_COUNT_OF(client, calls_active) > 0) {
        status = hf_client_process(client, -1);
    }
    return status;
}

void hf_client_close_idle(hf_client *client) {
    while (hf_close_oldest_idle(client)) {
    }
    hf_client_has_work(client);
}

void hf_client_drain(hf_client *client) {
    client->draining = true;
    hf_stop_keeping(client);
    hf_abandon_refills(client);
    hf_client_close_idle(client);
}

void hf_recheck_calls(hf_client *client) {
    atomic_store(&client->recheck_calls, true);
    client->world->wake(client->world);
}

void hf_client_abort(hf_client *client) {
    atomic_store(&client->aborted, true);
    hf_recheck_calls(client);
}

void hf_cancel_token(hf_client *client, hf_token *token) {
    /* The public header cannot say _Atomic, as it also serves C99 and C++. */
    __atomic_store_n(&token->private_state, 1, __ATOMIC_SEQ_CST);
    hf_recheck_calls(client);
}

static void signal_call(hf_client *client, hf_call call, unsigned signal) {
    if (hf_slots_signal(&client->slots, call, signal)) {
        client->world->wake(client->world);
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
            words[index] +=
                atomic_load_explicit(&clients[client]->statistics[index], memory_order_relaxed);
        }
    }
    memset(statistics, 0, size);
    memcpy(statistics, words, size < sizeof words ? size : sizeof words);
}

void hf_client_statistics(const hf_client *client, hf_statistics *statistics, size_t size) {
    hf_sum_statistics(&client, 1, statistics, size);
}

void hf_client_free(hf_client *client) {
    if (client == NULL || client->processing) {
        return;
    }
    client->processing = true;
    hf_client_abort(client);
    hear_other_threads(client);
    /* Origins that are backing off have only their timers left. */
    do {
        hf_tasks_expire(&client->tasks, HF_NEVER);
        run_tasks(client);
    } while (!hf_list_is_empty(&client->tasks.ready) || client->tasks.earliest != NULL ||
             hf_close_a_stream(client));

    client->world->destroy(client->world);
    hf_table_free(&client->pool.origins);
    hf_table_free(&client->names.table);
    hf_table_free(&client->pins);
    hf_proxies_free(&client->proxies);
    hf_spares_free(&client->spare_calls, hf_call_free);
    hf_spares_free(&client->spare_exchanges, hf_exchange_free);
    hf_slots_free(&client->slots);
    hf_deallocate(client->read_buffer);
    hf_deallocate(client);
}
