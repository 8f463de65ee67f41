#include "fuzz/diff/protocol.h"

#include "spec/model_internal.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

static const char hex_digits[] = "0123456789abcdef";

unsigned diff_unreported(const diff_parser *parser) {
    return (parser->lacks[DIFF_NO_END] ? SPEC_ASPECT_END : 0U) |
           (parser->lacks[DIFF_NO_BODY] ? SPEC_ASPECT_BODY : 0U);
}

void diff_append_text(spec_bytes *line, const char *text) {
    spec_bytes_append(line, text, strlen(text));
}

void diff_append_hex(spec_bytes *line, const uint8_t *bytes, size_t size) {
    line->data = spec_grow(line->data, &line->capacity, line->length + 2 * size, 1);
    for (size_t index = 0; index < size; index++) {
        line->data[line->length++] = (uint8_t)hex_digits[bytes[index] / 16];
        line->data[line->length++] = (uint8_t)hex_digits[bytes[index] % 16];
    }
}

static unsigned hex_value(unsigned char digit) {
    return isdigit(digit) ? digit - (unsigned)'0' : (digit | 0x20U) - 'a' + 10;
}

bool diff_append_unhexed(spec_bytes *bytes, const char *hex, size_t size) {
    bytes->data = spec_grow(bytes->data, &bytes->capacity, bytes->length + size / 2, 1);
    for (size_t index = 0; index + 1 < size; index += 2) {
        const unsigned char high = (unsigned char)hex[index];
        const unsigned char low = (unsigned char)hex[index + 1];
        if (!isxdigit(high) || !isxdigit(low)) {
            return false;
        }
        bytes->data[bytes->length++] = (uint8_t)(hex_value(high) * 16 + hex_value(low));
    }
    return size % 2 == 0;
}

const char *diff_request_name(spec_request request) {
    static const char *const upgrading[] = {[SPEC_METHOD_PLAIN] = "GET+upgrade",
                                            [SPEC_METHOD_HEAD] = "HEAD+upgrade",
                                            [SPEC_METHOD_CONNECT] = "CONNECT+upgrade"};
    return request.upgrade ? upgrading[request.method] : spec_method_name(request.method);
}

void diff_write_input(spec_bytes *line, uint64_t number, const spec_input *input) {
    const bool answers = input->direction == SPEC_RESPONSES;
    char start[sizeof "18446744073709551615 response "];
    snprintf(start, sizeof start, "%" PRIu64 " %s ", number, answers ? "response" : "request");
    line->length = 0;
    diff_append_text(line, start);
    diff_append_hex(line, input->bytes, input->length);
    for (size_t index = 0; answers && index < input->request_count; index++) {
        diff_append_text(line, " ");
        diff_append_text(line, diff_request_name(input->requests[index]));
    }
    diff_append_text(line, "\n");
}

// Empty at the line's end.
static model_text next_word(const spec_bytes *line, size_t *position) {
    while (*position < line->length && isspace(line->data[*position])) {
        ++*position;
    }
    const size_t start = *position;
    while (*position < line->length && !isspace(line->data[*position])) {
        ++*position;
    }
    return (model_text){*position > start ? line->data + start : (const uint8_t *)"",
                        *position - start};
}

static bool read_number(model_text word, uint64_t most, uint64_t *number) {
    *number = 0;
    for (size_t index = 0; index < word.length; index++) {
        if (!isdigit(word.data[index]) || __builtin_mul_overflow(*number, 10, number) ||
            __builtin_add_overflow(*number, word.data[index] - '0', number)) {
            return false;
        }
    }
    return word.length > 0 && *number <= most;
}

// The index of `word`, or `count`.
static size_t find_word(model_text word, const char *const *words, size_t count) {
    size_t index = 0;
    while (index < count && !model_text_is_exactly(word, words[index])) {
        index++;
    }
    return index;
}

const char *diff_read_greeting(const spec_bytes *line, diff_parser *parser) {
    static const char *const lacks[DIFF_LACK_COUNT] = {
        "no-end",     "no-body", "no-requests", "no-responses",
        "no-interim", "no-head", "no-connect",  "no-upgrade",
    };
    *parser = (diff_parser){0};
    size_t position = 0;
    const bool greets = model_text_is_exactly(next_word(line, &position), "parser");
    model_text word = next_word(line, &position);
    if (!greets || word.length == 0) {
        return "the first line must start with: parser NAME";
    }
    for (size_t index = 0; index < word.length && index + 1 < sizeof parser->name; index++) {
        parser->name[index] = (char)(isgraph(word.data[index]) ? word.data[index] : '?');
    }
    while ((word = next_word(line, &position)).length > 0) {
        const size_t lack = find_word(word, lacks, DIFF_LACK_COUNT);
        if (lack == DIFF_LACK_COUNT) {
            return "after its one-word name, a parser may declare only no-end, no-body, "
                   "no-requests, "
                   "no-responses, no-interim, no-head, no-connect and no-upgrade";
        }
        parser->lacks[lack] = true;
    }
    const bool *const no = parser->lacks;
    return (no[DIFF_NO_END] && no[DIFF_NO_BODY]) || (no[DIFF_NO_REQUESTS] && no[DIFF_NO_RESPONSES])
               ? "what it declares leaves nothing to compare"
               : NULL;
}

typedef enum {
    ITEM_END,
    ITEM_BODY,
    ITEM_STATUS,
    ITEM_METHOD,
    ITEM_TARGET,
    ITEM_ERROR,
    ITEMS
} item;

// Adds the item's bit to `given`.
static const char *read_item(model_text word, size_t stream_length, spec_message *message,
                             unsigned *given) {
    static const char *const keys[ITEMS] = {
        "end=", "body=", "status=", "method=", "target=", "error="};
    unsigned key = 0;
    while (key < ITEMS && !model_take(&word, keys[key])) {
        key++;
    }
    if (key == ITEMS || (*given >> key & 1) != 0) {
        return "a word is unknown, or comes twice in a message";
    }
    *given |= 1U << key;
    if (key == ITEM_END) {
        return read_number(word, stream_length, &message->end) ? NULL
                                                               : "end= is no offset in the stream";
    }
    if (key == ITEM_STATUS) {
        uint64_t status = 0;
        const bool valid = read_number(word, UINT32_MAX, &status);
        message->status = (unsigned)status;
        return valid ? NULL : "status= is not a number";
    }
    spec_bytes *const texts[ITEMS] = {[ITEM_BODY] = &message->body,
                                      [ITEM_METHOD] = &message->method,
                                      [ITEM_TARGET] = &message->target,
                                      [ITEM_ERROR] = &message->reason};
    return diff_append_unhexed(texts[key], (const char *)word.data, word.length)
               ? NULL
               : "body=, method=, target= and error= take pairs of hex digits";
}

const char *diff_read_reply(const spec_bytes *line, const diff_parser *parser, uint64_t number,
                            size_t stream_length, spec_transcript *reading) {
    static const char *const verdicts[] = {
        [SPEC_INCOMPLETE] = "incomplete", [SPEC_OK] = "ok", [SPEC_REFUSED] = "refused"};
    const size_t count = sizeof verdicts / sizeof *verdicts;
    const unsigned needed = (parser->lacks[DIFF_NO_END] ? 0U : 1U << ITEM_END) |
                            (parser->lacks[DIFF_NO_BODY] ? 0U : 1U << ITEM_BODY);
    spec_transcript_clear(reading);
    size_t position = 0;
    uint64_t echoed = 0;
    if (!read_number(next_word(line, &position), number, &echoed) || echoed != number) {
        return "a reply must start with its input's number";
    }
    for (model_text word = next_word(line, &position); word.length > 0;) {
        const size_t verdict = find_word(word, verdicts, count);
        if (verdict == count || reading->count > stream_length) {
            return "each message must start with ok, refused or incomplete, and take up a byte";
        }
        spec_message *const message = spec_transcript_add(reading, 0);
        message->verdict = (spec_verdict)verdict;
        unsigned given = 0;
        while ((word = next_word(line, &position)).length > 0 &&
               find_word(word, verdicts, count) == count) {
            const char *const fault = read_item(word, stream_length, message, &given);
            if (fault != NULL) {
                return fault;
            }
        }
        if (verdict == SPEC_OK && (given & needed) != needed) {
            return "ok needs end= and body=, unless the parser declares no-end or no-body";
        }
    }
    return NULL;
}
