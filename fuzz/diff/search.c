#include "fuzz/diff/search.h"

#include "fuzz/harness/report.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_STREAM = 1 << 17, // twice our head limit: we refuse nearly all that is longer
};

spec_input diff_input_of(const diff_stream *stream) {
    return (spec_input){
        .bytes = stream->bytes.data,
        .length = stream->bytes.length,
        .limits = spec_default_limits,
        .requests = stream->requests,
        .request_count = FUZZ_REQUEST_COUNT,
        .direction = stream->direction,
    };
}

// Puts a plain GET in place of each request that the parser cannot be told of.
static void load(diff_stream *stream, const spec_input *input, const bool *lacks) {
    stream->direction = input->direction;
    stream->bytes.length = 0;
    spec_bytes_append(&stream->bytes, input->bytes, input->length);
    for (size_t index = 0; index < FUZZ_REQUEST_COUNT; index++) {
        const spec_request request = spec_input_request(input, index);
        const bool unable = (request.method == SPEC_METHOD_HEAD && lacks[DIFF_NO_HEAD]) ||
                            (request.method == SPEC_METHOD_CONNECT && lacks[DIFF_NO_CONNECT]) ||
                            (request.upgrade && lacks[DIFF_NO_UPGRADE]);
        stream->requests[index] = unable ? (spec_request){0} : request;
    }
}

static bool is_within_reach(const diff_trial *trial, const bool *lacks) {
    const spec_bytes *const bytes = &trial->stream.bytes;
    if (trial->stream.direction == SPEC_REQUESTS && lacks[DIFF_NO_CONNECT] &&
        memmem(bytes->data, bytes->length, "CONNECT", strlen("CONNECT")) != NULL) {
        return false;
    }
    for (size_t index = 0; index < trial->ours.count; index++) {
        const spec_message *const ours = &trial->ours.messages[index];
        if (lacks[DIFF_NO_UPGRADE] && (ours->status == 101 || ours->asked.upgrade)) {
            return false;
        }
        if (lacks[DIFF_NO_INTERIM] && ours->status / 100 == 1 && ours->status != 101) {
            return false;
        }
    }
    return true;
}

// Fills the rest of the trial from its stream. False if the parser is not to be given that.
static bool attempt(diff_search *search) {
    static const fuzz_plan one_piece;
    diff_trial *const trial = &search->trial;
    diff_child *const child = &search->child;
    const spec_input input = diff_input_of(&trial->stream);
    if (input.length == 0 || input.length > LONGEST_STREAM ||
        child->parser
            .lacks[input.direction == SPEC_REQUESTS ? DIFF_NO_REQUESTS : DIFF_NO_RESPONSES]) {
        return false;
    }
    fuzz_drive_or_fail(&input, &one_piece, &trial->ours);
    if (!is_within_reach(trial, child->parser.lacks)) {
        return false;
    }
    const char *const failure = diff_child_read(child, &input, &trial->theirs);
    trial->detail.length = 0;
    if (failure != NULL) {
        spec_transcript_clear(&trial->theirs);
        spec_bytes_append(&trial->detail, child->detail.data, child->detail.length);
        trial->class = diff_class_of(input.direction, failure, NULL, 0);
    } else {
        trial->class =
            diff_judge(&input, &trial->ours, &trial->theirs, diff_unreported(&child->parser));
    }
    return true;
}

static void adopt(diff_search *search, diff_finding *finding) {
    const diff_trial old = finding->witness;
    finding->witness = search->trial;
    search->trial = old;
}

static void record(diff_search *search) {
    size_t index = 0;
    while (index < search->count &&
           strcmp(search->findings[index].witness.class.name, search->trial.class.name) != 0) {
        index++;
    }
    search->count += index == search->count;
    search->findings =
        spec_grow(search->findings, &search->capacity, search->count, sizeof *search->findings);
    diff_finding *const finding = &search->findings[index];
    if (finding->inputs++ == 0 ||
        search->trial.stream.bytes.length < finding->witness.stream.bytes.length) {
        adopt(search, finding);
    }
}

// Tries the witness without `size` bytes at `start`, and with only GET requests if `plain`.
static bool try_simpler(diff_search *search, diff_finding *finding, size_t start, size_t size,
                        bool plain) {
    spec_input input = diff_input_of(&finding->witness.stream);
    input.request_count = plain ? 0 : input.request_count;
    load(&search->trial.stream, &input, search->child.parser.lacks);
    spec_bytes *const bytes = &search->trial.stream.bytes;
    bytes->length -= size;
    memmove(bytes->data + start, bytes->data + start + size, bytes->length - start);
    const bool same =
        attempt(search) && strcmp(search->trial.class.name, finding->witness.class.name) == 0;
    if (same) {
        adopt(search, finding);
    }
    return same;
}

// Cuts out pieces of `size` bytes, or lines if that is 0.
static void cut_pieces(diff_search *search, diff_finding *finding, size_t size, double deadline) {
    const spec_bytes *const bytes = &finding->witness.stream.bytes;
    for (size_t start = 0; start < bytes->length && diff_seconds() < deadline;) {
        const size_t left = bytes->length - start;
        const uint8_t *const lf = size == 0 ? memchr(bytes->data + start, '\n', left) : NULL;
        size_t piece = size > 0 && size < left ? size : left;
        piece = lf != NULL ? (size_t)(lf - bytes->data) + 1 - start : piece;
        start += try_simpler(search, finding, start, piece, false) ? 0 : piece;
    }
}

static void shrink(diff_search *search, diff_finding *finding) {
    const spec_bytes *const bytes = &finding->witness.stream.bytes;
    const double deadline = diff_seconds() + search->child.timeout;
    for (size_t before = SIZE_MAX; bytes->length < before;) {
        before = bytes->length;
        cut_pieces(search, finding, 0, deadline);
        for (size_t size = before / 2; size > 0; size /= 2) {
            cut_pieces(search, finding, size, deadline);
        }
    }
    if (diff_seconds() < deadline) {
        try_simpler(search, finding, 0, 0, true);
    }
}

static ptrdiff_t rank(const diff_finding *finding) {
    const diff_cause *const cause = finding->witness.class.cause;
    const diff_stance stance = cause->stances[finding->witness.stream.direction];
    return (ptrdiff_t)!cause->by_default << 20 | (ptrdiff_t)stance << 16 | (cause - diff_causes);
}

static int by_seriousness(const void *left, const void *right) {
    const diff_finding *const first = left;
    const diff_finding *const second = right;
    return rank(first) != rank(second)
               ? (int)(rank(first) - rank(second))
               : strcmp(first->witness.class.name, second->witness.class.name);
}

void diff_search_run(diff_search *search, diff_inputs *inputs) {
    const double start = diff_seconds();
    while (search->inputs < search->most_inputs && diff_seconds() - start < search->most_seconds) {
        fuzz_input input;
        diff_inputs_next(inputs);
        fuzz_input_decode(inputs->data, inputs->size, &input);
        load(&search->trial.stream, &input.stream, search->child.parser.lacks);
        if (!attempt(search)) {
            continue;
        }
        const diff_class *const class = &search->trial.class;
        search->inputs++;
        search->agreed += class->message;
        if (class->cause != NULL && (class->cause->by_default || search->all)) {
            record(search);
        }
    }
    search->seconds = diff_seconds() - start;
    for (size_t index = 0; index < search->count; index++) {
        shrink(search, &search->findings[index]);
    }
    if (search->count > 0) {
        qsort(search->findings, search->count, sizeof *search->findings, by_seriousness);
    }
}

static void free_trial(diff_trial *trial) {
    spec_bytes_free(&trial->stream.bytes);
    spec_transcript_free(&trial->ours);
    spec_transcript_free(&trial->theirs);
    spec_bytes_free(&trial->detail);
}

void diff_search_free(diff_search *search) {
    for (size_t index = 0; index < search->count; index++) {
        free_trial(&search->findings[index].witness);
    }
    free(search->findings);
    free_trial(&search->trial);
    diff_child_free(&search->child);
}
