/* Names and messages for the public enums. */
#include "client/hardframe_client.h"

#define TEXT_AT(texts, index)                                                                      \
    ((size_t)(index) < sizeof(texts) / sizeof(texts)[0] ? (texts)[index] : "")

const char *hf_status_message(hf_status status) {
    static const char *const messages[] = {
        [HF_OK] = "success",
        [HF_NO_RESOURCES] = "out of memory or descriptors",
        [HF_MISUSE] = "this cannot be called from a callback",
        [HF_CLOSED] = "the client has been drained or aborted",
        [HF_BAD_OPTION] = "an option is missing or out of range",
        [HF_BAD_METHOD] =
            "the method must be a token of at most 31 bytes, not CONNECT or a miscased HEAD",
        [HF_BAD_URL] = "the URL holds CR, LF or NUL, or a backslash before its path",
        [HF_BAD_URL_SCHEME] = "the URL does not start with http: or https:",
        [HF_BAD_URL_HOST] = "the host is missing, or is not a valid name or address",
        [HF_BAD_URL_PORT] = "the port is not a number from 1 to 65535",
        [HF_URL_TOO_LONG] = "the URL is longer than 64 KiB",
        [HF_BAD_FIELD_NAME] = "the field's name is not a token",
        [HF_BAD_FIELD_VALUE] =
            "the field's value holds CR, LF, NUL or another byte that it may not",
        [HF_RESERVED_FIELD] = "this field is the client's to write",
        [HF_BAD_CREDENTIALS] =
            "the credentials are empty, or hold a control byte or a colon in the user",
        [HF_BAD_BODY_FILE] = "the body is not a regular file that can be read",
        [HF_BODY_USED] = "the body's producer has already been submitted",
        [HF_BAD_ADDRESS] = "expected 1 to 16 IP addresses, separated by commas",
        [HF_BAD_DNS_SERVERS] = "expected DNS servers as ADDRESS[:PORT], separated by commas",
        [HF_BAD_CA_FILE] = "the CA file cannot be read, or holds no PEM certificate",
        [HF_BAD_CERTIFICATE_FILE] = "the certificate file cannot be read, or is not PEM",
        [HF_BAD_KEY_FILE] =
            "the key file cannot be read as unencrypted PEM, or does not fit the certificate",
        [HF_BAD_PROXY] = "expected a proxy as [http://][USER:PASSWORD@]HOST[:PORT]",
    };
    return TEXT_AT(messages, status);
}

const char *hf_error_name(hf_error error) {
    static const char *const names[] = {
        [HF_ERROR_NONE] = "none",
        [HF_ERROR_INVALID_REQUEST] = "invalid-request",
        [HF_ERROR_DNS] = "dns",
        [HF_ERROR_CONNECT] = "connect",
        [HF_ERROR_TLS] = "tls",
        [HF_ERROR_CERTIFICATE] = "certificate",
        [HF_ERROR_PROXY] = "proxy",
        [HF_ERROR_POLICY] = "policy",
        [HF_ERROR_POOL_FULL] = "pool-full",
        [HF_ERROR_TIMEOUT_ACQUIRE] = "timeout-acquire",
        [HF_ERROR_TIMEOUT_CONNECT] = "timeout-connect",
        [HF_ERROR_TIMEOUT_STALL] = "timeout-stall",
        [HF_ERROR_TIMEOUT_TOTAL] = "timeout-total",
        [HF_ERROR_PROTOCOL] = "protocol",
        [HF_ERROR_TRUNCATED] = "truncated",
        [HF_ERROR_TOO_LARGE] = "too-large",
        [HF_ERROR_DECODE] = "decode",
        [HF_ERROR_CANCELLED] = "cancelled",
        [HF_ERROR_IO] = "io",
        [HF_ERROR_RESOURCES] = "resources",
    };
    return TEXT_AT(names, error);
}

const char *hf_call_phase_name(hf_call_phase phase) {
    static const char *const names[] = {
        [HF_CALL_QUEUED] = "queued",       [HF_CALL_ACQUIRING] = "acquiring",
        [HF_CALL_RESOLVING] = "resolving", [HF_CALL_CONNECTING] = "connecting",
        [HF_CALL_SECURING] = "securing",   [HF_CALL_SENDING] = "sending",
        [HF_CALL_AWAITING] = "awaiting",   [HF_CALL_RECEIVING] = "receiving",
        [HF_CALL_DONE] = "done",
    };
    return TEXT_AT(names, phase);
}

const char *hf_unfollowed_name(hf_unfollowed reason) {
    static const char *const names[] = {
        [HF_UNFOLLOWED_NONE] = "none",
        [HF_UNFOLLOWED_LIMIT] = "limit",
        [HF_UNFOLLOWED_DOWNGRADE] = "downgrade",
        [HF_UNFOLLOWED_NO_LOCATION] = "no-location",
        [HF_UNFOLLOWED_CONFLICTING_LOCATIONS] = "conflicting-locations",
        [HF_UNFOLLOWED_BAD_LOCATION] = "bad-location",
        [HF_UNFOLLOWED_BODY_NOT_REPLAYABLE] = "body-not-replayable",
        [HF_UNFOLLOWED_STOPPED] = "stopped",
    };
    return TEXT_AT(names, reason);
}
