// The options of `hardframe check`.
#ifndef CLI_CHECK_SETTINGS_H
#define CLI_CHECK_SETTINGS_H

#include "client/cli/check/results/journal.h"
#include "client/cli/check/run/checker.h"
#include "client/cli/network.h"
#include "client/cli/options.h"

typedef struct {
    const char *command; // starts each message
    const char *list_path;
    bool silent;
    bool format_given;
    unsigned threads;
    cli_network network;
    check_scope scopes;
    journal_options journal; // but for `input`
    check_plan plan;         // but for `group` and `call`
} check_settings;

// Call check_settings_free whatever the outcome.
settings_outcome check_settings_read(check_settings *settings, int count, char **arguments,
                                     cli_output *output);
void check_settings_free(check_settings *settings);

// capacity.c: fits the concurrency, the threads and the pool to the descriptors that are free.
void capacity_fit(check_settings *settings);

#endif
