// Guesses why a capture failed, when the sender is probably not to blame. Verdicts never change.
#include "client/cli/parse/record.h"

#include <ctype.h>

static const char wants_head[] = "if these are heads without bodies, as from curl -I, add "
                                 "--method HEAD";

static bool starts_with(const char *bytes, size_t size, const char *prefix) {
    return size >= strlen(prefix) && memcmp(bytes, prefix, strlen(prefix)) == 0;
}

static bool is_blank(const char *bytes, size_t size) {
    while (size > 0 && isspace((unsigned char)bytes[size - 1])) {
        size--;
    }
    return size == 0;
}

bool hint_body_is_head(const parse_record *record) {
    return !record->is_request &&
           starts_with(record->preview, record_preview_size(record), "HTTP/1.");
}

// `bytes` start where the message does.
static const char *hint_for_start(const parse_record *record, const char *bytes, size_t size,
                                  bool ends_input) {
    if (starts_with(bytes, size, "\xef\xbb\xbf")) {
        return "this is a UTF-8 byte order mark, which editors add; save the raw bytes";
    }
    if (starts_with(bytes, size, "\xff\xfe") || starts_with(bytes, size, "\xfe\xff") ||
        (size >= 2 && (memcmp(bytes, "H\0", 2) == 0 || memcmp(bytes, "\0H", 2) == 0))) {
        return "this looks like UTF-16, which PowerShell's > writes; save the raw bytes";
    }
    if (record->is_request && starts_with(bytes, size, "HTTP/")) {
        return "this looks like a response; leave out --requests";
    }
    if (starts_with(bytes, size, "HTTP/2") || starts_with(bytes, size, "HTTP/3")) {
        return "curl prints HTTP/2 and HTTP/3 like this; capture with curl -i --raw --http1.1";
    }
    if (record->start > 0 && ends_input && is_blank(bytes, size)) {
        return "an editor or echo may have added this final newline or space; remove it, or add "
               "--first";
    }
    const char *const line_end = memchr(bytes, '\n', size);
    const size_t line_size = line_end != NULL ? (size_t)(line_end - bytes) : size;
    const bool is_request_line = memmem(bytes, line_size, " HTTP/1.", strlen(" HTTP/1.")) != NULL;
    const bool is_status_line = starts_with(bytes, size, "HTTP/");
    if (!record->is_request && !is_status_line && is_request_line) {
        return "this looks like a request; add --requests";
    }
    if ((is_status_line || is_request_line) && line_end != NULL && line_end[-1] != '\r') {
        return "an editor or git may have turned each CRLF into LF; save the raw bytes";
    }
    return NULL;
}

const char *hint_for(const parse_record *record, const parse_excerpt *excerpt,
                     bool swallowed_head) {
    const uint64_t body_start = record->start + record->head.size;
    if (swallowed_head) {
        return wants_head;
    }
    if (record->verdict == VERDICT_INCOMPLETE) {
        return !record->is_request && record_has_head(record) && record->end == body_start
                   ? wants_head
                   : NULL;
    }
    if (record->refusal.offset - body_start > excerpt->mark) {
        return NULL;
    }
    // Within reach of the excerpt is the start of the body, or with no head, of the message.
    const size_t first = excerpt->mark - (size_t)(record->refusal.offset - body_start);
    const char *const bytes = excerpt->bytes + first;
    const size_t size = excerpt->size - first;
    if (!record_has_head(record)) {
        return hint_for_start(record, bytes, size, excerpt->ends_input);
    }
    if (record->is_request) {
        return NULL;
    }
    if (starts_with(bytes, size, "HTTP/1.")) {
        return wants_head;
    }
    if (record->refusal.rule == HF_RULE_CHUNK_SIZE_SYNTAX && record->body_bytes == 0) {
        return "the body may be de-chunked already, as by curl -i; capture with curl -i --raw";
    }
    return NULL;
}
