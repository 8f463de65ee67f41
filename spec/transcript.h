// What a recipient made of one byte stream. The model, a driver of the parser and adapters of other
// parsers each fill one, and the results are compared.
//
// Start from `spec_transcript transcript = {0};` and clear it between inputs. It keeps its memory,
// so a warm transcript does not allocate. It owns copies of all bytes.
#ifndef SPEC_TRANSCRIPT_H
#define SPEC_TRANSCRIPT_H

#include "spec/bytes.h"

typedef enum {
    SPEC_INCOMPLETE,
    SPEC_OK,
    SPEC_REFUSED,
} spec_verdict;

typedef enum {
    SPEC_FRAMING_NONE, // interim, 204, 304, a response to HEAD, or a request with no body
    SPEC_FRAMING_LENGTH,
    SPEC_FRAMING_CHUNKED,
    SPEC_FRAMING_CLOSE,
    SPEC_FRAMING_SWITCHED, // 101, or 2xx to CONNECT
} spec_framing;

typedef enum {
    SPEC_FORM_ORIGIN,
    SPEC_FORM_ABSOLUTE,
    SPEC_FORM_AUTHORITY,
    SPEC_FORM_ASTERISK,
} spec_form;

typedef enum {
    SPEC_METHOD_PLAIN, // any method but the two below
    SPEC_METHOD_HEAD,
    SPEC_METHOD_CONNECT,
} spec_method;

typedef struct {
    spec_method method;
    bool upgrade; // the request asked for one
} spec_request;

typedef struct {
    spec_bytes name;
    spec_bytes value; // trimmed at both ends
} spec_field;

typedef struct {
    spec_field *items;
    size_t count;
    size_t capacity;
} spec_fields;

// Each group of members counts only under its condition. Otherwise it is neither compared nor
// printed, so whoever fills a message need not undo partial work.
typedef struct {
    spec_verdict verdict;
    uint64_t start;  // stream offset of the start line, past any whole CRLF before a request
    unsigned status; // 0 until read, and in a request

    // Once the status is read or the head is accepted.
    unsigned minor_version;

    // Once the head is accepted, which SPEC_OK implies.
    bool head_accepted;
    spec_bytes reason;
    spec_fields fields;
    spec_framing framing;
    bool keep_alive;
    bool has_content_length; // declared, whether or not it frames the body
    uint64_t content_length;
    spec_bytes body; // de-chunked; all that arrived, if the message did not end

    // SPEC_OK only.
    spec_fields trailers;
    uint64_t end; // stream offset just past the message

    // SPEC_REFUSED only.
    const char *rule; // not owned; NULL from a recipient that does not name its refusals
    uint64_t offset;
    unsigned answer; // the status for a refused request; 0 in a response

    // Once the head is accepted. In a response they stay empty.
    spec_bytes method;
    spec_bytes target;
    spec_form form;
    spec_bytes path;
    spec_bytes host; // the target's if it names one, else Host's
    spec_bytes port;
    spec_request asked;
    bool expects_continue;
} spec_message;

typedef struct {
    spec_message *messages; // interim responses included
    size_t count;
    size_t capacity;
    // The stream ended with no byte of the awaited response, so the request may be safe to retry.
    // An interim response counts as bytes of that response. Likewise for a stream of requests.
    bool no_response;
} spec_transcript;

void spec_transcript_clear(spec_transcript *transcript);
void spec_transcript_free(spec_transcript *transcript);

// Appends an empty, incomplete message. The pointer is valid until the next append.
spec_message *spec_transcript_add(spec_transcript *transcript, uint64_t start);

// Appends a field. A recipient that gets a field in pieces can append to the result, which is valid
// until the next field is added.
spec_field *spec_fields_add(spec_fields *fields, const void *name, size_t name_length,
                            const void *value, size_t value_length);

// For a message that stands alone. A transcript frees its own.
void spec_message_free(spec_message *message);

bool spec_message_has_head(const spec_message *message);

// True for a complete 1xx other than 101.
bool spec_message_is_interim(const spec_message *message);

const char *spec_verdict_name(spec_verdict verdict);
const char *spec_framing_name(spec_framing framing);
const char *spec_form_name(spec_form form);
const char *spec_method_name(spec_method method); // GET stands for any plain method

// One bit for each thing that can differ, in the order of comparison.
typedef enum {
    SPEC_SAME = 0,
    SPEC_ASPECT_START = 1 << 0,
    SPEC_ASPECT_VERDICT = 1 << 1,
    SPEC_ASPECT_RULE = 1 << 2,
    SPEC_ASPECT_OFFSET = 1 << 3,
    SPEC_ASPECT_STATUS = 1 << 4,
    SPEC_ASPECT_VERSION = 1 << 5,
    SPEC_ASPECT_HEAD_ACCEPTED = 1 << 6,
    SPEC_ASPECT_REASON = 1 << 7,
    SPEC_ASPECT_FIELDS = 1 << 8,
    SPEC_ASPECT_FRAMING = 1 << 9,
    SPEC_ASPECT_CONTENT_LENGTH = 1 << 10,
    SPEC_ASPECT_BODY = 1 << 11,
    SPEC_ASPECT_TRAILERS = 1 << 12,
    SPEC_ASPECT_END = 1 << 13,
    SPEC_ASPECT_KEEP_ALIVE = 1 << 14,
    SPEC_ASPECT_MESSAGE_COUNT = 1 << 15,
    SPEC_ASPECT_NO_RESPONSE = 1 << 16,
    SPEC_ASPECT_METHOD = 1 << 17,
    SPEC_ASPECT_TARGET = 1 << 18,
    SPEC_ASPECT_FORM = 1 << 19,
    SPEC_ASPECT_PATH = 1 << 20,
    SPEC_ASPECT_HOST = 1 << 21,
    SPEC_ASPECT_PORT = 1 << 22,
    SPEC_ASPECT_ASKED = 1 << 23,
    SPEC_ASPECT_EXPECTS_CONTINUE = 1 << 24,
    SPEC_ASPECT_ANSWER = 1 << 25,
} spec_aspect;

typedef struct {
    spec_aspect aspect;
    size_t message; // index of the message that differs, or that only one side has
} spec_difference;

// The set of spec_aspect bits that count in both messages and differ.
unsigned spec_message_differences(const spec_message *left, const spec_message *right);

// The first difference outside `ignored`, a set of spec_aspect bits. Its aspect is SPEC_SAME when
// there is none.
spec_difference spec_transcript_compare(const spec_transcript *left, const spec_transcript *right,
                                        unsigned ignored);

// The earliest of a set of spec_aspect bits, or SPEC_SAME for none.
spec_aspect spec_first_aspect(unsigned aspects);

const char *spec_aspect_name(spec_aspect aspect);

void spec_transcript_print(FILE *stream, const spec_transcript *transcript);

// With a question mark for each value whose spec_aspect bit is in `unreported`.
void spec_transcript_print_reported(FILE *stream, const spec_transcript *transcript,
                                    unsigned unreported);

#endif
