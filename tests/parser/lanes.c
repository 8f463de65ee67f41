/* Each vector kernel reads a head as the portable one does: with every byte value, in each context
 * of the grammar, in every lane of a block and of a name, and at every distance from the input's
 * end. With no Check, so as to cross-compile. */
#include <hardframe.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PAST_A_BLOCK = 68,
    HEAD_SIZE = 512,
    FIELD_LIMIT = HEAD_SIZE / 4,
    TOKEN_BYTES = 77,
    TEXT_BYTES = 224,
};

/* The byte under test lies between `before` and `after`. */
typedef struct context {
    const char *name, *before, *after;
    unsigned allowed; /* How many byte values leave the head valid. */
} context;

static const context contexts[] = {
    {"in a name", "", "n: v\r\n", TOKEN_BYTES},
    {"for a colon", "n", " v\r\n", 1},
    {"at a value's start", "n: ", "v\r\n", TEXT_BYTES},
    {"at a value's end", "n: v", "\r\n", TEXT_BYTES},
    {"for a CR", "n: v", "\n", 1},
    {"for an LF", "n: v\r", "", 1},
};

typedef struct layout {
    int reason_length; /* Moves the byte through a block. */
    int name_length;   /* Moves it through its line. */
    int cut_after;     /* Ends the input this far after it; or never, if negative. */
} layout;

typedef struct outcome {
    hf_event event;
    hf_parser parser;
    hf_result result;
    hf_field fields[FIELD_LIMIT];
} outcome;

static size_t comparisons;

static void read_head(hf_kernel kernel, const char *head, size_t size, outcome *read) {
    hf_span span;
    hf_parser_init(&read->parser, read->fields, FIELD_LIMIT, NULL);
    if (!hf_use_kernel(&read->parser, kernel)) {
        abort();
    }
    read->event = hf_parse(&read->parser, head, size, &span, 1, &read->result);
}

static bool same_outcome(const outcome *left, const outcome *right) {
    if (left->event != right->event || left->result.consumed != right->result.consumed ||
        left->parser.refusal.rule != right->parser.refusal.rule ||
        left->parser.refusal.offset != right->parser.refusal.offset) {
        return false;
    }
    const hf_section *const head = &left->result.section;
    return left->event != HF_EVENT_HEAD ||
           (head->field_count == right->result.section.field_count &&
            memcmp(left->fields, right->fields, head->field_count * sizeof(hf_field)) == 0);
}

/* Returns how many values were accepted. The shortest lines, which crowd a block, lie all round. */
static unsigned try_every_value(const context *place, layout shape) {
    static const char lines[] = "a:\r\nb:\r\nc:\r\nd:\r\ne:\r\nf:\r\ng:\r\nh:\r\ni:\r\n"
                                "j:\r\nk:\r\nl:\r\nm:\r\nn:\r\no:\r\np:\r\nq:\r\nr:\r\n";
    char head[HEAD_SIZE];
    const int probe = snprintf(head, sizeof head, "HTTP/1.1 200 %.*d\r\n%s%.*d%s",
                               shape.reason_length, 0, lines, shape.name_length, 0, place->before);
    const int rest =
        snprintf(head + probe, sizeof head - (size_t)probe, "?%s%s\r\n", place->after, lines);
    const size_t size = (size_t)probe + (size_t)(shape.cut_after < 0 ? rest : 1 + shape.cut_after);
    unsigned accepted = 0;
    for (unsigned value = 0; value <= UINT8_MAX; value++) {
        head[probe] = (char)value;
        outcome expected;
        read_head(HF_KERNEL_PORTABLE, head, size, &expected);
        accepted += expected.event == HF_EVENT_HEAD;
        for (hf_kernel kernel = HF_KERNEL_PORTABLE + 1; kernel < HF_KERNEL_COUNT; kernel++) {
            if (!hf_kernel_available(kernel)) {
                continue;
            }
            outcome found;
            read_head(kernel, head, size, &found);
            if (!same_outcome(&expected, &found)) {
                fprintf(stderr, "The %s kernel differs on 0x%02X %s, at byte %d of %zu.\n",
                        hf_kernel_name(kernel), value, place->name, probe, size);
                exit(EXIT_FAILURE);
            }
            comparisons++;
        }
    }
    return accepted;
}

int main(void) {
    for (const context *place = contexts; place < contexts + sizeof contexts / sizeof *contexts;
         place++) {
        for (int count = 0; count < PAST_A_BLOCK; count++) {
            try_every_value(place, (layout){0, count, -1});
            try_every_value(place, (layout){0, 0, count});
            /* Kernels would also agree if the head were refused before it came to the byte. */
            if (try_every_value(place, (layout){count, 0, -1}) != place->allowed) {
                fprintf(stderr, "The portable kernel allows the wrong bytes %s.\n", place->name);
                return EXIT_FAILURE;
            }
        }
    }
    if (comparisons == 0) {
        puts("Not tested: vector kernels, as this CPU runs none.");
    } else {
        printf("%zu vector scans equal the portable kernel's\n", comparisons);
    }
    return EXIT_SUCCESS;
}
