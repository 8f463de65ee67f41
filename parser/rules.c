/* The text of each rule. */
#include "hardframe.h"

#define HF_HTTP_1(section) "RFC 9112 section " section
#define HF_SEMANTICS(section) "RFC 9110 section " section

/* RULE(constant, name, message, reason, reference) */
// clang-format off
#define HF_RULES(RULE) \
    RULE(NONE, "", "", "", "") \
    RULE(CALLER_MISUSE, "caller-misuse", "the parser was called against its contract", \
         "carrying on could misplace the end of the message", "") \
    RULE(STATUS_PREFIX, "status-prefix", "the response does not start with \"HTTP/\"", \
         "stray bytes here often mean that the previous response was miscounted", HF_HTTP_1("4")) \
    RULE(STATUS_VERSION, "status-version", "expected version 1.0 or 1.1, then one space", \
         "other versions frame messages differently", HF_HTTP_1("2.3")) \
    RULE(STATUS_CODE, "status-code", "the status code is not three digits from 100 to 999", \
         "the code decides whether a body follows", HF_HTTP_1("4")) \
    RULE(REASON_CONTROL, "reason-control", "control byte in the reason phrase", \
         "some recipients end the line or the string there", HF_HTTP_1("4")) \
    RULE(BARE_CR, "bare-cr", "CR is not followed by LF", \
         "recipients disagree about whether it ends the line", HF_HTTP_1("2.2")) \
    RULE(BARE_LF, "bare-lf", "LF does not follow a CR", \
         "recipients disagree about whether it ends the line", HF_HTTP_1("2.2")) \
    RULE(OBS_FOLD, "obs-fold", "a field line starts with whitespace", \
         "some recipients join it to the line above, others read a new field", HF_HTTP_1("5.2")) \
    RULE(FIELD_NAME_EMPTY, "field-name-empty", "a field has no name", \
         "recipients skip the line, keep it or end the head there", HF_SEMANTICS("5.1")) \
    RULE(FIELD_NAME_SPACE, "field-name-space", "whitespace in or after a field name", \
         "some recipients trim it and see a framing field, others do not", HF_HTTP_1("5.1")) \
    RULE(FIELD_NAME_BYTE, "field-name-byte", "a field name holds a byte that is not allowed", \
         "recipients repair such names differently", HF_SEMANTICS("5.1")) \
    RULE(FIELD_COLON_MISSING, "field-colon-missing", "a field line has no colon", \
         "recipients skip the line, join it to the next or start the body there", HF_HTTP_1("5")) \
    RULE(FIELD_VALUE_CONTROL, "field-value-control", "control byte in a field value", \
         "some recipients take it for whitespace or for the value's end", HF_SEMANTICS("5.5")) \
    RULE(CONTENT_LENGTH_SYNTAX, "content-length-syntax", "Content-Length is not a decimal number", \
         "recipients read different lengths from it", HF_SEMANTICS("8.6")) \
    RULE(CONTENT_LENGTH_TOO_LARGE, "content-length-too-large", "Content-Length is above 2^63-1", \
         "it wraps or saturates in other recipients", HF_SEMANTICS("8.6")) \
    RULE(CONTENT_LENGTH_CONFLICT, "content-length-conflict", "Content-Length values differ", \
         "some recipients take the first, others the last", HF_HTTP_1("6.3")) \
    RULE(TRANSFER_ENCODING_WITH_LENGTH, "transfer-encoding-with-length", \
         "both Transfer-Encoding and Content-Length are present", \
         "recipients that obey different ones end the body at different places", HF_HTTP_1("6.3")) \
    RULE(TRANSFER_ENCODING_HTTP_1_0, "transfer-encoding-http-1-0", \
         "Transfer-Encoding in an HTTP/1.0 message", \
         "an HTTP/1.0 recipient ignores it and reads until the close", HF_HTTP_1("6.1")) \
    RULE(TRANSFER_ENCODING_REPEATED, "transfer-encoding-repeated", "Transfer-Encoding is repeated", \
         "recipients de-chunk once, twice or not at all", HF_HTTP_1("6.1")) \
    RULE(TRANSFER_ENCODING_VALUE, "transfer-encoding-value", \
         "Transfer-Encoding is not exactly \"chunked\"", \
         "some recipients de-chunk the body, others read until the close", HF_HTTP_1("6.1")) \
    RULE(TRANSFER_ENCODING_TAB, "transfer-encoding-tab", "a tab follows \"chunked\"", \
         "some recipients de-chunk the body, others read until the close", HF_HTTP_1("6.1")) \
    RULE(CONNECTION_NAMES_LENGTH, "connection-names-length", "Connection names Content-Length", \
         "an obedient proxy strips the length and forwards the body", HF_SEMANTICS("7.6.1")) \
    RULE(UPGRADE_NOT_REQUESTED, "upgrade-not-requested", "status 101, but no upgrade was asked for", \
         "some recipients open a tunnel, others wait for another head", HF_SEMANTICS("7.8")) \
    RULE(UPGRADE_HTTP_1_0, "upgrade-http-1-0", "status 101 in an HTTP/1.0 response", \
         "HTTP/1.0 has no way to switch protocols", HF_SEMANTICS("7.8")) \
    RULE(UPGRADE_FIELD_MISSING, "upgrade-field-missing", "status 101 names no protocol in Upgrade", \
         "some recipients open a tunnel, others wait for another head", HF_SEMANTICS("15.2.2")) \
    RULE(CHUNK_SIZE_SYNTAX, "chunk-size-syntax", "the chunk size is not a hexadecimal number", \
         "recipients read different sizes from it", HF_HTTP_1("7.1")) \
    RULE(CHUNK_SIZE_TOO_LARGE, "chunk-size-too-large", "the chunk size is above 2^31-1", \
         "it wraps in recipients that count in 32 bits", HF_HTTP_1("7.1")) \
    RULE(CHUNK_EXTENSION_SYNTAX, "chunk-extension-syntax", "malformed chunk extension", \
         "recipients disagree about where its line ends", HF_HTTP_1("7.1.1")) \
    RULE(CHUNK_DATA_END, "chunk-data-end", "chunk data is not followed by CRLF", \
         "some recipients skip two bytes, others look for a line end", HF_HTTP_1("7.1")) \
    RULE(TRAILER_FRAMING_FIELD, "trailer-framing-field", \
         "Content-Length or Transfer-Encoding as a trailer", \
         "a recipient that merges trailers into the head reframes the body", HF_SEMANTICS("6.5.1")) \
    RULE(HEAD_TOO_LARGE, "head-too-large", "the head is larger than its limit", \
         "a head must be held in memory until it ends", HF_SEMANTICS("5.4")) \
    RULE(TOO_MANY_FIELDS, "too-many-fields", "more fields than the limit", \
         "dropping the rest could hide a framing field", HF_SEMANTICS("5.4")) \
    RULE(TOO_MANY_INTERIM, "too-many-interim", "more interim responses than the limit", \
         "an endless run of them never answers the request", HF_SEMANTICS("15.2")) \
    RULE(CHUNK_LINE_TOO_LONG, "chunk-line-too-long", "a chunk size line is longer than its limit", \
         "recipients cut long lines at different places", HF_HTTP_1("7.1.1")) \
    RULE(CHUNK_OVERHEAD_TOO_LARGE, "chunk-overhead-too-large", \
         "chunk extensions and padding outweigh the body", \
         "they cost work that no limit on the body's size would see", HF_HTTP_1("7.1.1")) \
    RULE(TRAILERS_TOO_LARGE, "trailers-too-large", "the trailers are larger than their limit", \
         "trailers must be held in memory until they end", HF_SEMANTICS("5.4")) \
    RULE(MESSAGE_AFTER_CLOSE, "message-after-close", "bytes follow a message that forbade reuse", \
         "some recipients read another message, others drop them or call them body", HF_HTTP_1("9.6")) \
    RULE(REQUEST_METHOD, "request-method", "expected a method, then one space", \
         "stray bytes here often mean that the previous request was miscounted", HF_HTTP_1("3.1")) \
    RULE(REQUEST_VERSION, "request-version", "expected one space, HTTP/1.0 or HTTP/1.1, and CRLF", \
         "some recipients read such a line as HTTP/0.9, which has no fields", HF_HTTP_1("3")) \
    RULE(VERSION_UNSUPPORTED, "version-unsupported", "the version is not 1.0 or 1.1", \
         "other versions frame messages differently", HF_HTTP_1("2.3")) \
    RULE(HTTP_2_PREFACE, "http-2-preface", "this is the preface of HTTP/2, not an HTTP/1 request", \
         "what follows is binary frames", "RFC 9113 section 3.4") \
    RULE(TLS_HANDSHAKE, "tls-handshake", "this looks like a TLS handshake, not an HTTP request", \
         "the client probably used https on a plain port", HF_HTTP_1("3")) \
    RULE(REQUEST_LINE_TOO_LONG, "request-line-too-long", \
         "the request line is longer than the limit on a head", \
         "a head must be held in memory until it ends", HF_HTTP_1("3")) \
    RULE(TARGET_BYTE, "target-byte", "the target is empty, or holds a byte that is not allowed", \
         "recipients end the target at different places", HF_HTTP_1("3.2")) \
    RULE(TARGET_FORM, "target-form", "the target has no form that this method allows", \
         "some recipients find a host in it, others a path", HF_HTTP_1("3.2")) \
    RULE(TARGET_AUTHORITY, "target-authority", "the target's authority is not a host and a port", \
         "recipients find different hosts in it", HF_SEMANTICS("4.2")) \
    RULE(HOST_MISSING, "host-missing", "an HTTP/1.1 request has no Host", \
         "each recipient would choose its own default", HF_HTTP_1("3.2")) \
    RULE(HOST_REPEATED, "host-repeated", "Host is repeated", \
         "some recipients take the first, others the last", HF_HTTP_1("3.2")) \
    RULE(HOST_SYNTAX, "host-syntax", "Host is not a host and a port", \
         "recipients find different hosts in it", HF_HTTP_1("3.2")) \
    RULE(HOST_MISMATCH, "host-mismatch", "Host and the target name different hosts or ports", \
         "some recipients route by one, others by the other", HF_HTTP_1("3.2.2")) \
    RULE(CONNECTION_NAMES_HOST, "connection-names-host", "Connection names Host", \
         "an obedient proxy strips it, and the next hop chooses a default", HF_SEMANTICS("7.6.1")) \
    RULE(TRAILER_HOST, "trailer-host", "Host as a trailer", \
         "a recipient that merges trailers into the head sees two", HF_SEMANTICS("6.5.1")) \
    RULE(CONTENT_LENGTH_REPEATED, "content-length-repeated", "a request repeats Content-Length", \
         "recipients merge, refuse or ignore the repeats", HF_SEMANTICS("8.6")) \
    RULE(CONNECT_WITH_BODY, "connect-with-body", "CONNECT declares a body", \
         "some recipients read a body, others the start of the tunnel", HF_SEMANTICS("9.3.6"))
// clang-format on

/* Each column of the table, chosen by HF_COLUMN, is packed into one object that a linker can drop
 * whole. Its texts are found by 16-bit offsets, which unlike pointers need no relocation. */
#define HF_ROOM_FOR(rule, ...) char for_##rule[sizeof HF_COLUMN(__VA_ARGS__)];
#define HF_TEXT_FOR(rule, ...) HF_COLUMN(__VA_ARGS__),
#define HF_START_FOR(rule, ...) [HF_RULE_##rule] = offsetof(struct column, for_##rule),
#define HF_DEFINE_COLUMN(function)                                                                 \
    const char *function(hf_rule rule) {                                                           \
        static const struct column {                                                               \
            HF_RULES(HF_ROOM_FOR)                                                                  \
        } texts = {HF_RULES(HF_TEXT_FOR)};                                                         \
        static const uint16_t starts[HF_RULE_COUNT] = {HF_RULES(HF_START_FOR)};                    \
        return (const char *)&texts +                                                              \
               starts[(unsigned)rule < HF_RULE_COUNT ? rule : HF_RULE_NONE];                       \
    }

#define HF_COLUMN(name, message, reason, reference) name
HF_DEFINE_COLUMN(hf_rule_name)
#undef HF_COLUMN

#define HF_COLUMN(name, message, reason, reference) message
HF_DEFINE_COLUMN(hf_rule_message)
#undef HF_COLUMN

#define HF_COLUMN(name, message, reason, reference) reason
HF_DEFINE_COLUMN(hf_rule_reason)
#undef HF_COLUMN

#define HF_COLUMN(name, message, reason, reference) reference
HF_DEFINE_COLUMN(hf_rule_reference)
#undef HF_COLUMN

const char *hf_refusal_message(const hf_refusal *refusal) {
    static const char *const messages[HF_MISUSE_COUNT] = {
        [HF_MISUSE_INPUT_SHRANK] = "the input is shorter than what the last call left unconsumed",
        [HF_MISUSE_NO_ROOM] = "the call has no room for body data",
        [HF_MISUSE_INSIDE_MESSAGE] = "a message was started before the last one ended",
        [HF_MISUSE_DIRECTION] = "one head was read or written as both request and response",
        [HF_MISUSE_NOT_EXPECTED] = "another response was written without hf_expect",
        [HF_MISUSE_NO_HEAD] = "a body or an end came before its head",
        [HF_MISUSE_BODY_TOO_LONG] = "the body went past its length",
        [HF_MISUSE_BODY_TOO_SHORT] = "the body ended before its length",
        [HF_MISUSE_WRITERS_FIELD] = "a field was added that only the writer may write",
        [HF_MISUSE_FRAMING] = "a recipient would not frame the message as the head says",
        [HF_MISUSE_TRAILERS] = "trailers were given for a body that is not chunked",
    };
    const unsigned misuse = refusal->misuse;
    return misuse > 0 && misuse < HF_MISUSE_COUNT ? messages[misuse]
                                                  : hf_rule_message(refusal->rule);
}
