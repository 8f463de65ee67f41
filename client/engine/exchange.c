/* Driving an exchange, and reading its response. */
#include "client/engine/exchange.h"

#include <inttypes.h>

enum {
    TURNS = 4, /* Reads and writes before other tasks have theirs. */
    LARGEST_BATCH = 512 * 1024,
    BATCH_MARGIN = 32 * 1024, /* TLS may already hold part of a record of what is to come. */
    BATCH_MS = 4,             /* A batch is what has been coming in this time. */
    BATCH_WAIT_MS = 10,
};

static bool is_exchanging(const hf_call_state *call) {
    return call->stage == HF_STAGE_EXCHANGING;
}

void hf_exchange_free(void *spare) {
    hf_exchange *const exchange = spare;
    hf_buffer_free(&exchange->output);
    hf_buffer_free(&exchange->held);
    hf_buffer_free(&exchange->encoded);
    hf_deallocate(exchange);
}

void hf_exchange_release(hf_client *client, hf_exchange *exchange) {
    hf_decoder_free(exchange->decoder);
    hf_buffer_clear(&exchange->output);
    hf_buffer_clear(&exchange->held);
    hf_buffer_clear(&exchange->encoded);
    if (!hf_spares_keep(&client->spare_exchanges, exchange)) {
        hf_exchange_free(exchange);
    }
}

static hf_exchange *take_exchange(hf_client *client) {
    hf_exchange *const spare = hf_spares_take(&client->spare_exchanges);
    return spare != NULL ? memset(spare, 0, offsetof(hf_exchange, parser))
                         : hf_allocate(sizeof *spare);
}

void hf_exchange_begin(hf_call_state *call) {
    hf_client *const client = call->client;
    hf_exchange *const exchange = take_exchange(client);
    if (exchange == NULL) {
        hf_call_out_of_memory(call);
        return;
    }
    call->exchange = exchange;
    call->stage = HF_STAGE_EXCHANGING;
    call->stage_since = client->now;
    call->reply.progress.phase = HF_CALL_SENDING;

    const hf_limits *const limits = &client->options.limits;
    const hf_message *const message = call->request.message;
    exchange->asked = hf_write_request_head(message, hf_forwarding_proxy(call),
                                            call->options.decompress, &exchange->output);
    hf_parser_init(&exchange->parser, client->fields, limits->fields, limits);
    hf_expect(&exchange->parser, (strcmp(message->method, "HEAD") == 0 ? HF_REQUEST_HEAD : 0U) |
                                     (exchange->asked.upgrade ? HF_REQUEST_UPGRADE : 0U));
    hf_upload_add_piece(call); /* With the head, so that a small request is one write. */
}

/* RFC 9112 section 9.3.1. The new connection is not a reused one, so this happens once. */
bool hf_retry_if_stale(hf_call_state *call) {
    const hf_message *const message = call->request.message;
    if (!call->reply.progress.reused || !hf_message_is_idempotent(message) ||
        !hf_message_is_replayable(message)) {
        return false;
    }
    HF_COUNT(call->client, stale_retries, 1);
    hf_call_restart(call);
    call->wants_fresh = true;
    return true;
}

/* Nothing more will be sent or read. */
static void conclude(hf_call_state *call, bool ended_cleanly) {
    const hf_exchange *const exchange = call->exchange;
    if (!hf_owes_body(call)) {
        hf_call_succeed(call, ended_cleanly && exchange->parser.response.keep_alive &&
                                  exchange->upload.sent && !exchange->asked.close);
        return;
    }
    call->reply.progress.phase = HF_CALL_SENDING;
    hf_call_fail(
        call,
        (hf_failure){.kind = HF_ERROR_IO, .system_error = exchange->upload.failure.system_error},
        "the upload is cut short: the server answered %u, but did not take the whole body",
        call->reply.status);
}

static void end_response(hf_call_state *call, bool bytes_left_over) {
    /* A server that says yes early may still want the rest, even if it means to close then. */
    if (hf_owes_body(call) && !bytes_left_over) {
        call->exchange->ended = true;
    } else {
        conclude(call, !bytes_left_over);
    }
}

static void refuse(hf_call_state *call) {
    const hf_parser *const parser = &call->exchange->parser;
    const hf_rule rule = parser->refusal.rule;
    if (!call->answered) {
        call->reply.status = parser->response.status;
        call->reply.rule = rule;
    }
    hf_call_fail(call, (hf_failure){.kind = HF_ERROR_PROTOCOL}, "%s (%s, at byte %" PRIu64 ")",
                 hf_refusal_message(&parser->refusal), hf_rule_name(rule), parser->refusal.offset);
}

static void switch_protocols(hf_call_state *call, hf_span early) {
    const hf_failure failure = {.kind = HF_ERROR_PROTOCOL};
    if (!call->exchange->upload.sent) {
        hf_call_fail(call, failure, "the server switched protocols before the request was sent");
    } else if (!hf_upgrade_was_offered(call->request.message, &call->reply.head)) {
        hf_call_fail(call, failure, "the server switched to a protocol that was not asked for");
    } else {
        hf_call_switch(call, early);
    }
}

static bool may_parse(const hf_call_state *call) {
    return !call->body_paused && !call->exchange->decoding;
}

static void hold(hf_call_state *call, hf_span rest, bool in_held) {
    hf_buffer *const held = &call->exchange->held;
    call->exchange->more_held = !may_parse(call);
    if (!in_held) {
        if (!hf_buffer_append(held, rest)) {
            hf_call_out_of_memory(call);
        }
    } else if (rest.size < held->size) {
        memmove(held->bytes, rest.bytes, rest.size);
        held->size = rest.size;
    }
}

static void parse(hf_call_state *call, char *bytes, size_t size, bool in_held) {
    hf_exchange *const exchange = call->exchange;
    for (hf_event event = HF_EVENT_HEAD; event != HF_EVENT_NEED_MORE && may_parse(call);) {
        hf_span body;
        hf_result result;
        event = hf_parse_in_place(&exchange->parser, bytes, size, &body, &result);
        bytes += result.consumed;
        size -= result.consumed;
        if (event == HF_EVENT_HEAD) {
            hf_deliver_head(call, &result.section);
        } else if (event == HF_EVENT_BODY) {
            hf_deliver_body(call, body);
        } else if (event == HF_EVENT_REFUSED) {
            refuse(call);
        } else if (event == HF_EVENT_SWITCHED) {
            switch_protocols(call, (hf_span){bytes, size});
        } else if (event == HF_EVENT_END) {
            hf_deliver_trailers(call, &result.section);
            if (is_exchanging(call) && hf_decoding_ends(call)) {
                end_response(call, size > 0);
            }
            return;
        }
        if (!is_exchanging(call)) {
            return;
        }
    }
    if (exchange->parser.response.status >= 200) {
        call->reply.status = exchange->parser.response.status; /* The head may never be whole. */
    }
    hold(call, (hf_span){bytes, size}, in_held);
}

/* The stream has ended, cleanly unless there is a `failure`. */
static void end_stream(hf_call_state *call, const hf_failure *failure) {
    hf_exchange *const exchange = call->exchange;
    hf_result result;
    if (failure == NULL && hf_finish(&exchange->parser, &result) == HF_EVENT_END) {
        if (hf_decoding_ends(call)) {
            conclude(call, false);
        }
        return;
    }
    if (!exchange->heard && hf_retry_if_stale(call)) {
        return;
    }
    if (failure == NULL && !exchange->heard && exchange->upload.failed) {
        failure = &exchange->upload.failure;
    }
    hf_failure cause = {.kind = HF_ERROR_TRUNCATED, .text = "the server closed the connection"};
    cause = failure != NULL ? *failure : cause;
    if (exchange->heard && cause.kind == HF_ERROR_IO) {
        cause.kind = HF_ERROR_TRUNCATED;
    }
    hf_call_fail(call, cause, "%s: %s",
                 exchange->heard ? "the response is cut short" : "no response",
                 hf_failure_text(&cause));
}

/* Waking for each packet costs more than reading it. So while a body of known length pours in, the
 * call sleeps until a batch has come, or until the flow has faltered for a moment. That
 * moment is timed from the last progress, which an upload would keep renewing. */
static uint32_t plan_batch(hf_call_state *call) {
    const hf_response *const response = &call->exchange->parser.response;
    const hf_progress *const progress = &call->reply.progress;
    const uint64_t received = progress->body_bytes_received;
    if (received <= BATCH_MARGIN || call->answered || response->framing != HF_FRAMING_LENGTH ||
        !call->exchange->upload.sent) {
        return 0;
    }
    const uint64_t periods =
        (hf_call_age(call) - progress->head_ns) / (BATCH_MS * HF_MILLISECOND) + 1;
    const uint64_t expected = hf_least(received / periods, response->content_length - received);
    const uint64_t due = hf_deadline(
        call->stage_since, (uint32_t)hf_least(BATCH_WAIT_MS, call->options.stall_timeout_ms));
    if (expected <= BATCH_MARGIN || call->client->now >= due) {
        return 0;
    }
    hf_schedule_by(&call->client->tasks, &call->task, due);
    return (uint32_t)hf_least(expected - BATCH_MARGIN, LARGEST_BATCH);
}

/* Returns whether it got anywhere. */
static bool receive_step(hf_call_state *call) {
    hf_client *const client = call->client;
    hf_exchange *const exchange = call->exchange;
    hf_buffer *const held = &exchange->held;
    if (call->body_paused || exchange->ended) {
        return false;
    }
    if (exchange->decoding) {
        hf_decoding_step(call);
        return true;
    }
    if (exchange->more_held) {
        parse(call, held->size > 0 ? held->bytes : client->read_buffer, held->size, true);
        return true;
    }
    hf_socket *const socket = call->connection->socket;
    size_t size = 0;
    socket->batch = plan_batch(call);
    const hf_io io = client->world->read(socket, client->read_buffer, HF_READ_SIZE, &size);
    socket->batch = 0;
    if (io == HF_IO_AGAIN) {
        return false;
    }
    if (io != HF_IO_DONE) {
        end_stream(call, io == HF_IO_FAILED ? &socket->failure : NULL);
        return true;
    }
    call->reply.progress.wire_bytes_received += size;
    HF_COUNT(client, wire_bytes_received, size);
    if (!exchange->heard) {
        exchange->heard = true;
        call->reply.progress.first_byte_ns = hf_call_age(call);
    }
    if (held->size == 0) {
        parse(call, client->read_buffer, size, false);
    } else if (hf_buffer_append(held, (hf_span){client->read_buffer, size})) {
        parse(call, held->bytes, held->size, true);
    } else {
        hf_call_out_of_memory(call);
    }
    return true;
}

/* Returns whether it got anywhere. */
static bool send_step(hf_call_state *call) {
    const hf_exchange *const exchange = call->exchange;
    /* Before the write, as the kernel would take bytes for a server that has closed. */
    if (exchange->ended && !call->client->world->is_quiet(call->connection->socket, false)) {
        conclude(call, false);
        return true;
    }
    const bool moved = hf_upload_step(call);
    if (is_exchanging(call) && (exchange->ended || (exchange->discarding && !call->answered)) &&
        (exchange->upload.sent || exchange->upload.failed)) {
        conclude(call, exchange->ended);
    }
    return moved;
}

void hf_exchange_advance(hf_call_state *call) {
    for (int turn = 0; turn < TURNS; turn++) {
        bool moved = send_step(call);
        if (is_exchanging(call)) {
            moved |= receive_step(call);
        }
        if (!is_exchanging(call)) {
            return;
        }
        if (!moved) {
            return;
        }
        /* Read after the callbacks, so that the time they take is not a stall. */
        call->stage_since = hf_read_clock(call->client);
    }
    hf_schedule(&call->client->tasks, &call->task);
}
