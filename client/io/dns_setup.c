/* Setting c-ares up: its options, its servers, and its sockets, which join our epoll. */
#include "client/base/text.h"
#include "client/io/dns.h"

#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    FIRST_TIMEOUT_MS = 2000, /* It doubles with each try. */
    TRIES = 3,
};

static void watch_socket(void *context, ares_socket_t descriptor, int readable, int writable) {
    const hf_system *const system = context;
    struct epoll_event event = {.events = (readable ? EPOLLIN : 0U) | (writable ? EPOLLOUT : 0U),
                                .data.u64 = HF_EVENT_OF_RESOLVER(descriptor)};
    /* A socket that cannot be watched leaves its query to time out. */
    if (event.events == 0) {
        epoll_ctl(system->world.descriptor, EPOLL_CTL_DEL, descriptor, NULL);
    } else if (epoll_ctl(system->world.descriptor, EPOLL_CTL_ADD, descriptor, &event) != 0) {
        epoll_ctl(system->world.descriptor, EPOLL_CTL_MOD, descriptor, &event);
    }
}

void hf_dns_note_shortage(hf_system *system, int error) {
    if (hf_is_shortage(error)) {
        system->shortages++;
        system->shortage_error = error;
    }
}

/* Left to itself, c-ares 1.18 writes to TCP with writev, which can raise SIGPIPE. To replace that
 * one call, it must be given all five. */
static ares_socket_t open_socket(int family, int type, int protocol, void *context) {
    const int descriptor = socket(family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, protocol);
    if (descriptor < 0) {
        hf_dns_note_shortage(context, errno);
    }
    return descriptor;
}

static int close_socket(ares_socket_t descriptor, void *context) {
    (void)context;
    return close(descriptor);
}

static int connect_socket(ares_socket_t descriptor, const struct sockaddr *address,
                          ares_socklen_t size, void *context) {
    (void)context;
    return connect(descriptor, address, size);
}

static ares_ssize_t read_socket(ares_socket_t descriptor, void *bytes, size_t capacity, int flags,
                                struct sockaddr *sender, ares_socklen_t *size, void *context) {
    (void)context;
    return recvfrom(descriptor, bytes, capacity, flags, sender, size);
}

static ares_ssize_t write_socket(ares_socket_t descriptor, const struct iovec *pieces, int count,
                                 void *context) {
    (void)context;
    const struct msghdr message = {.msg_iov = (struct iovec *)pieces, .msg_iovlen = (size_t)count};
    return sendmsg(descriptor, &message, MSG_NOSIGNAL);
}

static const struct ares_socket_functions socket_functions = {
    open_socket, close_socket, connect_socket, read_socket, write_socket};

/* c-ares would wrap a port that is too large, and so ask some other server. Newer versions skip an
 * empty entry, even if that leaves no server. */
static bool has_bad_entry(hf_span servers) {
    while (servers.size > 0) {
        hf_span port = hf_trimmed(hf_take_until(&servers, ','));
        if (port.size == 0) {
            return true;
        }
        if (port.bytes[0] == '[') {
            hf_take_until(&port, ']');
        }
        hf_take_until(&port, ':');
        uint32_t number = 0;
        /* With another colon, it is a bare IPv6 address. */
        if (port.size > 0 && memchr(port.bytes, ':', port.size) == NULL &&
            (!hf_read_decimal(port, UINT16_MAX, &number) || number == 0)) {
            return true;
        }
    }
    return false;
}

bool hf_has_spare_descriptor(const hf_system *system) {
    const int spare = fcntl(system->waker, F_DUPFD_CLOEXEC, 0);
    return spare >= 0 && close(spare) == 0;
}

hf_status hf_dns_open(hf_system *system, const char *servers) {
    struct ares_options options = {.timeout = FIRST_TIMEOUT_MS,
                                   .tries = TRIES,
                                   .sock_state_cb = watch_socket,
                                   .sock_state_cb_data = system};
    int chosen = ARES_OPT_TIMEOUTMS | ARES_OPT_TRIES | ARES_OPT_SOCK_STATE_CB;
#ifdef ARES_OPT_QUERY_CACHE
    chosen |= ARES_OPT_QUERY_CACHE; /* Off, with its TTL of 0. It would outlast our own. */
#endif
#if ARES_VERSION >= 0x012000
    /* From 1.32, a server that has been quick gets as little as 250 ms at first. Three tries would
     * be over in two seconds, so spend the same total on more and shorter ones. */
    options.tries = (1 << TRIES) - 1;
    options.maxtimeout = FIRST_TIMEOUT_MS;
    chosen |= ARES_OPT_MAXTIMEOUTMS;
#endif
    hf_list_init(&system->unhedged);
    /* ares_library_init, which is not thread-safe, does nothing that Linux needs. */
    if (ares_init_options(&system->resolver, &options, chosen) != ARES_SUCCESS) {
        system->resolver = NULL;
        return HF_NO_RESOURCES;
    }
    /* If it lacked one for resolv.conf, c-ares has silently settled on 127.0.0.1. */
    if (!hf_has_spare_descriptor(system)) {
        return HF_NO_RESOURCES;
    }
    ares_set_socket_functions(system->resolver, &socket_functions, system);
    if (servers != NULL &&
        (*servers == '\0' || has_bad_entry(hf_string(servers)) ||
         ares_set_servers_ports_csv(system->resolver, servers) != ARES_SUCCESS)) {
        return HF_BAD_DNS_SERVERS;
    }
    return HF_OK;
}

void hf_dns_close(hf_system *system) {
    if (system->resolver != NULL) {
        ares_destroy(system->resolver);
    }
}
