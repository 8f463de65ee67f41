#include "client/cli/parse/settings.h"

#include "client/cli/arguments.h"

#include <strings.h>

static const char help[] =
    "Usage: hardframe parse [FILE] [options]\n"
    "Judge the bytes that a server sent: one response after another, until the end of the\n"
    "input, a refusal or a protocol switch. With no FILE, or with -, read standard input.\n"
    "\n"
    "Input:\n"
    "  --requests              Judge the requests that a client sent instead\n"
    "\n"
    "The request that each response answers:\n"
    "  --method NAME           Its method (GET). HEAD and CONNECT change the framing\n"
    "  --upgrade               It asked for a protocol upgrade\n"
    "\n"
    "Output:\n"
    "  --json                  One JSON object a line for each message\n"
    "  --body                  Only the bodies, de-chunked and not escaped\n"
    "  --first                 Stop after the first final response, or request\n"
    "\n"
    "Limits:\n"
    "  --max-head N            Bytes in one head (65536)\n"
    "  --max-fields N          Fields in one head, or in the trailers (256)\n"
    "  --max-interim N         Interim responses to one request (100)\n"
    "  --max-chunk-line N      Bytes in a chunk's size line (4096)\n"
    "  --max-chunk-overhead N  Bytes of extensions and padding beyond the body's size (16384)\n"
    "  --max-trailers N        Bytes in the trailers (16384)\n"
    "\n"
    "Exercising the parser, with no effect on the output:\n"
    "  --split N               Hand it N new bytes at a time\n"
    "  --kernel NAME           Force a scanning kernel\n"
    "  --list-kernels          List the kernels that this CPU runs, fastest first\n"
    "\n"
    "  -h, --help              Show this help\n"
    "  --version               Show the version\n"
    "\n"
    "Exit status: 0 ok, 1 refused, 2 usage or file error, 3 incomplete.\n"
    "\n"
    "Example:\n"
    "  curl -si --raw --http1.1 https://example.com/ | hardframe parse\n";

// Keeps the buffers that are sized from limits within a 32-bit size_t.
enum {
    LARGEST_LIMIT = 1 << 26,
};

enum {
    OPTION_METHOD = 256, // past every short option
    OPTION_UPGRADE,
    OPTION_REQUESTS,
    OPTION_JSON,
    OPTION_BODY,
    OPTION_FIRST,
    OPTION_MAX_HEAD,
    OPTION_MAX_FIELDS,
    OPTION_MAX_INTERIM,
    OPTION_MAX_CHUNK_LINE,
    OPTION_MAX_CHUNK_OVERHEAD,
    OPTION_MAX_TRAILERS,
    OPTION_SPLIT,
    OPTION_KERNEL,
    OPTION_LIST_KERNELS,
};

static const struct option options[] = {
    ARGUMENTS_LONG_OPTIONS,
    {"method", required_argument, NULL, OPTION_METHOD},
    {"upgrade", no_argument, NULL, OPTION_UPGRADE},
    {"requests", no_argument, NULL, OPTION_REQUESTS},
    {"json", no_argument, NULL, OPTION_JSON},
    {"body", no_argument, NULL, OPTION_BODY},
    {"first", no_argument, NULL, OPTION_FIRST},
    {"max-head", required_argument, NULL, OPTION_MAX_HEAD},
    {"max-fields", required_argument, NULL, OPTION_MAX_FIELDS},
    {"max-interim", required_argument, NULL, OPTION_MAX_INTERIM},
    {"max-chunk-line", required_argument, NULL, OPTION_MAX_CHUNK_LINE},
    {"max-chunk-overhead", required_argument, NULL, OPTION_MAX_CHUNK_OVERHEAD},
    {"max-trailers", required_argument, NULL, OPTION_MAX_TRAILERS},
    {"split", required_argument, NULL, OPTION_SPLIT},
    {"kernel", required_argument, NULL, OPTION_KERNEL},
    {"list-kernels", no_argument, NULL, OPTION_LIST_KERNELS},
    {0},
};

static void list_kernels(cli_output *output) {
    for (int kernel = HF_KERNEL_COUNT - 1; kernel >= 0; kernel--) {
        if (hf_kernel_available((hf_kernel)kernel)) {
            output_text(output, hf_kernel_name((hf_kernel)kernel));
            output_text(output, "\n");
        }
    }
}

static bool set_kernel(parse_settings *settings, const char *name) {
    for (hf_kernel kernel = 0; kernel < HF_KERNEL_COUNT; kernel++) {
        if (strcmp(name, hf_kernel_name(kernel)) == 0) {
            settings->kernel = kernel;
            return true;
        }
    }
    return usage_error(settings->command, "there is no kernel '%s'; see --list-kernels", name);
}

static bool set_method(parse_settings *settings, const char *method) {
    static const char token_bytes[] = "!#$%&'*+-.^_`|~0123456789"
                                      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    static const struct {
        const char *name;
        unsigned request;
    } special[] = {{"HEAD", HF_REQUEST_HEAD}, {"CONNECT", HF_REQUEST_CONNECT}};

    if (method[0] == '\0' || method[strspn(method, token_bytes)] != '\0') {
        return usage_error(settings->command, "--method takes a token such as GET, not '%s'",
                           method);
    }
    settings->request &= HF_REQUEST_UPGRADE;
    for (size_t index = 0; index < sizeof special / sizeof *special; index++) {
        if (strcmp(method, special[index].name) == 0) {
            settings->request |= special[index].request;
        } else if (strcasecmp(method, special[index].name) == 0) {
            return usage_error(settings->command, "methods are case-sensitive: for '%s', write %s",
                               method, special[index].name);
        }
    }
    return true;
}

static bool set_form(parse_settings *settings, parse_form form) {
    if (settings->form != FORM_TEXT && settings->form != form) {
        return usage_error(settings->command, "--json and --body cannot be used together");
    }
    settings->form = form;
    return true;
}

static bool set_path(parse_settings *settings, const char *path) {
    if (settings->path != NULL) {
        return usage_error(settings->command, "only one FILE is read, but '%s' follows '%s'", path,
                           settings->path);
    }
    settings->path = path;
    return true;
}

static bool set_limit(const char *command, const char *name, const char *text, uint32_t *limit) {
    uint64_t number = 0;
    const bool valid = option_number(command, name, text, 1, LARGEST_LIMIT, &number);
    *limit = (uint32_t)number;
    return valid;
}

static bool set_split(parse_settings *settings, const char *text) {
    uint64_t number = 0;
    const bool valid = option_number(settings->command, "split", text, 1, SIZE_MAX, &number);
    settings->split = (size_t)number;
    return valid;
}

static bool apply(void *context, int code, const char *value) {
    parse_settings *const settings = context;
    const char *const command = settings->command;
    hf_limits *const limits = &settings->limits;
    switch (code) {
    case OPTION_OPERAND:
        return set_path(settings, value);
    case OPTION_METHOD:
        settings->names_request = true;
        return set_method(settings, value);
    case OPTION_UPGRADE:
        settings->names_request = true;
        settings->request |= HF_REQUEST_UPGRADE;
        return true;
    case OPTION_REQUESTS:
        settings->reads_requests = true;
        return true;
    case OPTION_JSON:
        return set_form(settings, FORM_JSON);
    case OPTION_BODY:
        return set_form(settings, FORM_BODY);
    case OPTION_FIRST:
        settings->first_only = true;
        return true;
    case OPTION_MAX_HEAD:
        return set_limit(command, "max-head", value, &limits->head_bytes);
    case OPTION_MAX_FIELDS:
        return set_limit(command, "max-fields", value, &limits->fields);
    case OPTION_MAX_INTERIM:
        return set_limit(command, "max-interim", value, &limits->interim_responses);
    case OPTION_MAX_CHUNK_LINE:
        return set_limit(command, "max-chunk-line", value, &limits->chunk_line_bytes);
    case OPTION_MAX_CHUNK_OVERHEAD:
        return set_limit(command, "max-chunk-overhead", value, &limits->chunk_overhead_bytes);
    case OPTION_MAX_TRAILERS:
        return set_limit(command, "max-trailers", value, &limits->trailer_bytes);
    case OPTION_SPLIT:
        return set_split(settings, value);
    case OPTION_KERNEL:
        return set_kernel(settings, value);
    default: // OPTION_LIST_KERNELS
        settings->lists_kernels = true;
        return true;
    }
}

settings_outcome settings_read(parse_settings *settings, int count, char **arguments,
                               cli_output *output) {
    *settings = (parse_settings){
        .command = arguments[0],
        .split = SIZE_MAX,
        .limits = {.head_bytes = HF_DEFAULT_HEAD_BYTES,
                   .fields = HF_DEFAULT_FIELDS,
                   .interim_responses = HF_DEFAULT_INTERIM_RESPONSES,
                   .chunk_line_bytes = HF_DEFAULT_CHUNK_LINE_BYTES,
                   .chunk_overhead_bytes = HF_DEFAULT_CHUNK_OVERHEAD_BYTES,
                   .trailer_bytes = HF_DEFAULT_TRAILER_BYTES},
        .kernel = HF_KERNEL_COUNT,
    };
    static const option_grammar grammar = {ARGUMENTS_SHORT_OPTIONS, options, help, apply};
    const settings_outcome outcome = arguments_read(&grammar, settings, count, arguments, output);
    if (outcome == SETTINGS_READY && settings->lists_kernels) {
        list_kernels(output);
        return SETTINGS_ANSWERED;
    }
    if (outcome == SETTINGS_READY && settings->reads_requests && settings->names_request) {
        usage_error(settings->command, "--method and --upgrade cannot be used with --requests");
        return SETTINGS_INVALID;
    }
    if (settings->path != NULL && strcmp(settings->path, "-") == 0) {
        settings->path = NULL;
    }
    return outcome;
}
