// Usage: scoreboard CASES_FOLDER [--list]
// Prints how many cases each parser reads as the case expects. --list also names the others.
#include "fuzz/harness/report.h"
#include "fuzz/scoreboard/lineup.h"
#include "spec/cases.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_PARSERS = 4,
    LABEL_WIDTH = 32,
    CELL_WIDTH = 13,
};

typedef enum {
    AGREES,
    WAITS, // where the case expects a refusal
    DIFFERS,
} outcome;

typedef enum {
    PART_RULES,
    PART_LIMITS,
    PART_ACCEPTED,
    PART_INCOMPLETE,
    PART_COUNT,
} part;

typedef struct {
    const char *label;
    part part;
    size_t cases;
    size_t agrees[MAX_PARSERS];
    size_t waits[MAX_PARSERS];
} row;

typedef struct {
    const fuzz_adapter *parsers[MAX_PARSERS];
    size_t parser_count;
    spec_direction direction;
    row *rows;
    size_t row_count;
    size_t row_capacity;
    row totals[PART_COUNT];
    bool list;
} board;

static void run_hardframe(const spec_input *input, spec_transcript *transcript) {
    static const fuzz_plan one_piece;
    fuzz_drive_or_fail(input, &one_piece, transcript);
}

// ---- Scoring ----

// Each parser has its own errors and its own moment for them, so unless the case is accepted only
// the verdict counts.
static spec_aspect first_difference(const spec_case *test_case, const fuzz_adapter *parser,
                                    const spec_transcript *transcript) {
    const bool accepted = test_case->expected.verdict == SPEC_OK;
    const unsigned ignored = accepted ? parser->unreported : ~(unsigned)SPEC_ASPECT_VERDICT;
    return spec_case_check(test_case, transcript, ignored).aspect;
}

static void list_difference(const spec_case *test_case, const fuzz_adapter *parser,
                            const spec_message *message, spec_aspect aspect) {
    printf("%s: %s.txt:%zu %s: ", parser->name, test_case->topic, test_case->line, test_case->name);
    if (aspect == SPEC_ASPECT_VERDICT) {
        printf("%s, not %s\n", message != NULL ? spec_verdict_name(message->verdict) : "unread",
               spec_verdict_name(test_case->expected.verdict));
    } else {
        printf("differs in %s\n", spec_aspect_name(aspect));
    }
}

static outcome try_case(const spec_case *test_case, const fuzz_adapter *parser, bool list) {
    const spec_input input = spec_case_input(test_case);
    spec_transcript transcript = {0};
    parser->run(&input, &transcript);
    const spec_aspect aspect = first_difference(test_case, parser, &transcript);
    const spec_message *const message = spec_case_message(test_case, &transcript);
    const bool waits = test_case->expected.verdict == SPEC_REFUSED && message != NULL &&
                       message->verdict == SPEC_INCOMPLETE;
    if (list && aspect != SPEC_SAME) {
        list_difference(test_case, parser, message, aspect);
    }
    spec_transcript_free(&transcript);
    if (aspect == SPEC_SAME) {
        return AGREES;
    }
    return waits ? WAITS : DIFFERS;
}

// Adds the row if it is new.
static row *find_row(board *scores, part wanted, const char *label) {
    for (size_t index = 0; index < scores->row_count; index++) {
        row *const candidate = &scores->rows[index];
        if (candidate->part == wanted && strcmp(candidate->label, label) == 0) {
            return candidate;
        }
    }
    scores->rows =
        spec_grow(scores->rows, &scores->row_capacity, scores->row_count + 1, sizeof *scores->rows);
    scores->rows[scores->row_count] = (row){.label = label, .part = wanted};
    return &scores->rows[scores->row_count++];
}

static part part_of_rule(const char *name) {
    for (unsigned rule = HF_RULE_HEAD_TOO_LARGE; rule <= HF_RULE_TRAILERS_TOO_LARGE; rule++) {
        if (strcmp(name, hf_rule_name((hf_rule)rule)) == 0) {
            return PART_LIMITS;
        }
    }
    return strcmp(name, hf_rule_name(HF_RULE_REQUEST_LINE_TOO_LONG)) == 0 ? PART_LIMITS
                                                                          : PART_RULES;
}

static row *row_of_case(board *scores, const spec_case *test_case) {
    if (test_case->expected.verdict == SPEC_REFUSED) {
        return find_row(scores, part_of_rule(test_case->rule), test_case->rule);
    }
    const bool accepted = test_case->expected.verdict == SPEC_OK;
    return find_row(scores, accepted ? PART_ACCEPTED : PART_INCOMPLETE, test_case->topic);
}

static void score_case(board *scores, const spec_case *test_case) {
    row *const own = row_of_case(scores, test_case);
    row *const total = &scores->totals[own->part];
    own->cases++;
    total->cases++;
    for (size_t index = 0; index < scores->parser_count; index++) {
        const outcome result = try_case(test_case, scores->parsers[index], scores->list);
        own->agrees[index] += result == AGREES;
        own->waits[index] += result == WAITS;
        total->agrees[index] += result == AGREES;
        total->waits[index] += result == WAITS;
    }
}

// False if no case is in the board's direction.
static bool score(board *scores, const spec_cases *cases) {
    // The rules keep the order of hf_rule, and not that of their first cases.
    for (unsigned rule = HF_RULE_STATUS_PREFIX; rule < HF_RULE_COUNT; rule++) {
        const char *const name = hf_rule_name((hf_rule)rule);
        find_row(scores, part_of_rule(name), name);
    }
    bool scored = false;
    for (size_t index = 0; index < cases->count; index++) {
        if (cases->items[index].direction == scores->direction) {
            score_case(scores, &cases->items[index]);
            scored = true;
        }
    }
    return scored;
}

// ---- Printing ----

static void print_row(const board *scores, const char *label, const row *counts) {
    printf("  %-*s%6zu", LABEL_WIDTH - 2, label, counts->cases);
    for (size_t index = 0; index < scores->parser_count; index++) {
        char cell[64];
        if (counts->waits[index] == 0) {
            snprintf(cell, sizeof cell, "%zu", counts->agrees[index]);
        } else {
            snprintf(cell, sizeof cell, "%zu+%zu", counts->agrees[index], counts->waits[index]);
        }
        printf(" %*s", CELL_WIDTH, cell);
    }
    putchar('\n');
}

static void print_part(const board *scores, part shown) {
    static const char *const titles[PART_COUNT] = {
        [PART_RULES] = "Refused, by rule",
        [PART_LIMITS] = "Refused, by limit",
        [PART_ACCEPTED] = "Accepted and read alike",
        [PART_INCOMPLETE] = "Seen to be cut short",
    };
    printf("\n%-*s%6s", LABEL_WIDTH, titles[shown], "cases");
    for (size_t index = 0; index < scores->parser_count; index++) {
        printf(" %*s", CELL_WIDTH, scores->parsers[index]->name);
    }
    putchar('\n');
    for (size_t index = 0; index < scores->row_count; index++) {
        const row *const counts = &scores->rows[index];
        if (counts->part == shown && counts->cases > 0) {
            print_row(scores, counts->label, counts);
        }
    }
    print_row(scores, "all", &scores->totals[shown]);
}

static void print_board(const board *scores) {
    for (size_t index = 0; index < scores->parser_count; index++) {
        const fuzz_adapter *const parser = scores->parsers[index];
        printf("%s%s %s", index == 0 ? "Parsers: " : ", ", parser->name, parser->version);
    }
    puts(scores->direction == SPEC_REQUESTS ? "\nRequests" : "\nResponses");
    for (unsigned shown = 0; shown < PART_COUNT; shown++) {
        print_part(scores, (part)shown);
    }
    putchar('\n');
}

static void print_legend(void) {
    puts("Each number counts the cases that a parser reads as we expect. Any error counts as a\n"
         "refusal. After a + come the cases where it was still waiting when the input ended.\n"
         "\n"
         "This measures agreement with hardframe, and not conformance or safety. The cases encode\n"
         "our rules, which are stricter than the RFCs, and the RFCs permit many of the other\n"
         "parsers' choices: spec/rules.md marks our departures. The limits are ours too: the RFCs\n"
         "set none, and a parser may leave them to its caller.");
}

// Prints nothing for a direction with no case, or that only our parser reads.
static void run_board(const spec_cases *cases, spec_direction direction, bool list) {
    static const fuzz_adapter hardframe = {
        .name = "hardframe", .version = HF_VERSION, .run = run_hardframe, .reads_requests = true};
    board scores = {
        .parsers = {&hardframe}, .parser_count = 1, .direction = direction, .list = list};
    for (const fuzz_adapter *const *peer = fuzz_lineup; *peer != NULL; peer++) {
        fuzz_require(scores.parser_count < MAX_PARSERS, "lineup: more parsers than MAX_PARSERS");
        if (fuzz_adapter_reads(*peer, direction)) {
            scores.parsers[scores.parser_count++] = *peer;
        }
    }
    if (scores.parser_count > 1 && score(&scores, cases)) {
        print_board(&scores);
    }
    free(scores.rows);
}

int main(int argument_count, char **arguments) {
    const bool list = argument_count == 3 && strcmp(arguments[2], "--list") == 0;
    if (argument_count != 2 && !list) {
        fputs("Usage: scoreboard CASES_FOLDER [--list]\n", stderr);
        return EXIT_FAILURE;
    }
    spec_cases cases = {0};
    const bool loaded = spec_cases_load(&cases, arguments[1]);
    if (loaded) {
        run_board(&cases, SPEC_RESPONSES, list);
        run_board(&cases, SPEC_REQUESTS, list);
        print_legend();
    } else {
        fprintf(stderr, "%s\n", cases.error);
    }
    spec_cases_free(&cases);
    return loaded ? EXIT_SUCCESS : EXIT_FAILURE;
}
