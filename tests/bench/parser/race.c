#include "tests/bench/parser/race.h"

#include "tests/support/random.h"

#include <err.h>
#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum {
    ROUNDS = 31,
};

double now_in_nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* An order that repeats would train the branch predictor and flatter every parser. */
static void shuffle(workload *work, uint64_t *seed) {
    for (size_t left = work->visits; left > 1; left--) {
        const size_t chosen = random_below(seed, left);
        const item moved = work->order[chosen];
        work->order[chosen] = work->order[left - 1];
        work->order[left - 1] = moved;
    }
}

void race(workload *work, contender *contenders, size_t count) {
    char *const original = malloc(work->size);
    if (original == NULL) {
        err(2, "malloc");
    }
    memcpy(original, work->bytes, work->size);
    for (size_t index = 0; index < count; index++) {
        contenders[index].nanoseconds = DBL_MAX;
    }
    uint64_t seed = 1;
    for (int round = 0; round < ROUNDS; round++) {
        shuffle(work, &seed);
        for (contender *runner = contenders; runner < contenders + count; runner++) {
            memcpy(work->bytes, original, work->size); /* Some de-chunk in place. */
            const double start = now_in_nanoseconds();
            const uint64_t tally = runner->round(work, runner->variant);
            const double taken = now_in_nanoseconds() - start;
            if (tally != work->expected) {
                errx(1, "%s tallied %" PRIu64 ", not %" PRIu64, runner->name, tally,
                     work->expected);
            }
            runner->nanoseconds = taken < runner->nanoseconds ? taken : runner->nanoseconds;
        }
    }
    free(original);
}

void print_row(const char *workload_name, const contender *ours, const contender *peer,
               size_t units, const char *unit) {
    printf("%s%s%s %.3f %s %.3f %s\n", workload_name, ours->name[0] != '\0' ? "-" : "", ours->name,
           ours->nanoseconds / (double)units, peer->name, peer->nanoseconds / (double)units, unit);
}
