// The case reader, and the comparison that every other suite relies on to notice a wrong answer.
#include "spec/cases.h"
#include "tests/support/suite.h"

#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

static spec_cases cases;
static spec_transcript left;
static spec_transcript right;

static void tear_down(void) {
    spec_cases_free(&cases);
    spec_transcript_free(&left);
    spec_transcript_free(&right);
}

static bool parse(const char *text) {
    return spec_cases_parse(&cases, "folder/topic.txt", text, strlen(text));
}

static void run_model(const char *wire, spec_transcript *transcript) {
    const spec_input input = {
        .bytes = (const uint8_t *)wire, .length = strlen(wire), .limits = spec_default_limits};
    spec_model_run(&input, transcript);
}

static const char *const spellings[] = {
    "# note\ncase a\nwire \"\\x00\\xFf#\" # note\n^ \"\\r\\n\"*2 \"\\t\\\"\\\\\"\nexpect ok\n",
    "\xef\xbb\xbf# note\r\ncase a\r\nwire \"\\x00\\xFf#\"\r\n^ \"\\r\\n\"*2 \"\\t\\\"\\\\\"\r\n"
    "expect ok",
};

START_TEST(reads_escapes_and_either_line_ending) {
    static const char wire[] = "\0\xff#\r\n\r\n\t\"\\";
    ck_assert_msg(parse(spellings[_i]), "%s", cases.error);
    ck_assert_uint_eq(cases.count, 1);
    ck_assert_str_eq(cases.items[0].name, "a");
    ck_assert_str_eq(cases.items[0].topic, "topic");
    ck_assert_uint_eq(cases.items[0].line, 2);
    ck_assert_uint_eq(cases.items[0].expected.end, 3);
    ck_assert_uint_eq(cases.items[0].wire.length, sizeof wire - 1);
    ck_assert_mem_eq(cases.items[0].wire.data, wire, sizeof wire - 1);
}
END_TEST

static const struct {
    const char *text;
    const char *error;
} bad_files[] = {
    {"\nwire \"\"", "2: expected 'case', found 'wire'"},
    {"case", "1: expected a word"},
    {"case a\n\nwyre", "3: unknown keyword 'wyre'"},
    {"case a\nwire \"x\nexpect ok", "2: string not closed"},
    {"case a\nwire \"\\x4\"", "2: bad escape"},
    {"case a\nwire \"\\", "2: bad escape"},
    {"case a\nwire \"\xc3\xa9\"", "2: write bytes outside printable ASCII"},
    {"case a\nwire \"x\"*99999999999", "2: number out of range"},
    {"case a\nwire \"x\"*-1", "2: expected a number"},
    {"case a\nwire\nexpect ok", "2: expected a quoted string"},
    {"case a\nwire ^ \"x\" ^", "2: more than one ^"},
    {"case a\nlimit fields 0", "2: number out of range"},
    {"case a\nrequest PUT", "2: unknown value 'PUT'"},
    {"case a\nupgrade", "2: upgrade must follow a request"},
    {"case a\nstatus 200\nstatus 204", "3: repeated keyword 'status'"},
    {"case a\nwire \"\"\ncase b", "1: no wire or no expect in case 'a'"},
    {"case a\nwire \"\" expect ok", "1: no ^, end or offset"},
    {"case a\nwire \"x\" ^ expect ok end 2", "1: the ^ is not at the given end"},
    {"case a\nwire ^ expect refused", "1: no rule"},
    {"case a\nwire ^ expect ok rule b", "1: rule and offset need expect refused"},
    {"case a\nwire ^ expect ok minor-version 1", "1: minor-version needs a status"},
    {"case a\nwire ^ expect refused rule b near-miss b", "1: end, trailer and near-miss need"},
    {"case a\nwire ^ expect incomplete", "1: a ^ means nothing"},
    {"case a\nrequest-wire ^ request GET expect ok", "1: request means nothing"},
    {"case a\nrequest-wire \"\" expect incomplete minor-version 1", "1: minor-version needs"},
    {"case a\nrequest-wire ^ expect ok answer 400", "1: answer needs expect refused"},
    {"case a wire ^ expect ok\ncase a", "2: repeated case name 'a'"},
};

START_TEST(names_the_file_and_line_of_an_error) {
    char expected[SPEC_ERROR_SIZE];
    snprintf(expected, sizeof expected, "folder/topic.txt:%s", bad_files[_i].error);
    ck_assert(!parse(bad_files[_i].text));
    ck_assert_msg(strstr(cases.error, expected) == cases.error, "got: %s", cases.error);
}
END_TEST

START_TEST(a_folder_without_cases_is_an_error) {
    ck_assert(!spec_cases_load(&cases, "spec/absent"));
    ck_assert_str_eq(cases.error, "spec/absent: not a readable folder with *.txt files");
    ck_assert(!spec_cases_load(&cases, "spec/case?"));
}
END_TEST

#define CHUNKED                                                                                    \
    "case a wire \"HTTP/1.1 200 OK\\r\\nTransfer-Encoding: chunked\\r\\n\\r\\n\""                  \
    "\"1\\r\\nx\\r\\n0\\r\\nA: b\\r\\n\\r\\n\" "
#define ACCEPTED CHUNKED "^ expect ok "
#define REQUEST "case a request-wire \"GET /p HTTP/1.1\\r\\nHost: h:1\\r\\n\\r\\n\" ^ expect ok "

static const struct {
    const char *text;
    const char *aspect;
} wrong_cases[] = {
    {ACCEPTED, "nothing"},
    {CHUNKED "expect incomplete", "verdict"},
    {ACCEPTED "response 1", "verdict"},
    {CHUNKED "expect ok end 1", "end"},
    {ACCEPTED "status 201", "status"},
    {ACCEPTED "status 200 minor-version 0", "version"},
    {ACCEPTED "reason \"Ok\"", "reason"},
    {ACCEPTED "field \"transfer-encoding\" \"chunked\"", "fields"},
    {ACCEPTED "framing close", "framing"},
    {ACCEPTED "content-length 0", "content-length"},
    {ACCEPTED "body \"y\"", "body"},
    {ACCEPTED "trailer \"A\" \"c\"", "trailers"},
    {ACCEPTED "keep-alive no", "keep-alive"},
    {ACCEPTED "interim 1", "message-count"},
    {ACCEPTED "no-response yes", "no-response"},
    {"case a wire ^ \"x\" expect refused rule bare-lf", "rule"},
    {"case a wire \"x\" ^ expect refused rule status-prefix", "offset"},
    {"case a wire \"H\" expect incomplete body \"\"", "head-accepted"},
    {REQUEST, "nothing"},
    {REQUEST "after 1", "verdict"},
    {REQUEST "minor-version 0", "version"},
    {REQUEST "method \"get\"", "method"},
    {REQUEST "target \"/\"", "target"},
    {REQUEST "form absolute", "form"},
    {REQUEST "path \"p\"", "path"},
    {REQUEST "host \"h:1\"", "host"},
    {REQUEST "port \"\"", "port"},
    {REQUEST "asked HEAD", "asked"},
    {REQUEST "asked GET upgrade", "asked"},
    {REQUEST "expects-continue yes", "expects-continue"},
    {REQUEST "no-request yes", "no-response"},
    {"case a request-wire ^ \" \" expect refused rule request-method answer 414", "answer"},
};

START_TEST(check_notices_each_wrong_statement) {
    ck_assert_msg(parse(wrong_cases[_i].text), "%s", cases.error);
    const spec_input input = spec_case_input(&cases.items[0]);
    spec_model_run(&input, &left);
    ck_assert_str_eq(spec_aspect_name(spec_case_check(&cases.items[0], &left, 0).aspect),
                     wrong_cases[_i].aspect);
}
END_TEST

START_TEST(compare_finds_the_first_difference_not_ignored) {
    run_model("HTTP/1.1 100\r\n\r\nHTTP/1.1 204 a\r\n\r\n", &left);
    run_model("HTTP/1.1 100\r\n\r\nHTTP/1.1 304 b\r\n\r\nH", &right);
    ck_assert_int_eq(spec_transcript_compare(&left, &left, 0).aspect, SPEC_SAME);
    const spec_difference first = spec_transcript_compare(&left, &right, 0);
    ck_assert_int_eq(first.aspect, SPEC_ASPECT_STATUS);
    ck_assert_uint_eq(first.message, 1);
    const spec_difference last =
        spec_transcript_compare(&left, &right, SPEC_ASPECT_STATUS | SPEC_ASPECT_REASON);
    ck_assert_int_eq(last.aspect, SPEC_ASPECT_MESSAGE_COUNT);
    ck_assert_uint_eq(last.message, 2);
}
END_TEST

START_TEST(an_unaccepted_head_does_not_count) {
    run_model("HTTP/1.1 200 a\r\n", &left);
    run_model("HTTP/1.1 200 b\r\n", &right);
    ck_assert_int_eq(spec_transcript_compare(&left, &right, 0).aspect, SPEC_SAME);
}
END_TEST

static void assert_printed(const spec_transcript *transcript, const char *expected) {
    char *text = NULL;
    size_t length = 0;
    FILE *const stream = open_memstream(&text, &length);
    ck_assert_ptr_nonnull(stream);
    spec_transcript_print(stream, transcript);
    fclose(stream);
    ck_assert_str_eq(text, expected);
    free(text);
}

START_TEST(a_request_prints_all_its_parts) {
    ck_assert(parse(
        "case a request-wire \"\\r\\nHEAD x://h:1?q HTTP/1.0\\r\\n\\r\\n\" ^ \"x\" expect ok"));
    const spec_input input = spec_case_input(&cases.items[0]);
    spec_model_run(&input, &left);
    assert_printed(&left, "message 0 at 2: ok\n"
                          "  method \"HEAD\", target \"x://h:1?q\", HTTP/1.0\n"
                          "  form absolute, path \"?q\", host \"h\", port \"1\"\n"
                          "  asked HEAD, expects-continue no\n"
                          "  framing none, keep-alive no\n"
                          "  body \"\"\n"
                          "  end 29\n"
                          "message 1 at 29: refused by message-after-close at 29, answer 400\n");
}
END_TEST

START_TEST(a_reused_transcript_prints_only_the_new_stream) {
    run_model("HTTP/1.1 200 Old\r\nTransfer-Encoding: chunked\r\n\r\n1\r\nx\r\n0\r\nA: b\r\n\r\n",
              &left);
    run_model("HTTP/1.0 200 OK\r\nContent-Length: 4\r\n\r\n\x1b\"\n\xff?", &left);
    assert_printed(&left, "message 0 at 0: ok\n"
                          "  HTTP/1.0 200\n"
                          "  reason \"OK\"\n"
                          "  field \"Content-Length\" \"4\"\n"
                          "  framing length, keep-alive no, content-length 4\n"
                          "  body \"\\x1b\\\"\\n\\xff\"\n"
                          "  end 42\n"
                          "message 1 at 42: refused by message-after-close at 42\n");
}
END_TEST

Suite *test_suite(void) {
    TCase *const tests = tcase_create("cases");
    tcase_add_checked_fixture(tests, NULL, tear_down);
    tcase_add_loop_test(tests, reads_escapes_and_either_line_ending, 0, COUNT_OF(spellings));
    tcase_add_loop_test(tests, names_the_file_and_line_of_an_error, 0, COUNT_OF(bad_files));
    tcase_add_test(tests, a_folder_without_cases_is_an_error);
    tcase_add_loop_test(tests, check_notices_each_wrong_statement, 0, COUNT_OF(wrong_cases));
    tcase_add_test(tests, compare_finds_the_first_difference_not_ignored);
    tcase_add_test(tests, an_unaccepted_head_does_not_count);
    tcase_add_test(tests, a_request_prints_all_its_parts);
    tcase_add_test(tests, a_reused_transcript_prints_only_the_new_stream);
    Suite *const suite = suite_create("cases");
    suite_add_tcase(suite, tests);
    return suite;
}
