#include "client/cli/check/results/row.h"

#include "client/cli/span.h"

#include <jansson.h>

// In the order of the CSV columns.
typedef enum {
    KEY_LINE,
    KEY_URL,
    KEY_VERDICT,
    KEY_STATUS,
    KEY_REASON,
    KEY_FINAL_URL,
    KEY_REDIRECTS,
    KEY_MS,
    KEY_DOWNGRADED,
    KEY_MESSAGE,
    KEY_COUNT,
} row_key;

// Each format gives the same texts, with null as the empty one.
typedef struct {
    hf_span rest;
    char *room; // No escape is shorter than what it stands for, so this cannot run out.
    hf_span values[KEY_COUNT];
} row_reader;

// Undoes escape_terminal, up to the byte `end`, which it leaves, or to the end of the line.
static bool read_until(row_reader *reader, char end) {
    hf_span text = span_first(reader->rest, span_find(reader->rest, end));
    reader->rest = span_after(reader->rest, text.size);
    while (span_has(text, '\\')) {
        const hf_span plain = span_take(&text, '\\');
        reader->room = mempcpy(reader->room, plain.bytes, plain.size);
        char code[4] = "";
        memcpy(code, text.bytes, span_first(text, 3).size);
        const bool hex = code[0] == 'x' && strspn(code + 1, "0123456789abcdef") == 2;
        const char named = "\\\n\r\t"[span_find(span_of("\\nrt"), code[0])];
        if (!hex && named == '\0') {
            return false;
        }
        *reader->room++ = (char)(hex ? strtol(code + 1, NULL, 16) : named);
        text = span_after(text, hex ? 3 : 1);
    }
    reader->room = mempcpy(reader->room, text.bytes, text.size);
    return true;
}

// Takes a cell and the delimiter after it. Only those of CSV may be quoted or guarded.
static bool read_cell(row_reader *reader, char delimiter, row_key key) {
    const char *const start = reader->room;
    const bool quoted = delimiter == ',' && span_skip(&reader->rest, "\"");
    reader->rest = span_after(reader->rest, delimiter == ',' && span_starts(reader->rest, "'"));
    bool read = read_until(reader, (char)(quoted ? '"' : delimiter));
    while (read && quoted && span_skip(&reader->rest, "\"\"")) {
        *reader->room++ = '"';
        read = read_until(reader, '"');
    }
    reader->values[key] = (hf_span){start, (size_t)(reader->room - start)};
    return read && (!quoted || span_skip(&reader->rest, "\"")) &&
           span_take(&reader->rest, delimiter).size == 0;
}

static bool read_labelled(row_reader *reader, const char *label, row_key key) {
    return !span_skip(&reader->rest, label) || read_cell(reader, '\t', key);
}

static bool read_text(row_reader *reader) {
    const bool read = read_cell(reader, '\t', KEY_VERDICT) &&
                      (span_skip(&reader->rest, "-\t") || read_cell(reader, '\t', KEY_STATUS)) &&
                      read_cell(reader, '\t', KEY_URL) && read_cell(reader, '\t', KEY_REASON) &&
                      read_labelled(reader, "line ", KEY_LINE) &&
                      read_labelled(reader, "ms ", KEY_MS) &&
                      read_labelled(reader, "redirects ", KEY_REDIRECTS) &&
                      read_labelled(reader, "to ", KEY_FINAL_URL);
    reader->values[KEY_DOWNGRADED] = span_of(span_skip(&reader->rest, "downgraded") ? "true" : "");
    span_skip(&reader->rest, "\t");
    return read && read_labelled(reader, "# ", KEY_MESSAGE);
}

static bool read_csv(row_reader *reader) {
    bool read = true;
    for (row_key key = 0; read && key < KEY_COUNT; key++) {
        read = (reader->rest.size > 0 || key == KEY_MESSAGE) && read_cell(reader, ',', key);
    }
    return read;
}

static bool read_json(row_reader *reader) {
    json_t *const object = json_loadb(reader->rest.bytes, reader->rest.size, JSON_ALLOW_NUL, NULL);
    static const char *const names[KEY_COUNT] = {"line",       "url",       "verdict",   "status",
                                                 "reason",     "final_url", "redirects", "ms",
                                                 "downgraded", "message"};
    for (size_t key = 0; key < KEY_COUNT; key++) {
        const json_t *const value = json_object_get(object, names[key]);
        const char *const start = reader->room;
        if (json_is_string(value)) {
            reader->room =
                mempcpy(reader->room, json_string_value(value), json_string_length(value));
        } else if (json_is_integer(value)) {
            reader->room +=
                sprintf(reader->room, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
        } else if (value != NULL && !json_is_null(value)) {
            reader->room = stpcpy(reader->room, json_is_true(value) ? "true" : "?");
        }
        reader->values[key] = (hf_span){start, (size_t)(reader->room - start)};
    }
    json_decref(object);
    return true; // What is no object has no verdict.
}

// An empty text is 0.
static uint32_t count_of(hf_span text, uint32_t most, bool *read) {
    uint64_t number = 0;
    *read = *read && (text.size == 0 || span_number(text, most, &number));
    return (uint32_t)number;
}

static bool fill_row(const hf_span values[KEY_COUNT], check_row *row) {
    row->verdict = VERDICT_ALIVE;
    while (row->verdict < VERDICT_INVALID &&
           !span_is(values[KEY_VERDICT], verdict_name(row->verdict))) {
        row->verdict++;
    }
    bool read = span_is(values[KEY_VERDICT], verdict_name(row->verdict));
    row->line = count_of(values[KEY_LINE], UINT32_MAX, &read);
    row->url = values[KEY_URL];
    row->status = (uint16_t)count_of(values[KEY_STATUS], UINT16_MAX, &read);
    row->reason = values[KEY_REASON];
    row->final_url = values[KEY_FINAL_URL];
    row->redirects = count_of(values[KEY_REDIRECTS], UINT32_MAX, &read);
    row->ms = count_of(values[KEY_MS], UINT32_MAX, &read);
    row->downgraded = span_is(values[KEY_DOWNGRADED], "true");
    row->message = values[KEY_MESSAGE];
    return read && row->line > 0;
}

row_outcome row_read(hf_span text, row_format format, char *room, check_row *row) {
    static bool (*const readers[])(row_reader *) = {
        [FORMAT_TEXT] = read_text, [FORMAT_JSONL] = read_json, [FORMAT_CSV] = read_csv};
    row_reader reader = {.rest = text};
    reader.room = room;
    if (format == FORMAT_CSV && span_starts(text, ROW_CSV_HEADER)) {
        return ROW_HEADER;
    }
    return readers[format](&reader) && fill_row(reader.values, row) ? ROW_READ : ROW_DAMAGED;
}

bool row_format_detect(hf_span text, char *room, row_format *format) {
    for (row_format tried = FORMAT_TEXT; tried <= FORMAT_CSV; tried++) {
        if (row_read(text, tried, room, &(check_row){0}) != ROW_DAMAGED) {
            *format = tried;
            return true;
        }
    }
    return false;
}
