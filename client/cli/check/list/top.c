#include "client/cli/check/list/top.h"

#include "client/cli/check/list/columns.h"
#include "client/cli/check/list/entry.h"
#include "client/cli/check/list/markup.h"
#include "client/cli/check/list/shape.h"
#include "client/cli/check/text/span.h"

bool top_ignores(hf_span line) {
    // A table's first column may be called #.
    return line.size == 0 || markup_is_decoration(line) ||
           (line.bytes[0] == '#' && span_find_any(span_first(line, 2), ",;\t") != 1);
}

unread_outcome top_next_record(unread_text text, char delimiter, size_t *at, hf_span *line,
                               table_record *record) {
    const unread_text rest = unread_after(text, *at);
    unread_outcome outcome = unread_line(rest, LIST_LONGEST_LINE, line);
    if (outcome != UNREAD_WHOLE) {
        return outcome == UNREAD_MORE ? UNREAD_MORE : UNREAD_END;
    }
    const size_t line_size = line->size + 1;
    *line = span_trim(*line);
    outcome = top_ignores(*line) ? UNREAD_BAD : unread_record(rest, delimiter, record);
    *at += outcome == UNREAD_WHOLE ? record->size : line_size;
    return outcome;
}

hf_span top_unquoted(hf_span text) {
    text = span_trim(text);
    span_skip(&text, "\"");
    return span_trim(span_first(text, text.size - span_ends(text, '"')));
}

// What would be the next cell under any delimiter.
static hf_span take_piece(hf_span *line) {
    size_t size = 0;
    while (size < line->size && !span_has(span_of(TOP_DELIMITERS), line->bytes[size])) {
        size++;
    }
    const hf_span piece = span_first(*line, size);
    *line = span_after(*line, size + 1);
    return top_unquoted(piece);
}

bool top_is_header(hf_span line) {
    bool named = false;
    size_t count = 0;
    for (; line.size > 0; count++) {
        const hf_span piece = take_piece(&line);
        if (shape_is_url(piece)) {
            return false;
        }
        named = named || columns_naming(piece) >= NAMING_SYNONYM;
    }
    return named && count > 1;
}

static bool reads_as_plain(hf_span line) {
    const list_entry entry = entry_in_line(line);
    return entry.fault == LIST_FAULT_NONE && (entry.host.size > 0 || shape_is_link(entry.url.text));
}

static bool is_sample(const list_top *top, hf_span line) {
    const char stated = top->delimiter;
    bool found = top->name != NULL ? span_is(top_unquoted(line), top->name) : reads_as_plain(line);
    for (hf_span rest = line; rest.size > 0;) {
        const hf_span piece =
            stated != '\0' ? top_unquoted(span_take(&rest, stated)) : take_piece(&rest);
        if (top->name != NULL ? span_is(piece, top->name) : shape_is_url(piece)) {
            return true;
        }
        if (top->name == NULL && columns_naming(piece) == NAMING_URL && !found) {
            return false; // a header, even if another of its names has a dot
        }
        found = found || (top->name == NULL && shape_is_link(piece));
    }
    // A name may hold a delimiter, inside quotes.
    return found || (top->name != NULL && top->name[strcspn(top->name, TOP_DELIMITERS)] != '\0' &&
                     memmem(line.bytes, line.size, top->name, strlen(top->name)) != NULL);
}

bool top_find_sample(list_top *top) {
    for (size_t held = 0; held < TOP_MOST_LINES && top->sample_at < LIST_LONGEST_LINE; held++) {
        hf_span line;
        const unread_outcome outcome =
            unread_line(unread_after(top->text, top->sample_at), LIST_LONGEST_LINE, &line);
        if (outcome != UNREAD_WHOLE) {
            return outcome != UNREAD_MORE;
        }
        const hf_span trimmed = span_trim(line);
        if (!top_ignores(trimmed) && is_sample(top, trimmed)) {
            top->sample = trimmed;
            top->plain = top->name == NULL && reads_as_plain(trimmed);
            top->plain_url = entry_in_line(trimmed).url.text;
            return true;
        }
        top->sample_at += line.size + 1;
        const hf_span name = top_unquoted(trimmed);
        const bool sure = columns_naming(name) >= NAMING_SYNONYM;
        // The lines above a label are skipped, so a doubtful one has to be the first.
        if (!top->label.sure && !top_ignores(trimmed) &&
            (sure || (held == 0 && columns_is_heading(name)))) {
            top->label = (list_label){name, top->sample_at, sure};
        }
    }
    return true;
}

bool top_is_told(const list_top *top) {
    return top->name != NULL || top->number > 0 || top->delimiter != '\0';
}
