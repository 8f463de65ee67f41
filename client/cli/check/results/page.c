#include "client/cli/check/results/report.h"

#include "client/cli/path.h"
#include "client/cli/span.h"

#include <inttypes.h>
#include <stdarg.h>
#include <unistd.h>

enum {
    SHOWN_HOSTS = 25,
    SHOWN_REASONS = 15,
};

static const char page_head[] =
    "<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
    "<meta name=viewport content=\"width=device-width,initial-scale=1\">\n"
    "<meta http-equiv=Content-Security-Policy "
    "content=\"default-src 'none';style-src 'unsafe-inline'\">\n"
    "<meta name=referrer content=no-referrer>\n"
    "<meta http-equiv=x-dns-prefetch-control content=off>\n<style>\n"
    ":root{color-scheme:light dark;--rule:#8885}\n"
    "body{font:15px/1.45 system-ui,sans-serif;max-width:64rem;margin:auto;padding:1rem}\n"
    "h1,.wide{overflow-wrap:anywhere}h2{font-size:1.15rem;margin:2.2rem 0 .5rem}\n"
    "small{display:block}p,small,th,.axis{opacity:.75}\n"
    ".alive{color:#23934f}.dead{color:#dd4540}.unknown{color:#b27400}\n"
    ".cards{display:grid;grid-template-columns:repeat(auto-fit,minmax(9rem,1fr));gap:.6rem}\n"
    ".cards div{background:#8882;border-radius:.4rem;padding:.7rem .9rem}\n"
    ".cards b{display:block;font-size:1.6rem}\n"
    "svg{display:block;width:100%;height:10rem;fill:#3580d8;border-block:1px solid var(--rule)}\n"
    ".axis{display:flex;justify-content:space-between;font-size:.85rem}\n"
    "table{width:100%;border-collapse:collapse}\n"
    "th{font-size:.85rem;text-align:left;text-transform:capitalize}\n"
    "th,td{padding:.35rem .5rem;border-bottom:1px solid var(--rule);vertical-align:top}\n"
    ".number{text-align:right;white-space:nowrap;width:1%;font-variant-numeric:tabular-nums}\n"
    "</style>\n<title>Link check: ";

// For our own markup and figures. Everything else goes through put_text.
__attribute__((format(printf, 2, 3))) static void put(cli_output *page, const char *format, ...) {
    char markup[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(markup, sizeof markup, format, arguments);
    va_end(arguments);
    output_text(page, markup);
}

static void put_text(cli_output *page, const char *markup, const char *text) {
    output_text(page, markup);
    safe_text(page, span_of(text), SAFE_HTML);
}

static void put_top(cli_output *page, const char *list_name, const check_tally *tally,
                    bool finished) {
    put_text(page, page_head, list_name);
    put_text(page, "</title>\n<h1>Link check: ", list_name);
    put(page, "</h1>\n<p>%s. %s redirected, %s of them from https to http.%s</p>\n",
        report_headline(tally, finished).text, figure_count(tally->redirected).text,
        figure_count(tally->downgraded).text,
        finished ? "" : " <b class=dead>The run stopped before the end of the list.</b>");
}

static void put_verdicts(cli_output *page, const check_tally *tally) {
    static const char *const meanings[] = {"answered with 2xx", "gone: fix or remove",
                                           "no clear answer", "not a usable URL"};
    put(page, "<div class=cards>\n");
    for (check_verdict verdict = 0; verdict <= VERDICT_INVALID; verdict++) {
        const uint64_t rows = tally->verdicts[verdict];
        const uint64_t tenths = rows > 0 ? 1000 * rows / tally->rows : 0; // never rounded up to all
        put(page, "<div><b class=%s>%s</b>%s, %s%.1f%%<small>%s</small></div>\n",
            verdict_name(verdict), figure_count(rows).text, verdict_name(verdict),
            rows > 0 && tenths == 0 ? "under " : "", (double)(tenths > 0 ? tenths : rows > 0) / 10,
            meanings[verdict]);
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
    const uint64_t step = timeline_step_ms(timeline->elapsed_ms);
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
        "<div class=axis><span>Peak: %s URLs a second</span></div>\n"
        "<svg role=img aria-label=\"URLs a second over time\" viewBox=\"0 0 %zu 100\" "
        "preserveAspectRatio=none>\n",
        figure_rate(peak).text, count);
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

// The columns are the verdicts from `dead` to `last`.
static void put_names(cli_output *page, const name_table *table, const char *noun, size_t shown,
                      check_verdict last) {
    const name_count *ranked[TALLY_SLOTS];
    const size_t count = tally_rank(table, VERDICT_ALIVE, ranked);
    if (count == 0) {
        put(page, "<p>None.</p>\n");
        return;
    }
    if (table->inexact) {
        put(page,
            "<p>There are too many %ss to count each one. These are the worst found, and their "
            "counts may be too low.</p>\n",
            noun);
    } else if (count > shown) {
        put(page, "<p>The worst %zu of the %s %ss.</p>\n", shown, figure_count(count).text, noun);
    }
    put(page,
        "<table><thead><tr><th>%s<th class=number>Dead<th class=number>Unknown%s<th "
        "class=number>URLs<tbody>\n",
        noun, last == VERDICT_INVALID ? "<th class=number>Invalid" : "");
    for (size_t index = 0; index < count && index < shown; index++) {
        const name_count *const entry = ranked[index];
        put_text(page, "<tr><td class=wide>", entry->name);
        put(page, "%s", strlen(entry->name) + 1 == sizeof entry->name ? "&hellip;" : "");
        for (check_verdict verdict = VERDICT_DEAD; verdict <= last; verdict++) {
            put(page, "<td class=number>%s", figure_count(entry->verdicts[verdict]).text);
        }
        put(page, "<td class=number>%s", figure_count(entry->rows).text);
    }
    put(page, "</table>\n");
}

static void put_url(cli_output *page, const char *url) {
    const bool cut = strlen(url) == TALLY_LONGEST_URL;
    const bool clickable =
        !cut && safe_text_is_clean(span_of(url)) &&
        (strncasecmp(url, "http://", 7) == 0 || strncasecmp(url, "https://", 8) == 0);
    if (clickable) {
        put_text(page, "<a rel=\"nofollow noreferrer\" href=\"", url);
    }
    put_text(page, clickable ? "\">" : "", url);
    put(page, "%s%s", clickable ? "</a>" : "", cut ? "&hellip;" : "");
}

static void put_link(cli_output *page, const dead_link *link) {
    put(page, "<tr><td class=number>%" PRIu32 "<td class=wide>", link->line);
    put_url(page, link->url);
    if (link->final_url[0] != '\0' && strcmp(link->final_url, link->url) != 0) {
        put(page, "<small>&rarr; ");
        put_url(page, link->final_url);
        put(page, "</small>");
    }
    put(page, "<td class=wide>%.0u", (unsigned)link->status); // Nothing for 0.
    put_text(page, link->status != 0 ? " " : "", link->reason);
    put_text(page, "<small>", link->message);
    put(page, "</small>\n");
}

static void put_links(cli_output *page, const check_tally *tally) {
    const uint64_t dead = tally->verdicts[VERDICT_DEAD];
    put(page, "<h2>Dead links</h2>\n%s", dead == 0 ? "<p>None.</p>\n" : "");
    if (dead == 0) {
        return;
    }
    if (dead > tally->link_count) {
        put(page, "<p>The first %s found, of %s. The rows of the run have them all.</p>\n",
            figure_count(tally->link_count).text, figure_count(dead).text);
    }
    put(page, "<table><thead><tr><th class=number>Line<th>URL<th>Reason<tbody>\n");
    for (size_t index = 0; index < tally->link_count; index++) {
        put_link(page, tally->links_by_line[index]);
    }
    put(page, "</table>\n");
}

bool page_write(const char *path, const char *list_name, const check_tally *tally, bool finished,
                check_message *message) {
    const int descriptor = path_open_output(path);
    if (descriptor < 0) {
        return message_errno(message, "write", path);
    }
    cli_output page;
    output_init(&page, descriptor);
    put_top(&page, list_name, tally, finished);
    put_verdicts(&page, tally);
    put_rate(&page, &tally->timeline);
    put(&page, "<h2>Reasons</h2>\n");
    put_names(&page, &tally->reasons, "reason", SHOWN_REASONS, VERDICT_INVALID);
    put(&page, "<h2>Worst hosts</h2>\n");
    put_names(&page, &tally->hosts, "host", SHOWN_HOSTS, VERDICT_UNKNOWN);
    put_links(&page, tally);
    output_flush(&page);
    errno = page.error;
    return (close(descriptor) == 0 && page.error == 0) || message_errno(message, "write", path);
}
