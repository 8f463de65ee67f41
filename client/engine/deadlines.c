/* A call's deadlines. Progress only moves a number: the timer fires early, and is then set again.
 */
#include "client/engine/engine.h"

#include <inttypes.h>

static uint64_t stage_deadline(const hf_call_state *call) {
    if (call->stage == HF_STAGE_WAITING) {
        return hf_deadline(call->stage_since, call->client->options.acquire_timeout_ms);
    }
    if (call->stage != HF_STAGE_EXCHANGING) {
        return HF_NEVER; /* A dial has deadlines of its own. */
    }
    if (call->drain_until != 0) {
        return call->drain_until;
    }
    return call->body_paused || call->producer_paused
               ? HF_NEVER
               : hf_deadline(call->stage_since, call->options.stall_timeout_ms);
}

void hf_enforce_deadlines(hf_call_state *call) {
    hf_client *const client = call->client;
    const uint64_t total = hf_total_deadline(call);
    const uint64_t stage = stage_deadline(call);
    const char *const phase = hf_call_phase_name(call->reply.progress.phase);

    if (client->now < hf_least(total, stage)) {
        const uint64_t start =
            call->chain.not_before > client->now ? call->chain.not_before : HF_NEVER;
        hf_schedule_by(&client->tasks, &call->task, hf_least(start, hf_least(total, stage)));
        return;
    }
    if (client->now >= total) {
        hf_call_fail(call, (hf_failure){.kind = HF_ERROR_TIMEOUT_TOTAL},
                     "not done after %" PRIu32 " ms, while %s", call->options.total_timeout_ms,
                     phase);
    } else if (call->stage == HF_STAGE_WAITING) {
        const char *const cause = call->origin->dial_failure;
        hf_call_fail(call, (hf_failure){.kind = HF_ERROR_TIMEOUT_ACQUIRE},
                     "no connection was free within %" PRIu32 " ms%s%s",
                     client->options.acquire_timeout_ms, cause ? "; the last dial failed: " : "",
                     cause ? cause : "");
    } else {
        hf_call_fail(call, (hf_failure){.kind = HF_ERROR_TIMEOUT_STALL},
                     "no progress for %" PRIu32 " ms, while %s", call->options.stall_timeout_ms,
                     phase);
    }
}
