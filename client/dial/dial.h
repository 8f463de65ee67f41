/* Making one connection: resolve, race the addresses (RFC 8305), tunnel, shake hands. */
#ifndef CLIENT_DIAL_DIAL_H
#define CLIENT_DIAL_DIAL_H

#include "client/dial/names.h"

typedef struct hf_dial hf_dial;

/* What it points to outlives the dial. */
typedef struct hf_dial_order {
    hf_task *task; /* Scheduled whenever the dial may get further. */
    char *cause;   /* Gets why it failed, in at most HF_CAUSE_SIZE bytes. */
    const hf_route *route;
    hf_progress *progress; /* Gets each phase, and its time since `submitted_at`. */
    uint64_t submitted_at;
    bool public_only, fresh_look_up, look_up_only;
} hf_dial_order;

typedef enum hf_dial_state {
    HF_DIAL_GOING,
    HF_DIAL_NEEDS_DESCRIPTOR, /* Close one, and go on. */
    HF_DIAL_RESOLVED,         /* For `look_up_only`. This and the rest are final. */
    HF_DIAL_CONNECTED,
    HF_DIAL_FAILED,
} hf_dial_state;

typedef struct hf_dial_result {
    hf_dial_state state;
    hf_socket *socket; /* Once connected, the caller's to close. */
    bool is_public;
    hf_failure failure;
} hf_dial_result;

hf_dial *hf_dial_new(hf_loop *loop, hf_names *names, const hf_dial_order *order); /* Or NULL. */
hf_dial_result hf_dial_advance(hf_dial *dial, bool can_spare_descriptor);
void hf_dial_free(hf_dial *dial); /* In any state. Accepts NULL. */

#endif
