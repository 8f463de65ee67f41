#include "client/io/io.h"

#include <errno.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

static int start_connecting(int descriptor, const hf_address *address, uint16_t port) {
    struct sockaddr_in ipv4 = {.sin_family = AF_INET, .sin_port = htons(port)};
    struct sockaddr_in6 ipv6 = {
        .sin6_family = AF_INET6, .sin6_port = htons(port), .sin6_scope_id = address->scope};
    memcpy(&ipv4.sin_addr, address->bytes, sizeof ipv4.sin_addr);
    memcpy(&ipv6.sin6_addr, address->bytes, sizeof ipv6.sin6_addr);
    return address->size == 4 ? connect(descriptor, (const struct sockaddr *)&ipv4, sizeof ipv4)
                              : connect(descriptor, (const struct sockaddr *)&ipv6, sizeof ipv6);
}

/* A connection works without these, so a kernel or a sandbox may refuse them. */
static void tune(int descriptor) {
    const int on = 1;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
    /* Otherwise the kernel takes megabytes at once, and a slow upload looks stalled as they drain.
     */
    const int most_unsent = 128 * 1024;
    setsockopt(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &most_unsent, sizeof most_unsent);
}

hf_socket *hf_tcp_connect(hf_world *world, const hf_address *address, uint16_t port, int *error) {
    hf_system *const system = (hf_system *)world;
    hf_tcp *const tcp = hf_allocate(sizeof *tcp);
    if (tcp == NULL) {
        *error = ENOMEM;
        return NULL;
    }
    struct epoll_event event = {.events = EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLPRI | EPOLLET,
                                .data.u64 = (uintptr_t)tcp};
    const int descriptor = socket(address->size == 4 ? AF_INET : AF_INET6,
                                  SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor >= 0 &&
        (start_connecting(descriptor, address, port) == 0 || errno == EINPROGRESS) &&
        epoll_ctl(system->world.descriptor, EPOLL_CTL_ADD, descriptor, &event) == 0) {
        tune(descriptor);
        tcp->system = system;
        tcp->descriptor = descriptor;
        return &tcp->socket;
    }
    *error = errno;
    if (descriptor >= 0) {
        close(descriptor);
    }
    hf_deallocate(tcp);
    return NULL;
}

static hf_io fail(hf_tcp *tcp, int error) {
    tcp->socket.failure = (hf_failure){.kind = HF_ERROR_IO, .system_error = error};
    return HF_IO_FAILED;
}

hf_io hf_tcp_connected(hf_socket *socket) {
    hf_tcp *const tcp = (hf_tcp *)socket;
    int error = 0;
    socklen_t size = sizeof error;
    if (tcp->hung_up && getsockopt(tcp->descriptor, SOL_SOCKET, SO_ERROR, &error, &size) != 0) {
        error = errno;
    }
    /* These mean that it did connect. The server may have answered before it reset. */
    if (error == ECONNRESET || error == EPIPE) {
        tcp->write_error = error;
    } else if (error != 0) {
        return fail(tcp, error);
    }
    return tcp->writable ? HF_IO_DONE : HF_IO_AGAIN;
}

/* The kernel makes an edge at once if that much is already there. */
void hf_tcp_apply_batch(hf_tcp *tcp) {
    const int least = tcp->socket.batch > 0 ? (int)tcp->socket.batch : 1;
    setsockopt(tcp->descriptor, SOL_SOCKET, SO_RCVLOWAT, &least, sizeof least);
    tcp->batch = tcp->socket.batch;
    tcp->readable |= tcp->batch == 0;
}

hf_io hf_tcp_read(hf_tcp *tcp, char *bytes, size_t capacity, size_t *size) {
    if (!tcp->readable) {
        return HF_IO_AGAIN;
    }
    const ssize_t got = recv(tcp->descriptor, bytes, capacity, 0);
    if (got > 0) {
        /* A short read has emptied the socket, and whatever comes next makes a new edge. */
        tcp->readable = (size_t)got == capacity || tcp->hung_up || tcp->urgent;
        *size = (size_t)got;
        return HF_IO_DONE;
    }
    if (got == 0) {
        /* The kernel reports a reset once. If a write took that report, this end is not clean.
         * EPIPE is what a reset after a clean end gives. */
        const bool clean = tcp->write_error == 0 || tcp->write_error == EPIPE;
        return clean ? HF_IO_END : fail(tcp, tcp->write_error);
    }
    if (errno == EAGAIN) {
        tcp->readable = false;
        return HF_IO_AGAIN;
    }
    tcp->write_error = errno;
    return fail(tcp, errno);
}

hf_io hf_tcp_write(hf_tcp *tcp, hf_span bytes, size_t *size) {
    if (tcp->write_error != 0) {
        return fail(tcp, tcp->write_error);
    }
    if (!tcp->writable) {
        return HF_IO_AGAIN;
    }
    const ssize_t sent = send(tcp->descriptor, bytes.bytes, bytes.size, MSG_NOSIGNAL);
    if (sent >= 0) {
        *size = (size_t)sent;
        return HF_IO_DONE;
    }
    if (errno == EAGAIN) {
        tcp->writable = false;
        return HF_IO_AGAIN;
    }
    tcp->write_error = errno;
    tcp->readable = tcp->hung_up = true;
    return fail(tcp, tcp->write_error);
}

void hf_tcp_close(hf_tcp *tcp) {
    /* Closing alone would leave it in epoll while a forked child still had the descriptor. */
    epoll_ctl(tcp->system->world.descriptor, EPOLL_CTL_DEL, tcp->descriptor, NULL);
    close(tcp->descriptor);
    hf_deallocate(tcp);
}
