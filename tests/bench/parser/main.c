/* Usage: PROGRAM HEADS REQUESTS [WORKLOAD...]
 * Prints rows for tests/bench/table: of the named workloads, or of all. HEADS and REQUESTS are
 * files of heads, or empty for generated ones. docs/performance.md gives the method. */
#include "tests/bench/parser/parsers.h"
#include "tests/bench/parser/workloads.h"

#include <err.h>
#include <hardframe.h>
#include <stdio.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof(array)[0])

enum {
    LLHTTP,
    PICOHTTPPARSER,
    PEERS,
};

static const struct head_race {
    const char *name;
    head_shape shape;
    size_t piece;
} head_races[] = {
    {"heads", HEADS_TYPICAL, 0},
    {"requests", HEADS_REQUESTS, 0},
    {"heads-by-1", HEADS_TYPICAL, 1},
    {"heads-lower-case", HEADS_LOWER_CASE, 0},
    {"heads-padded", HEADS_PADDED, 0},
    {"heads-tiny", HEADS_TINY, 0},
    {"heads-crowded", HEADS_CROWDED, 0},
    {"heads-huge", HEADS_HUGE, 0},
    {"heads-huge-by-1460", HEADS_HUGE, 1460},
};

static const struct body_race {
    const char *name;
    body_shape shape;
} body_races[] = {
    {"chunks-one-byte", {1, 1, 32768, BODY_CHUNKED, 0}},
    {"chunks-small", {1, 16, 32768, BODY_CHUNKED, 0}},
    {"chunks-medium", {17, 1024, 32768, BODY_CHUNKED, 0}},
    {"chunks-large", {16384, 1 << 20, 4 << 20, BODY_CHUNKED, 0}},
    {"chunks-extended", {17, 256, 32768, BODY_EXTENDED, 0}},
    {"chunks-padded", {17, 256, 32768, BODY_PADDED, 0}},
    {"responses-counted", {1, 100, 1, BODY_COUNTED, 8}},
    {"responses-chunked", {1, 100, 1, BODY_CHUNKED, 8}},
    {"responses-bare-trailed", {1, 100, 1, BODY_TRAILED, 0}},
};

static void race_heads(const struct head_race *plan, const char *path) {
    contender contenders[PEERS + HF_KERNEL_COUNT + 1] = {
        [LLHTTP] = {.name = "llhttp", .round = llhttp_heads},
        [PICOHTTPPARSER] = {.name = "picohttpparser", .round = picohttpparser_heads},
    };
    const size_t count = PEERS + each_kernel(hardframe_heads, contenders + PEERS);
    workload work = make_heads(path[0] != '\0' ? path : NULL, plan->shape);
    work.piece = plan->piece;
    if (work.piece == 1) { /* A byte at a time is slow for all, and the same for every head. */
        work.visits = work.count;
        work.expected /= work.passes;
    }
    contenders[count] = (contender){"picohttpparser-scalar", picohttpparser_heads, true, 0};
    race(&work, contenders, count + 1);
    for (size_t ours = PEERS; ours < count; ours++) {
        for (size_t peer = 0; peer < PEERS; peer++) {
            print_row(plan->name, &contenders[ours], &contenders[peer], work.visits, "ns/head");
        }
    }
    /* The last kernel is the portable one. */
    print_row(plan->name, &contenders[count - 1], &contenders[count], work.visits, "ns/head");
    /* Scripts ask for AVX2 by name, even where it is the default. */
    contenders[PEERS].name = hf_kernel_name(HF_KERNEL_AVX2);
    for (size_t peer = 0; contenders[PEERS].variant == HF_KERNEL_AVX2 && peer < PEERS; peer++) {
        print_row(plan->name, &contenders[PEERS], &contenders[peer], work.visits, "ns/head");
    }
    free_workload(&work);
}

static void race_bodies(const struct body_race *plan) {
    enum {
        SPANS = PEERS,
        IN_PLACE,
        FLOOR,
    };
    contender contenders[] = {
        [LLHTTP] = {.name = "llhttp", .round = llhttp_body},
        [PICOHTTPPARSER] = {.name = "picohttpparser", .round = picohttpparser_body},
        [SPANS] = {.name = "", .round = hardframe_spans},
        [IN_PLACE] = {.name = "in-place", .round = hardframe_in_place},
        [FLOOR] = {.name = "memmove", .round = move_everything},
    };
    size_t chunks = 0;
    workload work = make_responses(plan->shape, &chunks);
    race(&work, contenders, COUNT(contenders));
    const char *const unit = chunks == work.count ? "ns/response" : "ns/chunk";
    for (size_t peer = 0; peer < PEERS; peer++) {
        print_row(plan->name, &contenders[SPANS], &contenders[peer], chunks, unit);
    }
    if (plan->shape.coding != BODY_COUNTED) {
        print_row(plan->name, &contenders[IN_PLACE], &contenders[PICOHTTPPARSER], chunks, unit);
        print_row(plan->name, &contenders[IN_PLACE], &contenders[FLOOR], chunks, unit);
    }
    free_workload(&work);
}

static bool is_wanted(const char *name, char **wanted) {
    for (char **next = wanted; *next != NULL; next++) {
        if (strcmp(*next, name) == 0) {
            return true;
        }
    }
    return *wanted == NULL;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        errx(2, "usage: HEADS REQUESTS [WORKLOAD...]");
    }
    for (size_t index = 0; index < COUNT(head_races); index++) {
        if (is_wanted(head_races[index].name, argv + 3)) {
            const head_shape shape = head_races[index].shape;
            const char *const path = shape == HEADS_REQUESTS ? argv[2] : argv[1];
            const bool may_be_real = shape == HEADS_TYPICAL || shape == HEADS_REQUESTS;
            race_heads(&head_races[index], may_be_real ? path : "");
        }
    }
    for (size_t index = 0; index < COUNT(body_races); index++) {
        if (is_wanted(body_races[index].name, argv + 3)) {
            race_bodies(&body_races[index]);
        }
    }
    return 0;
}
