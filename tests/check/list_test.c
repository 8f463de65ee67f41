// Each form of input. An item is written LINE:URL, LINE:~URL if it lacks a scheme, or LINE:!FAULT,
// and a result row that is passed over as (LINE).
#include "client/cli/check/list/list.h"
#include "client/cli/check/message.h"
#include "client/cli/span.h"
#include "tests/check/scratch.h"
#include "tests/support/suite.h"

#include <stdio.h>

#define A "https://a.example/"
#define B "http://b.example/"
#define RECHECK "(recheck)"
#define CSV "list.csv"
#define MD "list.md"
#define UNKNOWN_JSON(line) "{\"line\":" #line ",\"url\":\"" A "\",\"verdict\":\"unknown\"}\n"

typedef struct {
    const char *input;
    const char *items;   // ends with FAILED if the reader gives up
    const char *message; // part of the last one; NULL if there must be none
    const char *name;
    const char *column;
} list_case;

// clang-format off
static const list_case cases[] = {
    // Plain lists
    {"", "", NULL, NULL, NULL},
    {A "\n" B, "1:" A " 2:" B, NULL, NULL, NULL},
    {"\xef\xbb\xbf" A "\r\n\r\n# note\r\n#" A "\r\n  " B " \t\r\n", "1:" A " 5:" B, NULL, NULL, NULL},
    {A "\r\r" B "\r", "1:" A " 3:" B, NULL, NULL, NULL},
    {A "\r\r\n" B "\r\r\n", "1:" A " 2:" B, NULL, NULL, NULL},
    {"\xc2\xa0" A "\xe2\x80\x8b\n", "1:" A, NULL, NULL, NULL},
    {"HTTPS://A.example/X\n", "1:HTTPS://A.example/X", NULL, NULL, NULL},
    {"https://bücher.example/ü\n例え.テスト\n", "1:https://bücher.example/ü 2:~例え.テスト", NULL, NULL, NULL},
    {A "red,blue\n" A "cat,dog\n" A "tea,milk\n", "1:" A "red,blue 2:" A "cat,dog 3:" A "tea,milk", NULL, "a.txt", NULL},
    {A "map?q=1,2\n", "1:" A "map?q=1,2", NULL, NULL, NULL},
    {A "a;b\n" A "a|b\n" A "a,link\n" A "?all=" B "," B "\n", "1:" A "a;b 2:" A "a|b 3:" A "a,link 4:" A "?all=" B "," B, NULL, NULL, NULL},
    {A "#top\n" B "  # moved, gone\n", "1:" A "#top 2:" B, NULL, NULL, NULL},
    {"<" A "a,>\n\"" A "New York\"\n'" B "'\n", "1:" A "a, 2:" A "New York 3:" B, NULL, NULL, NULL},
    {"a.example\n//a.example/x\n10.0.0.1:81/x\n[::1]:81\nlocalhost\nwiki:81/x\na.example/?to=" B,
     "1:~a.example 2:~a.example/x 3:~10.0.0.1:81/x 4:~[::1]:81 5:~localhost 6:~wiki:81/x 7:~a.example/?to=" B, NULL, NULL, NULL},
    {"http:/slip\nhttp://\n", "1:http:/slip 2:http://", NULL, NULL, NULL},
    {"url\n" A "New York\n" A "a,\n", "1:!not-a-url 2:" A "New York 3:" A "a,", NULL, CSV, "0"},
    {"#Broken link, old link\n" A "a,b\n", "2:" A "a,b", NULL, NULL, NULL},
    // A host and a URL
    {"a.example\t" A "x\nweb01 " B "x\n- " A "\n12. " B "\n", "1:" A "x 2:" B "x 3:" A " 4:" B, NULL, NULL, NULL},
    {"a.example /x\n" B "\t/x,y\na.example\ta.example/x\nhttps://a.example " A "x\nrm /tmp\n",
     "1:~a.example/x 2:" B "x,y 3:~a.example/x 4:" A "x 5:!not-a-url", NULL, NULL, NULL},
    // Bad lines
    {"not a url\n" A "\nword\nann@a.example\n3.14\nindex.html\nN/A\n12:30/x\n[Guide](HELPING.md)\n",
     "1:!not-a-url 2:" A " 3:!not-a-url 4:!not-a-url 5:!not-a-url 6:!not-a-url 7:!not-a-url 8:!unsupported-scheme 9:!not-a-url", NULL, NULL, NULL},
    {"mailto:x@a.example\nftp://a.example/\ntel:112\n", "1:!unsupported-scheme 2:!unsupported-scheme 3:!unsupported-scheme", NULL, NULL, NULL},
    {"/x\n" A " " B "\n" A "a," B "\n" A "w_1,h_2/" B "\n", "1:!no-host 2:!several-urls 3:!several-urls 4:" A "w_1,h_2/" B, NULL, NULL, NULL},
    {A "a Home\n" A "a\tHome\n" A "a,\n" A "a)\n" A "a\"\n" A "a\\\nhttps://a.example,12\n" A "a_(b)\n" A "D.C.\n",
     "1:!unclear-end 2:!unclear-end 3:!unclear-end 4:!unclear-end 5:!unclear-end 6:!unclear-end 7:!unclear-end 8:" A "a_(b) 9:" A "D.C.", NULL, NULL, NULL},
    {A "caf\xe9\n" A "\x1b[2J\n" A "\xed\xa0\x80\n" A "\xf4\x90\x80\x80\n" A "a\rb\n",
     "1:!not-utf8 2:!control-character 3:!not-utf8 4:!not-utf8 5:!control-character", NULL, NULL, NULL},
    {"1,a.example\n\"" A "\",\"Home\"\n{\"url\":\"" A "\"}\n<loc>" A "</loc>\n", "1:!not-a-url 2:!not-a-url 3:!not-a-url 4:!not-a-url", NULL, NULL, NULL},
    // A header makes a table
    {"url\n" A "x,y\n", "2:" A "x,y", "column 1", NULL, NULL},
    {"Link report\nImage URL\n" A "x,y\n", "3:" A "x,y", "column 1", CSV, NULL},
    {"url,title\n" A ",Home\n\"" A "x,\"\"y\",\"a, b\"\n", "2:" A " 3:" A "x,\"y", "column 1", NULL, NULL},
    {"\xef\xbb\xbf\"id, n\";Link\r1;" A "x,y\r", "2:" A "x,y", "column 2", NULL, NULL},
    {"url\tn\n" A "x,y;z\t1,5\tmore\n", "2:" A "x,y;z", "column 1", NULL, NULL},
    {"url|n\n" A "|1\n", "2:" A, "column 1", NULL, NULL},
    {"name, url\nHome, " A "\nAbout, \"" B "\" \n", "2:" A " 3:" B, "column 2", NULL, NULL},
    {"rank,domain\n1,a.example\n", "2:~a.example", "column 2", NULL, NULL},
    {"domain,path\na.example,/x\n", "2:~a.example/x", "column 2", NULL, NULL},
    {"host\turl\na.example\t/x\nb.example\t" B "\n\t/y\n", "2:~a.example/x 3:" B " 4:!no-host", "column 2", NULL, NULL},
    {"Link report, March\n\nname,url,n\nHome," A ",1\n", "4:" A, "column 2", NULL, NULL},
    {"Website,,\n,,\nname,site,n\nHome," A ",1\n", "4:" A, "column 2", NULL, NULL},
    {"Source: " A "\nCrawl of," A "\nurl,n\n" B ",1\n", "4:" B, "column 1", NULL, NULL},
    {"a.example\nurl,n\n" B ",1\n", "1:~a.example 3:" B, "column 1", NULL, NULL},
    {"Links, March\n" A "x,y\n", "1:!not-a-url 2:" A "x,y", NULL, NULL, NULL},
    {"\"a\nnote\",url\nx," A "\n", "3:" A, "column 2", NULL, NULL},
    {"name,url\n", "", "column 2", NULL, NULL},
    // So does a name, --column or sep=
    {"1,a.example\n2,b.example\n", "1:~a.example 2:~b.example", "column 2", "TOP-1M.CSV", NULL},
    {"Top sites\n1;a.example\n", "2:~a.example", "column 2", CSV, NULL},
    {A "a,b\tHome\n", "1:" A "a,b", "column 1", "list.Tsv", NULL},
    {A "a,200\n" A "x,y,404\n", "1:" A "a 2:!extra-cells", "column 1", CSV, NULL},
    {A "\n" A "x,y\n" A "x;y\n", "1:" A " 2:!extra-cells 3:" A "x;y", "column 1", CSV, NULL},
    {"https://a.example,/x\n", "1:" A "x", "column 2", CSV, NULL},
    {"Adresse;Preis\n" A ";1,5\n", "2:" A, "column 1", CSV, NULL},
    {A "a;id=1\n", "FAILED", "sep=", CSV, NULL},
    {"sep=;\r\n" A "x,y;1\r\n", "2:" A "x,y", "column 1", NULL, NULL},
    {"sep=;" A "\n" A "a;b\nsep=;\n", "1:!not-a-url 2:" A "a;b 3:!not-a-url", NULL, NULL, NULL},
    {A ",Home\n", "1:" A, "column 1", NULL, "1"},
    {"one\ntwo\n", "1:!not-a-url 2:!not-a-url", "column 1", CSV, NULL},
    // Rows
    {"note,url\n\"one\n" B "\n\"\"three\"\"\"," A "\nx," B "\n", "2:" A " 5:" B, "column 2", NULL, NULL},
    {"note,url\n\"open," A "\nx," B "\n\"y\"," A "\n", "2:!unclosed-quote 3:" B " 4:" A, "column 2", NULL, NULL},
    {"note,url\n5\" disk," A "\n\"Best\" buy," B "\n", "2:" A " 3:" B, "column 2", NULL, NULL},
    {"n,url,note\n1," A "\n,,\n2\n3,,x\n4," B ",,,\n", "2:" A " 4:!no-url 5:!no-url 6:" B, "column 2", NULL, NULL},
    {"n,url\n1," A "x,y\n2,\"" A "x\",y\n3," A "New York\n", "2:!extra-cells 3:" A "x 4:" A "New York", "column 2", NULL, NULL},
    {"url,title\n" A "x,b,\n", "2:!extra-cells", "column 1", NULL, NULL},
    {"n,url\n0,none\n1," A "\nn,url\n2,Link\n3,\"" A "a;" B "\"\n", "2:!not-a-url 3:" A " 5:!not-a-url 6:!several-urls", "column 2", CSV, NULL},
    {"#,url\n#1," A "\n# 2," B "\n#end\n", "2:" A, "column 2", NULL, NULL},
    {"name,url\ncaf\xe9," A "\n", "2:" A, "column 2", NULL, NULL},
    // Choosing a column
    {"Link text,Page URL,IP address\nHome," A ",10.0.0.1 (old)\n", "2:" A, "column 2", NULL, NULL},
    {"referrer,url\n" B "," A "\n", "2:" A, "column 2", NULL, NULL},
    {"n,source,target\n1," A "," B "\n", "FAILED", "name or number: 2 \"source\", 3 \"target\"", CSV, NULL},
    {"old_url,new_url\n" A ",\n", "FAILED", "1 \"old_url\", 2 \"new_url\"", NULL, NULL},
    {A "," B "\n", "FAILED", "1 \"" A "\", 2 \"" B "\"", CSV, NULL},
    {"\x1b[2J,b\n" A "," B "\n", "FAILED", "1 \"?[2J\"", CSV, NULL},
    {"Title\nsource;Target\n" A ";" B "\n", "3:" B, "column 2", NULL, "target"},
    {"source,target\n" A "," B "\n", "2:" B, "column 2", NULL, "2"},
    {"n,\"to, or from\"\n1," A "\n", "2:" A, "column 2", NULL, "to, or from"},
    {"name,url\nx," A "\n", "FAILED", "no such column; choose with --column, by name or number: 1 \"name\", 2 \"url\"", NULL, "link"},
    {"name,url\nx," A "\n", "FAILED", "no such column", NULL, "3"},
    // Markdown
    {"# [a](" A "a_(b) \"T\")\n\n[Guide](HELPING.md) [x](#top) [y](a.example) <ann@a.example>\n<" B "> ![i](<" A "c d>)\n",
     "1:" A "a_(b) 4:" B " 4:" A "c d", NULL, "README.MD", NULL},
    {"[![" A "](" A "i)](" B "?a&amp;b\\_)\n[r] [r][]\n\n[r]: " A "r\n[unused]: " B "\n", "1:" B "?a&b_ 1:" A "i 2:" A "r 2:" A "r", NULL, MD, NULL},
    {"\xef\xbb\xbf> a\\\r\n> `b\r\n> " A "` <b\r\n> c> [d\r\n> e](" A ") " B "\r\n\r\n```\r\n" A "\r\n```\r\n", "4:" A " 5:" B, NULL, MD, NULL},
    {"See " A "a,b. (" A "c_(d)), **" A "e**, " A "f<br>\nUse https:// or http:.\n", "1:" A "a,b 1:" A "c_(d) 1:" A "e 1:" A "f", NULL, MD, NULL},
    {A "__init__.py\n\n" A "*/x " A "*/y\n\n[a](" A "my file)\n\n|" A "|b|\n\n" A "a。b\n",
     "1:!unclear-end 3:!unclear-end 3:!unclear-end 5:!unclear-end 7:!unclear-end 9:!unclear-end", NULL, MD, NULL},
    {"<p xmlns=\"" B "\">\n<a href=\"" A "?a&amp;b\"><img SRC='" A "c d'>\n<a href=" B "> <a href=\"" A "&#47;\">\n",
     "2:" A "?a&b 2:" A "c d 3:" B " 3:!not-a-url", NULL, MD, NULL},
    // Result files
    {UNKNOWN_JSON(9) "{\"verdict\": \"dead\", \"line\": 2, \"new\": 1.5}\n" UNKNOWN_JSON(4), "9:" A " (2) 4:" A, NULL, CSV, RECHECK},
    {"unknown\t-\ta.example\tdns\tline 7\tms 1\n", "7:~a.example", NULL, MD, RECHECK},
    {UNKNOWN_JSON(9) UNKNOWN_JSON(9), "9:" A " 9:" A, NULL, NULL, RECHECK},
    {UNKNOWN_JSON(9) "{\"line\":1", "9:" A, "line 2 is cut short", NULL, RECHECK},
    {UNKNOWN_JSON(9) "oops\n", "9:" A " FAILED", "line 2 is not a result row", NULL, RECHECK},
    {A "\n", "FAILED", "needs a result file", NULL, RECHECK},
};
// clang-format on

typedef struct {
    check_message items;
    check_message message;
} list_reading;

static void note_item(list_reading *reading, const list_item *item) {
    const bool valid = item->fault == LIST_FAULT_NONE;
    message_add(&reading->items, " %u:%s%s%.60s", item->line, valid ? "" : "!",
                item->scheme_missing ? "~" : "",
                valid ? item->url.bytes : list_fault_name(item->fault));
}

static void note_passed_over(void *reading, const check_row *row) {
    message_add(&((list_reading *)reading)->items, " (%u)", row->line);
}

// If `stalls`, the input never ends: this gives what came out while it was open.
static list_reading read_list(hf_span input, const char *name, const char *column, size_t piece,
                              bool stalls) {
    const bool recheck = column != NULL && strcmp(column, RECHECK) == 0;
    list_reading reading = {{""}, {""}};
    check_list *const list = list_new(
        &(list_options){name, recheck ? NULL : column, recheck, {note_passed_over, &reading}});
    for (list_event event = LIST_MORE; event != LIST_END && event != LIST_FAILED;) {
        list_item item;
        event = list_next(list, &item);
        if (event == LIST_MORE && input.size > 0) {
            list_feed(list, input.bytes, span_first(input, piece).size);
            input = span_after(input, piece);
        } else if (event == LIST_MORE) {
            list_end(list);
            event = stalls ? LIST_END : event;
        } else if (event == LIST_ITEM) {
            note_item(&reading, &item);
        } else if (event != LIST_END) {
            message_set(&reading.message, "%s", list_message(list));
            message_add(&reading.items, "%s", event == LIST_FAILED ? " FAILED" : "");
        }
    }
    list_free(list);
    memmove(reading.items.text, reading.items.text + 1, strlen(reading.items.text));
    return reading;
}

START_TEST(each_form_gives_what_was_meant) {
    static const size_t pieces[] = {LIST_FEED_SIZE, 1, 7};
    const list_case *const expected = &cases[_i];
    for (size_t index = 0; index < COUNT_OF(pieces); index++) {
        const list_reading got = read_list(span_of(expected->input), expected->name,
                                           expected->column, pieces[index], false);
        ck_assert_str_eq(got.items.text, expected->items);
        if (expected->message == NULL) {
            ck_assert_str_eq(got.message.text, "");
        } else {
            ASSERT_HAS(got.message.text, expected->message);
        }
    }
}
END_TEST

START_TEST(a_url_does_not_wait_for_more) {
    static const list_case open[] = {
        {A "x,y\n", "1:" A "x,y", NULL, NULL, NULL},
        {"url,n\r\n" A "x,y\r\n", "2:" A "x", NULL, NULL, NULL},
        {"Title\nn;url\n1;" A "\n", "3:" A, NULL, NULL, NULL},
        {"word\n" A "\nword\n", "1:!not-a-url 2:" A " 3:!not-a-url", NULL, NULL, NULL},
        {"1,a.example\n", "1:~a.example", NULL, CSV, NULL},
    };
    for (size_t index = 0; index < COUNT_OF(open); index++) {
        const list_reading got =
            read_list(span_of(open[index].input), open[index].name, NULL, 1, true);
        ck_assert_str_eq(got.items.text, open[index].items);
    }
}
END_TEST

START_TEST(what_is_not_text_is_named) {
    static const hf_span inputs[] = {{"h\0t\0t\0p\0\n\0", 10},
                                     {"\xff\xfe\r\0\n\0a\0.\0b\0c\0", 14},
                                     {"\0#\0\n", 4},
                                     {"\x1f\x8b\x08\0\na.example\n", 15}};
    static const char *const names[] = {NULL, CSV, MD};
    for (size_t index = 0; index < COUNT_OF(inputs); index++) {
        const list_reading got = read_list(inputs[index], names[_i], NULL, 1, false);
        ck_assert_str_eq(got.items.text, "FAILED");
        ASSERT_HAS(got.message.text, "UTF-16 or a binary file");
    }
}
END_TEST

START_TEST(markdown_has_a_largest_size) {
    static char text[LIST_LARGEST_MARKDOWN + 1];
    memset(text, ' ', sizeof text);
    memcpy(text, A, sizeof A - 1);
    const hf_span all = {text, sizeof text};
    ck_assert_str_eq(
        read_list(span_first(all, all.size - 1), MD, NULL, LIST_FEED_SIZE, false).items.text,
        "1:" A);
    ASSERT_HAS(read_list(all, MD, NULL, LIST_FEED_SIZE, true).message.text, "over 8 MiB");
}
END_TEST

START_TEST(a_long_line_is_one_invalid_item) {
    static const struct {
        const char *before;
        size_t size; // of the long line
        const char *start;
        const char *items;
    } lines[] = {
        {"", LIST_LONGEST_LINE, A, "1:" A "xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx 2:" B},
        {"", LIST_LONGEST_LINE + 1, A, "1:!line-too-long 2:" B},
        {A "\r\n", (size_t)3 << 20, A, "1:" A " 2:!line-too-long 3:" B},
        {"url,n\r\n", LIST_LONGEST_LINE + 1, A, "2:!line-too-long 3:" B},
        {"url,n\r\n" A "\r\n", LIST_LONGEST_LINE, "\"", "2:" A " 3:!unclosed-quote 4:" B},
    };
    static char text[4 << 20];
    for (size_t index = 0; index < COUNT_OF(lines); index++) {
        char *const line = stpcpy(text, lines[index].before);
        memset(line, 'x', lines[index].size);
        memcpy(line, lines[index].start, strlen(lines[index].start));
        stpcpy(line + lines[index].size, "\r\n" B);
        ck_assert_str_eq(read_list(span_of(text), NULL, NULL, LIST_FEED_SIZE, false).items.text,
                         lines[index].items);
        ck_assert_str_eq(read_list(span_of(text), NULL, NULL, 999, false).items.text,
                         lines[index].items);
    }
}
END_TEST

START_TEST(version_1_results_can_be_rechecked) {
    static const char *const names[] = {"text", "jsonl", "csv"};
    char path[64];
    snprintf(path, sizeof path, "tests/check/version-1/results.%s", names[_i]);
    const list_reading got = read_list(span_of(scratch_read(path)), path, RECHECK, 5, false);
    ASSERT_HAS(got.items.text, "4:~bücher.example/a,b;=c \"d\"\\");
    ck_assert_ptr_eq(strchr(got.items.text, ':'), strrchr(got.items.text, ':')); // and no other
}
END_TEST

Suite *test_suite(void) {
    TCase *const tests = tcase_create("list");
    tcase_add_loop_test(tests, each_form_gives_what_was_meant, 0, COUNT_OF(cases));
    tcase_add_test(tests, a_url_does_not_wait_for_more);
    tcase_add_loop_test(tests, what_is_not_text_is_named, 0, 3);
    tcase_add_test(tests, markdown_has_a_largest_size);
    tcase_add_test(tests, a_long_line_is_one_invalid_item);
    tcase_add_loop_test(tests, version_1_results_can_be_rechecked, 0, 3);
    Suite *const suite = suite_create("check's list");
    suite_add_tcase(suite, tests);
    return suite;
}
