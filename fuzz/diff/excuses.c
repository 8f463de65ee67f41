#include "fuzz/diff/excuses.h"

#include "fuzz/dispute.h"

#include <ctype.h>
#include <http_parser.h>
#include <string.h>

// llhttp's list has all of http-parser's.
static bool has_unlisted_method(const spec_message *meant) {
#define METHOD_TEXT(number, name, text) #text,
    static const char *const methods[] = {HTTP_METHOD_MAP(METHOD_TEXT)};
    for (size_t index = 0; index < sizeof methods / sizeof *methods; index++) {
        if (meant->method.length == strlen(methods[index]) &&
            memcmp(meant->method.data, methods[index], meant->method.length) == 0) {
            return false;
        }
    }
    return meant->method.length > 0;
}

static bool has_non_letter_in_scheme(const spec_message *meant) {
    const spec_bytes *const target = &meant->target;
    size_t letters = 0;
    while (letters < target->length && isalpha(target->data[letters])) {
        letters++;
    }
    return letters > 0 && memchr(target->data, '/', target->length) != NULL &&
           target->data[letters] != ':';
}

static bool is_1_0(const spec_message *meant) {
    return meant->minor_version == 0;
}

static bool has_stray_percent(const spec_message *meant) {
    const spec_bytes *const target = &meant->target;
    for (size_t at = 0; at < target->length && target->data[at] != '?'; at++) {
        if (target->data[at] == '%' &&
            !(at + 2 < target->length && isxdigit(target->data[at + 1]) &&
              isxdigit(target->data[at + 2]))) {
            return true;
        }
    }
    return false;
}

static bool has_path_like_authority(const spec_message *meant) {
    const spec_input input = {.bytes = meant->target.data, .length = meant->target.length};
    const fuzz_dispute target = {.input = &input};
    const uint64_t authority =
        fuzz_byte_at(&target, 0) == '/' ? 0 : fuzz_find_text(&target, 0, "://") + strlen("://");
    return fuzz_text_at(&target, fuzz_find_text(&target, authority, "/"), "//");
}

static bool has_long_trailers(const spec_message *meant) {
    size_t size = strlen("\r\n");
    for (size_t index = 0; index < meant->trailers.count; index++) {
        const spec_field *const field = &meant->trailers.items[index];
        size += field->name.length + field->value.length + strlen(": \r\n");
    }
    return size > 4096;
}

static bool is_close(const fuzz_dispute *dispute, const spec_bytes *member) {
    (void)dispute;
    return fuzz_bytes_are(member, "close");
}

// The proxy under test passes on hop-by-hop fields now and then.
static bool says_close_elsewhere(const spec_message *meant) {
    return fuzz_any_member(NULL, &meant->fields, "proxy-connection", is_close) ||
           fuzz_any_member(NULL, &meant->trailers, "proxy-connection", is_close) ||
           fuzz_any_member(NULL, &meant->trailers, "connection", is_close) ||
           (spec_message_is_interim(meant) &&
            fuzz_any_member(NULL, &meant->fields, "connection", is_close));
}

const diff_excuse diff_excuses[] = {
    {"llhttp", DIFF_REFUSES, has_unlisted_method, "a method that is not on its list"},
    {"llhttp", DIFF_REFUSES, has_non_letter_in_scheme, "a scheme with more than letters"},
    {"http-parser", DIFF_REFUSES, has_unlisted_method, "a method that is not on its list"},
    {"http-parser", DIFF_REFUSES, has_non_letter_in_scheme, "a scheme with more than letters"},
    {"llhttp", DIFF_STOPS_AFTER, says_close_elsewhere,
     "close in a 1xx, trailer or Proxy-Connection"},
    {"net/http", DIFF_REFUSES, has_stray_percent, "a path with a % that starts no escape"},
    {"net/http", DIFF_REFUSES, has_long_trailers, "trailers that overfill its 4 KiB buffer"},
    {"httpcore", DIFF_REFUSES, has_path_like_authority, "a path that starts with //"},
    {"h11", DIFF_STOPS_AFTER, is_1_0, "HTTP/1.0, even with keep-alive"},
    {0},
};

const diff_excuse *diff_find_excuse(const char *peer, diff_reaction reaction,
                                    const spec_message *meant) {
    for (const diff_excuse *excuse = diff_excuses; excuse->peer != NULL; excuse++) {
        if (strncmp(peer, excuse->peer, strlen(excuse->peer)) == 0 &&
            excuse->reaction == reaction && excuse->applies(meant)) {
            return excuse;
        }
    }
    return NULL;
}
