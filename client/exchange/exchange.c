/* Driving an exchange, and reading its response. */
#include "client/base/memory.h"
#include "client/exchange/private.h"

#include <inttypes.h>

enum {
    TURNS = 4, /* Reads and writes before other tasks have theirs. */
    LARGEST_BATCH = 512 * 1024,
    BATCH_MARGIN = 32 * 1024, /* TLS may already hold part of a record of what is to come. */
    BATCH_MS = 4,             /* A batch is what has been coming in this time. */
    BATCH_WAIT_MS = 10,
};

hf_exchanges *hf_exchanges_new(hf_loop *loop) {
    hf_exchanges *const shared =
        hf_allocate(sizeof *shared + loop->options.limits.fields * sizeof(hf_field));
    if (shared == NULL || (shared->read_buffer = hf_reallocate(NULL, HF_READ_SIZE)) == NULL) {
        hf_deallocate(shared);
        return NULL;
    }
    shared->loop = loop;
    return shared;
}

static void free_spare(void *spare) {
    hf_exchange *const exchange = spare;
    hf_buffer_free(&exchange->output);
    hf_buffer_free(&exchange->held);
    hf_buffer_free(&exchange->encoded);
    hf_deallocate(exchange);
}

void hf_exchanges_free(hf_exchanges *shared) {
    if (shared != NULL) {
        hf_spares_free(&shared->spares, free_spare);
        hf_deallocate(shared->read_buffer);
        hf_deallocate(shared);
    }
}

void hf_exchange_free(hf_exchange *exchange) {
    hf_decoder_free(exchange->decoder);
    hf_buffer_clear(&exchange->output);
    hf_buffer_clear(&exchange->held);
    hf_buffer_clear(&exchange->encoded);
    if (!hf_spares_keep(&exchange->shared->spares, exchange)) {
        free_spare(exchange);
    }
}

hf_exchange *hf_exchange_new(hf_exchanges *shared, const hf_exchange_order *order) {
    hf_exchange *const spare = hf_spares_take(&shared->spares);
    hf_exchange *const exchange = spare != NULL ? memset(spare, 0, offsetof(hf_exchange, parser))
                                                : hf_allocate(sizeof *spare);
    if (exchange == NULL) {
        return NULL;
    }
    exchange->shared = shared;
    exchange->loop = shared->loop;
    exchange->order = *order;
    exchange->moved_at = shared->loop->now;
    order->reply->progress.phase = HF_CALL_SENDING;

    const hf_limits *const limits = &shared->loop->options.limits;
    exchange->asked = hf_write_request_head(order->message, order->proxy,
                                            order->options->decompress, &exchange->output);
    hf_parser_init(&exchange->parser, shared->fields, limits->fields, limits);
    hf_expect(&exchange->parser,
              (strcmp(order->message->method, "HEAD") == 0 ? HF_REQUEST_HEAD : 0U) |
                  (exchange->asked.upgrade ? HF_REQUEST_UPGRADE : 0U));
    return exchange;
}

const hf_exchange_result *hf_exchange_result_of(const hf_exchange *exchange) {
    return &exchange->result;
}

void hf_exchange_resume(hf_exchange *exchange) {
    if (exchange->body_paused || exchange->producer_paused) {
        exchange->body_paused = exchange->producer_paused = false;
        exchange->moved_at = hf_read_clock(exchange->loop);
    }
}

uint64_t hf_exchange_deadline(const hf_exchange *exchange) {
    if (exchange->result.answered) {
        return exchange->drain_until;
    }
    return exchange->body_paused || exchange->producer_paused
               ? HF_NEVER
               : hf_deadline(exchange->moved_at, exchange->order.options->stall_timeout_ms);
}

/* RFC 9112 section 9.3.1. */
static bool ends_as_stale(hf_exchange *exchange) {
    const hf_message *const message = exchange->order.message;
    if (exchange->order.reply->progress.reused && hf_message_is_idempotent(message) &&
        hf_message_is_replayable(message)) {
        exchange->result.state = HF_EXCHANGE_STALE;
    }
    return !hf_is_going(exchange);
}

/* Nothing more will be sent or read. */
static void conclude(hf_exchange *exchange, bool ended_cleanly) {
    if (!hf_owes_body(exchange)) {
        exchange->result.state = HF_EXCHANGE_DONE;
        exchange->result.reusable = ended_cleanly && exchange->parser.response.keep_alive &&
                                    exchange->upload.sent && !exchange->asked.close;
        return;
    }
    exchange->order.reply->progress.phase = HF_CALL_SENDING;
    const hf_failure failure = {.kind = HF_ERROR_IO,
                                .system_error = exchange->upload.failure.system_error};
    HF_FAIL(exchange, failure,
            "the upload is cut short: the server answered %u, but did not take the whole body",
            exchange->order.reply->status);
}

static void end_response(hf_exchange *exchange, bool bytes_left_over) {
    /* A server that says yes early may still want the rest, even if it means to close then. */
    if (hf_owes_body(exchange) && !bytes_left_over) {
        exchange->ended = true;
    } else {
        conclude(exchange, !bytes_left_over);
    }
}

static void refuse(hf_exchange *exchange) {
    const hf_parser *const parser = &exchange->parser;
    const hf_rule rule = parser->refusal.rule;
    if (!exchange->result.answered) {
        exchange->order.reply->status = parser->response.status;
        exchange->order.reply->rule = rule;
    }
    HF_FAIL(exchange, (hf_failure){.kind = HF_ERROR_PROTOCOL}, "%s (%s, at byte %" PRIu64 ")",
            hf_refusal_message(&parser->refusal), hf_rule_name(rule), parser->refusal.offset);
}

static void switch_protocols(hf_exchange *exchange) {
    const hf_failure failure = {.kind = HF_ERROR_PROTOCOL};
    if (!exchange->upload.sent) {
        HF_FAIL(exchange, failure, "the server switched protocols before the request was sent");
    } else if (!hf_upgrade_was_offered(exchange->order.message, &exchange->order.reply->head)) {
        HF_FAIL(exchange, failure, "the server switched to a protocol that was not asked for");
    } else {
        exchange->result.state = HF_EXCHANGE_SWITCHED;
        exchange->result.early = (hf_span){exchange->input, exchange->input_size};
    }
}

static bool may_parse(const hf_exchange *exchange) {
    return !exchange->body_paused && !exchange->decoding;
}

static void hold_rest(hf_exchange *exchange) {
    hf_buffer *const held = &exchange->held;
    exchange->more_held = !may_parse(exchange);
    if (held->size == 0) {
        if (!hf_buffer_append(held, (hf_span){exchange->input, exchange->input_size})) {
            hf_fail_for_memory(exchange);
        }
    } else if (exchange->input_size < held->size) {
        memmove(held->bytes, exchange->input, exchange->input_size);
        held->size = exchange->input_size;
    }
}

static void parse_input(hf_exchange *exchange) {
    for (hf_event event = HF_EVENT_HEAD; event != HF_EVENT_NEED_MORE && may_parse(exchange);) {
        hf_span body;
        hf_result result;
        event = hf_parse_in_place(&exchange->parser, exchange->input, exchange->input_size, &body,
                                  &result);
        exchange->input += result.consumed;
        exchange->input_size -= result.consumed;
        /* A server may say 408 as it closes an idle connection, unaware of our request. */
        if (event == HF_EVENT_HEAD &&
            !(exchange->parser.response.status == 408 && ends_as_stale(exchange))) {
            hf_keep_head(exchange, &result.section);
        } else if (event == HF_EVENT_BODY) {
            hf_deliver_body(exchange, body);
        } else if (event == HF_EVENT_REFUSED) {
            refuse(exchange);
        } else if (event == HF_EVENT_SWITCHED) {
            switch_protocols(exchange);
        } else if (event == HF_EVENT_END) {
            hf_deliver_trailers(exchange, &result.section);
            if (hf_is_going(exchange) && hf_decoding_ends(exchange)) {
                end_response(exchange, exchange->input_size > 0);
            }
            return;
        }
        if (!hf_is_going(exchange)) {
            return;
        }
    }
    if (exchange->parser.response.status >= 200) { /* The head may never be whole. */
        exchange->order.reply->status = exchange->parser.response.status;
    }
    hold_rest(exchange);
}

/* Parses what is held, and then this much of the read buffer. */
static void parse(hf_exchange *exchange, size_t size) {
    hf_buffer *const held = &exchange->held;
    char *const fresh = exchange->shared->read_buffer;
    if (held->size > 0 && !hf_buffer_append(held, (hf_span){fresh, size})) {
        hf_fail_for_memory(exchange);
        return;
    }
    exchange->input = held->size > 0 ? held->bytes : fresh;
    exchange->input_size = held->size > 0 ? held->size : size;
    parse_input(exchange);
}

/* The stream has ended, cleanly unless there is a `failure`. */
static void end_stream(hf_exchange *exchange, const hf_failure *failure) {
    hf_result result;
    if (failure == NULL && hf_finish(&exchange->parser, &result) == HF_EVENT_END) {
        if (hf_decoding_ends(exchange)) {
            conclude(exchange, false);
        }
        return;
    }
    if (!exchange->heard && ends_as_stale(exchange)) {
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
    HF_FAIL(exchange, cause, "%s: %s",
            exchange->heard ? "the response is cut short" : "no response", hf_failure_text(&cause));
}

/* Waking for each packet costs more than reading it. So while a body of known length pours in, the
 * call sleeps until a batch has come, or until the flow has faltered for a moment. That
 * moment is timed from the last progress, which an upload would keep renewing. */
static uint32_t plan_batch(hf_exchange *exchange) {
    const hf_response *const response = &exchange->parser.response;
    const hf_progress *const progress = &exchange->order.reply->progress;
    const uint64_t received = progress->body_bytes_received;
    if (received <= BATCH_MARGIN || exchange->result.answered ||
        response->framing != HF_FRAMING_LENGTH || !exchange->upload.sent) {
        return 0;
    }
    const uint64_t periods =
        (hf_elapsed(exchange) - progress->head_ns) / (BATCH_MS * HF_MILLISECOND) + 1;
    const uint64_t expected = hf_least(received / periods, response->content_length - received);
    const uint64_t due =
        hf_deadline(exchange->moved_at,
                    (uint32_t)hf_least(BATCH_WAIT_MS, exchange->order.options->stall_timeout_ms));
    if (expected <= BATCH_MARGIN || exchange->loop->now >= due) {
        return 0;
    }
    hf_schedule_by(&exchange->loop->tasks, exchange->order.task, due);
    return (uint32_t)hf_least(expected - BATCH_MARGIN, LARGEST_BATCH);
}

/* Returns whether it got anywhere. */
static bool receive_step(hf_exchange *exchange) {
    if (exchange->body_paused || exchange->ended) {
        return false;
    }
    if (exchange->decoding) {
        hf_hand_over(exchange, hf_decoding_step(exchange));
        return true;
    }
    if (exchange->more_held) {
        parse(exchange, 0);
        return true;
    }
    hf_socket *const socket = exchange->order.socket;
    size_t size = 0;
    socket->batch = plan_batch(exchange);
    const hf_io io =
        exchange->loop->world->read(socket, exchange->shared->read_buffer, HF_READ_SIZE, &size);
    socket->batch = 0;
    if (io == HF_IO_AGAIN) {
        return false;
    }
    if (io != HF_IO_DONE) {
        end_stream(exchange, io == HF_IO_FAILED ? &socket->failure : NULL);
        return true;
    }
    exchange->order.reply->progress.wire_bytes_received += size;
    HF_COUNT(exchange->loop, wire_bytes_received, size);
    if (!exchange->heard) {
        exchange->heard = true;
        exchange->order.reply->progress.first_byte_ns = hf_elapsed(exchange);
    }
    parse(exchange, size);
    return true;
}

/* Returns whether it got anywhere. */
static bool send_step(hf_exchange *exchange) {
    /* Before the write, as the kernel would take bytes for a server that has closed. */
    if (exchange->ended && !exchange->loop->world->is_quiet(exchange->order.socket, false)) {
        conclude(exchange, false);
        return true;
    }
    const bool moved = hf_upload_step(exchange);
    if (hf_is_going(exchange) &&
        (exchange->ended || (exchange->discarding && !exchange->result.answered)) &&
        (exchange->upload.sent || exchange->upload.failed)) {
        conclude(exchange, exchange->ended);
    }
    return moved;
}

static void take_turns(hf_exchange *exchange) {
    bool moved = true;
    while (moved && hf_is_going(exchange)) {
        /* Read after the callbacks, so that the time they take is not a stall. */
        if (exchange->turns_left < TURNS) {
            exchange->moved_at = hf_read_clock(exchange->loop);
        }
        if (exchange->turns_left-- == 0) {
            hf_schedule(&exchange->loop->tasks, exchange->order.task);
            return;
        }
        moved = send_step(exchange);
        moved |= hf_is_going(exchange) && receive_step(exchange);
    }
}

void hf_exchange_advance(hf_exchange *exchange) {
    exchange->turns_left = TURNS;
    take_turns(exchange);
}

void hf_exchange_take_body(hf_exchange *exchange, bool wanted) {
    exchange->result.state = HF_EXCHANGE_GOING;
    hf_deliver_head(exchange, wanted);
    if (hf_is_going(exchange)) {
        parse_input(exchange);
    }
    take_turns(exchange);
}
