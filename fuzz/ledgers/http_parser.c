// Every known way in which hardframe and http-parser both accept a response and frame it
// differently. Before adding or widening an entry, check our side against spec/rules.md: the
// difference may be our bug.
#include "fuzz/compare/peers.h"
#include "fuzz/dispute.h"

#include <string.h>
#include <strings.h>

static bool we_read_no_body(const fuzz_dispute *dispute) {
    return dispute->request.method != SPEC_METHOD_HEAD && fuzz_we_end_at_blank_line(dispute);
}

static bool not_modified_announces_body(const fuzz_dispute *dispute) {
    return dispute->theirs->status == 304 && fuzz_announces_body(dispute->theirs) &&
           we_read_no_body(dispute);
}

static bool no_content_announces_body(const fuzz_dispute *dispute) {
    return dispute->theirs->status == 204 && fuzz_announces_body(dispute->theirs) &&
           we_read_no_body(dispute) && !dispute->ours->keep_alive;
}

static bool interim_announces_body(const fuzz_dispute *dispute) {
    return spec_message_is_interim(dispute->ours) && fuzz_announces_body(dispute->theirs) &&
           we_read_no_body(dispute) && !dispute->ours->keep_alive;
}

static bool starts_like_coding(const spec_bytes *name) {
    const char *const coding = "transfer-encoding";
    return name->length > strlen(coding) &&
           strncasecmp((const char *)name->data, coding, strlen(coding)) == 0;
}

static bool they_read_until_close(const fuzz_dispute *dispute) {
    const spec_message *const theirs = dispute->theirs;
    return theirs->verdict == SPEC_OK && theirs->end == dispute->input->length &&
           theirs->end - theirs->body.length == fuzz_section_end(dispute, theirs->start);
}

static bool bodyless_has_longer_name(const fuzz_dispute *dispute) {
    const spec_message *const theirs = dispute->theirs;
    if (theirs->status >= 200 && theirs->status != 204 && theirs->status != 304) {
        return false;
    }
    for (size_t index = 0; index < theirs->fields.count; index++) {
        if (starts_like_coding(&theirs->fields.items[index].name)) {
            return we_read_no_body(dispute) && they_read_until_close(dispute);
        }
    }
    return false;
}

// Whether our body is the data of the chunks, and we end where they do.
static bool we_read_chunks(const fuzz_dispute *dispute) {
    const spec_message *const ours = dispute->ours;
    const uint64_t length = dispute->input->length;
    uint64_t matched = 0;
    uint64_t end = UINT64_MAX;
    for (uint64_t line = fuzz_section_end(dispute, ours->start); line < length;
         line = fuzz_next_size_line(dispute, line)) {
        const uint64_t size = fuzz_number_at(dispute, line, 16);
        const uint64_t data = fuzz_find_text(dispute, line, "\r\n") + 2;
        for (uint64_t index = 0; index < size && data + index < length; index++, matched++) {
            if (matched == ours->body.length ||
                ours->body.data[matched] != fuzz_byte_at(dispute, data + index)) {
                return false;
            }
        }
        end = size == 0 ? fuzz_section_end(dispute, line) : end;
    }
    return ours->framing == SPEC_FRAMING_CHUNKED && matched == ours->body.length &&
           (ours->verdict == SPEC_OK ? ours->end == end : end > length);
}

static bool longer_name_follows_chunked(const fuzz_dispute *dispute) {
    const spec_fields *const fields = &dispute->theirs->fields;
    bool chunked = false;
    for (size_t index = 0; index < fields->count; index++) {
        if (chunked && starts_like_coding(&fields->items[index].name)) {
            return we_read_chunks(dispute) && they_read_until_close(dispute);
        }
        chunked |= fuzz_bytes_are(&fields->items[index].name, "transfer-encoding");
    }
    return false;
}

#define EMPTY_OK "HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n"

static const fuzz_entry entries[] = {
    {
        .name = "not-modified-with-body",
        .kind = FUZZ_FRAMED_DIFFERENTLY,
        .applies = not_modified_announces_body,
        .reason = "A 304 ends at its blank line (RFC 9112 section 6.3), and may describe the body "
                  "that it leaves out. http-parser reads that body.",
        .witness = {.wire = "HTTP/1.1 304 X\r\nContent-Length: 38\r\n\r\n" EMPTY_OK},
    },
    {
        .name = "no-content-with-body",
        .kind = FUZZ_FRAMED_DIFFERENTLY,
        .applies = no_content_announces_body,
        .reason = "A 204 ends at its blank line (RFC 9112 section 6.3). http-parser reads the body "
                  "that it announces.",
        .witness = {.wire = "HTTP/1.1 204 X\r\nContent-Length: 38\r\n\r\n" EMPTY_OK},
    },
    {
        .name = "interim-with-body",
        .kind = FUZZ_FRAMED_DIFFERENTLY,
        .applies = interim_announces_body,
        .reason = "A 1xx ends at its blank line (RFC 9112 section 6.3). http-parser reads the body "
                  "that it announces.",
        .witness = {.wire = "HTTP/1.1 100 X\r\nContent-Length: 38\r\n\r\n" EMPTY_OK},
    },
    {
        .name = "longer-name-on-bodyless",
        .kind = FUZZ_FRAMED_DIFFERENTLY,
        .applies = bodyless_has_longer_name,
        .reason = "http-parser takes any name that starts with Transfer-Encoding for an unknown "
                  "coding, and then reads even a 1xx, 204 or 304 until close.",
        .witness = {.wire = "HTTP/1.1 204 X\r\nTransfer-Encoding-X: y\r\n\r\n" EMPTY_OK},
    },
    {
        .name = "longer-name-after-chunked",
        .kind = FUZZ_FRAMED_DIFFERENTLY,
        .applies = longer_name_follows_chunked,
        .reason = "In Debian's http-parser a later name that starts with Transfer-Encoding cancels "
                  "`chunked`, so the chunks and all that follows are read as a body until close.",
        .witness = {.wire = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n"
                            "Transfer-Encoding-X: y\r\n\r\n0\r\n\r\n" EMPTY_OK},
    },
};

const fuzz_ledger fuzz_http_parser_ledger = {
    .peer = &fuzz_http_parser_adapter,
    .scope = FUZZ_COMPARE_FRAMING,
    .version = "2.9.4",
    .entries = entries,
    .entry_count = sizeof entries / sizeof *entries,
};
