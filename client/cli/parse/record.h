// What is known of the message being read, and the ways to show it.
#ifndef CLI_PARSE_RECORD_H
#define CLI_PARSE_RECORD_H

#include "client/cli/output.h"
#include "client/cli/parse/input.h"
#include "hardframe.h"

typedef enum {
    VERDICT_OK,
    VERDICT_REFUSED,
    VERDICT_INCOMPLETE,
} parse_verdict;

enum {
    PREVIEW_SIZE = 64,
};

typedef struct {
    parse_verdict verdict;
    bool is_request;
    hf_request_head request; // All zero until the head is accepted.
    // Without a head, only its status and version count. It has a request's framing too.
    hf_response response;
    hf_section head; // Empty until the head is accepted.
    hf_section trailers;
    hf_refusal refusal;
    uint64_t start;
    uint64_t end; // Of the message if it is ok; of the input if it is incomplete.
    uint64_t body_bytes;
    char preview[PREVIEW_SIZE]; // The start of the body.
    const char *hint;           // The likely cause of a failure, or NULL.
} parse_record;

static inline bool record_has_head(const parse_record *record) {
    return record->head.size > 0;
}

static inline size_t record_preview_size(const parse_record *record) {
    return record->body_bytes < PREVIEW_SIZE ? (size_t)record->body_bytes : PREVIEW_SIZE;
}

static inline bool record_is_interim(const parse_record *record) {
    return !record->is_request && record->response.status < 200 &&
           record->response.framing != HF_FRAMING_SWITCHED;
}

// json.c: one line.
void json_record(cli_output *output, const parse_record *record);

// text.c: the head as soon as it is accepted, and the rest when the message is over.
void text_head(cli_output *output, const parse_record *record, bool is_first);
void text_rest(cli_output *output, const parse_record *record);

// diagnostic.c: explains a refused or incomplete message on standard error.
void diagnose(const char *input_name, const parse_record *record, const parse_excerpt *excerpt);

// hint.c: recognises a capture that an editor or a tool has changed, or returns NULL.
// `swallowed_head` says that a body so far began like a status line.
const char *hint_for(const parse_record *record, const parse_excerpt *excerpt, bool swallowed_head);
bool hint_body_is_head(const parse_record *record);

#endif
