/* Each vector kernel scans as the portable one does: every byte value, in every lane of a block and
 * of every length of tail, in each context of the grammar. With no Check, so as to cross-compile.
 */
#include "parser/scan.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROBE_AT = 2 * HF_BLOCK,
    TEXT_SIZE = 4 * HF_BLOCK,
    FIELD_LIMIT = TEXT_SIZE,
    TOKEN_BYTES = 77,
    FORBIDDEN_BYTES = 30,
};

typedef void scan_function(hf_state *state, const uint8_t *bytes, size_t size);

static scan_function *const scans[HF_KERNEL_COUNT] = {
    [HF_KERNEL_PORTABLE] = hf_scan_portable,
#if HF_X86_KERNELS
    [HF_KERNEL_AVX2] = hf_scan_avx2,
    [HF_KERNEL_AVX512] = hf_scan_avx512,
#elif HF_NEON_KERNEL
    [HF_KERNEL_NEON] = hf_scan_neon,
#endif
};

/* The byte under test lies between `before` and `after`, amid the shortest lines, which make the
 * most marks. To the scan, a reason phrase is a value. */
typedef struct context {
    const char *name, *before, *after;
    unsigned allowed; /* How many byte values the scan passes there. */
} context;

static const context contexts[] = {
    {"at a line's start", "", "n:\r\n", TOKEN_BYTES},
    {"in a name", "n", "n:\r\n", TOKEN_BYTES + 1},
    {"in a value", "n:", "v\r\n", 256 - FORBIDDEN_BYTES - 1},
    {"at a value's end", "n:", "\n", 256 - FORBIDDEN_BYTES - 1},
    {"after CR", "n:\r", "", 1},
};

static uint8_t text[TEXT_SIZE];
static size_t comparisons;

static void write_text(const context *place) {
    static const char line[] = "a:\r\n";
    const size_t line_size = strlen(line);
    const size_t start = PROBE_AT - strlen(place->before);
    const size_t end = PROBE_AT + 1 + strlen(place->after);
    for (size_t index = 0; index < TEXT_SIZE; index++) {
        const size_t from_line_start = index < start ? index + TEXT_SIZE - start : index - end;
        text[index] = (uint8_t)line[from_line_start % line_size];
    }
    memset(text, 'a', start % line_size); /* The first line's name takes up the slack. */
    memcpy(text + start, place->before, PROBE_AT - start);
    memcpy(text + PROBE_AT + 1, place->after, end - PROBE_AT - 1);
}

static hf_state scan(hf_kernel kernel, const hf_state *start, const uint8_t *bytes, size_t size) {
    static hf_field fields[HF_KERNEL_COUNT][FIELD_LIMIT];
    hf_state state = *start;
    state.fields = fields[kernel];
    assert(scans[kernel] != NULL);
    scans[kernel](&state, bytes, size);
    return state;
}

static hf_state scan_text_to(size_t end) {
    const hf_state start = {.limits.fields = FIELD_LIMIT, .step = HF_SCAN_LINE_START};
    return scan(HF_KERNEL_PORTABLE, &start, text, end);
}

static bool same_outcome(const hf_state *left, const hf_state *right) {
    return left->scanned == right->scanned && left->step == right->step &&
           left->mark_count == right->mark_count &&
           memcmp(left->fields, right->fields, left->mark_count * sizeof(uint32_t)) == 0;
}

static void compare(const context *place, const hf_state *start, const uint8_t *bytes,
                    size_t size) {
    const hf_state expected = scan(HF_KERNEL_PORTABLE, start, bytes, size);
    for (hf_kernel kernel = HF_KERNEL_PORTABLE + 1; kernel < HF_KERNEL_COUNT; kernel++) {
        if (!hf_kernel_available(kernel)) {
            continue;
        }
        const hf_state found = scan(kernel, start, bytes, size);
        if (!same_outcome(&found, &expected)) {
            fprintf(stderr, "The %s kernel differs on 0x%02X %s, in lane %td of %zu bytes.\n",
                    hf_kernel_name(kernel), text[PROBE_AT], place->name,
                    text + PROBE_AT - (bytes + start->scanned), size - start->scanned);
            exit(EXIT_FAILURE);
        }
        comparisons++;
    }
}

/* A tail is read one way if a block's worth of input ends with it, and another way if not. */
static void try_every_value(const context *place, size_t lane, size_t length) {
    const size_t offset = PROBE_AT - lane;
    const hf_state alone = {.limits.fields = FIELD_LIMIT, .step = scan_text_to(offset).step};
    hf_state resumed = alone;
    resumed.scanned = (uint32_t)offset;
    for (unsigned value = 0; value <= UINT8_MAX; value++) {
        text[PROBE_AT] = (uint8_t)value;
        compare(place, &resumed, text, offset + length);
        if (length < HF_BLOCK) {
            compare(place, &alone, text + offset, length);
        }
    }
}

/* Kernels would also agree if the scan stopped before it came to the byte. */
static bool is_as_described(const context *place) {
    unsigned allowed = 0;
    for (unsigned value = 0; value <= UINT8_MAX; value++) {
        text[PROBE_AT] = (uint8_t)value;
        allowed += scan_text_to(TEXT_SIZE).scanned > PROBE_AT;
    }
    return allowed == place->allowed;
}

static void try_every_lane(const context *place) {
    for (size_t lane = 0; lane < HF_BLOCK; lane++) {
        for (size_t length = lane + 1; length < HF_BLOCK; length++) {
            try_every_value(place, lane, length);
        }
        try_every_value(place, lane, HF_BLOCK);     /* Then a tail of no bytes. */
        try_every_value(place, lane, HF_BLOCK + 2); /* Then one that takes the carries. */
    }
}

/* Past its first block, a long value is only searched for controls. A scan that starts in the
 * probe's block classifies that block, and so gives the right outcome. */
static void try_long_value(void) {
    static const context place = {.name = "in a long value"};
    const hf_state start = {.limits.fields = FIELD_LIMIT};
    for (size_t probe = PROBE_AT; probe < PROBE_AT + HF_BLOCK; probe++) {
        memset(text, 'v', sizeof text);
        for (unsigned value = 0; value <= UINT8_MAX; value++) {
            text[probe] = (uint8_t)value;
            const hf_state passed = scan(HF_KERNEL_PORTABLE, &start, text, TEXT_SIZE);
            const hf_state near = {.limits.fields = FIELD_LIMIT, .scanned = PROBE_AT};
            const hf_state classified = scan(HF_KERNEL_PORTABLE, &near, text, TEXT_SIZE);
            assert(passed.scanned == classified.scanned && passed.step == classified.step);
            compare(&place, &start, text, TEXT_SIZE);
        }
    }
}

int main(void) {
    try_long_value();
    if (hf_fastest_kernel() == HF_KERNEL_PORTABLE) {
        puts("Not tested: vector kernels, as this CPU runs none.");
        return EXIT_SUCCESS;
    }
    for (size_t index = 0; index < sizeof contexts / sizeof contexts[0]; index++) {
        const context *const place = &contexts[index];
        write_text(place);
        if (!is_as_described(place)) {
            fprintf(stderr, "The portable kernel allows the wrong bytes %s.\n", place->name);
            return EXIT_FAILURE;
        }
        try_every_lane(place);
    }
    printf("%zu vector scans equal the portable kernel's\n", comparisons);
    return EXIT_SUCCESS;
}
