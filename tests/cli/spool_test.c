#include "client/cli/check/run/spool.h"
#include "tests/support/random.h"
#include "tests/support/suite.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    MEGABYTE = 1 << 20,
    QUEUES = 7,
};

// A queue whose items can be told from their numbers.
typedef struct {
    spool_queue queue;
    uint32_t pushed, popped;
} numbered_queue;

static check_spool *spool;
static int spool_file;

static void start(void) {
    spool_file = open("/dev/null", O_RDONLY); // The spool's file will take this number.
    close(spool_file);
    spool = spool_new();
}

static off_t file_size(void) {
    struct stat about;
    ck_assert_int_eq(fstat(spool_file, &about), 0);
    ck_assert_uint_eq(about.st_nlink, 0);
    return about.st_size;
}

// Sizes are mostly around that of one read, and sometimes the extremes.
static spool_item item_for(uint32_t line) {
    static char text[SPOOL_LONGEST_URL];
    uint64_t seed = line;
    const size_t size = line % 101 == 0 ? SPOOL_LONGEST_URL : random_below(&seed, 500);
    memset(text, 'a' + (int)(line % 26), size);
    return (spool_item){{text, size},  line,          ~line,         line * 3,
                        line % 2 == 0, line % 3 == 0, (uint8_t)line, (uint8_t)size};
}

static bool push(numbered_queue *numbered) {
    const spool_item item = item_for(numbered->pushed);
    const bool pushed = spool_push(spool, &numbered->queue, &item);
    numbered->pushed += pushed;
    return pushed;
}

// Check records each assertion that passes, which is too slow here.
#define REQUIRE(condition) ((condition) ? (void)0 : (void)ck_abort_msg("not " #condition))

static void pop(numbered_queue *numbered) {
    const spool_item expected = item_for(numbered->popped++);
    spool_item item;
    REQUIRE(spool_pop(spool, &numbered->queue, &item));
    REQUIRE(item.line == expected.line && item.lacks_scheme == expected.lacks_scheme &&
            item.retries == expected.retries && item.url.size == expected.url.size);
    REQUIRE(item.use_get == expected.use_get && item.parks == expected.parks &&
            item.started_ms == expected.started_ms && item.failure == expected.failure);
    REQUIRE(memcmp(item.url.bytes, expected.url.bytes, item.url.size) == 0);
    REQUIRE(numbered->queue.count == numbered->pushed - numbered->popped);
}

static void drain(numbered_queue *numbered) {
    while (numbered->popped < numbered->pushed) {
        pop(numbered);
    }
}

START_TEST(each_queue_keeps_its_order_through_the_file) {
    numbered_queue queues[QUEUES] = {0};
    for (uint32_t index = 0; index < QUEUES; index++) {
        queues[index].pushed = queues[index].popped = index * 1000003;
    }
    uint64_t seed = (uint64_t)_i;
    for (int step = 0; step < 120000; step++) {
        // Low numbers are busy, and high ones seldom used. The spool fills and empties in waves.
        numbered_queue *const next = &queues[random_below(&seed, random_between(&seed, 1, QUEUES))];
        if (random_below(&seed, 10) < (step / 30000 % 2 == 0 ? 8U : 2U)) {
            REQUIRE(push(next));
        } else if (next->queue.count > 0) {
            pop(next);
        }
    }
    ck_assert_int_gt(file_size(), (off_t)8 * MEGABYTE);
    for (size_t index = 0; index < QUEUES; index++) {
        drain(&queues[index]);
    }
}
END_TEST

START_TEST(a_joined_queue_follows_in_order) {
    numbered_queue front = {0};
    uint64_t seed = 1;
    for (int round = 0; round < 40; round++) {
        numbered_queue back = {.pushed = front.pushed};
        for (size_t count = random_between(&seed, 1, 3000); count > 0; count--) {
            REQUIRE(push(&back));
        }
        spool_join(spool, &front.queue, &back.queue);
        REQUIRE(back.queue.count == 0);
        front.pushed = back.pushed;
        if (round % 10 == 9) {
            drain(&front);
        }
    }
    ck_assert_int_gt(file_size(), 0);
}
END_TEST

START_TEST(what_is_popped_at_once_never_reaches_the_file) {
    numbered_queue queue = {0};
    for (int step = 0; step < 30000; step++) {
        REQUIRE(push(&queue));
        pop(&queue);
    }
    ck_assert_int_eq(file_size(), 0);
}
END_TEST

START_TEST(space_is_used_again_around_an_item_that_stays) {
    numbered_queue stuck = {0};
    numbered_queue busy = {0};
    ck_assert(push(&stuck));
    for (int step = 0; step < 60000; step++) {
        REQUIRE(push(&busy));
        if (step >= 1000) {
            pop(&busy);
        }
    }
    ck_assert_int_le(file_size(), (off_t)12 * MEGABYTE);
    ck_assert(push(&stuck));
    drain(&stuck);
    drain(&busy);
}
END_TEST

START_TEST(a_full_disk_refuses_the_push_and_loses_nothing) {
    signal(SIGXFSZ, SIG_IGN);
    const rlim_t limit = (rlim_t)6 * MEGABYTE;
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit, limit}), 0);
    numbered_queue queue = {0};
    while (push(&queue)) {
        REQUIRE(queue.pushed < 100000);
    }
    REQUIRE(spool_error(spool) == ENOSPC);
    drain(&queue);
}
END_TEST

Suite *test_suite(void) {
    Suite *const suite = suite_create("spool");
    TCase *const all = tcase_create("all");
    tcase_set_timeout(all, 120);
    tcase_add_checked_fixture(all, start, NULL);
    tcase_add_loop_test(all, each_queue_keeps_its_order_through_the_file, 0, 3);
    tcase_add_test(all, a_joined_queue_follows_in_order);
    tcase_add_test(all, what_is_popped_at_once_never_reaches_the_file);
    tcase_add_test(all, space_is_used_again_around_an_item_that_stays);
    tcase_add_test(all, a_full_disk_refuses_the_push_and_loses_nothing);
    suite_add_tcase(suite, all);
    return suite;
}
