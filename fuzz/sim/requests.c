// From a plan to a request and its body.
#include "fuzz/sim/audit.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

sim_plan sim_with_defaults(const sim_plan *plan) {
    sim_plan whole = *plan;
    whole.method = plan->method != NULL ? plan->method : "GET";
    whole.host = plan->host != NULL ? plan->host : "a.test";
    whole.port = plan->port != 0 ? plan->port : 8000;
    whole.body_size = plan->body != SIM_BODY_NONE ? plan->body_size : 0;
    whole.options.size = sizeof whole.options;
    return whole;
}

static void release(void *context) {
    sim_call *const call = context;
    call->releases++;
    SIM_REQUIRE("released-once", call->lent && call->releases == 1 && !sim_is_running(call));
}

static hf_produced misproduce(sim_call *call, size_t capacity, size_t *size) {
    const uint32_t production = call->plan.production;
    *size = production == SIM_PRODUCE_TOO_MUCH ? capacity + 1 : production != SIM_PRODUCE_NOTHING;
    if (production == SIM_PRODUCE_FAILURE) {
        call->body_fault = "the producer failed";
        return HF_PRODUCED_FAILURE;
    }
    call->body_fault = "the producer gave a wrong number of bytes";
    return production == SIM_PRODUCE_TOO_LITTLE ? HF_PRODUCED_END : HF_PRODUCED_DATA;
}

static hf_produced produce(void *context, void *buffer, size_t capacity, size_t *size) {
    sim_call *const call = context;
    const sim_plan *const plan = &call->plan;
    const size_t left = plan->body_size - call->produced;
    const bool has_length = plan->body == SIM_BODY_PRODUCED;
    const size_t most = has_length && !plan->trailers ? 0x10000 : 0xFFFF;
    SIM_REQUIRE("pause", !call->attempt.producer_paused);
    SIM_REQUIRE("producer", !call->producer_ended && call->body_fault == NULL);
    SIM_REQUIRE("producer", capacity > 0 && capacity == (has_length ? hf_least(left, most) : most));
    SIM_REQUIRE("progress", call->state->reply.progress.body_bytes_sent == call->produced);
    sim_enter_callback(call, SIM_ON_PRODUCE);
    call->rested = plan->production == SIM_PRODUCE_PAUSING && !call->rested;
    if (call->rested) {
        call->attempt.producer_paused = true;
        return HF_PRODUCED_PAUSE;
    }
    if (plan->production >= SIM_PRODUCE_FAILURE && left <= plan->body_size / 2 &&
        (has_length || plan->production != SIM_PRODUCE_TOO_LITTLE)) {
        return misproduce(call, capacity, size);
    }
    call->producer_ended = left == 0;
    const size_t piece = plan->piece_size > 0 ? plan->piece_size + call->produced / 4 : capacity;
    *size = (size_t)hf_least(hf_least(piece, capacity), left);
    memcpy(buffer, sim_pattern(call->number, call->produced, *size), *size);
    call->produced += *size;
    return left > 0 ? HF_PRODUCED_DATA : HF_PRODUCED_END;
}

// Afterwards the file has only `kept` bytes.
static hf_status set_file(hf_request *request, hf_span bytes, size_t kept) {
    const int file = memfd_create("body", 0);
    SIM_REQUIRE("simulation", write(file, bytes.bytes, bytes.size) == (ssize_t)bytes.size);
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const hf_status status = hf_request_set_body_file(request, path);
    SIM_REQUIRE("simulation", kept == bytes.size || ftruncate(file, (off_t)kept) == 0);
    close(file);
    return status;
}

hf_status sim_set_body_file(hf_request *request, hf_span bytes) {
    return set_file(request, bytes, bytes.size);
}

static hf_status add_body(sim_call *call, hf_request *request) {
    const sim_plan *const plan = &call->plan;
    const hf_span bytes = {sim_pattern(call->number, 0, plan->body_size), plan->body_size};
    if (plan->body == SIM_BODY_NONE) {
        return HF_OK;
    }
    if (plan->body == SIM_BODY_COPIED) {
        return hf_request_copy_body(request, bytes);
    }
    if (plan->body == SIM_BODY_FILE) {
        const hf_status status = set_file(
            request, bytes, plan->production == SIM_PRODUCE_FAILURE ? bytes.size / 2 : bytes.size);
        if (status == HF_OK && plan->production == SIM_PRODUCE_NOTHING) { // Its reads fail
            const int folder = open("/", O_RDONLY);
            SIM_REQUIRE("simulation",
                        folder >= 0 && dup2(folder, request->message->body->file) >= 0);
            close(folder);
        }
        return status;
    }
    const uint64_t length = plan->body == SIM_BODY_STREAMED ? HF_NO_LENGTH : bytes.size;
    const hf_status status = plan->body == SIM_BODY_LENT
                                 ? hf_request_lend_body(request, bytes, release, call)
                                 : hf_request_set_producer(request, length, produce, release, call);
    call->lent = status == HF_OK;
    return status;
}

static hf_status add_fields(const sim_plan *plan, hf_request *request) {
    const bool filled = plan->secrets != SIM_SECRETS_NONE;
    const struct {
        bool wanted;
        const char *name, *value;
    } fields[] = {
        {plan->asks_close != 0, "Connection", "close"},
        {plan->upgrades != 0, "Upgrade", "sim"},
        {plan->secrets == SIM_SECRETS_IN_FIELDS, "authorization", "Basic bWU6d29yZA=="},
        {filled, "x-API-key", "key"},
        {filled, "ACCEPT", "*/*"},
        {filled, "content-type", "a/b"},
    };
    hf_status status = HF_OK;
    for (size_t index = 0; index < SIM_COUNT(fields) && status == HF_OK; index++) {
        if (fields[index].wanted) {
            status = hf_request_add_field(request, hf_string(fields[index].name),
                                          hf_string(fields[index].value));
        }
    }
    for (size_t index = 0; index < SIM_OWN_FIELDS && status == HF_OK; index++) {
        if (plan->names[index].size > 0) {
            spec_bytes value = {0};
            sim_append_run(&value, (char)('u' + index), 1 + plan->value_size);
            status = hf_request_add_field(request, plan->names[index], sim_span(&value));
            spec_bytes_free(&value);
        }
    }
    return status;
}

hf_status sim_make_request(sim_call *call, hf_request **request) {
    const sim_plan *const plan = &call->plan;
    char url[400];
    snprintf(url, sizeof url, "%s://%s%s:%" PRIu32 "/%" PRIu32, plan->secure ? "https" : "http",
             plan->secrets == SIM_SECRETS_IN_URL ? "me:word@" : "", plan->host, plan->port,
             call->number);
    hf_status status = hf_request_new(request, hf_string(plan->method), hf_string(url));
    if (status == HF_OK) {
        status = add_fields(plan, *request);
    }
    if (status == HF_OK && plan->trailers) {
        status = hf_request_add_trailer(*request, hf_string("Sum"), hf_string("1"));
    }
    return status == HF_OK ? add_body(call, *request) : status;
}
