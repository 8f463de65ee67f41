#include "fuzz/harness/constants.h"

#include "fuzz/harness/report.h"

#include <string.h>

#define SIZE_OF(type, member) sizeof((type){0}.member)
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

// In the order of their values.
static const struct {
    hf_rule constant;
    const char *name;
} rules[] = {
    {HF_RULE_NONE, ""},
    {HF_RULE_CALLER_MISUSE, "caller-misuse"},
    {HF_RULE_STATUS_PREFIX, "status-prefix"},
    {HF_RULE_STATUS_VERSION, "status-version"},
    {HF_RULE_STATUS_CODE, "status-code"},
    {HF_RULE_REASON_CONTROL, "reason-control"},
    {HF_RULE_BARE_CR, "bare-cr"},
    {HF_RULE_BARE_LF, "bare-lf"},
    {HF_RULE_OBS_FOLD, "obs-fold"},
    {HF_RULE_FIELD_NAME_EMPTY, "field-name-empty"},
    {HF_RULE_FIELD_NAME_SPACE, "field-name-space"},
    {HF_RULE_FIELD_NAME_BYTE, "field-name-byte"},
    {HF_RULE_FIELD_COLON_MISSING, "field-colon-missing"},
    {HF_RULE_FIELD_VALUE_CONTROL, "field-value-control"},
    {HF_RULE_CONTENT_LENGTH_SYNTAX, "content-length-syntax"},
    {HF_RULE_CONTENT_LENGTH_TOO_LARGE, "content-length-too-large"},
    {HF_RULE_CONTENT_LENGTH_CONFLICT, "content-length-conflict"},
    {HF_RULE_TRANSFER_ENCODING_WITH_LENGTH, "transfer-encoding-with-length"},
    {HF_RULE_TRANSFER_ENCODING_HTTP_1_0, "transfer-encoding-http-1-0"},
    {HF_RULE_TRANSFER_ENCODING_REPEATED, "transfer-encoding-repeated"},
    {HF_RULE_TRANSFER_ENCODING_VALUE, "transfer-encoding-value"},
    {HF_RULE_TRANSFER_ENCODING_TAB, "transfer-encoding-tab"},
    {HF_RULE_CONNECTION_NAMES_LENGTH, "connection-names-length"},
    {HF_RULE_UPGRADE_NOT_REQUESTED, "upgrade-not-requested"},
    {HF_RULE_UPGRADE_HTTP_1_0, "upgrade-http-1-0"},
    {HF_RULE_UPGRADE_FIELD_MISSING, "upgrade-field-missing"},
    {HF_RULE_CHUNK_SIZE_SYNTAX, "chunk-size-syntax"},
    {HF_RULE_CHUNK_SIZE_TOO_LARGE, "chunk-size-too-large"},
    {HF_RULE_CHUNK_EXTENSION_SYNTAX, "chunk-extension-syntax"},
    {HF_RULE_CHUNK_DATA_END, "chunk-data-end"},
    {HF_RULE_TRAILER_FRAMING_FIELD, "trailer-framing-field"},
    {HF_RULE_HEAD_TOO_LARGE, "head-too-large"},
    {HF_RULE_TOO_MANY_FIELDS, "too-many-fields"},
    {HF_RULE_TOO_MANY_INTERIM, "too-many-interim"},
    {HF_RULE_CHUNK_LINE_TOO_LONG, "chunk-line-too-long"},
    {HF_RULE_CHUNK_OVERHEAD_TOO_LARGE, "chunk-overhead-too-large"},
    {HF_RULE_TRAILERS_TOO_LARGE, "trailers-too-large"},
    {HF_RULE_MESSAGE_AFTER_CLOSE, "message-after-close"},
    {HF_RULE_REQUEST_METHOD, "request-method"},
    {HF_RULE_REQUEST_VERSION, "request-version"},
    {HF_RULE_VERSION_UNSUPPORTED, "version-unsupported"},
    {HF_RULE_HTTP_2_PREFACE, "http-2-preface"},
    {HF_RULE_TLS_HANDSHAKE, "tls-handshake"},
    {HF_RULE_REQUEST_LINE_TOO_LONG, "request-line-too-long"},
    {HF_RULE_TARGET_BYTE, "target-byte"},
    {HF_RULE_TARGET_FORM, "target-form"},
    {HF_RULE_TARGET_AUTHORITY, "target-authority"},
    {HF_RULE_HOST_MISSING, "host-missing"},
    {HF_RULE_HOST_REPEATED, "host-repeated"},
    {HF_RULE_HOST_SYNTAX, "host-syntax"},
    {HF_RULE_HOST_MISMATCH, "host-mismatch"},
    {HF_RULE_CONNECTION_NAMES_HOST, "connection-names-host"},
    {HF_RULE_TRAILER_HOST, "trailer-host"},
    {HF_RULE_CONTENT_LENGTH_REPEATED, "content-length-repeated"},
    {HF_RULE_CONNECT_WITH_BODY, "connect-with-body"},
};

static const char *const kernels[] = {"portable", "avx2", "avx512", "neon"};

// One line of ASCII, whose words are set apart by single spaces.
static bool is_phrase(const char *text) {
    size_t length = 0;
    while (text[length] >= ' ' && text[length] <= '~') {
        length++;
    }
    return text[length] == '\0' && length > 0 && text[0] != ' ' && text[length - 1] != ' ' &&
           strchr(text, ' ') != NULL && strstr(text, "  ") == NULL;
}

static bool is_reference(const char *text) {
    const size_t start = strlen("RFC 9112 section ");
    return (strncmp(text, "RFC 9112 section ", start) == 0 ||
            strncmp(text, "RFC 9113 section ", start) == 0 ||
            strncmp(text, "RFC 9110 section ", start) == 0) &&
           text[start] != '\0' && text[start + strspn(text + start, "0123456789.")] == '\0';
}

void fuzz_check_rule(int rule) {
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): that is the test.
    const hf_rule value = (hf_rule)rule;
    const char *const message = hf_rule_message(value);
    const char *const reason = hf_rule_reason(value);
    const char *const reference = hf_rule_reference(value);
    const bool known = rule >= 0 && (size_t)rule < COUNT_OF(rules);
    fuzz_require(strcmp(hf_rule_name(value), known ? rules[rule].name : "") == 0 &&
                     (!known || rules[rule].constant == value),
                 "enums: a rule's name or value has changed");
    fuzz_require(strcmp(hf_refusal_message(&(hf_refusal){.rule = value}), message) == 0,
                 "enums: a refusal's message is not its rule's");
    // The model says what a refused request is answered with.
    fuzz_require(value == HF_RULE_CALLER_MISUSE ? hf_rule_answer(value) == 500
                                                : hf_rule_answer(value) / 100 - 4 <= 1,
                 "enums: an answer is no error status, or blames the client for misuse");
    if (!known || value == HF_RULE_NONE) {
        fuzz_require(*message == '\0' && *reason == '\0' && *reference == '\0',
                     "enums: what is no rule has a text");
        return;
    }
    fuzz_require(is_phrase(message) && is_phrase(reason) && strcmp(message, reason) != 0 &&
                     strcmp(message, hf_rule_message((hf_rule)(rule - 1))) != 0,
                 "enums: a rule lacks a message and a reason of its own");
    fuzz_require(value == HF_RULE_CALLER_MISUSE ? *reference == '\0' : is_reference(reference),
                 "enums: a rule's reference is not a section of an RFC");
}

static const char *misuse_message(int misuse) {
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): that is the test.
    const hf_refusal refusal = {.rule = HF_RULE_CALLER_MISUSE, .misuse = (hf_misuse)misuse};
    return hf_refusal_message(&refusal);
}

static void check_misuse(int misuse) {
    const char *const message = misuse_message(misuse);
    if (misuse <= HF_MISUSE_NONE || misuse >= HF_MISUSE_COUNT) {
        fuzz_require(strcmp(message, hf_rule_message(HF_RULE_CALLER_MISUSE)) == 0,
                     "enums: what is no misuse has a message of its own");
        return;
    }
    for (int other = HF_MISUSE_NONE; other < misuse; other++) {
        fuzz_require(is_phrase(message) && strcmp(message, misuse_message(other)) != 0,
                     "enums: a misuse lacks a message of its own");
    }
}

// By the compiler's own probe.
static bool cpu_runs(int kernel) {
#if defined(__x86_64__) && !defined(HF_PORTABLE_ONLY)
    const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
    const bool avx512 = avx2 && __builtin_cpu_supports("avx512vbmi2");
    return kernel == HF_KERNEL_PORTABLE || (kernel == HF_KERNEL_AVX2 && avx2) ||
           (kernel == HF_KERNEL_AVX512 && avx512);
#elif defined(__AARCH64EL__) && !defined(HF_PORTABLE_ONLY)
    return kernel == HF_KERNEL_PORTABLE || kernel == HF_KERNEL_NEON;
#else
    return kernel == HF_KERNEL_PORTABLE;
#endif
}

void fuzz_check_kernel(int kernel) {
    // NOLINTNEXTLINE(clang-analyzer-optin.core.EnumCastOutOfRange): that is the test.
    const hf_kernel value = (hf_kernel)kernel;
    const bool known = kernel >= 0 && (size_t)kernel < COUNT_OF(kernels);
    const bool available = hf_kernel_available(value);
    fuzz_require(strcmp(hf_kernel_name(value), known ? kernels[kernel] : "") == 0,
                 "enums: a kernel's name has changed");
    fuzz_require(available == cpu_runs(kernel), "enums: a kernel's availability is wrong");
}

static bool counts_from_zero(const int *values, size_t count) {
    size_t index = 0;
    while (index < count && values[index] == (int)index) {
        index++;
    }
    return index == count;
}

// Those that no input could fill, or that the harness would narrow along with the header.
static bool has_released_widths(void) {
    return SIZE_OF(hf_result, span_count) == sizeof(size_t) &&
           SIZE_OF(hf_lines, added_count) == sizeof(size_t) &&
           SIZE_OF(hf_head, minor_version) == sizeof(unsigned) &&
           SIZE_OF(hf_head, status) == sizeof(unsigned) &&
           SIZE_OF(hf_head, content_length) == sizeof(uint64_t) &&
           SIZE_OF(hf_request_head, content_length) == sizeof(uint64_t) &&
           SIZE_OF(hf_request_head, asked) == sizeof(unsigned) &&
           SIZE_OF(hf_new_request, minor_version) == sizeof(unsigned) &&
           SIZE_OF(hf_new_request, content_length) == sizeof(uint64_t) &&
           sizeof(hf_field_mark) == 5 * sizeof(uint32_t) &&
           sizeof(hf_limits) == 6 * sizeof(uint32_t);
}

void fuzz_check_constants(void) {
    fuzz_require(has_released_widths(), "enums: a member's width has changed");
    static const int events[] = {
        HF_EVENT_NEED_MORE, HF_EVENT_INTERIM,   HF_EVENT_HEAD,
        HF_EVENT_BODY,      HF_EVENT_END,       HF_EVENT_SWITCHED,
        HF_EVENT_REFUSED,   HF_EVENT_TRUNCATED, HF_EVENT_NO_RESPONSE,
    };
    static const int framings[] = {HF_FRAMING_NONE, HF_FRAMING_LENGTH, HF_FRAMING_CHUNKED,
                                   HF_FRAMING_CLOSE, HF_FRAMING_SWITCHED};
    static const int forms[] = {HF_TARGET_ORIGIN, HF_TARGET_ABSOLUTE, HF_TARGET_AUTHORITY,
                                HF_TARGET_ASTERISK};
    static const int misuses[] = {
        HF_MISUSE_NONE,           HF_MISUSE_INPUT_SHRANK,  HF_MISUSE_NO_ROOM,
        HF_MISUSE_INSIDE_MESSAGE, HF_MISUSE_DIRECTION,     HF_MISUSE_NOT_EXPECTED,
        HF_MISUSE_NO_HEAD,        HF_MISUSE_BODY_TOO_LONG, HF_MISUSE_BODY_TOO_SHORT,
        HF_MISUSE_WRITERS_FIELD,  HF_MISUSE_FRAMING,       HF_MISUSE_TRAILERS,
        HF_MISUSE_COUNT};
    static const int outcomes[] = {HF_WRITTEN, HF_WRITE_NO_ROOM, HF_WRITE_REFUSED};
    static const int requests[] = {HF_REQUEST_PLAIN, HF_REQUEST_HEAD, HF_REQUEST_CONNECT,
                                   HF_REQUEST_HEAD | HF_REQUEST_CONNECT, HF_REQUEST_UPGRADE};
    static const int kernel_values[] = {HF_KERNEL_PORTABLE, HF_KERNEL_AVX2, HF_KERNEL_AVX512,
                                        HF_KERNEL_NEON, HF_KERNEL_COUNT};
    fuzz_require(counts_from_zero(events, COUNT_OF(events)) &&
                     counts_from_zero(framings, COUNT_OF(framings)) &&
                     counts_from_zero(forms, COUNT_OF(forms)) &&
                     counts_from_zero(misuses, COUNT_OF(misuses)) &&
                     counts_from_zero(outcomes, COUNT_OF(outcomes)) &&
                     counts_from_zero(requests, COUNT_OF(requests)) &&
                     counts_from_zero(kernel_values, COUNT_OF(kernel_values)) &&
                     HF_RULE_COUNT == COUNT_OF(rules),
                 "enums: a value has changed");
    for (int value = -1; value <= HF_RULE_COUNT + 1; value++) {
        fuzz_check_rule(value);
        fuzz_check_kernel(value);
        check_misuse(value);
    }
    // A value that is known only once it is cut to 8 or 16 bits.
    fuzz_check_rule(UINT16_MAX + 2);
    fuzz_check_kernel(UINT16_MAX + 1);
    check_misuse(UINT16_MAX + 2);
}
