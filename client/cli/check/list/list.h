// Reads a list of URLs by the rules of docs/check-lists.md, or a result file for --recheck.
// It does no I/O: call list_next until it asks for more, then list_feed or list_end. What it yields
// does not depend on how the bytes are split.
#ifndef CLI_CHECK_LIST_H
#define CLI_CHECK_LIST_H

#include "client/cli/check/results/row.h"

enum {
    LIST_LONGEST_LINE = 64 * 1024,
    LIST_LARGEST_MARKDOWN = 8 * 1024 * 1024,
    LIST_FEED_SIZE = 64 * 1024,
};

typedef struct {
    const char *name;         // of the file, or NULL for standard input
    const char *column;       // --column: a name, a number from 1, "0" for whole lines, or NULL
    bool recheck;             // The input is a result file: yield its `unknown` rows.
    row_observer passed_over; // sees its other rows
} list_options;

typedef enum {
    LIST_FAULT_NONE,
    LIST_FAULT_NOT_A_URL,
    LIST_FAULT_SCHEME,
    LIST_FAULT_NO_HOST,
    LIST_FAULT_NO_URL,
    LIST_FAULT_SEVERAL_URLS,
    LIST_FAULT_EXTRA_CELLS,
    LIST_FAULT_UNCLEAR_END,
    LIST_FAULT_QUOTES,
    LIST_FAULT_CONTROL,
    LIST_FAULT_NOT_UTF8,
    LIST_FAULT_TOO_LONG,
} list_fault;

typedef struct {
    uint32_t line; // where its row starts, from 1. Links in Markdown may share one.
    // For the row's `url`. Without a fault it is UTF-8 with no controls, but its syntax is
    // unchecked. With one it is the offending text. A NUL follows it. It lasts until list_next.
    hf_span url;
    bool scheme_missing; // `url` starts at its host: put https:// before it, or else http://.
    list_fault fault;    // Any other than LIST_FAULT_NONE makes an `invalid` row.
} list_item;

typedef enum {
    LIST_ITEM,
    LIST_MORE,   // Call list_feed or list_end.
    LIST_NOTICE, // Show list_message, which says how the input is being read, and go on.
    LIST_END,    // It sticks.
    LIST_FAILED, // Show list_message and exit with 2. It sticks.
} list_event;

typedef struct check_list check_list;

HF_MUST_USE check_list *list_new(const list_options *options); // Its strings must outlive the list.
void list_free(check_list *list);                              // Accepts NULL.

// At the start or after LIST_MORE. Copies the bytes: at most LIST_FEED_SIZE.
void list_feed(check_list *list, const char *bytes, size_t size);
void list_end(check_list *list);
HF_MUST_USE list_event list_next(check_list *list, list_item *item);
const char *list_message(const check_list *list); // Safe for a terminal. It does not name the file.

// For the row's `reason` and `message`.
const char *list_fault_name(list_fault fault);
const char *list_fault_message(list_fault fault);

#endif
