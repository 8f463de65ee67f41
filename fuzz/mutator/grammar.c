#include "fuzz/mutator/grammar.h"

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define TOKEN_BYTES LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789!#$%&'*+-.^_`|~"
// The high bytes are whitespace or line endings in some encodings, or once the top bit is lost.
#define QUOTABLE_BYTES "aZ09 \t(),/:;<=>?@[]{}~\x80\x85\x89\x8a\x8d\xa0\xba\xe1\xff"
#define TEXT_BYTES QUOTABLE_BYTES "\"\\"

// ---- Shapes ----

bool grammar_is_interim(unsigned status) {
    return status / 100 == 1 && status != 101;
}

spec_framing grammar_framing(unsigned status, uint8_t asked, spec_framing declared) {
    const spec_method method = (spec_method)((asked & FUZZ_REQUEST_METHOD) % 3);
    if (status == 101 || (method == SPEC_METHOD_CONNECT && status / 100 == 2)) {
        return SPEC_FRAMING_SWITCHED;
    }
    const bool bodyless =
        method == SPEC_METHOD_HEAD || status / 100 == 1 || status == 204 || status == 304;
    return bodyless ? SPEC_FRAMING_NONE : declared;
}

uint8_t grammar_asked(mutator_pen *pen) {
    const size_t method = pen_one_in(pen, 3) ? pen_below(pen, 3) : SPEC_METHOD_PLAIN;
    return (uint8_t)(method | (pen_one_in(pen, 6) ? FUZZ_REQUEST_UPGRADE : 0U));
}

static mutator_shape shape_for(mutator_pen *pen, unsigned status, uint8_t asked, bool lasting) {
    mutator_shape shape = {.status = status, .declared = SPEC_FRAMING_CLOSE};
    shape.http_1_0 = status != 101 && pen_one_in(pen, 8);
    // To declare a body where none may be forbids reuse.
    const bool silent = lasting && (status < 200 || status == 204);
    if (!silent && (status < 200 ? pen_one_in(pen, 4) : lasting || !pen_one_in(pen, 6))) {
        const bool chunked = !shape.http_1_0 && !pen_one_in(pen, 3);
        shape.declared = chunked ? SPEC_FRAMING_CHUNKED : SPEC_FRAMING_LENGTH;
    }
    shape.framing = grammar_framing(status, asked, shape.declared);
    shape.lasting = lasting && shape.framing != SPEC_FRAMING_SWITCHED;
    shape.body_length = pen_length(pen, 12);
    return shape;
}

mutator_shape grammar_interim_shape(mutator_pen *pen, bool lasting) {
    static const unsigned statuses[] = {100, 100, 102, 103, 199};
    return shape_for(pen, PEN_PICK(pen, statuses), SPEC_METHOD_PLAIN, lasting);
}

mutator_shape grammar_final_shape(mutator_pen *pen, bool is_request, uint8_t asked, bool lasting) {
    static const unsigned notable[] = {204, 204, 304, 304, 201, 205, 206, 299, 300, 407, 600, 999};
    if (is_request) {
        return grammar_request_shape(pen, lasting);
    }
    unsigned status = 200;
    if ((asked & FUZZ_REQUEST_UPGRADE) && pen_one_in(pen, 2)) {
        status = 101;
    } else if (pen_one_in(pen, 4)) {
        status = PEN_PICK(pen, notable);
    } else if (pen_one_in(pen, 6)) {
        status += (unsigned)pen_below(pen, 800);
    }
    return shape_for(pen, status, asked, lasting);
}

// ---- Words ----

void grammar_space(mutator_pen *pen) {
    if (pen_one_in(pen, 5)) {
        pen_run(pen, "  \t", 1 + pen_length(pen, 2));
    }
}

void grammar_token(mutator_pen *pen) {
    const char *const alphabet = pen_one_in(pen, 3) ? TOKEN_BYTES : LETTERS;
    pen_run(pen, alphabet, 1 + pen_length(pen, 6));
}

static void write_text(mutator_pen *pen) {
    const char *const alphabet = pen_one_in(pen, 3) ? TEXT_BYTES : LETTERS;
    pen_run(pen, alphabet, pen_length(pen, 10));
}

static void write_padded_number(mutator_pen *pen, uint64_t number, unsigned base) {
    if (pen_one_in(pen, 8)) {
        pen_repeat(pen, '0', pen_length(pen, 20));
    }
    pen_number(pen, number, base);
}

static void write_comma(mutator_pen *pen) {
    grammar_space(pen);
    pen_text(pen, ",");
    grammar_space(pen);
}

// ---- Heads ----

void grammar_start_line(mutator_pen *pen, const mutator_shape *shape) {
    if (shape->is_request) {
        grammar_request_line(pen, shape);
        return;
    }
    pen_text(pen, shape->http_1_0 ? "HTTP/1.0 " : "HTTP/1.1 ");
    pen_number(pen, shape->status, 10);
    if (!pen_one_in(pen, 4)) {
        pen_text(pen, " ");
        write_text(pen);
    }
    pen_text(pen, "\r\n");
}

static void begin_value(mutator_pen *pen) {
    pen_text(pen, pen_one_in(pen, 4) ? ":" : ": ");
    grammar_space(pen);
}

void grammar_begin_field(mutator_pen *pen, const char *name) {
    pen_any_case(pen, name);
    begin_value(pen);
}

void grammar_end_field(mutator_pen *pen) {
    grammar_space(pen);
    pen_text(pen, "\r\n");
}

void grammar_field_of(mutator_pen *pen, const char *name, const char *value) {
    grammar_begin_field(pen, name);
    pen_any_case(pen, value);
    grammar_end_field(pen);
}

void grammar_field(mutator_pen *pen) {
    // Names and values that a careless recipient takes for those that matter.
    static const char *const names[] = {
        "Upgrade",
        "Trailer",
        "Keep-Alive",
        "Proxy-Connection",
        "Content-Encoding",
        "TE",
        "Content_Length",
        "Transfer_Encoding",
        "Content-Lengths",
        "X-Content-Length",
        "Expect",
        "Expects",
        "Hosts",
        "Post",
        "X-Host",
    };
    static const char *const values[] = {"chunked", "close", "keep-alive",  "Upgrade",
                                         "0",       "5",     "100-continue"};
    if (pen_one_in(pen, 4)) {
        pen_any_case(pen, PEN_PICK(pen, names));
    } else {
        grammar_token(pen);
    }
    begin_value(pen);
    if (pen_one_in(pen, 4)) {
        pen_any_case(pen, PEN_PICK(pen, values));
    } else {
        write_text(pen);
    }
    grammar_end_field(pen);
}

void grammar_short_fields(mutator_pen *pen, size_t count) {
    const size_t value_lengths = 1 + pen_below(pen, 4);
    for (size_t index = 0; index < count; index++) {
        pen_run(pen, LETTERS, 1);
        pen_text(pen, ":");
        pen_repeat(pen, 'v', pen_below(pen, value_lengths));
        pen_text(pen, "\r\n");
    }
}

void grammar_connection_field(mutator_pen *pen, bool lasting) {
    static const char *const options[] = {
        "keep-alive", "keep-alive", "upgrade", "transfer-encoding", "", "hosts", "closed",
    };
    grammar_begin_field(pen, "Connection");
    for (bool more = true; more;) {
        if (!lasting && pen_one_in(pen, 6)) {
            write_text(pen);
        } else {
            pen_any_case(pen, !lasting && pen_one_in(pen, 4) ? "close" : PEN_PICK(pen, options));
        }
        more = pen_one_in(pen, 3);
        if (more) {
            write_comma(pen);
        }
    }
    grammar_end_field(pen);
}

void grammar_length_field(mutator_pen *pen, uint64_t length, bool may_repeat) {
    grammar_begin_field(pen, "Content-Length");
    write_padded_number(pen, length, 10);
    while (may_repeat && pen_one_in(pen, 6)) {
        write_comma(pen);
        write_padded_number(pen, length, 10);
    }
    grammar_end_field(pen);
}

void grammar_chunked_field(mutator_pen *pen) {
    grammar_begin_field(pen, "Transfer-Encoding");
    pen_any_case(pen, "chunked");
    pen_repeat(pen, ' ', pen_one_in(pen, 6) ? pen_length(pen, 3) : 0);
    pen_text(pen, "\r\n");
}

void grammar_required_fields(mutator_pen *pen, const mutator_shape *shape) {
    if (shape->is_request) {
        if (!shape->http_1_0 || pen_one_in(pen, 2)) {
            grammar_host_field(pen, &shape->request);
        }
        grammar_wishes(pen);
    }
    if (shape->lasting && shape->http_1_0) {
        grammar_field_of(pen, "Connection", "keep-alive");
    }
    if (shape->status == 101) {
        grammar_begin_field(pen, "Upgrade");
        grammar_token(pen);
        grammar_end_field(pen);
    }
    if (shape->declared == SPEC_FRAMING_CHUNKED) {
        grammar_chunked_field(pen);
    } else if (shape->declared == SPEC_FRAMING_LENGTH) {
        do {
            grammar_length_field(pen, shape->body_length, !shape->is_request);
        } while (!shape->is_request && pen_one_in(pen, 8));
    }
}

static void write_optional_fields(mutator_pen *pen, bool lasting) {
    while (pen_one_in(pen, 2)) {
        if (pen_one_in(pen, 4)) {
            grammar_connection_field(pen, lasting);
        } else {
            grammar_field(pen);
        }
    }
}

// ---- Bodies ----

static void write_data(mutator_pen *pen, size_t size) {
    // Data that looks like framing misleads a recipient that has lost count.
    pen_run(pen, pen_one_in(pen, 4) ? "\r\n\r\n01a;:" : LETTERS, size);
}

static void write_quoted(mutator_pen *pen) {
    pen_text(pen, "\"");
    pen_run(pen, QUOTABLE_BYTES, pen_length(pen, 3));
    while (pen_one_in(pen, 3)) {
        pen_text(pen, "\\");
        pen_run(pen, pen_one_in(pen, 2) ? "\"\\" : TEXT_BYTES, 1);
        pen_run(pen, QUOTABLE_BYTES, pen_below(pen, 3));
    }
    pen_text(pen, "\"");
}

static void write_extension(mutator_pen *pen) {
    pen_text(pen, ";");
    grammar_space(pen);
    grammar_token(pen);
    grammar_space(pen);
    if (pen_one_in(pen, 3)) {
        return;
    }
    pen_text(pen, "=");
    grammar_space(pen);
    if (pen_one_in(pen, 2)) {
        write_quoted(pen);
    } else {
        grammar_token(pen);
    }
    grammar_space(pen);
}

void grammar_size_line(mutator_pen *pen, uint64_t size) {
    write_padded_number(pen, size, 16);
    if (pen_one_in(pen, 2)) {
        grammar_space(pen);
        while (pen_one_in(pen, 2)) {
            write_extension(pen);
        }
    }
    pen_text(pen, "\r\n");
}

void grammar_chunks(mutator_pen *pen) {
    // Fast paths and batches need long runs of bare sizes, as real servers send.
    const bool bare = pen_one_in(pen, 2);
    const size_t count = 1 + pen_below(pen, bare && pen_one_in(pen, 4) ? 40 : 3);
    const size_t usual_size = pen_one_in(pen, 2) ? 3 : 20;
    for (size_t index = 0; index < count; index++) {
        const size_t size = 1 + pen_length(pen, usual_size);
        if (bare) {
            pen_number(pen, size, 16);
            pen_text(pen, "\r\n");
        } else {
            grammar_size_line(pen, size);
        }
        write_data(pen, size);
        pen_text(pen, "\r\n");
    }
}

void grammar_body(mutator_pen *pen, const mutator_shape *shape) {
    if (shape->framing == SPEC_FRAMING_CHUNKED) {
        if (!pen_one_in(pen, 8)) {
            grammar_chunks(pen);
        }
        grammar_size_line(pen, 0);
        write_optional_fields(pen, false);
        pen_text(pen, "\r\n");
    } else if (shape->framing != SPEC_FRAMING_NONE) {
        write_data(pen, shape->body_length);
    }
}

// ---- Messages ----

void grammar_message(mutator_pen *pen, const mutator_shape *shape) {
    grammar_start_line(pen, shape);
    write_optional_fields(pen, shape->lasting);
    grammar_required_fields(pen, shape);
    write_optional_fields(pen, shape->lasting);
    pen_text(pen, "\r\n");
    grammar_body(pen, shape);
}

bool grammar_exchange(mutator_pen *pen, bool is_request, uint8_t asked, bool lasting) {
    pen_text(pen, is_request && pen_one_in(pen, 5) ? "\r\n" : "");
    while (!is_request && pen_one_in(pen, 5)) {
        const mutator_shape interim = grammar_interim_shape(pen, lasting);
        grammar_message(pen, &interim);
    }
    const mutator_shape shape = grammar_final_shape(pen, is_request, asked, lasting);
    grammar_message(pen, &shape);
    return shape.lasting;
}
