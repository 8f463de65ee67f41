#include "client/cli/check/results/page.h"

#include "client/cli/check/results/figures.h"
#include "client/cli/check/results/page_style.h"
#include "client/cli/check/results/safe_text.h"
#include "client/cli/check/text/span.h"
#include "client/cli/path.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    SHOWN_HOSTS = 25,
    SHOWN_REASONS = 15,
    LONGEST_MARKUP = 1024,
};

// For our own markup and figures. Everything else goes through put_text.
__attribute__((format(printf, 2, 3))) static void put(cli_output *page, const char *format, ...) {
    char markup[LONGEST_MARKUP];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(markup, sizeof markup, format, arguments);
    va_end(arguments);
    output_text(page, markup);
}

static void put_text(cli_output *page, hf_span text) {
    safe_text(page, text, SAFE_HTML);
}

static void put_count(cli_output *page, uint64_t count) {
    put(page, "<td class=number>%s", figure_count(count).text);
}

static void put_top(cli_output *page, const page_content *content) {
    const check_tally *const tally = content->tally;
    put(page, "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
              "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
              "<meta http-equiv=Content-Security-Policy "
              "content=\"default-src 'none';style-src 'unsafe-inline'\">\n"
              "<meta name=referrer content=no-referrer>\n"
              "<meta http-equiv=x-dns-prefetch-control content=off>\n<title>Link check: ");
    put_text(page, span_of(content->list_name));
    put(page, "</title>\n<style>\n");
    output_text(page, page_style);
    put(page, "</style>\n<h1>Link check: ");
    put_text(page, span_of(content->list_name));
    put(page, "</h1>\n<p>%s URL%s in %s. %s redirected, %s of them from https to http.",
        figure_count(tally->rows).text, tally->rows == 1 ? "" : "s",
        figure_time(tally->timeline.elapsed_ms).text, figure_count(tally->redirected).text,
        figure_count(tally->downgraded).text);
    if (tally->resumed > 0) {
        put(page, " Resumed after %s.", figure_count(tally->resumed).text);
    }
    if (!content->finished) {
        put(page, " <b class=dead>The run stopped before the end of the list.</b>");
    }
    put(page, "</p>\n");
}

static void put_verdicts(cli_output *page, const check_tally *tally) {
    static const char *const meanings[VERDICT_COUNT] = {[VERDICT_ALIVE] = "answered with 2xx",
                                                        [VERDICT_DEAD] = "gone: fix or remove",
                                                        [VERDICT_UNKNOWN] = "no clear answer",
                                                        [VERDICT_INVALID] = "not a usable URL"};
    put(page, "<div class=bar aria-hidden=true>");
    for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        if (tally->verdicts[verdict] > 0) {
            put(page, "<i class=%s style=\"flex-grow:%" PRIu64 "\"></i>",
                verdict_name((check_verdict)verdict), tally->verdicts[verdict]);
        }
    }
    put(page, "</div>\n<div class=cards>\n");
    for (size_t verdict = 0; verdict < VERDICT_COUNT; verdict++) {
        const char *const name = verdict_name((check_verdict)verdict);
        put(page, "<div><b class=%s>%s</b>%s, %s<small>%s</small></div>\n", name,
            figure_count(tally->verdicts[verdict]).text, name,
            figure_share(tally->verdicts[verdict], tally->rows).text, meanings[verdict]);
    }
    put(page, "</div>\n");
}

static void put_rate(cli_output *page, const check_timeline *timeline) {
    put(page, "<h2>Rate over time</h2>\n");
    const size_t count = timeline_count(timeline);
    if (count == 0 || timeline->rows == 0) {
        put(page, "<p>The run was too short to chart.</p>\n");
        return;
    }
    // The last bar takes in the unfinished step, which alone could be too short to give a rate.
    const uint64_t step = timeline_step_ms(timeline);
    double rates[TIMELINE_SAMPLES];
    double peak = 0;
    for (size_t index = 0; index < count; index++) {
        const bool last = index + 1 == count;
        const uint64_t rows = (last ? timeline->rows : timeline->samples[index]) -
                              (index > 0 ? timeline->samples[index - 1] : 0);
        rates[index] =
            1000 * (double)rows / (double)(last ? timeline->elapsed_ms - index * step : step);
        peak = rates[index] > peak ? rates[index] : peak;
    }
    put(page,
        "<div class=axis><span>Peak: %s URLs a second</span><span>Mean: %s</span></div>\n"
        "<svg role=img aria-label=\"URLs a second over time\" viewBox=\"0 0 %zu 100\" "
        "preserveAspectRatio=none>\n",
        figure_rate(peak).text,
        figure_rate(1000 * (double)timeline->rows / (double)timeline->elapsed_ms).text, count);
    for (size_t index = 0; index < count; index++) {
        const double height = 100 * rates[index] / peak;
        put(page,
            "<rect x=\"%zu.1\" y=\"%.1f\" width=\".8\" height=\"%.1f\">"
            "<title>%s: %s a second</title></rect>\n",
            index, 100 - height, height, figure_time(index * step).text,
            figure_rate(rates[index]).text);
    }
    put(page, "</svg>\n<div class=axis><span>0</span><span>%s</span><span>%s</span></div>\n",
        figure_time(timeline->elapsed_ms / 2).text, figure_time(timeline->elapsed_ms).text);
}

static void put_reasons(cli_output *page, const check_tally *tally) {
    if (tally->reason_count == 0) {
        return;
    }
    put(page, "<h2>Reasons</h2>\n<table><thead><tr><th>Reason<th class=number>Verdict"
              "<th class=number>URLs<tbody>\n");
    uint64_t others = tally->rows - tally->verdicts[VERDICT_ALIVE];
    for (size_t index = 0; index < tally->reason_count && index < SHOWN_REASONS; index++) {
        const reason_count *const reason = &tally->reasons[index];
        put(page, "<tr><td class=wide>");
        put_text(page, (hf_span){reason->name, reason->size});
        put(page, "<td class=\"number %s\">%s", verdict_name(reason->verdict),
            verdict_name(reason->verdict));
        put_count(page, reason->rows);
        others -= reason->rows;
    }
    if (others > 0) {
        put(page, "<tr><td colspan=2>All other reasons");
        put_count(page, others);
    }
    put(page, "</table>\n");
}

static void put_hosts(cli_output *page, const check_findings *findings) {
    const host_count *worst[SHOWN_HOSTS];
    const size_t failing = findings_worst_hosts(findings, worst, SHOWN_HOSTS);
    put(page, "<h2>Worst hosts</h2>\n");
    if (failing == 0) {
        put(page, "<p>No host has a dead or unknown URL.</p>\n");
        return;
    }
    if (findings->hosts_inexact) {
        put(page, "<p>The list has too many hosts to count each one. These are the worst found, "
                  "and their counts may be too low.</p>\n");
    } else if (failing > SHOWN_HOSTS) {
        put(page, "<p>The worst %d of the %s hosts with a dead or unknown URL.</p>\n", SHOWN_HOSTS,
            figure_count(failing).text);
    }
    put(page, "<table><thead><tr><th>Host<th class=number>Dead<th class=number>Unknown"
              "<th class=number>URLs<tbody>\n");
    for (size_t index = 0; index < failing && index < SHOWN_HOSTS; index++) {
        const host_count *const host = worst[index];
        put(page, "<tr><td class=wide>");
        put_text(page, (hf_span){host->name, host->size});
        put(page, "%s", host->size == sizeof host->name ? "&hellip;" : "");
        put_count(page, host->dead);
        put_count(page, host->unknown);
        put_count(page, host->rows);
    }
    put(page, "</table>\n");
}

static void put_url(cli_output *page, hf_span url) {
    const bool cut = url.size == FINDINGS_LONGEST_URL;
    const bool clickable = !cut && safe_text_is_clean(url) &&
                           (span_is(span_first(url, strlen("http://")), "http://") ||
                            span_is(span_first(url, strlen("https://")), "https://"));
    if (clickable) {
        put(page, "<a rel=\"nofollow noreferrer\" href=\"");
        put_text(page, url);
        put(page, "\">");
    }
    put_text(page, url);
    put(page, "%s%s", clickable ? "</a>" : "", cut ? "&hellip;" : "");
}

static void put_link(cli_output *page, const check_row *row) {
    put(page, "<tr><td class=number>%" PRIu32 "<td class=wide>", row->line);
    put_url(page, row->url);
    if (row->final_url.size > 0 && !span_equals(row->final_url, row->url)) {
        put(page, "<small>&rarr; ");
        put_url(page, row->final_url);
        put(page, "</small>");
    }
    put(page, "<td class=wide>");
    if (row->status != 0) {
        put(page, "%u ", (unsigned)row->status);
    }
    put_text(page, row->reason);
    put(page, "<small>");
    put_text(page, row->message);
    put(page, "</small>\n");
}

static void put_links(cli_output *page, const check_findings *findings, uint64_t dead) {
    put(page, "<h2>Dead links</h2>\n");
    if (dead == 0) {
        put(page, "<p>None.</p>\n");
        return;
    }
    if (dead > findings->link_count) {
        put(page, "<p>The first %s found, of %s. The rows of the run have them all.</p>\n",
            figure_count(findings->link_count).text, figure_count(dead).text);
    }
    put(page, "<table class=links><thead><tr><th class=number>Line<th>URL<th>Reason<tbody>\n");
    for (size_t index = 0; index < findings->link_count; index++) {
        put_link(page, &findings->links[index]->row);
    }
    put(page, "</table>\n");
}

static bool refuse(const char *path, int error, check_message *message) {
    return message_set(message, "cannot write %s: %s", path, strerror(error));
}

bool page_can_write(const char *path, check_message *message) {
    struct stat about;
    if (stat(path, &about) == 0) {
        errno = EISDIR;
        return (!S_ISDIR(about.st_mode) && access(path, W_OK) == 0) || refuse(path, errno, message);
    }
    const int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    if (descriptor < 0) {
        return errno == EEXIST || refuse(path, errno, message); // a link to a file yet to be made
    }
    close(descriptor);
    unlink(path);
    return true;
}

bool page_write(const char *path, const page_content *content, check_message *message) {
    const int descriptor = path_open_output(path);
    if (descriptor < 0) {
        return refuse(path, errno, message);
    }
    cli_output page;
    output_init(&page, descriptor);
    put_top(&page, content);
    put_verdicts(&page, content->tally);
    put_rate(&page, &content->tally->timeline);
    put_reasons(&page, content->tally);
    put_hosts(&page, content->findings);
    put_links(&page, content->findings, content->tally->verdicts[VERDICT_DEAD]);
    output_flush(&page);
    if (close(descriptor) != 0 && page.error == 0) {
        page.error = errno;
    }
    return page.error == 0 || refuse(path, page.error, message);
}
