#include "fuzz/diff/reports.h"

#include <err.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    COLUMN_WIDTH = 42,
    SHOWN_BYTES = 32,
    SHOWN_INPUT = 600,
};

typedef enum {
    VERDICT,
    RULE,
    ERROR,
    STATUS,
    METHOD,
    TARGET,
    END,
    BODY,
    ROW_COUNT
} row;

static const char *const row_names[ROW_COUNT] = {"verdict", "rule",   "error", "status",
                                                 "method",  "target", "end",   "body"};
static const char *const stance_names[] = {"", "forbids", "permits", "requires"};

// One thing that a parser said of a message.
typedef struct {
    enum {
        ABSENT,
        WORD,
        NUMBER,
        BYTES
    } type;
    const char *word;
    uint64_t number;
    const spec_bytes *bytes;
} cell;

static cell cell_of(const spec_message *message, row shown, unsigned unreported) {
    const bool ok = message->verdict == SPEC_OK;
    const bool refused = message->verdict == SPEC_REFUSED;
    const struct {
        bool given;
        cell value;
    } cells[ROW_COUNT] = {
        [VERDICT] = {true, {WORD, .word = spec_verdict_name(message->verdict)}},
        [RULE] = {refused && message->rule != NULL, {WORD, .word = message->rule}},
        [ERROR] = {refused && message->rule == NULL && message->reason.length > 0,
                   {BYTES, .bytes = &message->reason}},
        [STATUS] = {message->status != 0, {NUMBER, .number = message->status}},
        [METHOD] = {message->method.length > 0, {BYTES, .bytes = &message->method}},
        [TARGET] = {message->target.length > 0, {BYTES, .bytes = &message->target}},
        [END] = {ok && (unreported & SPEC_ASPECT_END) == 0, {NUMBER, .number = message->end}},
        [BODY] = {ok && (unreported & SPEC_ASPECT_BODY) == 0, {BYTES, .bytes = &message->body}},
    };
    return cells[shown].given ? cells[shown].value : (cell){ABSENT, .word = "-"};
}

static diff_stance stance_of(const diff_trial *witness) {
    return witness->class.cause->stances[witness->stream.direction];
}

size_t diff_count_new(const diff_search *search) {
    size_t count = 0;
    for (size_t index = 0; index < search->count; index++) {
        count += !search->findings[index].known;
    }
    return count;
}

// ---- Text ----

static void print_cause(FILE *out, const diff_trial *witness) {
    const diff_cause *const cause = witness->class.cause;
    if (stance_of(witness) != DIFF_UNSAID) {
        fprintf(out, "RFC %s %s this. ", cause->section, stance_names[stance_of(witness)]);
    }
    fprintf(out, "%s.", cause->note);
}

static cell disputed(const diff_trial *witness, const spec_transcript *reading, row shown,
                     unsigned unreported) {
    return witness->class.message < reading->count
               ? cell_of(&reading->messages[witness->class.message], shown, unreported)
               : (cell){ABSENT, .word = "-"};
}

// The JSON report has the rest.
static void print_start(FILE *out, const spec_bytes *bytes, size_t most) {
    spec_bytes_print(out, &(spec_bytes){.data = bytes->data,
                                        .length = bytes->length < most ? bytes->length : most});
    if (bytes->length > most) {
        fprintf(out, "... of %zu", bytes->length);
    }
}

// The caller closes the stream, and then frees the text.
static FILE *open_text(char **text, size_t *size) {
    FILE *const stream = open_memstream(text, size);
    if (stream == NULL) {
        err(DIFF_EXIT_TROUBLE, "the report");
    }
    return stream;
}

// Padded to `width`.
static void print_cell(FILE *out, cell value, size_t width) {
    char *text = NULL;
    size_t size = 0;
    FILE *const stream = open_text(&text, &size);
    if (value.type == BYTES) {
        print_start(stream, value.bytes, SHOWN_BYTES);
    } else if (value.type == NUMBER) {
        fprintf(stream, "%" PRIu64, value.number);
    } else {
        fputs(value.word, stream);
    }
    fclose(stream);
    fprintf(out, " %-*s", (int)width, text);
    free(text);
}

static void print_finding(FILE *out, const diff_search *search, const diff_finding *finding) {
    const diff_trial *const witness = &finding->witness;
    fprintf(out, "%s, on %" PRIu64 " of the inputs\n  ", witness->class.name, finding->inputs);
    print_cause(out, witness);
    fputs("\n  input      ", out);
    print_start(out, &witness->stream.bytes, SHOWN_INPUT);
    // As many requests as there can have been answers.
    for (size_t index = 0; witness->stream.direction == SPEC_RESPONSES &&
                           index <= witness->class.message && index < FUZZ_REQUEST_COUNT;
         index++) {
        fprintf(out, "%s %s", index == 0 ? " in answer to" : ",",
                diff_request_name(witness->stream.requests[index]));
    }
    fputc('\n', out);
    if (witness->detail.length > 0) {
        diff_print_lines(out, &witness->detail);
        return;
    }
    fprintf(out, "  message %-2zu %-*s %s\n", witness->class.message + 1, COLUMN_WIDTH, "hardframe",
            search->child.parser.name);
    for (row shown = 0; shown < ROW_COUNT; shown++) {
        const cell ours = disputed(witness, &witness->ours, shown, 0);
        const cell theirs =
            disputed(witness, &witness->theirs, shown, diff_unreported(&search->child.parser));
        if (ours.type != ABSENT || theirs.type != ABSENT) {
            fprintf(out, "  %-10s", row_names[shown]);
            print_cell(out, ours, COLUMN_WIDTH);
            print_cell(out, theirs, 0);
            fputc('\n', out);
        }
    }
}

void diff_print_text(FILE *out, const diff_search *search) {
    for (size_t index = 0; index < search->count; index++) {
        if (!search->findings[index].known) {
            print_finding(out, search, &search->findings[index]);
            fputc('\n', out);
        }
    }
    fprintf(out,
            "%s: %zu new and %zu known classes of difference. %" PRIu64
            " inputs in %.1f s%s, with %" PRIu64 " messages read alike.\n",
            search->child.parser.name, diff_count_new(search),
            search->count - diff_count_new(search), search->inputs, search->seconds,
            search->inputs < search->most_inputs ? " (ended by --seconds)" : "", search->agreed);
}

void diff_print_baseline(FILE *out, const diff_search *search) {
    for (size_t index = 0; index < search->count; index++) {
        const diff_finding *const finding = &search->findings[index];
        if (!finding->known) {
            fprintf(out, "%s  # ", finding->witness.class.name);
            print_cause(out, &finding->witness);
            fputc('\n', out);
        }
    }
}

// ---- JSON: a string holds one byte in each code point. ----

static void print_string(FILE *out, const char *key, const void *text, size_t size) {
    fprintf(out, "\"%s\":\"", key);
    for (size_t index = 0; index < size; index++) {
        const uint8_t byte = ((const uint8_t *)text)[index];
        const bool plain = byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
        fprintf(out, plain ? "%c" : "\\u%04x", byte);
    }
    fputc('"', out);
}

static void print_reading(FILE *out, const char *key, const spec_transcript *reading,
                          unsigned unreported) {
    fprintf(out, ",\"%s\":[", key);
    for (size_t index = 0; index < reading->count; index++) {
        fputs(index > 0 ? ",{" : "{", out);
        for (row shown = 0; shown < ROW_COUNT; shown++) {
            const cell value = cell_of(&reading->messages[index], shown, unreported);
            fputs(shown > 0 && value.type != ABSENT ? "," : "", out);
            if (value.type == WORD) {
                print_string(out, row_names[shown], value.word, strlen(value.word));
            } else if (value.type == BYTES) {
                print_string(out, row_names[shown], value.bytes->data, value.bytes->length);
            } else if (value.type == NUMBER) {
                fprintf(out, "\"%s\":%" PRIu64, row_names[shown], value.number);
            }
        }
        fputc('}', out);
    }
    fputc(']', out);
}

static void print_input(FILE *out, const spec_input *input) {
    fprintf(out, ",\"direction\":\"%s\",", diff_direction_name(input->direction));
    print_string(out, "wire", input->bytes, input->length);
    fputs(",\"requests\":[", out);
    for (size_t index = 0; input->direction == SPEC_RESPONSES && index < input->request_count;
         index++) {
        fprintf(out, "%s\"%s\"", index > 0 ? "," : "", diff_request_name(input->requests[index]));
    }
    fputc(']', out);
}

void diff_print_json(FILE *out, const diff_search *search) {
    const diff_parser *const parser = &search->child.parser;
    fputc('{', out);
    print_string(out, "parser", parser->name, strlen(parser->name));
    fprintf(out, ",\"inputs\":%" PRIu64 ",\"seconds\":%.3f,\"alike\":%" PRIu64 ",\"classes\":[",
            search->inputs, search->seconds, search->agreed);
    for (size_t index = 0; index < search->count; index++) {
        const diff_finding *const finding = &search->findings[index];
        const diff_trial *const witness = &finding->witness;
        const diff_cause *const cause = witness->class.cause;
        fprintf(out, "%s\n{\"class\":\"%s\",\"known\":%s,\"inputs\":%" PRIu64 ",\"note\":\"%s\"",
                index > 0 ? "," : "", witness->class.name, finding->known ? "true" : "false",
                finding->inputs, cause->note);
        if (stance_of(witness) != DIFF_UNSAID) {
            fprintf(out, ",\"rfc\":\"%s\",\"section\":\"%s\"", stance_names[stance_of(witness)],
                    cause->section);
        }
        const spec_input input = diff_input_of(&witness->stream);
        print_input(out, &input);
        print_reading(out, "ours", &witness->ours, 0);
        if (witness->detail.length > 0) {
            fputc(',', out);
            print_string(out, "detail", witness->detail.data, witness->detail.length);
        } else {
            print_reading(out, "theirs", &witness->theirs, diff_unreported(parser));
            fprintf(out, ",\"message\":%zu", witness->class.message);
        }
        fputc('}', out);
    }
    fputs("]}\n", out);
}

void diff_print_cases(FILE *out, const spec_cases *cases) {
    spec_transcript reading = {0};
    for (size_t index = 0; index < cases->count; index++) {
        const spec_case *const item = &cases->items[index];
        const spec_input input = spec_case_input(item);
        const spec_limits *const limits = &input.limits;
        spec_model_run(&input, &reading);
        fprintf(out, "{\"name\":\"%s/%s\"", item->topic, item->name);
        print_input(out, &input);
        if (memcmp(limits, &spec_default_limits, sizeof *limits) != 0) {
            fprintf(out,
                    ",\"limits\":{\"head_bytes\":%" PRIu32 ",\"fields\":%" PRIu32
                    ",\"interim_responses\":%" PRIu32 ",\"chunk_line_bytes\":%" PRIu32
                    ",\"chunk_overhead_bytes\":%" PRIu32 ",\"trailer_bytes\":%" PRIu32 "}",
                    limits->head_bytes, limits->fields, limits->interim_responses,
                    limits->chunk_line_bytes, limits->chunk_overhead_bytes, limits->trailer_bytes);
        }
        print_reading(out, "ours", &reading, 0);
        fputs("}\n", out);
    }
    spec_transcript_free(&reading);
}

// ---- JUnit: a new class is a failure, and a known one is skipped. ----

static void print_xml(FILE *out, const char *text) {
    for (; *text != '\0'; text++) {
        fprintf(out, strchr("<>&\"", *text) != NULL ? "&#%d;" : "%c", *text);
    }
}

void diff_print_junit(FILE *out, const diff_search *search) {
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuite name=\"", out);
    print_xml(out, search->child.parser.name);
    // Some CI systems fail a report with no test, so the run itself is one.
    fprintf(out,
            "\" tests=\"%zu\" failures=\"%zu\" skipped=\"%zu\" time=\"%.3f\">\n"
            "<testcase classname=\"hardframe-diff\" name=\"run\"/>\n",
            search->count + 1, diff_count_new(search), search->count - diff_count_new(search),
            search->seconds);
    for (size_t index = 0; index < search->count; index++) {
        const diff_finding *const finding = &search->findings[index];
        const char *const element = finding->known ? "skipped" : "failure";
        char *text = NULL;
        size_t size = 0;
        FILE *const stream = open_text(&text, &size);
        print_finding(stream, search, finding);
        fclose(stream);
        fprintf(out, "<testcase classname=\"hardframe-diff\" name=\"%s\"><%s message=\"",
                finding->witness.class.name, element);
        print_xml(out, finding->witness.class.cause->note);
        fputs("\">", out);
        print_xml(out, text);
        fprintf(out, "</%s></testcase>\n", element);
        free(text);
    }
    fputs("</testsuite>\n", out);
}
