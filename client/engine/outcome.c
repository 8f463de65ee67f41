/* How an attempt ends: in success, in failure, at a deadline, or in another attempt. */
#include "client/engine/private.h"

#include <inttypes.h>
#include <stdio.h>

static void let_go(hf_call_state *call, bool reusable) {
    reusable |= call->stage == HF_STAGE_CONNECTED; /* It is unused. */
    call->stage = HF_STAGE_STARTING;
    hf_dial_free(call->dial);
    call->dial = NULL;
    if (call->exchange != NULL) {
        hf_exchange_free(call->exchange);
        call->exchange = NULL;
    }
    hf_pool_release(&call->claim, reusable);
    call->claim.goes_first = false;
    hf_schedule(&call->client->loop.tasks, &call->task);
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

/* It has had its wait, and gets a new connection, so this happens once. */
void hf_call_restart(hf_call_state *call) {
    HF_COUNT(&call->client->loop, stale_retries, 1);
    let_go(call, false);
    forget_response(call);
    call->claim.goes_first = true;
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

/* Whether a failure only ends this attempt, as its answer has come or another try may follow. */
static bool gets_over(hf_call_state *call, const hf_failure *failure) {
    const hf_exchange_result *const result =
        call->exchange != NULL ? hf_exchange_result_of(call->exchange) : &(hf_exchange_result){0};
    if (result->answered) {
        return failure->kind != HF_ERROR_CANCELLED;
    }
    if (call->chain.next != NULL || result->no_more_tries) {
        return false;
    }
    hf_plan_from_failure(call, failure);
    return call->chain.next != NULL;
}

void hf_call_fail(hf_call_state *call, hf_failure failure, const char *cause) {
    if (gets_over(call, &failure)) {
        hf_call_succeed(call, false);
        return;
    }
    const hf_span authority = call->request.message->url->authority;
    char message[HF_MESSAGE_SIZE]; /* The cause may be in the call's own. */
    snprintf(message, sizeof message, "%.*s: %s", (int)authority.size, authority.bytes, cause);
    call->reply.error = failure.kind;
    call->reply.message = memcpy(call->storage.message, message, strlen(message) + 1);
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

/* A dial keeps its own deadlines. */
static uint64_t stage_deadline(const hf_call_state *call) {
    if (call->stage == HF_STAGE_WAITING) {
        return hf_deadline(call->claim.waiting_since,
                           call->client->loop.options.acquire_timeout_ms);
    }
    return call->stage == HF_STAGE_EXCHANGING ? hf_exchange_deadline(call->exchange) : HF_NEVER;
}

/* Progress only moves a number: the timer fires early, and is then set again. */
void hf_enforce_deadlines(hf_call_state *call) {
    hf_loop *const loop = &call->client->loop;
    const uint64_t total = hf_total_deadline(call);
    const uint64_t first = hf_least(total, stage_deadline(call));
    if (loop->now < first) {
        const uint64_t start =
            call->chain.not_before > loop->now ? call->chain.not_before : HF_NEVER;
        hf_schedule_by(&loop->tasks, &call->task, hf_least(start, first));
        return;
    }
    const char *const phase = hf_call_phase_name(call->reply.progress.phase);
    char cause[HF_MESSAGE_SIZE];
    hf_failure failure = {.kind = HF_ERROR_TIMEOUT_STALL};
    if (loop->now >= total) {
        failure.kind = HF_ERROR_TIMEOUT_TOTAL;
        snprintf(cause, sizeof cause, "not done after %" PRIu32 " ms, while %s",
                 call->options.total_timeout_ms, phase);
    } else if (call->stage == HF_STAGE_WAITING) {
        const char *const last = hf_pool_last_failure(&call->claim);
        failure.kind = HF_ERROR_TIMEOUT_ACQUIRE;
        snprintf(cause, sizeof cause, "no connection was free within %" PRIu32 " ms%s%s",
                 loop->options.acquire_timeout_ms, *last != '\0' ? "; the last dial failed: " : "",
                 last);
    } else {
        snprintf(cause, sizeof cause, "no progress for %" PRIu32 " ms, while %s",
                 call->options.stall_timeout_ms, phase);
    }
    hf_call_fail(call, failure, cause);
}
