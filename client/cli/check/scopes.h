// Which of the fields that -H gives go to which host.
#ifndef CLI_CHECK_SCOPES_H
#define CLI_CHECK_SCOPES_H

#include "client/cli/fields.h"

// A list, which points into the text that it is given. The first has the fields for every host.
typedef struct check_scope {
    struct check_scope *next;
    cli_fields own;
    hf_request *model; // for its host, with its own fields and the common ones
} check_scope;

void scopes_free(check_scope *first); // Its own memory is the caller's.

// Reads "HOST/Name: value" into a scope and any other field into `common`, or reports a usage
// error. A field that is not known to be harmless must have a host, or `*`.
HF_MUST_USE bool scopes_read(check_scope *first, cli_fields *common, const char *command,
                             const char *text);

// After the last option: completes the models, or reports a field that the library refuses.
HF_MUST_USE bool scopes_complete(check_scope *first, const cli_fields *common, const char *command);

// `host` is as hf_request_host gives it. Returns `first` if it has no scope of its own.
check_scope *scope_of(const check_scope *first, const char *host);

// All that the library lets follow a redirect are, so a hop lacks only those that are not.
bool field_is_harmless(const cli_field *field);

#endif
