// Queues of URLs in fixed memory. All share one buffer, which overflows into an unnamed file.
#ifndef CLI_CHECK_RUN_SPOOL_H
#define CLI_CHECK_RUN_SPOOL_H

#include "hardframe_client.h"

enum {
    SPOOL_LONGEST_URL = 65536,
};

typedef struct {
    hf_span url; // as the list gave it
    uint32_t line;
    uint32_t started_ms; // the low bits of the clock
    uint32_t failure;    // a hash of the failed hop that parked it, or 0
    bool lacks_scheme;   // so https is tried, and then http
    bool use_get;
    uint8_t retries, parks;
} spool_item;

// Start it as {0}.
typedef struct {
    uint64_t first, last;
    uint64_t count;
} spool_queue;

typedef struct check_spool check_spool;

check_spool *spool_new(void);

// On false see spool_error. A popped URL lasts until the next push or pop.
bool spool_push(check_spool *spool, spool_queue *queue, const spool_item *item);
HF_MUST_USE bool spool_pop(check_spool *spool, spool_queue *queue, spool_item *item);
// Moves all of `back`, which is not empty, to the end of `queue`.
void spool_join(check_spool *spool, spool_queue *queue, spool_queue *back);

// The errno of the last failure, or 0.
int spool_error(const check_spool *spool);

// Where the file goes.
const char *spool_folder(void);

#endif
