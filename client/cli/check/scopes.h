// Which of the fields that -H gives go to which host.
#ifndef CLI_CHECK_SCOPES_H
#define CLI_CHECK_SCOPES_H

#include "client/cli/fields.h"

typedef struct {
    cli_fields fields; // its own
    hf_request *model; // for this host, with its own fields and the common ones
} host_scope;

// Start it as {0}. It points into the text that it is given.
typedef struct {
    hf_request *model; // has only the common fields
    host_scope *hosts;
    size_t host_count;
} check_scopes;

void scopes_free(check_scopes *scopes);

// Reads "HOST/Name: value" into the scopes and any other field into `common`, or reports a usage
// error. A field that is not known to be harmless must have a host, or `*`.
HF_MUST_USE bool scopes_read(check_scopes *scopes, cli_fields *common, const char *command,
                             const char *text);

// After the last option: completes the models, or reports a field that the library refuses.
HF_MUST_USE bool scopes_settle(check_scopes *scopes, const cli_fields *common, const char *command);

// `host` is as hf_request_host gives it.
const hf_request *scopes_model_for(const check_scopes *scopes, const char *host);
void scopes_add_credentials(const check_scopes *scopes, const char *host, hf_hop *hop);

#endif
