// rules.md as the proofs state it: automata that take one byte at a time, and plain statements of
// what is judged at a blank line. Each step is a pure function with no loop. A refusal is a `rule`
// other than HF_RULE_NONE, at the byte just given, and no step may follow it.
//
// It takes only types and names from the public header. fuzz/harness/automaton_check.c runs it on
// streams.
#ifndef SPEC_AUTOMATON_H
#define SPEC_AUTOMATON_H

#include "hardframe.h"

bool spec_is_digit(uint8_t byte);
bool spec_is_hex(uint8_t byte);
bool spec_is_letter(uint8_t byte);
bool spec_is_space(uint8_t byte); // or tab
bool spec_is_control(uint8_t byte);
bool spec_is_token(uint8_t byte);
uint8_t spec_lower(uint8_t byte);

// ---- Heads and trailers ----

// Named for where the next byte stands.
typedef enum {
    SPEC_IN_STATUS, // a status line's first 13 bytes
    SPEC_AT_METHOD,
    SPEC_IN_METHOD,
    SPEC_AT_TARGET,
    SPEC_IN_TARGET,
    SPEC_IN_VERSION, // a request's, with its CR
    SPEC_IN_REASON,
    SPEC_AT_LF,
    SPEC_AT_LINE,
    SPEC_IN_NAME,
    SPEC_IN_VALUE,
    SPEC_AT_LAST_LF,
    SPEC_PAST_SECTION,
} spec_place;

typedef struct {
    spec_place place;
    hf_rule rule;
} spec_move;

// The grammar alone. `index` counts the bytes of the status line, or of the version, before this
// one. `preface` says that the line, with this byte, is "PRI * HTTP/2".
spec_move spec_status_step(uint32_t index, uint8_t byte);
spec_move spec_request_line_step(spec_place place, uint32_t index, bool preface, uint8_t byte);
spec_move spec_line_step(spec_place place, uint8_t byte); // from SPEC_IN_REASON on

// Starts as zeros, but for `place`: SPEC_IN_STATUS, SPEC_AT_METHOD, or in trailers SPEC_AT_LINE.
typedef struct {
    spec_place place;
    hf_rule rule; // too-many-interim has an offset of its own
    uint32_t size;
    uint32_t fields;
    uint32_t version_bytes;
    bool unlike_preface;
    unsigned status;
    unsigned minor_version;
} spec_section;

typedef struct {
    uint32_t size;
    uint32_t fields;
    bool trailers;
    bool interim_allowed;
} spec_section_limits;

spec_section spec_section_step(spec_section section, spec_section_limits limits, uint8_t byte);

// ---- A chunked body, up to its trailers ----

typedef enum {
    SPEC_AT_SIZE,
    SPEC_IN_SIZE,
    SPEC_AFTER_SIZE,
    SPEC_AT_EXTENSION,
    SPEC_IN_EXTENSION,
    SPEC_AFTER_EXTENSION,
    SPEC_AT_ARGUMENT,
    SPEC_IN_ARGUMENT,
    SPEC_IN_QUOTES,
    SPEC_AFTER_BACKSLASH,
    SPEC_AFTER_ARGUMENT,
    SPEC_AT_SIZE_LF,
    SPEC_IN_DATA, // just the bytes that are given here are body
    SPEC_AT_DATA_CR,
    SPEC_AT_DATA_LF,
    SPEC_PAST_CHUNKS,
    SPEC_NO_CHUNK_PLACE,
} spec_chunk_place;

// Starts as zeros, but for `allowance`, which starts as the limit on overhead.
typedef struct {
    spec_chunk_place place;
    hf_rule rule;
    uint32_t line_bytes;
    uint64_t size;      // as read so far, and then the data still due
    uint64_t allowance; // the limit, plus the body so far, less the overhead so far
} spec_chunks;

spec_chunks spec_chunk_step(spec_chunks chunks, uint32_t line_limit, uint8_t byte);

// ---- Target and Host ----

typedef struct {
    const uint8_t *bytes;
    size_t length;
} spec_text;

bool spec_text_is(spec_text text, const char *word); // ignoring case; `word` is in lower case
bool spec_text_is_exactly(spec_text text, const char *word);

typedef enum {
    SPEC_AT_HOST,
    SPEC_IN_HOST,
    SPEC_AT_ADDRESS,
    SPEC_IN_ADDRESS,
    SPEC_AFTER_ADDRESS,
    SPEC_IN_PORT,
    SPEC_NO_AUTHORITY, // which no byte leaves
} spec_authority_place;

// Starts as zeros.
typedef struct {
    spec_authority_place place;
    size_t host_length;
    uint32_t port_digits;
    uint32_t port;
} spec_authority;

spec_authority spec_authority_step(spec_authority authority, uint8_t byte);
bool spec_authority_is_whole(spec_authority authority);

// A target in absolute form. The bytes given in SPEC_IN_AUTHORITY, but for the one that leaves it,
// are its authority. No byte leaves the last two.
typedef enum {
    SPEC_AT_SCHEME,
    SPEC_IN_SCHEME,
    SPEC_AT_SLASH,
    SPEC_AT_SECOND_SLASH,
    SPEC_IN_AUTHORITY,
    SPEC_IN_PATH,
    SPEC_NOT_ABSOLUTE,
} spec_absolute_place;

spec_absolute_place spec_absolute_step(spec_absolute_place place, uint8_t byte);

// The one form that this target may have.
hf_target_form spec_form_for(spec_text method, spec_text target);

// The port that is compared with the other side's; -1 equals no number.
int32_t spec_port_of(spec_authority authority, spec_text scheme);

// ---- Framing fields ----

// What a head has said so far. Starts as zeros, but for the first two.
typedef struct {
    bool request;
    unsigned minor_version;
    bool has_length;
    uint64_t length;
    bool chunked;
    bool close;
    bool keep_alive;
    bool names_upgrade; // in Connection
    bool has_upgrade;   // a field with a value
} spec_declared;

// One member of a Content-Length, untrimmed. Starts as zeros.
typedef struct {
    enum {
        SPEC_AT_NUMBER,
        SPEC_IN_NUMBER,
        SPEC_AFTER_NUMBER,
        SPEC_NO_NUMBER,
    } place;
    bool too_large;
    uint64_t value;
} spec_number;

spec_number spec_number_step(spec_number number, uint8_t byte);

// Each takes one member, or one field, and returns the rule that it breaks.
hf_rule spec_judge_length(spec_declared *declared, spec_number member);
hf_rule spec_judge_encoding(spec_declared *declared, spec_text value, bool tab_follows);
hf_rule spec_judge_option(spec_declared *declared, spec_text member, bool only_token_bytes);
hf_rule spec_judge_trailer(bool request, spec_text name);

// ---- After the fields. `asked` holds HF_REQUEST_* bits. ----

hf_rule spec_judge_status(const spec_declared *declared, unsigned status, unsigned asked);
hf_rule spec_judge_request(const spec_declared *declared, bool has_host, bool connect);
hf_framing spec_response_framing(const spec_declared *declared, unsigned status, unsigned asked);
hf_framing spec_request_framing(const spec_declared *declared, bool connect);
bool spec_response_allows_reuse(const spec_declared *declared, unsigned status, unsigned asked);
bool spec_request_allows_reuse(const spec_declared *declared, bool connect);

#endif
