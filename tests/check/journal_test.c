#include "client/cli/check/results/journal.h"
#include "client/cli/check/text/span.h"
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

static check_message message;
static journal_options options;

static void set_up(void) {
    scratch_enter();
    scratch_text("list", LIST);
    options =
        (journal_options){.path = "out", .format = FORMAT_JSONL, .input = open("list", O_RDONLY)};
}

static check_journal *must_open(journal_mode mode) {
    options.mode = mode;
    check_journal *const journal = journal_open(&options, &message);
    ck_assert_msg(journal != NULL, "%s", message.text);
    return journal;
}

// Writes those of rows 1 to `last` that are missing.
static void add_rows(check_journal *journal, uint32_t last) {
    for (uint32_t line = 1; line <= last; line++) {
        if (!journal_is_done(journal, line)) {
            journal_add(journal, &(check_row){.line = line,
                                              .url = span_of("https://ü.example/\"a,b\""),
                                              .verdict = (check_verdict)(line % VERDICT_COUNT),
                                              .message = span_of("one\ntwo")});
        }
    }
}

static void run(journal_mode mode, uint32_t last) {
    check_journal *const journal = must_open(mode);
    add_rows(journal, last);
    ck_assert(journal_flush(journal, 1000, &message));
    ck_assert_uint_eq(journal_tally(journal)->rows, last);
    ck_assert_uint_eq(journal_tally(journal)->verdicts[VERDICT_ALIVE], last / VERDICT_COUNT);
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
    assert_refused(JOURNAL_RESUME, "out.resume, which says what list it is for, is missing");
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
    assert_refused(JOURNAL_RESUME, "--format jsonl");
    options = same, options.shard = 1, options.shard_count = 2;
    assert_refused(JOURNAL_RESUME, "then: none; now: --shard 1/2");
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
#define ROW(line) "{\"line\":" #line ",\"url\":\"x.example\",\"verdict\":\"dead\"}\n"
    static const char *const contents[][2] = {
        {"precious", "line 1 is not a result row"},
        {ROW(5) "precious\n" ROW(6), "line 2 is not a result row"},
        {ROW(5) ROW(5), "two rows for line 5"},
        {ROW(1), "another list"},
    };
    run(JOURNAL_NEW, 2);
    for (size_t index = 0; index < COUNT_OF(contents); index++) {
        scratch_text("out", contents[index][0]);
        assert_refused(JOURNAL_RESUME, contents[index][1]);
    }
    scratch_text("out.resume", "hardframe-check-results 2\n");
    assert_refused(JOURNAL_RESUME, "newer release");
    scratch_text("out.resume", "hardframe-check-results 1\nformat jsonl\n");
    assert_refused(JOURNAL_RESUME, "damaged");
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

static void run_from_pipe(const char *seen, bool ended) {
    options.input = pipe_of(LIST);
    check_journal *const journal = must_open(JOURNAL_OVERWRITE);
    journal_note_input(journal, seen, strlen(seen));
    if (ended) {
        journal_note_input(journal, "", 0);
    }
    add_rows(journal, 1);
    ck_assert(journal_close(journal, &message));
}

START_TEST(a_pipe_is_resumed_if_it_starts_the_same) {
    run_from_pipe("a.example\nb.ex", false);
    options.input = pipe_of("a.example\nX.example\n");
    assert_refused(JOURNAL_RESUME, "input has changed");
    options.input = pipe_of("a.example\n");
    assert_refused(JOURNAL_RESUME, "input has changed");
    options.input = pipe_of(LIST);
    run(JOURNAL_RESUME, 3);
    char text[64] = "";
    ck_assert_int_gt(read(options.input, text, sizeof text - 1), 0);
    ck_assert_str_eq(text, LIST);

    run_from_pipe("a.example\nb.ex", true); // "b.ex" may have been given a row.
    options.input = pipe_of(LIST);
    assert_refused(JOURNAL_RESUME, "input has changed");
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
    ck_assert(journal_is_done(journal, 5) && !journal_is_done(journal, 3) &&
              !journal_is_done(journal, 6));
    ck_assert_uint_eq(journal_findings(journal)->links[0]->row.status, 404);
    ck_assert(journal_flush(journal, 100, &message));
    ck_assert(tally->timeline.elapsed_ms == 500 && tally->timeline.samples[1] == 2);
    ck_assert(journal_close(journal, &message));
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
    tcase_add_test(tests, one_run_at_a_time);
    tcase_add_test(tests, a_stream_just_gets_the_rows);
    tcase_add_test(tests, a_pipe_is_resumed_if_it_starts_the_same);
    tcase_add_loop_test(tests, version_1_files_are_resumed, 0, 3);
    Suite *const suite = suite_create("check's journal");
    suite_add_tcase(suite, tests);
    return suite;
}
