#include "client/cli/arguments.h"

#include "hardframe_client.h"

void output_version(cli_output *output) {
    output_text(output, "hardframe " HF_VERSION " (");
    output_text(output, hf_tls_library());
    output_text(output, ")\n");
}

static bool starts_a_name(const struct option *options, const char *start, size_t size) {
    while (options->name != NULL && strncmp(options->name, start, size) != 0) {
        options++;
    }
    return options->name != NULL;
}

// getopt_long's own message would repeat a value, which may be a password.
static void option_refused(const option_grammar *grammar, const char *command, int code,
                           const char *argument) {
    const char *problem = code == ':' ? "needs a value" : "is not supported";
    if (strncmp(argument, "--", 2) != 0) {
        usage_error(command, "-%c %s", optopt, problem);
        return;
    }
    const size_t size = strcspn(argument, "=");
    if (code != ':' && starts_a_name(grammar->long_options, argument + 2, size - 2)) {
        problem = optopt != 0 ? "takes no value" : "is short for more than one option";
    }
    usage_error(command, "%.*s %s", (int)size, argument, problem);
}

settings_outcome arguments_read(const option_grammar *grammar, void *settings, int count,
                                char **arguments, cli_output *output) {
    while (optind < count) {
        const char *const argument = arguments[optind];
        const int code =
            getopt_long(count, arguments, grammar->short_options, grammar->long_options, NULL);
        if (code == -1) {
            break;
        }
        if (code == OPTION_HELP) {
            output_text(output, grammar->help);
            return SETTINGS_ANSWERED;
        }
        if (code == OPTION_VERSION) {
            output_version(output);
            return SETTINGS_ANSWERED;
        }
        if (code == '?' || code == ':') {
            option_refused(grammar, arguments[0], code, argument);
            return SETTINGS_INVALID;
        }
        if (!grammar->apply(settings, code, optarg)) {
            return SETTINGS_INVALID;
        }
    }
    for (int operand = optind; operand < count; operand++) {
        if (!grammar->apply(settings, OPTION_OPERAND, arguments[operand])) {
            return SETTINGS_INVALID;
        }
    }
    return SETTINGS_READY;
}
