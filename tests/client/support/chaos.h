/* A server in a process of its own that closes, resets and stalls. What it does to "/NUMBER"
 * follows from the seed and the number, so that the client knows what each call must come to. */
#ifndef TESTS_CLIENT_SUPPORT_CHAOS_H
#define TESTS_CLIENT_SUPPORT_CHAOS_H

#include "tests/client/support/server.h"

#include <sys/types.h>

enum {
    CHAOS_LARGEST_BODY = 40000,
};

typedef enum chaos_ending {
    CHAOS_STAYS,
    CHAOS_CLOSES,
    CHAOS_RESETS,
    CHAOS_STALLS, /* Until the client closes. */
} chaos_ending;

typedef struct chaos_plan {
    hf_framing framing;
    chaos_ending ending;
    bool whole;       /* Else the ending comes before the response's. */
    size_t body_size; /* The body is the pattern, from `body_offset`. */
    uint64_t body_offset;
    uint64_t cut; /* Decides where the response is split, or cut short. */
} chaos_plan;

chaos_plan chaos_plan_for(uint64_t seed, uint64_t number);

typedef struct chaos {
    pid_t process;
    uint16_t ports[TRANSPORTS];
    atomic_uchar *arrivals; /* How often each number has been asked for. Shared with the server. */
} chaos;

/* For numbers below `count`. Call it before any thread starts. The server dies with us. */
chaos chaos_start(uint64_t seed, uint64_t count);
void chaos_stop(const chaos *running);

#endif
