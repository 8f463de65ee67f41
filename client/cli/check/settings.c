#include "client/cli/check/settings.h"

#include "client/cli/arguments.h"
#include "client/cli/span.h"

#include <limits.h>
#include <stdio.h>

// clang-format off
static const char help[] =
    "Usage: hardframe check FILE [options]\n"
    "Give each URL in a list a verdict: alive, dead, unknown or invalid. FILE has one URL a\n"
    "line, or is a .csv, .tsv or .md file; - is standard input. Rows come in any order.\n"
    "\n"
    "Input:\n"
    "  --column NAME|NUMBER        The column with the URLs, from 1; 0 for whole lines\n"
    "  --recheck                   FILE is a result file: check its unknown rows again\n"
    "  --shard K/N                 Check only part K of N, from 1. A host is in one part\n"
    "\n"
    "Output:\n"
    "  -o, --output FILE           Write the rows here, so that the run can be resumed\n"
    "  --format text|jsonl|csv     Their format (by the ending of -o, or else text)\n"
    "  --resume                    Continue the run that wrote the -o file\n"
    "  --overwrite                 Replace the -o file\n"
    "  --html FILE                 Also write a report, as one page\n"
    "  -s, --silent                No progress and no summary\n"
    "\n"
    "Pace:\n"
    "  --concurrency N             Requests at once (256)\n"
    "  --per-host N                Requests at once to one host (4)\n"
    "  --per-host-delay MS         Between the starts of requests to one host (0)\n"
    "  --threads N                 Threads that make requests (1)\n"
    "\n"
    "Requests:\n"
    "  --method head|get           Ask with HEAD and confirm failures with GET, or only GET (head)\n"
    "  --retries N                 More tries after a transient failure (1)\n"
    NETWORK_FIELDS_HELP
    "  -H 'HOST/NAME: VALUE'       A field for one host, or with * for all. Any field but\n"
    "                              Accept, User-Agent and the like must be given so\n"
    "\n"
    "Limits, for each try. Seconds may have a fraction:\n"
    "  -m, --max-time SECONDS      In all, with redirects (30; 0 for no limit)\n"
    NETWORK_TIME_HELP
    "\n"
    NETWORK_CONNECTION_HELP
    "\n"
    "  -h, --help                  Show this help\n"
    "  --version                   Show the version\n"
    "\n"
    "Exit status: 0 no row is dead or invalid, 1 one is, 2 usage or file error, 3 every row is\n"
    "unknown.\n"
    "\n"
    "Example:\n"
    "  hardframe check urls.txt -o results.csv --html report.html\n";
// clang-format on

enum {
    DEFAULT_CONCURRENCY = 256,
    DEFAULT_PER_HOST = 4,
    DEFAULT_RETRIES = 1,
    DEFAULT_TOTAL_MS = 30000,
    HEAD_BYTES = 256 * 1024,
    HEAD_FIELDS = 4096,
    MOST_AT_ONCE = 1000000,
    MOST_RETRIES = 100,
    LONGEST_DELAY_MS = 24 * 60 * 60 * 1000,
};

enum {
    OPTION_COLUMN = NETWORK_CODES_END,
    OPTION_RECHECK,
    OPTION_SHARD,
    OPTION_FORMAT,
    OPTION_RESUME,
    OPTION_OVERWRITE,
    OPTION_HTML,
    OPTION_CONCURRENCY,
    OPTION_PER_HOST,
    OPTION_PER_HOST_DELAY,
    OPTION_THREADS,
    OPTION_METHOD,
    OPTION_RETRIES,
};

static const char short_options[] = ARGUMENTS_SHORT_OPTIONS "o:s" NETWORK_SHORT_OPTIONS;

static const struct option long_options[] = {
    ARGUMENTS_LONG_OPTIONS,
    {"column", required_argument, NULL, OPTION_COLUMN},
    {"recheck", no_argument, NULL, OPTION_RECHECK},
    {"shard", required_argument, NULL, OPTION_SHARD},
    {"output", required_argument, NULL, 'o'},
    {"format", required_argument, NULL, OPTION_FORMAT},
    {"resume", no_argument, NULL, OPTION_RESUME},
    {"overwrite", no_argument, NULL, OPTION_OVERWRITE},
    {"html", required_argument, NULL, OPTION_HTML},
    {"silent", no_argument, NULL, 's'},
    {"concurrency", required_argument, NULL, OPTION_CONCURRENCY},
    {"per-host", required_argument, NULL, OPTION_PER_HOST},
    {"per-host-delay", required_argument, NULL, OPTION_PER_HOST_DELAY},
    {"threads", required_argument, NULL, OPTION_THREADS},
    {"method", required_argument, NULL, OPTION_METHOD},
    {"retries", required_argument, NULL, OPTION_RETRIES},
    NETWORK_LONG_OPTIONS,
    {0},
};

static bool require(const check_settings *settings, bool condition, const char *message) {
    return condition || usage_error(settings->command, "%s", message);
}

static bool set_count(const check_settings *settings, const char *name, const char *value,
                      unsigned minimum, unsigned maximum, unsigned *count) {
    uint64_t number = 0;
    const bool good = option_number(settings->command, name, value, minimum, maximum, &number);
    *count = (unsigned)number;
    return good;
}

static bool set_shard(check_settings *settings, const char *value) {
    hf_span rest = span_of(value);
    uint64_t shard = 0;
    uint64_t count = 0;
    const bool good = span_number(span_take(&rest, '/'), UINT32_MAX, &shard) &&
                      span_number(rest, UINT32_MAX, &count) && shard >= 1 && shard <= count;
    settings->plan.shard = settings->journal.shard = (uint32_t)shard;
    settings->plan.shard_count = settings->journal.shard_count = (uint32_t)count;
    return require(settings, good, "--shard takes K/N, with K from 1 to N, such as 2/8");
}

static bool set_mode(check_settings *settings, journal_mode mode) {
    const journal_mode earlier = settings->journal.mode;
    settings->journal.mode = mode;
    return require(settings, earlier == JOURNAL_NEW || earlier == mode,
                   "--resume and --overwrite cannot be used together");
}

static bool apply(void *context, int code, const char *value) {
    check_settings *const settings = context;
    journal_options *const journal = &settings->journal;
    check_plan *const plan = &settings->plan;
    switch (code) {
    case OPTION_OPERAND:
        return option_path(settings->command, value, &settings->list_path,
                           "give one FILE; for several, pipe them in and give -");
    case OPTION_COLUMN:
        journal->column = value;
        return true;
    case OPTION_RECHECK:
        journal->recheck = true;
        return true;
    case OPTION_SHARD:
        return set_shard(settings, value);
    case 'o':
        return option_path(settings->command, value, &journal->path, "-o takes one FILE");
    case OPTION_FORMAT:
        settings->format_given = true;
        return require(settings, row_format_parse(span_of(value), &journal->format),
                       "--format takes text, jsonl or csv");
    case OPTION_RESUME:
        return set_mode(settings, JOURNAL_RESUME);
    case OPTION_OVERWRITE:
        return set_mode(settings, JOURNAL_OVERWRITE);
    case OPTION_HTML:
        return option_path(settings->command, value, &journal->page_path, "--html takes one FILE");
    case 's':
        settings->silent = true;
        return true;
    case OPTION_CONCURRENCY:
        return set_count(settings, "concurrency", value, 1, MOST_AT_ONCE, &plan->concurrency);
    case OPTION_PER_HOST:
        return set_count(settings, "per-host", value, 1, MOST_AT_ONCE, &plan->per_host);
    case OPTION_PER_HOST_DELAY:
        return set_count(settings, "per-host-delay", value, 0, LONGEST_DELAY_MS,
                         &plan->per_host_delay_ms);
    case OPTION_THREADS:
        return set_count(settings, "threads", value, 1, HF_MAX_THREADS, &settings->threads);
    case OPTION_METHOD:
        plan->get_only = span_is(span_of(value), "get");
        return require(settings, plan->get_only || span_is(span_of(value), "head"),
                       "--method takes head or get");
    case OPTION_RETRIES:
        return set_count(settings, "retries", value, 0, MOST_RETRIES, &plan->retries);
    case NETWORK_HEADER:
        return scopes_read(&settings->scopes, &settings->network.fields, settings->command, value);
    default:
        return network_option(&settings->network, code, value);
    }
}

static row_format format_for(const char *path) {
    const char *const dot = path != NULL ? strrchr(path, '.') : NULL;
    row_format format = FORMAT_TEXT;
    return dot != NULL && row_format_parse(span_of(dot + 1), &format) ? format : FORMAT_TEXT;
}

static bool has_distinct_files(const check_settings *settings) {
    const char *const path = settings->journal.path != NULL ? settings->journal.path : "-";
    cli_files files = {0};
    network_list_files(&settings->network, &files);
    files_add_or_standard(&files, FILE_INPUT, "the list", settings->list_path);
    files_add_or_standard(&files, FILE_OUTPUT, "-o", path);
    files_add(&files, FILE_OUTPUT, "--html", settings->journal.page_path);
    char state_path[PATH_MAX + sizeof STATE_SUFFIX];
    snprintf(state_path, sizeof state_path, "%s" STATE_SUFFIX, path);
    files_add(&files, FILE_OUTPUT, "the " STATE_SUFFIX " file of -o",
              file_is_journal(path) ? state_path : NULL);
    return files_are_distinct(&files, settings->command);
}

static bool complete_settings(check_settings *settings) {
    journal_options *const journal = &settings->journal;
    journal->format = settings->format_given ? journal->format : format_for(journal->path);
    return require(settings, settings->list_path != NULL,
                   "no FILE is given; - is standard input") &&
           require(settings, !journal->recheck || journal->column == NULL,
                   "--recheck reads a result file, which needs no --column") &&
           network_complete(&settings->network) && has_distinct_files(settings) &&
           scopes_complete(&settings->scopes, &settings->network.fields, settings->command);
}

settings_outcome check_settings_read(check_settings *settings, int count, char **arguments,
                                     cli_output *output) {
    *settings = (check_settings){
        .command = arguments[0],
        .threads = 1,
        .plan = {.scopes = &settings->scopes,
                 .concurrency = DEFAULT_CONCURRENCY,
                 .per_host = DEFAULT_PER_HOST,
                 .retries = DEFAULT_RETRIES,
                 .shard = 1,
                 .shard_count = 1},
    };
    cli_network *const network = &settings->network;
    network_init(network, settings->command);
    network->accept = "text/html,application/xhtml+xml,*/*;q=0.8";
    network->call.total_timeout_ms = DEFAULT_TOTAL_MS;
    network->client.limits = (hf_limits){.head_bytes = HEAD_BYTES, .fields = HEAD_FIELDS};

    static const option_grammar grammar = {short_options, long_options, help, apply};
    const settings_outcome outcome = arguments_read(&grammar, settings, count, arguments, output);
    return outcome != SETTINGS_READY || complete_settings(settings) ? outcome : SETTINGS_INVALID;
}

void check_settings_free(check_settings *settings) {
    network_free(&settings->network);
    scopes_free(&settings->scopes);
}
