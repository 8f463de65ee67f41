/* Searches for the unsplit stream that costs each parser the most time per byte, and prints rows
 * for tests/bench/table. docs/performance.md gives the method. */
#include "tests/bench/parser/parsers.h"
#include "tests/bench/parser/recipe.h"

#include <err.h>
#include <hardframe.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    MOST_CONTENDERS = HF_KERNEL_COUNT + 2,
    MUTATIONS = 2000, /* From each starting recipe. */
    SEARCH_TIMINGS = 2,
    FINAL_TIMINGS = 31,
    /* Or the slowest byte would be a lone bad one, which pays for a whole new parser. */
    FEWEST_BYTES = 4096,
};

/* The least over several streams. Each is new, so that no branch predictor has seen it. */
static double cost_per_byte(const recipe *plan, const contender *runner, int timings,
                            uint64_t *seed) {
    static char bytes[STREAM_CAPACITY];
    double least = HUGE_VAL;
    for (int timing = 0; timing < timings; timing++) {
        item stream = {bytes, write_stream(plan, bytes, seed)};
        const workload work = {.order = &stream, .visits = 1, .requests = plan->requests};
        const double start = now_in_nanoseconds();
        const uint64_t read = runner->round(&work, runner->variant);
        const double cost =
            (now_in_nanoseconds() - start) / (double)(read > FEWEST_BYTES ? read : FEWEST_BYTES);
        least = cost < least ? cost : least;
    }
    return least;
}

static recipe climb(recipe best, const contender *runner, uint64_t *seed) {
    double highest = cost_per_byte(&best, runner, SEARCH_TIMINGS, seed);
    for (int mutation = 0; mutation < MUTATIONS; mutation++) {
        const recipe next = mutate_recipe(best, seed);
        /* Most changes are for the worse, and one timing shows it. */
        if (cost_per_byte(&next, runner, 1, seed) > highest) {
            const double cost = cost_per_byte(&next, runner, SEARCH_TIMINGS, seed);
            if (cost > highest) {
                best = next;
                highest = cost;
            }
        }
    }
    return best;
}

/* Prints it, and leaves its cost per byte in `runner`. */
static void choose_slowest(const recipe *found, size_t count, contender *runner, uint64_t *seed) {
    const recipe *slowest = found;
    runner->nanoseconds = 0;
    for (const recipe *plan = found; plan < found + count; plan++) {
        const double cost = cost_per_byte(plan, runner, FINAL_TIMINGS, seed);
        if (cost > runner->nanoseconds) {
            runner->nanoseconds = cost;
            slowest = plan;
        }
    }
    printf("# The slowest for %s: ", runner->name[0] != '\0' ? runner->name : "hardframe");
    print_recipe(slowest);
}

int main(void) {
    contender contenders[MOST_CONTENDERS] = {{.name = "llhttp", .round = llhttp_stream}};
    size_t count = 1 + each_kernel(hardframe_stream, contenders + 1);
    contenders[count++] =
        (contender){"in-place", hardframe_stream_in_place, contenders[1].variant, 0};
    static recipe found[MOST_CONTENDERS * STARTING_RECIPES];
    size_t found_count = 0;
    uint64_t seed = 4;
    for (size_t index = 0; index < count; index++) {
        for (size_t start = 0; start < STARTING_RECIPES; start++) {
            found[found_count++] = climb(starting_recipe(start), &contenders[index], &seed);
        }
    }
    /* Each parser also meets what was found against the others. */
    for (size_t index = 0; index < count; index++) {
        choose_slowest(found, found_count, &contenders[index], &seed);
        if (index > 0) {
            print_row("worst-case", &contenders[index], &contenders[0], 1, "ns/byte");
        }
    }
    return 0;
}
