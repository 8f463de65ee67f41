/* A short description of a long stream, for a search to vary. */
#ifndef TESTS_BENCH_PARSER_RECIPE_H
#define TESTS_BENCH_PARSER_RECIPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    RESPONSE_RECIPES = 11,
    STARTING_RECIPES = RESPONSE_RECIPES + 4,
    PIECES = 6,
    TEXT_CAPACITY = 96,
    MOST_PIECE_BYTES = 60000, /* Within the default limit on a head. */
    STREAM_BYTES = 49152,
    STREAM_CAPACITY = STREAM_BYTES + MOST_PIECE_BYTES + 3 * TEXT_CAPACITY,
};

/* A message is the opening, then pieces drawn at random until they fill `piece_bytes`, then the
 * closing. A stream is messages back to back, until it passes STREAM_BYTES. */
typedef struct {
    char opening[TEXT_CAPACITY];
    char pieces[PIECES][TEXT_CAPACITY];
    char closing[TEXT_CAPACITY];
    size_t piece_bytes;
    bool requests;
} recipe;

/* Each repeats another part of the grammar. */
recipe starting_recipe(size_t index);

recipe mutate_recipe(recipe plan, uint64_t *seed);

/* Returns its size. */
size_t write_stream(const recipe *plan, char stream[STREAM_CAPACITY], uint64_t *seed);

void print_recipe(const recipe *plan);

#endif
