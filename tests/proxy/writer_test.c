/* The writer's exact bytes, and the rule for each thing that it refuses. */
#include "tests/support/suite.h"

#include <hardframe.h>
#include <string.h>

#define SPAN(literal) {(literal), sizeof(literal) - 1}
#define COUNT(array) (sizeof(array) / sizeof(array)[0])

enum {
    MOST_FIELDS = 8,
};

static hf_field fields[MOST_FIELDS];
static hf_writer writer;
static char buffer[256];
static size_t size;
static hf_wrapping wrapping;

static void start(void) {
    hf_parser_init(&writer.checker, fields, MOST_FIELDS, &(hf_limits){.head_bytes = 128});
}

static hf_written write_head(hf_head head) {
    return hf_write_head(&writer, &head, buffer, sizeof buffer, &size);
}

static hf_written write_end(const hf_lines *trailers) {
    return hf_write_end(&writer, trailers, buffer, sizeof buffer, &size);
}

static hf_head ok(hf_framing framing, uint64_t length) {
    return (hf_head){1, 200, SPAN("OK"), {0}, framing, length};
}

static void assert_wrote(hf_written written, const char *expected) {
    ck_assert_int_eq(written, HF_WRITTEN);
    buffer[size] = '\0';
    ck_assert_str_eq(buffer, expected);
}

static void assert_wraps(size_t body_size, const char *before, const char *after) {
    ck_assert_int_eq(hf_write_body(&writer, body_size, &wrapping), HF_WRITTEN);
    ck_assert_uint_eq(wrapping.before_size, strlen(before));
    ck_assert_mem_eq(wrapping.before, before, strlen(before));
    ck_assert_uint_eq(wrapping.after.size, strlen(after));
    ck_assert_mem_eq(wrapping.after.bytes, after, strlen(after));
}

/* And that nothing more can be written. */
static void assert_refused(hf_written written, hf_rule rule) {
    ck_assert_int_eq(written, HF_WRITE_REFUSED);
    hf_expect(&writer.checker, HF_REQUEST_PLAIN);
    ck_assert_int_eq(write_head(ok(HF_FRAMING_CHUNKED, 0)), HF_WRITE_REFUSED);
    ck_assert_int_eq(hf_write_body(&writer, 1, &wrapping), HF_WRITE_REFUSED);
    ck_assert_int_eq(write_end(NULL), HF_WRITE_REFUSED);
    ck_assert_uint_eq(size + wrapping.before_size + wrapping.after.size, 0);
    ck_assert_str_eq(hf_rule_name(writer.checker.refusal.rule), hf_rule_name(rule));
}

static void assert_misuse(hf_written written, hf_misuse misuse) {
    assert_refused(written, HF_RULE_CALLER_MISUSE);
    ck_assert_int_eq(writer.checker.refusal.misuse, misuse);
}

START_TEST(a_head_keeps_order_and_case_and_gets_fresh_framing) {
    static const char text[] = "HTTP/1.0 200\r\nz-Z:\t1  2 \r\ncontent-length: 07,7\r\nGone: x\r\n"
                               "Transfer-Encoding-X: y\r\nEmpty: \r\nz-z:3\r\n\r\n";
    hf_field read_fields[MOST_FIELDS];
    hf_parser parser;
    hf_span span;
    hf_result result;
    hf_parser_init(&parser, read_fields, MOST_FIELDS, NULL);
    ck_assert_int_eq(hf_parse(&parser, text, strlen(text), &span, 1, &result), HF_EVENT_HEAD);

    const hf_field_mark marks[MOST_FIELDS] = {[2] = {.drop = true}};
    hf_head head = ok(HF_FRAMING_CHUNKED, 7);
    head.lines = (hf_lines){&result.section, marks, &(hf_new_field){SPAN("Via"), SPAN(" a\t")}, 1};
    assert_wrote(write_head(head), "HTTP/1.1 200 OK\r\nz-Z: 1  2\r\nEmpty:\r\nz-z: 3\r\nVia: a\r\n"
                                   "Transfer-Encoding: chunked\r\n\r\n");
}

static const struct {
    unsigned request;
    unsigned status;
    hf_framing framing;
    uint64_t length;
    const char *text; /* Or NULL for misuse. */
} framings[] = {
    {HF_REQUEST_PLAIN, 200, HF_FRAMING_LENGTH, 0, "HTTP/1.1 200 \r\nContent-Length: 0\r\n\r\n"},
    {HF_REQUEST_PLAIN, 999, HF_FRAMING_LENGTH, INT64_MAX,
     "HTTP/1.1 999 \r\nContent-Length: 9223372036854775807\r\n\r\n"},
    {HF_REQUEST_PLAIN, 200, HF_FRAMING_CLOSE, 5, "HTTP/1.1 200 \r\n\r\n"},
    {HF_REQUEST_HEAD, 200, HF_FRAMING_NONE, 5, "HTTP/1.1 200 \r\nContent-Length: 5\r\n\r\n"},
    {HF_REQUEST_HEAD, 200, HF_FRAMING_NONE, HF_NO_LENGTH, "HTTP/1.1 200 \r\n\r\n"},
    {HF_REQUEST_PLAIN, 104, HF_FRAMING_NONE, 5, "HTTP/1.1 104 \r\n\r\n"},
    {HF_REQUEST_PLAIN, 204, HF_FRAMING_NONE, 5, "HTTP/1.1 204 \r\n\r\n"},
    {HF_REQUEST_PLAIN, 304, HF_FRAMING_NONE, 5, "HTTP/1.1 304 \r\n\r\n"},
    {HF_REQUEST_CONNECT, 200, HF_FRAMING_SWITCHED, 5, "HTTP/1.1 200 \r\n\r\n"},
    {HF_REQUEST_PLAIN, 200, HF_FRAMING_NONE, 0, NULL},
    {HF_REQUEST_PLAIN, 200, HF_FRAMING_SWITCHED, 0, NULL},
    {HF_REQUEST_PLAIN, 204, HF_FRAMING_LENGTH, 0, NULL},
    {HF_REQUEST_HEAD, 200, HF_FRAMING_CHUNKED, 0, NULL},
    {HF_REQUEST_CONNECT, 200, HF_FRAMING_CLOSE, 0, NULL},
};

START_TEST(framing_is_what_a_recipient_would_choose) {
    hf_expect(&writer.checker, framings[_i].request);
    const hf_written written = write_head((hf_head){.minor_version = 1,
                                                    .status = framings[_i].status,
                                                    .framing = framings[_i].framing,
                                                    .content_length = framings[_i].length});
    if (framings[_i].text != NULL) {
        assert_wrote(written, framings[_i].text);
    } else {
        assert_misuse(written, HF_MISUSE_FRAMING);
    }
}

static const struct {
    hf_head head;
    hf_rule rule;
} bad_heads[] = {
    {{.minor_version = 2, .status = 204}, HF_RULE_STATUS_VERSION},
    {{.minor_version = 10, .status = 204}, HF_RULE_STATUS_VERSION},
    {{.status = 99}, HF_RULE_STATUS_CODE},
    {{.status = 2040}, HF_RULE_STATUS_CODE},
    {{.status = 204, .reason = SPAN("OK\r\nA: b")}, HF_RULE_REASON_CONTROL},
    {{.status = 204, .reason = SPAN("\0")}, HF_RULE_REASON_CONTROL},
    {{.status = 101, .framing = HF_FRAMING_SWITCHED}, HF_RULE_UPGRADE_NOT_REQUESTED},
    {{.status = 200, .framing = HF_FRAMING_CHUNKED}, HF_RULE_TRANSFER_ENCODING_HTTP_1_0},
    {{.status = 200, .framing = HF_FRAMING_LENGTH, .content_length = HF_NO_LENGTH},
     HF_RULE_CONTENT_LENGTH_TOO_LARGE},
};

START_TEST(a_bad_head_is_refused) {
    assert_refused(write_head(bad_heads[_i].head), bad_heads[_i].rule);
}

static const struct {
    hf_new_field field;
    hf_rule rule;
} bad_fields[] = {
    {{SPAN("A"), SPAN("b\r\nC: d")}, HF_RULE_FIELD_VALUE_CONTROL},
    {{SPAN("A"), SPAN("b\r\n")}, HF_RULE_FIELD_VALUE_CONTROL},
    {{SPAN("A"), SPAN("b\0")}, HF_RULE_FIELD_VALUE_CONTROL},
    {{SPAN("A:b"), SPAN("c")}, HF_RULE_FIELD_NAME_BYTE},
    {{SPAN("\r\nA"), SPAN("b")}, HF_RULE_FIELD_NAME_BYTE},
    {{SPAN(" A"), SPAN("b")}, HF_RULE_OBS_FOLD},
    {{SPAN("Content-Length "), SPAN("1")}, HF_RULE_FIELD_NAME_SPACE},
    {{{NULL, 0}, {NULL, 0}}, HF_RULE_FIELD_NAME_EMPTY},
    {{SPAN("CONTENT-LENGTH"), SPAN("1")}, HF_RULE_CALLER_MISUSE},
    {{SPAN("transfer-encoding"), SPAN("chunked")}, HF_RULE_CALLER_MISUSE},
    {{SPAN("Transfer-Encoding-X"), SPAN("y")}, HF_RULE_CALLER_MISUSE},
};

START_TEST(a_bad_field_is_refused) {
    hf_head head = ok(HF_FRAMING_CLOSE, 0);
    head.lines = (hf_lines){.added = &bad_fields[_i].field, .added_count = 1};
    assert_refused(write_head(head), bad_fields[_i].rule);
}

START_TEST(a_bad_trailer_is_refused) {
    ck_assert_int_eq(write_head(ok(HF_FRAMING_CHUNKED, 0)), HF_WRITTEN);
    assert_refused(write_end(&(hf_lines){.added = &bad_fields[_i].field, .added_count = 1}),
                   bad_fields[_i].rule);
}

START_TEST(the_limits_hold) {
    char reason[128];
    hf_head head = ok(HF_FRAMING_CLOSE, 0);
    head.reason = (hf_span){memset(reason, 'r', sizeof reason), sizeof reason};
    assert_refused(write_head(head), HF_RULE_HEAD_TOO_LARGE);
}

START_TEST(a_short_buffer_is_told_its_size_and_changes_nothing) {
    const hf_head head = ok(HF_FRAMING_CHUNKED, 0);
    ck_assert_int_eq(hf_write_head(&writer, &head, NULL, 0, &size), HF_WRITE_NO_ROOM);
    assert_wrote(hf_write_head(&writer, &head, buffer, size, &size),
                 "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n");
    ck_assert_int_eq(hf_write_end(&writer, NULL, buffer, 4, &size), HF_WRITE_NO_ROOM);
    assert_wrote(hf_write_end(&writer, NULL, buffer, size, &size), "0\r\n\r\n");
}

START_TEST(chunks_are_wrapped_and_end_with_trailers) {
    ck_assert_int_eq(write_head(ok(HF_FRAMING_CHUNKED, 0)), HF_WRITTEN);
    assert_wraps(26, "1a\r\n", "\r\n");
    assert_wraps(0, "", "");
    assert_wraps(INT32_MAX, "7fffffff\r\n", "\r\n");
    assert_wrote(write_end(&(hf_lines){NULL, NULL, &(hf_new_field){SPAN("A"), SPAN("b")}, 1}),
                 "0\r\nA: b\r\n\r\n");
    ck_assert(writer.checker.response.keep_alive);
    hf_expect(&writer.checker, HF_REQUEST_PLAIN);
    assert_wrote(write_head(ok(HF_FRAMING_CLOSE, 0)), "HTTP/1.1 200 OK\r\n\r\n");
}

static const size_t oversized[] = {(size_t)INT32_MAX + 1, SIZE_MAX};

START_TEST(an_oversized_chunk_is_refused) {
    ck_assert_int_eq(write_head(ok(HF_FRAMING_CHUNKED, 0)), HF_WRITTEN);
    assert_refused(hf_write_body(&writer, oversized[_i], &wrapping), HF_RULE_CHUNK_SIZE_TOO_LARGE);
}

START_TEST(a_count_is_met_exactly) {
    ck_assert_int_eq(write_head(ok(HF_FRAMING_LENGTH, 3)), HF_WRITTEN);
    assert_wraps(2, "", "");
    const hf_writer one_short = writer;
    assert_misuse(write_end(NULL), HF_MISUSE_BODY_TOO_SHORT);
    writer = one_short;
    assert_misuse(hf_write_body(&writer, 2, &wrapping), HF_MISUSE_BODY_TOO_LONG);
    writer = one_short;
    assert_wraps(1, "", "");
    assert_wrote(write_end(NULL), "");
}

START_TEST(trailers_need_chunks) {
    ck_assert_int_eq(write_head(ok(HF_FRAMING_LENGTH, 0)), HF_WRITTEN);
    assert_misuse(write_end(&(hf_lines){NULL, NULL, &(hf_new_field){SPAN("A"), SPAN("b")}, 1}),
                  HF_MISUSE_TRAILERS);
}

START_TEST(an_interim_head_is_never_1_0) {
    assert_wrote(write_head((hf_head){.status = 100}), "HTTP/1.1 100 \r\n\r\n");
    assert_wrote(write_head((hf_head){.status = 204}), "HTTP/1.0 204 \r\n\r\n");
}

START_TEST(an_interim_head_has_no_body_and_no_end) {
    ck_assert_int_eq(write_head((hf_head){.minor_version = 1, .status = 100}), HF_WRITTEN);
    assert_misuse(_i == 0 ? write_end(NULL) : hf_write_body(&writer, 1, &wrapping),
                  HF_MISUSE_NO_HEAD);
}

START_TEST(nothing_follows_a_body_that_runs_until_the_close) {
    ck_assert_int_eq(write_head(ok(HF_FRAMING_CLOSE, 0)), HF_WRITTEN);
    assert_wraps(SIZE_MAX, "", "");
    assert_wrote(write_end(NULL), "");
    hf_expect(&writer.checker, HF_REQUEST_PLAIN);
    assert_refused(write_head(ok(HF_FRAMING_LENGTH, 0)), HF_RULE_MESSAGE_AFTER_CLOSE);
}

START_TEST(each_response_is_expected) {
    ck_assert_int_eq(write_head(ok(HF_FRAMING_LENGTH, 0)), HF_WRITTEN);
    assert_misuse(write_head(ok(HF_FRAMING_LENGTH, 0)), HF_MISUSE_NOT_EXPECTED);
}

static hf_new_request request_for(const char *method, const char *target, const char *authority) {
    return (hf_new_request){.minor_version = 1,
                            .method = {method, strlen(method)},
                            .target = {target, strlen(target)},
                            .authority = {authority, strlen(authority)}};
}

static hf_written write_request(hf_new_request request) {
    return hf_write_request(&writer, &request, buffer, sizeof buffer, &size);
}

static const struct {
    const char *method, *target, *authority;
    bool to_origin_form;
    const char *text;
} requests[] = {
    {"GET", "/a?b", "c:1", true, "GET /a?b HTTP/1.1\r\nHost: c:1\r\n\r\n"},
    {"GET", "http://a/b", "", false, "GET http://a/b HTTP/1.1\r\nHost: a\r\n\r\n"},
    {"GET", "http://a:1/b", "", true, "GET /b HTTP/1.1\r\nHost: a:1\r\n\r\n"},
    {"GET", "http://a", "b", true, "GET / HTTP/1.1\r\nHost: b\r\n\r\n"},
    {"OPTIONS", "http://a?b", "", true, "OPTIONS /?b HTTP/1.1\r\nHost: a\r\n\r\n"},
    {"OPTIONS", "http://a", "", true, "OPTIONS * HTTP/1.1\r\nHost: a\r\n\r\n"},
    {"CONNECT", "[::1]:1", "", true, "CONNECT [::1]:1 HTTP/1.1\r\nHost: [::1]:1\r\n\r\n"},
};

START_TEST(a_request_gets_its_target_and_host) {
    hf_new_request request =
        request_for(requests[_i].method, requests[_i].target, requests[_i].authority);
    request.to_origin_form = requests[_i].to_origin_form;
    assert_wrote(write_request(request), requests[_i].text);
}

static const struct {
    const char *method, *target, *authority;
    hf_rule rule;
} bad_requests[] = {
    {"", "/", "a", HF_RULE_REQUEST_METHOD},
    {"\r\nGET", "/", "a", HF_RULE_REQUEST_METHOD},
    {"GET /", "", "a", HF_RULE_REQUEST_VERSION},
    {"GET", "/ HTTP/1.1", "a", HF_RULE_REQUEST_VERSION},
    {"GET", "/ HTTP/1.0\r\nA:", "a", HF_RULE_TARGET_BYTE},
    {"GET", "http://u@a/", "a", HF_RULE_TARGET_AUTHORITY},
    {"GET", "http://a/", "b", HF_RULE_HOST_MISMATCH},
    {"GET", "/", "a\r\nB: c", HF_RULE_FIELD_VALUE_CONTROL},
    {"GET", "/", "", HF_RULE_HOST_MISSING},
};

START_TEST(a_bad_request_is_refused) {
    assert_refused(write_request(request_for(bad_requests[_i].method, bad_requests[_i].target,
                                             bad_requests[_i].authority)),
                   bad_requests[_i].rule);
}

START_TEST(host_is_the_writers) {
    static const char text[] = "A: 1hOST: b";
    const hf_field given[] = {{{0, 1}, {3, 1}}, {{4, 4}, {10, 1}}};
    hf_new_request request = request_for("GET", "/", "a");
    request.lines.section = &(hf_section){text, given, sizeof text - 1, 2};
    assert_wrote(write_request(request), "GET / HTTP/1.1\r\nHost: a\r\nA: 1\r\n\r\n");
    request.lines = (hf_lines){.added = &(hf_new_field){SPAN("host"), SPAN("a")}, .added_count = 1};
    assert_misuse(write_request(request), HF_MISUSE_WRITERS_FIELD);
}

START_TEST(nothing_follows_a_request_that_forbids_reuse) {
    ck_assert_int_eq(write_request(request_for("CONNECT", "a:1", "")), HF_WRITTEN);
    assert_wrote(write_end(NULL), "");
    assert_refused(write_request(request_for("GET", "/", "a")), HF_RULE_MESSAGE_AFTER_CLOSE);
}

START_TEST(no_request_follows_an_interim_head) {
    ck_assert_int_eq(write_head((hf_head){.minor_version = 1, .status = 100}), HF_WRITTEN);
    assert_misuse(write_request(request_for("GET", "/", "a")), HF_MISUSE_INSIDE_MESSAGE);
}

Suite *test_suite(void) {
    TCase *const tests = tcase_create("writer");
    tcase_add_checked_fixture(tests, start, NULL);
    tcase_add_test(tests, a_head_keeps_order_and_case_and_gets_fresh_framing);
    tcase_add_loop_test(tests, framing_is_what_a_recipient_would_choose, 0, COUNT(framings));
    tcase_add_loop_test(tests, a_bad_head_is_refused, 0, COUNT(bad_heads));
    tcase_add_loop_test(tests, a_bad_field_is_refused, 0, COUNT(bad_fields));
    tcase_add_loop_test(tests, a_bad_trailer_is_refused, 0, COUNT(bad_fields));
    tcase_add_test(tests, the_limits_hold);
    tcase_add_test(tests, a_short_buffer_is_told_its_size_and_changes_nothing);
    tcase_add_test(tests, chunks_are_wrapped_and_end_with_trailers);
    tcase_add_loop_test(tests, an_oversized_chunk_is_refused, 0, COUNT(oversized));
    tcase_add_test(tests, a_count_is_met_exactly);
    tcase_add_test(tests, trailers_need_chunks);
    tcase_add_test(tests, an_interim_head_is_never_1_0);
    tcase_add_loop_test(tests, an_interim_head_has_no_body_and_no_end, 0, 2);
    tcase_add_test(tests, nothing_follows_a_body_that_runs_until_the_close);
    tcase_add_test(tests, each_response_is_expected);
    tcase_add_loop_test(tests, a_request_gets_its_target_and_host, 0, COUNT(requests));
    tcase_add_loop_test(tests, a_bad_request_is_refused, 0, COUNT(bad_requests));
    tcase_add_test(tests, host_is_the_writers);
    tcase_add_test(tests, nothing_follows_a_request_that_forbids_reuse);
    tcase_add_test(tests, no_request_follows_an_interim_head);
    Suite *const suite = suite_create("proxy writer");
    suite_add_tcase(suite, tests);
    return suite;
}
