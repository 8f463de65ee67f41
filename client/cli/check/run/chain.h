// One attempt at a URL: its request, and each redirect that follows from it.
#ifndef CLI_CHECK_RUN_CHAIN_H
#define CLI_CHECK_RUN_CHAIN_H

#include "client/cli/check/run/cookies.h"
#include "client/cli/check/run/spool.h"
#include "client/cli/check/scopes.h"

enum {
    MOST_REDIRECTS = 20,
};

// Start it as {0}.
typedef struct {
    hf_request *first;
    hf_request *latest; // `first`, until there is a redirect
    uint32_t redirects;
    cookie_jar cookies;
    uint64_t visits[MOST_REDIRECTS + 1]; // a hash of each request's URL and cookies
    bool repeats;                        // The latest request is the same as an earlier one.
    bool left_origin;
    bool downgraded;
} check_chain;

// The scheme, host and port of a URL that the library has spelled.
hf_span origin_of(const char *url);

// With a `model`, sets `*request` even if the URL is refused.
hf_status request_for(const hf_request *model, const spool_item *item, bool use_http,
                      hf_request **request);

// The item's URL is one that request_for has taken.
void chain_begin(check_chain *chain, const check_scope *scopes, const spool_item *item,
                 bool use_http);
// Makes the hop the latest request, and gives it its cookies and credentials.
void chain_follow(check_chain *chain, const check_scope *scopes, const hf_reply *redirect,
                  hf_hop *hop);
void chain_clear(check_chain *chain);

#endif
