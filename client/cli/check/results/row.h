// The result for one URL, and the formats that it is stored in. In each, a row is exactly one line.
#ifndef CLI_CHECK_ROW_H
#define CLI_CHECK_ROW_H

#include "client/cli/output.h"
#include "hardframe.h"

typedef enum {
    VERDICT_ALIVE,
    VERDICT_DEAD,
    VERDICT_UNKNOWN,
    VERDICT_INVALID,
} check_verdict;

typedef enum {
    FORMAT_TEXT,
    FORMAT_JSONL,
    FORMAT_CSV,
} row_format;

enum {
    VERDICT_COUNT = VERDICT_INVALID + 1,
    // Longer text is cut as it is written, which keeps a row within ROW_LONGEST.
    ROW_LONGEST_URL = 80 * 1024,
    ROW_LONGEST_MESSAGE = 1024,
    ROW_LONGEST_REASON = 63,
    ROW_LONGEST = 1024 * 1024,
};

// The spans may hold any bytes, and may be {0}.
typedef struct {
    uint32_t line;
    hf_span url; // list_item's, so that --recheck meets the same URL
    check_verdict verdict;
    uint16_t status; // 0 is null
    hf_span reason;
    hf_span final_url; // empty is null
    uint32_t redirects;
    uint32_t ms;
    bool downgraded; // A redirect led from https to http.
    hf_span message;
} check_row;

typedef struct {
    void (*see)(void *context, const check_row *row); // or NULL
    void *context;
} row_observer;

const char *verdict_name(check_verdict verdict);
const char *row_format_name(row_format format);
bool row_format_parse(hf_span name, row_format *format); // "text", "jsonl" or "csv"

#define ROW_CSV_HEADER "line,url,verdict,status,reason,final_url,redirects,ms,downgraded,message"

void row_write(cli_output *output, row_format format, const check_row *row);

typedef enum {
    ROW_READ,
    ROW_HEADER,
    ROW_DAMAGED,
} row_outcome;

// `text` is an untrusted line without its end. The row's spans point into `room`, which must be as
// large as the text. Keys and columns that a later release adds are passed over.
HF_MUST_USE row_outcome row_read(hf_span text, row_format format, char *room, check_row *row);

// Whether this could be the first line of a result file, and in which format. `room` is as above.
bool row_format_detect(hf_span text, char *room, row_format *format);

typedef enum {
    SAFE_TERMINAL, // Unsafe characters and stray bytes as in escape_terminal.
    SAFE_CSV,      // The same, for the inside of a quoted cell.
    SAFE_HTML,     // The same, with entities, for an element or a quoted attribute.
    SAFE_JSON,     // The inside of a string. Stray bytes become U+0080-U+00FF.
} safe_style;

// Writes untrusted text as one line of valid UTF-8, in which nothing takes effect.
void safe_text(cli_output *output, hf_span text, safe_style style);
bool safe_text_is_clean(hf_span text); // It is UTF-8 with no unsafe character.

#endif
