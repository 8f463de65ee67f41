#include "client/cli/check/results/row.h"

#include "client/cli/escape.h"
#include "client/cli/span.h"
#include "client/cli/utf8.h"

_Static_assert((2 * ROW_LONGEST_URL + 2 * ROW_LONGEST_MESSAGE) * (sizeof "\\u00ff" - 1) <
                   ROW_LONGEST,
               "a row of nothing but escapes can be read back");

static const char *const format_names[] = {
    [FORMAT_TEXT] = "text", [FORMAT_JSONL] = "jsonl", [FORMAT_CSV] = "csv"};

const char *verdict_name(check_verdict verdict) {
    static const char *const names[VERDICT_COUNT] = {"alive", "dead", "unknown", "invalid"};
    return names[verdict];
}

const char *row_format_name(row_format format) {
    return format_names[format];
}

bool row_format_parse(hf_span name, row_format *format) {
    for (size_t index = 0; index < COUNT_OF(format_names); index++) {
        if (span_is(name, format_names[index])) {
            *format = (row_format)index;
            return true;
        }
    }
    return false;
}

// Whether a spreadsheet could run a cell that starts so.
static bool is_formula(hf_span text) {
    size_t at = 0;
    while (at < text.size && (text.bytes[at] == ' ' || text.bytes[at] == '"')) {
        at++;
    }
    return at < text.size && span_has(span_of("=+-@"), text.bytes[at]);
}

bool safe_text_is_clean(hf_span text) {
    char32_t character = ' ';
    while (text.size > 0 && utf8_read(text, &character) > 0 && !utf8_is_unsafe(character)) {
        text = span_after(text, utf8_read(text, &character));
    }
    return text.size == 0;
}

static size_t plain_size(hf_span text) {
    static const bool special[0x80] = {['"'] = true, ['&'] = true, ['\''] = true, [';'] = true,
                                       ['<'] = true, ['>'] = true, ['\\'] = true};
    size_t size = 0;
    while (size < text.size && (uint8_t)(text.bytes[size] - ' ') <= '~' - ' ' &&
           !special[(uint8_t)text.bytes[size]]) {
        size++;
    }
    return size;
}

// Returns the bytes taken.
static size_t put_character(cli_output *output, hf_span text, safe_style style) {
    char32_t character = 0;
    const size_t size = utf8_read(text, &character);
    const bool safe = size > 0 && !utf8_is_unsafe(character);
    if (safe && size > 1) {
        output_bytes(output, text.bytes, size);
    } else if (style == SAFE_JSON && size > 1) {
        escape_json_character(output, character);
    } else if (style == SAFE_JSON) {
        escape_json(output, text.bytes, 1);
    } else if (style == SAFE_HTML && safe) {
        output_text(output, "&#");
        output_number(output, character);
        output_text(output, ";");
    } else if (style == SAFE_CSV && text.bytes[0] == '"') {
        output_text(output, "\"\"");
    } else if (style == SAFE_CSV && text.bytes[0] == ';' && is_formula(span_after(text, 1))) {
        output_text(output, "\\x3b"); // Where Excel splits at semicolons, a cell would start here.
    } else {
        escape_terminal(output, text.bytes, size > 0 ? size : 1);
    }
    return size > 0 ? size : 1;
}

void safe_text(cli_output *output, hf_span text, safe_style style) {
    while (text.size > 0) {
        size_t size = plain_size(text);
        output_bytes(output, text.bytes, size);
        if (size < text.size) {
            size += put_character(output, span_after(text, size), style);
        }
        text = span_after(text, size);
    }
}

// Each of these writes what comes before a value, and the value. Inlined, they copy constants.
#define INLINE __attribute__((always_inline)) static inline

INLINE void put_number(cli_output *output, const char *before, uint64_t number, const char *zero) {
    output_text(output, before);
    if (number != 0) {
        output_number(output, number);
    } else {
        output_text(output, zero);
    }
}

INLINE void put_text(cli_output *output, const char *before, hf_span text, safe_style style) {
    output_text(output, before);
    const bool cell = style == SAFE_CSV && text.size > 0;
    const bool quoted = style == SAFE_JSON || (cell && span_find_any(text, ",\"; ") < text.size);
    output_text(output, quoted ? "\"" : "");
    // An apostrophe makes a formula text. Guarding an apostrophe too lets a reader drop the first.
    output_text(output, cell && (is_formula(text) || text.bytes[0] == '\'') ? "'" : "");
    safe_text(output, text, style);
    output_text(output, quoted ? "\"" : "");
}

static void put_tabbed(cli_output *output, const check_row *row) {
    output_text(output, verdict_name(row->verdict));
    put_number(output, "\t", row->status, "-");
    put_text(output, "\t", row->url, SAFE_TERMINAL);
    put_text(output, "\t", row->reason, SAFE_TERMINAL);
    put_number(output, "\tline ", row->line, "0");
    put_number(output, "\tms ", row->ms, "0");
    if (row->redirects > 0) {
        put_number(output, "\tredirects ", row->redirects, "0");
    }
    if (row->final_url.size > 0 && !span_equals(row->final_url, row->url)) {
        put_text(output, "\tto ", row->final_url, SAFE_TERMINAL);
    }
    output_text(output, row->downgraded ? "\tdowngraded" : "");
    if (row->message.size > 0) {
        put_text(output, "\t# ", row->message, SAFE_TERMINAL);
    }
    output_text(output, "\n");
}

INLINE void put_keyed(cli_output *output, const check_row *row, safe_style style) {
    const bool json = style == SAFE_JSON;
    put_number(output, json ? "{\"line\":" : "", row->line, "0");
    put_text(output, json ? ",\"url\":" : ",", row->url, style);
    output_text(output, json ? ",\"verdict\":\"" : ",");
    output_text(output, verdict_name(row->verdict));
    put_number(output, json ? "\",\"status\":" : ",", row->status, json ? "null" : "");
    put_text(output, json ? ",\"reason\":" : ",", row->reason, style);
    if (json && row->final_url.size == 0) {
        output_text(output, ",\"final_url\":null");
    } else {
        put_text(output, json ? ",\"final_url\":" : ",", row->final_url, style);
    }
    put_number(output, json ? ",\"redirects\":" : ",", row->redirects, "0");
    put_number(output, json ? ",\"ms\":" : ",", row->ms, "0");
    output_text(output, json ? ",\"downgraded\":" : ",");
    output_text(output, row->downgraded ? "true" : "false");
    put_text(output, json ? ",\"message\":" : ",", row->message, style);
    output_text(output, json ? "}\n" : "\n");
}

void row_write(cli_output *output, row_format format, const check_row *row) {
    check_row cut = *row;
    cut.url = span_first(row->url, ROW_LONGEST_URL);
    cut.reason = span_first(row->reason, ROW_LONGEST_REASON);
    cut.final_url = span_first(row->final_url, ROW_LONGEST_URL);
    cut.message = span_first(row->message, ROW_LONGEST_MESSAGE);
    if (format == FORMAT_TEXT) {
        put_tabbed(output, &cut);
    } else if (format == FORMAT_JSONL) {
        put_keyed(output, &cut, SAFE_JSON);
    } else {
        put_keyed(output, &cut, SAFE_CSV);
    }
}
