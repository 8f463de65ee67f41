/* The gzip and deflate content codings, a piece at a time and in fixed memory. */
#ifndef CLIENT_EXCHANGE_DECODER_H
#define CLIENT_EXCHANGE_DECODER_H

#include "client/hardframe_client.h"

typedef enum hf_coding {
    HF_CODING_NONE,
    HF_CODING_GZIP,
    HF_CODING_DEFLATE,
    HF_CODING_UNSUPPORTED, /* Another coding, or more than one. */
} hf_coding;

typedef enum hf_decoded {
    HF_DECODED_ALL,  /* It needs more input. */
    HF_DECODED_SOME, /* Call again, even with no input left. */
    HF_DECODED_CORRUPT,
    HF_DECODED_NO_MEMORY,
} hf_decoded;

typedef struct hf_decoder hf_decoder;

hf_coding hf_coding_of(const hf_section *head);

/* For gzip or deflate. Returns NULL if memory is short. */
hf_decoder *hf_decoder_new(hf_coding coding);
void hf_decoder_free(hf_decoder *decoder);

/* Takes what it reads off the front of `*input`, and sets `*size` to what it wrote. */
hf_decoded hf_decode(hf_decoder *decoder, hf_span *input, char *output, size_t capacity,
                     size_t *size);

/* How many bytes have followed the last stream without starting another. */
uint64_t hf_decoder_ignored(const hf_decoder *decoder);

/* Whether the input may end here: it was empty, or its last stream is whole. Only a checksum shows
 * that, if bytes follow: text that is wrongly called deflate often starts with a short raw stream.
 */
bool hf_decoder_may_end(const hf_decoder *decoder);

#endif
