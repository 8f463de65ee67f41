// Queues of URLs in fixed memory. All share one buffer, which overflows into an unnamed file.
#ifndef CLI_CHECK_RUN_SPOOL_H
#define CLI_CHECK_RUN_SPOOL_H

#include "hardframe_client.h"

enum {
    SPOOL_LONGEST_URL = 65536,
};

typedef struct {
    uint32_t line;
    hf_span url;       // as the list gave it
    bool lacks_scheme; // so https is tried, and then http
    uint8_t requeues;
    bool end_in_doubt; // so no status makes it dead
} spool_item;

// Start it as {0}.
typedef struct {
    uint64_t first, last;
    uint64_t count;
} spool_queue;

typedef struct check_spool check_spool;

check_spool *spool_new(void);
void spool_free(check_spool *spool);

// On false see errno. A popped URL lasts until the next pop, and a NUL follows it.
HF_MUST_USE bool spool_push(check_spool *spool, spool_queue *queue, const spool_item *item);
HF_MUST_USE bool spool_pop(check_spool *spool, spool_queue *queue, spool_item *item);

// Where the file goes.
const char *spool_folder(void);

#endif
