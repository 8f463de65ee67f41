#include "client/cli/arguments.h"

#include "hardframe_client.h"

void output_version(cli_output *output) {
    output_text(output, "hardframe " HF_VERSION " (");
    output_text(output, hf_tls_library());
    output_text(output, ")\n");
}

// getopt_long's own message would repeat a value, which may be a password.
static void option_refused(const char *command, int code, const char *argument) {
    const char *const problem =
        code == ':' ? "needs a value" : "is unknown, ambiguous or takes no value";
    if (strncmp(argument, "--", 2) == 0) {
        usage_error(command, "%.*s %s", (int)strcspn(argument, "="), argument, problem);
    } else {
        usage_error(command, "-%c %s", optopt, code == ':' ? problem : "is not an option");
    }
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
            option_refused(arguments[0], code, argument);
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
