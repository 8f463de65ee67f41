// Holds the rules, the cases and the model against each other.
#include "spec/cases.h"
#include "tests/support/suite.h"

#include <string.h>

enum {
    MAX_RULES = 64,
    MAX_PREFIX_TEST_BYTES = 1024, // trying every prefix is quadratic
};

static spec_cases cases;
static spec_transcript transcript;
static char rules[MAX_RULES][SPEC_NAME_SIZE];
static size_t rule_count;

static bool is_rule(const char *name) {
    for (size_t index = 0; index < rule_count; index++) {
        if (strcmp(rules[index], name) == 0) {
            return true;
        }
    }
    return false;
}

static void load_rules(void) {
    static const char row_start[] = "\n| `";
    spec_bytes text = {0};
    ck_assert_msg(spec_bytes_append_file(&text, "spec/rules.md"), "cannot read spec/rules.md");
    spec_bytes_append(&text, "", 1);
    rule_count = 0;
    for (const char *row = strstr((const char *)text.data, row_start); row != NULL;
         row = strstr(row, row_start)) {
        row += strlen(row_start);
        ck_assert_uint_lt(rule_count, MAX_RULES);
        char *const name = rules[rule_count];
        snprintf(name, SPEC_NAME_SIZE, "%.*s", (int)strcspn(row, "`"), row);
        ck_assert_msg(!is_rule(name), "rules.md defines %s twice", name);
        rule_count++;
    }
    spec_bytes_free(&text);
    ck_assert_uint_gt(rule_count, 0);
}

static void set_up(void) {
    load_rules();
    ck_assert_msg(spec_cases_load(&cases, "spec/cases"), "%s", cases.error);
}

static void tear_down(void) {
    spec_cases_free(&cases);
    spec_transcript_free(&transcript);
}

static bool is_refusal_by(const spec_case *item, const char *rule) {
    return strcmp(item->rule, rule) == 0;
}

static bool is_near_miss_of(const spec_case *item, const char *rule) {
    for (size_t index = 0; index < item->near_miss_count; index++) {
        if (strcmp(item->near_misses[index], rule) == 0) {
            return true;
        }
    }
    return false;
}

static bool any_case(bool (*matches)(const spec_case *, const char *), const char *rule) {
    for (size_t index = 0; index < cases.count; index++) {
        if (matches(&cases.items[index], rule)) {
            return true;
        }
    }
    return false;
}

START_TEST(model_meets_every_case) {
    size_t failures = 0;
    for (size_t index = 0; index < cases.count; index++) {
        const spec_case *const item = &cases.items[index];
        const spec_input input = spec_case_input(item);
        spec_model_run(&input, &transcript);
        const spec_aspect aspect = spec_case_check(item, &transcript, 0).aspect;
        if (aspect != SPEC_SAME) {
            fprintf(stderr, "spec/cases/%s.txt:%zu: %s: the model differs in %s\n", item->topic,
                    item->line, item->name, spec_aspect_name(aspect));
            spec_transcript_print(stderr, &transcript);
            failures++;
        }
    }
    ck_assert_uint_eq(failures, 0);
}
END_TEST

START_TEST(every_rule_has_a_refusal_and_a_near_miss) {
    for (size_t index = 0; index < rule_count; index++) {
        ck_assert_msg(any_case(is_refusal_by, rules[index]), "no case is refused by %s",
                      rules[index]);
        ck_assert_msg(any_case(is_near_miss_of, rules[index]), "no case is a near miss of %s",
                      rules[index]);
    }
}
END_TEST

START_TEST(cases_name_only_known_rules) {
    for (size_t index = 0; index < cases.count; index++) {
        const spec_case *const item = &cases.items[index];
        ck_assert_msg(item->expected.verdict != SPEC_REFUSED || is_rule(item->rule),
                      "case %s names the unknown rule %s", item->name, item->rule);
        for (size_t miss = 0; miss < item->near_miss_count; miss++) {
            ck_assert_msg(is_rule(item->near_misses[miss]), "case %s names the unknown rule %s",
                          item->name, item->near_misses[miss]);
        }
    }
}
END_TEST

// The length of the shortest refused prefix of an accepted message, or its end if there is none.
static size_t first_refused_prefix(const spec_case *item) {
    spec_input input = spec_case_input(item);
    for (input.length = 0; input.length < item->expected.end; input.length++) {
        spec_model_run(&input, &transcript);
        if (transcript.messages[transcript.count - 1].verdict == SPEC_REFUSED) {
            break;
        }
    }
    return input.length;
}

START_TEST(no_prefix_of_an_accepted_case_is_refused) {
    for (size_t index = 0; index < cases.count; index++) {
        const spec_case *const item = &cases.items[index];
        if (item->expected.verdict == SPEC_OK && item->expected.end <= MAX_PREFIX_TEST_BYTES) {
            const size_t length = first_refused_prefix(item);
            ck_assert_msg(length == item->expected.end, "case %s is refused when cut to %zu bytes",
                          item->name, length);
        }
    }
}
END_TEST

// Cases speak of one message each, so how a whole transcript ends is tested here.
static const struct {
    const char *wire;
    spec_method method;
    size_t count;
    spec_verdict last;
    bool first_keep_alive;
} streams[] = {
    {"HTTP/1.1 204\r\n\r\n", SPEC_METHOD_PLAIN, 1, SPEC_OK, true},
    {"HTTP/1.1 100\r\n\r\n", SPEC_METHOD_PLAIN, 2, SPEC_INCOMPLETE, true},
    {"HTTP/1.0 100\r\n\r\nHTTP/1.1 204\r\n\r\n", SPEC_METHOD_PLAIN, 2, SPEC_OK, false},
    {"HTTP/1.1 204\r\n\r\nxHTTP/1.1 204\r\n\r\n", SPEC_METHOD_PLAIN, 2, SPEC_REFUSED, true},
    {"HTTP/1.1 200\r\n\r\nHTTP/1.1 200\r\n\r\n", SPEC_METHOD_CONNECT, 1, SPEC_OK, false},
};

START_TEST(transcript_ends_with_the_stream) {
    const spec_request request = {.method = streams[_i].method};
    const spec_input input = {.bytes = (const uint8_t *)streams[_i].wire,
                              .length = strlen(streams[_i].wire),
                              .limits = spec_default_limits,
                              .requests = &request,
                              .request_count = 1};
    spec_model_run(&input, &transcript);
    ck_assert_uint_eq(transcript.count, streams[_i].count);
    ck_assert_int_eq(transcript.messages[transcript.count - 1].verdict, streams[_i].last);
    ck_assert_int_eq(transcript.messages[0].keep_alive, streams[_i].first_keep_alive);
    ck_assert(!transcript.no_response);
}
END_TEST

#define KEPT_OPEN "GET / HTTP/1.1\r\nHost: a\r\n\r\n"

static const struct {
    const char *wire;
    size_t count;
    spec_verdict last;
    uint64_t last_start;
} request_streams[] = {
    {KEPT_OPEN, 1, SPEC_OK, 0},
    {KEPT_OPEN "\r\n", 1, SPEC_OK, 0},
    {KEPT_OPEN "\r", 2, SPEC_INCOMPLETE, sizeof KEPT_OPEN - 1},
    {KEPT_OPEN "\r\nG", 2, SPEC_INCOMPLETE, sizeof KEPT_OPEN + 1},
    {"GET / HTTP/1.0\r\n\r\n", 1, SPEC_OK, 0},
};

START_TEST(transcript_ends_with_the_requests) {
    const spec_input input = {.bytes = (const uint8_t *)request_streams[_i].wire,
                              .length = strlen(request_streams[_i].wire),
                              .limits = spec_default_limits,
                              .direction = SPEC_REQUESTS};
    spec_model_run(&input, &transcript);
    ck_assert_uint_eq(transcript.count, request_streams[_i].count);
    const spec_message *const last = &transcript.messages[transcript.count - 1];
    ck_assert_int_eq(last->verdict, request_streams[_i].last);
    ck_assert_uint_eq(last->start, request_streams[_i].last_start);
    ck_assert(!transcript.no_response);
}
END_TEST

Suite *test_suite(void) {
    TCase *const tests = tcase_create("spec");
    tcase_set_timeout(tests, 60);
    tcase_add_checked_fixture(tests, set_up, tear_down);
    tcase_add_test(tests, model_meets_every_case);
    tcase_add_test(tests, every_rule_has_a_refusal_and_a_near_miss);
    tcase_add_test(tests, cases_name_only_known_rules);
    tcase_add_test(tests, no_prefix_of_an_accepted_case_is_refused);
    tcase_add_loop_test(tests, transcript_ends_with_the_stream, 0,
                        sizeof streams / sizeof *streams);
    tcase_add_loop_test(tests, transcript_ends_with_the_requests, 0,
                        sizeof request_streams / sizeof *request_streams);
    Suite *const suite = suite_create("spec");
    suite_add_tcase(suite, tests);
    return suite;
}
