#include "client/cli/check/secrets.h"

#include "client/cli/check/text/span.h"
#include "client/cli/options.h"

#include <stdlib.h>

static const char mask[] = "***";

static hf_span before_last_at(hf_span text) {
    const char *const at = text.size > 0 ? memrchr(text.bytes, '@', text.size) : NULL;
    return (hf_span){text.bytes, at != NULL ? (size_t)(at - text.bytes) : 0};
}

// Invalid text may be so because of a slash in its password, so there the authority's end is not
// trusted.
static hf_span secret_in_invalid(hf_span text) {
    const hf_span front = before_last_at(text);
    const char *const slashes = memmem(front.bytes, front.size, "://", strlen("://"));
    const hf_span secret = slashes != NULL
                               ? span_after(front, (size_t)(slashes - front.bytes) + strlen("://"))
                               : front;
    const bool is_mail = span_is(span_first(text, strlen("mailto:")), "mailto:");
    const bool is_user = slashes != NULL && !span_has(secret, '/');
    return !is_mail && (is_user || span_has(secret, ':')) ? secret : span_of("");
}

// With a `/`, `?` or `#` in its password, a URL is read with its user for the host. That is what
// may have happened if a port is empty, or if nothing answered there.
static bool may_be_misread(const check_row *row) {
    const hf_span authority = span_authority(row->url);
    const hf_span rest =
        span_after(row->url, (size_t)(authority.bytes - row->url.bytes) + authority.size);
    const bool unanswered = row->status == 0 && row->redirects == 0;
    return span_has(rest, '@') && span_has(authority, ':') &&
           !span_is_local_or_address(span_host(row->url)) &&
           (unanswered || span_ends(authority, ':'));
}

char *secrets_hide(check_row *row) {
    const hf_span url = row->url;
    if (!span_has(url, '@')) {
        return NULL;
    }
    hf_span secret = before_last_at(span_authority(url));
    if (row->verdict == VERDICT_INVALID) {
        secret = secret_in_invalid(url);
    } else if (may_be_misread(row)) {
        secret = before_last_at(span_after(url, (size_t)(span_authority(url).bytes - url.bytes)));
        row->final_url = span_of("");
        row->message = span_of("if it has a password, percent-encode any / ? or # in that");
    }
    if (secret.size == 0) {
        return NULL;
    }
    const size_t start = (size_t)(secret.bytes - url.bytes);
    const hf_span rest = span_after(url, start + secret.size);
    row->url.size = start + strlen(mask) + rest.size;
    char *const hidden = allocated(malloc(row->url.size));
    memcpy(mempcpy(mempcpy(hidden, url.bytes, start), mask, strlen(mask)), rest.bytes, rest.size);
    row->url.bytes = hidden;
    return hidden;
}

bool secrets_are_hidden(hf_span url) {
    return span_is(before_last_at(span_authority(url)), mask);
}
