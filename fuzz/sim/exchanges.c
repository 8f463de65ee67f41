// One request and its response: what the engine has written and read, and what should come of it.
#include "client/decide/proxy.h"
#include "fuzz/sim/audit.h"

#include <inttypes.h>

enum {
    DRAIN_BYTES = 64 * 1024,
    DRAIN_MS = 100,
    LONGEST_HOLD_MS = 10,
};

void sim_expect_response(sim_response *response, unsigned request, const hf_limits *limits) {
    response->fields = malloc(sizeof(hf_field) * limits->fields);
    SIM_REQUIRE("simulation", response->fields != NULL);
    hf_parser_init(&response->parser, response->fields, limits->fields, limits);
    hf_expect(&response->parser, request);
}

void sim_free_response(sim_response *response) {
    free(response->fields);
    free((void *)response->head.fields);
    free((void *)response->trailers.fields);
    hf_decoder_free(response->decoder);
    spec_bytes_free(&response->body);
    *response = (sim_response){0};
}

static void add_to_body(sim_response *response, hf_span bytes) {
    static char piece[1 << 16];
    response->encoded += bytes.size;
    if (response->coding == HF_CODING_NONE) {
        spec_bytes_append(&response->body, bytes.bytes, bytes.size);
    }
    if (response->coding == HF_CODING_NONE || response->coding == HF_CODING_UNSUPPORTED) {
        return;
    }
    const sim_heap saved = sim_suspend_refusals();
    if (response->decoder == NULL) {
        response->decoder = hf_decoder_new(response->coding);
    }
    for (hf_decoded decoded = HF_DECODED_SOME; decoded == HF_DECODED_SOME && !response->corrupt;) {
        size_t size = 0;
        decoded = hf_decode(response->decoder, &bytes, piece, sizeof piece, &size);
        spec_bytes_append(&response->body, piece, size);
        response->corrupt = decoded == HF_DECODED_CORRUPT;
    }
    sim_restore_refusals(saved);
}

static hf_section copy_of(hf_section section) {
    const size_t size = section.field_count * sizeof(hf_field);
    hf_field *const fields = malloc(size + section.size);
    SIM_REQUIRE("simulation", fields != NULL);
    section.fields = memcpy(fields, section.fields, size);
    section.bytes = memcpy(fields + section.field_count, section.bytes, section.size);
    return section;
}

// Returns HEAD, NEED_MORE, or the event that ended the response.
hf_event sim_parse_more(sim_response *response, const sim_socket *socket) {
    for (;;) {
        const char *const start = (const char *)socket->output.data;
        hf_span bytes;
        hf_result result;
        const hf_event event = hf_parse(&response->parser, start + response->parsed,
                                        socket->taken - response->parsed, &bytes, 1, &result);
        response->parsed += result.consumed;
        if (event == HF_EVENT_BODY) {
            add_to_body(response, bytes);
        } else if (event == HF_EVENT_HEAD) {
            response->has_head = true;
            response->response = response->parser.response;
            response->head = copy_of(result.section);
            return event;
        } else if (event != HF_EVENT_INTERIM) {
            if (event == HF_EVENT_END && result.section.field_count > 0) {
                response->trailers = copy_of(result.section);
            }
            response->event = event;
            return event;
        }
    }
}

// A 2xx is no success until the body is all sent.
static bool owes_body(const sim_call *call) {
    return !call->attempt.sent && call->wanted.status / 100 == 2 &&
           (sim_body_size(call) > 0 || sim_sends_trailers(call) ||
            (call->plan.body == SIM_BODY_STREAMED && !call->hop.dropped_body));
}

void sim_discard(sim_call *call) {
    sim_attempt *const attempt = &call->attempt;
    const hf_response *const response = &attempt->response.response;
    attempt->discarding = true;
    attempt->answered = !owes_body(call);
    attempt->discarded_at = sim.now;
    attempt->received_by_then =
        call->received > 0 ? call->state->reply.progress.body_bytes_received : 0;
    attempt->too_long_to_drain =
        !response->keep_alive ||
        (response->framing == HF_FRAMING_LENGTH &&
         response->content_length - attempt->received_by_then > DRAIN_BYTES);
}

static bool gives_up_draining(const sim_attempt *attempt) {
    return attempt->answered &&
           (attempt->too_long_to_drain ||
            attempt->response.encoded - attempt->received_by_then > DRAIN_BYTES);
}

static bool is_late_draining(const sim_call *call) {
    return call->attempt.answered && (sim.now >= sim_later(call->attempt.discarded_at, DRAIN_MS) ||
                                      sim.now >= sim_total_deadline(call));
}

static bool has_bytes_left_over(const sim_attempt *attempt) {
    return attempt->response.parsed < attempt->socket->taken;
}

static void release(sim_call *call) {
    sim_attempt *const attempt = &call->attempt;
    sim_socket *const socket = attempt->socket;
    attempt->released = true;
    if (call->stage == HF_STAGE_CONNECTED) {
        // With any other error it may have begun to write the request.
        const hf_error error = call->state->reply.error;
        sim_release(socket, true, error == HF_ERROR_CANCELLED || error == HF_ERROR_TIMEOUT_TOTAL);
    } else if (call->state->reply.stream != NULL) {
        attempt->origin->stream_count++;
        sim_free_slot(attempt->origin);
    } else {
        const bool clean = attempt->response.event == HF_EVENT_END && attempt->sent &&
                           attempt->response.response.keep_alive && !attempt->is_stale &&
                           !has_bytes_left_over(attempt) && !socket->request.asks_close &&
                           !gives_up_draining(attempt) && call->state->reply.error == HF_ERROR_NONE;
        // In these cases the engine may stop before it has parsed all that it read.
        const bool hurried = is_late_draining(call) || sim_ran_short() ||
                             (attempt->discarding && !attempt->answered) ||
                             call->state->reply.retries > call->wanted.retries;
        sim_release(socket, clean, clean && !hurried);
    }
}

void sim_catch_up_with_call(sim_call *call) {
    sim_attempt *const attempt = &call->attempt;
    const hf_call_state *const state = call->state;
    if (call->stage == HF_STAGE_CONNECTED && state->stage == HF_STAGE_EXCHANGING) {
        SIM_REQUIRE("total-deadline", sim.now < sim_total_deadline(call));
        SIM_REQUIRE("cancel", !sim_is_cancelled(call));
        call->stage = HF_STAGE_EXCHANGING;
        call->wants_fresh = false;
        call->wanted.progress.phase = HF_CALL_SENDING;
        attempt->moving = true;
        sim_expect_response(&attempt->response,
                            (strcmp(call->hop.method, "HEAD") == 0 ? HF_REQUEST_HEAD : 0U) |
                                (sim_sends_field(call, "Upgrade") ? HF_REQUEST_UPGRADE : 0U),
                            &sim.options.limits);
    }
    if (attempt->may_retry) {
        const hf_section head = attempt->response.head;
        attempt->may_retry = false;
        attempt->retries = state->chain.next != NULL || state->reply.retries > call->wanted.retries;
        if (attempt->retries || !sim_ran_short()) {
            sim_check_retry(call, attempt->retries, attempt->head_at,
                            hf_retry_after(&head, SIM_DATE));
        }
        if (attempt->retries) {
            sim_discard(call);
        }
    }
    if (attempt->socket != NULL && !attempt->released && state->stage != call->stage &&
        state->stage != HF_STAGE_WAITING) {
        release(call);
    }
}

bool sim_could_write(const sim_attempt *attempt) {
    return !attempt->sent && !attempt->write_failed && !attempt->producer_paused &&
           attempt->socket->writable;
}

// A body goes 64 KiB at a time; or after the first such piece, 1 MiB at a time from where it lies.
void sim_check_piece(const sim_call *call, size_t size) {
    const sim_request *const request = &call->attempt.socket->request;
    if (request->state == SIM_READ_BODY && call->plan.body < SIM_BODY_PRODUCED) {
        const size_t first = (size_t)64 * 1024;
        const size_t piece = call->plan.body == SIM_BODY_FILE ? first : (size_t)1024 * 1024;
        const size_t sent = request->body.length;
        const size_t end = sent < first ? first : sent + piece - (sent - first) % piece;
        SIM_REQUIRE("upload",
                    sent + size == hf_least(end, sim_body_size(call)) || sim_has_faulty_file(call));
    }
}

void sim_note_write(sim_call *call, hf_io io, size_t size) {
    sim_attempt *const attempt = &call->attempt;
    hf_progress *const progress = &call->wanted.progress;
    SIM_REQUIRE("upload", !attempt->sent && !attempt->write_failed && !attempt->noisy);
    SIM_REQUIRE("turns", ++sim_audit.writes <= SIM_TURNS);
    attempt->moving |= io != HF_IO_AGAIN;
    attempt->write_failed = io == HF_IO_FAILED;
    attempt->body_arrived = attempt->socket->request.body.length;
    progress->wire_bytes_sent += size;
    sim_audit.statistics.wire_bytes_sent += size;
    if (size > 0 && attempt->socket->request.state == SIM_READ_WHOLE) {
        attempt->sent = true;
        progress->sent_ns = sim_age(call);
        progress->phase = attempt->response.has_head ? HF_CALL_RECEIVING : HF_CALL_AWAITING;
    }
}

// A batch is what 4 ms have been bringing, less a margin for what TLS may hold.
void sim_check_batch(const sim_call *call, uint32_t batch) {
    enum {
        MARGIN = 32 * 1024,
    };
    const sim_attempt *const attempt = &call->attempt;
    const sim_response *const response = &attempt->response;
    uint64_t wanted = 0;
    if (attempt->sent && !attempt->answered && response->response.framing == HF_FRAMING_LENGTH) {
        const uint64_t received =
            attempt->discarding ? attempt->received_by_then : response->encoded;
        const uint64_t periods =
            (sim_age(call) - call->wanted.progress.head_ns) / (4 * HF_MILLISECOND) + 1;
        const uint64_t coming =
            hf_least(received / periods, response->response.content_length - received);
        wanted = coming > MARGIN ? hf_least(coming - MARGIN, (uint64_t)512 * 1024) : 0;
    }
    const uint32_t hold_ms = (uint32_t)hf_least(LONGEST_HOLD_MS, sim_stall_timeout(call));
    SIM_REQUIRE("batch", batch == wanted ||
                             (batch == 0 && sim.now >= sim_later(attempt->moved_at, hold_ms)));
}

static uint64_t buffer_limit(const sim_call *call) {
    const uint64_t given = call->plan.options.max_buffered_bytes;
    if (call->plan.streamed) {
        return UINT64_MAX;
    }
    return given != 0 ? given : UINT64_C(8) << 20;
}

uint64_t sim_decoded_limit(const sim_call *call) {
    const uint64_t given = call->plan.options.max_decoded_bytes;
    if (given != 0 || !call->plan.streamed) {
        return given != 0 ? given : buffer_limit(call);
    }
    // This one grows as the engine reads. Once it has failed, its message says how far it had got.
    static const char words[] = "inflates to more than ";
    const char *const stated =
        call->done || call->message[0] == '\0' ? NULL : strstr(call->message, words);
    const uint64_t most = (UINT64_C(64) << 20) + 100 * call->attempt.response.encoded;
    const uint64_t limit = stated != NULL ? strtoull(stated + strlen(words), NULL, 10) : most;
    SIM_REQUIRE("size-limit",
                limit >= UINT64_C(64) << 20 && limit <= most && (most - limit) % 100 == 0);
    return limit;
}

static void take_head(sim_call *call) {
    sim_attempt *const attempt = &call->attempt;
    const hf_response *const response = &attempt->response.response;
    const hf_section head = attempt->response.head;
    const unsigned status = response->status;
    attempt->is_stale = status == 408 && call->wanted.progress.reused && sim_may_send_again(call);
    attempt->is_refused = !attempt->is_stale && attempt->origin->proxy != 0 &&
                          !call->hop.url->endpoint.secure && hf_is_proxy_refusal(status, &head);
    if (attempt->is_stale || attempt->is_refused) {
        call->wanted.status = 0;
        return;
    }
    call->wanted.status = status;
    call->wanted.minor_version = response->minor_version;
    call->wanted.content_length = response->content_length;
    call->wanted.progress.head_ns = sim_age(call);
    call->wanted.progress.phase = HF_CALL_RECEIVING;
    attempt->head_at = sim.seen;
    attempt->head_kept = head.size <= buffer_limit(call);
    attempt->response.coding = call->plan.options.decompress ? hf_coding_of(&head) : HF_CODING_NONE;
    if (!attempt->head_kept) {
        return;
    }
    attempt->may_retry = status == 429 || status == 502 || status == 503 || status == 504;
    if (status == 301 || status == 302 || status == 303 || status == 307 || status == 308) {
        sim_plan_hop(call, &head);
    }
}

void sim_note_read(sim_call *call, hf_io io, size_t size) {
    sim_attempt *const attempt = &call->attempt;
    sim_response *const response = &attempt->response;
    hf_progress *const progress = &call->wanted.progress;
    SIM_REQUIRE("pause", !attempt->body_paused);
    SIM_REQUIRE("needless-read", response->event == HF_EVENT_NEED_MORE && !attempt->is_stale &&
                                     attempt->read_end == HF_IO_DONE &&
                                     !gives_up_draining(attempt));
    if (io == HF_IO_AGAIN) {
        return;
    }
    attempt->moving = true;
    attempt->read_end = io;
    if (io != HF_IO_DONE) {
        hf_result result;
        if (io == HF_IO_END && hf_finish(&response->parser, &result) == HF_EVENT_END) {
            response->event = HF_EVENT_END;
        }
        attempt->is_stale =
            progress->first_byte_ns == 0 && progress->reused && sim_may_send_again(call);
        return;
    }
    progress->wire_bytes_received += size;
    sim_audit.statistics.wire_bytes_received += size;
    progress->first_byte_ns =
        progress->first_byte_ns != 0 ? progress->first_byte_ns : sim_age(call);
    while (sim_parse_more(response, attempt->socket) == HF_EVENT_HEAD) {
        take_head(call);
    }
    const unsigned status = response->parser.response.status;
    if (!response->has_head && (status >= 200 || response->event == HF_EVENT_REFUSED)) {
        call->wanted.status = status;
    }
}

static void add_size_causes(const sim_call *call, sim_causes *causes) {
    const hf_failure too_large = {.kind = HF_ERROR_TOO_LARGE};
    const sim_response *const response = &call->attempt.response;
    const uint64_t most = call->plan.options.max_body_bytes;
    const uint64_t size = response->response.framing == HF_FRAMING_LENGTH
                              ? response->response.content_length
                              : response->encoded;
    if (most != 0 && size > most) {
        sim_add_cause(causes, too_large, "the body is larger than %" PRIu64 " bytes", most);
    }
    if (response->head.size + size + response->trailers.size > buffer_limit(call)) {
        sim_add_cause(causes, too_large,
                      "the response is larger than the %" PRIu64 " bytes to buffer",
                      buffer_limit(call));
    }
    if (response->decoder != NULL &&
        call->skipped + response->body.length > sim_decoded_limit(call)) {
        sim_add_cause(causes, too_large, "the body inflates to more than %" PRIu64 " bytes",
                      sim_decoded_limit(call));
    }
}

static const char *decoding_fault(const sim_response *response) {
    if (response->coding == HF_CODING_UNSUPPORTED && response->encoded > 0) {
        return "its Content-Encoding is not just gzip or deflate";
    }
    if (response->corrupt) {
        return "the compressed data is corrupt";
    }
    if (response->decoder == NULL || response->event != HF_EVENT_END ||
        hf_decoder_may_end(response->decoder)) {
        return NULL;
    }
    return hf_decoder_ignored(response->decoder) > 0
               ? "bytes follow a deflate stream that has no checksum to show that it is whole"
               : "the compressed data is cut short";
}

static void add_broken_stream(const sim_call *call, sim_causes *causes) {
    const sim_attempt *const attempt = &call->attempt;
    const bool heard = call->wanted.progress.first_byte_ns != 0;
    hf_failure failure = {.kind = HF_ERROR_TRUNCATED, .text = "the server closed the connection"};
    if (attempt->read_end == HF_IO_FAILED) {
        failure = attempt->socket->socket.failure;
        failure.kind = heard && failure.kind == HF_ERROR_IO ? HF_ERROR_TRUNCATED : failure.kind;
    } else if (attempt->write_failed && !heard) {
        failure = (hf_failure){.kind = HF_ERROR_IO, .system_error = EPIPE};
    }
    sim_add_cause(causes, failure, "%s: %s", heard ? "the response is cut short" : "no response",
                  sim_failure_text(&failure));
}

static bool is_upload_cut_short(const sim_call *call) {
    const sim_attempt *const attempt = &call->attempt;
    const bool ended = attempt->response.event == HF_EVENT_END;
    return owes_body(call) && (((ended || attempt->discarding) && attempt->write_failed) ||
                               (ended && (has_bytes_left_over(attempt) || attempt->noisy ||
                                          attempt->read_end == HF_IO_END)));
}

// The server has only the one.
static bool offers_our_protocol(const sim_call *call) {
    static const char line[] = "Upgrade: sim\r\n";
    return memmem(call->fields.data, call->fields.length, line, strlen(line)) != NULL;
}

void sim_add_exchange_causes(const sim_call *call, sim_causes *causes) {
    const sim_attempt *const attempt = &call->attempt;
    const sim_response *const response = &attempt->response;
    if (attempt->answered || attempt->is_stale) {
        return;
    }
    if (attempt->is_refused) {
        sim_add_cause(causes, (hf_failure){.kind = HF_ERROR_PROXY}, "proxy %s: it answered %u",
                      attempt->origin->proxy == SIM_OTHER_PROXY ? "y.test" : "x.test",
                      response->response.status);
        return;
    }
    if (response->has_head && !attempt->discarding) {
        add_size_causes(call, causes);
        if (decoding_fault(response) != NULL) {
            sim_add_cause(causes, (hf_failure){.kind = HF_ERROR_DECODE},
                          "cannot decode the body: %s", decoding_fault(response));
        }
    }
    const hf_failure protocol = {.kind = HF_ERROR_PROTOCOL};
    const hf_refusal *const refusal = &response->parser.refusal;
    if (response->event == HF_EVENT_REFUSED) {
        sim_add_cause(causes, protocol, "%s (%s, at byte %" PRIu64 ")", hf_refusal_message(refusal),
                      hf_rule_name(refusal->rule), refusal->offset);
    } else if (response->event == HF_EVENT_SWITCHED && !attempt->sent) {
        sim_add_cause(causes, protocol,
                      "the server switched protocols before the request was sent");
    } else if (response->event == HF_EVENT_SWITCHED && !offers_our_protocol(call)) {
        sim_add_cause(causes, protocol, "the server switched to a protocol that was not asked for");
    } else if (response->event == HF_EVENT_NEED_MORE && attempt->read_end != HF_IO_DONE) {
        add_broken_stream(call, causes);
    }
    if (is_upload_cut_short(call)) {
        sim_add_cause(
            causes,
            (hf_failure){.kind = HF_ERROR_IO, .system_error = attempt->write_failed ? EPIPE : 0},
            "the upload is cut short: the server answered %u, but did not take the whole body",
            call->wanted.status)
            ->in_upload = true;
    }
}

bool sim_may_succeed(const sim_call *call) {
    const sim_attempt *const attempt = &call->attempt;
    const hf_event event = attempt->response.event;
    if (attempt->answered) {
        return event != HF_EVENT_NEED_MORE || attempt->read_end != HF_IO_DONE ||
               gives_up_draining(attempt) || is_late_draining(call);
    }
    if (attempt->discarding) {
        return attempt->sent;
    }
    sim_causes causes;
    causes.count = 0;
    sim_add_exchange_causes(call, &causes);
    return (event == HF_EVENT_END || event == HF_EVENT_SWITCHED) && causes.count == 0 &&
           !owes_body(call) && !attempt->is_stale && !attempt->expects_hook;
}

void sim_check_exchange_at_rest(sim_call *call, uint64_t until) {
    sim_attempt *const attempt = &call->attempt;
    sim_socket *const socket = attempt->socket;
    attempt->rested_at = attempt->unrested ? sim.now : attempt->rested_at;
    attempt->unrested = false;
    if (attempt->answered) {
        SIM_REQUIRE("drain-deadline", until <= sim_later(attempt->discarded_at, DRAIN_MS));
    } else if (!attempt->body_paused && !attempt->producer_paused) {
        SIM_REQUIRE("stall-deadline",
                    until <= sim_later(attempt->rested_at, sim_stall_timeout(call)));
    }
    SIM_REQUIRE("lost-wake", !sim_could_write(attempt));
    if (attempt->body_paused) {
        return;
    }
    SIM_REQUIRE("lost-wake", !socket->readable && !attempt->is_stale && !sim_may_succeed(call));
    // Input may wait a moment for the rest of its batch.
    SIM_REQUIRE("held-input", socket->taken == socket->arrived ||
                                  until <= sim_later(attempt->rested_at, LONGEST_HOLD_MS));
}

static bool is_same_section(const hf_section *given, const hf_section *wanted) {
    return given->bytes != NULL && given->field_count == wanted->field_count &&
           sim_equal((hf_span){given->bytes, given->size},
                     (hf_span){wanted->bytes, wanted->size}) &&
           (wanted->field_count == 0 ||
            memcmp(given->fields, wanted->fields, wanted->field_count * sizeof(hf_field)) == 0);
}

// For a reply at any time after its head.
void sim_check_response(const sim_call *call, const hf_reply *reply) {
    const sim_attempt *const attempt = &call->attempt;
    const sim_response *const response = &attempt->response;
    const hf_section none = {0};
    if (!attempt->head_kept || (reply->error == HF_ERROR_RESOURCES && reply->head.size == 0)) {
        SIM_REQUIRE("own-response",
                    is_same_section(&reply->head, &none) && reply->reason.size == 0);
    } else {
        const hf_section head = attempt->response.head;
        const hf_range reason = response->response.reason;
        SIM_REQUIRE("own-response", is_same_section(&reply->head, &head));
        SIM_REQUIRE("own-response",
                    sim_equal(reply->reason, (hf_span){head.bytes + reason.offset, reason.length}));
    }
    const bool whole =
        reply->progress.phase == HF_CALL_DONE && attempt->head_kept && !attempt->discarding;
    if (response->trailers.size > 0 &&
        (whole || (reply->trailers.size > 0 && !attempt->discarding))) {
        SIM_REQUIRE("trailers", is_same_section(&reply->trailers, &response->trailers));
    } else {
        SIM_REQUIRE("trailers", is_same_section(&reply->trailers, &none));
    }
    SIM_REQUIRE("own-body",
                reply->body.bytes != NULL &&
                    sim_equal(reply->body, whole && !call->plan.streamed ? sim_span(&response->body)
                                                                         : hf_string("")));
    SIM_REQUIRE("stream",
                (reply->stream != NULL) == (whole && response->event == HF_EVENT_SWITCHED));
    if (whole) {
        SIM_REQUIRE("ignored-bytes",
                    reply->ignored_bytes ==
                        (response->decoder != NULL ? hf_decoder_ignored(response->decoder) : 0));
    }
}
