// Drives the client's engine on the simulated world. The input is a list of steps: some change
// what is planned (fuzz/client/plans.h), and the rest, which are here, act. fuzz/sim/audit.h
// checks.
//
// So that most runs are quick, whatever the corpus holds, only one input in 256 may be large. Its
// hash says which, so a mutation of a large input is most often a small one.
#include "fuzz/client/plans.h"
#include "fuzz/harness/target.h"
#include "fuzz/sim/audit.h"

typedef struct {
    size_t calls;
    size_t waits;   // After this many, steps no longer let time pass
    uint32_t bytes; // Of each body or run of fields
    size_t work;    // Those sizes, over all calls
    uint32_t hops;
} allowance;

static const allowance small = {5, 40, 2000, 10000, 6};
static const allowance large = {1100, 2000, SIM_LARGEST_BODY, 3 << 20, 260};

static allowance allowed;

// Each wait checks every call.
static bool may_wait(void) {
    return sim.wait_count < allowed.waits && sim.wait_count * sim_caller.count < 50000;
}

static uint32_t fit_size(uint32_t size) {
    size = size <= allowed.bytes && size <= allowed.work ? size : size % 300;
    allowed.work -= (size_t)hf_least(size, allowed.work);
    return size;
}

static void fit_answer(sim_answer *answer) {
    answer->body_size = fit_size(answer->body_size);
    answer->padding = fit_size(answer->padding);
    answer->status = answer->status >= 100 ? answer->status : 0;
}

static sim_plan fitted_plan(void) {
    sim_plan fitted = planned;
    fitted.body_size = planned.body != SIM_BODY_NONE ? fit_size(planned.body_size) : 0;
    fitted.value_size = fit_size(planned.value_size);
    fit_answer(&fitted.answer);
    size_t size =
        fitted.body_size + fitted.value_size + fitted.answer.body_size + fitted.answer.padding;
    for (size_t index = 0; index < SIM_LATER_ANSWERS; index++) {
        fit_answer(&fitted.later[index]);
        size += fitted.later[index].body_size + fitted.later[index].padding;
    }
    const uint32_t hops = sim_setting(planned.options.max_redirects, 50) / 2 +
                          sim_setting(planned.options.max_retries, 0) / 2;
    fitted.repeats_answers = planned.repeats_answers && size < 1000 && hops <= allowed.hops;
    allowed.hops -= fitted.repeats_answers ? hops : 0;
    fitted.fetches =
        planned.fetches && may_wait() &&
        sim_setting(planned.options.total_timeout_ms, sim.options.total_timeout_ms) <= 100000;
    return fitted;
}

static void answer_tunnels(void) {
    fit_answer(&planned.answer);
    sim.tunnel = planned.answer;
    // Every dial gets this answer, and the engine reads no more of it than a head's limit.
    sim.tunnel.body_size %= 1 << 15;
    sim.tunnel.padding %= 1 << 17;
    planned.answer = (sim_answer){0};
}

static void limit_descriptors(void) {
    static const size_t limits[] = {SIZE_MAX, 0, 1, 2, 3};
    sim.descriptors = SIM_CHOOSE(&choices, limits);
}

static void fail_allocations(void) {
    const uint8_t choice = sim_choose_byte(&choices);
    sim_memory.to_grant = choice % 32;
    sim_memory.to_refuse = 1 + choice / 64;
}

static void submit(void) {
    if (sim_caller.count < allowed.calls) {
        const sim_plan fitted = fitted_plan();
        sim_submit(&fitted);
    }
}

static void submit_many(void) {
    const uint32_t number = choose_number();
    for (uint32_t count = number <= allowed.calls ? number : number % 8; count > 0; count--) {
        submit();
    }
}

static void cancel(void) {
    if (sim_caller.count > 0) {
        sim_cancel(sim_caller.calls[sim_choose_byte(&choices) % sim_caller.count]);
    }
}

static void resume(void) {
    const uint8_t choice = sim_choose_byte(&choices);
    for (size_t index = 0; index < sim_caller.count; index++) {
        if (choice < 192 || index == choice % sim_caller.count) {
            sim_resume(sim_caller.calls[index]);
        }
    }
}

// A handle that no call has: of a slot that is free or was never made, or of another generation.
static void use_false_handle(void) {
    const uint32_t index = choose_number();
    const hf_call handle = (uint64_t)sim_choose_byte(&choices) << 32 | index;
    for (size_t number = 0; number < sim_caller.count; number++) {
        const sim_call *const call = sim_caller.calls[number];
        if (sim_is_running(call) && (call->handle == handle || call->handle == 0)) {
            return;
        }
    }
    hf_progress progress;
    SIM_REQUIRE("stale-handle", !hf_call_progress(sim.client, handle, &progress));
    hf_cancel(sim.client, handle);
}

static void cancel_token(void) {
    sim_cancel_token(&SIM_CHOOSE(&choices, tokens));
}

static void keep_open(void) {
    static const uint32_t counts[] = {0, 1, 2, 3, 1, 2, HF_NONE};
    const sim_plan fitted = fitted_plan();
    sim_keep_open(&fitted, SIM_CHOOSE(&choices, counts));
}

#define FOUR "10.0.0.1,10.0.0.2,::3,203.0.0.4"

static void pin(void) {
    static const char *const lists[] = {"[fd00::6301], 10.0.99.2",
                                        "203.0.0.1",
                                        "[::]",
                                        "[1]",
                                        "10.0.0.1,x",
                                        FOUR "," FOUR "," FOUR "," FOUR,
                                        FOUR "," FOUR "," FOUR "," FOUR ",::1"};
    static const uint16_t ports[] = {8000, 8000, 8001, 0};
    const char *const host = choose_host();
    const uint16_t port = SIM_CHOOSE(&choices, ports);
    sim_pin(host, port, choose_word(lists, SIM_COUNT(lists)));
}

static void shut(void) {
    void (*const ways[])(void) = {sim_close_idle, sim_drain, sim_abort, sim_close_idle};
    SIM_CHOOSE(&choices, ways)();
}

static void close_stream(void) {
    if (sim_caller.count > 0 && sim_audit.on) {
        sim_close_stream(sim_caller.calls[sim_choose_byte(&choices) % sim_caller.count]);
    }
}

static void burden_resolver(void) {
    static const size_t counts[] = {0, 8190, 8191, 8192};
    if (sim_audit.on) {
        sim_burden_resolver(SIM_CHOOSE(&choices, counts));
    }
}

static void move_rival(void) {
    const uint8_t choice = sim_choose_byte(&choices);
    if (choice / 4 % 3 == 0) {
        sim_rival_gives_back(choice % 4);
    } else {
        sim_rival_reserves(choice % 4, choice < 192);
    }
}

static void check_settings(void) {
    const uint8_t choice = sim_choose_byte(&choices);
    if (choice % 4 == 0) {
        sim_check_texts(choice / 4);
    } else if (choice % 4 == 1) {
        const size_t size = choose_number() % 4200;
        sim_check_struct_sizes(size, choose_number());
    } else if (!sim_caller.processing && allowed.work > 8000) {
        uint8_t chosen[SIM_PROXY_SETTINGS];
        for (size_t index = 0; index < sizeof chosen; index++) {
            chosen[index] = sim_choose_byte(&choices);
        }
        allowed.work -= 8000;
        sim_check_proxy_settings(chosen);
    }
}

static uint32_t choose_duration(void) {
    static const uint32_t durations[] = {0, 1, 10, 50, 100, 250, 400, 1000, 5000, 11000, 60000};
    const uint8_t choice = sim_choose_byte(&choices);
    if (choice >= 224) {
        return choose_number() % 100000;
    }
    const uint32_t duration = durations[choice % SIM_COUNT(durations)];
    return choice >= 176 && duration > 0 ? duration - 1 : duration;
}

// A slow callback, or an embedder that is busy elsewhere.
static void dawdle(void) {
    sim.now = sim_after(choose_duration());
}

static void run_for(void) {
    const uint64_t until = sim_after(choose_duration());
    while (!sim_caller.processing && may_wait()) {
        sim_run_for((uint32_t)hf_least((until - sim.now) / HF_MILLISECOND, 1000));
        if (sim.now + HF_MILLISECOND > until) {
            return;
        }
    }
}

static void process_once(void) {
    if (!sim_caller.processing) {
        sim_process(sim_choose_byte(&choices) % 2 * 300);
    }
}

static void step(void) {
    static void (*const steps[])(void) = {
        submit,
        submit,
        submit,
        submit,
        submit,
        run_for,
        run_for,
        run_for,
        process_once,
        process_once,
        change_call,
        change_call,
        change_call,
        change_answer,
        change_answer,
        change_answer,
        change_names,
        change_peer,
        change_peer,
        change_method,
        change_host,
        change_flags,
        change_flags,
        change_token,
        change_limit,
        change_field,
        change_network,
        edit_answer,
        submit_many,
        use_false_handle,
        close_stream,
        burden_resolver,
        move_rival,
        move_rival,
        check_settings,
        next_answer,
        fail_allocations,
        limit_descriptors,
        cancel,
        resume,
        cancel_token,
        keep_open,
        pin,
        shut,
        dawdle,
        add_redirect,
        add_redirect,
        add_redirect,
        change_chain,
        change_chain,
        change_chain,
        answer_tunnels,
    };
    if (choices.left > 0) {
        SIM_CHOOSE(&choices, steps)();
    }
}

// Calls may run out for as long as is allowed. Then a drained client must come to a full stop.
static void finish(void) {
    while (sim_caller.running > 0 && may_wait() &&
           (!hf_list_is_empty(&sim.world.tasks->ready) || sim_next_event() != HF_NEVER)) {
        sim_process(-1);
    }
    for (size_t index = 0; index < sim_caller.count; index++) {
        sim_cancel(sim_caller.calls[index]);
    }
    sim_run();
    for (size_t index = 0; index < sim_caller.count; index++) {
        sim_close_stream(sim_caller.calls[index]);
    }
    sim_drain();
    sim_run_for(400);
    SIM_REQUIRE("drain", sim.open_count == 0 && sim.timer == HF_NEVER);
    SIM_REQUIRE("drain", sim_audit.statistics.origins == 0);
}

static bool may_be_large(const uint8_t *data, size_t size) {
    uint32_t hash = 1;
    for (size_t index = 0; index < size; index++) {
        hash = (hash ^ data[index]) * 0x9E3779B1;
    }
    return hash >> 24 == 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    start_plans(data, size);
    allowed = may_be_large(data, size) ? large : small;

    const uint8_t mode = sim_choose_byte(&choices);
    for (unsigned count = mode % 8; count > 0; count--) {
        change_client();
    }
    if ((mode & 32) != 0) {
        planned_client.http_proxy = planned_client.https_proxy = SIM_PROXY_URL;
        planned_client.no_proxy = "b.test";
    }
    if (sim_begin(&planned_client, mode) == HF_OK) {
        uint32_t proxy = 0;
        if (planned_client.http_proxy != NULL) {
            SIM_REQUIRE("simulation",
                        hf_client_add_proxy(sim.client, SIM_OTHER_PROXY_URL, &proxy) == HF_OK &&
                            proxy == SIM_OTHER_PROXY);
        }
        if ((mode & 192) == 192) {
            sim_join_rivals();
        }
        sim.client->loop.watched = (mode & 8) != 0;
        sim_caller.react = step;
        // The last few steps are left for the callbacks of a client that is being freed.
        const bool finishes = (mode & 16) == 0;
        while (choices.left > (finishes ? 0 : 4)) {
            step();
        }
        if (finishes) {
            finish();
        }
    }
    sim_end();
    return 0;
}
