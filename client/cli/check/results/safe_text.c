#include "client/cli/check/results/safe_text.h"

#include "client/cli/check/text/span.h"
#include "client/cli/escape.h"
#include "client/cli/utf8.h"

bool safe_text_is_formula(hf_span text) {
    size_t at = 0;
    while (at < text.size && (text.bytes[at] == ' ' || text.bytes[at] == '"')) {
        at++;
    }
    return at < text.size && span_has(span_of("=+-@"), text.bytes[at]);
}

bool safe_text_is_clean(hf_span text) {
    while (text.size > 0) {
        char32_t character = 0;
        const size_t size = utf8_read(text, &character);
        if (size == 0 || utf8_is_unsafe(character)) {
            return false;
        }
        text = span_after(text, size);
    }
    return true;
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

// Writes the first byte, which is printable ASCII.
static void put_special(cli_output *output, hf_span text, safe_style style) {
    const char byte = text.bytes[0];
    if (style == SAFE_HTML) {
        output_text(output, "&#");
        output_number(output, (uint8_t)byte);
        output_text(output, ";");
    } else if (style == SAFE_JSON) {
        escape_json(output, &byte, 1);
    } else if (style == SAFE_CSV && byte == '"') {
        output_text(output, "\"\"");
    } else if (style == SAFE_CSV && byte == ';' && safe_text_is_formula(span_after(text, 1))) {
        output_text(output, "\\x3b"); // Where Excel splits at semicolons, a cell would start here.
    } else {
        escape_terminal(output, &byte, 1);
    }
}

static void put_unsafe(cli_output *output, hf_span bytes, char32_t character, safe_style style) {
    if (style != SAFE_JSON) {
        escape_terminal(output, bytes.bytes, bytes.size);
    } else if (bytes.size == 1) {
        escape_json(output, bytes.bytes, 1);
    } else {
        escape_json_character(output, character);
    }
}

// Returns the bytes taken.
static size_t put_character(cli_output *output, hf_span text, safe_style style) {
    char32_t character = 0;
    const size_t size = utf8_read(text, &character);
    const hf_span bytes = span_first(text, size > 0 ? size : 1);
    if (size == 0 || utf8_is_unsafe(character)) {
        put_unsafe(output, bytes, character, style);
    } else if (size == 1) {
        put_special(output, text, style);
    } else {
        output_bytes(output, bytes.bytes, bytes.size);
    }
    return bytes.size;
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
