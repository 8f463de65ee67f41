// Escapes any bytes for a terminal and for JSON, at any place in the output buffer, and quotes them
// in a message. The input is the buffer's spare room, a place to cut, and then the text.
#include "client/cli/escape.h"
#include "client/cli/check/message.h"
#include "client/cli/utf8.h"
#include "fuzz/client/texts.h"
#include "fuzz/harness/target.h"
#include "fuzz/sim/choices.h"
#include "fuzz/sim/reader.h"

#include <ctype.h>

// On the heap, so that ASan sees a write past its buffer.
static cli_output *output;
static size_t skipped; // What the buffer held before the text

// Stands in for the descriptor.
bool output_flush(cli_output *flushed) {
    SIM_REQUIRE("room", flushed->used >= skipped && flushed->used <= OUTPUT_CAPACITY);
    texts_put((hf_span){flushed->buffer + skipped, flushed->used - skipped});
    flushed->used = skipped = 0;
    return true;
}

static hf_span finish_output(void) {
    output_flush(output);
    return texts_finish();
}

// Each byte has one spelling, in printable ASCII, so the text can be recovered.
static size_t spell(uint8_t byte, bool json, char text[static 8]) {
    static const char named[] = "\t\n\r\\\"";
    const char *const found = memchr(named, byte, json ? 5 : 4);
    if (found != NULL) {
        text[0] = '\\';
        text[1] = "tnr\\\""[found - named];
        return 2;
    }
    char *const end = stpcpy(text, json ? "\\u00" : "\\x");
    end[0] = "0123456789abcdef"[byte / 16];
    end[1] = "0123456789abcdef"[byte % 16];
    text[0] = (char)(isprint(byte) ? byte : '\\');
    return isprint(byte) ? 1 : (size_t)(end + 2 - text);
}

static void check_spelling(hf_span text, hf_span escaped, bool json) {
    size_t at = 0;
    for (size_t index = 0; index < text.size; index++) {
        char wanted[8];
        const size_t size = spell((uint8_t)text.bytes[index], json, wanted);
        SIM_REQUIRE("spelling",
                    size <= escaped.size - at && memcmp(escaped.bytes + at, wanted, size) == 0);
        SIM_REQUIRE("width", json || escape_terminal_width(text.bytes[index]) == size);
        at += size;
    }
    SIM_REQUIRE("spelling", at == escaped.size);
}

static void check_escaping(hf_span text, size_t room, size_t cut, bool json) {
    output->used = skipped = OUTPUT_CAPACITY - room;
    (json ? escape_json : escape_terminal)(output, text.bytes, cut);
    char *const end = (json ? escape_json_at : escape_terminal_at)(
        output, output_reserve(output, 0), text.bytes + cut, text.size - cut);
    SIM_REQUIRE("room", output->buffer + OUTPUT_CAPACITY - end >= ESCAPE_SPARE);
    output_commit(output, end);
    check_spelling(text, finish_output(), json);
}

// RFC 3629: the shortest form of anything up to U+10FFFF but a surrogate.
static size_t read_character(hf_span text, char32_t *character) {
    static const char32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t first = (uint8_t)text.bytes[0];
    size_t size = 0;
    while ((first << size & 0x80) != 0) {
        size++;
    }
    *character = first & 0x7FU >> size;
    if (size < 2 || size > 4 || size > text.size) {
        return size == 0;
    }
    for (size_t index = 1; index < size; index++) {
        if ((text.bytes[index] & 0xC0) != 0x80) {
            return 0;
        }
        *character = *character << 6 | ((uint8_t)text.bytes[index] & 0x3FU);
    }
    return *character >= least[size] && *character <= 0x10FFFF && *character >> 11 != 0x1B ? size
                                                                                           : 0;
}

// Controls, line separators, marks of direction, and invisible spaces and operators.
static bool is_unsafe(char32_t character) {
    static const char32_t ranges[][2] = {{0, 0x1F},        {0x7F, 0x9F},     {0x61C, 0x61C},
                                         {0x200B, 0x200B}, {0x200E, 0x200F}, {0x2028, 0x202E},
                                         {0x2060, 0x2069}, {0xFEFF, 0xFEFF}};
    bool unsafe = false;
    for (size_t index = 0; index < SIM_COUNT(ranges); index++) {
        unsafe = unsafe || (character >= ranges[index][0] && character <= ranges[index][1]);
    }
    return unsafe;
}

static void check_quoting(hf_span text) {
    check_message message = {""};
    message_quote(&message, text);
    // Nothing before the last @ is shown, as it may be a password.
    const char *const at = text.size > 0 ? memrchr(text.bytes, '@', text.size) : NULL;
    texts_put_string(at != NULL ? "\"***@" : "\"");
    text = at != NULL ? (hf_span){at + 1, (size_t)(text.bytes + text.size - at) - 1} : text;
    for (size_t count = 0; count < 40 && text.size > 0; count++) {
        char32_t character = 0;
        size_t size = read_character(text, &character);
        texts_put(size > 0 && !is_unsafe(character) ? (hf_span){text.bytes, size} : hf_string("?"));
        size += size == 0;
        text = (hf_span){text.bytes + size, text.size - size};
    }
    texts_put_string(text.size > 0 ? "...\"" : "\"");
    SIM_REQUIRE("quoted", sim_equal(hf_string(message.text), texts_finish()));
}

static void check_character(char32_t character, size_t room) {
    char wanted[32];
    snprintf(wanted, sizeof wanted, character < 0x10000 ? "\\u%04x" : "\\u%04x\\u%04x",
             character < 0x10000 ? character : 0xD7C0 + character / 1024,
             0xDC00 + character % 1024);
    output->used = skipped = OUTPUT_CAPACITY - room;
    escape_json_character(output, character);
    SIM_REQUIRE("spelling", sim_equal(finish_output(), hf_string(wanted)));
    for (char32_t near = character - (character > 0); near <= character + 1; near++) {
        SIM_REQUIRE("unsafe", utf8_is_unsafe(near) == is_unsafe(near));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    output = output != NULL ? output : malloc(sizeof *output);
    SIM_REQUIRE("simulation", output != NULL);
    texts_start(data, size);
    sim_choices choices = {data, size};
    const size_t step = sim_choose_byte(&choices);
    const size_t room = step < 128 ? step : (step - 127) * (OUTPUT_CAPACITY / 128);
    const size_t cut = sim_choose_byte(&choices);
    const hf_span text = texts_expand((hf_span){(const char *)choices.next, choices.left});
    if (text.size == 0) {
        return 0;
    }
    check_escaping(text, room, cut % (text.size + 1), false);
    check_escaping(text, room, cut % (text.size + 1), true);
    check_quoting(text);
    char32_t character = 0;
    if (read_character(text, &character) > 0) {
        check_character(character, room);
    }
    return 0;
}
