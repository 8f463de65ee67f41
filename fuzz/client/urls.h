// A second reading of docs/urls.md. It shares no code with the client.
#ifndef FUZZ_CLIENT_URLS_H
#define FUZZ_CLIENT_URLS_H

#include "client/request/url.h"

// As hf_url_parse, but the strings are texts of this input.
hf_status urls_read(hf_span text, const hf_url *base, hf_url *url);

// Whether two URLs are written alike as far as their paths.
bool urls_share_origin(const hf_url *left, const hf_url *right);

bool urls_equal(const hf_url *left, const hf_url *right);

#endif
