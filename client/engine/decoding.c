/* A compressed body on its way to the caller. It is inflated one piece a turn, and nothing more is
 * read meanwhile, so memory stays fixed and a pause holds the server back. */
#include "client/engine/exchange.h"

#include <inttypes.h>

enum {
    PIECE = HF_READ_SIZE / 2, /* Inflating is slow, and other calls wait meanwhile. */
    STREAMED_ALLOWANCE = 64 << 20,
    STREAMED_RATIO = 100,
};

static void fail(hf_call_state *call, const char *why) {
    hf_call_fail(call, (hf_failure){.kind = HF_ERROR_DECODE}, "cannot decode the body: %s", why);
}

void hf_decoding_take(hf_call_state *call, hf_span bytes) {
    hf_exchange *const exchange = call->exchange;
    if (exchange->coding == HF_CODING_UNSUPPORTED) {
        fail(call, "its Content-Encoding is not just gzip or deflate");
        return;
    }
    if (exchange->decoder == NULL) {
        exchange->decoder = hf_decoder_new(exchange->coding);
    }
    exchange->encoded.size = 0;
    if (exchange->decoder == NULL || !hf_buffer_append(&exchange->encoded, bytes)) {
        hf_call_out_of_memory(call);
        return;
    }
    exchange->undecoded = hf_buffer_span(&exchange->encoded);
    exchange->decoding = true;
}

static uint64_t decoded_limit(const hf_call_state *call) {
    const hf_call_options *const options = &call->options;
    if (options->max_decoded_bytes != 0) {
        return options->max_decoded_bytes;
    }
    const uint64_t read = call->reply.progress.body_bytes_received - call->exchange->undecoded.size;
    return options->on_body == NULL ? options->max_buffered_bytes
                                    : STREAMED_ALLOWANCE + STREAMED_RATIO * read;
}

void hf_decoding_step(hf_call_state *call) {
    hf_exchange *const exchange = call->exchange;
    char *const output = call->client->read_buffer;
    size_t size = 0;
    const hf_decoded decoded =
        hf_decode(exchange->decoder, &exchange->undecoded, output, PIECE, &size);
    exchange->decoding = decoded == HF_DECODED_SOME;
    if (decoded == HF_DECODED_NO_MEMORY) {
        hf_call_out_of_memory(call);
    } else if (decoded == HF_DECODED_CORRUPT) {
        fail(call, "the compressed data is corrupt");
    } else if (call->reply.progress.body_bytes_delivered + size > decoded_limit(call)) {
        hf_call_fail(call, (hf_failure){.kind = HF_ERROR_TOO_LARGE},
                     "the body inflates to more than %" PRIu64 " bytes", decoded_limit(call));
    } else if (size > 0) {
        hf_hand_over(call, (hf_span){output, size});
    }
}

bool hf_decoding_ends(hf_call_state *call) {
    const hf_decoder *const decoder = call->exchange->decoder;
    if (decoder == NULL || call->exchange->discarding) {
        return true;
    }
    const uint64_t ignored = hf_decoder_ignored(decoder);
    if (!hf_decoder_may_end(decoder)) {
        fail(call, ignored > 0 ? "bytes follow a deflate stream that has no checksum to show that "
                                 "it is whole"
                               : "the compressed data is cut short");
        return false;
    }
    call->reply.ignored_bytes = ignored;
    return true;
}
