/* Getting a connection, for a call or for an origin that is kept open: a claim on the pool, and a
 * dial if the pool gives only a slot. */
#include "client/decide/policy.h"
#include "client/engine/private.h"

/* Once the dial has connected or failed, it is freed, and the claim says so. */
static hf_dial_state advance_dial(hf_client *client, hf_dial **dial, hf_claim *claim) {
    /* A refill would only trade one idle connection for another at every sweep. */
    const hf_dial_result result = hf_dial_advance(
        *dial, !claim->is_refill && HF_COUNT_OF(&client->loop, connections_idle) > 0);
    if (result.state == HF_DIAL_NEEDS_DESCRIPTOR) {
        hf_schedule(&client->loop.tasks, claim->task);
        hf_pool_close_oldest_idle(client->pool);
    } else if (result.state >= HF_DIAL_CONNECTED) {
        hf_dial_free(*dial);
        *dial = NULL;
        if (result.state == HF_DIAL_CONNECTED) {
            hf_pool_dial_succeeded(claim, result.socket, result.is_public);
        } else {
            hf_pool_dial_failed(claim, result.failure);
        }
    }
    return result.state;
}

void hf_call_hear_pool(hf_call_state *call) {
    const hf_claim *const claim = &call->claim;
    if (claim->state == HF_CLAIM_CONNECTION) {
        call->stage = HF_STAGE_CONNECTED;
        call->reply.progress.reused = claim->reused;
        call->chain.touched_public |= claim->is_public;
    } else if (claim->state == HF_CLAIM_FAILED) {
        hf_call_fail(call, claim->failure, claim->cause);
    } else if (claim->state == HF_CLAIM_SLOT && call->dial == NULL) {
        call->stage = HF_STAGE_DIALLING;
        call->dial = hf_dial_new(&call->client->loop, call->client->names,
                                 &(hf_dial_order){&call->task, claim->cause, claim->route,
                                                  &call->reply.progress, call->submitted_at,
                                                  claim->public_only,
                                                  .fresh_look_up = call->options.fresh_look_up,
                                                  .look_up_only = call->options.look_up_only});
        if (call->dial == NULL) {
            hf_call_out_of_memory(call);
        }
    }
}

void hf_call_dial(hf_call_state *call) {
    if (advance_dial(call->client, &call->dial, &call->claim) == HF_DIAL_RESOLVED) {
        hf_call_succeed(call, false);
    }
    hf_call_hear_pool(call);
}

void hf_call_claim(hf_call_state *call) {
    const hf_call_options *const options = &call->options;
    const hf_route route =
        hf_route_to(call->client, &call->request.message->url->endpoint, options);
    hf_claim *const claim = &call->claim;
    claim->task = &call->task;
    claim->cause = call->storage.message;
    claim->needs_slot = claim->goes_first || options->look_up_only;
    claim->public_only =
        options->public_only || (call->chain.touched_public && !options->allow_public_to_private);

    /* A proxy resolves the name, out of our sight. Only what the URL itself says can be judged. */
    if (route.proxy != NULL && claim->public_only &&
        (options->public_only || !hf_endpoint_may_be_public(&route.endpoint))) {
        hf_call_fail(
            call, (hf_failure){.kind = HF_ERROR_POLICY},
            options->public_only
                ? "only public addresses are allowed, which cannot be checked through a proxy"
                : "a redirect from a public host may not lead to this one");
    } else if (hf_pool_claim(call->client->pool, &route, claim)) {
        call->stage = HF_STAGE_WAITING;
        call->reply.progress.phase = HF_CALL_ACQUIRING;
        hf_call_hear_pool(call);
    } else {
        hf_call_out_of_memory(call);
    }
}

static void end_refill(hf_refill_dial *refill) {
    hf_dial_free(refill->dial);
    hf_pool_release(&refill->claim, true);
    hf_unschedule(&refill->client->loop.tasks, &refill->task);
    hf_unlink(&refill->link);
    hf_deallocate(refill);
}

static void run_refill(hf_task *task) {
    hf_refill_dial *const refill = HF_OWNER(task, hf_refill_dial, task);
    if (advance_dial(refill->client, &refill->dial, &refill->claim) != HF_DIAL_GOING) {
        end_refill(refill);
    }
}

hf_claim *hf_start_refill(hf_loop *loop, const hf_route *route, bool public_only) {
    hf_refill_dial *const refill = hf_allocate(sizeof *refill);
    if (refill == NULL) {
        return NULL;
    }
    refill->task.run = run_refill;
    refill->client = HF_OWNER(loop, hf_client, loop);
    refill->claim = (hf_claim){.task = &refill->task, .cause = refill->cause};
    refill->dial = hf_dial_new(loop, refill->client->names,
                               &(hf_dial_order){&refill->task, refill->cause, route,
                                                &refill->progress, .public_only = public_only});
    if (refill->dial == NULL) {
        hf_deallocate(refill);
        return NULL;
    }
    hf_link_before(&refill->client->refills, &refill->link);
    return &refill->claim;
}

void hf_abandon_refills(hf_client *client) {
    while (!hf_list_is_empty(&client->refills)) {
        end_refill(HF_OWNER(hf_list_take_first(&client->refills), hf_refill_dial, link));
    }
}

hf_status hf_client_keep_open(hf_client *client, const hf_request *request,
                              const hf_call_options *options, uint32_t count) {
    if (client->draining) {
        return HF_CLOSED;
    }
    hf_call_options read;
    if (hf_read_call_options(client, options, &read) != HF_OK || count >= HF_NONE ||
        count > client->loop.options.max_connections_per_origin ||
        count > client->loop.options.max_connections) {
        return HF_BAD_OPTION;
    }
    const hf_route route = hf_route_to(client, &request->message->url->endpoint, &read);
    if (read.public_only && route.proxy != NULL) {
        return HF_BAD_OPTION;
    }
    if (!hf_pool_keep_open(client->pool, &route, count, read.public_only)) {
        return HF_NO_RESOURCES;
    }
    hf_announce_work(&client->loop);
    return HF_OK;
}
