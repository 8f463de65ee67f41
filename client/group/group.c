/* Several clients, each on a thread of its own. A shard's lock guards only its tickets, and is
 * never held while a callback runs. */
#include "client/base/memory.h"
#include "client/engine/client.h"
#include "client/request/message.h"

#include <pthread.h>
#include <signal.h>

typedef struct shard {
    hf_group *group;
    hf_client *client;
    pthread_t thread;
    pthread_mutex_t lock;
    hf_table tickets; /* By handle. */
    hf_link inbox;    /* Those that the client has not seen yet. */
    uint64_t issued;
    size_t finished; /* Calls not yet taken off `outstanding`. Only its thread uses this. */
    bool closed;
} shard;

typedef struct ticket {
    hf_entry entry;
    hf_link link;
    shard *home;
    hf_call handle;
    hf_call call; /* The client's own handle, once it has one. */
    bool cancelled;
    hf_request request;
    hf_call_options options;
} ticket;

struct hf_group {
    hf_quota quota;
    atomic_size_t outstanding;
    pthread_mutex_t rest_lock; /* Taken only when `outstanding` falls to 0. */
    pthread_cond_t at_rest;
    unsigned count, running;
    shard shards[HF_MAX_THREADS];
};

static hf_span key_of(const hf_call *handle) {
    return (hf_span){(const char *)handle, sizeof *handle};
}

/* Not from `finish`: the client still holds a call's body then, and hf_group_wait must outlast
 * that. */
static void count_finished(shard *home) {
    hf_group *const group = home->group;
    const size_t count = home->finished;
    home->finished = 0;
    if (count > 0 && atomic_fetch_sub(&group->outstanding, count) == count) {
        pthread_mutex_lock(&group->rest_lock);
        pthread_cond_broadcast(&group->at_rest);
        pthread_mutex_unlock(&group->rest_lock);
    }
}

static void finish(void *context, const hf_reply *reply) {
    ticket *const done = context;
    shard *const home = done->home;
    const hf_call_options options = done->options;
    hf_message *const message = done->request.message;
    pthread_mutex_lock(&home->lock);
    hf_table_delete(&home->tickets, &done->entry);
    pthread_mutex_unlock(&home->lock);
    options.on_done(options.context, reply);
    hf_message_release(message);
    home->finished++;
}

/* Returns whether more may come. */
static bool empty_inbox(shard *home) {
    pthread_mutex_lock(&home->lock);
    while (!hf_list_is_empty(&home->inbox)) {
        ticket *const next = HF_OWNER(hf_list_take_first(&home->inbox), ticket, link);
        const hf_completion completion = {finish, next, next->handle};
        const hf_status status =
            hf_start_call(home->client, &next->request, &next->options, completion, &next->call);
        if (status != HF_OK) { /* The group has accepted it, so it must still complete. */
            pthread_mutex_unlock(&home->lock);
            hf_fail_unstarted(home->client, &next->request, status, completion);
            pthread_mutex_lock(&home->lock);
        } else if (next->cancelled) {
            hf_cancel(home->client, next->call);
        }
    }
    const bool open = !home->closed || home->tickets.count > 0;
    pthread_mutex_unlock(&home->lock);
    count_finished(home);
    return open;
}

static _Thread_local const shard *own_shard;

static void *run_shard(void *context) {
    shard *const home = context;
    own_shard = home;
    while (empty_inbox(home) && hf_client_process(home->client, -1) == HF_OK) {
    }
    /* The last call may have ended before the client heard of the abort. */
    hf_client_drain(home->client);
    return NULL;
}

/* Signals are for the caller's threads. But a fault that is blocked skips the program's handler. */
static void block_signals(sigset_t *before) {
    static const int faults[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS, SIGTRAP};
    sigset_t blocked;
    sigfillset(&blocked);
    for (size_t index = 0; index < sizeof faults / sizeof faults[0]; index++) {
        sigdelset(&blocked, faults[index]);
    }
    pthread_sigmask(SIG_SETMASK, &blocked, before);
}

static hf_status open_shards(hf_group *group, unsigned threads, const hf_client_options *options,
                             hf_group_setup *setup, void *context) {
    for (shard *home = group->shards; home < group->shards + threads; home++) {
        hf_status status = hf_client_new(&home->client, options);
        if (status != HF_OK) {
            return status;
        }
        home->group = group;
        pthread_mutex_init(&home->lock, NULL);
        hf_list_init(&home->inbox);
        hf_client_join(home->client, &group->quota, threads);
        group->count++;
        status = setup != NULL ? setup(context, home->client) : HF_OK;
        if (status != HF_OK) {
            return status;
        }
    }
    sigset_t before;
    block_signals(&before);
    for (shard *home = group->shards;
         group->running < threads && pthread_create(&home->thread, NULL, run_shard, home) == 0;
         home++) {
        group->running++;
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return group->running == threads ? HF_OK : HF_NO_RESOURCES;
}

hf_status hf_group_new(hf_group **group, unsigned threads, const hf_client_options *options,
                       hf_group_setup *setup, void *context) {
    if (threads == 0 || threads > HF_MAX_THREADS) {
        return HF_BAD_OPTION;
    }
    hf_group *const made = hf_allocate(sizeof *made);
    if (made == NULL) {
        return HF_NO_RESOURCES;
    }
    pthread_mutex_init(&made->quota.lock, NULL);
    pthread_mutex_init(&made->rest_lock, NULL);
    pthread_cond_init(&made->at_rest, NULL);
    const hf_status status = open_shards(made, threads, options, setup, context);
    if (status != HF_OK) {
        hf_group_free(made);
        return status;
    }
    *group = made;
    return HF_OK;
}

void hf_group_abort(hf_group *group) {
    for (shard *home = group->shards; home < group->shards + group->count; home++) {
        pthread_mutex_lock(&home->lock);
        home->closed = true;
        pthread_mutex_unlock(&home->lock);
        hf_client_abort(home->client);
    }
}

void hf_group_free(hf_group *group) {
    if (group == NULL) {
        return;
    }
    hf_group_abort(group);
    for (unsigned index = 0; index < group->running; index++) {
        pthread_join(group->shards[index].thread, NULL);
    }
    for (shard *home = group->shards; home < group->shards + group->count; home++) {
        hf_client_free(home->client);
        hf_table_free(&home->tickets);
        pthread_mutex_destroy(&home->lock);
    }
    pthread_cond_destroy(&group->at_rest);
    pthread_mutex_destroy(&group->rest_lock);
    pthread_mutex_destroy(&group->quota.lock);
    hf_deallocate(group);
}

hf_status hf_group_submit(hf_group *group, const hf_request *request,
                          const hf_call_options *options, hf_call *call) {
    /* By host, so that its origins also share one client's DNS cache. */
    const uint64_t index = hf_hash(0, hf_string(hf_request_host(request))) % group->count;
    shard *const home = &group->shards[index];
    hf_call_options read;
    if (hf_read_call_options(home->client, options, &read) != HF_OK || read.on_done == NULL) {
        return HF_BAD_OPTION;
    }
    pthread_mutex_lock(&home->lock);
    const hf_call handle = ++home->issued * HF_MAX_THREADS + index;
    ticket *const made =
        home->closed ? NULL : hf_table_add(&home->tickets, key_of(&handle), sizeof *made);
    const hf_status refusal = home->closed ? HF_CLOSED : HF_NO_RESOURCES;
    const bool asleep = hf_list_is_empty(&home->inbox) && own_shard != home;
    if (made != NULL) {
        made->home = home;
        made->handle = handle;
        made->request.message = hf_message_share(request->message);
        made->options = read;
        hf_link_before(&home->inbox, &made->link);
        atomic_fetch_add(&group->outstanding, 1);
        if (call != NULL) {
            *call = handle;
        }
    }
    pthread_mutex_unlock(&home->lock);
    if (made != NULL && asleep) {
        hf_client_wake(home->client);
    }
    return made != NULL ? HF_OK : refusal;
}

/* Returns the client's handle for a group's, or 0 if there is none yet or any more. */
static hf_call look_up(hf_group *group, hf_call handle, bool cancel, bool *exists) {
    shard *const home = &group->shards[handle % HF_MAX_THREADS];
    *exists = false;
    if (home->client == NULL) {
        return 0;
    }
    pthread_mutex_lock(&home->lock);
    ticket *const found = (ticket *)hf_table_find(&home->tickets, key_of(&handle));
    const hf_call call = found != NULL ? found->call : 0;
    if (found != NULL) {
        found->cancelled |= cancel;
        *exists = true;
    }
    pthread_mutex_unlock(&home->lock);
    return call;
}

static hf_client *client_of(const hf_group *group, hf_call handle) {
    return group->shards[handle % HF_MAX_THREADS].client;
}

void hf_group_cancel(hf_group *group, hf_call call) {
    bool exists = false;
    const hf_call own = look_up(group, call, true, &exists);
    if (own != 0) {
        hf_cancel(client_of(group, call), own);
    }
}

void hf_group_resume(hf_group *group, hf_call call) {
    bool exists = false;
    const hf_call own = look_up(group, call, false, &exists);
    if (own != 0) {
        hf_resume(client_of(group, call), own);
    }
}

bool hf_group_progress(hf_group *group, hf_call call, hf_progress *progress) {
    bool exists = false;
    const hf_call own = look_up(group, call, false, &exists);
    if (own != 0) {
        return hf_call_progress(client_of(group, call), own, progress);
    }
    if (exists) {
        *progress = (hf_progress){.phase = HF_CALL_QUEUED};
    }
    return exists;
}

void hf_group_cancel_token(hf_group *group, hf_token *token) {
    hf_cancel_token(group->shards[0].client, token);
    /* The token is not touched again: its last call may complete, and free it, at any moment. */
    for (unsigned index = 1; index < group->count; index++) {
        hf_recheck_calls(group->shards[index].client);
    }
}

hf_status hf_group_wait(hf_group *group) {
    if (own_shard != NULL && own_shard->group == group) {
        return HF_MISUSE;
    }
    pthread_mutex_lock(&group->rest_lock);
    while (atomic_load(&group->outstanding) > 0) {
        pthread_cond_wait(&group->at_rest, &group->rest_lock);
    }
    pthread_mutex_unlock(&group->rest_lock);
    return HF_OK;
}

void hf_group_statistics(const hf_group *group, hf_statistics *statistics, size_t size) {
    const hf_client *clients[HF_MAX_THREADS];
    for (unsigned index = 0; index < group->count; index++) {
        clients[index] = group->shards[index].client;
    }
    hf_sum_statistics(clients, group->count, statistics, size);
}
