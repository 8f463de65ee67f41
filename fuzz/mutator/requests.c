// The pieces that only a request has. Those that it shares with a response are in grammar.c.
#include "fuzz/mutator/grammar.h"

#include <string.h>

enum {
    HTTP_PORT = 80,
    HTTPS_PORT = 443,
};

static const char *pick_method(mutator_pen *pen, hf_target_form form) {
    // Those that mean something, their near misses, and NULL for any token.
    static const char *const methods[] = {
        "GET", "GET",  "POST",  "POST",   "HEAD",     "HEAD",    "OPTIONS", "OPTIONS", "PRI",
        "HEA", "head", "HEADS", "CONNEC", "CONNECTS", "connect", "options", NULL,      NULL,
    };
    if (form == HF_TARGET_AUTHORITY || form == HF_TARGET_ASTERISK) {
        return form == HF_TARGET_AUTHORITY ? "CONNECT" : "OPTIONS";
    }
    return PEN_PICK(pen, methods);
}

mutator_request grammar_request(mutator_pen *pen, hf_target_form form) {
    static const char *const schemes[] = {"http", "http",   "http", "https",  "https",
                                          "htt",  "httpss", "ws",   "z0+-.9A"};
    static const int ports[] = {NO_PORT, NO_PORT, NO_PORT, HTTP_PORT, HTTP_PORT, HTTPS_PORT, 0,
                                1,       81,      336,     9999,      10000,     UINT16_MAX};
    mutator_request request = {.form = form, .method = pick_method(pen, form)};
    request.scheme = PEN_PICK(pen, schemes);
    request.host_seed = pen_below(pen, UINT32_MAX);
    request.port = pen_one_in(pen, 8) ? (int)pen_below(pen, UINT16_MAX + 1) : PEN_PICK(pen, ports);
    if (form == HF_TARGET_AUTHORITY && request.port == NO_PORT) {
        request.port = HTTPS_PORT;
    }
    return request;
}

mutator_shape grammar_request_shape(mutator_pen *pen, bool lasting) {
    static const hf_target_form forms[] = {
        HF_TARGET_ORIGIN,   HF_TARGET_ORIGIN,   HF_TARGET_ORIGIN,   HF_TARGET_ABSOLUTE,
        HF_TARGET_ABSOLUTE, HF_TARGET_ABSOLUTE, HF_TARGET_ASTERISK, HF_TARGET_AUTHORITY,
    };
    hf_target_form form = PEN_PICK(pen, forms);
    form = lasting && form == HF_TARGET_AUTHORITY ? HF_TARGET_ORIGIN : form;
    mutator_shape shape = {.is_request = true, .lasting = lasting};
    shape.request = grammar_request(pen, form);
    shape.http_1_0 = pen_one_in(pen, 8);
    shape.declared = pen_one_in(pen, 2) ? SPEC_FRAMING_NONE : SPEC_FRAMING_LENGTH;
    if (form != HF_TARGET_AUTHORITY) {
        shape.declared =
            !shape.http_1_0 && pen_one_in(pen, 4) ? SPEC_FRAMING_CHUNKED : shape.declared;
        shape.framing = shape.declared;
        shape.body_length = pen_length(pen, 12);
    }
    return shape;
}

// The same seed gives the same host, though not always in the same letter case.
static void write_host(mutator_pen *pen, uint64_t host_seed) {
    const uint64_t seed = pen->seed;
    const size_t start = pen->size;
    pen->seed = host_seed;
    if (pen_one_in(pen, 4)) {
        pen_text(pen, "[");
        pen_run(pen, "0123456789abcdefAF:::.", 1 + pen_length(pen, 8));
        pen_text(pen, "]");
    } else {
        pen_run(pen, "abcdefghijklmnopqrstuvwxyzAZ0189-.._~", 1 + pen_length(pen, 12));
    }
    pen->seed = seed;
    pen_mix_case(pen, start);
}

static int usual_port(const char *scheme) {
    if (strcmp(scheme, "http") == 0) {
        return HTTP_PORT;
    }
    return strcmp(scheme, "https") == 0 ? HTTPS_PORT : NO_PORT;
}

static void write_authority(mutator_pen *pen, const mutator_request *request) {
    write_host(pen, request->host_seed);
    const int usual = usual_port(request->scheme);
    int port = request->port;
    if (request->form != HF_TARGET_AUTHORITY && (port == NO_PORT || port == usual)) {
        port = pen_one_in(pen, 2) ? usual : NO_PORT;
    }
    if (port != NO_PORT) {
        pen_text(pen, ":");
        for (int scale = 10000; scale > port && scale > 1 && pen_one_in(pen, 4); scale /= 10) {
            pen_text(pen, "0");
        }
        pen_number(pen, (uint64_t)port, 10);
    }
}

static void write_path(mutator_pen *pen, const char *first) {
    pen_run(pen, first, 1);
    pen_run(pen, pen_one_in(pen, 3) ? "!\"$%*/:?@[\\]^{|}~" : "abcxyz0/.", pen_length(pen, 10));
}

void grammar_target(mutator_pen *pen, const mutator_request *request) {
    switch (request->form) {
    case HF_TARGET_ORIGIN:
        write_path(pen, "/");
        break;
    case HF_TARGET_ABSOLUTE:
        pen_any_case(pen, request->scheme);
        pen_text(pen, "://");
        write_authority(pen, request);
        if (!pen_one_in(pen, 3)) {
            write_path(pen, "//?");
        }
        break;
    case HF_TARGET_AUTHORITY:
        write_authority(pen, request);
        break;
    case HF_TARGET_ASTERISK:
        pen_text(pen, "*");
        break;
    }
}

void grammar_request_line(mutator_pen *pen, const mutator_shape *shape) {
    if (shape->request.method != NULL) {
        pen_text(pen, shape->request.method);
    } else {
        grammar_token(pen);
    }
    pen_text(pen, " ");
    grammar_target(pen, &shape->request);
    pen_text(pen, shape->http_1_0 ? " HTTP/1.0\r\n" : " HTTP/1.1\r\n");
}

void grammar_host_field(mutator_pen *pen, const mutator_request *request) {
    grammar_begin_field(pen, "Host");
    write_authority(pen, request);
    grammar_end_field(pen);
}

void grammar_wishes(mutator_pen *pen) {
    static const char *const expectations[] = {
        "100-continue", "100-continue", "100-continu", "100-continue,", "a, 100-continue", "",
    };
    while (pen_one_in(pen, 5)) {
        grammar_field_of(pen, "Expect", PEN_PICK(pen, expectations));
    }
    if (pen_one_in(pen, 5)) {
        do {
            grammar_field_of(pen, "Upgrade", pen_one_in(pen, 3) ? "" : "websocket");
        } while (pen_one_in(pen, 3));
        grammar_field_of(pen, "Connection", pen_one_in(pen, 6) ? "upgrades" : "a, upgrade");
    }
}
