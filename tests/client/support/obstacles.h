/* Addresses that cannot be reached, and a shortage of descriptors. Each lasts for the test. */
#ifndef TESTS_CLIENT_SUPPORT_OBSTACLES_H
#define TESTS_CLIENT_SUPPORT_OBSTACLES_H

#include "tests/client/support/basics.h"

/* 127.X.Y.`number`, with X and Y from our process, so that one port is free on all of them. */
const char *own_address(uint8_t number);

/* For these, port 0 takes a free one. */
uint16_t refusing_port(const char *address, uint16_t port);

/* A listener with a full queue, so that the kernel ignores attempts to connect. */
typedef struct black_hole {
    int listener;
    uint16_t port;
} black_hole;

black_hole black_hole_at(const char *address, uint16_t port);
/* Lets in the next attempt, or the next retransmission of an earlier one. */
void black_hole_open(black_hole hole);

/* If false, it has said that the test is cut short. */
bool has_ipv6_loopback(void);

/* Leaves the process this many more descriptors to open. */
void leave_descriptors(unsigned count);

/* From now on, the kernel refuses this thread every socket option, as some sandboxes do. */
void refuse_socket_options(void);

#endif
