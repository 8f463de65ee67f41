#include "client/cli/check/results/journal.h"
#include "client/cli/interrupt.h"
#include "client/cli/span.h"
#include "tests/check/scratch.h"
#include "tests/support/suite.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIST "a.example\nb.example\nc.example\n"
#define ROW(line, url, verdict)                                                                    \
    "{\"line\":" #line ",\"url\":\"" url "\",\"verdict\":\"" verdict "\"}\n"

static check_message message;
static journal_options options;

static bool has_fault(const list_item *item) {
    return item->fault != LIST_FAULT_NONE;
}

static void set_up(void) {
    scratch_enter();
    scratch_text("list", LIST);
    ck_assert(interrupt_init());
    options = (journal_options){.path = "out",
                                .format = FORMAT_JSONL,
                                .input = open("list", O_RDONLY),
                                .is_invalid = has_fault};
}

static check_journal *must_open(journal_mode mode) {
    options.mode = mode;
    check_journal *const journal = journal_open(&options, &message);
    ck_assert_msg(journal != NULL, "%s", message.text);
    return journal;
}

// Writes those rows that are missing, of the first `last` items of the list, whose place picks a
// bit of `chosen`. A row hides whatever precedes an @ and has a colon.
static void add_chosen_rows(check_journal *journal, uint32_t last, uint32_t chosen) {
    const char *const text = scratch_read("list");
    check_list *const list = list_new(&(list_options){.name = options.list_name});
    list_feed(list, text, strlen(text));
    list_item item;
    for (uint32_t place = 0; place < last;) {
        const list_event event = list_next(list, &item);
        if (event == LIST_MORE) {
            list_end(list);
        } else if (event == LIST_END || event == LIST_FAILED) {
            break;
        }
        if (event != LIST_ITEM) {
            continue;
        }
        char masked[64];
        snprintf(masked, sizeof masked, "http://***@%s", span_last_piece(item.url, "@").bytes);
        const bool secret = span_has(item.url, '@') && span_has(span_after(item.url, 6), ':');
        if (!journal_is_done(journal, &item) && (chosen >> place % 32 & 1) != 0) {
            journal_add(journal,
                        &(check_row){.line = item.line,
                                     .url = secret ? span_of(masked) : item.url,
                                     .verdict = has_fault(&item) ? VERDICT_INVALID
                                                                 : (check_verdict)(item.line % 3),
                                     .message = span_of("ü \"a,b\"\ntwo")});
        }
        place++;
    }
    list_free(list);
}

static void add_rows(check_journal *journal, uint32_t last) {
    add_chosen_rows(journal, last, UINT32_MAX);
}

static void run(journal_mode mode, uint32_t last) {
    check_journal *const journal = must_open(mode);
    add_rows(journal, last);
    ck_assert(journal_flush(journal, 1000, &message));
    ck_assert_uint_eq(journal_tally(journal)->rows, last);
    ck_assert_uint_eq(journal_tally(journal)->verdicts[VERDICT_ALIVE], last / 3);
    ck_assert(journal_close(journal, &message));
}

static void assert_refused(journal_mode mode, const char *why) {
    char *const before = strdup(scratch_read("out"));
    options.mode = mode;
    ck_assert_ptr_null(journal_open(&options, &message));
    ASSERT_HAS(message.text, why);
    ck_assert_str_eq(scratch_read("out"), before);
    free(before);
}

static int pipe_of(const char *text) {
    int ends[2];
    ck_assert(pipe(ends) == 0 && write(ends[1], text, strlen(text)) > 0 && close(ends[1]) == 0);
    return ends[0];
}

START_TEST(a_file_cut_at_any_byte_is_completed) {
    options.format = (row_format)_i;
    run(JOURNAL_NEW, 2);
    char *const whole = strdup(scratch_read("out"));
    for (size_t size = 0; size <= strlen(whole); size++) {
        ck_assert_int_eq(truncate("out", (off_t)size), 0);
        run(JOURNAL_RESUME, 2);
        ck_assert_str_eq(scratch_read("out"), whole);
    }
    free(whole);
}
END_TEST

START_TEST(a_full_disk_is_reported_and_can_be_resumed) {
    options.format = (row_format)_i;
    static char list[3000 * sizeof "a.example" + 1];
    for (char *end = list; end < list + sizeof list - 1;) {
        end = stpcpy(end, "a.example\n");
    }
    scratch_text("list", list);
    struct rlimit limit;
    ck_assert(getrlimit(RLIMIT_FSIZE, &limit) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    check_journal *const journal = must_open(JOURNAL_NEW);
    // Check writes to a file at each assertion, so there is none under the limit.
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, limit.rlim_max});
    add_rows(journal, 3000);
    const bool flushed = journal_flush(journal, 1, &message);
    setrlimit(RLIMIT_FSIZE, &limit);
    ck_assert(!flushed);
    ASSERT_HAS(message.text, "cannot write out: File too large");
    ASSERT_HAS(message.text, "--resume");
    add_rows(journal, 1); // There is room again, but this must not follow a torn row.
    ck_assert(!journal_close(journal, &message));
    run(JOURNAL_RESUME, 3000);
    ck_assert_uint_eq(count_in(scratch_read("out"), "\n"), 3000U + (options.format == FORMAT_CSV));
}
END_TEST

START_TEST(the_longest_row_can_be_read_back) {
    static char bytes[4 * ROW_LONGEST_URL];
    const hf_span zeros = {bytes, sizeof bytes};
    options.format = (row_format)_i;
    scratch_text("list", "mailto:a\nb.example\n");
    check_journal *const journal = must_open(JOURNAL_NEW);
    journal_add(journal, &(check_row){.line = 1,
                                      .verdict = VERDICT_INVALID,
                                      .url = zeros,
                                      .reason = zeros,
                                      .final_url = zeros,
                                      .message = zeros});
    ck_assert(journal_close(journal, &message));
    run(JOURNAL_RESUME, 2);
}
END_TEST

START_TEST(a_file_is_replaced_only_when_told) {
    scratch_text("out", "precious\n");
    assert_refused(JOURNAL_NEW, "--overwrite");
    assert_refused(JOURNAL_RESUME, ".resume file, which says what list it is for, is missing");
    ck_assert_int_ne(access("out.resume", F_OK), 0);
    run(JOURNAL_OVERWRITE, 3);
    run(JOURNAL_OVERWRITE, 1);
    ck_assert_uint_eq(count_in(scratch_read("out"), "\n"), 1);
    scratch_text("out", "");
    run(JOURNAL_NEW, 1);
    scratch_text("other.resume", "my career\n");
    options.path = "other";
    assert_refused(JOURNAL_NEW, "in the way");
    ck_assert_str_eq(scratch_read("other.resume"), "my career\n");
    ck_assert_int_ne(access("other", F_OK), 0);
}
END_TEST

START_TEST(another_run_is_not_resumed) {
    run(JOURNAL_RESUME, 2);
    const journal_options same = options;
    options.format = FORMAT_CSV;
    assert_refused(JOURNAL_RESUME, "format then: \"jsonl\"; now: \"csv\"");
    options = same, options.shard = 1, options.shard_count = 2;
    assert_refused(JOURNAL_RESUME, "then: \"none\"; now: \"--shard 1/2\"");
    options = same, options.column = "a\nb";
    assert_refused(JOURNAL_RESUME, "--column a%0Ab");
    options = same, options.recheck = true;
    assert_refused(JOURNAL_RESUME, "--recheck");
    options = same;
    scratch_text("list", "a.example\nB.example\nc.example\n");
    assert_refused(JOURNAL_RESUME, "input has changed");
    scratch_text("list", LIST "d.example\n");
    assert_refused(JOURNAL_RESUME, "input has changed");
    scratch_text("list", LIST);
    run(JOURNAL_RESUME, 3);
}
END_TEST

START_TEST(foreign_content_is_not_resumed) {
    static const char *const contents[][2] = {
        {"precious", "line 1 is not a result row"},
        {ROW(1, "a.example", "dead") "precious\n" ROW(2, "b.example", "dead"),
         "line 2 is not a result row"},
        {ROW(1, "a.example", "dead") ROW(1, "a.example", "dead"), "too many for line 1"},
        {ROW(4, "a.example", "dead"), "too many for line 4"},
        {ROW(1, "a.example", "dead") ROW(2, "x.example", "dead"), "another list"},
        {ROW(1, "b.example", "dead") ROW(2, "a.example", "dead"), "another list"},
    };
    run(JOURNAL_NEW, 2);
    for (size_t index = 0; index < COUNT_OF(contents); index++) {
        scratch_text("out", contents[index][0]);
        assert_refused(JOURNAL_RESUME, contents[index][1]);
    }
    scratch_text("out.resume", "hardframe-check-results 3\n");
    assert_refused(JOURNAL_RESUME, "newer release");
    scratch_text("out.resume", "hardframe-check-results 1\nformat jsonl\n");
    assert_refused(JOURNAL_RESUME, "damaged");
}
END_TEST

static const struct {
    const char *list;
    const char *rows;
    bool same;
} readings[] = {
    {"http://a.example/red,blue\n", ROW(1, "http://a.example/red", "dead"), false},
    {"http://a.example/A\n", ROW(1, "http://a.example/a", "dead"), false},
    {"http://a.example/\n", ROW(1, "http://a.example/", "invalid"), false},
    {"mailto:a\n", ROW(1, "mailto:a", "dead"), false},
    {"mailto:a\n", ROW(1, "mailto:a", "unknown"), true},
    {"mailto:a\n", ROW(1, "mailto:b", "unknown"), false},
    {"mailto:a\n", ROW(1, "other words", "invalid"), true},
    {"http://u:12/p@a.example/\n", ROW(1, "http://u:12/p@a.example/", "dead"), true},
    {"http://u:12/p@a.example/\n", ROW(1, "http://***@a.example/", "dead"), true},
    {"http://u:p@a.example/\n", ROW(1, "http://***@b.example/", "dead"), false},
};

START_TEST(a_list_that_is_read_differently_is_not_resumed) {
    scratch_text("list", readings[_i].list);
    run(JOURNAL_NEW, 0);
    scratch_text("out", readings[_i].rows);
    if (readings[_i].same) {
        run(JOURNAL_RESUME, 1);
    } else {
        assert_refused(JOURNAL_RESUME, "reads it differently");
    }
}
END_TEST

START_TEST(a_line_with_several_links_resumes_from_any_of_its_rows) {
    static const char *const rows[] = {
        "1,\"url\":\"http://a.example/@x\"", "1,\"url\":\"http://b.example/@x\"",
        "1,\"url\":\"http://***@c.example/\"", "2,\"url\":\"http://a.example/@x\""};
    scratch_text("list", "<http://a.example/@x> <http://b.example/@x> <http://a.example/@x> "
                         "<http://u:p@c.example/>\n<http://a.example/@x>\n");
    options.list_name = "list.md";
    for (uint32_t chosen = 0; chosen < 1 << 5; chosen++) {
        check_journal *const journal = must_open(JOURNAL_OVERWRITE);
        add_chosen_rows(journal, 5, chosen);
        ck_assert(journal_close(journal, &message));
        check_journal *const again = must_open(JOURNAL_RESUME);
        add_rows(again, 5);
        ck_assert(journal_close(again, &message));
        for (size_t index = 0; index < COUNT_OF(rows); index++) {
            ck_assert_uint_eq(count_in(scratch_read("out"), rows[index]), index == 0 ? 2 : 1);
        }
    }
    options.list_name = "list.txt";
    assert_refused(JOURNAL_RESUME, "reads it differently");
}
END_TEST

START_TEST(one_run_at_a_time) {
    check_journal *const first = must_open(JOURNAL_NEW);
    add_rows(first, 1);
    ck_assert(journal_flush(first, 1, &message));
    assert_refused(JOURNAL_RESUME, "another run");
    assert_refused(JOURNAL_OVERWRITE, "another run");
    ck_assert(journal_close(first, &message));
    run(JOURNAL_RESUME, 2);
}
END_TEST

START_TEST(a_stream_just_gets_the_rows) {
    scratch_text("out", "");
    options.path = "/dev/null";
    run(JOURNAL_NEW, 2);
    assert_refused(JOURNAL_RESUME, "regular file");
    ck_assert_int_eq(mkfifo("pipe", 0600), 0);
    const int reader = open("pipe", O_RDONLY | O_NONBLOCK);
    options.path = "pipe", options.format = FORMAT_CSV;
    run(JOURNAL_NEW, 2);
    char text[1024] = "";
    ck_assert_int_gt(read(reader, text, sizeof text - 1), 0);
    ASSERT_HAS(text, ROW_CSV_HEADER "\n1,");
    ck_assert_int_ne(access("pipe.resume", F_OK), 0);
}
END_TEST

static void run_from_pipe(const char *text) {
    scratch_text("list", text);
    options.input = pipe_of(text);
    run(JOURNAL_OVERWRITE, 2);
    scratch_text("list", LIST);
}

START_TEST(a_pipe_is_resumed_if_it_starts_the_same) {
    run_from_pipe("a.example\nb.example\n");
    options.input = pipe_of("a.example\nX.example\n");
    assert_refused(JOURNAL_RESUME, "another list");
    options.input = pipe_of("a.example\n");
    assert_refused(JOURNAL_RESUME, "another list");
    options.input = pipe_of(LIST);
    run(JOURNAL_RESUME, 3);
    char text[64] = "";
    ck_assert_int_gt(read(options.input, text, sizeof text - 1), 0);
    ck_assert_str_eq(text, LIST);

    run_from_pipe("a.example\nb.ex"); // Its writer died within a line.
    options.input = pipe_of(LIST);
    assert_refused(JOURNAL_RESUME, "another list");
}
END_TEST

START_TEST(version_1_files_are_resumed) {
    options.format = (row_format)_i;
    options.page_path = "page";
    char path[64];
    scratch_text("list", scratch_read_source("tests/check/version-1/list.txt"));
    snprintf(path, sizeof path, "tests/check/version-1/results.%s",
             row_format_name(options.format));
    scratch_text("out", scratch_read_source(path));
    stpcpy(path + strlen(path), ".resume");
    scratch_text("out.resume", scratch_read_source(path));
    check_journal *const journal = must_open(JOURNAL_RESUME);
    const check_tally *const tally = journal_tally(journal);
    for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        ck_assert_uint_eq(tally->verdicts[verdict], 1);
    }
    ck_assert(tally->resumed == 4 && tally->redirected == 1 && tally->downgraded == 1);
    ck_assert_uint_eq(tally->links[0].status, 404);
    ck_assert(journal_flush(journal, 100, &message));
    ck_assert(tally->timeline.elapsed_ms == 500 && tally->timeline.samples[1] == 2);
    add_rows(journal, 5);
    ck_assert(tally->rows == 5 && journal_close(journal, &message));
    ck_assert_uint_eq(count_in(scratch_read("out"), "https://b.example/"), 1);
}
END_TEST

Suite *test_suite(void) {
    TCase *const tests = tcase_create("journal");
    tcase_add_checked_fixture(tests, set_up, scratch_leave);
    tcase_add_loop_test(tests, a_file_cut_at_any_byte_is_completed, 0, 3);
    tcase_add_loop_test(tests, a_full_disk_is_reported_and_can_be_resumed, 0, 3);
    tcase_add_loop_test(tests, the_longest_row_can_be_read_back, 0, 3);
    tcase_add_test(tests, a_file_is_replaced_only_when_told);
    tcase_add_test(tests, another_run_is_not_resumed);
    tcase_add_test(tests, foreign_content_is_not_resumed);
    tcase_add_loop_test(tests, a_list_that_is_read_differently_is_not_resumed, 0,
                        COUNT_OF(readings));
    tcase_add_test(tests, a_line_with_several_links_resumes_from_any_of_its_rows);
    tcase_add_test(tests, one_run_at_a_time);
    tcase_add_test(tests, a_stream_just_gets_the_rows);
    tcase_add_test(tests, a_pipe_is_resumed_if_it_starts_the_same);
    tcase_add_loop_test(tests, version_1_files_are_resumed, 0, 3);
    Suite *const suite = suite_create("check's journal");
    suite_add_tcase(suite, tests);
    return suite;
}
