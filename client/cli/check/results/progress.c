#include "client/cli/check/results/report.h"

#include <ctype.h>
#include <inttypes.h>

enum {
    SUMMARY_REASONS = 3,
    RECENT_SAMPLES = 20,
};

check_message figure_count(uint64_t count) {
    char digits[sizeof "18446744073709551615"];
    const int size = snprintf(digits, sizeof digits, "%" PRIu64, count);
    check_message figure = {""};
    for (int at = 0; at < size; at++) {
        message_add(&figure, "%s%c", at > 0 && (size - at) % 3 == 0 ? "," : "", digits[at]);
    }
    return figure;
}

check_message figure_rate(double per_second) {
    check_message figure;
    message_set(&figure, "%.1f", per_second);
    return per_second < 10 ? figure : figure_count((uint64_t)(per_second + 0.5));
}

check_message figure_time(uint64_t milliseconds) {
    const uint64_t seconds = milliseconds / 1000;
    check_message figure;
    if (seconds < 60) {
        message_set(&figure, "%" PRIu64 ".%" PRIu64 " s", seconds, milliseconds % 1000 / 100);
    } else if (seconds < 3600) {
        message_set(&figure, "%" PRIu64 " min %02" PRIu64 " s", seconds / 60, seconds % 60);
    } else {
        message_set(&figure, "%" PRIu64 " h %02" PRIu64 " min", seconds / 3600, seconds / 60 % 60);
    }
    return figure;
}

static double recent_rate(const check_timeline *timeline) {
    const size_t count = timeline_count(timeline);
    const size_t first = count > RECENT_SAMPLES ? count - RECENT_SAMPLES : 0;
    const uint64_t ms = timeline->elapsed_ms - first * timeline_step_ms(timeline->elapsed_ms);
    const uint64_t rows = timeline->rows - (first > 0 ? timeline->samples[first - 1] : 0);
    return ms > 0 ? 1000 * (double)rows / (double)ms : 0;
}

void progress_update(check_progress *progress, const check_tally *tally,
                     const progress_input *input) {
    const bool all_read = input->ended || input->bytes == 0 || input->bytes == input->size;
    const double expected =
        (double)input->urls * (all_read ? 1 : (double)input->size / (double)input->bytes);
    const double done = (double)tally->rows;
    const double rate = recent_rate(&tally->timeline);
    const bool known = expected > 0 && expected >= done;
    check_message line = {""};
    if (known) {
        message_add(&line, "%u%%  ", (unsigned)(100 * done / expected));
    }
    message_add(&line, "%s done  %s/s", figure_count(tally->rows).text, figure_rate(rate).text);
    if (known && rate >= 0.01) {
        message_add(&line, "  %s left",
                    figure_time((uint64_t)(1000 * (expected - done) / rate)).text);
    }
    for (size_t index = 0; index < VERDICT_COUNT; index++) {
        const check_verdict verdict = (check_verdict)((VERDICT_DEAD + index) % VERDICT_COUNT);
        message_add(&line, "  %s %s", figure_count(tally->verdicts[verdict]).text,
                    verdict_name(verdict));
    }
    // A line that wrapped could not be redrawn, so wrapping is off while it is written.
    fprintf(progress->stream, "\r\033[?7l%s\033[K\033[?7h", line.text);
    progress->drawn = true;
}

void progress_clear(check_progress *progress) {
    if (progress->drawn) {
        fputs("\r\033[K", progress->stream);
        progress->drawn = false;
    }
}

static void put_reasons(FILE *stream, const check_tally *tally, check_verdict verdict) {
    const name_count *ranked[TALLY_SLOTS];
    const size_t count =
        verdict != VERDICT_ALIVE ? tally_rank(&tally->reasons, verdict, ranked) : 0;
    for (size_t index = 0; index < count && index < SUMMARY_REASONS; index++) {
        fprintf(stream, "%s%s ", index > 0 ? ", " : "  ",
                figure_count(ranked[index]->verdicts[verdict]).text);
        // After a resume, the name is whatever the file held.
        for (const char *at = ranked[index]->name; *at != '\0'; at++) {
            fputc(isgraph((uint8_t)*at) ? *at : '?', stream);
        }
    }
    fputs(count > SUMMARY_REASONS ? ", ...\n" : "\n", stream);
}

check_message report_headline(const check_tally *tally, bool finished) {
    const uint64_t ms = tally->timeline.elapsed_ms;
    check_message line;
    message_set(&line, "%s %s URL%s in %s", finished ? "Checked" : "Stopped after",
                figure_count(tally->rows).text, tally->rows == 1 ? "" : "s", figure_time(ms).text);
    if (ms > 0) {
        message_add(&line, ", %s a second",
                    figure_rate(1000 * (double)tally->rows / (double)ms).text);
    }
    if (tally->resumed > 0) {
        message_add(&line, " (%s before this run)", figure_count(tally->resumed).text);
    }
    return line;
}

void progress_summary(FILE *stream, const check_tally *tally, bool finished) {
    fprintf(stream, "%s\n", report_headline(tally, finished).text);
    const int width = (int)strlen(figure_count(tally->rows).text);
    for (check_verdict verdict = 0; verdict <= VERDICT_INVALID; verdict++) {
        fprintf(stream, "  %-8s%*s", verdict_name(verdict), width,
                figure_count(tally->verdicts[verdict]).text);
        put_reasons(stream, tally, verdict);
    }
    if (tally->downgraded > 0) {
        fprintf(stream, "  %s redirected from https to http\n",
                figure_count(tally->downgraded).text);
    }
}
