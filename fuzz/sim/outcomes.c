// How each attempt of a call should end, and what its reply and progress should say.
#include "fuzz/sim/audit.h"

#include <inttypes.h>
#include <stdarg.h>

sim_cause *sim_add_cause(sim_causes *causes, hf_failure failure, const char *format, ...) {
    sim_cause *const cause = &causes->items[causes->count++];
    cause->failure = failure;
    cause->is_final = cause->in_upload = false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause->text, sizeof cause->text, format, arguments);
    va_end(arguments);
    return cause;
}

static uint32_t total_timeout(const sim_call *call) {
    return sim_setting(call->plan.options.total_timeout_ms, sim.options.total_timeout_ms);
}

uint64_t sim_total_deadline(const sim_call *call) {
    return call->paused_at != 0
               ? HF_NEVER
               : sim_later(call->submitted_at + call->paused_for, total_timeout(call));
}

static uint64_t acquire_deadline(const sim_call *call) {
    return sim_later(call->attempt.waiting_since, sim.options.acquire_timeout_ms);
}

static const char *proxy_objection(const sim_call *call) {
    if (!call->is_arriving || sim_proxy_for(&call->hop.url->endpoint, &call->plan.options) == 0) {
        return NULL;
    }
    if (call->plan.options.public_only) {
        return "only public addresses are allowed, which cannot be checked through a proxy";
    }
    return sim_needs_public(call) && !sim_may_be_public(&call->hop.url->endpoint)
               ? "a redirect from a public host may not lead to this one"
               : NULL;
}

static bool has_failed_dial(const sim_call *call) {
    return call->attempt.dial_cause.failure.kind != HF_ERROR_NONE;
}

void sim_start_call_task(sim_call *call) {
    hf_completion *const completion = &call->state->completion;
    if (completion->on_done != sim_on_done) { // hf_fetch returns too late to be judged
        call->fetching = *completion;
        *completion = (hf_completion){sim_on_done, call, 0};
        call->handle = call->state->reply.call;
    }
    if (call->attempt.dial != NULL && call->state->dial == NULL) { // It begins now
        call->attempt.dial->give_up_at = sim_later(sim.now, sim.options.dial_timeout_ms);
    }
    call->is_arriving = call->stage == HF_STAGE_STARTING && !has_failed_dial(call) &&
                        !sim_is_cancelled(call) && sim.now < sim_total_deadline(call) &&
                        !call->held && sim.now >= call->not_before;
    if (call->is_arriving && proxy_objection(call) == NULL) {
        call->attempt.origin =
            sim_origin_for(call->hop.url, &call->plan.options, !call->hop.left_origin);
        sim_join_queue(call);
    }
}

void sim_hear_resume(sim_call *call) {
    sim_attempt *const attempt = &call->attempt;
    if (!call->resumed) {
        return;
    }
    call->paused_for += call->paused_at != 0 ? sim.now - call->paused_at : 0;
    call->paused_at = 0;
    if (attempt->body_paused || attempt->producer_paused) {
        attempt->moved_at = sim.now;
        attempt->unrested = true;
    }
    call->resumed = call->held = attempt->body_paused = attempt->producer_paused = false;
}

static void add_deadlines(const sim_call *call, sim_causes *causes) {
    const sim_attempt *const attempt = &call->attempt;
    const char *const phase = hf_call_phase_name(call->wanted.progress.phase);
    if (attempt->answered) {
        return;
    }
    if (sim.now >= sim_total_deadline(call)) {
        sim_add_cause(causes, (hf_failure){.kind = HF_ERROR_TIMEOUT_TOTAL},
                      "not done after %" PRIu32 " ms, while %s", total_timeout(call), phase);
    } else if (call->stage == HF_STAGE_WAITING && sim.now >= acquire_deadline(call)) {
        const char *const last = attempt->origin->last_failure;
        sim_add_cause(causes, (hf_failure){.kind = HF_ERROR_TIMEOUT_ACQUIRE},
                      "no connection was free within %" PRIu32 " ms%s%s",
                      sim.options.acquire_timeout_ms,
                      *last != '\0' ? "; the last dial failed: " : "", last);
    } else if (call->stage == HF_STAGE_EXCHANGING && !attempt->moving && !attempt->body_paused &&
               !attempt->producer_paused &&
               sim.now >= sim_later(attempt->moved_at, sim_stall_timeout(call))) {
        sim_add_cause(causes, (hf_failure){.kind = HF_ERROR_TIMEOUT_STALL},
                      "no progress for %" PRIu32 " ms, while %s", sim_stall_timeout(call), phase);
    }
}

static bool is_pool_full(const sim_call *call) {
    return call->is_arriving && call->stage == HF_STAGE_WAITING &&
           (call->attempt.origin->waiter_count > sim.options.max_waiters_per_origin ||
            sim_audit.statistics.calls_waiting > sim.options.max_waiters);
}

static void add_body_fault(const sim_call *call, sim_causes *causes) {
    const bool fails = call->plan.production == SIM_PRODUCE_FAILURE;
    hf_failure failure = {.kind = fails ? HF_ERROR_IO : HF_ERROR_INVALID_REQUEST,
                          .text = call->body_fault};
    if (sim_has_faulty_file(call) && call->stage >= HF_STAGE_CONNECTED) {
        failure = fails ? (hf_failure){.kind = HF_ERROR_IO, .text = "the file has shrunk"}
                        : (hf_failure){.kind = HF_ERROR_IO, .system_error = EISDIR};
    } else if (call->body_fault == NULL) {
        return;
    }
    sim_add_cause(causes, failure, "cannot read the request's body: %s", sim_failure_text(&failure))
        ->is_final = true;
}

static void find_causes(const sim_call *call, sim_causes *causes) {
    const sim_attempt *const attempt = &call->attempt;
    causes->count = 0;
    if (has_failed_dial(call)) {
        causes->items[causes->count++] = attempt->dial_cause;
        return;
    }
    if (sim_ran_short()) {
        sim_add_cause(causes, (hf_failure){.kind = HF_ERROR_RESOURCES, .system_error = ENOMEM},
                      "out of memory");
    }
    if (sim_is_cancelled(call)) {
        sim_add_cause(causes, (hf_failure){.kind = HF_ERROR_CANCELLED}, "cancelled");
        if (sim_audit.call == call || call->stage == HF_STAGE_DIALLING) {
            return;
        }
    }
    add_deadlines(call, causes);
    add_body_fault(call, causes);
    if (call->stage == HF_STAGE_STARTING && proxy_objection(call) != NULL) {
        sim_add_cause(causes, (hf_failure){.kind = HF_ERROR_POLICY}, "%s", proxy_objection(call));
    } else if (is_pool_full(call)) {
        sim_add_cause(causes, (hf_failure){.kind = HF_ERROR_POOL_FULL},
                      "no connection is free, and no more calls may wait for one");
    } else if (call->stage == HF_STAGE_EXCHANGING) {
        sim_add_exchange_causes(call, causes);
    }
}

static bool is_transient(const sim_cause *cause) {
    const hf_error kind = cause->failure.kind;
    return !cause->is_final &&
           (kind == HF_ERROR_CONNECT || kind == HF_ERROR_TIMEOUT_CONNECT ||
            kind == HF_ERROR_TIMEOUT_STALL || kind == HF_ERROR_TRUNCATED || kind == HF_ERROR_IO ||
            (kind == HF_ERROR_DNS && !cause->failure.name_not_found));
}

static void judge_failure(sim_call *call) {
    const hf_reply *const reply = &call->state->reply;
    const hf_span authority = call->hop.url->authority;
    SIM_REQUIRE("message", strncmp(reply->message, authority.bytes, authority.size) == 0 &&
                               strncmp(reply->message + authority.size, ": ", 2) == 0);
    sim_causes causes;
    find_causes(call, &causes);
    const sim_cause *cause = causes.items;
    while (cause < causes.items + causes.count &&
           strcmp(cause->text, reply->message + authority.size + 2) != 0) {
        cause++;
    }
    if (cause == causes.items + causes.count) {
        sim_fail("cause", reply->message);
    }
    if (is_transient(cause)) {
        sim_check_retry(call, false, sim.seen, 0);
    }
    hf_reply *const wanted = &call->wanted;
    wanted->error = cause->failure.kind;
    wanted->system_error = cause->failure.system_error;
    wanted->name_not_found = cause->failure.name_not_found;
    if (wanted->error == HF_ERROR_PROTOCOL) {
        wanted->rule = call->attempt.response.parser.refusal.rule;
    }
    // These may strike just before the request begins to be written.
    if (cause->in_upload || (call->stage == HF_STAGE_CONNECTED && cause->is_final)) {
        wanted->progress.phase = HF_CALL_SENDING;
    } else if (call->attempt.dial != NULL && wanted->error == HF_ERROR_RESOURCES) {
        wanted->progress.phase = HF_CALL_ACQUIRING; // There was no room for its dial
    } else if (call->stage == HF_STAGE_CONNECTED && wanted->error == HF_ERROR_RESOURCES) {
        wanted->progress.phase = reply->progress.phase;
    } else if (call->stage == HF_STAGE_EXCHANGING && wanted->error == HF_ERROR_RESOURCES &&
               reply->progress.head_ns == 0) {
        // There may have been no room for the last read, which was then never parsed.
        wanted->status = reply->status != 0 ? call->attempt.response.parser.response.status : 0;
        wanted->minor_version = 0;
        wanted->content_length = HF_NO_LENGTH;
        wanted->progress.head_ns = 0;
        wanted->progress.phase = call->attempt.sent ? HF_CALL_AWAITING : HF_CALL_SENDING;
    }
}

static void judge_retry(sim_call *call) {
    sim_causes causes;
    find_causes(call, &causes);
    bool has_cause = false;
    for (size_t index = 0; index < causes.count; index++) {
        has_cause |= is_transient(&causes.items[index]);
    }
    SIM_REQUIRE("retry-cause", has_cause);
    sim_check_retry(call, true, sim.seen, 0);
}

static void leave_stage(sim_call *call) {
    if (call->stage == HF_STAGE_WAITING) {
        sim_leave_queue(call);
    } else if (call->attempt.dial != NULL) {
        sim_abandon_dial(call->attempt.dial);
    }
    call->attempt.origin = NULL;
    call->is_arriving = false;
}

void sim_forget_attempt(sim_call *call) {
    const hf_reply old = call->wanted;
    sim_free_response(&call->attempt.response);
    call->attempt = (sim_attempt){0};
    call->stage = HF_STAGE_STARTING;
    call->wanted = (hf_reply){.redirects = old.redirects,
                              .retries = old.retries,
                              .content_length = HF_NO_LENGTH,
                              .progress.wire_bytes_sent = old.progress.wire_bytes_sent,
                              .progress.wire_bytes_received = old.progress.wire_bytes_received};
}

static void require_success(const sim_call *call) {
    const sim_attempt *const attempt = &call->attempt;
    SIM_REQUIRE("cancel", !sim_is_cancelled(call) && call->body_fault == NULL);
    SIM_REQUIRE("early-success", attempt->looked_up || (attempt->answered && sim_ran_short()) ||
                                     (call->stage == HF_STAGE_EXCHANGING && sim_may_succeed(call)));
    SIM_REQUIRE("pause", !attempt->body_paused);
}

// The engine may have begun another attempt.
static void judge_going_on(sim_call *call) {
    const hf_reply *const reply = &call->state->reply;
    const sim_attempt *const attempt = &call->attempt;
    const bool stale = sim_audit.call == call && HF_COUNT_OF(&sim.client->loop, stale_retries) >
                                                     sim_audit.statistics.stale_retries;
    if (reply->redirects > call->wanted.redirects) {
        SIM_REQUIRE("followed", attempt->follows);
        require_success(call);
        hf_deallocate(call->hop.url);
        call->hop = call->next;
        call->next.url = NULL;
        call->wanted.redirects++;
    } else if (reply->retries > call->wanted.retries) {
        attempt->retries ? require_success(call) : judge_retry(call);
        call->wanted.retries++;
    } else if (stale) {
        SIM_REQUIRE("retry-cause", attempt->is_stale);
        sim_audit.statistics.stale_retries++;
    } else {
        return;
    }
    call->wants_fresh = stale;
    leave_stage(call);
    sim_forget_attempt(call);
}

void sim_judge_stage(sim_call *call) {
    sim_attempt *const attempt = &call->attempt;
    const hf_call_state *const state = call->state;
    if (call->stage != HF_STAGE_FINISHED) {
        judge_going_on(call);
    }
    if (state->stage == HF_STAGE_FINISHED && call->stage != HF_STAGE_FINISHED) {
        if (state->reply.error != HF_ERROR_NONE) {
            judge_failure(call);
        } else {
            require_success(call);
            SIM_REQUIRE("followed", !attempt->follows && !attempt->retries);
            SIM_REQUIRE("one-head",
                        call->heads == !(call->plan.ignores_head || attempt->looked_up));
        }
        leave_stage(call);
        call->stage = HF_STAGE_FINISHED;
    }
    SIM_REQUIRE("stage", state->stage == call->stage);
    SIM_REQUIRE("waiter-cap", !is_pool_full(call));
    SIM_REQUIRE("cancel", call->stage == HF_STAGE_FINISHED || !sim_is_cancelled(call) ||
                              sim_audit.call != call);
    attempt->moved_at = attempt->moving ? sim.now : attempt->moved_at;
    attempt->unrested |= attempt->moving;
    attempt->moving = call->is_arriving = false;
}

// With `caught_up`, the engine has dealt with all that it read.
static void check_progress(const sim_call *call, const hf_progress *progress, bool caught_up) {
    const sim_attempt *const attempt = &call->attempt;
    const sim_response *const response = &attempt->response;
    const hf_progress *const wanted = &call->wanted.progress;
    SIM_REQUIRE("progress", memcmp(progress, wanted, offsetof(hf_progress, body_bytes_sent)) == 0);
    SIM_REQUIRE("progress", progress->phase == wanted->phase && progress->reused == wanted->reused);
    SIM_REQUIRE("progress", progress->named_by_dns == wanted->named_by_dns);
    SIM_REQUIRE("progress", attempt->sent ? progress->body_bytes_sent == sim_body_size(call)
                                          : progress->body_bytes_sent <= attempt->body_arrived);
    if (attempt->discarding) {
        SIM_REQUIRE("progress", progress->body_bytes_received == attempt->received_by_then);
    } else if (caught_up) {
        SIM_REQUIRE("whole-body", progress->body_bytes_received == response->encoded);
        SIM_REQUIRE("whole-body",
                    progress->body_bytes_delivered == call->skipped + response->body.length);
    }
    SIM_REQUIRE("progress", progress->body_bytes_received <= response->encoded);
    SIM_REQUIRE("progress", call->plan.streamed
                                ? progress->body_bytes_delivered == call->skipped + call->received
                                : progress->body_bytes_delivered <= response->body.length);
}

void sim_check_reply(const sim_call *call, const hf_reply *reply) {
    const hf_reply *const wanted = &call->wanted;
    SIM_REQUIRE("reply",
                reply->call == call->handle && strcmp(reply->url, call->hop.url->text) == 0);
    SIM_REQUIRE("redirect-count", reply->redirects == wanted->redirects);
    SIM_REQUIRE("retry-count", reply->retries == wanted->retries);
    // Memory may run short before a redirect is looked at.
    SIM_REQUIRE("followed", reply->unfollowed == wanted->unfollowed ||
                                (reply->error == HF_ERROR_RESOURCES &&
                                 reply->unfollowed == HF_UNFOLLOWED_NONE));
    SIM_REQUIRE("cause", reply->error == wanted->error && reply->rule == wanted->rule);
    SIM_REQUIRE("cause", reply->system_error == wanted->system_error &&
                             reply->name_not_found == wanted->name_not_found);
    SIM_REQUIRE("message",
                strcmp(reply->message, reply->error != HF_ERROR_NONE ? call->message : "") == 0);
    SIM_REQUIRE("own-response", reply->status == wanted->status &&
                                    reply->minor_version == wanted->minor_version &&
                                    reply->content_length == wanted->content_length);
    check_progress(call, &reply->progress, reply->progress.phase == HF_CALL_DONE);
    sim_check_response(call, reply);
}

void sim_check_call_at_rest(sim_call *call, uint64_t until) {
    SIM_REQUIRE("lost-wake", !sim_is_cancelled(call) && !call->resumed && call->body_fault == NULL);
    SIM_REQUIRE("total-deadline", until <= sim_total_deadline(call));
    if (call->stage == HF_STAGE_STARTING) {
        SIM_REQUIRE("lost-wake", call->held || until <= call->not_before);
    } else if (call->stage == HF_STAGE_WAITING) {
        SIM_REQUIRE("acquire-deadline", until <= acquire_deadline(call));
    } else if (call->stage != HF_STAGE_DIALLING) {
        SIM_REQUIRE("lost-wake", call->stage == HF_STAGE_EXCHANGING);
        sim_check_exchange_at_rest(call, until);
        sim_causes causes;
        causes.count = 0;
        sim_add_exchange_causes(call, &causes);
        SIM_REQUIRE("missed-failure", causes.count == 0 || call->attempt.body_paused);
    }
    hf_progress progress;
    SIM_REQUIRE("stale-handle", hf_call_progress(sim.client, call->handle, &progress));
    check_progress(call, &progress, !call->attempt.body_paused);
}
