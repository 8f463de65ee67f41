// Damage that only a request can suffer: to its line, and to which host it is for.
#include "fuzz/mutator/draft.h"
#include "fuzz/mutator/grammar.h"

static void write_odd_authority(mutator_pen *pen) {
    static const char *const hosts[] = {
        "a",     "a",    "a",    "A",     "[::1]", "[::1]", "",    "[]",  "[",  "]",  "[::1", "::1",
        "[::g]", "[a]b", "a[1]", "[[1]]", "u@a",   "u:1@a", "a,a", "a a", "a/", "a?", "%61",  "a\\",
    };
    static const char *const ports[] = {
        "",       "",       "",       ":",      ":0",      ":80",  ":443", ":00080", ":000080",
        ":65535", ":65536", ":65616", ":99999", ":100000", ":+80", ":8a",  ":80:80", ":4294967376",
    };
    pen_text(pen, PEN_PICK(pen, hosts));
    pen_text(pen, PEN_PICK(pen, ports));
}

static void write_odd_target(mutator_pen *pen) {
    static const char *const starts[] = {
        "http://", "http://", "http://", "https://", "a://",  "",       "",       "",
        "://",     "1a://",   "+://",    "a_://",    "http:", "http:/", "http//", "//",
    };
    static const char *const ends[] = {"", "", "", "/", "?", "#", "/a#b", "\\"};
    static const char *const whole[] = {"*", "*", "**", "*/", "", "?", "a", "a:", "a:/", "a://"};
    switch (pen_below(pen, 4)) {
    case 0:
        pen_text(pen, PEN_PICK(pen, whole));
        break;
    case 1: {
        const mutator_request other =
            grammar_request(pen, (hf_target_form)pen_below(pen, HF_TARGET_ASTERISK + 1));
        grammar_target(pen, &other);
        break;
    }
    default:
        pen_text(pen, PEN_PICK(pen, starts));
        write_odd_authority(pen);
        pen_text(pen, PEN_PICK(pen, ends));
        break;
    }
}

// A method and a target that take no notice of each other, the fields or the body.
static bool change_target(mutator_draft *draft) {
    static const char *const methods[] = {"GET ",     "GET ",     "CONNECT ", "CONNECT ",
                                          "OPTIONS ", "connect ", "OPTION ",  "OPTIONSS "};
    mutator_pen *const pen = &draft->pen;
    const mutator_part *const line = draft_pick(draft, PART_START_LINE);
    pen_text(pen, PEN_PICK(pen, methods));
    write_odd_target(pen);
    pen_text(pen, pen_one_in(pen, 4) ? " HTTP/1.0\r\n" : " HTTP/1.1\r\n");
    return line != NULL && draft_replace(draft, line->start, line->end);
}

// What other protocols and other versions send, and their near misses.
static bool change_protocol(mutator_draft *draft) {
    static const char *const starts[] = {
        "PRI *", "PRI *", "PRI /",      "PRi *",   "PRI **",  "APRI *",      "GET /",
        "GET /", "GET /", "\x16\x03 /", "A\x16 /", "\r\nA /", "\r\n\r\nA /", "\rA /",
    };
    static const char *const versions[] = {
        " HTTP/2.0", " HTTP/2.0", " HTTP/3",   " HTTP/0.9", " HTTP/1.2", " HTTP/1.9",  " HTTP/1.10",
        " HTTP/11",  " HTTP/1.",  " HTTP/1.1", " HTTP1.1",  " http/1.1", " HTTP/1.1 ", "",
    };
    mutator_pen *const pen = &draft->pen;
    const mutator_part *const line = draft_pick(draft, PART_START_LINE);
    pen_text(pen, PEN_PICK(pen, starts));
    pen_text(pen, PEN_PICK(pen, versions));
    pen_text(pen, "\r\n");
    return line != NULL && draft_replace(draft, line->start, line->end);
}

// In place of the true one, beside it, or among the trailers.
static bool add_host_field(mutator_draft *draft) {
    mutator_pen *const pen = &draft->pen;
    const mutator_part *const line =
        draft_pick(draft, pen_one_in(pen, 2) ? PART_HOST : PARTS_HEAD_LINES | PARTS_TRAILER_LINES);
    if (line == NULL) {
        return false;
    }
    grammar_begin_field(pen, "Host");
    write_odd_authority(pen);
    grammar_end_field(pen);
    return draft_replace(draft, line->start, line->kind == PART_HOST ? line->end : line->start);
}

// A new request whose Host names the target's host, with the port of another.
static bool insert_disagreement(mutator_draft *draft) {
    mutator_pen *const pen = &draft->pen;
    const mutator_part *const next = draft_pick(draft, PART_START_LINE);
    const mutator_shape shape = {.request = grammar_request(pen, HF_TARGET_ABSOLUTE)};
    mutator_request other = grammar_request(pen, HF_TARGET_ABSOLUTE);
    other.host_seed = shape.request.host_seed;
    grammar_request_line(pen, &shape);
    grammar_host_field(pen, &other);
    pen_text(pen, "\r\n");
    return next != NULL && draft_replace(draft, next->start, next->start);
}

// A new CONNECT, before the fields and body of another request.
static bool turn_into_connect(mutator_draft *draft) {
    mutator_pen *const pen = &draft->pen;
    const mutator_part *const line = draft_pick(draft, PART_START_LINE);
    grammar_request_line(pen,
                         &(mutator_shape){.request = grammar_request(pen, HF_TARGET_AUTHORITY)});
    return line != NULL && draft_replace(draft, line->start, line->end);
}

bool mutator_misdirect(mutator_draft *draft) {
    // Repeats are weights.
    static mutator_change *const changes[] = {
        change_target,  change_target,  change_target,       change_protocol,   change_protocol,
        add_host_field, add_host_field, insert_disagreement, turn_into_connect,
    };
    return PEN_PICK(&draft->pen, changes)(draft);
}
