#include "client/pool/quota.h"

hf_quota_member *hf_quota_join(hf_quota *quota, hf_loop *loop) {
    if (quota->member_count == 0) {
        quota->free = loop->options.max_connections;
    }
    hf_quota_member *const member = &quota->members[quota->member_count++];
    *member = (hf_quota_member){.quota = quota, .loop = loop};
    return member;
}

void hf_quota_leave(hf_quota_member *member) {
    member->quota->asking_count -= member->asking;
    *member = (hf_quota_member){0};
}

/* The members take turns in a circle. */
static hf_quota_member *member_after(const hf_quota_member *member, unsigned steps) {
    hf_quota *const quota = member->quota;
    return &quota->members[((size_t)(member - quota->members) + steps) % quota->member_count];
}

bool hf_quota_reserve(hf_quota_member *member, bool ask) {
    hf_quota *const quota = member->quota;
    pthread_mutex_lock(&quota->lock);
    if (member->reserved == 0 && quota->free > 0) {
        quota->free--;
        member->reserved++;
    } else if (member->reserved == 0 && ask && !member->asking) {
        member->asking = true;
        quota->asking_count++;
        for (unsigned steps = 1; steps < quota->member_count; steps++) {
            const hf_loop *const other = member_after(member, steps)->loop;
            if (other != NULL && HF_COUNT_OF(other, connections_idle) > 0) {
                other->world->wake(other->world); /* It may be asleep on them. */
            }
        }
    }
    pthread_mutex_unlock(&quota->lock);
    return member->reserved > 0;
}

void hf_quota_give_back(hf_quota_member *member) {
    hf_quota *const quota = member->quota;
    pthread_mutex_lock(&quota->lock);
    if (quota->asking_count == 0) {
        quota->free++;
    } else {
        hf_quota_member *next = member_after(member, 1);
        for (unsigned steps = 2; !next->asking; steps++) {
            next = member_after(member, steps);
        }
        next->asking = false;
        quota->asking_count--;
        next->reserved++;
        next->loop->world->wake(next->loop->world);
    }
    pthread_mutex_unlock(&quota->lock);
}

bool hf_quota_is_wanted(const hf_quota_member *member, uint64_t open_count) {
    hf_quota *const quota = member->quota;
    if (quota->asking_count == 0) {
        return false;
    }
    bool wanted = false;
    pthread_mutex_lock(&quota->lock);
    for (unsigned steps = 1; steps < quota->member_count; steps++) {
        const hf_quota_member *const other = member_after(member, steps);
        wanted |= other->asking && HF_COUNT_OF(other->loop, connections_open) < open_count;
    }
    pthread_mutex_unlock(&quota->lock);
    return wanted;
}
