/* Handing a response to the caller: buffered, streamed or discarded, within the call's limits. */
#include "client/decide/proxy.h"
#include "client/engine/exchange.h"

#include <inttypes.h>

enum {
    /* An unwanted body is read, to save its connection, only if that is cheap. */
    DRAIN_BYTES = 64 * 1024,
    DRAIN_MS = 100,
};

static void discard_rest(hf_call_state *call) {
    const hf_response *const response = &call->exchange->parser.response;
    call->exchange->discarding = true;
    call->exchange->decoding = false;
    if (hf_owes_body(call)) {
        return;
    }
    call->answered = true;
    call->drain_until = hf_deadline(hf_read_clock(call->client), DRAIN_MS);
    const uint64_t received = call->reply.progress.body_bytes_received;
    if (!response->keep_alive || (response->framing == HF_FRAMING_LENGTH &&
                                  response->content_length - received > DRAIN_BYTES)) {
        hf_call_succeed(call, false);
    }
}

static void obey(hf_call_state *call, hf_flow flow) {
    if (flow == HF_FLOW_CANCEL || hf_call_is_cancelled(call)) {
        hf_call_cancel(call);
    } else if (flow == HF_FLOW_DISCARD) {
        discard_rest(call);
    } else {
        call->body_paused = flow == HF_FLOW_PAUSE;
    }
}

/* Whether the limits allow `more` bytes after what has come. If not, the call has failed. */
static bool has_room_for(hf_call_state *call, uint64_t more, bool in_body) {
    const hf_call_options *const options = &call->options;
    const hf_failure failure = {.kind = HF_ERROR_TOO_LARGE};
    if (in_body && call->reply.progress.body_bytes_received + more > options->max_body_bytes) {
        hf_call_fail(call, failure, "the body is larger than %" PRIu64 " bytes",
                     options->max_body_bytes);
        return false;
    }
    if (options->on_body == NULL && call->exchange->stored + more > options->max_buffered_bytes) {
        hf_call_fail(call, failure, "the response is larger than the %" PRIu64 " bytes to buffer",
                     options->max_buffered_bytes);
        return false;
    }
    return true;
}

static bool keep(hf_call_state *call, hf_buffer *storage, const hf_section *section,
                 hf_section *kept) {
    if (!has_room_for(call, section->size, false)) {
        return false;
    }
    call->exchange->stored += section->size;
    if (!hf_keep_section(storage, section, kept)) {
        hf_call_out_of_memory(call);
        return false;
    }
    return true;
}

void hf_deliver_head(hf_call_state *call, const hf_section *head) {
    const hf_response response = call->exchange->parser.response;
    hf_reply *const reply = &call->reply;
    /* A server may say 408 as it closes an idle connection, unaware of our request. */
    if (response.status == 408 && hf_retry_if_stale(call)) {
        return;
    }
    if (hf_forwarding_proxy(call) != NULL && hf_is_proxy_refusal(response.status, head)) {
        reply->status = 0; /* It is not the origin's, though a head in pieces has set it. */
        hf_call_fail(call, (hf_failure){.kind = HF_ERROR_PROXY}, "proxy %s: it answered %d",
                     hf_forwarding_proxy(call)->endpoint.host, response.status);
        return;
    }
    reply->status = response.status;
    reply->minor_version = response.minor_version;
    reply->content_length = response.content_length;
    reply->progress.head_ns = hf_call_age(call);
    reply->progress.phase = HF_CALL_RECEIVING;
    if (!keep(call, &call->storage.head, head, &reply->head)) {
        return;
    }
    reply->reason = (hf_span){reply->head.bytes + response.reason.offset, response.reason.length};

    if (hf_chain_goes_on_from_head(call)) {
        discard_rest(call);
    }
    if (call->stage != HF_STAGE_EXCHANGING || call->exchange->discarding) {
        return;
    }
    call->exchange->coding = call->options.decompress ? hf_coding_of(head) : HF_CODING_NONE;
    if (call->options.on_head != NULL) {
        call->chain.no_more_tries = true;
        obey(call, call->options.on_head(call->options.context, reply));
    }
    if (call->stage == HF_STAGE_EXCHANGING && !call->exchange->discarding &&
        response.framing == HF_FRAMING_LENGTH) {
        has_room_for(call, response.content_length, true);
    }
}

void hf_deliver_body(hf_call_state *call, hf_span bytes) {
    hf_exchange *const exchange = call->exchange;
    if (exchange->discarding) {
        exchange->drained += bytes.size;
        if (call->answered && exchange->drained > DRAIN_BYTES) {
            hf_call_succeed(call, false);
        }
        return;
    }
    if (!has_room_for(call, bytes.size, true)) {
        return;
    }
    exchange->stored += bytes.size;
    call->reply.progress.body_bytes_received += bytes.size;
    if (exchange->coding != HF_CODING_NONE) {
        hf_decoding_take(call, bytes);
    } else {
        hf_hand_over(call, bytes);
    }
}

void hf_hand_over(hf_call_state *call, hf_span bytes) {
    call->reply.progress.body_bytes_delivered += bytes.size;
    if (call->options.on_body != NULL) {
        call->chain.no_more_tries = true;
        obey(call, call->options.on_body(call->options.context, bytes));
    } else if (!hf_buffer_append(&call->storage.body, bytes)) {
        hf_call_out_of_memory(call);
    }
}

void hf_deliver_trailers(hf_call_state *call, const hf_section *trailers) {
    if (trailers->field_count > 0 && !call->exchange->discarding) {
        keep(call, &call->storage.trailers, trailers, &call->reply.trailers);
    }
}
