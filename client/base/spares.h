/* Blocks kept for reuse, so that a steady flow of requests allocates nothing. */
#ifndef CLIENT_BASE_SPARES_H
#define CLIENT_BASE_SPARES_H

#include <stdbool.h>
#include <stddef.h>

enum {
    HF_SPARES = 128, /* About one wait's worth of events. */
};

/* Start from {0}. */
typedef struct hf_spares {
    void *items[HF_SPARES];
    size_t count;
} hf_spares;

/* Returns false if there is no room for it. */
static inline bool hf_spares_keep(hf_spares *spares, void *item) {
    if (spares->count == HF_SPARES) {
        return false;
    }
    spares->items[spares->count++] = item;
    return true;
}

/* The one kept last, or NULL. */
static inline void *hf_spares_take(hf_spares *spares) {
    return spares->count > 0 ? spares->items[--spares->count] : NULL;
}

static inline void hf_spares_free(hf_spares *spares, void (*free_item)(void *item)) {
    while (spares->count > 0) {
        free_item(hf_spares_take(spares));
    }
}

#endif
