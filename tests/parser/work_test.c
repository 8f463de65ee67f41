/* Linear time, by a count of work and not a clock: this suite links a parser compiled to report
 * each basic block that it enters. */
#include "tests/support/suite.h"

#include <hardframe.h>
#include <stdio.h>
#include <string.h>

enum {
    LARGE = HF_DEFAULT_HEAD_BYTES,
    BASE = 4096, /* Its work is taken off, with what a kernel saves on a head's first lines. */
    SMALL = BASE + (LARGE - BASE) / 10,
};

static uint64_t blocks_entered;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the compiler's name. */
void __sanitizer_cov_trace_pc(void);
void __sanitizer_cov_trace_pc(void) {
    blocks_entered++;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

/* A head is `start`, then `filler` over and over, then `end`. Only a response starts with H. */
static const struct shape {
    const char *name, *start, *filler, *end;
} shapes[] = {
    {"one value", "HTTP/1.1 200 OK\r\nA: ", "v", "\r\n\r\n"},
    {"one name", "HTTP/1.1 200 OK\r\n", "n", ": v\r\n\r\n"},
    {"the reason", "HTTP/1.1 200 ", "r", "\r\n\r\n"},
    {"padding", "HTTP/1.1 200 OK\r\nA: v", " ", "\r\n\r\n"},
    {"many fields", "HTTP/1.1 200 OK\r\n", "a:\r\n", "\r\n"},
    {"a list of lengths", "HTTP/1.1 200 OK\r\nContent-Length: ", "1,", "1\r\n\r\n"},
    {"a list of options", "HTTP/1.1 200 OK\r\nConnection: ", "a, ", "\r\n\r\n"},
    {"the method", "", "M", " / HTTP/1.0\r\n\r\n"},
    {"the path", "GET /", "p", " HTTP/1.0\r\n\r\n"},
    {"a path of rare bytes", "GET /", "!", " HTTP/1.0\r\n\r\n"},
    {"the scheme", "GET ", "s", "://a HTTP/1.0\r\n\r\n"},
    {"the target's host", "GET http://", "h", " HTTP/1.0\r\n\r\n"},
    {"Host", "GET / HTTP/1.1\r\nHost: ", "h", "\r\n\r\n"},
    {"a request's fields", "GET / HTTP/1.0\r\n", "Expect:\r\n", "\r\n"},
};

static uint64_t work_byte_by_byte(const struct shape *shape, size_t size, hf_kernel kernel) {
    static char head[LARGE + 1];
    static hf_field fields[LARGE / 4];
    char *end = stpcpy(head, shape->start);
    while (end + strlen(shape->filler) + strlen(shape->end) <= head + size) {
        end = stpcpy(end, shape->filler);
    }
    size = (size_t)(stpcpy(end, shape->end) - head);

    hf_parser parser;
    hf_parser_init(&parser, fields, LARGE / 4, &(hf_limits){.fields = LARGE / 4});
    ck_assert(hf_use_kernel(&parser, kernel));
    blocks_entered = 0;
    hf_event event = HF_EVENT_NEED_MORE;
    size_t given = 0;
    while (event == HF_EVENT_NEED_MORE && given < size) {
        hf_span span;
        hf_request_head request;
        hf_result result;
        given++;
        event = head[0] == 'H' ? hf_parse(&parser, head, given, &span, 1, &result)
                               : hf_parse_request_head(&parser, head, given, &request, &result);
    }
    ck_assert_int_eq(event, HF_EVENT_HEAD);
    ck_assert_uint_eq(given, size);
    return blocks_entered;
}

START_TEST(ten_times_the_head_is_ten_times_the_work) {
    for (hf_kernel kernel = HF_KERNEL_PORTABLE; kernel < HF_KERNEL_COUNT; kernel++) {
        if (!hf_kernel_available(kernel)) {
            continue;
        }
        const uint64_t base = work_byte_by_byte(&shapes[_i], BASE, kernel);
        const double ratio = (double)(work_byte_by_byte(&shapes[_i], LARGE, kernel) - base) /
                             (double)(work_byte_by_byte(&shapes[_i], SMALL, kernel) - base);
        printf("work for 60 KiB more / for 6 KiB more: %.2f (%s, %s)\n", ratio, shapes[_i].name,
               hf_kernel_name(kernel));
        ck_assert_double_eq_tol(ratio, 10, 0.2);
    }
}

Suite *test_suite(void) {
    TCase *const tests = tcase_create("work");
    tcase_add_loop_test(tests, ten_times_the_head_is_ten_times_the_work, 0,
                        sizeof shapes / sizeof shapes[0]);
    Suite *const suite = suite_create("parser work");
    suite_add_tcase(suite, tests);
    return suite;
}
