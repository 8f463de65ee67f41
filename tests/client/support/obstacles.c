#include "tests/client/support/obstacles.h"

#include "tests/client/support/cleanup.h"
#include "tests/client/support/sockets.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <poll.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

const char *own_address(uint8_t number) {
    return format("127.%d.%d.%u", 1 + getpid() / 256 % 254, getpid() % 256, number);
}

uint16_t refusing_port(const char *address, uint16_t port) {
    return port_of(closed_at_test_end(bound_socket(SOCK_STREAM, address, port)));
}

black_hole black_hole_at(const char *address, uint16_t port) {
    const int listener = closed_at_test_end(bound_socket(SOCK_STREAM, address, port));
    REQUIRE(listen(listener, 0) == 0); /* Room for one. */
    closed_at_test_end(connected_socket(address, port_of(listener)));
    REQUIRE(poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, PATIENCE_MS) == 1);
    return (black_hole){listener, port_of(listener)};
}

void black_hole_open(black_hole hole) {
    closed_at_test_end(accept4(hole.listener, NULL, NULL, SOCK_CLOEXEC));
}

bool has_ipv6_loopback(void) {
    const int probe = bound_socket(SOCK_STREAM, "::1", 0);
    if (probe < 0) {
        fputs("This machine has no ::1, so a test leaves out IPv6.\n", stderr);
        return false;
    }
    close(probe);
    return true;
}

static void restore_limit(void *limit) {
    REQUIRE(setrlimit(RLIMIT_NOFILE, limit) == 0);
}

void leave_descriptors(unsigned count) {
    struct rlimit *const before = test_memory(sizeof *before);
    REQUIRE(getrlimit(RLIMIT_NOFILE, before) == 0);
    at_test_end(restore_limit, before);
    /* The limit is on a descriptor's number, so first fill the gaps below those that are open. */
    const rlim_t highest = 128;
    REQUIRE(descriptors_in_use() < highest / 2);
    int last = 0;
    while ((rlim_t)last < highest) {
        last = closed_at_test_end(open("/dev/null", O_RDONLY | O_CLOEXEC));
    }
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){highest + 1 + count, before->rlim_max}) == 0);
}

void refuse_socket_options(void) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_setsockopt, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOPROTOOPT),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                  &(struct sock_fprog){COUNT_OF(rules), rules}) == 0);
}
