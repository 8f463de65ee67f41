/* List-valued fields, and hop-by-hop ones. */
#include "tests/support/suite.h"

#include <hardframe.h>
#include <string.h>

static const struct {
    const char *list;
    const char *members; /* Each is followed by `|`. */
} lists[] = {
    {"", ""},
    {" ,\t,, ", ""},
    {"a", "a|"},
    {", a b ,,\tc\t,", "a b|c|"},
    {"a=\"b,c\", d", "a=\"b,c\"|d|"},
    {"\"a\\\",b\",c", "\"a\\\",b\"|c|"},
    {"\"a\\\\\",b", "\"a\\\\\"|b|"},
    {"a\\,b", "a\\|b|"},
    {"a,\"b, c", "a|\"b, c|"},
    {"\"a\\", "\"a\\|"},
};

START_TEST(a_list_is_split_outside_quotes) {
    hf_span list = {lists[_i].list, strlen(lists[_i].list)};
    char members[32] = "";
    char *end = members;
    for (hf_span member; hf_next_member(&list, &member);) {
        end = stpcpy(mempcpy(end, member.bytes, member.size), "|");
    }
    ck_assert_str_eq(members, lists[_i].members);
}

enum {
    MOST_FIELDS = 16,
};

static hf_section section_of(const char *lines, char text[static 512], hf_field *fields) {
    const char *const end = stpcpy(stpcpy(stpcpy(text, "HTTP/1.1 200\r\n"), lines), "\r\n");
    hf_parser parser;
    hf_span span;
    hf_result result;
    hf_parser_init(&parser, fields, MOST_FIELDS, NULL);
    ck_assert_int_eq(hf_parse(&parser, text, (size_t)(end - text), &span, 1, &result),
                     HF_EVENT_HEAD);
    return result.section;
}

static const struct {
    const char *head;
    const char *section; /* Or NULL for the head. */
    const char *marks;   /* `x` for dropped. */
} markings[] = {
    {"", NULL, ""},
    {"Connection:\r\nKEEP-ALIVE:\r\nProxy-Connection:\r\nte:\r\nTransfer-Encoding:chunked\r\n"
     "Upgrade:\r\nProxy-Authenticate:\r\nProxy-Authentication-Info:\r\nProxy-Authorization:\r\n",
     NULL, "xxxxxxxxx"},
    {"Content-Length:0\r\nTrailer:\r\nT:\r\nTee:\r\nProxy-Status:\r\nVia:\r\n", NULL, "......"},
    {"a:\r\nConnection: A\r\nb:\r\nA:\r\nconnection: ,c ,\r\nC:\r\n", NULL, "xx.xxx"},
    {"a:\r\nab:\r\nabc:\r\nConnection: ab, abcd\r\n", NULL, ".x.x"},
    {"^:\r\n~:\r\nConnection: ~\r\n", NULL, ".xx"},
    {"a:\r\nb:\r\nConnection: \"a,b,\"\r\n", NULL, ".xx"},
    {"a:\r\nProxy-Connection: a\r\n", NULL, ".x"},
    {"Connection: a\r\n", "b:\r\nA:\r\nTE:\r\nConnection: b\r\n", ".xxx"},
};

START_TEST(hop_by_hop_fields_are_marked) {
    char texts[2][512];
    hf_field fields[2][MOST_FIELDS];
    const hf_section head = section_of(markings[_i].head, texts[0], fields[0]);
    const hf_section section =
        markings[_i].section != NULL ? section_of(markings[_i].section, texts[1], fields[1]) : head;
    hf_field_mark marks[MOST_FIELDS];
    memset(marks, 1, sizeof marks);
    hf_mark_hop_by_hop(&section, &head, section.field_count > 0 ? marks : NULL);
    char shown[MOST_FIELDS + 1] = "";
    for (size_t index = 0; index < section.field_count; index++) {
        shown[index] = marks[index].drop ? 'x' : '.';
    }
    ck_assert_str_eq(shown, markings[_i].marks);
}

static const struct {
    const char *lines;
    bool listed;
} upgrades[] = {
    {"Upgrade: WebSocket\r\n", true},
    {"Upgrade: a\r\nX: y\r\nUPGRADE: ,b ,\twebsocket , c\r\n", true},
    {"", false},
    {"Upgrades: websocket\r\n", false},
    {"Upgrade: websocket/1, websocke, a websocket\r\n", false},
    {"Upgrade: \"a, websocket, b\"\r\n", false},
};

START_TEST(a_token_is_a_whole_member) {
    char text[512];
    hf_field fields[MOST_FIELDS];
    const hf_section head = section_of(upgrades[_i].lines, text, fields);
    ck_assert_int_eq(hf_has_token(&head, "upgrade", 7, "websocket", 9), upgrades[_i].listed);
    ck_assert(!hf_has_token(&head, "upgrade", 7, NULL, 0));
}

Suite *test_suite(void) {
    TCase *const tests = tcase_create("lists");
    tcase_add_loop_test(tests, a_list_is_split_outside_quotes, 0, sizeof lists / sizeof lists[0]);
    tcase_add_loop_test(tests, hop_by_hop_fields_are_marked, 0,
                        sizeof markings / sizeof markings[0]);
    tcase_add_loop_test(tests, a_token_is_a_whole_member, 0, sizeof upgrades / sizeof upgrades[0]);
    Suite *const suite = suite_create("proxy lists");
    suite_add_tcase(suite, tests);
    return suite;
}
