#include "client/cli/check/list/list.h"

static const struct {
    const char *name;
    const char *message;
} faults[] = {
    [LIST_FAULT_NONE] = {"", ""},
    [LIST_FAULT_NOT_A_URL] = {"not-a-url", "this starts with neither http://, https:// nor a "
                                           "domain name"},
    [LIST_FAULT_SCHEME] = {"unsupported-scheme", "only http and https URLs can be checked"},
    [LIST_FAULT_NO_HOST] = {"no-host", "this is a path, and its row names no host"},
    [LIST_FAULT_NO_URL] = {"no-url", "the URL column is empty in this row"},
    [LIST_FAULT_SEVERAL_URLS] = {"several-urls", "there is more than one URL here; give each a "
                                                 "line of its own"},
    [LIST_FAULT_EXTRA_CELLS] = {"extra-cells",
                                "this row has more cells than the header or other rows, so a "
                                "delimiter may be part of its URL; put the URL in quotes"},
    [LIST_FAULT_UNCLEAR_END] = {"unclear-end",
                                "the last words or punctuation may not be part of "
                                "the URL; remove them, put the URL in quotes, or give --column"},
    [LIST_FAULT_QUOTES] = {"unclosed-quote", "a quote opens on this line and closes no cell within "
                                             "64 KiB"},
    [LIST_FAULT_CONTROL] = {"control-character", "the URL holds a control character"},
    [LIST_FAULT_NOT_UTF8] = {"not-utf8", "the text is not UTF-8; save the list as UTF-8"},
    [LIST_FAULT_TOO_LONG] = {"line-too-long", "the line is longer than 64 KiB"},
};

const char *list_fault_name(list_fault fault) {
    return faults[fault].name;
}

const char *list_fault_message(list_fault fault) {
    return faults[fault].message;
}
