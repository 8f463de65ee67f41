/* The syntax of a request line: RFC 9112 section 3. */
#include "lines.h"
#include "request.h"

/* hf_state.step: the part that `scanned` is in. A version is always read from its start. */
typedef enum request_step {
    HF_IN_METHOD,
    HF_IN_TARGET,
    HF_AT_VERSION,
} request_step;

/* The first offset from `next` that holds no target byte, or `size`. */
HF_INLINE size_t pass_target(const uint8_t *bytes, size_t next, size_t size) {
    for (;; next++) {
        next = hf_pass_printable(bytes, next, size, '#' + 1);
        if (next == size || (bytes[next] != '!' && bytes[next] != '"')) {
            return next;
        }
    }
}

/* Why the byte at `offset` is wrong, when `good` bytes of the version came before it. */
static hf_rule version_rule(const uint8_t *bytes, size_t offset, size_t good) {
    static const char preface[] = "PRI * HTTP/2";
    const size_t last = sizeof preface - 2;
    if (offset == last && hf_load64(bytes) == hf_load64(preface) &&
        hf_load64(bytes + last - 7) == hf_load64(preface + last - 7)) {
        return HF_RULE_HTTP_2_PREFACE;
    }
    return hf_is_digit(bytes[offset]) && good >= sizeof "HTTP/" - 1 ? HF_RULE_VERSION_UNSUPPORTED
                                                                    : HF_RULE_REQUEST_VERSION;
}

static void refuse_byte(hf_parser *parser, const uint8_t *bytes, size_t offset, hf_rule rule) {
    hf_refuse(parser, bytes[offset] == '\n' ? HF_RULE_BARE_LF : rule, offset);
}

/* Each of these two returns whether it has passed the space after its part. */
HF_INLINE bool read_method(hf_parser *parser, const uint8_t *bytes, size_t size) {
    enum {
        TLS_HANDSHAKE = 0x16,
    };
    const size_t next = hf_pass_class(bytes, parser->state.scanned, size, HF_BYTE_TOKEN);
    parser->state.scanned = (uint32_t)next;
    if (next == size) {
        return false;
    }
    if (HF_UNLIKELY(next == 0 || bytes[next] != ' ')) {
        const bool tls = next == 0 && bytes[0] == TLS_HANDSHAKE;
        refuse_byte(parser, bytes, next, tls ? HF_RULE_TLS_HANDSHAKE : HF_RULE_REQUEST_METHOD);
        return false;
    }
    parser->state.method_length = (uint32_t)next;
    hf_start_scan(&parser->state, HF_PHASE_START, (uint32_t)next + 1, HF_IN_TARGET);
    return true;
}

HF_INLINE bool read_target(hf_parser *parser, const uint8_t *bytes, size_t size) {
    const size_t next = pass_target(bytes, parser->state.scanned, size);
    parser->state.scanned = (uint32_t)next;
    if (next == size) {
        return false;
    }
    parser->state.target_length = (uint32_t)next - parser->state.method_length - 1;
    const bool empty = parser->state.target_length == 0;
    if (HF_UNLIKELY(empty || bytes[next] != ' ')) {
        const bool no_version = !empty && bytes[next] == '\r';
        refuse_byte(parser, bytes, next,
                    no_version ? HF_RULE_REQUEST_VERSION : HF_RULE_TARGET_BYTE);
        return false;
    }
    hf_start_scan(&parser->state, HF_PHASE_START, (uint32_t)next + 1, HF_AT_VERSION);
    return true;
}

HF_INLINE void read_version(hf_parser *parser, const uint8_t *bytes, size_t size) {
    const size_t start = parser->state.scanned;
    uint8_t padded[HF_VERSION_BYTES + 1];
    const uint8_t *const version = hf_padded(bytes + start, size - start, padded, sizeof padded);
    const size_t good = hf_match_version(version);
    if (HF_LIKELY(good == HF_VERSION_BYTES && version[good] == '\r')) {
        parser->response.minor_version = (uint8_t)(version[HF_VERSION_BYTES - 1] - '0');
        hf_start_scan(&parser->state, HF_PHASE_HEAD, (uint32_t)(start + HF_VERSION_BYTES), 0);
    } else if (good < size - start) {
        refuse_byte(parser, bytes, start + good, version_rule(bytes, start + good, good));
    }
}

void hf_read_request_line(hf_parser *parser, const uint8_t *bytes, size_t size) {
    if (parser->state.step == HF_IN_METHOD && !read_method(parser, bytes, size)) {
        return;
    }
    if (parser->state.step == HF_IN_TARGET && !read_target(parser, bytes, size)) {
        return;
    }
    read_version(parser, bytes, size);
}
