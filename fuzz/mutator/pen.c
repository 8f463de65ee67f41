#include "fuzz/mutator/pen.h"

#include <string.h>

size_t pen_near(mutator_pen *pen, size_t number) {
    const size_t above = number + pen_below(pen, 3);
    return above > 0 ? above - 1 : 0;
}

size_t pen_length(mutator_pen *pen, size_t usual) {
    if (!pen_one_in(pen, 12)) {
        return pen_below(pen, usual + 1);
    }
    const size_t power = (size_t)8 << pen_below(pen, pen_one_in(pen, 3) ? 6 : 4);
    return pen_one_in(pen, 2) ? pen_near(pen, power) : power + pen_below(pen, 24);
}

// NULL if there is no room.
static uint8_t *reserve(mutator_pen *pen, size_t size) {
    const size_t start = pen->size;
    pen->size += size;
    return pen->size <= PEN_CAPACITY ? pen->bytes + start : NULL;
}

void pen_bytes(mutator_pen *pen, const void *bytes, size_t size) {
    uint8_t *const room = reserve(pen, size);
    if (room != NULL) {
        memcpy(room, bytes, size);
    }
}

void pen_text(mutator_pen *pen, const char *text) {
    pen_bytes(pen, text, strlen(text));
}

void pen_repeat(mutator_pen *pen, uint8_t byte, size_t count) {
    uint8_t *const room = reserve(pen, count);
    if (room != NULL) {
        memset(room, byte, count);
    }
}

void pen_run(mutator_pen *pen, const char *alphabet, size_t count) {
    const size_t choices = strlen(alphabet);
    uint8_t *const room = reserve(pen, count);
    for (size_t index = 0; room != NULL && index < count; index++) {
        room[index] = (uint8_t)alphabet[pen_below(pen, choices)];
    }
}

void pen_mix_case(mutator_pen *pen, size_t start) {
    const bool mixed = pen->size <= PEN_CAPACITY && pen_one_in(pen, 4);
    for (size_t index = start; mixed && index < pen->size; index++) {
        const int lower = pen->bytes[index] | 0x20;
        if (lower >= 'a' && lower <= 'z' && pen_one_in(pen, 2)) {
            pen->bytes[index] ^= 0x20;
        }
    }
}

void pen_any_case(mutator_pen *pen, const char *text) {
    const size_t start = pen->size;
    pen_text(pen, text);
    pen_mix_case(pen, start);
}

void pen_number(mutator_pen *pen, uint64_t number, unsigned base) {
    char digits[sizeof "18446744073709551615"] = {0};
    size_t first = sizeof digits - 1;
    do {
        digits[--first] = "0123456789abcdef"[number % base];
        number /= base;
    } while (number != 0);
    pen_any_case(pen, digits + first);
}
