#include "client/cli/check/list/list.h"

#include "client/cli/check/list/ending.h"
#include "client/cli/check/list/foreign.h"
#include "client/cli/check/list/markup.h"
#include "client/cli/check/list/recheck.h"
#include "client/cli/check/list/survey.h"
#include "client/cli/check/list/table_row.h"
#include "client/cli/check/list/top.h"
#include "client/cli/check/text/span.h"
#include "client/cli/options.h"

#include <assert.h>
#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>

enum {
    SHOWN_OF_LONG_LINE = 200,
    SPARE = 8,              // for line ends and a NUL
    LATE_HEADER_ITEMS = 10, // A title with a URL in it passes for an item. A header may follow.
};

typedef enum {
    STAGE_ENCODING,
    STAGE_LAYOUT,
    STAGE_ROWS,
    STAGE_FAILED,
} list_stage;

// A step that returns this, without having set `waiting`, has moved on and yields nothing.
#define LIST_AGAIN LIST_MORE

struct check_list {
    list_options options;
    list_stage stage;
    bool waiting;       // for more bytes
    bool ended;         // list_end was called
    bool unterminated;  // The input's last line feed is ours.
    bool lone_returns;  // Lines end in CR, as in Excel's "CSV (Macintosh)".
    bool discarding;    // the rest of a line that is too long
    uint64_t line;      // the number of the line at `start`
    uint64_t items;     // so far
    layout_hints hints; // `line` is where the layout was last looked for
    list_layout layout;
    // A row that was given up had quotes that ran on to this line. Before it, no row may span
    // lines, or each could scan the same 64 KiB again.
    uint64_t tangled_until;
    recheck_state recheck;
    check_message message;
    size_t start;
    size_t end;
    size_t longest; // line
    size_t capacity;
    char *buffer;
    char *row_room;
    char *url;
};

check_list *list_new(const list_options *options) {
    check_list *const list = allocated(calloc(1, sizeof *list));
    list->options = *options;
    list->hints.column = options->column;
    list->line = 1;
    list->longest = options->recheck ? ROW_LONGEST : LIST_LONGEST_LINE;
    // The layout may wait for a longest line that starts a longest line's size into the buffer.
    list->capacity = list->longest + LIST_LONGEST_LINE + LIST_FEED_SIZE + SPARE;
    list->buffer = allocated(malloc(list->capacity));
    list->row_room = allocated(malloc(list->longest + SPARE));
    list->url = allocated(malloc(list->longest + SPARE));
    return list;
}

void list_free(check_list *list) {
    if (list != NULL) {
        line_set_free(&list->recheck.seen);
        free(list->buffer);
        free(list->row_room);
        free(list->url);
        free(list);
    }
}

const char *list_message(const check_list *list) {
    return list->message.text;
}

static void mend_line_ends(check_list *list, size_t from) {
    for (size_t at = from; list->lone_returns && at < list->end; at++) {
        if (list->buffer[at] == '\r') {
            list->buffer[at] = '\n';
        }
    }
}

void list_feed(check_list *list, const char *bytes, size_t size) {
    const size_t kept = list->end - list->start;
    assert(kept + size < list->capacity && !list->ended);
    memmove(list->buffer, list->buffer + list->start, kept);
    memcpy(list->buffer + kept, bytes, size);
    list->start = 0;
    list->end = kept + size;
    mend_line_ends(list, kept);
    // A trickle of bytes is not worth another look until it ends a line, or makes one too long.
    list->waiting = list->stage != STAGE_ENCODING && list->end <= LIST_LONGEST_LINE &&
                    memchr(list->buffer + kept, '\n', size) == NULL;
}

static void terminate_last_line(check_list *list) {
    if (list->end > list->start && list->buffer[list->end - 1] != '\n') {
        list->buffer[list->end++] = '\n';
        list->unterminated = true;
    }
}

void list_end(check_list *list) {
    list->ended = true;
    list->waiting = false;
    if (list->stage != STAGE_ENCODING) {
        terminate_last_line(list);
    }
}

static unread_text unread(const check_list *list) {
    return (unread_text){{list->buffer + list->start, list->end - list->start}, list->ended};
}

static void pass(check_list *list, size_t size, size_t lines) {
    list->start += size;
    list->line += lines;
}

static list_event skip_line(check_list *list, hf_span line) {
    pass(list, line.size + 1, 1);
    return LIST_AGAIN;
}

static list_event wait_for_bytes(check_list *list) {
    list->waiting = true;
    return LIST_MORE;
}

static list_event fail(check_list *list) {
    list->stage = STAGE_FAILED;
    return LIST_FAILED;
}

static list_event fail_with(check_list *list, const char *message) {
    message_set(&list->message, "%s", message);
    return fail(list);
}

static list_event read_encoding(check_list *list) {
    const hf_span window = span_first(unread(list).bytes, LIST_LONGEST_LINE);
    const size_t line_size = span_find_any(window, "\n\r");
    size_t next = line_size;
    while (next < window.size && window.bytes[next] == '\r') {
        next++;
    }
    if (next == window.size && window.size < LIST_LONGEST_LINE && !list->ended) {
        return wait_for_bytes(list);
    }
    const char *const refusal = foreign_binary(span_first(window, line_size));
    if (refusal != NULL) {
        return fail_with(list, refusal);
    }
    list->lone_returns = next < window.size && window.bytes[next] != '\n';
    mend_line_ends(list, list->start);
    pass(list, span_starts(window, "\xef\xbb\xbf") ? 3 : 0, 0);
    if (list->ended) {
        terminate_last_line(list);
    }
    list->stage = STAGE_LAYOUT;
    return LIST_AGAIN;
}

// Yields an entry of the current line, and moves past its row.
static list_event yield(check_list *list, list_entry entry, size_t size, size_t lines,
                        list_item *item) {
    if (list->line > UINT32_MAX) {
        return fail_with(list, "the list has more than 4,294,967,295 lines");
    }
    entry.open_ended &= !list->layout.whole_lines;
    entry.fault = ending_fault(&entry, &list->layout);
    entry_to_item(&entry, list->url, item);
    item->line = (uint32_t)list->line;
    list->items++;
    pass(list, size, lines);
    return LIST_ITEM;
}

static list_event read_result(check_list *list, hf_span line, list_item *item) {
    const recheck_line result = {span_trim(line), list->line,
                                 .torn = list->unterminated &&
                                         list->start + line.size + 1 == list->end};
    pass(list, line.size + 1, 1);
    check_row row;
    const list_event event =
        recheck_read(&list->recheck, result, list->row_room, &row, &list->message);
    if (event == LIST_ITEM) {
        const list_entry entry = entry_of_url(row.url);
        entry_to_item(&entry, list->url, item);
        item->line = row.line;
    }
    return event == LIST_FAILED ? fail(list) : event;
}

// Excel's way to state the delimiter.
static bool read_separator(check_list *list, hf_span line) {
    span_skip(&line, "\"");
    const hf_span rest = span_trim(span_after(line, strlen("sep=;")));
    if (line.size < strlen("sep=;") || !span_is(span_first(line, strlen("sep=")), "sep=") ||
        (rest.size > 0 && !span_is(rest, "\""))) {
        return false;
    }
    const char delimiter = line.bytes[strlen("sep=")];
    if (delimiter == '"' || (delimiter != '\t' && !ispunct((uint8_t)delimiter))) {
        return false;
    }
    list->hints.delimiter = delimiter;
    return true;
}

static list_event read_layout(check_list *list, hf_span line) {
    if (top_ignores(span_trim(line)) || read_separator(list, line)) {
        return skip_line(list, line);
    }
    const char *const refusal =
        list->options.column == NULL ? foreign_text(span_trim(line), list->row_room) : NULL;
    if (refusal != NULL) {
        return fail_with(list, refusal);
    }
    list->hints.line = list->line;
    const layout_outcome outcome =
        layout_detect(unread(list), &list->hints, &list->layout, &list->message);
    if (outcome != LAYOUT_FOUND) {
        return outcome == LAYOUT_MORE ? wait_for_bytes(list) : fail(list);
    }
    for (size_t left = list->layout.header_end; left > 0; left--) {
        pass(list, 1, list->buffer[list->start] == '\n');
    }
    list->stage = STAGE_ROWS;
    return list->message.text[0] != '\0' ? LIST_NOTICE : LIST_AGAIN;
}

static bool is_late_header(const check_list *list, hf_span text) {
    const list_layout *const layout = &list->layout;
    return !layout->sure && list->items < LATE_HEADER_ITEMS && list->line > list->hints.line &&
           (layout->delimiter == '\0' || !layout->has_header) &&
           entry_in_line(text).fault != LIST_FAULT_NONE && top_is_header(text);
}

// A table whose first rows have only a URL passes for a plain list. Returns false if it needs more
// bytes.
static bool look_for_late_cells(check_list *list, hf_span text) {
    if (list->layout.sure || list->items >= LATE_HEADER_ITEMS) {
        return true;
    }
    const hf_span rest = span_after(text, span_find_any(text, ",;|"));
    table_survey survey = {0};
    if (rest.size > 0 && !survey_take(unread(list), rest.bytes[0], 0, 1, &survey)) {
        return false;
    }
    if (survey_agrees(&survey)) {
        list->layout.suspect = rest.bytes[0];
    }
    return true;
}

static list_event read_plain_line(check_list *list, hf_span line, hf_span text, list_item *item) {
    if (span_starts(text, "#")) {
        return skip_line(list, line);
    }
    if (!look_for_late_cells(list, text)) {
        return wait_for_bytes(list);
    }
    const list_entry entry = entry_in_line(text);
    return entry.fault != LIST_FAULT_NONE && layout_repeats_header(&list->layout, text)
               ? skip_line(list, line)
               : yield(list, entry, line.size + 1, 1, item);
}

static list_event read_table_row(check_list *list, hf_span line, hf_span text, list_item *item) {
    const unread_text alone = {{line.bytes, line.size + 1}, true};
    table_record row;
    const unread_outcome outcome = unread_record(
        list->line < list->tangled_until ? alone : unread(list), list->layout.delimiter, &row);
    if (outcome == UNREAD_MORE) {
        return wait_for_bytes(list);
    }
    list_entry entry = entry_of_fault(text, LIST_FAULT_QUOTES);
    const bool wanted =
        outcome != UNREAD_WHOLE || table_row_entry(&row, text, &list->layout, &entry);
    // #12 is a first cell if its row has a URL.
    const bool is_comment = span_starts(text, "#") && entry.fault != LIST_FAULT_NONE;
    if (outcome != UNREAD_WHOLE || is_comment) {
        if (row.lines > 1) {
            list->tangled_until = list->line + row.lines - 1;
        }
        return is_comment ? skip_line(list, line) : yield(list, entry, line.size + 1, 1, item);
    }
    if (!wanted) {
        pass(list, row.size, row.lines);
        return LIST_AGAIN;
    }
    return yield(list, entry, row.size, row.lines, item);
}

static list_event read_row(check_list *list, hf_span line, list_item *item) {
    const hf_span text = span_trim(line);
    if (text.size == 0 || span_starts(text, "# ") || markup_is_decoration(text)) {
        return skip_line(list, line);
    }
    if (is_late_header(list, text) && !top_ignores(text)) {
        list->stage = STAGE_LAYOUT;
        return LIST_AGAIN;
    }
    return list->layout.delimiter == '\0' ? read_plain_line(list, line, text, item)
                                          : read_table_row(list, line, text, item);
}

static list_event discard(check_list *list) {
    const hf_span bytes = unread(list).bytes;
    const size_t size = span_find(bytes, '\n');
    const bool found = size < bytes.size;
    pass(list, size + found, found);
    list->discarding = !found && !list->ended;
    return list->discarding ? wait_for_bytes(list) : LIST_AGAIN;
}

static list_event read_long_line(check_list *list, hf_span line, list_item *item) {
    if (list->options.recheck) {
        message_set(&list->message, "line %" PRIu64 " is too long for a result row", list->line);
        return fail(list);
    }
    list->discarding = true;
    const hf_span shown = span_first(line, SHOWN_OF_LONG_LINE);
    return yield(list, entry_of_fault(shown, LIST_FAULT_TOO_LONG), 0, 0, item);
}

static list_event step(check_list *list, list_item *item) {
    if (list->stage == STAGE_FAILED) {
        return LIST_FAILED;
    }
    if (list->stage == STAGE_ENCODING) {
        return read_encoding(list);
    }
    if (list->discarding) {
        return discard(list);
    }
    hf_span line;
    switch (unread_line(unread(list), list->longest, &line)) {
    case UNREAD_MORE:
        return wait_for_bytes(list);
    case UNREAD_END:
        return LIST_END;
    case UNREAD_BAD:
        return read_long_line(list, line, item);
    case UNREAD_WHOLE:
        break;
    }
    if (list->options.recheck) {
        return read_result(list, line, item);
    }
    return list->stage == STAGE_LAYOUT ? read_layout(list, line) : read_row(list, line, item);
}

list_event list_next(check_list *list, list_item *item) {
    list_event event = LIST_AGAIN;
    while (event == LIST_AGAIN && !list->waiting) {
        event = step(list, item);
    }
    return event;
}
