#include "client/cli/check/list/columns.h"

#include "client/cli/check/list/shape.h"
#include "client/cli/check/text/span.h"

#include <ctype.h>

enum {
    LONGEST_NAME = 200,
    MOST_LISTED = 12,
    MOST_HEADING_WORDS = 3,
};

// How likely a column is to be the one.
typedef enum {
    CLAIM_NONE,
    CLAIM_NAME_ONLY, // Its first cell is no URL.
    CLAIM_HOST,
    CLAIM_PARTIAL, // a URL that lacks its scheme or its host
    CLAIM_FULL,
    CLAIM_NAMED_URL,
} column_claim;

static const char *const url_words[] = {"url",  "urls",    "uri",      "uris",     "link", "links",
                                        "href", "website", "websites", "homepage", NULL};
static const char *const host_words[] = {"host",   "hostname", "domain", "site",
                                         "server", "origin",   "base",   NULL};

// Splits page_url, "Page URL" and pageUrl alike.
static hf_span take_word(hf_span *text) {
    while (text->size > 0 && !isalnum((uint8_t)text->bytes[0])) {
        *text = span_after(*text, 1);
    }
    size_t size = 0;
    while (size < text->size && isalnum((uint8_t)text->bytes[size]) &&
           !(size > 0 && islower((uint8_t)text->bytes[size - 1]) &&
             isupper((uint8_t)text->bytes[size]))) {
        size++;
    }
    const hf_span word = span_first(*text, size);
    *text = span_after(*text, size);
    return word;
}

column_naming columns_naming(hf_span name) {
    static const char *const qualifiers[] = {"page", "web",    "website",     "full",   "final",
                                             "link", "source", "destination", "target", NULL};
    if (span_is(name, "url")) {
        return NAMING_URL;
    }
    if (name.size > LONGEST_NAME || shape_is_url(name) || span_has(name, '/')) {
        return NAMING_NONE;
    }
    hf_span rest = name;
    hf_span word = take_word(&rest);
    if (rest.size > 0 && (span_is_among(word, qualifiers) || span_is_among(word, host_words))) {
        word = take_word(&rest);
    }
    if (rest.size == 0 && span_is_among(word, url_words)) {
        return NAMING_SYNONYM;
    }
    for (rest = name; rest.size > 0;) {
        if (span_is_among(take_word(&rest), url_words)) {
            return NAMING_MENTIONS;
        }
    }
    return NAMING_NONE;
}

column_naming columns_best_naming(const table_record *header) {
    column_naming best = NAMING_NONE;
    for (size_t index = 0; index < header->count; index++) {
        const column_naming naming = columns_naming(header->cells[index].text);
        best = naming > best ? naming : best;
    }
    return best;
}

bool columns_is_heading(hf_span name) {
    static const char *const place_words[] = {
        "address",   "addresses", "page",  "pages", "loc",       "location", "endpoint",
        "endpoints", "domains",   "sites", "hosts", "permalink", "webpage",  NULL};
    // These make a remark of it, as in "not a url".
    static const char *const remark_words[] = {"a",     "an",   "the", "this",    "is",
                                               "no",    "not",  "bad", "invalid", "missing",
                                               "error", "here", NULL};
    if (name.size > LONGEST_NAME || shape_of(name) != SHAPE_OTHER ||
        span_find_any(name, ",;|\t./@<!?") < name.size) {
        return false;
    }
    bool named = columns_naming(name) != NAMING_NONE;
    hf_span rest = span_trim(span_first(name, span_find(name, '('))); // "Address (required)"
    for (size_t count = 1; rest.size > 0; count++) {
        const hf_span word = take_word(&rest);
        if (count > MOST_HEADING_WORDS || span_is_among(word, remark_words)) {
            return false;
        }
        named = named || span_is_among(word, place_words) || span_is_among(word, host_words);
    }
    return named;
}

size_t columns_find(const table_record *header, const char *name) {
    size_t found = NO_COLUMN;
    for (size_t index = header->count; index-- > 0;) {
        const hf_span text = header->cells[index].text;
        if (span_equals(text, span_of(name))) {
            return index;
        }
        found = span_is(text, name) ? index : found;
    }
    return found;
}

size_t columns_host(const table_record *header, const table_record *row, size_t url_column) {
    const table_record *const known = header->count > 0 ? header : row;
    for (size_t index = 0; index < known->count; index++) {
        const hf_span text = known->cells[index].text;
        if (index != url_column &&
            (known == header ? span_is_among(text, host_words) : shape_is_host(text))) {
            return index;
        }
    }
    return NO_COLUMN;
}

static column_claim claim_of(const table_record *header, const table_record *row, size_t index) {
    const hf_span name = record_cell(header, index).text;
    const hf_span text = record_cell(row, index).text;
    const column_naming naming = columns_naming(name);
    const text_shape shape = shape_of(text);
    if (naming == NAMING_URL) {
        return CLAIM_NAMED_URL;
    }
    if (naming != NAMING_NONE) {
        return text.size == 0 || shape != SHAPE_OTHER ? CLAIM_FULL : CLAIM_NAME_ONLY;
    }
    if (row->count == 1 && columns_best_naming(header) >= NAMING_SYNONYM) {
        return CLAIM_NONE; // A URL alone on its line says nothing about the columns.
    }
    if (shape == SHAPE_PATH) {
        return columns_host(header, row, index) != NO_COLUMN ? CLAIM_PARTIAL : CLAIM_NONE;
    }
    if (!shape_is_link(text)) {
        return CLAIM_NONE;
    }
    const bool before_path = shape_of(record_cell(row, index + 1).text) == SHAPE_PATH;
    if (shape_is_host(text) &&
        (shape == SHAPE_SCHEMELESS || span_is_among(name, host_words) || before_path)) {
        return CLAIM_HOST;
    }
    return shape == SHAPE_URL ? CLAIM_FULL : CLAIM_PARTIAL;
}

static void list_one(check_message *message, size_t listed, size_t index, hf_span name) {
    if (listed < MOST_LISTED) {
        message_add(message, "%s%zu ", listed > 0 ? ", " : "", index + 1);
        message_quote(message, name);
    } else if (listed == MOST_LISTED) {
        message_add(message, " and more");
    }
}

void columns_list(const table_record *record, check_message *message) {
    for (size_t index = 0; index < record->count; index++) {
        list_one(message, index, index, record->cells[index].text);
    }
}

size_t columns_choose(const table_record *header, const table_record *row, check_message *message) {
    const size_t width = header->count > row->count ? header->count : row->count;
    column_claim best = CLAIM_NONE;
    size_t chosen = NO_COLUMN;
    size_t rivals = 0;
    for (size_t index = 0; index < width; index++) {
        const column_claim claim = claim_of(header, row, index);
        if (claim > best || index == 0) {
            best = claim;
            chosen = index;
            rivals = 0;
            message_set(message, "several columns could hold the URLs; choose with --column, by "
                                 "name or number: ");
        }
        if (claim == best) {
            const table_record *const named = index < header->count ? header : row;
            list_one(message, rivals++, index, named->cells[index].text);
        }
    }
    return rivals == 1 ? chosen : NO_COLUMN;
}
