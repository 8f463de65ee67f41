/* The part of each call that other threads may touch. Slots stay where they are until the client is
 * freed, and a generation tells a slot's present call from its earlier ones. There are no locks. */
#ifndef CLIENT_LOOP_SLOTS_H
#define CLIENT_LOOP_SLOTS_H

#include "client/hardframe_client.h"

#include <stdatomic.h>

enum {
    HF_SIGNAL_CANCEL = 1,
    HF_SIGNAL_RESUME = 2,
    HF_SLOT_PAGES = 25, /* Each twice the size of the last. */
    HF_PROGRESS_WORDS = sizeof(hf_progress) / sizeof(uint64_t),
};
_Static_assert(sizeof(hf_progress) % sizeof(uint64_t) == 0, "progress is copied in words");

typedef struct hf_slot {
    _Atomic uint64_t word; /* The generation, odd while in use, above 32 bits of signals. */
    struct hf_slot *next_signalled;
    struct hf_slot *next_free;
    struct hf_call_state *call;
    uint32_t index;
    _Atomic uint32_t edition; /* Odd while `progress` is being written. */
    _Atomic uint64_t progress[HF_PROGRESS_WORDS];
} hf_slot;

typedef struct hf_slots {
    hf_slot *_Atomic pages[HF_SLOT_PAGES];
    hf_slot *_Atomic signalled;
    hf_slot *free;
    uint32_t count;
} hf_slots;

/* On the engine's thread. */
hf_slot *hf_slot_take(hf_slots *slots, struct hf_call_state *call, hf_call *handle);
void hf_slot_give_back(hf_slots *slots, hf_slot *slot);
void hf_slot_publish(hf_slot *slot, const hf_progress *progress);
/* Calls `handle` for each call signalled since the last time. CANCEL stays set; RESUME does not. */
void hf_slots_collect(hf_slots *slots,
                      void (*handle)(struct hf_call_state *call, unsigned signals));
void hf_slots_free(hf_slots *slots);

/* On any thread. hf_slots_signal returns whether the engine must be woken. */
hf_slot *hf_slot_at(const hf_slots *slots, uint32_t index);
bool hf_slots_signal(hf_slots *slots, hf_call handle, unsigned signal);
bool hf_slots_read(const hf_slots *slots, hf_call handle, hf_progress *progress);

#endif
