/* What the files for requests share. A program that reads only responses links none of them. */
#ifndef HARDFRAME_REQUEST_H
#define HARDFRAME_REQUEST_H

#include "fields.h"

/* Case matters in a method. */
#define HF_METHOD_IS(method, word)                                                                 \
    ((method).length == sizeof(word) - 1 &&                                                        \
     hf_load((method).bytes, sizeof(word) - 1) == hf_load((word), sizeof(word) - 1))

enum {
    HF_NO_PORT = -1,
    HF_PORT_DIGITS = 5,
};

/* host[:port], or nothing. */
typedef struct hf_authority {
    hf_text text;
    size_t host_length;
    int32_t port; /* Or HF_NO_PORT. */
} hf_authority;

/* A part that is missing is empty, at the target's start. */
typedef struct hf_target {
    hf_target_form form;
    hf_text scheme;
    hf_authority authority;
    hf_text path;
} hf_target;

/* request_line.c: an hf_start_line_reader. It sets `method_length` and `target_length`. */
void hf_read_request_line(hf_parser *parser, const uint8_t *bytes, size_t size);

/* target.c */
bool hf_split_authority(hf_text text, hf_authority *authority);
hf_rule hf_split_target(hf_text method, hf_text text, hf_target *target);
bool hf_names_same_origin(const hf_target *target, const hf_authority *host);

#endif
