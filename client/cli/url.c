#include "client/cli/url.h"

#include "client/cli/options.h"
#include "client/cli/span.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>

// The size of "scheme://", or 0.
static size_t scheme_size(const char *url) {
    return (size_t)(span_authority(span_of(url)).bytes - url);
}

static char *append_escaped(char *to, const char *text, const char *kept) {
    for (; *text != '\0'; text++) {
        if (isalnum((unsigned char)*text) || strchr(kept, *text) != NULL) {
            *to++ = *text;
        } else {
            to += snprintf(to, sizeof "%FF", "%%%02X", (unsigned char)*text);
        }
    }
    return to;
}

char *url_complete(const char *typed, const char *file_name) {
    const size_t scheme = scheme_size(typed);
    const size_t path_end = strcspn(typed, "?#");
    const size_t name_size = file_name != NULL ? strlen(file_name) : 0;
    char *const url = allocated(malloc(sizeof "http:///" + strlen(typed) + 3 * name_size));
    char *next = mempcpy(stpcpy(url, scheme > 0 ? "" : "http://"), typed, path_end);
    if (file_name != NULL) {
        if (memchr(typed + scheme, '/', path_end - scheme) == NULL) {
            *next++ = '/';
        }
        next = next[-1] == '/' ? append_escaped(next, file_name, "-._~") : next;
    }
    stpcpy(next, typed + path_end);
    return url;
}

static bool is_valid(const char *typed) {
    char *const url = url_complete(typed, NULL);
    hf_request *request = NULL;
    const hf_status status = hf_request_new(&request, hf_string("GET"), hf_string(url));
    hf_request_free(request);
    free(url);
    return status == HF_OK;
}

char *url_without_credentials(const char *typed) {
    char *const url = allocated(strdup(typed));
    const size_t size = span_credentials(span_of(url), !is_valid(typed)).size;
    char *const start = url + scheme_size(url);
    if (start[size] == '@') {
        memmove(start, start + size + 1, strlen(start + size));
    }
    return url;
}

char *url_with_credentials(const char *typed, const char *credentials) {
    char *const bare = url_without_credentials(typed);
    const size_t scheme = scheme_size(bare);
    char *const url = allocated(malloc(strlen(bare) + 3 * strlen(credentials) + sizeof "@"));
    char *const at = append_escaped(mempcpy(url, bare, scheme), credentials, ":");
    stpcpy(stpcpy(at, "@"), bare + scheme);
    free(bare);
    return url;
}
