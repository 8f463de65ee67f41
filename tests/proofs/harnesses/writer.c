// The writers stay in bounds, and a write that copies a CR or LF of the caller's does not succeed.
#include "tests/proofs/contracts/target.h"
#include "tests/proofs/slices.h"

#include "parser/writer.h"

BEGIN_UNCHECKED
#include "spec/automaton.c"

static bool copied_line_end; // Ghost: the watched byte is a CR or LF, and was copied.

static bool is_draft(const hf_draft *out) {
    return WRITABLE(out->bytes, out->capacity) && !SAME_OBJECT(out->bytes, watched_input) &&
           (!copied_line_end || (out->broken != HF_RULE_NONE && out->size > 0));
}

// For memcpy. It need store nothing, as a buffer here already holds any bytes.
static void copy_out(void *to, const void *from, size_t size) {
    PROVE(WRITABLE(to, size) && READABLE(from, size) && !SAME_OBJECT(to, from),
          "memcpy stays in bounds");
    copied_line_end |= WATCHES(from, 0, size) && (watched_byte == '\r' || watched_byte == '\n');
}

// For hf_load. What a name or a method is has no bearing on the claims here.
static uint64_t any_word(const void *bytes, size_t size) {
    PROVE(READABLE(bytes, size), "a load stays in bounds");
    return ANY(uint64_t);
}

// Whether `number` has at most that many decimal digits.
static bool fits_digits(uint64_t number, size_t digits) {
#define TEN_TIMES(number) (number), (number) * 10, (number) * 100, (number) * 1000, (number) * 10000
    const uint64_t powers[] = {TEN_TIMES(UINT64_C(1)), TEN_TIMES(UINT64_C(100000)),
                               TEN_TIMES(UINT64_C(10000000000)),
                               TEN_TIMES(UINT64_C(1000000000000000))};
    return digits >= 20 || number < powers[digits];
}

static bool is_division(uint64_t whole, unsigned base, uint64_t quotient, unsigned rest) {
    return base == 16 ? quotient == whole >> 4 && rest == (whole & 15)
                      : rest < 10 && quotient <= UINT64_MAX / 10 && whole >= rest &&
                            quotient * 8 + quotient * 2 + rest == whole;
}

// Ghost: the bits that a long division has taken.
static uint64_t divided;
END_UNCHECKED

#ifdef PROVING_take_last_digit
#define LOOP_take_last_digit_1                                                                     \
    LOOP_ASSIGNS(bit, rest, *number, divided)                                                      \
    INVARIANT(bit <= 64 &&                                                                         \
              (bit == 64                                                                           \
                   ? divided == AT_ENTRY(*number) && is_division(divided, base, *number, rest)     \
                   : divided == AT_ENTRY(*number) >> 1 >> (63 - bit) &&                            \
                         (*number ^ AT_ENTRY(*number) << bit) >> bit == 0 &&                       \
                         is_division(divided, base, *number & ~(UINT64_MAX << bit), rest)))        \
    VARIANT(~bit)
#define ROUND_take_last_digit_1 divided = divided << 1 | *number >> 63;
#endif

#ifdef PROVING_put_number
#define LOOP_put_number_1                                                                          \
    LOOP_ASSIGNS(start, number, __CPROVER_object_whole(digits))                                    \
    INVARIANT(start > 1 && start <= sizeof digits && fits_digits(number, start - 1))               \
    VARIANT(start)
#endif

#ifdef PROVING_put_text
#define LOOP_put_text_1                                                                            \
    LOOP_ASSIGNS(index, classes)                                                                   \
    INVARIANT(index <= text.length && IMPLIES(WATCHES(text.bytes, 0, index),                       \
                                              (hf_byte_classes[watched_byte] & ~classes) == 0))    \
    VARIANT(~index)
#endif

#ifdef PROVING_hf_put_lines
#define LOOP_hf_put_lines_1                                                                        \
    LOOP_ASSIGNS(index, out->size, out->broken, copied_line_end)                                   \
    INVARIANT(is_draft(out))                                                                       \
    VARIANT(~index)
#define LOOP_hf_put_lines_2 LOOP_hf_put_lines_1
#endif

#ifdef PROOF_BITS
#undef __builtin_memcpy
#define __builtin_memcpy copy_out
#endif

#include "parser/bytes.c"
#include "parser/fields.c"
#include "parser/request_writer.c"
#include "parser/target.c"
#include "parser/writer.c"

BEGIN_UNCHECKED

static unsigned contract_take_last_digit(uint64_t *number, unsigned base) {
    CONTRACT(take_last_digit);
    REQUIRES(base == 10 || base == 16);
    const uint64_t whole = *number;
    const unsigned digit = RESULT(take_last_digit, number, base);
    ASSIGNS(*number);
    ENSURES(is_division(whole, base, *number, digit));
    return digit;
}

// Around a call that adds to a draft.
#define ADDS_TO_DRAFT(call)                                                                        \
    REQUIRES(is_draft(out));                                                                       \
    MAY_CHANGE(out);                                                                               \
    call;                                                                                          \
    CHANGES(out, size), CHANGES(out, broken), KEEPS_THE_REST(out);                                 \
    copied_line_end = proving ? copied_line_end : any_bool();                                      \
    ENSURES(is_draft(out))

static void contract_put_number(hf_draft *out, uint64_t number, unsigned base) {
    CONTRACT(put_number);
    REQUIRES(base == 10 || base == 16);
    const bool copied = copied_line_end;
    ADDS_TO_DRAFT(RUN(put_number, out, number, base));
    ENSURES(copied_line_end == copied);
}

static void contract_put_text(hf_draft *out, hf_text text, unsigned punctuation, hf_rule rule) {
    CONTRACT(put_text);
    REQUIRES(IS_TEXT(text) && !SAME_OBJECT(text.bytes, out->bytes));
    REQUIRES((punctuation & HF_BYTE_CR_OR_LF) && rule != HF_RULE_NONE);
    ADDS_TO_DRAFT(RUN(put_text, out, text, punctuation, rule));
}

#define MOST_LINES (LARGEST_OBJECT / sizeof(hf_new_field) & UINT32_MAX)

static bool has_room_for(const void *items, size_t count, size_t size) {
    return count == 0 || (count <= MOST_LINES && READABLE(items, count * size));
}

static void contract_hf_put_lines(hf_draft *out, const hf_lines *lines) {
    CONTRACT(hf_put_lines);
    const size_t count = lines->section != NULL ? lines->section->field_count : 0;
    REQUIRES(count == 0 || has_room_for(lines->section->fields, count, sizeof(hf_field)));
    REQUIRES(lines->marks == NULL || has_room_for(lines->marks, count, sizeof(hf_field_mark)));
    REQUIRES(has_room_for(lines->added, lines->added_count, sizeof(hf_new_field)));
    ADDS_TO_DRAFT(RUN(hf_put_lines, out, lines));
}

// ---- The checker may do anything at all with what it is shown. ----

hf_event hf_parse(hf_parser *parser, const void *input, size_t size, hf_span *spans,
                  size_t span_capacity, hf_result *result) {
    PROVE(READABLE(input, size) && WRITABLE(spans, span_capacity * sizeof *spans),
          "the checker is shown only what is there");
    *parser = ANY(hf_parser);
    *result = ANY(hf_result);
    return ANY(hf_event);
}

hf_event hf_parse_request_head(hf_parser *parser, const void *input, size_t size,
                               hf_request_head *request, hf_result *result) {
    hf_span span;
    *request = ANY(hf_request_head);
    return hf_parse(parser, input, size, &span, 1, result);
}

void hf_skip(hf_parser *parser, uint64_t size) {
    (void)size;
    *parser = ANY(hf_parser);
}

// ---- Inputs ----

static hf_draft any_draft(void) {
    any_callers_text();
    copied_line_end = any_bool();
    divided = 0;
    const size_t capacity = any_size(LARGEST_OBJECT);
    return (hf_draft){any_bytes(capacity), capacity, ANY(size_t), ANY(hf_rule), any_bool()};
}

static hf_lines any_lines(void) {
    static hf_section section;
    const size_t count = any_size(MOST_LINES);
    const size_t added = any_size(MOST_LINES);
    section.field_count = (uint32_t)count;
    section.fields = ALLOCATE(count * sizeof(hf_field));
    return (hf_lines){any_bool() ? &section : NULL,
                      any_bool() ? ALLOCATE(count * sizeof(hf_field_mark)) : NULL,
                      ALLOCATE(added * sizeof(hf_new_field)), added};
}

static void check_written(hf_written written, size_t size, size_t capacity) {
    PROVE(written != HF_WRITTEN || size <= capacity, "what is to be sent is in the buffer");
    PROVE(written != HF_WRITTEN || !copied_line_end, "no CR or LF in it is the caller's");
}

END_UNCHECKED

PROOF(take_last_digit) {
    any_draft();
    uint64_t number = ANY(uint64_t);
    contract_take_last_digit(&number, ANY(unsigned));
}

// Assumes: take_last_digit
PROOF(put_number) {
    hf_draft out = any_draft();
    contract_put_number(&out, ANY(uint64_t), ANY(unsigned));
}

PROOF(put_text) {
    hf_draft out = any_draft();
    contract_put_text(&out, any_text(), ANY(unsigned), ANY(hf_rule));
}

// Assumes: put_text hf_trim hf_text_of:any_range hf_text_of_span:any_span hf_load:any_word
PROOF(hf_put_lines) {
    hf_draft out = any_draft();
    const hf_lines lines = any_lines();
    contract_hf_put_lines(&out, &lines);
}

// Assumes: put_text put_number hf_put_lines hf_text_of_span:any_span
PROOF(hf_write_head) {
    const hf_draft out = any_draft();
    hf_writer writer = ANY(hf_writer);
    hf_head head = ANY(hf_head);
    head.lines = any_lines();
    copied_line_end = false;
    size_t size = ANY(size_t);
    const hf_written written = hf_write_head(&writer, &head, out.bytes, out.capacity, &size);
    check_written(written, size, out.capacity);
}

// Assumes: put_text put_number hf_put_lines hf_text_of_span:any_span hf_split_target hf_trim
// Assumes: hf_load:any_word
// Unwind: 9
PROOF(hf_write_request) {
    const hf_draft out = any_draft();
    hf_writer writer = ANY(hf_writer);
    hf_new_request request = ANY(hf_new_request);
    request.lines = any_lines();
    copied_line_end = false;
    size_t size = ANY(size_t);
    const hf_written written = hf_write_request(&writer, &request, out.bytes, out.capacity, &size);
    check_written(written, size, out.capacity);
}

// And hf_write_body.
// Assumes: put_number hf_put_lines
PROOF(hf_write_end) {
    const hf_draft out = any_draft();
    hf_writer writer = ANY(hf_writer);
    const hf_lines lines = any_lines();
    copied_line_end = false;
    hf_wrapping wrapping;
    hf_written written = hf_write_body(&writer, ANY(size_t), &wrapping);
    check_written(written, wrapping.before_size, sizeof wrapping.before);

    writer = ANY(hf_writer);
    size_t size = ANY(size_t);
    written = hf_write_end(&writer, any_bool() ? &lines : NULL, out.bytes, out.capacity, &size);
    check_written(written, size, out.capacity);
}
