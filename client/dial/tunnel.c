#include "client/dial/tunnel.h"

#include "client/base/memory.h"
#include "client/request/message.h"

#include <stdio.h>

enum {
    MOST_FIELDS = 64,
    LARGEST_HEAD = 16384,
};

struct hf_tunnel {
    hf_buffer request;
    size_t sent;
    hf_parser parser;
    hf_field fields[MOST_FIELDS];
    size_t received;
    char response[LARGEST_HEAD + 1];
    char refusal[sizeof "it answered 999"];
};

hf_tunnel *hf_tunnel_new(const hf_endpoint *target, const hf_url *proxy) {
    hf_tunnel *const tunnel = hf_allocate(sizeof *tunnel);
    if (tunnel == NULL) {
        return NULL;
    }
    hf_write_connect(target, proxy, &tunnel->request);
    if (tunnel->request.failed) {
        hf_tunnel_free(tunnel);
        return NULL;
    }
    hf_parser_init(&tunnel->parser, tunnel->fields, MOST_FIELDS,
                   &(hf_limits){.head_bytes = LARGEST_HEAD});
    hf_expect(&tunnel->parser, HF_REQUEST_CONNECT);
    return tunnel;
}

void hf_tunnel_free(hf_tunnel *tunnel) {
    if (tunnel != NULL) {
        hf_buffer_free(&tunnel->request);
        hf_deallocate(tunnel);
    }
}

static hf_io fail(hf_socket *socket, const char *text) {
    socket->failure = (hf_failure){.kind = HF_ERROR_PROXY, .text = text};
    return HF_IO_FAILED;
}

static hf_io read_answer(hf_tunnel *tunnel, hf_socket *socket) {
    hf_event event = HF_EVENT_INTERIM;
    while (event == HF_EVENT_INTERIM) {
        hf_span unused;
        hf_result result;
        event = hf_parse(&tunnel->parser, tunnel->response, tunnel->received, &unused, 1, &result);
        tunnel->received -= result.consumed;
        if (result.consumed > 0) {
            memmove(tunnel->response, tunnel->response + result.consumed, tunnel->received);
        }
    }
    if (event == HF_EVENT_NEED_MORE) {
        return HF_IO_AGAIN;
    }
    const hf_response *const response = &tunnel->parser.response;
    if (response->status >= 300) {
        snprintf(tunnel->refusal, sizeof tunnel->refusal, "it answered %u",
                 response->status % 1000U);
        return fail(socket, tunnel->refusal);
    }
    if (event != HF_EVENT_HEAD) {
        return fail(socket, hf_refusal_message(&tunnel->parser.refusal));
    }
    /* A TLS server never speaks first, so these could only be the proxy's. */
    return tunnel->received > 0 ? fail(socket, "it sent bytes after its answer") : HF_IO_DONE;
}

hf_io hf_tunnel_advance(hf_tunnel *tunnel, const hf_world *world, hf_socket *socket) {
    size_t size = 0;
    while (tunnel->sent < tunnel->request.size) {
        const hf_span rest = {tunnel->request.bytes + tunnel->sent,
                              tunnel->request.size - tunnel->sent};
        const hf_io io = world->write(socket, rest, &size);
        if (io != HF_IO_DONE) {
            return io;
        }
        tunnel->sent += size;
    }
    hf_io io = HF_IO_AGAIN;
    while (io == HF_IO_AGAIN) {
        io = world->read(socket, tunnel->response + tunnel->received,
                         sizeof tunnel->response - tunnel->received, &size);
        if (io != HF_IO_DONE) {
            return io == HF_IO_END ? fail(socket, "it closed the connection") : io;
        }
        tunnel->received += size;
        io = read_answer(tunnel, socket);
    }
    return io;
}
