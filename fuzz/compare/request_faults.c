#include "fuzz/faults.h"

#include "fuzz/dispute.h"

#include <ctype.h>
#include <string.h>

// ---- The request line ----

static int refused_byte(const fuzz_dispute *dispute) {
    return fuzz_byte_at(dispute, dispute->ours->offset);
}

// The start lies past the one CRLF that is allowed.
bool fuzz_has_extra_line_break_in_front(const fuzz_dispute *dispute) {
    const uint64_t start = dispute->ours->start;
    return dispute->ours->offset == start && refused_byte(dispute) == '\r' &&
           start > dispute->previous_end;
}

bool fuzz_has_lone_cr_in_front(const fuzz_dispute *dispute) {
    const uint64_t start = dispute->ours->start;
    return fuzz_byte_at(dispute, start) == '\r' && dispute->ours->offset == start + 1 &&
           refused_byte(dispute) != '\n' && refused_byte(dispute) != EOF;
}

bool fuzz_has_lone_lf_in_request_line(const fuzz_dispute *dispute) {
    const uint64_t start = dispute->ours->start;
    return refused_byte(dispute) == '\n' &&
           fuzz_find_text(dispute, start, "\n") == dispute->ours->offset &&
           fuzz_find_text(dispute, start, "\r") > dispute->ours->offset;
}

bool fuzz_has_wrong_target_byte(const fuzz_dispute *dispute) {
    const uint64_t end = fuzz_target_end(dispute);
    const bool empty = end == fuzz_method_end(dispute) + 1;
    return dispute->ours->offset == end && refused_byte(dispute) != EOF &&
           (empty || !fuzz_byte_among(dispute, end, " \r"));
}

// How many bytes after the target fit a version; or SIZE_MAX unless we refused the next.
static size_t fitting_version_bytes(const fuzz_dispute *dispute) {
    static const char *const choices[] = {" ", "H", "T", "T", "P", "/", "1", ".", "01", "\r"};
    const uint64_t start = fuzz_target_end(dispute);
    for (size_t index = 0; index < sizeof choices / sizeof *choices; index++) {
        if (!fuzz_byte_among(dispute, start + index, choices[index])) {
            const bool refused =
                dispute->ours->offset == start + index && refused_byte(dispute) != EOF;
            return refused ? index : SIZE_MAX;
        }
    }
    return SIZE_MAX;
}

bool fuzz_has_other_version(const fuzz_dispute *dispute) {
    const size_t fitting = fitting_version_bytes(dispute);
    return fitting != SIZE_MAX && fitting >= strlen(" HTTP/") && isdigit(refused_byte(dispute));
}

bool fuzz_has_malformed_version(const fuzz_dispute *dispute) {
    return fitting_version_bytes(dispute) != SIZE_MAX && !fuzz_has_other_version(dispute);
}

bool fuzz_passes_limit_in_request_line(const fuzz_dispute *dispute) {
    return fuzz_passes_head_limit(dispute) &&
           dispute->ours->offset <= fuzz_find_text(dispute, dispute->ours->start, "\r");
}

// ---- Targets and hosts ----

typedef struct {
    uint64_t start;
    uint64_t host_end;
    uint64_t end; // equals `start` unless there is a host, and a valid port after any colon
} authority;

static authority authority_at(const fuzz_dispute *dispute, uint64_t start) {
    const authority none = {start, start, start};
    uint64_t host_end = fuzz_skip(dispute, start, FUZZ_LETTERS FUZZ_DIGITS "-._~");
    if (fuzz_byte_at(dispute, start) == '[') {
        const uint64_t close = fuzz_skip(dispute, start + 1, FUZZ_HEX_DIGITS ":.");
        host_end = close > start + 1 && fuzz_byte_at(dispute, close) == ']' ? close + 1 : start;
    }
    if (host_end == start || fuzz_byte_at(dispute, host_end) != ':') {
        return (authority){start, host_end, host_end};
    }
    const uint64_t end = fuzz_skip(dispute, host_end + 1, FUZZ_DIGITS);
    const bool valid = end > host_end + 1 && end <= host_end + strlen(":65535") &&
                       fuzz_number_at(dispute, host_end + 1, 10) <= UINT16_MAX;
    return valid ? (authority){start, host_end, end} : none;
}

bool fuzz_has_no_allowed_form(const fuzz_dispute *dispute) {
    const uint64_t target = fuzz_method_end(dispute) + 1;
    if (fuzz_request_starts(dispute, "CONNECT ")) {
        const authority named = authority_at(dispute, target);
        return named.end == named.host_end || named.end != fuzz_target_end(dispute);
    }
    return fuzz_byte_at(dispute, target) != '/' && !fuzz_request_starts(dispute, "OPTIONS * ") &&
           fuzz_authority_start(dispute) == 0;
}

bool fuzz_has_malformed_authority(const fuzz_dispute *dispute) {
    const authority named = authority_at(dispute, fuzz_authority_start(dispute));
    return named.start != 0 &&
           (named.end == named.start || !fuzz_byte_among(dispute, named.end, "/? "));
}

static bool refused_at_host(const fuzz_dispute *dispute) {
    return fuzz_text_at(dispute, dispute->ours->offset - 1, "\nhost:");
}

static authority refused_host(const fuzz_dispute *dispute) {
    return authority_at(dispute,
                        fuzz_skip(dispute, dispute->ours->offset + strlen("host:"), FUZZ_BLANKS));
}

bool fuzz_has_malformed_host(const fuzz_dispute *dispute) {
    const authority named = refused_host(dispute);
    return refused_at_host(dispute) &&
           (named.end == named.start ||
            fuzz_byte_at(dispute, fuzz_skip(dispute, named.end, FUZZ_BLANKS)) != '\r');
}

static uint64_t port_of(const fuzz_dispute *dispute, authority named) {
    const uint64_t target = fuzz_method_end(dispute) + 1;
    if (named.end > named.host_end) {
        return fuzz_number_at(dispute, named.host_end + 1, 10);
    }
    if (fuzz_text_at(dispute, target, "https:")) {
        return 443;
    }
    return fuzz_text_at(dispute, target, "http:") ? 80 : UINT64_MAX;
}

bool fuzz_names_two_hosts(const fuzz_dispute *dispute) {
    const authority first = authority_at(dispute, fuzz_authority_start(dispute));
    const authority second = refused_host(dispute);
    const uint64_t length = first.host_end - first.start;
    bool same = length == second.host_end - second.start &&
                port_of(dispute, first) == port_of(dispute, second);
    for (uint64_t index = 0; same && index < length; index++) {
        same = tolower(fuzz_byte_at(dispute, first.start + index)) ==
               tolower(fuzz_byte_at(dispute, second.start + index));
    }
    return first.start != 0 && refused_at_host(dispute) && !same;
}

bool fuzz_lacks_host(const fuzz_dispute *dispute) {
    return dispute->theirs->minor_version == 1 &&
           fuzz_count_fields(&dispute->theirs->fields, "host") == 0;
}

bool fuzz_has_two_hosts(const fuzz_dispute *dispute) {
    return refused_at_host(dispute) && fuzz_count_fields(&dispute->theirs->fields, "host") > 1;
}

static bool is_host(const fuzz_dispute *dispute, const spec_bytes *member) {
    (void)dispute;
    return fuzz_bytes_are(member, "host");
}

bool fuzz_connection_names_host(const fuzz_dispute *dispute) {
    return fuzz_any_member(dispute, &dispute->theirs->fields, "connection", is_host);
}

bool fuzz_has_host_trailer(const fuzz_dispute *dispute) {
    return fuzz_count_fields(&dispute->theirs->trailers, "host") > 0;
}

bool fuzz_connects_with_body(const fuzz_dispute *dispute) {
    return fuzz_request_starts(dispute, "CONNECT ") && fuzz_announces_body(dispute->theirs);
}
