// A chain is over in moments, so a cookie that has not expired as it is set is kept to the end.
// No cookie is the user's, so a Domain that is a public suffix gives nothing away.
#include "client/cli/check/run/cookies.h"

#include "client/cli/options.h"
#include "client/cli/span.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct cookie {
    struct cookie *next;
    hf_span name, value, domain, path; // In a jar, their text follows the struct.
    bool host_only;
    bool secure;
    bool expired;
} cookie;

void cookies_free(cookie_jar *jar) {
    while (jar->first != NULL) {
        cookie *const first = jar->first;
        jar->first = first->next;
        free(first);
    }
}

// Takes the text before the first `separator` off `rest`, and trims it.
static hf_span take_part(hf_span *rest, char separator) {
    return span_trim(span_take(rest, separator));
}

// Section 5.1.1: cookie dates come in more forms than HTTP's, so each part is known by its shape.
static time_t date_of(hf_span text, time_t otherwise) {
    const char *wanted[] = {"%H:%M:%S", "%d", "%b", "%Y"};
    size_t found = 0;
    struct tm date = {0};
    char copy[128];
    snprintf(copy, sizeof copy, "%.*s", (int)text.size, text.bytes);
    for (char *rest = copy, *token; (token = strsep(&rest, " \t,-/.+()\"")) != NULL;) {
        for (size_t part = 0; part < COUNT_OF(wanted); part++) {
            struct tm tried = date;
            const char *const end =
                wanted[part] != NULL ? strptime(token, wanted[part], &tried) : NULL;
            if (end != NULL && !isdigit((uint8_t)*end)) {
                date = tried;
                wanted[part] = NULL;
                found++;
                break;
            }
        }
    }
    const int year = date.tm_year + 1900;
    date.tm_year = year >= 100 ? year - 1900 : year + (year < 70 ? 100 : 0);
    return found == COUNT_OF(wanted) ? timegm(&date) : otherwise;
}

// Section 5.1.3
static bool covers_host(const cookie *tested, const char *host) {
    const size_t size = strlen(host);
    const size_t start = size - tested->domain.size;
    return tested->domain.size <= size && span_is(tested->domain, host + start) &&
           (start == 0 ||
            (!tested->host_only && host[start - 1] == '.' && span_has(tested->domain, '.') &&
             !span_is_local_or_address(span_of(host))));
}

static hf_span path_of(const hf_request *request) {
    const char *const path = strchr(hf_request_url(request) + strlen("https://"), '/');
    return (hf_span){path, strcspn(path, "?")};
}

// Section 5.1.4
static bool covers_path(const cookie *tested, hf_span path) {
    const size_t size = tested->path.size;
    return span_equals(span_first(path, size), tested->path) &&
           (size == path.size || span_ends(tested->path, '/') || path.bytes[size] == '/');
}

// Section 5.2. As in browsers, text with no `=` is the value of a cookie with no name.
static cookie read_cookie(hf_span text, const hf_request *request, time_t now) {
    const hf_span asked = path_of(request);
    const size_t last_slash = asked.size - span_last_piece(asked, "/").size - 1;
    const hf_span folder = span_first(asked, last_slash > 0 ? last_slash : 1);
    cookie read = {.domain = span_of(hf_request_host(request)), .path = folder, .host_only = true};
    hf_span pair = take_part(&text, ';');
    read.name = span_has(pair, '=') ? take_part(&pair, '=') : span_of("");
    read.value = take_part(&pair, ';');
    bool has_age = false; // Max-Age overrides Expires.
    while (text.size > 0) {
        hf_span rest = take_part(&text, ';');
        const hf_span name = take_part(&rest, '=');
        hf_span value = take_part(&rest, ';');
        if (span_is(name, "Secure")) {
            read.secure = true;
        } else if (span_is(name, "Path")) {
            read.path = span_starts(value, "/") ? value : folder;
        } else if (span_is(name, "Domain") && value.size > 0 && !span_is(value, ".")) {
            span_skip(&value, ".");
            read.domain = value;
            read.host_only = false;
        } else if (span_is(name, "Max-Age")) {
            const bool negative = span_skip(&value, "-");
            uint64_t age = UINT64_MAX;
            if (span_is_digits(value)) {
                has_age = true;
                read.expired = negative || (span_number(value, UINT64_MAX, &age) && age == 0);
            }
        } else if (span_is(name, "Expires") && !has_age) {
            read.expired = date_of(value, now + 1) <= now;
        }
    }
    return read;
}

static size_t size_of(const cookie *measured) {
    return strlen("; =") + measured->name.size + measured->value.size + measured->domain.size +
           measured->path.size;
}

static cookie *copy_of(const cookie *original) {
    cookie *const copy = allocated(malloc(sizeof *copy + size_of(original)));
    *copy = *original;
    hf_span *const parts[] = {&copy->name, &copy->value, &copy->domain, &copy->path};
    char *room = (char *)(copy + 1);
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        parts[index]->bytes = memcpy(room, parts[index]->bytes, parts[index]->size);
        room += parts[index]->size;
    }
    return copy;
}

// Section 5.3. A cookie takes the place of the one that it replaces.
static void store(cookie_jar *jar, const cookie *added) {
    cookie **place = &jar->first;
    bool replaces = false;
    size_t count = 0;
    size_t bytes = size_of(added);
    for (cookie **link = &jar->first; *link != NULL;) {
        cookie *const old = *link;
        if (span_equals(old->name, added->name) && span_equals(old->domain, added->domain) &&
            span_equals(old->path, added->path) && old->host_only == added->host_only) {
            *link = old->next;
            free(old);
            place = link;
            replaces = true;
            continue;
        }
        count++;
        bytes += size_of(old);
        link = &old->next;
        place = !replaces && old->path.size >= added->path.size ? link : place;
    }
    const bool fits = count < COOKIES_MOST && bytes <= COOKIES_MOST_BYTES;
    jar->unsure |= !added->expired && !fits;
    if (!added->expired && fits) {
        cookie *const copy = copy_of(added);
        copy->next = *place;
        *place = copy;
    }
}

void cookies_store(cookie_jar *jar, const hf_request *request, const hf_section *head, time_t now) {
    const char *const host = hf_request_host(request);
    now = date_of(hf_field_value(head, hf_field_named(head, "Date", NULL)), now); // As browsers do.
    for (const hf_field *field = NULL;
         (field = hf_field_named(head, "Set-Cookie", field)) != NULL;) {
        cookie read = read_cookie(hf_field_value(head, field), request, now);
        if (read.name.size + read.value.size > 0 && covers_host(&read, host)) {
            read.domain.bytes = host + strlen(host) - read.domain.size; // In lower case.
            store(jar, &read);
        }
    }
}

// Section 5.4
hf_span cookies_for(const cookie_jar *jar, const hf_request *request,
                    char buffer[COOKIES_MOST_BYTES]) {
    const bool secure = span_starts(span_of(hf_request_url(request)), "https:") ||
                        strcmp(hf_request_host(request), "localhost") == 0;
    const hf_span path = path_of(request);
    char *end = buffer;
    for (const cookie *next = jar->first; next != NULL; next = next->next) {
        if (covers_host(next, hf_request_host(request)) && covers_path(next, path) &&
            (secure || !next->secure)) {
            end = mempcpy(end, "; ", end > buffer ? 2 : 0);
            end = mempcpy(mempcpy(end, next->name.bytes, next->name.size), "=",
                          next->name.size > 0 ? 1 : 0);
            end = mempcpy(end, next->value.bytes, next->value.size);
        }
    }
    return (hf_span){buffer, (size_t)(end - buffer)};
}
