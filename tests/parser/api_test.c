/* The promises of hardframe.h that no case can state. The grammar is tested from spec/cases. */
#include "tests/support/suite.h"

#include <hardframe.h>
#include <stdio.h>
#include <string.h>

#define CHUNKED_HEAD "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"

static hf_field fields[HF_DEFAULT_FIELDS * 2];
static hf_parser parser;
static hf_result result;
static hf_span spans[4];
static hf_request_head request;

static void start(void) {
    hf_parser_init(&parser, fields, sizeof fields / sizeof fields[0], NULL);
}

static hf_event parse(const char *text) {
    return hf_parse(&parser, text, strlen(text), spans, 4, &result);
}

static hf_event parse_request(const char *text) {
    return hf_parse_request_head(&parser, text, strlen(text), &request, &result);
}

static void assert_text(const char *bytes, size_t size, const char *expected) {
    ck_assert_uint_eq(size, strlen(expected));
    ck_assert_mem_eq(bytes, expected, size);
}

static void assert_value(const hf_field *field, const char *expected) {
    ck_assert_ptr_nonnull(field);
    assert_text(result.section.bytes + field->value.offset, field->value.length, expected);
}

static void assert_misuse(hf_event event, hf_misuse misuse) {
    ck_assert_int_eq(event, HF_EVENT_REFUSED);
    ck_assert_int_eq(parser.refusal.rule, HF_RULE_CALLER_MISUSE);
    ck_assert_int_eq(parser.refusal.misuse, misuse);
}

START_TEST(find_field_ignores_case_and_walks_repeats) {
    ck_assert_int_eq(parse("HTTP/1.1 204\r\nVary: a\r\nVar: b\r\nvARY: c\r\n^: d\r\n\r\n"),
                     HF_EVENT_HEAD);
    const hf_field *field = hf_find_field(&result.section, "VARY", 4, NULL);
    assert_value(field, "a");
    field = hf_find_field(&result.section, "VARY", 4, field);
    assert_value(field, "c");
    ck_assert_ptr_null(hf_find_field(&result.section, "VARY", 4, field));
    /* These differ only in the bit that tells letter cases apart. */
    ck_assert_ptr_null(hf_find_field(&result.section, "~", 1, NULL));
    ck_assert_ptr_null(hf_find_field(&result.section, NULL, 0, NULL));
}

START_TEST(spans_come_in_batches) {
    const char *const body = "1\r\na\r\n2\r\nbc\r\n1;x\r\nd\r\n1\r\ne\r\n1\r\nf\r\n0\r\n\r\n";
    ck_assert_int_eq(parse(CHUNKED_HEAD), HF_EVENT_HEAD);
    ck_assert_int_eq(parse(body), HF_EVENT_BODY);
    ck_assert_uint_eq(result.span_count, 4);
    ck_assert_ptr_eq(spans[0].bytes, body + 3);
    assert_text(spans[1].bytes, spans[1].size, "bc");
    assert_text(spans[3].bytes, spans[3].size, "e");
}

START_TEST(in_place_gives_one_span_and_spares_the_rest) {
    char input[] = "2\r\nab\r\n3;x=y\r\ncde\r\n1\r\nf\r\n0\r\nSum: 6\r\n\r\nnext";
    ck_assert_int_eq(parse(CHUNKED_HEAD), HF_EVENT_HEAD);
    ck_assert_int_eq(hf_parse_in_place(&parser, input, strlen(input), spans, &result),
                     HF_EVENT_BODY);
    assert_text(spans[0].bytes, spans[0].size, "abcdef");
    const char *const rest = input + result.consumed;
    ck_assert_int_eq(parse(rest), HF_EVENT_END);
    assert_value(hf_find_field(&result.section, "sum", 3, NULL), "6");
    ck_assert_str_eq(rest + result.consumed, "next");
}

START_TEST(a_refusal_sticks_and_keeps_the_status) {
    ck_assert_int_eq(parse("HTTP/1.1 404 Gone\r\nA: b\r\n c\r\n\r\n"), HF_EVENT_REFUSED);
    hf_expect(&parser, HF_REQUEST_PLAIN);
    ck_assert_int_eq(parse("HTTP/1.1 200 OK\r\n\r\n"), HF_EVENT_REFUSED);
    ck_assert_int_eq(hf_finish(&parser, &result), HF_EVENT_REFUSED);
    ck_assert_int_eq(parser.refusal.rule, HF_RULE_OBS_FOLD);
    ck_assert_uint_eq(parser.refusal.offset, 25);
    ck_assert_uint_eq(parser.response.status, 404);
    ck_assert(!parser.response.keep_alive);
}

START_TEST(an_interim_status_does_not_stand_for_the_final_one) {
    ck_assert_int_eq(parse("HTTP/1.1 100 Continue\r\n\r\n"), HF_EVENT_INTERIM);
    ck_assert_int_eq(hf_finish(&parser, &result), HF_EVENT_TRUNCATED);
    ck_assert_uint_eq(parser.response.status, 0);
}

START_TEST(offsets_and_lengths_pass_32_bits) {
    enum {
        PIECE = 1 << 20,
        PIECES = 4097
    };
    static const char piece[PIECE];
    const char *const head = "HTTP/1.1 200 OK\r\nContent-Length: 4296015872\r\n\r\n";
    ck_assert_int_eq(parse(head), HF_EVENT_HEAD);
    for (int count = 0; count < PIECES; count++) {
        ck_assert_int_eq(hf_parse(&parser, piece, PIECE, spans, 1, &result), HF_EVENT_BODY);
    }
    ck_assert_int_eq(parse("?"), HF_EVENT_END);
    hf_expect(&parser, HF_REQUEST_PLAIN);
    ck_assert_int_eq(parse("?"), HF_EVENT_REFUSED);
    ck_assert_uint_eq(parser.refusal.offset, strlen(head) + (uint64_t)PIECE * PIECES);
}

START_TEST(the_largest_chunk_is_accepted_whole) {
    enum {
        PIECE = 1 << 20,
        PIECES = 2048
    };
    static const char piece[PIECE];
    ck_assert_int_eq(parse(CHUNKED_HEAD), HF_EVENT_HEAD);
    ck_assert_int_eq(parse("7fffffff\r\n"), HF_EVENT_NEED_MORE);
    for (int count = 0; count < PIECES; count++) {
        ck_assert_int_eq(hf_parse(&parser, piece, PIECE - (count == 0), spans, 1, &result),
                         HF_EVENT_BODY);
    }
    ck_assert_int_eq(parse("\r\n0\r\n\r\n"), HF_EVENT_END);
}

START_TEST(the_field_limit_is_the_lower_of_limit_and_capacity) {
    const char *const head = "HTTP/1.1 204\r\nA:\r\nB:\r\n\r\n";
    hf_parser_init(&parser, NULL, 0, NULL);
    ck_assert_int_eq(parse("HTTP/1.1 204\r\n\r\n"), HF_EVENT_HEAD);
    hf_parser_init(&parser, fields, 1, NULL);
    ck_assert_int_eq(parse(head), HF_EVENT_REFUSED);
    ck_assert_int_eq(parser.refusal.rule, HF_RULE_TOO_MANY_FIELDS);
    hf_parser_init(&parser, fields, 2, &(hf_limits){.fields = 1});
    ck_assert_int_eq(parse(head), HF_EVENT_REFUSED);
    hf_parser_init(&parser, fields, 2, &(hf_limits){0});
    ck_assert_int_eq(parse(head), HF_EVENT_HEAD);
}

START_TEST(empty_input_may_be_null) {
    ck_assert_int_eq(hf_parse(&parser, NULL, 0, spans, 1, &result), HF_EVENT_NEED_MORE);
    ck_assert_int_eq(parse(CHUNKED_HEAD), HF_EVENT_HEAD);
    ck_assert_int_eq(hf_parse_in_place(&parser, NULL, 0, spans, &result), HF_EVENT_NEED_MORE);
    ck_assert_int_eq(parse("0\r\n"), HF_EVENT_NEED_MORE);
    ck_assert_int_eq(hf_parse(&parser, NULL, 0, spans, 1, &result), HF_EVENT_NEED_MORE);
}

START_TEST(dropping_unconsumed_bytes_is_misuse) {
    ck_assert_int_eq(parse("HTTP/1.1 200 OK\r\nAge: 1"), HF_EVENT_NEED_MORE);
    assert_misuse(parse("\r\n\r\n"), HF_MISUSE_INPUT_SHRANK);
}

START_TEST(a_head_that_was_changed_is_read_again) {
    ck_assert_int_eq(parse("HTTP/1.1 200 OK\r\nConnection:\r\n"), HF_EVENT_NEED_MORE);
    ck_assert_int_eq(parse("HTTP/1.1 200 OK\r\nConnection: x\r\n"), HF_EVENT_NEED_MORE);
    ck_assert_int_eq(parse("HTTP/1.1 200 OK\r\nConnection: x\r\n\r\n"), HF_EVENT_HEAD);
    assert_value(&fields[0], "x");
}

START_TEST(expecting_inside_a_response_is_misuse) {
    ck_assert_int_eq(parse("HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n"), HF_EVENT_HEAD);
    hf_expect(&parser, HF_REQUEST_HEAD);
    assert_misuse(parse("x"), HF_MISUSE_INSIDE_MESSAGE);
}

START_TEST(no_room_for_spans_is_misuse) {
    ck_assert_int_eq(parse("HTTP/1.1 200 OK\r\n\r\n"), HF_EVENT_HEAD);
    assert_misuse(_i == 0 ? hf_parse(&parser, "x", 1, NULL, 0, &result)
                          : hf_parse_at_most(&parser, "x", 1, 0, spans, 1, &result),
                  HF_MISUSE_NO_ROOM);
}

START_TEST(a_cap_holds_back_data_and_nothing_else) {
    const char *rest = "2;long-extension\r\nab\r\n0\r\nSum: 2\r\n\r\n";
    ck_assert_int_eq(parse(CHUNKED_HEAD), HF_EVENT_HEAD);
    for (size_t index = 0; index < 2; index++, rest += result.consumed) {
        ck_assert_int_eq(hf_parse_at_most(&parser, rest, strlen(rest), 1, spans, 4, &result),
                         HF_EVENT_BODY);
        ck_assert_uint_eq(result.span_count, 1);
        assert_text(spans[0].bytes, spans[0].size, index == 0 ? "a" : "b");
    }
    ck_assert_int_eq(hf_parse_at_most(&parser, rest, strlen(rest), 1, spans, 4, &result),
                     HF_EVENT_END);
    ck_assert_uint_eq(result.consumed, strlen(rest));
    assert_value(hf_find_field(&result.section, "sum", 3, NULL), "2");
}

START_TEST(parsers_share_one_field_array) {
    ck_assert_int_eq(parse_request("GET / HTTP/1.1\r\nHost: a\r\nB"), HF_EVENT_NEED_MORE);
    const hf_parser waiting = parser;
    start();
    ck_assert_int_eq(parse("HTTP/1.1 204\r\nOther: 1\r\nFields: 2\r\n\r\n"), HF_EVENT_HEAD);
    parser = waiting;
    ck_assert_int_eq(parse_request("GET / HTTP/1.1\r\nHost: a\r\nB: c\r\n\r\n"), HF_EVENT_HEAD);
    assert_value(&fields[0], "a");
    assert_value(&fields[1], "c");
}

START_TEST(a_request_says_what_its_response_answers) {
    ck_assert_int_eq(parse_request("HEAD / HTTP/1.0\r\n\r\n"), HF_EVENT_HEAD);
    start();
    hf_expect(&parser, request.asked);
    ck_assert_int_eq(parse(CHUNKED_HEAD), HF_EVENT_HEAD);
    ck_assert_int_eq(parse(""), HF_EVENT_END);
}

START_TEST(a_request_inside_a_body_is_misuse) {
    const char *const head = "PUT / HTTP/1.0\r\nContent-Length: 1\r\n\r\n";
    ck_assert_int_eq(parse_request(head), HF_EVENT_HEAD);
    assert_misuse(parse_request(head), HF_MISUSE_INSIDE_MESSAGE);
    ck_assert_uint_eq(hf_rule_answer(parser.refusal.rule), 500);
}

START_TEST(a_head_has_one_direction) {
    static const char *const starts[] = {"H", "H", "HTTP/1.1 100\r\n\r\n"};
    ck_assert_int_lt(_i == 0 ? parse_request(starts[_i]) : parse(starts[_i]), HF_EVENT_HEAD);
    assert_misuse(_i == 0 ? parse("HT") : parse_request("HT"), HF_MISUSE_DIRECTION);
}

START_TEST(values_outside_an_enum_are_harmless) {
    ck_assert(hf_use_kernel(&parser, HF_KERNEL_PORTABLE));
    ck_assert(!hf_use_kernel(&parser, HF_KERNEL_COUNT));
    ck_assert_str_eq(hf_kernel_name(HF_KERNEL_COUNT), "");
    ck_assert_str_eq(hf_rule_name(HF_RULE_COUNT), "");
}

START_TEST(each_rule_has_text_and_the_spec_cites_the_same_section) {
    const hf_rule rule = (hf_rule)_i;
    ck_assert_str_ne(hf_rule_message(rule), "");
    ck_assert_str_ne(hf_rule_reason(rule), "");
    char row_start[64];
    snprintf(row_start, sizeof row_start, "| `%s` ", hf_rule_name(rule));
    const char *const reference = hf_rule_reference(rule);
    const char *const section = reference + strlen("RFC 9112 section ");

    FILE *const spec = fopen("spec/rules.md", "r");
    ck_assert_ptr_nonnull(spec);
    char row[2048];
    bool found = false;
    while (!found && fgets(row, sizeof row, spec) != NULL) {
        found = strncmp(row, row_start, strlen(row_start)) == 0;
    }
    fclose(spec);
    ck_assert_msg(found && strstr(row, section) != NULL, "no row %s citing %s", row_start, section);
    /* The spec names the RFC only where it is not 9112. */
    char number[sizeof "9112"] = "9112";
    sscanf(reference, "RFC %4s", number);
    ck_assert(strcmp(number, "9112") == 0 || strstr(row, number) != NULL);
}

Suite *test_suite(void) {
    TCase *const tests = tcase_create("api");
    tcase_add_checked_fixture(tests, start, NULL);
    tcase_add_test(tests, find_field_ignores_case_and_walks_repeats);
    tcase_add_test(tests, spans_come_in_batches);
    tcase_add_test(tests, in_place_gives_one_span_and_spares_the_rest);
    tcase_add_test(tests, a_refusal_sticks_and_keeps_the_status);
    tcase_add_test(tests, an_interim_status_does_not_stand_for_the_final_one);
    tcase_add_test(tests, offsets_and_lengths_pass_32_bits);
    tcase_add_test(tests, the_largest_chunk_is_accepted_whole);
    tcase_add_test(tests, the_field_limit_is_the_lower_of_limit_and_capacity);
    tcase_add_test(tests, empty_input_may_be_null);
    tcase_add_test(tests, dropping_unconsumed_bytes_is_misuse);
    tcase_add_test(tests, a_head_that_was_changed_is_read_again);
    tcase_add_test(tests, expecting_inside_a_response_is_misuse);
    tcase_add_loop_test(tests, no_room_for_spans_is_misuse, 0, 2);
    tcase_add_test(tests, a_cap_holds_back_data_and_nothing_else);
    tcase_add_test(tests, parsers_share_one_field_array);
    tcase_add_test(tests, a_request_says_what_its_response_answers);
    tcase_add_test(tests, a_request_inside_a_body_is_misuse);
    tcase_add_loop_test(tests, a_head_has_one_direction, 0, 3);
    tcase_add_test(tests, values_outside_an_enum_are_harmless);
    tcase_add_loop_test(tests, each_rule_has_text_and_the_spec_cites_the_same_section,
                        HF_RULE_STATUS_PREFIX, HF_RULE_COUNT);
    Suite *const suite = suite_create("parser API");
    suite_add_tcase(suite, tests);
    return suite;
}
