#include "fuzz/faults.h"

#include "fuzz/dispute.h"

#include <ctype.h>
#include <string.h>

bool fuzz_starts_with_line_break(const fuzz_dispute *dispute) {
    return fuzz_byte_among(dispute, dispute->ours->start, "\r\n");
}

bool fuzz_has_code_below_100(const fuzz_dispute *dispute) {
    return fuzz_byte_at(dispute, dispute->ours->start + strlen("HTTP/1.1 ")) == '0';
}

bool fuzz_refused_at_control(const fuzz_dispute *dispute) {
    return iscntrl(fuzz_byte_at(dispute, dispute->ours->offset)) &&
           !fuzz_byte_among(dispute, dispute->ours->offset, "\t\r\n") &&
           dispute->ours->offset < fuzz_find_text(dispute, dispute->ours->start, "\r\n");
}

bool fuzz_declares_over_63_bits(const fuzz_dispute *dispute) {
    return dispute->theirs->has_content_length && dispute->theirs->content_length > INT64_MAX;
}

static bool refused_at_coding(const fuzz_dispute *dispute) {
    return fuzz_text_at(dispute, dispute->ours->offset, "transfer-encoding:");
}

static uint64_t refused_coding(const fuzz_dispute *dispute) {
    return fuzz_skip(dispute, dispute->ours->offset + strlen("transfer-encoding:"), FUZZ_BLANKS);
}

// Whether the refused line says `chunked`, followed by nothing but `padding`.
static bool says_chunked(const fuzz_dispute *dispute, const char *padding) {
    const uint64_t value = refused_coding(dispute);
    return fuzz_text_at(dispute, value, "chunked") &&
           fuzz_byte_at(dispute, fuzz_skip(dispute, value + strlen("chunked"), padding)) == '\r';
}

bool fuzz_has_coding_in_1_0(const fuzz_dispute *dispute) {
    return refused_at_coding(dispute) && dispute->theirs->minor_version == 0;
}

bool fuzz_has_two_coding_lines(const fuzz_dispute *dispute) {
    return fuzz_count_fields(&dispute->theirs->fields, "transfer-encoding") > 1;
}

bool fuzz_has_other_coding(const fuzz_dispute *dispute) {
    return refused_at_coding(dispute) && !says_chunked(dispute, FUZZ_BLANKS);
}

bool fuzz_has_tab_after_chunked(const fuzz_dispute *dispute) {
    return refused_at_coding(dispute) && says_chunked(dispute, FUZZ_BLANKS) &&
           !says_chunked(dispute, " ");
}

static bool is_content_length(const fuzz_dispute *dispute, const spec_bytes *member) {
    (void)dispute;
    return fuzz_bytes_are(member, "content-length");
}

bool fuzz_connection_names_length(const fuzz_dispute *dispute) {
    return fuzz_any_member(dispute, &dispute->theirs->fields, "connection", is_content_length);
}

bool fuzz_switches_unasked(const fuzz_dispute *dispute) {
    return dispute->theirs->status == 101 && !dispute->request.upgrade;
}

bool fuzz_switches_in_1_0(const fuzz_dispute *dispute) {
    return dispute->theirs->status == 101 && dispute->theirs->minor_version == 0;
}

bool fuzz_switches_to_nothing(const fuzz_dispute *dispute) {
    const spec_fields *const fields = &dispute->theirs->fields;
    for (size_t index = 0; index < fields->count; index++) {
        if (fuzz_bytes_are(&fields->items[index].name, "upgrade") &&
            fields->items[index].value.length > 0) {
            return false;
        }
    }
    return dispute->theirs->status == 101;
}

bool fuzz_has_chunk_over_31_bits(const fuzz_dispute *dispute) {
    const uint64_t line = fuzz_line_start(dispute, dispute->ours->offset);
    return fuzz_is_size_line(dispute, line) && fuzz_number_at(dispute, line, 16) > INT32_MAX;
}

// Whether the refused byte has come, and is the first past the limit of what lies from `start` to
// `end`.
static bool is_first_past(const fuzz_dispute *dispute, uint64_t start, uint64_t end,
                          uint64_t limit) {
    const uint64_t refused = dispute->ours->offset;
    return refused == start + limit && refused < end && refused < dispute->input->length;
}

bool fuzz_passes_head_limit(const fuzz_dispute *dispute) {
    const uint64_t start = dispute->ours->start;
    return is_first_past(dispute, start, fuzz_section_end(dispute, start),
                         dispute->input->limits.head_bytes);
}

bool fuzz_passes_field_limit(const fuzz_dispute *dispute) {
    const spec_message *const theirs = dispute->theirs;
    const spec_fields *const section =
        dispute->ours->head_accepted ? &theirs->trailers : &theirs->fields;
    return section->count > dispute->input->limits.fields;
}

bool fuzz_passes_interim_limit(const fuzz_dispute *dispute) {
    const uint64_t status = fuzz_number_at(dispute, dispute->ours->start + strlen("HTTP/1.1 "), 10);
    return dispute->interim_count == dispute->input->limits.interim_responses &&
           status / 100 == 1 && status != 101;
}

bool fuzz_passes_chunk_line_limit(const fuzz_dispute *dispute) {
    const uint64_t line = fuzz_line_start(dispute, dispute->ours->offset);
    return fuzz_is_size_line(dispute, line) &&
           is_first_past(dispute, line, UINT64_MAX, dispute->input->limits.chunk_line_bytes);
}

// Overhead is all of a size line but its first 16 digits and its CRLF. Data earns as much again.
bool fuzz_could_pass_overhead_limit(const fuzz_dispute *dispute) {
    uint64_t allowed = dispute->input->limits.chunk_overhead_bytes;
    for (uint64_t line = fuzz_section_end(dispute, dispute->ours->start);
         line <= dispute->ours->offset; line = fuzz_next_size_line(dispute, line)) {
        const uint64_t digits = fuzz_skip(dispute, line, FUZZ_HEX_DIGITS) - line;
        const uint64_t start = line + (digits < 16 ? digits : 16);
        const uint64_t end = fuzz_find_text(dispute, line, "\r");
        if (end - start > allowed) {
            return is_first_past(dispute, start, end, allowed);
        }
        allowed = allowed - (end - start) + fuzz_number_at(dispute, line, 16);
    }
    return false;
}

bool fuzz_passes_trailer_limit(const fuzz_dispute *dispute) {
    const uint64_t limit = dispute->input->limits.trailer_bytes;
    const uint64_t trailers = dispute->ours->offset - limit;
    const uint64_t last_chunk = fuzz_line_start(dispute, trailers - 1);
    return fuzz_byte_at(dispute, trailers - 1) == '\n' && fuzz_is_size_line(dispute, last_chunk) &&
           fuzz_number_at(dispute, last_chunk, 16) == 0 &&
           is_first_past(dispute, trailers, fuzz_section_end(dispute, last_chunk), limit);
}
