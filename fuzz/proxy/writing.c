// The writer under any calls. Most are plausible, since the first refusal ends all output.
#include "fuzz/harness/report.h"
#include "fuzz/proxy/oracles.h"
#include "fuzz/proxy/receiver.h"
#include "fuzz/proxy/sender.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_CALLS = 24,
    MOST_ADDED = 3,
    MOST_TEXTS = 2 * 3 + 2 * MOST_ADDED, // in one call
    RARELY = 16,
};

typedef enum {
    CALL_HEAD,
    CALL_BODY,
    CALL_END,
    CALL_EXPECT,
    CALL_COUNT,
} call;

// Kept between inputs, so that they stop allocating.
static fuzz_receiver receiver;
static fuzz_sender sender;
static spec_transcript modelled;
static hf_field_mark marks[FUZZ_ARRAY_BOUND];
static hf_new_field added[FUZZ_ARRAY_BOUND];
static spec_bytes long_bytes;
static char *texts[MOST_TEXTS];

typedef struct {
    fuzz_trial *trial;
    const hf_section *section; // the input's first head, if it has one
    size_t texts_used;
    call due;
    hf_framing framing;
    uint64_t length_left;
} caller;

static bool writes_requests(const fuzz_trial *trial) {
    return trial->input.stream.direction == SPEC_REQUESTS;
}

static hf_span any_slice(fuzz_trial *trial, size_t longest) {
    const spec_input *const stream = &trial->input.stream;
    const size_t start = fuzz_choose(trial, stream->length + 1);
    const size_t left = stream->length - start;
    const size_t size = fuzz_choose(trial, (left < longest ? left : longest) + 1);
    return (hf_span){size > 0 ? (const char *)stream->bytes + start : NULL, size};
}

// A long run of one byte, most often with something else in it: anywhere, or close to its end.
static hf_span long_text(fuzz_trial *trial, hf_span inserted) {
    spec_bytes *const text = &long_bytes;
    const size_t length = fuzz_choose_long(trial);
    text->length = length + inserted.size;
    text->data = spec_grow(text->data, &text->capacity, text->length, 1);
    memset(text->data, fuzz_one_in(trial, 8) ? ' ' : 'a', text->length);
    if (inserted.size > 0 && !fuzz_one_in(trial, 4)) {
        const size_t offset = length - fuzz_choose(trial, fuzz_one_in(trial, 2) ? 4 : length + 1);
        memcpy(text->data + offset, inserted.bytes, inserted.size);
    }
    return (hf_span){(const char *)text->data, text->length};
}

static hf_span choose_text(fuzz_trial *trial, const char *usual) {
    static const char *const odd[] = {
        "",
        " a\t",
        "a: b",
        "a\r\nb: c",
        "a\r\n\r\n",
        "a\r\nb",
        "\r\n",
        "Content-Length",
        "TRANSFER-ENCODING",
        "close",
        "Connection",
        "Transfer-Encoding-X",
        "a\rb",
        "a\nb",
        "a:",
        "Transfer-Encodin",
        "Content-Lengths",
    };
    static const char *const odd_in_requests[] = {
        "Host",    "hOST",         "Hosts",      " ",
        "a b",     "a /",          "/ HTTP/1.1", "/ HTTP/1.0\r\n\r\nGET /",
        "\r\nGET", "a\r\nHost: b", " a ",
    };
    if (writes_requests(trial) && fuzz_one_in(trial, 2 * (size_t)RARELY)) {
        return fuzz_span_of_text(FUZZ_CHOOSE_FROM(trial, odd_in_requests));
    }
    if (fuzz_one_in(trial, RARELY)) {
        return long_text(trial, fuzz_one_in(trial, 4)
                                    ? any_slice(trial, 2)
                                    : fuzz_span_of_text(FUZZ_CHOOSE_FROM(trial, odd)));
    }
    if (fuzz_one_in(trial, RARELY)) {
        return any_slice(trial, 40);
    }
    return fuzz_span_of_text(fuzz_one_in(trial, RARELY) ? FUZZ_CHOOSE_FROM(trial, odd) : usual);
}

// In an allocation of its exact size, so that a read past either end is seen.
static hf_span exact_copy(caller *run, hf_span text) {
    if (text.size == 0) {
        return text;
    }
    char **const copy = &texts[run->texts_used++ % MOST_TEXTS];
    free(*copy);
    *copy = fuzz_allocate(text.size);
    return (hf_span){memcpy(*copy, text.bytes, text.size), text.size};
}

static hf_span any_text(caller *run, const char *usual) {
    return exact_copy(run, choose_text(run->trial, usual));
}

static hf_lines any_lines(caller *run) {
    fuzz_trial *const trial = run->trial;
    const size_t plain = fuzz_one_in(trial, 256) ? fuzz_choose_long(trial) : 0;
    hf_lines lines = {.added_count = plain + fuzz_choose(trial, MOST_ADDED + 1)};
    lines.added = lines.added_count > 0 ? added : NULL;
    for (size_t index = 0; index < lines.added_count; index++) {
        added[index].name = index < plain ? (hf_span){"a", 1} : any_text(run, "Upgrade");
        added[index].value = index < plain ? (hf_span){NULL, 0} : any_text(run, "x");
    }
    lines.section = fuzz_one_in(trial, 2) ? run->section : NULL;
    lines.marks = fuzz_one_in(trial, 2) ? marks : NULL;
    for (size_t index = 0; lines.section != NULL && index < lines.section->field_count; index++) {
        marks[index].drop = fuzz_one_in(trial, 2);
    }
    return lines;
}

// Around a power of two.
static uint64_t any_large_number(fuzz_trial *trial) {
    const uint64_t power = UINT64_C(2) << fuzz_choose(trial, 64);
    return power + fuzz_choose(trial, 3) - 1;
}

static hf_framing plausible_framing(fuzz_trial *trial, unsigned status) {
    static const hf_framing with_body[] = {HF_FRAMING_LENGTH, HF_FRAMING_CHUNKED, HF_FRAMING_CLOSE};
    const spec_method method = spec_input_request(&trial->input.stream, sender.answered).method;
    if (status == 101 || (method == SPEC_METHOD_CONNECT && status / 100 == 2)) {
        return HF_FRAMING_SWITCHED;
    }
    return status < 200 || status == 204 || status == 304 || method == SPEC_METHOD_HEAD
               ? HF_FRAMING_NONE
               : FUZZ_CHOOSE_FROM(trial, with_body);
}

static unsigned any_version(fuzz_trial *trial) {
    if (!fuzz_one_in(trial, RARELY)) {
        return 1;
    }
    return fuzz_one_in(trial, 2) ? 0 : (unsigned)any_large_number(trial);
}

static hf_framing any_framing(fuzz_trial *trial) {
    return (hf_framing)fuzz_choose(trial, HF_FRAMING_SWITCHED + 2);
}

static uint64_t any_length(fuzz_trial *trial) {
    const uint64_t length =
        fuzz_one_in(trial, 4) ? any_large_number(trial) : fuzz_choose(trial, 24);
    return fuzz_one_in(trial, RARELY) ? HF_NO_LENGTH : length;
}

static void start_body(caller *run, hf_framing framing, uint64_t length) {
    run->framing = framing;
    run->length_left = length;
    run->due = framing == HF_FRAMING_NONE ? CALL_END : CALL_BODY;
}

// A line and a Host that mostly suit each other, or else the input's own.
static void choose_line(caller *run, hf_new_request *request) {
    static const char *const lines[][3] = {
        {"GET", "/", "a"},
        {"POST", "/a?b", "[::1]:8"},
        {"GET", "/", ""},
        {"OPTIONS", "*", "a"},
        {"CONNECT", "a:1", ""},
        {"CONNECT", "a:1", "b"},
        {"GET", "http://a", ""},
        {"GET", "http://a?b", "A:80"},
        {"PUT", "https://a:443/b?c", ""},
        {"GET", "a://[::1]//b", "b"},
        {"OPTIONS", "http://a:1", ""},
        {"OPTIONS", "http://a?", ""},
        {"OPTIONS", "http://a/", ""},
        {"options", "http://a", ""},
        {"GET", "http://[::1", ""},
        {"GET", "http://a/\r\nb", ""},
    };
    fuzz_trial *const trial = run->trial;
    const char *const *const line = FUZZ_CHOOSE_FROM(trial, lines);
    request->method = any_text(run, line[0]);
    request->target = any_text(run, line[1]);
    request->authority = any_text(run, line[2]);
    if (run->section != NULL && fuzz_one_in(trial, 2)) {
        request->method = exact_copy(run, fuzz_span_of(run->section, receiver.request.method));
        request->target = exact_copy(run, fuzz_span_of(run->section, receiver.request.target));
        request->authority =
            fuzz_one_in(trial, 3)
                ? (hf_span){NULL, 0}
                : exact_copy(run, fuzz_span_of(run->section, receiver.request.authority));
    }
}

static void call_request(caller *run) {
    fuzz_trial *const trial = run->trial;
    hf_new_request request = {.minor_version = any_version(trial)};
    choose_line(run, &request);
    request.to_origin_form = fuzz_one_in(trial, 2);
    request.lines = any_lines(run);
    request.framing = fuzz_one_in(trial, RARELY)
                          ? any_framing(trial)
                          : (hf_framing)fuzz_choose(trial, HF_FRAMING_CHUNKED + 1);
    request.content_length = any_length(trial);
    if (fuzz_send_request(&sender, &request)) {
        start_body(run, request.framing, request.content_length);
    }
}

static void call_head(caller *run) {
    static const unsigned statuses[] = {200, 200, 200, 404, 999, 100, 101, 199, 204, 304};
    fuzz_trial *const trial = run->trial;
    hf_head head = {.status = FUZZ_CHOOSE_FROM(trial, statuses)};
    head.minor_version = any_version(trial);
    if (fuzz_one_in(trial, RARELY)) {
        head.status = (unsigned)any_large_number(trial);
    }
    head.reason = any_text(run, "OK");
    head.lines = any_lines(run);
    head.framing =
        fuzz_one_in(trial, RARELY) ? any_framing(trial) : plausible_framing(trial, head.status);
    head.content_length = any_length(trial);
    if (fuzz_send_head(&sender, &head)) {
        start_body(run, head.framing, head.content_length);
        run->due = head.status < 200 ? CALL_HEAD : run->due;
    }
}

// More data than can be sent here, so a copy of the writer accounts for it.
static void check_large_body(const caller *run) {
    const bool chunked = run->framing == HF_FRAMING_CHUNKED;
    uint64_t room = fuzz_sender_room(&sender);
    hf_writer copy = sender.writer;
    while (copy.checker.refusal.rule == HF_RULE_NONE && !fuzz_one_in(run->trial, 4)) {
        const size_t size = (size_t)(fuzz_one_in(run->trial, 4) ? room + fuzz_choose(run->trial, 2)
                                                                : any_large_number(run->trial));
        hf_wrapping wrapping;
        const bool written = hf_write_body(&copy, size, &wrapping) == HF_WRITTEN;
        char line[sizeof "ffffffffffffffff\r\n"] = "";
        if (chunked && written && size > 0) {
            snprintf(line, sizeof line, "%zx\r\n", size);
        }
        fuzz_require(written == (size <= room), "writer: it misjudges what the framing holds");
        fuzz_require(written || !chunked || room < INT32_MAX ||
                         copy.checker.refusal.rule == HF_RULE_CHUNK_SIZE_TOO_LARGE,
                     "cause: a chunk that is too large is refused as something else");
        fuzz_require(wrapping.before_size == strlen(line) &&
                         memcmp(wrapping.before, line, strlen(line)) == 0,
                     "writer: a size line is wrong");
        room -= run->framing == HF_FRAMING_LENGTH ? size : 0;
    }
}

static void call_body(caller *run) {
    check_large_body(run);
    const bool counted = run->framing == HF_FRAMING_LENGTH;
    const bool careful = counted && run->length_left < 40 && !fuzz_one_in(run->trial, RARELY);
    const size_t longest = fuzz_one_in(run->trial, 8) ? SIZE_MAX : 40;
    const hf_span data = any_slice(run->trial, careful ? (size_t)run->length_left : longest);
    if (fuzz_send_body(&sender, data)) {
        run->length_left -= data.size;
        const bool done = counted ? run->length_left == 0 : fuzz_one_in(run->trial, 3);
        run->due = done ? CALL_END : CALL_BODY;
    }
}

static void call_end(caller *run) {
    const hf_lines trailers = any_lines(run);
    const bool given = fuzz_one_in(run->trial, run->framing == HF_FRAMING_CHUNKED ? 2 : RARELY);
    fuzz_send_end(&sender, given ? &trailers : NULL);
    run->due = CALL_EXPECT;
}

void fuzz_check_writing(fuzz_trial *trial) {
    fuzz_receiver_start(&receiver, &trial->input.stream);
    caller run = {.trial = trial, .section = fuzz_receive(&receiver) ? &receiver.head : NULL};
    const spec_limits roomy = {UINT32_MAX, FUZZ_SENDER_FIELDS, 2, UINT32_MAX, 1, UINT32_MAX};
    fuzz_sender_start(&sender, trial, fuzz_one_in(trial, 2) ? &roomy : &trial->input.stream.limits);
    for (size_t left = fuzz_choose(trial, MOST_CALLS); left > 0; left--) {
        const bool refused = sender.writer.checker.refusal.rule != HF_RULE_NONE;
        left = refused && left > 2 ? 2 : left;
        const call next =
            refused || fuzz_one_in(trial, RARELY) ? (call)fuzz_choose(trial, CALL_COUNT) : run.due;
        if (next == CALL_HEAD && writes_requests(trial)) {
            call_request(&run);
        } else if (next == CALL_HEAD) {
            call_head(&run);
        } else if (next == CALL_BODY) {
            call_body(&run);
        } else if (next == CALL_END) {
            call_end(&run);
        } else {
            fuzz_sender_expect(&sender);
            run.due = CALL_HEAD;
        }
    }

    const spec_input written = fuzz_sender_close(&sender);
    spec_model_run(&written, &modelled);
    fuzz_note_sizes(&modelled);
    const spec_difference difference =
        spec_transcript_compare(&sender.meant, &modelled, FUZZ_SENDER_UNMEANT);
    if (difference.aspect != SPEC_SAME) {
        fuzz_fail_difference("written", difference, &written,
                             &(fuzz_account){"meant", NULL, &sender.meant},
                             &(fuzz_account){"model", NULL, &modelled});
    }
}
