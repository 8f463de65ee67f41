#include "fuzz/dispute.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

int fuzz_byte_at(const fuzz_dispute *dispute, uint64_t offset) {
    return offset < dispute->input->length ? dispute->input->bytes[offset] : EOF;
}

bool fuzz_byte_among(const fuzz_dispute *dispute, uint64_t offset, const char *choices) {
    const int byte = fuzz_byte_at(dispute, offset);
    return byte > 0 && strchr(choices, byte) != NULL;
}

bool fuzz_text_at(const fuzz_dispute *dispute, uint64_t offset, const char *text) {
    for (size_t index = 0; text[index] != '\0'; index++) {
        if (tolower(fuzz_byte_at(dispute, offset + index)) != tolower((unsigned char)text[index])) {
            return false;
        }
    }
    return true;
}

uint64_t fuzz_find_text(const fuzz_dispute *dispute, uint64_t offset, const char *text) {
    for (; offset < dispute->input->length; offset++) {
        if (fuzz_text_at(dispute, offset, text)) {
            return offset;
        }
    }
    return dispute->input->length;
}

uint64_t fuzz_skip(const fuzz_dispute *dispute, uint64_t offset, const char *choices) {
    while (fuzz_byte_among(dispute, offset, choices)) {
        offset++;
    }
    return offset;
}

uint64_t fuzz_number_at(const fuzz_dispute *dispute, uint64_t offset, unsigned base) {
    uint64_t number = 0;
    for (;; offset++) {
        const int byte = tolower(fuzz_byte_at(dispute, offset));
        if (!(base == 16 ? isxdigit(byte) : isdigit(byte))) {
            return number;
        }
        const unsigned digit = (unsigned)(isdigit(byte) ? byte - '0' : byte - 'a' + 10);
        if (number > (UINT64_MAX - digit) / base) {
            return UINT64_MAX;
        }
        number = number * base + digit;
    }
}

uint64_t fuzz_line_start(const fuzz_dispute *dispute, uint64_t offset) {
    while (fuzz_byte_at(dispute, offset - 1) != '\n' && fuzz_byte_at(dispute, offset - 1) != EOF) {
        offset--;
    }
    return offset;
}

uint64_t fuzz_section_end(const fuzz_dispute *dispute, uint64_t offset) {
    const uint64_t found = fuzz_find_text(dispute, offset, "\r\n\r\n");
    return found + (found < dispute->input->length ? 4 : 1);
}

uint64_t fuzz_next_size_line(const fuzz_dispute *dispute, uint64_t line) {
    const uint64_t size = fuzz_number_at(dispute, line, 16);
    return size > 0 && size < dispute->input->length && line < dispute->input->length
               ? fuzz_find_text(dispute, line, "\r\n") + 2 + size + 2
               : UINT64_MAX;
}

bool fuzz_is_size_line(const fuzz_dispute *dispute, uint64_t line) {
    uint64_t next = fuzz_section_end(dispute, dispute->ours->start);
    while (next < line) {
        next = fuzz_next_size_line(dispute, next);
    }
    return next == line;
}

// Each moves past what it names, or returns false at the byte that does not fit.

static bool take_byte(const fuzz_dispute *dispute, uint64_t *offset, int byte) {
    const bool found = fuzz_byte_at(dispute, *offset) == byte;
    *offset += found;
    return found;
}

static bool take_token(const fuzz_dispute *dispute, uint64_t *offset) {
    const uint64_t start = *offset;
    *offset = fuzz_skip(dispute, start, FUZZ_TOKEN_BYTES);
    return *offset > start;
}

static bool take_value(const fuzz_dispute *dispute, uint64_t *offset) {
    if (!take_byte(dispute, offset, '"')) {
        return take_token(dispute, offset);
    }
    for (; !take_byte(dispute, offset, '"'); ++*offset) {
        take_byte(dispute, offset, '\\');
        const int byte = fuzz_byte_at(dispute, *offset);
        if (byte == EOF || (iscntrl(byte) && byte != '\t')) {
            return false;
        }
    }
    return true;
}

static bool take_padded(const fuzz_dispute *dispute, uint64_t *offset, int byte) {
    *offset = fuzz_skip(dispute, *offset, FUZZ_BLANKS);
    const bool found = take_byte(dispute, offset, byte);
    *offset = fuzz_skip(dispute, *offset, FUZZ_BLANKS);
    return found;
}

uint64_t fuzz_size_line_fault(const fuzz_dispute *dispute, uint64_t line) {
    uint64_t offset = fuzz_skip(dispute, line, FUZZ_HEX_DIGITS);
    bool fits = offset > line;
    while (fits && take_padded(dispute, &offset, ';')) {
        fits = take_token(dispute, &offset) &&
               (!take_padded(dispute, &offset, '=') || take_value(dispute, &offset));
    }
    fits = fits && take_byte(dispute, &offset, '\r') && take_byte(dispute, &offset, '\n');
    return fits || offset == dispute->input->length ? UINT64_MAX : offset;
}

bool fuzz_request_starts(const fuzz_dispute *dispute, const char *text) {
    const uint64_t start = dispute->ours->start;
    return fuzz_text_at(dispute, start, text) &&
           memcmp(dispute->input->bytes + start, text, strlen(text)) == 0;
}

uint64_t fuzz_method_end(const fuzz_dispute *dispute) {
    return fuzz_skip(dispute, dispute->ours->start, FUZZ_TOKEN_BYTES);
}

uint64_t fuzz_target_end(const fuzz_dispute *dispute) {
    return fuzz_skip(dispute, fuzz_method_end(dispute) + 1, FUZZ_TARGET_BYTES);
}

uint64_t fuzz_authority_start(const fuzz_dispute *dispute) {
    const uint64_t scheme = fuzz_method_end(dispute) + 1;
    const uint64_t end = fuzz_skip(dispute, scheme, FUZZ_SCHEME_BYTES);
    return fuzz_byte_among(dispute, scheme, FUZZ_LETTERS) && fuzz_text_at(dispute, end, "://")
               ? end + strlen("://")
               : 0;
}

bool fuzz_bytes_are(const spec_bytes *bytes, const char *text) {
    return bytes->length == strlen(text) &&
           strncasecmp((const char *)bytes->data, text, bytes->length) == 0;
}

size_t fuzz_count_fields(const spec_fields *fields, const char *name) {
    size_t count = 0;
    for (size_t index = 0; index < fields->count; index++) {
        count += fuzz_bytes_are(&fields->items[index].name, name);
    }
    return count;
}

bool fuzz_announces_body(const spec_message *message) {
    return (message->has_content_length && message->content_length > 0) ||
           fuzz_count_fields(&message->fields, "transfer-encoding") > 0;
}

bool fuzz_we_end_at_blank_line(const fuzz_dispute *dispute) {
    const spec_message *const ours = dispute->ours;
    return ours->verdict == SPEC_OK && ours->body.length == 0 &&
           ours->end == fuzz_section_end(dispute, ours->start);
}

// Takes the member that starts at `*position`, and moves past the comma or the end after it.
static spec_bytes next_member(const spec_bytes *value, size_t *position) {
    size_t start = *position;
    size_t end = start;
    while (end < value->length && value->data[end] != ',') {
        end++;
    }
    *position = end + 1;
    while (start < end && isblank(value->data[start])) {
        start++;
    }
    while (start < end && isblank(value->data[end - 1])) {
        end--;
    }
    return (spec_bytes){.data = start < end ? value->data + start : NULL, .length = end - start};
}

bool fuzz_any_member(const fuzz_dispute *dispute, const spec_fields *fields, const char *name,
                     bool (*test)(const fuzz_dispute *dispute, const spec_bytes *member)) {
    for (size_t index = 0; index < fields->count; index++) {
        const spec_field *const field = &fields->items[index];
        if (!fuzz_bytes_are(&field->name, name)) {
            continue;
        }
        for (size_t position = 0; position <= field->value.length;) {
            const spec_bytes member = next_member(&field->value, &position);
            if (test(dispute, &member)) {
                return true;
            }
        }
    }
    return false;
}
