/* A call's life, from hf_submit to its one completion. */
#include "client/engine/engine.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

void hf_call_free(void *spare) {
    hf_call_state *const call = spare;
    hf_buffer_free(&call->storage.head);
    hf_buffer_free(&call->storage.trailers);
    hf_buffer_free(&call->storage.body);
    hf_deallocate(call);
}

static void put_away(hf_client *client, hf_call_state *call) {
    memset(call, 0, offsetof(hf_call_state, storage));
    hf_buffer_clear(&call->storage.head);
    hf_buffer_clear(&call->storage.trailers);
    hf_buffer_clear(&call->storage.body);
    if (!hf_spares_keep(&client->spare_calls, call)) {
        hf_call_free(call);
    }
}

bool hf_call_is_cancelled(const hf_call_state *call) {
    const hf_token *const token = call->options.token;
    return hf_slot_is_cancelled(call->slot) || atomic_load(&call->client->aborted) ||
           (token != NULL && __atomic_load_n(&token->private_state, __ATOMIC_SEQ_CST) != 0);
}

static void complete(hf_call_state *call) {
    hf_client *const client = call->client;
    hf_reply *const reply = &call->reply;
    reply->progress.done_ns = hf_call_age(call);
    if (reply->error == HF_ERROR_NONE) {
        reply->progress.phase = HF_CALL_DONE;
        reply->body = hf_buffer_span(&call->storage.body);
        HF_COUNT(client, calls_succeeded, 1);
    } else {
        HF_COUNT(client, calls_failed, 1);
    }
    HF_COUNT(client, calls_active, -1);
    hf_unschedule(&client->tasks, &call->task);
    hf_slot_give_back(&client->slots, call->slot);

    call->completion.on_done(call->completion.context, reply);
    hf_message_release(call->request.message);
    hf_chain_free(&call->chain);
    put_away(client, call);
}

/* Each step may lead straight to the next. */
static void run_call(hf_task *task) {
    hf_call_state *const call = HF_OWNER(task, hf_call_state, task);
    if (call->stage != HF_STAGE_FINISHED && hf_call_is_cancelled(call)) {
        hf_call_cancel(call);
    }
    if (call->stage == HF_STAGE_STARTING || call->stage == HF_STAGE_CONNECTED) {
        hf_enforce_deadlines(call); /* A call that is out of time sends nothing. */
    }
    if (call->stage == HF_STAGE_STARTING && !hf_chain_is_waiting(call)) {
        hf_pool_acquire(call);
    }
    if (call->stage == HF_STAGE_CONNECTED) {
        hf_unlink(&task->ready);
        hf_exchange_begin(call);
    }
    if (call->stage == HF_STAGE_EXCHANGING) {
        hf_exchange_advance(call);
    }
    if (call->stage != HF_STAGE_FINISHED) {
        hf_enforce_deadlines(call);
    }
    if (call->stage == HF_STAGE_FINISHED) {
        complete(call);
    } else {
        hf_slot_publish(call->slot, &call->reply.progress);
    }
}

static void forget_response(hf_call_state *call) {
    const hf_reply old = call->reply;
    call->reply = hf_empty_reply(old.call, call->request.message->url->text);
    call->reply.redirects = old.redirects;
    call->reply.retries = old.retries;
    call->reply.progress.wire_bytes_sent = old.progress.wire_bytes_sent;
    call->reply.progress.wire_bytes_received = old.progress.wire_bytes_received;
    hf_buffer_clear(&call->storage.body);
}

hf_status hf_submit_settled(hf_client *client, const hf_request *request,
                            const hf_call_options *options, hf_completion completion,
                            hf_call *call) {
    if (client->draining || atomic_load(&client->aborted)) {
        return HF_CLOSED;
    }
    hf_call_state *const spare = hf_spares_take(&client->spare_calls);
    hf_call_state *const made = spare != NULL ? spare : hf_allocate(sizeof *made);
    if (made == NULL) {
        return HF_NO_RESOURCES;
    }
    hf_message *const message = request->message;
    made->slot = hf_slot_take(&client->slots, made, &made->reply.call);
    hf_status status = made->slot != NULL ? HF_OK : HF_NO_RESOURCES;
    if (status == HF_OK && !hf_message_is_replayable(message) &&
        atomic_exchange(&message->body->submitted, true)) {
        hf_slot_give_back(&client->slots, made->slot);
        status = HF_BODY_USED;
    }
    if (status != HF_OK) {
        put_away(client, made);
        return status;
    }

    made->task.run = run_call;
    made->client = client;
    made->options = *options;
    made->completion = completion;
    made->request.message = hf_message_share(message);
    made->submitted_at = hf_read_clock(client);
    forget_response(made);
    if (call != NULL) {
        *call = made->reply.call;
    }
    made->reply.call = completion.alias != 0 ? completion.alias : made->reply.call;
    HF_COUNT(client, calls_active, 1);
    hf_schedule(&client->tasks, &made->task);
    hf_client_has_work(client);
    return HF_OK;
}

hf_status hf_submit(hf_client *client, const hf_request *request, const hf_call_options *options,
                    hf_call *call) {
    hf_call_options settled;
    if (hf_read_call_options(client, options, &settled) != HF_OK || settled.on_done == NULL) {
        return HF_BAD_OPTION;
    }
    return hf_submit_settled(client, request, &settled,
                             (hf_completion){settled.on_done, settled.context, 0}, call);
}

void hf_call_attach(hf_call_state *call, hf_connection *connection, bool reused) {
    call->stage = HF_STAGE_CONNECTED;
    call->connection = connection;
    call->reply.progress.reused = reused;
    call->chain.touched_public |= connection->is_public;
    connection->socket->task = &call->task;
    HF_COUNT(call->client, connections_reused, reused);
    hf_schedule(&call->client->tasks, &call->task);
}

static void let_go(hf_call_state *call, bool reusable) {
    const hf_stage stage = call->stage;
    call->stage = HF_STAGE_STARTING;
    if (stage == HF_STAGE_WAITING) {
        hf_pool_stop_waiting(call);
    } else if (stage == HF_STAGE_DIALLING) {
        hf_dial_abandon(call->dial);
    } else if (stage == HF_STAGE_CONNECTED) {
        hf_pool_release(call->connection, true);
    } else if (stage == HF_STAGE_EXCHANGING) {
        hf_exchange_release(call->client, call->exchange);
        hf_pool_release(call->connection, reusable);
    }
    call->drain_until = 0;
    call->body_paused = call->producer_paused = call->answered = false;
    hf_schedule(&call->client->tasks, &call->task);
}

void hf_call_restart(hf_call_state *call) {
    let_go(call, false);
    forget_response(call);
}

void hf_call_succeed(hf_call_state *call, bool reusable) {
    let_go(call, reusable);
    if (call->chain.next != NULL) {
        hf_chain_advance(call);
        forget_response(call);
    } else {
        call->stage = HF_STAGE_FINISHED;
    }
}

const char *hf_failure_text(const hf_failure *failure) {
    return failure->text != NULL ? failure->text : strerror(failure->system_error);
}

void hf_call_fail(hf_call_state *call, hf_failure failure, const char *format, ...) {
    if (call->answered
            ? failure.kind != HF_ERROR_CANCELLED
            : call->chain.next == NULL && hf_chain_goes_on_from_failure(call, &failure)) {
        hf_call_succeed(call, false);
        return;
    }
    const hf_span authority = call->request.message->url->authority;
    char *const message = call->storage.message;
    const int used =
        snprintf(message, HF_MESSAGE_SIZE, "%.*s: ", (int)authority.size, authority.bytes);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message + used, HF_MESSAGE_SIZE - (size_t)used, format, arguments);
    va_end(arguments);

    call->reply.error = failure.kind;
    call->reply.message = message;
    call->reply.system_error = failure.system_error;
    call->reply.name_not_found = failure.name_not_found;
    let_go(call, false);
    call->stage = HF_STAGE_FINISHED;
}

void hf_call_cancel(hf_call_state *call) {
    hf_call_fail(call, (hf_failure){.kind = HF_ERROR_CANCELLED}, "cancelled");
}

void hf_call_out_of_memory(hf_call_state *call) {
    hf_call_fail(call, HF_NO_MEMORY, "out of memory");
}

void hf_call_resume(hf_call_state *call) {
    call->chain.held = false;
    if (call->chain.paused_at != 0) {
        call->chain.paused_for += hf_read_clock(call->client) - call->chain.paused_at;
        call->chain.paused_at = 0;
    }
    if (call->body_paused || call->producer_paused) {
        call->body_paused = call->producer_paused = false;
        call->stage_since = hf_read_clock(call->client);
    }
}
