/*
 * hardframe: a strict HTTP/1.1 parser, for responses and requests.
 *
 * Conventions, stated once:
 * - Nothing here allocates, blocks, calls back or aborts, and there is nothing to free.
 * - Input needs no padding or terminator and is never read past its size.
 * - Pointers are never NULL, unless a contract says so or the size beside them is 0.
 * - One thread uses a parser at a time. Parsers share nothing, unless given one field array.
 * - How the input is split, and which kernel scans it, never changes the outcome.
 */
#ifndef HARDFRAME_H
#define HARDFRAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#if defined(__GNUC__)
#define HF_MUST_USE __attribute__((warn_unused_result))
#else
#define HF_MUST_USE
#endif

#define HF_VERSION "0.2.0"

/* ---- What the caller supplies ---- */

/* What was asked, which decides how the answer is framed. Combine with `|`. */
enum {
    HF_REQUEST_PLAIN = 0,
    HF_REQUEST_HEAD = 1,
    HF_REQUEST_CONNECT = 2,
    HF_REQUEST_UPGRADE = 4,
};

enum {
    HF_DEFAULT_HEAD_BYTES = 65536,
    HF_DEFAULT_FIELDS = 256,
    HF_DEFAULT_INTERIM_RESPONSES = 100,
    HF_DEFAULT_CHUNK_LINE_BYTES = 4096,
    HF_DEFAULT_CHUNK_OVERHEAD_BYTES = 16384,
    HF_DEFAULT_TRAILER_BYTES = 16384,
};

/* Zero selects the default. Sizes include every CRLF. */
typedef struct hf_limits {
    uint32_t head_bytes;
    uint32_t fields; /* In one head, or in the trailers. */
    uint32_t interim_responses;
    uint32_t chunk_line_bytes;
    uint32_t chunk_overhead_bytes; /* Extensions and padding may pass the body's size by this. */
    uint32_t trailer_bytes;
} hf_limits;

/* ---- What the parser reports ---- */

typedef enum hf_event {
    HF_EVENT_NEED_MORE, /* Call again with the unconsumed bytes and at least one new one. */
    HF_EVENT_INTERIM,   /* A whole 1xx head. Another head follows. */
    HF_EVENT_HEAD,      /* The whole final head, with its framing decided. */
    HF_EVENT_BODY,      /* One or more spans of body. */
    /* Each of the rest repeats, consuming nothing. Only END can be left, for the next message. */
    HF_EVENT_END, /* The message is complete. The first time, the section holds its trailers. */
    HF_EVENT_SWITCHED,    /* HTTP is over: the unconsumed bytes belong to another protocol. */
    HF_EVENT_REFUSED,     /* See hf_parser.refusal. Close the connection. */
    HF_EVENT_TRUNCATED,   /* The input ended inside a message. */
    HF_EVENT_NO_RESPONSE, /* The input ended before the message's first byte. */
} hf_event;

#define HF_EVENT_NO_REQUEST HF_EVENT_NO_RESPONSE

typedef enum hf_framing {
    HF_FRAMING_NONE,
    HF_FRAMING_LENGTH,
    HF_FRAMING_CHUNKED,
    HF_FRAMING_CLOSE,
    HF_FRAMING_SWITCHED,
} hf_framing;

/* Values and names are stable: new rules are added at the end. spec/rules.md defines each. */
typedef enum hf_rule {
    HF_RULE_NONE,
    HF_RULE_CALLER_MISUSE, /* A call broke its contract. The input is not at fault. */
    HF_RULE_STATUS_PREFIX,
    HF_RULE_STATUS_VERSION,
    HF_RULE_STATUS_CODE,
    HF_RULE_REASON_CONTROL,
    HF_RULE_BARE_CR,
    HF_RULE_BARE_LF,
    HF_RULE_OBS_FOLD,
    HF_RULE_FIELD_NAME_EMPTY,
    HF_RULE_FIELD_NAME_SPACE,
    HF_RULE_FIELD_NAME_BYTE,
    HF_RULE_FIELD_COLON_MISSING,
    HF_RULE_FIELD_VALUE_CONTROL,
    HF_RULE_CONTENT_LENGTH_SYNTAX,
    HF_RULE_CONTENT_LENGTH_TOO_LARGE,
    HF_RULE_CONTENT_LENGTH_CONFLICT,
    HF_RULE_TRANSFER_ENCODING_WITH_LENGTH,
    HF_RULE_TRANSFER_ENCODING_HTTP_1_0,
    HF_RULE_TRANSFER_ENCODING_REPEATED,
    HF_RULE_TRANSFER_ENCODING_VALUE,
    HF_RULE_TRANSFER_ENCODING_TAB,
    HF_RULE_CONNECTION_NAMES_LENGTH,
    HF_RULE_UPGRADE_NOT_REQUESTED,
    HF_RULE_UPGRADE_HTTP_1_0,
    HF_RULE_UPGRADE_FIELD_MISSING,
    HF_RULE_CHUNK_SIZE_SYNTAX,
    HF_RULE_CHUNK_SIZE_TOO_LARGE,
    HF_RULE_CHUNK_EXTENSION_SYNTAX,
    HF_RULE_CHUNK_DATA_END,
    HF_RULE_TRAILER_FRAMING_FIELD,
    HF_RULE_HEAD_TOO_LARGE,
    HF_RULE_TOO_MANY_FIELDS,
    HF_RULE_TOO_MANY_INTERIM,
    HF_RULE_CHUNK_LINE_TOO_LONG,
    HF_RULE_CHUNK_OVERHEAD_TOO_LARGE,
    HF_RULE_TRAILERS_TOO_LARGE,
    HF_RULE_MESSAGE_AFTER_CLOSE,
    HF_RULE_REQUEST_METHOD,
    HF_RULE_REQUEST_VERSION,
    HF_RULE_VERSION_UNSUPPORTED,
    HF_RULE_HTTP_2_PREFACE,
    HF_RULE_TLS_HANDSHAKE,
    HF_RULE_REQUEST_LINE_TOO_LONG,
    HF_RULE_TARGET_BYTE,
    HF_RULE_TARGET_FORM,
    HF_RULE_TARGET_AUTHORITY,
    HF_RULE_HOST_MISSING,
    HF_RULE_HOST_REPEATED,
    HF_RULE_HOST_SYNTAX,
    HF_RULE_HOST_MISMATCH,
    HF_RULE_CONNECTION_NAMES_HOST,
    HF_RULE_TRAILER_HOST,
    HF_RULE_CONTENT_LENGTH_REPEATED,
    HF_RULE_CONNECT_WITH_BODY,
    HF_RULE_COUNT,
} hf_rule;

/* Which contract a call broke. hf_refusal_message puts each into words. */
typedef enum hf_misuse {
    HF_MISUSE_NONE,
    HF_MISUSE_INPUT_SHRANK,
    HF_MISUSE_NO_ROOM,
    HF_MISUSE_INSIDE_MESSAGE,
    HF_MISUSE_DIRECTION,
    HF_MISUSE_NOT_EXPECTED,
    HF_MISUSE_NO_HEAD,
    HF_MISUSE_BODY_TOO_LONG,
    HF_MISUSE_BODY_TOO_SHORT,
    HF_MISUSE_WRITERS_FIELD,
    HF_MISUSE_FRAMING,
    HF_MISUSE_TRAILERS,
    HF_MISUSE_COUNT,
} hf_misuse;

/* Bytes of a section, by offset from its start, so that the buffer may move. */
typedef struct hf_range {
    uint32_t offset;
    uint32_t length;
} hf_range;

typedef struct hf_field {
    hf_range name;  /* A token, in the sender's letter case. */
    hf_range value; /* Trimmed. Holds no control but tab; may hold 0x80-0xFF. */
} hf_field;

/* A head or the trailers. `fields` lasts until the next call to parse with that array. */
typedef struct hf_section {
    const char *bytes; /* Within the input of the call that reported it. */
    const hf_field *fields;
    uint32_t size;
    uint32_t field_count;
} hf_section;

/* Body bytes, within the input of the call that reported them. Never empty. */
typedef struct hf_span {
    const char *bytes;
    size_t size;
} hf_span;

/* Every call sets the two counts. INTERIM, HEAD and END also set the section. */
typedef struct hf_result {
    size_t consumed; /* Drop this many bytes from the front of the input, whatever the event. */
    size_t span_count;
    hf_section section;
} hf_result;

#define HF_NO_LENGTH UINT64_MAX

/* The latest head. `status` and `minor_version` are set as soon as the code is read, and outlive a
 * refusal. The rest is set by INTERIM and HEAD. */
typedef struct hf_response {
    uint64_t content_length; /* As declared, even if no body follows; or HF_NO_LENGTH. */
    hf_range reason;
    hf_framing framing;
    uint16_t status; /* 100 to 999, or 0 until it is read. */
    uint8_t minor_version;
    bool keep_alive; /* After END, the connection may be reused. False after any failure. */
} hf_response;

typedef enum hf_target_form {
    HF_TARGET_ORIGIN,    /* /path?query */
    HF_TARGET_ABSOLUTE,  /* http://host:port/path?query */
    HF_TARGET_AUTHORITY, /* host:port, for CONNECT */
    HF_TARGET_ASTERISK,  /* *, for OPTIONS */
} hf_target_form;

/* Nothing is decoded or normalised. A part that is missing has length 0. */
typedef struct hf_request_head {
    uint64_t content_length; /* As declared, or HF_NO_LENGTH. */
    hf_range method;
    hf_range target;
    hf_range path;      /* With its query: in origin form the target, in absolute form its end. */
    hf_range authority; /* host[:port], from the target if it names one, and else from Host. */
    hf_range host;      /* With its brackets, if it has them. */
    hf_range port;
    hf_target_form form;
    hf_framing framing; /* NONE, LENGTH or CHUNKED. */
    unsigned asked;     /* HF_REQUEST_* bits, for hf_expect on the response's side. */
    uint8_t minor_version;
    bool keep_alive;       /* After END, another request may follow. */
    bool expects_continue; /* The client may wait for a 100 before it sends the body. */
} hf_request_head;

typedef struct hf_refusal {
    uint64_t offset; /* In the stream: counted from hf_parser_init. */
    hf_rule rule;
    hf_misuse misuse; /* With HF_RULE_CALLER_MISUSE. */
} hf_refusal;

/* Private. Its members are here only so that a parser can live on the stack or in a struct. */
typedef struct hf_state {
    hf_field *fields;
    uint64_t position;
    uint64_t remaining;
    uint64_t overhead_allowed;
    hf_limits limits;
    uint32_t scanned;
    uint32_t field_count;
    uint32_t interim_count;
    uint32_t method_length;
    uint32_t target_length;
    uint8_t phase;
    uint8_t step;
    uint8_t flags;
    uint8_t kernel;
} hf_state;

/* Read `response` and `refusal`; write nothing. */
typedef struct hf_parser {
    hf_response response;
    hf_refusal refusal;
    hf_state state;
} hf_parser;

/* ---- Parsing ---- */

/* Starts a stream: of requests, or of responses, the first to a plain request. `fields` must last
 * as long as the parser, which may write to any of its entries but keeps nothing there between
 * calls: a thread's parsers can share one array. A capacity below the field limit lowers that
 * limit. `limits` is copied, and may be NULL for the defaults. */
void hf_parser_init(hf_parser *parser, hf_field *fields, size_t field_capacity,
                    const hf_limits *limits);

/* Says what the next response answers: HF_REQUEST_* bits. Call it before the first response and
 * after each END. Inside a message it is misuse; after the other final events it does nothing. If
 * the last message forbade reuse, the next byte is refused. */
void hf_expect(hf_parser *parser, unsigned request);

/* Reads up to the next event. `input` starts with whatever the last call left unconsumed, which may
 * have moved but not changed. A head or the trailers stay unconsumed until whole, so the buffer
 * must be able to hold one byte more than their limit. BODY fills `spans`, whose capacity is at
 * least 1. After any event but NEED_MORE, call again before waiting for input, even with no bytes
 * left. */
HF_MUST_USE hf_event hf_parse(hf_parser *parser, const void *input, size_t size, hf_span *spans,
                              size_t span_capacity, hf_result *result);

/* Starts or goes on with a request's head: on a new stream, after END, or after its own NEED_MORE.
 * The input is as for hf_parse. HEAD fills `request`, with ranges of the section; then read on to
 * END with hf_parse or its variants, even if there is no body. */
HF_MUST_USE hf_event hf_parse_request_head(hf_parser *parser, const void *input, size_t size,
                                           hf_request_head *request, hf_result *result);

/* As hf_parse, but the spans hold at most `most` bytes in all. In a body, `most` is at least 1. */
HF_MUST_USE hf_event hf_parse_at_most(hf_parser *parser, const void *input, size_t size,
                                      size_t most, hf_span *spans, size_t span_capacity,
                                      hf_result *result);

/* As hf_parse, but BODY gives a single span, by moving the data of many chunks together. Only bytes
 * that this call consumes are overwritten. */
HF_MUST_USE hf_event hf_parse_in_place(hf_parser *parser, void *input, size_t size, hf_span *body,
                                       hf_result *result);

/* Reports a clean end of input, once hf_parse has asked for more. Returns END if that completes the
 * message, else TRUNCATED or NO_RESPONSE; after a final event, that event. A reset, or TLS ending
 * with no close_notify, is not a clean end: treat it as a failure, without this call. */
HF_MUST_USE hf_event hf_finish(hf_parser *parser, hf_result *result);

/* The first field called `name`, ignoring ASCII case, that follows `after` (NULL to search them
 * all); or NULL. */
HF_MUST_USE const hf_field *hf_find_field(const hf_section *section, const char *name,
                                          size_t name_length, const hf_field *after);

/* ---- For proxies ---- */

/* How many of the next bytes are body data that the parser need not see: the rest of a counted body
 * or of the present chunk; HF_NO_LENGTH in a body that runs until the close; else 0. */
HF_MUST_USE uint64_t hf_opaque_bytes(const hf_parser *parser);

/* Consumes that many bytes unseen, as after a splice. Any unconsumed bytes come first. More than
 * hf_opaque_bytes is misuse. */
void hf_skip(hf_parser *parser, uint64_t size);

/* Takes the next member, trimmed, off the front of a list-valued field's value. Empty members are
 * skipped, and a comma inside a quoted string does not count. Returns false if none is left. */
HF_MUST_USE bool hf_next_member(hf_span *list, hf_span *member);

/* Whether `token` is a member of any field called `name`. Both ignore ASCII case. */
HF_MUST_USE bool hf_has_token(const hf_section *section, const char *name, size_t name_length,
                              const char *token, size_t token_length);

/* One for each field of a section. */
typedef struct hf_field_mark {
    bool drop;
    uint32_t private_state[4];
} hf_field_mark;

/* Sets `drop` for each hop-by-hop field of `section`, and clears it for the rest, in linear time.
 * Those are the well-known ones, and any that a Connection field of `head` names. For a head, pass
 * it twice. For trailers, `head` is a copy: they overwrite its fields. */
void hf_mark_hop_by_hop(const hf_section *section, const hf_section *head, hf_field_mark *marks);

typedef struct hf_new_field {
    hf_span name;
    hf_span value;
} hf_new_field;

/* Field lines to write: those of `section` that are not marked `drop`, then the added ones. Each
 * pointer may be NULL. Framing is the writer's: Content-Length, and any name that starts with
 * Transfer-Encoding, is left out of the section, and adding one is misuse. */
typedef struct hf_lines {
    const hf_section *section;
    const hf_field_mark *marks;
    const hf_new_field *added;
    size_t added_count;
} hf_lines;

typedef struct hf_head {
    unsigned minor_version; /* An interim head is written as 1.1: llhttp stops after a 1.0 one. */
    unsigned status;
    hf_span reason;
    hf_lines lines;
    hf_framing framing; /* It is misuse if a recipient would not frame the response this way. */
    /* For LENGTH. With NONE it is written too, unless it is HF_NO_LENGTH or the status is 1xx, 204
     * or 304. */
    uint64_t content_length;
} hf_head;

/* Host is the writer's too: it is left out of the section, and adding one is misuse. */
typedef struct hf_new_request {
    unsigned minor_version;
    hf_span method;
    hf_span target;
    bool to_origin_form; /* Cuts the scheme and authority off a target in absolute form. */
    hf_span authority;   /* For Host. If it is empty: the target's, or else no Host. */
    hf_lines lines;
    hf_framing framing;
    uint64_t content_length; /* For LENGTH. */
} hf_new_request;

/* A writer reads back all that it writes, so it refuses whatever the parser would. Start `checker`
 * with hf_parser_init, on a field array that holds no section still in use. Call hf_expect on it
 * for each response, and find a refusal there. A refusal sticks: abort the connection. */
typedef struct hf_writer {
    hf_parser checker;
} hf_writer;

typedef enum hf_written {
    HF_WRITTEN,       /* Send the first `*size` bytes of the buffer. */
    HF_WRITE_NO_ROOM, /* The buffer needs `*size` bytes. The writer is unchanged. */
    HF_WRITE_REFUSED, /* Send nothing. */
} hf_written;

/* An interim or final head, in canonical form. The buffer does not overlap what is written. */
HF_MUST_USE hf_written hf_write_head(hf_writer *writer, const hf_head *head, void *buffer,
                                     size_t capacity, size_t *size);

/* Likewise, on a new stream or after hf_write_end. */
HF_MUST_USE hf_written hf_write_request(hf_writer *writer, const hf_new_request *request,
                                        void *buffer, size_t capacity, size_t *size);

/* What goes before and after some body data. Both are empty unless the body is chunked. */
typedef struct hf_wrapping {
    char before[sizeof "7fffffff\r\n"];
    uint8_t before_size;
    hf_span after;
} hf_wrapping;

/* Accounts for `size` bytes of body, which the caller sends, or splices, inside the wrapping. A
 * chunk holds at most INT32_MAX. */
HF_MUST_USE hf_written hf_write_body(hf_writer *writer, size_t size, hf_wrapping *wrapping);

/* Ends the message: with the last chunk and `trailers` (or NULL) if it is chunked, and otherwise
 * with no bytes. It is misuse to end a counted body early, or to give trailers where none can be
 * sent. Nothing can follow a body that runs until the close. */
HF_MUST_USE hf_written hf_write_end(hf_writer *writer, const hf_lines *trailers, void *buffer,
                                    size_t capacity, size_t *size);

/* ---- Rules, as static ASCII text ---- */

const char *hf_rule_name(hf_rule rule);      /* "obs-fold" */
const char *hf_rule_message(hf_rule rule);   /* What is wrong. */
const char *hf_rule_reason(hf_rule rule);    /* Why it matters. */
const char *hf_rule_reference(hf_rule rule); /* "RFC 9112 section 5.2", or "" if there is none. */

/* The rule's message or, for misuse, the contract that was broken. */
const char *hf_refusal_message(const hf_refusal *refusal);

/* The status with which to answer a refused request: 400, 414, 431, 501 or 505; 500 for misuse. */
unsigned hf_rule_answer(hf_rule rule);

/* ---- Kernels. A parser starts with the fastest that the CPU runs. ---- */

typedef enum hf_kernel {
    HF_KERNEL_PORTABLE, /* Of those that one CPU runs, the slowest is first. */
    HF_KERNEL_AVX2,
    HF_KERNEL_AVX512,
    HF_KERNEL_NEON,
    HF_KERNEL_COUNT,
} hf_kernel;

const char *hf_kernel_name(hf_kernel kernel);
HF_MUST_USE bool hf_kernel_available(hf_kernel kernel);

/* Legal at any time. Returns false, changing nothing, if the kernel is not available. */
HF_MUST_USE bool hf_use_kernel(hf_parser *parser, hf_kernel kernel);

#ifdef __cplusplus
}
#endif

#endif
