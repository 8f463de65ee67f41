#include "client/cli/check/list/foreign.h"

#include "client/cli/check/results/row.h"
#include "client/cli/check/text/span.h"

const char *foreign_binary(hf_span start) {
    const bool alternates =
        start.size >= 4 && ((start.bytes[0] == '\0' && start.bytes[2] == '\0') ||
                            (start.bytes[1] == '\0' && start.bytes[3] == '\0'));
    if (span_starts(start, "\xff\xfe") || span_starts(start, "\xfe\xff") || alternates) {
        return "the text is UTF-16 or UTF-32, not UTF-8; save it as UTF-8, or convert it with "
               "iconv";
    }
    if (span_starts(start, "\x1f\x8b")) {
        return "this is a gzip file, not UTF-8 text; pipe it through zcat";
    }
    if (span_starts(start, "PK\x03\x04") || span_starts(start, "\xd0\xcf\x11\xe0")) {
        return "this is a workbook or an archive, not UTF-8 text; save the sheet as CSV";
    }
    if (span_starts(start, "%PDF-") || span_starts(start, "{\\rtf")) {
        return "this is a PDF or RTF document; save the list as plain text";
    }
    return NULL;
}

static bool starts_with_any(hf_span line, const char *const *words) {
    for (; *words != NULL; words++) {
        if (span_is(span_first(line, strlen(*words)), *words)) {
            return true;
        }
    }
    return false;
}

const char *foreign_text(hf_span line, char *room) {
    static const char *const markup[] = {"<?xml", "<urlset", "<sitemapindex", "<!doctype", NULL};
    static const char *const json[] = {"[\"", "[{", "{\"", NULL};
    row_format format = FORMAT_CSV;
    // Results in CSV are a table like any other.
    if (row_format_detect(line, room, &format) && format != FORMAT_CSV) {
        return "this is a result file; --recheck checks its unknown rows again";
    }
    if (starts_with_any(line, markup)) {
        return "this is XML or HTML, not a list; give its URLs one a line. For a sitemap, pipe in: "
               "xmlstarlet sel -T -t -v '//_:loc' -n FILE";
    }
    if (starts_with_any(line, json) || span_is(line, "[") || span_is(line, "{")) {
        return "this is JSON, not a list; give its URLs one a line, as jq -r prints them";
    }
    return NULL;
}
