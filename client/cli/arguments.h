// The loop over a subcommand's arguments.
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "client/cli/options.h"
#include "client/cli/output.h"

#include <getopt.h>

// getopt_long's codes.
enum {
    OPTION_OPERAND = 1,
    OPTION_VERSION = 2,
    OPTION_HELP = 'h',
};

// Every subcommand's options start with these. The '-' lets options follow operands even under
// POSIXLY_CORRECT; the ':' leaves messages to us.
#define ARGUMENTS_SHORT_OPTIONS "-:h"
// clang-format off
#define ARGUMENTS_LONG_OPTIONS                \
    {"help", no_argument, NULL, OPTION_HELP}, \
    {"version", no_argument, NULL, OPTION_VERSION}
// clang-format on

typedef struct {
    const char *short_options;
    const struct option *long_options;
    const char *help;
    // Takes an option or an operand, or reports a usage error.
    bool (*apply)(void *settings, int code, const char *value);
} option_grammar;

// `arguments[0]` starts each message.
HF_MUST_USE settings_outcome arguments_read(const option_grammar *grammar, void *settings,
                                            int count, char **arguments, cli_output *output);

void output_version(cli_output *output);

#endif
