// Reads any bytes as a list, whole and in pieces. The first byte picks the options and the pieces.
// In a few inputs each 0x01 is a long run, so that a small one reaches the limit on a line's size.
#include "client/cli/check/list/list.h"
#include "client/cli/span.h"
#include "fuzz/harness/target.h"
#include "fuzz/sim/oracle.h"

#include <unistr.h>

enum {
    RUN_BYTE = 0x01,
    RUN_SIZE = LIST_LONGEST_LINE / 2 - 8,
    MOST_RUNS = 5,
    INPUTS_FOR_EACH_LONG = 256,
    INPUTS_FOR_EACH_TRICKLE = 64,
};

static uint64_t mix(uint64_t hash, hf_span bytes, uint64_t number) {
    for (size_t at = 0; at < bytes.size; at++) {
        hash = hash * 31 + (uint8_t)bytes.bytes[at];
    }
    return (hash * 31 + bytes.size) * 0x9e3779b97f4a7c15 + number;
}

static void check_item(const list_item *item) {
    SIM_REQUIRE("item", item->url.bytes[item->url.size] == '\0' && item->line > 0);
    if (item->fault != LIST_FAULT_NONE) {
        SIM_REQUIRE("item", *list_fault_name(item->fault) && *list_fault_message(item->fault));
        return;
    }
    const bool has_scheme =
        span_is(span_first(item->url, 5), "http:") || span_is(span_first(item->url, 6), "https:");
    SIM_REQUIRE("item", item->url.size > 0 && has_scheme != item->scheme_missing);
    SIM_REQUIRE("item", u8_check((const uint8_t *)item->url.bytes, item->url.size) == NULL);
    for (size_t at = 0; at < item->url.size; at++) {
        SIM_REQUIRE("item", (uint8_t)item->url.bytes[at] >= ' ');
    }
    const hf_span host = span_first(item->url, span_find_any(item->url, "/?#"));
    SIM_REQUIRE("stray-word", span_find_any(host, ".:") < host.size || span_is(host, "localhost"));
}

// Where the oracles for a plain list have got to in it.
typedef struct {
    hf_span rest;
    uint32_t line;
    bool applies;
} plain_cursor;

// Only blank lines, comments and sep= lines have no row.
static void pass_lines(plain_cursor *plain, uint32_t until) {
    for (; plain->rest.size > 0 && plain->line < until; plain->line++) {
        const hf_span line = span_trim(span_take(&plain->rest, '\n'));
        SIM_REQUIRE("no-line-lost", line.size == 0 || line.bytes[0] == '#' ||
                                        (line.size <= 5 && span_starts(line, "sep=")));
    }
}

// A URL runs to the end of its line, less a comment and a closing quote or bracket.
static void check_whole(plain_cursor *plain, const list_item *item) {
    pass_lines(plain, item->line);
    hf_span line = span_trim(span_take(&plain->rest, '\n'));
    plain->line++;
    if (item->fault != LIST_FAULT_NONE) {
        return;
    }
    const char *const comment = memmem(line.bytes, line.size, " # ", 3);
    line = span_trim(span_first(line, comment != NULL ? (size_t)(comment - line.bytes) : SIZE_MAX));
    const hf_span inner = span_trim(span_first(line, line.size - 1));
    const hf_span end = span_last_piece(item->url, "/"); // A path may have been given its host.
    SIM_REQUIRE("never-cut", span_equals(span_after(line, line.size - end.size), end) ||
                                 (span_has(span_of("\"'>"), line.bytes[line.size - 1]) &&
                                  span_equals(span_after(inner, inner.size - end.size), end)));
}

static void feed(check_list *list, hf_span *input, size_t piece) {
    const hf_span fed = span_first(*input, piece);
    if (fed.size == 0) {
        list_end(list);
    } else {
        list_feed(list, fed.bytes, fed.size);
    }
    *input = span_after(*input, fed.size);
}

// A hash of all that the reader yields.
static uint64_t read_list(hf_span input, const list_options *options, size_t piece) {
    check_list *const list = list_new(options);
    uint64_t hash = 0;
    uint32_t last_line = 0;
    const bool markdown = options->name != NULL && strcmp(options->name, "a.md") == 0;
    plain_cursor plain = {input, 1,
                          .applies = !options->name && !options->column && !options->recheck &&
                                     !span_has(input, '\r')};
    for (list_event event = LIST_MORE; event != LIST_END && event != LIST_FAILED;) {
        list_item item;
        event = list_next(list, &item);
        if (event == LIST_MORE) {
            feed(list, &input, piece);
        } else if (event == LIST_ITEM) {
            check_item(&item);
            SIM_REQUIRE("line-order", options->recheck || item.line + markdown > last_line);
            SIM_REQUIRE("only-absolute", !markdown || !item.scheme_missing);
            last_line = item.line;
            if (plain.applies) {
                check_whole(&plain, &item);
            }
            hash = mix(hash, item.url,
                       (uint64_t)item.line << 8 | item.fault << 1 | item.scheme_missing);
        } else if (event != LIST_END) {
            const hf_span message = span_of(list_message(list));
            SIM_REQUIRE("message", message.size > 0 && safe_text_is_clean(message));
            hash = mix(hash, message, event);
            plain.applies = false;
        }
    }
    if (plain.applies) {
        pass_lines(&plain, UINT32_MAX);
    }
    list_free(list);
    return hash;
}

// Whatever a URL holds, it comes back the same from a quoted cell, and from a Markdown link.
static void check_round_trip(hf_span bytes, bool markdown) {
    char url[128] = "https://a.example/";
    char text[512];
    char *end = stpcpy(text, markdown ? "a\n[b](<https://a.example/"
                                      : "n;url\n\"a\n\";\"https://a.example/");
    for (size_t at = 0, used = strlen(url); at < bytes.size && used + 2 < sizeof url; at++) {
        const char byte = (char)(' ' + (uint8_t)bytes.bytes[at] % 95);
        if (byte != ':' && byte != '&') { // These could start a second URL, and an entity.
            end = stpcpy(end, markdown && strchr("<>\\", byte) ? "\\" : "");
            end = stpcpy(end, !markdown && byte == '"' ? "\"" : "");
            *end++ = url[used++] = byte;
        }
    }
    url[strlen(url)] = '$';
    end = stpcpy(end, markdown ? "$>)" : "$\"");
    check_list *const list = list_new(&(list_options){.name = markdown ? "a.md" : NULL});
    list_feed(list, text, (size_t)(end - text));
    list_item item;
    list_event event = LIST_NOTICE;
    while ((event = list_next(list, &item)) == LIST_NOTICE || event == LIST_MORE) {
        if (event == LIST_MORE) {
            list_end(list);
        }
    }
    SIM_REQUIRE("round-trip", event == LIST_ITEM && item.line == 2 &&
                                  item.fault == LIST_FAULT_NONE &&
                                  span_equals(item.url, span_of(url)));
    list_free(list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const list_options choices[] = {
        {0},
        {.name = "a.csv"},
        {.name = "a.tsv"},
        {.name = "a.md"},
        {.recheck = true},
        {.column = "url"},
        {.column = "0"},
        {.column = "2"},
    };
    if (size == 0) {
        return 0;
    }
    // Long inputs are slow. Were they marked by a byte, every mutant of one would be long too.
    const uint64_t hash = mix(0, (hf_span){(const char *)data, size}, 0) >> 32;
    const size_t most_runs = hash % INPUTS_FOR_EACH_LONG == 0 ? MOST_RUNS : 0;
    char *const bytes = malloc(size + most_runs * RUN_SIZE);
    size_t used = 0;
    for (size_t at = 1, runs = 0; at < size; at++) {
        const bool is_run = data[at] == RUN_BYTE && runs++ < most_runs;
        memset(bytes + used, is_run ? 'x' : data[at], is_run ? RUN_SIZE : 1);
        used += is_run ? RUN_SIZE : 1;
    }
    const hf_span input = {bytes, used};
    const list_options *const options = &choices[data[0] % COUNT_OF(choices)];
    // The top of a list is read anew after each piece, so most inputs come in two.
    const size_t least = hash % INPUTS_FOR_EACH_TRICKLE == 2 ? 0 : used / 2;
    const size_t piece = 1 + (least + data[0] / COUNT_OF(choices)) % LIST_FEED_SIZE;
    SIM_REQUIRE("split-invariance",
                read_list(input, options, LIST_FEED_SIZE) == read_list(input, options, piece));
    if (hash % 8 == 1) {
        check_round_trip(input, data[0] % 2);
    }
    free(bytes);
    return 0;
}
