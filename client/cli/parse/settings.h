// The command line of `hardframe parse`.
#ifndef CLI_PARSE_SETTINGS_H
#define CLI_PARSE_SETTINGS_H

#include "client/cli/options.h"
#include "client/cli/output.h"

typedef enum {
    FORM_TEXT,
    FORM_JSON,
    FORM_BODY,
} parse_form;

typedef struct {
    const char *command; // starts each message
    const char *path;    // NULL for standard input
    size_t split;        // the most new bytes that the parser gets at once
    hf_limits limits;    // never zero, so that buffers can be sized from them
    unsigned request;    // HF_REQUEST_* bits
    hf_kernel kernel;    // HF_KERNEL_COUNT leaves the choice to the parser
    parse_form form;
    bool reads_requests;
    bool names_request; // by --method or --upgrade
    bool first_only;
    bool lists_kernels;
} parse_settings;

HF_MUST_USE settings_outcome settings_read(parse_settings *settings, int count, char **arguments,
                                           cli_output *output);

#endif
