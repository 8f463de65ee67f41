/* Usage: bench-parser [HEADS]. docs/performance.md gives the method. */
#include "tests/bench/parser/parsers.h"
#include "tests/bench/parser/workloads.h"

#include <err.h>
#include <hardframe.h>
#include <llhttp.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __clang__
#define COMPILER __VERSION__
#else
#define COMPILER "gcc " __VERSION__
#endif

enum {
    PEERS = 2,
};

/* The peers come first. Our first entry gives the workload's own ratio, and each later one a ratio
 * named WORKLOAD-ENTRY. */
static void report(const char *name, const char *unit, size_t units, const contender *contenders,
                   size_t count, FILE *ratios) {
    printf("\n%-24s %14s %10s %18s\n", name, unit, "x llhttp", "x picohttpparser");
    for (size_t index = 0; index < count; index++) {
        const contender *const runner = &contenders[index];
        printf("  %-9s %-16s %10.2f %10.2f %18.2f\n", index < PEERS ? "peer" : "hardframe",
               runner->name, runner->nanoseconds / (double)units,
               contenders[0].nanoseconds / runner->nanoseconds,
               contenders[1].nanoseconds / runner->nanoseconds);
        for (size_t peer = 0; index >= PEERS && peer < PEERS; peer++) {
            fprintf(ratios, "ratio %s%s%s %s %.2f\n", name, index > PEERS ? "-" : "",
                    index > PEERS ? runner->name : "", contenders[peer].name,
                    contenders[peer].nanoseconds / runner->nanoseconds);
        }
    }
}

static void race_heads(const char *name, const char *path, head_shape shape, size_t piece,
                       FILE *ratios) {
    contender contenders[PEERS + HF_KERNEL_COUNT] = {
        {.name = "llhttp", .round = llhttp_heads},
        {.name = "picohttpparser", .round = picohttpparser_heads},
    };
    size_t count = PEERS;
    for (int kernel = HF_KERNEL_COUNT - 1; kernel >= 0; kernel--) {
        if (hf_kernel_available((hf_kernel)kernel)) {
            contenders[count++] =
                (contender){hf_kernel_name((hf_kernel)kernel), hardframe_heads, kernel, 0};
        }
    }
    workload work = make_heads(path, shape);
    work.piece = piece;
    if (piece == 1) { /* A byte at a time is slow for all, and the same for every head. */
        work.visits = work.count;
        work.expected /= work.passes;
    }
    race(&work, contenders, count);
    char unit[64];
    snprintf(unit, sizeof unit, "ns / %zu B", work.size / work.count);
    report(name, unit, work.visits, contenders, count, ratios);
    free_workload(&work);
}

static void race_chunks(const char *name, body_shape shape, FILE *ratios) {
    contender contenders[] = {
        {.name = "llhttp", .round = llhttp_body},
        {.name = "picohttpparser", .round = picohttpparser_body},
        {.name = "spans", .round = hardframe_spans},
        {.name = "in-place", .round = hardframe_in_place},
    };
    const size_t count = sizeof contenders / sizeof contenders[0];
    size_t chunks = 0;
    workload work = make_chunked(shape, &chunks);
    race(&work, contenders, count);
    report(name, "ns / chunk", chunks, contenders, count, ratios);
    free_workload(&work);
}

int main(int argc, char **argv) {
    char *ratio_lines = NULL;
    size_t ratio_size = 0;
    FILE *const ratios = open_memstream(&ratio_lines, &ratio_size);
    if (ratios == NULL) {
        err(2, "open_memstream");
    }
    printf("Compiler: %s. hardframe: the default build. llhttp %d.%d.%d and picohttpparser: -O3 "
           "-march=native.\n",
           COMPILER, LLHTTP_VERSION_MAJOR, LLHTTP_VERSION_MINOR, LLHTTP_VERSION_PATCH);
    race_heads("heads", argc > 1 ? argv[1] : NULL, HEADS_TYPICAL, 0, ratios);
    race_heads("tiny-heads", NULL, HEADS_TINY, 0, ratios);
    race_heads("padded-heads", NULL, HEADS_PADDED, 0, ratios);
    race_heads("crowded-heads", NULL, HEADS_CROWDED, 0, ratios);
    race_heads("huge-heads", NULL, HEADS_HUGE, 0, ratios);
    race_heads("huge-heads-by-1460", NULL, HEADS_HUGE, 1460, ratios);
    race_heads("heads-by-1", NULL, HEADS_TYPICAL, 1, ratios);
    race_chunks("chunks-one-byte", (body_shape){1, 1, 32768, false, false}, ratios);
    race_chunks("chunks-small", (body_shape){1, 16, 32768, false, false}, ratios);
    race_chunks("chunks-medium", (body_shape){17, 1024, 32768, false, false}, ratios);
    race_chunks("chunks-large", (body_shape){16384, 1 << 20, 4 << 20, false, false}, ratios);
    race_chunks("chunks-extended", (body_shape){17, 256, 32768, true, false}, ratios);
    race_chunks("short-responses", (body_shape){1, 100, 1, false, true}, ratios);
    fclose(ratios);
    printf("\n%s", ratio_lines);
    free(ratio_lines);
    return 0;
}
