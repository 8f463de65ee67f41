// The cookies of one chain of redirects, by RFC 6265.
#ifndef CLI_CHECK_RUN_COOKIES_H
#define CLI_CHECK_RUN_COOKIES_H

#include "hardframe_client.h"

#include <time.h>

enum {
    COOKIES_MOST = 256,
    COOKIES_MOST_BYTES = 64 * 1024, // with their domains and paths
};

// Start it as {0}.
typedef struct {
    struct cookie *first; // Longer paths first, and then older cookies.
    bool unsure;          // A browser might send other cookies.
} cookie_jar;

void cookies_free(cookie_jar *jar);

// Takes in the Set-Cookie fields of the response to `request`.
void cookies_store(cookie_jar *jar, const hf_request *request, const hf_section *head, time_t now);

// The value of the request's Cookie field, which may be empty, written into `buffer`.
hf_span cookies_for(const cookie_jar *jar, const hf_request *request,
                    char buffer[COOKIES_MOST_BYTES]);

#endif
