/* Host names to addresses: pins, a cache, one look-up for all who ask at once, and a queue. */
#ifndef CLIENT_DIAL_NAMES_H
#define CLIENT_DIAL_NAMES_H

#include "client/loop/loop.h"

typedef struct hf_names hf_names;

typedef struct hf_lookup {
    hf_task *task; /* Scheduled when `done` is set. */
    hf_link link;  /* Unlink it to stop waiting. */
    bool fresh;    /* No cached answer will do. */
    bool done;
    hf_addresses addresses; /* None after a failure. */
    hf_failure failure;
} hf_lookup;

hf_names *hf_names_new(hf_loop *loop); /* Or NULL. */
void hf_names_free(hf_names *names);   /* Once the world has dropped its look-ups. Accepts NULL. */
hf_status hf_names_pin(hf_names *names, const char *host, uint16_t port, const char *addresses);
void hf_look_up(hf_names *names, const hf_endpoint *endpoint, hf_lookup *lookup);

#endif
