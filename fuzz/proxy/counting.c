// Bodies of gigabytes, which cost nothing: the parser skips their data, or is shown it in memory
// that nobody reads. Plain sums say what it must count.
#include "fuzz/proxy/oracles.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_EXTENSION = 48,
    MOST_LARGE_CHUNKS = 6,
    MOST_SPANS = 16,
    BODIES = 4, // for each input, as coverage cannot tell one large number from another
};

typedef struct {
    fuzz_trial *trial;
    hf_parser parser;
    hf_field field;
    size_t pending; // bytes at the start of the vast region that the parser has yet to see
    size_t pending_gaps;
    uint64_t sent;
    uint64_t body_sent;
    uint64_t body_read;
} stream;

// Few powers, so that few pages of the vast region are ever touched.
static uint64_t near_edge(fuzz_trial *trial) {
    static const unsigned powers[] = {8, 16, 31, 32};
    return (UINT64_C(1) << FUZZ_CHOOSE_FROM(trial, powers)) + fuzz_choose(trial, 5) - 2;
}

static uint64_t smaller(uint64_t left, uint64_t right) {
    return left < right ? left : right;
}

static void flush(stream *run) {
    // No stream here has more chunks, so the rest of a vast array need not be there.
    static hf_span spans[MOST_SPANS];
    const size_t capacity = fuzz_one_in(run->trial, 2) ? FUZZ_VAST_SIZE : 2;
    // Joining a second run of data to the first would move it all.
    const bool in_place = run->pending_gaps == 0 && fuzz_one_in(run->trial, 2);
    uint8_t *next = fuzz_vast_region();
    const char *data_end = NULL;
    for (hf_event event = HF_EVENT_BODY; event != HF_EVENT_NEED_MORE && event < HF_EVENT_END;) {
        hf_result result;
        event = in_place ? hf_parse_in_place(&run->parser, next, run->pending, spans, &result)
                         : hf_parse(&run->parser, next, run->pending, spans, capacity, &result);
        fuzz_require(result.consumed <= run->pending &&
                         (result.consumed > 0 || event != HF_EVENT_BODY),
                     "counts: a call consumes too much, or nothing");
        for (size_t index = 0; index < result.span_count; index++) {
            fuzz_require(spans[index].bytes != data_end, "counts: one run of data comes in pieces");
            data_end = spans[index].bytes + spans[index].size;
            run->body_read += spans[index].size;
        }
        next += result.consumed;
        run->pending -= result.consumed;
    }
    fuzz_require(run->body_read == run->body_sent &&
                     (run->pending == 0 || run->parser.refusal.rule != HF_RULE_NONE),
                 "counts: the body that is read is not the body that was sent");
    run->pending = 0;
    run->pending_gaps = 0;
}

static void send_text(stream *run, const char *text) {
    const size_t size = strlen(text);
    memcpy(fuzz_vast_region() + run->pending, text, size);
    run->pending += size;
    run->sent += size;
}

static void send_number(stream *run, uint64_t number, bool hexadecimal) {
    char digits[sizeof "18446744073709551615"];
    snprintf(digits, sizeof digits, hexadecimal ? "%" PRIx64 : "%" PRIu64, number);
    send_text(run, digits);
}

static bool leave_gap(stream *run, uint64_t size) {
    if (run->pending + size > 2 * FUZZ_VAST_SIZE) {
        return false;
    }
    run->pending_gaps += run->body_sent > run->body_read && size > LONGEST_EXTENSION;
    run->pending += (size_t)size;
    return true;
}

static void send_data(stream *run, uint64_t size, bool until_close) {
    for (size_t parts = fuzz_choose(run->trial, 3); size > 0; parts -= parts > 0) {
        const uint64_t part = parts > 0 ? smaller(size, near_edge(run->trial)) : size;
        if (fuzz_one_in(run->trial, 3) || !leave_gap(run, part)) {
            flush(run);
            fuzz_require(hf_opaque_bytes(&run->parser) == (until_close ? HF_NO_LENGTH : size),
                         "counts: hf_opaque_bytes is not what is left");
            hf_skip(&run->parser, part);
            run->body_read += part;
        }
        run->sent += part;
        run->body_sent += part;
        size -= part;
    }
}

static void require_refusal(stream *run, hf_rule rule, uint64_t offset) {
    fuzz_require(run->parser.refusal.rule == rule && run->parser.refusal.offset == offset,
                 "counts: a refusal is missing, or has the wrong rule or offset");
}

static void require_stray_byte_refused(stream *run, hf_rule rule) {
    send_text(run, "?");
    flush(run);
    require_refusal(run, rule, run->sent - 1);
}

static void require_end(stream *run) {
    flush(run);
    hf_expect(&run->parser, HF_REQUEST_PLAIN);
    require_stray_byte_refused(run, HF_RULE_STATUS_PREFIX);
}

static uint64_t any_length(fuzz_trial *trial) {
    return fuzz_one_in(trial, 4) ? INT64_MAX - near_edge(trial)
                                 : near_edge(trial) + near_edge(trial);
}

static void send_counted(stream *run) {
    const uint64_t length = any_length(run->trial);
    send_text(run, "HTTP/1.1 200\r\nContent-Length: ");
    send_number(run, length, false);
    send_text(run, "\r\n\r\n");
    send_data(run, length, false);
    require_end(run);
}

static void send_until_close(stream *run) {
    send_text(run, "HTTP/1.1 200\r\n\r\n");
    send_data(run, any_length(run->trial), true);
    flush(run);
    hf_expect(&run->parser, HF_REQUEST_PLAIN);
    require_refusal(run, HF_RULE_CALLER_MISUSE, run->sent);
}

// Returns false once the line has been refused, as it must be if it passes the allowance.
static bool send_chunk(stream *run, uint64_t size, size_t overhead, uint64_t *allowance) {
    send_number(run, size, true);
    const uint64_t digits_end = run->sent;
    const char *const first = overhead > 1 ? ";" : " ";
    for (size_t index = 0; index < overhead; index++) {
        send_text(run, index == 0 ? first : "a");
    }
    send_text(run, "\r\n");
    if (size > INT32_MAX || overhead > *allowance) {
        // Even if the whole chunk has arrived.
        if (leave_gap(run, size)) {
            send_text(run, "\r\n0\r\n\r\n");
        }
        flush(run);
        require_refusal(
            run, size > INT32_MAX ? HF_RULE_CHUNK_SIZE_TOO_LARGE : HF_RULE_CHUNK_OVERHEAD_TOO_LARGE,
            size > INT32_MAX ? digits_end - 1 : digits_end + *allowance);
        return false;
    }
    send_data(run, size, false);
    send_text(run, "\r\n");
    *allowance += size - overhead;
    return true;
}

// Takes the allowance just past an edge, where a narrow count of it would be close to 0.
static void send_chunked(stream *run, uint64_t allowance) {
    fuzz_trial *const trial = run->trial;
    const uint64_t goal = near_edge(trial) * (1 + fuzz_choose(trial, 2));
    send_text(run, "HTTP/1.1 200\r\nTransfer-Encoding: chunked\r\n\r\n");
    for (size_t count = 0; count < MOST_LARGE_CHUNKS && allowance < goal; count++) {
        const uint64_t largest = fuzz_one_in(trial, 8) ? near_edge(trial) : INT32_MAX;
        const size_t overhead = fuzz_one_in(trial, 4) ? fuzz_choose(trial, LONGEST_EXTENSION) : 0;
        if (!send_chunk(run, smaller(goal - allowance, largest), overhead, &allowance)) {
            return;
        }
    }
    for (size_t count = fuzz_choose(trial, 4); count > 0; count--) {
        if (!send_chunk(run, 1 + fuzz_choose(trial, 3), fuzz_choose(trial, LONGEST_EXTENSION),
                        &allowance)) {
            return;
        }
    }
    if (fuzz_one_in(trial, 3)) {
        require_stray_byte_refused(run, HF_RULE_CHUNK_SIZE_SYNTAX);
        return;
    }
    send_text(run, "0\r\n\r\n");
    require_end(run);
}

static void check_one_body(fuzz_trial *trial) {
    const uint64_t allowance = fuzz_one_in(trial, 3) ? smaller(near_edge(trial), UINT32_MAX)
                                                     : 1 + fuzz_choose(trial, LONGEST_EXTENSION);
    stream run = {.trial = trial};
    hf_parser_init(&run.parser, &run.field, 1,
                   &(hf_limits){.chunk_overhead_bytes = (uint32_t)allowance});
    switch (fuzz_choose(trial, 6)) {
    case 0:
        send_counted(&run);
        break;
    case 1:
        send_until_close(&run);
        break;
    default:
        send_chunked(&run, allowance);
        break;
    }
}

void fuzz_check_counting(fuzz_trial *trial) {
    for (size_t count = 0; count < BODIES; count++) {
        check_one_body(trial);
    }
}
