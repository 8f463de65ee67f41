#include "fuzz/sim/audit.h"

sim_caller_state sim_caller;

bool sim_is_cancelled(const sim_call *call) {
    return call->cancelled || sim_caller.aborted;
}

void sim_enter_callback(sim_call *call, sim_callback callback) {
    SIM_REQUIRE("callbacks-inside-process", sim_caller.processing);
    if (callback != SIM_ON_DONE) {
        SIM_REQUIRE("own-task", sim_audit.call == call);
        SIM_REQUIRE("cancel", !sim_is_cancelled(call));
        sim_catch_up();
        call->attempt.moving = true;
    }
    if ((call->plan.reacts & callback) != 0) {
        hf_reply *reply = NULL;
        SIM_REQUIRE("no-reentry", hf_client_process(sim.client, 0) == HF_MISUSE &&
                                      hf_client_run(sim.client) == HF_MISUSE &&
                                      hf_fetch(sim.client, NULL, NULL, &reply) == HF_MISUSE);
        hf_client_free(sim.client); // Which must do nothing
        sim_caller.react();
    }
}

static hf_flow flow(sim_call *call, sim_callback callback, uint32_t chosen) {
    sim_attempt *const attempt = &call->attempt;
    sim_enter_callback(call, callback);
    SIM_REQUIRE("pause", !attempt->body_paused);
    SIM_REQUIRE("discard", attempt->head_kept && !attempt->discarding && !attempt->expects_hook);
    attempt->body_paused = chosen == HF_FLOW_PAUSE;
    call->cancelled |= chosen == HF_FLOW_CANCEL;
    if (chosen == HF_FLOW_DISCARD) {
        sim_discard(call);
    }
    return (hf_flow)chosen;
}

static hf_flow on_head(void *context, const hf_reply *reply) {
    sim_call *const call = context;
    sim_catch_up();
    SIM_REQUIRE("one-head", ++call->heads == 1);
    const hf_flow chosen = flow(call, SIM_ON_HEAD, call->plan.head_flow);
    sim_check_reply(call, reply); // Last, so that it also shows that a reaction spoiled nothing
    if (call->plan.streamed && call->plan.options.max_decoded_bytes == 0) {
        call->skipped = call->plan.skipped;
        call->state->reply.progress.body_bytes_delivered = call->skipped;
    }
    return chosen;
}

static hf_flow on_body(void *context, hf_span bytes) {
    sim_call *const call = context;
    const sim_response *const response = &call->attempt.response;
    const size_t start = call->received;
    const uint64_t limit =
        response->decoder != NULL ? sim_decoded_limit(call) : call->plan.options.max_body_bytes;
    sim_catch_up();
    call->received += bytes.size;
    SIM_REQUIRE("one-head", call->heads == !call->plan.ignores_head);
    SIM_REQUIRE("size-limit",
                limit == 0 ||
                    (response->decoder != NULL ? call->skipped : 0) + call->received <= limit);
    SIM_REQUIRE("own-body", bytes.size > 0 && call->received <= response->body.length);
    // Inflating is slow, so it is done a piece at a time. Each gzip member starts a piece.
    const size_t piece = (size_t)128 * 1024;
    SIM_REQUIRE("fixed-memory", response->decoder == NULL || bytes.size <= piece);
    SIM_REQUIRE("fixed-memory", start > 0 || call->socket->answer.coding != SIM_CODING_ZLIB ||
                                    response->coding != HF_CODING_DEFLATE ||
                                    response->body.length < piece || bytes.size == piece);
    const hf_flow chosen = flow(call, SIM_ON_BODY, call->plan.body_flow);
    SIM_REQUIRE("own-body", memcmp(bytes.bytes, response->body.data + start, bytes.size) == 0);
    return chosen;
}

static void judge_completion(sim_call *call, const hf_reply *reply) {
    SIM_REQUIRE("own-task", sim_audit.call == call);
    if (sim_audit.dial != NULL) {
        sim_end_dial_task();
    }
    sim_catch_up();
    sim_judge_stage(call);
    sim_audit.call = NULL;
    const bool succeeded = reply->error == HF_ERROR_NONE;
    call->wanted.progress.done_ns = sim_age(call);
    call->wanted.progress.phase = succeeded ? HF_CALL_DONE : call->wanted.progress.phase;
    sim_audit.statistics.calls_active--;
    sim_audit.statistics.calls_succeeded += succeeded;
    sim_audit.statistics.calls_failed += !succeeded;
    hf_unlink(&call->running);
}

static void check_copy(const sim_call *call, const hf_reply *reply) {
    const size_t refusals = sim_memory.refusals;
    const size_t requests = sim_memory.requests;
    hf_reply *const copy = hf_reply_copy(reply);
    SIM_REQUIRE("reply-copy", (copy == NULL) == (sim_memory.refusals > refusals));
    SIM_REQUIRE("reply-copy", sim_memory.requests == requests + 1);
    if (copy != NULL) {
        sim_check_reply(call, copy);
        SIM_REQUIRE("reply-copy", copy->url != reply->url && copy->message != reply->message &&
                                      copy->reason.bytes != reply->reason.bytes &&
                                      copy->head.bytes != reply->head.bytes &&
                                      copy->head.fields != reply->head.fields &&
                                      copy->trailers.bytes != reply->trailers.bytes &&
                                      copy->trailers.fields != reply->trailers.fields &&
                                      copy->body.bytes != reply->body.bytes);
    }
    hf_reply_free(copy);
}

void sim_on_done(void *context, const hf_reply *reply) {
    sim_call *const call = context;
    hf_progress progress;
    SIM_REQUIRE("one-completion", sim_is_running(call));
    SIM_REQUIRE("stale-handle", !hf_call_progress(sim.client, call->handle, &progress));
    stpcpy(call->message, reply->message);
    if (sim_audit.on) {
        judge_completion(call, reply);
    } else {
        SIM_REQUIRE("abort", (reply->error != HF_ERROR_NONE &&
                              reply->error == call->attempt.dial_cause.failure.kind) ||
                                 reply->error == HF_ERROR_CANCELLED ||
                                 (reply->error == HF_ERROR_RESOURCES && sim_ran_short()));
    }
    call->done = true;
    sim_caller.running--;
    if (reply->stream != NULL) {
        sim_take_stream(call, reply->stream);
    }
    sim_enter_callback(call, SIM_ON_DONE);
    if (sim_audit.on) {
        sim_check_reply(call, reply);
    }
    if (sim_audit.on && call->plan.copies_reply) {
        check_copy(call, reply);
    }
    call->reply = (hf_reply){.error = reply->error,
                             .message = call->message,
                             .system_error = reply->system_error,
                             .name_not_found = reply->name_not_found,
                             .progress = reply->progress,
                             .status = reply->status,
                             .body = reply->body,
                             .stream = reply->stream};
    if (call->fetching.on_done != NULL) {
        const size_t refusals = sim_memory.refusals;
        call->fetching.on_done(call->fetching.context, reply);
        call->was_not_copied = sim_memory.refusals > refusals;
    }
}

static void check_fetched(const sim_call *call, const hf_reply *reply) {
    if (!call->was_not_copied) {
        // A long body changes hands, and a short one leaves its buffer for the next call.
        SIM_REQUIRE("fetch",
                    (reply->body.bytes == call->reply.body.bytes) == (reply->body.size > 16384));
        sim_check_reply(call, reply);
        return;
    }
    const hf_reply *const real = &call->reply;
    const hf_call_phase phase =
        real->error == HF_ERROR_NONE ? HF_CALL_RECEIVING : real->progress.phase;
    SIM_REQUIRE("fetch", reply->error == HF_ERROR_RESOURCES && reply->system_error == ENOMEM);
    SIM_REQUIRE("fetch", strstr(reply->message, ": out of memory") > reply->message);
    SIM_REQUIRE("fetch", reply->call == call->handle && reply->status == real->status);
    SIM_REQUIRE("fetch", reply->stream == real->stream && reply->content_length == HF_NO_LENGTH);
    SIM_REQUIRE("fetch", reply->progress.done_ns == real->progress.done_ns &&
                             reply->progress.phase == phase);
}

static void enter_in_books(sim_call *call) {
    call->status = HF_OK;
    sim_forget_attempt(call);
    hf_link_before(&sim_audit.calls, &call->running);
    sim_audit.statistics.calls_active++;
    sim_audit.most_active += sim_audit.statistics.calls_active > sim_audit.most_active;
    SIM_REQUIRE("fixed-memory", sim.client->slots.count <= sim_audit.most_active + 1);
    sim_caller.running++;
}

// The call is in the books beforehand, as it runs before its status is known.
static hf_status fetch(sim_call *call, const hf_request *request, hf_call_options options) {
    hf_reply *reply = NULL;
    SIM_REQUIRE("fetch", hf_fetch(sim.client, request, &options, &reply) == HF_BAD_OPTION);
    options.on_done = NULL;
    enter_in_books(call);
    sim_caller.processing = true;
    const hf_status status = hf_fetch(sim.client, request, &options, &reply);
    sim_caller.processing = false;
    SIM_REQUIRE("fetch", call->done == (status == HF_OK));
    if (status == HF_OK) {
        check_fetched(call, reply);
        hf_reply_free(reply);
    } else {
        hf_unlink(&call->running);
        sim_audit.statistics.calls_active--;
        sim_caller.running--;
    }
    return status;
}

static hf_status submit(sim_call *call, const hf_request *request, hf_call_options options) {
    const hf_status status = hf_submit(sim.client, request, &options, &call->handle);
    if (status != HF_OK) {
        return status;
    }
    enter_in_books(call);
    hf_progress progress;
    SIM_REQUIRE("progress",
                call->handle != 0 && hf_call_progress(sim.client, call->handle, &progress));
    SIM_REQUIRE("progress",
                memcmp(&progress, &call->wanted.progress, offsetof(hf_progress, reused)) == 0);
    if (call->plan.body >= SIM_BODY_PRODUCED) {
        const sim_heap saved = sim_suspend_refusals();
        SIM_REQUIRE("sent-once", hf_submit(sim.client, request, &options, NULL) == HF_BODY_USED);
        sim_restore_refusals(saved);
        options.on_done = NULL;
        SIM_REQUIRE("status", hf_submit(sim.client, request, &options, NULL) == HF_BAD_OPTION);
    }
    return status;
}

static hf_status start(sim_call *call, const hf_request *request) {
    const sim_plan *const plan = &call->plan;
    const sim_heap saved = sim_suspend_refusals();
    call->hop = (sim_hop){.url = hf_url_copy(request->message->url), .method = plan->method};
    sim_restore_refusals(saved);
    spec_bytes_append(&call->fields, hf_request_fields(request).bytes,
                      hf_request_fields(request).size);

    hf_call_options options = plan->options;
    options.context = call;
    options.on_done = sim_on_done;
    options.on_head = plan->ignores_head ? NULL : on_head;
    options.on_redirect = plan->hook != SIM_HOOK_NONE ? sim_on_redirect : NULL;
    options.on_body = plan->streamed ? on_body : NULL;
    hf_status expected = sim_judge_call_options(&options);
    expected =
        expected == HF_OK && (sim_caller.drained || sim_caller.aborted) ? HF_CLOSED : expected;
    const bool fetches = plan->fetches && !sim_caller.processing && plan->hook != SIM_HOOK_PAUSE &&
                         sim_total_deadline(call) != HF_NEVER;
    const hf_status status = (fetches ? fetch : submit)(call, request, options);
    SIM_REQUIRE("status", status == expected ||
                              (status == HF_NO_RESOURCES && sim_memory.refusals > saved.refusals));
    return status;
}

sim_call *sim_submit(const sim_plan *plan) {
    sim_call *const call = calloc(1, sizeof *call);
    SIM_REQUIRE("simulation", call != NULL);
    call->number = (uint32_t)sim_caller.count;
    call->plan = sim_with_defaults(plan);
    call->status = HF_MISUSE;
    call->submitted_at = sim.now;
    call->cancelled = plan->options.token != NULL && plan->options.token->private_state != 0;
    sim_caller.calls =
        spec_grow(sim_caller.calls, &sim_caller.capacity, sim_caller.count + 1, sizeof(sim_call *));
    sim_caller.calls[sim_caller.count++] = call;

    hf_request *request = NULL;
    const hf_status status = sim_make_request(call, &request);
    call->status = status == HF_OK ? start(call, request) : status;
    hf_request_free(request);
    return call;
}

static hf_status keep_open(const hf_request *request, const hf_call_options *options,
                           uint32_t count) {
    const hf_url *const url = request->message->url;
    hf_status expected = sim_judge_call_options(options);
    if (count >= HF_NONE || count > sim.options.max_connections ||
        count > sim.options.max_connections_per_origin ||
        (options->public_only && sim_proxy_for(&url->endpoint, options) != 0)) {
        expected = HF_BAD_OPTION;
    }
    const size_t refusals = sim_memory.refusals;
    const hf_status status = hf_client_keep_open(sim.client, request, options, count);

    SIM_REQUIRE("status", sim_is_fair(status, sim_caller.drained ? HF_CLOSED : expected, refusals));
    if (status == HF_OK) {
        sim_origin *const origin = sim_origin_for(url, options, true);
        SIM_REQUIRE("own-origin", sim_find_origin(origin));
        sim_note_keep(origin, count, options->public_only);
    }
    return status;
}

hf_status sim_keep_open(const sim_plan *plan, uint32_t count) {
    sim_call model = {.plan = sim_with_defaults(plan)};
    model.plan.body = SIM_BODY_NONE;
    hf_request *request = NULL;
    hf_status status = sim_make_request(&model, &request);
    if (status == HF_OK) {
        status = keep_open(request, &model.plan.options, count);
    }
    hf_request_free(request);
    return status;
}

// Only the first signal of a batch need wake the engine, and a stale handle must not.
static void send_signal(sim_call *call, void (*signal)(hf_client *client, hf_call call)) {
    const size_t wakes =
        sim.wake_count + (sim_is_running(call) && call->handle != 0 && !sim_audit.signalled);
    sim_audit.signalled |= sim_is_running(call) && call->handle != 0;
    sim_caller.signalling = sim_is_running(call);
    signal(sim.client, call->handle);
    SIM_REQUIRE("signal-wake", !sim_audit.on || sim.wake_count == wakes);
    sim_caller.signalling = false;
}

void sim_cancel(sim_call *call) {
    call->cancelled |= call->handle != 0;
    send_signal(call, hf_cancel);
}

void sim_resume(sim_call *call) {
    call->resumed = call->handle != 0;
    send_signal(call, hf_resume);
}

void sim_cancel_token(hf_token *token) {
    for (size_t index = 0; index < sim_caller.count; index++) {
        sim_caller.calls[index]->cancelled |= sim_caller.calls[index]->plan.options.token == token;
    }
    sim_caller.signalling = true;
    hf_cancel_token(sim.client, token);
    sim_caller.signalling = false;
    SIM_REQUIRE("cancel", token->private_state != 0);
}

void sim_abort(void) {
    sim_caller.aborted = sim_caller.signalling = true;
    hf_client_abort(sim.client);
    sim_caller.signalling = false;
}

static void close_idle_with(void (*function)(hf_client *client)) {
    sim_caller.closing_idle = true;
    function(sim.client);
    sim_caller.closing_idle = false;
    SIM_REQUIRE("close-idle", !sim_audit.on || sim_audit.statistics.connections_idle == 0);
}

void sim_close_idle(void) {
    close_idle_with(hf_client_close_idle);
}

void sim_drain(void) {
    sim_stop_keeping();
    close_idle_with(hf_client_drain);
}

void sim_process(int wait_ms) {
    sim_caller.processing = true;
    SIM_REQUIRE("process", hf_client_process(sim.client, wait_ms) == HF_OK);
    sim_caller.processing = false;
}

// Polled by an embedder, a client must wake its descriptor for whatever it has left to do.
static bool has_work_unannounced(void) {
    return !sim.client->loop.watched && !hf_list_is_empty(&sim.world.tasks->ready);
}

void sim_run_for(uint32_t milliseconds) {
    const uint64_t until = sim_after(milliseconds);
    if (!sim.client->loop.watched) {
        sim_process(0);
    }
    while (has_work_unannounced() || sim_poll(until)) {
        sim_process(0);
    }
}

void sim_run(void) {
    sim_caller.processing = true;
    SIM_REQUIRE("process", hf_client_run(sim.client) == HF_OK);
    sim_caller.processing = false;
    SIM_REQUIRE("one-completion", sim_caller.running == 0);
}

hf_status sim_begin(const hf_client_options *options, uint64_t seed) {
    const hf_status status = sim_start(options, seed);
    sim_check_client_options(options, status);
    if (status == HF_OK) {
        sim_open_books();
    }
    return status;
}

void sim_end(void) {
    sim_close_books();
    sim_caller.processing = sim_caller.aborted = sim_caller.drained = true;
    sim_stop();
    for (size_t index = 0; index < sim_caller.count; index++) {
        sim_call *const call = sim_caller.calls[index];
        SIM_REQUIRE("one-completion", !sim_is_running(call));
        SIM_REQUIRE("released-once", call->releases == call->lent);
        sim_free_response(&call->attempt.response);
        hf_deallocate(call->hop.url);
        hf_deallocate(call->next.url);
        spec_bytes_free(&call->fields);
        free(call);
    }
    free(sim_caller.calls);
    sim_caller = (sim_caller_state){0};
    SIM_REQUIRE("leak", sim_memory.live == 0);
}
