// Seeded choices, and a bounded buffer for the text that they produce.
#ifndef FUZZ_MUTATOR_PEN_H
#define FUZZ_MUTATOR_PEN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    PEN_CAPACITY = 4096,
};

typedef struct {
    uint64_t seed;
    size_t size; // above PEN_CAPACITY once something did not fit, which spoils the text
    uint8_t bytes[PEN_CAPACITY];
} mutator_pen;

// SplitMix64, scaled by a multiplication. `bound` is below 2^32, and 0 gives 0.
static inline size_t pen_below(mutator_pen *pen, size_t bound) {
    uint64_t mixed = pen->seed += 0x9E3779B97F4A7C15;
    mixed = (mixed ^ mixed >> 30) * 0xBF58476D1CE4E5B9;
    mixed = (mixed ^ mixed >> 27) * 0x94D049BB133111EB;
    return (size_t)((mixed >> 32) * bound >> 32);
}

static inline bool pen_one_in(mutator_pen *pen, size_t odds) {
    return pen_below(pen, odds) == 0;
}

#define PEN_PICK(pen, array) ((array)[pen_below((pen), sizeof(array) / sizeof *(array))])

// `number` or a neighbour of it, never below 0.
size_t pen_near(mutator_pen *pen, size_t number);

// Mostly up to `usual`; now and then at or just past a power of two, up to 256.
size_t pen_length(mutator_pen *pen, size_t usual);

void pen_bytes(mutator_pen *pen, const void *bytes, size_t size);
void pen_text(mutator_pen *pen, const char *text);
void pen_repeat(mutator_pen *pen, uint8_t byte, size_t count);

// `count` bytes, each chosen from `alphabet`.
void pen_run(mutator_pen *pen, const char *alphabet, size_t count);

// Now and then, puts some letters in the other case: of the text from `start` on, or of a new one.
void pen_mix_case(mutator_pen *pen, size_t start);
void pen_any_case(mutator_pen *pen, const char *text);

// `base` is 10 or 16.
void pen_number(mutator_pen *pen, uint64_t number, unsigned base);

#endif
