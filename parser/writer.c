/* Writing a message. There is no second grammar here: what is written goes through a parser. All
 * that the parser cannot see is a caller's text passing for our punctuation. */
#include "writer.h"

void hf_put(hf_draft *out, const void *bytes, size_t size) {
    if (size > 0 && out->size <= out->capacity && size <= out->capacity - out->size) {
        __builtin_memcpy(out->bytes + out->size, bytes, size);
    }
    out->size = size <= SIZE_MAX - out->size ? out->size + size : SIZE_MAX;
}

static void put_text(hf_draft *out, hf_text text, unsigned punctuation, hf_rule rule) {
    unsigned classes = 0;
    for (size_t index = 0; index < text.length; index++) {
        classes |= hf_byte_classes[text.bytes[index]];
    }
    out->broken = classes & punctuation ? rule : out->broken;
    hf_put(out, text.bytes, text.length);
}

void hf_put_line_text(hf_draft *out, hf_text text, hf_rule rule) {
    put_text(out, text, HF_BYTE_CR_OR_LF, rule);
}

static unsigned take_last_digit(uint64_t *number, unsigned base) {
#if UINTPTR_MAX > UINT32_MAX
    const unsigned digit = (unsigned)(*number % base);
    *number /= base;
    return digit;
#else /* Long division by bits. On a Cortex-M0, any `/` calls the compiler's library. */
    unsigned rest = 0;
    for (unsigned bit = 0; bit < 64; bit++) {
        rest = rest * 2 + (unsigned)(*number >> 63);
        *number = *number << 1 | (rest >= base);
        rest -= rest >= base ? base : 0;
    }
    return rest;
#endif
}

HF_INLINE void put_number(hf_draft *out, uint64_t number, unsigned base) {
    char digits[sizeof "18446744073709551615"];
    size_t start = sizeof digits;
    do {
        digits[--start] = "0123456789abcdef"[take_last_digit(&number, base)];
    } while (number != 0);
    hf_put(out, digits + start, sizeof digits - start);
}

void hf_put_decimal(hf_draft *out, uint64_t number) {
    put_number(out, number, 10);
}

void hf_put_field(hf_draft *out, hf_text name, hf_text value) {
    put_text(out, name, HF_BYTE_CR_OR_LF | HF_BYTE_COLON, HF_RULE_FIELD_NAME_BYTE);
    hf_put(out, ": ", value.length > 0 ? 2 : 1);
    hf_put_line_text(out, value, HF_RULE_FIELD_VALUE_CONTROL);
    HF_PUT(out, "\r\n");
}

/* http-parser takes any name that starts with Transfer-Encoding for that field. */
static bool is_framing_field(hf_text name) {
    const hf_text start = {name.bytes, hf_smaller(name.length, sizeof "transfer-encoding" - 1)};
    return HF_TEXT_IS(name, "content-length") || HF_TEXT_IS(start, "transfer-encoding");
}

static bool is_writers_field(const hf_draft *out, hf_text name) {
    return is_framing_field(name) || (out->owns_host && HF_TEXT_IS(name, "host"));
}

void hf_put_lines(hf_draft *out, const hf_lines *lines) {
    const hf_section *const section = lines->section;
    for (size_t index = 0; section != NULL && index < section->field_count; index++) {
        const hf_text name = hf_text_of(section, section->fields[index].name);
        if ((lines->marks == NULL || !lines->marks[index].drop) && !is_writers_field(out, name)) {
            hf_put_field(out, name, hf_text_of(section, section->fields[index].value));
        }
    }
    for (size_t index = 0; index < lines->added_count; index++) {
        const hf_text name = hf_text_of_span(lines->added[index].name);
        out->broken = is_writers_field(out, name) ? HF_RULE_CALLER_MISUSE : out->broken;
        hf_put_field(out, name, hf_trim(hf_text_of_span(lines->added[index].value)));
    }
}

void hf_put_framing(hf_draft *out, hf_framing framing, uint64_t content_length) {
    if (framing == HF_FRAMING_CHUNKED) {
        HF_PUT(out, "Transfer-Encoding: chunked\r\n");
    } else if (framing == HF_FRAMING_LENGTH) {
        HF_PUT(out, "Content-Length: ");
        hf_put_decimal(out, content_length);
        HF_PUT(out, "\r\n");
    }
    HF_PUT(out, "\r\n");
}

hf_written hf_refuse_to_write(hf_parser *checker, hf_misuse misuse) {
    if (checker->state.phase != HF_PHASE_REFUSED) {
        hf_refuse_misuse(checker, misuse);
    }
    return HF_WRITE_REFUSED;
}

hf_written hf_finish_draft(hf_parser *checker, const hf_draft *out, size_t *size) {
    if (out->broken == HF_RULE_CALLER_MISUSE) {
        return hf_refuse_to_write(checker, HF_MISUSE_WRITERS_FIELD);
    }
    if (out->broken != HF_RULE_NONE) {
        hf_refuse(checker, out->broken, 0);
        return HF_WRITE_REFUSED;
    }
    *size = out->size;
    return out->size > out->capacity ? HF_WRITE_NO_ROOM : HF_WRITTEN;
}

hf_written hf_confirm(hf_parser *checker, bool as_meant, size_t *size) {
    if (as_meant && checker->state.phase != HF_PHASE_REFUSED) {
        return HF_WRITTEN;
    }
    *size = 0;
    return hf_refuse_to_write(checker, HF_MISUSE_FRAMING);
}

/* The bytes must all be consumed, and hold no body. */
static hf_written read_back(hf_parser *checker, const char *bytes, size_t *size) {
    hf_span span;
    hf_result result;
    const hf_event event = hf_parse(checker, bytes, *size, &span, 1, &result);
    return hf_confirm(checker, event != HF_EVENT_BODY && result.consumed == *size, size);
}

static hf_written check_draft(hf_parser *checker, const hf_draft *out, size_t *size) {
    const hf_written written = hf_finish_draft(checker, out, size);
    return written == HF_WRITTEN ? read_back(checker, out->bytes, size) : written;
}

/* RFC 9110 section 8.6: no Content-Length with a 1xx, a 204 or a tunnel. A 304 need not have one,
 * and http-parser would wait for that many bytes. */
static bool describes_length(const hf_head *head) {
    return head->framing == HF_FRAMING_NONE && head->status >= 200 && head->status != 204 &&
           head->status != 304 && head->content_length != HF_NO_LENGTH;
}

hf_written hf_write_head(hf_writer *writer, const hf_head *head, void *buffer, size_t capacity,
                         size_t *size) {
    hf_parser *const checker = &writer->checker;
    *size = 0;
    if (checker->state.phase != HF_PHASE_START) {
        const bool ended = checker->state.phase >= HF_PHASE_END;
        return hf_refuse_to_write(checker,
                                  ended ? HF_MISUSE_NOT_EXPECTED : HF_MISUSE_INSIDE_MESSAGE);
    }
    hf_draft out = {.bytes = buffer, .capacity = capacity};
    HF_PUT(&out, "HTTP/1.");
    hf_put_decimal(&out, head->minor_version | (head->status < 200 && head->status != 101));
    HF_PUT(&out, " ");
    hf_put_decimal(&out, head->status);
    HF_PUT(&out, " ");
    hf_put_line_text(&out, hf_text_of_span(head->reason), HF_RULE_REASON_CONTROL);
    HF_PUT(&out, "\r\n");
    hf_put_lines(&out, &head->lines);
    hf_put_framing(&out, describes_length(head) ? HF_FRAMING_LENGTH : head->framing,
                   head->content_length);

    const hf_written written = check_draft(checker, &out, size);
    return written == HF_WRITTEN
               ? hf_confirm(checker, checker->response.framing == head->framing, size)
               : written;
}

hf_written hf_write_body(hf_writer *writer, size_t size, hf_wrapping *wrapping) {
    hf_parser *const checker = &writer->checker;
    /* A chunk of no bytes would be the last one. */
    const bool chunk = checker->state.phase == HF_PHASE_CHUNKS && size > 0;
    hf_draft line = {.bytes = wrapping->before, .capacity = sizeof wrapping->before};
    size_t line_size = 0;
    if (chunk) {
        put_number(&line, size, 16);
        HF_PUT(&line, "\r\n");
        line.broken = line.size > line.capacity ? HF_RULE_CHUNK_SIZE_TOO_LARGE : HF_RULE_NONE;
        check_draft(checker, &line, &line_size);
    }
    hf_skip(checker, size);
    if (chunk) {
        size_t crlf_size = 2;
        read_back(checker, "\r\n", &crlf_size);
    }
    const bool good = checker->state.phase != HF_PHASE_REFUSED;
    wrapping->before_size = good ? (uint8_t)line_size : 0;
    wrapping->after = (hf_span){"\r\n", good && chunk ? 2 : 0};
    return good ? HF_WRITTEN : HF_WRITE_REFUSED;
}

hf_written hf_write_end(hf_writer *writer, const hf_lines *trailers, void *buffer, size_t capacity,
                        size_t *size) {
    hf_parser *const checker = &writer->checker;
    const bool chunked = checker->state.phase == HF_PHASE_CHUNKS;
    hf_draft out = {.bytes = buffer, .capacity = capacity};
    *size = 0;
    hf_put(&out, "0\r\n", chunked ? 3 : 0);
    if (trailers != NULL) {
        hf_put_lines(&out, trailers);
    }
    if (chunked) {
        HF_PUT(&out, "\r\n");
        return check_draft(checker, &out, size);
    }
    if (checker->state.phase <= HF_PHASE_HEAD) {
        return hf_refuse_to_write(checker, HF_MISUSE_NO_HEAD);
    }
    if (checker->state.phase == HF_PHASE_CLOSE_BODY) {
        checker->state.phase = HF_PHASE_END;
    }
    if (checker->state.phase != HF_PHASE_END && checker->state.phase != HF_PHASE_SWITCHED) {
        return hf_refuse_to_write(checker, HF_MISUSE_BODY_TOO_SHORT);
    }
    return out.size == 0 ? HF_WRITTEN : hf_refuse_to_write(checker, HF_MISUSE_TRAILERS);
}
