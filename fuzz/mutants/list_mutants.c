// Usage: list-mutants SEED FILE...
// Prints every small change of the kinds below, in an order that the seed chooses. It knows C's
// tokens and no more, so some will not compile. Each line has, with tabs between them:
//   FILE LINE OFFSET LENGTH REPLACEMENT, and the source with the change shown as [[old -> new]]
#include "spec/bytes.h"
#include "tests/support/random.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof(array)[0])

typedef struct {
    const char *start, *end;
} token;

static const char *const swaps[][2] = {
    // A comparison or a logical operator, flipped.
    {"<", "<="},
    {"<", ">="},
    {"<=", "<"},
    {"<=", ">"},
    {">", ">="},
    {">", "<="},
    {">=", ">"},
    {">=", "<"},
    {"==", "!="},
    {"!=", "=="},
    {"&&", "||"},
    {"||", "&&"},
    {"!", " "},
    {"true", "false"},
    {"false", "true"},
    // An integer's type, at half its width.
    {"uint64_t", "uint32_t"},
    {"int64_t", "int32_t"},
    {"size_t", "uint32_t"},
    {"uint32_t", "uint16_t"},
    {"unsigned", "uint16_t"},
    {"int", "int16_t"},
    {"uint16_t", "uint8_t"},
};

static const char *path, *text;
static char **mutants;
static size_t mutant_count, mutant_capacity;

static bool is_word_byte(char byte) {
    return isalnum((unsigned char)byte) || byte == '_';
}

static bool is(token tested, const char *word) {
    return strlen(word) == (size_t)(tested.end - tested.start) &&
           strncmp(tested.start, word, strlen(word)) == 0;
}

static bool is_one_of(token tested, const char *bytes) {
    return tested.end == tested.start + 1 && strchr(bytes, *tested.start) != NULL;
}

// Passes white space, comments, and every directive but #define.
static const char *pass_filler(const char *at) {
    for (;;) {
        at += strspn(at, " \t\n\\");
        if (strncmp(at, "/*", 2) == 0) {
            at = strstr(at, "*/") + 2;
        } else if (strncmp(at, "//", 2) == 0 || (*at == '#' && (at == text || at[-1] == '\n') &&
                                                 strncmp(at, "#define", 7) != 0)) {
            at += strcspn(at, "\n");
        } else {
            return at;
        }
    }
}

// It is empty at the end of the text.
static token after(token previous) {
    static const char *const pairs[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "->"};
    const char *const start = pass_filler(previous.end);
    const char *end = start + (*start != '\0');
    if (*start == '"' || *start == '\'') {
        while (*end != *start) {
            end += *end == '\\' ? 2 : 1;
        }
        return (token){start, end + 1};
    }
    while (is_word_byte(*start) && is_word_byte(*end)) {
        end++;
    }
    for (size_t index = 0; index < COUNT_OF(pairs); index++) {
        end += strncmp(start, pairs[index], 2) == 0;
    }
    return (token){start, end};
}

static void print_folded(FILE *out, const char *start, const char *end) {
    for (const char *at = start; at < end; at++) {
        if (!isspace((unsigned char)*at) || !isspace((unsigned char)at[1])) {
            fputc(isspace((unsigned char)*at) ? ' ' : *at, out);
        }
    }
}

static void add(const char *start, const char *end, const char *replacement) {
    size_t line = 1;
    const char *line_start = text;
    for (const char *at = text; at < start; at++) {
        line += *at == '\n';
        line_start = *at == '\n' ? at + 1 : line_start;
    }
    mutants = spec_grow(mutants, &mutant_capacity, mutant_count + 1, sizeof *mutants);
    FILE *const out = open_memstream(&mutants[mutant_count++], &(size_t){0});
    fprintf(out, "%s\t%zu\t%td\t%td\t%s\t", path, line, start - text, end - start, replacement);
    print_folded(out, line_start + strspn(line_start, " "), start);
    fputs("[[", out);
    print_folded(out, start, end);
    fprintf(out, " -> %s]]", replacement);
    print_folded(out, end, end + strcspn(end, "\n"));
    fclose(out);
}

// The first of `enders` outside any brackets, or a closing bracket that has no opening one.
static token find_end(token at, const char *enders) {
    for (size_t depth = 0; at.start < at.end; at = after(at)) {
        if (depth == 0 && (is_one_of(at, enders) || is_one_of(at, ")]}"))) {
            break;
        }
        depth += is_one_of(at, "([{");
        depth -= is_one_of(at, ")]}");
    }
    return at;
}

// Declarations and compound statements stay.
static void drop_statement(token first) {
    const token second = after(first);
    const bool declares =
        is_word_byte(*first.start) && (is_word_byte(*second.start) || is(second, "*"));
    const token last = find_end(first, ";{");
    const token end = is(last, "{") && last.start[-1] == ')' ? find_end(first, ";") : last;
    if (!declares && is(end, ";") && end.start > first.start && !is(first, "return") &&
        !is(first, "while")) {
        add(first.start, end.end, ";");
    }
}

static void mutate_token(token at) {
    for (size_t index = 0; index < COUNT_OF(swaps); index++) {
        if (is(at, swaps[index][0])) {
            add(at.start, at.end, swaps[index][1]);
        }
    }
    if (isdigit((unsigned char)*at.start) || *at.start == '\'') {
        for (const char *sign = "+-"; *sign != '\0'; sign++) {
            char moved[64];
            snprintf(moved, sizeof moved, "(%.*s %c 1)", (int)(at.end - at.start), at.start, *sign);
            add(at.start, at.end, moved);
        }
    }
    if (is(at, "if")) {
        const token condition = after(after(at));
        add(condition.start, find_end(condition, "").start, "0");
        add(condition.start, find_end(condition, "").start, "1");
    }
}

static void mutate_text(void) {
    size_t braces = 0;
    size_t parentheses = 0;
    token previous = {text, text};
    for (token at = after(previous); at.start < at.end; previous = at, at = after(at)) {
        mutate_token(at);
        if (braces > 0 && parentheses == 0 && is_one_of(previous, ";{}") &&
            !is_one_of(at, ",)}.[")) {
            drop_statement(at);
        }
        braces = braces + is(at, "{") - is(at, "}");
        parentheses = parentheses + is(at, "(") - is(at, ")");
    }
}

int main(int count, char **arguments) {
    for (int index = 2; index < count; index++) {
        spec_bytes source = {0};
        path = arguments[index];
        if (!spec_bytes_append_file(&source, path)) {
            perror(path);
            return EXIT_FAILURE;
        }
        spec_bytes_append(&source, "", 1);
        text = (const char *)source.data;
        mutate_text();
        spec_bytes_free(&source);
    }
    uint64_t seed = count > 1 ? strtoull(arguments[1], NULL, 10) : 0;
    while (mutant_count > 0) {
        const size_t drawn = random_below(&seed, mutant_count);
        puts(mutants[drawn]);
        free(mutants[drawn]);
        mutants[drawn] = mutants[--mutant_count];
    }
    return EXIT_SUCCESS;
}
