#include "client/cli/check/list/foreign.h"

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
    return NULL;
}
