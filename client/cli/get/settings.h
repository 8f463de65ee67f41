// The command line of `hardframe get`.
#ifndef CLI_GET_SETTINGS_H
#define CLI_GET_SETTINGS_H

#include "client/cli/network.h"
#include "client/cli/options.h"
#include "client/cli/output.h"

typedef enum {
    DATA_LITERAL,
    DATA_TEXT_FILE, // sent without its line ends
    DATA_BINARY_FILE,
} data_kind;

typedef struct {
    data_kind kind;
    const char *text; // the data, or the file's path
} data_part;

typedef struct {
    const char *command; // starts each message
    cli_network network;
    const char **urls;
    size_t url_count;
    data_part *data;
    size_t data_count;
    const char *method;
    // Each is NULL unless given. A path of "-" is a standard stream.
    const char *upload_path;
    const char *output_path;
    const char *report_path;
    const char *user; // "USER" or "USER:PASSWORD"
    bool head_only;
    bool include_head;
    bool fail_on_status;
    bool silent;
    bool no_progress;
    bool show_errors; // even when silent
    bool verbose;
} get_settings;

// Whatever the outcome, the settings must be freed.
HF_MUST_USE settings_outcome get_settings_read(get_settings *settings, int count, char **arguments,
                                               cli_output *output);
void get_settings_free(get_settings *settings);

static inline bool is_standard_stream(const char *path) {
    return strcmp(path, "-") == 0;
}

#endif
