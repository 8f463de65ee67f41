/* What the writers of responses and of requests share. */
#ifndef HARDFRAME_WRITER_H
#define HARDFRAME_WRITER_H

#include "fields.h"

/* Counts on past the buffer's end, so as to say how much room is needed. */
typedef struct hf_draft {
    char *bytes;
    size_t capacity;
    size_t size;
    hf_rule broken;
    bool owns_host;
} hf_draft;

#define HF_PUT(out, literal) hf_put((out), (literal), sizeof(literal) - 1)

void hf_put(hf_draft *out, const void *bytes, size_t size);
void hf_put_decimal(hf_draft *out, uint64_t number);
/* The caller's text, in which a CR or LF breaks `rule`. */
void hf_put_line_text(hf_draft *out, hf_text text, hf_rule rule);
void hf_put_field(hf_draft *out, hf_text name, hf_text value);
void hf_put_lines(hf_draft *out, const hf_lines *lines);
/* And the blank line. */
void hf_put_framing(hf_draft *out, hf_framing framing, uint64_t content_length);

/* The first refusal is the one that is kept. */
hf_written hf_refuse_to_write(hf_parser *checker, hf_misuse misuse);
/* WRITTEN means that the draft is ready to be read back. */
hf_written hf_finish_draft(hf_parser *checker, const hf_draft *out, size_t *size);
/* After reading back. */
hf_written hf_confirm(hf_parser *checker, bool as_meant, size_t *size);

#endif
