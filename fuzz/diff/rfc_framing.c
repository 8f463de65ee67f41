#include "fuzz/diff/rfc_framing.h"

#include "fuzz/dispute.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    bool has_coding;
    bool ends_in_chunked;
    bool length_is_faulty;
    size_t numbers;
    uint64_t length;
} framing_fields;

// The member's text starts at `start`, and `end` is its comma or CR.
static void note_member(const fuzz_dispute *stream, bool is_coding, uint64_t start, uint64_t end,
                        framing_fields *found) {
    if (is_coding) {
        found->ends_in_chunked = fuzz_text_at(stream, start, "chunked") &&
                                 fuzz_skip(stream, start + strlen("chunked"), FUZZ_BLANKS) == end;
        return;
    }
    const uint64_t number = fuzz_number_at(stream, start, 10);
    found->length_is_faulty |=
        fuzz_skip(stream, fuzz_skip(stream, start, FUZZ_DIGITS), FUZZ_BLANKS) != end ||
        (found->numbers++ > 0 && number != found->length);
    found->length = number;
}

static void note_line(const fuzz_dispute *stream, uint64_t line, framing_fields *found) {
    const bool is_coding = fuzz_text_at(stream, line, "transfer-encoding:");
    if (!is_coding && !fuzz_text_at(stream, line, "content-length:")) {
        return;
    }
    found->has_coding |= is_coding;
    const uint64_t line_end = fuzz_find_text(stream, line, "\r");
    for (uint64_t end = fuzz_find_text(stream, line, ":"); end < line_end;) {
        const uint64_t start = fuzz_skip(stream, end + 1, FUZZ_BLANKS);
        for (end = start; end < line_end && fuzz_byte_at(stream, end) != ',';) {
            end++;
        }
        if (end > start) {
            note_member(stream, is_coding, start, end, found);
        }
    }
}

// The model reads what follows the head, under a head that has only `field`.
static const spec_message *read_body(const spec_input *input, uint64_t body, const char *field) {
    static spec_bytes plain;
    static spec_transcript transcript;
    char head[80];
    const size_t size = (size_t)snprintf(head, sizeof head, "HTTP/1.1 200\r\n%s\r\n\r\n", field);
    plain.length = 0;
    spec_bytes_append(&plain, head, size);
    spec_bytes_append(&plain, input->bytes + body, input->length - body);
    spec_model_run(
        &(spec_input){.bytes = plain.data, .length = plain.length, .limits = spec_default_limits},
        &transcript);
    transcript.messages[0].end += body - size;
    return &transcript.messages[0];
}

diff_rfc_reading diff_read_as_rfc(const spec_input *input, spec_request request,
                                  const spec_message *refused) {
    const fuzz_dispute stream = {.input = input, .ours = refused};
    const uint64_t body = fuzz_section_end(&stream, refused->start);
    framing_fields found = {0};
    for (uint64_t line = refused->start; line < body;
         line = fuzz_find_text(&stream, line, "\n") + 1) {
        note_line(&stream, line, &found);
    }
    const bool answers = input->direction == SPEC_RESPONSES;
    const unsigned status = refused->status;
    diff_rfc_reading reading = {
        .bodyless = answers && (status < 200 || status == 204 || status == 304 ||
                                request.method == SPEC_METHOD_HEAD ||
                                (request.method == SPEC_METHOD_CONNECT && status < 300)),
        .connects = !answers && fuzz_request_starts(&stream, "CONNECT "),
        .has_coding = found.has_coding,
    };
    if (reading.bodyless) {
        reading.message = read_body(input, body, "Content-Length: 0");
    } else if (found.ends_in_chunked) {
        reading.message = read_body(input, body, "Transfer-Encoding: chunked");
    } else if (found.has_coding) {
        reading.message = answers ? read_body(input, body, "Connection: close") : NULL;
    } else if (found.numbers > 0 && !found.length_is_faulty) {
        char field[sizeof "Content-Length: 18446744073709551615"];
        snprintf(field, sizeof field, "Content-Length: %" PRIu64, found.length);
        reading.message = read_body(input, body, field);
    }
    return reading;
}

uint64_t diff_bytes_after_head(const spec_input *input, const spec_message *message) {
    return input->length - fuzz_section_end(&(fuzz_dispute){.input = input}, message->start);
}

bool diff_is_in_size_line(const spec_input *input, const spec_message *refused) {
    const fuzz_dispute stream = {.input = input, .ours = refused};
    return fuzz_is_size_line(&stream, fuzz_line_start(&stream, refused->offset));
}
