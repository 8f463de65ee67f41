/* Look-ups through c-ares, whose sockets join our epoll. */
#include "client/base/text.h"
#include "client/io/io.h"

#define CARES_NO_DEPRECATED /* 1.18 has none of the replacements. */
#include <ares.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    FIRST_TIMEOUT_MS = 2000, /* It doubles with each try. */
    TRIES = 3,
    HEDGE_MS = 1000,
};

typedef struct query {
    hf_system *system;
    hf_name *name; /* NULL once it is answered. */
    hf_link unhedged;
    uint64_t hedge_at;
    unsigned running; /* Requests to c-ares. */
    int family;
    uint64_t shortages; /* The system's count when it began. */
    char host[];
} query;

static void watch_socket(void *context, ares_socket_t descriptor, int readable, int writable) {
    const hf_system *const system = context;
    struct epoll_event event = {.events = (readable ? EPOLLIN : 0U) | (writable ? EPOLLOUT : 0U),
                                .data.u64 = HF_EVENT_OF_RESOLVER(descriptor)};
    /* A socket that cannot be watched leaves its query to time out. */
    if (event.events == 0) {
        epoll_ctl(system->epoll, EPOLL_CTL_DEL, descriptor, NULL);
    } else if (epoll_ctl(system->epoll, EPOLL_CTL_ADD, descriptor, &event) != 0) {
        epoll_ctl(system->epoll, EPOLL_CTL_MOD, descriptor, &event);
    }
}

/* c-ares does not say that it lacked a descriptor. It blames the servers, or gives the answer for
 * whichever family or source it could still ask. */
static void note_shortage(hf_system *system, int error) {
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
        note_shortage(context, errno);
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

static bool has_spare_descriptor(const hf_system *system) {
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
    if (!has_spare_descriptor(system)) {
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

static hf_address address_of(const struct ares_addrinfo_node *node) {
    hf_address address = {0};
    if (node->ai_family == AF_INET) {
        const struct sockaddr_in *const ipv4 = (const void *)node->ai_addr;
        address.size = sizeof ipv4->sin_addr;
        memcpy(address.bytes, &ipv4->sin_addr, sizeof ipv4->sin_addr);
    } else {
        const struct sockaddr_in6 *const ipv6 = (const void *)node->ai_addr;
        address.size = sizeof ipv6->sin6_addr;
        address.scope = ipv6->sin6_scope_id;
        memcpy(address.bytes, &ipv6->sin6_addr, sizeof ipv6->sin6_addr);
    }
    return address;
}

/* Returns the shortest TTL on the way to any of them. Neither family may crowd the other out. */
static uint32_t collect(const struct ares_addrinfo *found, hf_addresses *addresses) {
    int ttl = INT32_MAX;
    for (const struct ares_addrinfo_cname *alias = found->cnames; alias; alias = alias->next) {
        ttl = alias->ttl < ttl ? alias->ttl : ttl;
    }
    size_t taken[2] = {0, 0};
    for (const struct ares_addrinfo_node *node = found->nodes; node; node = node->ai_next) {
        if (taken[node->ai_family == AF_INET]++ < HF_MAX_ADDRESSES / 2) {
            addresses->items[addresses->count++] = address_of(node);
            ttl = node->ai_ttl < ttl ? node->ai_ttl : ttl;
        }
    }
    return ttl > 0 ? (uint32_t)ttl : 0;
}

static hf_failure failure_of(int status) {
    if (status == ARES_ENOMEM) {
        return HF_NO_MEMORY;
    }
    if (status == ARES_SUCCESS || status == ARES_ENOTFOUND || status == ARES_ENODATA) {
        return (hf_failure){.kind = HF_ERROR_DNS,
                            .text = status == ARES_ENOTFOUND ? "no such name" : "it has no address",
                            .name_not_found = true};
    }
    /* 1.18 gives the first of these for all three. */
    const bool refused =
        status == ARES_ECONNREFUSED || status == ARES_ESERVFAIL || status == ARES_EREFUSED;
    return (hf_failure){.kind = HF_ERROR_DNS,
                        .text =
                            refused ? "the DNS servers failed or refused" : ares_strerror(status)};
}

static void on_answer(void *context, int status, int timeouts, struct ares_addrinfo *found);

static void ask(query *asked, int family, ares_addrinfo_callback callback) {
    /* Sorting would open a socket for each address. The dial races them instead. */
    const struct ares_addrinfo_hints hints = {
        .ai_flags = ARES_AI_NOSORT, .ai_family = family, .ai_socktype = SOCK_STREAM};
    hf_system *const system = asked->system; /* The query may be freed at once. */
    errno = 0;
    ares_getaddrinfo(system->resolver, asked->host, NULL, &hints, callback, asked);
    note_shortage(system, errno); /* The only trace of a hosts file that could not be opened. */
}

/* The first addresses to come are the answer. A failure is only if it is `final`. */
static void end_request(query *asked, int status, struct ares_addrinfo *found, bool final) {
    hf_system *const system = asked->system;
    hf_addresses addresses = {0};
    const uint32_t ttl = status == ARES_SUCCESS ? collect(found, &addresses) : 0;
    if (found != NULL) {
        ares_freeaddrinfo(found);
    }
    if (asked->name != NULL && status != ARES_EDESTRUCTION && (addresses.count > 0 || final)) {
        const hf_failure shortage = {.kind = HF_ERROR_RESOURCES,
                                     .system_error = system->shortage_error};
        const hf_failure failure =
            asked->shortages != system->shortages ? shortage : failure_of(status);
        hf_name_resolved(asked->name, addresses.count > 0 ? &addresses : NULL, ttl,
                         addresses.count > 0 ? NULL : &failure);
        asked->name = NULL;
    }
    if (--asked->running == 0) {
        hf_unlink(&asked->unhedged);
        hf_deallocate(asked);
        system->lookup_count--;
    }
}

static void on_answer(void *context, int status, int timeouts, struct ares_addrinfo *found) {
    (void)timeouts;
    query *const asked = context;
    /* Asked for both families, c-ares reports only the later answer, and "no data" for one may hide
     * a failure for the other. In 1.18, a malformed one also loses the other's addresses. So ask
     * for each alone before saying that there is no address. */
    if ((status == ARES_ENODATA && asked->family != AF_INET6) ||
        (status == ARES_EBADRESP && asked->family == AF_UNSPEC)) {
        asked->family = asked->family == AF_UNSPEC ? AF_INET : AF_INET6;
        ask(asked, asked->family, on_answer);
    } else {
        end_request(asked, status, found, true);
    }
}

static void on_hedge_answer(void *context, int status, int timeouts, struct ares_addrinfo *found) {
    (void)timeouts;
    end_request(context, status, found, false);
}

/* Some networks drop AAAA queries, and c-ares holds back the A answer until it gives up on those.
 */
static void hedge_slow_queries(hf_system *system) {
    const uint64_t now = system->world.now(&system->world);
    while (!hf_list_is_empty(&system->unhedged) &&
           HF_OWNER(system->unhedged.next, query, unhedged)->hedge_at <= now) {
        query *const slow = HF_OWNER(hf_list_take_first(&system->unhedged), query, unhedged);
        slow->running++;
        ask(slow, AF_INET, on_hedge_answer);
    }
}

int hf_dns_resolve(hf_world *world, const char *host, hf_name *name) {
    hf_system *const system = (hf_system *)world;
    /* With no descriptor for the hosts file or a socket, c-ares would blame the name or the server.
     */
    if (!has_spare_descriptor(system)) {
        return errno;
    }
    query *const asked = hf_allocate(sizeof *asked + strlen(host) + 1);
    if (asked == NULL) {
        return ENOMEM;
    }
    asked->system = system;
    asked->name = name;
    asked->shortages = system->shortages;
    memcpy(asked->host, host, strlen(host) + 1);
    system->lookup_count++;
    asked->family = AF_UNSPEC;
    asked->running = 1;
    asked->hedge_at = world->now(world) + HEDGE_MS * HF_MILLISECOND;
    hf_link_before(&system->unhedged, &asked->unhedged);
    ask(asked, AF_UNSPEC, on_answer);
    return 0;
}

void hf_dns_process(hf_system *system, int descriptor, uint32_t events) {
    if (descriptor >= 0 || system->lookup_count > 0) {
        ares_process_fd(system->resolver,
                        events & ~(uint32_t)EPOLLOUT ? descriptor : ARES_SOCKET_BAD,
                        events & EPOLLOUT ? descriptor : ARES_SOCKET_BAD);
        hedge_slow_queries(system);
    }
}

/* ares_timeout walks every query, so while any is running we just look in often. */
uint64_t hf_dns_next_due(hf_system *system) {
    enum {
        LOOK_IN_MS = 100,
    };
    return system->lookup_count > 0
               ? system->world.now(&system->world) + LOOK_IN_MS * HF_MILLISECOND
               : HF_NEVER;
}
