#include "client/cli/check/list/ending.h"

#include "client/cli/check/list/shape.h"
#include "client/cli/check/text/span.h"

#include <ctype.h>

// In a query, a URL after a delimiter is a value.
static bool runs_into_another(hf_span url) {
    const size_t start = span_find_any(url, ",;|");
    const size_t end = start < url.size ? span_find_any(url, "?=") : 0;
    for (size_t at = start; at < end; at++) {
        if (span_has(span_of(",;|"), url.bytes[at]) && shape_is_url(span_after(url, at + 1))) {
            return true;
        }
    }
    return false;
}

// A space may be part of "/Report (1).pdf" or "/my page", but "/a Home" and "/a - old" have notes.
static bool may_have_note(hf_span url) {
    hf_span rest = url;
    const hf_span first = span_take(&rest, ' ');
    if (rest.size == 0) {
        return false;
    }
    if (span_ends(first, '/') || shape_ends_as_file(first) || shape_is_host(first)) {
        return true;
    }
    return !shape_ends_as_file(rest) &&
           (!islower((uint8_t)rest.bytes[0]) || span_find_any(first, ",;|") < first.size);
}

static bool ends_in_punctuation(hf_span url) {
    return span_has(span_of(",;|\">"), url.bytes[url.size - 1]) ||
           (span_ends(url, ')') && !span_has(url, '('));
}

list_fault ending_fault(const list_entry *entry, const list_layout *layout) {
    const hf_span url = entry->url.text;
    if (entry->fault != LIST_FAULT_NONE || layout->whole_lines) {
        return entry->fault;
    }
    if (runs_into_another(url)) {
        return LIST_FAULT_SEVERAL_URLS;
    }
    const bool may_be_row = layout->suspect != '\0' && span_has(url, layout->suspect);
    return entry->open_ended && (may_be_row || ends_in_punctuation(url) || may_have_note(url))
               ? LIST_FAULT_UNCLEAR_END
               : LIST_FAULT_NONE;
}
