// The pool through its own header, with no client, no dial and no call.
#include "client/pool/pool.h"
#include "tests/support/suite.h"

enum {
    MOST = 8,
};

typedef struct {
    hf_claim claim;
    hf_task task;
    char cause[HF_CAUSE_SIZE];
    unsigned runs;
} owner;

static hf_loop loop;
static hf_pool *pool;
static owner owners[MOST];
static hf_socket sockets[MOST];
static size_t owner_count, socket_count, closed_count;

static bool is_quiet(hf_socket *socket, bool probe) {
    (void)socket, (void)probe;
    return true;
}

static void close_socket(hf_socket *socket) {
    (void)socket;
    closed_count++;
}

static void count_run(hf_task *task) {
    HF_OWNER(task, owner, task)->runs++;
}

static hf_claim *new_claim(bool public_only) {
    ck_assert_uint_lt(owner_count, MOST);
    owner *const made = &owners[owner_count++];
    *made = (owner){{&made->task, made->cause, .public_only = public_only}, .task.run = count_run};
    return &made->claim;
}

static hf_claim *refill(hf_loop *own_loop, const hf_route *route, bool public_only) {
    (void)own_loop, (void)route;
    return new_claim(public_only);
}

static void start(uint32_t max_connections) {
    static hf_world world = {.is_quiet = is_quiet, .close = close_socket};
    loop = (hf_loop){&world, .now = 1,
                     .options = {.max_connections = max_connections,
                                 .max_connections_per_origin = 2,
                                 .max_waiters = MOST,
                                 .max_waiters_per_origin = 2,
                                 .max_idle = MOST,
                                 .max_idle_per_origin = MOST,
                                 .idle_timeout_ms = 1000,
                                 .lifetime_ms = HF_UNLIMITED}};
    hf_list_init(&loop.tasks.ready);
    owner_count = socket_count = closed_count = 0;
    pool = hf_pool_new(&loop, refill);
}

static void run_after(uint32_t milliseconds) {
    loop.now = hf_deadline(loop.now, milliseconds);
    hf_tasks_expire(&loop.tasks, loop.now);
    while (!hf_list_is_empty(&loop.tasks.ready)) {
        hf_task *const task = HF_OWNER(hf_list_take_first(&loop.tasks.ready), hf_task, ready);
        task->run(task);
    }
}

static void stop(void) {
    hf_pool_drain(pool);
    for (size_t index = 0; index < owner_count; index++) {
        hf_pool_release(&owners[index].claim, true);
    }
    while (hf_pool_close_oldest_idle(pool)) {
    }
    run_after(1000);
    ck_assert_uint_eq(closed_count, socket_count);
    ck_assert_uint_eq(HF_COUNT_OF(&loop, origins) + HF_COUNT_OF(&loop, connections_open), 0);
    hf_pool_free(pool);
}

static hf_claim *claim_for(const char *host, bool public_only) {
    hf_claim *const claim = new_claim(public_only);
    ck_assert(hf_pool_claim(pool, &(hf_route){.endpoint.host = host}, claim));
    return claim;
}

static hf_claim *dialled(hf_claim *claim) {
    ck_assert_int_eq(claim->state, HF_CLAIM_SLOT);
    hf_pool_dial_succeeded(claim, &sockets[socket_count++], false);
    ck_assert_int_eq(claim->state, HF_CLAIM_CONNECTION);
    return claim;
}

static void fail_dial(hf_claim *claim) {
    stpcpy(claim->cause, "refused");
    hf_pool_dial_failed(claim, (hf_failure){.kind = HF_ERROR_CONNECT});
}

START_TEST(a_released_connection_goes_to_the_oldest_waiter) {
    start(1);
    hf_claim *const first = dialled(claim_for("a", false));
    const hf_claim *const second = claim_for("a", false);
    const hf_claim *const third = claim_for("a", false);
    hf_pool_release(first, true);
    ck_assert(second->state == HF_CLAIM_CONNECTION && second->reused);
    ck_assert(second->socket == &sockets[0] && sockets[0].task == second->task);
    ck_assert_int_eq(third->state, HF_CLAIM_WAITING);
}
END_TEST

START_TEST(an_answer_only_schedules_its_owner) {
    start(1);
    hf_claim *const first = claim_for("a", false);
    const hf_claim *const waiter = claim_for("a", false);
    fail_dial(first);
    ck_assert(waiter->state == HF_CLAIM_FAILED && waiter->failure.kind == HF_ERROR_CONNECT);
    ck_assert_str_eq(waiter->cause, "refused");
    ck_assert_uint_eq(owners[1].runs, 0);
    run_after(0);
    ck_assert_uint_eq(owners[1].runs, 1);
}
END_TEST

START_TEST(an_origin_backs_off_after_a_failed_dial) {
    start(1);
    fail_dial(claim_for("a", false));
    const hf_claim *const next = claim_for("a", false);
    run_after(199);
    ck_assert_int_eq(next->state, HF_CLAIM_WAITING);
    ck_assert_str_eq(hf_pool_last_failure(next), "refused");
    run_after(201);
    ck_assert_int_eq(next->state, HF_CLAIM_SLOT);
}
END_TEST

START_TEST(only_so_many_may_wait) {
    start(MOST);
    const hf_claim_state states[] = {HF_CLAIM_SLOT, HF_CLAIM_SLOT, HF_CLAIM_WAITING,
                                     HF_CLAIM_WAITING, HF_CLAIM_FAILED};
    for (size_t index = 0; index < sizeof states / sizeof states[0]; index++) {
        ck_assert_int_eq(claim_for("a", false)->state, states[index]);
    }
    ck_assert_int_eq(owners[4].claim.failure.kind, HF_ERROR_POOL_FULL);
}
END_TEST

START_TEST(an_idle_connection_makes_way_for_a_claim_that_cannot_use_it) {
    start(1);
    hf_pool_release(dialled(claim_for("a", false)), true);
    ck_assert_int_eq(claim_for(_i == 0 ? "a" : "b", _i == 0)->state, HF_CLAIM_SLOT);
    ck_assert_uint_eq(closed_count, 1);
}
END_TEST

START_TEST(the_sweep_retires_the_idle_and_refills_the_kept) {
    start(MOST);
    hf_pool_release(dialled(claim_for("a", false)), true);
    ck_assert(hf_pool_keep_open(pool, &(hf_route){.endpoint.host = "b"}, 1, false));
    run_after(0);
    ck_assert_str_eq(owners[1].claim.route->endpoint.host, "b");
    hf_pool_release(dialled(&owners[1].claim), true);
    run_after(999);
    ck_assert_uint_eq(closed_count, 0);
    run_after(250);
    ck_assert_uint_eq(closed_count, 1);
    ck_assert_ptr_eq(claim_for("b", false)->socket, &sockets[1]);
}
END_TEST

Suite *test_suite(void) {
    Suite *const suite = suite_create("pool alone");
    TCase *const tests = tcase_create("claims");
    tcase_add_checked_fixture(tests, NULL, stop);
    tcase_add_test(tests, a_released_connection_goes_to_the_oldest_waiter);
    tcase_add_test(tests, an_answer_only_schedules_its_owner);
    tcase_add_test(tests, an_origin_backs_off_after_a_failed_dial);
    tcase_add_test(tests, only_so_many_may_wait);
    tcase_add_loop_test(tests, an_idle_connection_makes_way_for_a_claim_that_cannot_use_it, 0, 2);
    tcase_add_test(tests, the_sweep_retires_the_idle_and_refills_the_kept);
    suite_add_tcase(suite, tests);
    return suite;
}
