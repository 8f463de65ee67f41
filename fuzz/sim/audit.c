// Stands between the engine and the world, and between any two of the engine's tasks.
#include "fuzz/sim/audit.h"

sim_books sim_audit;

static hf_world plain;
static hf_task referee;
static void (*run_call)(hf_task *task);
static bool in_process, was_woken;

void sim_catch_up(void) {
    if (sim_audit.dial != NULL) {
        sim_catch_up_with_dial(sim_audit.dial);
    }
    sim_call *const call = sim_audit.call;
    if (call != NULL && call->attempt.origin != NULL && !sim_find_origin(call->attempt.origin)) {
        call->attempt.origin = NULL;
        call->stage = HF_STAGE_STARTING;
        call->wanted.progress.phase = HF_CALL_QUEUED;
    }
    if (call != NULL && call->stage == HF_STAGE_WAITING) {
        sim_catch_up_with_queues();
    }
    if (call != NULL) {
        sim_catch_up_with_call(call);
    }
    sim_catch_up_with_queues();
}

static void end_task(void) {
    if (sim_audit.dial != NULL) {
        sim_end_dial_task();
    }
    sim_catch_up();
    if (sim_audit.call != NULL) {
        sim_judge_stage(sim_audit.call);
        SIM_REQUIRE("one-completion", sim_audit.call->stage != HF_STAGE_FINISHED);
        const sim_attempt *const attempt = &sim_audit.call->attempt;
        SIM_REQUIRE("turns", sim_audit.writes == 0 || sim_audit.writes == SIM_TURNS ||
                                 sim_audit.call->stage != HF_STAGE_EXCHANGING ||
                                 !sim_could_write(attempt));
    } else if (sim_audit.origin != NULL) {
        sim_end_origin_task(sim_audit.origin);
    } else if (sim_audit.sweeping) {
        sim_end_sweep();
    }
    sim_audit.call = NULL;
    sim_audit.origin = NULL;
    sim_audit.sweeping = false;
    sim_audit.writes = 0;
    sim_audit.refusals = sim_memory.refusals;
}

static void start_task(hf_task *task) {
    sim.seen = sim.now;                                              // As it is about to be
    if (run_call == NULL && sim_audit.statistics.calls_active > 0) { // No call has run yet
        run_call = hf_slot_at(&sim.client->slots, 0)->call->task.run;
    }
    if (task->run == run_call) {
        hf_call_state *const state = HF_OWNER(task, hf_call_state, task);
        sim_audit.call = state->options.context;
        sim_audit.call->state = state;
        sim_start_call_task(sim_audit.call);
        if (state->stage == HF_STAGE_DIALLING) {
            sim_start_dial_task(sim_audit.call->attempt.dial);
        }
        return;
    }
    sim_audit.sweeping = task == &sim.client->pool->sweep;
    sim_audit.sweep_timer = task->due;
    SIM_EACH(sim_origin, origin, &sim_audit.origins, link) {
        sim_audit.origin = task == &origin->state->task ? origin : sim_audit.origin;
    }
    SIM_EACH(sim_dial, dial, &sim_audit.dials, link) {
        if (task == dial->task) {
            sim_start_dial_task(dial);
            return;
        }
    }
}

// A task that keeps putting itself second in line.
static void run_referee(hf_task *task) {
    hf_link *const ready = &sim.world.tasks->ready;
    end_task();
    if (!hf_list_is_empty(ready)) {
        start_task(HF_OWNER(ready->next, hf_task, ready));
        hf_link_before(ready->next->next, &task->ready);
    }
}

static void check_statistics(void) {
    hf_statistics statistics;
    hf_client_statistics(sim.client, &statistics, sizeof statistics);
    SIM_REQUIRE("statistics", memcmp(&statistics, &sim_audit.statistics, sizeof statistics) == 0);
}

static void check_rest(uint64_t until) {
    SIM_REQUIRE("lost-wake", hf_list_is_empty(&sim.world.tasks->ready));
    check_statistics();
    SIM_EACH(sim_call, call, &sim_audit.calls, running) {
        sim_check_call_at_rest(call, until);
    }
    SIM_EACH(sim_dial, dial, &sim_audit.dials, link) {
        sim_check_dial_at_rest(dial, until);
    }
    sim_check_names_at_rest(until);
    sim_check_pool_at_rest(until);
}

static void wait_for_news(hf_world *world, int wait_ms) {
    in_process = true;
    sim_audit.refusals = sim_memory.refusals;
    plain.wait(world, wait_ms);
    hf_link_before(world->tasks->ready.next, &referee.ready);
    sim_audit.signalled = false;
    SIM_EACH(sim_call, call, &sim_audit.calls, running) {
        sim_hear_resume(call);
    }
    if (sim_caller.aborted) {
        sim_stop_keeping();
    }
}

static void wake_at(hf_world *world, uint64_t due) {
    hf_unlink(&referee.ready);
    end_task();
    check_statistics();
    in_process = was_woken = false;
    plain.wake_at(world, due);
}

// A wake is a system call, so the client's own thread makes one only for an embedder, and only
// once.
static void wake(hf_world *world) {
    if (sim_audit.on && !sim_caller.signalling && sim.client->pool->member == NULL) {
        SIM_REQUIRE("needless-wake", sim.client->loop.watched && !in_process && !was_woken);
        was_woken = true;
    }
    plain.wake(world);
}

static int resolve(hf_world *world, hf_question *question) {
    const char *const host = question->host;
    sim_note_question(host);
    const int error = plain.resolve(world, question);
    if (error != 0) {
        sim_note_answer(host, NULL, 0,
                        &(hf_failure){.kind = HF_ERROR_RESOURCES, .system_error = error});
    }
    return error;
}

static sim_dial *running_dial(void) {
    sim_catch_up();
    SIM_REQUIRE("own-task", sim_audit.dial != NULL && !sim_audit.dial->is_halted);
    return sim_audit.dial;
}

// The call that may read or write; or NULL if it is the running dial, or a stream.
static sim_call *user_of(const sim_socket *socket) {
    if (socket->handed_over) {
        return NULL;
    }
    sim_catch_up();
    if (socket->pooled.origin == NULL) {
        SIM_REQUIRE("own-task", running_dial()->socket == socket);
        return NULL;
    }
    sim_call *const call = sim_audit.call;
    SIM_REQUIRE("own-task", call != NULL && call->attempt.socket == socket);
    SIM_REQUIRE("own-task", call->stage == HF_STAGE_EXCHANGING && !call->attempt.released);
    return call;
}

static hf_socket *open_socket(hf_world *world, const hf_address *address, uint16_t port,
                              int *error) {
    sim_dial *const dial = running_dial();
    hf_socket *const socket = plain.connect(world, address, port, error);
    sim_note_connect(dial, address, port, (sim_socket *)socket, socket == NULL ? *error : 0);
    return socket;
}

static hf_io check_connected(hf_socket *socket) {
    sim_dial *const dial = running_dial();
    const hf_io io = plain.connected(socket);
    sim_note_connected(dial, (sim_socket *)socket, io);
    return io;
}

static hf_io shake_hands(hf_socket *socket, const hf_route *route, bool may_resume) {
    sim_dial *const dial = running_dial();
    SIM_REQUIRE("own-task", socket == &dial->socket->socket);
    const hf_io io = plain.handshake(socket, route, may_resume);
    sim_note_handshake(dial, route, may_resume, io);
    return io;
}

static hf_io read_socket(hf_socket *handle, char *bytes, size_t capacity, size_t *size) {
    const sim_socket *const socket = (sim_socket *)handle;
    sim_call *const call = user_of(socket);
    const hf_io io = plain.read(handle, bytes, capacity, size);
    if (call != NULL) {
        SIM_REQUIRE("fixed-memory", capacity == (size_t)256 * 1024);
        sim_check_batch(call, handle->batch);
        sim_note_read(call, io, io == HF_IO_DONE ? *size : 0);
    } else if (!socket->handed_over) {
        sim_note_tunnel(sim_audit.dial, io, true);
    }
    return io;
}

static hf_io write_socket(hf_socket *handle, hf_span bytes, size_t *size) {
    const sim_socket *const socket = (sim_socket *)handle;
    sim_call *const call = user_of(socket);
    if (call != NULL) {
        sim_check_piece(call, bytes.size);
    }
    const hf_io io = plain.write(handle, bytes, size);
    if (call != NULL) {
        sim_note_write(call, io, io == HF_IO_DONE ? *size : 0);
    } else if (!socket->handed_over) {
        sim_note_tunnel(sim_audit.dial, io, false);
    }
    return io;
}

static bool is_quiet(hf_socket *handle, bool probe) {
    const bool quiet = plain.is_quiet(handle, probe);
    if (sim_audit.on) {
        sim_catch_up();
        sim_note_glance((sim_socket *)handle, probe);
    }
    return quiet;
}

static void close_socket(hf_socket *handle) {
    if (sim_audit.on) {
        sim_catch_up();
        sim_note_close((sim_socket *)handle);
    }
    plain.close(handle);
}

void sim_open_books(void) {
    sim_audit = (sim_books){.on = true};
    hf_list_init(&sim_audit.calls);
    hf_list_init(&sim_audit.origins);
    hf_list_init(&sim_audit.idle);
    hf_list_init(&sim_audit.dials);
    sim_reset_pool();
    referee = (hf_task){.run = run_referee};
    in_process = was_woken = false;
    plain = sim.world;
    sim.world.wait = wait_for_news;
    sim.world.wake = wake;
    sim.world.wake_at = wake_at;
    sim.world.resolve = resolve;
    sim.world.connect = open_socket;
    sim.world.connected = check_connected;
    sim.world.handshake = shake_hands;
    sim.world.read = read_socket;
    sim.world.write = write_socket;
    sim.world.is_quiet = is_quiet;
    sim.world.close = close_socket;
    sim.hooks = (sim_hooks){sim_check_head, sim_check_request, check_rest, sim_note_answer,
                            sim_check_tunnel};
}

// Before the client is freed, which may do nothing but cancel calls and close sockets.
void sim_close_books(void) {
    if (!sim_audit.on) {
        return;
    }
    while (!hf_list_is_empty(&sim_audit.dials)) {
        sim_abandon_dial(HF_OWNER(sim_audit.dials.next, sim_dial, link));
    }
    while (!hf_list_is_empty(&sim_audit.origins)) {
        sim_free_origin(HF_OWNER(sim_audit.origins.next, sim_origin, link));
    }
    sim_free_names();
    sim_audit.on = false;
}
