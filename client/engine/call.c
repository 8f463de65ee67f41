/* A call's life, from hf_submit to its one completion. */
#include "client/engine/private.h"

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

static void complete(hf_call_state *call) {
    hf_client *const client = call->client;
    hf_reply *const reply = &call->reply;
    reply->progress.done_ns = hf_time_since(&client->loop, call->submitted_at);
    if (reply->error == HF_ERROR_NONE) {
        reply->progress.phase = HF_CALL_DONE;
        reply->body = hf_buffer_span(&call->storage.body);
        HF_COUNT(&client->loop, calls_succeeded, 1);
    } else {
        HF_COUNT(&client->loop, calls_failed, 1);
    }
    HF_COUNT(&client->loop, calls_active, -1);
    hf_unschedule(&client->loop.tasks, &call->task);
    hf_slot_give_back(&client->slots, call->slot);

    call->completion.on_done(call->completion.context, reply);
    hf_message_release(call->request.message);
    hf_chain_free(&call->chain);
    put_away(client, call);
}

static void begin_exchange(hf_call_state *call) {
    const hf_route *const route = call->claim.route;
    call->exchange = hf_exchange_new(
        call->client->exchanges,
        &(hf_exchange_order){&call->task, call->claim.socket, call->request.message,
                             route->endpoint.secure ? NULL : route->proxy, &call->options,
                             call->slot, &call->reply, &call->storage, call->submitted_at});
    if (call->exchange == NULL) {
        hf_call_out_of_memory(call);
        return;
    }
    call->stage = HF_STAGE_EXCHANGING;
    hf_unlink(&call->task.ready); /* The pool's answer is heard. */
}

static void consider_head(hf_call_state *call) {
    if (!hf_plan_from_head(call)) {
        hf_call_out_of_memory(call);
    } else if (call->reply.unfollowed == HF_UNFOLLOWED_STOPPED && hf_call_is_cancelled(call)) {
        hf_call_cancel(call);
    } else {
        hf_exchange_take_body(call->exchange, call->chain.next == NULL);
    }
}

static void hand_over_stream(hf_call_state *call, hf_span early) {
    call->reply.stream = hf_stream_new(call->client, &call->claim, early);
    if (call->reply.stream != NULL) {
        hf_call_succeed(call, false);
    } else {
        hf_call_out_of_memory(call);
    }
}

static void advance_exchange(hf_call_state *call) {
    const hf_exchange_result *const result = hf_exchange_result_of(call->exchange);
    hf_exchange_advance(call->exchange);
    if (result->state == HF_EXCHANGE_HEAD) {
        consider_head(call);
    }
    if (call->stage != HF_STAGE_EXCHANGING) {
        return;
    }
    if (result->state == HF_EXCHANGE_DONE) {
        hf_call_succeed(call, result->reusable);
    } else if (result->state == HF_EXCHANGE_SWITCHED) {
        hand_over_stream(call, result->early);
    } else if (result->state == HF_EXCHANGE_STALE) {
        hf_call_restart(call);
    } else if (result->state == HF_EXCHANGE_FAILED) {
        hf_call_fail(call, result->failure, call->storage.message);
    }
}

/* Each step may lead straight to the next, but a new attempt or dial waits for other tasks. */
static void run_call(hf_task *task) {
    hf_call_state *const call = HF_OWNER(task, hf_call_state, task);
    const hf_stage first = call->stage;
    if (first == HF_STAGE_WAITING) {
        hf_call_hear_pool(call);
    }
    if (call->stage != HF_STAGE_FINISHED && hf_call_is_cancelled(call)) {
        hf_call_cancel(call);
    }
    /* A call that is out of time starts nothing, and the total wins a tie with a dial's deadline.
     */
    if (call->stage == HF_STAGE_STARTING || call->stage == HF_STAGE_DIALLING) {
        hf_enforce_deadlines(call);
    }
    if (call->stage == first && first == HF_STAGE_DIALLING) {
        hf_call_dial(call);
    } else if (call->stage == first && first == HF_STAGE_STARTING && !call->chain.held &&
               call->client->loop.now >= call->chain.not_before) {
        hf_call_claim(call);
    }
    if (call->stage == HF_STAGE_CONNECTED) {
        hf_enforce_deadlines(call);
    }
    if (call->stage == HF_STAGE_CONNECTED) {
        begin_exchange(call);
    }
    if (call->stage == HF_STAGE_EXCHANGING) {
        advance_exchange(call);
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

hf_status hf_start_call(hf_client *client, const hf_request *request,
                        const hf_call_options *options, hf_completion completion, hf_call *call) {
    if (client->draining || atomic_load(&client->loop.aborted)) {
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
    made->submitted_at = hf_read_clock(&client->loop);
    made->reply = hf_empty_reply(made->reply.call, message->url->text);
    if (call != NULL) {
        *call = made->reply.call;
    }
    made->reply.call = completion.alias != 0 ? completion.alias : made->reply.call;
    HF_COUNT(&client->loop, calls_active, 1);
    hf_schedule(&client->loop.tasks, &made->task);
    hf_announce_work(&client->loop);
    return HF_OK;
}

hf_status hf_submit(hf_client *client, const hf_request *request, const hf_call_options *options,
                    hf_call *call) {
    hf_call_options read;
    if (hf_read_call_options(client, options, &read) != HF_OK || read.on_done == NULL) {
        return HF_BAD_OPTION;
    }
    return hf_start_call(client, request, &read, (hf_completion){read.on_done, read.context, 0},
                         call);
}

void hf_fail_unstarted(hf_client *client, const hf_request *request, hf_status status,
                       hf_completion completion) {
    const hf_url *const url = request->message->url;
    char message[HF_MESSAGE_SIZE];
    snprintf(message, sizeof message, "%.*s: %s", (int)url->authority.size, url->authority.bytes,
             status == HF_CLOSED ? "cancelled" : hf_status_message(status));
    hf_reply reply = hf_empty_reply(completion.alias, url->text);
    reply.error = status == HF_BODY_USED ? HF_ERROR_INVALID_REQUEST : HF_ERROR_RESOURCES;
    reply.error = status == HF_CLOSED ? HF_ERROR_CANCELLED : reply.error;
    reply.message = message;
    HF_COUNT(&client->loop, calls_failed, 1);
    completion.on_done(completion.context, &reply);
}

void hf_call_resume(hf_call_state *call) {
    call->chain.held = false;
    if (call->chain.paused_at != 0) {
        call->chain.paused_for += hf_read_clock(&call->client->loop) - call->chain.paused_at;
        call->chain.paused_at = 0;
    }
    if (call->exchange != NULL) {
        hf_exchange_resume(call->exchange);
    }
}
