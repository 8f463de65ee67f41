#ifndef TESTS_BENCH_PARSER_WORKLOADS_H
#define TESTS_BENCH_PARSER_WORKLOADS_H

#include "tests/bench/parser/race.h"

typedef enum {
    HEADS_TYPICAL,
    HEADS_LOWER_CASE,
    HEADS_TINY,    /* A status line, and at most one short field. */
    HEADS_CROWDED, /* 100 to 256 fields. */
    HEADS_HUGE,    /* 8 to 60 KiB, most of it in a few values. */
    HEADS_PADDED,  /* Values with no space before them, spaces after them, or nothing in them. */
    HEADS_REQUESTS,
} head_shape;

/* Heads from a file that holds them back to back, or generated ones if `path` is NULL. The tally is
 * the sum of their field counts, and of their statuses or the lengths of their targets. */
workload make_heads(const char *path, head_shape shape);

typedef enum {
    BODY_COUNTED, /* As one chunk would be, but with a Content-Length. */
    BODY_CHUNKED,
    BODY_EXTENDED, /* Each chunk has an extension. */
    BODY_PADDED,   /* And its size has eight digits. */
    BODY_TRAILED,
} body_coding;

typedef struct {
    size_t smallest, largest; /* Of a chunk. */
    size_t body_bytes;        /* At least, in each response. */
    body_coding coding;
    size_t most_fields; /* Besides the one that frames the body. */
} body_shape;

/* Whole responses, each visited once a round. The tally is their body bytes. */
workload make_responses(body_shape shape, size_t *chunk_count);

void free_workload(workload *work);

#endif
