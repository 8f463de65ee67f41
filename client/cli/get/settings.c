#include "client/cli/get/settings.h"

#include "client/cli/arguments.h"

#include <limits.h>
#include <stdlib.h>

// clang-format off
static const char help[] =
    "Usage: hardframe get URL... [options]\n"
    "Fetch each URL in turn, reusing connections, and write the bodies to standard output.\n"
    "A URL with no scheme is http. Options are spelled as in curl. A FILE of - is standard\n"
    "input or output. curl's flags that change nothing here, such as -g, -N and --http1.1,\n"
    "are accepted.\n"
    "\n"
    "Request:\n"
    "  -X, --request METHOD        The method (GET; POST with -d; PUT with -T; HEAD with -I)\n"
    NETWORK_FIELDS_HELP
    "  -u, --user USER[:PASSWORD]  Basic credentials. With no password, ask at the terminal\n"
    "  -d, --data TEXT|@FILE       Send a form. Parts are joined with &; a file loses its line ends\n"
    "  --data-binary TEXT|@FILE    The same, but a file is sent as it is\n"
    "  --data-raw TEXT             The same, but @ is not special\n"
    "  -T, --upload-file FILE      Stream a file or a pipe. A URL that ends in / gets its name\n"
    "  --compressed                Ask for gzip or deflate, and decode it\n"
    "  --retry N                   Repeat an idempotent request after a transient failure (0)\n"
    "\n"
    "Redirects. Credentials and most -H fields stay with the first origin:\n"
    "  -L, --location              Follow them (the default)\n"
    "  --max-redirs N              At most N (50). 0 returns the redirect itself; -1 is no limit\n"
    "  --allow-downgrade           Follow them from https to http too\n"
    "\n"
    "Output:\n"
    "  -o, --output FILE           Write here, for one URL. A file is replaced only on success\n"
    "  -i, --include               Write each redirect's head and the last one before the body\n"
    "  -I, --head                  Write only the heads\n"
    "  -f, --fail                  Fail, with no body, on a status of 400 or more\n"
    "  --report FILE               One JSON line a URL: status, error, sizes and timings\n"
    "  -s, --silent                No progress, and no message when a URL fails\n"
    "  -S, --show-error            Keep those messages under -s\n"
    "  --no-progress-meter         No progress\n"
    "  -v, --verbose               Show heads and timings on standard error\n"
    "\n"
    "Limits, for each URL. Seconds may have a fraction:\n"
    "  -m, --max-time SECONDS      In all (no limit)\n"
    NETWORK_TIME_HELP
    "  --max-filesize BYTES        The body's size, such as 5000, 64K or 2G (no limit)\n"
    "  --max-decoded BYTES         Its size once decoded (64M plus 100 times the compressed size)\n"
    "\n"
    NETWORK_CONNECTION_HELP
    "\n"
    "  -h, --help                  Show this help\n"
    "  --version                   Show the version\n"
    "\n"
    "Exit status: 0 every URL gave a complete response, 1 one did not or its redirect could not\n"
    "be followed, 2 usage or file error.\n"
    "\n"
    "Example:\n"
    "  hardframe get -f https://example.com/ -o page.html\n";
// clang-format on

enum {
    OPTION_METHOD = 'X',
    OPTION_USER = 'u',
    OPTION_DATA = 'd',
    OPTION_UPLOAD = 'T',
    OPTION_OUTPUT = 'o',
    OPTION_INCLUDE = 'i',
    OPTION_HEAD = 'I',
    OPTION_FAIL = 'f',
    OPTION_SILENT = 's',
    OPTION_SHOW_ERROR = 'S',
    OPTION_VERBOSE = 'v',
};

enum {
    OPTION_DATA_BINARY = NETWORK_CODES_END,
    OPTION_DATA_RAW,
    OPTION_REPORT,
    OPTION_MAX_FILESIZE,
    OPTION_MAX_DECODED,
    OPTION_COMPRESSED,
    OPTION_MAX_REDIRECTS,
    OPTION_ALLOW_DOWNGRADE,
    OPTION_RETRY,
    OPTION_NO_PROGRESS,
    OPTION_NO_CHANGE,
};

// curl's flags that ask for what is done anyway. Their long forms have OPTION_NO_CHANGE.
#define NO_CHANGE_SHORT_OPTIONS "LgNq#1"

static const char short_options[] =
    ARGUMENTS_SHORT_OPTIONS "X:u:d:T:o:iIfsSv" NO_CHANGE_SHORT_OPTIONS NETWORK_SHORT_OPTIONS;

static const struct option long_options[] = {
    ARGUMENTS_LONG_OPTIONS,
    {"url", required_argument, NULL, OPTION_OPERAND},
    {"request", required_argument, NULL, OPTION_METHOD},
    {"user", required_argument, NULL, OPTION_USER},
    {"data", required_argument, NULL, OPTION_DATA},
    {"data-binary", required_argument, NULL, OPTION_DATA_BINARY},
    {"data-raw", required_argument, NULL, OPTION_DATA_RAW},
    {"upload-file", required_argument, NULL, OPTION_UPLOAD},
    {"output", required_argument, NULL, OPTION_OUTPUT},
    {"include", no_argument, NULL, OPTION_INCLUDE},
    {"head", no_argument, NULL, OPTION_HEAD},
    {"fail", no_argument, NULL, OPTION_FAIL},
    {"report", required_argument, NULL, OPTION_REPORT},
    {"silent", no_argument, NULL, OPTION_SILENT},
    {"show-error", no_argument, NULL, OPTION_SHOW_ERROR},
    {"verbose", no_argument, NULL, OPTION_VERBOSE},
    {"max-filesize", required_argument, NULL, OPTION_MAX_FILESIZE},
    {"max-decoded", required_argument, NULL, OPTION_MAX_DECODED},
    {"compressed", no_argument, NULL, OPTION_COMPRESSED},
    {"max-redirs", required_argument, NULL, OPTION_MAX_REDIRECTS},
    {"allow-downgrade", no_argument, NULL, OPTION_ALLOW_DOWNGRADE},
    {"retry", required_argument, NULL, OPTION_RETRY},
    {"no-progress-meter", no_argument, NULL, OPTION_NO_PROGRESS},
    {"location", no_argument, NULL, OPTION_NO_CHANGE},
    {"globoff", no_argument, NULL, OPTION_NO_CHANGE},
    {"no-buffer", no_argument, NULL, OPTION_NO_CHANGE},
    {"disable", no_argument, NULL, OPTION_NO_CHANGE},
    {"progress-bar", no_argument, NULL, OPTION_NO_CHANGE},
    {"no-styled-output", no_argument, NULL, OPTION_NO_CHANGE},
    {"http1.1", no_argument, NULL, OPTION_NO_CHANGE},
    {"basic", no_argument, NULL, OPTION_NO_CHANGE},
    {"proxy-basic", no_argument, NULL, OPTION_NO_CHANGE},
    {"suppress-connect-headers", no_argument, NULL, OPTION_NO_CHANGE},
    {"tcp-nodelay", no_argument, NULL, OPTION_NO_CHANGE},
    {"no-keepalive", no_argument, NULL, OPTION_NO_CHANGE},
    {"no-npn", no_argument, NULL, OPTION_NO_CHANGE},
    {"tlsv1", no_argument, NULL, OPTION_NO_CHANGE},
    {"tlsv1.0", no_argument, NULL, OPTION_NO_CHANGE},
    {"tlsv1.1", no_argument, NULL, OPTION_NO_CHANGE},
    {"tlsv1.2", no_argument, NULL, OPTION_NO_CHANGE},
    {"ssl-no-revoke", no_argument, NULL, OPTION_NO_CHANGE},
    {"ssl-revoke-best-effort", no_argument, NULL, OPTION_NO_CHANGE},
    {"retry-connrefused", no_argument, NULL, OPTION_NO_CHANGE},
    {"remove-on-error", no_argument, NULL, OPTION_NO_CHANGE},
    NETWORK_LONG_OPTIONS,
    {0},
};

// `kind` is what a leading @ means.
static void add_data(get_settings *settings, const char *value, data_kind kind) {
    settings->data[settings->data_count++] = kind != DATA_LITERAL && value[0] == '@'
                                                 ? (data_part){kind, value + 1}
                                                 : (data_part){DATA_LITERAL, value};
}

// The library spells zero as HF_NONE.
static bool set_count(const char *command, const char *name, const char *value, uint32_t *count) {
    uint64_t number = 0;
    if (!option_number(command, name, value, 0, INT32_MAX, &number)) {
        return false;
    }
    *count = number != 0 ? (uint32_t)number : HF_NONE;
    return true;
}

// As in curl, a size of zero is no limit.
static bool set_size(const char *command, const char *name, const char *value, uint64_t *size) {
    if (!option_bytes(command, name, value, size)) {
        return false;
    }
    *size = *size != 0 ? *size : HF_UNLIMITED_BYTES;
    return true;
}

static bool apply(void *context, int code, const char *value) {
    get_settings *const settings = context;
    const char *const command = settings->command;
    hf_call_options *const call = &settings->network.call;
    switch (code) {
    case OPTION_OPERAND:
        settings->urls[settings->url_count++] = value;
        return true;
    case OPTION_METHOD:
        settings->method = value;
        return true;
    case OPTION_USER:
        settings->user = value;
        return true;
    case OPTION_DATA:
        add_data(settings, value, DATA_TEXT_FILE);
        return true;
    case OPTION_DATA_BINARY:
        add_data(settings, value, DATA_BINARY_FILE);
        return true;
    case OPTION_DATA_RAW:
        add_data(settings, value, DATA_LITERAL);
        return true;
    case OPTION_UPLOAD:
        return option_path(command, value, &settings->upload_path, "-T takes one FILE");
    case OPTION_OUTPUT:
        return option_path(command, value, &settings->output_path, "-o takes one FILE");
    case OPTION_REPORT:
        return option_path(command, value, &settings->report_path, "--report takes one FILE");
    case OPTION_NO_CHANGE:
        return true;
    case OPTION_NO_PROGRESS:
        settings->no_progress = true;
        return true;
    case OPTION_INCLUDE:
        settings->include_head = true;
        return true;
    case OPTION_HEAD:
        settings->include_head = settings->head_only = true;
        return true;
    case OPTION_FAIL:
        settings->fail_on_status = true;
        return true;
    case OPTION_SILENT:
        settings->silent = true;
        return true;
    case OPTION_SHOW_ERROR:
        settings->show_errors = true;
        return true;
    case OPTION_VERBOSE:
        settings->verbose = true;
        return true;
    case OPTION_MAX_FILESIZE:
        return set_size(command, "max-filesize", value, &call->max_body_bytes);
    case OPTION_MAX_DECODED:
        return set_size(command, "max-decoded", value, &call->max_decoded_bytes);
    case OPTION_COMPRESSED:
        call->decompress = true;
        return true;
    case OPTION_MAX_REDIRECTS:
        call->max_redirects = HF_UNLIMITED;
        return strcmp(value, "-1") == 0 ||
               set_count(command, "max-redirs", value, &call->max_redirects);
    case OPTION_ALLOW_DOWNGRADE:
        call->allow_downgrade = true;
        return true;
    case OPTION_RETRY:
        return set_count(command, "retry", value, &call->max_retries);
    default:
        return (code <= CHAR_MAX && strchr(NO_CHANGE_SHORT_OPTIONS, code) != NULL) ||
               network_option(&settings->network, code, value);
    }
}

static const char *find_conflict(const get_settings *settings) {
    const char *const output_path = settings->output_path;
    const bool has_data = settings->data_count > 0;
    const bool has_upload = settings->upload_path != NULL;
    if (settings->url_count == 0) {
        return "no URL is given";
    }
    if (has_data && has_upload) {
        return "-d and -T cannot be used together: a request has one body";
    }
    if (settings->head_only && (has_data || has_upload)) {
        return "-I sends no body, so it cannot be used with -d or -T; -i shows the head of any "
               "request";
    }
    if (output_path != NULL && !is_standard_stream(output_path) && settings->url_count > 1) {
        return "-o takes one URL; for several, redirect standard output";
    }
    return NULL;
}

static bool has_distinct_files(const get_settings *settings) {
    cli_files files = {0};
    network_list_files(&settings->network, &files);
    for (size_t index = 0; index < settings->data_count; index++) {
        if (settings->data[index].kind != DATA_LITERAL) {
            files_add_or_standard(&files, FILE_INPUT, "the data", settings->data[index].text);
        }
    }
    files_add_or_standard(&files, FILE_INPUT, "-T", settings->upload_path);
    files_add_or_standard(&files, FILE_OUTPUT, "-o",
                          settings->output_path != NULL ? settings->output_path : "-");
    files_add_or_standard(&files, FILE_OUTPUT, "--report", settings->report_path);
    return files_are_distinct(&files, settings->command);
}

static const char *implied_method(const get_settings *settings) {
    if (settings->data_count > 0) {
        return "POST";
    }
    if (settings->upload_path != NULL) {
        return "PUT";
    }
    return settings->head_only ? "HEAD" : "GET";
}

static bool complete_settings(get_settings *settings) {
    const char *const conflict = find_conflict(settings);
    if (conflict != NULL) {
        return usage_error(settings->command, "%s", conflict);
    }
    if (!network_complete(&settings->network) || !has_distinct_files(settings)) {
        return false;
    }
    cli_fields *const fields = &settings->network.fields;
    if (settings->data_count > 0) {
        fields_default(fields, "Content-Type", "application/x-www-form-urlencoded");
    }
    if (settings->network.call.decompress) { // The library would add it, but -v could not show it.
        fields_default(fields, "Accept-Encoding", "gzip, deflate");
    }
    settings->user = fields_mention(fields, "Authorization") ? NULL : settings->user;
    settings->method = settings->method != NULL ? settings->method : implied_method(settings);
    return true;
}

settings_outcome get_settings_read(get_settings *settings, int count, char **arguments,
                                   cli_output *output) {
    *settings = (get_settings){
        .command = arguments[0],
        .urls = allocated(calloc((size_t)count, sizeof *settings->urls)),
        .data = allocated(calloc((size_t)count, sizeof *settings->data)),
    };
    network_init(&settings->network, settings->command);
    static const option_grammar grammar = {short_options, long_options, help, apply};
    const settings_outcome outcome = arguments_read(&grammar, settings, count, arguments, output);
    return outcome != SETTINGS_READY || complete_settings(settings) ? outcome : SETTINGS_INVALID;
}

void get_settings_free(get_settings *settings) {
    network_free(&settings->network);
    free(settings->urls);
    free(settings->data);
}
