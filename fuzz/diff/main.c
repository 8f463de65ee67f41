// hardframe-diff: see docs/other-parsers.md.
#include "fuzz/diff/baseline.h"
#include "fuzz/diff/reports.h"

#include <err.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: hardframe-diff [OPTION]... COMMAND [ARGUMENT]...\n"
    "Fuzzes the parser whose adapter COMMAND starts, and reports where it and hardframe differ.\n"
    "\n"
    "  --baseline FILE  fail only on classes that FILE does not list\n"
    "  --accept         add the new classes to that file, which need not exist, and pass\n"
    "  --json FILE      also write the report as JSON\n"
    "  --junit FILE     also write it as JUnit XML\n"
    "  --all            also report what moves no message's end or host\n"
    "  --inputs N       stop after this many inputs (50000)\n"
    "  --seconds N      or after this long, and then minimise (20)\n"
    "  --seed N         choose other inputs (1)\n"
    "  --timeout N      seconds that count as a hang, and to minimise each class (2)\n"
    "  --cases          print hardframe's cases as JSON lines, and run nothing\n"
    "\n"
    "Exit status: 0 if no class is new, 1 if one is, 2 if nothing could be compared.\n";

typedef struct {
    const char *baseline;
    const char *json;
    const char *junit;
    bool accept;
    bool cases;
    uint64_t seed;
} settings;

static double number_for(const char *option, double least, double most) {
    char *end = NULL;
    const double number = strtod(optarg, &end);
    if (end == optarg || *end != '\0' || !(number >= least && number <= most)) {
        errx(DIFF_EXIT_TROUBLE, "--%s takes a number from %g to %.0f", option, least, most);
    }
    return number;
}

static settings read_options(int count, char **arguments, diff_search *search) {
    static const struct option options[] = {
        {"baseline", required_argument, NULL, 'b'},
        {"accept", no_argument, NULL, 'a'},
        {"json", required_argument, NULL, 'j'},
        {"junit", required_argument, NULL, 'x'},
        {"all", no_argument, NULL, 'l'},
        {"inputs", required_argument, NULL, 'n'},
        {"seconds", required_argument, NULL, 's'},
        {"seed", required_argument, NULL, 'r'},
        {"timeout", required_argument, NULL, 't'},
        {"cases", no_argument, NULL, 'c'},
        {"help", no_argument, NULL, 'h'},
        {0},
    };
    settings given = {.seed = 1};
    for (int option = 0; (option = getopt_long(count, arguments, "+h", options, NULL)) != -1;) {
        switch (option) {
        case 'b':
            given.baseline = optarg;
            break;
        case 'a':
            given.accept = true;
            break;
        case 'j':
            given.json = optarg;
            break;
        case 'x':
            given.junit = optarg;
            break;
        case 'l':
            search->all = true;
            break;
        case 'n':
            search->most_inputs = (uint64_t)number_for("inputs", 1, 1e15);
            break;
        case 's':
            search->most_seconds = number_for("seconds", 0.01, 1e9);
            break;
        case 'r':
            given.seed = (uint64_t)number_for("seed", 0, 1e15);
            break;
        case 't':
            search->child.timeout = number_for("timeout", 0.01, 1e6);
            break;
        case 'c':
            given.cases = true;
            break;
        default:
            fputs(usage, option == 'h' ? stdout : stderr);
            exit(option == 'h' ? EXIT_SUCCESS : DIFF_EXIT_TROUBLE);
        }
    }
    if (optind == count && !given.cases) {
        errx(DIFF_EXIT_TROUBLE, "name the command that starts an adapter, or try --help");
    }
    if (given.accept && given.baseline == NULL) {
        errx(DIFF_EXIT_TROUBLE, "--accept needs --baseline FILE");
    }
    search->child.command = arguments + optind;
    return given;
}

// Before the run, so that a wrong path does not waste it. NULL for no path.
static FILE *open_report(const char *path, const char *mode) {
    FILE *const file = path != NULL ? fopen(path, mode) : NULL;
    if (path != NULL && file == NULL) {
        err(DIFF_EXIT_TROUBLE, "%s", path);
    }
    return file;
}

static void close_report(FILE *file, const char *path) {
    const bool failed = ferror(file) != 0;
    if (fclose(file) != 0 || failed) {
        err(DIFF_EXIT_TROUBLE, "%s", path);
    }
}

static void write_report(FILE *file, const char *path, diff_report *print,
                         const diff_search *search) {
    if (file != NULL) {
        print(file, search);
        close_report(file, path);
    }
}

// An editor may have left the last line open.
static void end_last_line(FILE *file) {
    const bool open = fseek(file, -1, SEEK_END) == 0 && fgetc(file) != '\n';
    if (fseek(file, 0, SEEK_END) == 0 && open) {
        fputc('\n', file);
    }
}

static void apply_baseline(diff_search *search, const spec_bytes *known) {
    spec_bytes seen = {0};
    for (size_t index = 0; index < search->count; index++) {
        const char *const name = search->findings[index].witness.class.name;
        search->findings[index].known = diff_baseline_has(known, name);
        spec_bytes_append(&seen, name, strlen(name) + 1);
    }
    for (size_t at = 0; at < known->length; at += strlen((const char *)known->data + at) + 1) {
        if (!diff_baseline_has(&seen, (const char *)known->data + at)) {
            printf("In the baseline, but not seen: %s\n", (const char *)known->data + at);
        }
    }
    spec_bytes_free(&seen);
}

static int compare(diff_search *search, diff_inputs *inputs, const settings *given) {
    FILE *const additions = open_report(given->accept ? given->baseline : NULL, "a+e");
    spec_bytes known = {0};
    if (given->baseline != NULL) {
        diff_baseline_load(given->baseline, &known);
    }
    FILE *const json = open_report(given->json, "we");
    FILE *const junit = open_report(given->junit, "we");
    diff_child_start(&search->child);
    diff_search_run(search, inputs);
    apply_baseline(search, &known);
    spec_bytes_free(&known);

    diff_print_text(stdout, search);
    write_report(json, given->json, diff_print_json, search);
    write_report(junit, given->junit, diff_print_junit, search);
    if (additions != NULL) {
        end_last_line(additions);
        write_report(additions, given->baseline, diff_print_baseline, search);
        puts("The baseline now lists them all.");
    }
    if (diff_count_new(search) > 0 && !given->accept) {
        puts("To accept these as known, put before the command: --baseline FILE --accept");
        return EXIT_FAILURE;
    }
    if (search->agreed == 0) {
        warnx("the adapter completed no message as hardframe does, so this run shows nothing");
        return DIFF_EXIT_TROUBLE;
    }
    return EXIT_SUCCESS;
}

int main(int count, char **arguments) {
    static diff_search search = {.child.timeout = 2, .most_inputs = 50000, .most_seconds = 20};
    static diff_inputs inputs;
    const settings given = read_options(count, arguments, &search);
    diff_inputs_start(&inputs, given.seed);
    int status = EXIT_SUCCESS;
    if (given.cases) {
        diff_print_cases(stdout, &inputs.cases);
    } else {
        status = compare(&search, &inputs, &given);
    }
    diff_search_free(&search);
    spec_cases_free(&inputs.cases);
    close_report(stdout, "standard output");
    return status;
}
