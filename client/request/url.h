/* An http or https URL in the form that is sent. */
#ifndef CLIENT_REQUEST_URL_H
#define CLIENT_REQUEST_URL_H

#include "client/base/buffer.h"
#include "client/request/address.h"

/* Where to connect. */
typedef struct hf_endpoint {
    const char *host;   /* See host.h. */
    hf_address address; /* If the host is one. */
    uint16_t port;
    bool secure;
} hf_endpoint;

/* It never changes, and its strings share its allocation: free it with hf_deallocate. */
typedef struct hf_url {
    hf_endpoint endpoint;
    const char *text;
    hf_span authority;   /* For Host: no default port, no zone. */
    hf_span target;      /* Path and query. */
    hf_span credentials; /* "user:password", decoded; or empty. */
    size_t allocated;
} hf_url;

/* With a `base`, the text is a Location: it may be relative, a backslash before its path is a
 * slash, and credentials in it are dropped. */
hf_status hf_url_parse(hf_span text, const hf_url *base, hf_url **url);

hf_url *hf_url_copy(const hf_url *url);

typedef enum hf_authority_form {
    HF_AUTHORITY_PLAIN,
    HF_AUTHORITY_WITH_ZONE,
    HF_AUTHORITY_WITH_PORT, /* Even the default one. */
} hf_authority_form;

void hf_append_authority(hf_buffer *out, const hf_endpoint *endpoint, hf_authority_form form);

bool hf_same_endpoint(const hf_endpoint *left, const hf_endpoint *right);

#endif
