/* Handing a response to the caller: buffered, streamed or discarded, within the call's limits. */
#include "client/decide/proxy.h"
#include "client/exchange/private.h"

#include <inttypes.h>

enum {
    /* An unwanted body is read, to save its connection, only if that is cheap. */
    DRAIN_BYTES = 64 * 1024,
    DRAIN_MS = 100,
};

static void discard_rest(hf_exchange *exchange) {
    const hf_response *const response = &exchange->parser.response;
    exchange->discarding = true;
    exchange->decoding = false;
    if (hf_owes_body(exchange)) {
        return;
    }
    exchange->result.answered = true;
    exchange->drain_until = hf_deadline(hf_read_clock(exchange->loop), DRAIN_MS);
    const uint64_t received = exchange->order.reply->progress.body_bytes_received;
    if (!response->keep_alive || (response->framing == HF_FRAMING_LENGTH &&
                                  response->content_length - received > DRAIN_BYTES)) {
        exchange->result.state = HF_EXCHANGE_DONE;
    }
}

static void obey(hf_exchange *exchange, hf_flow flow) {
    exchange->result.no_more_tries = true;
    if (hf_fail_if_cancelled(exchange, flow == HF_FLOW_CANCEL)) {
        return;
    }
    if (flow == HF_FLOW_DISCARD) {
        discard_rest(exchange);
    } else {
        exchange->body_paused = flow == HF_FLOW_PAUSE;
    }
}

/* Whether the limits allow `more` bytes after what has come. If not, the call has failed. */
static bool has_room_for(hf_exchange *exchange, uint64_t more, bool in_body) {
    const hf_call_options *const options = exchange->order.options;
    const hf_failure failure = {.kind = HF_ERROR_TOO_LARGE};
    if (in_body &&
        exchange->order.reply->progress.body_bytes_received + more > options->max_body_bytes) {
        HF_FAIL(exchange, failure, "the body is larger than %" PRIu64 " bytes",
                options->max_body_bytes);
        return false;
    }
    if (options->on_body == NULL && exchange->stored + more > options->max_buffered_bytes) {
        HF_FAIL(exchange, failure, "the response is larger than the %" PRIu64 " bytes to buffer",
                options->max_buffered_bytes);
        return false;
    }
    return true;
}

static bool keep(hf_exchange *exchange, hf_buffer *storage, const hf_section *section,
                 hf_section *kept) {
    if (!has_room_for(exchange, section->size, false)) {
        return false;
    }
    exchange->stored += section->size;
    const size_t fields_size = section->field_count * sizeof(hf_field);
    storage->size = 0;
    char *const copy = hf_buffer_reserve(storage, fields_size + section->size);
    if (copy == NULL) {
        hf_fail_for_memory(exchange);
        return false;
    }
    *kept = *section;
    kept->fields = memcpy(copy, section->fields, fields_size);
    kept->bytes = memcpy(copy + fields_size, section->bytes, section->size);
    return true;
}

void hf_keep_head(hf_exchange *exchange, const hf_section *head) {
    const hf_response response = exchange->parser.response;
    hf_reply *const reply = exchange->order.reply;
    if (exchange->order.proxy != NULL && hf_is_proxy_refusal(response.status, head)) {
        reply->status = 0; /* It is not the origin's, though a head in pieces has set it. */
        HF_FAIL(exchange, (hf_failure){.kind = HF_ERROR_PROXY}, "proxy %s: it answered %d",
                exchange->order.proxy->endpoint.host, response.status);
        return;
    }
    reply->status = response.status;
    reply->minor_version = response.minor_version;
    reply->content_length = response.content_length;
    reply->progress.head_ns = hf_elapsed(exchange);
    reply->progress.phase = HF_CALL_RECEIVING;
    if (!keep(exchange, &exchange->order.storage->head, head, &reply->head)) {
        return;
    }
    reply->reason = (hf_span){reply->head.bytes + response.reason.offset, response.reason.length};
    exchange->result.state = HF_EXCHANGE_HEAD;
}

void hf_deliver_head(hf_exchange *exchange, bool wanted) {
    const hf_response response = exchange->parser.response;
    const hf_reply *const reply = exchange->order.reply;
    if (!wanted) {
        discard_rest(exchange);
        return;
    }
    exchange->coding =
        exchange->order.options->decompress ? hf_coding_of(&reply->head) : HF_CODING_NONE;
    if (exchange->order.options->on_head != NULL) {
        obey(exchange, exchange->order.options->on_head(exchange->order.options->context, reply));
    }
    if (hf_is_going(exchange) && !exchange->discarding && response.framing == HF_FRAMING_LENGTH) {
        has_room_for(exchange, response.content_length, true);
    }
}

void hf_deliver_body(hf_exchange *exchange, hf_span bytes) {
    if (exchange->discarding) {
        exchange->drained += bytes.size;
        if (exchange->result.answered && exchange->drained > DRAIN_BYTES) {
            exchange->result.state = HF_EXCHANGE_DONE;
        }
        return;
    }
    if (!has_room_for(exchange, bytes.size, true)) {
        return;
    }
    exchange->stored += bytes.size;
    exchange->order.reply->progress.body_bytes_received += bytes.size;
    if (exchange->coding != HF_CODING_NONE) {
        hf_decoding_take(exchange, bytes);
    } else {
        hf_hand_over(exchange, bytes);
    }
}

void hf_hand_over(hf_exchange *exchange, hf_span bytes) {
    if (bytes.size == 0) {
        return;
    }
    exchange->order.reply->progress.body_bytes_delivered += bytes.size;
    if (exchange->order.options->on_body != NULL) {
        obey(exchange, exchange->order.options->on_body(exchange->order.options->context, bytes));
    } else if (!hf_buffer_append(&exchange->order.storage->body, bytes)) {
        hf_fail_for_memory(exchange);
    }
}

void hf_deliver_trailers(hf_exchange *exchange, const hf_section *trailers) {
    if (trailers->field_count > 0 && !exchange->discarding) {
        keep(exchange, &exchange->order.storage->trailers, trailers,
             &exchange->order.reply->trailers);
    }
}
