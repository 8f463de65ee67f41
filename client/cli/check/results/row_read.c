#include "client/cli/check/results/row.h"

#include "client/cli/check/text/span.h"
#include "client/cli/utf8.h"

#include <ctype.h>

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

#define NAME(text) {text, sizeof(text) - 1}
static const hf_span key_names[KEY_COUNT] = {
    NAME("line"),      NAME("url"),       NAME("verdict"), NAME("status"),     NAME("reason"),
    NAME("final_url"), NAME("redirects"), NAME("ms"),      NAME("downgraded"), NAME("message")};

// Each format gives the same texts, with null as the empty one.
typedef struct {
    hf_span rest;
    char *room; // No escape is shorter than what it stands for, so this cannot run out.
    hf_span values[KEY_COUNT];
} row_reader;

static bool take_hex(hf_span *text, size_t digits, char32_t *value) {
    *value = 0;
    for (size_t at = 0; at < digits; at++) {
        if (at >= text->size || !isxdigit((uint8_t)text->bytes[at])) {
            return false;
        }
        const int digit = tolower((uint8_t)text->bytes[at]);
        *value = *value * 16 + (char32_t)(digit <= '9' ? digit - '0' : digit - 'a' + 10);
    }
    *text = span_after(*text, digits);
    return true;
}

static bool read_unicode_escape(row_reader *reader) {
    char32_t character = 0;
    char32_t low = 0;
    if (!take_hex(&reader->rest, 4, &character)) {
        return false;
    }
    if (character >> 10 == 0xd800 >> 10) {
        if (!span_skip(&reader->rest, "\\u") || !take_hex(&reader->rest, 4, &low) ||
            low >> 10 != 0xdc00 >> 10) {
            return false;
        }
        character = 0x10000 + ((character & 0x3ff) << 10 | (low & 0x3ff));
    }
    const size_t size = utf8_write(reader->room, character);
    reader->room += size;
    return size > 0;
}

// Reads what follows a backslash, in JSON or from escape_terminal.
static bool read_escape(row_reader *reader) {
    static const char letters[] = "\\\"/bfnrt";
    static const char meanings[] = "\\\"/\b\f\n\r\t";
    if (span_skip(&reader->rest, "u")) {
        return read_unicode_escape(reader);
    }
    if (span_skip(&reader->rest, "x")) {
        char32_t byte = 0;
        const bool read = take_hex(&reader->rest, 2, &byte);
        *reader->room++ = (char)byte;
        return read;
    }
    if (reader->rest.size == 0 || !span_has(span_of(letters), reader->rest.bytes[0])) {
        return false;
    }
    *reader->room++ = meanings[span_find(span_of(letters), reader->rest.bytes[0])];
    reader->rest = span_after(reader->rest, 1);
    return true;
}

// Subtracting 1 from each byte sets a top bit that was clear only if some byte was 0.
static bool word_has(uint64_t word, char byte) {
    const uint64_t ones = UINT64_MAX / 0xff;
    const uint64_t difference = word ^ ones * (uint8_t)byte;
    return ((difference - ones) & ~difference & ones << 7) != 0;
}

// Copies up to a backslash or the byte `end`, and returns how many bytes that is.
static size_t copy_plain(char *to, hf_span text, char end) {
    size_t size = 0;
    for (uint64_t word = 0; text.size - size >= sizeof word; size += sizeof word) {
        memcpy(&word, text.bytes + size, sizeof word);
        if (word_has(word, end) || word_has(word, '\\')) {
            break;
        }
        memcpy(to + size, &word, sizeof word);
    }
    for (; size < text.size && text.bytes[size] != end && text.bytes[size] != '\\'; size++) {
        to[size] = text.bytes[size];
    }
    return size;
}

// Decodes up to the byte `end`, which it leaves, or to the end of the line.
static bool read_until(row_reader *reader, char end, hf_span *value) {
    const char *const start = reader->room;
    do {
        const size_t size = copy_plain(reader->room, reader->rest, end);
        reader->room += size;
        reader->rest = span_after(reader->rest, size);
        if (!span_skip(&reader->rest, "\\")) {
            *value = (hf_span){start, (size_t)(reader->room - start)};
            return true;
        }
    } while (read_escape(reader));
    return false;
}

static bool read_text(row_reader *reader) {
    static const row_key leading[] = {KEY_VERDICT, KEY_STATUS, KEY_URL, KEY_REASON};
    static const struct {
        const char *label;
        row_key key;
    } labelled[] = {{"line ", KEY_LINE},
                    {"ms ", KEY_MS},
                    {"redirects ", KEY_REDIRECTS},
                    {"to ", KEY_FINAL_URL},
                    {"# ", KEY_MESSAGE}};
    for (size_t index = 0; reader->rest.size > 0; index++) {
        hf_span value;
        if (!read_until(reader, '\t', &value)) {
            return false;
        }
        span_skip(&reader->rest, "\t");
        if (index < COUNT_OF(leading)) {
            const bool null = leading[index] == KEY_STATUS && span_is(value, "-");
            reader->values[leading[index]] = null ? span_of("") : value;
            continue;
        }
        if (span_is(value, "downgraded")) {
            reader->values[KEY_DOWNGRADED] = span_of("true");
        }
        for (size_t label = 0; label < COUNT_OF(labelled); label++) {
            if (span_skip(&value, labelled[label].label)) {
                reader->values[labelled[label].key] = value;
                break;
            }
        }
    }
    return true;
}

static bool read_cell(row_reader *reader, hf_span *value) {
    if (!span_skip(&reader->rest, "\"")) {
        span_skip(&reader->rest, "'");
        return read_until(reader, ',', value);
    }
    span_skip(&reader->rest, "'");
    const char *const start = reader->room;
    while (read_until(reader, '"', value) && span_skip(&reader->rest, "\"")) {
        if (!span_skip(&reader->rest, "\"")) {
            *value = (hf_span){start, (size_t)(reader->room - start)};
            return true;
        }
        *reader->room++ = '"';
    }
    return false;
}

static bool read_csv(row_reader *reader) {
    for (size_t key = 0; key < KEY_COUNT; key++) {
        if ((key > 0 && !span_skip(&reader->rest, ",")) ||
            !read_cell(reader, &reader->values[key])) {
            return false;
        }
    }
    return reader->rest.size == 0 || span_starts(reader->rest, ",");
}

static inline bool skip_token(row_reader *reader, char token) {
    while (span_starts(reader->rest, " ")) {
        reader->rest = span_after(reader->rest, 1);
    }
    const bool found = reader->rest.size > 0 && reader->rest.bytes[0] == token;
    reader->rest = span_after(reader->rest, found);
    return found;
}

// A string, a number, true, false or null.
static bool read_scalar(row_reader *reader, hf_span *value) {
    if (skip_token(reader, '"')) {
        return read_until(reader, '"', value) && span_skip(&reader->rest, "\"");
    }
    const hf_span rest = reader->rest;
    size_t size = 0;
    while (size < rest.size && (isalnum((uint8_t)rest.bytes[size]) || rest.bytes[size] == '.' ||
                                rest.bytes[size] == '-')) {
        *reader->room++ = rest.bytes[size++];
    }
    reader->rest = span_after(rest, size);
    *value = (hf_span){reader->room - size, span_starts(rest, "null") ? 0 : size};
    return size > 0;
}

// `*key` comes as a guess, which is right unless a tool has rewritten the row. An unknown name
// leaves KEY_COUNT.
static bool read_key(row_reader *reader, size_t *key) {
    const hf_span rest = reader->rest;
    hf_span name = key_names[*key];
    if (rest.size >= name.size + 2 && rest.bytes[0] == '"' && rest.bytes[name.size + 1] == '"' &&
        memcmp(rest.bytes + 1, name.bytes, name.size) == 0) {
        reader->rest = span_after(rest, name.size + 2);
        return true;
    }
    if (!read_scalar(reader, &name)) {
        return false;
    }
    *key = 0;
    while (*key < KEY_COUNT && !span_equals(name, key_names[*key])) {
        ++*key;
    }
    return true;
}

static bool read_json(row_reader *reader) {
    if (!skip_token(reader, '{')) {
        return false;
    }
    size_t key = 0;
    do {
        hf_span passed_over;
        if (!read_key(reader, &key) || !skip_token(reader, ':') ||
            !read_scalar(reader, key < KEY_COUNT ? &reader->values[key] : &passed_over)) {
            return false;
        }
        key = (key + 1) % KEY_COUNT;
    } while (skip_token(reader, ','));
    return skip_token(reader, '}') && reader->rest.size == 0;
}

static bool read_count(hf_span text, uint32_t most, uint32_t *count) {
    uint64_t number = 0;
    const bool read = text.size == 0 || span_number(text, most, &number);
    *count = (uint32_t)number;
    return read;
}

static bool fill_row(const hf_span values[KEY_COUNT], check_row *row) {
    *row = (check_row){
        .url = values[KEY_URL],
        .reason = values[KEY_REASON],
        .final_url = values[KEY_FINAL_URL],
        .downgraded = span_is(values[KEY_DOWNGRADED], "true"),
        .message = values[KEY_MESSAGE],
    };
    size_t verdict = 0;
    while (verdict < VERDICT_COUNT &&
           !span_is(values[KEY_VERDICT], verdict_name((check_verdict)verdict))) {
        verdict++;
    }
    uint32_t status = 0;
    if (verdict == VERDICT_COUNT || !read_count(values[KEY_STATUS], UINT16_MAX, &status)) {
        return false;
    }
    row->verdict = (check_verdict)verdict;
    row->status = (uint16_t)status;
    return read_count(values[KEY_LINE], UINT32_MAX, &row->line) && row->line > 0 &&
           read_count(values[KEY_REDIRECTS], UINT32_MAX, &row->redirects) &&
           read_count(values[KEY_MS], UINT32_MAX, &row->ms);
}

static bool is_header(const hf_span values[KEY_COUNT]) {
    for (size_t key = 0; key < KEY_COUNT; key++) {
        if (!span_is(values[key], key_names[key].bytes)) {
            return false;
        }
    }
    return true;
}

row_outcome row_read(hf_span text, row_format format, char *room, check_row *row) {
    static bool (*const readers[])(row_reader *) = {
        [FORMAT_TEXT] = read_text, [FORMAT_JSONL] = read_json, [FORMAT_CSV] = read_csv};
    row_reader reader = {.rest = text};
    reader.room = room;
    for (size_t key = 0; key < KEY_COUNT; key++) {
        reader.values[key] = span_of("");
    }
    if (!readers[format](&reader)) {
        return ROW_DAMAGED;
    }
    if (format == FORMAT_CSV && is_header(reader.values)) {
        return ROW_HEADER;
    }
    return fill_row(reader.values, row) ? ROW_READ : ROW_DAMAGED;
}

bool row_format_detect(hf_span text, char *room, row_format *format) {
    static const row_format formats[] = {FORMAT_JSONL, FORMAT_CSV, FORMAT_TEXT};
    for (size_t index = 0; index < COUNT_OF(formats); index++) {
        check_row row;
        if (row_read(text, formats[index], room, &row) != ROW_DAMAGED) {
            *format = formats[index];
            return true;
        }
    }
    return false;
}
