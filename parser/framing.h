/* Judging the fields that say where a message ends and whether another may follow. */
#ifndef HARDFRAME_FRAMING_H
#define HARDFRAME_FRAMING_H

#include "lines.h"

/* A head's version and direction, and what its fields have declared so far. */
typedef struct hf_declared {
    uint64_t length; /* Or HF_NO_LENGTH. */
    uint8_t minor_version;
    bool request;
    bool chunked;
    bool close;
    bool keep_alive;
    bool names_upgrade; /* In Connection. */
    bool has_upgrade;   /* A field with a value. */
} hf_declared;

/* RFC 9110 section 8.6. */
HF_INLINE hf_rule hf_read_content_length(hf_text value, hf_declared *declared) {
    if (declared->chunked) {
        return HF_RULE_TRANSFER_ENCODING_WITH_LENGTH;
    }
    for (size_t start = 0;;) {
        if (declared->length != HF_NO_LENGTH && declared->request) {
            return HF_RULE_CONTENT_LENGTH_REPEATED;
        }
        size_t end = start;
        const uint64_t length = hf_read_decimal(value, &end);
        const size_t comma = hf_pass_class(value.bytes, end, value.length, HF_BYTE_SPACE);
        if (end == start || (comma < value.length && value.bytes[comma] != ',')) {
            return HF_RULE_CONTENT_LENGTH_SYNTAX;
        }
        if (length > INT64_MAX) {
            return HF_RULE_CONTENT_LENGTH_TOO_LARGE;
        }
        if (declared->length != HF_NO_LENGTH && declared->length != length) {
            return HF_RULE_CONTENT_LENGTH_CONFLICT;
        }
        declared->length = length;
        if (comma == value.length) {
            return HF_RULE_NONE;
        }
        start = hf_pass_class(value.bytes, comma + 1, value.length, HF_BYTE_SPACE);
    }
}

/* RFC 9112 section 6.1. The value lies in a scanned line, so a CR comes after it. */
HF_INLINE hf_rule hf_read_transfer_encoding(hf_text value, hf_declared *declared) {
    if (declared->length != HF_NO_LENGTH) {
        return HF_RULE_TRANSFER_ENCODING_WITH_LENGTH;
    }
    if (declared->minor_version == 0) {
        return HF_RULE_TRANSFER_ENCODING_HTTP_1_0;
    }
    if (declared->chunked) {
        return HF_RULE_TRANSFER_ENCODING_REPEATED;
    }
    if (!HF_TEXT_IS(value, "chunked")) {
        return HF_RULE_TRANSFER_ENCODING_VALUE;
    }
    const uint8_t *after = value.bytes + value.length;
    while (*after == ' ') {
        after++;
    }
    declared->chunked = true;
    return *after == '\t' ? HF_RULE_TRANSFER_ENCODING_TAB : HF_RULE_NONE;
}

HF_SHARED bool hf_read_reuse_option(hf_text option, hf_declared *declared) {
    if (HF_TEXT_IS(option, "keep-alive")) {
        declared->keep_alive = true;
        return true;
    }
    if (HF_TEXT_IS(option, "close")) {
        declared->close = true;
        return true;
    }
    return false;
}

/* RFC 9110 section 7.6.1. Nearly every value is one option, which needs no splitting. */
HF_INLINE hf_rule hf_read_connection(hf_text value, hf_declared *declared) {
    if (HF_LIKELY(hf_read_reuse_option(value, declared))) {
        return HF_RULE_NONE;
    }
    size_t token_bytes = 0;
    for (size_t index = 0; index < value.length; index++) {
        token_bytes += hf_byte_is(value.bytes[index], HF_BYTE_TOKEN);
    }
    size_t member_bytes = 0;
    for (bool more = true; more;) {
        hf_text member;
        more = hf_take_member(&value, &member);
        const hf_name name = hf_name_of(member);
        if (name == HF_NAME_CONTENT_LENGTH) {
            return HF_RULE_CONNECTION_NAMES_LENGTH;
        }
        if (name == HF_NAME_HOST && declared->request) {
            return HF_RULE_CONNECTION_NAMES_HOST;
        }
        declared->names_upgrade |= name == HF_NAME_UPGRADE;
        hf_read_reuse_option(member, declared);
        member_bytes += member.length;
    }
    /* Another recipient may find "close" in a member that is not a token. */
    declared->close |= member_bytes != token_bytes;
    return HF_RULE_NONE;
}

/* An hf_field_judge for a head in either direction, with an hf_declared. */
HF_INLINE hf_rule hf_judge_framing_field(void *context, hf_name name, hf_text value) {
    hf_declared *const declared = context;
    if (name == HF_NAME_CONTENT_LENGTH) {
        return hf_read_content_length(value, declared);
    }
    if (name == HF_NAME_CONNECTION) {
        return hf_read_connection(value, declared);
    }
    if (name == HF_NAME_TRANSFER_ENCODING) {
        return hf_read_transfer_encoding(value, declared);
    }
    declared->has_upgrade |= name == HF_NAME_UPGRADE && value.length > 0;
    return HF_RULE_NONE;
}

HF_INLINE bool hf_declares_body(const hf_declared *declared) {
    return declared->chunked || (declared->length != HF_NO_LENGTH && declared->length != 0);
}

/* RFC 9112 section 9.3. */
HF_INLINE bool hf_declares_reuse(const hf_declared *declared) {
    return (!declared->close) & (declared->keep_alive | (declared->minor_version == 1));
}

typedef hf_rule hf_field_judge(void *context, hf_name name, hf_text value);

/* Shows `judge` each field that has one of HF_NAMES, in order, and
 * perhaps others. Returns false after a refusal. */
HF_TEMPLATE bool hf_judge_fields(hf_parser *parser, const hf_section *section, uint32_t suspects,
                                 hf_field_judge *judge, void *context) {
    for (size_t left = section->field_count; left > HF_SUSPECTS || suspects != 0;) {
        /* Every field until the last few, and of those only the suspects. */
        if (HF_LIKELY(left <= HF_SUSPECTS)) {
            left = HF_SUSPECTS - hf_lowest_bit(suspects);
            suspects &= suspects - 1;
        }
        const hf_field *const field = &section->fields[section->field_count - left--];
        const hf_rule rule = judge(context, hf_name_of(hf_text_of(section, field->name)),
                                   hf_text_of(section, field->value));
        if (HF_UNLIKELY(rule != HF_RULE_NONE)) {
            hf_refuse(parser, rule, field->name.offset);
            return false;
        }
    }
    return true;
}

#endif
