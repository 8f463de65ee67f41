#include "fuzz/sim/calls.h"

#include "client/engine/engine.h"

#include <inttypes.h>

sim_caller_state sim_caller;

bool sim_is_cancelled(const sim_call *call) {
    const hf_token *const token = call->plan.options.token;
    return call->cancelled || sim_caller.aborted || (token != NULL && token->private_state != 0);
}

uint64_t sim_total_deadline(const sim_call *call) {
    const uint32_t own = call->plan.options.total_timeout_ms;
    const uint32_t timeout = own != 0 ? own : sim.options.total_timeout_ms;
    return timeout == HF_UNLIMITED ? HF_NEVER : call->submitted_at + timeout * HF_MILLISECOND;
}

bool sim_is_owed_body(const sim_socket *socket) {
    return socket->answer.status / 100 == 2 && socket->request.state != SIM_READ_WHOLE;
}

void sim_enter_callback(sim_call *call, sim_callback callback) {
    SIM_REQUIRE("callbacks-inside-process", sim_caller.processing);
    SIM_REQUIRE("one-completion", sim_is_running(call));
    SIM_REQUIRE("cancel", callback == SIM_ON_DONE || !sim_is_cancelled(call));
    call->active_at = 0;
    if (callback == SIM_ON_DONE) {
        call->done = true;
        sim_caller.running--;
    }
    if ((call->plan.reacts & callback) != 0) {
        SIM_REQUIRE("no-reentry", hf_client_process(sim.client, 0) == HF_MISUSE);
        sim_caller.react();
    }
}

static bool has_own_tag(const sim_call *call, const hf_section *section) {
    char tag[16];
    snprintf(tag, sizeof tag, "%" PRIu32, call->number);
    const hf_field *const field = hf_find_field(section, "x-tag", strlen("x-tag"), NULL);
    return field != NULL &&
           sim_equal((hf_span){section->bytes + field->value.offset, field->value.length},
                     hf_string(tag));
}

static void check_head(const sim_call *call, const hf_reply *reply) {
    SIM_REQUIRE("own-response", call->socket != NULL && has_own_tag(call, &reply->head));
    SIM_REQUIRE("own-response", reply->status == call->socket->answer.status);
    SIM_REQUIRE("own-response", sim_equal(reply->reason, hf_string("Fine")));
}

static void check_bytes(sim_call *call, hf_span bytes) {
    const hf_span expected = {sim_pattern(call->number, call->received, bytes.size), bytes.size};
    SIM_REQUIRE("own-body", sim_equal(bytes, expected));
    call->received += bytes.size;
    const hf_call_options *const options = &call->plan.options;
    const uint64_t limit = call->answer.coding == SIM_CODING_NONE ? options->max_body_bytes
                                                                  : options->max_decoded_bytes;
    SIM_REQUIRE("size-limit", limit == 0 || call->received <= limit);
}

static hf_flow flow(sim_call *call, sim_callback callback, uint32_t chosen) {
    SIM_REQUIRE("pause", !call->body_paused);
    SIM_REQUIRE("discard", !call->discarded);
    sim_enter_callback(call, callback);
    call->paused |= chosen == HF_FLOW_PAUSE;
    call->body_paused = chosen == HF_FLOW_PAUSE && !call->resumed;
    call->discarded = chosen == HF_FLOW_DISCARD;
    call->cancelled |= chosen == HF_FLOW_CANCEL;
    return (hf_flow)chosen;
}

static hf_flow on_head(void *context, const hf_reply *reply) {
    sim_call *const call = context;
    call->heads++;
    SIM_REQUIRE("one-head", call->heads == 1);
    const hf_flow chosen = flow(call, SIM_ON_HEAD, call->plan.head_flow);
    check_head(call, reply); // Last, so that it also shows that a reaction spoiled nothing
    return chosen;
}

static hf_flow on_body(void *context, hf_span bytes) {
    sim_call *const call = context;
    SIM_REQUIRE("one-head", call->heads == !call->plan.ignores_head && bytes.size > 0);
    const hf_flow chosen = flow(call, SIM_ON_BODY, call->plan.body_flow);
    check_bytes(call, bytes);
    return chosen;
}

static bool is_undecodable(const sim_socket *socket) {
    return socket->answer.coding >= SIM_CODING_CUT && sim_answer_has_body(socket) &&
           socket->content.length > 0;
}

static void check_success(sim_call *call, const hf_reply *reply) {
    check_head(call, reply);
    check_bytes(call, reply->body);
    SIM_REQUIRE("reply", call->heads == !call->plan.ignores_head && reply->message[0] == '\0');
    const uint64_t limit = call->plan.options.max_buffered_bytes;
    SIM_REQUIRE("size-limit",
                limit == 0 || call->plan.streamed ||
                    reply->head.size + reply->progress.body_bytes_received + reply->trailers.size <=
                        limit);
    SIM_REQUIRE("size-limit", limit == 0 || call->plan.options.max_decoded_bytes != 0 ||
                                  reply->body.size <= limit);
    SIM_REQUIRE("proxy-refusal", reply->status != 407 || !call->socket->request.to_proxy);
    SIM_REQUIRE("stream", reply->status != 101 || reply->stream != NULL || call->discarded);
    SIM_REQUIRE("whole-upload", !sim_is_owed_body(call->socket));
    if (call->discarded || reply->status == 101) {
        return;
    }
    const sim_socket *const socket = call->socket;
    const bool has_body = sim_answer_has_body(socket);
    SIM_REQUIRE("whole-body", socket->delivered);
    SIM_REQUIRE("whole-body", call->received == (has_body ? socket->answer.body_size : 0));
    SIM_REQUIRE("whole-body", call->received == reply->progress.body_bytes_delivered);
    SIM_REQUIRE("whole-body",
                reply->progress.body_bytes_received == (has_body ? socket->content.length : 0));
    SIM_REQUIRE("whole-body", !is_undecodable(socket));
    const bool trailed = has_body && socket->answer.coding == SIM_CODING_TRAILED;
    SIM_REQUIRE("ignored-bytes", reply->ignored_bytes == (trailed ? strlen(SIM_TRAILING_TEXT) : 0));
    SIM_REQUIRE("trailers", has_own_tag(call, &reply->trailers) ==
                                (has_body && socket->answer.framing == SIM_FRAMING_TRAILERS));
}

static void check_failure(const sim_call *call, const hf_reply *reply) {
    const hf_error error = reply->error;
    SIM_REQUIRE("reply", reply->body.size == 0 && reply->stream == NULL);
    SIM_REQUIRE("reply", *hf_error_name(error) != '\0' && reply->progress.phase != HF_CALL_DONE);
    SIM_REQUIRE("cause", error != HF_ERROR_CANCELLED || sim_is_cancelled(call));
    SIM_REQUIRE("cause", error != HF_ERROR_TIMEOUT_TOTAL || sim.now >= sim_total_deadline(call));
    SIM_REQUIRE("cause",
                error != HF_ERROR_TIMEOUT_STALL ||
                    !(call->body_paused || (call->producer_paused && reply->redirects == 0)));
    SIM_REQUIRE("cause", error != HF_ERROR_DECODE || is_undecodable(call->socket));
    if (strstr(reply->message, "upload is cut short") != NULL) {
        SIM_REQUIRE("whole-upload", sim_is_owed_body(call->socket));
        SIM_REQUIRE("whole-upload", call->socket->ended != SIM_STAY ||
                                        call->socket->arrived > call->socket->answer_size);
        SIM_REQUIRE("whole-upload", error == HF_ERROR_IO && reply->status == call->answer.status);
    }
    SIM_REQUIRE("cause", error == HF_ERROR_PROTOCOL || reply->rule == HF_RULE_NONE);
    SIM_REQUIRE("cause",
                error != HF_ERROR_PROTOCOL || call->answer.status == 101 ||
                    (call->answer.framing == SIM_FRAMING_MALFORMED && reply->rule != HF_RULE_NONE));
}

static void on_done(void *context, const hf_reply *reply) {
    sim_call *const call = context;
    const sim_socket *const socket = sim_carrier(call);
    hf_progress progress;
    SIM_REQUIRE("reply", reply->call == call->handle);
    SIM_REQUIRE("stale-handle", !hf_call_progress(sim.client, call->handle, &progress));
    SIM_REQUIRE("clean-reuse", socket == NULL || socket->closed_at != 0 || reply->stream != NULL ||
                                   (socket->delivered && socket->request.state == SIM_READ_WHOLE));
    if (reply->stream != NULL) {
        sim_take_stream(call, reply->stream);
    }
    sim_enter_callback(call, SIM_ON_DONE);
    sim_check_chain(call, reply);

    hf_reply *const copy = call->plan.copies_reply ? hf_reply_copy(reply) : NULL;
    if (reply->error == HF_ERROR_NONE) {
        check_success(call, copy != NULL ? copy : reply);
    } else {
        check_failure(call, copy != NULL ? copy : reply);
    }
    hf_reply_free(copy);
    snprintf(call->message, sizeof call->message, "%s", reply->message);
    call->reply = (hf_reply){.error = reply->error,
                             .message = call->message,
                             .system_error = reply->system_error,
                             .name_not_found = reply->name_not_found,
                             .progress = reply->progress,
                             .status = reply->status};
}

sim_call *sim_submit(const sim_plan *plan) {
    sim_call *const call = malloc(sizeof *call);
    SIM_REQUIRE("simulation", call != NULL);
    *call = (sim_call){.number = (uint32_t)sim_caller.count,
                       .plan = sim_settled(plan),
                       .status = HF_MISUSE,
                       .submitted_at = sim.now};
    call->hop = call->next = sim_first_hop(&call->plan);
    sim_caller.calls =
        spec_grow(sim_caller.calls, &sim_caller.capacity, sim_caller.count + 1, sizeof(sim_call *));
    sim_caller.calls[sim_caller.count++] = call;

    hf_call_options options = call->plan.options;
    options.context = call;
    options.on_done = on_done;
    options.on_head = plan->ignores_head ? NULL : on_head;
    options.on_redirect = plan->hook != SIM_HOOK_NONE ? sim_on_redirect : NULL;
    options.on_body = plan->streamed ? on_body : NULL;
    hf_request *request = NULL;
    hf_status status = sim_make_request(call, &request);
    if (status == HF_OK) {
        status = hf_submit(sim.client, request, &options, &call->handle);
    }
    SIM_REQUIRE("abort", status != HF_OK || !sim_caller.aborted);
    call->status = status;
    sim_caller.running += status == HF_OK;
    hf_request_free(request);
    return call;
}

hf_status sim_keep_open(const sim_plan *plan, uint32_t count) {
    sim_call model = {.plan = sim_settled(plan)};
    model.plan.body = SIM_BODY_NONE;
    hf_request *request = NULL;
    hf_status status = sim_make_request(&model, &request);
    if (status == HF_OK) {
        status = hf_client_keep_open(sim.client, request, &model.plan.options, count);
    }
    sim_caller.keeps_private |= status == HF_OK && count > 0 && !plan->options.public_only;
    hf_request_free(request);
    return status;
}

void sim_cancel(sim_call *call) {
    call->cancelled |= sim_is_running(call);
    hf_cancel(sim.client, call->handle);
}

void sim_resume(sim_call *call) {
    call->active_at = call->paused ? 0 : call->active_at;
    call->paused = call->body_paused = call->producer_paused = call->held = false;
    call->resumed = true;
    hf_resume(sim.client, call->handle);
}

void sim_process(int wait_ms) {
    sim_caller.processing = true;
    SIM_REQUIRE("process", hf_client_process(sim.client, wait_ms) == HF_OK);
    sim_caller.processing = false;
}

void sim_run_for(uint32_t milliseconds) {
    const uint64_t until = sim_after(milliseconds);
    // Polled by an embedder, a client must wake its descriptor for whatever it has left to do.
    if (!sim.client->watched) {
        do {
            sim_process(0);
        } while (!hf_list_is_empty(&sim.world.tasks->ready));
    }
    while (sim_poll(until)) {
        do {
            sim_process(0);
        } while (!sim.client->watched && !hf_list_is_empty(&sim.world.tasks->ready));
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
    sim.hooks = (sim_hooks){sim_check_head, sim_check_request, sim_check_rest, sim_check_dial,
                            sim_check_tunnel};
    return status;
}

void sim_end(void) {
    sim_caller.processing = sim_caller.aborted = true;
    sim_stop();
    for (size_t index = 0; index < sim_caller.count; index++) {
        sim_call *const call = sim_caller.calls[index];
        SIM_REQUIRE("one-completion", !sim_is_running(call));
        SIM_REQUIRE("released-once", call->releases == call->lent);
        free(call);
    }
    free(sim_caller.calls);
    sim_caller = (sim_caller_state){0};
    SIM_REQUIRE("leak", sim_memory.live == 0);
}
