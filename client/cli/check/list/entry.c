#include "client/cli/check/list/entry.h"

#include "client/cli/check/list/shape.h"
#include "client/cli/check/text/span.h"
#include "client/cli/check/text/utf8.h"

list_entry entry_of_fault(hf_span text, list_fault fault) {
    return (list_entry){.host = span_of(""), .url = {text, false}, .fault = fault};
}

static bool has_second_url(hf_span text) {
    while (text.size > 0) {
        text = span_after(text, span_find_any(text, " \n") + 1);
        if (text.size > 0 && shape_of(span_first(text, strlen("https:/"))) == SHAPE_URL) {
            return true;
        }
    }
    return false;
}

list_entry entry_of_cell(table_cell cell, hf_span host) {
    list_entry entry = {.host = span_of(""), .url = cell};
    switch (shape_of(cell.text)) {
    case SHAPE_URL:
        break;
    case SHAPE_SCHEMELESS:
        entry.scheme_missing = true;
        span_skip(&entry.url.text, "//");
        break;
    case SHAPE_PATH:
        if (!shape_is_host(host)) {
            entry.fault = LIST_FAULT_NO_HOST;
            return entry;
        }
        entry.scheme_missing = shape_of(host) == SHAPE_SCHEMELESS;
        span_skip(&host, "//");
        entry.host = span_first(host, host.size - span_ends(host, '/'));
        break;
    case SHAPE_FOREIGN:
        entry.fault = LIST_FAULT_SCHEME;
        return entry;
    case SHAPE_OTHER:
        entry.fault = LIST_FAULT_NOT_A_URL;
        return entry;
    }
    entry.fault = has_second_url(cell.text) ? LIST_FAULT_SEVERAL_URLS : LIST_FAULT_NONE;
    return entry;
}

list_entry entry_of_url(hf_span url) {
    return entry_of_cell((table_cell){url, false}, span_of(""));
}

// Takes off "...", '...' or <...>.
static table_cell unwrapped(hf_span text) {
    const char first = text.bytes[0];
    if (text.size < 2 || (first != '"' && first != '\'' && first != '<') ||
        text.bytes[text.size - 1] != (first == '<' ? '>' : first)) {
        return (table_cell){text, false};
    }
    const hf_span inside = {text.bytes + 1, text.size - 2};
    for (size_t at = 0; first == '"' && at < inside.size; at++) {
        if (span_starts(span_after(inside, at), "\"\"")) {
            at++;
        } else if (inside.bytes[at] == '"') {
            return (table_cell){text, false}; // several quoted cells
        }
    }
    return (table_cell){span_trim(inside), first == '"'};
}

static hf_span without_comment(hf_span line) {
    for (size_t at = span_find(line, '#'); at < line.size; at++) {
        if (at > 0 && line.bytes[at] == '#' &&
            (line.bytes[at - 1] == ' ' || line.bytes[at - 1] == '\t')) {
            return span_trim(span_first(line, at));
        }
    }
    return line;
}

// Whether the line is `host url`, rather than a URL with a space in it.
static bool is_pair(hf_span first, hf_span second, bool tabbed) {
    const text_shape shape = shape_of(second);
    if (shape == SHAPE_PATH) {
        return shape_is_host(first);
    }
    if (shape_is_host(first)) {
        const bool same_host = span_hash(span_host(first)) == span_hash(span_host(second));
        return shape != SHAPE_OTHER && (same_host || shape_of(first) != SHAPE_URL);
    }
    // Before a whole URL the host is only a label, so any word will do.
    return shape == SHAPE_URL && !shape_is_link(first) &&
           (tabbed || span_find_any(first, ",;|\"/") == first.size);
}

list_entry entry_in_line(hf_span line) {
    line = without_comment(line);
    const bool tabbed = span_has(line, '\t');
    hf_span second = line;
    const hf_span first = span_trim(span_take(&second, tabbed ? '\t' : ' '));
    second = span_trim(second);
    if (second.size > 0 && !span_has(second, '\t') &&
        is_pair(first, unwrapped(second).text, tabbed)) {
        return entry_of_cell(unwrapped(second), first);
    }
    list_entry entry = entry_of_cell(unwrapped(line), span_of(""));
    if (tabbed && shape_is_link(first)) {
        entry = entry_of_fault(line, shape_is_link(second) ? LIST_FAULT_SEVERAL_URLS
                                                           : LIST_FAULT_EXTRA_CELLS);
    }
    return entry;
}

static list_fault fault_in_characters(hf_span text) {
    list_fault fault = LIST_FAULT_NONE;
    for (size_t at = 0, size = 1; at < text.size; at += size) {
        char32_t character = (uint8_t)text.bytes[at];
        size = character < 0x80 ? 1 : utf8_read(span_after(text, at), &character);
        if (size == 0) {
            return LIST_FAULT_NOT_UTF8;
        }
        fault = character < ' ' || character == 0x7f ? LIST_FAULT_CONTROL : fault;
    }
    return fault;
}

void entry_to_item(const list_entry *entry, char *room, list_item *item) {
    char *const path = mempcpy(room, entry->host.bytes, entry->host.size);
    const size_t size = entry->host.size + cell_copy(path, entry->url);
    room[size] = '\0';
    item->url = (hf_span){room, size};
    item->fault = entry->fault;
    const list_fault characters = fault_in_characters(item->url);
    // The wrong encoding explains more than whatever it garbled.
    if (entry->fault == LIST_FAULT_NONE ||
        (characters == LIST_FAULT_NOT_UTF8 && entry->fault == LIST_FAULT_NOT_A_URL)) {
        item->fault = characters;
    }
    item->scheme_missing = entry->scheme_missing && item->fault == LIST_FAULT_NONE;
}
