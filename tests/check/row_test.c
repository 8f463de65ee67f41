#include "client/cli/check/results/row.h"
#include "client/cli/span.h"
#include "tests/check/scratch.h"
#include "tests/support/suite.h"

static const char *written(row_format format, const check_row *row) {
    static cli_output output;
    output_init(&output, -1);
    row_write(&output, format, row);
    output.buffer[output.used] = '\0';
    return output.buffer;
}

START_TEST(a_row_is_written_and_read_back) {
    static const char *const expected[] = {
        [FORMAT_TEXT] = "dead\t404\thttps://ü.example/a,b\tnot-found\tline 12\tms 31\tredirects 2\t"
                        "to http://b.example/\tdowngraded\t# \"gone\"\n",
        [FORMAT_JSONL] = "{\"line\":12,\"url\":\"https://ü.example/a,b\",\"verdict\":\"dead\","
                         "\"status\":404,\"reason\":\"not-found\",\"final_url\":\"http://b.example/"
                         "\",\"redirects\":2,\"ms\":31,\"downgraded\":true,"
                         "\"message\":\"\\\"gone\\\"\"}\n",
        [FORMAT_CSV] =
            "12,\"https://ü.example/a,b\",dead,404,not-found,http://b.example/,2,31,true,"
            "\"\"\"gone\"\"\"\n",
    };
    const check_row row = {.line = 12,
                           .url = span_of("https://ü.example/a,b"),
                           .verdict = VERDICT_DEAD,
                           .status = 404,
                           .reason = span_of("not-found"),
                           .final_url = span_of("http://b.example/"),
                           .redirects = 2,
                           .ms = 31,
                           .downgraded = true,
                           .message = span_of("\"gone\"")};
    const row_format format = (row_format)_i;
    ck_assert_str_eq(written(format, &row), expected[format]);

    const hf_span line = {expected[format], strlen(expected[format]) - 1};
    char room[256];
    check_row read;
    row_format detected = FORMAT_TEXT;
    ck_assert(row_format_detect(line, room, &detected) && detected == format);
    ck_assert_int_eq(row_read(line, format, room, &read), ROW_READ);
    ck_assert_str_eq(written(format, &read), expected[format]);
}
END_TEST

START_TEST(what_is_absent_is_null) {
    const check_row row = {.line = 1, .verdict = VERDICT_INVALID};
    ASSERT_HAS(written(FORMAT_JSONL, &row), "\"status\":null,\"reason\":\"\",\"final_url\":null");
    ck_assert_str_eq(written(FORMAT_CSV, &row), "1,,invalid,,,,0,0,false,\n");
    ck_assert_str_eq(written(FORMAT_TEXT, &row), "invalid\t-\t\t\tline 1\tms 0\n");
}
END_TEST

static const struct {
    row_format format;
    const char *text;
    const char *shown;
} hostile[] = {
    {FORMAT_TEXT, "\x1b]0;x\a\r\n\t\\", "\t\\x1b]0;x\\x07\\r\\n\\t\\\\\t"},
    {FORMAT_TEXT, "\xc2\x9b\xe2\x81\xa9\xff😀", "\t\\xc2\\x9b\\xe2\\x81\\xa9\\xff😀\t"},
    {FORMAT_JSONL, "\x1b\xff\xc3\xe2\x80\xa8😀", "\"\\u001b\\u00ff\\u00c3\\u2028😀\""},
    {FORMAT_JSONL, "\xed\xa0\x80\xc0\xaf", "\"\\u00ed\\u00a0\\u0080\\u00c0\\u00af\""},
    {FORMAT_CSV, "=1+1", ",'=1+1,"},
    {FORMAT_CSV, "+1", ",'+1,"},
    {FORMAT_CSV, "-1", ",'-1,"},
    {FORMAT_CSV, " @SUM(A1)", ",\"' @SUM(A1)\","},
    {FORMAT_CSV, "'a", ",''a,"},
    {FORMAT_CSV, "\t=1\r\n", ",\\t=1\\r\\n,"},
    {FORMAT_CSV, "a;=1;b", ",\"a\\x3b=1;b\","},
};

START_TEST(hostile_text_stays_text) {
    const check_row row = {.line = 1, .url = span_of(hostile[_i].text)};
    ASSERT_HAS(written(hostile[_i].format, &row), hostile[_i].shown);
}
END_TEST

static const struct {
    row_format format;
    const char *text;
} damaged[] = {
    {FORMAT_JSONL, "{\"line\":0,\"verdict\":\"dead\"}"},
    {FORMAT_JSONL, "{\"line\":4294967296,\"verdict\":\"dead\"}"},
    {FORMAT_JSONL, "{\"line\":1,\"verdict\":\"fine\"}"},
    {FORMAT_JSONL, "{\"line\":1,\"verdict\":\"dead\",\"url\":\"\\ud83d\"}"},
    {FORMAT_JSONL, "{\"line\":1,\"verdict\":\"dead\"}{\"line\":2"},
    {FORMAT_CSV, "1,\"a,dead,,,,0,0,false,"},
    {FORMAT_CSV, "1,a,dead"},
    {FORMAT_TEXT, "dead\t404\ta\tb"},
    {FORMAT_TEXT, "dead\t404\ta\\x1\tb\tline 1"},
};

START_TEST(a_damaged_row_is_refused) {
    char room[256];
    check_row row;
    ck_assert_int_eq(row_read(span_of(damaged[_i].text), damaged[_i].format, room, &row),
                     ROW_DAMAGED);
}
END_TEST

START_TEST(keys_may_be_moved_spaced_escaped_or_added) {
    const char *const text = "{\"lines\":9,\"verdict\":\"dead\", \"ms\" : 4,\"\\u0075rl\":"
                             "\"http://a.test/\\\"b\",\"verdic_\":1,\"line\":3}";
    char room[256];
    check_row row;
    ck_assert_int_eq(row_read(span_of(text), FORMAT_JSONL, room, &row), ROW_READ);
    ck_assert(row.line == 3 && row.ms == 4 && row.verdict == VERDICT_DEAD);
    ck_assert(span_equals(row.url, span_of("http://a.test/\"b")));
}
END_TEST

Suite *test_suite(void) {
    TCase *const tests = tcase_create("row");
    tcase_add_loop_test(tests, a_row_is_written_and_read_back, 0, 3);
    tcase_add_test(tests, what_is_absent_is_null);
    tcase_add_loop_test(tests, hostile_text_stays_text, 0, COUNT_OF(hostile));
    tcase_add_loop_test(tests, a_damaged_row_is_refused, 0, COUNT_OF(damaged));
    tcase_add_test(tests, keys_may_be_moved_spaced_escaped_or_added);
    Suite *const suite = suite_create("check's rows");
    suite_add_tcase(suite, tests);
    return suite;
}
