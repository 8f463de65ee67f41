#include "spec/automaton.h"

bool spec_is_digit(uint8_t byte) {
    return byte >= '0' && byte <= '9';
}

uint8_t spec_lower(uint8_t byte) {
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte - 'A' + 'a') : byte;
}

bool spec_is_hex(uint8_t byte) {
    return spec_is_digit(byte) || (byte >= 'a' && byte <= 'f') || (byte >= 'A' && byte <= 'F');
}

bool spec_is_letter(uint8_t byte) {
    return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z');
}

bool spec_is_space(uint8_t byte) {
    return byte == ' ' || byte == '\t';
}

bool spec_is_control(uint8_t byte) {
    return (byte < ' ' && byte != '\t') || byte == 0x7F;
}

bool spec_is_token(uint8_t byte) {
    return spec_is_letter(byte) || spec_is_digit(byte) || byte == '!' || byte == '#' ||
           byte == '$' || byte == '%' || byte == '&' || byte == '\'' || byte == '*' ||
           byte == '+' || byte == '-' || byte == '.' || byte == '^' || byte == '_' || byte == '`' ||
           byte == '|' || byte == '~';
}

// ---- Heads and trailers ----

static spec_move go(spec_place place) {
    return (spec_move){place, HF_RULE_NONE};
}

static spec_move go_if(bool fits, spec_place place, hf_rule otherwise) {
    return (spec_move){place, fits ? HF_RULE_NONE : otherwise};
}

static spec_move refuse(hf_rule rule) {
    return (spec_move){SPEC_PAST_SECTION, rule};
}

static bool fits_version(uint32_t index, uint8_t byte) {
    return byte == (uint8_t)"HTTP/1.0"[index] || byte == (uint8_t)"HTTP/1.1"[index];
}

spec_move spec_status_step(uint32_t index, uint8_t byte) {
    if (index <= 4) {
        return go_if(fits_version(index, byte), SPEC_IN_STATUS, HF_RULE_STATUS_PREFIX);
    }
    if (index <= 8) {
        const bool fits = index == 8 ? byte == ' ' : fits_version(index, byte);
        return go_if(fits, SPEC_IN_STATUS, HF_RULE_STATUS_VERSION);
    }
    if (index <= 11) {
        const bool fits = spec_is_digit(byte) && !(index == 9 && byte == '0');
        return go_if(fits, SPEC_IN_STATUS, HF_RULE_STATUS_CODE);
    }
    return byte == ' ' || byte == '\r' || byte == '\n' ? spec_line_step(SPEC_IN_REASON, byte)
                                                       : refuse(HF_RULE_STATUS_CODE);
}

static spec_move version_step(uint32_t index, bool preface, uint8_t byte) {
    if (index == 8 ? byte == '\r' : fits_version(index, byte)) {
        return go(index == 8 ? SPEC_AT_LF : SPEC_IN_VERSION);
    }
    if (preface) {
        return refuse(HF_RULE_HTTP_2_PREFACE);
    }
    return refuse(index > 4 && spec_is_digit(byte) ? HF_RULE_VERSION_UNSUPPORTED
                                                   : HF_RULE_REQUEST_VERSION);
}

spec_move spec_request_line_step(spec_place place, uint32_t index, bool preface, uint8_t byte) {
    if (byte == '\n') {
        return refuse(HF_RULE_BARE_LF);
    }
    if (place == SPEC_AT_METHOD && byte == 0x16) {
        return refuse(HF_RULE_TLS_HANDSHAKE);
    }
    if (place == SPEC_IN_METHOD && byte == ' ') {
        return go(SPEC_AT_TARGET);
    }
    if (place == SPEC_AT_METHOD || place == SPEC_IN_METHOD) {
        return go_if(spec_is_token(byte), SPEC_IN_METHOD, HF_RULE_REQUEST_METHOD);
    }
    if (place == SPEC_IN_TARGET && (byte == ' ' || byte == '\r')) {
        return go_if(byte == ' ', SPEC_IN_VERSION, HF_RULE_REQUEST_VERSION);
    }
    if (place == SPEC_AT_TARGET || place == SPEC_IN_TARGET) {
        const bool fits = byte >= 0x21 && byte <= 0x7E && byte != '#';
        return go_if(fits, SPEC_IN_TARGET, HF_RULE_TARGET_BYTE);
    }
    return version_step(index, preface, byte);
}

static spec_move name_step(bool first, uint8_t byte) {
    if (spec_is_space(byte)) {
        return refuse(first ? HF_RULE_OBS_FOLD : HF_RULE_FIELD_NAME_SPACE);
    }
    if (byte == ':') {
        return go_if(!first, SPEC_IN_VALUE, HF_RULE_FIELD_NAME_EMPTY);
    }
    if (byte == '\r') {
        return go_if(first, SPEC_AT_LAST_LF, HF_RULE_FIELD_COLON_MISSING);
    }
    return go_if(spec_is_token(byte), SPEC_IN_NAME, HF_RULE_FIELD_NAME_BYTE);
}

spec_move spec_line_step(spec_place place, uint8_t byte) {
    if (place == SPEC_AT_LF || place == SPEC_AT_LAST_LF) {
        return go_if(byte == '\n', place == SPEC_AT_LF ? SPEC_AT_LINE : SPEC_PAST_SECTION,
                     HF_RULE_BARE_CR);
    }
    if (byte == '\n') {
        return refuse(HF_RULE_BARE_LF);
    }
    if (place == SPEC_AT_LINE || place == SPEC_IN_NAME) {
        return name_step(place == SPEC_AT_LINE, byte);
    }
    if (byte == '\r') {
        return go(SPEC_AT_LF);
    }
    return go_if(!spec_is_control(byte), place,
                 place == SPEC_IN_REASON ? HF_RULE_REASON_CONTROL : HF_RULE_FIELD_VALUE_CONTROL);
}

static spec_move read_status(spec_section *section, bool interim_allowed, uint8_t byte) {
    const spec_move move = spec_status_step(section->size, byte);
    if (section->size == 7) {
        section->minor_version = byte == '1';
    } else if (section->size >= 9 && section->size <= 11 && move.rule == HF_RULE_NONE) {
        section->status = section->status * 10 + (unsigned)(byte - '0');
    } else if (section->size == 12 && move.rule != HF_RULE_STATUS_CODE && !interim_allowed &&
               section->status < 200 && section->status != 101) {
        return refuse(HF_RULE_TOO_MANY_INTERIM);
    }
    return move;
}

static spec_move read_request_line(spec_section *section, uint8_t byte) {
    const uint32_t index = section->version_bytes;
    if (section->size > 11 || byte != (uint8_t)"PRI * HTTP/2"[section->size]) {
        section->unlike_preface = true;
    }
    if (section->place == SPEC_IN_VERSION && section->version_bytes++ == 7) {
        section->minor_version = byte == '1';
    }
    const bool preface = section->size == 11 && !section->unlike_preface;
    return spec_request_line_step(section->place, index, preface, byte);
}

spec_section spec_section_step(spec_section section, spec_section_limits limits, uint8_t byte) {
    const bool request_line = section.place >= SPEC_AT_METHOD && section.place <= SPEC_IN_VERSION;
    spec_move move;
    if (section.size == limits.size) {
        const hf_rule in_head =
            request_line ? HF_RULE_REQUEST_LINE_TOO_LONG : HF_RULE_HEAD_TOO_LARGE;
        move = refuse(limits.trailers ? HF_RULE_TRAILERS_TOO_LARGE : in_head);
    } else if (section.place == SPEC_IN_STATUS) {
        move = read_status(&section, limits.interim_allowed, byte);
    } else if (request_line) {
        move = read_request_line(&section, byte);
    } else if (section.place == SPEC_AT_LINE && spec_is_token(byte)) {
        move = go_if(section.fields++ < limits.fields, SPEC_IN_NAME, HF_RULE_TOO_MANY_FIELDS);
    } else {
        move = spec_line_step(section.place, byte);
    }
    section.place = move.place;
    section.rule = move.rule;
    section.size++;
    return section;
}

// ---- A chunked body ----

// A size, a name and a value can each be followed by whitespace, an extension or the line's end.
static spec_chunk_place end_word(uint8_t byte, spec_chunk_place after) {
    if (byte == ';') {
        return SPEC_AT_EXTENSION;
    }
    if (byte == '\r') {
        return SPEC_AT_SIZE_LF;
    }
    if (byte == '=' && after == SPEC_AFTER_EXTENSION) {
        return SPEC_AT_ARGUMENT;
    }
    return spec_is_space(byte) ? after : SPEC_NO_CHUNK_PLACE;
}

static spec_chunk_place start_word(uint8_t byte, spec_chunk_place before, spec_chunk_place inside) {
    if (spec_is_token(byte)) {
        return inside;
    }
    return spec_is_space(byte) ? before : SPEC_NO_CHUNK_PLACE;
}

static spec_chunk_place quoted_step(bool escaped, uint8_t byte) {
    if (byte == '"' && !escaped) {
        return SPEC_AFTER_ARGUMENT;
    }
    if (byte == '\\' && !escaped) {
        return SPEC_AFTER_BACKSLASH;
    }
    return spec_is_control(byte) ? SPEC_NO_CHUNK_PLACE : SPEC_IN_QUOTES;
}

static spec_chunk_place size_line_step(spec_chunk_place place, uint8_t byte) {
    switch (place) {
    case SPEC_AT_SIZE:
        return spec_is_hex(byte) ? SPEC_IN_SIZE : SPEC_NO_CHUNK_PLACE;
    case SPEC_IN_SIZE:
        return spec_is_hex(byte) ? place : end_word(byte, SPEC_AFTER_SIZE);
    case SPEC_AT_EXTENSION:
        return start_word(byte, place, SPEC_IN_EXTENSION);
    case SPEC_IN_EXTENSION:
        return spec_is_token(byte) ? place : end_word(byte, SPEC_AFTER_EXTENSION);
    case SPEC_AT_ARGUMENT:
        return byte == '"' ? SPEC_IN_QUOTES : start_word(byte, place, SPEC_IN_ARGUMENT);
    case SPEC_IN_ARGUMENT:
        return spec_is_token(byte) ? place : end_word(byte, SPEC_AFTER_ARGUMENT);
    case SPEC_IN_QUOTES:
    case SPEC_AFTER_BACKSLASH:
        return quoted_step(place == SPEC_AFTER_BACKSLASH, byte);
    default:
        return end_word(byte, place);
    }
}

static hf_rule take_size_byte(spec_chunks *chunks, uint8_t byte) {
    const spec_chunk_place place = chunks->place;
    if (place == SPEC_AT_SIZE_LF) {
        chunks->place = chunks->size > 0 ? SPEC_IN_DATA : SPEC_PAST_CHUNKS;
        chunks->line_bytes = 0;
        return byte == '\n' ? HF_RULE_NONE : HF_RULE_BARE_CR;
    }
    if (byte == '\n') {
        return HF_RULE_BARE_LF;
    }
    chunks->line_bytes++;
    chunks->place = size_line_step(place, byte);
    if (chunks->place == SPEC_NO_CHUNK_PLACE) {
        return place <= SPEC_AFTER_SIZE ? HF_RULE_CHUNK_SIZE_SYNTAX
                                        : HF_RULE_CHUNK_EXTENSION_SYNTAX;
    }
    if (chunks->place == SPEC_IN_SIZE) {
        const int digit = spec_is_digit(byte) ? byte - '0' : spec_lower(byte) - 'a' + 10;
        chunks->size = chunks->size * 16 + (uint64_t)digit;
    }
    if (chunks->size > INT32_MAX) {
        return HF_RULE_CHUNK_SIZE_TOO_LARGE;
    }
    if (byte == '\r' || (chunks->place == SPEC_IN_SIZE && chunks->line_bytes <= 16)) {
        return HF_RULE_NONE;
    }
    return chunks->allowance-- > 0 ? HF_RULE_NONE : HF_RULE_CHUNK_OVERHEAD_TOO_LARGE;
}

spec_chunks spec_chunk_step(spec_chunks chunks, uint32_t line_limit, uint8_t byte) {
    if (chunks.place == SPEC_IN_DATA) {
        chunks.size--;
        chunks.allowance++;
        chunks.place = chunks.size > 0 ? SPEC_IN_DATA : SPEC_AT_DATA_CR;
    } else if (chunks.place == SPEC_AT_DATA_CR) {
        chunks.rule = byte == '\r' ? HF_RULE_NONE : HF_RULE_CHUNK_DATA_END;
        chunks.place = SPEC_AT_DATA_LF;
    } else if (chunks.place == SPEC_AT_DATA_LF) {
        chunks.rule = byte == '\n' ? HF_RULE_NONE : HF_RULE_CHUNK_DATA_END;
        chunks.place = SPEC_AT_SIZE;
    } else if (chunks.line_bytes == line_limit) {
        chunks.rule = HF_RULE_CHUNK_LINE_TOO_LONG;
    } else {
        const hf_rule rule = take_size_byte(&chunks, byte);
        chunks.rule = rule;
    }
    return chunks;
}

// ---- Target and Host ----

static bool matches(spec_text text, const char *word, bool any_case) {
    size_t index = 0;
    for (; word[index] != '\0'; index++) {
        if (index == text.length || (any_case ? spec_lower(text.bytes[index])
                                              : text.bytes[index]) != (uint8_t)word[index]) {
            return false;
        }
    }
    return index == text.length;
}

bool spec_text_is(spec_text text, const char *word) {
    return matches(text, word, true);
}

bool spec_text_is_exactly(spec_text text, const char *word) {
    return matches(text, word, false);
}

static spec_authority_place host_step(spec_authority_place place, uint8_t byte) {
    const bool name_byte = spec_is_letter(byte) || spec_is_digit(byte) || byte == '-' ||
                           byte == '.' || byte == '_' || byte == '~';
    const bool address_byte = spec_is_hex(byte) || byte == ':' || byte == '.';
    if ((place == SPEC_AT_HOST || place == SPEC_IN_HOST) && name_byte) {
        return SPEC_IN_HOST;
    }
    if (place == SPEC_AT_HOST && byte == '[') {
        return SPEC_AT_ADDRESS;
    }
    if ((place == SPEC_AT_ADDRESS || place == SPEC_IN_ADDRESS) && address_byte) {
        return SPEC_IN_ADDRESS;
    }
    if (place == SPEC_IN_ADDRESS && byte == ']') {
        return SPEC_AFTER_ADDRESS;
    }
    const bool after_host = place == SPEC_IN_HOST || place == SPEC_AFTER_ADDRESS;
    return after_host && byte == ':' ? SPEC_IN_PORT : SPEC_NO_AUTHORITY;
}

spec_authority spec_authority_step(spec_authority authority, uint8_t byte) {
    if (authority.place != SPEC_IN_PORT) {
        authority.place = host_step(authority.place, byte);
        authority.host_length += authority.place < SPEC_IN_PORT;
    } else if (spec_is_digit(byte) && authority.port_digits < 5) {
        authority.port_digits++;
        authority.port = authority.port * 10 + (uint32_t)(byte - '0');
    } else {
        authority.place = SPEC_NO_AUTHORITY;
    }
    return authority;
}

bool spec_authority_is_whole(spec_authority authority) {
    return authority.place == SPEC_IN_HOST || authority.place == SPEC_AFTER_ADDRESS ||
           (authority.place == SPEC_IN_PORT && authority.port_digits > 0 &&
            authority.port <= 65535);
}

spec_absolute_place spec_absolute_step(spec_absolute_place place, uint8_t byte) {
    const bool scheme_byte =
        spec_is_letter(byte) || spec_is_digit(byte) || byte == '+' || byte == '-' || byte == '.';
    switch (place) {
    case SPEC_AT_SCHEME:
        return spec_is_letter(byte) ? SPEC_IN_SCHEME : SPEC_NOT_ABSOLUTE;
    case SPEC_IN_SCHEME:
        if (byte == ':') {
            return SPEC_AT_SLASH;
        }
        return scheme_byte ? place : SPEC_NOT_ABSOLUTE;
    case SPEC_AT_SLASH:
        return byte == '/' ? SPEC_AT_SECOND_SLASH : SPEC_NOT_ABSOLUTE;
    case SPEC_AT_SECOND_SLASH:
        return byte == '/' ? SPEC_IN_AUTHORITY : SPEC_NOT_ABSOLUTE;
    case SPEC_IN_AUTHORITY:
        return byte == '/' || byte == '?' ? SPEC_IN_PATH : place;
    default:
        return place;
    }
}

hf_target_form spec_form_for(spec_text method, spec_text target) {
    if (spec_text_is_exactly(method, "CONNECT")) {
        return HF_TARGET_AUTHORITY;
    }
    if (spec_text_is_exactly(method, "OPTIONS") && spec_text_is_exactly(target, "*")) {
        return HF_TARGET_ASTERISK;
    }
    return target.length > 0 && target.bytes[0] == '/' ? HF_TARGET_ORIGIN : HF_TARGET_ABSOLUTE;
}

int32_t spec_port_of(spec_authority authority, spec_text scheme) {
    if (authority.port_digits > 0) {
        return (int32_t)authority.port;
    }
    if (spec_text_is(scheme, "http")) {
        return 80;
    }
    return spec_text_is(scheme, "https") ? 443 : -1;
}

// ---- Framing fields ----

spec_number spec_number_step(spec_number number, uint8_t byte) {
    if (spec_is_space(byte)) {
        number.place = number.place == SPEC_IN_NUMBER ? SPEC_AFTER_NUMBER : number.place;
    } else if (spec_is_digit(byte) && number.place <= SPEC_IN_NUMBER) {
        number.place = SPEC_IN_NUMBER;
        number.too_large = number.too_large || number.value > INT64_MAX / 10;
        number.value = number.value * 10 + (uint64_t)(byte - '0');
        number.too_large = number.too_large || number.value > INT64_MAX;
    } else {
        number.place = SPEC_NO_NUMBER;
    }
    return number;
}

hf_rule spec_judge_length(spec_declared *declared, spec_number member) {
    if (declared->chunked) {
        return HF_RULE_TRANSFER_ENCODING_WITH_LENGTH;
    }
    if (declared->has_length && declared->request) {
        return HF_RULE_CONTENT_LENGTH_REPEATED;
    }
    if (member.place == SPEC_AT_NUMBER || member.place == SPEC_NO_NUMBER) {
        return HF_RULE_CONTENT_LENGTH_SYNTAX;
    }
    if (member.too_large) {
        return HF_RULE_CONTENT_LENGTH_TOO_LARGE;
    }
    if (declared->has_length && declared->length != member.value) {
        return HF_RULE_CONTENT_LENGTH_CONFLICT;
    }
    declared->has_length = true;
    declared->length = member.value;
    return HF_RULE_NONE;
}

hf_rule spec_judge_encoding(spec_declared *declared, spec_text value, bool tab_follows) {
    if (declared->has_length) {
        return HF_RULE_TRANSFER_ENCODING_WITH_LENGTH;
    }
    if (declared->minor_version == 0) {
        return HF_RULE_TRANSFER_ENCODING_HTTP_1_0;
    }
    if (declared->chunked) {
        return HF_RULE_TRANSFER_ENCODING_REPEATED;
    }
    if (!spec_text_is(value, "chunked")) {
        return HF_RULE_TRANSFER_ENCODING_VALUE;
    }
    declared->chunked = true;
    return tab_follows ? HF_RULE_TRANSFER_ENCODING_TAB : HF_RULE_NONE;
}

hf_rule spec_judge_option(spec_declared *declared, spec_text member, bool only_token_bytes) {
    if (spec_text_is(member, "content-length")) {
        return HF_RULE_CONNECTION_NAMES_LENGTH;
    }
    if (spec_text_is(member, "host") && declared->request) {
        return HF_RULE_CONNECTION_NAMES_HOST;
    }
    declared->close = declared->close || spec_text_is(member, "close") || !only_token_bytes;
    declared->keep_alive = declared->keep_alive || spec_text_is(member, "keep-alive");
    declared->names_upgrade = declared->names_upgrade || spec_text_is(member, "upgrade");
    return HF_RULE_NONE;
}

hf_rule spec_judge_trailer(bool request, spec_text name) {
    if (spec_text_is(name, "content-length") || spec_text_is(name, "transfer-encoding")) {
        return HF_RULE_TRAILER_FRAMING_FIELD;
    }
    return request && spec_text_is(name, "host") ? HF_RULE_TRAILER_HOST : HF_RULE_NONE;
}

// ---- After the fields ----

static bool announces_body(const spec_declared *declared) {
    return declared->chunked || (declared->has_length && declared->length != 0);
}

static bool fields_allow_reuse(const spec_declared *declared) {
    return !declared->close && (declared->minor_version == 1 || declared->keep_alive);
}

hf_rule spec_judge_status(const spec_declared *declared, unsigned status, unsigned asked) {
    if (status != 101) {
        return HF_RULE_NONE;
    }
    if (!(asked & HF_REQUEST_UPGRADE)) {
        return HF_RULE_UPGRADE_NOT_REQUESTED;
    }
    if (declared->minor_version == 0) {
        return HF_RULE_UPGRADE_HTTP_1_0;
    }
    return declared->has_upgrade ? HF_RULE_NONE : HF_RULE_UPGRADE_FIELD_MISSING;
}

hf_rule spec_judge_request(const spec_declared *declared, bool has_host, bool connect) {
    if (declared->minor_version == 1 && !has_host) {
        return HF_RULE_HOST_MISSING;
    }
    return connect && announces_body(declared) ? HF_RULE_CONNECT_WITH_BODY : HF_RULE_NONE;
}

hf_framing spec_response_framing(const spec_declared *declared, unsigned status, unsigned asked) {
    if (status == 101 || (status >= 200 && status <= 299 && (asked & HF_REQUEST_CONNECT))) {
        return HF_FRAMING_SWITCHED;
    }
    if (status <= 199 || status == 204 || status == 304 || (asked & HF_REQUEST_HEAD)) {
        return HF_FRAMING_NONE;
    }
    if (declared->chunked) {
        return HF_FRAMING_CHUNKED;
    }
    return declared->has_length ? HF_FRAMING_LENGTH : HF_FRAMING_CLOSE;
}

hf_framing spec_request_framing(const spec_declared *declared, bool connect) {
    if (declared->chunked) {
        return HF_FRAMING_CHUNKED;
    }
    return declared->has_length && !connect ? HF_FRAMING_LENGTH : HF_FRAMING_NONE;
}

bool spec_response_allows_reuse(const spec_declared *declared, unsigned status, unsigned asked) {
    const hf_framing framing = spec_response_framing(declared, status, asked);
    return fields_allow_reuse(declared) && framing != HF_FRAMING_SWITCHED &&
           framing != HF_FRAMING_CLOSE &&
           !((status <= 199 || status == 204) && announces_body(declared));
}

bool spec_request_allows_reuse(const spec_declared *declared, bool connect) {
    return fields_allow_reuse(declared) && !connect;
}
