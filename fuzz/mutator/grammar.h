// Writes random pieces of a message. All of them keep the rules of spec/rules.md.
#ifndef FUZZ_MUTATOR_GRAMMAR_H
#define FUZZ_MUTATOR_GRAMMAR_H

#include "fuzz/harness/input.h"
#include "fuzz/mutator/pen.h"

enum {
    NO_PORT = -1,
};

// What a request's line and its Host must agree on.
typedef struct {
    const char *method; // or NULL for any token
    hf_target_form form;
    const char *scheme;
    uint64_t host_seed;
    int port;
} mutator_request;

// What the parts of one message must agree on.
typedef struct {
    bool is_request;
    mutator_request request;
    unsigned status; // of a response
    bool http_1_0;
    bool lasting;          // it must let another message follow
    spec_framing declared; // by the fields: LENGTH, CHUNKED, or else what silence means
    spec_framing framing;  // given the status and the request too
    size_t body_length;    // unless chunked
} mutator_shape;

// `asked` is a byte of fuzz_settings.requests.
spec_framing grammar_framing(unsigned status, uint8_t asked, spec_framing declared);
bool grammar_is_interim(unsigned status);

uint8_t grammar_asked(mutator_pen *pen);
mutator_shape grammar_interim_shape(mutator_pen *pen, bool lasting);
// A request, or a final response to `asked`. It is lasting if that is wished and `asked` allows it.
mutator_shape grammar_final_shape(mutator_pen *pen, bool is_request, uint8_t asked, bool lasting);

void grammar_space(mutator_pen *pen); // optional whitespace
void grammar_token(mutator_pen *pen);
void grammar_start_line(mutator_pen *pen, const mutator_shape *shape);
void grammar_begin_field(mutator_pen *pen, const char *name);
void grammar_end_field(mutator_pen *pen);
void grammar_field_of(mutator_pen *pen, const char *name, const char *value);
void grammar_field(mutator_pen *pen); // one that frames nothing, so it suits trailers too
void grammar_short_fields(mutator_pen *pen, size_t count);
void grammar_connection_field(mutator_pen *pen, bool lasting);
void grammar_length_field(mutator_pen *pen, uint64_t length, bool may_repeat);
void grammar_chunked_field(mutator_pen *pen);
void grammar_required_fields(mutator_pen *pen, const mutator_shape *shape);
void grammar_size_line(mutator_pen *pen, uint64_t size);
void grammar_chunks(mutator_pen *pen); // one or more, but not the last
void grammar_body(mutator_pen *pen, const mutator_shape *shape);
void grammar_message(mutator_pen *pen, const mutator_shape *shape);

// A message of grammar_final_shape, after any interim responses or the CRLF that may come before a
// request. Returns whether it is lasting.
bool grammar_exchange(mutator_pen *pen, bool is_request, uint8_t asked, bool lasting);

// ---- requests.c ----

mutator_request grammar_request(mutator_pen *pen, hf_target_form form);
mutator_shape grammar_request_shape(mutator_pen *pen, bool lasting);
void grammar_target(mutator_pen *pen, const mutator_request *request);
void grammar_request_line(mutator_pen *pen, const mutator_shape *shape);
void grammar_host_field(mutator_pen *pen, const mutator_request *request);
void grammar_wishes(mutator_pen *pen); // perhaps for a 100, or an upgrade

#endif
