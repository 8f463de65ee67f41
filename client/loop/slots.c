#include "client/loop/slots.h"

#include "client/base/memory.h"

#include <sched.h>

enum {
    FIRST_PAGE = 16,
    QUEUED = 4, /* With the signals: the slot is on the `signalled` stack. */
};

#define GENERATION (UINT64_C(1) << 32)

static unsigned page_of(uint32_t index) {
    return 31 - (unsigned)__builtin_clz(index / FIRST_PAGE + 1);
}

hf_slot *hf_slot_at(const hf_slots *slots, uint32_t index) {
    const unsigned page = page_of(index);
    hf_slot *const first = page < HF_SLOT_PAGES ? atomic_load(&slots->pages[page]) : NULL;
    return first != NULL ? first + (index - FIRST_PAGE * ((1U << page) - 1)) : NULL;
}

static hf_slot *new_slot(hf_slots *slots) {
    const unsigned page = page_of(slots->count);
    if (page < HF_SLOT_PAGES && atomic_load(&slots->pages[page]) == NULL) {
        atomic_store(&slots->pages[page], hf_allocate(sizeof(hf_slot) * FIRST_PAGE << page));
    }
    hf_slot *const slot = hf_slot_at(slots, slots->count);
    if (slot != NULL) {
        slot->index = slots->count++;
    }
    return slot;
}

hf_slot *hf_slot_take(hf_slots *slots, struct hf_call_state *call, hf_call *handle) {
    hf_slot *const slot = slots->free != NULL ? slots->free : new_slot(slots);
    if (slot == NULL) {
        return NULL;
    }
    slots->free = slots->free != NULL ? slot->next_free : NULL;
    slot->call = call;
    hf_slot_publish(slot, &(hf_progress){0});
    const uint64_t word = atomic_fetch_add(&slot->word, GENERATION) + GENERATION;
    *handle = (word & ~(GENERATION - 1)) | slot->index;
    return slot;
}

void hf_slot_give_back(hf_slots *slots, hf_slot *slot) {
    uint64_t word = atomic_load(&slot->word);
    while (!atomic_compare_exchange_weak(&slot->word, &word,
                                         (word + GENERATION) &
                                             ~(uint64_t)(HF_SIGNAL_CANCEL | HF_SIGNAL_RESUME))) {
    }
    slot->call = NULL;
    slot->next_free = slots->free;
    slots->free = slot;
}

static bool is_current(uint64_t word, hf_call handle) {
    return word / GENERATION == handle / GENERATION && (word & GENERATION) != 0;
}

bool hf_slots_signal(hf_slots *slots, hf_call handle, unsigned signal) {
    hf_slot *const slot = hf_slot_at(slots, (uint32_t)handle);
    if (slot == NULL) {
        return false;
    }
    uint64_t word = atomic_load(&slot->word);
    do {
        if (!is_current(word, handle)) {
            return false;
        }
    } while (!atomic_compare_exchange_weak(&slot->word, &word, word | signal | QUEUED));
    if (word & QUEUED) {
        return false;
    }
    hf_slot *latest = atomic_load(&slots->signalled);
    do {
        slot->next_signalled = latest;
    } while (!atomic_compare_exchange_weak(&slots->signalled, &latest, slot));
    return latest == NULL;
}

void hf_slots_collect(hf_slots *slots,
                      void (*handle)(struct hf_call_state *call, unsigned signals)) {
    if (atomic_load(&slots->signalled) == NULL) {
        return;
    }
    for (hf_slot *slot = atomic_exchange(&slots->signalled, NULL), *next = NULL; slot != NULL;
         slot = next) {
        next = slot->next_signalled; /* Read before another thread may queue the slot again. */
        const uint64_t word = atomic_fetch_and(&slot->word, ~(uint64_t)(QUEUED | HF_SIGNAL_RESUME));
        if (slot->call != NULL) {
            handle(slot->call, (unsigned)word);
        }
    }
}

/* A sequence lock: a reader that sees any new word also sees that the edition has moved on. */
void hf_slot_publish(hf_slot *slot, const hf_progress *progress) {
    uint64_t words[HF_PROGRESS_WORDS];
    memcpy(words, progress, sizeof words);
    const uint32_t edition = atomic_load_explicit(&slot->edition, memory_order_relaxed);
    atomic_store_explicit(&slot->edition, edition + 1, memory_order_relaxed);
    for (size_t index = 0; index < HF_PROGRESS_WORDS; index++) {
        atomic_store_explicit(&slot->progress[index], words[index], memory_order_release);
    }
    atomic_store_explicit(&slot->edition, edition + 2, memory_order_release);
}

bool hf_slots_read(const hf_slots *slots, hf_call handle, hf_progress *progress) {
    const hf_slot *const slot = hf_slot_at(slots, (uint32_t)handle);
    while (slot != NULL && is_current(atomic_load(&slot->word), handle)) {
        uint64_t words[HF_PROGRESS_WORDS];
        const uint32_t edition = atomic_load(&slot->edition);
        for (size_t index = 0; index < HF_PROGRESS_WORDS; index++) {
            words[index] = atomic_load(&slot->progress[index]);
        }
        if (edition % 2 == 0 && edition == atomic_load(&slot->edition) &&
            is_current(atomic_load(&slot->word), handle)) {
            memcpy(progress, words, sizeof words);
            return true;
        }
        sched_yield();
    }
    return false;
}

void hf_slots_free(hf_slots *slots) {
    for (size_t page = 0; page < HF_SLOT_PAGES; page++) {
        hf_deallocate(atomic_load(&slots->pages[page]));
    }
}
