/* One cap on connections for the pools of a group. A slot that comes free goes to the next member
 * in turn that has asked for one, so none can starve. */
#ifndef CLIENT_POOL_QUOTA_H
#define CLIENT_POOL_QUOTA_H

#include "client/loop/loop.h"

#include <pthread.h>

typedef struct hf_quota_member {
    struct hf_quota *quota;
    hf_loop *loop; /* NULL once it has left. */
    bool asking;
    _Atomic uint32_t reserved; /* Slots that it holds unused. Its own thread takes them off. */
} hf_quota_member;

/* Start from {.lock = PTHREAD_MUTEX_INITIALIZER}. The first member's max_connections is the cap. */
typedef struct hf_quota {
    pthread_mutex_t lock;
    uint32_t free;
    atomic_uint asking_count; /* While it is 0, reusing a connection takes no lock. */
    unsigned member_count;
    hf_quota_member members[HF_MAX_THREADS];
} hf_quota;

/* Only while no member's thread runs. */
hf_quota_member *hf_quota_join(hf_quota *quota, hf_loop *loop);
void hf_quota_leave(hf_quota_member *member);

/* Returns whether it now has a slot reserved. If not, and `ask`, it will be woken with one. */
bool hf_quota_reserve(hf_quota_member *member, bool ask);
void hf_quota_give_back(hf_quota_member *member);

/* Whether another member is asking that has fewer connections than `open_count`. */
bool hf_quota_is_wanted(const hf_quota_member *member, uint64_t open_count);

#endif
