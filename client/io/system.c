/* The event loop's side of the real world, and a client on it. */
#include "client/base/spares.h"
#include "client/engine/client.h"
#include "client/io/io.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#define SECOND (1000 * HF_MILLISECOND)

static uint64_t read_clock(hf_world *world) {
    (void)world;
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * SECOND + (uint64_t)now.tv_nsec;
}

static int64_t read_date(hf_world *world) {
    (void)world;
    return time(NULL);
}

static void note_events(hf_system *system, hf_tcp *tcp, uint32_t events) {
    const uint32_t broken = EPOLLERR | EPOLLHUP;
    tcp->hung_up |= (events & (broken | EPOLLRDHUP)) != 0;
    tcp->urgent |= (events & EPOLLPRI) != 0;
    tcp->readable |= (events & (broken | EPOLLRDHUP | EPOLLIN)) != 0;
    tcp->writable |= (events & (broken | EPOLLOUT)) != 0;
    hf_schedule(system->world.tasks, tcp->socket.task);
}

static void wait_for_events(hf_world *world, int wait_ms) {
    hf_system *const system = (hf_system *)world;
    struct epoll_event events[HF_SPARES];
    const int count = epoll_wait(system->world.descriptor, events, HF_SPARES, wait_ms);
    for (int index = 0; index < count; index++) {
        const epoll_data_t data = events[index].data;
        if (data.u64 % 2 == 0) {
            /* NOLINTNEXTLINE(performance-no-int-to-ptr): as a number, on any word size. */
            note_events(system, (hf_tcp *)(uintptr_t)data.u64, events[index].events);
        } else if (data.u64 != HF_EVENT_OF_WAKER) {
            hf_dns_process(system, (int)(data.u64 / 2), events[index].events);
        }
    }
    if (system->timer_due != HF_NEVER && read_clock(world) >= system->timer_due) {
        system->timer_due = HF_NEVER;
        hf_dns_process(system, -1, 0);
    }
}

/* Each write is a new edge, so the counter is never read. */
static void wake(hf_world *world) {
    const int saved = errno; /* This may run in a signal handler. */
    eventfd_write(((hf_system *)world)->waker, 1);
    errno = saved;
}

/* The timer only ever moves earlier. One that fires early costs less than a system call a request.
 */
static void wake_at(hf_world *world, uint64_t due) {
    hf_system *const system = (hf_system *)world;
    due = hf_least(due, hf_dns_next_due(system));
    if (due < system->timer_due) {
        const struct itimerspec when = {.it_value = {(time_t)(due / SECOND), (long)(due % SECOND)}};
        timerfd_settime(system->timer, TFD_TIMER_ABSTIME, &when, NULL);
        system->timer_due = due;
    }
}

static void hold_reserve(hf_system *system) {
    system->reserve = system->uses_store ? fcntl(system->waker, F_DUPFD_CLOEXEC, 0) : -1;
}

/* The system's store is read during handshakes. If the socket has taken the last descriptor, the
 * library says nothing of that, and calls a good certificate untrusted. */
static hf_io shake_hands(hf_socket *socket, const hf_route *route, bool may_resume) {
    hf_system *const system = ((hf_tcp *)socket)->system;
    if (system->reserve >= 0) {
        close(system->reserve);
    }
    const hf_io io = hf_tls_handshake(socket, route, may_resume);
    hold_reserve(system);
    return io;
}

static hf_io read_socket(hf_socket *socket, char *bytes, size_t capacity, size_t *size) {
    hf_tcp *const tcp = (hf_tcp *)socket;
    if (socket->batch != tcp->batch) {
        hf_tcp_apply_batch(tcp);
    }
    return (tcp->tls != NULL ? hf_tls_read : hf_tcp_read)(tcp, bytes, capacity, size);
}

static hf_io write_socket(hf_socket *socket, hf_span bytes, size_t *size) {
    hf_tcp *const tcp = (hf_tcp *)socket;
    return (tcp->tls != NULL ? hf_tls_write : hf_tcp_write)(tcp, bytes, size);
}

/* Reading lets TLS take in session tickets, which are not stray data. */
static bool is_quiet(hf_socket *socket, bool probe) {
    hf_tcp *const tcp = (hf_tcp *)socket;
    tcp->readable |= probe;
    char byte = 0;
    size_t size = 0;
    return read_socket(socket, &byte, 1, &size) == HF_IO_AGAIN &&
           (tcp->tls == NULL || !hf_tls_holds_input(tcp));
}

static void close_socket(hf_socket *socket) {
    hf_tcp *const tcp = (hf_tcp *)socket;
    if (tcp->tls != NULL) {
        hf_tls_close(tcp);
    }
    hf_tcp_close(tcp);
}

static void destroy(hf_world *world) {
    hf_system *const system = (hf_system *)world;
    hf_dns_close(system);
    hf_tls_free(system);
    const int descriptors[] = {system->reserve, system->timer, system->waker,
                               system->world.descriptor};
    for (size_t index = 0; index < sizeof descriptors / sizeof descriptors[0]; index++) {
        if (descriptors[index] >= 0) {
            close(descriptors[index]);
        }
    }
    hf_deallocate(system);
}

static bool watch_waker(const hf_system *system, int descriptor) {
    struct epoll_event event = {.events = EPOLLIN | EPOLLET, .data.u64 = HF_EVENT_OF_WAKER};
    return descriptor >= 0 &&
           epoll_ctl(system->world.descriptor, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

static hf_status open_system(hf_system *system, const hf_client_options *options) {
    system->world = (hf_world){
        .now = read_clock,
        .unix_time = read_date,
        .variable = secure_getenv,
        .read_file = pread,
        .add_identity = hf_tls_add_identity,
        .wait = wait_for_events,
        .wake = wake,
        .wake_at = wake_at,
        .resolve = hf_dns_resolve,
        .connect = hf_tcp_connect,
        .connected = hf_tcp_connected,
        .handshake = shake_hands,
        .read = read_socket,
        .write = write_socket,
        .is_quiet = is_quiet,
        .close = close_socket,
        .destroy = destroy,
    };
    system->timer_due = HF_NEVER;
    system->world.descriptor = epoll_create1(EPOLL_CLOEXEC);
    system->waker = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    system->timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
    system->uses_store = options->ca_file == NULL;
    hold_reserve(system);
    if (!watch_waker(system, system->waker) || !watch_waker(system, system->timer) ||
        getentropy(&system->world.seed, sizeof system->world.seed) != 0) {
        return HF_NO_RESOURCES;
    }
    const hf_status status = hf_dns_open(system, options->dns_servers);
    /* A program that never uses TLS does not pay to load the system's store. */
    return status == HF_OK && options->ca_file != NULL ? hf_tls_open(system, options->ca_file)
                                                       : status;
}

hf_status hf_client_new(hf_client **client, const hf_client_options *options) {
    hf_client_options read;
    hf_status status = hf_read_client_options(options, &read);
    if (status != HF_OK) {
        return status;
    }
    hf_system *const system = hf_allocate(sizeof *system);
    if (system == NULL) {
        return HF_NO_RESOURCES;
    }
    status = open_system(system, &read);
    if (status == HF_OK) {
        status = hf_client_on(&system->world, &read, client);
    }
    if (status != HF_OK) {
        destroy(&system->world);
    }
    return status;
}
