/* A call that takes more than one exchange: redirects and retries. client/decide/ makes the
 * decisions; this keeps the chain's state. */
#include "client/decide/redirect.h"
#include "client/decide/retry.h"
#include "client/engine/private.h"

struct hf_hop {
    hf_request request; /* The chain's next request, and what the hook adds for this hop alone. */
    uint32_t delay_ms;
};

const hf_request *hf_hop_request(const hf_hop *hop) {
    return &hop->request;
}

hf_status hf_hop_add_field(hf_hop *hop, hf_span name, hf_span value) {
    return hf_request_add_field(&hop->request, name, value);
}

void hf_hop_delay(hf_hop *hop, uint32_t milliseconds) {
    hop->delay_ms = milliseconds;
}

/* Returns false if memory is short. */
static bool plan_redirect(hf_call_state *call) {
    hf_chain *const chain = &call->chain;
    hf_message *next = NULL;
    if (hf_plan_redirect(chain->base != NULL ? chain->base : call->request.message, &call->reply,
                         &call->options, &call->reply.unfollowed, &next) != HF_OK) {
        return false;
    }
    if (next == NULL) {
        return true;
    }
    hf_hop hop = {.request = {hf_message_share(next)}};
    const hf_hop_choice choice =
        call->options.on_redirect != NULL
            ? call->options.on_redirect(call->options.context, &call->reply, &hop)
            : HF_HOP_FOLLOW;
    if (choice == HF_HOP_STOP || hf_call_is_cancelled(call)) {
        hf_message_release(hop.request.message);
        hf_message_release(next);
        call->reply.unfollowed = HF_UNFOLLOWED_STOPPED;
        return true;
    }
    hf_message_release(chain->base);
    chain->base = next;
    chain->next = hop.request.message;
    chain->held = choice != HF_HOP_FOLLOW;
    chain->not_before = hf_deadline(hf_read_clock(&call->client->loop), hop.delay_ms);
    chain->paused_at = choice == HF_HOP_PAUSE ? call->client->loop.now : 0;
    return true;
}

/* A retry that could not start before the total deadline would only hide the real outcome. */
static void plan_retry(hf_call_state *call, uint32_t retry_after_seconds) {
    hf_message *const message = call->request.message;
    if (call->reply.retries >= call->options.max_retries || !hf_message_is_idempotent(message) ||
        !hf_message_is_replayable(message)) {
        return;
    }
    const uint64_t delay_ms = hf_retry_delay_ms(
        &call->options, call->reply.retries, retry_after_seconds, hf_random(&call->client->loop));
    const uint64_t start = call->client->loop.now + delay_ms * HF_MILLISECOND;
    if (start < hf_total_deadline(call)) {
        call->chain.next = hf_message_share(message);
        call->chain.not_before = start;
    }
}

bool hf_plan_from_head(hf_call_state *call) {
    hf_world *const world = call->client->loop.world;
    if (hf_is_transient_status(call->reply.status)) {
        plan_retry(call, hf_retry_after(&call->reply.head, world->unix_time(world)));
    }
    return !hf_is_redirect(call->reply.status) || plan_redirect(call);
}

void hf_plan_from_failure(hf_call_state *call, const hf_failure *failure) {
    if (hf_is_transient_error(failure->kind, failure->name_not_found)) {
        plan_retry(call, 0);
    }
}

void hf_chain_advance(hf_call_state *call) {
    hf_message *const previous = call->request.message;
    hf_message *const next = call->chain.next;
    if (next == previous) {
        call->reply.retries++;
    } else {
        call->reply.redirects++;
    }
    if (!hf_same_endpoint(&previous->url->endpoint, &next->url->endpoint)) {
        call->options.identity = 0;
    }
    call->request.message = next;
    call->chain.next = NULL;
    if (call->chain.first == NULL) {
        call->chain.first = previous;
    } else {
        hf_message_release(previous);
    }
}

void hf_chain_free(hf_chain *chain) {
    hf_message_release(chain->first);
    hf_message_release(chain->base);
    hf_message_release(chain->next);
}
