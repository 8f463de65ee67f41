// Chooses the subcommand, and sees that its output arrives.
#include "client/cli/arguments.h"
#include "client/cli/command.h"
#include "client/cli/options.h"

#include <stdio.h>
#include <unistd.h>

static const char program[] = "hardframe";

static const struct {
    const char *name;
    cli_exit (*run)(int count, char **arguments, cli_output *output);
} commands[] = {
    {"parse", parse_command},
    {"get", get_command},
    {"check", check_command},
};

static const char help[] = "Usage: hardframe COMMAND [options]\n"
                           "A hardened HTTP/1.1 parser and client.\n"
                           "\n"
                           "Commands:\n"
                           "  parse       Judge captured responses or requests\n"
                           "  get         Fetch URLs\n"
                           "  check       Find which URLs in a list are dead\n"
                           "\n"
                           "Options:\n"
                           "  -h, --help  Show this help. Each command has its own\n"
                           "  --version   Show the version\n";

static cli_exit dispatch(int count, char **arguments, cli_output *output) {
    if (count < 2) {
        fputs(help, stderr);
        return CLI_EXIT_TROUBLE;
    }
    const char *const word = arguments[1];
    if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
        output_text(output, help);
        return CLI_EXIT_OK;
    }
    if (strcmp(word, "--version") == 0) {
        output_version(output);
        return CLI_EXIT_OK;
    }
    for (size_t index = 0; index < sizeof commands / sizeof *commands; index++) {
        if (strcmp(word, commands[index].name) == 0) {
            // Messages start with the first argument.
            static char full_name[32];
            snprintf(full_name, sizeof full_name, "%s %s", program, commands[index].name);
            arguments[1] = full_name;
            return commands[index].run(count - 1, arguments + 1, output);
        }
    }
    usage_error(program, "'%s' is not a command", word);
    return CLI_EXIT_TROUBLE;
}

int main(int count, char **arguments) {
    static cli_output output;
    output_init(&output, STDOUT_FILENO);
    const cli_exit status = dispatch(count, arguments, &output);
    if (!output_flush(&output)) {
        fprintf(stderr, "%s: cannot write to standard output: %s\n", program,
                strerror(output.error));
        return CLI_EXIT_TROUBLE;
    }
    return (int)status;
}
