/* Look-ups through c-ares. */
#include "client/io/dns.h"

#include <sys/epoll.h>

enum {
    HEDGE_MS = 1000,
};

typedef struct query {
    hf_system *system;
    hf_question *question; /* NULL once it is answered. */
    hf_link unhedged;
    uint64_t hedge_at;
    unsigned running; /* Requests to c-ares. */
    int family;
    uint64_t shortages; /* The system's count when it began. */
    char host[];
} query;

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
        const hf_address address = address_of(node);
        const bool fits = taken[node->ai_family == AF_INET]++ < HF_MAX_ADDRESSES / 2;
        if (fits) {
            addresses->items[addresses->count++] = address;
            ttl = node->ai_ttl < ttl ? node->ai_ttl : ttl;
        }
        addresses->partial |= !fits || memcmp(address.bytes, (uint8_t[16]){0}, address.size) == 0;
    }
    /* c-ares does not say whether the other family has no address, or its query failed. */
    addresses->partial |= taken[true] == 0;
    return ttl > 0 ? (uint32_t)ttl : 0;
}

static hf_failure failure_of(int status, bool dns_was_asked) {
    if (status == ARES_ENOMEM) {
        return HF_NO_MEMORY;
    }
    if (status == ARES_ENOTFOUND && !dns_was_asked) { /* As under .onion. */
        return (hf_failure){.kind = HF_ERROR_DNS, .text = "it is no name for DNS"};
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
    system->asking = true;
    ares_getaddrinfo(system->resolver, asked->host, NULL, &hints, callback, asked);
    system->asking = false;
    hf_dns_note_shortage(system,
                         errno); /* The only trace of a hosts file that could not be opened. */
}

/* The first addresses to come are the answer. A failure is only if it is `final`. */
static void end_request(query *asked, int status, struct ares_addrinfo *found, bool final) {
    hf_system *const system = asked->system;
    /* c-ares answers from the hosts file, and for localhost, before ares_getaddrinfo returns. */
    hf_addresses addresses = {.from_dns = !system->asking};
    const uint32_t ttl = status == ARES_SUCCESS ? collect(found, &addresses) : 0;
    if (found != NULL) {
        ares_freeaddrinfo(found);
    }
    if (asked->question != NULL && status != ARES_EDESTRUCTION && (addresses.count > 0 || final)) {
        const hf_failure shortage = {.kind = HF_ERROR_RESOURCES,
                                     .system_error = system->shortage_error};
        const hf_failure failure = asked->shortages != system->shortages
                                       ? shortage
                                       : failure_of(status, addresses.from_dns);
        asked->question->answer(asked->question, addresses.count > 0 ? &addresses : NULL, ttl,
                                addresses.count > 0 ? NULL : &failure);
        asked->question = NULL;
    }
    if (--asked->running == 0) {
        hf_unlink(&asked->unhedged);
        hf_deallocate(asked);
        system->world.lookup_count--;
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

int hf_dns_resolve(hf_world *world, hf_question *question) {
    const char *const host = question->host;
    hf_system *const system = (hf_system *)world;
    /* With no descriptor for the hosts file or a socket, c-ares would blame the name or the server.
     */
    if (!hf_has_spare_descriptor(system)) {
        return errno;
    }
    query *const asked = hf_allocate(sizeof *asked + strlen(host) + 1);
    if (asked == NULL) {
        return ENOMEM;
    }
    asked->system = system;
    asked->question = question;
    asked->shortages = system->shortages;
    memcpy(asked->host, host, strlen(host) + 1);
    system->world.lookup_count++;
    asked->family = AF_UNSPEC;
    asked->running = 1;
    asked->hedge_at = world->now(world) + HEDGE_MS * HF_MILLISECOND;
    hf_link_before(&system->unhedged, &asked->unhedged);
    ask(asked, AF_UNSPEC, on_answer);
    return 0;
}

void hf_dns_process(hf_system *system, int descriptor, uint32_t events) {
    if (descriptor >= 0 || system->world.lookup_count > 0) {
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
    return system->world.lookup_count > 0
               ? system->world.now(&system->world) + LOOK_IN_MS * HF_MILLISECOND
               : HF_NEVER;
}
