// Reads any bytes as what hardframe-diff takes from outside: a baseline, and an adapter's greeting
// and reply, which are the first line and the rest.
//
//   baseline  a BOM and other line endings change nothing, and the names read back as themselves
//   greeting  a name is visible ASCII
//   reply     what is taken has the input's number, and ends within the stream; written out again,
//             it reads the same
#include "fuzz/diff/baseline.h"
#include "fuzz/diff/protocol.h"
#include "fuzz/harness/target.h"
#include "fuzz/sim/oracle.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

enum {
    NUMBER = 7,
    STREAM_LENGTH = 40,
};

static void respell(const spec_bytes *text, uint8_t byte, const char *spelling, spec_bytes *out) {
    for (size_t at = 0; at < text->length; at++) {
        if (text->data[at] == byte) {
            diff_append_text(out, spelling);
        } else {
            spec_bytes_append(out, &text->data[at], 1);
        }
    }
}

static void require_names(spec_bytes *text, size_t line, const spec_bytes *names) {
    spec_bytes again = {0};
    SIM_REQUIRE("baseline",
                diff_baseline_parse(text, &again) == line && spec_bytes_equal(&again, names));
    spec_bytes_free(&again);
    spec_bytes_free(text);
}

static void check_baseline(const spec_bytes *text) {
    spec_bytes names = {0};
    spec_bytes other = {0};
    const size_t line = diff_baseline_parse(text, &names);
    if (text->length > 0 && text->data[0] != 0xef &&
        memchr(text->data, '\r', text->length) == NULL) {
        diff_append_text(&other, "\xef\xbb\xbf");
        respell(text, '\n', "\r\n", &other);
        require_names(&other, line, &names);
    }
    respell(&names, '\0', " # known\n", &other);
    require_names(&other, 0, &names);
    SIM_REQUIRE("baseline",
                !diff_baseline_has(&names, "") &&
                    (names.length == 0 || diff_baseline_has(&names, (const char *)names.data)));
    spec_bytes_free(&names);
}

static void append_item(spec_bytes *line, const char *key, const spec_bytes *bytes) {
    diff_append_text(line, key);
    diff_append_hex(line, bytes->data, bytes->length);
}

static void check_reply(const spec_bytes *line, const diff_parser *parser) {
    static spec_transcript reading;
    static spec_transcript again;
    if (diff_read_reply(line, parser, NUMBER, STREAM_LENGTH, &reading) != NULL) {
        return;
    }
    SIM_REQUIRE("reply", diff_read_reply(line, parser, NUMBER + 1, STREAM_LENGTH, &again) != NULL);
    spec_bytes plain = {0};
    diff_append_text(&plain, "7");
    for (size_t index = 0; index < reading.count; index++) {
        const spec_message *const message = &reading.messages[index];
        SIM_REQUIRE("reply", message->end <= STREAM_LENGTH);
        char start[80];
        snprintf(start, sizeof start, " %s status=%u end=%" PRIu64,
                 spec_verdict_name(message->verdict), message->status, message->end);
        diff_append_text(&plain, start);
        append_item(&plain, " body=", &message->body);
        append_item(&plain, " method=", &message->method);
        append_item(&plain, " target=", &message->target);
        append_item(&plain, " error=", &message->reason);
    }
    SIM_REQUIRE("reply", diff_read_reply(&plain, parser, NUMBER, STREAM_LENGTH, &again) == NULL &&
                             spec_transcript_compare(&reading, &again, 0).aspect == SPEC_SAME);
    spec_bytes_free(&plain);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *const bytes = (uint8_t *)data;
    check_baseline(&(spec_bytes){.data = bytes, .length = size});

    const uint8_t *const lf = size > 0 ? memchr(data, '\n', size) : NULL;
    const size_t first = lf != NULL ? (size_t)(lf - data) : size;
    diff_parser parser;
    if (diff_read_greeting(&(spec_bytes){.data = bytes, .length = first}, &parser) == NULL) {
        const char *name = parser.name;
        while (isgraph((unsigned char)*name)) {
            name++;
        }
        SIM_REQUIRE("greeting", name > parser.name && *name == '\0');
    }
    check_reply(&(spec_bytes){.data = bytes + first, .length = size - first}, &parser);
    return 0;
}
