#include "fuzz/diff/inputs.h"

#include "fuzz/diff/protocol.h"
#include "fuzz/harness/input.h"
#include "fuzz/mutator/mutator.h"
#include "tests/support/random.h"

#include <err.h>
#include <string.h>

enum {
    // No coverage tells a good mutant from a bad one, so none strays far from its case.
    RESTART_ODDS = 3,
};

void diff_inputs_start(diff_inputs *inputs, uint64_t seed) {
    *inputs = (diff_inputs){.seed = seed};
    if (!spec_cases_load(&inputs->cases, DIFF_CASES)) {
        errx(DIFF_EXIT_TROUBLE, "%s", inputs->cases.error);
    }
}

// Fields and chunks have one grammar, and most of its cases are responses. So with an odd `index`,
// a response's status line gives way to a request's.
static void load_case(diff_inputs *inputs, size_t index) {
    spec_input stream = spec_case_input(&inputs->cases.items[index / 2]);
    const uint8_t *const line_end = memchr(stream.bytes, '\n', stream.length);
    spec_bytes request = {0};
    if (index % 2 == 1 && stream.direction == SPEC_RESPONSES && line_end != NULL) {
        const size_t line = (size_t)(line_end - stream.bytes) + 1;
        diff_append_text(&request, memmem(stream.bytes, line, "/1.0", 4) != NULL
                                       ? "POST / HTTP/1.0\r\n"
                                       : "POST / HTTP/1.1\r\nHost: a\r\n");
        spec_bytes_append(&request, line_end + 1, stream.length - line);
        stream.bytes = request.data;
        stream.length = request.length;
        stream.direction = SPEC_REQUESTS;
    }
    const fuzz_settings settings = fuzz_settings_for(&stream);
    inputs->size = fuzz_input_encode(&settings, stream.bytes, stream.length, inputs->data,
                                     sizeof inputs->data);
    spec_bytes_free(&request);
}

void diff_inputs_next(diff_inputs *inputs) {
    const size_t starts = 2 * inputs->cases.count;
    if (inputs->made < starts) {
        load_case(inputs, inputs->made++);
        return;
    }
    if (random_below(&inputs->seed, RESTART_ODDS) == 0) {
        load_case(inputs, random_below(&inputs->seed, starts));
    }
    inputs->size = fuzz_mutate(inputs->data, inputs->size, sizeof inputs->data,
                               random_below(&inputs->seed, SIZE_MAX));
}
