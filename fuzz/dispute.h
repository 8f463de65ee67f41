// Questions that the entries of any ledger ask about a dispute. They share no code with the parser
// or the model, so that a mistake there is not excused here.
#ifndef FUZZ_DISPUTE_H
#define FUZZ_DISPUTE_H

#include "fuzz/ledger.h"

#define FUZZ_BLANKS " \t"
#define FUZZ_DIGITS "0123456789"
#define FUZZ_HEX_DIGITS FUZZ_DIGITS "abcdefABCDEF"
#define FUZZ_LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define FUZZ_TOKEN_BYTES FUZZ_LETTERS FUZZ_DIGITS "!#$%&'*+-.^_`|~"
#define FUZZ_SCHEME_BYTES FUZZ_LETTERS FUZZ_DIGITS "+-."
#define FUZZ_TARGET_BYTES FUZZ_LETTERS FUZZ_DIGITS "!\"$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

// Outside the stream, where an offset may wrap round to, every byte is EOF.
int fuzz_byte_at(const fuzz_dispute *dispute, uint64_t offset);
bool fuzz_byte_among(const fuzz_dispute *dispute, uint64_t offset, const char *choices);

// Ignores ASCII case.
bool fuzz_text_at(const fuzz_dispute *dispute, uint64_t offset, const char *text);

// The offset of the first `text` at or after `offset`; or the stream's length.
uint64_t fuzz_find_text(const fuzz_dispute *dispute, uint64_t offset, const char *text);

// The offset of the first byte at or after `offset` that is not among `choices`.
uint64_t fuzz_skip(const fuzz_dispute *dispute, uint64_t offset, const char *choices);

// The number written at `offset`, or UINT64_MAX if it is larger. The base is 10 or 16.
uint64_t fuzz_number_at(const fuzz_dispute *dispute, uint64_t offset, unsigned base);

// The offset of the line that holds `offset`.
uint64_t fuzz_line_start(const fuzz_dispute *dispute, uint64_t offset);

// The offset just past the first blank line after `offset`; or one past the stream's end.
uint64_t fuzz_section_end(const fuzz_dispute *dispute, uint64_t offset);

// The size line after the one at `line`; or UINT64_MAX after the last, or past the stream's end.
uint64_t fuzz_next_size_line(const fuzz_dispute *dispute, uint64_t line);

// Whether the message's chunks, followed from its head, lead to a size line at `line`.
bool fuzz_is_size_line(const fuzz_dispute *dispute, uint64_t line);

// The first byte of the size line at `line` that the grammar refuses; or UINT64_MAX if none has
// come.
uint64_t fuzz_size_line_fault(const fuzz_dispute *dispute, uint64_t line);

// Whether the request starts with `text`, in its case.
bool fuzz_request_starts(const fuzz_dispute *dispute, const char *text);

// Where the request's method and its target end, at the first byte that cannot be part of them.
uint64_t fuzz_method_end(const fuzz_dispute *dispute);
uint64_t fuzz_target_end(const fuzz_dispute *dispute);

// The offset just past the `://` that follows the target's scheme; or 0 if it has none.
uint64_t fuzz_authority_start(const fuzz_dispute *dispute);

// Ignores ASCII case.
bool fuzz_bytes_are(const spec_bytes *bytes, const char *text);

size_t fuzz_count_fields(const spec_fields *fields, const char *name);

// By Transfer-Encoding, or by a Content-Length other than 0.
bool fuzz_announces_body(const spec_message *message);

// Whether our reading completes the response at its first blank line.
bool fuzz_we_end_at_blank_line(const fuzz_dispute *dispute);

// Whether `test` holds for any comma-separated member, trimmed, of the fields called `name`.
bool fuzz_any_member(const fuzz_dispute *dispute, const spec_fields *fields, const char *name,
                     bool (*test)(const fuzz_dispute *dispute, const spec_bytes *member));

#endif
