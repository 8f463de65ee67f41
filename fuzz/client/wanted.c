#include "fuzz/client/wanted.h"

#include "fuzz/client/texts.h"
#include "fuzz/client/urls.h"
#include "fuzz/sim/reader.h"

#include <ctype.h>

typedef struct {
    hf_span whole, name, value;
} line;

static bool take_line(hf_span *rest, line *taken) {
    if (rest->size == 0) {
        return false;
    }
    const char *const colon = memchr(rest->bytes, ':', rest->size);
    const char *const end = memchr(rest->bytes, '\r', rest->size);
    *taken = (line){{rest->bytes, (size_t)(end + 2 - rest->bytes)},
                    {rest->bytes, (size_t)(colon - rest->bytes)},
                    {colon + 2, (size_t)(end - colon - 2)}};
    *rest = (hf_span){end + 2, rest->size - taken->whole.size};
    return true;
}

static bool has_field(const wanted_request *request, const char *name) {
    line each;
    for (hf_span rest = request->fields; take_line(&rest, &each);) {
        if (sim_is_named(each.name, name)) {
            return true;
        }
    }
    return false;
}

static bool is_method(const wanted_request *request, const char *method) {
    return sim_equal(request->method, hf_string(method));
}

static bool has_byte(hf_span text, char byte) {
    return text.size > 0 && memchr(text.bytes, byte, text.size) != NULL;
}

// RFC 4648, a bit at a time.
static void put_basic(hf_span text) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    texts_put_string("Basic ");
    for (size_t start = 0; start < (text.size + 2) / 3 * 24; start += 6) {
        unsigned digit = 0;
        for (size_t bit = start; bit < start + 6; bit++) {
            const unsigned byte = bit / 8 < text.size ? (uint8_t)text.bytes[bit / 8] : 0;
            digit = digit * 2 + (byte >> (7 - bit % 8) & 1);
        }
        texts_put((hf_span){start < text.size * 8 ? &digits[digit] : "=", 1});
    }
}

static void put_line(hf_span name, hf_span value) {
    texts_put(name);
    texts_put_string(": ");
    texts_put(value);
    texts_put_string("\r\n");
}

static void put_credentials(const char *line_start, const hf_url *url) {
    if (url != NULL && url->credentials.size > 0) {
        texts_put_string(line_start);
        put_basic(url->credentials);
        texts_put_string("\r\n");
    }
}

hf_status wanted_set_method(wanted_request *request, hf_span method) {
    if (!sim_is_token(method) || method.size > 31 || sim_is_named(method, "CONNECT") ||
        (sim_is_named(method, "HEAD") && !sim_equal(method, hf_string("HEAD")))) {
        return HF_BAD_METHOD;
    }
    request->method = method;
    return HF_OK;
}

static bool is_authority(hf_span value) {
    bool valid = sim_is_visible(value);
    for (size_t index = 0; valid && index < value.size; index++) {
        valid = isalnum((uint8_t)value.bytes[index]) || strchr("%-.:[]_~", value.bytes[index]);
    }
    return valid;
}

hf_status wanted_add_line(wanted_request *request, bool trailer, hf_span name, hf_span value) {
    const bool host = sim_is_named(name, "Host");
    value = texts_trimmed(value);
    if (!sim_is_token(name)) {
        return HF_BAD_FIELD_NAME;
    }
    if (sim_is_named(name, "Content-Length") || sim_is_named(name, "Transfer-Encoding") ||
        sim_is_named(name, "Proxy-Authorization") || (host && trailer)) {
        return HF_RESERVED_FIELD;
    }
    if (host ? !is_authority(value) : sim_has_control(value)) {
        return HF_BAD_FIELD_VALUE;
    }
    const bool replaces = host || sim_is_named(name, "Authorization");
    hf_span *const lines = trailer ? &request->trailers : &request->fields;
    line each;
    for (hf_span rest = *lines; take_line(&rest, &each);) {
        if (!replaces || !sim_is_named(each.name, host ? "Host" : "Authorization")) {
            texts_put(each.whole);
        }
    }
    put_line(name, value);
    *lines = texts_finish();
    return HF_OK;
}

hf_status wanted_set_basic(wanted_request *request, hf_span user, hf_span password) {
    texts_put(user);
    texts_put_string(":");
    texts_put(password);
    const hf_span pair = texts_finish();
    if (sim_has_control(pair) || has_byte(pair, '\t') || has_byte(user, ':')) {
        return HF_BAD_CREDENTIALS;
    }
    put_basic(pair);
    return wanted_add_line(request, false, hf_string("Authorization"), texts_finish());
}

hf_status wanted_set_bearer(wanted_request *request, hf_span token) {
    if (sim_has_control(token) || has_byte(token, '\t') || texts_trimmed(token).size == 0) {
        return HF_BAD_CREDENTIALS;
    }
    texts_put_string("Bearer ");
    texts_put(token);
    return wanted_add_line(request, false, hf_string("Authorization"), texts_finish());
}

static hf_unfollowed read_location(const hf_section *head, hf_span *location) {
    size_t count = 0;
    bool agreed = true;
    for (size_t index = 0; index < head->field_count; index++) {
        const hf_field *const field = &head->fields[index];
        const hf_span value = {head->bytes + field->value.offset, field->value.length};
        if (sim_is_named((hf_span){head->bytes + field->name.offset, field->name.length},
                         "Location")) {
            *location = count++ == 0 ? value : *location;
            agreed = agreed && sim_equal(value, *location);
        }
    }
    if (location->size == 0) {
        return HF_UNFOLLOWED_NO_LOCATION;
    }
    return agreed ? HF_UNFOLLOWED_NONE : HF_UNFOLLOWED_CONFLICTING_LOCATIONS;
}

static bool is_listed(hf_span name, const char *list) {
    return texts_lists(hf_string(list), texts_string(name));
}

static void keep_fields(wanted_request *request, bool keeps_body, bool keeps_origin) {
    static const char about_body[] =
        "Content-Digest,Content-Disposition,Content-Encoding,Content-Language,Content-Location,"
        "Content-MD5,Content-Range,Content-Type,Digest,Expect,Last-Modified,Repr-Digest,Trailer";
    static const char may_leave[] = "Accept,Accept-Encoding,Accept-Language,Content-Encoding,"
                                    "Content-Language,Content-Type,If-Range,Range,User-Agent";
    line each;
    for (hf_span rest = request->fields; take_line(&rest, &each);) {
        if ((keeps_body || !is_listed(each.name, about_body)) &&
            (keeps_origin || is_listed(each.name, may_leave))) {
            texts_put(each.whole);
        }
    }
    if (keeps_origin && !has_field(request, "Authorization")) {
        put_credentials("Authorization: ", &request->url);
    }
    request->fields = texts_finish();
    request->trailers.size = keeps_body && keeps_origin ? request->trailers.size : 0;
}

hf_unfollowed wanted_follow(wanted_request *request, const hf_reply *reply,
                            const hf_call_options *options) {
    hf_span location = {0};
    const hf_unfollowed unfollowed = read_location(&reply->head, &location);
    const bool keeps_body =
        reply->status >= 307 || (reply->status != 303 && !is_method(request, "POST"));
    hf_url url;
    if (reply->redirects >= options->max_redirects) {
        return HF_UNFOLLOWED_LIMIT;
    }
    if (unfollowed != HF_UNFOLLOWED_NONE) {
        return unfollowed;
    }
    if (urls_read(location, &request->url, &url) != HF_OK) {
        return HF_UNFOLLOWED_BAD_LOCATION;
    }
    if (url.endpoint.secure < request->url.endpoint.secure && !options->allow_downgrade) {
        return HF_UNFOLLOWED_DOWNGRADE;
    }
    if (keeps_body && !wanted_is_replayable(request)) {
        return HF_UNFOLLOWED_BODY_NOT_REPLAYABLE;
    }
    keep_fields(request, keeps_body, urls_share_origin(&request->url, &url));
    request->method = keeps_body || is_method(request, "HEAD") ? request->method : hf_string("GET");
    request->has_body = request->has_body && keeps_body;
    request->url = url;
    return HF_UNFOLLOWED_NONE;
}

bool wanted_is_idempotent(const wanted_request *request) {
    const bool safe = is_method(request, "GET") || is_method(request, "HEAD") ||
                      is_method(request, "OPTIONS") || is_method(request, "TRACE");
    return safe || is_method(request, "PUT") || is_method(request, "DELETE");
}

bool wanted_is_replayable(const wanted_request *request) {
    return !request->has_body || request->kind == HF_BODY_MEMORY || request->kind == HF_BODY_FILE;
}

bool wanted_is_chunked(const wanted_request *request) {
    return request->trailers.size > 0 || (request->has_body && request->length == HF_NO_LENGTH);
}

hf_asked wanted_asked(const wanted_request *request) {
    hf_asked asked = {.upgrade = has_field(request, "Upgrade")};
    line each;
    for (hf_span rest = request->fields; !asked.close && take_line(&rest, &each);) {
        asked.close = sim_is_named(each.name, "Connection") && texts_lists(each.value, "close");
    }
    return asked;
}

hf_span wanted_head(const wanted_request *request, const hf_url *proxy, bool compressed) {
    const hf_span method = request->method;
    texts_put(method);
    texts_put_string(proxy != NULL ? " http://" : " ");
    texts_put(proxy != NULL ? request->url.authority : (hf_span){0});
    texts_put(request->url.target);
    texts_put_string(" HTTP/1.1\r\n");
    if (!has_field(request, "Host")) {
        put_line(hf_string("Host"), request->url.authority);
    }
    put_credentials("Authorization: ", has_field(request, "Authorization") ? NULL : &request->url);
    put_credentials("Proxy-Authorization: ", proxy);
    if (compressed && !has_field(request, "Accept-Encoding")) {
        texts_put_string("Accept-Encoding: gzip, deflate\r\n");
    }
    texts_put(request->fields);
    if (wanted_is_chunked(request)) {
        texts_put_string("Transfer-Encoding: chunked\r\n");
    } else if (request->has_body || sim_is_named(method, "POST") || sim_is_named(method, "PUT") ||
               sim_is_named(method, "PATCH")) {
        texts_put_string("Content-Length: ");
        texts_put_number(request->has_body ? request->length : 0);
        texts_put_string("\r\n");
    }
    texts_put_string("\r\n");
    return texts_finish();
}

hf_span wanted_connect(const wanted_request *request, const hf_url *proxy) {
    const hf_endpoint *const endpoint = &request->url.endpoint;
    texts_put(request->url.authority);
    if (endpoint->port == (endpoint->secure ? 443 : 80)) {
        texts_put_string(endpoint->secure ? ":443" : ":80");
    }
    const hf_span authority = texts_finish();
    texts_put_string("CONNECT ");
    texts_put(authority);
    texts_put_string(" HTTP/1.1\r\n");
    put_line(hf_string("Host"), authority);
    put_credentials("Proxy-Authorization: ", proxy);
    texts_put_string("\r\n");
    return texts_finish();
}
