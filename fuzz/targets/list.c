// Reads any bytes as a list, whole and in pieces. The first byte picks the options and the pieces.
// In a few inputs each 0x01 is a long run, so that a small one reaches the limit on a line's size.
#include "client/cli/check/list/list.h"
#include "client/cli/check/results/safe_text.h"
#include "client/cli/check/text/span.h"
#include "client/cli/utf8.h"
#include "fuzz/sim/oracle.h"
#include "fuzz/target.h"

enum {
    RUN_BYTE = 0x01,
    RUN_SIZE = LIST_LONGEST_LINE / 2 - 8,
    MOST_RUNS = 5,
    INPUTS_FOR_EACH_LONG = 64,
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
    for (hf_span rest = item->url; rest.size > 0;) {
        char32_t character = 0;
        const size_t size = utf8_read(rest, &character);
        SIM_REQUIRE("item", size > 0 && character >= ' ');
        rest = span_after(rest, size);
    }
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
    for (list_event event = LIST_MORE; event != LIST_END && event != LIST_FAILED;) {
        list_item item;
        event = list_next(list, &item);
        if (event == LIST_MORE) {
            feed(list, &input, piece);
        } else if (event == LIST_ITEM) {
            check_item(&item);
            SIM_REQUIRE("line-order", options->recheck || item.line > last_line);
            last_line = item.line;
            hash = mix(hash, item.url,
                       (uint64_t)item.line << 8 | item.fault << 2 |
                           (unsigned)item.end_in_doubt << 1 | item.scheme_missing);
        } else if (event != LIST_END) {
            const hf_span message = span_of(list_message(list));
            SIM_REQUIRE("message", message.size > 0 && safe_text_is_clean(message));
            hash = mix(hash, message, event);
        }
    }
    list_free(list);
    return hash;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const list_options choices[] = {{0},
                                           {0},
                                           {0},
                                           {.recheck = true},
                                           {.column = "url"},
                                           {.column = "0"},
                                           {.column = "1"},
                                           {.column = "2"}};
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
    const size_t piece = 1 + data[0] / COUNT_OF(choices) % 6 + (used > size ? RUN_SIZE / 3 : 0);
    SIM_REQUIRE("split-invariance",
                read_list(input, options, LIST_FEED_SIZE) == read_list(input, options, piece));
    free(bytes);
    return 0;
}
