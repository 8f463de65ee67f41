// Cuts the input into lines, and gives them to the reader of its form.
#include "client/cli/check/list/forms.h"
#include "client/cli/options.h"

#include <inttypes.h>
#include <stdlib.h>
#include <unistr.h>

enum {
    LONGEST_ROW = LIST_LONGEST_LINE + sizeof "\r\n" - 1,
    LAST_LATE_HEADER = 10, // A title may pass for a URL.
    SHOWN_OF_LONG_LINE = 200,
};

static const char not_text[] = "this is UTF-16 or a binary file; save the list as UTF-8 text";

struct check_list {
    list_options options;
    bool waiting; // Without this, a step that returns LIST_MORE has moved on.
    bool is_markdown, whole_lines, started, looked, form_known, has_urls, ended;
    bool discarding;   // the rest of a line that is too long
    bool torn;         // The input's last line feed is ours.
    bool lone_returns; // Lines end in CR, as in Excel's "CSV (Macintosh)".
    uint64_t line;     // at the start of `unread`
    hf_span unread;    // in `buffer`, before a NUL
    list_table table;
    row_format format;
    markdown_reader markdown;
    check_message message;
    size_t capacity;    // of each of these
    char *buffer, *url; // row_read writes to `url` too
};

check_list *list_new(const list_options *options) {
    check_list *const list = allocated(malloc(sizeof *list));
    *list = (check_list){.options = *options, .waiting = true, .line = 1};
    const char *const dot = options->name != NULL ? strrchr(options->name, '.') : NULL;
    const hf_span ending = span_of(dot != NULL ? dot : "");
    list_table *const table = &list->table;
    table->wanted = options->column;
    table->stated = span_is(ending, ".tsv") ? '\t' : '\0';
    table->declared = table->wanted != NULL || span_is(ending, ".csv") || table->stated;
    const hf_span column = span_of(table->wanted != NULL ? table->wanted : "");
    list->whole_lines = span_number(column, SIZE_MAX, &table->number) && table->number == 0;
    list->form_known = list->whole_lines;
    list->is_markdown = !table->declared && !options->recheck && span_is(ending, ".md");
    return list;
}

void list_free(check_list *list) {
    if (list != NULL && list->markdown.walk != NULL) {
        cmark_node_free(cmark_iter_get_root(list->markdown.walk));
        cmark_iter_free(list->markdown.walk);
    }
    free(list != NULL ? list->buffer : NULL);
    free(list);
}

const char *list_message(const check_list *list) {
    return list->message.text;
}

void list_feed(check_list *list, const char *bytes, size_t size) {
    const size_t kept = list->unread.size;
    if (kept > 0 && list->unread.bytes != list->buffer) {
        memmove(list->buffer, list->unread.bytes, kept);
    }
    if (kept + size >= list->capacity / 2) { // An entity may stand for more bytes than it has.
        list->capacity = 3 * (kept + size) + 512;
        list->buffer = allocated(realloc(list->buffer, 2 * list->capacity));
        list->url = list->buffer + list->capacity;
    }
    *(char *)mempcpy(list->buffer + kept, bytes, size) = '\0';
    list->unread = (hf_span){list->buffer, kept + size};
    const bool first = !list->started;
    if (first) { // The first line's end says whether a CR alone ends one. If not, it cuts no URL.
        const hf_span window = span_first(list->unread, LONGEST_ROW);
        size_t next = span_find_any(window, "\n\r");
        next += strspn(window.bytes + next, "\r");
        list->started = next < window.size || window.size == LONGEST_ROW;
        list->lone_returns = next < window.size && window.bytes[next] != '\n';
    }
    for (size_t at = first ? 0 : kept; list->lone_returns && at < kept + size; at++) {
        list->buffer[at] = (char)(list->buffer[at] == '\r' ? '\n' : list->buffer[at]);
    }
    span_skip(&list->unread, first && list->started ? "\xef\xbb\xbf" : "");
    list->waiting = !list->started;
}

void list_end(check_list *list) {
    list->torn = list->unread.size > 0 && !span_ends(list->unread, '\n');
    list_feed(list, "\n", list->torn);
    list->ended = true;
    list->waiting = false;
}

static list_event wait_for_bytes(check_list *list) {
    list->waiting = !list->ended;
    return list->ended ? LIST_END : LIST_MORE;
}

static list_event pass(check_list *list, size_t size) {
    for (hf_span passed = span_first(list->unread, size); passed.size > 0; list->line++) {
        span_take(&passed, '\n');
    }
    list->unread = span_after(list->unread, size);
    return LIST_MORE;
}

static list_event fail(check_list *list, const char *message) {
    message_set(&list->message, "%s", message);
    return LIST_FAILED;
}

static list_event yield(check_list *list, list_entry entry, uint64_t line, list_item *item) {
    if (entry.text.size > LIST_LONGEST_LINE && !list->options.recheck) {
        entry = (list_entry){{entry.text.bytes, SHOWN_OF_LONG_LINE}, .fault = LIST_FAULT_TOO_LONG};
    }
    char *end = entry.host.size ? mempcpy(list->url, entry.host.bytes, entry.host.size) : list->url;
    for (hf_span rest = entry.text; rest.size > 0;) {
        const size_t size = entry.escape != NULL ? 1 : rest.size;
        end = (char *)memmove(end, rest.bytes, size) + size;
        rest = entry.escape && span_skip(&rest, entry.escape) ? rest : span_after(rest, size);
    }
    *end = '\0';
    const hf_span url = {list->url, (size_t)(end - list->url)};
    for (size_t at = 0; at < url.size && entry.fault == LIST_FAULT_NONE; at++) {
        const uint8_t *const next = (const uint8_t *)url.bytes + at;
        if (*next < ' ' || *next >= 0x7f) {
            const int size = u8_mblen(next, url.size - at);
            entry.fault = size < 0 ? LIST_FAULT_NOT_UTF8 : LIST_FAULT_NONE;
            entry.fault = *next < 0x80 ? LIST_FAULT_CONTROL : entry.fault;
            at += (size_t)size - 1;
        }
    }
    *item = (list_item){(uint32_t)line, url, !entry.fault && !is_url(url), entry.fault};
    list->has_urls |= item->fault == LIST_FAULT_NONE;
    return line <= UINT32_MAX ? LIST_ITEM : fail(list, "the list has over 4,294,967,295 lines");
}

static list_event read_result(check_list *list, hf_span line, hf_span text, list_item *item) {
    if (!list->form_known &&
        !(list->form_known = row_format_detect(text, list->url, &list->format))) {
        return fail(list, "--recheck needs a result file as hardframe check wrote it, unchanged");
    }
    check_row row;
    const row_outcome outcome = row_read(text, list->format, list->url, &row);
    if (outcome == ROW_DAMAGED || line.size > ROW_LONGEST) {
        const bool torn = list->torn && list->unread.size == line.size + 1;
        message_set(&list->message, "line %" PRIu64 " %s", list->line,
                    torn ? "is cut short and is left out; --resume finishes the run that wrote it"
                         : "is not a result row as hardframe check writes it");
        pass(list, torn ? line.size + 1 : 0);
        return torn ? LIST_NOTICE : LIST_FAILED;
    }
    pass(list, line.size + 1);
    if (outcome == ROW_READ && row.verdict == VERDICT_UNKNOWN) {
        const list_fault fault = is_link(row.url) ? LIST_FAULT_NONE : LIST_FAULT_NOT_A_URL;
        return yield(list, (list_entry){.text = row.url, .fault = fault}, row.line, item);
    }
    if (outcome == ROW_READ && list->options.passed_over.see != NULL) {
        list->options.passed_over.see(list->options.passed_over.context, &row);
    }
    return LIST_MORE;
}

static list_event read_markdown(check_list *list, list_item *item) {
    const hf_span text = list->unread;
    if (text.size - list->torn > LIST_LARGEST_MARKDOWN) {
        return fail(list, "a Markdown file is read whole, and this one is over 8 MiB; split it");
    }
    if (list->ended && list->markdown.walk == NULL) {
        if (span_has(text, '\0')) {
            return fail(list, not_text);
        }
        cmark_node *const root = cmark_parse_document(text.bytes, text.size, CMARK_OPT_SOURCEPOS);
        list->markdown.walk = cmark_iter_new(root);
    }
    list_entry entry;
    const bool found = list->ended && markdown_next(&list->markdown, &entry);
    return found ? yield(list, entry, list->markdown.line, item) : wait_for_bytes(list);
}

static list_event read_row(check_list *list, hf_span line, hf_span text, list_item *item) {
    list_table *const table = &list->table;
    const hf_span window = span_first(list->unread, LONGEST_ROW);
    const char *const last = memrchr(window.bytes, '\n', window.size);
    const hf_span lines = span_first(window, (size_t)(last + 1 - window.bytes));
    const bool all = list->ended || window.size == LONGEST_ROW;
    if (!list->form_known) {
        const hf_span examined = list->looked ? span_first(lines, line.size + 1) : lines;
        const list_event event = table_find(table, examined, all || list->looked, &list->message);
        list->waiting = event == LIST_MORE;
        list->form_known =
            event == LIST_END ? list->line >= LAST_LATE_HEADER : event == LIST_NOTICE;
        list->looked = event == LIST_END; // at the top, so now only at each line as it comes
        if (event != LIST_END) {
            pass(list, event == LIST_NOTICE ? table->heading_size : 0);
            return event;
        }
    }
    list_entry entry;
    size_t size = line.size + 1;
    if (table->delimiter == '\0') {
        entry = list->whole_lines ? entry_of(text, span_of("")) : entry_of_line(text);
    } else if ((size = table_read(table, lines, all, &entry)) == 0) {
        return wait_for_bytes(list);
    }
    const uint64_t number = list->line;
    const bool comment = entry.fault != LIST_FAULT_NONE && span_starts(text, "#"); // unlike #12,URL
    pass(list, comment ? line.size + 1 : size);
    return comment || entry.text.size == 0 ? LIST_MORE : yield(list, entry, number, item);
}

static list_event step(check_list *list, list_item *item) {
    const size_t longest = list->options.recheck ? ROW_LONGEST + 2 : LONGEST_ROW;
    const hf_span line = {list->unread.bytes, span_find(span_first(list->unread, longest), '\n')};
    const hf_span text = span_trim(line);
    if (line.size == list->unread.size && line.size < longest) {
        return wait_for_bytes(list);
    }
    if (list->discarding || (text.size == 0 && line.size < longest)) {
        list->discarding = line.size == longest;
        list->unread = span_after(list->unread, line.size);
        return pass(list, !list->discarding);
    }
    if (list->options.recheck) {
        return read_result(list, line, text, item);
    }
    if (!list->has_urls && (span_has(line, '\0') || span_starts(line, "\xff\xfe"))) {
        return fail(list, not_text);
    }
    if (line.size - span_ends(line, '\r') > LIST_LONGEST_LINE) {
        list->discarding = true;
        return yield(list, (list_entry){.text = line}, list->line, item);
    }
    if (!list->form_known && !list->looked && text.size <= 5 && span_starts(text, "sep=") &&
        span_has(span_of(",;\t|^"), text.bytes[4])) {
        list->table.stated = text.bytes[4];
        list->table.declared = true;
        return pass(list, line.size + 1);
    }
    return span_starts(text, "# ") ? pass(list, line.size + 1) : read_row(list, line, text, item);
}

list_event list_next(check_list *list, list_item *item) {
    list_event event = LIST_MORE;
    while (event == LIST_MORE && !list->waiting) {
        event = list->is_markdown ? read_markdown(list, item) : step(list, item);
    }
    return event;
}
