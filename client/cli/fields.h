// The request fields that -H gives, and the defaults that it leaves standing.
#ifndef CLI_FIELDS_H
#define CLI_FIELDS_H

#include "hardframe_client.h"

typedef struct {
    hf_span name;
    hf_span value;
    bool removed; // only keeps a default away
} cli_field;

// Start it as {0}. It points into the text that it is given.
typedef struct {
    cli_field *items;
    size_t count;
} cli_fields;

// Reads "Name: value", "Name:" (send none) or "Name;" (send it empty), or reports a usage error.
HF_MUST_USE bool fields_read(cli_fields *fields, const char *command, const char *text);

// Ignores ASCII case.
bool field_is(const cli_field *field, const char *name);

void fields_append(cli_fields *fields, cli_field field);

bool fields_mention(const cli_fields *fields, const char *name);

// Adds a field unless the name is already mentioned.
void fields_default(cli_fields *fields, const char *name, const char *value);

// Adds to a request those that `overriding`, which may be NULL, does not mention. On a refusal,
// `name` is the part of the name that is safe to show.
HF_MUST_USE hf_status fields_apply(const cli_fields *fields, const cli_fields *overriding,
                                   hf_request *request, hf_span *name);

#endif
