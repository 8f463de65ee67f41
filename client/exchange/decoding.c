/* A compressed body on its way to the caller. It is inflated one piece a turn, and nothing more is
 * read meanwhile, so memory stays fixed and a pause holds the server back. */
#include "client/exchange/private.h"

#include <inttypes.h>

enum {
    PIECE = HF_READ_SIZE / 2, /* Inflating is slow, and other calls wait meanwhile. */
    STREAMED_ALLOWANCE = 64 << 20,
    STREAMED_RATIO = 100,
};

static void fail(hf_exchange *exchange, const char *why) {
    HF_FAIL(exchange, (hf_failure){.kind = HF_ERROR_DECODE}, "cannot decode the body: %s", why);
}

void hf_decoding_take(hf_exchange *exchange, hf_span bytes) {
    if (exchange->coding == HF_CODING_UNSUPPORTED) {
        fail(exchange, "its Content-Encoding is not just gzip or deflate");
        return;
    }
    if (exchange->decoder == NULL) {
        exchange->decoder = hf_decoder_new(exchange->coding);
    }
    exchange->encoded.size = 0;
    if (exchange->decoder == NULL || !hf_buffer_append(&exchange->encoded, bytes)) {
        hf_fail_for_memory(exchange);
        return;
    }
    exchange->undecoded = hf_buffer_span(&exchange->encoded);
    exchange->decoding = true;
}

static uint64_t decoded_limit(const hf_exchange *exchange) {
    const hf_call_options *const options = exchange->order.options;
    if (options->max_decoded_bytes != 0) {
        return options->max_decoded_bytes;
    }
    const uint64_t read =
        exchange->order.reply->progress.body_bytes_received - exchange->undecoded.size;
    return options->on_body == NULL ? options->max_buffered_bytes
                                    : STREAMED_ALLOWANCE + STREAMED_RATIO * read;
}

hf_span hf_decoding_step(hf_exchange *exchange) {
    char *const output = exchange->shared->read_buffer;
    size_t size = 0;
    const hf_decoded decoded =
        hf_decode(exchange->decoder, &exchange->undecoded, output, PIECE, &size);
    exchange->decoding = decoded == HF_DECODED_SOME;
    if (decoded == HF_DECODED_NO_MEMORY) {
        hf_fail_for_memory(exchange);
    } else if (decoded == HF_DECODED_CORRUPT) {
        fail(exchange, "the compressed data is corrupt");
    } else if (exchange->order.reply->progress.body_bytes_delivered + size >
               decoded_limit(exchange)) {
        HF_FAIL(exchange, (hf_failure){.kind = HF_ERROR_TOO_LARGE},
                "the body inflates to more than %" PRIu64 " bytes", decoded_limit(exchange));
    }
    return (hf_span){output, hf_is_going(exchange) ? size : 0};
}

bool hf_decoding_ends(hf_exchange *exchange) {
    const hf_decoder *const decoder = exchange->decoder;
    if (decoder == NULL || exchange->discarding) {
        return true;
    }
    const uint64_t ignored = hf_decoder_ignored(decoder);
    if (!hf_decoder_may_end(decoder)) {
        fail(exchange, ignored > 0
                           ? "bytes follow a deflate stream that has no checksum to show that "
                             "it is whole"
                           : "the compressed data is cut short");
        return false;
    }
    exchange->order.reply->ignored_bytes = ignored;
    return true;
}
