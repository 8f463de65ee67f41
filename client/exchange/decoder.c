#include "client/exchange/decoder.h"

#include "client/base/memory.h"
#include "client/base/tasks.h"
#include "client/base/text.h"

#define ZLIB_CONST
#include <zlib.h>

enum {
    GZIP_WINDOW = 16 + MAX_WBITS,
    RAW_WINDOW = -MAX_WBITS,
    GZIP_FIRST_BYTE = 0x1F,
    GZIP_MAGIC_SIZE = 2,
};

struct hf_decoder {
    z_stream stream;
    hf_coding coding;
    uint8_t start[2]; /* These tell zlib's wrapper from raw deflate. */
    uint8_t start_size;
    uint8_t start_used;
    bool initialised;
    bool ended; /* At the end of a stream. */
    bool later_member;
    uint64_t ignored;
};

hf_coding hf_coding_of(const hf_section *head) {
    hf_coding coding = HF_CODING_NONE;
    for (const hf_field *field = NULL; (field = hf_field_named(head, "Content-Encoding", field));) {
        for (hf_span list = hf_field_value(head, field); list.size > 0;) {
            const hf_span name = hf_trimmed(hf_take_until(&list, ','));
            if (name.size == 0 || hf_is_named(name, "identity") || hf_is_named(name, "none")) {
                continue;
            }
            const bool gzip = hf_is_named(name, "gzip") || hf_is_named(name, "x-gzip");
            if (coding != HF_CODING_NONE || (!gzip && !hf_is_named(name, "deflate"))) {
                return HF_CODING_UNSUPPORTED;
            }
            coding = gzip ? HF_CODING_GZIP : HF_CODING_DEFLATE;
        }
    }
    return coding;
}

static void *allocate(void *context, unsigned count, unsigned size) {
    (void)context;
    return hf_reallocate(NULL, (size_t)count * size);
}

static void deallocate(void *context, void *memory) {
    (void)context;
    hf_deallocate(memory);
}

hf_decoder *hf_decoder_new(hf_coding coding) {
    hf_decoder *const decoder = hf_allocate(sizeof *decoder);
    if (decoder != NULL) {
        decoder->stream.zalloc = allocate;
        decoder->stream.zfree = deallocate;
        decoder->coding = coding;
    }
    return decoder;
}

void hf_decoder_free(hf_decoder *decoder) {
    if (decoder != NULL && decoder->initialised) {
        inflateEnd(&decoder->stream);
    }
    hf_deallocate(decoder);
}

/* "deflate" means RFC 1950's wrapper, but some servers leave it off. */
static int window_for(const hf_decoder *decoder) {
    if (decoder->coding == HF_CODING_GZIP) {
        return GZIP_WINDOW;
    }
    const bool wrapped = (decoder->start[0] & 0x8F) == Z_DEFLATED &&
                         (decoder->start[0] << 8 | decoder->start[1]) % 31 == 0;
    return wrapped ? MAX_WBITS : RAW_WINDOW;
}

/* RFC 1952 section 2.2: gzip members may follow each other. Anything else is only counted. */
static int pass_end(hf_decoder *decoder) {
    z_stream *const stream = &decoder->stream;
    if (decoder->coding == HF_CODING_GZIP && decoder->ignored == 0 &&
        stream->next_in[0] == GZIP_FIRST_BYTE) {
        decoder->ended = false;
        decoder->later_member = true;
        return inflateReset(stream);
    }
    decoder->ignored += stream->avail_in;
    stream->next_in += stream->avail_in;
    stream->avail_in = 0;
    return Z_OK;
}

static int inflate_member(hf_decoder *decoder) {
    const int result = inflate(&decoder->stream, Z_NO_FLUSH);
    const bool no_member = result == Z_DATA_ERROR && decoder->later_member &&
                           decoder->stream.total_in == GZIP_MAGIC_SIZE;
    decoder->ignored = no_member ? GZIP_MAGIC_SIZE : 0;
    decoder->ended = result == Z_STREAM_END || no_member;
    return decoder->ended ? Z_OK : result;
}

static hf_decoded inflate_some(hf_decoder *decoder, hf_span *input) {
    z_stream *const stream = &decoder->stream;
    stream->next_in = (const uint8_t *)input->bytes;
    stream->avail_in = (unsigned)hf_least(input->size, UINT32_MAX);
    const unsigned room = stream->avail_out;
    int result = Z_OK;
    /* A whole stream is handed over before what follows it can fail. */
    while (result == Z_OK && stream->avail_out > 0 &&
           !(decoder->ended && (stream->avail_in == 0 || stream->avail_out < room))) {
        result = decoder->ended ? pass_end(decoder) : inflate_member(decoder);
    }
    *input = hf_span_between((const char *)stream->next_in, input->bytes + input->size);
    if (result != Z_OK && result != Z_BUF_ERROR) {
        return result == Z_MEM_ERROR ? HF_DECODED_NO_MEMORY : HF_DECODED_CORRUPT;
    }
    return stream->avail_out == 0 || input->size > 0 ? HF_DECODED_SOME : HF_DECODED_ALL;
}

hf_decoded hf_decode(hf_decoder *decoder, hf_span *input, char *output, size_t capacity,
                     size_t *size) {
    *size = 0;
    while (decoder->start_size < sizeof decoder->start && input->size > 0) {
        decoder->start[decoder->start_size++] = (uint8_t)input->bytes[0];
        *input = (hf_span){input->bytes + 1, input->size - 1};
    }
    if (decoder->start_size < sizeof decoder->start) {
        return HF_DECODED_ALL;
    }
    if (!decoder->initialised && inflateInit2(&decoder->stream, window_for(decoder)) != Z_OK) {
        return HF_DECODED_NO_MEMORY;
    }
    decoder->initialised = true;
    decoder->stream.next_out = (uint8_t *)output;
    decoder->stream.avail_out = (unsigned)hf_least(capacity, UINT32_MAX);

    hf_decoded decoded = HF_DECODED_ALL;
    if (decoder->start_used < decoder->start_size) {
        hf_span start = {(const char *)decoder->start + decoder->start_used,
                         (size_t)(decoder->start_size - decoder->start_used)};
        decoded = inflate_some(decoder, &start);
        decoder->start_used = (uint8_t)(decoder->start_size - start.size);
    }
    if (decoded == HF_DECODED_ALL) {
        decoded = inflate_some(decoder, input);
    }
    *size = (size_t)((char *)decoder->stream.next_out - output);
    return decoded;
}

uint64_t hf_decoder_ignored(const hf_decoder *decoder) {
    return decoder->ignored;
}

bool hf_decoder_may_end(const hf_decoder *decoder) {
    return decoder->start_size == 0 ||
           (decoder->ended && (decoder->ignored == 0 || window_for(decoder) != RAW_WINDOW));
}
