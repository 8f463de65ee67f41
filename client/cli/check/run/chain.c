#include "client/cli/check/run/chain.h"

#include "client/cli/options.h"
#include "client/cli/span.h"

#include <stdio.h>
#include <stdlib.h>

hf_span origin_of(const char *url) {
    return (hf_span){url, (size_t)(strchr(url + strlen("https://"), '/') - url)};
}

hf_status request_for(const hf_request *model, const spool_item *item, bool use_http,
                      hf_request **request) {
    char *whole = NULL;
    hf_span url = item->url;
    if (item->lacks_scheme) {
        const int size =
            asprintf(&whole, "%s://%.*s", use_http ? "http" : "https", (int)url.size, url.bytes);
        url = (hf_span){allocated(size >= 0 ? whole : NULL), (size_t)size};
    }
    need_memory(model != NULL ? hf_request_clone(request, model) : HF_OK);
    const hf_status status = model != NULL ? hf_request_set_url(*request, url)
                                           : hf_request_new(request, hf_string("GET"), url);
    free(whole);
    need_memory(status == HF_NO_RESOURCES ? status : HF_OK);
    return status;
}

void chain_clear(check_chain *chain) {
    if (chain->latest != chain->first) {
        hf_request_free(chain->latest);
    }
    hf_request_free(chain->first);
    cookies_free(&chain->cookies);
    *chain = (check_chain){0};
}

void chain_begin(check_chain *chain, const check_scope *scopes, const spool_item *item,
                 bool use_http) {
    chain_clear(chain);
    // What https takes, http does.
    need_memory(request_for(scopes->model, item, use_http, &chain->first));
    const hf_request *const model = scope_of(scopes, hf_request_host(chain->first))->model;
    // A host's own fields may be credentials, which a fallback to http must not expose.
    if (model != scopes->model && !use_http) {
        hf_request_free(chain->first);
        need_memory(request_for(model, item, use_http, &chain->first));
    }
    need_memory(hf_request_set_method(chain->first, hf_string(item->use_get ? "GET" : "HEAD")));
    chain->latest = chain->first;
}

static bool is_secure(const hf_request *request) {
    return span_starts(hf_string(hf_request_url(request)), "https:");
}

static uint64_t hash_of_visit(const hf_request *request, hf_span cookies) {
    const char *const url = hf_request_url(request);
    return span_stable_hash(span_stable_hash(0, (hf_span){url, strlen(url) + 1}), cookies);
}

void chain_follow(check_chain *chain, const check_scope *scopes, const hf_reply *redirect,
                  hf_hop *hop) {
    cookies_store(&chain->cookies, chain->latest, &redirect->head, time(NULL));
    chain->downgraded |= is_secure(chain->latest) && !is_secure(hf_hop_request(hop));
    if (chain->latest == chain->first) {
        chain->visits[0] = hash_of_visit(chain->first, hf_string(""));
    } else {
        hf_request_free(chain->latest);
    }
    need_memory(hf_request_clone(&chain->latest, hf_hop_request(hop)));
    const hf_request *const next = chain->latest;

    // The library drops credentials with the origin, even from http to https on their own host.
    const char *const listed = hf_request_host(chain->first);
    chain->left_origin |=
        !span_equals(origin_of(hf_request_url(next)), origin_of(hf_request_url(chain->first)));
    if (chain->left_origin && is_secure(next) && strcmp(hf_request_host(next), listed) == 0) {
        const cli_fields own = scope_of(scopes, listed)->own;
        for (size_t index = 0; index < own.count; index++) {
            if (!field_is_harmless(&own.items[index])) {
                need_memory(hf_hop_add_field(hop, own.items[index].name, own.items[index].value));
            }
        }
    }

    char buffer[COOKIES_MOST_BYTES];
    const hf_span cookies = cookies_for(&chain->cookies, next, buffer);
    if (cookies.size > 0) {
        // A server may read only one of two Cookie fields, if the user has given one too.
        for (hf_span rest = hf_request_fields(hf_hop_request(hop)); rest.size > 0;) {
            chain->cookies.unsure |= span_is(span_first(span_take(&rest, '\n'), 7), "Cookie:");
        }
        need_memory(hf_hop_add_field(hop, hf_string("Cookie"), cookies));
    }
    const uint64_t visit = chain->visits[++chain->redirects] = hash_of_visit(next, cookies);
    chain->repeats = false;
    for (uint32_t index = 0; index < chain->redirects; index++) {
        chain->repeats |= chain->visits[index] == visit;
    }
}
