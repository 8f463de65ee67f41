// What counts as a URL, and what a line of a plain list means.
#include "client/cli/check/list/forms.h"

#include <ctype.h>

static const char *const faults[][2] = {
    [LIST_FAULT_NONE] = {"", ""},
    [LIST_FAULT_NOT_A_URL] = {"not-a-url", "this starts with no http://, https:// or domain name"},
    [LIST_FAULT_SCHEME] = {"unsupported-scheme", "only http and https URLs can be checked"},
    [LIST_FAULT_NO_HOST] = {"no-host", "this is a path, and its row names no host"},
    [LIST_FAULT_NO_URL] = {"no-url", "the URL column is empty in this row"},
    [LIST_FAULT_SEVERAL_URLS] = {"several-urls", "there is more than one URL here"},
    [LIST_FAULT_EXTRA_CELLS] = {"extra-cells", "too many cells, so the URL may be cut; quote it"},
    [LIST_FAULT_UNCLEAR_END] = {"unclear-end", "the end may not be part of the URL; put it in <>"},
    [LIST_FAULT_QUOTES] = {"unclosed-quote", "a quote in this row closes no cell within 64 KiB"},
    [LIST_FAULT_CONTROL] = {"control-character", "the URL holds a control character"},
    [LIST_FAULT_NOT_UTF8] = {"not-utf8", "the text is not UTF-8; save the list as UTF-8"},
    [LIST_FAULT_TOO_LONG] = {"line-too-long", "the line is longer than 64 KiB"},
};

const char *list_fault_name(list_fault fault) {
    return faults[fault][0];
}

const char *list_fault_message(list_fault fault) {
    return faults[fault][1];
}

bool is_url(hf_span text) {
    return span_is(span_first(text, 6), "https:") || span_is(span_first(text, 5), "http:");
}

// A number or a file name has a dot too.
static bool is_domain_or_address(hf_span name) {
    static const char *const extensions[] = {
        "asp",  "aspx", "css", "csv", "doc", "docx", "gif", "htm", "html", "jpeg", "jpg", "js",
        "json", "jsp",  "pdf", "php", "png", "svg",  "tsv", "txt", "xls",  "xlsx", "xml", NULL};
    name.size -= span_ends(name, '.');
    const hf_span last = span_last_piece(name, ".");
    if (last.size == 0 || last.size == name.size || name.bytes[0] == '.') {
        return span_is(name, "localhost");
    }
    return isdigit((uint8_t)*last.bytes) ? count_of(name, '.') == 3 && isdigit((uint8_t)*name.bytes)
                                         : last.size >= 2 && !span_is_among(last, extensions);
}

static bool is_name(hf_span text) {
    bool valid = text.size > 0;
    for (size_t at = 0; valid && at < text.size; at++) {
        const uint8_t byte = (uint8_t)text.bytes[at];
        valid = byte >= 0x80 || isalnum(byte) || byte == '-' || byte == '_' || byte == '.';
    }
    return valid;
}

bool is_link(hf_span text) {
    const hf_span authority = span_first(text, span_find_any(text, "/?#"));
    hf_span port = authority;
    const hf_span name = span_take(&port, ':');
    uint64_t number = 0;
    if (name.size < authority.size && !span_number(port, UINT64_MAX, &number)) {
        return is_url(text) ||
               (span_starts(name, "[") && span_has(port, ':') && span_has(port, ']'));
    }
    // One word is a host only as in intranet:8080/a, which tel:112 is not.
    const bool local = number > 0 && authority.size < text.size && isalpha((uint8_t)text.bytes[0]);
    return is_url(text) || (is_name(name) && (is_domain_or_address(name) || local));
}

bool is_host(hf_span text) {
    const hf_span host = span_host(text);
    text.size -= span_ends(text, '/');
    return is_link(text) && host.bytes + host.size == text.bytes + text.size;
}

size_t count_of(hf_span text, char byte) {
    size_t count = 0;
    for (size_t at = 0; at < text.size; at++) {
        count += text.bytes[at] == byte;
    }
    return count;
}

// A query may hold a list of URLs.
static bool has_second_url(hf_span text) {
    const size_t query = span_find(text, '?');
    const bool possible = span_has(span_after(text, strlen("https:")), ':');
    for (size_t at = 1; possible && at < text.size; at++) {
        if ((text.bytes[at] | ' ') == 'h' && is_url(span_after(text, at)) &&
            span_has(span_of(at < query ? " \t\n,;|" : " \t\n"), text.bytes[at - 1])) {
            return true;
        }
    }
    return false;
}

list_entry entry_of(hf_span text, hf_span host) {
    span_skip(&text, "//");
    if (is_url(text) || is_link(text)) {
        return (list_entry){text, .fault = has_second_url(text) ? LIST_FAULT_SEVERAL_URLS
                                                                : LIST_FAULT_NONE};
    }
    if (span_starts(text, "/") && is_host(host)) {
        return (list_entry){text, .host = span_first(host, host.size - span_ends(host, '/'))};
    }
    hf_span rest = text;
    const bool foreign = is_name(span_take(&rest, ':')) && span_find(rest, ' ') > 0;
    const list_fault fault = foreign ? LIST_FAULT_SCHEME : LIST_FAULT_NOT_A_URL;
    return (list_entry){text, .fault = span_starts(text, "/") ? LIST_FAULT_NO_HOST : fault};
}

// With nothing to mark its end, what looks like a note, a cell or markup may be no part of a URL.
static bool has_clear_end(hf_span text) {
    const hf_span host = span_find_any(text, ",;|") < text.size ? span_host(text) : span_of("");
    return span_find_any(text, " \t\"\\") == text.size && span_find_any(host, ",;|") == host.size &&
           !span_has(span_of(",;|>}"), text.bytes[text.size - 1]) &&
           (!span_ends(text, ')') || count_of(text, ')') <= count_of(text, '('));
}

list_entry entry_of_line(hf_span line) {
    const char *const note = span_has(line, ' ') ? memmem(line.bytes, line.size, " # ", 3) : NULL;
    hf_span text = note != NULL ? span_trim(span_first(line, (size_t)(note - line.bytes))) : line;
    const hf_span host = span_first(text, span_find_any(text, " \t"));
    const hf_span second = span_trim(span_after(text, host.size));
    const bool same_host = second.size > 0 && span_equals(span_host(host), span_host(second));
    const bool labelled = is_url(second) && (is_name(host) || (is_host(host) && !is_url(host)));
    text = labelled || ((same_host || span_starts(second, "/")) && is_host(host)) ? second : text;
    const size_t kind = text.size >= 2 ? span_find(span_of("\"'<"), text.bytes[0]) : 3;
    const bool enclosed = kind < 3 && span_find(span_after(text, 1), "\"'>"[kind]) == text.size - 2;
    text = enclosed ? span_trim((hf_span){text.bytes + 1, text.size - 2}) : text;
    const list_entry entry = entry_of(text, host);
    const bool unclear = entry.fault == LIST_FAULT_NONE && !enclosed && !has_clear_end(text);
    const list_fault fault = unclear ? LIST_FAULT_UNCLEAR_END : entry.fault;
    return fault == LIST_FAULT_NONE ? entry : (list_entry){line, .fault = fault};
}
