/* A response's head: its status line, where the response ends, and whether another may follow. */
#include "framing.h"

/* Offsets in "HTTP/1.1 200 OK". */
enum {
    HF_STATUS_VERSION_AT = 5,
    HF_STATUS_CODE_AT = 9,
    HF_STATUS_CODE_END = 12,
    HF_STATUS_REASON_AT = 13,
};

static hf_rule status_rule_at(size_t offset) {
    if (offset < HF_STATUS_VERSION_AT) {
        return HF_RULE_STATUS_PREFIX;
    }
    return offset < HF_STATUS_CODE_AT ? HF_RULE_STATUS_VERSION : HF_RULE_STATUS_CODE;
}

/* How many of the first HF_STATUS_CODE_END bytes are good. */
HF_INLINE size_t match_status(const uint8_t *bytes) {
    const size_t good = hf_match_version(bytes);
    if (HF_UNLIKELY(good < HF_VERSION_BYTES)) {
        return good;
    }
    const uint64_t bad =
        hf_bytes_outside(hf_load32(bytes + good), hf_load32(" 100"), hf_load32(" 999"));
    return HF_UNLIKELY(bad != 0) ? good + hf_lowest_bit(bad) / 8 : HF_STATUS_CODE_END;
}

/* Starts the scan, which takes the reason as it does a value, once the byte after the code shows
 * that it has just three digits. */
HF_INLINE void read_status_line(hf_parser *parser, const uint8_t *bytes, size_t size) {
    hf_state *const state = &parser->state;
    uint8_t padded[HF_STATUS_REASON_AT];
    bytes = hf_padded(bytes, size, padded, sizeof padded);
    const size_t good = match_status(bytes);
    const uint8_t next = bytes[good];
    if (HF_UNLIKELY(good < HF_STATUS_CODE_END || (next != ' ' && next != '\r' && next != '\n'))) {
        parser->response.status = 0;
        state->scanned = (uint32_t)good;
        if (good < size) {
            hf_refuse(parser, status_rule_at(good), good);
        }
        return;
    }
    const uint8_t *const code = bytes + HF_STATUS_CODE_AT;
    const unsigned status = (code[0] * 100U + code[1] * 10U + code[2]) - '0' * 111U;
    parser->response.status = (uint16_t)status;
    parser->response.minor_version = (uint8_t)(bytes[HF_VERSION_BYTES - 1] - '0');
    if (hf_is_interim(status) && state->interim_count == state->limits.interim_responses) {
        hf_refuse(parser, HF_RULE_TOO_MANY_INTERIM, HF_STATUS_CODE_AT);
        return;
    }
    hf_start_scan(state, HF_PHASE_HEAD, HF_STATUS_CODE_END, 0);
}

/* RFC 9110 sections 7.8 and 15.2.2. */
static hf_rule check_upgrade(unsigned asked, const hf_declared *declared) {
    if (!(asked & HF_REQUEST_UPGRADE)) {
        return HF_RULE_UPGRADE_NOT_REQUESTED;
    }
    if (declared->minor_version == 0) {
        return HF_RULE_UPGRADE_HTTP_1_0;
    }
    return declared->has_upgrade ? HF_RULE_NONE : HF_RULE_UPGRADE_FIELD_MISSING;
}

/* RFC 9112 section 6.3: the first match wins. */
static hf_framing choose_framing(unsigned status, unsigned asked, const hf_declared *declared) {
    if (status < 200) {
        return status == 101 ? HF_FRAMING_SWITCHED : HF_FRAMING_NONE;
    }
    if ((asked & HF_REQUEST_CONNECT) && status < 300) {
        return HF_FRAMING_SWITCHED;
    }
    if ((asked & HF_REQUEST_HEAD) || status == 204 || status == 304) {
        return HF_FRAMING_NONE;
    }
    if (declared->chunked) {
        return HF_FRAMING_CHUNKED;
    }
    return declared->length != HF_NO_LENGTH ? HF_FRAMING_LENGTH : HF_FRAMING_CLOSE;
}

static bool allows_reuse(const hf_response *response, const hf_declared *declared) {
    if (response->framing == HF_FRAMING_CLOSE || response->framing == HF_FRAMING_SWITCHED) {
        return false;
    }
    /* A server that announces a body where none may be sometimes goes on to send it. */
    if ((response->status < 200 || response->status == 204) && hf_declares_body(declared)) {
        return false;
    }
    return hf_declares_reuse(declared);
}

static hf_range reason_of(const hf_section *head) {
    const uint32_t second_line =
        head->field_count > 0 ? head->fields[0].name.offset : head->size - 2;
    const uint32_t cr = second_line - 2;
    return hf_range_between(hf_smaller(cr, HF_STATUS_REASON_AT), cr);
}

static bool judge_response(hf_parser *parser, const hf_section *head, uint32_t suspects) {
    hf_response *const response = &parser->response;
    hf_declared declared = {.length = HF_NO_LENGTH, .minor_version = response->minor_version};
    if (!hf_judge_fields(parser, head, suspects, hf_judge_framing_field, &declared)) {
        return false;
    }
    const unsigned asked = parser->state.flags;
    const hf_rule rule = response->status == 101 ? check_upgrade(asked, &declared) : HF_RULE_NONE;
    if (HF_UNLIKELY(rule != HF_RULE_NONE)) {
        hf_refuse(parser, rule, HF_STATUS_CODE_AT);
        return false;
    }
    const bool reusable_so_far = parser->state.interim_count == 0 || response->keep_alive;
    response->reason = reason_of(head);
    response->content_length = declared.length;
    response->framing = choose_framing(response->status, asked, &declared);
    response->keep_alive = reusable_so_far & allows_reuse(response, &declared);
    return true;
}

hf_event hf_read_response_head(hf_parser *parser, const uint8_t *bytes, size_t size,
                               hf_result *result) {
    hf_state *const state = &parser->state;
    if (HF_UNLIKELY(state->flags & (HF_FLAG_REQUEST | HF_FLAG_CLOSED))) {
        return state->flags & HF_FLAG_REQUEST ? hf_refuse_misuse(parser, HF_MISUSE_DIRECTION)
                                              : hf_read_after_close(parser, size);
    }
    uint32_t suspects = 0;
    const hf_event event =
        hf_read_section(parser, bytes, size, &result->section, &suspects, read_status_line);
    if (event != HF_EVENT_HEAD) {
        return event;
    }
    if (!judge_response(parser, &result->section, suspects)) {
        return HF_EVENT_REFUSED;
    }
    hf_consume(state, result->section.size, result);
    if (hf_is_interim(parser->response.status)) {
        state->interim_count++;
        hf_start_scan(state, HF_PHASE_START, 0, 0);
        return HF_EVENT_INTERIM;
    }
    hf_start_body(state, &parser->response);
    return HF_EVENT_HEAD;
}
