// Sockets, and the engine's side of the contract in client/loop/world.h.
#include "fuzz/sim/world.h"

#include <errno.h>

#define CONTRACT(condition) SIM_REQUIRE("world-contract", condition)

enum {
    COMPARED_BYTES = 256,
};

// Sockets of earlier runs, kept for their buffers: under ASan, allocating is most of a run's cost.
static sim_socket *spares[16];
static size_t spare_count;

void sim_free_socket(sim_socket *socket) {
    spec_bytes_free(&socket->refused);
    spec_bytes_free(&socket->switched);
    if (spare_count < SIM_COUNT(spares)) {
        spares[spare_count++] = socket;
        return;
    }
    sim_free_request(&socket->request);
    spec_bytes_free(&socket->content);
    spec_bytes_free(&socket->output);
    free(socket);
}

static sim_socket *live(hf_socket *handle) {
    sim_socket *const socket = (sim_socket *)handle;
    SIM_REQUIRE("use-after-close", socket->closed_at == 0);
    return socket;
}

static sim_socket *established(hf_socket *handle) {
    sim_socket *const socket = live(handle);
    CONTRACT(socket->connected && socket->securing == socket->secured);
    return socket;
}

static hf_io fail(sim_socket *socket, hf_error kind, int error) {
    socket->socket.failure = (hf_failure){
        .kind = kind, .system_error = error, .text = error == 0 ? "as scripted" : NULL};
    return HF_IO_FAILED;
}

// The window grows, so that a large body takes few writes.
static void open_window(sim_socket *socket) {
    socket->room = socket->peer.window > 0 ? socket->peer.window + socket->written / 16 : SIZE_MAX;
    socket->room_at = HF_NEVER;
}

uint64_t sim_socket_next_event(const sim_socket *socket) {
    return socket->news ? sim.now
                        : hf_least(hf_least(socket->ready_at, socket->room_at),
                                   hf_least(socket->piece_at, socket->ending_at));
}

static void notice_input(sim_socket *socket) {
    const size_t unread = socket->arrived - socket->taken;
    socket->readable |= (unread > 0 && unread >= socket->batch) || socket->ended != SIM_STAY;
}

void sim_socket_catch_up(sim_socket *socket) {
    socket->news = sim_socket_next_event(socket) <= sim.now;
    if (socket->ready_at <= sim.now) {
        socket->ready_at = HF_NEVER;
        socket->ready = true;
    }
    if (socket->room_at <= sim.now) {
        open_window(socket);
    }
    sim_server_catch_up(socket);
    notice_input(socket);
    socket->writable = socket->room > 0 || socket->ended != SIM_STAY;
}

void sim_socket_announce(sim_socket *socket) {
    CONTRACT(socket->socket.task != NULL);
    if (sim_socket_next_event(socket) <= sim.now) {
        const bool only_input = socket->batch > 0 && socket->room_at > sim.now;
        sim_socket_catch_up(socket);
        socket->news = false;
        if (socket->readable || !only_input) {
            hf_schedule(sim.world.tasks, socket->socket.task);
        }
    }
}

static hf_socket *open_socket(hf_world *world, const hf_address *address, uint16_t port,
                              int *error) {
    (void)world;
    CONTRACT((address->size == 4 || address->size == 16) && port != 0);
    const sim_peer_script peer = sim.peers[address->bytes[address->size - 1] % SIM_PEERS];
    if (sim.open_count >= sim.descriptors || (peer.connect_error != 0 && peer.connect_ms == 0)) {
        *error = sim.open_count >= sim.descriptors ? EMFILE : (int)peer.connect_error;
        return NULL;
    }
    sim_socket *const socket = spare_count > 0 ? spares[--spare_count] : calloc(1, sizeof *socket);
    SIM_REQUIRE("simulation", socket != NULL);
    sim_clear_request(&socket->request);
    *socket = (sim_socket){.number = sim.socket_count,
                           .request = socket->request,
                           .content = sim_emptied(socket->content),
                           .output = sim_emptied(socket->output),
                           .address = *address,
                           .port = port,
                           .peer = peer,
                           .is_proxy = port == SIM_PROXY_PORT || port == SIM_OTHER_PROXY_PORT,
                           .opened_at = sim.now,
                           .ready_at = sim_after(peer.connect_ms),
                           .piece_at = HF_NEVER,
                           .ending_at = HF_NEVER};
    open_window(socket);
    sim.sockets =
        spec_grow(sim.sockets, &sim.socket_capacity, sim.socket_count + 1, sizeof(sim_socket *));
    sim.sockets[sim.socket_count++] = socket;
    hf_link_before(&sim.open, &socket->open);
    sim.open_count++;
    return &socket->socket;
}

static hf_io check_connected(hf_socket *handle) {
    sim_socket *const socket = live(handle);
    CONTRACT(!socket->connected);
    if (!socket->ready) {
        return HF_IO_AGAIN;
    }
    socket->connected = socket->peer.connect_error == 0;
    return socket->connected ? HF_IO_DONE
                             : fail(socket, HF_ERROR_IO, (int)socket->peer.connect_error);
}

static hf_io shake_hands(hf_socket *handle, const hf_route *route, bool may_resume) {
    sim_socket *const socket = live(handle);
    if (!socket->securing && socket->is_proxy) {
        sim_server_enter_tunnel(socket);
    }
    CONTRACT(socket->connected && !socket->secured && socket->request_count == 0);
    CONTRACT(route->endpoint.secure && route->identity <= SIM_IDENTITIES);
    if (!socket->securing) {
        socket->securing = true;
        socket->securing_at = sim.now;
        socket->ready = false;
        socket->ready_at = sim_after(socket->peer.handshake_ms);
        handle->offered_session = may_resume && socket->peer.session != SIM_SESSION_NONE;
        socket->identity = route->identity;
        socket->insecure = route->insecure;
        snprintf(socket->server_name, sizeof socket->server_name, "%s", route->endpoint.host);
    }
    if (!socket->ready) {
        return HF_IO_AGAIN;
    }
    if (handle->offered_session && socket->peer.session == SIM_SESSION_REFUSED) {
        return fail(socket, HF_ERROR_TLS, 0);
    }
    handle->resumed = handle->offered_session;
    socket->secured = socket->peer.handshake_error == HF_ERROR_NONE;
    return socket->secured ? HF_IO_DONE : fail(socket, (hf_error)socket->peer.handshake_error, 0);
}

static hf_io read_socket(hf_socket *handle, char *bytes, size_t capacity, size_t *size) {
    sim_socket *const socket = established(handle);
    CONTRACT(capacity > 0);
    socket->batch = handle->batch;
    notice_input(socket);
    if (!socket->readable) {
        return HF_IO_AGAIN;
    }
    if (socket->taken == socket->arrived && socket->ended == SIM_BAD_RECORD) {
        return fail(socket, HF_ERROR_TLS, 0);
    }
    if (socket->taken == socket->arrived) {
        return socket->ended == SIM_CLOSE ? HF_IO_END : fail(socket, HF_ERROR_IO, ECONNRESET);
    }
    *size = (size_t)hf_least(capacity, socket->arrived - socket->taken);
    memcpy(bytes, socket->output.data + socket->taken, *size);
    socket->taken += *size;
    socket->readable = socket->taken < socket->arrived || socket->ended != SIM_STAY;
    return HF_IO_DONE;
}

static hf_io write_socket(hf_socket *handle, hf_span bytes, size_t *size) {
    sim_socket *const socket = established(handle);
    const hf_span start = {bytes.bytes, (size_t)hf_least(bytes.size, COMPARED_BYTES)};
    CONTRACT(bytes.size > 0);
    CONTRACT(socket->refused.length == 0 ||
             (bytes.size == socket->refused_size && sim_equal(start, sim_span(&socket->refused))));
    socket->refused.length = 0;
    if (!socket->handed_over) {
        sim_server_expect(socket);
    }
    if (socket->ended != SIM_STAY) {
        return fail(socket, HF_ERROR_IO, EPIPE);
    }
    if (!socket->writable) {
        spec_bytes_append(&socket->refused, start.bytes, start.size);
        socket->refused_size = bytes.size;
        return HF_IO_AGAIN;
    }
    *size = (size_t)hf_least(bytes.size, socket->room);
    socket->written += *size;
    socket->room -= *size;
    if (socket->room == 0) {
        socket->writable = false;
        socket->room_at = sim_after(socket->peer.window_ms);
    }
    if (socket->handed_over) {
        spec_bytes_append(&socket->switched, bytes.bytes, *size);
    } else {
        sim_server_receive(socket, (hf_span){bytes.bytes, *size});
    }
    return HF_IO_DONE;
}

static bool is_quiet(hf_socket *handle, bool probe) {
    sim_socket *const socket = established(handle);
    socket->batch = handle->batch;
    CONTRACT(socket->batch == 0);
    notice_input(socket);
    if (probe) {
        socket->probed_at = sim.now;
        sim_socket_catch_up(socket);
    }
    return !socket->readable;
}

static void close_socket(hf_socket *handle) {
    sim_socket *const socket = live(handle);
    socket->closed_at = sim.now;
    hf_unlink(&socket->open);
    sim.open_count--;
}

void sim_install_sockets(hf_world *world) {
    world->connect = open_socket;
    world->connected = check_connected;
    world->handshake = shake_hands;
    world->read = read_socket;
    world->write = write_socket;
    world->is_quiet = is_quiet;
    world->close = close_socket;
}
