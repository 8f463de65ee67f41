// What people look at: progress, the summary and the page.
#include "client/cli/check/results/report.h"
#include "client/cli/path.h"
#include "client/cli/span.h"
#include "tests/check/scratch.h"
#include "tests/support/suite.h"

#include <unistd.h>

static check_tally tally;

static void set_up(void) {
    scratch_enter();
    memset(&tally, 0, sizeof tally);
    tally.for_page = true;
}

static void add(check_verdict verdict, const char *url, const char *reason, size_t times) {
    for (; times > 0; times--) {
        const check_row row = {.line = (uint32_t)tally.rows + 1,
                               .url = span_of(url),
                               .verdict = verdict,
                               .reason = span_of(reason),
                               .message = span_of(reason)};
        tally_add(&tally, &row);
    }
}

static void add_hosts(check_verdict verdict, unsigned count) {
    for (unsigned host = 0; host < count; host++) {
        char url[64];
        snprintf(url, sizeof url, "https://h%u.example/", host);
        add(verdict, url, "a", 1);
    }
}

static const char *page(bool finished) {
    check_message message;
    ck_assert(page_write("page", "<list>", &tally, finished, &message));
    return scratch_read("page");
}

START_TEST(progress_gives_rate_counts_and_time_left) {
    check_progress progress = {.stream = fopen("shown", "we")};
    add(VERDICT_ALIVE, "a.example", "ok", 1000);
    timeline_advance(&tally.timeline, 1000, tally.rows); // too long ago to count toward the rate
    add(VERDICT_DEAD, "a.example", "gone", 1000);
    timeline_advance(&tally.timeline, 11000, tally.rows);
    progress_update(&progress, &tally, &(progress_input){2000, 10, 100, false});
    progress_update(&progress, &tally, &(progress_input){2000, 10, 0, false});
    progress_clear(&progress);
    fclose(progress.stream);
#define COUNTS "  1,000 dead  0 unknown  0 invalid  1,000 alive\033[K\033[?7h"
    ck_assert_str_eq(scratch_read("shown"),
                     "\r\033[?7l10%  2,000 done  100/s  3 min 00 s left" COUNTS
                     "\r\033[?7l2,000 done  100/s" COUNTS "\r\033[K");
}
END_TEST

START_TEST(the_summary_gives_the_commonest_reasons) {
    add(VERDICT_ALIVE, "a.example", "ok", 1200);
    add(VERDICT_DEAD, "a.example", "\x1b", 1);
    add(VERDICT_DEAD, "a.example", "gone", 2);
    timeline_advance(&tally.timeline, 3000, tally.rows);
    FILE *const stream = fopen("shown", "we");
    ck_assert_ptr_nonnull(stream);
    progress_summary(stream, &tally, true);
    fclose(stream);
    ck_assert_str_eq(scratch_read("shown"), "Checked 1,203 URLs in 3.0 s, 401 a second\n"
                                            "  alive   1,200\n"
                                            "  dead        3  2 gone, 1 ?\n"
                                            "  unknown     0\n"
                                            "  invalid     0\n");
}
END_TEST

START_TEST(the_timeline_keeps_its_shape_as_it_coarsens) {
    check_timeline timeline = {0};
    for (uint64_t time = 700; time < 200000; time += time / 3) {
        timeline_advance(&timeline, time, 5 * time);
        ck_assert_uint_lt(timeline_count(&timeline), TIMELINE_SAMPLES);
        for (size_t index = 0; index < timeline_count(&timeline); index++) {
            const uint64_t exact = 5 * (index + 1) * timeline_step_ms(time);
            ck_assert_uint_le(exact - timeline.samples[index], 1);
        }
    }
}
END_TEST

START_TEST(hostile_text_stays_text_on_the_page) {
    add(VERDICT_DEAD, "https://<b>.example/\"><script>'&", "<img src=x>", 1);
    add(VERDICT_DEAD, "javascript:alert(1)", "a", 1);
    add(VERDICT_DEAD, "https://a.example/\xff", "a", 1);
    add(VERDICT_DEAD, "HTTP://ann:secret@a.example/ü", "a", 1);
    const char *const text = page(true);
    ASSERT_HAS(text, "href=\"https://&#60;b&#62;.example/&#34;&#62;&#60;script&#62;&#39;&#38;\"");
    ASSERT_HAS(text, "href=\"HTTP://a.example/ü\"");
    ASSERT_HAS(text, "a.example/\\xff");
    ck_assert_uint_eq(count_in(text, "href="), 2);
    ck_assert(!strstr(text, "<script") && !strstr(text, "<img") && !strstr(text, "<list") &&
              !strstr(text, "secret"));
}
END_TEST

START_TEST(the_page_says_what_it_leaves_out) {
    ASSERT_HAS(page(true), "too short to chart");
    ASSERT_HAS(page(false), "stopped before the end");
    add_hosts(VERDICT_DEAD, 1500);
    timeline_advance(&tally.timeline, 1000, tally.rows);
    const char *const text = page(true);
    ASSERT_HAS(text, "The first 1,000 found, of 1,500");
    ASSERT_HAS(text, "The worst 25 of the 1,500 hosts");
    ASSERT_HAS(text, "Peak: 1,500 URLs a second");
    ck_assert_uint_eq(count_in(text, "href="), TALLY_MOST_LINKS);
}
END_TEST

START_TEST(the_worst_host_is_found_among_too_many) {
    add(VERDICT_UNKNOWN, "https://Early.example/x", "a", 30);
    add_hosts(VERDICT_DEAD, 4 * TALLY_SLOTS);
    add(VERDICT_DEAD, "late.example", "a", 50);
    add(VERDICT_ALIVE, "late.example/x", "a", 7);
    const char *const text = page(true);
    ASSERT_HAS(text, "counts may be too low");
    ASSERT_HAS(text, "<tbody>\n<tr><td class=wide>late.example<td class=number>50<td class=number>0"
                     "<td class=number>57<tr><td class=wide>early.example<");
}
END_TEST

START_TEST(a_bad_path_for_the_page_shows_early) {
    ck_assert(path_can_write("page") && access("page", F_OK) != 0);
    ck_assert(!path_can_write(".") && !path_can_write("missing/page"));
    ck_assert_int_eq(errno, ENOENT);
}
END_TEST

Suite *test_suite(void) {
    TCase *const tests = tcase_create("report");
    tcase_add_checked_fixture(tests, set_up, scratch_leave);
    tcase_add_test(tests, progress_gives_rate_counts_and_time_left);
    tcase_add_test(tests, the_summary_gives_the_commonest_reasons);
    tcase_add_test(tests, the_timeline_keeps_its_shape_as_it_coarsens);
    tcase_add_test(tests, hostile_text_stays_text_on_the_page);
    tcase_add_test(tests, the_page_says_what_it_leaves_out);
    tcase_add_test(tests, the_worst_host_is_found_among_too_many);
    tcase_add_test(tests, a_bad_path_for_the_page_shows_early);
    Suite *const suite = suite_create("check's reports");
    suite_add_tcase(suite, tests);
    return suite;
}
