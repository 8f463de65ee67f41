// The lines that pass between the tool and an adapter: see docs/other-parsers.md.
#ifndef FUZZ_DIFF_PROTOCOL_H
#define FUZZ_DIFF_PROTOCOL_H

#include "spec/model.h"

enum {
    DIFF_EXIT_TROUBLE = 2,
};

// What an adapter declares that it cannot report or do.
typedef enum {
    DIFF_NO_END,
    DIFF_NO_BODY,
    DIFF_NO_REQUESTS,
    DIFF_NO_RESPONSES,
    DIFF_NO_INTERIM,
    DIFF_NO_HEAD,
    DIFF_NO_CONNECT,
    DIFF_NO_UPGRADE,
    DIFF_LACK_COUNT,
} diff_lack;

typedef struct {
    char name[48]; // visible ASCII
    bool lacks[DIFF_LACK_COUNT];
} diff_parser;

// As spec_aspect bits.
unsigned diff_unreported(const diff_parser *parser);

void diff_append_text(spec_bytes *line, const char *text);
void diff_append_hex(spec_bytes *line, const uint8_t *bytes, size_t size);
bool diff_append_unhexed(spec_bytes *bytes, const char *hex, size_t size);

// "GET", "HEAD" or "CONNECT", with "+upgrade" if it asks for one.
const char *diff_request_name(spec_request request);

void diff_write_input(spec_bytes *line, uint64_t number, const spec_input *input);

// Each takes a line with no LF, and returns NULL or what is wrong with it. The error text of a
// refused message is its `reason`.
const char *diff_read_greeting(const spec_bytes *line, diff_parser *parser);
const char *diff_read_reply(const spec_bytes *line, const diff_parser *parser, uint64_t number,
                            size_t stream_length, spec_transcript *reading);

#endif
