#include "client/cli/check/list/entry.h"

#include "client/cli/check/list/markup.h"
#include "client/cli/check/list/shape.h"
#include "client/cli/check/text/span.h"
#include "client/cli/utf8.h"

list_entry entry_of_fault(hf_span text, list_fault fault) {
    return (list_entry){.host = span_of(""), .url = {text, false}, .fault = fault};
}

static bool has_url_after(hf_span text, char separator) {
    do {
        span_take(&text, separator);
    } while (text.size > 0 && !shape_is_url(text));
    return text.size > 0;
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
    const bool several = has_url_after(cell.text, ' ') || has_url_after(cell.text, '\n');
    entry.fault = several ? LIST_FAULT_SEVERAL_URLS : LIST_FAULT_NONE;
    return entry;
}

list_entry entry_of_url(hf_span url) {
    list_entry entry = entry_of_cell((table_cell){url, false}, span_of(""));
    entry.open_ended = true; // A row does not say whether its URL had quotes.
    return entry;
}

// Whether the line is `host url`, rather than a URL with a space in it.
static bool is_pair(hf_span first, hf_span second, bool tabbed) {
    const text_shape shape = shape_of(second);
    if (shape == SHAPE_PATH) {
        return shape_is_host(first);
    }
    if (shape_is_host(first)) {
        const bool same_host = span_hash(span_host(first)) == span_hash(span_host(second));
        return shape != SHAPE_OTHER && (same_host || !shape_is_url(first));
    }
    // Before a whole URL the host is only a label, so any word will do.
    return shape == SHAPE_URL && !shape_is_link(first) &&
           (tabbed || span_find_any(first, ",;|\"/") == first.size);
}

list_entry entry_of_marked(table_cell cell, hf_span host) {
    table_cell inner = cell;
    hf_span target;
    bool has_other_urls = false;
    const bool linked = markup_find_link(cell.text, &target, &has_other_urls);
    if (linked && has_other_urls) {
        return entry_of_fault(cell.text, LIST_FAULT_SEVERAL_URLS);
    }
    inner.text = linked ? target : cell.text;
    const bool enclosed = linked || markup_unwrap(&inner);
    list_entry entry = entry_of_cell(inner, host);
    entry.open_ended = !enclosed;
    // A bad line is shown as it was written.
    entry.url = entry.fault == LIST_FAULT_NONE ? entry.url : cell;
    return entry;
}

list_entry entry_in_line(hf_span line) {
    line = markup_strip(line);
    const bool tabbed = span_has(line, '\t');
    hf_span rest = line;
    const hf_span first = span_trim(span_take(&rest, tabbed ? '\t' : ' '));
    const table_cell second = {span_trim(rest), false};
    table_cell inner = second;
    markup_unwrap(&inner);
    if (second.text.size > 0 && !span_has(second.text, '\t') &&
        is_pair(first, inner.text, tabbed)) {
        return entry_of_marked(second, first);
    }
    if (tabbed && shape_is_link(first)) {
        return entry_of_fault(line, shape_is_link(second.text) ? LIST_FAULT_SEVERAL_URLS
                                                               : LIST_FAULT_EXTRA_CELLS);
    }
    return entry_of_marked((table_cell){line, false}, span_of(""));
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
    item->end_in_doubt = entry->open_ended && span_has(item->url, ' ');
    item->scheme_missing = entry->scheme_missing && item->fault == LIST_FAULT_NONE;
}
