#include "client/cli/check/list/markup.h"

#include "client/cli/check/list/shape.h"
#include "client/cli/check/text/span.h"

#include <ctype.h>

static size_t count_leading(hf_span text, const char *bytes) {
    size_t count = 0;
    while (count < text.size && span_has(span_of(bytes), text.bytes[count])) {
        count++;
    }
    return count;
}

// The offset of the word, or the size.
static size_t search(hf_span text, const char *word) {
    const char *const found = memmem(text.bytes, text.size, word, strlen(word));
    return found != NULL ? (size_t)(found - text.bytes) : text.size;
}

static bool contains(hf_span text, const char *word) {
    return search(text, word) < text.size;
}

bool markup_is_decoration(hf_span line) {
    if (span_skip(&line, "```")) {
        return !span_has(line, '.') && !span_has(line, '/');
    }
    return count_leading(line, "-=+|: ") == line.size &&
           (contains(line, "---") || contains(line, "==="));
}

static bool skip_bullet(hf_span *line) {
    static const char *const bullets[] = {"-", "*", "+", ">", "\xe2\x80\xa2", "[ ]", "[x]", "[X]"};
    hf_span rest = span_after(*line, count_leading(*line, "0123456789"));
    const bool numbered = rest.size < line->size;
    bool found = numbered && (span_skip(&rest, ".") || span_skip(&rest, ")"));
    for (size_t index = 0; !numbered && !found && index < COUNT_OF(bullets); index++) {
        found = span_skip(&rest, bullets[index]);
    }
    if (!found || count_leading(span_first(rest, 1), " \t") == 0) {
        return false;
    }
    *line = span_trim(rest);
    return true;
}

static hf_span without_comment(hf_span line) {
    for (size_t at = span_find(line, '#'); at < line.size; at++) {
        if (at > 0 && line.bytes[at] == '#' &&
            (line.bytes[at - 1] == ' ' || line.bytes[at - 1] == '\t')) {
            return span_trim(span_first(line, at));
        }
    }
    return line;
}

hf_span markup_strip(hf_span line) {
    line = without_comment(line);
    while (line.size > 0 && !isalpha((uint8_t)line.bytes[0]) && skip_bullet(&line)) {
    }
    return line;
}

// As in "a","b".
static bool has_lone_quote(hf_span text) {
    while (span_has(text, '"')) {
        span_take(&text, '"');
        if (!span_skip(&text, "\"")) {
            return true;
        }
    }
    return false;
}

bool markup_unwrap(table_cell *cell) {
    static const char *const pairs[][2] = {{"\"", "\""},
                                           {"'", "'"},
                                           {"<", ">"},
                                           {"`", "`"},
                                           {"(", ")"},
                                           {"**", "**"},
                                           {"\xe2\x80\x9c", "\xe2\x80\x9d"}};
    if (cell->text.size == 0 || isalnum((uint8_t)cell->text.bytes[0])) {
        return false;
    }
    for (size_t index = 0; index < COUNT_OF(pairs); index++) {
        const hf_span close = span_of(pairs[index][1]);
        hf_span rest = cell->text;
        if (!span_skip(&rest, pairs[index][0]) || rest.size < close.size) {
            continue;
        }
        const hf_span inside = span_first(rest, rest.size - close.size);
        const bool quoted = close.bytes[0] == '"';
        if (span_equals(span_after(rest, inside.size), close) &&
            !(quoted && has_lone_quote(inside))) {
            *cell = (table_cell){span_trim(inside), quoted || cell->quoted};
            return true;
        }
    }
    return false;
}

// The offset of the parenthesis that closes one just before the text, or its size.
static size_t find_close(hf_span text) {
    size_t depth = 1;
    for (size_t at = 0; at < text.size; at++) {
        depth += text.bytes[at] == '(';
        depth -= text.bytes[at] == ')';
        if (depth == 0) {
            return at;
        }
    }
    return text.size;
}

bool markup_find_link(hf_span text, hf_span *url, bool *has_other_urls) {
    const hf_span before = span_first(text, span_find(text, '['));
    if (before.size == text.size || shape_is_link(before)) {
        return false;
    }
    const hf_span link = span_after(text, before.size);
    const hf_span rest = span_after(link, search(link, "](") + strlen("]("));
    const size_t close = find_close(rest);
    const hf_span inside = span_first(rest, close);
    table_cell target = {span_trim(span_first(inside, search(inside, " \""))),
                         false}; // less a title
    markup_unwrap(&target);
    *url = target.text;
    *has_other_urls = contains(before, "://") || contains(span_after(rest, close), "://");
    return close < rest.size && shape_of(*url) != SHAPE_OTHER;
}
