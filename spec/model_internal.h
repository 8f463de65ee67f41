// What the files of the model share. Every function that reads returns true to go on, and false
// when the message is refused or the input has run out; the message then says which.
#ifndef SPEC_MODEL_INTERNAL_H
#define SPEC_MODEL_INTERNAL_H

#include "spec/model.h"

// model_text.c: byte classes, and pieces of input that has already been read.

typedef struct {
    const uint8_t *data;
    size_t length;
} model_text;

bool model_is_digit(uint8_t byte);
bool model_is_hex_digit(uint8_t byte);
bool model_is_letter(uint8_t byte);
bool model_is_whitespace(uint8_t byte);
bool model_is_control(uint8_t byte); // DEL is one, tab is not
bool model_is_token(uint8_t byte);
uint8_t model_lower(uint8_t byte);

// Both ignore ASCII case.
bool model_text_equal(model_text left, model_text right);
bool model_text_is(model_text text, const char *word);

// Case matters.
bool model_text_is_exactly(model_text text, const char *word);
bool model_every_byte(model_text text, bool (*is_allowed)(uint8_t));
model_text model_trim(model_text text);

// Takes the longest run of allowed bytes off the front of `rest`, and returns it.
model_text model_take_while(model_text *rest, bool (*is_allowed)(uint8_t));
// Takes `exact_prefix` off the front of `rest`, if it is there.
bool model_take(model_text *rest, const char *exact_prefix);

// Returns what precedes the first `separator` and leaves what follows it in `rest`. With no
// separator, returns all of `rest` and sets `rest->data` to NULL.
model_text model_split(model_text *rest, uint8_t separator);

// model_reader.c: the position in the stream, size limits and line endings.

typedef struct {
    const spec_input *input;
    spec_message *message;
    size_t position;
    // The head, size line or trailer section being read.
    size_t item_start;
    uint32_t item_limit;
    const char *item_rule;
} model_reader;

bool model_reads_requests(const model_reader *reader);
model_text model_text_since(const model_reader *reader, size_t start);
bool model_refuse_at(model_reader *reader, const char *rule, uint64_t offset);
bool model_refuse_last_byte(model_reader *reader, const char *rule);
void model_begin_item(model_reader *reader, uint32_t limit, const char *rule);

// Any byte within the item's limit.
bool model_read_byte(model_reader *reader, uint8_t *byte);
// The same, but not LF.
bool model_read_line_byte(model_reader *reader, uint8_t *byte);
// The LF after a CR that stands where a line may end.
bool model_read_line_feed(model_reader *reader);
// `length` bytes of body, or as many as there are.
bool model_read_body(model_reader *reader, uint64_t length);

// model_lines.c: the syntax of field lines.

typedef struct {
    uint64_t offset; // of the line
    model_text name;
    model_text value;
    model_text padded_value; // from the colon to the CR
} model_field;

// A reason phrase or a field value, through its CRLF.
bool model_read_rest_of_line(model_reader *reader, const char *control_rule);

// Reads through the blank line. `lines` gets the field lines without it.
bool model_read_fields(model_reader *reader, spec_fields *fields, model_text *lines);

// Takes the first field off valid `lines`. False when there is none left.
bool model_next_field(const model_reader *reader, model_text *lines, model_field *field);

// model_framing.c: what the fields of a complete head mean, in either direction.

// What the fields of one head have said so far.
typedef struct {
    bool has_length;
    uint64_t length;
    bool chunked;
    bool close;
    bool keep_alive;
    bool malformed_option;
    bool upgrade_option;
    bool upgrade;
} model_facts;

// Adds a field to the facts. Like each function named *_violation, returns the rule that is broken,
// or NULL.
const char *model_field_violation(const model_reader *reader, const model_field *field,
                                  model_facts *facts);

// Records the framing, the declared length, and whether the fields and version allow reuse.
void model_accept_head(spec_message *message, const model_facts *facts, spec_framing framing);

// model_response.c and model_request.c: a whole head, from its first byte.
bool model_read_response_head(model_reader *reader, spec_request request, size_t interim_count);
bool model_read_request_head(model_reader *reader);

// The status with which to answer a request that broke `rule`.
unsigned model_answer(const char *rule);

// model_target.c: targets and hosts.

typedef struct {
    model_text host;
    model_text port;
} model_authority;

typedef struct {
    spec_form form;
    model_text scheme;
    model_authority authority;
    model_text path;
} model_target;

// False unless all of `text` is host[:port].
bool model_parse_authority(model_text text, model_authority *authority);
const char *model_target_violation(model_text method, model_text text, model_target *target);
bool model_target_agrees(const model_target *target, model_authority host_field);

// model_chunks.c: a chunked body with its trailers.
bool model_read_chunked(model_reader *reader);

#endif
